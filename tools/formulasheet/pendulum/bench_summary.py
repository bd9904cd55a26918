"""The result of `bench`, in words and as JSON."""

from dataclasses import asdict

from formulasheet.pendulum.formulas import Role
from formulasheet.pendulum.measurement import Agreement, Measurement, shows_a_rotor
from formulasheet.pendulum.regression import Measured
from formulasheet.pendulum.swing_summary import shown, swing_json
from formulasheet.quantities.formatting import PLAIN, to_decimals, to_digits, to_place_of

STIFFNESS_UNIT, INERTIA_UNIT = "N m/rad", "kg m²"


def percent(share: float, decimals: int | None = None) -> str:
    """To two digits, unless the `decimals` are given."""
    if decimals is None and abs(share) < 0.995:
        return PLAIN.percent(to_digits(100 * share, 2))
    return PLAIN.percent(to_decimals(100 * share, decimals or 0))


def e_n(agreement: Agreement) -> str:
    return PLAIN.number(to_decimals(agreement.e_n, 2))


def verdict(result: Measurement) -> str:
    """One sentence, which never lets simulated data pass for a validation."""
    compared = {"stiffness": result.stiffness, "inertia": result.inertia}
    subject = "The simulated bench" if result.simulated else "The bench"
    if faults := [f"{name} is {_gap(each)}" for name, each in compared.items() if not each.agrees]:
        return f"{subject} disagrees with the model: {', and '.join(faults)}."
    worst = max(compared.values(), key=lambda each: each.e_n)
    caveat = " Simulated data validates nothing." if result.simulated else ""
    return f"{subject} agrees with the model (E_n = {e_n(worst)}, at most 1).{caveat}"


def _gap(agreement: Agreement) -> str:
    gap = agreement.bench.value / agreement.model.value - 1
    return f"{percent(abs(gap))} {'above' if gap > 0 else 'below'} it (E_n = {e_n(agreement)})"


def detectable(result: Measurement) -> str:
    return (
        f"an inertia that is off by {percent(result.inertia.limit)} half the time,"
        f" and one off by {percent(result.inertia.sure_gap)} in 19 runs of 20"
    )


def improvement(result: Measurement) -> str:
    largest = result.budget[0]
    return f"the {largest.instrument} ({percent(largest.share)} of the variance): {largest.remedy}"


def armature_attribute(result: Measurement) -> str | None:
    """The joint attribute to paste into an MJCF file, if the run on the motor showed a rotor."""
    armature = result.armature
    if armature is None or not shows_a_rotor(armature):
        return None
    return f'armature="{PLAIN.number(to_place_of(armature.value, armature.u))}"'


def step_rows(result: Measurement) -> list[tuple[str, str]]:
    """The way from the readings to the inertia, each step with its formula."""
    period, cycles = shown(result.period, "s"), PLAIN.value(result.free.swing.cycles)
    rows = [
        (f"Gravity ({Role.GRAVITY.id})", shown(result.gravity, "m/s²")),
        ("Scale reading", shown(result.reading.times(1e3), "g") + ", the mean of two"),
        ("Lever", shown(result.record.lever.times(1e3), "mm")),
        (f"Stiffness k ({Role.STIFFNESS.id})", shown(result.stiffness.bench, STIFFNESS_UNIT)),
        (f"Period ({Role.PERIOD_LAW.id})", f"{period}, from {cycles} cycles and the clock"),
        (f"Inertia I ({Role.INERTIA.id})", shown(result.inertia.bench, INERTIA_UNIT)),
    ]
    if result.armature:
        rows.append(("Rotor inertia", shown(result.armature, INERTIA_UNIT)))
    return rows


def timing_sentence(result: Measurement) -> str | None:
    timing, period = result.timing, result.free.swing.period
    if timing is None:
        return None
    best = f", and is best over {round(timing.best_cycles)} cycles" if timing.best_cycles else ""
    first, last = (PLAIN.value(1e3 * time, 2) for time in (timing.first, timing.last))
    return (
        f"One count takes {first} ms at the first crossing and {last} ms at the last ({Role.CROSSING_TIME.id})."
        f" Timing only those two gives the period to {percent(timing.relative_u)}{best} ({Role.TIMING.id})."
        f" The fit gives {percent(period.u / period.value)}."
    )


def terminal_rows(result: Measurement) -> list[tuple[str, str]]:
    runs = [("Log", result.free), ("Motor log", result.motor)]
    rows = [(label, f"{t.run.name}; {t.log.time_source}; {t.log.signal_source}") for label, t in runs if t]
    rows += step_rows(result)
    if attribute := armature_attribute(result):
        rows.append(("For the joint", attribute))
    budget = ", ".join(f"{term.instrument} {percent(term.relative_u)}" for term in result.budget)
    stiffness, inertia = result.stiffness, result.inertia
    judged_by = Role.AGREEMENT.id
    return [
        *rows,
        (f"Budget ({Role.BUDGET.id})", budget),
        ("Improve", improvement(result)),
        ("Model", result.model_source),
        (f"Model k ({judged_by})", f"{shown(stiffness.model, STIFFNESS_UNIT)}, E_n = {e_n(stiffness)}"),
        (f"Model I ({judged_by})", f"{shown(inertia.model, INERTIA_UNIT)}, E_n = {e_n(inertia)}"),
        ("Detects", detectable(result)),
    ]


def measurement_json(result: Measurement) -> dict[str, object]:
    return {
        "schema": 1,
        "title": result.record.title,
        "simulated": result.simulated,
        "agrees": result.agrees,
        "validated": result.agrees and not result.simulated,
        "verdict": verdict(result),
        "stiffness": _compared(result.stiffness, "N m/rad"),
        "inertia": _compared(result.inertia, "kg m^2"),
        "gravity": _quantity(result.gravity, "m/s^2"),
        "period": _quantity(result.period, "s"),
        "armature": _quantity(result.armature, "kg m^2") if result.armature else None,
        "budget": [asdict(term) for term in result.budget],
        "improve": result.budget[0].instrument,
        "end_crossings": asdict(result.timing) if result.timing else None,
        "swing": swing_json(result.free.log, result.free.swing),
        "motor": swing_json(result.motor.log, result.motor.swing) if result.motor else None,
        "warnings": result.warnings,
    }


def _quantity(number: Measured, unit: str) -> dict[str, object]:
    return {"value": number.value, "u": number.u, "unit": unit}


def _compared(comparison: Agreement, unit: str) -> dict[str, object]:
    return _quantity(comparison.bench, unit) | {
        "model": _quantity(comparison.model, unit),
        "e_n": comparison.e_n,
        "agrees": comparison.agrees,
        "detectable_gap": comparison.limit,
        "detectable_gap_95": comparison.sure_gap,
    }
