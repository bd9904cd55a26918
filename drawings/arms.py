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
