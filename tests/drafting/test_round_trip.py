"""An equation that is typeset and read back has the values that it had."""

from dataclasses import replace

import numpy as np

import random_equations
from formulasheet.drafting.reader.scope import Vocabulary
from formulasheet.drafting.reader.transcripts import transcribe
from formulasheet.equations import tree
from formulasheet.equations.printers.latex import latex
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.printers.typeset_symbols import TypesetSymbols
from formulasheet.equations.symbol_names import symbol_latex
from formulasheet.equations.values import evaluate
from formulasheet.records.meaning import read_equation, units_of

SIZES = {"n": 4, "m": 2, "N": 5}


def read_back(formula, equation):
    """Through the LaTeX of the site and the text of a record, with the record's symbols declared."""
    transcript = transcribe([formula.latex(equation)], Vocabulary(formula.symbols, is_complete=True))
    (line,) = transcript.lines
    assert not line.obstacle and not transcript.new, (line.latex, line.obstacle)
    (statement,) = line.stated
    if formula.is_definition:  # Its quantity is no text that a record could hold.
        return statement.equation
    return read_equation(to_text(statement.equation), formula.symbols, bool(units_of(equation)))


def values_for(formula, generator):
    """Small and positive, so that most sides are defined. A matrix is near the identity."""

    def value(symbol):
        shape = [SIZES.get(size, 3) if isinstance(size, str) else size for size in symbol.shape]
        if symbol.integer or symbol.name in formula.lengths:
            return np.full(shape, SIZES.get(symbol.name, 3), float)
        found = generator.uniform(0.2, 0.9, shape)
        found = found + np.eye(*shape) if len(shape) == 2 else found
        return found * (1 + 0.5j) if symbol.is_complex else found

    return {name: value(symbol) for name, symbol in formula.symbols.items()}


def test_every_equation_of_our_sheets(our_sheet):
    generator, compared = np.random.default_rng(0), 0
    for formula in our_sheet.formulas.values():
        for equation in formula.equations:
            again = read_back(formula, equation)
            assert again.relations == equation.relations
            for side, other in zip(equation.sides, again.sides, strict=True):
                if tree.without_groups(side) == tree.without_groups(other):
                    continue  # The same tree has the same values.
                assert not tree.has_derivative(side), (formula.id, to_text(side), to_text(other))
                for _ in range(50):
                    values = values_for(formula, generator)
                    wanted, got = (evaluate(each, values, formula.ranks) for each in (side, other))
                    if np.isfinite(wanted).all():
                        break
                assert np.isfinite(wanted).all(), (formula.id, to_text(side))
                # Only the order of a product's factors may differ, which costs a few roundings.
                assert np.abs(got - wanted).max() <= 1e-13 * np.abs(wanted).max(), (
                    formula.id,
                    to_text(other),
                )
                compared += 1
    assert compared


def test_random_equations_in_the_whole_language(tmp_path):
    for drawn, formula in random_equations.with_formulas(tmp_path):
        again = read_back(formula, formula.equations[0]).sides[1]
        plain = tree.substitute(again, random_equations.FUNCTION_TREES)
        value = evaluate(plain, random_equations.VALUES, random_equations.RANKS)
        assert np.abs(value - drawn.value).max() <= drawn.allowance(1e-11), (drawn.text, to_text(again))


def test_random_equations_over_awkward_names():
    symbols = {name: random_equations.SYMBOLS[name] for name in random_equations.POINT}
    shown = {name: replace(symbol, latex=symbol_latex(name)) for name, symbol in symbols.items()}
    signs = TypesetSymbols({name: symbol.latex for name, symbol in shown.items()})
    for text, node in random_equations.expressions(300).items():
        typeset = latex(tree.Equation((tree.number(0), node), ("=",)), signs)
        (statement,) = transcribe([typeset], Vocabulary(shown, is_complete=True)).stated
        wanted, got = (evaluate(each, random_equations.POINT) for each in (node, statement.equation.sides[1]))
        assert abs(got - wanted) <= random_equations.rounding_error(node, random_equations.POINT), text
