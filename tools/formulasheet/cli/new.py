"""`formulasheet new`: write a commented record."""

import argparse
from pathlib import Path

from formulasheet.authoring.starting import write_record
from formulasheet.cli import add_root
from formulasheet.loading.layout import sheet_root


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help="permanent, and the page's address, such as F1.03")
    add("--title", default="", metavar="TEXT", help="the formula's title")
    add("--module", metavar="FOLDER", help="its folder in formulas/ (default: that of IDs that start alike)")
    add_root(parser)


def run(arguments: argparse.Namespace) -> int:
    path = write_record(sheet_root(arguments.root), arguments.id, arguments.title, arguments.module)
    here = Path.cwd().resolve()
    print(f"Wrote {path.relative_to(here) if path.is_relative_to(here) else path}")
    return 0
