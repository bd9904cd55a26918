"""Calculating with a record that is not finished: a draft, or one that fails, lacks a unit or has no equation."""

from collections.abc import Iterator

from formulasheet.equations.conditions import names_in
from formulasheet.errors import SheetError
from formulasheet.quantities.formatting import listed
from formulasheet.quantities.mixed import coherent_relatives
from formulasheet.records.formula import Formula
from formulasheet.records.models import Status


def require_equations(formula: Formula) -> None:
    if not formula.equations:
        cause = f"{formula.id} has no equation to calculate with, only LaTeX that is shown"
        raise SheetError(cause, "Write it in 'equations'", formula.file, formula.document.line("shown"))


def draft_warnings(formula: Formula) -> list[str]:
    return [f"{formula.id} is a draft, and may be wrong"] if formula.is_draft else []


def failure_warnings(formula: Formula, status: Status | None) -> list[str]:
    return [f"{formula.id} failed its checks, and may be wrong"] if status == "failed" else []


def unfinished_warnings(formula: Formula, number: int) -> Iterator[str]:
    """Those that go with any use of the equation of this number."""
    yield from draft_warnings(formula)
    chains = (formula.equations[number - 1], *formula.when(number))
    unknown = formula.dimensions.unknown_in(*chains)
    if not unknown:
        return
    subject = f"the units of {listed(unknown)} are" if unknown[1:] else f"the unit of {unknown[0]} is"
    yield f"{subject} not known, so units are not checked, and the result is right only if all the numbers fit together"
    for name in names_in(chains):
        unit = formula.symbols[name].unit
        if not unit.is_coherent:
            needed = coherent_relatives(unit)
            taken = f"in {needed}" if needed.pretty else "as a pure number"
            yield (
                f"{name} is in {unit} and enters the equation {taken}, "
                f"but nothing converts {listed(unknown)} to match"
            )
