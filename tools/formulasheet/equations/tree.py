"""The syntax tree of an equation, and the shared functions that walk and rewrite it.

Whatever takes a tree apart matches every kind of node by name, and ends in `assert_never`. So a new kind of
node fails the type check, and raises, in each place that has not been taught it.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, Self, TypeAlias, assert_never

from formulasheet.errors import SheetError
from formulasheet.quantities.unit import Unit

Operator: TypeAlias = Literal["+", "-", "*", "/", "^", "@"]
Relation: TypeAlias = Literal["=", "~=", "<", "<=", ">", ">=", "!="]
#: The places of two sides in their chain, counted from 0.
Pair: TypeAlias = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Number:
    """A number, with the digits that the author typed. A quantity has a `unit` too, and its `value` in SI."""

    value: float
    text: str
    unit: Unit | None = None


@dataclass(frozen=True, slots=True)
class Constant:
    """π, the imaginary unit, or the infinity that ends an integral or a sum."""

    name: Literal["pi", "j", "inf"]


@dataclass(frozen=True, slots=True)
class Name:
    """A symbol of the record.

    A function may be `shown_with` its own parameters: v(t). An array may be `shown_at` indices that run over all of
    it: the x[i] of `x[i] = n[i] / N`.
    """

    name: str
    shown_with: tuple[str, ...] = field(default=(), compare=False, kw_only=True)
    shown_at: tuple[str, ...] = field(default=(), compare=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class BoundName:
    """A name that means something only inside its own tree: a sum's index, or the x of the rule 'cos(x) * dx'.

    `names` does not list it and `substitute` leaves it alone, so it never collides with a symbol named x.
    """

    name: str


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry of a vector or a matrix, or a row of a matrix. Its `index` is counted from 1."""

    array: Node
    index: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Length:
    """The length of an array along one axis, for a size that its shape gives a `name`, such as n."""

    array: Node
    axis: int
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
    """A function of the table in `functions`, by its main name."""

    function: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Derivative:
    """`diff(operand, variable, order)` or `partial(operand, variable, order)`."""

    kind: Literal["diff", "partial"]
    operand: Node
    variable: str
    order: int = 1
    #: The variable is a `BoundName`, such as that of an integral around it, and so no symbol.
    by_bound_name: bool = False
    #: The p of (∂S/∂T)ₚ. The variable and all that is held are then functions of the `coordinates`, or among them.
    held: tuple[str, ...] = ()
    coordinates: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Array:
    """A vector of scalars, or a matrix of such vectors, one for each row."""

    entries: tuple[Node, ...]
    #: It was typed as one expression with ±, and holds that with the upper signs and with the lower.
    is_either: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    """Brackets that the author typed."""

    inner: Node


@dataclass(frozen=True, slots=True)
class Block:
    """A matrix that is put together from blocks, or a vector from the vectors and scalars in one column.

    A vector stands upright, except in the rows that are `lying`.
    """

    rows: tuple[tuple[Node, ...], ...]
    lying: tuple[bool, ...]
    is_vector: bool = False
    #: It was typed as one list, [p, 1], and not as a column of rows.
    is_flat: bool = False


@dataclass(frozen=True, slots=True)
class Filled:
    """An identity matrix, which has one size, or zeros. With no `sizes`, they are yet to be inferred."""

    kind: Literal["eye", "zeros"]
    sizes: tuple[Node, ...] = ()
    #: The author left the sizes out, and wrote `eye` or 0.
    is_inferred: bool = False


@dataclass(frozen=True, slots=True)
class Iterated:
    """A sum or a product, in whose `body` the index is a `BoundName`. With no `limits`, they are yet to be inferred.

    Matrices are multiplied by "@", with the lowest index on the left. With "each", the terms are not combined but
    listed as a vector, or as the rows of a matrix: that is a side of an equation that holds for each index.
    """

    operator: Literal["+", "*", "@", "each"]
    body: Node
    variable: str
    limits: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Integral:
    """A definite integral, in whose `body` the variable is a `BoundName`."""

    body: Node
    variable: str
    limits: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Evaluated:
    """An evaluation bar: the `body` with a limit in place of its variable, which is a `BoundName`.

    With two `limits`, it is the body at the second minus the body at the first.
    """

    body: Node
    variable: str
    limits: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Cases:
    """A choice: the first of the `values` whose condition holds. A last value with no condition is "otherwise"."""

    values: tuple[Node, ...]
    conditions: tuple[tuple[Equation, ...], ...]

    @property
    def chains(self) -> list[Equation]:
        """The chains of all its conditions."""
        return [chain for condition in self.conditions for chain in condition]

    @property
    def links(self) -> list[Link]:
        return [link for chain in self.chains for link in chain.links()]

    def numbered(self) -> Cases:
        """The same cases with 0, 1, 2 and so on as their values, to tell which is taken."""
        return replace(self, values=tuple(map(number, range(len(self.values)))))


@dataclass(frozen=True, slots=True)
class Applied:
    """A symbol that is a function of its `parameters`, at these `arguments`. `substitute` works it out."""

    name: str
    parameters: tuple[str, ...]
    arguments: tuple[Node, ...]
    #: The author wrote the name alone, as in ∫ v dt.
    is_bare: bool = False


@dataclass(frozen=True, slots=True)
class Rescaled:
    """A value in SI as its number in a unit, or with `to_si` the reverse. Equations `in_units` hold these."""

    operand: Node
    unit: Unit
    to_si: bool = False


Node: TypeAlias = (
    Number
    | Constant
    | Name
    | BoundName
    | Entry
    | Length
    | Negative
    | Binary
    | Call
    | Derivative
    | Array
    | Block
    | Filled
    | Iterated
    | Integral
    | Evaluated
    | Cases
    | Applied
    | Rescaled
    | Group
)
#: The nodes that give a `BoundName` its meaning.
Binder: TypeAlias = Iterated | Integral | Evaluated
PI, IMAGINARY, INFINITY = Constant("pi"), Constant("j"), Constant("inf")

_WEAKEST_FIRST: tuple[Relation, ...] = ("!=", "<", ">", "<=", ">=", "~=", "=")


@dataclass(frozen=True)
class Equation:
    """A chain of two or more sides, with one relation between each two neighbours: a = b <= c."""

    sides: tuple[Node, ...]
    relations: tuple[Relation, ...]

    @property
    def is_bound(self) -> bool:
        """Whether it holds an inequality."""
        return any(relation not in ("=", "~=") for relation in self.relations)

    @property
    def lone_names(self) -> list[str]:
        """The symbols that are a side by themselves."""
        return [side.name for side in map(ungrouped, self.sides) if isinstance(side, Name)]

    @property
    def definition(self) -> tuple[str, Node] | None:
        """For `name = ...`, the symbol that it defines and the side that gives its value."""
        match ungrouped(self.sides[0]):
            case Name(name) if self.relations[0] == "=" and name not in names(self.sides[1]):
                return name, self.sides[1]
        return None

    def link(self, first: int, second: int) -> Link:
        """What the chain says of two of its sides: the weakest relation between them."""
        relation = min(self.relations[first:second], key=_WEAKEST_FIRST.index)
        return Link((self.sides[first], self.sides[second]), (relation,), (first, second))

    def links(self) -> list[Link]:
        """The link between each two neighbours."""
        return [self.link(index, index + 1) for index in range(len(self.relations))]

    def all_links(self) -> list[Link]:
        """The link between every two sides, whether they are neighbours or not."""
        return [self.link(*pair) for pair in itertools.combinations(range(len(self.sides)), 2)]

    def part(self, first: int, last: int) -> Equation:
        """The chain from one side to another."""
        return Equation(self.sides[first : last + 1], self.relations[first:last])

    def with_side(self, index: int, side: Node) -> Equation:
        return Equation((*self.sides[:index], side, *self.sides[index + 1 :]), self.relations)

    def map(self, rewrite: Callable[[Node], Node]) -> Self:
        """The same chain with each side rewritten."""
        return replace(self, sides=tuple(map(rewrite, self.sides)))


@dataclass(frozen=True)
class Link(Equation):
    """An equation of two sides, taken from a chain. `pair` has their places there."""

    pair: Pair = field(default=(0, 1), compare=False)

    @property
    def left(self) -> Node:
        return self.sides[0]

    @property
    def right(self) -> Node:
        return self.sides[1]

    @property
    def relation(self) -> Relation:
        return self.relations[0]

    @property
    def difference(self) -> Node:
        """The left side minus the right."""
        return Binary("-", self.left, self.right)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Binary():
            return (node.left, node.right)
        case Name() | Number() | Constant() | BoundName():
            return ()
        case Negative() | Derivative() | Rescaled():
            return (node.operand,)
        case Call() | Applied():
            return node.arguments
        case Group(part) | Length(part):
            return (part,)
        case Array(parts) | Filled(_, parts):
            return parts
        case Entry():
            return (node.array, *node.index)
        case Block():
            return tuple(block for row in node.rows for block in row)
        case Iterated() | Integral() | Evaluated():
            return (node.body, *node.limits)
        case Cases():
            return (
                *node.values,
                *(side for chain in node.chains for side in chain.sides),
            )
    assert_never(node)


def with_children(node: Node, parts: Sequence[Node]) -> Node:
    match node:
        case Binary():
            return Binary(node.operator, parts[0], parts[1])
        case Name() | Number() | Constant() | BoundName():
            return node
        case Negative():
            return Negative(parts[0])
        case Group():
            return Group(parts[0])
        case Call():
            return Call(node.function, tuple(parts))
        case Array():
            return Array(tuple(parts), node.is_either)
        case Derivative() | Rescaled():
            return replace(node, operand=parts[0])
        case Entry():
            return Entry(parts[0], tuple(parts[1:]))
        case Length():
            return replace(node, array=parts[0])
        case Applied():
            return replace(node, arguments=tuple(parts))
        case Filled():
            return replace(node, sizes=tuple(parts))
        case Iterated() | Integral() | Evaluated():
            return replace(node, body=parts[0], limits=tuple(parts[1:]))
        case Block():
            blocks = iter(parts)
            return replace(node, rows=tuple(tuple(next(blocks) for _ in row) for row in node.rows))
        case Cases():
            sides = iter(parts[len(node.values) :])
            conditions = (
                tuple(each.map(lambda _: next(sides)) for each in chains) for chains in node.conditions
            )
            return Cases(tuple(parts[: len(node.values)]), tuple(conditions))
    assert_never(node)


def walk(root: Node | Equation, into: Callable[[Node], bool] | None = None) -> Iterator[Node]:
    """Every node, in reading order. With `into`, only the nodes that it accepts are opened."""
    waiting = list(reversed(root.sides)) if isinstance(root, Equation) else [root]
    while waiting:
        node = waiting.pop()
        yield node
        if into is None or into(node):
            waiting.extend(reversed(children(node)))


def walk_same_scope(root: Node) -> Iterator[Node]:
    """As `walk`, but without opening any sum, integral or evaluation bar."""
    return walk(root, into=lambda node: not isinstance(node, Binder))


def is_larger_than(root: Node, count: int) -> bool:
    """Whether the tree has more than `count` nodes. It stops counting there."""
    return next(itertools.islice(walk(root), count, None), None) is not None


def transform(node: Node, rule: Callable[[Node], Node]) -> Node:
    """Rewrite a tree from its leaves up. The rule gets each node after its children have been rewritten."""
    return rule(with_children(node, [transform(child, rule) for child in children(node)]))


def replaced(root: Node, path: Sequence[int], part: Node) -> Node:
    """The tree with another part at one place. `path` says which child to take at each level."""
    if not path:
        return part
    parts = list(children(root))
    parts[path[0]] = replaced(parts[path[0]], path[1:], part)
    return with_children(root, parts)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """The tree with these trees in place of the symbols of these names. A function's is written in its parameters."""

    def filled(part: Node) -> Node:
        if isinstance(part, Name):
            return values.get(part.name, part)
        return applied(part, values) if isinstance(part, Applied) else part

    return transform(node, filled)


def applied(node: Applied, expressions: Mapping[str, Node]) -> Node:
    """The function's expression at these arguments. With no expression for it, the node stays."""
    if node.name not in expressions:
        return node
    return substitute(expressions[node.name], dict(zip(node.parameters, node.arguments, strict=True)))


def with_bound(node: Node, variable: str, value: Node) -> Node:
    """The body of a sum or an integral, with a tree in place of its variable."""
    if node == BoundName(variable):
        return value
    if isinstance(node, Derivative) and node.by_bound_name and node.variable == variable:
        raise SheetError(f"the derivative by {variable} must be worked out before {variable} takes a value")
    parts = [with_bound(child, variable, value) for child in children(node)]
    if isinstance(node, Binder) and node.variable == variable:
        parts[0] = node.body
    return with_children(node, parts)


def put_in(node: Evaluated) -> Node:
    """An evaluation bar's body with its limits put in. Any derivative by its variable must have been worked out."""
    ends = [Group(with_bound(node.body, node.variable, Group(limit))) for limit in node.limits]
    return Group(Binary("-", ends[1], ends[0])) if len(ends) == 2 else ends[0]


def without_bars(root: Node) -> Node:
    """The tree with the values of all its evaluation bars put in."""
    return transform(root, lambda node: put_in(node) if isinstance(node, Evaluated) else node)


def converted(node: Rescaled) -> Node:
    """The conversion as plain arithmetic, as `Unit.to_si` or `Unit.from_si` does it."""

    def step(operator: Operator, operand: Node, amount: float, idle: float) -> Node:
        return operand if amount == idle else Binary(operator, operand, number(amount))

    scale, offset = node.unit.scale, node.unit.offset
    if node.to_si:
        return step("+", step("*", node.operand, scale, 1), offset, 0)
    return step("/", step("-", node.operand, offset, 0), scale, 1)


def unbound(node: Node) -> set[str]:
    """The variables of the sums and integrals around this part, as far as it uses them."""
    if isinstance(node, BoundName):
        return {node.name}
    found = [unbound(child) for child in children(node)]
    if isinstance(node, Binder):
        found[0].discard(node.variable)
    if isinstance(node, Derivative) and node.by_bound_name:
        found[0].add(node.variable)
    return set().union(*found)


def without_groups(node: Node) -> Node:
    """The same tree, without the brackets that were typed."""
    return transform(node, ungrouped)


def names(root: Node | Equation) -> tuple[str, ...]:
    """The symbols that appear, each once."""
    found: dict[str, None] = {}
    for node in walk(root):
        if isinstance(node, Name | Applied):
            found[node.name] = None
        elif isinstance(node, Derivative) and not node.by_bound_name:
            found.update(dict.fromkeys((node.variable, *node.held)))
    return tuple(found)


def terms(node: Node, sign: int = 1) -> Iterator[tuple[int, Node]]:
    """The parts that are added up, each with its sign: a - (b - c) has a, -b and c."""
    match node:
        case Binary("+" | "-" as operator, left, right):
            yield from terms(left, sign)
            yield from terms(right, sign if operator == "+" else -sign)
        case Negative(operand):
            yield from terms(operand, -sign)
        case Group(inner):
            yield from terms(inner, sign)
        case _:
            yield sign, node


def functions_in(root: Node | Equation) -> set[str]:
    return {node.function for node in walk(root) if isinstance(node, Call)}


def has_derivative(root: Node | Equation) -> bool:
    return any(isinstance(node, Derivative) for node in walk(root))


def needs_expressions(root: Node | Equation) -> bool:
    """Whether it holds a derivative or an applied function symbol, which numbers alone cannot evaluate."""
    return any(isinstance(node, Derivative | Applied) for node in walk(root))


def ungrouped(node: Node) -> Node:
    while isinstance(node, Group):
        node = node.inner
    return node


def is_zero(node: Node) -> bool:
    """Whether this is the literal 0, which fits any dimension and any shape."""
    node = ungrouped(node)
    return isinstance(node, Number) and node.value == 0


def is_infinite(node: Node) -> bool:
    return ungrouped(node) in (INFINITY, Negative(INFINITY))


def is_endless(node: Node) -> bool:
    """Whether it is a sum with an infinite limit."""
    return isinstance(node, Iterated) and any(map(is_infinite, node.limits))


def number(value: float, unit: Unit | None = None) -> Node:
    """A number as the parser would give it, with any minus sign as a node of its own."""
    size = Number(abs(float(value)), f"{abs(value):.15g}", unit)
    return Negative(size) if value < 0 else size


def sum_of(parts: Iterable[Node]) -> Node:
    """One or more trees, added from left to right."""
    return reduce(lambda total, part: Binary("+", total, part), parts)


def shifted(node: Node, by: int) -> Node:
    """The node plus a whole number, which is merged with its own: i + 1 less 1 is i."""
    node, offset = ungrouped(node), float(by)
    match node:
        case Number(value):
            return number(value + by)
        case Negative(Number(value)):
            return number(by - value)
        case Binary("+" | "-" as sign, rest, Number(value)):
            node, offset = rest, by + (value if sign == "+" else -value)
    return Binary("+" if offset > 0 else "-", node, number(abs(offset))) if offset else node


def negated(node: Node) -> Node:
    return node.operand if isinstance(node, Negative) else Negative(node)


def unsupported(consumer: str, node: Node) -> SheetError:
    """The error of a printer or an evaluator that is given what it has no form for."""
    if isinstance(node, Call):
        return SheetError(f"{consumer} has no form for the function {node.function}")
    return SheetError(f"{consumer} has no form for a node of the kind {type(node).__name__}")


SUM, PRODUCT, NEGATION, POWER, ATOM = range(5)
_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "@": PRODUCT, "^": POWER}


def binding(node: Node) -> int:
    """How tightly the node holds together when it is written without brackets."""
    match node:
        case Binary():
            return _BINDING[node.operator]
        case Negative():
            return NEGATION
        case Call():
            return POWER if node.function == "matrix_power" else ATOM
        case Name() | Number() | Group() | Constant() | BoundName() | Entry() | Length() | Derivative():
            return ATOM
        case Block() | Filled() | Integral() | Evaluated() | Cases() | Applied():
            return ATOM
        case Array():
            return SUM if node.is_either else ATOM
        case Iterated():
            return binding(node.body) if node.operator == "each" else ATOM
        case Rescaled():
            return binding(node.operand)
    assert_never(node)
