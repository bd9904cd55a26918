"""The inputs of a calculation: each read for its symbol, and all checked against each other."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from formulasheet.calculate.complex_parts import ON_REAL_AXIS, REAL
from formulasheet.calculate.functions import read_function
from formulasheet.calculate.given import Given, Input, read_given
from formulasheet.calculate.unfinished import require_equations
from formulasheet.calculate.unit_warnings import spelling_warnings
from formulasheet.equations.shapes import fit_shape
from formulasheet.equations.symbol_names import input_name
from formulasheet.errors import SheetError, about, suggest
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.constants import NamedConstant
from formulasheet.quantities.formatting import PLAIN, counted
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol
from formulasheet.uncertainty.correlations import from_readings
from formulasheet.uncertainty.distributions import Bounded, Distribution, Normal, Student
from formulasheet.uncertainty.sources import entry_name

_PART = re.compile(r"\s*(re|im|abs|arg)\s*\((.*)\)\s*")
_ENTRY = re.compile(r"\s*([^\[\]\s]+)\s*\[(\s*\d{1,9}\s*(?:,\s*\d{1,9}\s*)*)\]\s*")


def symbol_named(formula: Formula, name: str) -> Symbol:
    """The symbol of this name. `omega` finds `ω`, and `lambda_` finds `lambda`."""
    if not isinstance(name, str):
        remedy = f"The symbols are {', '.join(formula.symbols)}"
        raise SheetError(f"{name!r} is not the name of a symbol", remedy)
    found = input_name(name, formula.symbols)
    if found is None:
        remedy = suggest(name, formula.symbols, f"Its symbols are {', '.join(formula.symbols)}")
        raise SheetError(f"{formula.id} has no symbol '{name}'", remedy)
    return formula.symbols[found]


def entry_shape(formula: Formula, name: str, given: Input) -> tuple[int, ...]:
    """The shape of the numbers that were given, with any axis of parts and without the axes of a batch."""
    return given.value.shape[given.value.ndim - formula.ranks.get(name, 0) - given.form.axes :]


def entry_named(formula: Formula, inputs: Mapping[str, Input], text: str) -> tuple[str, tuple[int, ...], str]:
    """The one number that a text such as 'm', 'R[2, 1]' or 're(Z)' names.

    This gives its symbol, its index counted from 0, and its name as it is printed.
    """
    part = _PART.fullmatch(text) if isinstance(text, str) else None
    whole = part[2].strip() if part else text
    indexed = _ENTRY.fullmatch(whole) if isinstance(whole, str) else None
    name = symbol_named(formula, indexed[1] if indexed else whole).name
    entry = tuple(int(index) - 1 for index in indexed[2].split(",")) if indexed else ()
    if name not in inputs:
        return name, entry, entry_name(name, entry)
    shape, form = entry_shape(formula, name, inputs[name]), inputs[name].form
    if part:
        entry += (form.parts.index(part[1]) if part[1] in form.parts else -1,)
    is_inside = len(entry) == len(shape) and all(0 <= i < size for i, size in zip(entry, shape, strict=True))
    if not is_inside or bool(part) != bool(form.parts):
        ends = (form.label(name, (0,) * len(shape)), form.label(name, tuple(n - 1 for n in shape)))
        remedy = f"Name one of {' to '.join(ends)}" if shape else f"{name} is a scalar"
        raise SheetError(f"'{text}' is not one entry of {name}", remedy)
    return name, entry, form.label(name, entry)


def uncertain_constants(formula: Formula, sought: str | None) -> dict[str, Input]:
    """Each published constant that has an uncertainty, as an input; unless it is what the calculation is to give."""
    asked = symbol_named(formula, sought).name if sought is not None else None
    given = {
        name: _as_distribution(symbol.codata, float(symbol.unit.scale))
        for name, symbol in formula.symbols.items()
        if symbol.codata and symbol.codata.u and name != asked and not formula.is_definition
    }
    return read_inputs(formula, given)


@cache
def _as_distribution(constant: NamedConstant, scale: float) -> Normal:
    """Always the same object, so that a chain of calculations counts it as one quantity."""
    return Normal(constant.value / scale, constant.u / scale)


def read_inputs(formula: Formula, given: Mapping[str, Given]) -> dict[str, Input]:
    """Read every input, and refuse arrays that do not fit their symbols or each other."""
    require_equations(formula)
    inputs: dict[str, Input] = {}
    for name, each in given.items():
        symbol = symbol_named(formula, name)
        if symbol.name in inputs:
            raise SheetError(f"{symbol.name} is given twice", "Give it once")
        function = read_function(formula, symbol, each) if symbol.of else None
        inputs[symbol.name] = function or _read_input(symbol, each)
    sizes_of(formula, values_of(inputs))
    _check_batch(formula, inputs)
    return inputs


def with_lengths(formula: Formula, inputs: Mapping[str, Input], asked: str | None) -> dict[str, Input]:
    """The inputs, plus each size symbol that an array settles: n = 3, if x has shape [n] and 3 entries.

    The symbol that is `asked` for is left out. A given size that an array contradicts is refused.
    """
    found, sought = dict(inputs), asked and symbol_named(formula, asked).name
    for name, length in sizes_of(formula, values_of(inputs)).items() if formula.lengths else ():
        if name not in formula.lengths or name == sought:
            continue
        given = found.setdefault(name, Input(np.asarray(float(length)), np.zeros(()))).value
        if (other := given[(given % 1 == 0) & (given != length)]).size and found[name].form == REAL:
            array, axis = next(each for each in formula.lengths[name] if each[0] in inputs)
            noun = ("row", "column")[axis] if formula.ranks[array] == 2 else "number"
            cause = f"{name} is {PLAIN.value(other.flat[0])}, but {array} has {counted(length, noun)}"
            raise SheetError(cause, f"Check the inputs; {name} is the size of {array}, and needs no value")
    return found


def _read_input(symbol: Symbol, given: Given) -> Input:
    """Read one input, and refuse a value that its symbol cannot have."""
    with about(symbol.name):
        found = read_given(given, symbol.unit)
        if found.form.is_complex and not symbol.is_complex:
            raise SheetError("the value is complex, and the symbol is real", "Give a real number")
        if symbol.is_complex and found.form == REAL:
            found = replace(found, form=ON_REAL_AXIS)
        if not np.isfinite(found.value).all():
            raise SheetError(f"{found.value[~np.isfinite(found.value)].flat[0]} is not a finite number")
        if symbol.integer and (broken := found.value[found.value % 1 != 0]).size:
            raise SheetError(f"{PLAIN.value(broken.flat[0])} is not a whole number")
        if symbol.is_uncertainty and np.any(found.value < 0):
            remedy = "Give its size. If it is no uncertainty, declare it with signed = true"
            raise SheetError("an uncertainty cannot be negative", remedy)
        if not symbol.is_complex and np.any((symbol.unit.offset != 0) & (found.value < 0)):
            raise SheetError("the temperature is below absolute zero", f"A bare number is in {symbol.unit}")
    warnings = tuple(dict.fromkeys(spelling_warnings(symbol, given)))
    return replace(found, warnings=warnings) if warnings else found


def from_repeats(
    formula: Formula, repeats: Mapping[str, Input]
) -> tuple[dict[str, Input], dict[tuple[str, str], float]]:
    """Lists of readings, taken together, as their means and the correlations of those, entry by entry."""
    if uncertain := [name for name, each in repeats.items() if each.is_uncertain]:
        raise SheetError(f"the readings of {uncertain[0]} have a ±", "Their scatter gives the uncertainty")
    shapes = {name: entry_shape(formula, name, each) for name, each in repeats.items()}
    series = {
        repeats[name].form.label(name, entry): repeats[name].value[(..., *entry)]
        for name, shape in shapes.items()
        for entry in np.ndindex(shape)
    }
    means, correlations = from_readings(**series)
    inputs = {}
    for name, shape in shapes.items():
        entries = [means[repeats[name].form.label(name, entry)] for entry in np.ndindex(shape)]
        value, u = (np.reshape(each, shape) for each in ([e.value for e in entries], [e.u for e in entries]))
        listed = repeats[name]
        inputs[name] = Input(value, u, Student, entries[0].dof, form=listed.form, warnings=listed.warnings)
    return inputs, correlations


def reshaped(given: Input, shape: type[Distribution], dof: float) -> Input:
    """The input with another distribution. For a bounded one, what was its `u` is the half-width."""
    if not given.is_uncertain:
        raise SheetError("a distribution needs an uncertainty", "Write the value like '168 ± 0.5 mm'")
    shape(0, 1, dof=dof)  # Refuses an unusable `dof`.
    u = given.u / shape.half_width_per_u if issubclass(shape, Bounded) else given.u
    return Input(given.value, u, shape, dof, form=given.form, warnings=given.warnings)


def values_of(inputs: Mapping[str, Input]) -> dict[str, Floats]:
    return {name: each.number for name, each in inputs.items() if each.expression is None}


def _check_batch(formula: Formula, inputs: Mapping[str, Input]) -> None:
    ranks, values = formula.ranks, values_of(inputs)
    shapes = {name: value.shape[: value.ndim - ranks.get(name, 0)] for name, value in values.items()}
    try:
        np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} has shape {shape}" for name, shape in shapes.items() if shape)
        raise SheetError(f"the arrays do not fit together: {listed}", "Give arrays of one length") from None


def sizes_of(formula: Formula, values: Mapping[str, Floats]) -> dict[str, int]:
    """What each size such as n stands for. It refuses arrays that do not fit their symbols."""
    named: dict[str, int] = {}
    for name, shape in formula.shapes.items():
        if name in values and not fit_shape(values[name].shape, shape, named):
            sizes = "".join(f", where {size} is {length}" for size, length in named.items() if size in shape)
            needed = f"[{', '.join(map(str, shape))}]{sizes}"
            cause = f"{name} has shape {list(values[name].shape)}, but needs {needed}"
            raise SheetError(cause, "Write a vector like '[1, 2]' and a matrix like '[[1, 0], [0, 1]]'")
    return named
