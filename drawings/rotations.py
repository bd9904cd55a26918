"""Rotations and rigid motions."""

import math

from drawings.kit import GREY, MOTION, Drawing, Mark, Words, arc_points, polar, project

_X, _Y, _Z = project(1, 0, 0), project(0, 1, 0), project(0, 0, 1)


def planar_pose(d: Drawing) -> None:
    robot, heading = 85 + 50j, 25
    ahead = robot + polar(150, heading)
    point = ahead + polar(60, heading + 90)
    d.arrow(0, 275, colour=GREY, width=1)
    d.arrow(0, 190j, colour=GREY, width=1)
    for place, across, up in ((robot, "x_0", "y_0"), (point, "x", "y")):
        d.dashed(place.real, place, 1j * place.imag)
        d.label(place.real, across, 270)
        d.label(1j * place.imag, up, 180)
    d.block(robot, 52, 34, angle=heading)
    d.dashed(robot, robot + 85)
    d.angle(robot, 68, 0, heading, "theta")
    d.arrow(robot, ahead, colour=MOTION)
    d.arrow(ahead, point, colour=MOTION)
    d.label((robot + ahead) / 2, "x_b", heading + 90, MOTION)
    d.label((ahead + point) / 2, "y_b", heading, MOTION)
    d.dot(robot)
    d.dot(point)


def rotation_matrix(d: Drawing) -> None:
    point = polar(135, 58)
    d.axes(0, 150, labels=_axis_names("a"))
    d.axes(0, 150, 24, _axis_names("b"), MOTION)
    d.dashed(point.real, point, 1j * point.imag)
    along = polar(1, 24)
    seen = point / along
    d.dashed(seen.real * along, point, 1j * seen.imag * along, colour=MOTION)
    d.arrow(0, point, label=Mark(r"\boldsymbol{p}"), width=2.2)
    d.angle(0, 120, 0, 24, "R_ab")


def roll_pitch_yaw(d: Drawing) -> None:
    nose, left, right = 55 * _X, -35 * _X + 34 * _Y, -35 * _X - 34 * _Y
    d.polygon(nose, left, -20 * _X, right)
    # The last number is where the ring passes behind its axis, and so has its gap.
    turns = (
        (_X, _Y, _Z, 190, "x", "phi", "roll", 135, 215),
        (_Y, _Z, _X, 150, "y", "theta", "pitch", 90, 265),
        (_Z, _X, _Y, 120, "z", "psi", "yaw", 0, 210),
    )
    for axis, start, side, length, name, symbol, word, where, behind in turns:
        centre = 0.72 * length * axis
        d.arrow(0, length * axis, label=Mark(name), width=1.2)
        d.arrow(*_ring(centre, 20 * start, 20 * side, behind + 35, behind + 325), colour=MOTION)
        d.label(centre + polar(32, where), symbol, colour=MOTION)
        d.label(centre + polar(41, where), Words(word), where)


def axis_and_angle(d: Drawing) -> None:
    tilt = polar(1, -18)
    centre, near, across = 105j * tilt, -30j * tilt, 105 * tilt
    arc = _ring(centre, near, across, -55, 50)
    d.dashed(*_ring(centre, near, across, 50, 305))
    d.dashed(0, centre)
    d.arrow(centre, 175j * tilt, label="n")
    d.dashed(arc[0], centre, arc[-1])
    d.arrow(*arc, colour=MOTION)
    d.label(arc[len(arc) // 3], "theta", 250, MOTION)
    d.arrow(0, arc[0], width=1.2)
    d.arrow(0, arc[-1], width=1.2)
    d.label(arc[0] / 2, Mark(r"\boldsymbol{p}"), 200)
    d.label(arc[-1] / 2, Mark(r"R\,\boldsymbol{p}"), 310)
    d.dot(0)
    d.dot(centre)


def unit_quaternion(d: Drawing) -> None:
    point = polar(85, 42)
    d.dashed(*arc_points(0, 85))
    d.arrow(-95, 112, colour=GREY, width=1)
    d.arrow(-90j, 102j, colour=GREY, width=1)
    d.label(98j, Words("along the axis"), 180)
    d.line(0, point.real, width=2.4)
    d.label(point.real / 2, "w", 270)
    d.arrow(point.real, point, colour=MOTION)
    d.label(point.real + 0.35j * point.imag, "v", 0, MOTION)
    d.line(0, point)
    d.label(point / 2, Mark("1"), 132)
    d.angle(0, 26, 0, 42, "theta / 2")
    d.dot(point, Mark(r"(w, \boldsymbol{v})"), 30)
    d.dashed(0, -point)
    d.dot(-point, Words("same rotation"), 195)


def slerp(d: Drawing) -> None:
    start, between, end = 48, 80, 130
    d.dashed(*arc_points(0, 135, 25, 155))
    d.line(*arc_points(0, 135, start, end), colour=MOTION, width=2.4)
    d.arrow(0, polar(135, start), label="q_0")
    d.arrow(0, polar(135, between), label="q", colour=MOTION)
    d.arrow(0, polar(135, end), label="q_1")
    d.angle(0, 92, start, between, "s * Omega")
    d.angle(0, 50, start, end)
    d.label(polar(50, 105), "Omega", 105)
    d.dot(0)


def attitude_rates(d: Drawing) -> None:
    roll = 28
    d.block(0, 110, 24, angle=roll)
    d.arrow(0, 145, label="theta_dot", width=1.2)
    d.arrow(0, 120j, label="psi_dot", width=1.2)
    d.arrow(0, polar(135, roll), label="omega_y", colour=MOTION)
    d.arrow(0, polar(115, roll + 90), label="omega_z", colour=MOTION)
    d.angle(0, 95, 0, roll, "phi")
    d.angle(0, 75, 90, 90 + roll, "phi")
    d.pivot(0)
    d.dot(0, colour=MOTION)
    d.label(8 - 16j, "omega_x", 300, MOTION)


def homogeneous_transform(d: Drawing) -> None:
    origin, point = 205 + 40j, 115 + 140j
    d.axes(0, 65, labels=_axis_names("a"))
    d.axes(origin, 65, 20, _axis_names("b"), MOTION)
    d.dashed(origin, origin + 60)
    d.arrow(0, origin)
    d.label(0.6 * origin, "p", 285)
    d.arrow(0, point, width=1.2)
    d.label(0.6 * point, "r_a", 140)
    d.arrow(origin, point, colour=MOTION, width=1.2)
    d.label((origin + point) / 2, "r_b", 222, MOTION)
    d.angle(origin, 45, 0, 20)
    d.label(origin + 45, "R", 270)
    d.dot(point)


def twists_and_wrenches(d: Drawing) -> None:
    origin = 175 + 45j
    d.link(0, origin, width=64)
    d.axes(0, 62, labels=_axis_names("a"))
    d.axes(origin, 62, 30, _axis_names("b"))
    d.arrow(0, origin, width=1.2)
    d.label(0.5 * origin, "p", 105)
    d.angle(origin, 18, 225, 380, colour=MOTION)
    d.label(origin + polar(34, 315), Mark(r"\boldsymbol{\omega}"), 315, MOTION)
    d.arrow(0, -0.4j * origin, colour=MOTION)
    d.label(-0.36j * origin + 4, Mark(r"\boldsymbol{p} \times \boldsymbol{\omega}"), 0, MOTION)
    d.dot(0)
    d.dot(origin)


def _axis_names(frame: str) -> tuple[Mark, Mark]:
    return Mark(f"x_{frame}"), Mark(f"y_{frame}")


def _ring(centre: complex, first: complex, second: complex, start: int, end: int) -> list[complex]:
    """Part of a circle in space. `first` and `second` are its projected radii at 0° and at 90°."""
    angles = (math.radians(angle) for angle in range(start, end + 1, 5))
    return [centre + first * math.cos(angle) + second * math.sin(angle) for angle in angles]
