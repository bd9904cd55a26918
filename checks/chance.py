"""Chance without sampling: errors that are decided by coins, and bell curves on a grid."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np


def tosses(coins: int) -> Any:
    """Every way in which the coins can fall, one to a row, as ±1.

    Down the rows, the columns are independent errors of mean 0 and standard deviation 1.
    """
    return np.array(list(itertools.product((-1.0, 1.0), repeat=coins)))


def mixing(size: int, rng: np.random.Generator) -> Any:
    """A matrix that turns independent errors into correlated ones. It stretches by between 0.5 and 1.5."""
    skew = rng.normal(size=(size, size))
    return np.eye(size) + 0.5 * skew / np.linalg.norm(skew, 2)


def bell(offset: Any, deviation: Any) -> Any:
    """The normal curve, with a height of 1."""
    return np.exp(-0.5 * (offset / deviation) ** 2)


def moments(grid: Any, belief: Any) -> tuple[float, float]:
    """The mean and the variance of a belief, which need not add up to 1."""
    mean = np.average(grid, weights=belief)
    return float(mean), float(np.average((grid - mean) ** 2, weights=belief))
