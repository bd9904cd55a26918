"""`formulasheet eval --table`: calculate every row of a table."""

import argparse
from collections.abc import Mapping

from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import symbol_named
from formulasheet.calculate.rows import RowQuestion
from formulasheet.calculate.solver import Solver
from formulasheet.calculate.table_report import TableReport
from formulasheet.calculate.tested import TestedSpans
from formulasheet.calculate.unit_warnings import spelling_warnings
from formulasheet.cli import UNUSABLE_INPUT, streams
from formulasheet.errors import Problem, SheetError, located
from formulasheet.quantities.unit import Unit
from formulasheet.records.formula import Formula
from formulasheet.tables.input_rows import read_input_table
from formulasheet.tables.parts import PartChoice

_FOR_ONE_CALCULATION = (
    "json rectangular triangular arcsine student dof readings correlation monte_carlo draws"
)


def run_on_table(
    formula: Formula, shared: Mapping[str, Input], tested: TestedSpans, arguments: argparse.Namespace
) -> int:
    for option in _FOR_ONE_CALCULATION.split():
        if getattr(arguments, option):
            cause = f"--{option.replace('_', '-')} does not apply to a table"
            raise SheetError(
                cause, "Leave it out: a table gives CSV, with first-order standard uncertainties"
            )
    file = str(arguments.table)
    solver = Solver.of(formula, tested).with_inputs(shared).only(arguments.equation)
    sought = arguments.symbol and symbol_named(formula, arguments.symbol).name
    names = {
        name: symbol.unit if isinstance(symbol.unit, Unit) and not symbol.shape else None
        for name, symbol in formula.symbols.items()
    }
    table = read_input_table(
        arguments.table, names, PartChoice(arguments.worksheet, "--worksheet NAME"), sought, formula.constants
    )
    header_line = table.rows[0].line
    with located(file, header_line):
        if not any(row.values is not None or row.fault for row in table.rows):
            raise SheetError("the header has no rows of numbers", "Put the values below it")
        question = RowQuestion.of(solver, sought, table.symbols, shared, arguments.unit, arguments.within)
    for name, unit in table.stated.items():
        doubts = spelling_warnings(formula.symbols[name], f"1 {unit}")
        table.notices.extend(Problem(doubt, "", file, header_line) for doubt in doubts)
    report = TableReport(file, table, question)
    streams.write_as_utf8(report.as_csv())
    for message in report.messages():
        streams.tell(message)
    return UNUSABLE_INPUT if report.faults else 0
