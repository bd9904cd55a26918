"""How a solved symbol moves with the others, by SymPy's derivatives. Importing this module imports SymPy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import sympy

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Binary, Call, Equation, Name, Node, children, names, with_children
from formulasheet.quantities.arrays import Floats


def _ellipk_slope(parameter: Any) -> Any:
    from scipy import special

    return np.pi / 8 * special.hyp2f1(1.5, 1.5, 2, parameter)


def _opaque(name: str, slope: Callable[[Any, Any], Any]) -> Any:
    """A function that SymPy differentiates by `slope`, which takes the call and the argument that moves."""

    def fdiff(call: Any, argindex: int = 1) -> Any:
        return slope(call, call.args[argindex - 1])

    return type(f"real_{name}", (sympy.Function,), {"fdiff": fdiff})


# SymPy's own rules for these lead to complex parts, to delta functions, or to 0/0 where the slope is finite.
_SIGN = _opaque("sign", lambda call, x: sympy.S.Zero)
_OPAQUE = {
    "sign": _SIGN,
    "abs": _opaque("abs", lambda call, x: _SIGN(x)),
    "min": _opaque("min", lambda call, x: (1 - _SIGN(2 * x - sum(call.args))) / 2),
    "max": _opaque("max", lambda call, x: (1 + _SIGN(2 * x - sum(call.args))) / 2),
    "ellipk": _opaque("ellipk", lambda call, x: sympy.Function("ellipk_slope")(x)),
}
_NUMERIC = {
    "ellipk_slope": _ellipk_slope,
    **{name: FUNCTIONS[name].numeric for name in ("erf", "erfc")},
    **{f"real_{name}": FUNCTIONS[name].numeric for name in _OPAQUE},
}


def slopes(link: Equation, symbol: str, values: Mapping[str, Floats]) -> dict[str, Floats]:
    """The derivative of `symbol` by each other symbol of a link that holds at `values`.

    By the implicit function theorem, so the link need not be solved for `symbol`.
    """
    with np.errstate(all="ignore"):
        found = _gradient(link)(*(values[name] for name in names(link)))
        partials = {name: _real(each) for name, each in zip(names(link), found, strict=True)}
        own = partials.pop(symbol)
        return {name: -partial / own for name, partial in partials.items()}


def _real(value: Any) -> Floats:
    return np.where(np.imag(value) == 0, np.real(value), np.nan).astype(np.float64)


@lru_cache(maxsize=256)
def _gradient(link: Equation) -> Callable[..., list[Any]]:
    # Neutral names, because lambdify writes them into source code, where `e` or `lambda` would mean more.
    variables = {name: sympy.Symbol(f"x{index}") for index, name in enumerate(names(link))}
    symbols: dict[str, Any] = dict(variables)

    def hidden(node: Node) -> Node:
        node = with_children(node, [hidden(child) for child in children(node)])
        if not (isinstance(node, Call) and node.function in _OPAQUE):
            return node
        key = f"#{len(symbols)}"
        symbols[key] = _OPAQUE[node.function](*(to_sympy(argument, symbols) for argument in node.arguments))
        return Name(key)

    difference = to_sympy(hidden(Binary("-", *link.members)), symbols)
    partials = [difference.diff(variable).subs(sympy.zoo, sympy.nan) for variable in variables.values()]
    gradient: Callable[..., list[Any]] = sympy.lambdify(
        list(variables.values()), partials, [_NUMERIC, "numpy"]
    )
    return gradient
