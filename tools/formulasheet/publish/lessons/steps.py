"""One step of a calculation in LaTeX: in symbols, and then with the numbers put in."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from formulasheet.calculate.result import Step
from formulasheet.equations import tree
from formulasheet.equations.printers.latex import RELATIONS, latex
from formulasheet.equations.printers.typeset import Typeset
from formulasheet.equations.tree import Link, Node
from formulasheet.equations.values import evaluate
from formulasheet.publish.amounts import typeset_amount
from formulasheet.publish.reading_aids import is_only_an_angle
from formulasheet.quantities.arrays import Value
from formulasheet.quantities.formatting import Rounded, to_at_most, to_digits
from formulasheet.quantities.mixed import AnyUnit, MixedUnit
from formulasheet.quantities.unit import Unit, coherent_relative
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of

_SHOWN_DIGITS = 4
_INPUT_DIGITS = 6


def to_telling_digits(value: float, digits: int) -> Rounded:
    """So many digits, with zeros at the end only where they tell of rounding: 0.168, but 0.2000 for 0.20002."""
    short = to_at_most(value, digits)
    return short if math.isclose(float(short), value, rel_tol=1e-13) else to_digits(value, digits)


def to_shown_digits(value: float) -> Rounded:
    """A few digits, but all those of a count."""
    is_count = float(value).is_integer() and abs(value) < 1e6
    return to_at_most(value) if is_count else to_telling_digits(value, _SHOWN_DIGITS)


def step_lines(formula: Formula, step: Step, relation: str) -> Iterator[list[str]]:
    """The link if it had to be rearranged, then `x = symbols = numbers = `, without the answer."""
    with_numbers = _Filling(formula, step).latex

    def link(typeset: Callable[[Node], str]) -> list[str]:
        return [typeset(step.link.left), f"{{}} {RELATIONS[step.link.relation]} {typeset(step.link.right)}"]

    opening = f"{formula.symbols[step.symbol].latex} {RELATIONS[relation]} "
    expression = step.expression
    if expression is None:
        yield from (link(formula.latex), link(with_numbers), [opening])
        return
    if step.symbol not in step.link.lone_names:
        yield link(formula.latex)
        if formula.shapes.keys().isdisjoint(tree.names(expression)):
            expression = _one_fraction(expression)
    yield [opening + formula.latex(expression), "{} = " + with_numbers(expression), "{} = "]


def answer_latex(formula: Formula, name: str, si: Value, link: Link | None) -> str:
    """The value that a step with this link ends in."""
    unit = formula.symbols[name].unit
    if not (link and units_of(link)):
        unit = _calculable(unit)
    return _amount(unit.from_si(np.asarray(si)), unit).latex


@dataclass(frozen=True)
class _Filling:
    """Puts a step's inputs into a tree. An index or a variable of integration stays, whatever its name."""

    formula: Formula
    step: Step

    def latex(self, root: Node) -> str:
        """A mean that is all of the tree shows its entries, as its value would only repeat the answer."""
        is_mean = isinstance(root, tree.Call) and root.function == "mean"
        return latex(
            root,
            self.formula.typeset_symbols,
            lambda node: None if is_mean and node == root else self.known(node),
        )

    def known(self, node: Node) -> Typeset | None:
        inputs = self.step.inputs
        match node:
            case tree.Name(name) if name in inputs:
                return self.shown(name, inputs[name], self.formula.symbols[name].unit)
            case tree.Length(tree.Name(name), axis) if name in inputs:
                return _amount(np.shape(inputs[name])[axis], None)
            case tree.Length() if node.name in inputs and node.name in self.formula.lengths:
                return _amount(inputs[node.name], None)
            case tree.Call("mean", (tree.Name(name),)) if name in inputs:
                unit = self.formula.symbols[name].unit
                return self.shown(name, self.value(node), unit) if isinstance(unit, Unit) else None
            case tree.Entry(tree.Name(name)) if name in inputs:
                return self.entry(node, name)
        return None

    def entry(self, node: tree.Entry, name: str) -> Typeset | None:
        """The entry itself; or while its index runs, the array with that index on it."""
        si, unit = np.asarray(self.step.inputs[name]), self.formula.symbols[name].unit
        if not tree.unbound(node) and self.step.inputs.keys() >= set(tree.names(node)):
            place = (round(float(self.value(index))) - 1 for index in node.index)
            value = self.value(node)
            if not np.isnan(
                value
            ).any():  # A case that does not apply may ask for an entry that is not there.
                return self.shown(name, value, unit.at(*place) if isinstance(unit, MixedUnit) else unit)
        is_lying = si.ndim == 1  # A column would make the whole line as tall as it is.
        if is_lying and isinstance(unit, MixedUnit):
            unit = MixedUnit.of(unit.entries[None])
        array = self.shown(name, si[None] if is_lying else si, unit).latex
        grid, end, suffix = array.rpartition(r"\end{bmatrix}")
        index = ",".join(
            latex(tree.ungrouped(part), self.formula.typeset_symbols, self.known) for part in node.index
        )
        return Typeset(f"{grid}{end}_{{{index}}}{suffix}", takes_power=not suffix)

    def value(self, node: Node) -> Value:
        return evaluate(node, self.step.inputs, self.formula.ranks)

    def shown(self, name: str, si: Value, unit: AnyUnit) -> Typeset:
        """An equation `in_units` takes the bare number in the declared unit."""
        if units_of(self.step.link):
            return _amount(unit.from_si(np.asarray(si)), None)
        unit = _calculable(unit, degrees=is_only_an_angle(name, self.step.link))
        return _amount(unit.from_si(np.asarray(si)), unit)


def _amount(value: Value, unit: AnyUnit | None) -> Typeset:
    rounded = to_shown_digits if np.ndim(value) else partial(to_telling_digits, digits=_INPUT_DIGITS)
    return typeset_amount(value, unit, rounded)


def _calculable(unit: AnyUnit, degrees: bool = False) -> AnyUnit:
    """The unit in which a value can stand in an equation: K for °C, rad/s for rpm, and rad for ° unless `degrees`."""
    if isinstance(unit, MixedUnit):
        return MixedUnit.of(unit.each(partial(_calculable, degrees=degrees)))
    hides_a_factor = unit.angle and not (degrees and unit.is_degree)
    return coherent_relative(unit) if unit.offset or hides_a_factor else unit


def _one_fraction(node: Node) -> Node:
    """Gather the divisors below one bar. Rearranging divides by one at a time, which makes a tower of fractions."""
    above, below = _factors(node)
    if not below:
        return tree.with_children(node, [_one_fraction(child) for child in tree.children(node)])
    for shared in list(above):
        if shared in below and len(above) > 1:
            above.remove(shared)
            below.remove(shared)
    return tree.Binary("/", _product(above), _product(below)) if below else _product(above)


def _product(factors: list[Node]) -> Node:
    return reduce(partial(tree.Binary, "*"), map(_one_fraction, factors))


def _factors(node: Node) -> tuple[list[Node], list[Node]]:
    """The factors above the bar, and those below."""
    match tree.ungrouped(node):
        case tree.Binary("*" | "/" as operator, left, right):
            (above, below), other = _factors(left), _factors(right)
            up, down = other if operator == "*" else other[::-1]
            return above + up, down + below
    return [tree.ungrouped(node)], []
