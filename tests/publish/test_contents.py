"""What the pages say about formulas of every status, and checks of every sort."""

import json
import re

import pytest

from formulasheet.errors import SheetError
from formulasheet.publish.site.content import site_files
from page_text import without_tags

SYMBOLS = """
[symbols]
x = { unit = "mm", meaning = "distance", range = [1, 9000] }
v = { unit = "m/s", meaning = "speed", example = 2, range = [1, 3] }
t = { unit = "s", meaning = "time", example = 3, range = [0.5, 3] }
"""
GOOD_ROWS = 'kind = "reference"\nrows = [{ x = "6 m", v = 2, t = 3 }, { x = "3 m", v = 1.5, t = 2 }]\ntolerance = 1e-9'
LOOSE_ROWS = GOOD_ROWS.replace("1e-9", "0.15")
CHECKS = '''
def walk(v, t):
    """Walk at a steady pace."""
    return {"x": sum(v * t / 8 for _ in range(8))}

def speed_up(v, t):
    return {"x": v * t / (1 - t * t / 1000)}

def stumble(v, t):
    raise ValueError("tripped")
'''


def record(id_, check="", head="", equation="x = v * t"):
    checks = check and f'[[checks]]\ntitle = "Trial"\n{check}'
    return f'id = "{id_}"\ntitle = "Travel"\nequations = ["{equation}"]\n{head}\n{SYMBOLS}\n{checks}'


@pytest.fixture(scope="module")
def files(make_sheet):
    run = 'kind = "simulation"\nrun = "walk.py:walk"\ntolerance = 1e-12\nwhy = "Only rounding."\n'
    run += 'goal = "Pace it out."\nlimits = "No running."\n'
    run += '[[sweeps]]\ntitle = "Speeding up"\nrun = "walk.py:speed_up"\nover = "t"\nrange = [0.5, 5]'
    excuses = 'excused = [{ error = "x = 1.1 * v * t", why = "A rough table." }]'
    records = {
        "A1": record(
            "A1", run, 'notes = "See A2."\nsources = [{ key = "b", where = "p. 7", status = "read" }]'
        ),
        "A2": record("A2", LOOSE_ROWS),
        "A3": record("A3"),
        "A4": record("A4", LOOSE_ROWS, excuses),
        "A5": record("A5", 'kind = "simulation"\nrun = "walk.py:stumble"'),
        "A6": record("A6", GOOD_ROWS, equation="x = v / t"),
        "A7": record("A7", 'kind = "derivation"\nfollows_from = ["A1"]', equation="v = x / t"),
        "A8": record("A8", 'kind = "derivation"\ngiven = { t = 0 }\ngives = "x = 0"'),
        "A9": record("A9", GOOD_ROWS.replace("reference", "consistency")),
    }
    sheet, results = make_sheet(
        {f"formulas/{id_}.toml": text for id_, text in records.items()}
        | {
            "checks/walk.py": CHECKS,
            "formulas/sources.toml": '[b]\ntitle = "A book"\nauthors = ["Group, The"]\ndoi = "10.1/a b"',
            "formulas/sheet.toml": 'sources_note = "Labelled by a model."',
        }
    )
    return site_files(sheet, results)


@pytest.fixture
def read(files):
    return lambda path: without_tags(files[path])


def test_a_formulas_page_shows_its_evidence_and_sources(read):
    page = read("formulas/A1.md")
    for text in (
        "✓ 1/1 checked",
        "simulation",
        "Expected",
        "Got",
        "Relative error",
        "Allowed error1 × 10−12",
    ):
        assert text in page
    for text in (
        "Only rounding.",
        "def walk(v, t):",
        "planted errors were caught",
        "p. 7 read",
        "by a model.",
    ):
        assert text in page


def test_a_sweep_says_and_plots_where_the_error_reaches_each_level(files, read):
    # The error is t²/1000.
    assert "reaches 0.1 % at t = 1 s and reaches 1 % at t = 3.16 s." in read("formulas/A1.md")
    assert b"it reaches 0.1 % at 1 s; it reaches 1 % at 3.16 s" in files["formulas/A1.md"]


def test_a_report_has_every_part(read):
    report = read("reports/A1.md")
    parts = {
        "Under test": "x = v * t",
        "Goal": "Pace it out.",
        "Kind of evidence": "simulation",
        "Ran on": "own code",
        "Acceptance rule": "1 × 10−12 of the larger side",
        "Configuration": "8 seeded samples",
        "Procedure": "Walk at a steady pace.",
        "Result": "✓ passed",
        "Scope and limits": "No running.",
        "How to reproduce": "formulasheet verify A1 --seed 0",
    }
    assert re.search(".*".join(f"{name}.*{re.escape(text)}" for name, text in parts.items()), report)


@pytest.mark.parametrize(
    ("id_", "texts"),
    [
        ("A2", ["◐ weak", "These wrong formulas pass every check", "x = 1.1 * v * t"]),
        ("A3", ["○ unchecked", "no evidence has been held against it"]),
        ("A4", ["Excused by the author", "x = 1.1 * v * t: A rough table."]),
        ("A5", ["✗ failed", "Do not use this formula", "tripped"]),
        ("A6", ["✗ failed", "Its units disagree"]),
        ("A7", ["✓ 1/1 checked", "Proved symbolically"]),
        ("A9", ["◐ weak", "does not count towards the mark", "No independent check judges"]),
    ],
)
def test_each_status_is_shown_with_its_reason(read, id_, texts):
    page = read(f"formulas/{id_}.md")
    assert [text for text in texts if text not in page] == []


def test_the_sheet_counts_excuses_and_states_the_limits_of_the_mark(read):
    front = read("index.md")
    assert "1 excused" in front
    assert "cannot tell that a check retypes its equation" in front
    assert "no error smaller than a check allows" in front


def test_notes_and_consequences_link_formulas_both_ways(read):
    assert "UsesA2 Travel Used byA7 Travel" in read("formulas/A1.md")
    assert "Used byA1 Travel" in read("formulas/A2.md")


def test_the_indexes_gather_what_formulas_share(files, read):
    assert "distancemA1, A2, A3" in read("symbols.md")
    assert "Cited by A1 (p. 7, read)" in read("sources.md")
    assert b'href="https://doi.org/10.1/a%20b"' in files["sources.md"]
    assert b'href="reports/A2.html#check-1">Trial<' in files["evidence.md"]


def test_the_json_holds_the_whole_sheet_in_si(files):
    sheet = json.loads(files["sheet.json"])
    first = sheet["formulas"][0]
    assert [formula["id"] for formula in sheet["formulas"]] == [f"A{number}" for number in range(1, 10)]
    assert first["equations"] == [{"text": "x = v * t", "latex": r"x = v \, t"}]
    assert first["checks"][0]["ran_on"] == ["own code"]
    assert first["symbols"]["x"]["range_si"] == [0.001, 9]
    assert (first["status"], first["sources"][0]["key"], sheet["sources"]["b"]["title"]) == (
        "checked",
        "b",
        "A book",
    )


def test_an_id_that_the_builders_would_rename_is_refused(make_sheet):
    with pytest.raises(SheetError, match=r"formulas/a.toml:1: .*README"):
        site_files(*make_sheet({"formulas/a.toml": record("README")}))
