"""The live preview: verifying and building a sheet on every save. The published site is never touched."""

from __future__ import annotations

import threading
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from formulasheet.authoring.preview_server import PreviewServer, State, Trouble
from formulasheet.authoring.watching import watch_read
from formulasheet.errors import Problem, SheetError
from formulasheet.files import build_lock, observing_reads
from formulasheet.interruption import GaveWay, giving_way_to
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.layout import is_record_file, sheet_root
from formulasheet.loading.sheet import load_usable_part
from formulasheet.publish.site.builder import can_build_some_pages
from formulasheet.publish.site.content import Outline
from formulasheet.publish.site.publishing import preview, preview_of_some
from formulasheet.records.formula import Formula, Sheet
from formulasheet.running.lookups import Answers
from formulasheet.running.pool import Workers
from formulasheet.running.watchlist import Watchlist, collecting
from formulasheet.verification.messages import details
from formulasheet.verification.results import Results
from formulasheet.verification.run import Options, prepare_prover, verify

PREVIEW_FOLDER = "build/preview"
_MOST_SHOWN_FIRST = 10
#: It is told of each formula that has changed.
NewsReader: TypeAlias = Callable[[Formula, FormulaResult], None]


@dataclass(frozen=True)
class Refreshed:
    """What one refresh found. `results` is None if the run could not get that far."""

    results: Results | None
    troubles: tuple[Trouble, ...]


@contextmanager
def serving(root: Path, port: int, options: Options) -> Iterator[Session]:
    """Answer requests, in the background, until the block ends."""
    with PreviewServer(port) as server, Workers(1) as prover:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Session(root, server, options, prover)
        finally:
            server.shutdown()


class Session:
    """The preview of one sheet.

    After a save, `show_saved` puts up the pages of the saved records, and `refresh` then makes the whole site anew.
    """

    def __init__(self, root: Path, server: PreviewServer, options: Options, prover: Workers) -> None:
        self.url = server.url
        self.watchlist: Answers = {}  # The paths that the runs have looked up so far.
        self.record_saved = threading.Event()  # While it is set, a refresh gives way as soon as it can.
        self._root = root
        self._server = server
        self._options = options
        self._prover = prover
        self._reported: dict[str, tuple[str, str, str]] = {}  # By ID: the last record text, mark and details.
        self._judged: tuple[Sheet, Results] | None = None  # The sheet before the latest save.
        self._outline: Outline | None = None  # Of the last site, if single pages can be added to that.
        self._has_shown_saved = False

    def show_saved(self, files: Collection[str], on_news: NewsReader = lambda *_: None) -> bool:
        """If only a few records were saved, verify those and show their pages. False if it did not."""
        is_quick = 0 < len(files) <= _MOST_SHOWN_FIRST and all(map(is_record_file, files))
        judged, self._judged = self._judged, None
        if is_quick and judged and self._outline:
            self._server.state = replace(self._server.state, is_busy=True)
            # The refresh that follows meets the same fault, and reports it.
            with suppress(Exception), self._running():
                self._show_saved(files, *judged, self._outline, on_news)
        self._has_shown_saved = self._judged is not None
        return self._has_shown_saved

    def _show_saved(
        self, files: Collection[str], before: Sheet, results: Results, outline: Outline, on_news: NewsReader
    ) -> None:
        unchanged = (formula for formula in before.formulas.values() if formula.file not in files)
        sheet, problems = load_usable_part(self._root, unchanged)
        ids = tuple(id_ for id_, formula in sheet.formulas.items() if formula is not before.formulas.get(id_))
        by_id, pages = results.by_id(), dict[str, bytes]()
        if ids:
            own = self._verified(sheet, replace(self._options, ids=ids), on_news)
            own = own.model_copy(update={"environment": results.environment | own.environment})
            pages, self._outline = preview_of_some(_citing_usable_sources(sheet), own, outline)
            by_id |= own.by_id()
        results = results.model_copy(update={"formulas": [by_id[id_] for id_ in sheet.formulas]})
        troubles = (*_unusable(sheet, problems), *_failures(sheet, results))
        shown = self._server.state
        self._server.state = State(shown.pages, troubles, is_busy=True, newer={**shown.newer, **pages})
        self._judged = (sheet, results)

    def refresh(self, on_news: NewsReader = lambda *_: None) -> Refreshed | None:
        """Bring the pages up to date, whatever is wrong, and report each formula that has changed.

        The cache sees to it that only what has changed is run or judged again. None if it gave way to a saved record.
        """
        server = self._server
        server.state = replace(server.state, is_busy=True)
        troubles: list[Trouble] = []
        results, pages, assets = None, None, _assets(server.state.pages)
        # After any other change, checks may have to run, and stopping them would lose their work.
        follows_up, self._has_shown_saved = self._has_shown_saved, False
        self._judged = self._judged if follows_up else None
        try:
            with self._running():
                with giving_way_to(self.record_saved if follows_up else None):
                    sheet, problems = load_usable_part(self._root)
                    troubles += _unusable(sheet, problems)
                    results = self._verified(sheet, self._options, on_news) if sheet.formulas else None
                if results:
                    self._judged = (sheet, results)
                    prepare_prover(self._prover, sheet)
                    troubles += _failures(sheet, results)
                    pages = self._built(sheet, results, tuple(troubles))
        except GaveWay:
            return None
        except (SheetError, OSError) as error:
            troubles.append(Trouble("The site cannot be built", str(error)))
        except Exception:
            troubles.append(Trouble("A fault in formulasheet itself", traceback.format_exc()))
        judged = {result.id for result in results.formulas} if results else set()
        self._reported = {id_: told for id_, told in self._reported.items() if id_ in judged}
        if pages is None:
            server.state = State(server.state.pages, tuple(troubles), is_stale=True, newer=server.state.newer)
        else:
            server.state = server.state.followed_by(State(pages, tuple(troubles)), assets == _assets(pages))
        return Refreshed(results, tuple(troubles))

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Have build/ to oneself, and add what the block looks up to the watchlist."""
        root = sheet_root(self._root)
        on_read = partial(watch_read, root)
        with build_lock(root), collecting(Watchlist(self.watchlist)), observing_reads(on_read):
            yield

    def _verified(self, sheet: Sheet, options: Options, on_news: NewsReader) -> Results:
        return verify(sheet, options, partial(self._report, sheet, on_news=on_news), prover=self._prover)

    def _built(self, sheet: Sheet, results: Results, troubles: tuple[Trouble, ...]) -> Path:
        shown, folder = self._server.state, self._root / PREVIEW_FOLDER
        if set(troubles) - set(shown.troubles):  # Bad news need not wait for the site.
            self._server.state = State(shown.pages, troubles, is_stale=True, is_busy=True, newer=shown.newer)
        if not can_build_some_pages(sheet):
            self._outline = None
        with giving_way_to(self.record_saved if self._outline else None):
            outline = preview(_citing_usable_sources(sheet), results, folder)
        self._outline = outline if can_build_some_pages(sheet) else None
        return folder

    def _report(self, sheet: Sheet, result: FormulaResult, on_news: NewsReader) -> None:
        formula = sheet[result.id]
        told = (formula.as_typed, result.mark, details(formula, result))
        checks = zip(formula.checks, result.checks, strict=True)
        was_run = any(check.method.is_costly and not judged.cached for check, judged in checks)
        if was_run or told != self._reported.get(result.id):
            on_news(formula, result)
        self._reported[result.id] = told


def _assets(site: Path | None) -> dict[Path, bytes]:
    """The files that decide how a page looks. The index of formulas changes with every record, and is none of them."""
    files = (site / "assets").glob("*.*") if site else ()
    return {file: file.read_bytes() for file in files if file.name != "formula-index.js" and file.is_file()}


def _unusable(sheet: Sheet, problems: Sequence[Problem]) -> Iterator[Trouble]:
    if problems:
        yield Trouble("Records that cannot be used", str(SheetError.of(problems)))
    if of_drafts := [problem for draft in sheet.faulty_drafts for problem in draft.problems]:
        yield Trouble("Drafts that cannot be used", str(SheetError.of(of_drafts)))


def _citing_usable_sources(sheet: Sheet) -> Sheet:
    """A faulty sources.toml is reported among the troubles. It holds up no page, but its sources cannot be shown."""
    formulas = dict(sheet.formulas)
    for id_, formula in sheet.formulas.items():
        if (
            usable := tuple(each for each in formula.sources if each.key in sheet.sources)
        ) != formula.sources:
            formulas[id_] = replace(formula, sources=usable)
    return replace(sheet, formulas=formulas)


def _failures(sheet: Sheet, results: Results) -> list[Trouble]:
    """A draft that fails says so on its own page, and does not head all the others."""
    published = results.without_drafts().formulas
    failed = ((sheet[result.id], result) for result in published if result.status == "failed")
    return [Trouble(f"{f.id} {f.title}: failed", details(f, result), f.id) for f, result in failed]
