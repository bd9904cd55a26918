"""F9.01 to F9.08: their marks, and that they would be lost to any slip of the hand."""

import math
import re
import shutil

import pytest

import gravity
from formulasheet import load
from formulasheet.cli import main
from formulasheet.loading.sheet import load_sheet
from sheets import edit, results_of


@pytest.fixture(scope="module")
def root(copy_sheet, tmp_path_factory):
    return copy_sheet(tmp_path_factory.mktemp("validation"), *(f"F9.0{number}" for number in range(1, 9)))


@pytest.fixture(scope="module")
def sheet(root):
    return load(root)


@pytest.fixture(scope="module")
def results(root):
    return results_of(root)


def test_all_eight_are_checked_with_nothing_excused_by_the_kinds_of_evidence_promised(results):
    assert [(r.status, r.planted.excused, r.omissions, r.notices) for r in results.values()] == [
        ("checked", [], [], [])
    ] * 8
    kinds = {id_: {check.kind for check in result.checks} for id_, result in results.items()}
    assert all("simulation" in kinds[id_] for id_ in ("F9.01", "F9.02", "F9.05"))
    assert all("monte-carlo" in kinds[id_] for id_ in ("F9.03", "F9.06", "F9.07"))


@pytest.mark.parametrize(
    ("id_", "symbol", "inputs", "expected"),
    [
        ("F9.01", "m", {"k": 1962, "g": 9.81, "d": 2}, 100),
        ("F9.01", "L_s", {"k": 30, "W_s": 20}, 1.5),
        ("F9.02", "k", {"I": 0.25, "omega_n": 4}, 4),
        ("F9.04", "h", {"g": 9.7803253359 - 3.086e-6 * 8000, "phi": 0}, 8000),
        ("F9.06", "T", {"N_best": 1.108857552878545, "sigma": 0.05}, 20),
    ],
)
def test_a_real_input_far_from_the_reference_pendulum_is_not_refused(sheet, id_, symbol, inputs, expected):
    result = sheet[id_].solve(symbol, inputs)
    assert (result.si, result.warnings) == (pytest.approx(expected), ())


WIDE_ERRORS = {"I": 1, "m_read": 1, "L_s": 1, "T": 1, "g": 10, "delta_m": 0, "delta_L": 0, "delta_g": 0}


@pytest.mark.parametrize(
    ("id_", "symbol", "inputs", "warning"),
    [
        ("F9.01", "k", {"m": -1, "g": 9.81, "d": 0.1}, "assumes m > 0"),
        ("F9.03", "delta_I", {**WIDE_ERRORS, "delta_T": 0.1}, "claimed only where"),
        ("F9.05", "t_zero", {"A": 30, "delta_theta": 0.0015, "omega": 7.7}, "outside its range"),
        ("F9.05", "t_zero", {"A": 0.1, "delta_theta": 0.0015, "omega": 7.7}, "assumes A >= 3"),
        ("F9.05", "t_peak", {"A": 1, "delta_theta": 0.0015, "omega": 7.7}, "claimed only where"),
    ],
)
def test_beyond_a_claim_there_is_a_warning_and_still_an_answer_for_bench(sheet, id_, symbol, inputs, warning):
    with pytest.warns(UserWarning, match=warning):
        sheet[id_].solve(symbol, inputs)


@pytest.mark.parametrize(
    ("phi", "h"), [(0, 0), (0.3, 250), (-0.8, 9000), (math.pi / 2, 3000), (-math.pi / 2, 0)]
)
def test_the_slope_of_the_potential_is_boules_gravity_where_boule_applies(phi, h):
    assert gravity.slope_of_potential(phi, h) == pytest.approx(gravity.at_height(phi, h), rel=1e-10)


def test_the_gravity_constants_lie_where_the_reference_computation_found_them(results):
    gaps = [check.relative_error for check in results["F9.04"].checks[4:9]]
    assert gaps == pytest.approx([4.0e-13, 2.5e-11, 1.7e-12, 2.139e-7, 4.61e-5], rel=0.01)


@pytest.mark.parametrize(
    ("id_", "sweep", "curve", "scale", "reaches"),
    [
        ("F9.02", 0, 0, math.pi / 180, (5.12, 16.1)),
        ("F9.02", 1, 0, 1, (0.032, 0.10)),
        (
            "F9.03",
            0,
            0,
            0.01 / math.sqrt(2),
            (2.5, 7.8),
        ),  # The equation states the square, which errs twice as much.
        ("F9.04", 0, 0, 1000, (114, 360)),
        ("F9.05", 0, 0, math.pi / 180, (8.87, 28.0)),
        ("F9.05", 0, 1, math.pi / 180, (6.27, 19.8)),
        ("F9.05", 1, 0, 1, (84, 8.6)),
    ],
)
def test_sweeps_find_where_each_approximation_ends(results, id_, sweep, curve, scale, reaches):
    found = results[id_].sweeps[sweep].curves[curve].reaches
    # The figures have two or three digits, and may take the error relative to the other side: 1 % at most.
    assert [found["0.1 %"] / scale, found["1 %"] / scale] == pytest.approx(reaches, rel=0.016)


def slips(equation):
    """Edits made on the text, with no help from the planter: each number, sign, operator and function."""
    for token in re.finditer(r"(?<![\w.])\d+(?:\.\d+)?|[-+*/]|\b(?:sin|sqrt|abs|exp)\b", equation):
        swaps = {"+": ["-"], "-": ["+"], "*": ["/", "* 1.02 *"], "/": ["*"], "sin": ["cos"]}
        is_number = token[0][0].isdigit()
        for new in (
            [f"{float(token[0]) * by:g}" for by in (0.98, 2)] if is_number else swaps.get(token[0], [""])
        ):
            yield equation[: token.start()] + new + equation[token.end() :]
    for term in re.finditer(r" [-+] (\([^()]*\)\^2|[\w *^]+(?=\)|$))", equation):
        yield equation[: term.start()] + equation[term.end() :]


@pytest.mark.parametrize("number", range(1, 8))
def test_any_edit_of_a_factor_sign_exponent_or_term_fails_with_no_check_rerun(
    root, results, tmp_path, number
):
    formula = load_sheet(root)[f"F9.0{number}"]
    shutil.copytree(
        root, tmp_path, dirs_exist_ok=True, ignore=lambda _, names: [n for n in names if n.endswith(".toml")]
    )
    for name in ("sources", "sheet"):
        shutil.copy(root / f"formulas/{name}.toml", tmp_path / "formulas")
    texts = [each if isinstance(each, str) else each["is"] for each in formula.document.data["equations"]]
    edits = [(text, slip) for text in texts for slip in slips(text)]
    assert len(edits) >= 6
    for text, slip in edits:
        (tmp_path / formula.file).write_text(
            formula.document.text.replace(f'"{text}"', f'"{slip}"'), encoding="utf-8"
        )
        (result,) = results_of(tmp_path).values()
        assert result.status == "failed", slip
        moves_a_switch = "abs(" in text and not slip.startswith(text.partition(" <=")[0])
        assert moves_a_switch or all(  # Points are placed beside a switch, so those checks have new ones.
            check.cached
            for check, own in zip(result.checks, formula.checks, strict=True)
            if own.method.key != "rows"
        )


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("local-gravity", "3.086e-6", "3.068e-6"),
        ("local-gravity", "0.00193185265241", "0.001931851353"),
        ("period-uncertainty", "1.108857552878545", "1.108857552878554"),
        ("agreement", "<= 2 *", "<= 1.96 *"),
        ("standard-gravity", "value = 9.80665", "value = 9.8062"),
    ],
)
def test_the_nearest_wrong_values_exit_1_and_leave_the_site_as_it_was(
    root, results, tmp_path, file, right, wrong
):
    shutil.copytree(root, tmp_path, dirs_exist_ok=True)
    site = tmp_path / "build/html"
    site.mkdir()
    (site / "index.html").write_text("published")
    edit(tmp_path / f"formulas/{file}.toml", right, wrong)
    assert main(["verify", "--root", str(tmp_path)]) == 1
    assert [(path.name, path.read_text()) for path in site.iterdir()] == [("index.html", "published")]
