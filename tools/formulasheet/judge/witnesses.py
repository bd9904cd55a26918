"""Telling whether two SymPy expressions are equal: a witness is an exact point at which they might differ."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from sympy.core.evalf import PrecisionExhausted

from formulasheet.judge.probes import Probes


def exactly(value: Any, digits: str) -> Any:
    """A real or complex number as its decimal, which `digits` may round."""
    real, imaginary = (
        sympy.Rational(format(part, digits)) for part in (complex(value).real, complex(value).imag)
    )
    return real + sympy.I * imaginary


def is_identically_zero(expression: Any) -> bool:
    return bool(expression == 0 or sympy.simplify(expression) == 0)


def witnesses_for(sides: Sequence[Any], probes: Probes, count: int = 4) -> list[dict[Any, Any]]:
    """A few exact points within the ranges. A symbol that the formula lacks takes arbitrary values."""
    free = sorted(set().union(*(side.free_symbols for side in sides)), key=str)
    values = probes.batch.values

    def value(name: str, index: int, place: int) -> Any:
        arbitrary = f"1.{index}{place}7"  # Different for each symbol and each point, and never round.
        return exactly(values[name][index], ".6g") if name in values else sympy.Rational(arbitrary)

    return [{s: value(s.name, index, place) for place, s in enumerate(free)} for index in range(count)]


def differ(left: Any, right: Any, at: Mapping[Any, Any]) -> bool:
    """Whether the sides surely differ there. SymPy raises its precision until it can tell, or gives up."""
    try:
        difference = (left - right).evalf(15, subs=dict(at), strict=True)
    except (PrecisionExhausted, ZeroDivisionError):
        return False
    return bool(difference.is_number and difference != 0)
