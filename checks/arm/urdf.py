"""From a URDF file to a robot, without MuJoCo. Every problem in the file is reported in one error."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from arm import elements, shapes
from arm.assumptions import left_out, named, of_joints
from arm.document import Tag, read_document
from arm.robot import Inertial, Joint, Link, Robot, chain
from formulasheet import Problem, SheetError

Mounts = dict[str, tuple[str, list[Joint]]]
"""For each link but the base, its parent and the joint between them, as simple joints in a row."""


def read_robot(path: Path) -> Robot:
    """The robot in a URDF file, with its root link fixed in the world."""
    document = read_document(path)
    try:
        inertials, mounts = _read_parts(document)
        held = _hold_weightless(document, inertials, mounts)
        robot = _assemble(document, inertials, mounts)
        if held and not robot.joints:
            cause = f"no mass hangs from {named('joint', held)}, so nothing is left to check"
            line = next(link.joint.line for link in robot.links if link.joint.name in held)
            raise SheetError(cause, "Give the links an <inertial>: a mesh is not weighed", line=line)
    except SheetError as error:
        raise error.at(path) from None
    return replace(robot, assumed=tuple(_assumed(document, robot, held)))


def _read_parts(document: Tag) -> tuple[dict[str, Inertial], Mounts]:
    problems: list[Problem] = []
    with _noting(problems, document):
        elements.refuse_misspelt(document, ["link", "joint"])
    links, joints = (_by_name(document.children(kind), problems) for kind in ("link", "joint"))
    mounts: Mounts = {}
    for tag in joints.values():
        with _noting(problems, tag):
            joint = elements.read_joint(tag)
            parent, child = (elements.read_end(tag, end, links) for end in ("parent", "child"))
            if child in mounts:
                cause = f"its child '{child}' already hangs from joint '{mounts[child][1][0].name}'"
                raise SheetError(
                    cause, "Remove one of the two: closed chains are not supported", line=tag.line
                )
            mounts[child] = parent, joint
    inertials: dict[str, Inertial] = {}
    for name, tag in links.items():
        with _noting(problems, tag):
            moves = name in mounts and mounts[name][1][0].moves
            inertials[name] = elements.read_inertial(tag, moves) or shapes.weigh(tag)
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
    by_name: dict[str, Tag] = {}
    for tag in tags:
        with _noting(problems, tag):
            first = by_name.setdefault(elements.attribute(tag, "name"), tag)
            if first is not tag:
                raise SheetError(
                    f"the name is already used on line {first.line}", "Rename one", line=tag.line
                )
    return by_name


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
    waiting = children[roots[0].attrib["name"]][::-1] if roots else []
    while waiting:
        name = waiting.pop()
        parent, joints = mounts[name]
        links += chain(links, name, inertials[name], joints, places.get(parent))
        places[name] = len(links) - 1
        waiting += reversed(children[name])
    for name, (_, (joint, *_)) in mounts.items():
        if name not in places:
            cause = f"joint '{joint.name}': its parents run in a circle and never reach a base"
            raise SheetError(cause, "Check each <parent> and <child> above it", line=joint.line)
    return Robot(tuple(links))


def _hold_weightless(document: Tag, inertials: dict[str, Inertial], mounts: Mounts) -> list[str]:
    """Fix each joint that carries no mass, if it takes part in a <mimic> or its links are only meshes."""

    def at_or_above(names: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for name in names:
            while name in mounts and name not in found:
                found.add(name)
                name = mounts[name][0]
        return found

    loaded = at_or_above(name for name, body in inertials.items() if body.mass or body.inertia.any())
    shaped = at_or_above(_only_shapes(document))
    coupled = {*_mimics(document), *(tag.get("joint") for tag in document.iterfind("joint/mimic"))}
    held = []
    for child, (parent, (joint, *_)) in mounts.items():
        if joint.moves and child not in loaded and (child in shaped or joint.name in coupled):
            mounts[child] = parent, [replace(joint, turn=np.zeros(3), slide=np.zeros(3))]
            held.append(joint.name)
    return held


def _only_shapes(document: Tag) -> dict[str, Tag]:
    links = document.children("link")
    return {
        tag.attrib["name"]: tag for tag in links if tag.children("collision") and not tag.children("inertial")
    }


def _mimics(document: Tag) -> list[str]:
    return [tag.attrib["name"] for tag in document.children("joint") if tag.children("mimic")]


def _assumed(document: Tag, robot: Robot, held: list[str]) -> Iterator[str]:
    moving = {joint.name for joint in robot.joints}
    joints = [tag for tag in document.children("joint") if tag.attrib["name"] in moving]
    yield from of_joints([(tag.attrib["name"], tag.attrib["type"]) for tag in joints])
    if mimics := [name for name in _mimics(document) if name in moving]:
        yield f"<mimic> is left out of {named('joint', mimics)}: every joint moves and is driven by itself"
    bodies = {link.name: link.inertial for link in robot.links}
    shaped = {name: tag for name, tag in _only_shapes(document).items() if name in bodies}
    if solid := [name for name in shaped if bodies[name].mass]:
        mass = sum(bodies[name].mass for name in solid)
        yield (
            f"with no <inertial>, the collision shapes of {named('link', solid)} are solids of "
            f"{shapes.DENSITY:g} kg/m³, as in MuJoCo: {mass:.3g} kg, to which other programs give no mass"
        )
    if meshed := [
        name for name, tag in shaped.items() if len(shapes.solids(tag)) < len(tag.children("collision"))
    ]:
        yield f"with no <inertial>, the collision meshes of {named('link', meshed)} weigh nothing"
    if held:
        yield f"no mass hangs from {named('joint', held)}, which both sides hold fixed"
    stated = {name: body for name, body in bodies.items() if name not in shaped}
    if odd := [name for name, body in stated.items() if elements.impossibility(body.mass, body.inertia)]:
        yield f"the inertia of {named('the fixed link', odd)} is as written, though no body can have it"
    losses = [dynamics for tag in joints for dynamics in tag.children("dynamics")]
    yield from left_out(
        [name for name in ("damping", "friction") if any(tag.get(name, "").strip("0. ") for tag in losses)]
    )
