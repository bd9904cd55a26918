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
from formulasheet.drafting.drafts import Draft
from formulasheet.drafting.library.function_drafts import FunctionDraft
from formulasheet.drafting.library.report import FunctionOutcome, report, tally
from formulasheet.drafting.library.survey import inventory_of, survey
from formulasheet.drafting.notes import drafts_of
from formulasheet.drafting.shelving import UP_TO_DATE, Shelved, accept, shelve
from formulasheet.errors import SheetError
from formulasheet.files import build_lock
from formulasheet.loading.layout import find_root
from formulasheet.loading.shared_symbols import SharedSymbols, load_shared
from formulasheet.loading.sheet import load_usable_part
from formulasheet.markup.definitions import Macros
from formulasheet.quantities.formatting import counted, first_few
from formulasheet.records.formula import Formula
from formulasheet.running.pool import Workers, available_cores
from formulasheet.verification.run import Options, verify


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="a .tex, .md, .rst or .ipynb file")
    add("--module", action="append", default=[], metavar="NAME", help="a Python library; this runs its code")
    add("--macros", action="append", default=[], type=Path, metavar="FILE", help="a file that defines macros")
    add("--accept", action="store_true", help="with --module: a function that agrees is no longer a draft")
    add_root(parser)


def run(arguments: argparse.Namespace) -> int:
    if bool(arguments.files) == bool(arguments.module):
        remedy = "Write 'formulasheet import notes.tex' or 'formulasheet import --module NAME'"
        raise SheetError("import takes either files or --module", remedy)
    if arguments.accept and not arguments.module:
        raise SheetError("--accept is only for --module", "Remove draft = true from a finished record")
    root = (arguments.root or find_root(Path.cwd()) or Path.cwd()).resolve()
    shared = load_shared(root)
    macros = shared.macros
    for file in arguments.macros:
        macros = find_displays(file, macros).macros
    if arguments.files:
        _import_files(root, arguments.files, shared, macros)
    statuses = [_import_module(root, module, macros, arguments.accept) for module in arguments.module]
    return max(statuses, default=0)


def _import_files(root: Path, files: Sequence[Path], shared: SharedSymbols, macros: Macros) -> None:
    terminal = Terminal(0)
    findings = [find_displays(file, macros) for file in dict.fromkeys(files)]
    for problem in (problem for each in findings for problem in each.problems):
        print(problem, file=sys.stderr)
    drafts = drafts_of(findings, root, shared)
    if not drafts:
        terminal.line(f"No displayed math was found in {first_few(list(map(str, files)), 3)}.")
        return
    shelved = _shelved(terminal, root, drafts)
    width = max(len(each.id) for each in shelved)
    for each in shelved:
        terminal.line(summaries.draft_line(each, width))
    fates, reading = summaries.fates_text(shelved), summaries.reading_text(drafts)
    terminal.line(f"{counted(len(drafts), 'draft')} ({fates}): {reading}")
    folders = first_few(list(dict.fromkeys(f"{PurePosixPath(each.file).parent}/" for each in shelved)), 3)
    terminal.line(f"Each record in {folders} starts with its source, and the readings to confirm.")


def _shelved(terminal: Terminal, root: Path, drafts: Sequence[Draft]) -> list[Shelved]:
    shelved, left = shelve(root, drafts)
    for file in left:
        terminal.line(f"{file} stays, though its math is no longer in its source.")
    return shelved


def _import_module(root: Path, module: str, macros: Macros, accepts: bool) -> int:
    began, terminal = time.monotonic(), Terminal(0)
    terminal.line(f"This imports {module} and calls its functions, with your rights.")
    functions = _surveyed(terminal, root, module, macros)
    if not functions:
        terminal.line(f"No public function of {module} has displayed math in its docstring.")
        return 0
    outcomes = _judged(
        terminal, root, _shelved(terminal, root, [each.draft for each in functions]), functions
    )
    for each in outcomes if accepts else ():
        if each.agrees and each.shelved.is_draft and each.shelved.fate in UP_TO_DATE:
            accept(root, each.shelved)
    for line in report(outcomes):
        terminal.line(line)
    terminal.line(f"\n{tally(outcomes)}, in {since(began)}")
    terminal.line("Agreement shows that the docs match the code, not that either is right.")
    if drifted := [each.shelved.id for each in outcomes if each.has_drifted]:
        terminal.line(f"No longer confirmed, and no drafts: {first_few(drifted, 10)}")
    return 1 if drifted else 0


def _surveyed(terminal: Terminal, root: Path, module: str, macros: Macros) -> list[FunctionDraft]:
    root.mkdir(parents=True, exist_ok=True)
    functions: list[FunctionDraft] = []
    with Workers(available_cores()) as workers:
        inventory = inventory_of(workers, root, module)
        for unimported in inventory.unimported:
            terminal.line(f"Passed over: {unimported}")
        for function in survey(workers, root, inventory.functions, macros):
            functions.append(function)
            terminal.progress(f"[{len(functions)}/{len(inventory.functions)}] reading {function.draft.id}")
    return functions


def _judged(
    terminal: Terminal, root: Path, shelved: Sequence[Shelved], functions: Sequence[FunctionDraft]
) -> list[FunctionOutcome]:
    """Each record that has a check is judged, whether it was edited or not."""

    def on_start(formula: Formula, done: int, total: int) -> None:
        terminal.progress(f"[{done}/{total}] judging {formula.id}")

    sheet, _ = load_usable_part(root)
    own = (each.id for each in shelved if each.fate != "taken")
    ids = tuple(id_ for id_ in own if id_ in sheet.formulas and sheet[id_].checks)
    with build_lock(root):
        results = verify(sheet, Options(ids), on_start=on_start).by_id() if ids else {}
    pairs = zip(shelved, functions, strict=True)
    return [
        FunctionOutcome(each, function, sheet.formulas.get(each.id), results.get(each.id))
        for each, function in pairs
    ]
