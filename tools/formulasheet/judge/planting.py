"""The errors planted in a formula: every mistake, less those that are no error or a repeat of another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from formulasheet.equations.meaning import UnitMismatch, check_shapes
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Array, Equation, Name, Node, Number, is_zero, names, walk
from formulasheet.errors import SheetError
from formulasheet.judge.mistakes import Mistake, Symbols, mistakes
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.formula import Formula

# Two forms of one expression differ by a few roundings; anything above this is a real difference.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class PlantedError:
    """A planted error: equation `number` with its member `index` replaced by `member`."""

    number: int
    index: int
    member: Node
    text: str
    change: str
    breaks_units: bool


def plant(formula: Formula, probes: Probes) -> list[PlantedError]:
    with np.errstate(all="ignore"):
        equations = enumerate(formula.equations, 1)
        return [
            m
            for n, e in equations
            for m in list(_plant_in(formula, n, e, probes)) or _offset(formula, n, e, probes)
        ]


def _offset(formula: Formula, number: int, equation: Equation, probes: Probes) -> list[PlantedError]:
    """Every mistake in `F = 0` says the same. So that its checks can fail too, the 0 becomes a tenth of a typical F."""
    index = next((place for place, member in enumerate(equation.members) if is_zero(member)), None)
    if index is None:
        return []
    other = equation.members[index - 1]
    sizes = np.abs(probes.evaluate(other)[:PLAUSIBLE])
    size = float(f"{np.median(sizes[np.isfinite(sizes)]) / 10:.0e}") if np.isfinite(sizes).any() else 0.0
    if not size:
        return []
    member = Number(size, f"{size:g}", parse_unit(str(formula.dimensions.of(other) or 1)))
    return [
        PlantedError(
            number, index, member, to_text(equation.with_member(index, member)), "not quite 0", False
        )
    ]


def _plant_in(formula: Formula, number: int, equation: Equation, probes: Probes) -> Iterator[PlantedError]:
    kinds = {
        name: (formula.symbols[name].unit.dimension, formula.symbols[name].shape) for name in names(equation)
    }
    alike = {
        name: [other for other in kinds if other != name and kinds[other] == kinds[name]] for name in kinds
    }
    has_arrays = any(shape for _, shape in kinds.values()) or any(
        isinstance(n, Array) for n in walk(equation)
    )
    sides = [probes.evaluate(member) for member in equation.members]
    texts = [to_text(member) for member in equation.members]
    seen: set[Any] = set()
    for index in reversed(range(len(sides))):  # Of two equivalent errors, the one on the right reads better.
        others = [member for place, member in enumerate(equation.members) if place != index]
        against_zero = all(map(is_zero, others))
        against_one = all(isinstance(other, Number) and other.value == 1 for other in others)
        subject = _subject(equation, index)
        dimension = next(filter(None, map(formula.dimensions.of, others)), None)
        defined = np.isfinite(sides[index]).all(axis=1)
        for mistake in mistakes(equation.members[index], Symbols(alike, formula.shapes)):
            if has_arrays and not _shapes_fit(equation.with_member(index, mistake.node), formula):
                continue
            value = probes.evaluate(mistake.node)
            if any(_same(value, side, defined) for side in sides):
                continue
            if against_zero and _is_equivalent_at_zero(
                mistake, value[defined], sides[index][defined], equation
            ):
                continue
            if against_one and _is_a_power_of(value[defined], sides[index][defined], equation):
                continue
            if subject and not has_arrays and _is_implied(mistake.node, subject, sides[index], probes):
                continue
            try:
                breaks_units = (
                    formula.dimensions.of(mistake.node) not in (None, dimension) and dimension is not None
                )
            except UnitMismatch:
                breaks_units = True
            text = _joined(equation, [*texts[:index], to_text(mistake.node), *texts[index + 1 :]])
            fingerprint = (
                breaks_units,
                _fingerprint(equation, sides, index, value) if defined.any() else text,
            )
            if seen.isdisjoint((fingerprint, text)):
                seen |= {fingerprint, text}
                yield PlantedError(number, index, mistake.node, text, mistake.change, breaks_units)


def _subject(equation: Equation, index: int) -> str | None:
    """The lone symbol that an equality gives the value of this member."""
    lone = (member.name for member in equation.members if isinstance(member, Name) and not equation.is_bound)
    return next((name for name in lone if name not in names(equation.members[index])), None)


def _is_implied(member: Node, subject: str, original: Floats, probes: Probes) -> bool:
    """y = abs(x) makes y = abs(y) true, so no evidence could catch that change."""
    return subject in names(member) and _same(
        probes.evaluate(member, {subject: original[:, 0]}), original, np.isfinite(original).all(axis=1)
    )


def _is_a_power_of(value: Floats, original: Floats, equation: Equation) -> bool:
    """Beside a side of 1, a power of what is never negative says the same; in a bound, a positive power does."""
    powers = np.log(value) / np.log(original)
    powers = powers[(original != 0) & (np.abs(np.log(original)) > 1e-3) | (original < 0)]
    is_constant = powers.size > 1 and bool(np.all(np.abs(powers / powers[0] - 1) <= 1e3 * _ROUNDING))
    return is_constant and (not equation.is_bound or powers[0] > 0)


def _joined(equation: Equation, texts: list[str]) -> str:
    return texts[0] + "".join(
        f" {sign} {text}" for sign, text in zip(equation.relations, texts[1:], strict=True)
    )


def _shapes_fit(equation: Equation, formula: Formula) -> bool:
    try:
        check_shapes(equation, formula.shapes)
    except SheetError:
        return False
    return True


def _same(first: Floats, second: Floats, defined: Any) -> bool:
    """Whether two sides agree at every probe at which the original side is defined."""
    agree = np.abs(first - second) <= _ROUNDING * np.abs(second)
    return bool(agree[defined].all() and defined.any() and np.isfinite(second[defined]).all())


def _is_equivalent_at_zero(mistake: Mistake, value: Floats, original: Floats, equation: Equation) -> bool:
    """Beside a side of 0, a multiple or a power says the same; in a bound, only if it keeps the sign."""
    ratio = value / original
    ratio = ratio[np.isfinite(ratio)]
    is_multiple = (
        ratio.size > 1 and ratio[0] != 0 and bool(np.all(np.abs(ratio / ratio[0] - 1) <= 1e3 * _ROUNDING))
    )
    return (mistake.rescales or is_multiple) and (not equation.is_bound or bool(np.all(ratio > 0)))


def _fingerprint(equation: Equation, sides: list[Floats], index: int, value: Floats) -> Any:
    """Equal for errors that say the same, such as 2 a = b and a = b / 2."""
    place: int | None = index
    if len(sides) == 2 and not equation.is_bound and all(side.any() for side in sides):
        place, value = None, value / sides[0] if index else sides[1] / value
    mantissa, exponent = np.frexp(np.where(np.isfinite(value), value, np.inf))
    return place, (mantissa * 2.0**36).round().tobytes(), exponent.tobytes()
