"""A small sheet to write pages for."""

import html
import re

import pytest

from formulasheet.judge.results import FormulaResult
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.lessons.folder import started_lessons
from formulasheet.verification.results import Results

CIRCUITS = {
    "formulas/sources.toml": """
        ohm = { title = "Die galvanische Kette", authors = ["Ohm, Georg"], year = 1827, url = "https://example.org" }
        gum = { title = "The Guide" }
        film = { title = "A <b>film</b>", kind = "video", url = "javascript:alert(1)" }
    """,
    "formulas/ohm.toml": """
        id = "E1.01"
        title = "Ohm's law"
        equations = ["V = I * R"]
        sources = [{ key = "ohm", where = "p. 36", status = "read" }]
        [symbols]
        V = { unit = "V", meaning = "voltage" }
        I = { unit = "A", meaning = "current" }
        R = { unit = "ohm", meaning = "resistance", range = [0, 1e4] }
    """,
    "formulas/power.toml": """
        id = "E1.02"
        title = "Heating"
        equations = ["P = I^2 * R"]
        [symbols]
        P = { unit = "W", meaning = "power" }
        I = { unit = "A", meaning = "heating current" }
        R = { unit = "ohm", meaning = "resistance" }
    """,
}


@pytest.fixture
def circuits(write_sheet):
    """Write more files into the sheet, and load it."""
    write_sheet(CIRCUITS)
    return lambda files=None: load_sheet(write_sheet(files or {}))


@pytest.fixture(scope="session")
def pages_of():
    """The pages of a sheet by path, and its other files. No check is run."""

    def build(sheet, **options):
        results = [
            FormulaResult(id=each.id, file=each.file, status="unchecked", units_ok=True)
            for each in sheet.formulas.values()
        ]
        with started_lessons(sheet, Results(environment={}, formulas=results), **options) as finish:
            pages, files = finish()
        return {page.path: page for page in pages}, files

    return build


@pytest.fixture(scope="session")
def text_of():
    """What a reader sees of some HTML."""
    return lambda body: " ".join(
        html.unescape(
            re.sub(r"<span hidden>.*?</span>|<[^>]*>", "", re.sub(r"</t[dh]>", " ", str(body)))
        ).split()
    )
