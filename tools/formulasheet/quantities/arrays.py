"""Numbers, arrays and ranges, as every part of the engine holds them."""

import math
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
#: One number, or a vector, a matrix or a batch of them.
Value: TypeAlias = float | Floats
#: The low end and the high end of a range.
Span: TypeAlias = tuple[float, float]


def as_floats(given: Any) -> Floats | None:
    """A real number, or nested lists of them, as a new array. None for anything else, such as text or ragged rows."""
    with suppress(TypeError, ValueError, OverflowError):
        array = np.asarray(given)
        if given is not None and array.dtype.kind in "iufO":  # A Fraction or a Decimal is an object.
            return array.astype(np.float64)
    return None


def spread_over(span: Span, fractions: ArrayLike) -> Floats:
    """The values that lie these fractions of the way along: by logarithm, if the span covers a decade."""
    low, high = span
    along: Any = np.asarray(fractions, dtype=np.float64)
    # The 1e-12 lets a span of just one decade count, even if a change of units has rounded its ends.
    if low > 0 and high >= 10 * low * (1 - 1e-12):
        values = np.exp(np.log(low) + along * (np.log(high) - np.log(low)))
    else:
        values = low * (1 - along) + high * along
    return np.asarray(np.clip(values, low, high))


def midpoint(span: Span) -> float:
    return span[0] / 2 + span[1] / 2  # Adding first could overflow.


def for_json(value: Any) -> Any:
    """Plain data, with None for NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: for_json(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return for_json(value.tolist())
    if isinstance(value, list | tuple):
        return [for_json(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
