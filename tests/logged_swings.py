"""Swings with a known period, integrated by SciPy, for the tests of `swing` and `bench`."""

import math
from functools import cache

import numpy as np
from scipy.integrate import solve_ivp

PERIOD = 0.8
OMEGA = math.tau / PERIOD
COUNT = math.tau / 4096


@cache
def _half_swings(degrees, sigma, dry, seconds, spring):
    pieces, start, angle = [], 0.0, math.radians(degrees)
    while start < seconds and abs(math.sin(angle)) > dry:
        side = math.copysign(1, angle)

        def slope(_, state, side=side):
            pull = state[0] if spring else math.sin(state[0])
            return state[1], OMEGA**2 * (side * dry - pull) - 2 * sigma * state[1]

        def turns(_, state):
            return state[1]

        turns.terminal, turns.direction = True, side
        run = solve_ivp(
            slope,
            (start, start + 9),
            (angle, 0),
            "DOP853",
            events=turns,
            dense_output=True,
            rtol=1e-10,
            atol=1e-12,
        )
        pieces.append((start, run.t[-1], run.sol))
        start, angle = run.t[-1], run.y[0, -1]
    return pieces, angle


def motion(time, degrees=20.0, sigma=0.1, dry=0.0, spring=False):
    """Angle and rate at each time. The pendulum is held until time 0; `dry` is f/k."""
    pieces, last = _half_swings(degrees, sigma, dry, math.ceil(time[-1]), spring)
    state = np.array([np.where(time < 0, math.radians(degrees), last), np.zeros(len(time))])
    for start, stop, solution in pieces:
        inside = (start <= time) & (time < stop)
        if inside.any():
            state[:, inside] = solution(time[inside])
    return state


def clock(start=0.0, stop=10.0, rate=100):
    return np.arange(round(start * rate), round(stop * rate)) / rate


def table(header, *columns, separator=",", digits=".6f"):
    rows = (separator.join(format(cell, digits) for cell in row) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows] if header else rows) + "\n"


def warns(swing, words):
    return any(words in warning for warning in swing.warnings)
