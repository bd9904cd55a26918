"""Damping and friction."""

import math

from drawings.kit import GREY, MOTION, Drawing, Mark, Words, polar


def _decay(d: Drawing, period: float, rate: float, start: float = 0) -> None:
    """A viscous decay from a height of 66, with a peak near `start`. `rate` is the decrement of each cycle."""

    def swing(x: float) -> complex:
        cycles = (x - start) / period
        return complex(x, 66 * math.exp(-rate * cycles) * math.cos(2 * math.pi * cycles))

    d.plot_axes(0, 280, 84, Words("time"), Words("angle"), below=58)
    d.curve(swing, 0, 135, MOTION)
    d.curve(swing, 135, 270, MOTION)


def viscous_decay(d: Drawing) -> None:
    period, rate = 72, 0.42
    _decay(d, period, rate)
    for sign in (66j, -66j):

        def envelope(x: float, sign: complex = sign) -> complex:
            return x + sign * math.exp(-rate * x / period)

        d.curve(envelope, 0, 270, GREY, dashed=True)
    d.label(120 + 38j, Mark(r"\propto e^{-\sigma t}"), 60)
    d.dimension(1.25 * period, 2.25 * period, "2 * pi / omega_d", -54)


def logarithmic_decrement(d: Drawing) -> None:
    period, rate, start = 72, 0.3, 18
    _decay(d, period, rate, start)
    peaks = [complex(start + cycle * period, 66 * math.exp(-rate * cycle)) for cycle in range(4)]
    for peak, label in ((peaks[0], "A_0"), (peaks[3], "A_N")):
        d.dashed(peak.real, peak)
        d.dot(peak, label, 45)
    d.dimension(peaks[0].real, peaks[3].real, "N * T_d", -68)


def dry_friction(d: Drawing) -> None:
    half, first, loss = 44, 75, 14
    band = loss / 2
    d.polygon(-band * 1j, 270 - band * 1j, 270 + band * 1j, band * 1j, colour="none")
    d.plot_axes(0, 280, 92, Words("time"), Words("angle"), below=66)
    points = [
        complex(half * (swing + step / 24), (-1) ** swing * (band + reach * math.cos(math.pi * step / 24)))
        for swing in range(5)
        for reach in [first - swing * loss - band]
        for step in range(25)
    ]
    d.line(*points, points[-1] + 45, colour=MOTION, width=1.8)
    d.dashed(first * 1j, 5 * half + (first - 5 * loss) * 1j)
    d.dot(first * 1j, "A_0", 180)
    d.dot(half - (first - loss) * 1j, "-A_1", 340)
    d.dashed(first * 1j, 2 * half + 6 + first * 1j)
    d.dimension(2 * half + first * 1j, 2 * half + (first - 2 * loss) * 1j, "2 * Delta_A")
    d.label(235 - 10j, Words("dead band"), 270)


def reflected_inertia(d: Drawing) -> None:
    joint = 72
    d.gear(0, 9)
    d.gear(joint, 27)
    d.link(joint, joint + polar(170, 12), 16)
    d.pivot(joint)
    d.label(-22j, "I_rotor", 250)
    d.label(joint + polar(120, 12) + 8j, "I_link", 102)
    d.angle(0, 31, 190, 90, "", MOTION)
    d.label(-62 + 38j, "n", 180, MOTION)
    d.label(-65 + 38j, Words("turns"), 0, MOTION)
    d.angle(joint, 68, -45, -12, Words("1 turn"), MOTION)
