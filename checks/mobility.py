"""Evidence on how many ways a mechanism can move: the rank of the constraints that close its loops in MuJoCo."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.random import Generator

from formulasheet import guarded

#: A leg leads from one link to another through joints in a row, with a new link between each two. Link 0 is the
#: ground, and the others are numbered as they are made. A leg that ends at None is open.
Leg = tuple[int, str, int | None]

HINGE, SLIDE, BALL = mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE, mujoco.mjtJoint.mjJNT_BALL
JOINTS = {"R": [HINGE], "P": [SLIDE], "U": [HINGE, HINGE], "S": [BALL]}
PLANAR: dict[str, list[Leg]] = {
    "triangle": [(0, "RRR", 0)],
    "four-bar": [(0, "RRRR", 0)],
    "slider and crank": [(0, "RRRP", 0)],
    "five-bar": [(0, "RRRRR", 0)],
    "Stephenson's six-bar": [(0, "RRRR", 0), (0, "RRR", 2)],
    "platform on three legs": [(0, "RRR", None), (0, "RRR", 3), (0, "RRR", 3)],
}
SPATIAL: dict[str, list[Leg]] = {
    "open arm": [(0, "RRRS", None)],
    "loop of seven hinges": [(0, "RRRRRRR", 0)],
    "two cranks and a rod with ball ends": [(0, "RSSR", 0)],
    "Stewart platform": [(0, "UPS", None), *[(0, "UPS", 3)] * 5],
}


def free_motions(rng: Generator) -> list[dict[str, Any]]:
    """Build six planar and four spatial mechanisms in MuJoCo, from a triangle to a Stewart platform.

    The joints have random places and axes. Close each loop with a weld, and count the independent joint
    velocities that leave every weld unbroken: the null space of MuJoCo's constraint Jacobian.
    """
    return [
        {"m": m, **_measured(legs, m == 3, rng)}
        for m, mechanisms in ((3, PLANAR), (6, SPATIAL))
        for legs in mechanisms.values()
    ]


def _measured(legs: Sequence[Leg], planar: bool, rng: Generator) -> dict[str, Any]:
    spec = mujoco.MjSpec()
    spec.option.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
    links = [spec.worldbody]
    for start, letters, end in legs:
        body = links[start]
        for letter in letters:
            body = body.add_body(name=str(len(spec.bodies)), mass=1, inertia=[1] * 3, explicitinertial=True)
            _add_joint(body, letter, planar, rng)
            links.append(body)
        if end is not None:
            # The last body is no link of its own, but the part of the end link that carries the joint.
            weld = spec.add_equality(type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY)
            weld.name1, weld.name2 = links.pop().name, links[end].name
    with guarded():
        model = spec.compile()
    data = mujoco.MjData(model)
    with guarded(data):
        mujoco.mj_forward(model, data)
    rank = np.linalg.matrix_rank(data.efc_J.reshape(-1, model.nv), tol=1e-11) if data.nefc else 0
    return {
        "dof": model.nv - int(rank),
        "N": len(links),
        "n": model.nbody - 1,
        "f": model.body_dofnum[1:] * 1.0,
    }


def _add_joint(body: mujoco.MjsBody, letter: str, planar: bool, rng: Generator) -> None:
    place = rng.uniform(-1, 1, 3)
    for kind in JOINTS[letter]:
        axis = rng.normal(size=3)
        if planar:
            axis *= [0, 0, 1] if kind == HINGE else [1, 1, 0]
        body.add_joint(type=kind, pos=place, axis=axis)
