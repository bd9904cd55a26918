"""The real judge on the arm formulas: they earn their marks, take a user's robot, and catch faulty dynamics."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from formulasheet.cli import main
from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.run import Options, verify
from sheets import edit

ARMS = ["F10.01", "F10.02", "F10.03", "F10.04"]
BRANCHED = Path(__file__).with_name("branched.urdf")


@pytest.fixture
def root(copy_sheet, tmp_path):
    return copy_sheet(tmp_path / "sheet", *ARMS, "F1.08", "F1.09")


def run(root, *arguments):
    status = main(["verify", *map(str, arguments), "--root", str(root), "--no-site", "--jobs", "1"])
    results = json.loads((root / "build" / "results.json").read_text(encoding="utf-8"))
    return status, {formula["id"]: formula for formula in results["formulas"]}


def test_all_earn_the_mark_and_the_displayed_equations_are_the_ones_judged(root):
    status, formulas = run(root, "--strict")
    assert status == 0
    assert {id_: f["status"] for id_, f in formulas.items()} == dict.fromkeys(
        ["F1.08", "F1.09", *ARMS], "checked"
    )
    assert not any(formula["planted"]["excused"] for formula in formulas.values())

    round_trip, *independent = formulas["F10.02"]["checks"]
    assert (round_trip["kind"], round_trip["points"], round_trip["absolute"]) == ("consistency", 5, 1e-10)
    assert round_trip["caught"] == 0
    assert all(check["kind"] == "reference" for check in independent)
    assert all(check["caught"] for check in independent[:2])

    for id_ in ARMS:
        assert not formulas[id_]["notices"] and formulas[id_]["resolution"] < 1e-10

    edit(root / "formulas" / "euler-lagrange.toml", "- partial(L, q) =", "+ partial(L, q) =")
    edit(root / "formulas" / "jacobian.toml", "l_1 * l_2 * sin(q_2)", "l_1 * l_2 * sin(q_1)")
    status, formulas = run(root, "F1.08", "F1.09")
    assert status == 1
    assert [check["passed"] for check in formulas["F1.08"]["checks"]] == [False, False]
    assert [check["passed"] for check in formulas["F1.09"]["checks"]] == [True, True, False]


def test_the_round_trip_alone_earns_no_mark(root):
    sheet = load_sheet(root)
    alone = replace(sheet["F10.02"], checks=sheet["F10.02"].checks[:1])
    (result,) = verify(replace(sheet, formulas={"F10.02": alone}), Options(jobs=1)).formulas
    assert (result.status, result.checks[0].passed) == ("weak", True)


def sizes(formula):
    return [len(check["point"]["q_ddot"]) for check in formula["checks"]]


def test_a_branched_robot_passes_every_arm_formula(root, monkeypatch):
    monkeypatch.chdir(BRANCHED.parent)
    status, formulas = run(root, *ARMS, "--strict", "--set", f"urdf={BRANCHED.name}", "--set", "states=20")
    assert status == 0
    assert sizes(formulas["F10.01"]) == [7, 7, 3]


def test_a_turntable_passes_though_it_feels_neither_gravity_nor_its_speed(root, tmp_path):
    urdf = tmp_path / "turntable.urdf"
    urdf.write_text(
        """<robot name="turntable"><link name="base"/>
        <link name="table"><inertial><origin xyz="0.1 0 0"/><mass value="3"/>
          <inertia ixx="0.02" iyy="0.02" izz="0.03" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="spindle" type="continuous"><parent link="base"/><child link="table"/>
          <origin rpy="3.14159265359 0 0"/><axis xyz="0 0 1"/></joint></robot>""",
        encoding="utf-8",
    )
    status, formulas = run(root, *ARMS, "--set", f"urdf={urdf}", "--set", "states=20")
    assert (status, formulas["F10.01"]["status"]) == (0, "checked")
    assert sizes(formulas["F10.01"]) == [1, 1, 3]


@pytest.mark.parametrize(("name", "joints"), [("ur5_robot", 6), ("double_pendulum_simple", 2)])
def test_published_robots_pass_without_their_meshes(root, shared_data, name, joints):
    status, formulas = run(root, "F10.01", "--strict", "--set", f"urdf={shared_data / 'urdf' / name}.urdf")
    assert status == 0
    assert sizes(formulas["F10.01"]) == [joints, joints, 3]


def test_a_faulty_robot_is_named_without_a_traceback_and_passes_once_mended(root, tmp_path, capsys):
    urdf = Path(shutil.copy(BRANCHED, tmp_path))
    edit(urdf, 'name="waist" type="continuous"', 'name="waist" type="screw"')
    assert main(["verify", *ARMS, "--root", str(root), "--jobs", "1", "--set", f"urdf={urdf}"]) == 2
    output = capsys.readouterr()
    (message,) = output.err.splitlines()
    assert "branched.urdf:10: joint 'waist': the joint type 'screw' is not supported. Use one of" in message
    assert not output.out and not (root / "build" / "results.json").exists()
    edit(urdf, "screw", "revolute")
    assert run(root, "F10.01", "--set", f"urdf={urdf}")[0] == 0


MISPRINTS = {
    "equation-of-motion": ("q_ddot + c + g", "q_ddot + 1.001 * c + g"),
    "holding-still": ('"tau_hold = g"', '"tau_hold = 1.001 * g"'),
    "kinetic-energy": ("1 / 2 *", "1.001 / 2 *"),
    "computed-torque": ('"e_ddot + K_d', '"1.001 * e_ddot + K_d'),
}


@pytest.mark.parametrize(("name", "words"), [("walker.urdf", "<mimic>"), ("walker.mjcf", "equality")])
def test_a_floating_robot_earns_the_marks_with_its_assumptions_and_still_shows_a_misprint(
    root, capsys, name, words
):
    arguments = (*ARMS, "--strict", "--set", f"urdf={BRANCHED.with_name(name)}", "--set", "states=8")
    for is_cached in (False, True):
        status, formulas = run(root, *arguments)
        assert status == 0
        output = capsys.readouterr().out
        for formula in formulas.values():
            assert all(check["cached"] == is_cached for check in formula["checks"])
            assert any(notice.startswith("assumed: ") and words in notice for notice in formula["notices"])
            assert all(f"note: {notice}" in output for notice in formula["notices"])

    for record, (right, wrong) in MISPRINTS.items():
        edit(root / "formulas" / f"{record}.toml", right, wrong)
    status, formulas = run(root, *arguments)
    assert status == 1
    failed = {id_: [not check["passed"] for check in each["checks"]] for id_, each in formulas.items()}
    assert failed["F10.01"][0] and failed["F10.02"][1] and failed["F10.03"][0] and failed["F10.04"][1]
