"""Printing a run: colour and a progress line on a terminal, plain lines in a pipe."""

import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Sequence

from formulasheet.judge.results import MARKS, FormulaResult, Planted
from formulasheet.quantities.formatting import PLAIN, counted, to_decimals
from formulasheet.records.formula import FaultyDraft, Formula
from formulasheet.records.models import Status
from formulasheet.verification.results import Results

_COLOURS = {"checked": 32, "weak": 33, "unchecked": 2, "failed": 31}
_DRAFT = "[draft]"
_MARK_WIDTH = len("✓ 1/1 checked, to 0.01 %")


class Terminal:
    """Standard output. `printed` has the lines so far."""

    def __init__(self, id_width: int = 0) -> None:
        self.printed: list[str] = []
        self._id_width = id_width
        self._live = sys.stdout.isatty() and _reads_escape_codes()
        self.is_coloured = self._live and not os.environ.get("NO_COLOR")

    def progress(self, text: str) -> None:
        """Show what is going on, in a line that the next output replaces."""
        if self._live:
            print(f"\r\x1b[K{_printable(text)[: shutil.get_terminal_size().columns - 1]}", end="", flush=True)

    def line(self, text: str) -> None:
        self.print_as_it_is("\n".join(map(_printable, text.split("\n"))))

    def print_as_it_is(self, text: str) -> None:
        """Print what is free of an author's control characters."""
        self.progress("")
        print(text, flush=True)
        self.printed.append(text)

    def result(self, formula: Formula, result: FormulaResult) -> None:
        title = f"{_DRAFT} {formula.title}" if result.draft else formula.title
        self._row(formula.id, result.mark, result.status, title + _planted_text(result.planted))

    def faulty_draft(self, draft: FaultyDraft) -> None:
        self._row(draft.id, f"{MARKS['failed']} faulty", "failed", f"{_DRAFT} {draft.file}")
        self.line("\n".join(f"    {problem}" for problem in draft.problems))

    def _row(self, id_: str, mark: str, status: Status, text: str) -> None:
        mark = mark.ljust(_MARK_WIDTH)
        if self.is_coloured:
            mark = f"\x1b[{_COLOURS[status]}m{mark}\x1b[0m"
        self.print_as_it_is(f"{_printable(id_):{self._id_width}}  {mark} {_printable(text)}")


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
    """Such as '33 checked, 2 weak; 3 drafts (2 unchecked, 1 faulty)'."""
    published = [formula.status for formula in results.formulas if not formula.draft]
    drafts: list[str] = [formula.status for formula in results.formulas if formula.draft]
    drafts += ["faulty"] * len(results.faulty_drafts)
    of_drafts = f"{counted(len(drafts), 'draft')} ({_counts(drafts)})" if drafts else ""
    return "; ".join(filter(None, (_counts(published), of_drafts)))


def _counts(statuses: Sequence[str]) -> str:
    counts = Counter(statuses)
    return ", ".join(f"{counts[status]} {status}" for status in (*MARKS, "faulty") if counts[status])


def since(began: float) -> str:
    """The seconds since a reading of `time.monotonic`."""
    return f"{PLAIN.number(to_decimals(time.monotonic() - began, 1))} s"


def _printable(text: str) -> str:
    """The text without control characters, so that it cannot move the cursor or change the colour."""
    return "".join(" " if letter < " " or "\x7f" <= letter <= "\x9f" else letter for letter in text)
