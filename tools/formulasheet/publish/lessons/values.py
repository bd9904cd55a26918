"""What a worked example may return, and what each directive needs of it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from formulasheet.calculate.result import Result
from formulasheet.errors import SheetError, suggest
from formulasheet.publish.figures.plot import Plot
from formulasheet.publish.lessons.quantity import Quantity
from formulasheet.publish.lessons.solved import Solved, solved
from formulasheet.quantities.formatting import FLOAT_DIGITS, TEXT
from formulasheet.quantities.reading import parse_quantity, read_measurement
from formulasheet.quantities.unit import Unit, parse_unit
from formulasheet.uncertainty.distributions import Distribution, Estimate

Shown: TypeAlias = str | Quantity | Solved | Plot

_KINDS = "Return a result of solve, a number, (number, 'unit'), text such as '168 mm', or a Plot"


@dataclass(frozen=True)
class Values:
    """The values of the example in `file`; None for `by_name` if there is no such file."""

    file: str
    by_name: Mapping[str, Shown] | None

    def text(self, name: str, unit: str | None, digits: int | None) -> str:
        value = self._named(name)
        if isinstance(value, Plot):
            raise SheetError(f"'{name}' is a plot", f"Show it with @plot({name})")
        if isinstance(value, str):
            if unit or digits:
                raise SheetError(f"'{name}' is words, not a quantity", "Leave out unit and digits")
            return value
        quantity = value if isinstance(value, Quantity) else single(value)
        return quantity.to(unit or quantity.unit).written(TEXT, digits)

    def result(self, name: str) -> Solved:
        value = self._named(name)
        if not isinstance(value, Solved):
            raise SheetError(f"'{name}' was not solved from a formula", "Return what sheet[ID].solve gives")
        return value

    def plot(self, name: str) -> Plot:
        value = self._named(name)
        if not isinstance(value, Plot):
            raise SheetError(f"'{name}' is no plot", "Return a formulasheet.Plot under that name")
        return value

    def _named(self, name: str) -> Shown:
        if self.by_name is None:
            raise SheetError(f"the page has no worked example to give '{name}'", f"Write one in {self.file}")
        if name not in self.by_name:
            remedy = suggest(name, self.by_name, "Add it to what example() returns")
            raise SheetError(f"{self.file} gives no value '{name}'", remedy)
        return self.by_name[name]


def read_value(returned: object) -> Shown:
    match returned:
        case Result():
            return solved(returned)
        case Plot():
            return returned
        case str():
            return returned if returned[:1].isalpha() else _typed(returned)
        case (number, str(unit)):
            return _counted(number, parse_unit(unit))
    return _counted(returned, parse_unit("1"))


def single(result: Solved) -> Quantity:
    if result.quantity is None:
        raise SheetError(f"{result.symbol} is an array here", "Return one number of it, or plot it")
    return result.quantity


def _counted(number: object, unit: Unit) -> Quantity:
    value, u = (number.value, number.u) if isinstance(number, Estimate | Distribution) else (number, 0.0)
    is_number = isinstance(value, int | float | np.number | np.ndarray) and not np.ndim(value)
    if not is_number or np.asarray(value).dtype.kind not in "iuf":
        raise SheetError(f"a {type(value).__name__} cannot be shown", _KINDS)
    quantity = Quantity(float(np.asarray(value)), float(u), unit.text)
    if not math.isfinite(quantity.value):
        raise SheetError(f"it is {quantity.value}", "Check the calculation")
    return quantity


def _typed(text: str) -> Quantity:
    """A quantity given as text. It keeps the first unit that it names, and its digits."""
    written = parse_quantity(text)
    unit = written.unit or written.u_unit or parse_unit("1")
    si, u = read_measurement(text, unit)
    return Quantity(unit.from_si(si), u / unit.scale, unit.text, min(written.digits, FLOAT_DIGITS) or None)
