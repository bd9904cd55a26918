"""Evidence for the DC motor, from MuJoCo's `dcmotor`: running free, locked, and on a dynamometer."""

from __future__ import annotations

import math
from collections.abc import Callable

import mujoco
import numpy as np

import rig
from formulasheet import guarded

HELD = 1e20  # kg m²: no motor changes the speed of such a rotor
FINE = 50  # steps in a time constant


def build(
    R: float,
    k_t: float,
    *,
    L: float = 0.0,
    I: float = HELD,
    friction: float = 0.0,
    step: float = 1e-3,
    integrator: str = "Euler",
    more: str = "",
) -> mujoco.MjModel:
    """A motor on a rotor of inertia I. With an inductance, `act` is its current. `more` holds attributes."""
    rotor = f"""<body><joint name="shaft" frictionloss="{friction}"/>
        <inertial pos="0 0 0" mass="1" diaginertia="{I} {I} {I}"/></body>"""
    motor = f"""<actuator>
        <dcmotor joint="shaft" resistance="{R}" motorconst="{k_t}" inductance="{L}" {more}/></actuator>"""
    model = rig.build(rotor, step=step, integrator=integrator, more=motor)
    model.opt.tolerance = 0  # By default the solver of dry friction stops short once little changes.
    return model


def drive(model: mujoco.MjModel, data: mujoco.MjData, control: float, steps: int) -> mujoco.MjData:
    """Hold the motor's input for some steps, or for none, and bring all of `data` up to date."""
    data.ctrl[0] = control
    with guarded(data):
        if steps:
            mujoco.mj_step(model, data, nstep=steps)
        mujoco.mj_forward(model, data)
    return data


def peak(height: Callable[[float], float], start: float) -> float:
    """Where a curve that rises at `start` stops rising."""
    return rig.boundary(lambda x: height(x * (1 + 1e-5)) > height(x * (1 - 1e-5)), start)


class Dynamometer:
    """It holds the shaft at any speed, and waits a thousand electrical time constants before it reads."""

    def __init__(self, R: float, k_t: float, friction: float = 0.0) -> None:
        self._model = build(R, k_t, L=1e-6 * R, friction=friction)
        self._data = mujoco.MjData(self._model)

    def read(self, V: float, speed: float) -> tuple[float, float]:
        """The current, and the torque at the shaft."""
        self._data.qvel[0] = speed
        data = drive(self._model, self._data, V, 1)
        return float(data.act[0]), float(data.qfrc_actuator[0] + data.qfrc_constraint[0])


def _settled(V: float, R: float, k_t: float, load: float = 0.0, friction: float = 0.0) -> mujoco.MjData:
    """The motor after 0.8 s. Its rotor and inductance set only how soon it settles: by e⁻⁴⁰ in that time."""
    model = build(R, k_t, L=0.004 * R, I=0.02 * k_t**2 / R, friction=friction, step=0.002)
    data = mujoco.MjData(model)
    data.qfrc_applied[0] = -load
    return drive(model, data, V, 400)


def _locked_torque(V: float, R: float, k_t: float) -> float:
    model = build(R, k_t)
    return float(drive(model, mujoco.MjData(model), V, 0).qfrc_actuator[0])


def instant(V: float, R: float, L: float, k_t: float, i: float, omega: float) -> dict[str, float]:
    """Give MuJoCo's motor the voltage, current and speed, and read its torque and its current's rate.

    MuJoCo gives the torque as it will be a step later, so the step is only 1e-12 of L/R.
    """
    model = build(R, k_t, L=L, step=1e-12 * L / R)
    data = mujoco.MjData(model)
    data.act[0], data.qvel[0] = i, omega
    drive(model, data, V, 0)
    return {"i_dot": float(data.act_dot[0]), "tau": float(data.qfrc_actuator[0])}


def under_load(V: float, R: float, k_t: float, load: float) -> dict[str, float]:
    """Run a motor without friction against a steady torque, and read the speed at which it settles.

    The torque is the share `load` of what the locked rotor gives.
    """
    tau = load * _locked_torque(V, R, k_t)
    return {"tau": tau, "omega": float(_settled(V, R, k_t, load=tau).qvel[0])}


def two_ends(V: float, R: float, k_t: float, drag: float) -> dict[str, float]:
    """Lock the rotor and read its torque.

    Then let it run against dry friction of the share `drag` of that, and read its speed and current.
    """
    stall = _locked_torque(V, R, k_t)
    free = _settled(V, R, k_t, friction=drag * stall)
    return {"tau_s": stall, "omega_0": float(free.qvel[0]), "i_0": float(free.act[0])}


def constants(R: float, k_t: float, V: float, load: float) -> dict[str, float]:
    """Measure the speed constant as the speed of a free run at 1 V.

    Measure the motor constant as the torque of a locked rotor, with the voltage raised until it draws 1 W.
    Then run the motor at V against the share `load` of its locked torque. Its loss is the power that goes in
    and does not reach the load.
    """
    bench = Dynamometer(R, k_t)
    for_a_watt = rig.boundary(lambda volts: volts * bench.read(volts, 0)[0] < 1, start=0.1)
    tau = load * _locked_torque(V, R, k_t)
    loaded = _settled(V, R, k_t, load=tau)
    return {
        "K_v": float(_settled(1, R, k_t).qvel[0]),
        "K_m": bench.read(for_a_watt, 0)[1],
        "tau": tau,
        "P_loss": float(V * loaded.act[0] - tau * loaded.qvel[0]),
    }


def working_point(V: float, R: float, k_t: float, load: float, drag: float) -> dict[str, float]:
    """Run a motor against a steady load and dry friction, and read its current and speed once they settle.

    The two torques are the shares `load` and `drag` of what the locked rotor gives.
    """
    stall = _locked_torque(V, R, k_t)
    data = _settled(V, R, k_t, load=load * stall, friction=drag * stall)
    return {
        "tau_L": load * stall,
        "tau_f": drag * stall,
        "i": float(data.act[0]),
        "omega": float(data.qvel[0]),
    }


def best_points(V: float, R: float, k_t: float, drag: float) -> dict[str, float]:
    """Read the stall current and torque of a motor. Then give it dry friction, the share `drag` of that torque.

    Hold it at one speed after another, and search for the most power at the shaft, for the best ratio of that
    to the power drawn, and for the speed at which no torque is left.
    """
    stall_current, stall_torque = Dynamometer(R, k_t).read(V, 0)
    bench = Dynamometer(R, k_t, drag * stall_torque)

    def power(speed: float) -> float:
        return max(bench.read(V, speed)[1], 0) * speed

    def efficiency(speed: float) -> float:
        return power(speed) / (V * bench.read(V, speed)[0])

    free_speed = rig.boundary(lambda speed: power(speed) > 0, start=0.1)
    return {
        "P_max": power(peak(power, start=0.1)),
        "eta_max": efficiency(peak(efficiency, start=0.1)),
        "omega_0": free_speed,
        "i_0": bench.read(V, free_speed)[0],
        "tau_s": stall_torque,
        "i_s": stall_current,
        "tau_f": drag * stall_torque,
    }


def _step_response(
    model: mujoco.MjModel, V: float, read: Callable[[mujoco.MjData], float]
) -> tuple[rig.Array, rig.Array, float, float]:
    """The times and readings of the first steps, the final reading, and when all but 1/e of it was reached."""
    data = mujoco.MjData(model)
    readings = np.array([0.0] + [read(drive(model, data, V, 1)) for _ in range(3 * FINE)])
    times = np.arange(len(readings)) * model.opt.timestep
    model.opt.timestep *= FINE / 2
    final = read(drive(model, data, V, 80))
    (crossing,) = rig.Swing(times, readings, readings).crossings(final * (1 - 1 / math.e))
    return times, readings, final, float(crossing)


def current_rise(R: float, L: float, k_t: float) -> dict[str, float]:
    """Lock the rotor, switch on 12 V, and time the current until it lacks only 1/e of its final value."""
    model = build(R, k_t, L=L, step=L / R / FINE)  # The step sets only the error of the timing.
    return {"t_e": _step_response(model, 12, lambda data: float(data.act[0]))[3]}


def run_up(V: float, R: float, k_t: float, I: float) -> dict[str, float | rig.Array]:
    """Switch on a motor without inductance, and log its speed until that settles.

    The time constant is the time at which the speed lacks only 1/e of its final value.
    """
    model = build(
        R, k_t, I=I, step=R * I / k_t**2 / FINE, integrator="RK4"
    )  # The step sets only RK4's error.
    times, speeds, final, crossing = _step_response(model, V, lambda data: float(data.qvel[0]))
    return {"t_m": crossing, "omega_0": final, "t": times[10::35], "omega": speeds[10::35]}


def run_up_with_inductance(R: float, L: float, k_t: float, I: float, t: float) -> dict[str, float]:
    """Switch 12 V onto a motor with inductance, and read its speed after the time t, in 2,000 steps."""
    model = build(R, k_t, L=L, I=I, step=t / 2000)
    speed = drive(model, mujoco.MjData(model), 12, 2000).qvel[0]
    return {"omega": float(speed), "omega_0": float(_settled(12, R, k_t).qvel[0])}


def _switched(V: float, D: float, f: float, R: float, L: float, speed: float, steps: int) -> rig.Array:
    """The current through the on time and through the off time, as two rows, once the cycles repeat."""
    model = build(R, 0.02, L=L)
    data = mujoco.MjData(model)
    data.qvel[0] = speed

    def cycle(current: float) -> rig.Array:
        data.act[0] = current
        rows = []
        for volts, share in ((V, D), (0.0, 1 - D)):
            model.opt.timestep = share / f / steps
            rows.append([float(data.act[0])] + [drive(model, data, volts, 1).act[0] for _ in range(steps)])
        return np.array(rows)

    # The current at a cycle's end is linear in that at its start, so two trials find the one that repeats.
    from_zero, from_one = cycle(0)[-1, -1], cycle(1)[-1, -1]
    return cycle(from_zero / (1 - from_one + from_zero))


def ripple(V: float, D: float, f: float, R: float, L: float, speed: float) -> dict[str, float]:
    """Switch a turning motor between the supply and a short circuit, and find the cycle that repeats.

    The ripple is its highest current less its lowest.
    """
    return {"Delta_i": float(np.ptp(_switched(V, D, f, R, L, speed, steps=2)))}


def equal_voltage(V: float, D: float, f: float, R: float, L: float, speed: float) -> dict[str, float]:
    """Switch a turning motor between the supply and a short circuit, and average its current by Simpson's rule.

    Then search for the steady voltage that drives the same current at the same speed.
    """
    steps = 20
    weights = np.array([1, *[4, 2] * (steps // 2 - 1), 4, 1])
    on, off = _switched(V, D, f, R, L, speed, steps) @ weights / weights.sum()
    current = np.average([on, off], weights=[D, 1 - D])
    bench = Dynamometer(R, 0.02)
    return {"V_mean": rig.boundary(lambda volts: bench.read(volts, speed)[0] < current, start=0.01)}
