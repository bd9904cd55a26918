"""Evidence for a resistor's heat and an inductor's current, from the winding of MuJoCo's DC motor."""

from __future__ import annotations

import mujoco

import motor

CONSTANT = 0.037  # N m/A


def braking(R_L: float, speed: float) -> dict[str, float]:
    """Turn a shorted motor in MuJoCo at a steady speed. The shaft's power, torque times speed, all ends as heat.

    Read the settled current. The voltage that drives it is found as that which, applied against it, stops it.
    """
    bench = motor.Dynamometer(R_L, CONSTANT)
    shorted, torque = bench.read(0, speed)
    opposed, _ = bench.read(10, speed)
    return {"P": -torque * speed, "i": -shorted, "V": 10 * shorted / (shorted - opposed)}


def locked_rotor(V: float, i_0: float, R: float, L: float, t: float) -> dict[str, float]:
    """Apply the voltage to a motor in MuJoCo whose rotor cannot turn, and read its current after 50 steps."""
    model = motor.build(R, CONSTANT, L=L, step=t / 50)
    data = mujoco.MjData(model)
    data.act[0] = i_0
    return {"i": float(motor.drive(model, data, V, 50).act[0])}
