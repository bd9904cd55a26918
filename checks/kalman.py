"""Evidence for Kalman filters, from estimators that have no gain: Bayes' rule on a grid, and one fit to a whole log."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from chance import bell, mixing, moments

STEPS = 3


def _grid(*variances: float, margin: float = 0) -> Any:
    """Points about 0, with 2.5 to the least standard deviation, out to 12 times that of the sum."""
    spacing = math.sqrt(min(variances)) / 2.5
    half = math.ceil((12 * math.sqrt(sum(variances)) + margin) / spacing)
    return spacing * np.arange(-half, half + 1)


def _wandered(grid: Any, belief: Any, Q: float) -> Any:
    """Spread each point's chance over the places to which a random step can take it."""
    return np.convolve(belief, bell(grid, math.sqrt(Q)), mode="same")


def one_cycle(x_prev: float, P_prev: float, Q: float, R: float, z: float) -> dict[str, float]:
    """Hold the chance of every position on a grid. Blur it by a random step, and multiply it by the chance of the
    reading at each position. Take means and variances. The gain is how far the mean moves with the reading.
    """
    grid = _grid(P_prev, Q, R, margin=abs(z - x_prev))
    before = _wandered(grid, bell(grid, math.sqrt(P_prev)), Q)

    def after(reading: float) -> tuple[float, float]:
        return moments(x_prev + grid, before * bell(reading - x_prev - grid, math.sqrt(R)))

    x, P = after(z)
    return {"P_pred": moments(grid, before)[1], "x": x, "P": P, "K": (after(z + 0.1)[0] - x) / 0.1}


def settled(Q: float, R: float) -> dict[str, float]:
    """Start from a flat belief on a grid. Multiply it by the chance of a reading and blur it by a random step,
    100 times over, and take its variance.
    """
    grid = _grid(Q, R)
    belief, reading = np.ones_like(grid), bell(grid, math.sqrt(R))
    for _ in range(100):
        belief = _wandered(grid, belief * reading / belief.sum(), Q)
    return {"P_inf": moments(grid, belief)[1]}


def whole_log(states: float, sensors: float, inputs: float, rng: np.random.Generator) -> dict[str, Any]:
    """Draw a linear system, and a log of three steps. Write a first guess, each step and each reading as equations in
    all the states at once, scaled so that their errors are independent and of size 1. Fit them by singular values,
    without the last reading and with it. A covariance adds up what each of those errors does to the fit, and the
    gain is how the last state moves with the last reading.
    """
    n, m, p = round(states), round(sensors), round(inputs)
    F, B, H = (rng.uniform(-1.5, 1.5, shape) for shape in [(n, n), (n, p), (m, n)])
    of_step, of_reading = mixing(n, rng), mixing(m, rng)
    state = np.split(np.eye(n * (STEPS + 1)), STEPS + 1)
    rows, values = [state[0]], [rng.uniform(-3, 3, n)]
    for k in range(1, STEPS + 1):
        u, z = rng.uniform(-3, 3, p), rng.uniform(-3, 3, m)
        rows += [np.linalg.solve(of_step, state[k] - F @ state[k - 1])]
        rows += [np.linalg.solve(of_reading, H @ state[k])]
        values += [np.linalg.solve(of_step, B @ u), np.linalg.solve(of_reading, z)]
    design, log = np.vstack(rows), np.concatenate(values)
    without, complete = np.linalg.pinv(design[:-m]), np.linalg.pinv(design)
    previous, predicted, corrected = state[-2] @ without, state[-1] @ without, state[-1] @ complete
    return {
        "F": F,
        "B": B,
        "H": H,
        "Q": of_step @ of_step.T,
        "R": of_reading @ of_reading.T,
        "u": u,
        "z": z,
        "x_prev": previous @ log[:-m],
        "P_prev": previous @ previous.T,
        "x_pred": predicted @ log[:-m],
        "P_pred": predicted @ predicted.T,
        "K": corrected[:, -m:] @ np.linalg.inv(of_reading),
        "x": corrected @ log,
        "P": corrected @ corrected.T,
    }
