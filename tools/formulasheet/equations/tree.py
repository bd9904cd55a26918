"""The syntax tree of an equation. Every other form of it is made from this one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from formulasheet.quantities.unit import Unit

Operator: TypeAlias = Literal["+", "-", "*", "/", "^", "@"]
Relation: TypeAlias = Literal["=", "~=", "<", "<=", ">", ">="]


@dataclass(frozen=True, slots=True)
class Number:
    """A number, with the digits that the author typed. Only a constant's definition has a `unit`."""

    value: float
    text: str
    unit: Unit | None = None


@dataclass(frozen=True, slots=True)
class Pi:
    pass


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Negative:
    operand: Node


@dataclass(frozen=True, slots=True)
class Binary:
    operator: Operator
    left: Node
    right: Node


@dataclass(frozen=True, slots=True)
class Call:
    """A function of `functions.FUNCTIONS`, by its main name."""

    function: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Derivative:
    """`diff(operand, variable, order)` or `partial(operand, variable, order)`."""

    kind: Literal["diff", "partial"]
    operand: Node
    variable: str
    order: int = 1


@dataclass(frozen=True, slots=True)
class Array:
    """A vector of scalars, or a matrix of such vectors, one for each row."""

    entries: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Group:
    """Brackets that the author typed."""

    inner: Node


Node: TypeAlias = Number | Pi | Name | Negative | Binary | Call | Derivative | Array | Group


@dataclass(frozen=True, slots=True)
class Equation:
    """A chain of members, with one relation between each two neighbours."""

    members: tuple[Node, ...]
    relations: tuple[Relation, ...]

    def relation(self, first: int, second: int) -> Relation:
        """What the chain says of two of its members: the weakest relation between them."""
        between = self.relations[first:second]
        by_weakness: tuple[Relation, ...] = ("<", ">", "<=", ">=", "~=", "=")
        return next(relation for relation in by_weakness if relation in between)

    @property
    def is_bound(self) -> bool:
        """Whether the chain holds an inequality."""
        return any(map(is_inequality, self.relations))

    def with_member(self, index: int, member: Node) -> Equation:
        return Equation((*self.members[:index], member, *self.members[index + 1 :]), self.relations)


def is_inequality(relation: Relation) -> bool:
    return relation not in ("=", "~=")


def number(value: float) -> Number:
    return Number(float(value), f"{value:.15g}")


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Binary(_, left, right):
            return (left, right)
        case Negative(operand) | Group(operand) | Derivative(_, operand):
            return (operand,)
        case Call(_, parts) | Array(parts):
            return parts
    return ()


def with_children(node: Node, parts: Sequence[Node]) -> Node:
    match node:
        case Binary(operator):
            return Binary(operator, parts[0], parts[1])
        case Negative():
            return Negative(parts[0])
        case Group():
            return Group(parts[0])
        case Derivative(kind, _, variable, order):
            return Derivative(kind, parts[0], variable, order)
        case Call(function):
            return Call(function, tuple(parts))
        case Array():
            return Array(tuple(parts))
    return node


def walk(root: Node | Equation) -> Iterator[Node]:
    """Every node, in reading order."""
    waiting = list(reversed(root.members)) if isinstance(root, Equation) else [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(reversed(children(node)))


def names(root: Node | Equation) -> tuple[str, ...]:
    """The symbols that appear, each once."""
    found: dict[str, None] = {}
    for node in walk(root):
        if isinstance(node, Name):
            found[node.name] = None
        elif isinstance(node, Derivative):
            found[node.variable] = None
    return tuple(found)


def has_derivative(root: Node | Equation) -> bool:
    return any(isinstance(node, Derivative) for node in walk(root))


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.inner
    return node


def is_zero(node: Node) -> bool:
    """Whether this is the literal 0, which fits any dimension and any shape."""
    node = ungrouped(node)
    return isinstance(node, Number) and node.value == 0


SUM, PRODUCT, SIGN, POWER, ATOM = range(5)
_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "@": PRODUCT, "^": POWER}


def binding(node: Node) -> int:
    """How tightly the node holds together when it is written without brackets."""
    if isinstance(node, Binary):
        return _BINDING[node.operator]
    return SIGN if isinstance(node, Negative) else ATOM
