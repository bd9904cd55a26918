"""A tree as text that parses to the same equation."""

from __future__ import annotations

from formulasheet.equations.tree import (
    ATOM,
    POWER,
    PRODUCT,
    SIGN,
    Array,
    Binary,
    Call,
    Derivative,
    Equation,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Pi,
    binding,
)


def to_text(node: Node | Equation) -> str:
    match node:
        case Equation(members, relations):
            rest = (
                f" {relation} {to_text(member)}"
                for relation, member in zip(relations, members[1:], strict=True)
            )
            return to_text(members[0]) + "".join(rest)
        case Number(_, text, unit):
            return f"{text} {unit}" if unit and unit.factors else text
        case Pi():
            return "pi"
        case Name(name):
            return name
        case Group(inner):
            return f"({to_text(inner)})"
        case Negative(operand):
            return f"-{_held(operand, POWER)}"
        case Binary("^", base, exponent):
            return f"{_held(base, ATOM)}^{_held(exponent, SIGN)}"
        case Binary(operator, left, right):
            return f"{_held(left, binding(node))} {operator} {_held(right, min(binding(node), PRODUCT) + 1)}"
        case Call(function, arguments):
            return f"{function}({', '.join(map(to_text, arguments))})"
        case Derivative(kind, operand, variable, order):
            return f"{kind}({to_text(operand)}, {variable}{f', {order}' if order > 1 else ''})"
        case Array(entries):
            return f"[{', '.join(map(to_text, entries))}]"


def _held(node: Node, needed: int) -> str:
    return to_text(node) if binding(node) >= needed else f"({to_text(node)})"
