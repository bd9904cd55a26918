"""Evidence for a pendulum's inertia and period."""

import math

from formulasheet import Estimate


def sampled_sphere(m, r, rng):
    """Scatter points through a cube, and average the squared distance from an axis of those in the sphere."""
    points = rng.uniform(-r, r, (100_000, 3))
    inside = points[(points**2).sum(axis=1) <= r**2]
    inertias = m * (inside[:, :2] ** 2).sum(axis=1)
    return {"I_c": Estimate(inertias.mean(), inertias.std() / math.sqrt(len(inertias)))}


def small_swing(I, k):
    """Release the pendulum at 0.1 mrad, and step it until it passes the bottom, a quarter of a cycle later."""
    step = 1e-4 * math.sqrt(I / k)
    angle, time = 1e-4, 0.0
    speed = -k / I * math.sin(angle) * step / 2
    while angle + speed * step > 0:
        angle += speed * step
        speed -= k / I * math.sin(angle) * step
        time += step
    return {"T": 4 * (time - angle / speed)}


def gauss_mean(T_0, A):
    """Divide the period of a small swing by the arithmetic-geometric mean of 1 and cos(A/2)."""
    arithmetic, geometric = 1.0, math.cos(A / 2)
    for _ in range(10):
        arithmetic, geometric = (arithmetic + geometric) / 2, math.sqrt(arithmetic * geometric)
    return {"T": T_0 / arithmetic}


def wide_swing(I, k, A):
    """Time a small swing, and lengthen it to the amplitude."""
    return gauss_mean(small_swing(I, k)["T"], A)


def next_turning_point(k, f, A_0):
    """Bisect for the angle beyond the bottom at which friction has used up the energy of the fall."""
    low, high = 0.0, A_0
    for _ in range(60):
        angle = (low + high) / 2
        still_moving = k * (math.cos(angle) - math.cos(A_0)) > f * (A_0 + angle)
        low, high = (angle, high) if still_moving else (low, angle)
    return {"A_1": angle, "Delta_A": A_0 - angle}
