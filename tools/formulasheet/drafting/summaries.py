"""What an import has to say of its drafts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from formulasheet.drafting.drafts import Draft
from formulasheet.drafting.library.function_drafts import FunctionDraft
from formulasheet.drafting.reader.scope import UNKNOWN_MEANING
from formulasheet.drafting.shelving import UP_TO_DATE, Fate, Shelved
from formulasheet.judge.results import CheckResult, FormulaResult
from formulasheet.quantities.formatting import counted, first_few
from formulasheet.records.formula import Formula
from formulasheet.verification.messages import point_text, side_texts

_KEPT: dict[Fate, str] = {
    "edited": "kept, as you have edited it",
    "outdated": "kept, as you have edited it, but its source has changed. Delete it to have it anew",
    "taken": "not written, as a record has this ID already",
}
_NAMES_SHOWN = 6


def draft_line(shelved: Shelved, id_width: int) -> str:
    """What was read of one draft, and what it still needs."""
    draft = shelved.draft
    state = _KEPT.get(shelved.fate) or "; ".join((_what_was_read(draft), *_needs(draft)))
    return f"{shelved.id:{id_width}}  {draft.place}  {state}"


def _what_was_read(draft: Draft) -> str:
    constants = sum("value" in table for table in draft.symbols.values()) if not draft.equations else 0
    read = [counted(len(draft.equations), "equation")] * bool(draft.equations)
    read += [counted(constants, "constant")] * bool(constants)
    read += [f"{len(draft.shown)} only shown ({draft.obstacles[0]})"] if draft.shown else []
    return ", ".join(read + [f"{counted(len(set(draft.doubts)), 'reading')} to confirm"] * bool(draft.doubts))


def _needs(draft: Draft) -> list[str]:
    without_unit = [name for name, table in draft.symbols.items() if table["unit"] == "?"]
    without_meaning = [name for name, table in draft.symbols.items() if table["meaning"] == UNKNOWN_MEANING]
    needs = [f"units ({first_few(without_unit, _NAMES_SHOWN)})"] * bool(without_unit)
    needs += ["meanings"] * bool(without_meaning)
    needs += ["a check"] * bool(draft.symbols and not draft.checks)
    return [f"needs {', '.join(needs)}"] if needs else []


def fates_text(shelved: Sequence[Shelved]) -> str:
    """Such as '12 new, 3 unchanged, 1 kept'."""
    counts = Counter(each.fate if each.fate in UP_TO_DATE else "kept" for each in shelved)
    return ", ".join(f"{counts[fate]} {fate}" for fate in (*UP_TO_DATE, "kept") if counts[fate])


def reading_text(drafts: Sequence[Draft]) -> str:
    whole = sum(not draft.shown for draft in drafts)
    unread = sum(bool(draft.shown) and not draft.symbols for draft in drafts)
    return f"{whole} read whole, {len(drafts) - whole - unread} in part, {unread} only shown"


def disagreement(
    shelved: Shelved, function: FunctionDraft, formula: Formula, result: FormulaResult
) -> Iterator[str]:
    """The two values at the point where they are furthest apart, and what may explain that."""
    yield f"{shelved.id}  {shelved.draft.place}"
    yield from (f"    {error}" for error in result.unit_errors)
    if check := next((each for each in result.checks if not each.passed), None):
        yield from (f"    {line}" for line in _values(formula, check))
    if function.hint and shelved.fate in UP_TO_DATE:
        yield f"    {function.hint}"


def _values(formula: Formula, check: CheckResult) -> Iterator[str]:
    if not check.link:
        yield check.error if check.error_is_sentence else f"the check {check.error}"
        return
    returned = formula.document.data["checks"][0].get("returns", "")
    is_result = check.link.left_text == str(returned).partition(" in ")[0]
    left, right = side_texts(check)
    yield check.link.text
    yield (
        f"the code gives {left}, the formula {right}"
        if is_result
        else f"with the code's result, the left side is {left}, the right {right}"
    )
    yield f"at {point_text(formula, check.point)}"
