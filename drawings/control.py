"""Feedback control."""

import math

from drawings.kit import FORCE, GREY, MOTION, Drawing, Mark, Words, direction, polar


def pid(d: Drawing) -> None:
    d.line(0, 45)
    d.label(0, "e", 180)
    d.dot(45)
    terms = (
        (48j, Mark("k_p e"), "present"),
        (0j, Mark(r"k_i ∫ e\,dt"), "past"),
        (-48j, Mark(r"k_d \dot{e}"), "trend"),
    )
    for row, term, word in terms:
        d.arrow(*dict.fromkeys((45, 45 + row, 85 + row)))
        d.block(130 + row, 90, 34, term)
        d.label(202 + row, Words(word), 90)
    d.arrow(175 + 48j, 255 + 48j, 255 + 10j)
    d.arrow(175, 245)
    d.arrow(175 - 48j, 255 - 48j, 255 - 10j)
    d.summing_point(255, {})
    d.label(255, Mark("+"))
    d.arrow(265, 305, label="tau", colour=FORCE)


def pd_gains(d: Drawing) -> None:
    d.ground(-35j, 290 - 35j)
    d.ground(25j, -35j)
    d.damper(8j, 115 + 8j, "b + k_d")
    d.block(150 - 5j, 70, 60, "I")
    d.spring(185 + 8j, 270 + 8j, "k_p")
    d.line(270 - 12j, 270 + 28j, colour=MOTION, width=3)
    d.label(270 + 28j, Words("target"), 90, MOTION)
    d.line(150 + 30j, 150 + 48j, colour=GREY, width=0.7)
    d.arrow(150 + 41j, 190 + 41j, label=Mark(r"\theta"), colour=MOTION)


def step_response(d: Drawing) -> None:
    zeta, band, across, up, end = 0.3, 0.1, 20, 100, 14
    ringing = math.sqrt(1 - zeta**2)

    def height(t: float) -> float:
        return 1 - math.exp(-zeta * t) * math.cos(ringing * t - math.asin(zeta)) / ringing

    def point(t: float) -> complex:
        return complex(across * t, up * height(t))

    peak = point(math.pi / ringing)
    settled = point(max(step / 100 for step in range(100 * end) if abs(height(step / 100) - 1) > band))
    right = across * end
    d.plot_axes(0, right + 10, 155, Mark("t"), "")
    d.line(up * 1j, right + up * 1j, colour=GREY, width=0.7)
    d.label(up * 1j, Mark("1"), 180)
    for sign, label in ((1, Mark(r"1 + \varepsilon")), (-1, Mark(r"1 - \varepsilon"))):
        level = 1j * up * (1 + sign * band)
        d.dashed(level, right + level)
        d.label(right - 22 + level, label, 90 * sign)
    for at, name in ((peak, "t_p"), (settled, "t_s")):
        d.dashed(at, at.real)
        d.label(at.real, name, 270)
    d.line(peak, peak + 58, colour=GREY, width=0.7)
    d.dimension(peak.real + 52 + up * 1j, peak + 52, "")
    d.label(peak + 52 - 13j, "M_p", 0)
    d.curve(point, 0, end, MOTION)


def closed_loop(d: Drawing) -> None:
    d.arrow(0, 50)
    d.label(14 + 12j, Words("target"), 90)
    d.summing_point(60, {180: "+", 270: "-"})
    d.arrow(70, 120)
    d.label(93 + 2j, Words("error"), 90)
    d.block(142, 44, 36, "C")
    d.arrow(164, 220, colour=FORCE)
    d.label(191 + 2j, Words("torque"), 90, FORCE)
    d.block(242, 44, 36, "P")
    d.arrow(264, 325, colour=MOTION)
    d.label(298 + 2j, Words("output"), 90, MOTION)
    d.arrow(292, 292 - 52j, 60 - 52j, 60 - 10j)
    d.dot(292)
    d.label(142 + 18j, Words("controller"), 90)
    d.label(242 + 18j, Words("plant"), 90)


def margins(d: Drawing) -> None:
    radius, zeta = 80, 0.4

    def point(omega: float) -> complex:
        return radius * (1 + 2j * zeta * omega) / -(omega**2)

    crossover = point(math.sqrt(math.sqrt(1 + 4 * zeta**4) + 2 * zeta**2))
    d.arrow(-190, 105, label=Words("Re"), colour=GREY, width=1)
    d.arrow(-100j, 92j, label=Words("Im"), colour=GREY, width=1)
    d.disc(0, radius, "none", GREY, dashed=True)
    d.curve(lambda inverse: point(1 / inverse), 1.42, 0.001, MOTION)
    d.arrow(point(0.76), point(0.8), colour=MOTION)
    d.line(0, crossover, colour=GREY, width=1)
    d.angle(0, 38, 180, direction(0, crossover) % 360, "phi_m")
    d.dot(-radius, Mark("-1"), 135)
    d.dot(crossover, colour=MOTION)
    d.label(crossover - 8 - 27j, "L_c", 270, MOTION)
    d.line(crossover, crossover - 6 - 27j, colour=GREY, width=0.7)


def pi_gains(d: Drawing) -> None:
    d.arrow(0, 22)
    for start, gains, name in (
        (32, Mark("K_p, K_i"), "speed PI"),
        (152, Mark("K_{p,c}, K_{i,c}"), "current PI"),
    ):
        width = 64 if start == 32 else 84
        d.summing_point(start, {180: "+", 270: "-"})
        d.arrow(start + 10, start + 26)
        d.block(start + 26 + width / 2, width, 36, gains)
        d.label(start + 26 + width / 2 + 18j, Words(name), 90)
    d.arrow(122, 142)
    d.arrow(262, 284)
    d.block(312, 56, 36, Words("motor"))
    d.arrow(298 - 18j, 298 - 50j, 152 - 50j, 152 - 10j, colour=MOTION)
    d.label(230 - 50j, Words("current"), 90, MOTION)
    d.arrow(326 - 18j, 326 - 78j, 32 - 78j, 32 - 10j, colour=MOTION)
    d.label(92 - 78j, Words("speed"), 90, MOTION)


def cart_pole(d: Drawing) -> None:
    hinge, lean = 18j, 66
    tip = hinge + polar(125, lean)
    d.ground(-130 - 34j, 130 - 34j)
    d.block(0, 96, 36)
    d.label(-26, "M")
    for x in (-28, 28):
        d.wheel(x - 24j, 10)
    d.dashed(hinge, hinge + 125j)
    d.line(hinge, tip, width=2.4)
    d.disc(tip, 10)
    d.label(tip + 10j, "m", 90)
    d.pivot(hinge)
    d.angle(hinge, 78, 90, lean, "theta")
    d.label(hinge + polar(62, lean), "l", lean - 90)
    d.arrow(-105, -48, colour=FORCE)
    d.label(-105, "F", 180, FORCE)
    d.arrow(62, 108, label=Mark("x"), colour=MOTION)
    d.arrow(115 + 130j, 115 + 90j, label="g", colour=FORCE)
