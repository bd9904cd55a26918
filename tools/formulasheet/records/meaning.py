"""Text to what it means over a record's symbols: parsed, sized, and with its shapes checked."""

from collections.abc import Mapping

from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import with_complex_meaning
from formulasheet.equations.conditions import Condition
from formulasheet.equations.dimensions import Dimensions
from formulasheet.equations.parser import parse_condition, parse_equation, parse_expression
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import Shape, check_shapes
from formulasheet.equations.sizing import size_names, sized
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.unit_grids import tidied
from formulasheet.errors import SheetError
from formulasheet.quantities.mixed import MixedUnit, is_unknown, units_in
from formulasheet.quantities.unit import Unit, parse_unit
from formulasheet.records.symbols import Declared, Symbol


def read_equation(
    text: str, declared: Declared, in_units: bool = False, allows_levels: bool = False
) -> Equation:
    parameters = {name: symbol.of for name, symbol in declared.items() if symbol and symbol.of}
    equation = _understood(parse_equation(text, _vocabulary(declared), parameters), declared)
    symbols = {name: symbol for name in tree.names(equation) if (symbol := declared.get(name))}
    if len(symbols) < len(tree.names(equation)):
        return equation
    if in_units:
        return _in_units(equation, symbols)
    for name, symbol in symbols.items():
        if not allows_levels and any(unit.levels for unit in units_in(symbol.unit)):
            remedy = 'Write the equation as { is = "...", in_units = true }'
            raise SheetError(
                f"{name} is in {symbol.unit}, a logarithmic unit, which has no value in SI", remedy
            )
    return equation


def read_relations(text: str, declared: Declared) -> Condition:
    """A condition: relations that are joined by `and`."""
    return tuple(_understood(chain, declared) for chain in parse_condition(text, _vocabulary(declared)))


def read_expression(text: str, declared: Declared) -> Node:
    return _understood(Equation((parse_expression(text, _vocabulary(declared)),), ()), declared).sides[0]


def dimensions_of(symbols: Mapping[str, Symbol]) -> Dimensions:
    constants = {name: symbol.value for name, symbol in symbols.items() if symbol.value is not None}
    by_name = {name: tidied(symbol.unit.dimension) for name, symbol in symbols.items()}
    unknown = tuple(name for name, symbol in symbols.items() if is_unknown(symbol.unit))
    return Dimensions(by_name, _shapes(symbols), constants, unknown)


def units_of(equation: Equation) -> dict[str, Unit]:
    """For an equation `in_units`, the unit in which each symbol is counted. For any other it is empty."""
    rescaled = [node for node in tree.walk(equation) if isinstance(node, tree.Rescaled)]
    units = {name: node.unit for node in rescaled if node.to_si for name in equation.lone_names}
    return units | {node.operand.name: node.unit for node in rescaled if isinstance(node.operand, tree.Name)}


def _shapes(declared: Declared) -> dict[str, Shape]:
    return {name: symbol.shape for name, symbol in declared.items() if symbol and symbol.shape}


def _vocabulary(declared: Declared) -> list[str]:
    return [*declared, *sorted(size_names(_shapes(declared)) - declared.keys())]


def _understood(equation: Equation, declared: Declared) -> Equation:
    if not all(declared.get(name, True) for name in tree.names(equation)):
        return equation  # The shape of a faulty symbol is not known, and the record is refused anyway.
    shapes = _shapes(declared)
    if shapes or any(
        isinstance(node, tree.Array | tree.Filled | tree.Iterated) for node in tree.walk(equation)
    ):
        equation = sized(equation, shapes, declared)
    check_shapes(equation, shapes)
    return with_complex_meaning(
        equation, [name for name, each in declared.items() if each and each.is_complex]
    )


def _in_units(equation: Equation, symbols: Mapping[str, Symbol]) -> Equation:
    """Each symbol becomes its number in its unit. One that stands alone stays, and gives the other sides its unit."""
    units = {}
    for name, symbol in symbols.items():
        if isinstance(symbol.unit, MixedUnit) or symbol.of:
            kind = "a function" if symbol.of else "in mixed units"
            raise SheetError(
                f"{name} is {kind}, which in_units cannot count", "State the equation in any units"
            )
        if symbol.unit.is_unknown:
            raise SheetError(f"the unit of {name} is not known, so in_units cannot count it", "Give its unit")
        units[name] = symbol.unit
    for node in tree.walk(equation):
        if isinstance(node, tree.Derivative):
            raise SheetError("in_units cannot hold a derivative", "Give the derivative a symbol of its own")
        if isinstance(node, tree.Number) and node.unit:
            remedy = "Write its bare number, in the unit of the symbol beside it"
            raise SheetError(f"with in_units, the quantity '{to_text(node)}' has no place", remedy)
    numbers = {name: tree.Rescaled(tree.Name(name), unit) for name, unit in units.items()}
    lone = next((side for side in equation.sides if isinstance(tree.ungrouped(side), tree.Name)), None)
    unit = units[tree.names(lone)[0]] if lone else parse_unit("1")
    return equation.map(
        lambda side: side if side is lone else tree.Rescaled(tree.substitute(side, numbers), unit, to_si=True)
    )
