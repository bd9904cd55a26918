"""From a URDF file to a robot, without MuJoCo. Every problem in the file is reported in one error."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from arm import dynamics, elements
from arm.document import Tag, read_document
from arm.robot import Inertial, Joint, Link, Robot
from formulasheet import Problem, SheetError

Mounts = dict[str, tuple[str, Joint]]
"""For each link but the base, its parent and the joint between them."""


def read_robot(path: Path) -> Robot:
    """The robot in a URDF file, with its root link fixed in the world."""
    document = read_document(path)
    try:
        inertials, mounts = _read_parts(document)
        robot = _assemble(document, inertials, mounts)
        _refuse_idle_joints(robot, document)
    except SheetError as error:
        raise error.at(path) from None
    return robot


def _read_parts(document: Tag) -> tuple[dict[str, Inertial], Mounts]:
    problems: list[Problem] = []
    with _noting(problems, document):
        elements.refuse_misspelt(document, ["link", "joint"])
    links, joints = (_by_name(document.children(kind), problems) for kind in ("link", "joint"))
    inertials: dict[str, Inertial] = {}
    for name, tag in links.items():
        with _noting(problems, tag):
            inertials[name] = elements.read_inertial(tag)
    mounts: Mounts = {}
    for tag in joints.values():
        with _noting(problems, tag):
            joint = elements.read_joint(tag)
            parent, child = (elements.read_end(tag, end, links) for end in ("parent", "child"))
            if child in mounts:
                cause = f"its child '{child}' already hangs from joint '{mounts[child][1].name}'"
                raise SheetError(
                    cause, "Remove one of the two: closed chains are not supported", line=tag.line
                )
            mounts[child] = parent, joint
    if problems:
        raise SheetError.of(sorted(problems, key=lambda problem: problem.line or 0))
    return inertials, mounts


@contextmanager
def _noting(problems: list[Problem], tag: Tag) -> Iterator[None]:
    """Note a problem under the name of its link or joint, and go on to the next."""
    try:
        yield
    except SheetError as error:
        owner = f"{tag.tag} '{name}': " if (name := tag.get("name")) else ""
        problems.extend(replace(problem, cause=owner + problem.cause) for problem in error.problems)


def _by_name(tags: list[Tag], problems: list[Problem]) -> dict[str, Tag]:
    named: dict[str, Tag] = {}
    for tag in tags:
        with _noting(problems, tag):
            first = named.setdefault(elements.attribute(tag, "name"), tag)
            if first is not tag:
                raise SheetError(
                    f"the name is already used on line {first.line}", "Rename one", line=tag.line
                )
    return named


def _assemble(document: Tag, inertials: dict[str, Inertial], mounts: Mounts) -> Robot:
    roots = [tag for tag in document.children("link") if tag.attrib["name"] not in mounts]
    if len(roots) > 1:
        first, second = (tag.attrib["name"] for tag in roots[:2])
        cause = f"links '{first}' and '{second}' both hang from no joint, but a robot has one base"
        raise SheetError(cause, "Join them, or remove the stray link", line=roots[1].line)
    children = defaultdict(list)
    for child, (parent, _) in mounts.items():
        children[parent].append(child)

    links: list[Link] = []
    places: dict[str, int] = {}
    coordinates = 0
    waiting = children[roots[0].attrib["name"]][::-1] if roots else []
    while waiting:
        name = waiting.pop()
        parent, joint = mounts[name]
        places[name] = len(links)
        links.append(
            Link(name, inertials[name], joint, places.get(parent), coordinates if joint.moves else None)
        )
        coordinates += joint.moves
        waiting += reversed(children[name])
    for name, (_, joint) in mounts.items():
        if name not in places:
            cause = f"joint '{joint.name}': its parents run in a circle and never reach a base"
            raise SheetError(cause, "Check each <parent> and <child> above it", line=joint.line)
    return Robot(tuple(links))


def _refuse_idle_joints(robot: Robot, document: Tag) -> None:
    """Refuse a robot whose mass matrix is singular in a general pose: it has no defined acceleration."""
    if not robot.joints:
        remedy = "Give it a revolute, continuous or prismatic joint"
        raise SheetError("the robot has no moving joint", remedy, line=document.line)
    M = dynamics.mass_matrix(robot, np.sqrt(np.arange(len(robot.joints)) + 0.5))
    motions, inertias, _ = np.linalg.svd(M)
    if inertias[-1] <= elements.ROUNDING * inertias[0]:
        joint = robot.joints[int(np.abs(motions[:, -1]).argmax())]
        raise SheetError(
            f"joint '{joint.name}': it can move without moving any mass, so its acceleration is undefined",
            "Give its child link a mass and an inertia, or make the joint fixed",
            line=joint.line,
        )
