"""The equation of motion of a pendulum with friction, and its fit to a swing, which tells viscous from dry friction.

In units of a reference amplitude `size` (radians) and of 1/ω, the angle u obeys

    u'' = -sin(size u)/size - 2 viscous u' - dry sign(u') - drag u'|u'|

A spring is the same with a tiny `size`. From one turning point to the next the signs are constant, and the
path depends only on the amplitude that it starts from. So a few amplitudes are integrated and the others are
interpolated: a thousand cycles cost little more than ten.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from scipy import optimize, special
from scipy.interpolate import CubicHermiteSpline

from formulasheet.pendulum.lobes import Lobes
from formulasheet.pendulum.options import Signal
from formulasheet.pendulum.regression import Measured, block_uncertainties, fit_linear, wander
from formulasheet.pendulum.sensor_faults import resolution_of
from formulasheet.quantities.arrays import Floats

_STEPS = 32  # RK4 steps in a half swing
_NODES = chebyshev.chebpts1(20)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))
MOST_LOBES = 4000
SIGNIFICANT = 3.0  # times u
_POINTS_A_LOBE = 64
# The reversal term is a first-order correction. Where it moves the period by more than this, the bearing is
# acting as a spring of unknown law, and extrapolating that away would be a guess.
_LARGEST_REVERSAL_SHIFT = 3e-3
_ALWAYS_FREE = ("omega", "start", "amplitude", "offset", "viscous", "dry")


class Motion(NamedTuple):
    """What a fit may change."""

    omega: float  # undamped, at small amplitude
    start: float  # the time of the first turning point
    amplitude: float  # at `start`, in units of `Frame.size`
    offset: float
    viscous: float  # the damping ratio
    dry: float  # the angle within which dry friction holds the pendulum
    drag: float
    # No bearing's friction reverses exactly at the turning point. Reversing early or late acts as a spring,
    # which shifts each half swing by this phase over its amplitude.
    reversal: float


@dataclass(frozen=True)
class Frame:
    """What a fit keeps fixed."""

    signal: Signal
    size: float  # the first lobe's amplitude in radians, which is the unit of angle
    side: int  # of the first turning point
    half_swings: int
    amplitudes: tuple[float, float]  # the range that is tabulated
    omega: float  # a rate is in units of size × omega, and an acceleration of size × omega²


def modelled_readings(motion: Motion, frame: Frame, time: Floats) -> Floats:
    """What the sensor would read at each time."""
    path = _path(motion, frame)
    phase = motion.omega * (time - motion.start)
    speed_up = motion.omega / frame.omega
    if frame.signal == "angle":
        result = path(phase)
    elif frame.signal == "rate":
        result = path(phase, 1) * speed_up
    else:
        speed = path(phase, 1)
        losses = 2 * motion.viscous * speed + motion.drag * speed * np.abs(speed)
        losses += motion.dry * np.tanh(speed / 0.01)  # A true step would leave the fit no slope to follow.
        result = -(np.sin(frame.size * path(phase)) / frame.size + losses) * speed_up**2
    return np.asarray(frame.side * result + motion.offset)


def _path(motion: Motion, frame: Frame) -> CubicHermiteSpline:
    """The angle against the phase ω (t - start): half swings, each from where the one before ended."""
    low, high = frame.amplitudes
    series = _half_swings(frame.size, low, high, motion.viscous, motion.dry, motion.drag)
    ending = (-series[:, 1, -1]).tolist()  # the series of the amplitude at which a half swing ends
    places, amplitude = [], motion.amplitude
    for _ in range(frame.half_swings):
        place = min(max((2 * amplitude - low - high) / (high - low), -1.0), 1.0)
        places.append(place)
        later = sooner = 0.0
        for term in ending[:0:-1]:  # Clenshaw's sum; NumPy's is thirty times slower on one number.
            later, sooner = sooner, term + 2 * place * sooner - later
        amplitude = ending[0] + place * sooner - later
    basis = chebyshev.chebvander(np.array(places), len(_NODES) - 1)
    phase, angle, speed = np.einsum("hn,nqs->qhs", basis, series)
    pauses = np.clip(motion.reversal / angle[:, 0], -0.09, 0.09)  # less than one step, π / _STEPS
    starts = np.cumsum(np.concatenate([[0], phase[:-1, -1] + pauses[1:]]))
    sides = (-1.0) ** np.arange(len(places))[:, None]
    knots = (starts[:, None] + phase)[:, :-1].ravel()
    knots = np.maximum.accumulate(knots) + 1e-11 * np.arange(len(knots))  # in order, even for a wild trial
    return CubicHermiteSpline(knots, (sides * angle)[:, :-1].ravel(), (sides * speed)[:, :-1].ravel())


@lru_cache(maxsize=8)
def _half_swings(size: float, low: float, high: float, viscous: float, dry: float, drag: float) -> Floats:
    """Chebyshev series, in the starting amplitude, of time, angle and speed at each step of a half swing.

    The independent variable is the angle ψ in the plane of the chord x = 2 sin(size u/2)/size and the speed.
    There a swing of any size is nearly a circle, and its next turning point is exactly at ψ = π.
    """

    def slopes(psi: float, radius: Floats) -> tuple[Floats, Floats]:
        sine, cosine = np.sin(psi), np.cos(psi)
        chord, speed = dry + radius * cosine, -sine * radius
        dx_du = np.sqrt(np.maximum(1 - (size / 2 * chord) ** 2, 1e-6))
        acceleration = dry - chord * dx_du + speed * (drag * speed - 2 * viscous)
        dt_dpsi = 1 / np.maximum(sine**2 * dx_du - cosine * acceleration / radius, 1e-3)
        return dt_dpsi, (cosine * speed * dx_du - sine * acceleration) * dt_dpsi  # and d(radius)/dψ

    amplitudes = (low + high) / 2 + (high - low) / 2 * _NODES
    radius = np.maximum(2 * np.sin(size * amplitudes / 2) / size - dry, 1e-3 * low)
    time, step = np.zeros(len(radius)), np.pi / _STEPS
    times, radii = [time], [radius]
    for psi in step * np.arange(_STEPS):
        t1, r1 = slopes(psi, radius)
        t2, r2 = slopes(psi + step / 2, radius + step / 2 * r1)
        t3, r3 = slopes(psi + step / 2, radius + step / 2 * r2)
        t4, r4 = slopes(psi + step, radius + step * r3)
        time = time + step / 6 * (t1 + 2 * (t2 + t3) + t4)
        radius = np.clip(radius + step / 6 * (r1 + 2 * (r2 + r3) + r4), 1e-6 * low, 10 * high)
        times.append(time)
        radii.append(radius)
    psis = step * np.arange(_STEPS + 1)[:, None]
    angles = 2 / size * np.arcsin(np.clip(size / 2 * (dry + np.array(radii) * np.cos(psis)), -1, 1))
    table = np.stack([np.array(times), angles, -np.array(radii) * np.sin(psis)])
    return np.asarray(np.einsum("nk,qsk->nqs", _TO_SERIES, table))


@dataclass(frozen=True, eq=False)
class MotionFit:
    """The equation of motion as fitted to a swing, with the friction that it gives and how well it fits."""

    motion: Motion
    u: Motion  # 0 for what was not fitted
    viscous: Measured  # these three as in `motion`, but never negative
    dry: Measured
    drag: Measured
    frame: Frame
    rest: float
    scale: float  # what a value of 1 from `modelled_readings` is in the log's unit
    span: tuple[float, float]
    misfit: float  # what the fit leaves unexplained apart from noise, as a share of the swing
    unexplained: float  # the relative change in period that the bearing may cause and that was not removed
    disturbed: tuple[bool, bool]  # the first lobe and the last

    def curve(self, time: Floats) -> Floats:
        """The fitted readings, in the log's unit."""
        return self.rest + self.scale * modelled_readings(self.motion, self.frame, time)


def fit_motion(
    time: Floats, values: Floats, lobes: Lobes, signal: Signal, amplitudes: Floats, scale: float, omega: float
) -> MotionFit:
    """Fit from the first crossing to the last.

    `amplitudes` are each lobe's, in radians, and tiny for a spring. `scale` is what the sensor would read,
    from rest, at the first of them if the swing were linear. Air drag and the friction's reversal are
    fitted only where the data show them, since each costs precision.
    """
    crossings, amplitudes = lobes.crossings[: MOST_LOBES + 1], amplitudes[:MOST_LOBES]
    size = float(amplitudes[0])
    viscous, dry, drag = _losses(amplitudes)
    relative = amplitudes / size
    # Half swings are tabulated for amplitudes from `low` to `high`, with room for the fit to move in.
    high = min(1.5 * max(relative.max(), 1 / relative[1]), (np.pi + size) / 2 / size)  # short of upright
    low = np.clip(2 * dry, 0.1 * relative.min(), 0.8 * relative.min())  # Below `dry`, nothing would swing.
    side = lobes.first_side * (1 if signal == "acceleration" else -1)
    frame = Frame(signal, size, side, len(amplitudes) + 3, (float(low), float(high)), omega)
    # The first turning point is a lobe before the first peak; in a rate it is the first crossing itself.
    before = 0.5 if signal == "rate" else 1.0
    start = crossings[0] - (before - 0.5) * (crossings[1] - crossings[0])
    # First guess: the share of its amplitude that a half swing loses to each friction, added back.
    loss = np.exp(np.pi * viscous) - 1 + 2 * dry + 4 / 3 * drag
    amplitude = min(1 + before * loss * size / np.sin(size), 0.99 * high)
    motion = Motion(omega, start, amplitude, 0.0, viscous, dry, drag, 0.0)

    inside = slice(*np.searchsorted(time, crossings[[0, -1]]))
    at, observed = _binned(time[inside], (values[inside] - lobes.rest) / scale, len(amplitudes), omega)
    blocks = np.unique(np.minimum(np.searchsorted(at, crossings[:-1]), len(at) - 1))
    free = (*_ALWAYS_FREE, "drag") if drag else _ALWAYS_FREE
    motion, u, residuals = _fit(motion, free, frame, at, observed, blocks)
    unexplained = 0.0
    if motion.dry > SIGNIFICANT * u.dry and len(amplitudes) >= 8:
        fuller = _fit(motion, (*free, "reversal"), frame, at, observed, blocks)
        shift = abs(fuller[0].omega / motion.omega - 1)
        if shift < _LARGEST_REVERSAL_SHIFT:
            motion, u, residuals = fuller
        else:
            unexplained = shift
    # Noise differs from one sample to the next, so it drops out of this product; a sensor's steps do not.
    steps = len(at) * (resolution_of(values[inside]) / scale) ** 2 / 12
    smooth_part = max(float(residuals[1:] @ residuals[:-1]) - steps, 0.0)
    by_lobe = np.sqrt(np.add.reduceat(residuals**2, blocks) / np.diff(blocks, append=len(at)))
    usual = max(float(np.median(by_lobe)), 1e-4)
    # A lobe that the hand or the motor still touches fits far worse than the others.
    first, last = (bool(by_lobe[i] > max(3 * usual, 1.5 * by_lobe[j])) for i, j in ((0, 1), (-1, -2)))
    disturbed = (first, last)
    misfit = float(np.sqrt(smooth_part / (observed @ observed)))
    friction = _friction(motion, u, (viscous, dry, drag), misfit)
    span = (float(crossings[0]), float(crossings[-1]))
    return MotionFit(motion, u, *friction, frame, lobes.rest, scale, span, misfit, unexplained, disturbed)


def _friction(
    motion: Motion, u: Motion, from_peaks: tuple[float, float, float], misfit: float
) -> tuple[Measured, Measured, Measured]:
    """Viscous, dry and drag as fitted; or from the peaks alone, if the fit is poor or makes one negative."""
    fitted = [Measured(getattr(motion, name), getattr(u, name)) for name in ("viscous", "dry", "drag")]
    if misfit > 0.01 or any(term.value < -term.u - 1e-3 * sum(from_peaks) for term in fitted):
        pairs = zip(fitted, from_peaks, strict=True)
        fitted = [Measured(other, float(np.hypot(term.u, other - term.value))) for term, other in pairs]
    viscous, dry, drag = (Measured(max(float(term.value), 0.0), float(term.u)) for term in fitted)
    return viscous, dry, drag


def _losses(amplitudes: Floats) -> tuple[float, float, float]:
    """First values of viscous, dry and drag, from the energy that each would have taken by every peak."""
    size = amplitudes[0]
    mean = (amplitudes[1:] + amplitudes[:-1]) / 2
    m = np.sin(mean / 2) ** 2
    per_half_swing = [  # the energy lost to one unit of viscous, of dry and of drag
        4 * np.pi * m * special.hyp2f1(0.5, 0.5, 2, m),
        2 * mean * size,
        4 * mean**2 * special.spherical_jn(1, mean) / size,
    ]
    columns = [np.ones(len(amplitudes)), *(np.concatenate([[0], -np.cumsum(w)]) for w in per_half_swing)]
    energy = 2 * np.sin(amplitudes / 2) ** 2
    terms = fit_linear(columns, energy, size / amplitudes)
    if len(amplitudes) < 10 or terms[3].value < 4 * terms[3].u:
        columns.pop()
    design = np.column_stack(columns) / amplitudes[:, None]
    norms = np.linalg.norm(design, axis=0)
    found = optimize.nnls(design / norms, energy / amplitudes / size)[0] * size / norms
    return float(found[1]), float(found[2]), float(found[3]) if len(found) > 3 else 0.0


def _binned(time: Floats, values: Floats, lobes: int, omega: float) -> tuple[Floats, Floats]:
    """Means of neighbouring samples, corrected for the curvature that averaging flattens."""
    width = len(time) // (lobes * _POINTS_A_LOBE)
    if width < 2:
        return time, values
    bins = np.floor((time - time[0]) / (time[-1] - time[0]) * (1 - 1e-12) * lobes * _POINTS_A_LOBE)
    starts = np.flatnonzero(np.diff(bins, prepend=-1))
    counts = np.diff(starts, append=len(time))
    at = np.add.reduceat(time, starts) / counts
    spread = np.add.reduceat((time - np.repeat(at, counts)) ** 2, starts) / counts
    return at, np.add.reduceat(values, starts) / counts * (1 + omega**2 * spread / 2)


def _fit(
    guess: Motion,
    free: tuple[str, ...],
    frame: Frame,
    time: Floats,
    observed: Floats,
    blocks: np.typing.NDArray[np.intp],
) -> tuple[Motion, Motion, Floats]:
    # Steps are in units that move the curve about equally, so that one finite difference suits them all.
    units = dict.fromkeys(free, 1 / frame.half_swings) | {"amplitude": 1.0, "offset": 1.0}
    units |= {"omega": frame.omega / frame.half_swings, "start": 1 / frame.omega}

    def moved(steps: Floats) -> Motion:
        changes = zip(free, steps.tolist(), strict=True)
        return guess._replace(**{name: getattr(guess, name) + step * units[name] for name, step in changes})

    def residuals(steps: Floats) -> Floats:
        return modelled_readings(moved(steps), frame, time) - observed

    def jacobian(steps: Floats) -> Floats:
        here = residuals(steps)
        return np.column_stack([(residuals(steps + 1e-6 * axis) - here) / 1e-6 for axis in np.eye(len(free))])

    result = optimize.least_squares(
        residuals, np.zeros(len(free)), jacobian, ftol=1e-6, xtol=1e-9, gtol=None, max_nfev=30
    )
    errors = block_uncertainties(result.jac, result.fun, blocks)
    for index, name in enumerate(free):
        # What is left in the phase drifts the period; what is left in the amplitude, the friction.
        along = result.jac[:, free.index("start" if name in ("omega", "reversal") else "amplitude")]
        errors[index] *= units[name] * wander(np.add.reduceat(along * result.fun, blocks))
    u = Motion(*[0.0] * len(guess))._replace(**dict(zip(free, errors.tolist(), strict=True)))
    return moved(result.x), u, result.fun
