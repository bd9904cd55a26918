"""Motion in discrete steps."""

import math
from collections.abc import Callable

from drawings.kit import FORCE, GREY, MOTION, Drawing, Words, arc_points, polar


def backward_difference(d: Drawing) -> None:
    def angle(time: float) -> complex:
        return complex(time, 22 + time**2 / 480)

    before, now = angle(80), angle(190)
    d.plot_axes(0, 260, 135, Words("time"), Words("angle"))
    d.curve(angle, 0, 232)
    chord, tangent = now - before, complex(1, 2 * now.real / 480)
    d.line(before - 0.2 * chord, now + 0.5 * chord, colour=GREY)
    d.label(now + 0.3 * chord, Words("estimate"), 300)
    d.arrow(now, now + 58 * tangent, label="theta_dot", colour=MOTION)
    for point, label in ((before, "theta_prev"), (now, "theta_now")):
        d.dashed(point.real, point)
        d.dot(point, label, 115)
    d.dimension(before.real, now.real, "h", -10)


def _phase_plane(d: Drawing, radius: float, step: Callable[[complex], complex], steps: int) -> list[complex]:
    """A spring's states x + jv, in units that make its true path a circle."""
    d.arrow(-90, 110, label=Words("position"), colour=GREY, width=1)
    d.arrow(-80j, 86j, label=Words("speed"), colour=GREY, width=1, side=180)
    d.dashed(*arc_points(0, radius))
    states = [complex(radius)]
    for _ in range(steps):
        states.append(step(states[-1]))
    d.arrow(*states, colour=MOTION)
    for state in states[:-1]:
        d.dot(state, colour=MOTION)
    return states


def explicit_euler(d: Drawing) -> None:
    states = _phase_plane(d, 42, lambda state: state * (1 - 0.25j), 24)
    d.label(states[-1], "E_N", 45, MOTION)
    d.label(polar(42, 40), "E_0", 220)


def semi_implicit_euler(d: Drawing) -> None:
    def step(state: complex) -> complex:
        speed = state.imag - 0.5 * state.real
        return complex(state.real + 0.5 * speed, speed)

    _phase_plane(d, 66, step, 12)
    d.label(polar(66 / math.sqrt(1 - 0.25), 45), "E_max", 45, MOTION)
    d.label(polar(66 / math.sqrt(1 + 0.25), 135), "E_min", 315, MOTION)
    d.label(polar(66, 135), "E_0", 135)


def stable_step(d: Drawing) -> None:
    d.ground(32j, -32j)
    d.spring(15j, 72 + 15j, "k")
    d.damper(-15j, 72 - 15j, "b", flip=True)
    d.block(95, 46, 52, "m")
    d.block(190, 40, 40, "m")
    d.spring(210, 280, "k")
    d.block(300, 40, 40, "m_2")


def jacobian(d: Drawing) -> None:
    shoulder, elbow_angle = 24, 52
    elbow = polar(140, shoulder)
    tip = elbow + polar(100, shoulder + elbow_angle)
    d.arrow(0, 200, label=Words("x axis"), colour=GREY, width=1)
    d.dashed(elbow, elbow + polar(70, shoulder))
    d.link(0, elbow)
    d.link(elbow, tip)
    d.pivot(0, support=270)
    d.pivot(elbow)
    d.angle(0, 78, 0, shoulder - 4.5, "q_1")
    d.angle(elbow, 48, shoulder, shoulder + elbow_angle - 7, "q_2")
    d.label(elbow / 2 + polar(7, shoulder + 90), "l_1", shoulder + 90)
    d.label((elbow + tip) / 2 - 7, "l_2", shoulder + elbow_angle + 90)
    d.arrow(tip, tip + polar(52, 165), label="x_dot", colour=MOTION)
    d.dot(tip)
    d.label(tip + 7, "x", 0)


def central_difference(d: Drawing) -> None:
    def angle(time: float) -> complex:
        return complex(time, 30 + 1.05 * time - time**2 / 400)

    before, now, after = angle(45), angle(125), angle(205)
    d.plot_axes(0, 260, 160, Words("time"), Words("angle"))
    d.curve(angle, 0, 225)
    d.line(before, after, colour=GREY)
    d.label(165 + 112j, Words("estimate"), 270)
    d.arrow(now, now + 62 * complex(1, 1.05 - now.real / 200), label="theta_dot", colour=MOTION, side=100)
    for point, label, side in ((before, "theta_prev", 115), (now, "", 0), (after, "theta_next", 50)):
        d.dashed(point.real, point)
        d.dot(point, label, side)
    d.dimension(before.real, now.real, "h", -10)
    d.dimension(now.real, after.real, "h", -10)


def exact_discretisation(d: Drawing) -> None:
    step, level = 60, 75
    d.plot_axes(0, 265, 160, Words("time"), "")
    inputs, state = (52, 22, 44, 14), 0.0
    d.line(*(complex(step * (n + end), u) for n, u in enumerate(inputs) for end in (0, 1)), colour=FORCE)
    for n, u in enumerate(inputs):
        path = [
            complex(step * n + t, level + 1.7 * u + (state - 1.7 * u) * math.exp(-t / 45)) for t in range(61)
        ]
        d.line(*path, colour=MOTION)
        d.dashed(path[-1].real, path[-1])
        d.dot(path[-1], ("", "x", "x_next", "")[n], 90, MOTION)
        state = path[-1].imag - level
    d.label(2.5 * step + 44j, "u", 90, FORCE)
    d.dimension(2 * step, 3 * step, "h", -10)
    d.label(level * 1j, Words("state"), 180, MOTION)
    d.label(45j, Words("input"), 180, FORCE)
