"""What holds for every formula of the course."""

import numpy as np
import pytest
import tomli

from formulasheet.loading.sheet import load_sheet
from formulasheet.quantities.arrays import is_inside
from formulasheet.verification.results import read_results


@pytest.fixture(scope="module")
def results(first_site):
    return read_results(first_site.parent / "results.json")


def test_every_formula_is_checked_with_no_notice(results):
    assert len(results.formulas) >= 125 and results.misprints == []
    doubtful = [
        each.id for each in results.formulas if each.status != "checked" or each.notices or each.misprints
    ]
    assert doubtful == []


def test_every_citation_says_what_it_is_for(first_sheet):
    cited = [(each.id, citation) for each in first_sheet.formulas.values() for citation in each.sources]
    assert cited and [(id_, citation.key) for id_, citation in cited if not citation.claim] == []


def test_every_formula_is_checked_to_one_percent(results):
    coarse = [each.id for each in results.formulas if each.resolution is None or each.resolution > 0.01]
    assert coarse == []


def test_every_example_lies_within_its_evidence(first_sheet, results):
    """Or else the page's calculator would open with a warning."""
    outside = [
        (each.id, name)
        for each in results.formulas
        for spans in each.tested_by_equation
        for name, span in spans.items()
        if (example := first_sheet[each.id].symbols[name].example) is not None
        and not is_inside(np.asarray(example), span).all()
    ]
    assert outside == []


def test_the_measured_formulas_are_validated(results):
    assert [each.id for each in results.formulas if each.validated] == ["F6.09", "F8.03", "F9.04"]


def test_released_formulas_keep_their_ids_and_symbols(first_sheet, frozen_sheet):
    released = load_sheet(frozen_sheet).formulas
    assert released and all(
        first_sheet[id_].symbols.keys() >= each.symbols.keys() for id_, each in released.items()
    )


def test_the_sheet_declares_no_symbol_that_no_record_takes(first_sheet, repository):
    shared = tomli.loads((repository / "formulas/sheet.toml").read_text(encoding="utf-8"))["symbols"]
    assert set(shared) == {
        name for formula in first_sheet.formulas.values() for name in formula.shared_symbols
    }
