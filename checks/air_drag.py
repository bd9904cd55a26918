"""Evidence for the drag on a body that moves through a fluid."""

from __future__ import annotations

import math

import numpy as np

import rig


def falling_box(rho: float, A: float, m: float, g: float, v: float) -> dict[str, float]:
    """Move a box face first through MuJoCo's fluid, and read the force on it. Its law for a box has C_d = 1.

    Then bisect for the speed of fall at which it stops accelerating.
    """
    side = math.sqrt(A)
    model = rig.build(
        f"""<body><joint type="slide" axis="0 0 -1"/>
        <geom type="box" size="{side} {side / 4} {side / 3}" mass="{m}"/></body>""",
        g=g,
    )
    model.opt.density = rho
    terminal = rig.boundary(lambda speed: bool(rig.state(model, 0, speed).qacc[0] > 0), start=1e-3)
    return {"C_d": 1.0, "F": -float(rig.state(model, 0, v).qfrc_passive[0]), "v_t": terminal}


def cone_in_dust(rho: float, A: float, m: float, g: float, v: float, half_angle: float) -> dict[str, float]:
    """Drive a cone through still particles for 10 ms. Bounce each off its surface, and add up their momentum.

    Then bisect for the speed at which that force carries the weight. Measure C_d as a wind tunnel does, on a
    model of 7 cm² in air at 23 m/s: its force on each unit of area, over the pressure in a Pitot tube.
    """
    around = np.linspace(0, math.tau, 24, endpoint=False)
    outward = math.cos(half_angle)
    normals = np.column_stack(
        [outward * np.cos(around), outward * np.sin(around), np.full(24, math.sin(half_angle))]
    )
    duration = 0.01

    def force(speed: float, density: float = rho, area: float = A) -> float:
        particle = density * area * speed * duration / len(normals)
        arriving = np.array([0, 0, -speed])
        leaving = arriving - 2 * (normals @ arriving)[:, None] * normals
        return float(np.sum(particle * (leaving - arriving), axis=0)[2]) / duration

    terminal = rig.boundary(lambda speed: force(speed) < m * g, start=1e-3)
    return {"C_d": force(23, 1.2, 7e-4) / 7e-4 / _pitot(23, 1.2), "F": force(v), "v_t": terminal}


def _pitot(speed: float, density: float) -> float:
    """The pressure that stops a stream: each slice's mass times its deceleration, summed along the last metre."""
    nodes, weights = np.polynomial.legendre.leggauss(4)
    stream = speed * np.polynomial.Polynomial(
        [1, 0, -1]
    )  # Its speed at each place. Any way of slowing will do.
    places = (nodes + 1) / 2
    return float(np.average(-density * stream(places) * stream.deriv()(places), weights=weights))
