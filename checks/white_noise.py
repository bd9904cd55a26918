"""Evidence for what white noise does when it is summed: to a mass that it shakes, and to a gyro's angle."""

from __future__ import annotations

import math
from typing import Any

import mujoco
import numpy as np
from scipy.linalg import hadamard

from formulasheet import Estimate, simulate

SLICES = 200
SAMPLES = 64
LOGS = 4000


def shaken_mass(h: float, q: float) -> dict[str, Any]:
    """Put 1 kg on a slider in MuJoCo, and cut the step into 200 slices. Let it coast from a unit position, and from a
    unit speed. Then push it for one slice, with one standard deviation of the noise's mean over a slice. Its later
    states are what each slice's push leaves at the end of the step. The pushes are independent, so their
    covariances add.
    """
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco><option timestep="{h / SLICES!r}" integrator="RK4" gravity="0 0 0"/><worldbody>
        <body><joint type="slide"/><geom size="0.1" mass="1"/></body></worldbody></mujoco>"""
    )

    def states(**start: Any) -> Any:
        trace = simulate(model, SLICES, **start)
        return np.hstack([trace.qpos, trace.qvel])[1:]

    push = np.zeros((SLICES, 1))
    push[0] = math.sqrt(q / model.opt.timestep)
    left = states(force=push)
    return {"F": np.column_stack([states(qpos=[1.0])[-1], states(qvel=[1.0])[-1]]), "Q": left.T @ left}


def _squares(rates: Any, f_s: float, summed: int, averaged: int) -> dict[str, Any]:
    """For each log of a gyro at rest: its spectral density, its squared angle and its Allan variance."""
    transform = np.fft.fft(rates)[:, 1 : SAMPLES // 2] / f_s
    means = rates[:, : 2 * averaged].reshape(len(rates), 2, averaged).mean(axis=2)
    return {
        "N": (abs(transform) ** 2).mean(axis=1) / (SAMPLES / f_s),
        "sigma_theta": (rates[:, :summed].sum(axis=1) / f_s) ** 2,
        "sigma_A": (means[:, 1] - means[:, 0]) ** 2 / 2,
    }


def orthogonal_logs(size: float, f_s: float, summed: float, averaged: float) -> dict[str, float]:
    """Take the rows of a Hadamard matrix as 64 logs of a gyro at rest: across them, no two samples are correlated.
    Measure the noise density from their Fourier transforms. Sum each log into an angle, and compare the means of
    two neighbouring stretches, as Allan's variance does.
    """
    rates, k, m = size * hadamard(SAMPLES), round(summed), round(averaged)
    found = {name: math.sqrt(each.mean()) for name, each in _squares(rates, f_s, k, m).items()}
    return found | {"sigma_omega": math.sqrt((rates**2).mean()), "t": k / f_s, "t_a": m / f_s}


def random_logs(
    size: float, f_s: float, summed: float, averaged: float, rng: np.random.Generator
) -> dict[str, Any]:
    """Draw 4000 logs of normal noise. Measure the density from their Fourier transforms, the scatter of the summed
    angles, and the Allan deviation of two neighbouring stretches.
    """

    def root_mean(squares: Any) -> Estimate:
        root = math.sqrt(squares.mean())
        return Estimate(root, squares.std(ddof=1) / math.sqrt(LOGS) / (2 * root))

    rates, k, m = rng.normal(0, size, (LOGS, SAMPLES)), round(summed), round(averaged)
    found = {name: root_mean(each) for name, each in _squares(rates, f_s, k, m).items()}
    return found | {"sigma_omega": size, "t": k / f_s, "t_a": m / f_s}
