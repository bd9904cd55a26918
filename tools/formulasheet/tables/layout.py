"""Which of a file's first rows are titles, which the header, and where the data begin."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from formulasheet.errors import SheetError
from formulasheet.quantities.vocabulary import UNIT_WORD
from formulasheet.tables.cells import is_missing, read_cell
from formulasheet.tables.table import MAX_COLUMNS, GridRow, too_large

HEAD_ROWS = 1000

_COMMENT = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?])|//|%|```)[#%/`\s]*")  # but not Excel's #N/A or #DIV/0!
_SIMULATED = re.compile(r"(?<!not )(?<!no )\b(?:simulated|synthetic)\b", re.IGNORECASE)
_WIDE_BRACKETS = str.maketrans("（）［］【】／", "()[][]/")
_BRACKETED = re.compile(r"(?P<name>.*?)[\s_]*(?:\((?P<round>.*)\)|\[(?P<square>[^\[\]]*)\])")
_UNIT = re.compile(rf"[(\[].*[)\]]|(?:1/)?{UNIT_WORD}(?:[ */·]{UNIT_WORD})*")


@dataclass(frozen=True)
class Layout:
    """Where a log's header and data are, and what stands above them."""

    headers: tuple[str, ...]  # one for each column; "" where there is none
    header_line: int | None
    preamble: tuple[str, ...]
    start: int  # the index of the first row below the header


def says_simulated(text: str) -> bool:
    """Whether a title, a comment or a header says that the data are simulated."""
    return bool(_SIMULATED.search(text))


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def split_header(header: str) -> tuple[str, str | None]:
    """`Time (s)`, `t [ms]` and `t / ms` as a name and a unit."""
    name, slash, unit = header.partition("/")
    match = _BRACKETED.fullmatch(header)
    if match and not (slash and match["name"].startswith(name + slash)):
        return match["name"], (match["round"] or match["square"] or "").strip() or None
    if slash and name.strip() and unit.strip():
        return name.strip(), unbracket(unit.strip())
    return header, None


def find_layout(head: list[GridRow], separator: str) -> Layout:
    """Take the pattern that accounts for most numbers as the data's, and look above it for the header."""
    if any(_width(cells) > MAX_COLUMNS for _, cells in head):
        raise too_large("the table", MAX_COLUMNS, "columns")
    patterns = [_numeric(cells) for _, cells in head]  # for each row, the columns that hold numbers
    counts = Counter(pattern for pattern in reversed(patterns) if pattern)
    if not counts:
        cause = "the file has no rows of numbers" if head else "the file is empty"
        raise SheetError(cause, "Export the table again", line=head[-1][0] if head else 1)
    usual = max(counts, key=lambda pattern: counts[pattern] * len(pattern))
    like_usual = [index for index, pattern in enumerate(patterns) if pattern == usual]
    first = like_usual[0]
    # A row of names soon after the first rows of numbers shows that those were settings, and not data.
    for index in range(first, like_usual[len(like_usual) // 10]):
        if first < index < first + 10 and _names_all(head[index][1], usual) and len(usual) > 1:
            first = next(later for later in like_usual if later > index)
    width = max(_width(head[index][1]) for index in like_usual if index >= first)
    found = _find_header(head[:first], usual, width)
    if found is None or _may_hold_decimals(head[first:], _width(head[found[0]][1]), width):
        _refuse_split_decimals(head, first, width, separator)
    if found is None:
        while first and patterns[first - 1] and _fits(head[first - 1][1], usual):
            first -= 1
        widths = Counter(len(cells) for _, cells in head[first:])
        width = max(width, min(widths.most_common(1)[0][0], max(_width(c) for _, c in head[first:])))
        return Layout(("",) * width, None, _as_lines(head[:first]), first)
    top, bottom = found
    headers = unmarked(head[top][1])
    if bottom > top:
        units = unmarked(head[bottom][1]) + [""] * len(headers)
        pairs = zip(headers, units, strict=False)
        headers = [name if is_missing(unit) else f"{name} ({unbracket(unit)})" for name, unit in pairs]
    width = max(width, _width(headers))
    start = bottom + 1
    comments = [row for row in head[start:first] if is_comment(row[1][0])]
    preamble = _as_lines(head[:top] + comments)
    return Layout(tuple((headers + [""] * width)[:width]), head[top][0], preamble, start)


def _find_header(above: list[GridRow], usual: frozenset[int], width: int) -> tuple[int, int] | None:
    """The indices of the row of names and of the last header row, which may be one of units."""
    plain, commented = [], []
    for index, (_, cells) in enumerate(above):
        names = unmarked(cells)
        named = sum(i < len(names) and bool(names[i]) and not read_cell(names[i]) for i in usual)
        below = above[index + 1][1] if index + 1 < len(above) else [""]
        # Above a table of one column, a wider row of names over as many numbers holds settings.
        is_settings = len(usual) == width == 1 and len(_numeric(below)) == _width(names) > 1
        if 2 * named <= len(usual) or is_settings or names[0].lower().startswith("sep="):
            continue
        if not is_comment(cells[0]):
            plain.append((named, index))
        elif _width(names) == width and not cells[0].startswith("`"):
            commented.append((named, index))
    if not plain and not commented:
        return None
    index = max(plain or commented)[1]
    if index and is_units(above[index][1]) and _names_all(above[index - 1][1], usual):
        return index - 1, index
    if index + 1 < len(above) and is_units(above[index + 1][1]):
        return index, index + 1
    return index, index


def _refuse_split_decimals(head: list[GridRow], first: int, width: int, separator: str) -> None:
    names = head[first - 1][1] if first else []
    whole = not any("." in cell for _, cells in head[first:] for cell in cells)
    if separator == "," and whole and 1 < len(names) < width and not is_comment(names[0]):
        cause = f"the header has {len(names)} columns and the rows have {width}"
        remedy = "If commas also mark decimals, save the file with semicolons; otherwise name every column"
        raise SheetError(cause, remedy, line=head[first][0])


def _may_hold_decimals(rows: list[GridRow], named: int, width: int) -> bool:
    """Whether decimal commas may be why the rows have more columns than the `named` ones."""
    columns = [{cells[i].strip() for _, cells in rows if i < len(cells)} - {""} for i in range(width)]
    digit_runs = [cells for cells in columns[1:] if all(map(str.isdigit, cells)) and not _is_flag(cells)]
    if all(map(_is_flag, columns[named:])):  # That explains them, unless a cell such as '05' says otherwise.
        return any(len(cell) > 1 and cell.startswith("0") for cells in digit_runs for cell in cells)
    return bool(digit_runs)


def _is_flag(values: set[str]) -> bool:
    return len(values) == 1 or values <= {"0", "1"}


def _numeric(cells: list[str]) -> frozenset[int]:
    if is_comment(cells[0]):
        return frozenset()
    return frozenset(index for index, cell in enumerate(cells) if read_cell(cell))


def _fits(cells: list[str], usual: frozenset[int]) -> bool:
    return _numeric(cells) <= usual and all(read_cell(cell) or is_missing(cell) for cell in cells)


def _names_all(cells: list[str], usual: frozenset[int]) -> bool:
    return all(i < len(cells) and not is_missing(cells[i]) and not read_cell(cells[i]) for i in usual)


def is_units(cells: Sequence[str]) -> bool:
    units = [cell for cell in unmarked(cells) if cell]
    return bool(units) and all(_UNIT.fullmatch(cell) or _UNIT.fullmatch(cell.lower()) for cell in units)


def unmarked(cells: Sequence[str]) -> list[str]:
    """A row's cells without a comment's mark, and with plain blanks and brackets."""
    comment = _COMMENT.match(cells[0])
    bare = [cells[0][comment.end() if comment else 0 :], *cells[1:]]
    return [" ".join(cell.translate(_WIDE_BRACKETS).split()) for cell in bare]


def _width(cells: list[str]) -> int:
    """The width of a row, without the empty cells at its end."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def unbracket(unit: str) -> str:
    return unit[1:-1].strip() if unit[0] + unit[-1] in ("()", "[]") else unit


def _as_lines(rows: list[GridRow]) -> tuple[str, ...]:
    return tuple(filter(None, (", ".join(filter(None, unmarked(cells))) for _, cells in rows)))
