"""`formulasheet init`: start a sheet."""

import argparse
from pathlib import Path

from formulasheet.authoring.starting import SOURCE_VARIABLE, WORKFLOW, start_sheet
from formulasheet.verification.messages import shell_word


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a new folder, or a project with no sheet yet")
    add("--example", action="store_true", help="copy the whole first sheet, not two formulas")


def run(arguments: argparse.Namespace) -> int:
    started = start_sheet(arguments.folder, arguments.example)
    print(f"Started a sheet in {arguments.folder}, with {len(started.written)} files.")
    for name in started.kept:
        print(f"Kept your {name}. It should list build/." if name == ".gitignore" else f"Kept your {name}.")
    if started.source is None and WORKFLOW in started.written:
        print(f"To publish on GitHub Pages, set the repository variable {SOURCE_VARIABLE}: see {WORKFLOW}.")
    folder = shell_word(str(arguments.folder))
    print(f"\nNext:\n  cd {folder}\n  formulasheet verify --strict\n  formulasheet serve")
    return 0
