"""Kinematics of arms and wheels."""

import math
from itertools import pairwise

from drawings.kit import (
    FORCE,
    GREY,
    INK,
    MOTION,
    PAPER,
    Drawing,
    Mark,
    Words,
    arc_points,
    direction,
    polar,
    project,
)


def two_links_forward(d: Drawing) -> None:
    elbow = polar(150, 22)
    tip = elbow + polar(115, 72)
    d.arrow(0, 250, colour=GREY, width=1)
    d.arrow(0, 190j, colour=GREY, width=1)
    d.dashed(tip.real, tip, 1j * tip.imag)
    d.label(tip.real, "x", 270)
    d.label(1j * tip.imag, "y", 180)
    _chain(d, 0, elbow, tip)
    d.dashed(elbow, elbow + polar(95, 22))
    d.angle(0, 70, 0, 17, "q_1")
    d.angle(elbow, 58, 22, 66, "q_2")
    d.label(elbow / 2 + polar(7, 112), "l_1", 112)
    d.label((elbow + tip) / 2 + polar(7, 162), "l_2", 162)
    d.dot(tip)


def two_links_inverse(d: Drawing) -> None:
    elbow = polar(160, 14)
    tip = elbow + polar(115, 72)
    mirrored = elbow.conjugate() * tip / tip.conjugate()
    d.arrow(0, 260, colour=GREY, width=1)
    d.link(0, mirrored, ghost=True)
    d.link(mirrored, tip, ghost=True)
    d.dashed(0, tip)
    _chain(d, 0, elbow, tip)
    d.dashed(elbow, elbow + polar(75, 14))
    d.angle(0, 105, 0, 11, "q_1")
    d.angle(elbow, 42, 14, 64, "q_2")
    d.label(0.7 * elbow + polar(7, 104), "l_1", 104)
    d.label(0.3 * elbow + 0.7 * tip + polar(7, -18), "l_2", -18)
    d.dot(tip, colour=MOTION)
    d.label(tip + 7, Mark("(x, y)"), 0, MOTION)
    d.label(mirrored - 12, Words("elbow up"), 180)
    d.label(elbow + 10 - 15j, Words("elbow down"), 0)


def denavit_hartenberg(d: Drawing) -> None:
    theta, alpha = math.radians(75), math.radians(38)
    old_x, old_z = project(1, 0, 0), project(0, 0, 1)
    new_x = project(math.cos(theta), math.sin(theta), 0)
    across = project(math.sin(theta), -math.cos(theta), 0)
    foot = 105 * old_z
    origin = foot + 220 * new_x
    d.arrow(0, 155 * old_z, label=Mark("z_{i-1}"), width=1.2)
    d.arrow(0, 100 * old_x, label=Mark("x_{i-1}"), width=1.2)
    d.dashed(0, 100 * new_x)
    d.dashed(origin, origin + 85 * old_z)
    d.line(0, foot, origin, width=3)
    d.label(foot / 2 - 2, "d", 180)
    d.label((foot + origin) / 2, "a", 255)
    new_z = math.cos(alpha) * old_z + math.sin(alpha) * across
    d.arrow(origin, origin + 65 * new_x, label=Mark("x_i"), colour=MOTION, width=1.2)
    d.arrow(origin, origin + 120 * new_z, label=Mark("z_i"), colour=MOTION, width=1.2)
    turn = _arc_in_space(0, 60, old_x, project(0, 1, 0), theta)
    d.arrow(*turn, colour=GREY, width=1)
    d.label(turn[10], "theta", 270)
    twist = _arc_in_space(origin, 65, old_z, across, alpha)
    d.arrow(*twist, colour=GREY, width=1)
    d.label(twist[10], "alpha", 125)
    d.dot(0)
    d.dot(origin, colour=MOTION)


def product_of_exponentials(d: Drawing) -> None:
    def level(point: complex) -> complex:
        """A point of the level plane in which the arm moves, seen from above at a slant."""
        return complex(point.real + 0.3 * point.imag, 0.55 * point.imag)

    elbow = polar(130, 68)
    tool = elbow + polar(105, 30)
    d.link(0, level(elbow), ghost=True)
    d.link(level(elbow), level(tool), ghost=True)
    _chain(d, 0, 130, 235)
    for number, joint in enumerate((0, 130), 1):
        d.arrow(joint, joint + 48j, label=Mark(rf"\boldsymbol{{\omega}}_{number}"), colour=MOTION)
        d.label(joint - 7j, Mark(rf"\boldsymbol{{p}}_{number}"), 270)
    d.dot(235)
    d.label(235 - 7j, "M", 270)
    d.dot(level(tool))
    d.label(level(tool) + 8, "T", 0)


def jacobian_column(d: Drawing) -> None:
    def circle(angle: float) -> complex:
        return 85j + complex(125 * math.cos(angle), 34 * math.sin(angle))

    tool = circle(-0.9)
    d.curve(circle, 0, 2 * math.pi, GREY, dashed=True)
    d.link(0, 100 - 8j)
    d.link(100 - 8j, tool)
    d.pivot(100 - 8j)
    d.dashed(0, 135j)
    d.arrow(0, 42j, label="z", side=180)
    d.arrow(0, tool, width=1.2)
    d.pivot(0)
    d.label(-5, "p_i", 200)
    d.dot(tool, "p", 100)
    d.arrow(tool, tool + 0.75 * complex(125 * math.sin(0.9), 34 * math.cos(0.9)), colour=MOTION)
    d.label(tool + 62 + 6j, Mark(r"\boldsymbol{z}_i \times (\boldsymbol{p} - \boldsymbol{p}_i)"), 310, MOTION)


def damped_least_squares(d: Drawing) -> None:
    across, up = 50, 130
    d.plot_axes(0, 260, 150, Mark(r"\sigma"), Mark(r"\|\dot q\| / \|\dot x\|"))
    d.curve(lambda s: complex(across * s, up / s), 0.9, 5, FORCE)
    d.curve(lambda s: complex(across * s, up * s / (s * s + 1)), 0, 5, MOTION)
    d.dashed(across, across + up / 2 * 1j, up / 2 * 1j)
    d.label(across, "lambda", 270)
    d.label(up / 2 * 1j, Mark(r"1 / (2\lambda)"), 180)
    d.label(66 + 110j, Words("plain inverse"), 0, FORCE)
    d.label(105 + 30j, Words("damped"), colour=MOTION)


def gruebler(d: Drawing) -> None:
    four = (0j, 12 + 55j, 100 + 85j, 115 + 0j)
    five = (195 + 0j, 172 + 55j, 232 + 100j, 300 + 60j, 280 + 0j)
    for joints, freedoms in ((four, "one freedom"), (five, "two freedoms")):
        first, last = joints[0], joints[-1]
        _chain(d, *joints)
        d.pivot(first, support=270)
        d.pivot(last, support=270)
        d.label((first + last) / 2 - 26j, Words(freedoms), 270)
    d.angle(four[0], 30, 100, 150, colour=MOTION)
    d.angle(five[0], 30, 95, 45, colour=MOTION)
    d.angle(five[-1], 30, 90, 135, colour=MOTION)


def differential_drive(d: Drawing) -> None:
    d.disc(0, 74)
    d.line(-52j, 52j, width=1)
    for at, speed, label in ((52j, 70, "r * omega_L"), (-52j, 140, "r * omega_R")):
        _tyre(d, at, 0, 48)
        d.arrow(at, at + speed, label=label, colour=MOTION)
    d.arrow(0, 105, label="v", colour=MOTION)
    d.dot(0)
    d.angle(0, 26, 120, 240, "omega", MOTION)
    d.dimension(-24 - 52j, -24 + 52j, "w", 68)


def odometry(d: Drawing) -> None:
    radius, heading, turn = 165, 20, 52
    centre = polar(radius, heading + 90)
    end = centre + polar(radius, heading + turn - 90)
    d.dashed(0, centre, end)
    d.dashed(0, end.real, end)
    d.line(*arc_points(centre, radius, heading - 90, heading + turn - 90), colour=MOTION, width=2)
    d.arrow(0, polar(85, heading), width=1.2)
    d.arrow(end, end + polar(55, heading + turn), label="v", width=1.2)
    d.angle(0, 62, 0, heading, "theta")
    d.angle(centre, 42, heading - 90, heading + turn - 90, "Delta_theta")
    d.label(centre / 2, "v / omega", heading + 180)
    d.dimension(0, end.real, "Delta_x", -14)
    d.dimension(end.real, end, "Delta_y", -14)
    for point in (0, centre, end):
        d.dot(point)


def steering(d: Drawing) -> None:
    centre, inner, outer, base = 0j, 88, 148, 88j
    d.line(inner, outer)
    d.line(inner + base, outer + base)
    d.line((inner + outer) / 2, (inner + outer) / 2 + base)
    d.dashed(centre, inner)
    for side, label in ((inner, "delta_i"), (outer, "delta_o")):
        hub = side + base
        heading = direction(centre, hub) + 90
        d.dashed(centre, hub, hub + 48j)
        d.dashed(hub, hub + polar(48, heading))
        d.angle(hub, 40, 90, heading, label)
        _tyre(d, side, 90)
        _tyre(d, hub, heading)
    d.dot(centre)
    d.dimension(inner - 15j, outer - 15j, "w", -10)
    d.dimension(outer + 6, outer + 6 + base, "L", -12)

    rear, radius = 318, 118
    goal = rear - radius + polar(radius, 84)
    front, heading = rear + base, 90 + direction(0, radius + base)
    d.line(*arc_points(rear - radius, radius, 0, 84), colour=MOTION, width=2)
    d.line(front, rear)
    d.dashed(rear, goal)
    d.dashed(front + polar(48, heading), front, front + 48j)
    d.angle(front, 40, 90, heading, "delta")
    d.angle(rear, 58, 90, direction(rear, goal))
    d.label(rear + polar(68, 119), "alpha")
    d.label((rear + goal) / 2, "l_d", 222)
    _tyre(d, rear, 90)
    _tyre(d, front, heading)
    d.dot(goal, Words("goal"), 90, MOTION)


def mecanum(d: Drawing) -> None:
    d.block(0, 200, 96)
    for front, left, name in ((1, 1, "FL"), (1, -1, "FR"), (-1, 1, "RL"), (-1, -1, "RR")):
        hub = complex(75 * front, 62 * left)
        _tyre(d, hub, 0, 56, 20)
        for along in (-17, 0, 17):
            slant = complex(7, -7 * front * left)
            d.line(hub + along - slant, hub + along + slant, width=2.2)
        d.label(hub + 11j * left, f"omega_{name}", 90 * left)
    d.arrow(0, 60, label="v_x", colour=MOTION)
    d.arrow(0, 66j, label="v_y", colour=MOTION)
    d.angle(0, 22, 120, 230, "omega", MOTION)
    d.dashed(-38j, 0)
    d.dashed(75 - 30j, 75 - 50j)
    d.dot(0)
    d.dimension(-34j, 75 - 34j, "l_x")
    d.dimension(104, 104 + 62j, "l_y", -16)


def _chain(d: Drawing, *joints: complex) -> None:
    for start, end in pairwise(joints):
        d.link(start, end)
    for joint in joints[:-1]:
        d.pivot(joint)


def _tyre(d: Drawing, hub: complex, heading: float, length: float = 30, width: float = 11) -> None:
    """A wheel seen from above."""
    corners = (complex(x * length, y * width) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    d.polygon(*(hub + corner * polar(1, heading) for corner in corners), fill=PAPER, colour=INK)


def _arc_in_space(
    centre: complex, radius: float, start: complex, side: complex, angle: float
) -> list[complex]:
    """From `start` towards `side`, two projected unit vectors at right angles. The angle is in radians."""
    angles = (angle * step / 20 for step in range(21))
    return [centre + radius * (math.cos(part) * start + math.sin(part) * side) for part in angles]
