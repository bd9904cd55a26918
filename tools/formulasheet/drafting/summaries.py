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
    read = []
    if draft.equations:
        read.append(counted(len(draft.equations), "equation"))
    elif constants := sum("value" in table for table in draft.symbols.values()):
        read.append(counted(constants, "constant"))
    if draft.shown:
        read.append(f"{len(draft.shown)} only shown ({draft.obstacles[0]})")
    if draft.doubts:
        read.append(f"{counted(len(set(draft.doubts)), 'reading')} to confirm")
    return ", ".join(read)


def _needs(draft: Draft) -> list[str]:
    needs = []
    if without_unit := [name for name, table in draft.symbols.items() if table["unit"] == "?"]:
        needs.append(f"units ({first_few(without_unit, _NAMES_SHOWN)})")
    if any(table["meaning"] == UNKNOWN_MEANING for table in draft.symbols.values()):
        needs.append("meanings")
    if draft.symbols and not draft.checks:
        needs.append("a check")
    return [f"needs {', '.join(needs)}"] if needs else []


def fates_text(shelved: Sequence[Shelved]) -> str:
    """Such as '12 new, 3 unchanged, 1 kept'."""
    counts = Counter(each.fate if each.fate in UP_TO_DATE else "kept" for each in shelved)
    return ", ".join(f"{counts[fate]} {fate}" for fate in (*UP_TO_DATE, "kept") if counts[fate])


def reading_text(drafts: Sequence[Draft]) -> str:
    whole = sum(not draft.shown for draft in drafts)
    unread = sum(bool(draft.shown) and not draft.symbols for draft in drafts)
    return f"{whole} read whole, {len(drafts) - whole - unread} in part, {unread} only shown"
