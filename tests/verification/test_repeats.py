"""A run in which nothing changed repeats the last one, and no shortcut ever shows in the site."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from formulasheet.cli import main
from formulasheet.cli import verify as command
from formulasheet.verification import repeats
from sheets import OHM, OHM_ROWS, check, contents

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="{}"/></svg>'
POWER = """\
id = "E2"
title = "Power"
equations = ["P = V * I"]
notes = "See E1, and ![a dot](../docs/dot.svg)."
sources = [{ key = "ohm" }]
[symbols]
P = { unit = "W", meaning = "power" }
V = {}
I = { unit = "A", meaning = "current", example = 2, range = [0.1, 5] }
""" + check('run = "power.py:power"\ntolerance = 1e-12')
CODE = """\
import os
def power(V, I):
    return {"P": V * I * float(open("../gain").read()) * float(os.environ.get("GAIN", 1))}
"""
FILES = {
    "formulas/ohm.toml": OHM + check('rows = "ohm.csv"'),
    "formulas/ohm.csv": "V,I,R\n6,2,3\n20,0.25,80\n45,5,9\n",
    "formulas/power.toml": POWER,
    "formulas/sheet.toml": '[symbols]\nV = { unit = "V", meaning = "voltage", example = 3, range = [1, 9] }\n',
    "formulas/sources.toml": '[ohm]\ntitle = "Die galvanische Kette"\n',
    "checks/power.py": CODE,
    "../gain": "1",
    "docs/dot.svg": SVG.format(1),
    "site/a.md": "# A lesson\n\n@formula(E1)\n\nIt gives @value(V).\n",
    "site/a.py": "def example(sheet):\n    return {'V': sheet['E1'].evaluate(I=2, R=3)}\n",
    "mkdocs.yml": "INHERIT: ../base.yml\ntheme:\n  custom_dir: look\n",
    "../base.yml": "site_name: Mine\n",
    "look/extra.txt": "one",
}


def edited(file, old, new):
    assert old in FILES[file]
    return {file: FILES[file].replace(old, new)}


@pytest.fixture
def run(capsys, monkeypatch):
    """Verify, and give the exit status, whether the last run was repeated, and what was printed but for the time."""
    loads, load = [], command.load_for
    monkeypatch.setattr(command, "load_for", lambda *given: loads.append(1) or load(*given))
    monkeypatch.delenv("GAIN", raising=False)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")  # Midnight may pass during a test.
    monkeypatch.setattr(repeats, "_today", lambda: "today")

    def run(root, *words):
        loads.clear()
        status = main(["verify", "--root", str(root), *words])
        return status, not loads, re.sub(r" in [\d.]+ s", "", capsys.readouterr().out)

    return run


def test_a_repeat_prints_and_writes_what_a_cached_run_does(run, frozen_sheet, tmp_path):
    root = shutil.copytree(frozen_sheet, tmp_path / "sheet", ignore=shutil.ignore_patterns("build"))
    assert run(root, "--no-site")[:2] == (0, False)
    (root / "build/results.json").unlink()
    status, is_repeat, printed = run(root, "--no-site")
    written = (root / "build/results.json").read_bytes()
    assert (status, is_repeat) == (0, True)
    shutil.rmtree(root / repeats.CACHE_FOLDER)
    assert run(root, "--no-site") == (0, False, printed)
    assert (root / "build/results.json").read_bytes() == written


def test_whatever_could_change_a_verdict_is_noticed(run, write_sheet, monkeypatch):
    root = write_sheet(FILES)
    faults = [
        edited("formulas/ohm.toml", "I * R", "R * R"),
        edited("formulas/ohm.csv", "45", "46"),
        edited("formulas/sheet.toml", '"V"', '"m"'),
        edited("formulas/sources.toml", "[ohm]", "[amp]"),
        edited("checks/power.py", "V * I", "V + I"),
        {"../gain": "2"},
    ]
    for fault in faults:
        assert (run(root, "--no-site")[0], run(root, "--no-site")[:2]) == (0, (0, True))
        (file,) = fault
        before = (root / file).stat()
        write_sheet(fault)
        os.utime(root / file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert run(root, "--no-site")[0] != 0, file
        write_sheet({file: FILES[file]})

    for new in ("formulas/#copy.toml", "formulas/tagged/copy.toml", "checks/ohm.csv"):
        write_sheet({"formulas/tagged/CACHEDIR.TAG": ""})
        assert (run(root, "--no-site")[0], run(root, "--no-site")[:2]) == (0, (0, True))
        write_sheet({new: FILES["formulas/ohm.toml"]})
        assert run(root, "--no-site")[0] == 2, new
        (root / new).unlink()

    assert (run(root, "--no-site")[0], run(root, "--no-site")[:2]) == (0, (0, True))
    assert run(root, "--no-site", "--strict")[:2] == (1, False)
    for words in (["--seed", "1"], ["--no-cache"], ["E1"]):
        assert run(root, "--no-site", *words)[:2] == (0, False)
    monkeypatch.setenv("GAIN", "2")
    assert run(root, "--no-site")[0] == 1


@pytest.mark.parametrize(
    "files",
    [
        {"checks/power.py": "import subprocess, sys\nsubprocess.run([sys.executable, '-V'])\n" + CODE},
        {"formulas/power.toml": "draft = true\n" + POWER, "checks/power.py": CODE + "1 / 0"},
        {"mkdocs.yml": "hooks: [hook.py]", "hook.py": ""},
        {"mkdocs.yml": "site_name: !ENV [NAME, Mine]"},
        {"mkdocs.yml": "nav: [index.md, nope.md]"},
    ],
    ids=["a program", "a draft's check fails", "a hook", "a variable in the settings", "a warning"],
)
def test_a_run_that_rests_on_the_unknown_is_not_repeated(run, write_sheet, files):
    root = write_sheet({file: text for file, text in FILES.items() if not file.startswith("site/")} | files)
    words = [] if "mkdocs.yml" in files else ["--no-site"]
    assert [run(root, *words)[:2] for _ in range(2)] == [(0, False)] * 2


def relink(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def test_a_link_that_leads_to_another_table_is_noticed(run, write_sheet):
    good = FILES["formulas/ohm.csv"]
    tables = {"formulas/1.log": good, "formulas/2.log": good.replace("45", "46")}
    root = write_sheet({"formulas/ohm.toml": OHM + check('rows = "latest.log"'), **tables})
    relink(root / "formulas/latest.log", "1.log")
    assert [run(root, "--no-site")[:2] for _ in range(2)] == [(0, False), (0, True)]
    relink(root / "formulas/latest.log", "2.log")
    assert run(root, "--no-site")[0] == 1


def test_a_link_that_leads_to_another_picture_or_other_settings_is_noticed(run, write_sheet):
    files = {
        "formulas/ohm.toml": OHM + check(OHM_ROWS),
        "site/a.md": "# A",
        "mkdocs.yml": "INHERIT: ../base.yml",
    }
    for number in (1, 2):
        files |= {f"docs/{number}.svg": SVG.format(number), f"../{number}.yml": f"site_name: No{number}"}
    root = write_sheet(files)
    relink(root / "site/f.svg", "../docs/1.svg")
    relink(root / "../base.yml", "1.yml")
    assert run(root)[0] == 0
    before = (root / "build/html/lessons/f.svg").read_bytes()
    relink(root / "site/f.svg", "../docs/2.svg")
    assert run(root)[0] == 0 and (root / "build/html/lessons/f.svg").read_bytes() != before
    relink(root / "../base.yml", "2.yml")
    assert run(root)[0] == 0 and "No2" in (root / "build/html/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("record", "new"),
    [
        ("draft = true\n" + OHM + check('rows = "new.log"'), {"new.log": FILES["formulas/ohm.csv"]}),
        (OHM + check('rows = "ohm.log"'), {"formulas/ohm.log": ""}),
        ('notes = "![A](../dist/f.svg)"\n' + OHM + check(OHM_ROWS), {"dist/f.svg": SVG.format(1)}),
    ],
    ids=["a draft's table", "a second table of that name", "a picture"],
)
def test_a_file_that_was_looked_for_is_noticed_under_any_name(run, write_sheet, record, new):
    other = OHM.replace("E1", "E2") + check(OHM_ROWS)
    root = write_sheet(
        {"formulas/a.toml": record, "formulas/b.toml": other, "ohm.log": FILES["formulas/ohm.csv"]}
    )
    assert run(root, "--no-site")[0] == 0
    status, is_repeat, printed = run(root, "--no-site")
    assert (status, is_repeat) == (0, True)
    write_sheet(new)
    _, is_repeat, now = run(root, "--no-site")
    assert not is_repeat and now != printed


def test_a_failure_that_only_no_cache_shows_is_not_undone_by_the_next_run(run, write_sheet):
    unseen = "import ctypes\nassert not ctypes.CDLL(None).getenv(b'RIG_OFF')\n"
    root = write_sheet(FILES | {"checks/power.py": unseen + CODE})
    assert run(root, "--no-site")[0] == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RIG_OFF", "1")
        assert [run(root, "--no-site", *words)[0] for words in ([], ["--no-cache"], [])] == [0, 1, 1]


def test_after_a_series_of_edits_the_site_is_that_of_a_build_from_nothing(run, write_sheet, tmp_path):
    """The build from nothing is in a process of its own, which has no memory of the others."""
    root = write_sheet(FILES)
    edits = [
        edited("formulas/ohm.toml", '"V = I * R"', '"V / I = R"'),
        edited("formulas/ohm.csv", "45,5,9", "36,4,9"),  # The calculator warns outside the evidence.
        edited("formulas/sheet.toml", "voltage", "tension ∮"),
        edited("formulas/sources.toml", "Kette", "Kette, 1827"),
        edited("checks/power.py", "V * I", "I * V"),
        edited("site/a.py", "R=3", "R=4")
        | {"formulas/third.toml": OHM.replace("E1", "E3") + check(OHM_ROWS)},
        {"docs/dot.svg": SVG.format(2)},
        {"../base.yml": "site_name: Ours\n"},
        {"look/extra.txt": "two"},
    ]
    assert run(root)[0] == 0
    for edit in edits:
        before = contents(root / "build/html")
        assert run(root)[:2] == (0, True)
        write_sheet(edit)
        assert run(root)[:2] == (0, False)
        assert contents(root / "build/html") != before, edit
    (root / "formulas/third.toml").unlink()
    assert run(root)[:2] == (0, False)
    (root / "build/html/index.html").write_text("defaced")
    assert [run(root)[:2] for _ in range(2)] == [(0, False), (0, True)]

    built = (root / "build").rename(tmp_path / "built")
    subprocess.run([sys.executable, "-m", "formulasheet", "verify", "--root", root], check=True)
    for folder in ("html", "pages"):
        assert contents(built / folder) == contents(root / "build" / folder)


WATCHED_RUN = """
import json, os, sys
from pathlib import Path
from formulasheet.cli import main
from formulasheet.running import watchlist
opened, watched = set(), watchlist.Watchlist()
sys.addaudithook(lambda event, given: event == "open" and opened.add(str(given[0])))
with watchlist.collecting(watched):
    main(["verify"])
unwatched = set(map(os.path.realpath, opened)) - {os.path.realpath(each.name) for each in watched.grounds}
print(*unwatched, sep="\\n", file=sys.stderr)
"""


def test_every_file_that_a_run_opens_is_among_its_grounds(write_sheet, tmp_path):
    root = write_sheet(FILES)
    done = subprocess.run([sys.executable, "-c", WATCHED_RUN], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0 and (root / "build/html/sheet.json").exists()
    unwatched = [Path(line) for line in done.stderr.splitlines()]
    authors = [path for path in unwatched if path.is_relative_to(tmp_path.resolve()) and path.is_file()]
    assert (
        authors
        and [path for path in authors if "build" not in path.relative_to(tmp_path.resolve()).parts] == []
    )
