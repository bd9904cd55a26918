"""Evidence for motors from their wires and magnets: the force on a current, and the flux through a coil."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

import rig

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


def one_coil(R: float, L: float, i: float, i_dot: float, omega: float, field: float) -> dict[str, float]:
    """Turn a magnet past one coil, near the angle at which a commutator keeps it.

    The torque is that of the Lorentz forces on the wires, and the torque constant is the torque at 1 A.
    The voltage is the resistor's, plus the rate of change of all the flux through the coil, its own and the
    magnet's, differenced over 20 ns. So the voltage never meets the torque constant.
    """
    machine, angle, moment = Machine(field, pairs=1), -1.4, 1e-8
    first = np.array([1.0, 0.0, 0.0])

    def linked(time: float) -> float:
        return L * (i + i_dot * time) + float(machine.flux(angle + omega * time)[0])

    return {
        "k_t": machine.torque(first, angle),
        "tau": machine.torque(i * first, angle),
        "V": R * i + (linked(moment) - linked(-moment)) / (2 * moment),
    }


def flux_rise(R: float, L: float) -> dict[str, float]:
    """Put 12 V on a coil. Its flux grows by what Ohm's law leaves of that voltage, and carries a current.

    Step the flux by RK4 until it settles, and time it until it lacks only 1/e of its final value.
    """
    step = L / R / 50  # It sets only RK4's error.

    def rate(flux: float) -> float:
        return 12 - R * (flux / L)

    log = [0.0]
    for _ in range(2000):
        first = rate(log[-1])
        second = rate(log[-1] + step / 2 * first)
        third = rate(log[-1] + step / 2 * second)
        log.append(log[-1] + step / 6 * (first + 2 * second + 2 * third + rate(log[-1] + step * third)))
    times, fluxes = np.linspace(0, 2000 * step, len(log), dtype=np.float64), np.array(log)
    (crossing,) = rig.Swing(times, fluxes, fluxes).crossings(log[-1] * (1 - 1 / math.e))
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
    """Turn the rotor steadily, and time the flux through a winding from its peak to zero: a quarter of a cycle."""
    machine = Machine(0.5, p)
    quarter = rig.boundary(lambda time: machine.flux(omega * time)[0] > 0, start=1e-6)
    return {"omega_e": math.tau / (4 * quarter)}
