"""An elastic ball pressed on an elastic flat, by boundary elements."""

from __future__ import annotations

import math

import numpy as np
from numpy.polynomial.laguerre import laggauss
from scipy.special import ellipe, ellipk

import solids
from rig import Array

RINGS = 200


def _softness(material: Array) -> float:
    """How far the surface of a deep solid sinks under the pressure cos x, found by least energy.

    At the depth y it moves by u(y) sin x along the surface and v(y) cos x inward, each a quadratic times exp(−y).
    """
    nodes, weights = laggauss(4)
    depth, powers = nodes[:, np.newaxis] / 2, np.arange(3)
    shape = depth**powers
    slope = powers * depth ** (powers - 1.0) - shape
    strains = np.zeros((len(nodes), 6, 6))
    strains[:, 0, :3], strains[:, 1, 3:] = shape, slope
    strains[:, 3, :3], strains[:, 3, 3:] = slope, -shape
    stiffness = np.einsum("n,nai,ab,nbj->ij", weights / 2, strains, material, strains)
    return float(np.linalg.inv(stiffness)[3, 3])


def _nearness(places: Array, radii: Array) -> Array:
    """The integral of 1/distance over a disc of each radius, from each place."""
    r, s = np.meshgrid(places, radii, indexing="ij")
    m = (np.minimum(r, s) / np.maximum(r, s)) ** 2
    return np.asarray(4 * np.where(r < s, s * ellipe(m), r * (ellipe(m) - (1 - m) * ellipk(m))))


def pressed(
    r: float, patch: float, springs_1: float, fluid_1: float, springs_2: float, fluid_2: float, ties: float
) -> dict[str, float]:
    """Make two materials of springs. Find each one's E and ν from a cube, and how its surface sinks under a pressure.

    Cut the patch of contact into 200 rings. Solve for the pressures that flatten the gap between a sphere and a plane
    and leave none on the outermost ring, as the bodies cannot pull on each other. Add them up for the force.
    """
    materials = solids.network(springs_1, ties, fluid_1), solids.network(springs_2, ties, fluid_2)
    a = patch * r
    marks = a * np.sin(np.linspace(0, math.pi / 2, 2 * RINGS + 1))
    edges, places = marks[::2], marks[1::2]
    # A wave of pressure sinks a surface by softness/wave number, so a point force does by softness/(2π distance).
    sinking = np.diff(_nearness(places, edges), axis=1) / math.tau
    gap = places**2 / (r + np.sqrt(r**2 - places**2))
    *loads, approach = np.linalg.solve(np.column_stack([-sinking[:, :-1], np.ones(RINGS)]), gap)
    pressures = np.array(loads) / sum(map(_softness, materials))
    found = {
        "a": a,
        "delta": approach,
        "p_0": pressures[0],
        "F": pressures @ np.diff(math.pi * edges**2)[:-1],
    }
    for body, cube in enumerate(map(solids.tested, materials), 1):
        found |= {f"E_{body}": cube["E"], f"nu_{body}": cube["nu"]}
    return found
