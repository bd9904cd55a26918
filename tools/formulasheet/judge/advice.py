"""Why planted errors survived, and what would expose them."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from formulasheet import limits
from formulasheet.deadline import OutOfTime, keep_time, time_limit
from formulasheet.equations.conditions import names_in, satisfied
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import has_arrays
from formulasheet.equations.tree import Name, Pair, names, walk
from formulasheet.equations.values import evaluate
from formulasheet.judge.comparison import STANDARD_ERRORS, Comparison
from formulasheet.judge.links import ChangedLink, JudgedLink
from formulasheet.judge.planting import PlantedError
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.judge.results import SurvivorGroup
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import PLAIN, to_digits
from formulasheet.quantities.unit import Unit
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

#: The planted error on each link on which it was tried.
Seen = Sequence[ChangedLink]

_MOST_SUSPECTS = 12  # Only so many symbols are searched for the coincidence that hides an error.
# To be caught for sure, a change must exceed this many allowances: the true equation may be off by one the other way.
_MARGIN = 3


@dataclass(frozen=True)
class _Cause:
    """Why some errors survived, with a remedy. With `a_point_helps`, the remedy names a point if one is found."""

    cause: str
    remedy: str
    a_point_helps: bool = False


_TOO_SMALL = _Cause(
    "the change is smaller than the checks allow",
    "Use a more exact method, and allow less",
    a_point_helps=True,
)


def explain(
    formula: Formula,
    survivors: Sequence[PlantedError],
    judged: Sequence[JudgedLink],
    compared: Collection[tuple[int, Pair]],
    probes: Probes,
) -> list[SurvivorGroup]:
    """Group the survivors by cause, each group with its remedy. If that takes too long, they are one group."""
    groups: dict[tuple[int, _Cause], dict[PlantedError, Seen]] = {}
    try:
        with time_limit(limits.ADVICE_SECONDS):
            for error in survivors:
                own = [link for link in judged if link.shows(error.number, error.index)]
                seen = [
                    found for link in own if (found := link.with_side(error.number, error.index, error.side))
                ]
                is_compared = any(number == error.number and error.index in pair for number, pair in compared)
                cause = _cause(formula, error, own, seen) if is_compared else _never_compared(formula, error)
                groups.setdefault((error.number, cause), {})[error] = seen
            return [_group(formula, cause, survived, probes) for (_, cause), survived in groups.items()]
    except OutOfTime:
        cause_text = "they are too many to trace"
        remedy = "Add points at which all the inputs differ and each term matters"
        return [SurvivorGroup(cause=cause_text, remedy=remedy, survivors=[error.text for error in survivors])]


def _never_compared(formula: Formula, error: PlantedError) -> _Cause:
    equation = to_text(formula.equations[error.number - 1])
    if not any(check.is_independent for check in formula.checks):
        return _Cause("consistency checks catch no planted errors", "Add a check of another kind")
    cause = f"no independent check judges this part of {equation}"
    if any(
        check.method.premises and error.number in formula.equations_for(check) for check in formula.checks
    ):
        return _Cause(
            cause, "See why the proof does not count, or add a check whose evidence holds its symbols"
        )
    return _Cause(cause, "Add one whose evidence holds its symbols")


def _cause(formula: Formula, error: PlantedError, own: Sequence[JudgedLink], seen: Seen) -> _Cause:
    if not own:
        return _Cause("the proofs hold with this change too", "Add a check away from the special case", True)
    if not seen:
        lacking = ", ".join(name for name in names(error.side) if name not in own[0].batch.values)
        cause = f"no check that judges this side also gives {lacking or 'what the change needs'}"
        return _Cause(cause, "Return it from the same check, or add it to the rows")
    links = [wrong.true for wrong in seen]
    if all(_agree(wrong.values[place], wrong.true.values[place]) for wrong in seen for place in wrong.values):
        nouns = {link.check.method.point_noun for link in links}
        noun = nouns.pop() if len(nouns) == 1 else "point"
        cause = next(_coincidences(formula, error, links, noun), "")
        if not cause and all(error.number in link.rests_on for link in links):
            name = links[0].rests_on[error.number]
            cause = f"no evidence gives {name}, and the change cancels where {name} is used"
            return _Cause(cause, f"Return {name} from a check, or add it to the rows")
        cause = cause or f"the change makes no difference at any {noun}"
        remedy = (
            f"Add a {noun} where that is not so; or, if it is always so, say that in a range or in assumes"
        )
        return _Cause(cause, remedy, True)
    if all(wrong.comparison.compares == "rate" for wrong in seen):
        cause = f"the rate moves by less than {STANDARD_ERRORS} standard errors"
        return _Cause(cause, "Draw more, or change the inputs")
    if any(wrong.comparison.compares == "bound" for wrong in seen):
        cause = "no point lies between this boundary and the true one"
        if any(link.batch.denies for link in links):
            return _Cause(cause, "Put points close to it on both sides")
        return _Cause(
            cause, "Put points close to it on both sides; or, if it always holds, where its sides are equal"
        )
    return _TOO_SMALL


def _agree(first: Floats, second: Floats) -> bool:
    return first.shape == second.shape and bool(np.allclose(first, second, rtol=1e-12, atol=0))


def _coincidences(
    formula: Formula, error: PlantedError, links: Sequence[JudgedLink], noun: str
) -> Iterator[str]:
    """Coincidences in the evidence that hide the error, such as 'x is 1 in every row', the simplest first."""
    original = formula.equations[error.number - 1].sides[error.index]
    batch = links[0].batch
    before, after = (
        Counter(n.name for n in walk(side) if isinstance(n, Name)) for side in (original, error.side)
    )
    named = [
        name
        for name in dict.fromkeys([*names(original), *names(error.side)])
        if name not in formula.constants and all(name in link.batch.values for link in links)
        if name not in formula.complex_names and isinstance(formula.symbols[name].unit, Unit)
    ]
    changed_first = sorted(named, key=lambda name: before[name] == after[name])
    suspects = changed_first[:_MOST_SUSPECTS]
    columns = {
        name: np.concatenate([link.batch.values[name].reshape(-1) for link in links])
        for name in named
        if name in suspects
    }

    @cache
    def shows_if_moved(*moved: str) -> bool:
        """Whether the error shows once these inputs take other, arbitrary values."""
        values = dict(batch.values)
        for step, name in enumerate(moved, 1):
            values[name] = np.where(values[name] == 0, 0.37, values[name]) * (1 - 0.13 * step)
        return not _agree(batch.evaluate(original, values), batch.evaluate(error.side, values))

    fixed = {name: float(column[0]) for name, column in columns.items() if not np.ptp(column)}
    zero_or_one = [name for value in (0, 1) for name in fixed if fixed[name] == value]
    for name in filter(shows_if_moved, zero_or_one):
        yield f"{name} is {_in_own_unit(formula, name, fixed[name]) if fixed[name] else 0} in every {noun}"
    equal = [pair for pair in itertools.combinations(columns, 2) if _agree(*(columns[name] for name in pair))]
    if len(equal) > _MOST_SUSPECTS:
        yield f"many inputs are equal in every {noun}"
    for first, second in equal:
        if shows_if_moved(first):
            yield f"{first} equals {second} in every {noun}"
    for name in filter(shows_if_moved, fixed):
        yield f"{name} is {_in_own_unit(formula, name, fixed[name])} in every {noun}"
    for first, second in filter(lambda pair: shows_if_moved(*pair), itertools.combinations(zero_or_one, 2)):
        yield f"{first} is {PLAIN.value(fixed[first])} and {second} is {PLAIN.value(fixed[second])} in every {noun}"


def _in_own_unit(formula: Formula, name: str, value: float) -> str:
    return PLAIN.si_value(value, formula.symbols[name].unit, 6)


def _group(
    formula: Formula, cause: _Cause, survivors: Mapping[PlantedError, Seen], probes: Probes
) -> SurvivorGroup:
    remedies = []
    point: dict[str, float] = {}
    if cause.a_point_helps:
        links = list({id(wrong.true): wrong.true for seen in survivors.values() for wrong in seen}.values())
        allowed = min((_allowed_share(link) for link in links), default=0.0)
        point, exposed = _exposing_point(formula, list(survivors), probes, allowed)
        if point:
            place = ", ".join(f"{name} = {_in_own_unit(formula, name, si)}" for name, si in point.items())
            share = "" if exposed == len(survivors) else f", which exposes {exposed} of them"
            remedies.append(f"Add evidence at {place}{share}")
    tolerance = _tolerance_needed(survivors) if cause == _TOO_SMALL else None
    if tolerance:
        tighter = PLAIN.value(tolerance)
        remedies.append(f"a tolerance of {tighter} would catch them, if the method is that exact")
    remedy = "; or ".join(remedies) if remedies else cause.remedy
    return SurvivorGroup(
        cause=cause.cause,
        remedy=remedy[0].upper() + remedy[1:],
        survivors=[error.text for error in survivors],
        suggested_point=point,
        suggested_tolerance=tolerance,
    )


def _allowed_share(link: JudgedLink) -> float:
    """What the check typically allows on this link, as a share of the larger side."""
    sized = link.comparison.size > 0
    shares = link.comparison.allowed[sized] / link.comparison.size[sized]
    return float(np.median(shares)) if shares.size else link.check.tolerance


def _tolerance_needed(survivors: Mapping[PlantedError, Seen]) -> float | None:
    """A one-digit tolerance at which a check would catch each survivor, and the true equation still pass."""
    needed, worst_true = math.inf, 0.0
    for seen in survivors.values():
        equalities = [wrong for wrong in seen if wrong.comparison.compares == "values"]
        best = max(equalities, key=_catching_tolerance)
        same_check = [wrong.true for wrong in seen if wrong.true.check is best.true.check]
        needed = min(needed, _catching_tolerance(best))
        worst_true = max(
            worst_true, *(_min_tolerance(link, link.comparison.error, link.comparison) for link in same_check)
        )
    if needed <= 0:
        return None
    decade = 10 ** math.floor(math.log10(needed * 0.99))  # The 0.99 keeps the result below `needed`.
    tolerance = float(to_digits(math.floor(needed * 0.99 / decade) * decade, 1))
    return tolerance if tolerance >= worst_true else None


def _catching_tolerance(wrong: ChangedLink) -> float:
    """Below this tolerance the check catches the error."""
    return _min_tolerance(wrong.true, np.minimum(wrong.comparison.error, wrong.moved), wrong.comparison)


def _min_tolerance(link: JudgedLink, error: Floats, comparison: Comparison) -> float:
    """The smallest tolerance that allows this error, given the comparison's other allowances."""
    least = np.maximum(link.check.absolute, link.rounding)
    with np.errstate(all="ignore"):
        for_standard_errors = comparison.allowed - np.maximum(link.check.tolerance * comparison.size, least)
        excess = error - for_standard_errors
        return float(np.max(excess / comparison.size, initial=0.0, where=excess > least))


def _exposing_point(
    formula: Formula, survivors: Sequence[PlantedError], probes: Probes, allowed: float
) -> tuple[dict[str, float], int]:
    """Round values for the inputs, in SI, and how many of the survivors (all of one equation) they expose."""
    equation = formula.equations[survivors[0].number - 1]
    is_special = any(formula.symbols[name].of or formula.symbols[name].is_complex for name in names(equation))
    if not formula.is_scalar(equation) or is_special or has_arrays(equation, formula.shapes):
        return {}, 0
    probes = probes.of_equation(survivors[0].number)
    # Choose the symbols of one side freely; a side that is a lone symbol then takes the same value.
    # Prefer a side that is no lone symbol, then the one with the most survivors, then the rightmost.
    places = Counter(error.index for error in survivors)
    sides = equation.sides
    index = max(range(len(sides)), key=lambda i: (not isinstance(sides[i], Name), places[i], i))
    chosen = equation.sides[index]
    lone = set(equation.lone_names) - set(names(chosen))
    wanted = [*names(chosen), *(name for e in survivors if e.index == index for name in names(e.side))]
    inputs = [name for name in dict.fromkeys(wanted) if name not in lone and name not in formula.constants]
    values = {name: _rounded(formula.symbols[name], probes.batch.values[name][:PLAUSIBLE]) for name in inputs}
    values |= {
        name: np.full(PLAUSIBLE, value) for name, value in formula.constants.items() if not np.ndim(value)
    }
    if not inputs or not values.keys() >= set(names(chosen)):
        return {}, 0
    true = evaluate(chosen, values)
    values |= dict.fromkeys(lone, true)
    changes = np.array([_change(error, values, true) for error in survivors])
    exposed = (changes > max(_MARGIN * allowed, 1e-9)) & np.isfinite(true)
    if values.keys() >= set(names_in(probes.condition)):  # Rounding may have moved a probe out of the claim.
        exposed &= satisfied(probes.condition, values, {})
    smallest = np.min(changes, axis=0, where=exposed, initial=np.inf)
    # The probe that exposes the most; of those, the one at which the smallest change is largest.
    best = int(np.lexsort((smallest, exposed.sum(axis=0)))[-1])
    count = int(exposed[:, best].sum())
    return ({name: float(values[name][best]) for name in inputs} if count else {}), count


def _change(error: PlantedError, values: Mapping[str, Floats], true: Floats) -> Floats:
    """How far the error moves the side at each probe, as a share of the larger value."""
    if not values.keys() >= set(names(error.side)):
        return np.zeros(PLAUSIBLE)
    keep_time()
    wrong = evaluate(error.side, values)
    with np.errstate(all="ignore"):
        change = np.abs(wrong - true) / np.maximum(np.abs(wrong), np.abs(true))
    return np.where(np.isfinite(wrong), np.nan_to_num(change), 1.0)


def _rounded(symbol: Symbol, values: Floats) -> Floats:
    """The values to two digits in the symbol's own unit, or to more where two would leave its range."""
    own = symbol.unit.from_si(values)
    low, high = symbol.range or (-np.inf, np.inf)
    result = values
    for digits in (6, 4, 2):
        short = symbol.unit.to_si(np.array([float(to_digits(value, digits)) for value in own]))
        result = np.where((low <= short) & (short <= high), short, result)
    return result
