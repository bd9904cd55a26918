"""`formulasheet serve`: preview the site, verifying again on every save."""

import argparse
import contextlib
import textwrap
import threading
import time
import webbrowser

from formulasheet.authoring.preview import Session, serving
from formulasheet.authoring.watching import saves
from formulasheet.cli import add_root
from formulasheet.cli.terminal import Terminal, since, tally
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.layout import sheet_root
from formulasheet.records.formula import Formula
from formulasheet.verification.messages import brief_details, details
from formulasheet.verification.run import Options

_ID_WIDTH = 6


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_root(parser)
    add("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 for any free one")
    add("--open", action="store_true", help="open the preview in a browser")


def run(arguments: argparse.Namespace) -> int:
    root = sheet_root(arguments.root)
    terminal = Terminal(_ID_WIDTH)
    # Ctrl-C is the ordinary way to stop.
    with contextlib.suppress(KeyboardInterrupt), serving(root, arguments.port, Options()) as session:
        terminal.line(f"Previewing {root} at {session.url} (Ctrl-C stops it)")
        if arguments.open:
            threading.Thread(target=webbrowser.open, args=(session.url,), daemon=True).start()
        for files in saves(root, threading.Event(), session.watchlist, session.record_saved):
            if files:
                terminal.line(f"\nChanged: {textwrap.shorten(', '.join(files), 200, placeholder=' ...')}")
            _refresh(session, terminal, files)
    return 0


def _refresh(session: Session, terminal: Terminal, files: list[str]) -> None:
    """`files` are those that were saved. There are none at the start."""

    def report(formula: Formula, result: FormulaResult) -> None:
        terminal.result(formula, result)
        worded = brief_details if result.draft and not files else details
        if text := worded(formula, result):
            terminal.line(textwrap.indent(text, "    "))

    began = time.monotonic()
    if session.show_saved(files, report):
        terminal.line(f"Shown in {since(began)}. Bringing the other pages up to date.")
    refreshed = session.refresh(report)
    if refreshed is None:  # The next save is waiting.
        return
    for trouble in refreshed.troubles:
        if not trouble.id:
            terminal.line(f"{trouble.heading}:\n{textwrap.indent(trouble.text, '    ')}")
    counts = tally(refreshed.results) if refreshed.results else "Nothing verified"
    terminal.line(f"{counts} in {since(began)}. Waiting for a save.")
