"""Damping and friction."""

import math

from drawings.kit import FORCE, GREY, MOTION, Drawing, Mark, Words, arc_points, polar


def _decay(d: Drawing, period: float, rate: float, start: float = 0) -> None:
    """A viscous decay from a height of 66, with a peak near `start`. `rate` is the decrement of each cycle."""

    def swing(x: float) -> complex:
        cycles = (x - start) / period
        return complex(x, 66 * math.exp(-rate * cycles) * math.cos(2 * math.pi * cycles))

    d.plot_axes(0, 280, 84, Words("time"), Words("angle"), below=58)
    d.curve(swing, 0, 135, MOTION)
    d.curve(swing, 135, 270, MOTION)


def viscous_decay(d: Drawing) -> None:
    period, rate = 72, 0.42
    _decay(d, period, rate)
    for sign in (66j, -66j):

        def envelope(x: float, sign: complex = sign) -> complex:
            return x + sign * math.exp(-rate * x / period)

        d.curve(envelope, 0, 270, GREY, dashed=True)
    d.label(120 + 38j, Mark(r"\propto e^{-\sigma t}"), 60)
    d.dimension(1.25 * period, 2.25 * period, "2 * pi / omega_d", -54)


def logarithmic_decrement(d: Drawing) -> None:
    period, rate, start = 72, 0.3, 18
    _decay(d, period, rate, start)
    peaks = [complex(start + cycle * period, 66 * math.exp(-rate * cycle)) for cycle in range(4)]
    for peak, label in ((peaks[0], "A_0"), (peaks[3], "A_N")):
        d.dashed(peak.real, peak)
        d.dot(peak, label, 45)
    d.dimension(peaks[0].real, peaks[3].real, "N * T_d", -68)


def dry_friction(d: Drawing) -> None:
    half, first, loss = 44, 75, 14
    band = loss / 2
    d.polygon(-band * 1j, 270 - band * 1j, 270 + band * 1j, band * 1j, colour="none")
    d.plot_axes(0, 280, 92, Words("time"), Words("angle"), below=66)
    points = [
        complex(half * (swing + step / 24), (-1) ** swing * (band + reach * math.cos(math.pi * step / 24)))
        for swing in range(5)
        for reach in [first - swing * loss - band]
        for step in range(25)
    ]
    d.line(*points, points[-1] + 45, colour=MOTION, width=1.8)
    d.dashed(first * 1j, 5 * half + (first - 5 * loss) * 1j)
    d.dot(first * 1j, "A_0", 180)
    d.dot(half - (first - loss) * 1j, "-A_1", 340)
    d.dashed(first * 1j, 2 * half + 6 + first * 1j)
    d.dimension(2 * half + first * 1j, 2 * half + (first - 2 * loss) * 1j, "2 * Delta_A")
    d.label(235 - 10j, Words("dead band"), 270)


def reflected_inertia(d: Drawing) -> None:
    joint = 72
    d.gear(0, 9)
    d.gear(joint, 27)
    d.link(joint, joint + polar(170, 12), 16)
    d.pivot(joint)
    d.label(-22j, "I_rotor", 250)
    d.label(joint + polar(120, 12) + 8j, "I_link", 102)
    d.angle(0, 31, 190, 90, "", MOTION)
    d.label(-62 + 38j, "n", 180, MOTION)
    d.label(-65 + 38j, Words("turns"), 0, MOTION)
    d.angle(joint, 68, -45, -12, Words("1 turn"), MOTION)


def _slope(d: Drawing, foot: complex, length: float, angle: float, label: str) -> None:
    """It rises to the right from its foot."""
    d.ground(foot, foot + polar(length, angle))
    d.dashed(foot, foot + 0.8 * length)
    d.angle(foot, 0.48 * length, 0, angle - 5, label)


def friction_cone(d: Drawing) -> None:
    half, force = 31, 30 + 86j
    d.polygon(0, polar(128, 90 - half), polar(128, 90 + half), colour=GREY)
    d.ground(-65, 65)
    d.dashed(86j, force, force.real)
    d.arrow(0, 86j, label="f_n", colour=FORCE)
    d.arrow(0, force, colour=FORCE, width=2.4)
    d.arrow(0, force.real, label="f_x", colour=FORCE, side=40)
    d.angle(0, 58, 90, 90 + half, "beta_s")
    _slope(d, 105, 165, half, "beta_s")
    d.block(105 + (110 + 17j) * polar(1, half), 50, 34, angle=half)


def sliding(d: Drawing) -> None:
    along = polar(1, 28)
    _slope(d, 0, 150, 28, "beta")
    d.block((112 + 15j) * along, 42, 30, angle=28)
    d.arrow((86 + 15j) * along, (46 + 15j) * along, label="a", colour=MOTION)
    d.ground(155, 335)
    d.block(182 + 15j, 42, 30)
    d.polygon(287, 329, 329 + 30j, 287 + 30j, fill="none", colour=GREY, dashed=True)
    d.arrow(207 + 15j, 247 + 15j, label="v", colour=MOTION)
    d.dimension(182 + 30j, 308 + 30j, "d", 16)


def tipping_and_grip(d: Drawing) -> None:
    half, height, edge = 30, 64, 40 * polar(1, 25)
    along = polar(1, math.degrees(math.atan2(half, height)))
    centre = edge + complex(half, height) * along
    _slope(d, -22 * along, 190, 25, "")
    d.label(92 + 11j, "beta_tip")
    d.block(edge + (half + 50j) * along, 2 * half, 100, angle=25)
    d.dashed(centre, edge + half * along)
    d.arrow(centre, edge + 2j, colour=FORCE)
    d.centre_of_mass(centre)
    d.dimension(edge + 100j * along, edge + (half + 100j) * along, "b", 12)
    d.dashed(centre, edge + (half + 100j) * along)
    d.dashed(centre, edge + complex(2 * half, height) * along)
    d.dimension(edge + 2 * half * along, edge + complex(2 * half, height) * along, "h_c", -14)

    held = 240 + 50j
    d.block(held, 44, 44, "m")
    d.line(held - 27 + 45j, held + 27 + 45j, width=4)
    for side in (-1, 1):
        d.link(held + side * 27 - 8j, held + side * 27 + 45j, 10)
        d.arrow(held + side * 64, held + side * 33, colour=FORCE)
        d.label(held + side * 54 - 8j, "F_grip", 270, FORCE)
    d.arrow(held + 50j, held + 86j, label="a", colour=MOTION)


def capstan(d: Drawing) -> None:
    radius, start, end = 48, 165, 15
    slack, tight = polar(radius + 2, start), polar(radius + 2, end)
    d.disc(0, radius)
    d.dashed(slack, 0, tight)
    d.angle(0, 17, start, end, "theta")
    d.dot(0)
    ends = slack + polar(40, start + 90), tight + polar(40, end - 90)
    d.line(ends[0], *arc_points(0, radius + 2, start, end), ends[1], width=3)
    d.arrow(ends[0], ends[0] + polar(24, start + 90), label="F_1", colour=FORCE, side=180)
    d.arrow(ends[1], ends[1] + polar(52, end - 90), label="F_2", colour=FORCE, side=0)
    d.angle(0, radius + 14, 115, 65, "", MOTION)


def hertz_contact(d: Drawing) -> None:
    radius, patch = 62, 32
    centre = 1j * math.sqrt(radius**2 - patch**2)
    d.polygon(-85, 85, 85 - 52j, -85 - 52j, colour="none")
    d.line(-85, 85)
    d.disc(centre, radius)
    d.dashed(-patch, patch)
    d.dot(centre)
    d.arrow(centre, centre + polar(radius, 25), colour=GREY, width=1)
    d.label(centre + polar(radius / 2, 25), "r", 115)
    d.arrow(centre + (radius + 32) * 1j, centre + radius * 1j, colour=FORCE)
    d.label(centre + (radius + 22) * 1j, "F", 0, FORCE)
    d.dimension(-patch, patch, "2 * a", -22)
    d.label(centre - 26 - 14j, "E_1")
    d.label(-64 - 28j, "E_2")

    middle = 175
    dome = [middle + complex(point.real, 1.8 * point.imag) for point in arc_points(0, 48, 0, 180)]
    d.polygon(*dome, colour=FORCE)
    d.line(middle - 62, middle + 62)
    d.dimension(middle, middle + 86.4j, "p_0")
    d.dimension(middle - 48, middle + 48, "2 * a", -22)


def resonance(d: Drawing) -> None:
    d.ground(-42, 42)
    d.spring(-18, -18 + 70j, "k")
    d.damper(18, 18 + 70j, "zeta", flip=True)
    d.block(88j, 70, 36)
    d.arrow(106j, 140j, label="F", colour=FORCE, side=0)
    for end in (18j, -18j):
        d.arrow(-48 + 88j, -48 + 88j + end, colour=MOTION)
    d.label(-48 + 106j, "X", 90, MOTION)

    origin, across, up = 88, 54, 34
    d.plot_axes(origin, 175, 135, "r", "T_r")
    d.dashed(origin + up * 1j, origin + 165 + up * 1j)
    d.label(origin + up * 1j, Mark("1"), 180)
    d.dashed(origin + across, origin + across + 124j)
    d.label(origin + across, Mark("1"), 270)
    for zeta, colour, place in ((0.15, MOTION, 66 + 108j), (0.5, FORCE, 98 + 48j)):

        def passed(r: float, zeta: float = zeta) -> complex:
            return complex(origin + across * r, up * abs((1 + 2j * zeta * r) / (1 - r**2 + 2j * zeta * r)))

        d.curve(passed, 0, 3, colour)
        d.label(origin + place - 4, f"zeta = {zeta}", 0, colour)
