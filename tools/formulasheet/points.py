"""What passes from a check to the judge: points of evidence, or the reason why there are none."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from formulasheet.equations.tree import Node
from formulasheet.quantities.arrays import Floats


@dataclass(frozen=True)
class Point:
    """The values of one call or one row, in coherent SI. Any of them may be a batch.

    `u` has the standard errors of what was returned as an estimate, and `expressions` the symbols that were
    returned as functions of others. `holds` is 1 for true, 0 for false, a rate, or a batch of 1s and 0s.
    """

    label: str
    passed: Mapping[str, Floats]
    returned: Mapping[str, Floats]
    u: Mapping[str, Floats] = field(default_factory=dict)
    expressions: Mapping[str, Node] = field(default_factory=dict)
    holds: Floats | None = None


@dataclass(frozen=True)
class Evidence:
    """`digest` changes whenever the points do."""

    points: tuple[Point, ...]
    digest: str
    cached: bool = False
