"""A run in which nothing has changed. Its outcome is that of the last such run, so it is not worked out again."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from formulasheet.files import observing_reads
from formulasheet.loading.layout import record_files
from formulasheet.records.formula import Sheet
from formulasheet.running import watchlist
from formulasheet.running.cache import Cache
from formulasheet.running.data_files import data_files, file_names
from formulasheet.running.fingerprints import Environment, digest, library_path, stamp
from formulasheet.running.lookups import Lookup
from formulasheet.verification.addresses import lesson_files
from formulasheet.verification.commits import commit_of
from formulasheet.verification.results import Results

CACHE_FOLDER = "build/cache/runs"
_OF_VERDICTS = ("build/cache/evidence",)
_OF_THE_SITE = ("build/cache/examples", "build/html", "build/pages")


class KeptRun(NamedTuple):
    """What a run printed, and the content of its results.json."""

    lines: list[str]
    summary: str
    results: str


class Repeats:
    """The last run that passed, among those with the same `options`. Make it before the run reads anything."""

    def __init__(self, root: Path, options: object, has_site: bool) -> None:
        self._root = root
        self._store = Cache(root / CACHE_FOLDER)
        self._key = digest(options, has_site)
        self._outputs = (*_OF_VERDICTS, *_OF_THE_SITE) if has_site else _OF_VERDICTS
        self._surroundings = _surroundings(root)
        self._watchlist = watchlist.Watchlist()

    def recall(self) -> KeptRun | None:
        """None if anything on which it rested has changed, or anything that it left in build/."""
        header, _, results = (self._store.get(self._key) or b"").partition(b"\n")
        if not header:
            return None
        kept = json.loads(header)
        is_current = (
            kept["surroundings"] == self._surroundings
            and kept["outputs"] == self._outputs_digest()
            and all(Lookup(aspect, name).answer() == then for aspect, name, then in kept["grounds"])
        )
        return KeptRun(kept["lines"], kept["summary"], results.decode()) if is_current else None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note all that the run in this block reads, in this process and in its workers."""
        with watchlist.collecting(self._watchlist), observing_reads(watchlist.report_content):
            yield

    def keep(self, run: KeptRun) -> None:
        """Keep the run that was watched, unless some part of it must be done again each time."""
        if self._watchlist.is_complete:
            header = {
                "surroundings": self._surroundings,
                "outputs": self._outputs_digest(),
                "grounds": [(*lookup, answer) for lookup, answer in self._watchlist.grounds.items()],
                "lines": run.lines,
                "summary": run.summary,
            }
            self._store.put(self._key, f"{json.dumps(header)}\n{run.results}".encode())
        self._store.drop_old()

    def _outputs_digest(self) -> str:
        return digest([sorted(_stamps(self._root / folder)) for folder in self._outputs])


def as_cached(sheet: Sheet, results: Results) -> Results:
    """The results as the next run would give them, which finds all the evidence in the cache."""
    formulas = []
    for result in results.formulas:
        pairs = zip(sheet[result.id].checks, result.checks, strict=True)
        checks = [judged.model_copy(update={"cached": check.method.is_costly}) for check, judged in pairs]
        formulas.append(result.model_copy(update={"checks": checks}))
    return results.model_copy(update={"formulas": formulas})


def _surroundings(root: Path) -> str:
    """A digest of all that a run depends on, other than the files that it reads and what its checks look up."""
    names = (file_names(root), record_files(root), lesson_files(root))
    day = (_today(), os.environ.get("SOURCE_DATE_EPOCH"))  # MkDocs dates the sitemap.
    installation = (Environment().whole_digest(), library_path())
    return digest(root, names, data_files(root), commit_of(root), installation, day)


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


def _stamps(folder: Path) -> Iterator[tuple[str, str]]:
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}{os.sep}{name}" for name in names):
            yield path, stamp(os.lstat(path))
