"""A text table to cells: its separator, and the forms that serial monitors write."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.reading import decimal_mark
from formulasheet.tables.cells import is_bare_number, is_missing, read_cell
from formulasheet.tables.layout import HEAD_ROWS, is_comment
from formulasheet.tables.table import MAX_LINE_CHARACTERS, MAX_ROWS, Grid, GridRow, too_large

Line = tuple[int, str]

SEPARATORS = ";\t,| "
#: Stands for a line end inside a quoted cell. It is a blank to everything that reads the cell.
LINE_BREAK = "\u2028"
_ONE_COLUMN = ";"  # As a separator that the rows lack, it leaves each of them one cell.
# The Arduino serial monitor can put "12:34:56.789 -> " before each line, and its plotter reads "name:value".
_MONITOR_STAMP = re.compile(r"(\d\d:\d\d:\d\d[.,]\d+) ->\s?")
MONITOR_CLOCK = "monitor clock (s)"
_LABELLED = re.compile(r"[\s,;|]*([^\W\d][^:=,;|\t]{0,40}?)\s*[:=]\s*([-+−]?[\d.]+(?:[eE][-+]?\d+)?)")
_LABELLED_UNIT = re.compile(r" ?([^\W\d][\w/]*|°(?:/s)?)(?=\s*$|\s*[,;|\t]|\s+[^\W\d])")
_WITH_UNCERTAINTY = re.compile(r"[-+−]?[\d.]\S* (?:[^\d\s]+ )?(?:±|\+/?-) ")
_HEADER_WORD = re.compile(r'"[^"]*"|[^\s(\[]+(?:\s*[(\[][^)\]]*[)\]]|\s+/\s+\S+)?|\S+')


def text_grid(content: str, separator: str | None = None) -> Grid:
    """Cut a text into cells, row by row, at the given separator or else at the one that it seems to have."""
    line_count = content.count("\n")
    if line_count > MAX_ROWS + HEAD_ROWS:
        raise too_large("the file", MAX_ROWS, "rows")
    lines = _lines(content)
    head = _join_quoted_breaks(list(islice(lines, HEAD_ROWS)))
    # A longer file is a log, and has no remarks that run over several lines.
    if line_count <= limits.ROWS + HEAD_ROWS and '"' in content:
        lines = _joined_when_reached(lines)
    stamped = 2 * sum(bool(_MONITOR_STAMP.match(text)) for _, text in head) > len(head)
    sample = [_MONITOR_STAMP.sub("", text, 1) for _, text in head if not is_comment(text)]
    labels = [] if separator else _labels(sample)
    separator = separator or ("," if labels else _separator(sample))

    def cut(text: str) -> list[str]:
        return _labelled_cells(text, labels) if labels else _split(text, separator)

    def cut_stamped(text: str) -> list[str]:
        stamp = _MONITOR_STAMP.match(text)
        if not stamp:
            return cut(text)
        cells = cut(text[stamp.end() :])
        return [stamp[1] if any(map(read_cell, cells)) else MONITOR_CLOCK, *cells]

    cutter = cut_stamped if stamped else cut
    plain = not (stamped or labels or separator == " ")  # Most of a long log's time goes here.
    rows: Iterator[GridRow] = (
        (number, text.split(separator) if plain and '"' not in text else cutter(text))
        for number, text in chain(head, lines)
    )
    if labels:  # Make a header of the labels. Each line above the first sample is a title.
        names = [MONITOR_CLOCK, *labels] if stamped else labels
        first = next((row for row in rows if len(row[1]) == len(names) and read_cell(row[1][-1])), (1, [""]))
        preamble = [
            (number, [text if is_comment(text) or _labelled_pairs(text) else f"# {text}"])
            for number, text in head
            if number < first[0]
        ]
        rows = chain(preamble, [(first[0], names), first], rows)
    return Grid(rows, separator, line_count=line_count)


def _lines(content: str) -> Iterator[Line]:
    """The lines that are not blank, cut off a block at a time so that a long log is not held twice."""
    start, number = 0, 1
    while start < len(content):
        end = content.find("\n", start + MAX_LINE_CHARACTERS)
        end = len(content) if end < 0 else end
        texts = content[start:end].split("\n")
        if len(texts[-1]) >= MAX_LINE_CHARACTERS:
            cause = f"the line is past the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise SheetError(cause, "Put each sample on a line of its own", line=number + len(texts) - 1)
        stripped = (text.strip(" \x00\x1a\ufeff") for text in texts)
        yield from [(line, text) for line, text in enumerate(stripped, number) if text]
        start, number = end + 1, number + len(texts)


def _joined_when_reached(lines: Iterator[Line]) -> Iterator[Line]:
    """`_join_quoted_breaks`, put off until a line is asked for. Many callers read only the head."""
    yield from _join_quoted_breaks(list(lines))


def _join_quoted_breaks(lines: list[Line]) -> list[Line]:
    """Rejoin header cells such as "Time⏎(s)", without letting one stray quote swallow the file."""
    joined: list[Line] = []
    opened = None
    for number, text in lines:
        if opened is not None and _has_number(text) and any(_has_number(part) for _, part in joined[opened:]):
            opened = None  # Two rows of numbers are never one, whatever quotes they hold.
        if text.count('"') % 2 and opened is not None and len(joined) - opened <= 8:
            whole = LINE_BREAK.join([*(part for _, part in joined[opened:]), text])
            joined[opened:], opened = [(joined[opened][0], whole)], None
            continue
        if text.count('"') % 2 and re.search(r'(?:^|[,;\t])"(?:[^"]|"")*$', text):
            opened = len(joined)
        elif '"' not in text and read_cell(re.split(r"[,;\s]", text)[0]):
            opened = None
        joined.append((number, text))
    return joined


def _has_number(text: str) -> bool:
    return any(map(is_bare_number, re.split(r"[,;|\t]| {2,}|(?<=\d) (?=\d)", text)))


def _split(text: str, separator: str) -> list[str]:
    if separator == " ":
        cells = text.split()
        if text[0] in "-0123456789" and '"' not in text:
            return cells
        if is_comment(text):
            mark = text[: len(text) - len(text.lstrip("#%/` \t"))]
            cells = _words(text[len(mark) :])
            return [mark + cells[0], *cells[1:]]
        return _words(text)
    if '"' not in text:
        return text.split(separator)
    *cells, last = next(csv.reader([f"{text}\n"], delimiter=separator, skipinitialspace=True))
    # A quote that is never closed, such as a ditto mark, takes in the line's end. It must not take in cells.
    return [*cells, *last.removesuffix("\n").split(separator)] if last.endswith("\n") else [*cells, last]


def _words(text: str) -> list[str]:
    """A header between blanks, where a name may hold a blank of its own."""
    if not any(map(read_cell, text.split())) and re.search(r"\S(?:\s\s|\t)", text):
        return re.split(r"\s\s+|\t", text.strip())
    return [word.strip('"') for word in _HEADER_WORD.findall(text)] or [""]


def _separator(sample: list[str]) -> str:
    """The separator that turns most cells into numbers. `csv.Sniffer` only breaks a tie."""
    if sample and (told := re.fullmatch(r'"?sep=(.)"?', sample[0], re.IGNORECASE)):
        return told[1]
    rows = [text for text in sample if re.search(r"\d", text)][-60:]
    try:
        proposed = csv.Sniffer().sniff("\n".join(text[:400] for text in rows[-20:]), SEPARATORS).delimiter
    except csv.Error:
        proposed = ","
    used = [mark for mark in SEPARATORS if 2 * sum(len(_split(row, mark)) > 1 for row in rows) > len(rows)]
    if not used:
        return ","
    # Semicolons and tabs are never part of a number; commas and blanks may be.
    best = max(used, key=lambda mark: (mark in ";\t", _share_of_numbers(rows, mark), mark == proposed))
    if best == "," and _one_column_of_decimals(sample, rows):
        return _ONE_COLUMN
    if best == "\t" and _share_of_numbers(rows, " ") > _share_of_numbers(rows, best) + 0.5:
        return " "
    if best == "\t" and "," in used and all(",\t" in row for row in rows[-3:]):
        return ","
    # Doubled tabs are padding, and not empty cells, if the lines differ in how many tabs they have.
    doubled = len(rows) > 20 and all("\t\t" in row and " " not in row for row in rows[-20:])
    if best == "\t" and doubled and len({text.count("\t") for text in sample if "\t" in text}) > 1:
        return " "
    if best == " " and all((number := read_cell(row)) and number.unit for row in rows[-3:]):
        return _ONE_COLUMN  # The blank only parts a number from its unit.
    if best == " " and 2 * sum(bool(_WITH_UNCERTAINTY.match(row)) for row in rows) > len(rows):
        return _ONE_COLUMN
    return best


def _share_of_numbers(rows: Iterable[str], separator: str) -> float:
    cells = [cell for row in rows for cell in _split(row, separator) if not is_missing(cell)]
    numbers = [number for cell in cells if (number := read_cell(cell))]
    return sum(0.9 if number.unit else 1 for number in numbers) / max(len(cells), 1)


def _one_column_of_decimals(sample: list[str], rows: list[str]) -> bool:
    """Whether lines such as 12,5 are one number each, and not a pair of whole numbers."""
    decimals = [text for text in sample if re.fullmatch(r"[-+−]?\d+(?:,\d+)?", text)]
    if not set(rows[-20:][1:] or rows) <= set(decimals):
        return False
    above = sample[: sample.index(decimals[0])]
    if above and "," in above[-1]:
        return False
    if any(re.search(r",0\d|^-0,", text) or "," not in text for text in decimals):
        return True
    wholes = [int(text.partition(",")[0].replace("−", "-")) for text in decimals]
    counts_up = all(a < b for a, b in pairwise(wholes))
    return not counts_up and decimal_mark("\n".join(decimals)) != "."


def _labelled_pairs(text: str) -> list[tuple[str, str]]:
    pairs, position = [], 0
    while match := _LABELLED.match(text, position):
        unit = _LABELLED_UNIT.match(text, match.end())
        pairs.append((f"{match[1]} ({unit[1]})" if unit else match[1], match[2]))
        position = (unit or match).end()
    return [] if text[position:].strip(" \t,;|") else pairs


def _labels(sample: list[str]) -> list[str]:
    """The names on lines such as `t:120, angle:4.5`, if most lines are like that."""
    found = [[label for label, _ in _labelled_pairs(text)] for text in sample[-40:]]
    labels = max(found, key=found.count, default=[])
    return labels if 2 * found.count(labels) > max(len(found), 2) else []


def _labelled_cells(text: str, labels: list[str]) -> list[str]:
    """The values on a line with exactly these labels. Any other line is one cell."""
    pairs = _labelled_pairs(text)
    return [value for _, value in pairs] if [label for label, _ in pairs] == labels else [text]
