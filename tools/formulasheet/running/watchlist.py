"""What a run depended on: for a preview to watch, and for the next run to tell whether anything has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from formulasheet.running.lookups import Answers, Lookup


@dataclass
class Watchlist:
    """`paths` are those that a preview must watch, such as the ones that a check looked up, even if it failed.

    If `is_complete`, the run's outcome holds for as long as every lookup of `grounds` gives the same answer.
    """

    paths: Answers = field(default_factory=dict)
    grounds: Answers = field(default_factory=dict)
    is_complete: bool = True


_open_lists: list[Watchlist] = []


@contextmanager
def collecting(watchlist: Watchlist) -> Iterator[None]:
    """Add to `watchlist` whatever is reported during the block, from any thread."""
    _open_lists.append(watchlist)
    try:
        yield
    finally:
        _open_lists[:] = [other for other in _open_lists if other is not watchlist]


def report_paths(answers: Answers) -> None:
    for watchlist in _open_lists:
        watchlist.paths.update({lookup: answer for lookup, answer in answers.items() if lookup.is_of_a_path})


def report_grounds(answers: Answers) -> None:
    """A lookup that gets two answers has changed during the run, so neither speaks for the whole."""
    for watchlist in _open_lists:
        for lookup, answer in answers.items():
            if watchlist.grounds.setdefault(lookup, answer) != answer:
                watchlist.is_complete = False


def report_content(path: Path) -> None:
    """The run rests on this file or folder, as it is now."""
    lookup = Lookup("content", str(path.absolute()))
    report_grounds({lookup: lookup.answer()})


def report_unknown_grounds() -> None:
    """Some part of the run rests on what no lookup tells, and must be done again next time."""
    for watchlist in _open_lists:
        watchlist.is_complete = False
