"""`formulasheet swing`: find the period, decay and friction in a logged swing."""

import argparse
import json
import sys
from dataclasses import fields
from pathlib import Path

from formulasheet.cli import UNUSABLE_INPUT
from formulasheet.pendulum.log import read_log
from formulasheet.pendulum.options import FLAGS, SIGNALS, LogOptions
from formulasheet.pendulum.questions import OpenQuestions


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", type=Path, metavar="LOG", help="a text table, a workbook or a zip archive")
    add("--table", metavar="NAME", help="the worksheet, or the file in an archive, if there are several")
    add("--time", metavar="COL", help="the time column: a name, or a number from 1")
    add("--time-unit", metavar="UNIT", help="h, min, s, ms, us or ns, if the header does not say")
    add("--rate", type=float, metavar="HZ", help="samples per second, in place of a time column")
    add("--column", metavar="COL", help="the column that holds the swing")
    add("--unit", help="its unit: deg, rad, deg/s, rad/s, rad/s^2, counts, '0.1 deg', unknown")
    add("--counts-per-turn", type=float, metavar="N", help="the encoder's resolution, for a log in counts")
    add("--signal", choices=SIGNALS, help="what the column measures, if the header does not say")
    add("--window", type=float, nargs=2, metavar=("T0", "T1"), help="the free swing, in seconds of the log")
    add("--spring", action="store_true", help="a spring pulls it back: make no amplitude correction")
    add("--periods", type=Path, metavar="FILE.csv", help="write period against amplitude, for a measurement")
    add("--json", action="store_true", help="print the results as JSON")
    plot = parser.add_mutually_exclusive_group()
    plot.add_argument("--plot", type=Path, metavar="FILE.png", help="default: NAME.swing.png in this folder")
    plot.add_argument("--no-plot", action="store_true", help="write no plot")


def run(arguments: argparse.Namespace) -> int:
    flags = [field.name for field in fields(LogOptions) if field.name in arguments]
    options = LogOptions(**{flag: getattr(arguments, flag) for flag in flags})
    try:
        log = read_log(arguments.log, options)
    except OpenQuestions as questions:
        print(questions, _next_command(arguments, questions), sep="\n", file=sys.stderr)
        return UNUSABLE_INPUT
    # SciPy and Matplotlib load only once the log has proved readable.
    from formulasheet.pendulum.swing import analyse_log
    from formulasheet.pendulum.swing_summary import SIMULATED, swing_json, swing_rows
    from formulasheet.quantities.formatting import aligned, counted

    swing = analyse_log(log, options)
    written = []
    if arguments.periods:
        from formulasheet.pendulum.periods import write_periods

        count = write_periods(arguments.periods, log, swing)
        written.append(("Periods", f"{arguments.periods} ({counted(count, 'row')})"))
    plot = None
    if not arguments.no_plot:
        from formulasheet.pendulum.plot import save_plot, swing_plot

        plot = str(save_plot(swing_plot(log, swing), arguments.log, arguments.plot))
    if arguments.json:
        print(json.dumps(swing_json(log, swing) | {"plot": plot}, indent=2, allow_nan=False))
        return 0
    if log.simulated:
        print(SIMULATED)
    print(aligned(swing_rows(log, swing) + written + ([("Plot", plot)] if plot else [])))
    for warning in (*log.warnings, *swing.warnings):
        print(f"Warning: {warning}")
    return 0


def _next_command(arguments: argparse.Namespace, questions: OpenQuestions) -> str:
    """The command as it was given, with an answer to every question."""
    from formulasheet.verification.messages import shell_word

    given = vars(arguments) | questions.answers
    words = ["formulasheet", "swing", str(given.pop("log"))]
    for option, value in given.items():
        if value is True:
            words.append(FLAGS(option))
        elif value is not None and value is not False:
            words += [FLAGS(option), *map(str, value if isinstance(value, list) else [value])]
    steps = [f"fill in {' and '.join(questions.placeholders)}"] if questions.placeholders else []
    steps += ["check what was guessed"] if questions.has_guesses else []
    return f"To go on, {', '.join(steps)}, and run:\n  {' '.join(map(shell_word, words))}"
