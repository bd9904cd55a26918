"""The cache of verdicts, and of what an author's code produced."""

import contextlib
import json
import os
import time
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from formulasheet.running import watchlist
from formulasheet.running.data_files import data_files
from formulasheet.running.fingerprints import (
    Environment,
    digest,
    library_path,
)
from formulasheet.running.lookups import Answers, Lookup
from formulasheet.running.reads import Reads
from formulasheet.running.sealed import load, store

_KEEP_UNUSED_SECONDS = 24 * 3600


class Cache:
    """Bytes by key. With `read` off, an entry that is asked for is deleted, so that none outlives a failure."""

    def __init__(self, folder: Path, read: bool = True) -> None:
        self._folder = folder
        self._read = read
        self._used: set[str] = set()

    def get(self, key: str) -> bytes | None:
        self._used.add(key)
        if self._read:
            return load(self._folder / key, key)
        with contextlib.suppress(OSError):
            (self._folder / key).unlink()
        return None

    def put(self, key: str, content: bytes) -> None:
        self._used.add(key)
        store(self._folder / key, key, content)

    def drop_old(self) -> None:
        """Delete the entries that this run did not use, once they are a day old."""
        with contextlib.suppress(OSError):
            for entry in self._folder.iterdir():
                is_old = entry.stat().st_mtime < time.time() - _KEEP_UNUSED_SECONDS
                if is_old and entry.name not in self._used:
                    entry.unlink()


class Outputs:
    """What an author's code produced, kept until the sheet's data change, or anything that it looked up or ran.

    An edit to the engine counts if it is in running/, or in a module that was loaded when the code ended.
    """

    def __init__(self, root: Path, environment: Environment, store: Cache) -> None:
        self._root = root
        self._environment = environment
        self._store = store
        self._answer = cache(Lookup.answer)
        self._lookup = cache(self._absolute)

    def digest_of(self, file: str) -> str | None:
        """The digest of a file, given from the sheet's root, as it was when this run first asked."""
        return self._answer(self._lookup(Lookup("content", file)))

    @cached_property
    def _shared_key(self) -> str:
        own_code = [file for file in self._environment.engine_files if file.startswith("running/")]
        return digest(self._environment.digest_with(own_code), data_files(self._root))

    def key(self, *parts: Any) -> str:
        """Call it before the code runs, so that it holds the files as they were then."""
        return digest(self._shared_key, parts)

    def get(self, key: str) -> tuple[Any, bytes] | None:
        """The note and the content that were put, unless something on which they rest has changed."""
        header, _, content = (self._store.get(key) or b"").partition(b"\n")
        if not header:
            return None
        stored = json.loads(header)
        answers = {self._lookup(Lookup(aspect, name)): then for aspect, name, then in stored["answers"]}
        is_current = (
            all(self._answer(lookup) == then for lookup, then in answers.items())
            and self._environment.digest_with(stored["engine"]) == stored["environment"]
            and stored["import path"] in (None, library_path())
            and stored["root"] in (None, str(self._root))
        )
        if not is_current:
            return None
        watchlist.report_paths(answers)
        watchlist.report_grounds(answers)
        return stored["note"], content

    def put(
        self, key: str, note: Any, content: bytes, reads: Reads, also: Mapping[str, str | None] | None = None
    ) -> None:
        """Keep the content, with a `note` for the caller's own test of staleness. `also` has more files' digests."""
        named: Answers = {self._lookup(Lookup("content", file)): then for file, then in (also or {}).items()}
        watchlist.report_paths(named)
        if reads.untracked:
            watchlist.report_unknown_grounds()
            return
        # A variable is looked up here, as it will be later: the worker's own may have been set by the code.
        variables = [Lookup("variable", name) for name in sorted(reads.variables)]
        answers = reads.answers | named | {lookup: self._answer(lookup) for lookup in variables}
        watchlist.report_grounds(answers)
        header = {
            "note": note,
            # Paths inside the sheet are kept relative, so that a copied sheet looks at its own files.
            "answers": [(*self._relative(lookup), then) for lookup, then in answers.items()],
            # A path outside it may have been worked out from the sheet's place, and be another for a copy.
            "root": str(self._root) if self._looks_outside(answers) else None,
            "engine": reads.engine,
            "environment": self._environment.digest_with(reads.engine),
            # Code that is not installed has no version, and another import path may find another copy of it.
            "import path": library_path() if reads.outside_modules else None,
        }
        self._store.put(key, json.dumps(header).encode() + b"\n" + content)

    def _absolute(self, lookup: Lookup) -> Lookup:
        return lookup._replace(name=str(self._root / lookup.name)) if lookup.is_of_a_path else lookup

    def _relative(self, lookup: Lookup) -> Lookup:
        if lookup.name == str(self._root):
            return lookup._replace(name=os.curdir)
        return lookup._replace(name=lookup.name.removeprefix(f"{self._root}{os.sep}"))

    def _looks_outside(self, answers: Answers) -> bool:
        """Whether a path lies neither in the sheet nor on the import path."""
        known = tuple(f"{folder}{os.sep}" for folder in (self._root, *library_path()))
        return any(each.is_of_a_path and not f"{each.name}{os.sep}".startswith(known) for each in answers)
