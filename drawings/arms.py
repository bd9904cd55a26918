"""Robot arms."""

from itertools import pairwise

from drawings.kit import FORCE, MOTION, Drawing, Mark, Words, polar


def holding_still(d: Drawing) -> None:
    elbow = polar(125, 40)
    joints = (0j, elbow, elbow + polar(130, -8))
    for number, (start, end) in enumerate(pairwise(joints), 1):
        centre = (start + end) / 2
        d.link(start, end)
        d.arrow(centre, centre - 42j, label=Words("weight"), colour=FORCE)
        d.centre_of_mass(centre)
        d.angle(start, 24, 65, 185, Mark(rf"\tau_{{\mathrm{{hold}},{number}}}"), FORCE)
    d.pivot(0, support=270)
    d.pivot(elbow)


def computed_torque(d: Drawing) -> None:
    d.arrow(-16, 22)
    d.label(-10, "q_d", 90)
    d.summing_point(32, {180: "+", 270: "-"})
    d.arrow(42, 68)
    d.label(53, "e", 90)
    d.block(85, 34, 32, Words("PD"))
    d.arrow(102, 128)
    d.summing_point(138, {180: "+", 90: "+"})
    d.arrow(138 + 40j, 138 + 10j)
    d.label(138 + 40j, "q_ddot_d", 90)
    d.arrow(148, 166)
    d.block(190, 48, 32, "M")
    d.arrow(214, 238)
    d.summing_point(248, {180: "+", 90: "+"})
    d.arrow(248 + 40j, 248 + 10j)
    d.label(248 + 40j, "c + g", 90)
    d.arrow(258, 290, 290 - 56j, 214 - 56j, colour=FORCE)
    d.label(290 - 28j, "tau", 0, FORCE)
    d.block(190 - 56j, 48, 32, Words("arm"))
    d.arrow(166 - 56j, 32 - 56j, 32 - 10j, colour=MOTION)
    d.label(100 - 56j, "q", 90, MOTION)


def polynomial_moves(d: Drawing) -> None:
    width, right = 125, 185 + 55j
    d.plot_axes(0, width + 14, 112, "t", Words("speed"))
    d.curve(lambda u: complex(width * u, 50 * 6 * u * (1 - u)), 0, 1)
    d.curve(lambda u: complex(width * u, 50 * 30 * (u * (1 - u)) ** 2), 0, 1, MOTION)
    d.label(width / 2 + 73j, "v_3", 270)
    d.label(width / 2 + 94j, "v_5", 90, MOTION)
    d.label(width - 3j, "T", 270)
    d.plot_axes(right, width + 14, 57, "t", Words("acceleration"), below=55)
    d.line(right, right + 42j, right + width - 42j, right + width, width=1.8)
    d.curve(lambda u: right + complex(width * u, 7 * 60 * u * (1 - u) * (1 - 2 * u)), 0, 1, MOTION)
    d.label(right + 42j, "a_3", 180)
    d.label(right + 0.3 * width + 38j, "a_5", 30, MOTION)
    d.label(130 - 28j, Words("cubic"))
    d.label(195 - 28j, Words("quintic"), colour=MOTION)


def trapezoidal_move(d: Drawing) -> None:
    d.polygon(0, 75 + 90j, 185 + 90j, 260, colour=MOTION)
    d.plot_axes(0, 285, 112, Words("time"), Words("speed"))
    d.dashed(90j, 75 + 90j)
    d.line(0, 45 + 54j, 90, dashed=True)
    d.label(90j, "v", 180)
    d.label(140 + 45j, "D")
    d.label(228 + 48j, Mark(r"\text{slope } {-a}"), 30)
    d.label(264, "T", 60)
    d.dashed(185, 185 + 90j)
    d.dimension(75 + 90j, 185 + 90j, "D / v - v / a", 10)
    d.dimension(185, 260, "v / a", -12)


def statics_and_manipulability(d: Drawing) -> None:
    elbow = polar(125, 55)
    tip = elbow + polar(115, -15)
    d.link(0, elbow)
    d.link(elbow, tip)
    d.pivot(0, support=270)
    d.pivot(elbow)
    for number, joint in enumerate((0, elbow), 1):
        d.angle(joint, 24, 80, 190, Mark(rf"\tau_{number}"), FORCE)

    def velocity(angle: float) -> complex:
        speeds = polar(0.36, angle)
        return tip + 1j * (speeds.real * tip + speeds.imag * (tip - elbow))

    d.curve(velocity, 0, 360, MOTION)
    d.label(tip + 28 - 45j, Words("velocities"), 0, MOTION)
    d.arrow(tip, tip + polar(75, 48), label="F", colour=FORCE)
    d.dot(tip)
