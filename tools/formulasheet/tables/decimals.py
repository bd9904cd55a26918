"""Whether a table's numbers have a decimal point or a decimal comma."""

from collections.abc import Iterable, Sequence
from itertools import chain

from formulasheet.errors import SheetError
from formulasheet.quantities.reading import could_be_thousands


def usual_mark(marks: Iterable[str | None], columns: Iterable[Iterable[str]], separator: str) -> str | None:
    """The mark for a column that proves none, from the `marks` that the others prove."""
    proven = [mark for mark in marks if mark]
    if not proven and separator == ";" and any("," in cell for cell in chain(*columns)):
        return ","
    return max(proven, key=proven.count, default=None)


def refuse_ambiguous(cells: Sequence[str], lines: Iterable[int], usual: str | None) -> None:
    """For a column that proves no mark: refuse a number whose mark may group thousands, or may not."""
    mark = "." if usual else ","
    if usual == "." or mark not in "".join(cells):
        return
    for line, cell in zip(lines, cells, strict=True):
        text = cell.strip()
        if could_be_thousands(text.partition(" ")[0].rstrip("%"), mark):
            cause = f"'{text}' could be {text.replace(mark, '.')} or {text.replace(mark, '')}"
            remedy = "Save the table with one decimal mark and no thousands separators"
            raise SheetError(cause, remedy, line=line)
