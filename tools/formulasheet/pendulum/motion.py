"""The equation of motion of a pendulum with friction, solved one half swing at a time.

In units of a reference amplitude `size` (radians) and of 1/ω, the angle u obeys

    u'' = -sin(size u)/size - 2 viscous u' - dry sign(u') - drag u'|u'|

A spring is the same with a tiny `size`. From one turning point to the next the signs are constant, and the
path depends only on the amplitude that it starts from. So a few amplitudes are integrated and the others are
interpolated: a thousand cycles cost little more than ten.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from scipy.interpolate import CubicHermiteSpline

from formulasheet.pendulum.options import Signal
from formulasheet.quantities.arrays import Floats

_STEPS = 32  # RK4 steps in a half swing
_NODES = chebyshev.chebpts1(20)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, len(_NODES) - 1))


class Motion(NamedTuple):
    """What a fit may change."""

    omega: float  # undamped, at small amplitude
    start: float  # the time of the first turning point
    amplitude: float  # there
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
    size: float
    side: int  # of the first turning point
    half_swings: int
    amplitudes: tuple[float, float]  # the range that is tabulated
    omega: float  # the unit of a rate, and the root of that of an acceleration


def reading(motion: Motion, frame: Frame, time: Floats) -> Floats:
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
    low, high = frame.amplitudes
    series = _half_swings(frame.size, low, high, motion.viscous, motion.dry, motion.drag)
    ending = (-series[:, 1, -1]).tolist()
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
    pauses = np.clip(motion.reversal / angle[:, 0], -0.09, 0.09)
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
        shortening = np.sqrt(np.maximum(1 - (size / 2 * chord) ** 2, 1e-6))
        push = dry - chord * shortening + speed * (drag * speed - 2 * viscous)
        delay = 1 / np.maximum(sine**2 * shortening - cosine * push / radius, 1e-3)
        return delay, (cosine * speed * shortening - sine * push) * delay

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
