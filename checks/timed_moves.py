"""Evidence on moves from rest to rest, found from their end conditions and their limits alone."""

from __future__ import annotations

from math import perm

import numpy as np
from numpy.polynomial import Polynomial

CELLS = 400


def fitted_to_the_ends(D: float, T: float, t: float) -> dict[str, float]:
    """Solve for the cubic that starts and ends at rest, and the quintic that also has no acceleration there.

    Read each at the time t. Find its greatest speed and acceleration among the ends and the turning points.
    """
    found = {}
    for degree in (3, 5):
        move = _through_the_ends(D, T, degree)
        found[f"x_{degree}"] = float(move(t))
        found[f"v_{degree}"] = _peak(move.deriv(), T)
        found[f"a_{degree}"] = _peak(move.deriv(2), T)
    return found


def fastest_move(D: float, v: float, a: float) -> dict[str, float]:
    """Cut the way into 400 cells, each crossed at a constant acceleration, and give SciPy the limits.

    The squared speeds at the cells' edges are the unknowns of a linear programme, which makes them as high as the
    limits allow, from rest to rest. It is told nothing of the profile's shape. Add up the cells' crossing times.
    """
    from scipy import optimize, sparse

    cell = D / CELLS
    accelerations = sparse.diags([-1.0, 1.0], [0, 1], shape=(CELLS, CELLS + 1)) / (2 * cell)
    best = optimize.linprog(
        -np.ones(CELLS + 1),
        A_ub=sparse.vstack([accelerations, -accelerations]),
        b_ub=np.full(2 * CELLS, a),
        bounds=[(0, 0), *[(0, v**2)] * (CELLS - 1), (0, 0)],
    )
    speeds = np.sqrt(best.x)
    return {"T": float(np.sum(2 * cell / (speeds[:-1] + speeds[1:]))), "v_peak": float(speeds.max())}


def _through_the_ends(D: float, T: float, degree: int) -> Polynomial:
    conditions = [(end, order) for end in (0, 1) for order in range((degree + 1) // 2)]
    rows = [
        [perm(power, order) * end ** max(power - order, 0) for power in range(degree + 1)]
        for end, order in conditions
    ]
    wanted = [D if condition == (1, 0) else 0.0 for condition in conditions]
    return Polynomial(np.linalg.solve(rows, wanted), domain=[0, T], window=[0, 1])


def _peak(curve: Polynomial, T: float) -> float:
    times = np.clip([0, T, *curve.deriv().roots().real], 0, T)
    return float(np.abs(curve(times)).max())
