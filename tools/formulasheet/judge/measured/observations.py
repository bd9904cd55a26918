"""What a measurement hands to the judge: its rows, their uncertainties, and what its record declares."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations.tree import Equation
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.unit import Unit

#: A fit needs so many more rows than it has parameters.
SPARE_ROWS = 3


class Margin(NamedTuple):
    """A standard uncertainty: an amount in SI, or a share of the value."""

    amount: float
    is_share: bool

    def of(self, values: Floats) -> Floats:
        """The amount at each value. A share keeps the value's sign."""
        return self.amount * values if self.is_share else np.full(np.shape(values), self.amount)


@dataclass(frozen=True)
class RivalLaw:
    """A law that the rows must reject. `fit` has its own parameters, which need not be symbols."""

    equation: Equation
    title: str
    fit: tuple[str, ...]


@dataclass(frozen=True)
class Observations:
    """Columns in SI. `u` is independent from row to row, and each of `shared` is one error in all rows.

    `model_unit` is the unit in which a `model_error` that is no share was given.
    """

    labels: tuple[str, ...]
    values: Mapping[str, Floats]
    u: Mapping[str, Floats]
    shared: Mapping[str, Margin]
    fit: tuple[str, ...]
    model_error: Margin
    model_unit: Unit | None
    rivals: tuple[RivalLaw, ...]
    is_simulated: bool
    sha256: str

    def part(self, chosen: NDArray[np.bool_]) -> Self:
        """Some of the rows."""
        return replace(
            self,
            labels=tuple(label for label, is_kept in zip(self.labels, chosen, strict=True) if is_kept),
            values={name: column[chosen] for name, column in self.values.items()},
            u={name: column[chosen] for name, column in self.u.items()},
        )
