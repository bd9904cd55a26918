"""Evidence for the heating of a motor's winding."""

from __future__ import annotations

import mujoco
import numpy as np

import motor
import rig

K_T = 0.02  # N m/A. The motor's torque, over this, is its current.
ZERO_CELSIUS = 273.15
DEBYE = 343.0  # K, of copper


def _heated(R: float, R_th: float, C_th: float, alpha_R: float = 0.0, T_0: float = 293.15) -> mujoco.MjModel:
    """A locked motor in air at T_0, whose `act` is its rise in temperature. The step sets only RK4's error."""
    celsius = T_0 - ZERO_CELSIUS
    thermal = f'thermal="{R_th} {C_th} 0 {alpha_R} {celsius} {celsius}"'
    return motor.build(R, K_T, step=R_th * C_th / motor.FINE, integrator="RK4", more=thermal)


def _current(data: mujoco.MjData) -> float:
    return float(data.qfrc_actuator[0]) / K_T


def warming(R: float, R_th: float, C_th: float, volts: float) -> dict[str, float | rig.Array]:
    """Lock a motor whose resistance does not change, switch it on, and log its current and its temperature."""
    model = _heated(R, R_th, C_th)
    data = mujoco.MjData(model)
    log = np.array(
        [(motor.drive(model, data, volts, steps).act[0], data.time) for steps in (10, 30, 60, 100)]
    )
    return {"i": _current(data), "Delta_T": log[:, 0], "t": log[:, 1]}


def at_its_limit(R_0: float, R_th: float, alpha_R: float, volts: float) -> dict[str, float]:
    """Lock a motor whose resistance grows as it warms, and leave it switched on until its temperature settles.

    Take the rise that it reaches as the limit, and read the current that holds it there.
    Its hot resistance is the voltage over that current.
    """
    model = _heated(R_0, R_th, 30, alpha_R)
    model.opt.timestep *= motor.FINE / 4
    data = motor.drive(model, mujoco.MjData(model), volts, 160)
    return {"Delta_T_max": float(data.act[0]), "i_max": _current(data), "R": volts / _current(data)}


def hot_resistance(R_0: float, alpha_R: float, T: float, T_0: float) -> dict[str, float]:
    """Set the temperature of MuJoCo's winding, lock the rotor, and read the current that 1 V drives."""
    model = _heated(R_0, 10, 30, alpha_R, T_0)
    data = mujoco.MjData(model)
    data.act[0] = T - T_0
    return {"R": 1 / _current(motor.drive(model, data, 1, 0))}


def lattice_resistance(R_0: float, T: float, T_0: float) -> dict[str, float]:
    """Integrate the Bloch-Grüneisen law, for electrons scattered by the vibrations of copper's lattice.

    Scale it to the resistance R_0 at T_0, and take the temperature coefficient from its slope there.
    """
    nodes, weights = np.polynomial.legendre.leggauss(16)

    def scattering(kelvin: float) -> float:
        top = DEBYE / kelvin
        x = top * (nodes + 1) / 2
        return float(weights @ (x**5 / np.sinh(x / 2) ** 2)) / top**4

    cold = scattering(T_0)
    return {
        "R": R_0 * scattering(T) / cold,
        "alpha_R": (scattering(T_0 + 0.5) - scattering(T_0 - 0.5)) / cold,
    }


def equal_heating(
    stages: float, size: float, pace: float, rng: np.random.Generator
) -> dict[str, float | rig.Array]:
    """Draw a cycle of torques up to `size` and durations up to `pace`.

    Have an insulated motor deliver it to a flywheel.
    Then search for the steady torque that leaves the winding as warm after the same time.
    """
    torques, durations = rng.uniform(-size, size, round(stages)), pace * rng.uniform(0.05, 1, round(stages))
    model = motor.build(2.4, K_T, I=1e-3, more='input="ff" thermal="1e15 30 0 0 20 20"')
    data = mujoco.MjData(model)

    def warmth(cycle: rig.Array) -> float:
        mujoco.mj_resetData(model, data)
        for torque, duration in zip(cycle, durations, strict=True):
            model.opt.timestep = duration
            motor.drive(model, data, torque, 1)
        return float(data.act[0])

    goal = warmth(torques)
    steady = rig.boundary(lambda torque: warmth(np.full_like(torques, torque)) < goal, start=1e-6)
    return {"tau": torques, "t": durations, "tau_rms": steady}
