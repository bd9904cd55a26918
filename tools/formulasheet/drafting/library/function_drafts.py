"""One function's draft: checked against its code where that can be done, and otherwise with the reason why not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from formulasheet.drafting.documents import Findings, Gloss
from formulasheet.drafting.drafts import Draft, fault_of
from formulasheet.drafting.filling import filled_draft
from formulasheet.drafting.library import digits
from formulasheet.drafting.library.check_drafts import CheckedRecord
from formulasheet.drafting.library.comparing import Confrontation
from formulasheet.drafting.library.docstrings import Description
from formulasheet.drafting.library.examination import DocstringMath, Examination
from formulasheet.drafting.library.inventory import Documented
from formulasheet.drafting.library.names import Likeness, matches
from formulasheet.drafting.library.probing import NARROW
from formulasheet.drafting.reader.statements import ReadLine
from formulasheet.drafting.shelving import id_from
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.printers.text import to_text
from formulasheet.errors import SheetError
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.quantities.formatting import PLAIN, first_few, listed
from formulasheet.records.meaning import dimensions_of

_LONGEST_TITLE = 120


@dataclass(frozen=True)
class FunctionDraft:
    """`hint` is what may explain a disagreement, or why the draft has no check."""

    draft: Draft
    hint: str = ""
    is_only_a_factor: bool = False


def blank_draft(function: Documented, findings: Findings, description: Description) -> Draft:
    module = function.path.partition(":")[0]
    return Draft(
        id=id_from(function.name) or "function",
        module="/".join(id_from(part) or "module" for part in module.split(".")),
        title=description.summary if 0 < len(description.summary) <= _LONGEST_TITLE else function.name,
        place=f"{function.file}:{findings.displays[0].line}",
        origin=f"{function.file} {function.name}",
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
        Gloss(symbols[name].latex, each.meaning or each.name, each.unit.text * has_units)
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
    differing = next((each for each in chosen if not each.closeness.agrees), None)
    hint = _hint(differing) if differing else ""
    draft = replace(
        blank,
        shown=tuple(line.latex for line, _ in left),
        obstacles=tuple(why for _, why in left),
        doubts=(*doubts, *(text for each in chosen for text in _guesses(each))),
        remarks=(*filter(None, [hint]), *(text for each in chosen for text in _caveats(each))),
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
            return FunctionDraft(filled, hint, bool(differing and _is_only_a_factor(differing)))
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


def _guesses(confrontation: Confrontation) -> Iterator[str]:
    """What each symbol is taken for, where its name does not say."""
    same = confrontation.binder.by_name(confrontation.claim.free, Likeness.SAME)
    for name, origin in confrontation.binding.items():
        if origin.kind == "result" and same.get(name) != origin:
            yield f"{name} is taken for the result"
        elif origin.kind == "parameter" and same.get(name) != origin:
            yield f"{name} is taken for the parameter {origin.parameters[0]}"
        elif origin.kind == "constant":
            yield f"{name} is taken for the constant {PLAIN.value(origin.number, 10)}"
        elif origin.kind == "numerator":
            below = next(each for each, its in confrontation.binding.items() if its.kind == "denominator")
            yield f"{name} / {below} is taken for the parameter {origin.parameters[0]}"
        elif origin.kind not in ("parameter", "result", "denominator"):
            yield f"{name} is not defined; the code agrees if it is the {origin.kind} of {listed(origin.parameters)}"


def _caveats(confrontation: Confrontation) -> Iterator[str]:
    if confrontation.binder.point.is_made_up:
        yield "the docstring has no example that a check can repeat, so the working point is made up"
    if confrontation.is_narrowed:
        yield f"it is tested within {PLAIN.share(NARROW)} of the example; further out, the code does something else"


def _is_only_a_factor(differing: Confrontation) -> bool:
    """A factor near 1 that one number accounts for is likelier a misprint than a unit."""
    return bool(differing.factor) and not _likely_misprints(differing, near_1=True)


def _likely_misprints(differing: Confrontation, near_1: bool = False) -> list[str]:
    """Beside a factor that is far from 1, a change of a simple number only says the same again."""
    is_far = differing.factor and not 0.5 < differing.factor[1] < 2
    return [
        f"{number.text} were {PLAIN.value(value, max(5, len(number.text)))}"
        for number, value in differing.misprints
        if number.value != 1 and not (is_far and (near_1 or not digits.may_be_rounded(number)))
    ]


def _hint(differing: Confrontation) -> str:
    hints = []
    if differing.factor:
        name, factor = differing.factor
        if differing.binding[name].kind == "result":
            hints.append(
                f"the code gives {digits.factor_text(1 / factor)} times the formula's {name} at every point"
            )
        elif _is_only_a_factor(differing):
            hints.append(
                f"they would agree if the formula's {name} were {digits.factor_text(factor)} times the code's"
            )
    if changes := _likely_misprints(differing):
        hints.append(f"they would agree if {first_few(changes, 2, ', or ')}")
    if differing.absent:
        hints.append(f"the code also depends on {listed(differing.absent)}")
    if differing.binder.point.is_made_up:
        hints.append("the point is made up, for want of an example")
    return "; ".join(hints)
