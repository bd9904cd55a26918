"""Whatever a caller gives for one symbol, as numbers in coherent SI."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.calculate.complex_parts import CARTESIAN, POLAR, REAL, NumberForm, form_of, unpacked
from formulasheet.calculate.complex_texts import complex_measurement, without_json
from formulasheet.calculate.entry_units import require_all_convertible, require_fit
from formulasheet.calculate.list_texts import cells_of
from formulasheet.calculate.result import Result
from formulasheet.equations.tree import Node
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, as_floats, as_numbers
from formulasheet.quantities.mixed import AnyUnit, parse_any_unit, unit_at, units_in
from formulasheet.quantities.reading import read_measurement
from formulasheet.quantities.unit import Unit, parse_unit
from formulasheet.uncertainty.distributions import Distribution, Estimate, Normal

#: A longer list of like distributions is followed as a whole, as each piece costs its length.
_MOST_PIECES = 1_000
_KINDS = "Give a number, an array, a text such as '168 ± 0.5 mm', a Pint quantity or a distribution"


class PintQuantity(Protocol):
    """What we use of a Pint quantity, from any registry."""

    @property
    def magnitude(self) -> Any: ...

    def unit_items(self) -> Any: ...


@dataclass(frozen=True)
class Input:
    """An input in SI. `value` and `u` are real and have one shape; its `form` says how they make a complex one.

    `origin` is the earlier result that it was, and `token` stands for the distribution or estimate that it was.
    A list that holds any of those keeps its `rows`. A function has its `expression`, and no numbers.
    """

    value: Floats
    u: Floats
    distribution: type[Distribution] = Normal
    dof: float = math.inf
    origin: Result | None = None
    token: Hashable = None
    rows: tuple[Input, ...] = ()
    form: NumberForm = REAL
    expression: Node | None = None
    warnings: tuple[str, ...] = ()

    @property
    def number(self) -> Floats:
        """The value as the equations take it."""
        return self.form.joined(self.value)

    @property
    def is_uncertain(self) -> bool:
        """A result may be uncertain although its `u` is 0, as x² is to first order at x = 0."""
        return bool(self.u.any()) or any(part.origin and part.origin.lineage for part in self.pieces)

    @property
    def pieces(self) -> list[Input]:
        """What a list was made of; for any other input, itself."""
        return [piece for row in self.rows for piece in row.pieces] or [self]

    def piece_at(self, entry: tuple[int, ...]) -> Input:
        """The piece that holds this entry; in a batch, the whole."""
        is_listed = self.rows and len(entry) == self.value.ndim
        return self.rows[entry[0]].piece_at(entry[1:]) if is_listed else self

    @classmethod
    def of(cls, given: Distribution) -> Input:
        return cls(np.asarray(given.value), np.asarray(given.u), type(given), given.dof, token=_Object(given))


@dataclass(frozen=True, eq=False)
class _Object:
    """A hashable stand-in for an object, which compares by identity."""

    held: object

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Object) and other.held is self.held

    def __hash__(self) -> int:
        return id(self.held)


class SympyExpression(Protocol):
    """What tells a SymPy expression, without importing SymPy."""

    @property
    def free_symbols(self) -> Any: ...


Given: TypeAlias = (
    ArrayLike | Mapping[str, Any] | SympyExpression | PintQuantity | Distribution | Estimate | Result | Input
)


def read_given(given: Given, unit: AnyUnit) -> Input:
    """Read any kind of value that a caller may give. A bare number is in `unit`."""
    if isinstance(given, Input):
        return given
    if isinstance(given, Result):
        require_all_convertible(parse_any_unit(given.unit), unit, np.shape(given.value))
        dof = float(np.min(unpacked(given.dof), initial=math.inf))
        value, u = (np.array(unpacked(figure)) for figure in (given.si, given.u_si))
        return Input(value, u, dof=dof, origin=given, form=form_of(given.value))
    if isinstance(given, Mapping) and given.keys() == {"re", "im"}:
        return _of_parts(read_given(given["re"], unit), read_given(given["im"], unit))
    if isinstance(given, Distribution):
        return _in_si(Input.of(given), unit)
    if isinstance(given, Estimate):
        value, u = np.asarray(given.value), np.asarray(given.u)
        token = (_Object(given), value.tobytes(), u.tobytes())  # Its arrays can be changed in place.
        return _in_si(Input(value, u, token=token), unit)
    if hasattr(given, "unit_items") and hasattr(given, "magnitude"):
        own = parse_unit(" ".join(f"{name}^({power:g})" for name, power in given.unit_items()) or "1")
        found = read_given(given.magnitude, own)
        require_all_convertible(own, unit, found.number.shape)
        return found
    if isinstance(given, str):
        given = without_json(given)
        if cells := cells_of(given):
            return read_given(cells, unit)
        require_fit(unit, ())
        if parts := complex_measurement(given, unit_at(unit, ())):
            return Input(parts[0], parts[1], form=parts[2])
        number, spread = read_measurement(given, unit_at(unit, ()))
        return Input(np.asarray(number), np.asarray(spread))
    if (
        isinstance(given, np.ndarray)
        and given.dtype.kind in "OU"
        and not np.ma.is_masked(given)
        and given.ndim
    ):
        return read_given(given.tolist(), unit)
    if isinstance(given, list | tuple) and not all(type(entry) in (int, float) for entry in given):
        return _listed(
            [read_given(row, own) for row, own in zip(given, _units_of_rows(given, unit), strict=True)]
        )
    if (
        isinstance(given, complex | np.complexfloating | np.ndarray)
        and _is_bare(given)
        and np.iscomplexobj(given)
    ):
        require_fit(unit, np.shape(given))
        values = unpacked(unit.to_si(as_numbers(given)))
        return Input(values, np.zeros(values.shape), form=CARTESIAN)
    values = _numbers(given)
    return _in_si(Input(values, np.zeros(values.shape)), unit)


def _units_of_rows(rows: Sequence[Any], unit: AnyUnit) -> list[AnyUnit]:
    """A row of a batch has all the symbol's units, and a row of a vector or a matrix has its own."""
    if isinstance(unit, Unit) or _depth(rows) > unit.entries.ndim:
        return [unit] * len(rows)
    if len(rows) != len(unit.entries) and (unit.entries.ndim, len(unit.entries)) != (2, 1):
        raise SheetError(f"a list of {len(rows)} does not fit the units {unit}", "Give one for each entry")
    found = [unit.at(place) for place in range(len(rows))]
    # A single column of units stands for all the columns.
    return [units_in(own)[0] if len(units_in(own)) == 1 else own for own in found]


def _depth(given: Any) -> int:
    """How many axes its value has."""
    if isinstance(given, str):
        given = cells_of(without_json(given))
    if isinstance(given, list | tuple):
        return 1 + max(map(_depth, given[:1]), default=0)
    if isinstance(given, Mapping):
        return _depth(given.get("re"))
    if hasattr(given, "magnitude"):
        return _depth(given.magnitude)
    return int(np.ndim(getattr(given, "value", given)))


def _listed(rows: Sequence[Input]) -> Input:
    forms = {row.form for row in rows}
    form = next((each for each in (POLAR, CARTESIAN) if each in forms), REAL)
    rows = [_in_form(row, form) for row in rows]
    if len({row.value.shape for row in rows}) > 1:
        raise SheetError("the rows differ in length", "Give rows of one length")
    value, u = np.array([row.value for row in rows]), np.array([row.u for row in rows])
    pieces = [piece for row in rows for piece in row.pieces]
    kinds = {(piece.distribution, piece.dof) for piece in pieces if piece.is_uncertain}
    shapes = {shape for shape, _ in kinds}
    whole = Input(
        value, u, shapes.pop() if len(shapes) == 1 else Normal, min(row.dof for row in rows), form=form
    )
    has_results = any(piece.origin for piece in pieces)
    if not has_results and not any(piece.token for piece in pieces):
        return whole
    if len(pieces) > _MOST_PIECES and len(kinds) == 1 and not has_results:
        return replace(whole, token=(*(piece.token for piece in pieces), value.tobytes(), u.tobytes()))
    return replace(whole, rows=tuple(rows))


def _is_bare(given: Any) -> bool:
    return not (hasattr(given, "unit") or hasattr(given, "units") or np.ma.is_masked(given))


def _numbers(given: Any) -> Floats:
    if not _is_bare(given):
        raise SheetError(f"the unit or mask of a {type(given).__name__} would be lost", _KINDS)
    array = as_floats(given)
    if array is None:
        raise SheetError(f"cannot use {' '.join(repr(given).split())[:60]} as a real number", _KINDS)
    return array


def _in_si(given: Input, unit: AnyUnit) -> Input:
    require_fit(unit, given.value.shape)
    return replace(given, value=np.asarray(unit.to_si(given.value)), u=np.asarray(given.u * unit.scale))


def _of_parts(real: Input, imaginary: Input) -> Input:
    """A complex input from two real ones."""
    if real.form != REAL or imaginary.form != REAL or real.value.shape != imaginary.value.shape:
        raise SheetError("'re' and 'im' are not two real values of one shape", 'Write {"re": 3, "im": 4}')
    if not real.value.ndim:
        return replace(_listed([real, imaginary]), form=CARTESIAN)
    if any(piece.origin and piece.origin.lineage for piece in (*real.pieces, *imaginary.pieces)):
        remedy = 'Give a list with {"re": ..., "im": ...} for each entry'
        raise SheetError("an array of results cannot be one part of a complex value", remedy)
    return _listed([_of_parts(*pair) for pair in zip(_rows_of(real), _rows_of(imaginary), strict=True)])


def _rows_of(given: Input) -> Sequence[Input]:
    tokens = (given.token and (given.token, index) for index in range(len(given.value)))
    return given.rows or [
        Input(np.asarray(value), np.asarray(u), given.distribution, given.dof, token=token)
        for value, u, token in zip(given.value, given.u, tokens, strict=True)
    ]


def _in_form(row: Input, form: NumberForm) -> Input:
    """A row of a list, in the form of its other rows."""
    if row.form == form:
        return row
    if form == CARTESIAN:
        return _of_parts(row, Input(np.zeros(row.value.shape), np.zeros(row.value.shape)))
    if row.is_uncertain:
        remedy = "Write every uncertain entry with ∠, or none"
        raise SheetError("the list mixes uncertainties of angles with those of real parts", remedy)
    numbers = np.stack([np.abs(row.number), np.angle(row.number)], axis=-1)
    return Input(numbers, np.zeros(numbers.shape), form=POLAR)
