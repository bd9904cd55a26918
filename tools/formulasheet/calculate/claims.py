"""What the calculators say of an equation's caption and its `when`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from formulasheet.calculate.batches import Mask, at_points, batch_shape, first_point, point_warning
from formulasheet.calculate.regimes import condition_names
from formulasheet.calculate.trials import standing
from formulasheet.equations.conditions import condition_text
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Formula

_SHOWN_CHOICES = 3


def caption(formula: Formula, number: int) -> str:
    """An equation's title, on one line."""
    return " ".join(formula.captions[number - 1].split())


def equation_name(formula: Formula, number: int) -> str:
    """Such as 'equation 1 (Laminar)'."""
    title = caption(formula, number)
    return f"equation {number} ({title})" if title else f"equation {number}"


def claim(formula: Formula, number: int) -> str:
    """Such as 'equation 1 (Laminar) is claimed only where Re < 2300'."""
    return f"{equation_name(formula, number)} is claimed only where {condition_text(formula.when(number))}"


def listed_values(formula: Formula, wanted: Iterable[str], values: Mapping[str, Floats], marked: Mask) -> str:
    """These symbols at the first marked point of a batch, and how many more are marked. Constants are left out."""
    shown = {name: values[name] for name in wanted if name in values}
    shape = np.broadcast_shapes(batch_shape(shown, formula.ranks), marked.shape)
    point = at_points(shown, formula.ranks, shape, first_point(marked, shape))
    variables = [name for name in point if name not in formula.constants] or list(point)
    text = ", ".join(f"{n} = {PLAIN.si_value(point[n], formula.symbols[n].unit)}" for n in variables)
    count = int(np.broadcast_to(marked, shape).sum())
    return f"{text}, and at {count - 1:,} more of {np.prod(shape):,} points" if count > 1 else text


def broken_claim(formula: Formula, number: int, values: Mapping[str, Floats], marked: Mask) -> str:
    at = listed_values(formula, condition_names(formula, [number]), values, marked)
    return f"{claim(formula, number)}, not at {at}"


def untold_names(formula: Formula, numbers: Iterable[int], values: Mapping[str, Floats]) -> tuple[str, ...]:
    """The symbols of these equations' conditions that have no value, at one point or at all."""
    wanted = condition_names(formula, numbers)
    return tuple(name for name in wanted if name not in values or not np.isfinite(values[name]).all())


def claim_warnings(formula: Formula, number: int, values: Mapping[str, Floats], used: Mask) -> Iterator[str]:
    """A warning if an equation is `used` at a point where its `when` does not hold, or cannot be told."""
    found = standing(formula, number, values)
    if (outside := found.fails & used).any():
        points = np.asarray(outside)
        yield point_warning(points, claim(formula, number), broken_claim(formula, number, values, points))
    if (untold := found.is_open & used).any():
        lacking = ", ".join(untold_names(formula, [number], values))
        yield point_warning(untold, f"{claim(formula, number)}, which cannot be told without {lacking}")


def none_claimed(opening: str, reasons: Iterable[str]) -> SheetError:
    remedy = "Check the inputs and their units, or use one all the same with --equation N"
    return SheetError(f"{opening}: {'; '.join(reasons)}", remedy)


def open_regimes(formula: Formula, numbers: Sequence[int], lacking: tuple[str, ...]) -> SheetError:
    """Ask for the inputs without which several equations may be the one that is claimed."""
    each = (f"{equation_name(formula, n)}, where {condition_text(formula.when(n))}," for n in numbers)
    purpose = f"to choose between {' and '.join(each).removesuffix(',')}"
    (problem,) = missing_inputs(formula, [lacking], purpose).problems
    return SheetError(problem.cause, f"{problem.remedy}, or choose with --equation N")


def missing_inputs(formula: Formula, choices: Sequence[tuple[str, ...]], purpose: str) -> SheetError:
    """Name the inputs that are wanted, and any others that would do in their place."""
    first, *others = choices[:_SHOWN_CHOICES]
    listed = ", ".join(f"{name} ({' '.join(formula.symbols[name].meaning.split())})" for name in first)
    instead = "".join(f", or else {' and '.join(choice)}" for choice in others)
    remedy = "Give " + " ".join(f"{name}=VALUE" for name in first)
    return SheetError(f"missing input: {purpose}, {formula.id} needs {listed}{instead}", remedy)
