"""Evidence for how uncertainties are found, carried through a calculation and widened into an interval."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import erf, roots_genlaguerre

from chance import tosses


def _slopes(function: Callable[[Any], Any], at: Any) -> Any:
    """The gradient, by an imaginary step, which loses no digits."""
    return np.array([function(at + 1e-30j * nudge).imag / 1e-30 for nudge in np.eye(len(at))])


def shaky_arm(n: int, rng: np.random.Generator) -> dict[str, Any]:
    """An arm has n links of length 1, each at its own angle to the x axis. Coins that the links share put errors of
    up to 1 mrad, in standard deviation, on the angles. Work out the tip's x for every fall of the coins, and take
    its scatter. The sensitivities come from nudging each angle.
    """

    def reach(angles: Any) -> Any:
        return np.cos(angles).sum(axis=-1)

    pose = rng.uniform(-math.pi, math.pi, n)
    errors = tosses(n + 1) @ rng.normal(size=(n + 1, n))
    errors *= rng.uniform(3e-4, 1e-3, n) / errors.std(axis=0)
    r = np.corrcoef(errors.T)
    return {
        "c": _slopes(reach, pose),
        "u": errors.std(axis=0),
        "r": (r + r.T) / 2,
        "u_y": reach(pose + errors).std(),
    }


def published_impedance() -> list[dict[str, Any]]:
    """Example H.2 of the GUM has five joint readings of a voltage, a current and a phase. Take the uncertainties
    and correlations of their means, and set beside them the uncertainties that it prints for the resistance,
    the reactance and the impedance.
    """
    readings = np.array(
        [
            [5.007, 4.994, 5.005, 4.990, 4.999],
            [19.663e-3, 19.639e-3, 19.640e-3, 19.685e-3, 19.678e-3],
            [1.0456, 1.0438, 1.0468, 1.0428, 1.0433],
        ]
    )
    printed: dict[float, Callable[[Any], Any]] = {
        0.071: lambda x: x[0] / x[1] * np.cos(x[2]),
        0.295: lambda x: x[0] / x[1] * np.sin(x[2]),
        0.236: lambda x: x[0] / x[1],
    }
    r = np.corrcoef(readings)
    inputs = {"u": readings.std(axis=1, ddof=1) / math.sqrt(5), "r": (r + r.T) / 2}
    return [
        inputs | {"c": _slopes(model, readings.mean(axis=1)), "u_y": u_y} for u_y, model in printed.items()
    ]


def within_limits(a: float) -> dict[str, float]:
    """Integrate the squared error over a density that is flat between the limits, and over one that falls
    straight to zero at them. Both are even, so Gauss-Legendre nodes on one half are enough.
    """
    nodes, weights = np.polynomial.legendre.leggauss(4)
    errors = a * (nodes + 1) / 2
    return {
        "u_rect": math.sqrt(np.average(errors**2, weights=weights)),
        "u_tri": math.sqrt(np.average(errors**2, weights=weights * (a - errors))),
    }


def _doubt(nu: float) -> float:
    """The variance of an estimated variance whose truth is 1, by quadrature over the chi-square density."""
    nodes, weights = roots_genlaguerre(3, nu / 2 - 1)
    return float(np.average((nodes / np.average(nodes, weights=weights) - 1) ** 2, weights=weights))


def equally_doubtful(n: int, size: float, rng: np.random.Generator) -> dict[str, Any]:
    """Add n independent errors, for every fall of their coins, and take the scatter. Each one's variance is
    itself only an estimate: integrate how far it strays, and add those strays in the same way. Then search for
    the degrees of freedom at which a single estimate strays by the same share.
    """
    u, nu = size * rng.uniform(0.3, 3, n), rng.uniform(2, 20, n)
    u_c = (tosses(n) @ u).std()
    strays = u**2 * np.sqrt([_doubt(each) for each in nu])
    doubt = (tosses(n) @ strays / u_c**2).var()
    return {"u": u, "nu": nu, "u_c": u_c, "nu_eff": brentq(lambda each: _doubt(each) - doubt, 1, 150)}


def covering(p: float, nu_eff: float, u_c: float) -> dict[str, float]:
    """A normal error is judged by an uncertainty whose square has a chi-square distribution. Integrate, over that
    distribution, the chance that the error is within some multiple of the uncertainty. Search for the multiple
    that makes the chance p.
    """
    logarithm = np.arange(-32, 6, 0.05)
    square = np.exp(logarithm)
    weights = np.exp(nu_eff / 2 * (logarithm - square))

    def covered(multiple: float) -> float:
        return float(np.average(erf(multiple * np.sqrt(square / 2)), weights=weights))

    return {"U": u_c * brentq(lambda multiple: covered(multiple) - p, 0.1, 100)}
