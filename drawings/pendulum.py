"""The pendulum."""

import math

from drawings.kit import FORCE, GREY, MOTION, PAPER, Drawing, Mark, Words, arc_points, polar

_DOWN, _LENGTH, _BALL = -90, 125, 15


def _pendulum(d: Drawing, angle: float, pivot: complex = 0, length: float = _LENGTH) -> complex:
    """A rod and a ball, at this angle from hanging. Gives the ball's centre."""
    ball = pivot + polar(length, _DOWN + angle)
    d.dashed(pivot, pivot - (length + _BALL) * 1j)
    d.link(pivot, ball, 7)
    d.disc(ball, _BALL)
    d.pivot(pivot, support=90)
    return ball


def _swing(d: Drawing, amplitude: float) -> None:
    """At one end of its swing, with a ghost at the other."""
    ghost = polar(_LENGTH, _DOWN - amplitude)
    d.dashed(0, ghost * (1 - _BALL / _LENGTH))
    d.disc(ghost, _BALL, "none", GREY, dashed=True)
    _pendulum(d, amplitude)


def _body(d: Drawing, end: complex, start_radius: float, end_radius: float) -> None:
    """A rigid body of no particular shape, round about 0 and about `end`."""
    along, flare = end / abs(end), math.degrees(math.asin((end_radius - start_radius) / abs(end)))
    outline = arc_points(0, start_radius, 90 + flare, 270 - flare)
    outline += arc_points(abs(end), end_radius, -90 - flare, 90 + flare)
    d.polygon(*(point * along for point in outline))


def centre_of_mass(d: Drawing) -> None:
    rod, ball, radius = 118, 260, 24
    d.link(0, ball, 12)
    d.disc(ball, radius)
    d.pivot(0, support=180)
    d.dot(rod)
    d.dot(ball)
    d.label(rod + 6j, "m_1", 90)
    d.label(ball + radius, "m_2", 0)
    centre = (rod + 2 * ball) / 3
    d.centre_of_mass(centre)
    d.dimension(6j, centre + 6j, "d", 34)
    d.dimension(-3j, rod - 3j, "d_1", -20)
    d.dimension(-3j, ball - 3j, "d_2", -52)


def cylinder_inertia(d: Drawing) -> None:
    half, radius, depth = 85, 32, 0.35

    def rim(x: float, start: float, end: float, size: float = radius) -> list[complex]:
        return [complex(x + depth * at.real, at.imag) for at in arc_points(0, size, start, end)]

    d.polygon(*rim(-half, 90, 270), *rim(half, -90, 90))
    d.line(*rim(half, 90, 270), width=1.4)
    d.dashed(-half - 30, half + 68)
    d.dashed(-radius * 1j, 76j)
    d.centre_of_mass(0, "m", 140)
    d.arrow(*rim(half + 45, 200, 520, 20), colour=MOTION)
    d.label(half + 45 + 22j, "I_axis", 90, MOTION)
    d.arrow(*(complex(at.real, 58 + depth * at.imag) for at in arc_points(0, 22, 120, 420)), colour=MOTION)
    d.label(24 + 58j, "I_c", 0, MOTION)
    d.dimension(-half - radius * 1j, half - radius * 1j, "L", -16)
    d.dimension(-half, -half + radius * 1j, "r", 26)


def sphere_inertia(d: Drawing) -> None:
    radius = 54
    d.disc(0, radius)
    d.curve(
        lambda t: complex(radius * math.cos(t), 15 * math.sin(t)), math.pi, 2 * math.pi, GREY, dashed=True
    )
    d.dashed(-(radius + 10) * 1j, (radius + 34) * 1j)
    d.arrow(0, polar(radius, 25), colour=GREY, width=1)
    d.label(polar(radius * 0.6, 25), "r", 115)
    d.centre_of_mass(0, "m", 150)
    d.arrow(*(complex(at.real, 72 + 0.3 * at.imag) for at in arc_points(0, 24, 120, 420)), colour=MOTION)
    d.label(26 + 72j, "I_c", 0, MOTION)


def parallel_axes(d: Drawing) -> None:
    centre = 135
    _body(d, 165, 26, 52)
    d.pivot(0)
    d.centre_of_mass(centre, "m", 0)
    d.angle(0, 36, 110, 220, "I", MOTION)
    d.angle(centre, 20, 100, 220, "I_c", MOTION)
    d.dimension(-6j, centre - 6j, "d", -58)


def equation_of_motion(d: Drawing) -> None:
    angle = 38
    _pendulum(d, angle)
    d.angle(0, 72, _DOWN, _DOWN + angle - 3, "theta")
    d.angle(0, 34, -170, -100, "tau", FORCE)
    d.angle(0, 46, 0, -42, "b * theta_dot", FORCE)
    d.angle(0, _LENGTH, _DOWN + angle - 9, _DOWN + 6, "", FORCE)
    d.label(polar(_LENGTH + 9, _DOWN + 19), "k * sin theta", -82, FORCE)
    d.angle(0, _LENGTH, _DOWN + angle + 9, _DOWN + angle + 28, "theta_dot", MOTION)


def small_swing_period(d: Drawing) -> None:
    _swing(d, 15)
    d.plot_axes(85 - 65j, 175, 62, Words("time"), Words("angle"), below=50)
    d.curve(lambda t: complex(85 + 110 * t, -65 + 32 * math.cos(2 * math.pi * (t - 0.25))), 0, 1.45, MOTION)
    d.dimension(112.5 - 33j, 222.5 - 33j, "T", 12)


def equivalent_length(d: Drawing) -> None:
    along, centre, length, twin = polar(1, _DOWN + 20), 84, 122, 150
    _body(d, 108 * along, 12, 30)
    d.pivot(0, support=90)
    d.centre_of_mass(centre * along, "m", _DOWN + 20)
    d.dimension(0, centre * along, "d", -40)
    d.label(40 * along + 22 * along * 1j, "I", 20)
    d.line(twin, twin + length * along)
    d.disc(twin + length * along, 5, GREY)
    d.pivot(twin, support=90)
    d.dimension(twin, twin + length * along, "L_eq", -22)


def large_swing_period(d: Drawing) -> None:
    amplitude = 65
    _swing(d, amplitude)
    d.angle(0, 52, _DOWN, _DOWN + amplitude - 4, "A")
    d.angle(0, _LENGTH, _DOWN + amplitude - 10, _DOWN - amplitude + 9, "", MOTION)
    d.angle(0, _LENGTH + 9, _DOWN - amplitude + 10, _DOWN + amplitude - 9, "", MOTION)
    d.label(polar(_LENGTH + 10, _DOWN + 32), "T", _DOWN + 32, MOTION)


def energy(d: Drawing) -> None:
    angle = 55
    d.dashed(*arc_points(0, _LENGTH, _DOWN, _DOWN + angle))
    ball = _pendulum(d, angle)
    d.disc(-_LENGTH * 1j, _BALL, PAPER, GREY, dashed=True)
    d.label(-_BALL - _LENGTH * 1j, Words("at rest"), 180)
    d.angle(0, 58, _DOWN, _DOWN + angle - 4, "theta")
    d.angle(0, _LENGTH, _DOWN + angle + 9, _DOWN + angle + 28, "theta_dot", MOTION)
    level = ball.real + 32
    d.dashed(_BALL - _LENGTH * 1j, level + 6 - _LENGTH * 1j)
    d.dashed(ball + _BALL, ball + 38)
    d.arrow(level - _LENGTH * 1j, complex(level, ball.imag), colour=GREY, width=1)
    d.label(level + 3 - 88j, Words("this rise stores"), 0)
    d.label(level + 3 - 109j, "k * (1 - cos theta)", 0)


def box_rod_tube(d: Drawing) -> None:
    d.block(0, 110, 60)
    d.dot(0, "I_box", 0, MOTION)
    d.dimension(-55 + 30j, 55 + 30j, "a", 12)
    d.dimension(-55 - 30j, -55 + 30j, "b", 12)
    tube = 160 + 8j
    d.disc(tube, 50)
    d.disc(tube, 36, PAPER)
    for radius, angle, label in ((50, 25, "r_o"), (36, 155, "r_i")):
        d.arrow(tube, tube + polar(radius, angle), colour=GREY, width=1)
        d.label(tube + polar(17, angle), label, 105 if angle < 90 else 75)
    d.dot(tube, "I_tube", 270, MOTION)
    start, end = -45 - 88j, 195 - 88j
    d.block((start + end) / 2, 240, 6)
    d.dot(start, "I_end", 90, MOTION)
    d.dot((start + end) / 2, "I_mid", 90, MOTION)
    d.dimension(start - 3j, end - 3j, "L", -12)


def inertia_tensor(d: Drawing) -> None:
    centre, turn = 185 + 58j, 35
    d.block(centre, 120, 76, angle=turn)
    d.axes(0, 62)
    d.dot(0, "I_O", 215)
    d.axes(centre, 78, turn, (Mark("x'"), Mark("y'")), MOTION)
    d.arrow(0, centre * 0.965, colour=GREY, width=1)
    d.label(centre / 2, "d", 107)
    d.centre_of_mass(centre, "I_c", 275)
    d.dashed(centre + 50, centre + 118)
    d.angle(centre, 108, 0, turn, "R")


def eulers_equations(d: Drawing) -> None:
    wheel = 125

    def ring(x: float, radius: float, start: float, end: float) -> list[complex]:
        return [complex(x + 0.3 * at.real, at.imag) for at in arc_points(0, radius, start, end)]

    d.line(0, -70j, width=3)
    d.ground(-28 - 70j, 28 - 70j)
    d.dashed(0, 72j)
    d.line(0, wheel, width=3)
    d.polygon(*ring(wheel - 5, 42, 90, 270), *ring(wheel + 5, 42, -90, 90))
    d.line(*ring(wheel + 5, 42, 90, 270), width=1.4)
    d.pivot(0)
    d.arrow(wheel + 5, wheel + 80, label="I_s * omega_s", colour=MOTION)
    d.arrow(wheel - 42j, wheel - 82j, label="m * g", colour=FORCE, side=0)
    d.arrow(*(complex(at.real, 44 + 0.3 * at.imag) for at in arc_points(0, 26, 120, 420)), colour=MOTION)
    d.label(-28 + 44j, "Omega", 180, MOTION)
    d.dimension(42j, wheel + 42j, "d", 24)
