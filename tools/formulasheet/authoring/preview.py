"""The live preview: verifying and building a sheet on every save. The published site is never touched."""

from __future__ import annotations

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from formulasheet.authoring.preview_server import PreviewServer, State, Trouble
from formulasheet.errors import SheetError
from formulasheet.files import build_lock
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.layout import sheet_root
from formulasheet.loading.sheet import load_usable_part
from formulasheet.publish.site.publishing import preview
from formulasheet.records.formula import Formula, Sheet
from formulasheet.running.lookups import Answers
from formulasheet.running.watchlist import Watchlist, collecting
from formulasheet.verification.messages import details
from formulasheet.verification.results import Results
from formulasheet.verification.run import Options, verify

PREVIEW_FOLDER = "build/preview"


@dataclass(frozen=True)
class Refreshed:
    """What one refresh found. `results` is None if the run could not get that far."""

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
    """The preview of one sheet."""

    def __init__(self, root: Path, server: PreviewServer, options: Options) -> None:
        self.url = server.url
        self.watchlist: Answers = {}  # The paths that checks and worked examples have looked up so far.
        self._root = root
        self._server = server
        self._options = options
        self._reported: dict[str, tuple[str, str, str]] = {}  # By ID: the last record text, mark and details.

    def refresh(self, on_news: Callable[[Formula, FormulaResult], None] = lambda *_: None) -> Refreshed:
        """Bring the pages up to date, whatever is wrong, and report each formula that has changed.

        The cache sees to it that only what has changed is run or judged again.
        """
        server = self._server
        server.state = replace(server.state, is_busy=True)
        troubles: list[Trouble] = []
        results, pages = None, None
        try:
            with build_lock(sheet_root(self._root)), collecting(Watchlist(self.watchlist)):
                sheet, problems = load_usable_part(self._root)
                if problems:
                    troubles.append(Trouble("Records that cannot be used", str(SheetError.of(problems))))
                if of_drafts := [problem for draft in sheet.faulty_drafts for problem in draft.problems]:
                    troubles.append(Trouble("Drafts that cannot be used", str(SheetError.of(of_drafts))))
                if sheet.formulas:
                    results = verify(sheet, self._options, partial(self._report, sheet, on_news=on_news))
                    troubles += _failures(sheet, results)
                    if set(troubles) - set(server.state.troubles):  # Bad news need not wait for the site.
                        server.state = State(server.state.pages, tuple(troubles), is_stale=True, is_busy=True)
                    pages = preview(_citing_usable_sources(sheet), results, self._root / PREVIEW_FOLDER)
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
        told = (formula.as_typed, result.mark, details(formula, result))
        checks = zip(formula.checks, result.checks, strict=True)
        was_run = any(check.method.is_costly and not judged.cached for check, judged in checks)
        if was_run or told != self._reported.get(result.id):
            on_news(formula, result)
        self._reported[result.id] = told


def _citing_usable_sources(sheet: Sheet) -> Sheet:
    """A faulty sources.toml is reported among the troubles. It holds up no page, but its sources cannot be shown."""
    formulas = {
        id_: replace(formula, sources=tuple(each for each in formula.sources if each.key in sheet.sources))
        for id_, formula in sheet.formulas.items()
    }
    return replace(sheet, formulas=formulas)


def _failures(sheet: Sheet, results: Results) -> list[Trouble]:
    """A draft that fails says so on its own page, and does not head all the others."""
    published = results.without_drafts().formulas
    failed = ((sheet[result.id], result) for result in published if result.status == "failed")
    return [Trouble(f"{f.id} {f.title}: failed", details(f, result), f.id) for f, result in failed]
