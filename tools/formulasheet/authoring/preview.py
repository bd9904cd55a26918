"""The live preview: verifying and building a sheet on every save. The published site is never touched."""

from __future__ import annotations

import os
import re
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from formulasheet.authoring.preview_server import PreviewServer, State, Trouble
from formulasheet.errors import SheetError
from formulasheet.files import build_lock
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.sheet import load_usable_part, sheet_root
from formulasheet.publish.site.publishing import preview
from formulasheet.records.formula import Formula, Rows, Sheet
from formulasheet.verification.messages import details
from formulasheet.verification.options import Options
from formulasheet.verification.results import Results
from formulasheet.verification.run import verify

PREVIEW_FOLDER = "build/preview"


@dataclass(frozen=True)
class Refreshed:
    """`results` is None if the run could not get that far."""

    results: Results | None
    troubles: tuple[Trouble, ...]


@contextmanager
def serving(root: Path, port: int, options: Options) -> Iterator[Session]:
    """Answer requests, in the background, until the block ends."""
    with PreviewServer(port) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Session(root, server, options)
        finally:
            server.shutdown()


class Session:
    def __init__(self, root: Path, server: PreviewServer, options: Options) -> None:
        self.url = server.url
        self._root = root
        self._server = server
        self._options = options
        self._reported: dict[str, tuple[str, str, str]] = {}

    def refresh(self, on_news: Callable[[Formula, FormulaResult], None] = lambda *_: None) -> Refreshed:
        """Bring the pages up to date, whatever is wrong, and report each formula that has changed.

        The cache sees to it that only what has changed is run or judged again.
        """
        server = self._server
        server.state = replace(server.state, is_busy=True)
        troubles: list[Trouble] = []
        results, pages = None, None
        try:
            with build_lock(sheet_root(self._root)):
                sheet, problems = load_usable_part(self._root)
                if problems:
                    troubles.append(Trouble("Records that cannot be used", str(SheetError.of(problems))))
                if sheet.formulas:
                    results = verify(
                        sheet, self._options, lambda result: self._report(sheet, result, on_news)
                    )
                    troubles += _failures(sheet, results)
                    if set(troubles) - set(server.state.troubles):  # Bad news need not wait for the site.
                        server.state = State(server.state.pages, tuple(troubles), is_stale=True, is_busy=True)
                    pages = preview(sheet, results, self._root / PREVIEW_FOLDER)
        except (SheetError, OSError) as error:
            troubles.append(Trouble("The site cannot be built", str(error)))
        except Exception:
            troubles.append(Trouble("A fault in formulasheet itself", traceback.format_exc()))
        judged = {result.id for result in results.formulas} if results else set()
        self._reported = {id_: told for id_, told in self._reported.items() if id_ in judged}
        server.state = State(pages or server.state.pages, tuple(troubles), is_stale=pages is None)
        return Refreshed(results, tuple(troubles))

    def _report(
        self, sheet: Sheet, result: FormulaResult, on_news: Callable[[Formula, FormulaResult], None]
    ) -> None:
        formula = sheet[result.id]
        told = (formula.document.text, result.mark, details(formula, result))
        checks = zip(formula.checks, result.checks, strict=True)
        was_run = any(not (judged.cached or isinstance(check.method, Rows)) for check, judged in checks)
        if was_run or told != self._reported.get(result.id):
            on_news(formula, result)
        self._reported[result.id] = told


def _failures(sheet: Sheet, results: Results) -> list[Trouble]:
    return [
        Trouble(f"{result.id} {sheet[result.id].title}: failed", details(sheet[result.id], result), result.id)
        for result in results.formulas
        if result.status == "failed"
    ]


Snapshot: TypeAlias = dict[str, tuple[int, ...]]

_POLL_SECONDS = 0.2
_SETTLE_SECONDS = 0.05
_SHEET_FOLDERS = ("formulas", "checks", "site")
#: Beside the sheet's folders only settings, code and data count, and not, say, the log of this very command.
_INPUT = re.compile(r".*\.(ya?ml|toml|py|csv|tsv|dat|xlsx|json|xml|urdf|np[yz]|css|js|html)", re.IGNORECASE)
_NO_INPUT = re.compile(r"[.~#].*|.*(~|\.(swp|tmp|log|pyc))|__pycache__|node_modules")


def snapshot(root: Path) -> Snapshot:
    """What tells one state of each input file from another, by its path from the root."""
    found: Snapshot = {}
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        inside = Path(folder).relative_to(root)
        real = os.path.realpath(folder)
        if real in visited or inside.parts == ("build",) or "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = [name for name in subfolders if not _NO_INPUT.fullmatch(name)]
        everything = bool(inside.parts) and inside.parts[0] in _SHEET_FOLDERS
        prefix = f"{inside.as_posix()}/".removeprefix("./")
        for name in names:
            if (everything or _INPUT.fullmatch(name)) and not _NO_INPUT.fullmatch(name):
                try:
                    state = os.stat(f"{folder}/{name}")  # noqa: PTH116 (a Path for each file is slow)
                except OSError:  # It has just gone, or it is a link that leads nowhere.
                    continue
                found[prefix + name] = (state.st_mtime_ns, state.st_ctime_ns, state.st_size, state.st_ino)
    return found


def changed(before: Snapshot, after: Snapshot) -> list[str]:
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))


def saves(root: Path, stop: threading.Event) -> Iterator[list[str]]:
    """No files at once, and then the files of each save. What is saved while the caller works comes next."""
    began = time.monotonic()
    seen = snapshot(root)
    pause = max(_POLL_SECONDS, 5 * (time.monotonic() - began))  # A large project must not keep a core busy.
    yield []
    while not stop.wait(pause):
        earlier, now = seen, snapshot(root)
        while now != earlier and not stop.wait(_SETTLE_SECONDS):  # One save may be several writes.
            earlier, now = now, snapshot(root)
        files, seen = changed(seen, now), now
        if files:
            yield files
