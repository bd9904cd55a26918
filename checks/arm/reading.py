"""A robot's file, URDF or MJCF, made ready for both sides of a check."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from arm import dynamics
from arm.document import is_mjcf, read_document
from arm.elements import ROUNDING
from arm.mjcf import read_mjcf
from arm.robot import Robot
from arm.simulator import Simulator
from arm.urdf import read_robot
from arm.urdf_model import compile_urdf
from formulasheet import SheetError

MAX_COORDINATES = 200


def load(urdf: str) -> tuple[Robot, Simulator]:
    """Our robot and MuJoCo's. A URDF file is read twice: first by our reader, which names what is wrong with it."""
    path = Path(urdf)
    if is_mjcf(path):
        robot, model = read_mjcf(path)
        _require_dynamics(robot, path, 1)
        return robot, Simulator(model, range(1, model.nbody), path)
    robot = read_robot(path)
    document = read_document(path)
    _require_dynamics(robot, path, document.line)
    model = compile_urdf(document, {joint.name for joint in robot.joints}, path)
    moving = dict.fromkeys(link.name for link in robot.links if link.coordinate is not None)
    return robot, Simulator(model, [model.body(name).id for name in moving], path)


def _require_dynamics(robot: Robot, path: Path, line: int) -> None:
    """Refuse a robot whose mass matrix is singular in a general pose: it has no defined acceleration."""
    count = len(robot.joints)
    if not count:
        raise SheetError("the robot has no moving joint", "Give it a joint that turns or slides", path, line)
    if count > MAX_COORDINATES:
        cause = f"the robot has {count} coordinates, and the checks take {MAX_COORDINATES} at most"
        raise SheetError(cause, "Give the robot alone, without its scene", path, line)
    pose = np.sqrt(np.arange(count) + 0.5) * [joint.scale for joint in robot.joints]
    motions, inertias, _ = np.linalg.svd(dynamics.mass_matrix(robot, pose))
    if inertias[-1] <= ROUNDING * inertias[0]:
        joint = robot.joints[int(np.abs(motions[:, -1]).argmax())]
        raise SheetError(
            f"joint '{joint.name}': it can move without moving any mass, so its acceleration is undefined",
            "Give its child link a mass and an inertia, or make the joint fixed",
            path,
            joint.line,
        )
