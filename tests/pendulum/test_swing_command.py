import json

import pytest

from formulasheet.cli import main
from formulasheet.pendulum import plot
from logged_swings import PERIOD, clock, motion, table


@pytest.fixture
def log(tmp_path, monkeypatch):
    time = clock(0, 6, 50)
    path = tmp_path / "logs" / "run $1$.csv"
    path.parent.mkdir()
    path.write_text(table("# simulated\nTime (s),theta_rad", time, motion(time)[0]), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return path


def test_json_has_the_documented_keys_and_nothing_is_written_beside_the_log(log, tmp_path, capsys):
    assert main(["swing", str(log), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["period_s"] == pytest.approx(PERIOD, abs=4 * found["u_period_s"])
    assert found["mean_period_s"] > 1.003 * PERIOD
    assert found["decay_per_s"] == pytest.approx(0.1, rel=0.01)
    assert (found["warnings"], found["simulated"]) == ([], True)
    image = (tmp_path / found["plot"]).read_bytes()
    assert image.startswith(b"\x89PNG")
    assert b"SIMULATED" in image
    assert list(log.parent.iterdir()) == [log]
    assert plot.save_plot(image, log, None).name == found["plot"] == "run $1$.swing.png"


def test_the_text_says_which_columns_and_units_were_used(log, capsys):
    assert main(["swing", str(log), "--no-plot", "--window", "1", "5"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("SIMULATED")
    assert "column 1 'Time (s)' in s" in text
    assert "column 2 'theta_rad': angle in rad" in text


def test_a_plot_never_replaces_another_file(log, tmp_path, capsys):
    photo = tmp_path / "run $1$.swing.png"
    photo.write_bytes(b"a photo")
    assert plot.save_plot(b"plot", log, None).name == "run $1$-2.swing.png"
    assert main(["swing", str(log), "--plot", str(photo)]) == 2
    assert "not an earlier plot" in capsys.readouterr().err
    assert photo.read_bytes() == b"a photo"


def test_a_working_folder_that_cannot_be_written_sends_the_plot_elsewhere(log, tmp_path, monkeypatch):
    write = plot.write_atomically

    def refuse_here(path, content):
        if not path.is_absolute():
            raise PermissionError
        write(path, content)

    monkeypatch.setattr(plot, "write_atomically", refuse_here)
    monkeypatch.setattr(plot.tempfile, "tempdir", str(tmp_path))
    assert plot.save_plot(b"plot", log, None).read_bytes() == b"plot"


def test_a_refusal_names_the_log_and_exits_2(log, capsys):
    assert main(["swing", str(log), "--window", "20", "30"]) == 2
    assert capsys.readouterr().err.startswith(f"{log}: --window 20 30 holds too few samples")
