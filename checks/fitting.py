"""Evidence for least squares: LAPACK's fits, repeated for every pattern of errors, and NIST's certified one."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from chance import mixing, tosses

#: Pontius's load cell, from NIST's Statistical Reference Datasets: two runs through twenty equal steps of load.
DEFLECTIONS = """
0.11019 0.21956 0.32949 0.43899 0.54803 0.65694 0.76562 0.87487 0.98292 1.09146
1.20001 1.30822 1.41599 1.52399 1.63194 1.73947 1.84646 1.95392 2.06128 2.16844
0.11052 0.22018 0.32939 0.43886 0.54798 0.65739 0.76596 0.87474 0.98300 1.09150
1.20004 1.30818 1.41613 1.52408 1.63159 1.73965 1.84696 1.95445 2.06177 2.16829
"""


def line_refitted(n: int, offset: float, slope: float, rng: np.random.Generator) -> dict[str, Any]:
    """Scatter points about a line, and let LAPACK fit it by singular values. Then fit every pattern of errors of ±1.
    The noise is the size of error that leaves, on average, the misfit that was seen. The uncertainties are the
    scatter of the lines that are fitted to errors of that size.
    """
    x = np.linspace(-2, 6, n) + rng.uniform(-0.4, 0.4, n)
    y = offset + slope * x + rng.uniform(-1, 1, n)
    design = np.vander(x, 2, increasing=True)
    (a, b), misfit, *_ = np.linalg.lstsq(design, y)
    lines, misfits, *_ = np.linalg.lstsq(design, tosses(n).T)
    s = math.sqrt(misfit[0] / misfits.mean())
    u_a, u_b = (s * lines).std(axis=1)
    return {"x": x, "y": y, "a": a, "b": b, "s": s, "u_a": u_a, "u_b": u_b}


def model_refitted(readings: float, unknowns: float, rng: np.random.Generator) -> dict[str, Any]:
    """Draw a linear model, and readings whose errors are mixtures of the same coins. Undo the mixing, so that the
    errors are independent and alike, and let LAPACK find the least misfit by singular values. Fit again for every
    fall of the coins, and take the covariance of the results.
    """
    n, p = round(readings), round(unknowns)
    X = np.linalg.qr(rng.normal(size=(n, p)))[0] @ mixing(p, rng)
    y, mix = rng.uniform(-2, 2, n), mixing(n, rng)
    errors = mix @ tosses(n).T

    def fit(values: Any) -> Any:
        return np.linalg.lstsq(np.linalg.solve(mix, X), np.linalg.solve(mix, values))[0]

    fits = fit(y[:, None] + errors)
    return {
        "X": X,
        "y": y,
        "W": np.linalg.inv(np.cov(errors, bias=True)),
        "beta": fit(y),
        "C": np.cov(fits, bias=True),
        "u": fits.std(axis=1),
    }


def certified_load_cell() -> dict[str, Any]:
    """Set out Pontius's 40 readings for a parabola, with the load in millions and each reading weighted by the
    certified scatter. Give the coefficients and standard deviations that NIST certifies, in the same scale.
    """
    load = np.tile(0.15 * np.arange(1, 21), 2)
    return {
        "X": np.vander(load, 3, increasing=True),
        "y": np.array(DEFLECTIONS.split(), dtype=float),
        "W": np.eye(40) / 0.205177424076185e-3**2,
        "beta": np.array([0.673565789473684e-3, 0.732059160401003, -0.316081871345029e-2]),
        "u": np.array([0.107938612033077e-3, 0.157817399981659e-3, 0.486652849992036e-4]),
    }
