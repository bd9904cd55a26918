"""Sources as BibTeX, and back through `sources import`."""

import string
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from formulasheet.bibliography.entries import read_entries, source_of
from formulasheet.bibliography.export import bibtex
from formulasheet.bibliography.merging import import_sources
from formulasheet.loading.sheet import load_sheet
from formulasheet.records.models import Source


def exported(sources):
    return bibtex(SimpleNamespace(sources=sources))


def round_trip(sources, folder):
    (folder / "sources.bib").write_text(exported(sources), encoding="utf-8")
    entries, notes = read_entries(folder / "sources.bib")
    assert not notes
    return {entry.key: source_of(entry) for entry in entries}


def test_an_entry_is_ordinary_bibtex():
    source = Source(
        kind="report",
        title="GUM & 5 % more",
        authors=["Müller, Ann", "Weights and Measures Bureau", "et al."],
        publisher="BIPM",
        pages="1–9",
        url="https://example.org/a_b~c%20d",
    )
    assert exported({"gum": source}) == (
        "@techreport{gum,\n"
        "  author = {Müller, Ann and {Weights and Measures Bureau} and others},\n"
        "  title = {{GUM \\& 5 \\% more}},\n"
        "  institution = {BIPM},\n"
        "  pages = {1--9},\n"
        "  url = {https://example.org/a_b~c%20d},\n"
        "}\n"
    )


def test_a_sheets_sources_come_back_unchanged(frozen_sheet, tmp_path):
    sources = load_sheet(frozen_sheet).sources
    assert round_trip(sources, tmp_path) == sources


def test_a_real_bibliography_comes_back_unchanged(shared_data, tmp_path):
    sources = {
        entry.key: source_of(entry) for entry in read_entries(shared_data / "bib" / "ahrs_refs.bib")[0]
    }
    assert len(sources) > 90 and round_trip(sources, tmp_path) == sources


def test_importing_the_export_leaves_the_sources_alone(frozen_sheet, write_sheet, tmp_path):
    before = (frozen_sheet / "formulas" / "sources.toml").read_bytes()
    root = write_sheet({"formulas/sources.toml": before})
    (tmp_path / "sources.bib").write_text(bibtex(load_sheet(frozen_sheet)), encoding="utf-8")
    outcome = import_sources(root, [tmp_path / "sources.bib"])
    assert outcome.unchanged and not (outcome.added or outcome.completed or outcome.conflicting)
    assert (root / "formulas" / "sources.toml").read_bytes() == before


def test_any_text_stays_text(tmp_path):
    pieces = [
        *string.punctuation,
        "<script>",
        r"\input{x}",
        "}@book{x,",
        "^^5c",
        "--",
        " and ",
        "é",
        "α",
        "a",
        " ",
    ]
    texts = st.lists(st.sampled_from(pieces), max_size=8).map(
        lambda parts: " ".join(f"A{''.join(parts)}z".split())
    )

    @settings(max_examples=150)
    @given(texts)
    def check(text):
        source = Source(
            kind="book", title=text, note=text, container=text, authors=[text], extra={"series": text}
        )
        assert round_trip({"a": source}, tmp_path) == {"a": source}

    check()


def test_no_key_kind_field_or_address_can_break_out_of_its_entry(tmp_path):
    hostile = Source(
        title="T", kind="preamble", url="https://x.org/}{\\input", extra={"a}=,b": "c", "title": "Other"}
    )
    back = round_trip({"a b": hostile, "a-b": Source(title="Plain"), "}@x{": hostile}, tmp_path)
    assert list(back) == ["a-b", "a-b-2", "--x-"] and back["a-b"].title == "Plain"
    extra = {"a---b": "c", "title-2": "Other"}
    assert back["a-b-2"] == Source(title="T", kind="misc", url="https://x.org/%7D%7B%5Cinput", extra=extra)
