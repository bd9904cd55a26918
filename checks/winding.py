"""Evidence for a resistor's heat and an inductor's current, from the winding of MuJoCo's DC motor."""

from __future__ import annotations

import mujoco

import rig
from formulasheet import guarded

CONSTANT = 0.037  # N m/A


def _winding(R: float, L: float, step: float) -> mujoco.MjModel:
    """The rotor is so heavy that it keeps its speed."""
    rotor = '<body><joint name="shaft"/><inertial pos="0 0 0" mass="1" diaginertia="1e14 1e14 1e14"/></body>'
    motor = f'<dcmotor joint="shaft" resistance="{R}" motorconst="{CONSTANT}" inductance="{L} 0"/>'
    return rig.build(rotor, step=step, integrator="Euler", more=f"<actuator>{motor}</actuator>")


def _run(model: mujoco.MjModel, speed: float, volts: float, amperes: float) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qvel[0], data.ctrl[0], data.act[0] = speed, volts, amperes
    with guarded(data):
        mujoco.mj_step(model, data, nstep=50)
    return data


def braking(R_L: float, speed: float) -> dict[str, float]:
    """Turn a shorted motor in MuJoCo at a steady speed. All the shaft's power, torque times speed, ends in its resistance.

    Read the settled current. The voltage that drives it is found as that which, applied against it, stops it.
    """
    model = _winding(R_L, 1e-6, step=1e-3)
    shorted, opposed = _run(model, speed, 0, 0), _run(model, speed, 10, 0)
    return {
        "P": -float(shorted.qfrc_actuator[0]) * speed,
        "i": -float(shorted.act[0]),
        "V": 10 * float(shorted.act[0] / (shorted.act[0] - opposed.act[0])),
    }


def locked_rotor(V: float, i_0: float, R: float, L: float, t: float) -> dict[str, float]:
    """Apply the voltage to a motor in MuJoCo whose rotor cannot turn, and read its current after 50 steps."""
    return {"i": float(_run(_winding(R, L, step=t / 50), 0, V, i_0).act[0])}
