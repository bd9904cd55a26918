"""Whether values lie where the evidence was. A calculator runs no check, so it is told what was tested."""

import math
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from formulasheet.calculate.batches import Mask, in_every_entry, point_warning
from formulasheet.calculate.claims import equation_name, listed_values
from formulasheet.calculate.solution import first_marked
from formulasheet.calculate.trials import standing
from formulasheet.quantities.arrays import Floats, Span, is_inside
from formulasheet.quantities.formatting import PLAIN, USUAL_DIGITS
from formulasheet.records.formula import Formula

#: For each equation in turn, the span of each input in the evidence. It is empty where that is not known.
TestedSpans: TypeAlias = Sequence[Mapping[str, Span]]
#: The same by ID, for a sheet that has not been verified.
NONE_TESTED: Mapping[str, TestedSpans] = MappingProxyType({})
_LISTED_ENTRIES = 9  # Of a longer array, a warning names one entry.


def spans_of(tested: TestedSpans, number: int) -> Mapping[str, Span]:
    return tested[number - 1] if number <= len(tested) else {}


def untested_warnings(
    formula: Formula, tested: TestedSpans, number: int, values: Mapping[str, Floats], used: Mask
) -> Iterator[str]:
    """A warning for each input of an equation that leaves its span. One outside its range or `when` has its own."""
    used = used & ~standing(formula, number, values).fails
    subject = equation_name(formula, number) if len(formula.equations) > 1 else "the equation"
    for name, span in spans_of(tested, number).items():
        if name not in values:
            continue
        value, symbol = values[name], formula.symbols[name]
        is_quiet = is_inside(value, span) | np.isnan(value)
        if symbol.range:
            is_quiet |= ~is_inside(value, symbol.range)
        if (beyond := used & ~in_every_entry(is_quiet, len(symbol.shape))).any():
            at = listed_values(formula, [name], values, np.asarray(beyond))
            if math.prod(value.shape[value.ndim - len(symbol.shape) :]) > _LISTED_ENTRIES:
                at, _ = first_marked(symbol, value, ~is_quiet)
            only = f"{subject} was tested only"
            reach = PLAIN.span(span, symbol.unit, USUAL_DIGITS)
            yield point_warning(
                np.asarray(beyond), f"{only} with {name} {reach}", f"{only} {reach}, not at {at}"
            )
