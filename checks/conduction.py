"""Evidence for Ohm's law and a resistor's heat, from Drude's model: charges that fly freely between collisions."""

from __future__ import annotations

import numpy as np

import rig

MASS, CHARGE, LENGTH = 10.0, 1.0, 1.0  # kg, C and m. The laws do not depend on the carriers' size.
FREE_TIME, THERMAL_SPEED = 0.1, 0.1  # s and m/s


def _flow(volts: float, carriers: float) -> tuple[float, float]:
    """The current, and the power that the collisions take, averaged over exponentially spread times of flight."""
    model = rig.spring(MASS, 0)
    travel = gain = duration = 0.0
    for time, weight in zip(*np.polynomial.laguerre.laggauss(3), strict=True):
        model.opt.timestep = time * FREE_TIME / 4
        for start in (THERMAL_SPEED, -THERMAL_SPEED):
            flight = rig.run(model, 0, steps=4, speed=start, force=CHARGE * volts / LENGTH)
            travel += weight * flight.angle[-1]
            gain += weight * MASS * (flight.speed[-1] ** 2 - start**2) / 2
            duration += weight * flight.time[-1]
    return carriers * CHARGE * travel / duration / LENGTH, carriers * gain / duration


def drifting_charges(volts: float, carriers: float) -> list[dict[str, float]]:
    """Let charges fly along a wire in MuJoCo, pushed by the voltage's field. A collision sends them off either way.

    The current is the charge that their drift carries, and the heat is the kinetic energy that they lose in
    collisions. The resistance is measured once, at 1 V. Then apply the voltage each way round.
    """
    R_L = 1 / _flow(1, carriers)[0]
    flows = {V: _flow(V, carriers) for V in (volts, -volts)}
    return [{"V": V, "R_L": R_L, "i": current, "P": heat} for V, (current, heat) in flows.items()]
