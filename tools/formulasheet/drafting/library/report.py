"""What `import --module` prints of a library, with the disagreements last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from formulasheet.drafting.library.function_drafts import FunctionDraft
from formulasheet.drafting.shelving import UP_TO_DATE, Shelved
from formulasheet.drafting.summaries import KEPT, fates_text
from formulasheet.equations.printers.text import to_text
from formulasheet.evidence.library import LibraryCall
from formulasheet.judge.results import CheckResult, FormulaResult
from formulasheet.quantities.formatting import counted
from formulasheet.records.formula import Check, Formula
from formulasheet.verification.messages import point_text, side_texts

_MOST_LINES = 15  # In a list of what is no disagreement.


@dataclass(frozen=True)
class FunctionOutcome:
    """One function's record, and the verdict on it if it has a check."""

    shelved: Shelved
    function: FunctionDraft
    formula: Formula | None
    result: FormulaResult | None

    @property
    def agrees(self) -> bool:
        return self.result is not None and self.result.status != "failed"

    @property
    def disagrees(self) -> bool:
        return self.result is not None and not self.agrees

    @property
    def has_drifted(self) -> bool:
        """Whether a record that is no draft has stopped standing for its docstring and its code."""
        return not self.shelved.is_draft and (self.disagrees or self.shelved.fate == "outdated")


def report(outcomes: Sequence[FunctionOutcome]) -> Iterator[str]:
    unjudged = [
        f"{each.shelved.id}: {KEPT.get(each.shelved.fate) or each.function.hint}"
        for each in outcomes
        if not each.result
    ]
    yield from _listed("Not judged", unjudged)
    reserved = [each for each in outcomes if each.agrees and each.function.reservations]
    lines = [f"{each.shelved.id}: {'; '.join(each.function.reservations)}" for each in reserved]
    yield from _listed("Agreeing, with a reservation", lines)
    headings = {
        True: "Only a constant factor differs, as with another unit",
        False: "The docstring and the code disagree",
    }
    for is_only_a_factor, heading in headings.items():
        group = [
            each for each in outcomes if each.disagrees and each.function.is_only_a_factor == is_only_a_factor
        ]
        if group:
            yield f"\n{heading} ({len(group)}):"
        yield from (line for each in group for line in _disagreement(each))
    outdated = [each for each in outcomes if each.shelved.fate == "outdated"]
    yield from _listed("Changed in the docstring, and not in the record", list(map(_outdated, outdated)))


def tally(outcomes: Sequence[FunctionOutcome]) -> str:
    agreeing = [each for each in outcomes if each.agrees]
    disagreeing = sum(each.disagrees for each in outcomes)
    reserved = sum(bool(each.function.reservations) for each in agreeing)
    proviso = f" ({reserved} with a reservation)" if reserved else ""
    fates = fates_text([each.shelved for each in outcomes])
    return (
        f"{counted(len(outcomes), 'function')} with displayed math ({fates}): "
        f"{len(agreeing) + disagreeing} judged, {len(agreeing)} agree{proviso}, {disagreeing} disagree"
    )


def _listed(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"\n{heading} ({len(lines)}):"
        yield from lines[:_MOST_LINES]
    if more := lines[_MOST_LINES:]:
        yield f"and {len(more)} more; each record's comment says why"


def _outdated(outcome: FunctionOutcome) -> str:
    why = "" if outcome.function.draft.checks else f" The new math gets no check, as {outcome.function.hint}."
    return f"{outcome.shelved.file}: delete it to have it anew.{why}"


def _disagreement(outcome: FunctionOutcome) -> Iterator[str]:
    """The two values at the point where they are furthest apart, and what may explain that."""
    shelved, formula, result = outcome.shelved, outcome.formula, outcome.result
    assert formula and result
    lines = list(result.unit_errors)
    if failed := next(
        (pair for pair in zip(formula.checks, result.checks, strict=True) if not pair[1].passed), None
    ):
        lines += _values(formula, *failed)
    if outcome.function.hint and shelved.fate in UP_TO_DATE:
        lines.append(outcome.function.hint)
    yield f"{shelved.id}  {shelved.draft.place}"
    yield from (f"    {line}" for line in lines)


def _values(formula: Formula, check: Check, result: CheckResult) -> Iterator[str]:
    if not result.link:
        yield result.error if result.error_is_sentence else f"the check {result.error}"
        return
    yield from map(to_text, formula.equations_for(check).values())
    returned = (
        {each.name for each in check.method.returns if each}
        if isinstance(check.method, LibraryCall)
        else set()
    )
    left, right = side_texts(result)
    if result.link.left_text in returned:
        yield f"the code gives {left}, the formula {right}"
    else:
        yield f"with the code's result, the left side is {left}, the right {right}"
    given = {name: value for name, value in result.point.items() if name != result.link.left_text}
    yield f"at {point_text(formula, given)}"
