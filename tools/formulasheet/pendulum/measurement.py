"""A bench record to stiffness, inertia, their error budget and the verdict on the model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from formulasheet.errors import SheetError
from formulasheet.pendulum.formulas import Formulas, Role
from formulasheet.pendulum.log import read_log
from formulasheet.pendulum.options import KEYS
from formulasheet.pendulum.readings import Log
from formulasheet.pendulum.record import BenchRecord, LoggedRun, ModelValues
from formulasheet.pendulum.regression import Measured
from formulasheet.pendulum.swing import Swing, analyse_log
from formulasheet.quantities.formatting import PLAIN

_ONE_SIDED_95 = 1.6448536269514722
_LARGEST_SPREAD = 0.1  # between the two scale readings


@dataclass(frozen=True)
class Timed:
    """A run of the record, with its log read and its swing measured."""

    run: LoggedRun
    log: Log
    swing: Swing


@dataclass(frozen=True)
class BudgetLine:
    """One input's part in the uncertainty of the inertia."""

    instrument: str
    relative_u: float
    share: float  # of the variance
    remedy: str


@dataclass(frozen=True)
class Agreement:
    """One quantity on the bench and in the model. They agree if `e_n`, the gap over its limit, is at most 1."""

    bench: Measured
    model: Measured
    e_n: float
    agrees: bool
    limit: float  # a true gap of this share of the model is caught half the time
    sure_gap: float  # and one of this share, 95 % of the time


@dataclass(frozen=True)
class Timing:
    """What timing only the first and the last crossing would give."""

    first: float  # the time in which the angle changes by one count, at the first crossing
    last: float
    relative_u: float
    best_cycles: float | None


@dataclass(frozen=True)
class Measurement:
    """Everything that a bench record gives, in SI."""

    record: BenchRecord
    free: Timed
    motor: Timed | None
    gravity: Measured
    reading: Measured
    period: Measured  # with the clock's uncertainty
    stiffness: Agreement
    inertia: Agreement
    budget: tuple[BudgetLine, ...]  # the largest first
    timing: Timing | None
    armature: Measured | None
    model_source: str
    model_sha256: str | None
    simulated: bool
    warnings: tuple[str, ...]

    @property
    def agrees(self) -> bool:
        return self.stiffness.agrees and self.inertia.agrees


def measure(record: BenchRecord, formulas: Formulas) -> Measurement:
    """Apply the sheet's formulas to a record."""
    g = formulas.solve(Role.GRAVITY, "g", phi=record.latitude, h=record.height).value
    gravity = Measured(g, record.anomaly)
    model, source, sha256, set_aside = _model(record, formulas, g)
    # One scale gave both readings, so their errors do not average out.
    above, below = record.from_above, record.from_below
    reading = Measured((above.value + below.value) / 2, (above.u + below.u) / 2)
    stiffness = formulas.solve(Role.STIFFNESS, "k", m_read=reading, g=gravity, L_s=record.lever)

    free = _timed(record, record.swing, formulas)
    timed = free.swing.period
    period = Measured(timed.value, math.hypot(timed.u, record.clock * timed.value))
    value = _inertia(formulas, stiffness.value, free.swing)
    u, budget = _budget(formulas, value, reading, record, period, gravity)
    inertia = Measured(value, u)

    motor = _timed(record, record.motor, formulas) if record.motor else None
    armature = _armature(formulas, stiffness, record.clock, free.swing, motor.swing) if motor else None
    runs = [run for run in (free, motor) if run]
    warnings = [f"{t.run.name}: {text}" for t in runs for text in t.log.warnings + t.swing.warnings]
    return Measurement(
        record=record,
        free=free,
        motor=motor,
        gravity=gravity,
        reading=reading,
        period=period,
        stiffness=_compare(formulas, stiffness, model.stiffness),
        inertia=_compare(formulas, inertia, model.inertia),
        budget=budget,
        timing=_timing(formulas, free.swing),
        armature=armature,
        model_source=source,
        model_sha256=sha256,
        simulated=record.simulated or any(run.log.simulated for run in runs),
        warnings=(*warnings, *set_aside, *_doubts(record, model, armature)),
    )


def _timed(record: BenchRecord, run: LoggedRun, formulas: Formulas) -> Timed:
    try:
        log = read_log(run.path, run.options)
        log = replace(log, simulated=log.simulated or record.simulated)
        if log.trace.unit.text == "counts" and log.trace.unit.radians is None:
            cause = "is in counts of unknown size, so its period cannot be corrected for amplitude"
            raise SheetError(f"{run.name} {cause}", f"Give {KEYS('counts_per_turn')}")
        return Timed(run, log, analyse_log(log, run.options, formulas.period_law))
    except SheetError as error:
        where = f" (this log's options go under [{run.table}] in {record.path.name})"
        located = error.at(record.document.file, record.document.line(run.table)).problems
        raise SheetError.of(replace(problem, remedy=problem.remedy + where) for problem in located) from None


def _model(
    record: BenchRecord, formulas: Formulas, g: float
) -> tuple[ModelValues, str, str | None, tuple[str, ...]]:
    """The model's values at the bench's local gravity `g`, where they come from, its file's hash, and warnings."""
    model = record.model
    if isinstance(model, ModelValues):
        return model, "the values in the record", None, ()
    from formulasheet.pendulum.model import HingeError, read_pendulum

    try:
        pendulum = read_pendulum(model.path, model.joint)
    except SheetError as error:
        key = "joint" if model.joint and isinstance(error, HingeError) else "file"
        raise error.at(record.document.file, record.document.line("model", key)) from None
    stiffness = formulas.solve(Role.STIFFNESS, "k", m=pendulum.mass, g=g, d=pendulum.depth).value
    inertia, source = pendulum.inertia, model.name + (f", joint '{pendulum.joint}'" if pendulum.joint else "")
    if pendulum.armature:  # Where there is a run on the motor, the first run was off it.
        armature = f"its armature of {PLAIN.value(pendulum.armature)} kg m²"
        if record.motor:
            source += f", without {armature}"
        else:
            inertia, source = inertia + pendulum.armature, f"{source}, with {armature}"
    values = ModelValues(model.stiffness.on(stiffness), model.inertia.on(inertia))
    return values, source, pendulum.sha256, pendulum.warnings


def _inertia(formulas: Formulas, stiffness: float, swing: Swing) -> float:
    omega_d = math.tau / swing.damped_period
    return formulas.solve(Role.INERTIA, "I", k=stiffness, omega_d=omega_d, sigma=swing.sigma).value


def _budget(
    formulas: Formulas,
    inertia: float,
    reading: Measured,
    record: BenchRecord,
    period: Measured,
    gravity: Measured,
) -> tuple[float, tuple[BudgetLine, ...]]:
    """The uncertainty of the inertia, and each input's part, found with the other inputs taken as exact."""
    measured = {"m_read": reading, "L_s": record.lever, "T": period, "g": gravity}
    values = {"I": inertia} | {name: each.value for name, each in measured.items()}
    timing = "time more cycles, with a finer encoder or a freer bearing"
    if record.clock * period.value > period.u / math.sqrt(2):  # The clock is over half of the variance.
        timing = "calibrate the logger's clock"
    inputs = {
        "delta_m": (reading.u, "scale", "use a finer scale, calibrated where it stands"),
        "delta_L": (record.lever.u, "lever", "measure the lever with calipers, or make it longer"),
        "delta_T": (period.u, "period", timing),
        "delta_g": (gravity.u, "gravity", "look up the site's gravity anomaly"),
    }

    def u_from(*chosen: str) -> float:
        errors = {name: u if name in chosen else 0.0 for name, (u, _, _) in inputs.items()}
        if not any(errors.values()):
            return 0.0
        return formulas.solve(Role.BUDGET, "delta_I", **values, **errors).value

    total = u_from(*inputs)
    terms = [
        BudgetLine(instrument, (part := u_from(name)) / inertia, (part / total) ** 2, remedy)
        for name, (_, instrument, remedy) in inputs.items()
    ]
    return total, tuple(sorted(terms, key=lambda term: -term.share))


def _compare(formulas: Formulas, bench: Measured, model: Measured) -> Agreement:
    gap, limit, agrees = formulas.agreement(bench, model)
    sure = limit + _ONE_SIDED_95 * math.hypot(bench.u, model.u)
    return Agreement(bench, model, gap / limit, agrees, limit / model.value, sure / model.value)


def _timing(formulas: Formulas, swing: Swing) -> Timing | None:
    radians = swing.trace.unit.radians
    if swing.trace.signal != "angle" or not swing.amplitudes or not radians:
        return None
    count, period = swing.resolution * radians, swing.mean_period.value
    crossing = partial(formulas.solve, Role.CROSSING_TIME, "t_zero", delta_theta=count)
    first, last = (crossing(A=amplitude, omega=math.tau / period).value for amplitude in swing.amplitudes)
    cycles = math.floor(swing.cycles)
    u = formulas.solve(Role.TIMING, "delta_T", T=period, delta_t0=first, delta_tN=last, N=cycles).value
    best = None
    if swing.decays:
        best = formulas.solve(Role.TIMING, "N_best", T=period, sigma=swing.decay.value).value
    return Timing(first, last, u / period, best)


def _armature(formulas: Formulas, stiffness: Measured, clock: float, free: Swing, motor: Swing) -> Measured:
    """The rotor's inertia. Both runs share k and the clock, whose errors only scale the difference."""
    inertias = [_inertia(formulas, stiffness.value, swing) for swing in (free, motor)]
    rotor = inertias[1] - inertias[0]
    periods = (free.period, motor.period)
    timing = [2 * I * T.u / T.value for I, T in zip(inertias, periods, strict=True)]
    return Measured(rotor, math.hypot(rotor * stiffness.u / stiffness.value, 2 * rotor * clock, *timing))


def shows_a_rotor(armature: Measured) -> bool:
    return armature.value > 2 * armature.u


def _doubts(record: BenchRecord, model: ModelValues, armature: Measured | None) -> Iterator[str]:
    above, below = record.from_above.value, record.from_below.value
    if model.stiffness.u == 0 or model.inertia.u == 0:
        yield "The model has no uncertainty for its stiffness or inertia, which was taken as exact."
    if abs(above - below) > _LARGEST_SPREAD * max(above, below):
        yield "The scale readings from above and below differ by over 10 %. Check them, and free the pivot."
    if armature is not None and not shows_a_rotor(armature):
        yield "The run on the motor is not measurably slower, so it gives no armature. Are the logs swapped?"
