"""Why a link has no value."""

from collections.abc import Mapping

import numpy as np

from formulasheet.calculate.cancellation import lost_sums
from formulasheet.calculate.plan import Move
from formulasheet.calculate.rearranging import REAL_ENOUGH
from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Link
from formulasheet.equations.values import evaluate, why_undefined
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Formula


def inner_fault(formula: Formula, link: Link, values: Mapping[str, Floats]) -> str:
    """What is wrong with a sum, an integral, an index or a list of cases that these values settle, if anything."""

    def is_settled(node: tree.Node) -> bool:
        return values.keys() >= set(tree.names(node)) and not tree.unbound(node)

    for part in filter(is_settled, tree.walk(link, into=lambda node: not is_settled(node))):
        is_undefined = np.isnan(evaluate(part, values, formula.ranks)).any()
        if is_undefined and (why := why_undefined(part, values, formula.ranks)):
            return why
        for node, lost in lost_sums(Link((part, tree.number(0)), ("=",)), values, formula.ranks):
            if lost.any():
                return f"the terms of '{to_text(node)}' cancel, and leave little but their rounding"
    return ""


def no_value(formula: Formula, move: Move, values: Mapping[str, Floats], where: str) -> SheetError | None:
    """The error for one point, if a part of the link is at fault there, or a real symbol would be complex."""
    if fault := inner_fault(formula, move.link, values):
        return SheetError(f"{move.symbol} has no value{where}: {fault}", "Check the inputs and their units")
    if not move.is_complex or move.symbol in formula.complex_names or not move.branches:
        return None
    expression = move.branches[0].expression
    if not move.is_direct and isinstance(expression, tree.Call) and expression.function == "re":
        expression = expression.arguments[0]
    value = evaluate(expression, values, formula.ranks)
    if not is_complex(expression, formula.complex_names) or not np.isfinite(value).all():
        return None
    if not np.any(np.abs(value.imag) > REAL_ENOUGH * np.abs(value)):
        return None
    shown = PLAIN.si_value(value, formula.symbols[move.symbol].unit)
    cause = f"{move.symbol} is real, but {to_text(move.link)} makes it {shown}{where}"
    return SheetError(cause, f"Check the inputs, or declare {move.symbol} with complex = true")
