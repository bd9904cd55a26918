"""Evidence for motors from their wires and magnets: the force on a current, and the flux through a coil."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

import rig
from nodal import Circuit, inductor, resistor, source

RADIUS, LENGTH, TURNS = 0.012, 0.03, 40  # m, m, and turns in each coil
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


@dataclass(frozen=True)
class Machine:
    """A rotor whose radial field is a sine wave round the air gap, inside three fixed windings.

    Each winding has one coil for each pair of poles, a pole wide, and lies two thirds of a pole on from the last.
    At the angle 0, a north pole faces the first winding's coils.
    """

    field: float
    pairs: int

    def flux(self, angle: float) -> rig.Array:
        """What each winding links: the field, summed over the area of its turns."""
        places = self._centres()[..., np.newaxis] + _NODES * self._pole() / 2
        mean_field = self._radial_field(places, angle) @ _WEIGHTS / 2
        return np.asarray(TURNS * LENGTH * RADIUS * self._pole() * mean_field.sum(axis=1))

    def torque(self, currents: rig.Array, angle: float) -> float:
        """On the rotor: the reaction to the Lorentz forces on both sides of every coil."""
        total = 0.0
        for side in (1, -1):
            places = self._centres() + side * self._pole() / 2
            outward = np.stack([np.cos(places), np.sin(places), np.zeros_like(places)], axis=-1)
            wires = side * TURNS * LENGTH * currents[:, np.newaxis, np.newaxis] * np.array([0, 0, 1])
            forces = np.cross(wires, self._radial_field(places, angle)[..., np.newaxis] * outward)
            total -= np.cross(RADIUS * outward, forces)[..., 2].sum()
        return float(total)

    def _pole(self) -> float:
        return math.pi / self.pairs

    def _centres(self) -> rig.Array:
        return np.asarray(self._pole() * np.add.outer(np.arange(3) * 2 / 3, np.arange(self.pairs) * 2))

    def _radial_field(self, places: rig.Array, angle: float) -> rig.Array:
        return np.asarray(self.field * np.cos(self.pairs * (places - angle)))


def _winding(V: float, R: float, L: float, induced: float) -> Circuit:
    return Circuit(
        supply=source("in", V), R=resistor("in", "a", R), L=inductor("a", "b", L), magnet=source("b", induced)
    )


def one_coil(V: float, R: float, L: float, start: float, omega: float, field: float) -> dict[str, float]:
    """Turn a magnet past one coil, near the angle at which a commutator keeps it.

    The torque is that of the Lorentz forces on the wires, and the torque constant is the torque at 1 A.
    The induced voltage is the rate of change of the magnet's flux through the coil, differenced over 20 ns, so it
    never meets the torque constant. Wire it into the coil's circuit, step Kirchhoff's laws on from the current
    `start`, and difference the current.
    """
    machine, angle, moment = Machine(field, pairs=1), -1.4, 1e-8
    first = np.array([1.0, 0.0, 0.0])
    before, after = (float(machine.flux(angle + omega * time)[0]) for time in (-moment, moment))
    circuit, step = (
        _winding(V, R, L, (after - before) / (2 * moment)),
        1e-5 * L / R,
    )  # It sets only the error.
    i, later = (float(circuit.after(steps * step, L=start).current["L"][0]) for steps in (1, 2))
    return {
        "k_t": machine.torque(first, angle),
        "tau": machine.torque(i * first, angle),
        "i": i,
        "i_dot": (later - start) / (2 * step),
    }


def current_rise(R: float, L: float) -> dict[str, float]:
    """Put 12 V on a coil, and step Kirchhoff's laws until it settles.

    Time the current until it lacks only 1/e of its final value.
    """
    log = _winding(12, R, L, induced=0).decay()
    current = log.current["L"]
    (crossing,) = rig.Swing(log.time, current, current).crossings(current[-1] * (1 - 1 / math.e))
    return {"t_e": float(crossing)}


def three_phases(
    p: int, theta_e: float, field: float, rng: np.random.Generator
) -> dict[str, float | rig.Array]:
    """Draw three currents, send them through three windings, and add up the Lorentz forces on all the wires.

    Measure the flux linkage with a pole facing the first winding. Then split the currents, by solving three linear
    equations, into a part common to all, a part that follows the windings' fluxes, and a part that follows
    those fluxes as they will be half a pole later. The amplitude of the last is the q current.
    """
    machine, currents = Machine(field, p), rng.uniform(-10, 10, 3)
    angle, most = theta_e / p, float(machine.flux(0)[0])
    patterns = [np.ones(3), machine.flux(angle) / most, machine.flux(angle + math.pi / p / 2) / most]
    return {
        "i": currents,
        "i_q": float(np.linalg.solve(np.column_stack(patterns), currents)[2]),
        "lambda": most,
        "tau": machine.torque(currents, angle),
    }


def electrical_speed(p: int, omega: float) -> dict[str, float]:
    """Set magnetic poles round a rotor, north and south by turns, and add up their fields at a probe beside it.

    Turn the rotor steadily, and time the radial field from its peak to zero: a quarter of a cycle.
    """
    places, strengths = np.linspace(0, math.tau, 2 * p, endpoint=False), np.tile([1, -1], p)

    def field(time: float) -> float:
        ways = 1.1 * RADIUS - RADIUS * np.exp(1j * (places + omega * time))
        return float(strengths @ (ways.real / np.abs(ways) ** 3))

    quarter = rig.boundary(lambda time: field(time) > 0, start=1e-6)
    return {"omega_e": math.tau / (4 * quarter)}
