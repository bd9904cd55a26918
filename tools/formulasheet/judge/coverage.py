"""How wide the test was: the span of each input in the evidence, held against what the record claims."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from formulasheet.equations.conditions import names_in
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.search import EVERYWHERE
from formulasheet.equations.tree import Equation, Iterated, Length, names, walk
from formulasheet.errors import Problem
from formulasheet.judge.batches import Batch
from formulasheet.judge.probes import Probes, claimed_span
from formulasheet.judge.results import Flaw
from formulasheet.judge.trial import Trial
from formulasheet.quantities.arrays import Span, covers_decades, hull, is_inside, overlap
from formulasheet.quantities.formatting import PLAIN, first_few
from formulasheet.quantities.unit import Unit, si_unit
from formulasheet.records.formula import Formula

_NARROW = "or narrow the claim with range or when"
_SLIVERS_SHOWN = 6
_SAME = 1e-12  # Values that differ by less than this share are one value.


@dataclass(frozen=True)
class Coverage:
    """The independent evidence on one equation: its `batches`, and the span of each of its symbols.

    It `is_derived` if one of its proofs is from other formulas, whose evidence may go beyond its own ranges.
    """

    number: int
    batches: Sequence[Batch]
    spans: dict[str, Span]
    inputs: tuple[str, ...]
    has_proof: bool
    is_derived: bool

    @property
    def tested(self) -> dict[str, Span]:
        return {name: self.spans[name] for name in self.inputs if name in self.spans}


def coverage_of(formula: Formula, number: int, trials: Sequence[Trial]) -> Coverage:
    equation = formula.equations[number - 1]
    links = [
        link for trial in trials for link in trial.judged if link.number == number or number in link.rests_on
    ]
    batches = list({id(link.batch): link.batch for link in links}.values())
    own = [
        name for name in (*names(equation), *names_in(formula.when(number))) if name not in formula.constants
    ]
    proofs = [trial for trial in trials if not trial.judged and any(n == number for n, _ in trial.compared)]
    spans = {}
    for name in dict.fromkeys(own):
        columns = [batch.values[name] for batch in batches if name in batch.values]
        if name in formula.complex_names:
            columns = [part for column in columns for part in (column.real, column.imag)]
        found = [(float(column.min()), float(column.max())) for column in columns]
        proved = [proof.covers[name] for proof in proofs if name in proof.covers]
        # A special case often lies beyond the range, at 0 or at infinity. It counts there only if it is all there is.
        stated = formula.symbols[name].range or EVERYWHERE
        found = found + [span for span in proved if overlap(span, stated)] or proved
        if finite := [span for span in found if math.isfinite(span[1] - span[0])]:
            spans[name] = hull(finite)
    inputs = tuple(name for name in dict.fromkeys(own) if name not in outputs_of(equation))
    return Coverage(number, batches, spans, inputs, bool(proofs), any(proof.is_derived for proof in proofs))


def outputs_of(equation: Equation) -> set[str]:
    """The symbols whose values an equality gives: those that are a side by themselves, and in no other side."""
    if equation.is_bound:
        return set()
    lone = [name for name in equation.lone_names if sum(name in names(side) for side in equation.sides) == 1]
    return set(lone[:-1] if len(lone) == len(equation.sides) else lone)


def span_doubts(formula: Formula, coverage: Coverage, probes: Probes) -> Iterator[Flaw | str]:
    """Flaws and notices for the symbols whose evidence does not fit what is claimed of them."""
    subject = f"equation {coverage.number}" if len(formula.equations) > 1 else "the equation"
    slivers = []
    for name, tested in coverage.tested.items():
        claimed = _claimed(formula, coverage.number, name, probes)
        if claimed is None:
            continue
        has_ends = math.isfinite(claimed[1] - claimed[0])
        if lack := _what_lacks(formula, name, tested, claimed):
            extent = f"from {_ends(formula, name, claimed)}" if has_ends else "of either sign"
            cause = f"{subject} is claimed for {name} {extent}, and {lack.cause}"
            remedy = f"{lack.remedy}, {_NARROW if has_ends else 'or give a range in place of signed'}"
            yield Flaw(cause=cause, remedy=remedy, line=formula.document.line("symbols", name))
        elif has_ends and share_covered(tested, claimed) < 0.5:
            slivers.append(f"{name} from {_ends(formula, name, tested)}, of {_ends(formula, name, claimed)}")
    if slivers:
        listed = first_few(slivers, _SLIVERS_SHOWN, "; ")
        yield f"{subject} is tested on under half of its range: {listed}. Test the rest, {_NARROW}"
    for name, tested in coverage.spans.items():
        stated = formula.symbols[name].range
        if stated and not coverage.is_derived and not is_inside(np.array(tested), stated).all():
            yield (
                f"the evidence has {name} from {_ends(formula, name, tested)}, outside its range, "
                f"{_ends(formula, name, stated)}. Widen the range, or keep the evidence within it"
            )


def single_lengths(formula: Formula, coverage: Coverage) -> Iterator[Flaw]:
    """A flaw for each size such as n that an equation counts through, if all its evidence has one length for it."""
    equation = formula.equations[coverage.number - 1]
    counters = (node for node in walk(equation) if isinstance(node, Iterated | Length))
    arrays = [name for node in counters for name in names(node) if name in formula.shapes]
    lengths: dict[str, set[int]] = {}
    for name, batch in itertools.product(dict.fromkeys(arrays), coverage.batches):
        for size, length in zip(formula.shapes[name], np.shape(batch.values.get(name))[1:], strict=False):
            if isinstance(size, str):
                lengths.setdefault(size, set()).add(length)
    for size, found in lengths.items():
        if len(found) == 1:
            yield Flaw(
                cause=f"{to_text(equation)} is claimed for any {size}, and tested only with {size} = {min(found)}",
                remedy="Add evidence of another length, or put the number into the shape",
                line=formula.document.line("equations", coverage.number - 1),
            )


def _what_lacks(formula: Formula, name: str, tested: Span, claimed: Span) -> Problem | None:
    if _is_one_value(tested):
        only = PLAIN.si_value(tested[0], _unit(formula, name), 6)
        return Problem(f"tested only at {only}", f"Vary {name} in a check")
    if claimed[0] < 0 < claimed[1] and not tested[0] < 0 < tested[1]:
        sign = "negative" if tested[0] >= 0 else "positive"
        return Problem(f"no evidence has a {sign} {name}", "Add evidence with one")
    return None


def _claimed(formula: Formula, number: int, name: str, probes: Probes) -> Span | None:
    """The span over which the equation is claimed; None where that has no two ends, unless the symbol is `signed`."""
    own = probes.of_equation(number)
    claimed = claimed_span(formula, name, own.condition)
    if not math.isfinite(claimed[1] - claimed[0]):
        return claimed if formula.symbols[name].signed and claimed[0] < 0 < claimed[1] else None
    # A condition such as omega * h < 2 may leave less than the plain bounds do.
    if name in names_in(own.condition):
        values = own.batch.values[name].real
        reached = (float(values.min()), float(values.max()))
        if share_covered(reached, claimed) < 0.8:
            claimed = reached
    return None if _is_one_value(claimed) else claimed


def _is_one_value(span: Span) -> bool:
    return span[1] - span[0] <= _SAME * max(map(abs, span))


def share_covered(tested: Span, claimed: Span) -> float:
    """The share of the claimed span that was tested.

    It is measured by length or by decades, whichever gives more; from three decades on, only by decades.
    """
    common = overlap(tested, claimed)
    if common is None or claimed[0] == claimed[1]:
        return 0.0
    by_length = (common[1] - common[0]) / (claimed[1] - claimed[0])
    if claimed[0] <= 0:
        return by_length
    by_decades = math.log(common[1] / common[0]) / math.log(claimed[1] / claimed[0])
    return by_decades if covers_decades(claimed, 3) else max(by_length, by_decades)


def _ends(formula: Formula, name: str, span: Span) -> str:
    unit = _unit(formula, name)
    return f"{PLAIN.value(unit.from_si(span[0]), 4)} to {PLAIN.si_value(span[1], unit, 4)}"


def _unit(formula: Formula, name: str) -> Unit:
    """The unit in which to show a symbol's span. With mixed units, that is bare numbers in SI."""
    unit = formula.symbols[name].unit
    return unit if isinstance(unit, Unit) else si_unit(None)
