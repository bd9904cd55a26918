"""`formulasheet import`: drafts from the displayed math of documents, or of a library's docstrings."""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from formulasheet.cli import add_root
from formulasheet.cli.terminal import Terminal, since
from formulasheet.drafting import summaries
from formulasheet.drafting.documents import find_displays
from formulasheet.drafting.library.function_drafts import FunctionDraft
from formulasheet.drafting.library.survey import inventory_of, survey
from formulasheet.drafting.notes import drafts_of
from formulasheet.drafting.shelving import UP_TO_DATE, Shelved, accept, shelve
from formulasheet.errors import SheetError
from formulasheet.files import build_lock
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.loading.sheet import find_root, load_shared, load_usable_part
from formulasheet.markup.definitions import Macros
from formulasheet.quantities.formatting import counted, first_few
from formulasheet.records.formula import Sheet
from formulasheet.running.pool import Workers, available_cores
from formulasheet.verification.run import Options, verify


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="a .tex, .md, .rst or .ipynb file")
    add("--module", action="append", default=[], metavar="NAME", help="a Python library; this runs its code")
    add(
        "--macros",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="further definitions of macros",
    )
    add("--accept", action="store_true", help="with --module: a function that agrees is no longer a draft")
    add_root(parser)


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.files) == bool(arguments.module):
        cause = (
            "import takes files or --module, not both" if arguments.files else "there is nothing to import"
        )
        raise SheetError(
            cause, "Write 'formulasheet import notes.tex' or 'formulasheet import --module NAME'"
        )
    if arguments.accept and not arguments.module:
        raise SheetError(
            "--accept is only for --module", "Remove draft = true from a record when it is ready"
        )
    root = (arguments.root or find_root(Path.cwd()) or Path.cwd()).resolve()
    shared = load_shared(root)
    macros = shared.macros
    for file in arguments.macros:
        macros = find_displays(file, macros).macros
    if arguments.files:
        _import_files(root, arguments.files, shared, macros)
    for module in arguments.module:
        _import_module(root, module, macros, arguments.accept)
    return 0


def _import_files(root: Path, files: Sequence[Path], shared: SharedSymbols, macros: Macros) -> None:
    terminal = Terminal(0)
    findings = [find_displays(file, macros) for file in dict.fromkeys(files)]
    for problem in (problem for each in findings for problem in each.problems):
        print(problem, file=sys.stderr)
    drafts = drafts_of(findings, root, shared)
    if not drafts:
        terminal.line(f"No displayed math was found in {first_few(list(map(str, files)), 3)}.")
        return
    shelved, left = shelve(root, drafts)
    width = max(len(each.id) for each in shelved)
    for each in shelved:
        terminal.line(summaries.draft_line(each, width))
    _tell_of_left(terminal, left)
    terminal.line(
        f"{counted(len(drafts), 'draft')} ({summaries.fates_text(shelved)}): {summaries.reading_text(drafts)}"
    )
    folders = first_few(list(dict.fromkeys(f"{PurePosixPath(each.file).parent}/" for each in shelved)), 3)
    terminal.line(f"Each record in {folders} starts with its source, and the readings to confirm.")


def _tell_of_left(terminal: Terminal, files: Sequence[str]) -> None:
    for file in files:
        terminal.line(f"{file}: its source is no longer there. Delete it, unless you want to keep it.")


def _import_module(root: Path, module: str, macros: Macros, accepts: bool) -> None:
    began, terminal = time.monotonic(), Terminal(0)
    terminal.line(f"This imports {module} and calls its functions, with your rights.")
    root.mkdir(parents=True, exist_ok=True)
    functions: list[FunctionDraft] = []
    with Workers(available_cores()) as workers:
        inventory = inventory_of(workers, root, module)
        for function in survey(workers, root, inventory.functions, macros):
            functions.append(function)
            terminal.progress(f"[{len(functions)}/{len(inventory.functions)}] reading {function.draft.id}")
    for unimported in inventory.unimported:
        terminal.line(f"Passed over: {unimported}")
    if not functions:
        terminal.line(f"No public function of {module} has displayed math in its docstring.")
        return
    shelved, left = shelve(root, [function.draft for function in functions])
    sheet, results = _judged(root, shelved, terminal)
    _report(terminal, sheet, list(zip(shelved, functions, strict=True)), results)
    _tell_of_left(terminal, left)
    agreeing = [each for each in shelved if each.id in results and results[each.id].status != "failed"]
    if accepts:
        for each in (each for each in agreeing if each.fate in UP_TO_DATE):
            accept(root, each)
    terminal.line(
        f"{counted(len(functions), 'function')} with displayed math ({summaries.fates_text(shelved)}): "
        f"{len(results)} judged, {len(agreeing)} agree, {len(results) - len(agreeing)} disagree, in {since(began)}"
    )
    terminal.line("Agreement shows that the docs match the code, not that either is right.")


def _judged(
    root: Path, shelved: Sequence[Shelved], terminal: Terminal
) -> tuple[Sheet, dict[str, FormulaResult]]:
    """The verdict on each of these records that has a check, edited or not."""
    sheet, _ = load_usable_part(root)
    own = (each.id for each in shelved if each.fate != "taken")
    ids = tuple(id_ for id_ in own if id_ in sheet.formulas and sheet[id_].checks)
    if not ids:
        return sheet, {}
    with build_lock(root):
        results = verify(
            sheet,
            Options(ids),
            on_start=lambda each, done, total: terminal.progress(f"[{done}/{total}] judging {each.id}"),
        )
    return sheet, results.by_id()


def _report(
    terminal: Terminal,
    sheet: Sheet,
    records: Sequence[tuple[Shelved, FunctionDraft]],
    results: dict[str, FormulaResult],
) -> None:
    if unjudged := [pair for pair in records if pair[0].id not in results]:
        terminal.line(f"\nNot judged ({len(unjudged)}):")
        for shelved, function in unjudged:
            is_fresh = shelved.fate in UP_TO_DATE
            terminal.line(f"{shelved.id}: {function.hint}" if is_fresh else summaries.draft_line(shelved, 0))
    failed = [pair for pair in records if pair[0].id in results and results[pair[0].id].status == "failed"]
    headings = {
        True: "Only a constant factor differs, which is often a unit",
        False: "The docstring and the code disagree",
    }
    for is_only_a_factor, heading in headings.items():
        if group := [pair for pair in failed if pair[1].is_only_a_factor == is_only_a_factor]:
            terminal.line(f"\n{heading} ({len(group)}):")
            for shelved, function in group:
                terminal.line(
                    "\n".join(
                        summaries.disagreement(shelved, function, sheet[shelved.id], results[shelved.id])
                    )
                )
    terminal.line("")
    for shelved, _ in records:
        if shelved.fate == "outdated" and shelved.id in results:
            terminal.line(summaries.draft_line(shelved, 0))
