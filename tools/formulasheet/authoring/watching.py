"""Noticing the changes after which a preview must be brought up to date."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from formulasheet.authoring.file_events import changed_paths
from formulasheet.loading.layout import is_record_file
from formulasheet.running.data_files import LITTER, data_files
from formulasheet.running.fingerprints import stamp
from formulasheet.running.lookups import Answers, Lookup
from formulasheet.running.watchlist import report_paths

_POLL_SECONDS = 1
_SHEET_FOLDERS = ("formulas", "checks", "site")
#: Outside `_SHEET_FOLDERS`, files like these may be the site's settings, theme or hooks, or a record's picture.
_SITE_SOURCE = re.compile(r".*\.(ya?ml|toml|py|css|js|html)|docs/.*\.(png|jpe?g|gif|svg|webp)", re.IGNORECASE)
#: A file that changes during this many runs in a row is taken to be written by them, and starts no further one.
_RESTLESS_RUNS = 3


def saves(
    root: Path, stop: threading.Event, watchlist: Answers, record_saved: threading.Event | None = None
) -> Iterator[list[str]]:
    """An empty list once the watch has begun, and then the files of each save, as paths from the root if inside it.

    What is saved while the caller works on one list comes in the next. That work may add to `watchlist`.
    `record_saved` is set as soon as a record is known to be in the next list.
    """
    record_saved = record_saved or threading.Event()

    def matters(path: Path) -> bool:
        if not _may_matter(root, path):
            return False
        if is_record_file(path.relative_to(root).as_posix()):
            record_saved.set()
        return True

    with changed_paths(root, stop, matters) as batches:
        dependencies = _Dependencies(root, watchlist)
        yield []
        changed = dependencies.changed_during_run()
        for batch in batches:
            record_saved.clear()
            saved = {path.relative_to(root).as_posix() for path in batch}
            changed |= set(filter(_is_source, saved)) | dependencies.changed(was_saved=bool(saved))
            if changed:
                yield sorted(changed)
                changed = dependencies.changed_during_run()


def watch_read(root: Path, path: Path) -> None:
    """Add a file that the engine reads to the watchlist, unless a save of it is noticed by its name alone."""
    with suppress(ValueError):  # It lies outside the sheet, or no file can have that name.
        is_link = Path(os.path.realpath(path)) != path
        if not is_link and _may_matter(root, path) and _is_source(path.relative_to(root).as_posix()):
            return
    lookup = Lookup("content", str(path))
    report_paths({lookup: lookup.answer()})


def _may_matter(root: Path, path: Path) -> bool:
    inside = path.relative_to(root)
    if not inside.parts or inside.parts[0] == "build" or any(map(LITTER.fullmatch, inside.parts)):
        return False
    return not any((root / folder / "pyvenv.cfg").exists() for folder in inside.parents[:-1])


def _is_source(file: str) -> bool:
    return file.partition("/")[0] in (".", *_SHEET_FOLDERS) or bool(_SITE_SOURCE.fullmatch(file))


class _Dependencies:
    """What cached results rest on: the sheet's data, and the paths that a run looked up, wherever those are."""

    def __init__(self, root: Path, watchlist: Answers) -> None:
        self._root = root
        self._data = data_files(root)
        self._watchlist = watchlist
        self._stamps: dict[Lookup, str | None] = {}
        self._next_poll = 0.0
        self._runs_in_a_row: dict[str, int] = {}

    def changed(self, was_saved: bool) -> set[str]:
        """The files that have changed since the last call. After a save, none is left for a later one."""
        if was_saved:
            return self._changed_data() | self._changed_lookups()
        if time.monotonic() >= self._next_poll and (changed := self._changed_lookups()):
            return changed | self._changed_data()
        return set()

    def changed_during_run(self) -> set[str]:
        self._stamps.clear()  # The run has given its own answers, which may be out of date already.
        changed = self.changed(was_saved=True)
        self._runs_in_a_row = {file: self._runs_in_a_row.get(file, 0) + 1 for file in changed}
        return {file for file, runs in self._runs_in_a_row.items() if runs < _RESTLESS_RUNS}

    def _changed_data(self) -> set[str]:
        before, self._data = self._data, data_files(self._root)
        return {file for file, _ in before.items() ^ self._data.items()}

    def _changed_lookups(self) -> set[str]:
        changed = set()
        for lookup, then in self._watchlist.items():
            # Only a path with a new stamp is read again.
            now = _stamp_of(lookup.name)
            if lookup not in self._stamps or self._stamps[lookup] != now:
                self._stamps[lookup] = now
                self._watchlist[lookup] = lookup.answer()
                if self._watchlist[lookup] != then:
                    changed.add(lookup.name.removeprefix(f"{self._root}{os.sep}").replace(os.sep, "/"))
        self._next_poll = time.monotonic() + _POLL_SECONDS
        return changed


def _stamp_of(path: str) -> str | None:
    try:
        return stamp(Path(path).stat())
    except (OSError, ValueError):
        return None
