"""`formulasheet verify`: check every formula and build the site."""

import argparse
import os
import sys
import textwrap
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from formulasheet.cli import add_root
from formulasheet.cli.terminal import Terminal, since, tally
from formulasheet.errors import Problem, SheetError
from formulasheet.files import build_lock, write_atomically
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.layout import RESULTS_FILE, SITE_FOLDER, sheet_root
from formulasheet.loading.sheet import load_for
from formulasheet.quantities.formatting import counted
from formulasheet.records.formula import Sheet
from formulasheet.running.known_units import known_units
from formulasheet.verification.messages import (
    annotation,
    brief_details,
    details,
    findings,
    measured_text,
    rerun_command,
    shell_word,
    tested_text,
)
from formulasheet.verification.repeats import KeptRun, Repeats, as_cached
from formulasheet.verification.results import DEFAULT_SEED, Results, falls_short, write_results
from formulasheet.verification.run import Options, faulty_drafts, verify


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="*", metavar="ID", help="verify only these formulas, and publish nothing")
    add_root(parser)
    add("--no-site", action="store_true", help="do not build the site")
    add("--strict", action="store_true", help="require the mark, a source and each check's why")
    add("--no-cache", action="store_true", help="run every check and worked example again")
    add("--seed", type=_whole(0), default=DEFAULT_SEED, metavar="N", help="seed of all samples")
    add("--jobs", type=_whole(1), metavar="N", help="worker processes (default: one for each core)")
    override = "override a check's setting, and publish nothing"
    add("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help=override)


def _whole(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of {least} or more")
        return int(text)

    return read


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form NAME=VALUE")
    return name.strip(), value


def run(arguments: argparse.Namespace) -> int:
    root = sheet_root(arguments.root)
    try:
        return _verify(root, arguments)
    except SheetError as error:
        if os.environ.get("GITHUB_ACTIONS"):
            print(*(annotation(problem, root, "formulasheet") for problem in error.problems), sep="\n")
        raise


def _verify(root: Path, arguments: argparse.Namespace) -> int:
    began, strict = time.monotonic(), arguments.strict
    cache = not arguments.no_cache
    options = Options(tuple(arguments.ids), arguments.seed, arguments.jobs, cache, dict(arguments.set))
    has_site = options.is_whole and not arguments.no_site
    with build_lock(root, on_wait=lambda: print("Waiting for another run on this sheet.", file=sys.stderr)):
        # An annotation names its file from the current folder.
        style = (Terminal().is_coloured, os.environ.get("GITHUB_ACTIONS") and Path.cwd())
        repeats = Repeats(root, (options.ids, options.seed, options.settings, strict, style), has_site)
        if options.cache and (kept := repeats.recall()):
            _repeat(root, kept, has_site, began)
            return 0
        with repeats.watching(), known_units(root, read=options.cache):
            sheet = load_for(root, options.ids)
            results, lines = _judge_and_report(sheet, options, strict)
            Terminal().line(f"{_summary(results, strict)} in {since(began)}")
            if has_site:
                _publish(sheet, results, strict, options.cache)
        if results.passed(strict) and options.is_whole:
            next_results = as_cached(sheet, results)
            repeats.keep(KeptRun(lines, _summary(next_results, strict), next_results.as_json()))
    return 0 if results.passed(strict) else 1


def _repeat(root: Path, kept: KeptRun, has_site: bool, began: float) -> None:
    terminal = Terminal()
    write_atomically(root / RESULTS_FILE, kept.results)
    for line in kept.lines:
        terminal.print_as_it_is(line)
    terminal.line(f"{kept.summary} in {since(began)}")
    if has_site:
        terminal.line(f"Site: {root / SITE_FOLDER / 'index.html'}")


def _judge_and_report(sheet: Sheet, options: Options, strict: bool) -> tuple[Results, list[str]]:
    """The results, which are written too, and the lines that were printed."""
    faulty = faulty_drafts(sheet, options)
    terminal = Terminal(max(map(len, options.ids or [*sheet.formulas, *(draft.id for draft in faulty)])))
    try:
        results = verify(
            sheet,
            options,
            on_result=lambda result: _report(terminal, sheet, result, options, strict),
            on_start=lambda formula, done, total: terminal.progress(
                f"[{done}/{total}] {formula.id} {formula.title}"
            ),
        )
    finally:
        terminal.progress("")
    write_results(sheet.root, results)
    for draft in faulty:
        terminal.faulty_draft(draft)
    _report_misprints(terminal, sheet, results, strict)
    return results, terminal.printed


def _publish(sheet: Sheet, results: Results, strict: bool, cache: bool) -> None:
    terminal = Terminal()
    if not results.passed(strict):
        terminal.line("The site was left as it was.")
        return
    from formulasheet.publish.site.publishing import publish

    terminal.progress("Building the site")
    try:
        terminal.line(f"Site: {publish(sheet, results, cache) / 'index.html'}")
    finally:
        terminal.progress("")


def _report(terminal: Terminal, sheet: Sheet, result: FormulaResult, options: Options, strict: bool) -> None:
    formula = sheet[result.id]
    terminal.result(formula, result)
    if result.draft and not options.ids:
        if text := brief_details(formula, result):
            terminal.line(textwrap.indent(text, "    "))
        return
    for line in (*tested_text(formula, result), *measured_text(formula, result)):
        terminal.line(f"    {line}")
    if text := details(formula, result, strict):
        terminal.line(textwrap.indent(text, "    "))
    fails = falls_short(result, strict)
    if fails:
        terminal.line(f"    rerun: {rerun_command(formula.id, sheet.root, options, strict, _program())}")
    if os.environ.get("GITHUB_ACTIONS") and not result.draft:
        for finding in findings(formula, result, strict):
            level = "error" if fails else "warning"
            terminal.line(annotation(finding, sheet.root, f"{formula.id} {result.status}", level))


def _report_misprints(terminal: Terminal, sheet: Sheet, results: Results, strict: bool) -> None:
    for misprint in results.misprints:
        problem = Problem(misprint.cause, misprint.remedy, misprint.file, misprint.line)
        terminal.line(str(problem))
        if os.environ.get("GITHUB_ACTIONS"):
            terminal.line(annotation(problem, sheet.root, "formulasheet", "error" if strict else "warning"))


def _program() -> str:
    """The verify command in the form in which it was started, which is the form known to work here."""
    script = Path(sys.argv[0])
    if script.name == "verify.py":
        with suppress(ValueError):  # No relative path leads to another drive.
            script = Path(os.path.relpath(script))
        return f"python {shell_word(str(script))}"
    return "python -m formulasheet verify" if script.name == "__main__.py" else "formulasheet verify"


def _summary(results: Results, strict: bool) -> str:
    checks = [check for formula in results.formulas for check in formula.checks]
    counts = tally(results)
    published = results.without_drafts().formulas
    if strict and (lacking := sum(bool(formula.omissions) for formula in published)):
        counts += f"; {lacking} without a source or a why"
    if misprints := len(results.misprints) + sum(len(formula.misprints) for formula in published):
        counts += f"; {counted(misprints, 'misprint')}"
    cached = sum(check.cached for check in checks)
    return f"{counts}; {counted(len(checks), 'check')} ({cached} cached)"
