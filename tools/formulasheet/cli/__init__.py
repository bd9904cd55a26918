"""The command line: arguments, progress and exit status.

Each command is a module here with `configure(parser)` and `run(arguments) -> int`. Only the module of the
command that was asked for is imported, so no command pays for another's libraries.
"""

import argparse
import gc
import importlib
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from formulasheet import __version__
from formulasheet.cli import streams
from formulasheet.errors import SheetError
from formulasheet.running.mujoco_install import find_mujoco

UNUSABLE_INPUT = 2
INTERRUPTED = 130

COMMANDS = {
    "verify": "check every formula and build the site",
    "eval": "calculate with a formula, with units and uncertainty",
    "export": "write the formulas as LaTeX, for a paper",
    "swing": "find the period, decay and friction in a logged swing",
    "bench": "compare a bench measurement with a model",
    "init": "start a sheet",
    "new": "write a commented record",
    "serve": "preview the site, verifying again on every save",
    "schema": "print the JSON Schema of a record",
    "import": "make drafts of the formulas in documents or in a library's docstrings",
    "sources": "import sources from BibTeX",
}
#: The commands that cannot start without MuJoCo. The others need it only if a check does.
_NEED_MUJOCO = ("bench",)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    streams.prepare()
    # A command makes many objects and little garbage. Collecting less often saves a tenth of its time.
    gc.set_threshold(50_000)
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except SheetError as error:
        streams.tell(error)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        pass
    except OSError as error:
        remedy = (
            "Check the free space and the permissions, and that no program holds the file, then run again"
        )
        streams.tell(SheetError(error.strerror or str(error), remedy, error.filename2 or error.filename))
    except KeyboardInterrupt:
        streams.tell("Interrupted.")
        return INTERRUPTED
    finally:
        streams.drop_unwritten()
    return UNUSABLE_INPUT


def _run(words: list[str]) -> int:
    chosen = _overview().parse_args(words[:1]).command
    try:
        Path.cwd()
    except FileNotFoundError:
        raise SheetError("the current folder has been deleted", "Change to a folder that exists") from None
    trouble = find_mujoco(sys.path).trouble
    if trouble and chosen in _NEED_MUJOCO:
        raise trouble
    command = importlib.import_module(f"formulasheet.cli.{chosen}")
    parser = argparse.ArgumentParser(prog=f"formulasheet {chosen}", description=COMMANDS[chosen])
    command.configure(parser)
    arguments = parser.parse_intermixed_args(words[1:])
    with _interruptible():
        status = int(command.run(arguments))
    if trouble:
        streams.tell(f"Warning: {trouble}")
    return status


@contextmanager
def _interruptible() -> Iterator[None]:
    """Have Ctrl-C and SIGTERM leave the block as `KeyboardInterrupt`, even if a library makes another error of it."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    heeded = [each for each in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(each) != signal.SIG_IGN]
    previous = {number: signal.signal(number, interrupt) for number in heeded}
    try:
        yield
    except BaseException:
        if received:
            raise KeyboardInterrupt from None
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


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
