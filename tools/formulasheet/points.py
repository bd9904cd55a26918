"""What passes from a check to the judge: points of evidence, and how they are kept as bytes."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np

from formulasheet.equations.tree import Equation, Node
from formulasheet.quantities.arrays import Floats


@dataclass(frozen=True)
class Point:
    """The values of one call or one row, in coherent SI. Any of them may be a batch.

    `u` has the standard errors of what was returned as an estimate, and `expressions` the symbols that were
    returned as functions of others. `holds` is 1 for true, 0 for false, a rate, or a batch of 1s and 0s.
    `assumed` is what the check says that it took for granted.
    """

    label: str
    passed: Mapping[str, Floats]
    returned: Mapping[str, Floats]
    u: Mapping[str, Floats] = field(default_factory=dict)
    expressions: Mapping[str, Node] = field(default_factory=dict)
    holds: Floats | None = None
    assumed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Provenance:
    """What a check's function was seen to use while it ran. Paths are from the sheet's root, and values are Python."""

    #: Each library's version, by the name that imports it; empty where it states none.
    libraries: dict[str, str] = field(default_factory=dict)
    #: The files that it read, other than code. Of one outside the sheet only the name is kept, after '…/'.
    files: list[str] = field(default_factory=list)
    #: The sheet's Python files whose functions or globals it used.
    modules: list[str] = field(default_factory=list)
    #: Its parameters that were given no value.
    defaults: dict[str, str] = field(default_factory=dict)
    #: The globals that it read, by file.
    constants: dict[str, dict[str, str]] = field(default_factory=dict)
    #: The defaults of the sheet's other functions that it used, by file and function.
    helpers: dict[str, dict[str, str]] = field(default_factory=dict)
    #: How many of its points the run's seed placed.
    seeded_points: int = 0
    #: Whether it drew random numbers that the run's seed decides.
    seeded_draws: bool = False
    #: Whether it made or seeded a generator itself.
    own_generator: bool = False


@dataclass(frozen=True)
class Evidence:
    """All the points of one check. They may be gone through many times. `digest` changes whenever they do."""

    points: Iterable[Point]
    digest: str
    cached: bool = False
    provenance: Provenance | None = None


def pack(points: Sequence[Point]) -> bytes:
    """A line of JSON, then the numbers of all the arrays. Unlike a pickle, reading it can run no code."""
    numbers: list[bytes] = []

    def keep(array: Any) -> Any:
        """Set the numbers aside, and give the shape."""
        is_complex = np.iscomplexobj(array)
        numbers.append(np.asarray(array, dtype="<c16" if is_complex else "<f8").tobytes())
        return {"complex": array.shape} if is_complex else array.shape

    outline = [
        {
            "label": point.label,
            "arrays": [
                {n: keep(a) for n, a in part.items()} for part in (point.passed, point.returned, point.u)
            ],
            "holds": None if point.holds is None else keep(point.holds),
            "expressions": {name: _flatten(node) for name, node in point.expressions.items()},
            "assumed": point.assumed,
        }
        for point in points
    ]
    return b"".join([json.dumps(outline).encode(), b"\n", *numbers])


def unpack(content: bytes) -> tuple[Point, ...]:
    outline, _, rest = content.partition(b"\n")
    numbers = np.frombuffer(rest, dtype="<f8")

    def take(shape: Any) -> Any:
        nonlocal numbers
        if isinstance(shape, dict):
            return take([*shape["complex"], 2]).view("<c16")[..., 0]
        array, numbers = numbers[: math.prod(shape)], numbers[math.prod(shape) :]
        return array.reshape(shape)

    points = []
    for entry in json.loads(outline):
        passed, returned, u = ({n: take(shape) for n, shape in part.items()} for part in entry["arrays"])
        holds = None if entry["holds"] is None else take(entry["holds"])
        expressions = {name: _rebuild(flat) for name, flat in entry["expressions"].items()}
        points.append(Point(entry["label"], passed, returned, u, expressions, holds, tuple(entry["assumed"])))
    return tuple(points)


def _flatten(part: Any) -> Any:
    """A tree as JSON: each node is its kind, with a list of its fields."""
    if isinstance(part, Node | Equation):
        return {type(part).__name__: [_flatten(getattr(part, name)) for name in part.__match_args__]}
    return [_flatten(item) for item in part] if isinstance(part, tuple) else part


def _rebuild(flat: Any) -> Any:
    if isinstance(flat, dict):
        ((kind, fields),) = flat.items()
        node: Any = next(node for node in (*get_args(Node), Equation) if node.__name__ == kind)
        return node(*map(_rebuild, fields))
    return tuple(map(_rebuild, flat)) if isinstance(flat, list) else flat
