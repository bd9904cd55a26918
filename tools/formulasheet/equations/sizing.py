"""What an equation means once the shapes of its symbols are known.

The parser cannot tell how large `eye` is, how far `sum(x[i], i)` runs, whether a list holds blocks, or whether
`exp` and ^ are of a matrix. This pass says so in the tree, so that nothing after it needs to ask.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from formulasheet.equations import tree
from formulasheet.equations.indexing import uses_of
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import (
    Shape,
    added,
    block_shape,
    is_row,
    is_square,
    misfit,
    shape_of,
    summands,
)
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.values import constant_value
from formulasheet.errors import SheetError


def size_names(shapes: Mapping[str, Shape]) -> set[str]:
    """The sizes that have names, such as n. An equation may use them without declaring them."""
    return {size for shape in shapes.values() for size in shape if isinstance(size, str)}


def sized(equation: Equation, shapes: Mapping[str, Shape], declared: Collection[str]) -> Equation:
    sizer = _Sizer(shapes, declared, tree.names(equation), _lone_arrays(equation))
    first = equation.sides[0]
    if isinstance(first, tree.Iterated) and first.operator == "each":
        return Equation(sizer.for_each(equation.sides), equation.relations)
    return Equation(sizer.alike(equation.sides, None), equation.relations)


def _lone_arrays(equation: Equation) -> list[str]:
    """The symbols that are a side by themselves, also with free indices, as the y of `y[i] = 2 * x[i]` is."""

    def bare(side: Node) -> Node:
        match side:
            case tree.Iterated("each", tree.Entry(inner)) | tree.Iterated("each", inner):
                return bare(inner)
        return side

    return equation.map(bare).lone_names


def _is_open(node: Node) -> bool:
    """Whether its shape can come only from what stands beside it, as that of 2 * eye does."""
    match node:
        case tree.Filled():
            return not node.sizes
        case tree.Group() | tree.Negative() | tree.Call("transpose" | "inv" | "exp" | "expm"):
            return _is_open(tree.children(node)[0])
        case tree.Binary("*" | "/" | "^"):
            return _is_open(node.left) or _is_open(node.right)
        case tree.Binary():
            return _is_open(node.left) and _is_open(node.right)
        case tree.Array():
            return any(map(_is_open, node.entries)) and all(map(_says_no_size, node.entries))
    return False


def _says_no_size(node: Node) -> bool:
    is_zeros = isinstance(node, tree.Array) and all(map(tree.is_zero, node.entries))
    return is_zeros or tree.is_zero(node) or _is_open(node)


@dataclass(frozen=True)
class _Sizer:
    """The pass that fills in the sizes of one equation."""

    shapes: Mapping[str, Shape]
    declared: Collection[str]
    used: Collection[str]
    #: The symbols that are a side by themselves. One that is to be found cannot tell its own size.
    lone: Collection[str]

    def shape(self, node: Node) -> Shape:
        return shape_of(node, self.shapes)

    def of(self, node: Node, wanted: Shape | None = None) -> Node:
        """The node with its sizes filled in. `wanted` is the shape that its neighbours suggest."""
        match node:
            case tree.Name(name) if name not in self.declared:
                return self.length(name)
            case tree.Filled():
                return self.filled(node, wanted)
            case tree.Binary("+" | "-"):
                return tree.with_children(node, self.alike((node.left, node.right), wanted))
            case tree.Binary("@", left, right) | tree.Call("solve", (left, right)):
                return tree.with_children(node, self.factors(left, right, wanted))
            case tree.Array():
                return self.listed(node, wanted)
            case tree.Cases():
                sides = map(self.of, tree.children(node)[len(node.values) :])
                return tree.with_children(node, [*self.alike(node.values, wanted), *sides])
            case tree.Call(function) if function not in ("inv", "exp", "expm"):
                wanted = wanted[::-1] if wanted and function == "transpose" else None
        return self.meant(tree.with_children(node, [self.of(part, wanted) for part in tree.children(node)]))

    def meant(self, node: Node) -> Node:
        match node:
            case tree.Call("exp", (argument,)) if is_square(self.shape(argument)):
                return tree.Call("expm", (argument,))
            case tree.Binary("^", base, exponent) if is_square(self.shape(base)):
                power = constant_value(exponent)
                if power is not None and not power.is_integer():
                    raise misfit(node, "is no whole power of a matrix", "Give the root a symbol of its own")
                return (
                    tree.Call("inv", (base,)) if power == -1 else tree.Call("matrix_power", (base, exponent))
                )
            case tree.Iterated():
                operator = "@" if node.operator == "*" and self.shape(node.body) else node.operator
                return replace(node, operator=operator, limits=node.limits or self.limits(node))
        return node

    def alike(self, parts: Sequence[Node], wanted: Shape | None) -> tuple[Node, ...]:
        """Size parts that must have one shape. Those that show their shape go first, and pass it to the others."""
        done = dict(enumerate(parts))
        for place in sorted(done, key=lambda place: (_is_open(parts[place]), _has_zeros(parts[place]))):
            done[place] = self.of(parts[place], wanted)
            wanted = wanted if tree.is_zero(parts[place]) else self.shape(done[place])
        return tuple(done.values())

    def factors(self, left: Node, right: Node, wanted: Shape | None) -> tuple[Node, Node]:
        if _is_open(left) and not _is_open(right):
            inner = self.shape(right := self.of(right))[:1]
            return self.of(left, (wanted[:1] if wanted else inner) + inner), right
        inner = self.shape(left := self.of(left, wanted if _is_open(left) else None))[-1:]
        return left, self.of(right, inner + (wanted[-1:] if wanted and len(wanted) == 2 else inner))

    def length(self, size: int | str) -> Node:
        """A size as a tree. A named one is read off an array, which is one that the equation holds if any is."""

        def one(part: int | str) -> Node:
            if isinstance(part, int):
                return tree.number(part)
            owners = [name for name, shape in self.shapes.items() if part in shape]
            owner = min(owners, key=lambda name: (name not in self.used, name in self.lone))
            return tree.Length(tree.Name(owner), self.shapes[owner].index(part), part)

        def plus(first: Node, second: Node) -> Node:
            is_negative = isinstance(second, tree.Negative)
            return (
                tree.Binary("-", first, tree.negated(second))
                if is_negative
                else tree.Binary("+", first, second)
            )

        return reduce(plus, map(one, summands(size)))

    def filled(self, node: tree.Filled, wanted: Shape | None) -> Node:
        if not node.sizes:
            if not wanted or not is_square(wanted):
                remedy = "Give its size, as in eye(3); or write 1 beside a scalar"
                raise SheetError("nothing beside eye is a square matrix, to say how large it is", remedy)
            return replace(node, sizes=(self.length(wanted[0]),))
        for size in node.sizes:
            if isinstance(size, tree.Name) and size.name not in size_names(self.shapes):
                raise misfit(node, f"has the size {size.name}, which no symbol's shape names", "Use a number")
        return replace(
            node, sizes=tuple(self.length(s.name) if isinstance(s, tree.Name) else s for s in node.sizes)
        )

    def limits(self, node: tree.Iterated) -> tuple[Node, Node]:
        """From 1 to the size that the index runs over."""
        uses = list(uses_of(node.variable, [node.body], self.shapes))
        remedy = f"Give the limits, as in {'sum' if node.operator == '+' else 'product'}(..., {node.variable}, 1, n)"
        if shifted := next((use for use in uses if use.shift != 0), None):
            raise misfit(node, f"would run past an end with {to_text(shifted.entry)}", remedy)
        if len(sizes := {use.size for use in uses}) != 1:
            over = f"the sizes {' and '.join(sorted(map(str, sizes)))}" if sizes else "no vector or matrix"
            raise misfit(node, f"has no limits, and {node.variable} indexes {over}", remedy)
        return tree.number(1), self.length(sizes.pop())

    def for_each(self, sides: Sequence[Node]) -> tuple[Node, ...]:
        """The sides of an equation with free indices. Each runs as far as all its entries exist."""
        indices = []
        while isinstance(sides[0], tree.Iterated) and sides[0].operator == "each":
            indices.append(sides[0].variable)
            sides = [tree.children(side)[0] for side in sides]
        sides = self.alike(sides, None)
        runs = {index: self.run_of(index, sides) for index in indices}
        every = tuple(map(tree.BoundName, indices))

        def listed(side: Node) -> Node:
            match side:
                case tree.Entry(tree.Name(name), index) if index == every:
                    whole = [(tree.number(1), self.length(size)) for size in self.shapes[name]]
                    if list(map(_texts, runs.values())) == list(map(_texts, whole[: len(index)])):
                        return tree.Name(name, shown_at=tuple(indices))
            if tree.is_zero(side):
                return side
            for variable in reversed(indices):
                side = tree.Iterated("each", side, variable, runs[variable])
            return side

        return tuple(map(listed, sides))

    def run_of(self, index: str, sides: Sequence[Node]) -> tuple[Node, Node]:
        uses = list(uses_of(index, sides, self.shapes))
        shifts = [use.shift for use in uses if use.shift is not None]
        sizes = {use.size for use in uses}
        lasts = {added([use.size, -(use.shift or 0)]) for use in uses}
        if len(shifts) < len(uses) or (len(sizes) > 1 and len(lasts) > 1):
            cause = f"{index} is in no sum, and it is not plain how far it runs"
            raise SheetError(
                cause, f"Index arrays of one size with {index} or {index} + 1; or declare {index}"
            )
        last = lasts.pop() if len(lasts) == 1 else added([sizes.pop(), -max(shifts)])
        if isinstance(last, int) and last < 1 - min(shifts):
            raise SheetError(f"no value of {index} gives entries that all exist", "Check the shapes")
        return tree.number(1 - min(shifts)), self.length(last)

    def listed(self, node: tree.Array, wanted: Shape | None) -> Node:
        """A list of scalars or of like vectors stays as it is. Any other holds blocks."""
        is_grid = any(isinstance(entry, tree.Array) for entry in node.entries)
        rows = [row.entries if isinstance(row, tree.Array) else (row,) for row in node.entries]
        cells = [[cell if _is_open(cell) else self.of(cell) for cell in row] for row in rows]
        shapes = [None if _is_open(cell) else self.shape(cell) for row in cells for cell in row]
        if all(isinstance(entry, tree.Array) for entry in node.entries):
            if all(shape == () for shape in shapes):
                return tree.Array(tuple(tree.Array(tuple(row)) for row in cells))
            return self.blocks(node, cells, wanted)
        if any(shape is None or len(shape) == 2 for shape in shapes):
            remedy = "Write [[A, B]] for blocks side by side, and [[A], [B]] for one above the other"
            raise misfit(node, "lists matrices without saying where they stand", remedy)
        if is_grid or len(set(shapes)) == 1:
            pairs = zip(node.entries, cells, strict=True)
            entries = (tree.Array(tuple(row)) if isinstance(e, tree.Array) else row[0] for e, row in pairs)
            return tree.with_children(node, list(entries))
        return tree.Block(tuple(map(tuple, cells)), (False,) * len(cells), is_vector=True, is_flat=True)

    def blocks(self, node: tree.Array, cells: list[list[Node]], wanted: Shape | None) -> Node:
        if len({len(row) for row in cells}) > 1:
            raise misfit(node, "has rows with different numbers of blocks", "Write 0 for each block of zeros")
        known = [[None if _says_no_size(cell) else self.shape(cell) for cell in row] for row in cells]
        lying = tuple(any(not _is_open(cell) and is_row(cell, self.shapes) for cell in row) for row in cells)
        heights, widths = _partition(node, cells, known, lying, wanted)

        def filled_in(cell: Node, height: int | str, width: int | str) -> Node:
            if tree.is_zero(cell) and (height, width) != (1, 1):
                return tree.Filled("zeros", (self.length(height), self.length(width)), is_inferred=True)
            return self.of(cell, (height, width)) if _is_open(cell) else cell

        rows = tuple(
            tuple(filled_in(cell, height, width) for cell, width in zip(row, widths, strict=True))
            for row, height in zip(cells, heights, strict=True)
        )
        is_vector = widths == [1] and not any(lying) and all(len(row[0] or ()) < 2 for row in known)
        return tree.Block(rows, lying, is_vector and (wanted or ())[1:] != (1,))


def _texts(nodes: Sequence[Node]) -> list[str]:
    return list(map(to_text, nodes))


def _has_zeros(node: Node) -> bool:
    return any(
        isinstance(part, tree.Array) and any(map(tree.is_zero, part.entries)) for part in tree.walk(node)
    )


def _partition(
    node: Node,
    cells: list[list[Node]],
    known: list[list[Shape | None]],
    lying: Sequence[bool],
    wanted: Shape | None,
) -> tuple[list[int | str], list[int | str]]:
    """The height of each row of blocks and the width of each column.

    They come from the blocks that have a shape, then from identities being square, then from the shape that is
    wanted, and last from the diagonal blocks of a square grid being square.
    """
    heights: dict[int, int | str] = {}
    widths: dict[int, int | str] = {}
    places = [(row, column) for row in range(len(cells)) for column in range(len(cells[0]))]
    for row, column in places:
        if (shape := known[row][column]) is not None:
            height, width = block_shape(shape, lying[row])
            heights.setdefault(row, height)
            widths.setdefault(column, width)

    def spread(squares: list[tuple[int, int]]) -> None:
        for row, column in squares * len(cells):
            if size := heights.get(row) or widths.get(column):
                heights.setdefault(row, size)
                widths.setdefault(column, size)

    identities = [(row, column) for row, column in places if _is_open(cells[row][column])]
    spread(identities)
    for sizes, count, whole in zip(
        (heights, widths), (len(cells), len(cells[0])), wanted or (), strict=False
    ):
        missing = [place for place in range(count) if place not in sizes]
        is_determined = len(missing) == 1 or not sizes
        if is_determined and (share := _shared_out(whole, list(sizes.values()), len(missing))):
            sizes.update(dict.fromkeys(missing, share))
            spread(identities)
    if len(cells) == len(cells[0]):
        spread([(place, place) for place in range(len(cells))])
    if len(heights) < len(cells) or len(widths) < len(cells[0]):
        raise misfit(node, "has blocks whose size nothing tells", "Give one, as in eye(3) or zeros(2, 3)")
    return [heights[row] for row in sorted(heights)], [widths[column] for column in sorted(widths)]


def _shared_out(whole: int | str, taken: list[int | str], parts: int) -> int | str | None:
    """What is left of a size, in equal parts."""

    def counts(size: int | str) -> Counter[str]:
        return sum(
            (Counter({"": part} if isinstance(part, int) else [part]) for part in summands(size)), Counter()
        )

    left, used = counts(whole), counts(added(taken))
    if not left > used or any(count % parts for count in (left - used).values()):
        return None
    return added((name or 1) for name, count in (left - used).items() for _ in range(count // parts))
