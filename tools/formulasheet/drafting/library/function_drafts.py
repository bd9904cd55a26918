"""One function's draft: checked against its code where that can be done, and otherwise with the reason why not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from formulasheet.drafting.documents import Findings, Gloss
from formulasheet.drafting.drafts import Draft, fault_of
from formulasheet.drafting.filling import filled_draft
from formulasheet.drafting.library import wording
from formulasheet.drafting.library.check_drafts import CheckedRecord
from formulasheet.drafting.library.docstring_math import DocstringMath
from formulasheet.drafting.library.docstrings import Description
from formulasheet.drafting.library.examination import Examination
from formulasheet.drafting.library.inventory import Documented
from formulasheet.drafting.library.names import Likeness, matches
from formulasheet.drafting.reader.statements import ReadLine
from formulasheet.drafting.shelving import id_from
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.symbol_names import spelled_out
from formulasheet.errors import SheetError
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.records.meaning import dimensions_of

_LONGEST_TITLE = 120


@dataclass(frozen=True)
class FunctionDraft:
    """A function's draft, and what the report says of it.

    `hint` is what may explain a disagreement, or why the draft has no check.
    """

    draft: Draft
    hint: str = ""
    is_only_a_factor: bool = False
    reservations: tuple[str, ...] = ()


def blank_draft(function: Documented, findings: Findings, description: Description) -> Draft:
    module = function.path.partition(":")[0]
    return Draft(
        id=id_from(spelled_out(function.name)) or "function",
        module="/".join(id_from(part) or "module" for part in module.split(".")),
        title=description.summary if 0 < len(description.summary) <= _LONGEST_TITLE else function.name,
        place=f"{function.file}:{findings.displays[0].line}",
        file=function.file,
        label=function.name,
        is_function=True,
        source=tuple(display.latex for display in findings.displays),
    )


def unchecked_draft(
    blank: Draft, reading: DocstringMath, description: Description, why: str, root: Path
) -> FunctionDraft:
    """With the meanings of the symbols that have a parameter's name, and their units if those agree."""
    transcript = reading.transcript.of_lines(reading.lines)
    described = (*description.parameters.values(), *description.results)
    found = matches(transcript.symbols, {each: [each.name] for each in described}, Likeness.BUT_FOR_CASE)
    symbols = {
        name: replace(symbol, unit=found[name].unit) if name in found else symbol
        for name, symbol in transcript.symbols.items()
    }
    has_units = False
    with suppress(UnitMismatch, SheetError, KeyError):
        for each in transcript.stated:
            dimensions_of(symbols).of_equation(each.equation)
        has_units = True
    glosses = [
        Gloss(symbols[name].latex, each.meaning or each.name, each.unit.text if has_units else "")
        for name, each in found.items()
    ]
    draft = filled_draft(blank, transcript, glosses, root, SharedSymbols())
    return FunctionDraft(replace(draft, remarks=(f"it has no check, as {why}",)), why)


def checked_draft(blank: Draft, path: str, examination: Examination, root: Path) -> FunctionDraft | str:
    """The draft, or else why a record cannot hold its check."""
    chosen = examination.chosen
    used = {each.chain for one in chosen for each in one.claim.equalities}
    left = list(_left_over(examination))
    lines = _lines_by_chain(examination.reading)
    doubts = [doubt.text for chain in sorted(used) for doubt in lines[chain].doubts]
    doubts += [text for each in chosen for text in wording.bindings_to_confirm(each)]
    differing = next((each for each in chosen if not each.closeness.agrees), None)
    hint = wording.hint(differing) if differing else ""
    reservations = () if differing else tuple(wording.reservations(examination))
    draft = replace(
        blank,
        shown=tuple(line.latex for line, _ in left),
        obstacles=tuple(why for _, why in left),
        doubts=tuple(doubts),
        remarks=(hint,) if hint else tuple(each for each in reservations if each not in doubts),
    )
    is_bare = chosen[0].in_units or all(
        chosen[0].binder.unit(*each).is_coherent for each in chosen[0].binding.items()
    )
    faults = []
    for has_units in (True, False) if is_bare else (True,):
        try:
            filled = CheckedRecord(path, chosen, has_units).into(draft)
            faults.append(fault_of(filled, root, SharedSymbols()))
        except SheetError as error:
            faults.append(error.problems[0].cause)
        if not faults[-1]:
            return FunctionDraft(
                filled, hint, bool(differing and wording.is_only_a_factor(differing)), reservations
            )
    return faults[0]


def _lines_by_chain(reading: DocstringMath) -> list[ReadLine]:
    return [line for line in reading.transcript.lines for _ in line.stated]


def _left_over(examination: Examination) -> Iterator[tuple[ReadLine, str]]:
    """Each displayed line of which a side is in no equation of the record, with the reason."""
    written = {
        (each.chain, side)
        for one in examination.chosen
        for each in one.claim.equalities
        for side in each.equation.sides
    }
    set_aside = {each.claim.main.chain for each in examination.set_aside}
    chain = 0
    for line in examination.reading.lines:
        chains, chain = range(chain, chain + len(line.stated)), chain + len(line.stated)
        lacking = [
            (number, each)
            for number, each in zip(chains, line.stated, strict=True)
            if any((number, side) not in written for side in each.equation.sides)
        ]
        if lacking:
            number, stated = lacking[0]
            why = (
                "disagrees with the code, and is taken for another case"
                if number in set_aside
                else "is not tested by the examples"
            )
            yield line, f"{to_text(stated.equation)} {why}"
        elif line.obstacle:
            yield line, line.obstacle
