"""Evidence for gears, belts and screws. In each model the first joint is the motor's, and the second the load's."""

from __future__ import annotations

import math

import mujoco
import numpy as np

import motor
import rig
from formulasheet import guarded

STEP = 2e-3
HARD = f'solref="{2 * STEP} 1" solimp="{mujoco.mjMAXIMP} {mujoco.mjMAXIMP} 0.001"'
PINION = 0.01  # m


def _wheel(name: str, radius: float, I: float, place: float = 0.0, sense: int = 1) -> str:
    """Half of its inertia is that of a mass at the rim, from which MuJoCo scales the contact's softness."""
    return f"""<body pos="{place} 0 0"><joint name="{name}" axis="0 0 {sense}"/><geom name="{name}" size="{radius}"/>
        <inertial pos="{radius} 0 0" mass="{I / 2 / radius**2}" diaginertia="{I / 2} {I / 2} {I / 2}"/></body>"""


def _carriage(m: float, place: float = 0.0) -> str:
    """A long flat strip whose face is at `place`, and which slides along itself."""
    return f"""<body pos="{place + 0.1} 0 0"><joint name="load" type="slide" axis="0 1 0"/>
        <geom name="load" type="box" size="0.1 100 0.1"/>
        <inertial pos="0 0 0" mass="{m}" diaginertia="1 1 1"/></body>"""


def _touching(bodies: str) -> mujoco.MjModel:
    """Two bodies that grip each other by friction alone. The contact's margin presses them together."""
    pair = f'<contact><pair geom1="motor" geom2="load" margin="0.001" {HARD}/></contact>'
    model = rig.build(bodies, g=0, step=STEP, integrator="Euler", more=pair)
    model.opt.disableflags &= ~mujoco.mjtDisableBit.mjDSBL_CONTACT.value
    model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    model.opt.tolerance = 0
    return model


def _tied(bodies: str, travel: float) -> mujoco.MjModel:
    """Two bodies under a constraint that moves the load by `travel` for each radian of the motor."""
    tie = f"""<option><flag diagexact="enable"/></option>
        <equality><joint joint1="load" joint2="motor" polycoef="0 {travel} 0 0 0" {HARD}/></equality>"""
    model = rig.build(bodies, g=0, step=STEP, integrator="Euler", more=tie)
    model.opt.tolerance = 0
    return model


def _after(
    model: mujoco.MjModel, steps: int, *, speed: float = 0.0, torque: float = 0.0, load: float = 0.0
) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qvel[0], data.qfrc_applied[:] = speed, (torque, -load)
    with guarded(data):
        mujoco.mj_step(model, data, nstep=steps)
    return data


def _gear_wheels(n: float, I_rotor: float, I_link: float) -> str:
    return _wheel("motor", PINION, I_rotor) + _wheel("load", n * PINION, I_link, (1 + n) * PINION, sense=-1)


def rolling_wheels(n: float, I_rotor: float, I_link: float, tau: float, spin: float) -> dict[str, float]:
    """Let a wheel touch another of n times its radius. Only the friction between them ties them together.

    Spin the first, and read both speeds once they have stopped slipping. Then start again from rest with
    the torque on the first, and read the second's acceleration.
    """
    model = _touching(_gear_wheels(n, I_rotor, I_link))
    speeds, pushed = _after(model, 40, speed=spin).qvel, _after(model, 40, torque=tau)
    return {"omega": float(speeds[0]), "omega_o": float(speeds[1]), "alpha_o": float(pushed.qacc[1])}


def braked_gear(n: float, tau: float, friction: float) -> list[dict[str, float]]:
    """Drive a gear each way against a viscous brake, with steady friction on its output, until it settles.

    The output torque is the brake's. The efficiency is the share of the motor's power that friction does not
    turn into heat, so it is found without the output torque.
    """
    model = _tied(_gear_wheels(n, 0.01 / n**2, 0.01), 1 / n)
    model.dof_damping[1] = 1

    def settled(torque: float, drag: float) -> dict[str, float]:
        data = _after(model, 500, torque=torque, load=drag)
        heat, power = drag * data.qvel[1], torque * data.qvel[0]
        return {"tau": torque, "tau_o": float(-data.qfrc_passive[1]), "eta": float(1 - heat / power)}

    return [settled(tau, friction), settled(-tau, -friction)]


def best_ratio(I_rotor: float, I_link: float) -> dict[str, float]:
    """Tie a rotor to a link by a gear constraint, and search for the ratio that accelerates the link most."""
    model = _tied(_gear_wheels(1, I_rotor, I_link), 1)
    data = rig.state(model, force=0.01)

    def acceleration(ratio: float) -> float:
        model.eq_data[0, 1] = 1 / ratio
        with guarded(data):
            mujoco.mj_forward(model, data)
        return float(data.qacc[1])

    return {"n_best": motor.peak(acceleration, start=0.1)}


def _added_inertia(model: mujoco.MjModel, own: float) -> float:
    torque = 1e-3
    return torque / float(_after(model, 150, torque=torque).qacc[0]) - own


def belt(r: float, m: float, F: float, spin: float) -> dict[str, float]:
    """Let a wheel touch a straight strip that carries the mass. Only the friction between them ties them together.

    Spin the wheel, and read both speeds once they have stopped slipping. Push it with a torque, and see how much
    inertia it has beyond its own. Then hold it still while the force pulls the strip, and read the torque on it.
    """
    own = 1e-5
    model = _touching(_wheel("motor", r, own) + _carriage(m, r))
    speeds, added = _after(model, 40, speed=spin).qvel, _added_inertia(model, own)
    model.dof_armature[0] = 1e9
    held = _after(model, 40, load=F)
    return {
        "omega": float(speeds[0]),
        "v_b": float(speeds[1]),
        "I_b": added,
        "tau_b": float(-held.qfrc_constraint[0]),
    }


def screw_inertia(p: float, m: float) -> dict[str, float]:
    """Tie a carriage to a shaft so that it advances by the lead in each turn.

    Push the shaft with a torque, and see how much inertia it has beyond its own.
    """
    own = 1e-7
    return {"I": _added_inertia(_tied(_wheel("motor", PINION, own) + _carriage(m), p / math.tau), own)}


def thread(p: float, F: float, omega: float, radius: float, mu: float) -> dict[str, float]:
    """Wind a square thread that rises by the lead in each turn, and rest a nut that cannot turn on one point of it.

    The nut's speed is the one that keeps it on the turning thread. The thread pushes on it square to its face,
    and rubs along it, just hard enough to carry the force. The torque is the moment of that push about the axis.
    The efficiency is the share of the motor's power that rubbing does not turn into heat.
    """

    def helix(turns: float) -> rig.Array:
        angle = -math.tau * turns  # Left-handed, so that a positive turn lifts the nut.
        return np.array([radius * math.cos(angle), radius * math.sin(angle), p * turns])

    axis, point, chord = np.array([0.0, 0.0, 1.0]), helix(0), helix(1e-6) - helix(-1e-6)
    uphill = chord / np.linalg.norm(chord)
    face = np.cross(uphill, point / radius)
    surface_velocity = np.cross(omega * axis, point)
    speed, sliding = np.linalg.lstsq(np.column_stack([axis, -uphill]), surface_velocity, rcond=None)[0]
    push = face - mu * uphill
    pressure = F / (push @ axis)
    torque = np.cross(point, pressure * push) @ axis
    return {
        "v": float(speed),
        "tau": float(torque),
        "eta": float(1 - mu * pressure * sliding / (torque * omega)),
    }
