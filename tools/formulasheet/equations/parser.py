"""Text to tree, by recursive descent. Nothing that an author types is ever run as code."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from functools import cache
from typing import Literal, cast, get_args

from formulasheet import limits
from formulasheet.equations.functions import ALL_FUNCTIONS, FUNCTIONS, Function
from formulasheet.equations.spelling import find_name, spelled_out
from formulasheet.equations.tokens import Token, tokenize
from formulasheet.equations.tree import (
    Array,
    Binary,
    Bound,
    Call,
    Derivative,
    Equation,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Operator,
    Pi,
    Relation,
    children,
    negated,
    substitute,
    transform,
    walk,
    without_groups,
)
from formulasheet.equations.values import constant_value
from formulasheet.errors import Problem, SheetError, suggest
from formulasheet.quantities.formatting import counted

_RELATIONS = get_args(Relation)
_DERIVATIVES = ("diff", "partial")
_BOUND_IN_RULES = ("x", "y", "dx", "dy")


def parse_equation(text: str, symbols: Collection[str]) -> Equation:
    """Parse a chain of relations over the declared symbols."""
    parser = _Parser(text, symbols)
    members, relations = [parser.sum()], []
    while parser.next.text in _RELATIONS:
        relations.append(cast(Relation, parser.take().text))
        members.append(parser.sum())
    parser.finish(members)
    if not relations:
        raise SheetError("the equation has no relation", "Join two sides with =, ~=, <, <=, > or >=")
    if {relation[0] for relation in relations} >= {"<", ">"}:
        raise SheetError("the chain mixes < and >", "Write two equations")
    return Equation(tuple(members), tuple(relations))


def parse_expression(text: str, symbols: Collection[str]) -> Node:
    """Parse one side of an equation."""
    parser = _Parser(text, symbols)
    node = parser.sum()
    parser.finish([node])
    return node


def apply_rule(
    rule: str, parts: Mapping[str, Node], tidy: Callable[[Node], Node] = lambda node: node
) -> Node:
    """A rule of `functions.py`, such as 'cos(x) * dx', with trees in place of its names.

    `tidy` may rewrite each node that the rule itself adds.
    """

    def filled(node: Node) -> Node:
        if isinstance(node, Bound):
            return parts[node.name]
        return tidy(negated(node.operand) if isinstance(node, Negative) else node)

    return transform(_parsed_rule(rule), filled)


@cache
def _parsed_rule(rule: str) -> Node:
    parser = _Parser(rule, _BOUND_IN_RULES, ALL_FUNCTIONS)
    node = parser.sum()
    parser.finish([node])
    return substitute(without_groups(node), {name: Bound(name) for name in _BOUND_IN_RULES})


class _Parser:
    """Each method from `sum` to `atom` reads one level of precedence."""

    def __init__(
        self, text: str, symbols: Collection[str], functions: Mapping[str, Function] = FUNCTIONS
    ) -> None:
        self.functions = functions
        self.tokens = tokenize(text)
        self.position = 0
        self.nesting = 0
        self.symbols = symbols
        self.undeclared: list[Problem] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def finish(self, members: list[Node]) -> None:
        if self.next.kind != "end":
            raise self.unexpected("Remove it, or add what is missing before it")
        if self.undeclared:
            raise SheetError.of(self.undeclared)
        for member in members:
            _check_size(member)

    def sum(self) -> Node:
        node = self.product()
        while self.next.text in ("+", "-"):
            node = Binary(cast(Operator, self.take().text), node, self.product())
        return node

    def product(self) -> Node:
        node = self.signed()
        while self.next.text in ("*", "/", "@"):
            node = Binary(cast(Operator, self.take().text), node, self.signed())
        if self.next.kind in ("name", "number") or self.next.text in ("(", "√"):
            before, after = self.tokens[self.position - 1].text, self.next.text
            raise SheetError(
                f"no operator between '{before}' and '{after}' at column {self.next.column}",
                f"To multiply, write '{before} * {after}'",
            )
        return node

    def signed(self) -> Node:
        self.nesting += 1
        if self.nesting > limits.NESTING:
            raise SheetError(
                f"the equation nests more than {limits.NESTING} deep", "Split it, and name its parts"
            )
        node: Node
        if self.next.text in ("+", "-"):
            node = Negative(self.signed()) if self.take().text == "-" else self.signed()
        else:
            node = self.atom()
            while self.next.text == ".T":
                self.take()
                node = Call("transpose", (node,))
            if self.next.text == "^":
                self.take()
                node = Binary("^", node, self.signed())
        self.nesting -= 1
        return node

    def atom(self) -> Node:
        token = self.next
        if token.kind == "number":
            value = float(self.take().text)
            underflows = value == 0 and Decimal(token.text.lower().partition("e")[0]) != 0
            if underflows or not math.isfinite(value):
                raise SheetError(
                    f"{token.text} is beyond the range of floating point", "Use a smaller exponent"
                )
            return Number(value, token.text)
        if token.kind == "name":
            self.take()
            return self.call(token) if self.next.text == "(" else self.name(token)
        if token.text == "(":
            self.take()
            inner = self.sum()
            self.close(token, ")")
            return Group(inner)
        if token.text == "[":
            return Array(self.listed("]"))
        if token.text == "√":
            self.take()
            if self.next.text == "(":
                return self.call(Token("name", "sqrt", token.column))
            if self.next.kind in ("name", "number"):
                return Call("sqrt", (self.atom(),))
        raise self.unexpected("A number, a symbol or '(' belongs here")

    def listed(self, closing: str) -> tuple[Node, ...]:
        opening = self.take()
        parts = [self.sum()]
        while self.next.text == ",":
            self.take()
            parts.append(self.sum())
        self.close(opening, closing)
        return tuple(parts)

    def close(self, opening: Token, closing: str) -> None:
        if self.next.kind == "end" or self.next.text in _RELATIONS:
            raise SheetError(
                f"the '{opening.text}' at column {opening.column} is not closed", f"Add '{closing}'"
            )
        if self.next.text != closing:
            raise self.unexpected(f"Close the bracket with '{closing}'")
        self.take()

    def declared(self, text: str) -> str | None:
        return find_name(text, self.symbols)

    def function(self, text: str) -> Function | None:
        return next((row for row in self.functions.values() if text in (row.name, *row.aliases)), None)

    def name(self, token: Token) -> Node:
        if symbol := self.declared(token.text):
            return Name(symbol)
        if spelled_out(token.text) == "pi":
            return Pi()
        if self.function(token.text):
            raise SheetError(
                f"the function '{token.text}' at column {token.column} needs brackets",
                f"Write {token.text}(x), and {token.text}(x)^2 for its square",
            )
        remedy = "Declare it under [symbols]"
        if token.text == "e":
            remedy += ", or write exp(x) for a power of Euler's number"
        elif len(token.text) > 1 and all(map(self.declared, token.text)):
            remedy += f", or write '{' * '.join(token.text)}' for a product"
        elif nearest := suggest(token.text, self.symbols):
            remedy = f"{nearest} If not, declare it under [symbols]"
        self.undeclared.append(Problem(f"undeclared symbol '{token.text}'", remedy))
        return Name(token.text)

    def call(self, token: Token) -> Node:
        if token.text in _DERIVATIVES:
            return _derivative(cast(Literal["diff", "partial"], token.text), self.listed(")"))
        function = self.function(token.text)
        if function is None:
            if self.declared(token.text) or spelled_out(token.text) == "pi":
                raise SheetError(
                    f"'{token.text}' at column {token.column} is a symbol, not a function",
                    f"To multiply, write '{token.text} * (...)'",
                )
            everything = f"The functions are {', '.join(FUNCTIONS)}"
            raise SheetError(f"unknown function '{token.text}'", suggest(token.text, FUNCTIONS, everything))
        arguments = self.listed(")")
        if len(arguments) != (wanted := len(function.slopes)):
            raise SheetError(
                f"{token.text} takes {counted(wanted, 'argument')}, not {len(arguments)}",
                "Separate arguments with commas, and write decimals with a point",
            )
        return Call(function.name, arguments)

    def unexpected(self, remedy: str) -> SheetError:
        token = self.next
        if token.kind == "end":
            return SheetError("the equation ends too soon", remedy)
        hints = {
            "==": "Write a single =",
            ",": "Write decimals with a point, as in 1.5",
            "!=": "Use <, > or =",
        }
        return SheetError(
            f"unexpected '{token.text}' at column {token.column}", hints.get(token.text, remedy)
        )


def _derivative(kind: Literal["diff", "partial"], arguments: tuple[Node, ...]) -> Derivative:
    match arguments:
        case (operand, Name(variable)):
            return Derivative(kind, operand, variable)
        case (operand, Name(variable), Number(order)) if order in range(1, limits.DERIVATIVE_ORDER + 1):
            return Derivative(kind, operand, variable, int(order))
    raise SheetError(
        f"{kind} takes an expression, a symbol and perhaps an order from 1 to {limits.DERIVATIVE_ORDER}",
        f"Write {kind}(x, t) or {kind}(x, t, 2)",
    )


def _check_size(member: Node) -> None:
    level = [member]
    for _ in range(limits.TREE_DEPTH):
        level = [child for node in level for child in children(node)]
        if not level:
            break
    else:
        raise SheetError(
            f"one side chains more than {limits.TREE_DEPTH} operations", "Split it, and name its parts"
        )
    for node in walk(member):
        if isinstance(node, Binary) and node.operator == "^":
            exponent, whole = constant_value(node.right), constant_value(node)
            if exponent is not None and not abs(exponent) <= limits.EXPONENT:
                raise SheetError(
                    f"an exponent is beyond the limit of ±{limits.EXPONENT}", "Use a smaller one"
                )
            if whole is not None and not math.isfinite(whole):
                raise SheetError(
                    "a power of plain numbers has no finite value", "Check its base and its exponent"
                )
