"""How far a printed formula may be from its code, and what may explain a greater gap."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from scipy.optimize import brentq, least_squares, lsq_linear

from formulasheet.equations.tree import Number
from formulasheet.judge.results import rounded_up
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN, counted, listed, to_at_most

#: The two sides at each probe, with these values in place of some of the formula's numbers, by their places.
SidesWith: TypeAlias = Callable[[Mapping[int, float]], tuple[Floats, Floats]]

#: Half the digits of a float, rounded up. Root finders and integrators stop there by default.
SAME_NUMBERS = 2e-8
_GREATEST_ROUNDING = 0.25  # A formula that is further off is printed with too few digits to be of use.
_SINGLE_PRECISION = 2e-6
_SAME_FACTOR = 1e-6
_LEFT_OVER = 1e-3  # Other digits explain a gap if they leave no more than this share of it.
_USUAL_FACTORS = {
    "π/180": math.pi / 180,
    "2π": 2 * math.pi,
    "standard gravity": 9.80665,
    "ln 10": math.log(10),
}


@dataclass(frozen=True)
class Closeness:
    """How near a formula comes to the code, and how near it must.

    `gap` is the greatest relative difference of the sides. `why` says how the `tolerance` follows.
    """

    gap: float
    tolerance: float
    why: str
    #: It is given only where it covers the gap.
    absolute: float = 0.0

    @property
    def agrees(self) -> bool:
        return self.gap <= self.tolerance or bool(self.absolute)


def gaps(left: Floats, right: Floats) -> Floats:
    """The signed difference of the sides, relative to the larger. It is 2 where a side is undefined."""
    with np.errstate(all="ignore"):
        relative = np.where(left == right, 0, (left - right) / np.maximum(np.abs(left), np.abs(right)))
    return np.where(np.isfinite(relative), relative, 2)


def closeness(sides: SidesWith, numbers: Sequence[Number]) -> Closeness:
    """How near the sides are. A number may be off by half of its last digit, if that explains the whole gap.

    The sum of all such halves would often allow several percent, and hide a misprint among them.
    """
    usual = gaps(*sides({}))
    gap = float(np.abs(usual).max())
    halves = {place: half for place, each in enumerate(numbers) if (half := _half_of_last_digit(each.text))}
    if not SAME_NUMBERS < gap <= _GREATEST_ROUNDING or not halves:
        return Closeness(gap, SAME_NUMBERS, _why_the_same(gap))

    def shift(place: int, step: float) -> Floats:
        return gaps(*sides({place: numbers[place].value + step})) - usual

    shifts = {place: (shift(place, half), shift(place, -half)) for place, half in halves.items()}
    reaches = {place: float(np.abs(both).max()) for place, both in shifts.items()}
    for places in (*([place] for place in halves), list(halves)):
        # A straight-line fit rules out most at little cost.
        slopes = np.transpose([shifts[place][0] for place in places]) / gap
        may_close = (
            np.abs(lsq_linear(slopes, -usual / gap, bounds=(-1.1, 1.1), method="bvls").fun).max() < 0.05
        )
        if may_close and (found := _fitted(sides, numbers, {place: halves[place] for place in places}, gap)):
            moved = [
                each for each in places if abs(found[each] - numbers[each].value) > _LEFT_OVER * halves[each]
            ]
            total = max(gap, sum(reaches[place] for place in moved))
            texts = list(dict.fromkeys(numbers[place].text for place in moved or places))
            why = f"Half of the last digit of {listed(texts)} moves the value by up to this much"
            return Closeness(gap, float(to_at_most(rounded_up(total * 1.001, 2), 2)), why)
    return Closeness(gap, SAME_NUMBERS, _why_the_same(gap))


def by_rounded_results(returned: Floats, sides: tuple[Floats, Floats], scale: float) -> Closeness | None:
    """The closeness, if the gap comes from the code rounding what it `returned`. `scale` converts that to the sides."""
    gap, difference = float(np.abs(gaps(*sides)).max()), np.abs(sides[0] - sides[1]).max()
    if len(set(returned)) < 4:  # So few may be round by chance.
        return None
    if gap <= _SINGLE_PRECISION and (returned == returned.astype(np.float32)).all():
        return Closeness(
            gap, _SINGLE_PRECISION, "The code works in single precision: sixteen of its roundings"
        )
    decimals = next((each for each in range(7) if (returned == returned.round(each)).all()), None)
    half = 0.0 if decimals is None else 0.5 * 10.0**-decimals * scale
    why = f"The code rounds its result to {counted(decimals or 0, 'decimal')}"
    return (
        Closeness(gap, SAME_NUMBERS, why, float(to_at_most(rounded_up(half * 1.01, 3), 3)))
        if difference <= half
        else None
    )


def _why_the_same(gap: float) -> str:
    start = (
        "The code has the printed numbers"
        if gap <= SAME_NUMBERS
        else "Rounding the printed numbers explains no gap"
    )
    return f"{start}, so only floating point may differ: half its digits, where solvers stop"


def _half_of_last_digit(text: str) -> float | None:
    """Such as 0.005 for '1.23'. None for what may well be exact: one digit, or two that make a multiple of 1/4."""
    number = Decimal(text) if "." in text else Decimal(text).normalize()
    _, digits, exponent = number.as_tuple()
    is_simple = len(digits) <= 2 and (
        number % Decimal("0.25") == 0 if abs(number) < 1000 else "." not in text
    )
    return None if len(digits) < 2 or is_simple else 0.5 * 10.0 ** int(exponent)


def _fitted(
    sides: SidesWith, numbers: Sequence[Number], reaches: Mapping[int, float], gap: float
) -> dict[int, float] | None:
    """Values within so much of the numbers at these places with which the gap closes, if there are any."""

    def values(shares: Floats) -> dict[int, float]:
        moves = zip(reaches.items(), shares, strict=True)
        return {place: numbers[place].value + share * reach for (place, reach), share in moves}

    def misfit(shares: Floats) -> Floats:
        return gaps(*sides(values(shares))) / gap

    edge = 1 + 1e-9  # A number that ends in a 5 is rounded by a whole half.
    best = least_squares(misfit, np.zeros(len(reaches)), bounds=(-edge, edge), diff_step=1e-4, max_nfev=40)
    return (
        values(best.x)
        if np.abs(best.fun).max() * gap <= max(SAME_NUMBERS, _LEFT_OVER * min(gap, 1e-3))
        else None
    )


def constant_factor(scaled: Callable[[Floats], tuple[Floats, Floats]]) -> float | None:
    """The factor by which one symbol must be scaled for the sides to agree at several points, if there is one."""
    factors = np.concatenate([np.geomspace(1e-12, 1e12, 193), -np.geomspace(1e12, 1e-12, 49)])

    def first_gap(factor: Any) -> Any:
        left, right = scaled(np.asarray(factor, float)[..., None])
        return gaps(left, right)[..., 0]

    at_factors = first_gap(factors)
    crossings = (
        (at_factors[:-1] * at_factors[1:] <= 0) & (np.abs(at_factors) < 2)[:-1] & (np.abs(at_factors) < 2)[1:]
    )
    for place in np.flatnonzero(crossings)[:4]:
        factor = brentq(first_gap, factors[place], factors[place + 1], xtol=1e-300, disp=False)
        left_over = gaps(*scaled(np.array([factor])))
        if len(left_over) > 2 and np.abs(left_over).max() <= _SAME_FACTOR * min(1, abs(factor - 1) * 1e3):
            return float(factor)
    return None


def factor_text(factor: float) -> str:
    """Such as '1000', '1/60' or '0.0174533 (π/180)'."""
    for name, usual in _USUAL_FACTORS.items():
        for text, value in ((name, usual), (f"1 over {name}", 1 / usual)):
            if math.isclose(factor, value, rel_tol=1e-6):
                return f"{PLAIN.value(factor, 6)} ({text})"
    is_reciprocal = (
        0 < factor < 0.6 and math.isclose(1 / factor, round(1 / factor), rel_tol=1e-7) and 1 / factor < 1e5
    )
    return f"1/{round(1 / factor)}" if is_reciprocal else PLAIN.value(factor, 7)


def misprints(sides: SidesWith, numbers: Sequence[Number], gap: float) -> list[tuple[Number, float]]:
    """Each number that could be changed to make the formula agree, and to what."""
    if len(sides({})[0]) <= 2:  # One number can be fitted to any one point.
        return []
    fits = (
        _fitted(sides, numbers, {place: 10 * each.value}, gap)
        for place, each in enumerate(numbers)
        if each.value
    )
    return [(numbers[place], value) for fit in fits if fit for place, value in fit.items()]


def may_be_rounded(number: Number) -> bool:
    return _half_of_last_digit(number.text) is not None
