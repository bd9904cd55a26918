"""Least squares and estimation."""

from drawings.kit import MOTION, Drawing, Words


def complementary_filter(d: Drawing) -> None:
    d.label(0, "omega", 180)
    d.label(-6 + 12j, Words("gyro"), 90)
    d.arrow(0, 32)
    d.block(49, 34, 30, "h")
    d.arrow(66, 105)
    d.summing_point(115, {180: "+", 90: "+"})
    d.arrow(125, 160)
    d.block(188, 56, 30, "alpha")
    d.arrow(216, 250)
    d.summing_point(260, {180: "+", 270: "+"})
    d.arrow(270, 308, label="theta", colour=MOTION)
    d.label(32 - 52j, "theta_acc", 180)
    d.label(90 - 52j, Words("accelerometer"), 90)
    d.arrow(32 - 52j, 160 - 52j)
    d.block(188 - 52j, 56, 30, "1 - alpha")
    d.arrow(216 - 52j, 260 - 52j, 260 - 10j)
    d.arrow(285, 285 + 52j, 250 + 52j, colour=MOTION)
    d.dot(285, colour=MOTION)
    d.block(205 + 52j, 90, 30, Words("wait a step"))
    d.arrow(160 + 52j, 115 + 52j, 115 + 10j, colour=MOTION)
    d.label(115 + 44j, "theta_prev", 180, MOTION)
