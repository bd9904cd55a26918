"""Evidence for what a set of readings says: its mean, its scatter and its consistency."""

from __future__ import annotations

import itertools
import math
import statistics
from typing import Any

import numpy as np

from chance import bell, moments, tosses


def summarised(n: int, level: float, rng: np.random.Generator) -> dict[str, Any]:
    """Scatter readings about a level, and ask Python's statistics module for their mean and standard deviation."""
    readings = (level + rng.uniform(-2, 2, n)).tolist()
    return {"x": readings, "x_bar": statistics.mean(readings), "s": statistics.stdev(readings)}


def every_experiment(n: int, size: float, rng: np.random.Generator) -> dict[str, float]:
    """Let each reading be the throw of a die with three random faces, and list every experiment of n throws.
    The standard deviation of one throw is that of the faces. See how far the experiments' means scatter.
    """
    faces = size * rng.uniform(-5, 5, 3)
    experiments = np.array(list(itertools.product(faces, repeat=n)))
    return {"s": float(faces.std()), "u": float(experiments.mean(axis=1).std())}


def _unequal(n: int, level: float, size: float, rng: np.random.Generator) -> tuple[Any, Any]:
    u = size * rng.uniform(0.2, 2, n)
    return size * level + u * rng.uniform(-2, 2, n), u


def beliefs_multiplied(n: int, level: float, size: float, rng: np.random.Generator) -> dict[str, Any]:
    """Draw readings of unequal quality. On a grid of possible true values, multiply the chances of getting
    each reading, as Bayes' rule says. Take the centre and the width of the product.
    """
    x, u = _unequal(n, level, size, rng)
    grid = size * (level + np.arange(-25, 25, 0.03))
    mean, variance = moments(grid, bell(grid[:, None] - x, u).prod(axis=1))
    return {"x": x, "u": u, "x_w": mean, "u_w": math.sqrt(variance)}


def misfit(n: int, level: float, size: float, rng: np.random.Generator) -> dict[str, Any]:
    """Let LAPACK fit one constant to readings that are each scaled by their uncertainty, and report its misfit.
    Then put each reading one uncertainty above or below the truth, in every combination, and average the misfits.
    """
    x, u = _unequal(n, level, size, rng)
    experiments = np.vstack([x, size * level + u * tosses(n)])
    fits, misfits, *_ = np.linalg.lstsq(1 / u[:, None], (experiments / u).T)
    return {"x": x, "u": u, "x_w": fits[0, 0], "chi2": misfits[0], "chi2_mean": misfits[1:].mean()}
