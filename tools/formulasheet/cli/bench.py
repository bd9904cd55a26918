"""`formulasheet bench`: compare a bench measurement with a model."""

import argparse
import json
from pathlib import Path

from formulasheet.pendulum.bench_summary import measurement_json, terminal_rows, verdict
from formulasheet.pendulum.formulas import find_formulas
from formulasheet.pendulum.measurement import measure
from formulasheet.pendulum.record import read_record
from formulasheet.pendulum.swing_summary import SIMULATED
from formulasheet.quantities.formatting import aligned
from formulasheet.verification.commits import commit_of

DISAGREES = 1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", type=Path, metavar="RECORD.toml", help="the bench record")
    parser.add_argument("--root", type=Path, metavar="DIR", help="the sheet whose formulas are applied")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    report = parser.add_mutually_exclusive_group()
    default = "default: NAME.report.md in this folder"
    report.add_argument("--report", type=Path, metavar="PAGE.md", help=default)
    report.add_argument("--no-report", action="store_true", help="write no file")


def run(arguments: argparse.Namespace) -> int:
    record = read_record(arguments.record)
    formulas = find_formulas(record.path, arguments.root)
    result = measure(record, formulas)
    commit = commit_of(record.path.parent)
    report = None
    if not arguments.no_report:
        from formulasheet.pendulum.report import save_report

        report = str(save_report(result, arguments.report, commit, formulas.commit))
    if arguments.json:
        places = {"sheet": str(formulas.root), "commit": commit, "report": report}
        print(json.dumps(measurement_json(result) | places, indent=2, allow_nan=False))
    else:
        if result.simulated:
            print(SIMULATED)
        places_shown = [("Formulas", str(formulas.root)), *([("Report", report)] if report else [])]
        print(aligned(terminal_rows(result) + places_shown))
        for warning in result.warnings:
            print(f"Warning: {warning}")
        print(verdict(result))
    return 0 if result.agrees else DISAGREES
