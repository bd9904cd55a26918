"""Evidence that holds vectors, matrices and expressions to differentiate."""

import math

import numpy as np
import sympy


def mass_matrix(rng):
    factor = rng.normal(size=(3, 3))
    return factor @ factor.T + np.eye(3)


def driven(rng):
    """Add up each joint's torque, term by term."""
    M, (q_ddot, c, g) = mass_matrix(rng), rng.normal(size=(3, 3))
    tau = np.array([math.fsum([*(M[joint] * q_ddot), c[joint], g[joint]]) for joint in range(3)])
    return {"M": M, "q_ddot": q_ddot, "c": c, "g": g, "tau": tau}


def at_rest(seed):
    """Find the accelerations of an arm at rest, under the torques that bear its weight and under others."""
    rng = np.random.default_rng(seed)
    M, (g, tau) = mass_matrix(rng), rng.normal(size=(2, 3))
    held, pushed = (np.linalg.solve(M, torques - g) for torques in (g, tau))
    return {"M": M, "g": g, "tau_hold": g, "q_ddot_hold": held, "tau": tau, "q_ddot": pushed}


def two_links(l_1, l_2, q_1, q_2, rng):
    """Turn the line from each joint to the tip by a right angle, which gives that joint's column."""
    upper, lower = l_1 * np.exp(1j * q_1), l_2 * np.exp(1j * (q_1 + q_2))
    columns = 1j * np.array([upper + lower, lower])
    J, q_dot = np.array([columns.real, columns.imag]), rng.normal(size=2)
    velocity = columns @ q_dot
    shoulder, elbow = sympy.symbols("q[0] q[1]")
    return {
        "J": J,
        "J_2": J,
        "q": np.array([q_1, q_2]),
        "q_dot": q_dot,
        "x": [l_1 * part(shoulder) + l_2 * part(shoulder + elbow) for part in (sympy.cos, sympy.sin)],
        "x_dot": np.array([velocity.real, velocity.imag]),
    }


def driven_pendulum(rng):
    """Hand over a pendulum's energies as expressions, and the torque that Newton's law asks for."""
    inertia, stiffness = rng.uniform(0.2, 2, 2)
    q, q_dot, q_ddot = rng.normal(size=(3, 1))
    angle, speed = sympy.symbols("q[0] q_dot[0]")
    kinetic, potential = inertia * speed**2 / 2, -stiffness * sympy.cos(angle)
    return {
        "L": kinetic - potential,
        "T": kinetic,
        "V": potential,
        "q": q,
        "q_dot": q_dot,
        "q_ddot": q_ddot,
        "tau": inertia * q_ddot + stiffness * np.sin(q),
    }


def moving(rng):
    """Add up the kinetic energies along the principal axes of the mass matrix."""
    M, q_dot = mass_matrix(rng), rng.normal(size=3)
    inertias, axes = np.linalg.eigh(M)
    return {"M": M, "q_dot": q_dot, "T": np.sum(inertias * (q_dot @ axes) ** 2) / 2}
