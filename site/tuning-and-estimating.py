"""The reference pendulum under a PD loop and with two inertial sensors: every number and figure of that lesson."""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import mujoco
import numpy as np

import rig
from formulasheet import Curve, Plot, guarded

DAMPING = 1e-3  # N m s/rad
OVERSHOOT, PEAK_TIME, BAND = 0.05, 0.15, 0.02  # 1, s, 1
MOVE, SAG = math.radians(5), math.radians(0.5)
TICK = 5e-3  # s
LATE_TICKS = 1.5  # one to compute the torque, and half for holding it
FINE = 1e-4  # s: a step so short that the simulated controller is as good as continuous
LEVEL = math.pi / 2

SWING, BIAS = math.radians(10), math.radians(0.5)  # rad, rad/s
MOUNT = 0.05  # m from the pivot
LOG = 60  # s

Values = dict[str, Any]


def example(sheet: Any) -> Values:
    model = rig.reference(b=DAMPING, step=FINE)
    I, k = rig.inertia(model), rig.stiffness(model)
    values = givens(I, k) | gains(sheet, I)
    values |= weight(sheet, I, k, values)
    values |= margins(sheet, values)
    return values | trials(model, k, values) | estimation(sheet, model, I)


def givens(I: float, k: float) -> Values:
    angles = {"move": MOVE, "allowed_sag": SAG, "swing": SWING}
    times = {"peak_time": PEAK_TIME, "tick": TICK, "delay": LATE_TICKS * TICK, "log": LOG}
    return {
        **{name: (angle, "rad") for name, angle in angles.items()},
        **{name: (time, "s") for name, time in times.items()},
        "inertia": (I, "kg m^2"),
        "weight": (k, "N m"),
        "damping": (DAMPING, "N m s/rad"),
        "overshoot": OVERSHOOT,
        "band": BAND,
        "bias": (BIAS, "rad/s"),
        "mount": (MOUNT, "m"),
    }


def gains(sheet: Any, I: float) -> Values:
    response, tuning = sheet["F11.03"], sheet["F11.02"]
    zeta = response.solve("zeta", {"M_p": OVERSHOOT}, within=(0.01, 0.99))
    omega_n = response.solve("omega_n", {"t_p": PEAK_TIME, "zeta": zeta})
    loop = {"zeta": zeta, "omega_n": omega_n}
    k_p = tuning.solve("k_p", {"I": I, "omega_n": omega_n})
    k_d = tuning.solve("k_d", {"I": I, "b": DAMPING, **loop})
    still = f"{MOVE} + 0 * t"  # The error as a function of time, before the pendulum has moved.
    kick = sheet["F11.01"].solve("tau", {"k_p": k_p, "k_i": 0, "k_d": k_d, "e": still, "t": 0})
    return loop | {
        "k_p": k_p,
        "k_d": k_d,
        "settling": response.solve("t_env", {"epsilon": BAND, **loop}),
        "kick": kick,
        "own_damping": DAMPING / (DAMPING + k_d.si),
    }


def weight(sheet: Any, I: float, k: float, values: Values) -> Values:
    """The sag of the level pendulum, and what its cures take."""
    steady, k_p = sheet["F11.04"], values["k_p"]
    stiff = steady.solve("k_p", {"e_load": SAG, "tau_L": k})
    stiff_omega_n = sheet["F11.02"].solve("omega_n", {"k_p": stiff, "I": I})
    stiff_loop = {"zeta": values["zeta"], "omega_n": stiff_omega_n, "I": I, "b": DAMPING}
    limit = sheet["F11.06"].solve("k_i", {"k_p": k_p, "k_d": values["k_d"], "b": DAMPING, "I": I})
    return {
        "sag": steady.solve("e_load", {"tau_L": k, "k_p": k_p}),
        "stiff_k_p": stiff,
        "stiff_ratio": stiff.si / k_p.si,
        "stiff_omega_n": stiff_omega_n,
        "stiff_k_d": sheet["F11.02"].solve("k_d", stiff_loop),
        "k_i_limit": limit,
        "least_t_i": sheet["F11.01"].solve("t_i", {"k_p": k_p, "k_i": limit.si}),
    }


def margins(sheet: Any, values: Values) -> Values:
    formula, zeta, delay = sheet["F11.07"], values["zeta"], LATE_TICKS * TICK
    phase = formula.solve("phi_m", {"zeta": zeta})

    def margin(omega_n: Any) -> tuple[Any, Any, Any]:
        crossover = formula.solve("omega_c", {"omega_n": omega_n, "zeta": zeta})
        longest = formula.solve("t_max", {"phi_m": phase, "omega_c": crossover})
        return crossover, longest, formula.solve("phi_m", {"t_max": longest.si - delay, "omega_c": crossover})

    crossover, longest, left = margin(values["omega_n"])
    _, stiff_longest, stiff_left = margin(values["stiff_omega_n"])
    assert 0 < stiff_left.si < phase.si / 4, "the lesson says that the stiff loop is barely stable"
    return {
        "phase_margin": phase,
        "crossover": crossover,
        "delay_margin": longest,
        "phase_left": left,
        "stiff_delay_margin": stiff_longest,
        "stiff_phase_left": stiff_left,
    }


def lifted(model: mujoco.MjModel, values: Values, forward: float, delay: float, seconds: float) -> rig.Array:
    """The angle above level at each step, from rest just below it. The feedback arrives `delay` late."""
    k_p, k_d = values["k_p"].si, values["k_d"].si
    data, queue, angles = mujoco.MjData(model), deque([0.0] * round(delay / FINE)), []
    data.qpos[0] = LEVEL - MOVE
    with guarded(data):
        for _ in range(round(seconds / FINE)):
            angles.append(data.qpos[0] - LEVEL)
            queue.append(-k_p * angles[-1] - k_d * data.qvel[0])
            data.qfrc_applied[0] = forward + queue.popleft()
            mujoco.mj_step(model, data)
    return np.array(angles)


def settles(model: mujoco.MjModel, k: float, k_p: float, k_d: float, *, differenced: bool) -> bool:
    """Whether a small error dies away under a ticking controller, whose speed is read or is from two angles."""
    data, start, errors = mujoco.MjData(model), -1e-4, []
    data.qpos[0], data.qfrc_applied[0], last = LEVEL + start, k, start
    with guarded(data):
        for _ in range(100):
            angle = data.qpos[0] - LEVEL
            speed = (angle - last) / TICK if differenced else data.qvel[0]
            mujoco.mj_step(model, data, nstep=round(TICK / FINE))
            data.qfrc_applied[0], last = k - k_p * angle - k_d * speed, angle
            errors.append(abs(angle))
    return bool(max(errors[-20:]) < abs(start))


def trials(model: mujoco.MjModel, k: float, values: Values) -> Values:
    """The same loop on MuJoCo's pendulum, whose weight is not constant and whose bearing has its damping."""
    longest, doubt = values["delay_margin"].si, 0.03

    def growth(share: float) -> float:
        early, late = np.abs(lifted(model, values, k, share * longest, 1.5)).reshape(3, -1).max(axis=1)[1:]
        return float(late / early)

    assert growth(1 - doubt) < 1 < growth(1 + doubt), "the simulated loop must fail at the delay margin"
    ours, stiff = ((values[f"{loop}k_p"].si, values[f"{loop}k_d"].si) for loop in ("", "stiff_"))
    assert settles(model, k, *ours, differenced=True), "our loop must bear a differenced speed"
    assert settles(model, k, *stiff, differenced=False), "the stiff loop must be stable with a true speed"
    assert not settles(model, k, *stiff, differenced=True), "and unstable with a differenced one"
    runs = {
        "PD alone": lifted(model, values, 0, 0, 0.6),
        "Weight fed forward": lifted(model, values, k, 0, 0.6),
        "The same, at the delay margin": lifted(model, values, k, longest, 0.6),
    }
    alone, fed, _ = runs.values()
    time = FINE * np.arange(len(fed))
    return {
        "run_sag": (-alone[-1], "rad"),
        "run_overshoot": fed.max() / MOVE,
        "run_peak_time": (time[fed.argmax()], "s"),
        "doubt": doubt,
        "step_plot": Plot(
            x_label="Time (s)",
            y_label="Angle above level (°)",
            curves=[Curve(label, time[::25], np.degrees(run[::25])) for label, run in runs.items()],
            description="The pendulum is told to rise to level. PD alone stops short. With the weight fed forward it "
            "arrives as designed, and with a delay as long as the margin it keeps swinging.",
        ),
    }


def sensor_log() -> tuple[rig.Array, rig.Array, rig.Array]:
    """At each tick of a free swing: the true angle, the biased gyro's rate and the accelerometer's tilt."""
    spec = mujoco.MjSpec.from_string(rig.REFERENCE.read_text(encoding="utf-8"))
    spec.option.timestep = TICK
    spec.body("pendulum").add_site(name="imu", pos=[0, 0, -MOUNT])
    for kind in (mujoco.mjtSensor.mjSENS_GYRO, mujoco.mjtSensor.mjSENS_ACCELEROMETER):
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="imu")
    model = spec.compile()
    data, rows = mujoco.MjData(model), []
    data.qpos[0] = SWING
    with guarded(data):
        for _ in range(round(LOG / TICK)):
            mujoco.mj_step(model, data)
            mujoco.mj_forward(model, data)
            rows.append([data.qpos[0], *data.sensordata])
    angle, _, rate, _, forward, _, up = np.transpose(rows)
    return angle, rate + BIAS, np.arctan2(-forward, up)


def filtered(formula: Any, t_c: rig.Array, rate: rig.Array, tilt: rig.Array) -> rig.Array:
    """The estimate at each tick, for each time constant. F12.06 is linear, so each input has a fixed share."""
    alpha = formula.solve("alpha", {"t_c": t_c, "h": TICK}).si
    nothing = {"theta_prev": 0, "omega": 0, "theta_acc": 0}
    of_last, of_rate, of_tilt = (
        formula.solve("theta", {**nothing, name: 1, "alpha": alpha, "h": TICK}).si for name in nothing
    )
    estimates = [np.full_like(t_c, SWING)]
    for omega, theta_acc in zip(rate, tilt, strict=True):
        estimates.append(of_last * estimates[-1] + of_rate * omega + of_tilt * theta_acc)
    return np.array(estimates[1:])


def estimation(sheet: Any, model: mujoco.MjModel, I: float) -> Values:
    formula, body = sheet["F12.06"], model.body("pendulum")
    length = sheet["F6.08"].solve("L_eq", {"I": I, "m": body.mass[0], "d": -body.ipos[2]})
    drift = sheet["F1.03"].solve("Delta_x", {"v_bias": BIAS, "h": TICK, "N": round(LOG / TICK)})
    angle, rate, tilt = sensor_log()
    tilt_error = np.abs(tilt - angle).max()
    assert math.isclose(tilt_error / SWING, MOUNT / length.si, rel_tol=0.02), "the lesson explains it so"

    choices = np.geomspace(0.05, 5, 41)
    errors = filtered(formula, choices, rate, tilt) - angle[:, np.newaxis]
    settled = errors[len(errors) // 2 :]
    worst = np.abs(settled).max(axis=0)
    best = int(worst.argmin())
    t_c = float(f"{choices[best]:.2g}")
    error = filtered(formula, np.array([t_c]), rate, tilt)[:, 0] - angle
    late = error[len(error) // 2 :]
    offset = formula.solve("e_b", {"omega_b": BIAS, "t_c": t_c})
    assert math.isclose(late.mean(), offset.si, rel_tol=0.02), "the simulated offset must be the formula's"
    assert 0 < best < len(choices) - 1, "the best time constant must lie inside the plot"

    shown = slice(0, round(6 / TICK), 4)
    time = TICK * (1 + np.arange(len(angle)))
    alone = {"Accelerometer": tilt - angle, "Gyro": SWING + TICK * rate.cumsum() - angle, "Filter": error}
    return {
        "drift": (drift.si, "rad"),
        "length": length,
        "tilt_share": MOUNT / length.si,
        "tilt_error": (tilt_error, "rad"),
        "t_c": (t_c, "s"),
        "alpha": formula.solve("alpha", {"t_c": t_c, "h": TICK}),
        "offset": offset,
        "ripple": (np.ptp(late) / 2, "rad"),
        "worst": (np.abs(late).max(), "rad"),
        "choice_plot": Plot(
            x_label="Time constant (s)",
            y_label="Error (°)",
            curves=[
                Curve("Largest error, once settled", choices, np.degrees(worst)),
                Curve(
                    "From the bias",
                    choices,
                    np.degrees(formula.solve("e_b", {"omega_b": BIAS, "t_c": choices}).si),
                ),
            ],
            description="A short time constant lets the accelerometer's error through, and a long one the gyro's.",
            log_x=True,
        ),
        "error_plot": Plot(
            x_label="Time (s)",
            y_label="Estimate less true angle (°)",
            curves=[Curve(label, time[shown], np.degrees(each[shown])) for label, each in alone.items()],
            description="The accelerometer's error swings with the pendulum, and the gyro's grows for ever. "
            "The filter keeps a little of each.",
        ),
    }
