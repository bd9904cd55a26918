"""Files of format 1 open, whole, in every release. Never edit version-1/: a later format gets a folder of its own."""

import json
from pathlib import Path

import pytest

from formulasheet.loading.sheet import load_sheet
from formulasheet.pendulum.record import read_record
from formulasheet.publish.site.content import site_files
from formulasheet.verification.results import read_results
from formulasheet.verification.run import verify
from page_text import without_tags
from sheets import copy_stored_sheet

STORED = Path(__file__).with_name("version-1")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return copy_stored_sheet(STORED, tmp_path_factory.mktemp("format") / "sheet")


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_records_sources_and_lessons(root):
    sheet = load_sheet(root)
    results = verify(sheet)
    assert [[check.passed for check in result.checks] for result in results.formulas] == [
        [True] * 4,
        [True],
        [True] * 2,
    ]
    distance = results.formulas[0]
    assert (distance.status, len(distance.planted.excused), distance.checks[0].points) == ("checked", 1, 4)
    assert distance.sweeps[0].curves[0].reaches["1 %"] == pytest.approx(0.005)
    assert all(sheet.sources["whole"].model_dump().values())
    lesson = without_tags(site_files(sheet, results)["lessons/fall.md"])
    for shown in ("After 3 s, V1.01 gives 7500 cm", "§1, eq. 2", "It speeds up.", "Every field of a source"):
        assert shown in lesson


def test_bench_records(root):
    (root / "free.csv").touch()
    record = read_record(root / "bench.toml")
    assert (record.title, record.lever.value, record.lever.u) == ("Format 1", 0.168, 0.0005)


def test_results():
    stored = json.loads((STORED / "results.json").read_text(encoding="utf-8"))
    assert holds(read_results(STORED / "results.json").model_dump(mode="json"), stored)
    assert {formula["status"] for formula in stored["formulas"]} == {"checked", "weak", "unchecked", "failed"}
