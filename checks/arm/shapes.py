"""The mass of a link that has collision shapes and no <inertial>."""

from __future__ import annotations

import numpy as np

from arm import elements
from arm.document import Tag
from arm.robot import MASSLESS, Array, Inertial, skew
from formulasheet import SheetError

DENSITY = 1000.0
"""In kg/m³. It is what MuJoCo gives a shape whose mass is not stated."""

_SIZES = {"sphere": ("radius",), "cylinder": ("radius", "length"), "capsule": ("radius", "length")}


def solids(link: Tag) -> list[tuple[Tag, Tag]]:
    """Each <collision> that gives the link mass, with its shape. A mesh gives none, since it is never opened."""
    if link.children("inertial"):
        return []
    shapes = [
        (collision, shape)
        for collision in link.children("collision")
        for geometry in collision.children("geometry")[:1]
        for shape in geometry.children()[:1]
    ]
    return [
        (owner, shape) for owner, shape in shapes if shape.tag in ("box", *_SIZES) and _sizes(shape).all()
    ]


def weigh(link: Tag) -> Inertial:
    """All the link's solids as one body."""
    parts = [(*_solid(shape), *elements.read_origin(collision)) for collision, shape in solids(link)]
    if not parts:
        return MASSLESS
    total = sum(mass for mass, *_ in parts)
    centre = np.sum([mass * place for mass, _, _, place in parts], axis=0) / total
    inertias = [
        axes @ np.diag(moments) @ axes.T - mass * skew(place - centre) @ skew(place - centre)
        for mass, moments, axes, place in parts
    ]
    return Inertial(total, centre, np.sum(inertias, axis=0))


def _sizes(shape: Tag) -> Array:
    if shape.tag == "box":
        sizes = elements.vector(shape, "size")
    else:
        sizes = np.array([elements.number(shape, name) for name in _SIZES[shape.tag]])
    if (sizes < 0).any():
        raise SheetError(f"its <{shape.tag}> has a negative size", "Correct the size", line=shape.line)
    return sizes


def _solid(shape: Tag) -> tuple[float, Array]:
    """The mass and the principal moments. A capsule is a cylinder along z with half a sphere on each end."""
    sizes = _sizes(shape)
    if shape.tag == "box":
        mass = DENSITY * float(sizes.prod())
        return mass, mass * (np.roll(sizes, 1) ** 2 + np.roll(sizes, 2) ** 2) / 12
    radius, length = sizes[0], sizes[1:].sum()
    barrel = DENSITY * np.pi * radius**2 * length
    ball = 0.0 if shape.tag == "cylinder" else DENSITY * 4 / 3 * np.pi * radius**3
    along = (barrel / 2 + ball * 2 / 5) * radius**2
    across = barrel * (radius**2 / 4 + length**2 / 12)
    across += ball * (2 / 5 * radius**2 + length**2 / 4 + 3 / 8 * radius * length)
    return float(barrel + ball), np.array([across, across, along])
