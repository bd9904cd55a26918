"""Bodies in contact: when they slip or tip, and how they slide."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence

import mujoco
import numpy as np

import rig
from formulasheet import guarded, simulate

GIVE = 1e-6  # A hard contact lets through this share of the acceleration that it resists.
_BALL = 0.01  # m: the radius of a foot or a fingertip
_TOUCH = _BALL - 1e-10  # Its centre's distance from what it just touches
_AROUND = (0.5, 0.9999, 1.0001, 2)  # Shares of the push at which slipping is found to start
_FLOOR = '<geom type="box" size="1000 1000 1" pos="0 0 -1"/>'


def _mass(m: float, height: float = 0, gyration: float = 1) -> str:
    spin = m * gyration**2
    return f'<inertial pos="0 0 {height}" mass="{m}" diaginertia="{spin} {spin} {spin}"/>'


def _sliders(*axes: str) -> str:
    directions = {"x": "1 0 0", "y": "0 1 0", "z": "0 0 1"}
    return "".join(f'<joint type="slide" axis="{directions[axis]}"/>' for axis in axes)


def _ball(x: float, z: float, mu: float, name: str = "ball") -> str:
    friction = f'friction="{mu}"' if mu else 'condim="1"'
    return f'<geom name="{name}" size="{_BALL}" pos="{x} 0 {z}" priority="1" {friction}/>'


def _touching(bodies: str, g: float, step: float = rig.STEP, damping: float = 1e-3) -> mujoco.MjModel:
    """A model with round friction cones and hard contacts, which take out a slip at the rate `damping`."""
    model = rig.build(
        bodies, g=g, step=step, integrator="Euler", more='<option cone="elliptic" tolerance="0"/>'
    )
    model.opt.disableflags &= ~mujoco.mjtDisableBit.mjDSBL_CONTACT.value
    model.geom_solimp[:, :2] = mujoco.mjMAXIMP
    model.geom_solref[:] = -(damping**2) / 4, -damping
    # A contact's give is in proportion to these, so this hardens it past what `solimp` allows.
    model.body_invweight0[:] *= GIVE / (1 - mujoco.mjMAXIMP)
    return model


def _puck(m: float, mu: float) -> str:
    return f"{_FLOOR}<body>{_sliders('x', 'y', 'z')}{_mass(m)}{_ball(0, _TOUCH, mu)}</body>"


def _pushed(model: mujoco.MjModel, data: mujoco.MjData, forces: Sequence[float] | float = 0) -> rig.Array:
    """The accelerations from rest."""
    data.qfrc_applied[:] = forces
    mujoco.mj_forward(model, data)
    return np.asarray(data.qacc)


def _tilt(model: mujoco.MjModel, g: float, angle: float, heading: float = 0) -> None:
    downhill = cmath.rect(g * math.sin(angle), heading)
    model.opt.gravity[:] = downhill.real, downhill.imag, -g * math.cos(angle)


def pushed_puck(mu: float, f_n: float, heading: float) -> list[dict[str, float]]:
    """Press a puck on a floor in MuJoCo, push it sideways, and search for the push at which it starts to accelerate.

    Then try pushes well below that one, just below, just above and well above, and report whether each is held.
    """
    model = _touching(_puck(1, mu), g=0)
    data = mujoco.MjData(model)

    def trial(size: float) -> dict[str, float]:
        push = cmath.rect(size, heading)
        slip = math.hypot(*_pushed(model, data, (push.real, push.imag, -f_n))[:2])
        return {"f_x": -push.real, "f_y": -push.imag, "holds": slip < 2 * GIVE * size}

    with guarded(data):
        limit = rig.boundary(lambda size: bool(trial(size)["holds"]), start=f_n / 100)
        return [trial(share * limit) for share in _AROUND]


def nudged_puck(mu: float, f_n: float, heading: float) -> list[dict[str, float]]:
    """Know only sliding friction, which acts against the velocity. Nudge a pushed puck, and follow its velocity.

    Once its direction has settled, it is either slowing to a stop or running away. Search for the push that parts the
    two. Then try pushes well below that one, just below, just above and well above.
    """

    def trial(size: float) -> dict[str, float]:
        push, velocity, growth = cmath.rect(size, heading), 1 + 0j, 1.0
        for _ in range(80):
            # The speed is rescaled to 1 after each step, which is the same as a step in proportion to it.
            velocity += (push - mu * f_n * velocity) / (2 * (size + mu * f_n))
            growth = abs(velocity)
            velocity /= growth
        return {"f_x": -push.real, "f_y": -push.imag, "holds": growth < 1}

    limit = rig.boundary(lambda size: bool(trial(size)["holds"]), start=f_n / 100)
    return [trial(share * limit) for share in _AROUND]


def tilted_puck(mu: float, m: float, g: float, heading: float) -> dict[str, float]:
    """Rest a puck on a floor in MuJoCo. Tilt gravity, and search for the angle at which it starts to accelerate."""
    model = _touching(_puck(m, mu), g)
    data = mujoco.MjData(model)

    def stays(angle: float) -> bool:
        _tilt(model, g, angle, heading)
        return math.hypot(*_pushed(model, data)[:2]) < 2 * GIVE * g * math.sin(angle)

    with guarded(data):
        return {"beta_s": rig.boundary(stays, start=0.01)}


def sliding(mu: float, beta: float, g: float, m: float) -> dict[str, float]:
    """Launch a puck down a slope in MuJoCo, fast enough that it cannot stop, and follow it for 0.2 s.

    A sliding contact makes tiny hops. So read the time and the place of each landing, and fit a parabola to those.
    """
    model = _touching(_puck(m, mu), g, step=1e-4, damping=30)
    _tilt(model, g, beta)
    trace = simulate(model, 2000, qvel=[0.4 * g, 0, 0])
    along, _, height = trace.qpos.T
    before = np.flatnonzero((height[:-1] > 0) & (height[1:] <= 0))
    landings = before + height[before] / (height[before] - height[before + 1])
    times, places = (np.interp(landings, np.arange(len(along)), each) for each in (trace.time, along))
    if len(times) < 3 or np.ptp(times) < 0.1:
        raise ValueError("the puck's landings do not span half of the run")
    return {"a": 2 * np.polyfit(times, places, 2)[0]}


def skidding(mu: float, v: float, g: float, m: float) -> dict[str, float]:
    """Launch a puck along a level floor in MuJoCo, wait until it has stopped, and read how far it went."""
    step = v / g / 1500
    model = _touching(_puck(m, mu), g, step, damping=0.05 / step)
    data = mujoco.MjData(model)
    data.qvel[0] = v
    with guarded(data):
        while data.qvel[0] > 1e-5 * v:
            mujoco.mj_step(model, data, nstep=100)
    return {"d": data.qpos[0]}


def _standing(b: float, h_c: float, m: float) -> str:
    """A body on two feet. Only the one at +x grips, so that the other's force is a plain push."""
    joints = f'{_sliders("x", "z")}<joint axis="0 1 0"/>'
    return (
        f"<body>{joints}{_mass(m, h_c, b / 2)}{_ball(b, _TOUCH, 10)}{_ball(-b, _TOUCH, 0, 'lifting')}</body>"
    )


def _bears_weight(model: mujoco.MjModel, data: mujoco.MjData) -> bool:
    (contact,) = np.flatnonzero((data.contact.geom == model.geom("lifting").id).any(axis=1))
    return bool(data.efc_force[data.contact.efc_address[contact]] > 0)


def tipping(b: float, tallness: float, m: float, g: float) -> dict[str, float]:
    """Stand a body on two feet in MuJoCo. Tilt gravity, and search for the angle at which one foot bears no weight.

    Then stand it on a level cart, search for the push on the cart that does the same, and read the cart's acceleration.
    """
    body = _standing(b, tallness * b, m)
    slope = _touching(_FLOOR + body, g)
    cart = _touching(f"<body>{_sliders('x')}{_mass(10 * m)}{_FLOOR}</body>{body}", g)
    on_slope, on_cart = mujoco.MjData(slope), mujoco.MjData(cart)

    def stands(angle: float) -> bool:
        _tilt(slope, g, angle)
        _pushed(slope, on_slope)
        return _bears_weight(slope, on_slope)

    def rides(push: float) -> bool:
        _pushed(cart, on_cart, (-push, 0, 0, 0))
        return _bears_weight(cart, on_cart)

    with guarded(on_slope, on_cart):
        angle = rig.boundary(stands, start=0.01)
        rides(rig.boundary(rides, start=m * g / 10))
    return {"h_c": tallness * b, "beta_tip": angle, "a_max": -on_cart.qacc[0]}


def gripping(m: float, mu: float, g: float, lift: float) -> dict[str, float]:
    """Pinch a block between two fingers of a hand in MuJoCo, and push the hand up with `lift` times the whole weight.

    Search for the least squeeze at which the block keeps up with the hand, and read the hand's acceleration.
    """
    fingers = "".join(
        f"<body>{_sliders('x')}{_mass(m)}{_ball(side * (0.02 + _TOUCH), 0, mu, f'finger {side}')}</body>"
        for side in (-1, 1)
    )
    block = f'<body>{_sliders("x", "z")}{_mass(m)}<geom type="box" size="0.02 0.02 0.02"/></body>'
    model = _touching(f"<body>{_sliders('z')}{_mass(10 * m)}{fingers}</body>{block}", g)
    data = mujoco.MjData(model)
    push = lift * g * model.body_mass.sum()

    def slips(squeeze: float) -> bool:
        hand, *_, held = _pushed(model, data, (push, squeeze, -squeeze, 0, 0))
        return bool(hand - held > 2 * GIVE * lift * g)

    with guarded(data):
        return {"F_grip": rig.boundary(slips, start=m * g / 1000), "a": data.qacc[0]}
