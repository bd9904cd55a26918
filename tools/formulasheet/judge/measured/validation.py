"""One measurement against a formula: each law's fit, the rivals, and the check's result."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formulasheet.deadline import time_limit
from formulasheet.equations import tree
from formulasheet.equations.conditions import condition_text, links_of, satisfied
from formulasheet.equations.printers.text import to_text
from formulasheet.errors import Failure, SheetError
from formulasheet.judge.links import describe
from formulasheet.judge.measured.fitting import LawFit, Misfit, best_fit, least_model_error
from formulasheet.judge.measured.laws import Law, definitions_for, is_measurable, laws_of
from formulasheet.judge.measured.mark import margin_text
from formulasheet.judge.measured.observations import SPARE_ROWS, Observations, RivalLaw
from formulasheet.judge.measured.sharpness import sharpness
from formulasheet.judge.mishaps import mishap, seconds_for
from formulasheet.judge.planting import plant
from formulasheet.judge.probes import Probes
from formulasheet.judge.results import (
    Fitted,
    LawResult,
    MeasurementResult,
    RivalResult,
    RowResult,
)
from formulasheet.judge.trial import Trial, check_result, failed_trial
from formulasheet.judge.verdict import unit_errors
from formulasheet.quantities.dimension import DIMENSIONLESS
from formulasheet.quantities.formatting import AS_DECLARED, PLAIN, counted
from formulasheet.records.formula import Check, Formula

_STORED_ROWS = 200
#: A fitted value may lie so many of its uncertainties from where it should.
_LEEWAY = 3.3
#: A residual is told as a share only if every side is so many times its uncertainty.
_CLEAR_OF_ZERO = 10


def try_measurement(formula: Formula, check: Check, rows: Observations) -> Trial:
    """The trial. Whatever goes wrong in it is this check's failure. It never counts towards the first mark."""
    if unit_errors(formula):
        return failed_trial(check, Failure("was not tried, as the units disagree"))
    try:
        with time_limit(seconds_for(formula)), np.errstate(all="ignore"):
            return _trial(formula, check, rows)
    except Exception as error:
        return failed_trial(check, Failure(str(mishap(error)), is_sentence=True))


def _trial(formula: Formula, check: Check, rows: Observations) -> Trial:
    if given := [name for name in rows.values if name in formula.constants and not formula.is_definition]:
        cause = f"{given[0]} is a constant, whose value the record gives"
        raise SheetError(cause, "Take it out of the measurement, or take the value out of the symbol")
    fits, is_judged, notices = _fit_each_law(formula, check, rows)
    laws = [_law_result(formula, fit) for fit in fits]
    rivals = [_rival_result(formula, rows.part(is_judged), rival, fits[0]) for rival in rows.rivals]
    causes = [_disagreement(law, rows) for law in laws if not law.passed]
    causes += [cause for fit in fits for cause in _beyond_the_claim(formula, fit)]
    causes += [*_contradictions(formula, laws), *(_unrejected(each) for each in rivals if not each.rejected)]
    if not causes:
        errors = plant(formula, Probes(formula))
        for place, fit in enumerate(fits):
            planted, bluntness = sharpness(fit, errors)
            withheld = "its data are simulated" if rows.is_simulated else str(bluntness or "")
            laws[place] = laws[place].model_copy(update={"planted": planted, "withheld": withheld})
        if all(law.withheld for law in laws):
            notices.append(f"agrees, but validates nothing: {laws[0].withheld}")
    shown = next((place for place, law in enumerate(laws) if not law.passed), 0)
    measurement = MeasurementResult(
        sha256=rows.sha256,
        simulated=rows.is_simulated,
        model_error=rows.model_error.amount,
        model_error_is_share=rows.model_unit is None,
        laws=laws,
        rivals=rivals,
    )
    result = check_result(
        check,
        passed=not causes,
        points=int(is_judged.sum()),
        error=causes[0] if causes else "",
        error_is_sentence=True,
        fitted={name: value for law in reversed(laws) for name, value in law.fitted.items()},
        measurement=measurement,
        link=laws[shown].link if not causes or not laws[shown].passed else None,
        **(_worst_row(fits[shown]) if not causes or not laws[shown].passed else {}),
    )
    return Trial(
        result, notices=tuple(f"'{check.title}' {notice}" for notice in (*check.method.notices(), *notices))
    )


def _fit_each_law(
    formula: Formula, check: Check, rows: Observations
) -> tuple[list[LawFit], NDArray[np.bool_], list[str]]:
    """A fit for each law where it is claimed, the rows that any of them judged, and notices of what is left out."""
    typical = {name: _typical(formula, name) for name in rows.fit}
    fits: list[LawFit] = []
    is_judged = np.zeros(len(rows.labels), bool)
    too_few: list[SheetError] = []
    notices = []
    for law in laws_of(formula, check, rows):
        _require_uncertainties(formula, law, rows)
        whole = Misfit(law, rows, {} if formula.is_definition else formula.constants, typical)
        fit, claimed = _fit_where_claimed(whole)
        if fit:
            fits.append(fit)
            is_judged |= claimed
            continue
        needed, count = _rows_needed(whole), int(claimed.sum())
        cause = (
            f"equation {law.number} needs {counted(needed, 'row')} where {condition_text(law.when)}, "
            f"and has {count}"
        )
        too_few.append(SheetError(cause, "Add rows there, or name only the other equations in 'equations'"))
        if count:
            notices.append(f"judges only some equations: {too_few[-1]}")
    if too_few and (check.equations or not fits):
        raise too_few[0]
    if not is_judged.all():
        others = int((~is_judged).sum()) - 1
        more = f" and {others:,} more" if others else ""
        notices.append(
            f"judges nothing at {rows.labels[is_judged.argmin()]}{more}: no equation is claimed there"
        )
    return fits, is_judged, notices


def _typical(formula: Formula, name: str) -> float:
    """Where the fit of a parameter starts."""
    symbol = formula.symbols.get(name)
    if symbol is None:
        return 1.0
    return float(np.asarray(symbol.example or np.mean(symbol.range or 0))) or symbol.unit.to_si(1.0)


def _rows_needed(misfit: Misfit) -> int:
    return len(misfit.parameters) + SPARE_ROWS if misfit.parameters else 1


def _require_uncertainties(formula: Formula, law: Law, rows: Observations) -> None:
    link = law.equation.link(*law.pair)
    exact = [name for name in law.names if name in rows.values and name not in rows.u]
    lacking = [name for name in exact if name in law.outputs]
    if lacking or rows.u.keys().isdisjoint(law.names):
        name = (lacking or exact)[0]
        remedy = f"Give it with ±, in a column u({name}), or once for all rows in 'uncertainty'"
        raise SheetError(f"{name} has no uncertainty of its own in each row", remedy)
    if rows.model_unit and (unknown := formula.dimensions.unknown_in(link)):
        cause = f"the model error is in {rows.model_unit}, and the unit of {unknown[0]} is not known"
        raise SheetError(cause, f"Give it as a share, or give {unknown[0]} its unit")
    if (
        rows.model_unit
        and (formula.dimensions.of_equation(link) or DIMENSIONLESS) != rows.model_unit.dimension
    ):
        cause = f"the model error is in {rows.model_unit}, and the sides of {to_text(link)} are not"
        raise SheetError(cause, "Give it as a share, or name only the equations that it suits in 'equations'")


def _fit_where_claimed(whole: Misfit) -> tuple[LawFit | None, NDArray[np.bool_]]:
    """The fit, or None if it has too few rows; and those rows. A `when` may itself hold a parameter."""

    def claimed_at(parameters: Mapping[str, float]) -> NDArray[np.bool_]:
        values = {**whole.constants, **parameters, **whole.rows.values}
        decided = tuple(link for link in whole.law.condition if values.keys() >= set(tree.names(link)))
        return np.broadcast_to(satisfied(decided, values, {}), len(whole.rows.labels))

    claimed = claimed_at({})
    while claimed.sum() >= _rows_needed(whole):
        fit = _sound_fit(replace(whole, rows=whole.rows.part(claimed)))
        still = claimed & claimed_at(fit.parameters)
        if (still == claimed).all():
            return fit, claimed
        claimed = still
    return None, claimed


def _sound_fit(misfit: Misfit) -> LawFit:
    fit = best_fit(misfit)
    text, labels = to_text(misfit.law.equation.link(*misfit.law.pair)), misfit.rows.labels
    found = misfit.residuals(fit.parameters)
    start = "Give each fitted symbol an example near its value, from which the fit starts"
    if not (is_defined := np.isfinite(found.gap + found.u)).all():
        cause = f"at {labels[is_defined.argmin()]}, {text} or its slope is undefined"
        raise SheetError(cause, start if fit.parameters else "Mend the row, or narrow the claim with when")
    if not found.u.all():
        cause = f"at {labels[found.u.argmin()]}, no uncertainty reaches the sides of {text}"
        raise SheetError(cause, "Give one for each symbol that was measured")
    if unfixed := fit.unfixed():
        cause = f"the rows cannot fix {' and '.join(unfixed)} in {text}: other values fit just as well"
        raise SheetError(cause, "Fit fewer parameters and give the rest in 'common', or vary another input")
    if not fit.has_converged:
        raise SheetError(f"the fit of {' and '.join(fit.parameters)} in {text} does not converge", start)
    return fit


def _law_result(formula: Formula, fit: LawFit) -> LawResult:
    misfit, law = fit.misfit, fit.misfit.law
    found, u = misfit.residuals(fit.parameters), misfit.whole_u(fit.parameters)
    inputs = {name: column for name, column in misfit.rows.values.items() if name not in law.outputs}
    shown = {name: column for name, column in inputs.items() if np.ptp(column)} or inputs
    e_n, is_share = np.abs(found.gap) / (2 * u), bool(np.all(found.size > _CLEAR_OF_ZERO * u))
    residuals = np.abs(found.gap) / (found.size if is_share else 1)
    evenly = np.linspace(0, len(u) - 1, min(len(u), _STORED_ROWS)).astype(int).tolist()
    uncertainties = fit.uncertainties()
    return LawResult(
        link=describe(formula, law.number, law.equation, (law.pair,)),
        passed=fit.passes,
        points=len(u),
        chi_squared=fit.chi_squared,
        freedom=len(u) - len(misfit.parameters),
        limit=misfit.limit,
        least_model_error=least_model_error(fit),
        fitted={name: Fitted(value=value, u=uncertainties[name]) for name, value in fit.parameters.items()},
        spans={name: (float(column.min()), float(column.max())) for name, column in shown.items()},
        largest_residual=float(residuals.max()),
        residual_is_share=is_share,
        largest_e_n=float(e_n.max()),
        rows=[
            RowResult(
                label=misfit.rows.labels[index],
                inputs={name: float(column[index]) for name, column in shown.items()},
                residual=float(found.gap[index]),
                size=float(found.size[index]),
                u=float(u[index]),
                e_n=float(e_n[index]),
            )
            for index in sorted({*evenly, int(e_n.argmax()), int(residuals.argmax())})
        ],
    )


def _worst_row(fit: LawFit) -> dict[str, Any]:
    """The fields of a check's result for the row with the largest E_n. What is allowed there is E_n = 1."""
    rows = fit.misfit.rows
    found, u = fit.misfit.residuals(fit.parameters), fit.misfit.whole_u(fit.parameters)
    index = int(np.argmax(np.abs(found.gap) / u))
    return {
        "got": float(found.left[index]),
        "expected": float(found.right[index]),
        "relative_error": float(abs(found.gap[index]) / found.size[index]),
        "allowed": float(2 * u[index]),
        "allowed_relative": float(2 * u[index] / found.size[index]),
        "point": {name: float(column[index]) for name, column in rows.values.items()} | fit.parameters,
        "point_label": rows.labels[index],
    }


def _rival_result(formula: Formula, rows: Observations, rival: RivalLaw, true: LawFit) -> RivalResult:
    text = to_text(rival.equation)
    typical = {name: _typical(formula, name) for name in (*rows.fit, *rival.fit)}
    known = {*rows.values, *typical, *true.misfit.constants}
    law = Law(None, rival.equation, (0, 1), definitions_for(formula, known))
    if len(rival.equation.sides) > 2 or not is_measurable(formula, rival.equation):
        raise SheetError(f"the rival {text} is no equality of two real scalars", "Write it as one")
    if lacking := [name for name in law.names if name not in known]:
        raise SheetError(
            f"the rows lack {', '.join(lacking)} for the rival {text}", "Add it to the rival's fit"
        )
    misfit = Misfit(law, rows, true.misfit.constants, typical | true.parameters)
    if len(rows.labels) < _rows_needed(misfit):
        raise SheetError(f"the rival {text} needs {_rows_needed(misfit)} rows", "Add rows, or fit less")
    fit = _sound_fit(misfit)
    return RivalResult(
        title=rival.title,
        text=text,
        latex=formula.latex(rival.equation),
        fitted=list(fit.parameters),
        chi_squared=fit.chi_squared,
        limit=misfit.limit,
        least_model_error=least_model_error(fit),
        rejected=not fit.passes,
    )


def _disagreement(law: LawResult, rows: Observations) -> str:
    cause = (
        f"χ² is {PLAIN.value(law.chi_squared, 3)} for {counted(law.points, 'row')}, "
        f"and at most {PLAIN.value(law.limit, 3)} passes"
    )
    if law.least_model_error is None:
        return cause
    least = margin_text(law.least_model_error, rows.model_unit, AS_DECLARED)
    return f"{cause}. It would take a model error of {least}"


def _unrejected(rival: RivalResult) -> str:
    return (
        f"the rows do not reject the rival {rival.text}, whose χ² is {PLAIN.value(rival.chi_squared, 3)} where up to "
        f"{PLAIN.value(rival.limit, 3)} passes. Measure where the two laws differ more"
    )


def _beyond_the_claim(formula: Formula, fit: LawFit) -> Iterator[str]:
    """A cause for each fitted value or row that breaks a range or an assumption.

    A law with a wrong sign or factor may fit well, but with a value that the record rules out.
    """
    leeway = {name: _LEEWAY * u for name, u in fit.uncertainties().items()}
    for name, value in fit.parameters.items():
        symbol = formula.symbols[name]
        if symbol.range and not symbol.range[0] - leeway[name] <= value <= symbol.range[1] + leeway[name]:
            yield f"the fit needs {_value(formula, name, value)}, which lies outside its range"
    values = {**fit.misfit.constants, **fit.misfit.rows.values, **fit.parameters}
    nearby = [values | {name: values[name] + way * leeway[name]} for name in leeway for way in (-1, 1)]
    for link in links_of(formula.assumes):
        # Measured values never meet an equality exactly.
        is_decided = link.is_bound and values.keys() >= set(tree.names(link))
        if is_decided and not any(satisfied((link,), each, {}).all() for each in (values, *nearby)):
            fitted = [_value(formula, n, fit.parameters[n]) for n in tree.names(link) if n in fit.parameters]
            subject = f"the fit needs {' and '.join(fitted)}, which" if fitted else "a row"
            yield f"{subject} breaks the assumption {to_text(link)}"


def _contradictions(formula: Formula, laws: Sequence[LawResult]) -> Iterator[str]:
    """A cause for each parameter that two laws fit with different values.

    The two uncertainties are added, not combined in quadrature, since the fits may share their rows.
    """
    for first, second in itertools.combinations(laws, 2):
        for name, one in first.fitted.items():
            other = second.fitted.get(name)
            if other and abs(one.value - other.value) > _LEEWAY * (one.u + other.u):
                yield (
                    f"{first.link.text} needs {_value(formula, name, one.value)}, "
                    f"but {second.link.text} needs {_value(formula, name, other.value)}"
                )


def _value(formula: Formula, name: str, si: float) -> str:
    return f"{name} = {AS_DECLARED.si_value(si, formula.symbols[name].unit, 5)}"
