"""Which parts of an equation are complex, and what its functions mean there."""

from collections.abc import Collection

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.values import constant_value
from formulasheet.errors import SheetError

_OF_NEGATIVES = {"sqrt": "complex_sqrt", "ln": "complex_ln"}
_TAKE_A_PART = "Take its abs, re or im"


def is_complex(node: Node, complex_names: Collection[str]) -> bool:
    """Whether its value can have an imaginary part."""
    match node:
        case tree.Name() | tree.Applied():
            return node.name in complex_names
        case tree.Call(function) if function in _OF_NEGATIVES.values():
            return True
        case tree.Call(function) if ALL_FUNCTIONS[function].of_complex != "complex":
            return False
    return node == tree.IMAGINARY or any(is_complex(part, complex_names) for part in _carried(node))


def with_complex_meaning(equation: Equation, complex_names: Collection[str]) -> Equation:
    """The equation with the complex forms of `abs`, `sqrt` and `ln`, where its values may be complex.

    It raises where a complex value stands in a place that must be real, such as a limit or a side of `<`.
    """

    def meant(node: Node, may_be_complex: bool) -> Node:
        parts, carried = tree.children(node), len(_carried(node))
        if isinstance(node, tree.Call) and ALL_FUNCTIONS[node.function].of_complex != "complex":
            carried = len(parts) if ALL_FUNCTIONS[node.function].of_complex == "real" else 0
            may_be_complex = any(is_complex(part, complex_names) for part in parts)
        if isinstance(node, tree.Cases):
            for link in node.links:
                _require_ordered(link, complex_names)
        elif not isinstance(node, tree.Length | tree.Applied):
            for part in parts[carried:]:
                if is_complex(part, complex_names):
                    raise SheetError(
                        f"'{to_text(part)}' is complex, and '{to_text(node)}' needs it real", _TAKE_A_PART
                    )
        node = tree.with_children(
            node, [meant(p, may_be_complex and i < carried) for i, p in enumerate(parts)]
        )
        match node:
            case tree.Call("abs", arguments) if may_be_complex:
                return tree.Call("modulus", arguments)
            case tree.Call("sqrt" | "ln", (argument,)) if (
                may_be_complex and (constant_value(argument) or 0) <= 0
            ):
                return tree.Call(_OF_NEGATIVES[node.function], (argument,))
        return node

    if not complex_names and tree.IMAGINARY not in tree.walk(equation):
        return equation
    for link in equation.links():
        _require_ordered(link, complex_names)
    is_complex_equation = any(is_complex(side, complex_names) for side in equation.sides)
    return equation.map(lambda side: meant(side, is_complex_equation and not equation.is_bound))


def _carried(node: Node) -> tuple[Node, ...]:
    """The first children, from which its value is made. The rest are limits, indices, sizes or conditions."""
    match node:
        case tree.Entry() | tree.Iterated() | tree.Integral() | tree.Evaluated() | tree.Call("matrix_power"):
            return tree.children(node)[:1]
        case tree.Cases():
            return node.values
        case tree.Length() | tree.Filled() | tree.Applied():
            return ()
    return tree.children(node)


def _require_ordered(link: tree.Link, complex_names: Collection[str]) -> None:
    for side in link.sides:
        if link.is_bound and link.relation != "!=" and is_complex(side, complex_names):
            raise SheetError(
                f"'{to_text(side)}' is complex, so it is not {link.relation} anything", _TAKE_A_PART
            )
