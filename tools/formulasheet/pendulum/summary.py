"""A swing's results in words and as JSON."""

from __future__ import annotations

import math

from formulasheet.pendulum.log import Log
from formulasheet.pendulum.regression import COVERAGE_FACTOR, Measured
from formulasheet.pendulum.swing import Swing
from formulasheet.uncertainty.rounding import plus_minus, round_to

SIMULATED = "SIMULATED data: this shows the method, and is no measurement and no validation."


def shown(number: Measured, unit: str) -> str:
    return f"{plus_minus(number.value, number.u)} {unit}".strip()


def swing_rows(log: Log, swing: Swing) -> list[tuple[str, str]]:
    """Labelled lines for a terminal or a report."""
    unit, period = log.trace.unit.text, swing.period
    low, high = _interval(period)
    amplitude = "not used" if log.trace.unit.radians else "unknown"
    if swing.amplitudes:
        amplitude = "{:.3g}° to {:.3g}°".format(*map(math.degrees, swing.amplitudes))
    kind = "undamped, small-amplitude" if swing.amplitudes else "undamped, not corrected for amplitude"
    dry = shown(swing.dry, f"{unit} lost each half swing")
    if swing.dry_angle:
        dry = f"f/k = {shown(swing.dry_angle.times(1e3), 'mrad')}"
    rows = [
        ("Time", log.time_source),
        ("Signal", log.signal_source),
        ("Window", f"{swing.window[0]:.3f} to {swing.window[1]:.3f} s, {swing.cycles:g} cycles"),
        ("Rest", f"{swing.rest:.6g} {unit}"),
        ("Amplitude", amplitude),
        ("Period", f"{shown(period, 's')} ({kind})"),
        ("95 % interval", f"{round_to(low, period.u)} to {round_to(high, period.u)} s"),
        ("Method", f"fit to the {swing.method}"),
        ("Mean period", shown(swing.mean_period, "s")),
        ("Decay rate", f"{shown(swing.decay, '1/s')} (all friction together)"),
        ("Viscous friction", f"b/2I = {shown(swing.viscous, '1/s')}"),
        ("Dry friction", dry),
    ]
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
        result |= {key: number and number.value, f"u_{key}": number and number.u}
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


def aligned(rows: list[tuple[str, str]]) -> str:
    width = max(len(label) for label, _ in rows)
    return "\n".join(f"{label:{width}}  {text}" for label, text in rows)


def _interval(number: Measured) -> tuple[float, float]:
    return number.value - COVERAGE_FACTOR * number.u, number.value + COVERAGE_FACTOR * number.u
