"""A missing program never goes unnoticed in CI."""

import sys

import pytest

from programs import required_program


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)])
def test_a_missing_program_fails_in_ci_and_is_skipped_elsewhere(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PATH", str(tmp_path))
    # Both are caught, since a skip that escaped would not fail this test.
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as stopped:
        required_program("pdftotext", advice="install Poppler")
    assert (stopped.type, stopped.value.msg) == (outcome, "pdftotext is not on PATH; install Poppler")


def test_any_of_the_names_will_do(monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert required_program("no-such-program", sys.executable, advice="install Python") == sys.executable
