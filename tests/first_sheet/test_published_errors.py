"""Formulas that were published wrong, in open-source projects and a textbook, fail; put right, they are checked."""

import pytest

from sheets import check, record, results_of, write_files

CODE = """
import math
import boule, mujoco, numpy as np
from scipy.optimize import brentq

def body(geom):
    return mujoco.MjModel.from_xml_string(f"<mujoco><worldbody><body>{geom}</body></worldbody></mujoco>").body(1)

def cylinder(m, r, h):
    return {"I": body(f'<geom type="cylinder" size="{r} {h / 2}" mass="{m}"/>').inertia[0]}

def box(m, x, y):
    return {"I_zz": body(f'<geom type="box" size="{x} {y} 0.3" mass="{m}"/>').inertia[2]}

def capsule(r, H):
    parts = [f'<geom type="{shape}" size="{r} {H / 2}"/>' for shape in ("capsule", "cylinder", "sphere")]
    whole, middle, ends = map(body, parts)
    return {"I": whole.inertia[0], "m_c": middle.mass[0], "m_s": ends.mass[0]}

def period(omega):
    return {"P": 2 * brentq(lambda t: math.sin(omega * t), 1 / omega, 4 / omega, xtol=1e-16)}

def meridian(phi, a, e2):
    def place(latitude):
        reduced = math.atan(math.sqrt(1 - e2) * math.tan(latitude))
        return np.array([a * math.cos(reduced), a * math.sqrt(1 - e2) * math.sin(reduced)])
    return {"M": np.linalg.norm(place(phi + 1e-5) - place(phi - 1e-5)) / 2e-5}
"""
SIZE = "m; range = [0.05, 1]"
MASS = "kg; range = [0.1, 10]"
GRAVITY = "g = g_e * (1 + k_s * sin({0})^2) / sqrt(1 - e2 * sin({0})^2)"
CAPSULE = "I = m_c * (H^2/12 + r^2/4) + m_s * ({} + 3*H*r/8 + 2*r^2/5)"


def run(name, tolerance=1e-14):
    return check(f'run = "c.py:{name}"\ntolerance = {tolerance}')


CASES = {
    "cylinder": (
        "I = (3*r^2 + h^2)/12",
        "I = m * (3*r^2 + h^2)/12",
        run("cylinder"),
        {"I": "kg m^2", "m": MASS, "r": SIZE, "h": SIZE},
    ),
    "period": (
        "omega = 2*pi*P",
        "omega = 2*pi/P",
        run("period"),
        {"omega": "rad/s; range = [1, 50]", "P": "s"},
    ),
    "box": (
        "I_zz = m * (y^2 + y^2)/3",
        "I_zz = m * (x^2 + y^2)/3",
        run("box"),
        {"I_zz": "kg m^2", "m": MASS, "x": SIZE, "y": SIZE},
    ),
    "capsule": (
        CAPSULE.format("H^2"),
        CAPSULE.format("H^2/4"),
        run("capsule"),
        {"I": "kg m^2", "m_c": "kg", "m_s": "kg", "r": SIZE, "H": SIZE},
    ),
    "meridian": (
        "M = a * (1 - e2) / (1 - e2 * sin(phi)^2)^(1/3)",
        "M = a * (1 - e2) / (1 - e2 * sin(phi)^2)^(3/2)",
        run("meridian", 1e-10) + check("rows = [{ phi = 45, M = 6367381.8 }]\ntolerance = 1e-8"),
        {
            "M": "m",
            "phi": "deg; range = [0, 85]",
            "a": "m; value = 6378137",
            "e2": "1; value = 0.00669437999014",
        },
    ),
    "latitude": (
        GRAVITY.format("phi * 180 / pi"),
        GRAVITY.format("phi"),
        check("rows = [{ phi = 63.446827, g = 9.82178 }]\ntolerance = 6e-7")
        + check(
            'call = "boule:WGS84.normal_gravity"\narguments = [[0, "phi in deg", 0]]\nreturns = "g in mGal"'
        )
        + "tolerance = 1e-11",
        {
            "g": "m/s^2",
            "phi": "deg; range = [0, 90]",
            "g_e": "m/s^2; value = 9.7803253359",
            "k_s": "1; value = 0.00193185265241",
            "e2": "1; value = 0.00669437999013",
        },
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    files = {"checks/c.py": CODE}
    for name, (wrong, right, checks, symbols) in CASES.items():
        for id_, equation in ((f"{name}-wrong", wrong), (name, right)):
            files[f"formulas/{id_}.toml"] = record(equation, checks, id=id_, **symbols)
    return results_of(write_files(tmp_path_factory.mktemp("published"), files))


@pytest.mark.parametrize("name", CASES)
def test_the_wrong_form_fails_and_the_right_one_is_checked(results, name):
    assert (results[f"{name}-wrong"].status, results[name].status) == ("failed", "checked")
    assert results[f"{name}-wrong"].units_ok == (name not in ("cylinder", "period"))
