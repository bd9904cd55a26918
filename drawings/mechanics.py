"""Forces, motion and structures."""

import math
from collections.abc import Callable

from drawings.kit import FORCE, GREY, MOTION, PAPER, Drawing, Mark, Words, polar


def constant_acceleration(d: Drawing) -> None:
    start, end = 45j, 220 + 120j
    d.polygon(0, start, end, end.real, colour="none")
    d.plot_axes(0, 255, 135, Words("time"), Words("speed"))
    d.line(start, end, colour=MOTION, width=2)
    d.dashed(end.real, end)
    d.dot(start, "v_0", 180, MOTION)
    d.dot(end, "v", 0, MOTION)
    d.label(end.real, "t", 270)
    d.label(115 + 38j, "x - x_0")
    d.label(92 + 102j, Words("slope"), 180)
    d.label(92 + 101j, "a", 0)


def newtons_second_law(d: Drawing) -> None:
    first, second = 150 - 22j, 95 + 72j
    d.polygon(-25 - 28j, 90 - 44j, 175 - 30j, 180 + 40j, 110 + 90j, -15 + 45j)
    for place, force, index, side in ((first, 62 + 42j, 1, 265), (second, -52 + 38j, 2, 127)):
        d.arrow(0, place, colour=GREY, width=1)
        d.label(0.55 * place, Mark(rf"\boldsymbol{{r}}_{index}"), side)
        d.arrow(place, place + force, label=Mark(rf"\boldsymbol{{F}}_{index}"), colour=FORCE)
        d.dot(place)
    d.dot(0, Mark("O"), 270)
    d.arrow(110 + 15j, 115 + 53j, label="a", colour=MOTION, side=0)
    d.centre_of_mass(110 + 15j, "m", 180)
    d.angle(0, 46, 135, 225, "tau", FORCE)


def work_energy_power(d: Drawing) -> None:
    def force(x: float) -> complex:
        return complex(x, 72 + 22 * polar(1, 1.3 * x - 40).imag)

    d.polygon(45, *(force(x) for x in range(45, 206, 4)), 205, colour="none")
    d.plot_axes(0, 260, 115, "x", "F_net")
    d.curve(force, 0, 240, FORCE)
    for x, label in ((45, "x_1"), (205, "x_2")):
        d.dashed(x, force(x))
        d.label(x, label, 270)
    d.label(125 + 42j, "E_2 - E_1")


def turning_body(d: Drawing) -> None:
    point = 185
    d.link(0, 225, 10)
    d.pivot(0)
    d.label(-6 - 6j, Mark("O"), 225)
    d.angle(0, 36, 70, 190, "spin", MOTION)
    d.block(point, 24, 22)
    d.dot(point)
    d.dimension(-12j, point - 12j, "p", -22)
    d.arrow(point + 12, point + 72, label="v_rel", colour=MOTION)
    d.arrow(point + 22j, point + 78j, colour=MOTION)
    d.label(point + 4 + 62j, Words("Coriolis"), 0, MOTION)
    d.arrow(point + 22j, point - 85 + 22j, colour=MOTION)
    d.label(point - 52 + 26j, Words("centripetal"), 90, MOTION)


def collision(d: Drawing) -> None:
    rows = (
        (0, "before", ((85, 66, "v_1"), (222, 20, "v_2"))),
        (-68j, "after", ((105, 38, "v_1_after"), (212, 66, "v_2_after"))),
    )
    for level, words, bodies in rows:
        d.label(level - 12, Words(words), 0)
        for (x, speed, label), radius, mass in zip(bodies, (25, 19), ("m_1", "m_2"), strict=True):
            centre = level + x
            d.disc(centre, radius)
            d.label(centre, mass)
            d.arrow(centre + radius, centre + radius + speed, label=label, colour=MOTION)


def rolling(d: Drawing) -> None:
    slope, radius = 22, 40
    down = polar(1, -slope)
    contact = -165 * down
    centre = contact + radius * 1j * down
    d.ground(-260 * down, 0)
    d.dashed(0, -150)
    d.angle(0, 88, 180, 180 - slope + 5, "beta")
    d.disc(centre, radius)
    d.arrow(centre, centre + polar(radius, 150), colour=GREY, width=1)
    d.label(centre + polar(radius / 2, 150), "r", 240)
    d.arrow(centre, centre + 88 * down, label="a", colour=MOTION)
    d.centre_of_mass(centre, "m", 65)
    d.angle(centre, radius + 9, 95, 25, "I_c", MOTION)
    d.arrow(contact + 2j, contact + 2j - 68 * down, colour=FORCE, width=2.2)
    d.label(contact - 62 * down + 19j, Words("friction"), 150, FORCE)


def drag(d: Drawing) -> None:
    d.polygon(-45 + 18j, -25 + 32j, 65 + 32j, 65 + 6j, 45 - 8j, -45 - 8j)
    d.polygon(-45 + 18j, -25 + 32j, 65 + 32j, 45 + 18j, fill=PAPER)
    d.line(45 + 18j, 45 - 8j, width=1.4)
    d.line(-22 + 25j, -52 + 44j, colour=GREY, width=0.7)
    d.label(-52 + 44j, "A", 150)
    d.arrow(10 + 25j, 10 + 80j, label="F", colour=FORCE, side=0)
    d.arrow(10 - 8j, 10 - 63j, label="m * g", colour=FORCE, side=0)
    d.arrow(100 + 30j, 100 - 25j, label="v", colour=MOTION)
    d.label(-95, "rho")


def springs(d: Drawing) -> None:
    d.ground(30j, -30j)
    d.spring(14j, 105 + 14j, "k_1")
    d.spring(-14j, 105 - 14j, "k_2", flip=True)
    d.block(110, 10, 48)
    d.arrow(115, 165, label="F", colour=FORCE)
    d.label(200, "k_parallel", 0)
    level = -88j
    d.ground(level + 20j, level - 20j)
    d.spring(level, level + 80, "k_1")
    d.dot(level + 80)
    d.spring(level + 80, level + 160, "k_2")
    d.block(level + 165, 10, 30)
    d.arrow(level + 170, level + 220, label="F", colour=FORCE)
    d.label(level + 255, "k_series", 0)


def stress_and_strain(d: Drawing) -> None:
    d.block(115, 230, 30)
    d.polygon(-21j, 190 - 21j, 190 + 21j, 21j, fill="none", colour=GREY, dashed=True)
    d.ground(36j, -36j)
    d.polygon(
        *(95 + complex(polar(6, turn).real, polar(15, turn).imag) for turn in range(0, 360, 15)), fill=PAPER
    )
    d.line(97 + 6j, 112 + 34j, colour=GREY, width=0.7)
    d.label(112 + 34j, "A", 60)
    d.arrow(230, 285, label="F", colour=FORCE)
    d.dimension(-21j, 190 - 21j, "L", -26)
    d.dimension(190 - 21j, 230 - 21j, "delta", -26)


def _tube_section(d: Drawing, centre: complex) -> None:
    d.disc(centre, 32)
    d.disc(centre, 21, PAPER)
    d.dimension(centre - 21, centre + 21, "d")
    d.dimension(centre + 32j, centre - 32j, "D", 44)


def bending_stress(d: Drawing) -> None:
    d.block(0, 200, 56)
    d.dashed(-108, 108)
    for height in (-28, -15, 15, 28):
        d.arrow(height * 1j, height * (1.5 + 1j), colour=FORCE, width=1.2)
    d.line(-42 - 28j, 42 + 28j, colour=FORCE, width=0.8)
    d.line(-28j, 28j, width=1)
    d.label(24 + 30j, "sigma", 90, FORCE)
    d.dimension(-62, -62 + 28j, "c")
    d.angle(88, 36, 50, -50, "M", FORCE)
    d.angle(-88, 36, 130, 230, "M", FORCE)
    d.block(-75 - 88j, 38, 64)
    d.dashed(-102 - 88j, -48 - 88j)
    d.dimension(-94 - 120j, -56 - 120j, "b", -12)
    d.dimension(-94 - 120j, -94 - 56j, "h", 18)
    _tube_section(d, 55 - 88j)


def _bent_beam(d: Drawing, start: complex, length: float, sag: Callable[[float], float]) -> None:
    """`sag` gives the drop at each share of the length."""
    d.dashed(start, start + length)
    d.line(*(start + complex(length * step / 40, -sag(step / 40)) for step in range(41)), width=3.5)


def beam_deflection(d: Drawing) -> None:
    length, second, third = 220, -76j, -156j
    _bent_beam(d, 0, length, lambda s: 13 * s**2 * (3 - s))
    d.arrow(length + 16j, length - 23j, colour=FORCE)
    d.label(length + 14j, "F", 20, FORCE)
    d.dimension(0, length, "L", 24)
    d.dimension(length + 12, length + 12 - 26j, "delta_tip")

    def even(s: float) -> float:
        return 26 / 3 * s**2 * (6 - 4 * s + s**2)

    _bent_beam(d, second, length, even)
    for step in range(1, 11):
        tip = second + complex(length * step / 10, 3 - even(step / 10))
        d.arrow(tip + 18j, tip, colour=FORCE, width=1.2)
    d.label(second + 55 + 18j, "w", 90, FORCE)
    d.dimension(second + length + 12, second + length + 12 - 26j, "delta_w")
    for root in (0, second):
        d.ground(root + 18j, root - 18j)

    _bent_beam(d, third, length, lambda s: 26 * min(s, 1 - s) * (3 - 4 * min(s, 1 - s) ** 2))
    for end in (third, third + length):
        d.pivot(end, support=270)
    d.arrow(third + 110 + 26j, third + 110 - 23j, colour=FORCE)
    d.label(third + 110 + 20j, "F", 180, FORCE)
    d.dimension(third + 124, third + 124 - 25j, "")
    d.label(third + 134 + 1j, "delta_mid", 70)


def shaft_torsion(d: Drawing) -> None:
    length, radius = 140, 32

    def surface(x: float, turn: float) -> complex:
        """Seen a little from the free end. `turn` is measured up from the side that faces the reader."""
        point = polar(radius, turn)
        return complex(x - 0.7 * point.real, point.imag)

    d.polygon(-radius * 1j, length - radius * 1j, length + radius * 1j, radius * 1j)
    d.polygon(*(surface(length, turn) for turn in range(0, 360, 10)), fill=PAPER)
    d.ground(42j, -42j)
    d.dashed(0, surface(length, 0), length)
    d.line(0, surface(length, -50), length, colour=MOTION)
    d.arrow(*(length + 0.7 * surface(0, turn) for turn in range(0, -51, -5)), colour=MOTION, width=1)
    d.label(length - 8, "phi", 90, MOTION)
    d.arrow(
        *(length + 4 + 1.35 * surface(0, turn) for turn in range(260, 95, -5)),
        label="tau",
        colour=FORCE,
        side=90,
    )
    d.dimension(-radius * 1j, length - radius * 1j, "L", -24)
    _tube_section(d, 240)


def cantilever_mode(d: Drawing) -> None:
    length = 230

    def shape(s: float) -> float:
        x = 1.875 * s
        return 15 * (math.cosh(x) - math.cos(x) - 0.734 * (math.sinh(x) - math.sin(x)))

    d.curve(lambda s: complex(length * s, shape(s)), 0, 1, GREY, dashed=True)
    _bent_beam(d, 0, length, shape)
    d.ground(26j, -26j)
    d.disc(length - 30j, 12)
    d.label(length - 42j, "m_t", 270)
    d.label(115 - 14j, "m", 270)
    for end in (30j, -30j):
        d.arrow(length + 28, length + 28 + end, colour=MOTION)
    d.dimension(30j, length + 30j, "L", 14)


def buckling(d: Drawing) -> None:
    height = 120
    columns: dict[str, Callable[[float], float]] = {
        "2": lambda s: 24 * (1 - math.cos(math.pi * s / 2)),
        "1": lambda s: 18 * math.sin(math.pi * s),
        "0.699": lambda s: 2.9 * (math.sin(4.493 * s) + 4.493 * (1 - s - math.cos(4.493 * s))),
        "0.5": lambda s: 9 * (1 - math.cos(2 * math.pi * s)),
    }
    for place, (factor, bow) in enumerate(columns.items()):
        foot = 80 * place
        top = complex(foot + bow(1), height)
        d.dashed(foot, foot + height * 1j)
        d.line(*(complex(foot + bow(step / 40), height * step / 40) for step in range(41)), width=3)
        d.ground(foot - 21, foot + 21)
        if factor != "2":
            d.ground(top - 8 + 11j, top - 8 - 11j)
            d.ground(top + 8 - 11j, top + 8 + 11j)
        if factor == "0.5":
            d.block(top, 12, 16)
        elif factor != "2":
            d.pivot(top)
        if factor == "1":
            d.pivot(foot + 3j)
        d.arrow(top + 38j, top + 9j, colour=FORCE)
        d.label(top + 30j, "F_cr", 0, FORCE)
        d.label(foot - 10j, f"K = {factor}", 270)
    d.dimension(0, height * 1j, "L", 28)
