"""The second mark in words. The terminal, the pages and the PDF each set its symbols in their own way."""

from typing import TypeAlias

from formulasheet.judge.results import Fitted, FormulaResult, LawResult, resolution_text, rounded_up
from formulasheet.quantities.formatting import Notation
from formulasheet.quantities.unit import Unit, declared_unit
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

Phrase: TypeAlias = list[str | Symbol]
_SPANS_SHOWN = 4


def second_marks(formula: Formula, result: FormulaResult, notation: Notation) -> list[Phrase]:
    """For each measurement that validates, what follows 'measured:'. It is of the first law that earns the mark."""
    measurements = (check.measurement for check in result.checks if check.measurement and result.validated)
    laws = (next((law for law in each.laws if not law.withheld), None) for each in measurements)
    number = ", in equation ({})" if len(formula.equations) > 1 else ""
    return [[*agreement(formula, law, notation), number.format(law.link.equation)] for law in laws if law]


def agreement(formula: Formula, law: LawResult, notation: Notation) -> Phrase:
    """Such as 'within 0.07 % from 15° to 89°, T_0 fitted'."""
    if law.residual_is_share:
        within = resolution_text(law.largest_residual, notation)
    else:
        within = margin_text(law.largest_residual, unit_of_sides(formula, law), notation)
    phrase: Phrase = [f"within {within}"]
    for place, (name, span) in enumerate(list(law.spans.items())[:_SPANS_SHOWN]):
        symbol = formula.symbols[name]
        if len(law.spans) > 1:
            phrase += [", " if place else " for ", symbol]
        phrase.append(f" {notation.span(span, symbol.unit, 2)}")
    for place, name in enumerate(law.fitted):
        phrase += [" and " if 0 < place == len(law.fitted) - 1 else ", ", formula.symbols[name]]
    return [*phrase, " fitted" if law.fitted else ", nothing fitted"]


def margin_text(amount: float, unit: Unit | None, notation: Notation) -> str:
    """An amount in SI, shown in this unit; or with none, a share. It is rounded up."""
    if not amount:
        return "0"
    if unit is None:
        return notation.share(rounded_up(amount, 2))
    return notation.value(rounded_up(amount / unit.scale, 2), unit=unit)


def fitted_text(symbol: Symbol, fitted: Fitted, notation: Notation) -> str:
    """A fitted value with its uncertainty, in the symbol's unit."""
    return notation.measurement(symbol.unit.from_si(fitted.value), fitted.u / symbol.unit.scale, symbol.unit)


def unit_of_sides(formula: Formula, law: LawResult) -> Unit:
    """The unit of a symbol that is a side by itself, or else SI. A difference of temperatures is in K."""
    lone = (formula.symbols.get(text) for text in (law.link.left_text, law.link.right_text))
    units = (symbol.unit for symbol in lone if symbol)
    plain = (unit for unit in units if isinstance(unit, Unit) and not unit.offset)
    return next(plain, None) or declared_unit(law.link.unit or "1")
