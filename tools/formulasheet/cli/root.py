"""The option `--root`, which several commands share."""

import argparse
from pathlib import Path

from formulasheet.loading.sheet import find_root, sheet_root


def add_root(parser: argparse.ArgumentParser) -> None:
    summary = "the sheet (default: the one around the current folder)"
    parser.add_argument("--root", type=Path, metavar="DIR", help=summary)


def chosen_root(arguments: argparse.Namespace) -> Path:
    return sheet_root(arguments.root or find_root(Path.cwd()) or Path.cwd())
