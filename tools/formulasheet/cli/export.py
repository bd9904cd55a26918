"""`formulasheet export`: write the formulas out for a paper."""

import argparse

from formulasheet.cli import add_root, streams
from formulasheet.errors import SheetError
from formulasheet.loading.layout import sheet_root
from formulasheet.loading.sheet import load_for
from formulasheet.publish.paper import paper_file
from formulasheet.verification.freshness import current_statuses


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Example: formulasheet export --latex > formulas.tex"
    parser.add_argument("ids", nargs="*", metavar="ID", help="export only these formulas")
    summary = "print a LaTeX file that defines \\formula{ID}"
    parser.add_argument("--latex", action="store_true", required=True, help=summary)
    add_root(parser)


def run(arguments: argparse.Namespace) -> int:
    sheet = load_for(sheet_root(arguments.root), arguments.ids)
    published = sheet.without_drafts()
    formulas = [published[id_] for id_ in dict.fromkeys(arguments.ids or published.formulas)]
    for formula in formulas:
        if arguments.ids and not formula.equations:
            cause = f"{formula.id} has only LaTeX that is shown, and what is not tested is not exported"
            raise SheetError(cause, "Write it in 'equations'", formula.file, formula.document.line("shown"))
    paper = paper_file(formulas, current_statuses(sheet))
    streams.write_as_utf8(paper.text)
    for warning in paper.warnings:
        streams.tell(f"Warning: {warning}")
    return 0
