"""Finding a symbol that is a whole block or entry of one side, by reading that part off the other side."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import NamedTuple

from formulasheet.equations import tree
from formulasheet.equations.shapes import Shape, added, shape_of, summands
from formulasheet.equations.tree import Link, Node


class _Band(NamedTuple):
    """The rows or the columns of one block. `sizes` has those of all the blocks on its axis, and `place` picks one."""

    sizes: Shape
    place: int


class _PlacedBlock(NamedTuple):
    """A block or an entry. It has a band on each axis of its side."""

    node: Node
    bands: tuple[_Band, ...]


def links_of_parts(link: Link, shapes: Mapping[str, Shape]) -> Iterator[Link]:
    """`part = ...` for each block or entry of a side that is written out."""
    for side, other in () if link.is_bound else (link.sides, link.sides[::-1]):
        for part in _parts(side, shapes):
            own, piece = tree.ungrouped(part.node), _piece(other, part, shapes)
            if isinstance(own, tree.Call) and own.function == "transpose":
                own = own.arguments[0]
                piece = tree.Call("transpose", (piece,)) if len(shape_of(own, shapes)) == 2 else piece
            own = _with_lengths_from(own, _arrays_in(piece, shapes))
            yield Link((own, piece), link.relations, link.pair)


def link_of_part(link: Link, symbol: str, shapes: Mapping[str, Shape]) -> Link | None:
    """`symbol = ...`, if the symbol is a whole part of one side, and its match on the other does not hold it."""
    if not any(tree.names(part.node) == (symbol,) for side in link.sides for part in _parts(side, shapes)):
        return None
    own = (part for part in links_of_parts(link, shapes) if part.left == tree.Name(symbol))
    return next((part for part in own if symbol not in tree.names(part.right)), None)


def _parts(side: Node, shapes: Mapping[str, Shape]) -> Iterator[_PlacedBlock]:
    match side := tree.ungrouped(side):
        case tree.Array(entries):
            whole = shape_of(side, shapes)
            for row, entry in enumerate(entries):
                band = _Band((1,) * len(entries), row)
                if isinstance(entry, tree.Array):
                    for inner in _parts(entry, shapes):
                        yield _PlacedBlock(inner.node, (band, *inner.bands))
                else:
                    yield _PlacedBlock(entry, (band, *(_Band((size,), 0) for size in whole[1:])))
        case tree.Block(rows, lying):
            grid = [
                [shape_of(tree.Block(((block,),), (lies,)), shapes) for block in blocks]
                for blocks, lies in zip(rows, lying, strict=True)
            ]
            heights, widths = tuple(row[0][0] for row in grid), tuple(size[1] for size in grid[0])
            for place, block in enumerate(tree.children(side)):
                row, column = divmod(place, len(widths))
                bands = (_Band(heights, row), _Band(widths, column))
                yield _PlacedBlock(block, bands[:1] if side.is_vector else bands)


def _piece(whole: Node, part: _PlacedBlock, shapes: Mapping[str, Shape]) -> Node:
    """What lies in the same place of the other side, in the shape of the part."""
    wanted = shape_of(part.node, shapes)
    for twin in _parts(whole, shapes):
        if twin.bands == part.bands and shape_of(twin.node, shapes) == wanted:
            return _with_lengths_from(twin.node, _arrays_in(twin.node, shapes))
    if tree.is_zero(whole):
        return tree.Filled("zeros", tuple(_length(size, shapes) for size in wanted)) if wanted else whole
    piece = whole if tree.binding(whole) == tree.ATOM else tree.Group(whole)
    first, last = part.bands[0], part.bands[-1]
    if not wanted:
        piece = tree.Entry(piece, tuple(_start(band, shapes) for band in part.bands))
    elif len(wanted) == len(part.bands):
        piece = _rows(piece, first, shapes)
        if len(wanted) == 2 and len(last.sizes) > 1:
            piece = tree.Binary("@", piece, tree.Call("transpose", (_selector(last, shapes),)))
    elif first.sizes[first.place] == wanted[0] and last.sizes[last.place] == 1:  # A column.
        piece = _rows(tree.Entry(tree.Call("transpose", (piece,)), (_start(last, shapes),)), first, shapes)
    else:
        piece = _rows(tree.Entry(piece, (_start(first, shapes),)), last, shapes)
    return _with_lengths_from(piece, _arrays_in(whole, shapes))


def _rows(array: Node, band: _Band, shapes: Mapping[str, Shape]) -> Node:
    return tree.Binary("@", _selector(band, shapes), array) if len(band.sizes) > 1 else array


def _selector(band: _Band, shapes: Mapping[str, Shape]) -> Node:
    """Such as [[0, eye, 0]], which picks the band's rows from what it multiplies."""
    lengths = [_length(size, shapes) for size in band.sizes]
    own = lengths[band.place]
    blocks = (
        tree.Filled("eye", (own,)) if place == band.place else tree.Filled("zeros", (own, length))
        for place, length in enumerate(lengths)
    )
    return tree.Block((tuple(blocks),), (False,))


def _start(band: _Band, shapes: Mapping[str, Shape]) -> Node:
    return _length(added([*band.sizes[: band.place], 1]), shapes)


def _length(size: int | str, shapes: Mapping[str, Shape]) -> Node:
    terms: Sequence[Node] = [
        tree.number(term) if isinstance(term, int) else _read_off(term, shapes) for term in summands(size)
    ]
    return reduce(partial(tree.Binary, "+"), terms)


def _read_off(size: str, owners: Mapping[str, Shape]) -> Node:
    name = next(name for name, shape in owners.items() if size in shape)
    return tree.Length(tree.Name(name), owners[name].index(size), size)


def _arrays_in(root: Node, shapes: Mapping[str, Shape]) -> dict[str, Shape]:
    """The arrays whose values it needs, and not only their lengths."""
    nodes = tree.walk(root, into=lambda node: not isinstance(node, tree.Length))
    return {node.name: shapes.get(node.name, ()) for node in nodes if isinstance(node, tree.Name)}


def _with_lengths_from(root: Node, owners: Mapping[str, Shape]) -> Node:
    """The tree, with each length read off one of these arrays, where one has it."""
    sizes = {size for shape in owners.values() for size in shape}
    return tree.transform(
        root,
        lambda node: (
            _read_off(node.name, owners) if isinstance(node, tree.Length) and node.name in sizes else node
        ),
    )
