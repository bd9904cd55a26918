"""What `import FILE` prints of its drafts."""

from collections import Counter
from collections.abc import Sequence

from formulasheet.drafting.drafts import Draft
from formulasheet.drafting.reader.scope import UNKNOWN_MEANING
from formulasheet.drafting.shelving import UP_TO_DATE, Fate, Shelved
from formulasheet.quantities.formatting import counted, first_few

KEPT: dict[Fate, str] = {
    "edited": "kept, as you have edited it",
    "outdated": "kept as it is, but its source has changed. Delete it to have it anew",
    "taken": "not written, as a record has this ID already",
}
_NAMES_SHOWN = 6


def draft_line(shelved: Shelved, id_width: int) -> str:
    """What was read of one draft, and what it still needs."""
    draft = shelved.draft
    state = KEPT.get(shelved.fate) or "; ".join((_what_was_read(draft), *_needs(draft)))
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
