"""Numbers, arrays and ranges, as every part of the engine holds them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
#: One number, or a vector, a matrix or a batch of them.
Value: TypeAlias = float | Floats
#: The low end and the high end of a range.
Span: TypeAlias = tuple[float, float]

_RANGE_SLACK = 1e-9  # A value this near an end of its range, as 90° is after rounding, is inside.


def as_floats(given: Any) -> Floats | None:
    """A real number, or nested lists of them, as a new array. None for anything else, such as text or ragged rows."""
    with suppress(TypeError, ValueError, OverflowError):
        array = np.asarray(given)
        if given is not None and array.dtype.kind in "iufO":  # A Fraction or a Decimal is an object.
            return array.astype(np.float64)
    return None


def as_numbers(given: Any) -> Floats:
    """An array of floats, or of complex numbers if it holds any. `Floats` stands for both where a value is complex."""
    array = np.asarray(given)
    return array if array.dtype.char in "dD" else array.astype(complex if array.dtype.kind == "c" else float)


def has_imaginary_part(value: Floats) -> bool:
    """Whether it has more of one than rounding leaves of 0."""
    return np.iscomplexobj(value) and bool(np.any(np.abs(value.imag) > 1e-14 * np.abs(value).max()))


def spread_over(span: Span, fractions: ArrayLike) -> Floats:
    """The values that lie these fractions of the way along: by logarithm, if the span covers a decade."""
    low, high = span
    along: Any = np.asarray(fractions, dtype=np.float64)
    if covers_decades(span, 1):
        values = np.exp(np.log(low) + along * (np.log(high) - np.log(low)))
    else:
        values = low * (1 - along) + high * along
    return np.asarray(np.clip(values, low, high))


def covers_decades(span: Span, decades: int) -> bool:
    # The 1e-12 lets a span of just so many count, even if a change of units has rounded its ends.
    return span[0] > 0 and span[1] >= 10.0**decades * span[0] * (1 - 1e-12)


def overlap(first: Span, second: Span) -> Span | None:
    low, high = max(first[0], second[0]), min(first[1], second[1])
    return (low, high) if low <= high else None


def hull(spans: Sequence[Span]) -> Span:
    """The least span that holds them all."""
    return min(low for low, _ in spans), max(high for _, high in spans)


def is_inside(values: Floats, within: Span) -> NDArray[np.bool_]:
    """A complex value is inside if both its parts are."""
    if np.iscomplexobj(values):
        return is_inside(values.real, within) & is_inside(values.imag, within)
    low, high = within
    if high == math.inf:
        return values > low
    below, above = (_RANGE_SLACK * (abs(end) or high - low) for end in within)
    return (low - below <= values) & (values <= high + above)


def midpoint(span: Span) -> float:
    return span[0] / 2 + span[1] / 2  # Adding first could overflow.


def for_json(value: Any) -> Any:
    """Plain data, with None for NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: for_json(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return for_json(value.tolist())
    if isinstance(value, complex):
        return {"re": for_json(value.real), "im": for_json(value.imag)}
    if isinstance(value, list | tuple):
        return [for_json(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def from_json(value: Any) -> Floats:
    """The number or the array for which `for_json` gave this."""
    if isinstance(value, dict):
        return as_numbers(complex(from_json(value["re"]), from_json(value["im"])))
    if isinstance(value, list):
        return as_numbers([from_json(each) for each in value])
    return as_numbers(math.nan if value is None else value)
