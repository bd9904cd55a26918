"""Evidence for what rounding, sampling, smoothing and counting do to a signal."""

from __future__ import annotations

import math

import numpy as np

import rig
from formulasheet import Estimate, simulate
from nodal import Circuit, resistor, source

READINGS = 20_000


def _ladder(V_ref: float, bits: int, high: int) -> float:
    """The output of an R-2R ladder with one bit set, counted from the lowest."""
    parts = {"end": resistor("rung0", "0", 2e4)}
    for bit in range(bits):
        parts[f"switch{bit}"] = source(f"pin{bit}", V_ref if bit == high else 0)
        parts[f"leg{bit}"] = resistor(f"pin{bit}", f"rung{bit}", 2e4)
        if bit:
            parts[f"rail{bit}"] = resistor(f"rung{bit - 1}", f"rung{bit}", 1e4)
    circuit = Circuit(**parts)
    return circuit.voltage(f"switch{bits - 1}") - circuit.voltage(f"leg{bits - 1}")


def lowest_bit(V_ref: float, N: int) -> dict[str, float]:
    """Wire a converter's R-2R ladder, set only its lowest bit, and solve Kirchhoff's laws for the output."""
    return {"q": _ladder(V_ref, N, 0)}


def rounding_noise(V_ref: float, N: int, rng: np.random.Generator) -> dict[str, float | Estimate]:
    """Convert 400,000 random voltages by successive approximation, halving the trial voltage for each bit.

    Take the standard deviation of what is left over. The step is the last trial voltage.
    """
    left, trial = rng.uniform(0, V_ref, 20 * READINGS), V_ref
    for _ in range(N):
        trial /= 2
        left -= trial * (left >= trial)
    squares = (left - left.mean()) ** 2
    scatter = math.sqrt(squares.mean())
    return {"q": trial, "s_q": Estimate(scatter, float(squares.std()) / math.sqrt(left.size) / (2 * scatter))}


def rounded_sine(N: int) -> dict[str, float]:
    """Round a sine that just fills the converter's span to the middle of each code, and compare the two powers.

    Both are integrated over half a cycle, code by code, with Gauss's rule of six points.
    """
    edges = np.linspace(-1, 1, 2**N + 1)
    phases = np.arcsin(edges)
    places, weights = np.polynomial.legendre.leggauss(6)
    widths = np.diff(phases)[:, np.newaxis]
    signal = np.sin(phases[:-1, np.newaxis] + widths * (places + 1) / 2)
    error = signal - (edges[:-1] + edges[1:])[:, np.newaxis] / 2
    return {
        "SNR": 10 * math.log10(np.sum(widths * weights * signal**2) / np.sum(widths * weights * error**2))
    }


def sampled_vibration(f: float, f_s: float) -> dict[str, float]:
    """Round both frequencies to whole hertz. Let a mass on a spring vibrate in MuJoCo, and sample it for a second.

    The apparent frequency is the highest line of the samples' spectrum. The sampling holds if that is the true one.
    """
    f, f_s = round(f), round(f_s)
    between = math.ceil(20 * f / f_s)
    model = rig.spring(1, (math.tau * f) ** 2, step=1 / (f_s * between))
    samples = rig.run(model, 1e-3, steps=f_s * between).angle[:-1:between]
    f_a = int(np.abs(np.fft.rfft(samples)).argmax())
    return {"f": f, "f_s": f_s, "f_a": f_a, "holds": f_a == f}


def smoothed_noise(alpha: float, s_x: float, rng: np.random.Generator) -> dict[str, Estimate]:
    """Feed normal noise to 20,000 filters for 30 steps, and take the standard deviation of their outputs."""
    outputs = np.zeros(READINGS)
    for _ in range(30):
        outputs += alpha * (rng.normal(0, s_x, READINGS) - outputs)
    scatter = float(outputs.std(ddof=1))
    return {"s_y": Estimate(scatter, scatter / math.sqrt(2 * (READINGS - 1)))}


def moving_mean(N: int, f_s: float) -> dict[str, float]:
    """Average N samples of a cosine and of a sine. Find, by bisection, the frequency that keeps half its power."""
    times = np.arange(N) / f_s

    def passes(f: float) -> bool:
        return bool(np.cos(math.tau * f * times).mean() ** 2 + np.sin(math.tau * f * times).mean() ** 2 > 0.5)

    return {"f_c": rig.boundary(passes, start=1e-3)}


def counted_edges(N: int, n: float, h: float) -> dict[str, float]:
    """Speed up a geared motor in MuJoCo for 50 steps of h. Its shaft carries a disc of N dark lines.

    Two light gates, a quarter of a line's pitch apart, watch the disc, and every change in either is counted.
    Share the joint's angle among all the counts, and fit a line to its true speed against each step's counts.
    """
    steps, looks, pitch = 50, 1024, math.tau / N
    bodies = "".join(
        f'<body><joint name="{name}"/><inertial pos="0 0 0" mass="1" diaginertia="{I} {I} {I}"/></body>'
        for name, I in (("rotor", 1), ("joint", 1e-3))
    )
    gear = f'<joint joint1="rotor" joint2="joint" polycoef="0 {n} 0 0 0" solref="{h / 2} 1" solimp=".9999 .9999 1"/>'
    model = rig.build(bodies, step=h / 4, more=f"<equality>{gear}</equality>")
    trace = simulate(model, 4 * steps, force=[2 * pitch / h**2, 0])  # It ends at 100 lines in a step.
    lines = np.interp(np.linspace(0, steps * h, steps * looks + 1), trace.time, trace.qpos[:, 0]) / pitch
    gates = np.array([(lines + offset) % 1 < 0.5 for offset in (0.1, 0.35)])
    counts = (gates[:, 1:] != gates[:, :-1]).sum(axis=0).reshape(steps, looks).sum(axis=1)
    return {
        "Delta_theta": float(trace.qpos[-1, 1] / counts.sum()),
        "Delta_omega": float(np.polyfit(counts, trace.qvel[2::4, 1], deg=1)[0]),
    }
