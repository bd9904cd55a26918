"""Which confrontations go into a function's record: all that agree, and the disagreements that are real."""

import math
from collections.abc import Sequence

import numpy as np

from formulasheet.drafting.library.bindings import Origin
from formulasheet.drafting.library.claims import Equality
from formulasheet.drafting.library.confrontation import Confrontation
from formulasheet.drafting.library.names import Likeness, likeness
from formulasheet.drafting.library.subject import is_list

_NEAR = 0.1  # A formula whose symbols are mistaken seldom comes so close to the code.


def selected(found: Sequence[Confrontation], equalities: Sequence[Equality]) -> list[Confrontation]:
    agreeing = [each for each in found if each.closeness.agrees]
    differing = [each for each in found if not each.closeness.agrees and is_sure(each)]
    differing = [
        each for each in differing if each.misprints or _is_the_only_case(each, equalities, agreeing)
    ]
    if found and found[0].binder.point.is_made_up:
        # One may lie outside the function's domain, so the point at which most agrees stands for all.
        points = [each.binder.point for each in agreeing] or [each.binder.point for each in differing]
        best = max(points, key=points.count, default=None)
        agreeing, differing = (
            [each for each in some if each.binder.point == best] for some in (agreeing, differing)
        )
    if not agreeing:
        return sorted(differing, key=remoteness)[:1]
    return _compatible([*(each for each in differing if _counts_beside(each, agreeing)), *agreeing])


def remoteness(differing: Confrontation) -> tuple[bool, float]:
    return differing.factor is None, differing.closeness.gap


def is_sure(differing: Confrontation) -> bool:
    """Whether the disagreement is the docstring's, and not that of a wrong guess at what its symbols mean."""
    binder, binding = differing.binder, differing.binding
    firm, likely = (
        binder.by_name(differing.claim.free, level) for level in (Likeness.SUBSCRIPT, Likeness.STEM)
    )
    loose = {
        name: origin
        for name, origin in binding.items()
        if firm.get(name) != origin and origin.kind != "result"
    }
    is_defined = all(np.isfinite(side).any() for side in differing.sides({}))
    has_conditions = any(each.stated.when for each in differing.claim.equalities)
    may_be_misapplied = loose or has_conditions or binder.point.is_made_up
    if not differing.used or (not is_defined and may_be_misapplied) or _is_beyond_our_arithmetic(differing):
        return False
    same = binder.by_name(differing.claim.free, Likeness.BUT_FOR_CASE)
    are_results_named = same.keys() >= set(differing.results)
    if binder.subject.entries and not are_results_named:  # A dict names what it holds.
        return False
    if not loose:  # A parameter that the formula lacks may be what a short name really stands for.
        are_inputs_named = same.keys() >= binding.keys() - set(differing.results)
        most_absent = math.inf if are_results_named else 1
        return len(differing.absent) <= (most_absent if are_inputs_named else 0)

    def could_only_be(name: str, origin: Origin) -> bool:
        """Units cannot tell a radius from a diameter, so they vouch only for a like name or a pure number."""
        is_like_another = any(likeness(name, each) != Likeness.NONE for each in binder.point.numeric)
        return likely.get(name) == origin or not (binder.unit(name, origin).factors or is_like_another)

    units_vouch = differing.units_agree and all(could_only_be(*each) for each in loose.items())
    is_explained = differing.closeness.gap <= _NEAR or differing.factor or differing.misprints
    return bool(units_vouch or is_explained) and not differing.absent


def _is_beyond_our_arithmetic(differing: Confrontation) -> bool:
    """Whether a side overflows, or its sum or integral does not settle. The code may well take a better way."""
    sides = np.array(differing.sides({}))
    return bool(np.isinf(sides).any() or (differing.claim.is_slow and np.isnan(sides).any()))


def _is_the_only_case(
    differing: Confrontation, equalities: Sequence[Equality], agreeing: Sequence[Confrontation]
) -> bool:
    """Whether nothing suggests that the equality is meant for another case than the working point's.

    Words beside it may be a condition. So may the prose between it and an earlier equation for the same symbol.
    """
    main = differing.claim.main
    if any(each.stated.remark for each in differing.claim.equalities):
        return False
    others = [
        each
        for each in equalities
        if each.chain != main.chain and each.equation.sides[0] == main.equation.sides[0]
    ]
    is_first = all(each.chain > main.chain or each.stated.when for each in others)
    is_tested = any(each.claim.main.chain == main.chain for each in agreeing)
    return bool(main.stated.when) or is_tested or not others or (is_first and not differing.absent)


def _counts_beside(differing: Confrontation, agreeing: Sequence[Confrontation]) -> bool:
    """Whether it is a disagreement although others agree. A docstring may list formulas that its code does not use."""
    main, point = differing.claim.main, differing.binder.point
    rivals = [each for each in agreeing if _results(each) == _results(differing)]
    of_its_chain = [each for each in rivals if each.claim.main.chain == main.chain]
    here = [each for each in rivals if each.binder.point == point]
    if not rivals:
        return True
    if main.stated.when:
        return not any(each.claim.main.chain != main.chain and not each.claim.when for each in here)
    if any(each.claim.main == main for each in rivals):  # It agrees at another example.
        return not here and any(each.binder.point.options == point.options for each in of_its_chain)
    if not of_its_chain:  # Nothing else explains this example.
        return not here and bool(differing.misprints)
    return main.equation.relations == ("=",) and all(each in of_its_chain for each in here)


def _results(confrontation: Confrontation) -> set[Origin]:
    return {confrontation.binding[name] for name in confrontation.results}


def _compatible(confrontations: Sequence[Confrontation]) -> list[Confrontation]:
    """Those that one record can hold, with the earlier ones preferred."""
    kept: list[Confrontation] = []
    for each in confrontations:
        if all(_fit_together(each, other) for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: (each.claim.main.chain, each.binder.point.source != "its example"))


def _fit_together(first: Confrontation, second: Confrontation) -> bool:
    """Each symbol has one origin, one definition and one example, and each origin one symbol."""
    pairs = ((one, other) for one in first.binding.items() for other in second.binding.items())
    are_bound_alike = all((name == its_name) == (origin == its) for (name, origin), (its_name, its) in pairs)
    own, theirs = first.claim.definitions, second.claim.definitions
    are_defined_alike = all(own[name] == theirs[name] for name in own.keys() & theirs.keys())
    overlaps = own.keys() & second.binding.keys() or theirs.keys() & first.binding.keys()
    have_one_mode = first.in_units == second.in_units and _lists(first) == _lists(second)
    return are_bound_alike and are_defined_alike and not overlaps and have_one_mode


def _lists(confrontation: Confrontation) -> dict[str, list[float]]:
    return {name: value for name, value in confrontation.binder.point.given.items() if is_list(value)}
