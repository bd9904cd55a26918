"""What Windows does differently, simulated."""

import io
import ntpath
import os
import site
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from formulasheet import files
from formulasheet.cli import main, streams, terminal, verify
from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from formulasheet.naming import is_portable
from formulasheet.publish.site.content import site_files
from formulasheet.running import pool, reads
from formulasheet.verification import messages
from formulasheet.verification.results import read_results
from formulasheet.verification.run import Options
from sheets import OHM, OHM_ROWS, check, result_of

WINDOWS = SimpleNamespace(platform="win32", stdout=SimpleNamespace(isatty=lambda: True))


def narrow_stream(monkeypatch, encoding="cp1252"):
    """Make standard output a file in a code page, and return a function that reads it."""
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    return lambda: stream.buffer.getvalue().decode(encoding)


def test_a_script_on_another_drive_is_named_in_full(monkeypatch):
    relpath = lambda path: ntpath.relpath(path, r"C:\work")  # noqa: E731
    monkeypatch.setattr(verify, "os", SimpleNamespace(path=SimpleNamespace(relpath=relpath)))
    monkeypatch.setattr(messages, "sys", WINDOWS)
    monkeypatch.setattr(sys, "argv", ["D:/my sheet/tools/verify.py"])
    assert verify._program() == f'python "{Path(sys.argv[0])}"'
    monkeypatch.setattr(sys, "argv", ["C:/work/tools/verify.py"])
    assert verify._program() == r"python tools\verify.py"


@pytest.mark.parametrize(
    ("root", "written"),
    [
        (r"C:\sheets\optics", r"C:\sheets\optics"),
        (r"C:\My Sheets", r'"C:\My Sheets"'),
        (r"C:\R&D", r'"C:\R&D"'),
        (r"C:\O'Brien", '"C:\\O\'Brien"'),
        ("C:\\My Sheets\\", r'"C:\My Sheets\\"'),
    ],
)
def test_a_rerun_command_is_quoted_for_cmd(monkeypatch, root, written):
    monkeypatch.setattr(messages, "sys", WINDOWS)
    command = messages.rerun_command("F1", Path(root), Options(settings={"m": "2 kg"}))
    assert command == f'formulasheet verify F1 --root {written} --set "m=2 kg"'


def test_the_marks_can_be_read_in_a_code_page(write_sheet, monkeypatch):
    wrong = OHM.replace("E1", "E2").replace("I * R", "2 * I * R")
    root = write_sheet({"formulas/a.toml": OHM + check(OHM_ROWS), "formulas/b.toml": wrong + check(OHM_ROWS)})
    printed = narrow_stream(monkeypatch)
    assert main(["verify", "--root", str(root)]) == 1
    assert "E1  + 1/1 checked" in printed() and "E2  x " in printed() and "\\u" not in printed()


@pytest.mark.parametrize(
    ("encoding", "text", "shown"),
    [
        ("cp1252", "ω ≈ −3 ± 1 s⁻¹, Δ ≤ 2 kΩ", "omega ~= -3 ± 1 s^-1, Delta <= 2 kohm"),
        ("cp1252", "1 × 10⁻¹⁵ m² at 4°", "1 × 10^-15 m² at 4°"),
        ("cp1252", "10¹⁵ 摆", r"10¹\u2075 \u6446"),  # Not 10¹^5, which is another number.
        ("ascii", "2 ± 1 m²", "2 +/- 1 m^2"),
        ("utf-8", "✓ s⁻¹ caf\udce9", r"✓ s⁻¹ caf\xe9"),
    ],
)
def test_what_a_stream_lacks_has_a_stand_in(monkeypatch, encoding, text, shown):
    printed = narrow_stream(monkeypatch, encoding)
    streams.prepare()
    print(text, end="")
    assert printed() == shown


def test_the_old_console_gets_no_escape_codes(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "sys", WINDOWS)
    for name in ("TERM", "TERM_PROGRAM", "WT_SESSION"):
        monkeypatch.delenv(name, raising=False)
    terminal.Terminal(2).line("plain")
    assert capsys.readouterr().out == "plain\n"
    monkeypatch.setenv("WT_SESSION", "1")
    terminal.Terminal(2).line("live")
    assert "\x1b[K" in capsys.readouterr().out


def test_names_that_windows_cannot_have():
    assert not any(
        map(is_portable, ["aux", "CON", "Nul.txt", "com1", "lpt9.2.html", "prn", "a?", "a.", "a "])
    )
    assert all(map(is_portable, ["aux-1", "aux1", "cone", "com10", "F1.aux", "null", "a b"]))


@pytest.mark.parametrize("words", [["aux"], ["CON"], ["nul.1"], ["com1"], ["A", "--module", "optics/aux"]])
def test_new_makes_nothing_that_windows_cannot_check_out(write_sheet, capsys, words):
    root = write_sheet({"formulas/a.toml": OHM})
    assert main(["new", *words, "--root", str(root)]) == 2
    assert f"'{words[-1]}'" in capsys.readouterr().err
    assert os.listdir(root / "formulas") == ["a.toml"]  # noqa: PTH208


@pytest.mark.skipif(files.is_device("aux.html"), reason="this system cannot have the page")
def test_a_record_named_like_a_device_keeps_its_page_where_it_can(write_sheet, monkeypatch):
    root = write_sheet({"formulas/a.toml": OHM.replace("E1", "aux") + check(OHM_ROWS)})
    assert main(["verify", "--no-site", "--root", str(root)]) == 0
    sheet, results = load_sheet(root), read_results(root / "build/results.json")
    assert "formulas/aux.md" in site_files(sheet, results)

    abspath = {"aux.html": r"\\.\aux"}.get  # As Windows 10 answers.
    monkeypatch.setattr(
        files, "os", SimpleNamespace(path=SimpleNamespace(abspath=abspath), replace=os.replace)
    )
    with pytest.raises(SheetError, match=r"formulas/a.toml:1: .* aux.html for a device"):
        site_files(sheet, results)


def test_ids_that_differ_only_in_case_would_share_a_page(write_sheet):
    root = write_sheet({"formulas/a.toml": OHM, "formulas/b.toml": OHM.replace("E1", "e1")})
    with pytest.raises(SheetError, match=r"formulas/b.toml:1: duplicate ID 'e1'"):
        load_sheet(root)


@pytest.mark.parametrize("place", ["", "Lib/site-packages"], ids=["under the prefix", "among the libraries"])
def test_a_sheet_inside_the_environment_is_not_taken_for_installed(write_sheet, tmp_path, monkeypatch, place):
    prefix = tmp_path / "sheet"
    folders = [str(prefix), str(prefix / "Lib/site-packages")]
    as_on_windows = f"import site; site.PREFIXES = {folders[:1]}; site.getsitepackages = lambda: {folders}"
    monkeypatch.setattr(pool, "_START", as_on_windows + pool._START)
    root = Path(place, "mine")
    code = "import helper\ndef measure(I, R):\n    return {'V': I * R * helper.GAIN}"
    write_sheet({root / "formulas/a.toml": OHM + check('run = "c.py:measure"'), root / "checks/c.py": code})
    for gain, status in ((1, "checked"), (2, "failed")):
        write_sheet({root / "checks/helper.py": f"GAIN = {gain}"})
        assert result_of(prefix / root).status == status


def test_the_prefix_is_no_folder_of_libraries(monkeypatch, tmp_path):
    monkeypatch.setattr(site, "PREFIXES", [str(tmp_path)])
    monkeypatch.setattr(site, "getsitepackages", lambda: [str(tmp_path), str(tmp_path / "Lib")])
    folders = reads.installed_folders.__wrapped__()
    assert f"{tmp_path / 'Lib'}{os.sep}" in folders and f"{tmp_path}{os.sep}" not in folders


def test_a_file_that_another_program_holds_is_named(write_sheet, monkeypatch, capsys):
    def refuse(draft, path):
        raise PermissionError(13, "Access is denied", str(draft), None, str(path))

    root = write_sheet({"formulas/a.toml": OHM + check(OHM_ROWS)})
    monkeypatch.setattr(os, "replace", refuse)
    assert main(["verify", "--root", str(root)]) == 2
    assert capsys.readouterr().err.startswith(f"{root / 'build/results.json'}: Access is denied")
    assert not list(root.rglob("*.tmp"))
