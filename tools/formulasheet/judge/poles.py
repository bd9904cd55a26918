"""Poles and undefined regions inside what a record claims.

Each place where a side could have one, such as a denominator, gives a tree that is zero there. Its roots are
sought along each symbol in turn, and the side is then looked at on both sides of each root.
"""

import math
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.conditions import Condition, satisfied
from formulasheet.equations.derivative import ZERO
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.parser import apply_to_arguments
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.search import search
from formulasheet.equations.shapes import has_arrays
from formulasheet.equations.tree import Link, Node
from formulasheet.equations.values import constant_value, evaluate
from formulasheet.errors import SheetError
from formulasheet.judge.probes import Probes, claimed_span
from formulasheet.judge.results import Flaw
from formulasheet.quantities.arrays import Floats, Span
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Formula

_MOST_SYMBOLS = 4  # Of one tree, along which its roots are sought.
_MOST_ROOTS = 12
_LARGEST_DEFINITION = 500  # Operations. Definitions within definitions can double that at every step.
_NEAR, _NEARER = 1e-5, 1e-9  # Two distances from a root, as shares of its size.
_GROWTH = 1.5  # At a pole the side grows more than this between the two. Even a logarithm does.


def pole_in(formula: Formula, number: int, probes: Probes) -> Flaw | None:
    """The flaw for the first pole found. Only trees whose symbols all have a stated range are searched."""
    own = probes.of_equation(number)
    written_out = partial(tree.substitute, values=_definitions(formula, number, own.condition))
    if (condition := tuple(chain.map(written_out) for chain in own.condition)) != own.condition:
        own = Probes(formula, probes.functions, condition)
    for shown_side in formula.equations[number - 1].sides:
        side = written_out(shown_side)
        for critical in dict.fromkeys(_critical_trees(side)):
            for point, name, span in _roots(formula, critical, own):
                if trouble := _trouble(formula, side, point, name, span, own):
                    shown = (n for n in tree.names(critical) if n not in formula.constants)
                    place = ", ".join(
                        f"{n} = {PLAIN.si_value(point[n], formula.symbols[n].unit, 4)}" for n in shown
                    )
                    cause = f"{to_text(shown_side)} {trouble} {place}, inside what is claimed"
                    remedy = "Narrow the ranges, or give the equation a when that leaves this out"
                    return Flaw(
                        cause=cause, remedy=remedy, line=formula.document.line("equations", number - 1)
                    )
    return None


def _definitions(formula: Formula, number: int, condition: Condition) -> dict[str, Node]:
    """What the other equations give for each symbol that has no span of its own, in terms of those that have."""
    waiting = [
        equation.definition
        for other, equation in enumerate(formula.equations, 1)
        if other != number and formula.when(other) in ((), formula.when(number))
        if equation.definition and formula.is_scalar(equation)
    ]
    spans = {name: claimed_span(formula, name, condition) for name in formula.symbols} if waiting else {}
    bounded = {*formula.constants, *(name for name, span in spans.items() if np.isfinite(span).all())}
    found: dict[str, Node] = {}
    for _ in waiting:  # One may be given in terms of another.
        for name, side in waiting:
            if name in bounded or not bounded.issuperset(tree.names(side)):
                continue
            whole = tree.substitute(side, found)
            if not tree.is_larger_than(whole, _LARGEST_DEFINITION):
                found[name] = whole
                bounded.add(name)
    return found


def _critical_trees(side: Node) -> Iterator[Node]:
    """Trees that are zero wherever the side could have a pole, or its domain could end."""
    if tree.needs_expressions(side):
        return
    for node in tree.walk(side):
        match node:
            case tree.Binary("/", _, denominator):
                yield from _factors(denominator)
            case tree.Binary("^", base, exponent):
                power = constant_value(exponent)
                if power is None or power < 0 or power % 1:
                    yield from _factors(base)
            case tree.Call(function) if ALL_FUNCTIONS[function].edge:
                yield from _factors(apply_to_arguments(ALL_FUNCTIONS[function].edge, node))


def _factors(node: Node) -> Iterator[Node]:
    """Trees of which one is zero wherever this one is. Each crosses zero where a square would only touch it."""
    match node:
        case tree.Binary("*", left, right):
            yield from _factors(left)
            yield from _factors(right)
        case tree.Binary("/" | "^", inner, _) | tree.Group(inner) | tree.Negative(inner):
            yield from _factors(inner)
        case tree.Call(function, (inner,)) if ALL_FUNCTIONS[function].keeps_zeros:
            yield from _factors(inner)
        case _:
            yield node


def _roots(formula: Formula, critical: Node, probes: Probes) -> Iterator[tuple[dict[str, Floats], str, Span]]:
    """Points at which the tree is zero, each with the symbol along which it was found, and that one's span."""
    variables = [name for name in tree.names(critical) if name not in formula.constants]
    spans = {name: claimed_span(formula, name, probes.condition) for name in variables}
    if not spans or has_arrays(critical, formula.shapes) or _keeps_its_sign(critical, spans):
        return
    if tree.unbound(critical) or is_complex(critical, formula.complex_names):
        return
    if not all(math.isfinite(high - low) for low, high in spans.values()):
        return
    at_probes = probes.evaluate(critical)[:, 0]
    starts = np.unique([*np.argsort(np.abs(at_probes))[:4], at_probes.argmin(), at_probes.argmax()])
    starts = starts if len(variables) > 1 else starts[:1]
    values = {name: value[starts] for name, value in probes.batch.values.items()}
    for name in variables[:_MOST_SYMBOLS]:
        owners, roots = search(Link((critical, ZERO), ("=",)), name, values, len(starts), spans[name])
        for index in np.linspace(0, len(roots) - 1, min(len(roots), _MOST_ROOTS)).astype(int):
            yield (
                {**{n: value[owners[index]] for n, value in values.items()}, name: roots[index]},
                name,
                spans[name],
            )


def _keeps_its_sign(node: Node, spans: Mapping[str, Span]) -> bool:
    """Whether it is plainly never negative, and zero only at the end of a range. That spares most searches."""
    match node:
        case tree.Name(name):
            return name in spans and spans[name][0] >= 0
        case tree.Binary("+" | "*" | "/", left, right):
            return _keeps_its_sign(left, spans) and _keeps_its_sign(right, spans)
        case tree.Binary("^", inner, _) | tree.Group(inner):
            return _keeps_its_sign(inner, spans)
    return isinstance(node, tree.Number) or node == tree.PI


def _trouble(
    formula: Formula, side: Node, point: Mapping[str, Floats], name: str, span: Span, probes: Probes
) -> str:
    """What is wrong with the side beside this root, as words that a place completes; empty if nothing is."""
    from formulasheet.equations.precise import precise_value

    root, width = float(point[name]), span[1] - span[0]
    size = min(abs(root), width) if abs(root) > _NEARER * width else width

    def is_claimed(value: float) -> bool:
        return span[0] <= value <= span[1] and bool(
            satisfied(probes.condition, {**point, name: value}, formula.ranks)
        )

    def magnitude(value: float) -> float:
        at = {other: point[other] for other in tree.names(side)}
        try:
            return float(np.abs(precise_value(side, {**at, name: value})).max())
        except SheetError:  # It holds what has no form in higher precision.
            return float(np.abs(evaluate(side, {**at, name: value}, formula.ranks)).max())

    if formula.symbols[name].integer:
        neighbours = [math.floor(root + _NEARER), math.ceil(root - _NEARER)]
        inside = [value for value in neighbours if span[0] < value < span[1] and is_claimed(value)]
        return "is undefined at or beside" if any(math.isnan(magnitude(value)) for value in inside) else ""
    near = {sign: root + sign * _NEAR * size for sign in (1, -1)}
    if not all(map(is_claimed, near.values())):
        return ""  # It lies on the edge of the claim.
    sizes = {sign: magnitude(value) for sign, value in near.items()}
    if sum(map(math.isnan, sizes.values())) == 1:
        return "is undefined on one side of"
    grows = (magnitude(root + sign * _NEARER * size) > _GROWTH * sizes[sign] for sign in near)
    return "has a pole at" if any(grows) else ""
