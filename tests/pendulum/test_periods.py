"""The table of period against amplitude, from a log to a verdict."""

import numpy as np
import pytest

from formulasheet.cli import main
from logged_swings import PERIOD, clock, motion, table
from sheets import check, record, result_of

EXACT = "T = T_0 * (2 / pi) * ellipk(sin(A / 2)^2)"
TIME = clock(0, 30, 200)


@pytest.fixture(scope="module")
def angles():
    return motion(TIME, degrees=80, sigma=0.03)[0] + np.random.default_rng(0).normal(0, 2e-3, len(TIME))


def write(tmp_path, text, *flags):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    return main(
        ["swing", str(tmp_path / "log.csv"), "--no-plot", "--periods", str(tmp_path / "p.csv"), *flags]
    )


def judged(write_sheet, tmp_path, equation):
    text = record(
        equation, check('rows = "p.csv"\nfit = ["T_0"]', kind="measurement"), T="s", T_0="s", A="deg"
    )
    rows = (tmp_path / "p.csv").read_text(encoding="utf-8")
    return result_of(write_sheet({"formulas/a.toml": text, "formulas/p.csv": rows}))


def test_the_table_tells_the_exact_law_from_its_series(write_sheet, tmp_path, angles):
    assert write(tmp_path, table("t (s),angle (rad)", TIME, angles)) == 0
    result = judged(write_sheet, tmp_path, EXACT)
    fitted = result.checks[0].fitted["T_0"]
    assert result.validated and not result.notices
    assert fitted.value == pytest.approx(PERIOD, abs=4 * fitted.u)
    assert judged(write_sheet, tmp_path, "T = T_0 * (1 + A^2 / 16)").status == "failed"


def test_a_simulated_log_gives_a_table_that_validates_nothing(write_sheet, tmp_path, angles):
    assert write(tmp_path, table("# simulated\nt (s),angle (rad)", TIME, angles)) == 0
    result = judged(write_sheet, tmp_path, EXACT)
    assert result.checks[0].passed and result.checks[0].measurement.simulated and not result.validated


@pytest.mark.parametrize(
    ("header", "flags", "cause"),
    [
        ("rate (rad/s)", [], "needs a pendulum's angle"),
        ("angle (rad)", ["--spring"], "needs a pendulum's angle"),
        ("angle (rad)", ["--window", "0", "6"], "needs 10 cycles"),
    ],
)
def test_a_swing_that_cannot_give_the_table_is_refused(tmp_path, capsys, angles, header, flags, cause):
    assert write(tmp_path, table(f"t (s),{header}", TIME[:2400], angles[:2400]), *flags) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "p.csv").exists()


def test_it_replaces_only_an_earlier_table(tmp_path, angles):
    log = table("t (s),angle (rad)", TIME[:2400], angles[:2400])
    assert [write(tmp_path, log), write(tmp_path, log)] == [0, 0]
    (tmp_path / "p.csv").write_text("mine", encoding="utf-8")
    assert write(tmp_path, log) == 2 and (tmp_path / "p.csv").read_text(encoding="utf-8") == "mine"
