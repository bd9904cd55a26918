"""The result of `swing`, in words and as JSON. `bench` shows each of its swings in the same way."""

import math

from formulasheet.pendulum.readings import Log
from formulasheet.pendulum.regression import COVERAGE_FACTOR, Measured
from formulasheet.pendulum.swing import Swing
from formulasheet.quantities.formatting import PLAIN, to_decimals
from formulasheet.quantities.unit import parse_unit

SIMULATED = "SIMULATED data: this shows the method, and is no measurement and no validation."


def shown(number: Measured, unit: str = "") -> str:
    """A value with its uncertainty, in the unit of this name."""
    return PLAIN.measurement(number.value, number.u, parse_unit(unit) if unit else None)


def swing_rows(log: Log, swing: Swing) -> list[tuple[str, str]]:
    """Labelled lines for a terminal or a report."""
    unit, period = log.trace.unit.text, swing.period
    amplitude = "not used" if log.trace.unit.radians else "unknown"
    if swing.amplitudes:
        amplitude = " to ".join(f"{PLAIN.value(math.degrees(each), 3)}°" for each in swing.amplitudes)
    kind = "undamped, small-amplitude" if swing.amplitudes else "undamped, not corrected for amplitude"
    start, end = (PLAIN.number(to_decimals(time, 3)) for time in swing.window)
    rows = [
        ("Time", log.time_source),
        ("Signal", log.signal_source),
        ("Window", f"{start} to {end} s, {PLAIN.value(swing.cycles)} cycles"),
        ("Rest", f"{PLAIN.value(swing.rest, 6)} {unit}"),
        ("Amplitude", amplitude),
        ("Period", f"{shown(period, 's')} ({kind})"),
        ("95 % interval", PLAIN.interval(_interval(period), period.u, parse_unit("s"))),
        ("Method", f"fit to the {swing.method}"),
        ("Mean period", shown(swing.mean_period, "s")),
        ("Decay rate", f"{shown(swing.decay, '1/s')} (all friction together)"),
    ]
    if swing.viscous:
        rows.append(("Viscous friction", f"b/2I = {shown(swing.viscous, '1/s')}"))
    if swing.dry_angle:
        rows.append(("Dry friction", f"f/k = {shown(swing.dry_angle.times(1e3), 'mrad')}"))
    elif swing.dry:
        rows.append(("Dry friction", f"{shown(swing.dry)} {unit} lost each half swing"))
    if swing.drag:
        rows.append(("Quadratic drag", f"c/I = {shown(swing.drag, '1/rad')}"))
    return rows


def swing_json(log: Log, swing: Swing) -> dict[str, object]:
    numbers = {
        "period_s": swing.period,
        "mean_period_s": swing.mean_period,
        "decay_per_s": swing.decay,
        "viscous_per_s": swing.viscous,
        "dry_friction_rad": swing.dry_angle,
        "dry_loss_per_half_swing": swing.dry,
        "drag_per_rad": swing.drag,
    }
    result: dict[str, object] = {}
    for key, number in numbers.items():
        result[key], result[f"u_{key}"] = (number.value, number.u) if number else (None, None)
    return result | {
        "period_interval_s": _interval(swing.period),
        "method": swing.method,
        "window_s": swing.window,
        "cycles": swing.cycles,
        "amplitude_rad": swing.amplitudes,
        "rest": swing.rest,
        "signal": log.trace.signal,
        "unit": log.trace.unit.text,
        "time_source": log.time_source,
        "signal_source": log.signal_source,
        "log": log.file,
        "sha256": log.sha256,
        "simulated": log.simulated,
        "warnings": [*log.warnings, *swing.warnings],
    }


def _interval(number: Measured) -> tuple[float, float]:
    return number.value - COVERAGE_FACTOR * number.u, number.value + COVERAGE_FACTOR * number.u
