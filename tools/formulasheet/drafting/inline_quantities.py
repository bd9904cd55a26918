"""Quantities inside equations that were read. A record has them as constants, and angles in radians."""

from collections.abc import Mapping
from dataclasses import replace

from formulasheet.drafting.reader.statements import Statement
from formulasheet.equations import tree
from formulasheet.equations.conditions import links_of
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Node
from formulasheet.naming import unused_name
from formulasheet.quantities.unit import Unit
from formulasheet.records.symbols import Symbol


class Constants:
    """Takes the quantities out of equations. `symbols` gains a constant for each, and `values` what was typed."""

    def __init__(self, symbols: Mapping[str, Symbol]) -> None:
        self.symbols = dict(symbols)
        self.values: dict[str, str] = {}

    def without_quantities(self, stated: Statement) -> Statement | None:
        """None for an equation that only gives a new symbol its value."""
        for link in links_of(stated.when):
            for name in link.lone_names:
                for side in link.sides:
                    self._takes_unit(name, side)
        match stated.equation:
            case tree.Equation((tree.Name(name), value), ("=",)) if not stated.when and not stated.remark:
                if name not in self.values and self._takes_unit(name, value):
                    self.values[name] = to_text(value)
                    return None
        return self.lifted(stated)

    def lifted(self, stated: Statement) -> Statement:
        """With a constant in place of each quantity."""
        return replace(stated, equation=stated.equation.map(lambda side: tree.transform(side, self._named)))

    def _takes_unit(self, name: str, side: Node) -> bool:
        """Give a symbol whose unit is not known that of the quantity beside it."""
        number, symbol = side.operand if isinstance(side, tree.Negative) else side, self.symbols[name]
        is_open = isinstance(symbol.unit, Unit) and symbol.unit.is_unknown and not symbol.of
        if not (is_open and isinstance(number, tree.Number) and number.unit):
            return False
        self.symbols[name] = replace(symbol, unit=number.unit)
        return True

    def _named(self, node: Node) -> Node:
        if not isinstance(node, tree.Number) or not node.unit:
            return node
        bare = tree.Number(float(node.text), node.text)
        if node.unit.is_degree:
            return tree.Group(tree.Binary("/", tree.Binary("*", bare, tree.PI), tree.number(180)))
        text = to_text(node)
        name = next(
            (name for name, value in self.values.items() if value == text and name.startswith("given")), None
        )
        if not name:
            name = unused_name("given", self.symbols, "_")
            self.symbols[name] = Symbol(name, node.unit, f"the {text} of the source", "")
            self.values[name] = text
        return tree.Name(name)
