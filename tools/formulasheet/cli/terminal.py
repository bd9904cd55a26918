"""Printing a run: colour and a progress line on a terminal, plain lines in a pipe."""

import os
import shutil
import sys
import time
from collections import Counter

from formulasheet.judge.results import MARKS, FormulaResult, Planted
from formulasheet.quantities.formatting import PLAIN, to_decimals
from formulasheet.records.formula import Formula
from formulasheet.verification.results import Results

_COLOURS = {"checked": 32, "weak": 33, "unchecked": 2, "failed": 31}
_MARK_WIDTH = len("✓ 1/1 checked, to 0.01 %")


class Terminal:
    def __init__(self, id_width: int) -> None:
        self._id_width = id_width
        self._live = sys.stdout.isatty() and _reads_escape_codes()
        self._coloured = self._live and not os.environ.get("NO_COLOR")

    def progress(self, text: str) -> None:
        """Show what is going on, in a line that the next output replaces."""
        if self._live:
            print(f"\r\x1b[K{_printable(text)[: shutil.get_terminal_size().columns - 1]}", end="", flush=True)

    def line(self, text: str) -> None:
        self.progress("")
        print("\n".join(map(_printable, text.split("\n"))), flush=True)

    def result(self, formula: Formula, result: FormulaResult) -> None:
        mark = result.mark.ljust(_MARK_WIDTH)
        if self._coloured:
            mark = f"\x1b[{_COLOURS[result.status]}m{mark}\x1b[0m"
        caught = _planted_text(result.planted)
        self.progress("")
        print(f"{formula.id:{self._id_width}}  {mark} {_printable(formula.title)}{caught}", flush=True)


def _reads_escape_codes() -> bool:
    """Windows' old console prints them as they are. The terminals that act on them there announce themselves."""
    if sys.platform == "win32" and not os.environ.keys() & {"WT_SESSION", "TERM_PROGRAM", "TERM"}:
        return False
    return os.environ.get("TERM") != "dumb"


def _planted_text(planted: Planted) -> str:
    """Errors that break the units never meet the evidence, so they are counted apart."""
    if not planted.total:
        return ""
    by_units = f", and {planted.by_units} by the units" if planted.by_units else ""
    caught, tried = planted.caught - planted.by_units, planted.total - planted.by_units
    return f"  ({caught}/{tried} planted errors caught{by_units})"


def tally(results: Results) -> str:
    """Such as '33 checked, 2 weak'."""
    statuses = Counter(formula.status for formula in results.formulas)
    return ", ".join(f"{statuses[status]} {status}" for status in MARKS if statuses[status])


def since(began: float) -> str:
    """The seconds since a reading of `time.monotonic`."""
    return f"{PLAIN.number(to_decimals(time.monotonic() - began, 1))} s"


def _printable(text: str) -> str:
    """The text without control characters, so that it cannot move the cursor or change the colour."""
    return "".join(" " if letter < " " or "\x7f" <= letter <= "\x9f" else letter for letter in text)
