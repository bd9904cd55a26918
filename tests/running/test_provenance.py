"""What a check is said to have run on comes from what its function did, and not from its kind or its imports."""

import os
import subprocess
import textwrap

import pytest

from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.run import Options, verify
from programs import required_program
from sheets import OHM, OHM_ROWS, check, measurement, result_of, write_files

RIG = """
import mujoco
from math import pi
from formulasheet import simulate

XML = '<mujoco><worldbody><body><joint/><geom size="1"/></body></worldbody></mujoco>'
MODEL = mujoco.MjModel.from_xml_string(XML)
EULER = mujoco.mjtIntegrator.mjINT_EULER
STEP = 0.002

def plain(value, times=3):
    return value * STEP

def step():
    mujoco.mj_step(MODEL, mujoco.MjData(MODEL))
"""
TOP = """
import copy, functools, os, pickle, random
import mujoco, mpmath, numpy as np, scipy.optimize, rig
from mujoco import mju_normalize3
from random import uniform
from scipy.constants import g, pi
from scipy.interpolate import CubicSpline
from scipy.special import ellipk
from formulasheet import Normal, draw, guarded, simulate

SPLINE = CubicSpline([0, 1, 2], [0, 1, 4])
SLOPE = SPLINE.derivative
ROOT = functools.partial(scipy.optimize.brentq, a=-1, b=2)
GENERATOR = np.random.default_rng(4)
GRAVITY = np.array([0.0, -9.8])
UNUSED = 7
SECRET = os.environ["PATH"]
"""
#: A function's body, and what it runs on. All of them are in one file, which starts with TOP.
BODIES = {
    "nothing": ("np.hypot(3, 4)", ["own code"]),
    "imports": ("import mujoco, sympy, late", ["own code"]),
    "plain_helper": ("rig.plain(2)", ["own code"]),
    "enumerations": (
        "mujoco.mjtObj.mjOBJ_BODY, mujoco.mjMAXIMP, mujoco.__version__, rig.EULER",
        ["own code"],
    ),
    "branch_not_taken": ("if I < 0: rig.step(), ellipk(0), rng.random()", ["own code"]),
    "only_guarded": ("with guarded(): pass", ["own code"]),
    "helper_steps": ("rig.step()", ["MuJoCo"]),
    "compiles": ("mujoco.MjModel.from_xml_string(rig.XML)", ["MuJoCo"]),
    "simulates": ("simulate(rig.MODEL, 2)", ["MuJoCo"]),
    "imported_function": ("mju_normalize3(np.ones(3))", ["MuJoCo"]),
    "at_one_point": ("if I > 4: rig.step()", ["MuJoCo"]),
    "late_helper": ("import late; late.integral()", ["SciPy"]),
    "ufunc": ("ellipk(0.5)", ["SciPy"]),
    "submodule": ("scipy.optimize.brentq(lambda x: x, -1, 2)", ["SciPy"]),
    "made_on_import": ("SPLINE(0.5)", ["SciPy"]),
    "method": ("SLOPE()", ["SciPy"]),
    "partial": ("ROOT(lambda x: x)", ["SciPy"]),
    "pythons_pi": ("rig.pi", ["own code"]),
    "pickles_names": (
        "names = [name for name in globals() if name.isupper()]\n"
        "assert set(map(type, pickle.loads(pickle.dumps(names)) + copy.deepcopy(names))) == {str}",
        ["own code"],
    ),
    "published_constant": ("g", ["SciPy"]),
    "local_import": ("from boule import WGS84; WGS84.mean_radius", ["Boule"]),
    "two": ("mpmath.sqrt(2), rig.step()", ["mpmath", "MuJoCo"]),
    "given_generator": ("rng.random()", ["own code", "random draws"]),
    "global_generator": ("np.random.rand()", ["own code", "random draws"]),
    "standard_generator": ("random.random()", ["own code", "random draws"]),
    "imported_draw": ("uniform(0, 1)", ["own code", "random draws"]),
    "sampler": ("draw({'x': Normal(0, 1)}, rng, draws=8)", ["own code", "random draws"]),
    "seeded_sampler": ("draw({'x': Normal(0, 1)}, 5, draws=8)", ["own code", "random draws"]),
    "own_generator": ("np.random.default_rng(3).random()", ["own code", "random draws"]),
    "kept_generator": ("GENERATOR.random()", ["own code", "random draws"]),
    "reads": (
        "open('data/a.txt').close(), GRAVITY, SECRET, rig.plain(1), os.path.exists('data/b.txt')\n"
        "mujoco.MjModel.from_xml_path('data/model.xml')",
        ["MuJoCo"],
    ),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each check's result by its function's name: of a first run, and of one from the cache."""
    functions = "".join(
        f"\ndef {name}(I, R, rng, rounds=2):\n{textwrap.indent(body, '    ')}\n    return {{'V': I * R}}\n"
        for name, (body, _) in BODIES.items()
    )
    keys = 'run = "all.py:{}"\nsamples = 0\npoints = [{{ I = 5 }}]'
    files = {
        "formulas/ohm.toml": OHM + "".join(check(keys.format(name), name, "simulation") for name in BODIES),
        "checks/all.py": TOP + functions,
        "checks/rig.py": RIG,
        "checks/late.py": "from scipy.integrate import quad\nONE = quad(abs, 0, 1)\nintegral = lambda: quad(abs, 0, 1)",
        "data/a.txt": "",
        "data/b.txt": "",
        "data/model.xml": '<mujoco><include file="part.xml"/></mujoco>',
        "data/part.xml": "<mujoco><worldbody/></mujoco>",
    }
    root = write_files(tmp_path_factory.mktemp("sheet"), files)
    return [{each.title: each for each in result_of(root, jobs=1).checks} for _ in range(2)]


@pytest.mark.parametrize("name", BODIES)
def test_a_check_ran_on_what_it_used(runs, name):
    assert (runs[0][name].error, runs[0][name].ran_on) == ("", BODIES[name][1])


def test_the_cache_keeps_it(runs):
    first, second = runs
    assert all(each.cached for each in second.values())
    assert {name: each.model_copy(update={"cached": False}) for name, each in second.items()} == first


@pytest.mark.parametrize(
    ("name", "by_the_run", "by_itself"),
    [
        ("nothing", False, False),
        ("given_generator", True, False),
        ("global_generator", True, False),
        ("imported_draw", True, False),
        ("sampler", True, False),
        ("seeded_sampler", False, True),
        ("own_generator", False, True),
        ("kept_generator", False, True),
    ],
)
def test_it_is_known_who_seeded_the_draws(runs, name, by_the_run, by_itself):
    seen = runs[0][name].provenance
    assert (seen.seeded_draws, seen.own_generator, seen.seeded_points) == (by_the_run, by_itself, 0)


def test_only_the_files_and_constants_that_were_read_are_listed_and_no_text_from_the_environment(runs):
    seen = runs[0]["reads"].provenance
    assert seen.files == ["data/a.txt", "data/model.xml", "data/part.xml"]
    assert seen.modules == ["checks/all.py", "checks/rig.py"]
    assert seen.constants == {"checks/all.py": {"GRAVITY": "[0.0, -9.8]"}, "checks/rig.py": {"STEP": "0.002"}}
    assert seen.defaults == {"rounds": "2"}
    assert seen.helpers == {"checks/rig.py:plain": {"times": "3"}}


@pytest.mark.parametrize(("settings", "ran_on"), [("", "SciPy"), ("settings = { solve = 0 }", "own code")])
def test_a_default_from_a_library_counts_unless_it_is_replaced(write_sheet, settings, ran_on):
    code = (
        "from scipy.optimize import brentq\n"
        "def f(I, R, solve=brentq):\n"
        "    return {'V': solve(lambda V: V / R - I, 0, 1e6) if solve else I * R}"
    )
    files = {"formulas/a.toml": OHM + check(f'run = "a.py:f"\n{settings}'), "checks/a.py": code}
    assert result_of(write_sheet(files)).checks[0].ran_on == [ran_on]


def test_a_file_outside_the_sheet_is_named_without_its_folders(write_sheet, tmp_path):
    (tmp_path / "robot.txt").write_text("", encoding="utf-8")
    code = f"def f(I, R):\n    open({str(tmp_path / 'robot.txt')!r}).close()\n    yield {{'V': I * R}}"
    result = result_of(write_sheet({"formulas/a.toml": OHM + check('run = "a.py:f"'), "checks/a.py": code}))
    seen = result.checks[0].provenance
    assert (seen.files, seen.seeded_points) == (["…/robot.txt"], 8)


def test_checks_without_a_function_of_the_sheet_and_one_that_does_not_finish(write_sheet):
    readings = {"V": ["6 ± 0.1 V", "8 ± 0.1 V"], "I": [2, 2], "R": [3, 4]}
    checks = [
        check(OHM_ROWS, kind="simulation"),
        check('call = "numpy:multiply"\narguments = ["I", "R"]\nreturns = "V"'),
        check('given = { I = 0 }\ngives = "V = 0"', kind="derivation"),
        measurement(readings),
        measurement(readings, "simulated = true"),
        check('run = "a.py:f"'),
    ]
    root = write_sheet(
        {"formulas/a.toml": OHM + "".join(checks), "checks/a.py": "def f(I):\n    import absent"}
    )
    found = result_of(root).checks
    assert [each.ran_on for each in found] == [
        ["known values"],
        ["NumPy"],
        ["symbolic proof"],
        ["real readings"],
        ["simulated readings"],
        [],
    ]
    assert found[-1].traceback.count("  File ") == 1


def test_a_run_has_the_date_of_its_commit(write_sheet):
    root = write_sheet({"formulas/a.toml": OHM})
    sheet = load_sheet(root)
    assert verify(sheet, Options()).commit_date is None
    program = required_program("git", advice="install Git")
    git = [program, "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    late_in_the_day = os.environ | {"GIT_COMMITTER_DATE": "2024-02-29T23:30:00-08:00"}
    for command in (["init"], ["add", "formulas"], ["commit", "-m", "Start"]):
        subprocess.run([*git, *command], cwd=root, env=late_in_the_day, check=True, capture_output=True)
    clean = verify(sheet, Options())
    write_sheet({"formulas/a.toml": OHM + "\n"})
    edited = verify(sheet, Options())
    assert (clean.commit_date, clean.has_uncommitted_changes) == ("2024-02-29", False)
    assert (edited.commit_date, edited.has_uncommitted_changes) == ("2024-02-29", True)
