"""What a maintainer is told of a function: how it was read, how far it agrees, and what may explain a gap."""

from collections.abc import Iterator

from formulasheet.drafting.library import digits
from formulasheet.drafting.library.bindings import Origin
from formulasheet.drafting.library.confrontation import Confrontation
from formulasheet.drafting.library.examination import Examination
from formulasheet.drafting.library.names import Likeness
from formulasheet.drafting.library.probing import NARROW
from formulasheet.equations.printers.text import to_text
from formulasheet.quantities.formatting import PLAIN, first_few, listed

_COARSE = 0.01
_MADE_UP = "the point is made up, for want of an example"


def bindings_to_confirm(confrontation: Confrontation) -> Iterator[str]:
    """What each symbol is taken for, where its name does not say."""
    same = confrontation.binder.by_name(confrontation.claim.free, Likeness.SAME)
    for name, origin in confrontation.binding.items():
        is_plain = origin.kind in ("parameter", "result", "length") and same.get(name) == origin
        if not is_plain and origin.kind != "denominator":
            yield _taken_for(confrontation, name, origin)


def _taken_for(confrontation: Confrontation, name: str, origin: Origin) -> str:
    match origin.kind:
        case "result":
            return f"{name} is taken for the result"
        case "constant":
            return f"{name} is taken for the constant {PLAIN.value(origin.number, 10)}"
        case "numerator":
            below = next(each for each, its in confrontation.binding.items() if its.kind == "denominator")
            return f"{name} / {below} is taken for the parameter {origin.parameters[0]}"
        case "parameter":
            return f"{name} is taken for the parameter {origin.parameters[0]}"
    return f"{name} is not defined, and is taken for the {origin.kind} of {listed(origin.parameters)}"


def _guesses(confrontation: Confrontation) -> list[str]:
    likely = confrontation.binder.by_name(confrontation.claim.free, Likeness.STEM)
    unsure = ((name, origin) for name, origin in confrontation.binding.items() if likely.get(name) != origin)
    is_only_result = len(confrontation.binder.results) == 1
    return [
        _taken_for(confrontation, name, origin)
        for name, origin in unsure
        if not (origin.kind == "result" and is_only_result) and origin.kind != "length"
    ]


def reservations(examination: Examination) -> list[str]:
    """Why an agreement says less than it seems to."""
    doubts = examination.reading.transcript.doubts if examination.otherwise else []
    found = [doubt.text for doubt in doubts if doubt.key == examination.otherwise]
    for each in examination.chosen:
        binder = each.binder
        found += _guesses(each)
        if binder.point.is_made_up:
            found.append(_MADE_UP)
        if each.closeness.tolerance > _COARSE:
            found.append(f"its digits pin it only to {PLAIN.share(each.closeness.tolerance)}")
        if each.is_narrowed:
            found.append(f"it agrees within {PLAIN.share(NARROW)} of the example, and not further out")
        optional = binder.point.numeric.keys() - each.used - each.probes.box.keys() - binder.point.whole
        if lacking := binder.prober.influential(sorted(optional)):
            found.append(f"the code also depends on {listed(lacking)}, which the formula lacks")
        if each.units_agree is False and each.has_only_plain_numbers:
            found.append("the documented units do not fit the formula")
    tested = [each.claim.main for each in examination.chosen]
    for equality in examination.reading.equalities:
        is_a_case = equality.stated.when and any(
            each.equation.sides[0] == equality.equation.sides[0] for each in tested
        )
        if any(each.claim.main == equality for each in examination.set_aside):
            found.append(f"{to_text(equality.equation)} disagrees, and may be for another case")
        elif is_a_case and equality not in tested:
            found.append(f"no example reaches {to_text(equality.equation)}")
    return list(dict.fromkeys(found))


def why_unchecked(examination: Examination, mishap: str) -> str:
    """Why a draft gets no check. `mishap` is why the function has no working point, if it has none."""
    lines = examination.reading.lines
    if not any(line.stated for line in lines):
        return f"none of its math could be read ({lines[0].obstacle if lines else 'it is empty'})"
    if mishap:
        return mishap
    if examination.set_aside:
        nearest = min(examination.set_aside, key=lambda each: each.closeness.gap)
        guesses = "; ".join(bindings_to_confirm(nearest))
        doubt = (
            f"but that rests on guesses ({guesses})" if _guesses(nearest) else "but may be for another case"
        )
        return f"{to_text(nearest.claim.main.equation)} disagrees, {doubt}"
    if unbound := examination.unbound:
        return f"nothing tells what {listed(unbound)} {'stands' if len(unbound) == 1 else 'stand'} for"
    return "no equation could be matched with its examples and its result"


def is_only_a_factor(differing: Confrontation) -> bool:
    """A factor near 1 that one number accounts for is likelier a misprint than a unit, and a sign is no unit."""
    if not differing.factor or differing.factor[1] < 0:
        return False
    return not (differing.misprints and _is_near_1(differing.factor[1]))


def _is_near_1(factor: float) -> bool:
    return 0.5 < factor < 2


def hint(differing: Confrontation) -> str:
    hints, misprints = [], differing.misprints
    if differing.factor:
        name, factor = differing.factor
        if differing.binding[name].kind == "result":
            hints.append(
                f"the code gives {digits.factor_text(1 / factor)} times the formula's {name} all around there"
            )
        elif is_only_a_factor(differing):
            hints.append(
                f"they would agree if the formula's {name} were {digits.factor_text(factor)} times the code's"
            )
        if not _is_near_1(factor):  # A change of a simple number would only say the same again.
            misprints = [(number, value) for number, value in misprints if digits.may_be_rounded(number)]
    if misprints:
        changes = [
            f"{number.text} were {PLAIN.value(value, max(5, len(number.text)))}"
            for number, value in misprints
        ]
        hints.append(f"they would agree if {first_few(changes, 2, ', or ')}")
    if differing.absent:
        hints.append(f"the code also depends on {listed(differing.absent)}")
    hints += _guesses(differing)
    if differing.binder.point.is_made_up:
        hints.append(_MADE_UP)
    return "; ".join(hints)
