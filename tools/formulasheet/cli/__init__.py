"""The command line: arguments, progress and exit status.

Each command is a module here with `configure(parser)` and `run(arguments) -> int`. Only the module of the
command that was asked for is imported, so no command pays for another's libraries.
"""

import argparse
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from formulasheet import __version__
from formulasheet.errors import SheetError

UNUSABLE_INPUT = 2
INTERRUPTED = 130

COMMANDS = {
    "verify": "check every formula and build the site",
    "eval": "calculate with a formula, with units and uncertainty",
    "swing": "find the period, decay and friction in a logged swing",
    "bench": "compare a bench measurement with a model",
    "init": "start a sheet",
    "new": "write a commented record",
    "serve": "preview the site, verifying again on every save",
    "schema": "print the JSON Schema of a record",
    "sources": "import sources from BibTeX",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A command makes many objects and little garbage. Collecting less often saves a tenth of its time.
    gc.set_threshold(50_000)
    chosen = _overview().parse_args(words[:1]).command
    command = importlib.import_module(f"formulasheet.cli.{chosen}")
    parser = argparse.ArgumentParser(prog=f"formulasheet {chosen}", description=COMMANDS[chosen])
    command.configure(parser)
    arguments = parser.parse_intermixed_args(words[1:])
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(command.run(arguments))
    except SheetError as error:
        print(error, file=sys.stderr)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        remedy = "Check the free space and the permissions, then run again"
        print(SheetError(error.strerror or str(error), remedy, error.filename), file=sys.stderr)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, previous)
    return UNUSABLE_INPUT


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="formulasheet", description="Formulas that check themselves.")
    parser.add_argument("--version", action="version", version=f"formulasheet {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def add_root(parser: argparse.ArgumentParser) -> None:
    """The option `--root`, which several commands share."""
    summary = "the sheet (default: the one around the current folder)"
    parser.add_argument("--root", type=Path, metavar="DIR", help=summary)
