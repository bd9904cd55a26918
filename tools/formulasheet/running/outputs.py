"""What an author's code produced, kept for as long as nothing that it read has changed."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from formulasheet.running.cache import Cache
from formulasheet.running.fingerprints import content_digest, digest, library_path, unseen_files_digest
from formulasheet.running.reads import Reads


class Outputs:
    """Serves one run. `environment` is the digest of the libraries and the engine."""

    def __init__(self, root: Path, environment: str, store: Cache) -> None:
        self._root = root
        self._environment = environment
        self._store = store
        self.digest_of = cache(lambda file: content_digest(root / file))

    @cached_property
    def _unseen_files(self) -> str:
        return unseen_files_digest(self._root)

    def key(self, *parts: Any) -> str:
        """Call it before the code runs, so that it holds the files as they were then."""
        return digest(self._environment, self._unseen_files, parts)

    def get(self, key: str) -> tuple[Any, bytes] | None:
        """The note and the content that were put, unless a file on which they rest has changed."""
        header, _, content = (self._store.get(key) or b"").partition(b"\n")
        if not header:
            return None
        note, files, path = json.loads(header)
        unchanged = all(self.digest_of(file) == then for file, then in files.items())
        return (note, content) if unchanged and path in (None, library_path()) else None

    def put(
        self, key: str, note: Any, content: bytes, reads: Reads, also: Mapping[str, str | None] | None = None
    ) -> None:
        """`note` is plain data for the caller's own test of staleness. `also` has further files' digests."""
        if reads.untracked:
            return
        # Paths inside the sheet are kept relative, so that a copied sheet looks at its own files.
        files = {self._from_root(file): then for file, then in reads.files.items()} | dict(also or {})
        # Code that is not installed has no version, and another import path may find another copy of it.
        header = json.dumps([note, files, library_path() if reads.outside_modules else None])
        self._store.put(key, header.encode() + b"\n" + content)

    def _from_root(self, file: str) -> str:
        return str(Path(file).relative_to(self._root)) if Path(file).is_relative_to(self._root) else file
