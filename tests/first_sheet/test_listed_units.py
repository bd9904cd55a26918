"""Whoever takes the numbers of a table of symbols to a pocket calculator gets the right answer."""

import re

import numpy as np
import pytest

from formulasheet.equations import tree
from formulasheet.equations.values import evaluate
from formulasheet.publish.templating import render, template_of
from formulasheet.quantities.mixed import parse_any_unit
from page_text import without_tags

TABLE = template_of('{% import "symbol-list.html" as symbols %}{{ symbols.table(formula) }}')
NUMBER = r"-?\d[\d.]*(?:e-?\d+)?"


@pytest.fixture
def formulas(our_sheet):
    return our_sheet.formulas.values()


def text_of(markup):
    return without_tags(markup).replace("−", "-")


def numbers_in(cell, like):
    """As many of a cell's first numbers as `like` has, in its shape."""
    text = re.sub(r"\s*×\s*10", "e", text_of(re.sub("</mtd>", ",", cell)))
    if np.iscomplexobj(like):
        found = re.findall(rf"{NUMBER}(?:[+-]{NUMBER}j)?", "".join(text.split()))
        return np.reshape([complex(each) for each in found[: np.size(like)]], np.shape(like))
    return np.reshape([float(each) for each in re.findall(NUMBER, text)[: np.size(like)]], np.shape(like))


def as_listed(formula):
    """The unit of each symbol and the number of each example and constant, read from the table's HTML."""
    page = render(TABLE, formula=formula)
    rows = re.findall("<tr><td>.*?</tr>", page, re.DOTALL)
    units, numbers = {}, {}
    for (name, symbol), row in zip(formula.symbols.items(), rows, strict=True):
        _, meaning, unit, *others = re.findall("<td[^>]*>(.*?)</td>", row, re.DOTALL)
        if unit == "see below":
            assert symbol.unit.is_coherent, "this test cannot read a converted grid"
            units[name] = symbol.unit
        else:
            units[name] = parse_any_unit(re.sub("pure number, not .*", "1", text_of(unit)))
        if symbol.value is not None:
            numbers[name] = numbers_in(meaning.partition("<b")[2].partition(">")[2], symbol.value)
        elif symbol.example is not None:
            numbers[name] = numbers_in(others[0], symbol.example)
    return units, numbers


def as_printed(side):
    """A side with none of the conversions that the engine makes unseen."""
    return tree.transform(side, lambda node: node.operand if isinstance(node, tree.Rescaled) else node)


def true_values(formula):
    """The examples and constants in SI, what the equations define from them, and some value for any other scalar."""
    symbols = formula.symbols.items()
    point = {name: each.example for name, each in symbols if each.example is not None} | formula.constants
    for count, ((array, axis), *_) in formula.lengths.items():
        if array in point:
            point[count] = np.shape(point[array])[axis]
    for equation in [*formula.equations] * len(formula.equations):
        for side in filter(lambda side: can_be_worked_out(side, point), equation.sides):
            for name in equation.lone_names:
                point.setdefault(name, evaluate(side, point, formula.ranks))
    return {name: 0.7 for name, each in symbols if not each.shape} | point


def can_be_worked_out(side, point):
    has_no_value = any(isinstance(node, tree.Derivative | tree.Applied) for node in tree.walk(side))
    return not has_no_value and point.keys() >= set(tree.names(side))


def test_each_listed_number_in_its_listed_unit_is_the_records_value(formulas):
    for formula in formulas:
        units, numbers = as_listed(formula)
        truth = true_values(formula)
        for name, number in numbers.items():
            assert units[name].to_si(number) == pytest.approx(truth[name], rel=1e-6, abs=0), (
                formula.id,
                name,
            )


def test_the_listed_numbers_give_the_right_answer_in_the_equations_as_printed(formulas):
    untried = {each.id for each in formulas if any(s.example is not None for s in each.symbols.values())}
    for formula in formulas:
        units, numbers = as_listed(formula)
        truth = true_values(formula)
        typed = {name: units[name].from_si(value) for name, value in truth.items()} | numbers
        for equation in formula.equations:
            for side in equation.sides:
                if isinstance(side, tree.Name) or not can_be_worked_out(side, truth):
                    continue
                answer = evaluate(as_printed(side), typed, formula.ranks)
                for name in equation.lone_names[:1]:
                    answer = units[name].to_si(answer)
                right = evaluate(side, truth, formula.ranks)
                if np.isnan(right).any():  # A value that was made up lies outside the formula's domain.
                    continue
                size = max(np.max(abs(evaluate(term, truth, formula.ranks))) for _, term in tree.terms(side))
                assert answer == pytest.approx(right, abs=1e-5 * size), formula.id
                untried.discard(formula.id)
    # A derivative is nothing for a pocket calculator.
    assert [
        f.id for f in formulas if f.id in untried and not all(map(tree.has_derivative, f.equations))
    ] == []
