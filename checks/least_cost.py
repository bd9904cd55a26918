"""Evidence for the linear-quadratic regulator: the gain of least cost, found by search with no Riccati equation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

import cart_pole
import rig
import servo
from formulasheet import guarded

FIRST_STEP = 1e-4  # s
DOUBLINGS = 21  # to 210 s
SMALL = 1e-6  # of a start, so that the cart and pole stay linear


def _cost(A: rig.Array, B: rig.Array, Q: rig.Array, R: rig.Array, K: Any) -> Any:
    """The cost of the runs from all starts under u = -K x, as a quadratic form. K may be a stack of gains.

    Simpson's rule sums the first step. A run twice as long costs that much again, from wherever the first half ends.
    """
    eye, half_step = np.eye(len(A)), (A - B @ K) * FIRST_STEP / 2
    half = eye + half_step @ (eye + half_step @ (eye + half_step @ (eye + half_step / 4) / 3) / 2)
    rate, whole = Q + K.swapaxes(-1, -2) @ R @ K, half @ half

    def after(motion: Any, form: Any) -> Any:
        return motion.swapaxes(-1, -2) @ form @ motion

    cost = (rate + 4 * after(half, rate) + after(whole, rate)) * FIRST_STEP / 6
    for _ in range(DOUBLINGS):
        cost, whole = cost + after(whole, cost), whole @ whole
    return cost


def _cheapest(A: rig.Array, B: rig.Array, Q: rig.Array, R: rig.Array, K: rig.Array) -> dict[str, rig.Array]:
    """Improve a stabilising gain by Newton's method, until the summed cost of the unit starts has no slope."""
    entries = np.eye(K.size).reshape(-1, *K.shape)

    def total(gains: Any) -> Any:
        return np.trace(_cost(A, B, Q, R, gains), axis1=-2, axis2=-1)

    for _ in range(100):
        # An imaginary nudge gives a slope that is free of cancellation.
        beside = np.concatenate([[K], K + 1e-6 * entries])
        totals = total(beside[:, np.newaxis] + 1e-30j * entries)
        slopes = totals.imag / 1e-30
        curvatures, axes = np.linalg.eigh((slopes[1:] - slopes[0]) / 1e-6)
        move = (axes @ (axes.T @ slopes[0] / np.abs(curvatures))).reshape(K.shape)
        if np.abs(move).max() < 1e-9 * np.abs(K).max():
            return {"A": A, "B": B, "Q": Q, "R": R, "K": K - move, "P": _cost(A, B, Q, R, K - move)}
        ceiling = totals[0, 0].real * (1 + 1e-9)
        while np.linalg.eigvals(A - B @ (K - move)).real.max() > -0.05 or total(K - move) > ceiling:
            move /= 2
        K = K - move
    raise ValueError("the search for the gain of least cost did not settle")


def _weights(size: int, rng: np.random.Generator) -> rig.Array:
    root = np.eye(size) + rng.uniform(-0.2, 0.2, (size, size))
    return root @ root.T


def _run(
    best: dict[str, rig.Array], plant: Callable[[rig.Array, rig.Array], rig.Array], start: rig.Array
) -> dict[str, Any]:
    """The search's result, with the cost integrated along 30 s of the plant's own motion under its gain."""
    from scipy.integrate import solve_ivp

    def rates(_: float, state_and_cost: rig.Array) -> rig.Array:
        x = state_and_cost[:-1]
        u = -best["K"] @ x
        return np.append(plant(x, u), x @ best["Q"] @ x + u @ best["R"] @ u)

    run = solve_ivp(rates, (0, 30), [*start, 0], "DOP853", rtol=1e-10, atol=1e-12)
    return {**best, "x_0": start, "J_min": run.y[-1, -1]}


def balanced_pole(m: float, l: float, rng: np.random.Generator) -> dict[str, Any]:
    """Take A and B from MuJoCo's pole on a 1 kg cart, draw the weights, and search for the gain of least cost.

    P is the cost of the linear runs under that gain. Then let the gain balance MuJoCo's own cart and pole from a
    small random start, and integrate the cost along 30 s of that run.
    """
    model = cart_pole.build(1.0, m, l, 9.81)
    A, push = servo.linearised(model)
    Q, R = _weights(4, rng), 0.5 * _weights(1, rng)
    best = _cheapest(A, push[:, np.newaxis], Q, R, np.array([[-1.0, -35, -2, -8]]))
    data, start = mujoco.MjData(model), rng.uniform(0.2, 1, 4) * [1, -1, -1, 1]
    with guarded(data):
        return _run(best, lambda x, u: servo.rates(model, data, SMALL * x, SMALL * u[0]) / SMALL, start)


def random_plant(states: float, inputs: float, rng: np.random.Generator) -> list[dict[str, Any]]:
    """Draw a stable plant and its weights, and search from no feedback for the gain of least cost.

    P is the cost of the runs under that gain, and one run from a random start is integrated too.
    Do it all again with the first state and the first input counted the other way.
    """
    n, m = round(states), round(inputs)
    A, B = rng.uniform(-0.5, 0.5, (n, n)) - 2 * np.eye(n), rng.uniform(-2, 2, (n, m))
    Q, R = _weights(n, rng), _weights(m, rng)

    def solved(sign: float) -> dict[str, Any]:
        x_signs, u_signs = (np.diag([sign] + [1.0] * (size - 1)) for size in (n, m))
        drift, push = x_signs @ A @ x_signs, x_signs @ B @ u_signs
        best = _cheapest(drift, push, x_signs @ Q @ x_signs, u_signs @ R @ u_signs, np.zeros((m, n)))
        return _run(best, lambda x, u: drift @ x + push @ u, rng.uniform(-1, 1, n))

    return [solved(1), solved(-1)]
