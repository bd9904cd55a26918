"""A joint under feedback in MuJoCo, and the instruments that the checks of control share."""

from __future__ import annotations

import mujoco
import numpy as np

import rig
from formulasheet import guarded

NUDGE = 1e-6


def joint(
    I: float, *, b: float = 0.0, spring: float = 0.0, actuator: str = "", step: float = rig.STEP
) -> mujoco.MjModel:
    """A balanced wheel on a hinge named `hinge`, with a damper, a spring and any `actuator`, given in MJCF."""
    body = f"""<body><joint name="hinge" axis="0 1 0" damping="{b}" stiffness="{spring}"/>
        <inertial pos="0 0 0" mass="1" diaginertia="{I} {I} {I}"/></body>"""
    return rig.build(body, step=step, more=f"<actuator>{actuator}</actuator>")


def pid(k_p: float, k_d: float = 0.0, k_i: float = 0.0) -> str:
    """MuJoCo's own PID controller. Its target is 0 until `ctrl` is set."""
    return f'<pid joint="hinge" kp="{k_p}" kv="{k_d}" ki="{k_i}"/>'


def rates(model: mujoco.MjModel, data: mujoco.MjData, state: rig.Array, force: float = 0.0) -> rig.Array:
    """How fast a state changes under a force on the first joint. It lists positions, speeds and activations."""
    n = model.nv
    data.qpos[:], data.qvel[:], data.act[:] = state[:n], state[n : 2 * n], state[2 * n :]
    data.qfrc_applied[0] = force
    mujoco.mj_forward(model, data)
    return np.concatenate([data.qvel, data.qacc, data.act_dot])


def linearised(model: mujoco.MjModel) -> tuple[rig.Array, rig.Array]:
    """The rates for each unit of each state, and for each unit of force, about a rest at 0."""
    data, size = mujoco.MjData(model), 2 * model.nv + model.na
    with guarded(data):
        columns = [rates(model, data, state) / NUDGE for state in NUDGE * np.eye(size)]
        return np.transpose(columns), rates(model, data, np.zeros(size), 1.0)


def frequency_and_damping(matrix: rig.Array) -> dict[str, float]:
    """Of the two poles of a state matrix: their geometric mean, and their mean decay rate as a share of that."""
    poles = np.linalg.eigvals(matrix)
    omega_n = float(np.sqrt(np.abs(poles).prod()))
    return {"omega_n": omega_n, "zeta": float(-poles.real.mean() / omega_n)}


def settled(model: mujoco.MjModel, steps: int, *, target: float = 0.0, force: float = 0.0) -> mujoco.MjData:
    """The state after a run from rest, with the first control held at `target`."""
    data = mujoco.MjData(model)
    data.ctrl[:1], data.qfrc_applied[0] = target, force
    with guarded(data):
        mujoco.mj_step(model, data, nstep=steps)
    return data
