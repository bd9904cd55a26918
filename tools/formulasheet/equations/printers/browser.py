"""A tree as data for the calculator on a page, and the scripts that evaluate it."""

from collections.abc import Iterator
from typing import Any, TypeAlias, assert_never

from formulasheet.equations import tree
from formulasheet.equations.conditions import links_of
from formulasheet.equations.functions import ALL_FUNCTIONS, FUNCTIONS
from formulasheet.equations.switches import STEPPED, kinks, may_jump
from formulasheet.equations.tree import Link, Node

#: A number, a symbol's name, or a list of an operation and its operands.
TreeData: TypeAlias = "float | str | list[TreeData]"

_ITERATED = {"+": "sum", "*": "product", "@": "matrix product", "each": "each"}
#: The script that has each operation which is no function, unless every page has it.
_SCRIPTS = {
    **dict.fromkeys(["@", "array", "block", "entry", "eye", "flat", "length", "zeros"], ("arrays",)),
    **dict.fromkeys(["sum", "product"], ("series",)),
    **dict.fromkeys(["matrix product", "each"], ("series", "arrays")),
    "integral": ("quadrature",),
    "j": ("complex",),
}


def browser_functions() -> dict[str, dict[str, Any]]:
    """How the browser finds each function, and for those that a reader can type, what its parser must know."""
    rows: dict[str, dict[str, Any]] = {}
    for name, row in ALL_FUNCTIONS.items():
        rows[name] = {"spelling": row.spelling.browser, "isEntrywise": row.shape == "entrywise"}
        if name in FUNCTIONS and row.shape == "entrywise":
            rows[name] |= {
                "aliases": [name, *row.aliases],
                "arity": len(row.slopes),
                "switches": row.switches,
                "isStepped": name in STEPPED,
            }
    for name, row in ALL_FUNCTIONS.items():
        if row.typed_as in rows:
            rows[row.typed_as]["ofComplex"] = name
    return rows


def scripts_for(data: TreeData) -> Iterator[str]:
    """The name of the script that has each of its operations. A function's spelling is 'script.member'."""
    if isinstance(data, list):
        operation, *operands = data
        if row := ALL_FUNCTIONS.get(str(operation)):
            yield str(row.spelling.browser).partition(".")[0]
        yield from _SCRIPTS.get(str(operation), ())
        for operand in operands:
            yield from scripts_for(operand)


def to_data(node: Node) -> TreeData:
    return _data(node, None)


def truth_data(link: Link, variable: str | None = None) -> TreeData:
    """A relation as data. It lists the terms of the difference, whose sizes say how much of that is rounding."""
    terms = (term if sign > 0 else tree.Negative(term) for sign, term in tree.terms(link.difference))
    return [link.relation.replace("~", ""), *(_data(term, variable) for term in terms)]


def _data(node: Node, variable: str | None) -> TreeData:
    """The node as data. `variable` is that of the nearest sum or integral around it.

    A part that does not use that variable is marked, so that the browser works it out only once.
    """
    if variable and tree.children(node) and variable not in tree.unbound(node):
        return ["once", to_data(node)]

    def each(*parts: Node) -> list[TreeData]:
        return [_data(part, variable) for part in parts]

    match node:
        case tree.Number():
            return node.value
        case tree.Constant():
            return [node.name]
        case tree.Name():
            return node.name
        case tree.BoundName():
            return _bound(node.name)
        case tree.Group():
            return _data(node.inner, variable)
        case tree.Negative():
            return ["negative", *each(node.operand)]
        case tree.Binary():
            return [node.operator, *each(node.left, node.right)]
        case tree.Call():
            if ALL_FUNCTIONS[node.function].spelling.browser:
                return [node.function, *each(*node.arguments)]
        case tree.Array():
            return ["array", *each(*node.entries)]
        case tree.Entry():
            return ["entry", *each(node.array, *node.index)]
        case tree.Length():
            return ["length", *each(node.array), node.axis]
        case tree.Block():
            rows: list[TreeData] = [["list", *each(*row)] for row in node.rows]
            block: TreeData = ["block", ["list", *rows], ["list", *map(int, node.lying)]]
            return ["flat", block] if node.is_vector else block
        case tree.Filled():
            return [node.kind, *each(*node.sizes)]
        case tree.Iterated():
            body = _data(node.body, node.variable)
            return [_ITERATED[node.operator], body, _bound(node.variable), *each(*node.limits)]
        case tree.Integral():
            body, breaks = _data(node.body, node.variable), map(to_data, _kinks(node))
            return [
                "integral",
                body,
                _bound(node.variable),
                *each(*node.limits),
                int(may_jump(node)),
                *breaks,
            ]
        case tree.Evaluated():
            return _data(tree.put_in(node), variable)
        case tree.Cases():
            return _cases(node, variable)
        case tree.Applied():
            return ["apply", node.name, *each(*node.arguments)]
        case tree.Rescaled():
            return _data(tree.converted(node), variable)
        case tree.Derivative():
            pass
        case _:
            assert_never(node)
    raise tree.unsupported("the browser", node)


def _bound(variable: str) -> str:
    return f"#{variable}"  # No symbol's name has a #.


def _cases(node: tree.Cases, variable: str | None) -> TreeData:
    """Each condition and its value in turn. The condition of the "otherwise" is empty, and so always holds."""
    data: list[TreeData] = ["cases"]
    for value, chains in zip(node.values, (*node.conditions, ()), strict=False):
        truths = [truth_data(link, variable) for link in links_of(chains)]
        data += [["and", *truths], _data(value, variable)]
    return data


def _kinks(node: tree.Integral) -> list[Node]:
    """Its kinks, and each function symbol that it applies, whose own are known only once it is typed."""
    outside = tree.walk_same_scope(node.body)
    return [*kinks(node), *dict.fromkeys(part for part in outside if isinstance(part, tree.Applied))]
