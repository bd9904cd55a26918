"""Bars as three-dimensional elastic solids: pulled, bent and twisted, with no theory of beams or shafts.

The material is a network of springs, so no relation between its elastic constants is put in. A bar's displacement is
the cubic polynomial in x, y and z that has the least energy (the Ritz method). The bar lies along x.
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.polynomial.legendre import leggauss

import rig
from formulasheet import guarded
from rig import Array

_POWERS = np.array([powers for powers in itertools.product(range(4), repeat=3) if sum(powers) <= 3])
_NODES, _WEIGHTS = leggauss(4)
# The six strains, xx, yy, zz, xy, xz and yz, as sums of the entries of a displacement's gradient.
_STRAINS = np.zeros((6, 3, 3))
for _strain, (_i, _j) in enumerate([(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]):
    _STRAINS[_strain, _i, _j] = _STRAINS[_strain, _j, _i] = 1


class Section(NamedTuple):
    """Quadrature points, with the area that each stands for. `top` is the greatest y."""

    y: Array
    z: Array
    area: Array
    top: float


def _rectangle(width: float, height: float) -> Section:
    y, z = np.meshgrid(_NODES * height / 2, _NODES * width / 2)
    area = np.outer(_WEIGHTS * width / 2, _WEIGHTS * height / 2)
    return Section(y.ravel(), z.ravel(), area.ravel(), height / 2)


def _ring(outer: float, inner: float) -> Section:
    """Between two diameters."""
    half_wall = (outer - inner) / 4
    radii = inner / 2 + half_wall * (1 + _NODES)
    points = np.outer(radii, np.exp(1j * np.arange(8) * math.tau / 8)).ravel()
    return Section(
        points.real, points.imag, np.repeat(_WEIGHTS * half_wall * radii * math.tau / 8, 8), outer / 2
    )


def network(springs: float, ties: float, fluid: float) -> Array:
    """The stresses that each unit strain causes in springs along the six axes of an icosahedron.

    That is enough directions to be the same in all. `ties` resist each spring's turning, and `fluid` a change of
    volume. Both are shares of `springs`, and between them they set how much the material narrows when it is pulled.
    """
    golden = (1 + math.sqrt(5)) / 2
    axes = np.array([np.roll([0, side, golden], turn) for side in (-1, 1) for turn in range(3)])
    axes /= np.linalg.norm(axes[0])
    unit_strains = _STRAINS / _STRAINS.sum(axis=(1, 2), keepdims=True)
    moved = np.einsum("aij,nj->ani", unit_strains, axes)
    stretch = np.einsum("ani,ni->an", moved, axes)
    turn = (moved - stretch[:, :, np.newaxis] * axes).reshape(6, -1)
    swell = np.trace(unit_strains, axis1=1, axis2=2)
    return np.asarray(springs * (stretch @ stretch.T + ties * turn @ turn.T + fluid * np.outer(swell, swell)))


def tested(material: Array) -> dict[str, float]:
    """The elastic constants as a laboratory finds them: a unit cube is pulled, and another is sheared."""
    pulled, sheared = np.linalg.solve(material, np.eye(6)[0]), np.linalg.solve(material, np.eye(6)[3])
    return {"E": 1 / pulled[0], "nu": -pulled[1] / pulled[0], "G": 1 / sheared[3]}


class _Bar:
    """A bar between a fixed plate and a loaded one."""

    def __init__(self, material: Array, section: Section, length: float) -> None:
        self.material, self.section, self.length = material, section, length
        self.scale = np.array([length, section.top, np.abs(section.z).max()])

    def _slice(self, x: float) -> Array:
        return np.column_stack([np.full_like(self.section.y, x), self.section.y, self.section.z])

    def _terms(self, points: Array, powers: Array = _POWERS) -> Array:
        return np.asarray(np.prod((points / self.scale)[:, np.newaxis] ** powers, axis=2))

    def _strains(self, points: Array) -> Array:
        """At each point, the six strains that each coefficient of the displacement causes."""
        slopes = [
            self._terms(points, np.maximum(_POWERS - step, 0)) * (_POWERS @ step) / (self.scale @ step)
            for step in np.eye(3, dtype=int)
        ]
        return np.asarray(np.einsum("aij,jnt->nait", _STRAINS, np.array(slopes)).reshape(len(points), 6, -1))

    def loaded(self, held: list[int], motions: Array, loads: list[float]) -> tuple[Array, Array, Array]:
        """The plate's motions, and the strains and the stresses at the top of the bar, halfway along.

        The plates hold the components `held` of each end's displacement, and let it slide in the others.
        `motions[k, i]` is component i of the plate's k-th way to move, and `loads[k]` pushes it that way.
        """
        strains = np.concatenate([self._strains(self._slice(x)) for x in self.length * (1 + _NODES) / 2])
        volumes = np.outer(_WEIGHTS * self.length / 2, self.section.area).reshape(-1, 1, 1)
        stiffness = np.tensordot(volumes * strains, self.material @ strains, axes=([0, 1], [0, 1]))
        reach = np.abs(motions).max(axis=(1, 2))
        plate = motions[:, held].reshape(len(loads), -1).T / reach
        foot, head = (np.kron(np.eye(3)[held], self._terms(self._slice(x))) for x in (0, self.length))
        ways = _null_space(np.block([[foot, np.zeros_like(plate)], [head, -plate]]))
        of_bar, of_plate = ways[: -len(loads)], ways[-len(loads) :] / reach[:, np.newaxis]
        # Least squares leaves out the rigid motions that the plates allow, which take no energy.
        amounts = np.linalg.lstsq(of_bar.T @ stiffness @ of_bar, of_plate.T @ loads, rcond=1e-12)[0]
        strain = self._strains(np.array([[self.length / 2, self.section.top, 0]]))[0] @ of_bar @ amounts
        return of_plate @ amounts, strain, self.material @ strain


def _null_space(constraints: Array) -> Array:
    _, sizes, directions = np.linalg.svd(constraints)
    return np.asarray(directions[np.count_nonzero(sizes > 1e-10 * sizes[0]) :].T)


def _along(section: Section, *shapes: Array | float) -> Array:
    """Ways for a plate to move along the bar."""
    motions = np.zeros((len(shapes), 3, len(section.y)))
    for motion, shape in zip(motions, shapes, strict=True):
        motion[0] = shape
    return motions


def pulled(
    F: float, width: float, height: float, slenderness: float, springs: float, ties: float, fluid: float
) -> dict[str, float]:
    """Make a material of springs in six directions, and find E and ν by pulling a unit cube of it.

    Then pull a bar of that material between two slippery plates, and solve for its displacement in three dimensions.
    Read the plate's travel, and the stress and the strains at the surface, halfway along.
    """
    material, section, L = network(springs, ties, fluid), _rectangle(width, height), slenderness * height
    (travel,), strain, stress = _Bar(material, section, L).loaded([0], _along(section, 1), [F])
    found = {"delta": travel, "sigma": stress[0], "epsilon": strain[0], "epsilon_t": strain[1]}
    cube = tested(material)
    return {"L": L, "A": section.area.sum(), "E": cube["E"], "nu": cube["nu"], **found}


def pulled_flex(F: float, E: float, nu: float, width: float, slenderness: float) -> dict[str, float]:
    """Build a square bar of MuJoCo's elastic tetrahedra, and nudge each vertex to find its stiffness.

    Rest three faces on rollers, move the far end, and solve for the other vertices. Scale that motion until the
    forces on the end add up to F.
    """
    L = slenderness * width
    # The damping does nothing at rest. Without it MuJoCo warns that the flex has no passive forces.
    model = rig.build(f"""<flexcomp name="bar" type="grid" dim="3" count="3 2 2" spacing="{L / 2} {width} {width}"
        radius="{width / 100}" mass="1"><elasticity young="{E}" poisson="{nu}" damping="1e-3"/></flexcomp>""")
    data = mujoco.MjData(model)

    def forces(displacement: Array) -> Array:
        data.qpos[:] = displacement
        mujoco.mj_forward(model, data)
        return np.array(data.qfrc_passive)

    nudge = 1e-5 * width
    with guarded(data):
        stiffness = np.array([forces(-step) - forces(step) for step in nudge * np.eye(model.nv)]).T / (
            2 * nudge
        )
    places = model.body_pos[1:]
    low, high = (np.isclose(places, edge, atol=nudge) for edge in (places.min(axis=0), places.max(axis=0)))
    end = (high & [True, False, False]).ravel()
    free = ~(low.ravel() | end)
    moved = end.astype(float)
    moved[free] = np.linalg.solve(stiffness[free][:, free], -stiffness[free] @ moved)
    moved = (moved * F / (stiffness[end] @ moved).sum()).reshape(-1, 3)
    halfway = ~(low | high)[:, 0]
    strains = {
        "epsilon": moved[halfway, 0].mean() / (L / 2),
        "epsilon_t": moved[high[:, 1], 1].mean() / width,
    }
    return {"L": L, "A": width**2, "delta": moved[high[:, 0], 0].mean(), **strains}


def _bent(section: Section, M: float, material: Array) -> dict[str, float]:
    length = 6 * section.top
    # The plate turns about the bar's lower edge and is free to slide, so the bar finds its own neutral axis.
    motions = _along(section, 1, section.y + section.top)
    (_, turn), _, stress = _Bar(material, section, length).loaded([0], motions, [0, M])
    shape = {"I_A": float(section.area @ section.y**2), "c": section.top}
    return {"sigma": stress[0], "kappa": turn / length, "E": tested(material)["E"], **shape}


def bent_rectangle(
    M: float, b: float, h: float, springs: float, ties: float, fluid: float
) -> dict[str, float]:
    """Sum y² over a rectangle by Gauss's rule. Then bend a bar of that section between two slippery plates.

    Solve for its displacement in three dimensions, and read how far the plate turns and the stress at the top.
    The material is a network of springs, whose E comes from pulling a unit cube.
    """
    found = _bent(_rectangle(b, h), M, network(springs, ties, fluid))
    return {"I_rect": found["I_A"], **found}


def bent_tube(M: float, D: float, bore: float, springs: float, ties: float, fluid: float) -> dict[str, float]:
    """Sum y² over a ring by quadrature. Then bend a tube of that section between two slippery plates.

    Solve for its displacement in three dimensions, and read how far the plate turns and the stress at the top.
    The material is a network of springs, whose E comes from pulling a unit cube.
    """
    found = _bent(_ring(D, bore * D), M, network(springs, ties, fluid))
    return {"d": bore * D, "I_tube": found["I_A"], **found}


def twisted(
    tau: float, D: float, bore: float, slenderness: float, springs: float, ties: float, fluid: float
) -> dict[str, float]:
    """Make a material of springs in six directions, and find E, ν and G by pulling and shearing unit cubes of it.

    Twist a tube of it between two plates that leave its ends free to warp, and solve for its displacement in three
    dimensions. Read the plate's angle and the shear stress at the surface. Sum r² over the section by quadrature.
    """
    material, section, L = network(springs, ties, fluid), _ring(D, bore * D), slenderness * D
    turning = np.array([[np.zeros_like(section.y), -section.z, section.y]])
    (angle,), _, stress = _Bar(material, section, L).loaded([1, 2], turning, [tau])
    shape = {"L": L, "d": bore * D, "I_P": float(section.area @ (section.y**2 + section.z**2))}
    return {"phi": angle, "sigma_s": stress[4], **shape, **tested(material)}
