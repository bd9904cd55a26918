"""A solver for linear circuits that knows only Kirchhoff's laws and the law of each element.

Node "0" is ground. An element's voltage is that of its first node over its second, and its current flows through it
in that direction. In time, nothing is assumed of the answer's form: there is no exponential and no impedance here.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

PHASE = 2e-3  # The fastest rate times a step. For each radian, RK4 errs by 1e-13 and rounding by 5e-14.
LIFETIMES = 32  # A transient is then down to 1e-14.


@dataclass(frozen=True)
class Element:
    """`value` is in ohms, farads, henries or volts; an amplifier's is its gain on the voltage between its `inputs`."""

    kind: Literal["resistor", "capacitor", "inductor", "source", "amplifier"]
    first: str
    second: str
    value: float
    inputs: tuple[str, str] = ("0", "0")


@dataclass(frozen=True)
class Readings:
    """Each element's voltage and current, at each time."""

    time: Array
    voltage: dict[str, Array]
    current: dict[str, Array]


class Circuit:
    """Elements by name. The state is the capacitors' voltages and the inductors' currents, then the sources' wave."""

    def __init__(self, **elements: Element) -> None:
        self._names = list(elements)
        parts = list(elements.values())
        nodes = sorted({node for part in parts for node in (part.first, part.second)} - {"0"})
        stores = [row for row, part in enumerate(parts) if part.kind in ("capacitor", "inductor")]
        self._stores = [self._names[row] for row in stores]

        # The unknowns are the nodes' potentials, which builds in the voltage law, and the elements' currents.
        unknowns = np.eye(len(nodes) + len(parts))
        potential = {"0": np.zeros(len(unknowns))} | dict(zip(nodes, unknowns, strict=False))
        voltages = np.array([potential[part.first] - potential[part.second] for part in parts])
        currents = unknowns[len(nodes) :]
        laws, given = voltages.copy(), np.zeros((len(unknowns), len(stores) + 2))
        for row, part in enumerate(parts):
            if part.kind == "resistor":
                laws[row] -= part.value * currents[row]
            elif part.kind == "amplifier":
                laws[row] -= part.value * (potential[part.inputs[0]] - potential[part.inputs[1]])
            elif part.kind == "source":
                given[row, -2] = part.value
            else:
                laws[row] = voltages[row] if part.kind == "capacitor" else currents[row]
                given[row, stores.index(row)] = 1
        current_law = voltages[:, : len(nodes)].T @ currents
        system = np.vstack([laws, current_law])
        solved = np.linalg.solve(system, given)
        solved += np.linalg.solve(system, given - system @ solved)  # Ohms and gains differ by many decades.
        self._voltages, self._currents = voltages @ solved, currents @ solved

        self._rates = np.zeros((len(stores) + 2, len(stores) + 2))
        for place, row in enumerate(stores):
            cause = self._currents if parts[row].kind == "capacitor" else self._voltages
            self._rates[place] = cause[row] / parts[row].value
        self._poles = np.linalg.eigvals(self._rates[:-2, :-2])

    def voltage(self, name: str) -> float:
        """Across an element, while nothing is stored: in a circuit of resistors, always."""
        return float(self._voltages[self._names.index(name), -2])

    def current(self, name: str) -> float:
        """Through an element, while nothing is stored."""
        return float(self._currents[self._names.index(name), -2])

    def after(self, time: float, **stored: float) -> Readings:
        """Start with these voltages on capacitors and currents in inductors, and hold the sources steady."""
        return self._read(self._advance(time, 0) @ self._start(stored), time, 0, samples=1)

    def decay(self, **stored: float) -> Readings:
        """The same, at 4,096 even times from the start until the transient has died out."""
        return self._read(self._start(stored), self._settling() / 4096, 0, samples=4096)

    def cycle(self, omega: float) -> Readings:
        """Let every source swing as a cosine, wait until the transient has died out, and sample one cycle."""
        settled = self._advance(self._settling(), omega) @ self._start({})
        return self._read(settled, math.tau / omega / 8, omega, samples=8)

    def _start(self, stored: dict[str, float]) -> Array:
        state = np.zeros(len(self._rates))
        state[-2] = 1
        for name, value in stored.items():
            state[self._stores.index(name)] = value
        return state

    def _settling(self) -> float:
        return LIFETIMES / float(np.min(-self._poles.real))

    def _advance(self, time: float, omega: float) -> Array:
        """The matrix that takes the state through this time, in steps of RK4."""
        rates = self._rates.copy()
        rates[-2:, -2:] = [[0, -omega], [omega, 0]]
        steps = math.ceil(time * max(omega, *np.abs(self._poles)) / PHASE) or 1
        change, one = rates * time / steps, np.eye(len(rates))
        step = one + change @ (one + change @ (one + change @ (one + change / 4) / 3) / 2)
        return np.linalg.matrix_power(step, steps)

    def _read(self, state: Array, interval: float, omega: float, samples: int) -> Readings:
        states, leap = state[:, np.newaxis], self._advance(interval, omega)
        while states.shape[1] < samples:
            states, leap = np.hstack([states, leap @ states]), leap @ leap
        voltage, current = (
            dict(zip(self._names, rows @ states, strict=True)) for rows in (self._voltages, self._currents)
        )
        return Readings(interval * np.arange(samples, dtype=np.float64), voltage, current)


def resistor(first: str, second: str, ohms: float) -> Element:
    return Element("resistor", first, second, ohms)


def capacitor(first: str, second: str, farads: float) -> Element:
    return Element("capacitor", first, second, farads)


def inductor(first: str, second: str, henries: float) -> Element:
    return Element("inductor", first, second, henries)


def source(node: str, volts: float) -> Element:
    return Element("source", node, "0", volts)


def amplifier(plus: str, minus: str, output: str, gain: float) -> Element:
    return Element("amplifier", output, "0", gain, (plus, minus))
