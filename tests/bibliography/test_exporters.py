"""BibTeX as reference managers and publishers write it: nothing is lost or changed without a word."""

from types import SimpleNamespace

import pytest

from formulasheet.bibliography.entries import doubts_about, read_entries, source_of
from formulasheet.bibliography.export import bibtex
from formulasheet.bibliography.merging import import_sources
from formulasheet.errors import SheetError
from formulasheet.markup.plain_text import plain_text
from formulasheet.publish.reference import Reference


@pytest.fixture
def read(tmp_path):
    """The sources by key, which must also come back from their export. `read.notes` has the doubts."""

    def sources_in(text):
        (tmp_path / "in.bib").write_text(text, encoding="utf-8")
        entries, notes = read_entries(tmp_path / "in.bib")
        notes += [doubt for entry in entries for doubt in doubts_about(entry)]
        return {entry.key: source_of(entry) for entry in entries}, notes

    def run(text):
        sources, run.notes = sources_in(text)
        run.exported = bibtex(SimpleNamespace(sources=sources))
        assert sources_in(run.exported)[0] == sources
        return sources

    return run


def test_a_brace_on_the_next_line_and_a_value_that_ends_in_a_backslash(read):
    sources = read(r"""
        @article
        {first,
          title = {On sets \{a\}, b = 1}, year = 2020
        }
        @ book {second,
          title = {Two}, file = {C:\papers\},
          note = "D:\", year = 1999, series = {E:\\}
        }
    """)
    assert (sources["first"].title, sources["first"].year) == ("On sets {a}, b = 1", "2020")
    assert (sources["second"].note, sources["second"].year, read.notes) == ("D:\\", "1999", [])


def test_mendeley(read):
    sources = read(r"""
        @article{one, title = {{Shape\hyphen independent}}, url = {http://example.org/a http://example.com/b}}
        @misc{two, title = {T}, url = {http://example.org/$\sim$jane/a{\_}b{\%}20c$\backslash$nhttp://example.com}}
    """)
    one, two = sources.values()
    assert (one.title, one.url) == ("Shape-independent", "http://example.org/a")
    assert one.extra == {"url-2": "http://example.com/b"}
    assert (two.url, read.notes) == ("http://example.org/~jane/a_b%20c", [])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("@article{a,\n author = {{A Group}}, stray words\n title = {T},\n year = 2020\n}", 2),
        ("@article{a,\n title = {T}},\n year = 2020\n}", 3),
        ("@book{a, title = {T}}\n\n@article b,\n title = {T}\n}", 3),
    ],
)
def test_words_outside_any_field_are_refused_with_their_line(read, text, line):
    with pytest.raises(SheetError, match="outside any") as raised:
        read(text)
    assert [problem.line for problem in raised.value.problems] == [line]


@pytest.mark.parametrize(
    ("typed", "authors", "short"),
    [
        ("van Gogh", ["van Gogh"], "van Gogh"),
        ("Vincent van Gogh", ["van Gogh, Vincent"], "van Gogh"),
        ("van Gogh, Vincent", ["van Gogh, Vincent"], "van Gogh"),
        ("Vincent {Van Gogh}", ["Van Gogh, Vincent"], "Van Gogh"),
        ("family=Gogh, given=Vincent, prefix=van, useprefix=true", ["van Gogh, Vincent"], "van Gogh"),
        (
            "de la Fontaine and Gerard 't Hooft",
            ["de la Fontaine", "'t Hooft, Gerard"],
            "de la Fontaine and 't Hooft",
        ),
        (r"Charles de la Vall{\'e}e Poussin", ["de la Vallée Poussin, Charles"], "de la Vallée Poussin"),
        ("Ford, Jr., Henry", ["Ford, Jr., Henry"], "Ford"),
        ("Henry Ford Jr.", ["Ford, Jr., Henry"], "Ford"),
        ("De Vries, IV", ["De Vries, IV"], "De Vries"),
        ("{van der Hucht}, K.~A. and et al.", ["van der Hucht, K. A.", "et al."], "van der Hucht et al."),
        ("J. Smith et~al.", ["Smith, J.", "et al."], "Smith et al."),
        ("{Barnes and Noble} and others", ["Barnes and Noble", "et al."], "Barnes and Noble et al."),
        ("{University of Oslo, Norway}", ["University of Oslo, Norway"], "University of Oslo, Norway"),
    ],
)
def test_names_on_the_page_and_through_the_export(read, typed, authors, short):
    source = read(f"@book{{a, title = {{T}}, author = {{{typed}}}}}")["a"]
    assert (source.authors, Reference("a", source).short, read.notes) == (authors, short, [])


def test_an_organisation_with_a_comma_is_exported_whole(read):
    read("@book{a, title = {T}, author = {{Sample Instruments, Inc.}}}")
    assert "author = {{Sample Instruments, Inc.}}" in read.exported


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"{\ensuremath{\Omega}}$_{{\ensuremath{\Lambda}}}$ at 1{\textendash}2", "Ω_Λ at 1–2"),
        (r"\mnras", "Monthly Notices of the Royal Astronomical Society"),
        (r"$\frac{a+b}{2}$ $\dfrac{1}{x}$ $\sqrt[3]{x}$ $\sin x$", "(a+b)/2 1/x ³√(x) sin x"),
        (r"$\widehat{x}$ $\overline{z}$", "x̂ z̅"),
        (r"\enquote{Hy\-phen} \cite{key}", "“Hyphen” [key]"),
        ("from $5 to $6", "from $5 to $6"),
    ],
)
def test_latex_keeps_its_meaning_as_text(latex, text):
    assert plain_text(latex) == text


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (r"@book{a, title = {On \mine}}", r"keeps \mine"),
        ("@book{a, title = {T}, author = {A. One, B. Two, C. Three}}", "one author"),
        ("@book{a, title = {T}, author = {{Sample Works, Oslo}}}", "braced as one name"),
        ("@book{a, title = {T}, year = 2020 or so}", "stands for itself"),
        ("@book{a, title = {T}}\nbook{b,\n title = {T}}", "has no @"),
    ],
)
def test_what_is_doubtful_is_pointed_out(read, text, note):
    read(text)
    assert [note in each.cause for each in read.notes] == [True]


def test_leaving_out_the_paths_of_files_is_said(tmp_path):
    (tmp_path / "in.bib").write_text("@book{a, title = {T}, file = {:a.pdf:PDF}}", encoding="utf-8")
    (note,) = import_sources(tmp_path, [tmp_path / "in.bib"]).notes
    assert "left out of 1 source" in note.cause
