import hashlib
import html
import json
import runpy
import shutil
import subprocess

import pytest

from formulasheet.cli import main
from programs import required_program
from sheets import OHM, copy_records_and_checks

STIFFNESS, INERTIA, ROTOR = 0.344028728, 0.0058208, 2.5e-4  # at 40° N and 100 m
MOTOR = ("[motor]", "[model]")
FILE_MODEL = 'file = "pendulum.xml"\nstiffness_uncertainty = "0.1 %"\ninertia_uncertainty = "0.2 %"'


@pytest.fixture
def folder(repository, tmp_path, monkeypatch):
    """A copy of the example, outside any sheet."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(repository / "examples" / "bench", tmp_path / "bench")


def edit(folder, *changes, motor=False):
    record = folder / "bench.toml"
    text = record.read_text(encoding="utf-8")
    if not motor and MOTOR[0] in text:
        text = text[: text.index(MOTOR[0])] + text[text.index(MOTOR[1]) :]
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    record.write_text(text, encoding="utf-8")
    return str(record)


@pytest.fixture
def bench(capsys):
    def run(record, *flags, status=0):
        report = () if "--report" in flags else ("--no-report",)
        assert main(["bench", str(record), "--json", *report, *flags]) == status
        output = capsys.readouterr()
        return output.err if status == 2 else json.loads(output.out)

    return run


def test_an_actuators_armature_is_the_rotors_and_gravcomp_never_agrees(folder, bench):
    model = folder / "pendulum.xml"
    text = model.read_text(encoding="utf-8")
    motor = f'<actuator><motor joint="hinge" gear="10" armature="{ROTOR / 100}"/></actuator></mujoco>'
    model.write_text(text.replace("</mujoco>", motor), encoding="utf-8")
    assert bench(folder / "bench.toml")["inertia"]["model"]["value"] == pytest.approx(INERTIA)
    model.write_text(text.replace("<body ", '<body gravcomp="0.5" '), encoding="utf-8")
    assert "gravcomp bears some of its weight" in bench(folder / "bench.toml", status=2)


def test_the_example_agrees_and_validates_nothing(folder, bench):
    found = bench(folder / "bench.toml")
    assert (found["agrees"], found["simulated"], found["validated"], found["warnings"]) == (
        True,
        True,
        False,
        [],
    )
    assert found["gravity"]["value"] == pytest.approx(9.801388263, rel=1e-9)
    assert found["stiffness"]["value"] == pytest.approx(0.343982, rel=2e-6)  # from a reading of 208.9 g
    assert found["stiffness"]["model"]["value"] == pytest.approx(STIFFNESS, rel=1e-8)
    assert found["inertia"]["model"]["value"] == pytest.approx(INERTIA, rel=1e-9)
    # The rounded reading is 1.37e-4 low; what remains is the period's error, doubled.
    assert found["inertia"]["value"] / INERTIA == pytest.approx(208.9 / 208.9285714, abs=1e-4)
    assert found["armature"]["value"] == pytest.approx(ROTOR, abs=3 * found["armature"]["u"])
    assert found["armature"]["u"] < 0.01 * ROTOR

    terms = {term["instrument"]: term["relative_u"] for term in found["budget"]}
    period = found["period"]
    expected = {
        "lever": 0.5 / 168,
        "scale": 0.1 / 208.9,
        "period": 2 * period["u"] / period["value"],
        "gravity": 1e-3 / 9.8014,
    }
    assert terms == pytest.approx(expected, rel=1e-4)
    assert sum(term["share"] for term in found["budget"]) == pytest.approx(1)
    assert found["improve"] == "lever"
    combined = (sum(u**2 for u in expected.values()) + 0.002**2) ** 0.5
    assert found["inertia"]["detectable_gap"] == pytest.approx(2 * combined, rel=1e-3)
    assert found["inertia"]["detectable_gap_95"] == pytest.approx(3.645 * combined, rel=1e-3)
    assert found["end_crossings"]["best_cycles"] == pytest.approx(15.8, rel=0.01)


def test_a_forgotten_screw_disagrees(folder, bench, tmp_path):
    runpy.run_path(str(folder / "simulate.py"))["write_bench"](tmp_path / "screw", screw=0.005)
    found = bench(edit(tmp_path / "screw"), status=1)
    assert found["agrees"] is False
    assert min(found["stiffness"]["e_n"], found["inertia"]["e_n"]) > 3
    assert found["inertia"]["value"] == pytest.approx(INERTIA + 0.005 * 0.168**2, rel=5e-4)
    assert "simulated bench disagrees" in found["verdict"]


def test_a_log_that_says_simulated_outweighs_the_record(folder, bench):
    record = edit(folder, ("simulated = true", ""))
    assert bench(record)["validated"] is False
    log = folder / "simulated-free.csv"
    log.write_text(log.read_text().partition("\n")[2])
    assert bench(record)["validated"] is True


def test_a_model_given_as_values_in_other_units(folder, bench):
    values = 'stiffness = "344.0 ± 0.3 mN m/rad"\ninertia = "60 ± 0.1 kg cm^2"'
    found = bench(edit(folder, (FILE_MODEL, values), ('"40 deg"', '"40° S"')), status=1)
    assert (found["stiffness"]["agrees"], found["inertia"]["agrees"]) == (True, False)


def test_the_sheets_own_formulas_are_applied(folder, bench, repository, tmp_path):
    record = edit(folder)
    before = bench(record)
    copy_records_and_checks(repository, tmp_path)
    changes = {
        "validation/agreement.toml": ("<= 2 * sqrt", "<= 4 * sqrt"),
        "validation/inertia-budget.toml": ("(delta_L / L_s)^2", "(3 * delta_L / L_s)^2"),
        "pendulum/large-swing-period.toml": ('"T = T_0 * (2 / pi)', '"T = T_0 * (2.002 / pi)'),
    }
    for name, (old, new) in changes.items():
        path = tmp_path / "formulas" / name
        path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    after = bench(record)
    assert after["sheet"] == str(tmp_path.resolve())
    assert after["stiffness"]["e_n"] == pytest.approx(before["stiffness"]["e_n"] / 2)
    assert after["budget"][0]["relative_u"] == pytest.approx(3 * before["budget"][0]["relative_u"])
    assert after["inertia"]["value"] == pytest.approx(before["inertia"]["value"] / 1.001**2, rel=1e-5)
    (tmp_path / "formulas" / "validation" / "agreement.toml").write_text("id = ")
    assert "no usable F9.07" in bench(record, status=2)


def test_every_problem_in_a_record_is_listed_with_its_line(folder, bench):
    record = edit(
        folder,
        ('"40 deg"', "140"),
        ('"208.7 ± 0.1 g"', '"208.7 ± 0.1"'),
        ('"209.1 ± 0.1 g"', '"209.1 ± 0.1 mm"'),
        ('"168 ± 0.5 mm"', '"168 mm"'),
        ("simulated-free.csv", "gone.csv"),
    )
    problems = bench(record, status=2).splitlines()
    expected = [(7, "-90 to 90"), (11, "no unit"), (12, "mm"), (13, "no uncertainty"), (16, "gone.csv")]
    for problem, (line, words) in zip(problems, expected, strict=True):
        assert problem.startswith(f"{record}:{line}: ")
        assert words in problem


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("version = 1", "version = 2"), ":1: this release cannot read version 2. Upgrade"),
        (("lever =", "leaver ="), ":13: unknown key 'leaver'. Did you mean 'lever'?"),
        (("counts_per_turn = 4096", 'column = "angel"'), "'column' 'angel' names no column"),
        (("counts_per_turn = 4096", ""), "counts_per_turn"),
        ((FILE_MODEL, 'inertia = "1 kg m^2"'), "neither a file nor a pair"),
        (("[model]", '[model]\njoint = "hing"'), ":21: the model has no hinge 'hing'. Did you mean 'hinge'?"),
    ],
)
def test_an_unusable_record_says_what_to_change(folder, bench, change, message):
    assert message in bench(edit(folder, change), status=2)


def test_the_report_has_the_hash_and_the_commit_and_spares_an_edited_page(folder, bench, tmp_path):
    record, page = edit(folder), tmp_path / "site" / "run.md"
    program = required_program("git", advice="install Git")
    git = [program, "-C", str(folder), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Measure"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    bench(record, "--report", str(page))
    text = page.read_text(encoding="utf-8")
    assert f"Commit: {commit}\n" in text
    assert hashlib.sha256((folder / "simulated-free.csv").read_bytes()).hexdigest() in text
    assert "SIMULATED" in text
    assert b"SIMULATED" in (tmp_path / "site" / "run.swing.png").read_bytes()

    bench(edit(folder, ("100 m", "120 m")), "--report", str(page))
    edited = page.read_text(encoding="utf-8").replace("## Error", "My remark.\n\n## Error")
    assert f"{commit}-dirty" in edited
    page.write_text(edited, encoding="utf-8")
    assert "not an untouched report" in bench(record, "--report", str(page), status=2)
    assert page.read_text(encoding="utf-8") == edited


def test_a_sheet_publishes_the_report_and_the_users_text_stays_text(folder, bench, write_sheet):
    hostile = "- @value(x) @formula(F1) <script>a</script> $x$ *b* _c_ [d](e.md) `f` | &amp; \\ {{ 1 }} #"
    record = edit(
        folder, ('"A simulated bench run"', f"'{hostile}'"), ('notes = "The', f"notes = '{hostile}' # ")
    )
    root = write_sheet({"formulas/ohm.toml": OHM})
    bench(record, "--report", str(root / "site" / "my run.md"))
    assert main(["verify", "--root", str(root)]) == 0
    page = (root / "build" / "html" / "lessons" / "my run.html").read_text(encoding="utf-8")
    assert "<script>a" not in page
    assert f"<p>{hostile}</p>" in html.unescape(page)
    assert f"{hostile} (simulated)" in html.unescape(page)
    assert "[//]" not in page
    assert (root / "build" / "html" / "lessons" / "my run.swing.png").is_file()


def test_a_sheet_whose_ids_mean_something_else_is_passed_over(folder, bench, repository, tmp_path):
    record = edit(folder)
    alone = bench(record)
    (tmp_path / "formulas").mkdir()
    (tmp_path / "formulas" / "ohm.toml").write_text(OHM.replace("E1", "F9.01"), encoding="utf-8")
    assert bench(record) == alone
    assert "no usable F6.09, F9.01, F9.02" in bench(record, "--root", str(tmp_path), status=2)

    copy_records_and_checks(repository, tmp_path)
    (tmp_path / "formulas" / "validation" / "static-balance.toml").unlink()
    assert bench(record) == alone


def test_a_message_about_a_log_names_keys_and_no_flags(folder, bench):
    message = bench(edit(folder, ("counts_per_turn = 4096", 'unit = "rad"')), status=2)
    assert "Check 'unit' and 'signal'" in message and "under [swing] in bench.toml" in message
    assert "--" not in message.rpartition(".csv")[2]
