"""Cells to CSV, in which a spreadsheet program runs nothing."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r" *[-+](?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)? *%? *")


def csv_text(rows: Iterable[Sequence[str]], separator: str) -> str:
    lines = []
    for row in rows:
        line = io.StringIO()
        # The writer quotes a cell that holds a character of its line end, so that must have both.
        csv.writer(line, delimiter=separator, lineterminator="\r\n").writerow(map(_inert, row))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def _inert(cell: str) -> str:
    """An apostrophe keeps a text from being taken for a formula."""
    return f"'{cell}" if _FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell) else cell
