"""F9.03's spread by one library, in a process of its own: `spread_of_inertia.py LIBRARY DRAWS`.

DRAWS may be 'accurate', for a relative standard error of 1e-4.
"""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

INPUTS = {"m": (0.2089286, 1e-4), "L": (0.168, 5e-4), "T": (0.8172856, 4.62e-4), "g": (9.801388, 1e-3)}
TARGET = 1e-4


def inertia(m: Any, L: Any, T: Any, g: Any) -> Any:
    return m * g * L * T**2 * (1 / math.tau**2)


def ours(draws: int | None) -> tuple[float, float]:
    from formulasheet import Normal, spread

    inputs = {name: Normal(*numbers) for name, numbers in INPUTS.items()}
    if draws is None:
        estimate = spread(inertia, inputs, 1, draws=2**16, replicates=16, relative_error=TARGET)
    else:
        estimate = spread(inertia, inputs, 1, draws=draws)
    return float(estimate.value), float(estimate.u)


def in_chunks(variance_of: Callable[[int], float], draws: int | None, chunk: int) -> tuple[float, float]:
    """Plain draws have a relative standard error of 1/√(2n), so they need n = 5e7 for the target."""
    draws = draws or round(1 / (2 * TARGET**2))
    spread = math.sqrt(np.mean([variance_of(min(chunk, draws)) for _ in range(math.ceil(draws / chunk))]))
    return spread, spread / math.sqrt(2 * draws)


def plain_numpy(draws: int | None) -> tuple[float, float]:
    """NumPy at its best: its fastest generator, filling one buffer that stays in the processor's cache."""
    rng, buffer = np.random.Generator(np.random.SFC64(1)), np.empty((len(INPUTS), 10_000))
    values, errors = np.array(list(INPUTS.values())).T[:, :, np.newaxis]

    def variance_of(_: int) -> float:
        readings = rng.standard_normal(out=buffer)
        readings *= errors
        readings += values
        return float(inertia(*readings).var(ddof=1))

    return in_chunks(variance_of, draws, buffer.shape[1])


def with_suncal(draws: int | None) -> tuple[float, float]:
    import suncal

    model = suncal.Model("y = m * g * L * T**2 / (4 * pi**2)")
    for name, (value, u) in INPUTS.items():
        model.var(name).measure(value).typeb(std=u)
    return in_chunks(lambda n: float(model.monte_carlo(samples=n).uncertainty["y"]) ** 2, draws, 500_000)


def with_metrolopy(draws: int | None) -> tuple[float, float]:
    import metrolopy

    result = inertia(*(metrolopy.gummy(value, u) for value, u in INPUTS.values()))

    def variance_of(count: int) -> float:
        result.sim(count)
        return float(result.usim) ** 2

    return in_chunks(variance_of, draws, 100_000)


LIBRARIES = {"formulasheet": ours, "NumPy": plain_numpy, "suncal": with_suncal, "MetroloPy": with_metrolopy}

if __name__ == "__main__":
    found, error = LIBRARIES[sys.argv[1]](None if sys.argv[2] == "accurate" else int(float(sys.argv[2])))
    print(json.dumps({"spread": found, "error": error / found}))
