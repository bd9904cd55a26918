"""Least squares and estimation."""

import math
import random
from itertools import accumulate
from statistics import fmean, linear_regression

from drawings.kit import FORCE, GREY, INK, MOTION, Drawing, Mark, Words


def line_fit(d: Drawing) -> None:
    xs, ys = [30, 70, 110, 190, 230, 270], [62, 38, 92, 78, 140, 122]
    slope, intercept = linear_regression(xs, ys)

    def fitted(x: float) -> complex:
        return complex(x, intercept + slope * x)

    d.plot_axes(0, 300, 155, "x", "y")
    d.line(fitted(0), fitted(290), colour=MOTION)
    for x, y in zip(xs, ys, strict=True):
        d.line(fitted(x), complex(x, y), colour=FORCE, width=1.2)
        d.dot(complex(x, y))
    d.dimension(0, fitted(0), "a", 14)
    centre = fitted(fmean(xs))
    d.dashed(centre.real, centre)
    d.label(centre.real, Mark(r"\bar{x}"), 270)
    d.dashed(1j * centre.imag, centre)
    d.label(1j * centre.imag, Mark(r"\bar{y}"), 180)
    d.dot(centre, colour=MOTION)
    d.label(262 + 98j, Words("slope"), 180, MOTION)
    d.label(260 + 100j, "b", 0, MOTION)


def scalar_kalman(d: Drawing) -> None:
    old, reading, old_width, reading_width = 115, 215, 38, 30
    gain = old_width**2 / (old_width**2 + reading_width**2)

    def belief(centre: float, width: float, label: str, colour: str) -> complex:
        height = 3000 / width
        d.curve(lambda t: complex(centre + width * t, height * math.exp(-t * t / 2)), -3, 3, colour)
        d.dashed(centre, centre + 1j * height)
        d.label(centre, label, 270, colour)
        return centre + 1j * height

    d.arrow(0, 325, colour=GREY, width=1)
    d.label(belief(old, old_width, "x_prev", INK) - 20, Words("prediction"), 150)
    d.label(belief(reading, reading_width, "z", FORCE) + 14, Words("reading"), 20, FORCE)
    peak = belief(old + gain * (reading - old), old_width * math.sqrt(1 - gain), "x", MOTION)
    d.label(peak, Words("both together"), 90, MOTION)


def noise_density(d: Drawing) -> None:
    rng, steps, stride = random.Random(2), 120, 2.2
    d.plot_axes(0, 290, 85, "t", Words("angle"), below=80)
    for _ in range(6):
        angles = accumulate((4.4 if rng.random() < 0.5 else -4.4 for _ in range(steps)), initial=0.0)
        d.line(*(complex(stride * k, angle) for k, angle in enumerate(angles)), colour=MOTION, width=0.8)
    d.curve(lambda root: complex(stride * root**2, 4.4 * root), -(steps**0.5), steps**0.5, INK, dashed=True)
    end = complex(stride * steps + 4, 4.4 * steps**0.5)
    d.label(end, "sigma_theta", 0)
    d.label(end.conjugate(), "-sigma_theta", 0)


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
