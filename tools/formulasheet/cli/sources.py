"""`formulasheet sources import`: add sources from BibTeX."""

import argparse
import sys
from pathlib import Path

from formulasheet.bibliography.merging import import_sources
from formulasheet.cli import add_root
from formulasheet.loading.layout import SOURCES_FILE, sheet_root


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["import"], help=f"add the entries to {SOURCES_FILE}")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.bib", help="BibTeX or BibLaTeX")
    add_root(parser)


def run(arguments: argparse.Namespace) -> int:
    outcome = import_sources(sheet_root(arguments.root), arguments.files)
    for note in outcome.notes:
        print(note, file=sys.stderr)
    if outcome.completed:
        print(f"Gained fields: {', '.join(outcome.completed)}")
    print(
        f"{SOURCES_FILE}: {len(outcome.added)} added, {len(outcome.completed)} completed, "
        f"{len(outcome.unchanged)} unchanged, {len(outcome.conflicting)} in conflict"
    )
    return 0
