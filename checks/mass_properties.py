"""Evidence for centres of mass and moments of inertia."""

from __future__ import annotations

from collections.abc import Iterable

import mujoco
import numpy as np

import rig
from formulasheet import Estimate, Rectangular, monte_carlo


def compiled_centre(m_1: float, d_1: float, m_2: float, d_2: float) -> dict[str, float]:
    """Give one MuJoCo body a rod and a ball at the two distances, and read where it puts their mass."""
    model = rig.build(f"""<body>
        <geom type="cylinder" pos="0 0 {-d_1}" size="0.004 0.075" mass="{m_1}"/>
        <geom type="sphere" pos="0 0 {-d_2}" size="0.018" mass="{m_2}"/></body>""")
    return {"d": -float(model.body_ipos[1, 2])}


def balance_point(m_1: float, d_1: float, m_2: float, d_2: float) -> dict[str, float]:
    """Fix two bodies to a level beam, and slide a hinge along it until gravity tips it neither way."""
    return {"d": _balanced([m_1, m_2], [d_1, d_2])}


def loaded_beam(parts: float, rng: np.random.Generator) -> dict[str, float | rig.Array]:
    """Fix bodies of 5 g to 5 kg at random places on a level beam, and slide a hinge along it until it balances."""
    masses, places = np.geomspace(0.005, 5, round(parts)), rng.uniform(-1, 1, round(parts))
    return {"m": masses, "x": places, "d": _balanced(masses, places)}


def _balanced(masses: Iterable[float], places: Iterable[float]) -> float:
    start = 2.0  # The hinge is placed from this far behind the origin, which puts every balance point ahead.
    parts = "".join(
        f'<body pos="{d} 0 0"><geom size="0.01" mass="{m}"/></body>'
        for m, d in zip(masses, places, strict=True)
    )
    model = rig.build(f'<body><joint axis="0 1 0"/>{parts}</body>')

    def tips_forward(place: float) -> bool:
        model.jnt_pos[0, 0] = place - start
        return bool(rig.state(model).qacc[0] > 0)

    return rig.boundary(tips_forward, start=0.1) - start


def spun_cylinder(m: float, r: float, L: float) -> dict[str, float]:
    """Have MuJoCo compile a cylinder, and hinge it through its centre: first across its axis, then along it.

    Each inertia is the torque that it takes for each rad/s² of acceleration.
    """
    geom = f'<geom type="cylinder" size="{r} {L / 2}" mass="{m}"/>'
    return {"I_c": rig.inertia(_hinged(geom, "0 1 0")), "I_axis": rig.inertia(_hinged(geom, "0 0 1"))}


def integrated_cylinder(m: float, r: float, L: float) -> dict[str, float]:
    """Cut the cylinder into 4 × 8 × 4 cells by radius, angle and length, at Gauss's points.

    Share out the mass by volume, and add up each cell's mass times its squared distance from either axis.
    """
    nodes, weights = np.polynomial.legendre.leggauss(4)
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    radius, angle, z = np.meshgrid(r * (nodes + 1) / 2, angles, L * nodes / 2, indexing="ij")
    volume = radius * weights[:, None, None] * weights
    mass = m * volume / volume.sum()
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    return {"I_c": float(np.sum(mass * (x**2 + z**2))), "I_axis": float(np.sum(mass * (x**2 + y**2)))}


def spun_sphere(m: float, r: float) -> dict[str, float]:
    """Have MuJoCo compile a sphere, hinge it on a slanting diameter, and see how a torque accelerates it."""
    return {"I_c": rig.inertia(_hinged(f'<geom type="sphere" size="{r}" mass="{m}"/>', "1 2 3"))}


def sampled_sphere(m: float, r: float, rng: np.random.Generator) -> dict[str, Estimate]:
    """Scatter 32,768 Sobol points through the cube around the sphere.

    Each point inside the sphere stands for an equal share of the cube's volume, at the sphere's density.
    Add up their masses times their squared distances from one axis.
    """
    density, cube = m / (4 / 3 * np.pi * r**3), (2 * r) ** 3

    def moment(x: rig.Array, y: rig.Array, z: rig.Array) -> rig.Array:
        return np.where(x**2 + y**2 + z**2 <= r**2, density * cube * (x**2 + y**2), 0.0)

    mean = monte_carlo(moment, dict.fromkeys("xyz", Rectangular.within(0, r)), rng, draws=2**15)
    return {"I_c": Estimate(mean.value, mean.value_error)}


def offset_hinge(I_c: float, m: float, d: float) -> dict[str, float]:
    """Hinge a body at the distance d from its centre of mass, and see how a torque accelerates it.

    Its inertias about its other two axes differ from the one given, so that the wrong axis would show.
    """
    place, moments = f"{0.6 * d} 0.1 {-0.8 * d}", f"{0.7 * I_c} {I_c} {1.4 * I_c}"
    model = _hinged(f'<inertial pos="{place}" mass="{m}" diaginertia="{moments}"/>', "0 1 0")
    model.opt.gravity[:] = 0
    return {"I": rig.inertia(model)}


def summed_about_two_axes(m: float, d: float, rng: np.random.Generator) -> dict[str, float]:
    """Share the mass unevenly among 50 points, scattered at random across the axis.

    Add up mass times squared distance twice: from their centre of mass, and from a point at the distance d.
    """
    masses, places = m * rng.dirichlet(np.ones(50)), rng.uniform(-0.2, 0.2, (50, 2))
    centre = np.average(places, axis=0, weights=masses)
    axes = {"I_c": centre, "I": centre + d * np.array([0.6, -0.8])}
    return {name: float(masses @ np.sum((places - axis) ** 2, axis=1)) for name, axis in axes.items()}


def integrated_shapes(m: float, a: float, b: float, L: float, r_o: float, r_i: float) -> dict[str, float]:
    """Cut a box into 4 × 4 columns, a line into 4 pieces and a tube into 4 shells, at Gauss's points.

    Share out the mass by volume, and add up each piece's mass times its squared distance from the axis.
    """
    nodes, weights = np.polynomial.legendre.leggauss(4)
    x, y = np.meshgrid(a * nodes / 2, b * nodes / 2)
    along = (nodes + 1) / 2
    radius = r_i + (r_o - r_i) * along
    pieces = {
        "I_box": (np.hypot(x, y), np.outer(weights, weights)),
        "I_mid": (L * nodes / 2, weights),
        "I_end": (L * along, weights),
        "I_tube": (radius, radius * weights),
    }
    return {name: m * float(np.average(arm**2, weights=volume)) for name, (arm, volume) in pieces.items()}


def spun_shapes(m: float, a: float, b: float, L: float, r_o: float, r_i: float) -> dict[str, float]:
    """Hinge shapes in MuJoCo, and see how a torque accelerates each: a box, and a wire about its middle and its end.

    MuJoCo has no tube. So fill the bore with the same material, and take off what that plug needs alone.
    """

    def spun(shape: str) -> float:
        return rig.inertia(_hinged(f"<geom {shape}/>", "0 0 1"))

    wire = f'type="box" size="{L / 2} {L / 2e5} {L / 100}" mass="{m}"'
    density = m / (np.pi * (r_o**2 - r_i**2) * 0.1)
    filled, plug = (spun(f'type="cylinder" size="{r} 0.05" density="{density}"') for r in (r_o, r_i))
    return {
        "I_box": spun(f'type="box" size="{a / 2} {b / 2} 0.03" mass="{m}"'),
        "I_mid": spun(wire),
        "I_end": spun(f'{wire} pos="{L / 2} 0 0"'),
        "I_tube": filled - plug,
    }


def _hinged(contents: str, axis: str) -> mujoco.MjModel:
    return rig.build(f'<body><joint axis="{axis}"/>{contents}</body>')
