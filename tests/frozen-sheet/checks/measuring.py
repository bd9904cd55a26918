"""Evidence for timing a swing, and for the rule that says when two values agree."""

import math
from statistics import NormalDist


def best_count(sigma, T):
    """Narrow in on the count of cycles that gives the least timing error, as the swing decays."""

    def error(count):
        return math.hypot(1, math.exp(sigma * T * count)) / count

    low, high = 0.0, 5 / (sigma * T)
    for _ in range(100):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if error(left) < error(right) else (left, high)
    return {"N_best": low, "x": low * sigma * T}


def both_right(truth, u_bench, u_model, rng):
    """Scatter a bench's and a model's values around the same truth. The rule should pass 95.45 % of them."""
    return {
        "x_bench": rng.normal(truth, u_bench, 10_000),
        "x_model": rng.normal(truth, u_model, 10_000),
        "holds": 0.9545,
    }


def either_side_of_the_limit(x_model, u_bench, u_model):
    """Put bench values just inside and outside two standard deviations of the gap, above and below."""
    limit = 2 * (NormalDist(0, u_bench) - NormalDist(0, u_model)).stdev
    return [
        {"x_bench": x_model + side * limit * (1 + margin), "holds": margin < 0}
        for side in (1, -1)
        for margin in (-1e-9, 1e-9)
    ]
