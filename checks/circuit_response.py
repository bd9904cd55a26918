"""Evidence for how circuits answer a step, a sine and held samples, from the nodal solver stepped in time."""

from __future__ import annotations

import cmath
import math

import numpy as np

import rig
from nodal import Array, Circuit, Readings, capacitor, inductor, resistor, source


def _rc(V: float, R: float, C: float) -> Circuit:
    return Circuit(supply=source("in", V), R=resistor("in", "out", R), C=capacitor("out", "0", C))


def _rl(V: float, R: float, L: float) -> Circuit:
    return Circuit(supply=source("in", V), R=resistor("in", "out", R), L=inductor("out", "0", L))


def _rlc(R: float, L: float, C: float) -> Circuit:
    return Circuit(
        supply=source("in", 1), R=resistor("in", "a", R), L=inductor("a", "b", L), C=capacitor("b", "0", C)
    )


def _area(log: Readings, values: Array) -> float:
    """By Simpson's rule, for values that have died out by the end of the log."""
    return float(log.time[1] / 3 * (4 * values[1::2].sum() + 2 * values[::2].sum() - values[0]))


def _heat(log: Readings) -> float:
    return _area(log, log.voltage["R"] * log.current["R"])


def _ratio(log: Readings, omega: float, output: Array, reference: Array) -> complex:
    """Fit a cosine and a sine to both. The ratio's size compares their amplitudes; its angle is the output's lead."""
    waves = np.column_stack([np.cos(omega * log.time), -np.sin(omega * log.time)])
    fits = np.linalg.lstsq(waves, np.column_stack([output, reference]))[0]
    return complex(*fits[:, 0]) / complex(*fits[:, 1])


def charging(V: float, V_0: float, R: float, C: float, t: float) -> dict[str, float]:
    """Step Kirchhoff's laws in time, and read the capacitor's voltage. Then empty it through the resistor.

    Its energy is all the heat that this gives. The time constant is the area under a decay from 1 V.
    """
    V_C = float(_rc(V, R, C).after(t, C=V_0).voltage["C"][0])
    shorted = _rc(0, R, C)
    log = shorted.decay(C=1)
    return {"V_C": V_C, "t_C": _area(log, log.voltage["C"]), "E_C": _heat(shorted.decay(C=V_C))}


def rising_current(V: float, i_0: float, R: float, L: float, t: float) -> dict[str, float]:
    """Step Kirchhoff's laws in time, and read the inductor's current. Then let it run down through the resistor.

    Its energy is all the heat that this gives. The time constant is the area under a decay from 1 A.
    """
    i = float(_rl(V, R, L).after(t, L=i_0).current["L"][0])
    shorted = _rl(0, R, L)
    log = shorted.decay(L=1)
    return {"i": i, "t_L": _area(log, log.current["L"]), "E_L": _heat(shorted.decay(L=i))}


def impedance(R: float, L: float, C: float, omega: float) -> dict[str, complex]:
    """Drive the circuit with a cosine, in time, until it has settled. Fit sines to its voltage and its current."""
    log = _rlc(R, L, C).cycle(omega)
    return {"Z": _ratio(log, omega, log.voltage["supply"], log.current["R"])}


def resonance(R: float, L: float, C: float) -> dict[str, float]:
    """Drive the circuit in time, and raise the frequency, by bisection, until the current no longer leads.

    The quality factor is how many times the capacitor's swing then exceeds the source's.
    """
    circuit = _rlc(R, L, C)

    def leads(omega: float) -> bool:
        log = circuit.cycle(omega)
        return _ratio(log, omega, log.current["R"], log.voltage["supply"]).imag > 0

    omega = rig.boundary(leads, start=500)
    return {"omega_0": omega, "Q": abs(_passed(circuit, omega))}


def _passed(circuit: Circuit, omega: float) -> complex:
    log = circuit.cycle(omega)
    return _ratio(log, omega, log.voltage["C"], log.voltage["supply"])


def low_pass(R: float, C: float, f: float) -> dict[str, complex]:
    """Drive a resistor and a capacitor with a cosine, in time, until they have settled. Fit sines to input and output.

    Find the cutoff by bisection, as the frequency at which the output's mean square is half the input's.
    """
    circuit = _rc(1, R, C)
    H = _passed(circuit, math.tau * f)
    f_c = rig.boundary(lambda trial: abs(_passed(circuit, math.tau * trial)) ** 2 > 0.5, start=4)
    return {"H": H, "G": 20 * math.log10(abs(H)), "phi": cmath.phase(H), "f_c": f_c}


def held_sample(x: float, y_prev: float, h: float, C: float) -> dict[str, float]:
    """Hold the sample on the input of a 10 kΩ RC filter for one step, and read the output, by Kirchhoff's laws.

    The weight is how far an empty filter rises towards 1 V in a step. The time constant is the area under its decay.
    """
    log = _rc(0, 1e4, C).decay(C=1)
    return {"y": _held(x, y_prev, h, C), "alpha": _held(1, 0, h, C), "t_f": _area(log, log.voltage["C"])}


def _held(x: float, y_prev: float, h: float, C: float) -> float:
    return float(_rc(x, 1e4, C).after(h, C=y_prev).voltage["C"][0])


def traces_of_noise(s_x: float, h: float, C: float) -> dict[str, float]:
    """Hold one sample of the size of the noise on a 10 kΩ RC filter for a step, and follow its trace to the end.

    The output holds such a trace of every past sample. Those are independent, so their squares add.
    """
    shorted, traces = _rc(0, 1e4, C), [_held(s_x, 0, h, C)]
    while traces[-1] > 1e-7 * traces[0]:
        traces.append(float(shorted.after(h, C=traces[-1]).voltage["C"][0]))
    return {"alpha": _held(1, 0, h, C), "s_y": math.hypot(*traces)}
