"""`formulasheet eval`: calculate with a formula."""

import argparse
import json
import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from formulasheet.calculate.answer import answer, as_json, as_text
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import (
    entry_named,
    from_repeats,
    read_inputs,
    reshaped,
    symbol_named,
)
from formulasheet.calculate.unfinished import failure_warnings
from formulasheet.cli import add_root
from formulasheet.errors import SheetError, about
from formulasheet.loading.alone import load_alone
from formulasheet.loading.layout import sheet_root
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.formula import Formula
from formulasheet.running.known_units import known_units
from formulasheet.uncertainty.distributions import SHAPES, Distribution, Normal, Student
from formulasheet.verification.last_run import last_run

_BOUNDED = ("rectangular", "triangular", "arcsine")
_BETWEEN_NAMES = re.compile(r",(?![^\[]*\])")  # Not the comma of R[2, 1].


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'Example: formulasheet eval F6.07 I="58.208 ± 0.2 kg cm^2" k=0.344331'
    add = parser.add_argument
    add("id", metavar="ID")
    examples = (
        "like 0.168, '168 mm', '168 +- 0.5 mm', '[1, 2] +- 0.1 mm', '3+4j ohm' or, for a function, '-k * x'"
    )
    add("inputs", nargs="*", metavar="NAME=VALUE", help=examples)
    wanted = "the symbol to find (default: all that the inputs determine)"
    add("--for", dest="symbol", metavar="NAME", help=wanted)
    add("--within", nargs=2, metavar=("LOW", "HIGH"), help="where to look for it (default: its range)")
    add("--equation", type=int, metavar="N", help="use only this equation, counted from 1")
    add("--unit", help="show the result in this unit")
    add_root(parser)
    add("--json", action="store_true", help="print JSON")

    table = "calculate every row of this CSV file or workbook, and print CSV"
    add("--table", type=Path, metavar="FILE", help=table)
    add("--worksheet", metavar="NAME", help="the worksheet, or the file in a zip, that holds the table")
    # These were abbreviations before the two options above began with the same letters.
    add("--t", dest="triangular", action="append", default=[], help=argparse.SUPPRESS)
    add("--w", dest="within", nargs=2, help=argparse.SUPPRESS)

    def repeatable(flag: str, metavar: str, summary: str) -> None:
        group.add_argument(flag, action="append", default=[], metavar=metavar, help=summary)

    group = parser.add_argument_group("inputs (each option may be repeated)")
    for shape in _BOUNDED:
        repeatable(f"--{shape}", "NAMES", f"these inputs are {shape}, and their ± is the half-width")
    repeatable("--student", "NAME=DOF", "this input is Student's t, scaled by its ±")
    repeatable("--dof", "NAME=DOF", "the degrees of freedom of this input's uncertainty")
    repeatable("--readings", "NAMES", "these lists are repeated readings, taken together")
    repeatable(
        "--correlation", "A,B=R", "the correlation coefficient of two inputs, or of entries such as x[2]"
    )

    add = parser.add_argument_group("propagation").add_argument
    add("--monte-carlo", action="store_true", help="report Monte Carlo's result, in place of first order's")
    add("--draws", type=float, metavar="N", help="how many draws to make; 0 for no Monte Carlo at all")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the draws (default: 0)")
    add("--coverage", default="0.95", metavar="P", help="the probability within an interval (default: 0.95)")


def run(arguments: argparse.Namespace) -> int:
    root = sheet_root(arguments.root)
    with known_units(root):
        return _calculate(root, arguments)


def _calculate(root: Path, arguments: argparse.Namespace) -> int:
    formula = load_alone(root, arguments.id)
    given = dict(_assignments(arguments.inputs, "NAME=VALUE"))
    verified = last_run(root)
    tested = verified.tested(formula)
    failures = _failure_warnings(root, formula) if verified.has_failed(formula.id) else []
    for warning in failures:
        print(f"Warning: {warning}.", file=sys.stderr)
    if arguments.table:
        from formulasheet.cli.eval_table import run_on_table

        return run_on_table(formula, read_inputs(formula, given), tested, arguments)
    if arguments.worksheet is not None:
        raise SheetError("--worksheet is about a table", "Name its file with --table FILE")
    inputs, correlations = _described(formula, read_inputs(formula, given), arguments)
    found = answer(
        formula,
        arguments.symbol,
        inputs,
        arguments.equation,
        tested,
        unit=arguments.unit,
        within=arguments.within,
        correlations=correlations,
        method="monte-carlo" if arguments.monte_carlo else "first-order",
        coverage=_number(arguments.coverage, "--coverage"),
        draws=arguments.draws,
        seed=arguments.seed,
    )
    results = tuple(replace(result, warnings=(*failures, *result.warnings)) for result in found.results)
    found = replace(found, results=results)
    print(json.dumps(as_json(found), indent=2) if arguments.json else as_text(found), flush=True)
    for warning in found.warnings:
        print(f"Warning: {warning}.", file=sys.stderr)
    return 0


def _failure_warnings(root: Path, formula: Formula) -> list[str]:
    """Whether the failure still stands depends on the checks and the premises, so the whole sheet is read."""
    from formulasheet.loading.sheet import load_for
    from formulasheet.verification.freshness import current_statuses

    sheet = load_for(root, [formula.id])
    return failure_warnings(formula, current_statuses(sheet).get(formula.id))


def _assignments(words: Sequence[str], form: str) -> Iterator[tuple[str, str]]:
    seen = set()
    for word in words:
        name, equals, value = (part.strip() for part in " ".join(word.splitlines()).partition("="))
        if not (name and equals and value):
            remedy = 'Quote a value with spaces, as in d="168 mm"'
            raise SheetError(f"{word!r} is not of the form {form}", remedy)
        if name in seen:
            raise SheetError(f"{name} is given twice", "Give it once")
        seen.add(name)
        yield name, value


def _number(text: str, flag: str) -> float:
    with about(flag):
        return read_quantity(text, parse_unit("1"))


def _described(
    formula: Formula, inputs: dict[str, Input], arguments: argparse.Namespace
) -> tuple[dict[str, Input], dict[tuple[str, ...], float]]:
    """The inputs and their correlations, as the options describe them."""

    def named(text: str) -> list[str]:
        if "[" in text:
            remedy = "Name the whole symbol; only --correlation takes entries"
            raise SheetError(f"an option names an entry, in '{text}'", remedy)
        found = [symbol_named(formula, name.strip()).name for name in text.split(",")]
        if absent := [name for name in found if name not in inputs]:
            raise SheetError(f"an option names {absent[0]}, which has no value", f"Give {absent[0]}=VALUE")
        return found

    def entries(text: str) -> tuple[str, ...]:
        found = [entry_named(formula, inputs, part.strip()) for part in _BETWEEN_NAMES.split(text)]
        return tuple(label for name, _, label in found if named(name))

    def numbered(flag: str, form: str) -> list[tuple[list[str], float]]:
        pairs = _assignments(getattr(arguments, flag), form)
        return [(named(names), _number(value, f"--{flag}")) for names, value in pairs]

    students = [(name, dof) for names, dof in numbered("student", "NAME=DOF") for name in names]
    dofs = [(name, dof) for names, dof in numbered("dof", "NAME=DOF") for name in names]
    bounded = [(text, SHAPES[shape]) for shape in _BOUNDED for text in getattr(arguments, shape)]
    shapes = [(name, shape) for text, shape in bounded for name in named(text)]
    together = [named(text) for text in arguments.readings]
    # --student and --readings set both an input's shape and its degrees of freedom. Each may be set once.
    both = [name for name, _ in students] + [name for names in together for name in names]
    for described in (both + [name for name, _ in shapes], both + [name for name, _ in dofs]):
        if twice := [name for name in described if described.count(name) > 1]:
            raise SheetError(f"two options describe {twice[0]}", "Give one of them")
    shape_of: dict[str, type[Distribution]] = {name: Normal for name, _ in dofs}
    shape_of |= shapes + [(name, Student) for name, _ in students]
    for name, shape in shape_of.items():
        with about(name):
            inputs[name] = reshaped(inputs[name], shape, dict(dofs + students).get(name, math.inf))
    stated = list(_assignments(arguments.correlation, "A,B=R"))
    correlations = {entries(text): _number(r, "--correlation") for text, r in stated}
    if len(correlations) < len(stated):
        raise SheetError("two options give the same correlation", "Give one of them")
    for names in together:
        means, found = from_repeats(formula, {name: inputs[name] for name in names})
        if any(pair in correlations or pair[::-1] in correlations for pair in found):
            raise SheetError("readings taken together give their own correlation", "Leave out --correlation")
        inputs |= means
        correlations |= found.items()
    return inputs, correlations
