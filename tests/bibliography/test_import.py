import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formulasheet.bibliography.merging import import_sources
from formulasheet.cli import main
from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from formulasheet.markup.plain_text import plain_text

RECORD = 'id = "A"\ntitle = "A"\nequations = ["a = a"]\n[symbols]\na = { unit = "1", meaning = "a" }\n'
ZOTERO = r"""
@article{muller_pendel_2019,
	title = {Das {Pendel}: 50\% of {M}{\"u}ller's \textit{g} \& {CO}$_{\textrm{2}}$},
	volume = {87},
	url = {https://example.org/~m/a\_b--c?x=1%202},
	doi = {10.1000/a\_b},
	pages = {1--12},
	journal = {American Journal of Physics},
	author = {M{\"u}ller, J{\"o}rg and van der Waals, J. D. and {Bureau of Weights and Measures} and others},
	month = jan,
	year = {2019},
	file = {Full Text:C\:\\Users\\me\\Zotero\\storage\\a.pdf:application/pdf},
}
"""


@pytest.fixture
def root(write_sheet):
    return write_sheet({"formulas/a.toml": RECORD})


@pytest.fixture
def take(root):
    """Import BibTeX, and return the sources as the sheet then loads them."""

    def run(bibtex):
        file = root / "in.bib"
        file.write_bytes(bibtex if isinstance(bibtex, bytes) else bibtex.encode())
        run.outcome = import_sources(root, [file])
        return load_sheet(root).sources

    return run


def test_zotero(take):
    assert take(ZOTERO)["muller_pendel_2019"].model_dump(exclude_defaults=True) == {
        "title": "Das Pendel: 50% of Müller's g & CO₂",
        "kind": "article",
        "authors": ["Müller, Jörg", "van der Waals, J. D.", "Bureau of Weights and Measures", "et al."],
        "year": "2019",
        "container": "American Journal of Physics",
        "volume": "87",
        "pages": "1–12",
        "doi": "10.1000/a_b",
        "url": "https://example.org/~m/a_b--c?x=1%202",
        "extra": {"month": "January"},
    }


def test_publishers_styles(take):
    sources = take(r"""
        Scopus
        EXPORT DATE: 3 May 2026, for me@example.org
        @ARTICLE{Smith1999:12/3, TITLE = "On {"}Swings{"}", AUTHOR = "Jan van Dijk AND \'Emile Borel
            and Ji\v{r}\'{\i} \v Cech", Journal = "J. Sw.", Year = 1999, ISSUE = 4, PAGES = "e12 - e14",
            DOI = "https://doi.org/10.1000/a%3Cb%3E", keywords = {one}, keywords = {two}}
        @article{Lee_2001, title={The <i>Q</i> of H<sub>2</sub>O &amp; ice}, DOI={10.1/x},
            month=Sept, pages={3–4} }
        @online{web, title = {A page}, subtitle = {and more}, date = {2024-05-06}, organization = {NIST}}
        @techreport(report, title = {R}, institution = {NASA}, number = {TR-1})
        @misc{page, title = {P}, howpublished = {\url{https://example.org/a_b#c}}}
    """)
    smith = sources["Smith1999:12/3"]
    assert smith.authors == ["van Dijk, Jan", "Borel, Émile", "Čech, Jiří"]
    assert (smith.title, smith.number, smith.pages) == ('On "Swings"', "4", "e12–e14")
    assert (smith.doi, smith.extra) == ("10.1000/a<b>", {"keywords": "one", "keywords-2": "two"})
    assert (sources["Lee_2001"].title, sources["Lee_2001"].extra) == (
        "The Q of H₂O & ice",
        {"month": "September"},
    )
    web = sources["web"]
    assert (web.kind, web.title, web.year, web.publisher) == ("web", "A page: and more", "2024", "NIST")
    assert (sources["report"].kind, sources["report"].publisher) == ("report", "NASA")
    assert (sources["page"].url, sources["page"].extra) == ("https://example.org/a_b#c", {})


def test_strings_crossrefs_and_comments(take):
    sources = take("""
        @string{am = "American"}  @STRING{AJP = am # { Journal of Physics}}
        @comment{jabref-meta: databaseType:bibtex;}
        @preamble{"\\newcommand{\\noop}[1]{}"}
        @article{a, title = {C# } # "and " # 2, journal = ajp # ", Letters", month = "1~" # jan,
          % note = {left out},
          publisher = aip, % a remark
          year = 2001 % another
        }
        % @article{gone, title = {Commented out}}
        @inproceedings{part, title = {Part}, crossref = {Whole}}
        @proceedings{whole, title = {The Whole}, year = 2002, doi = {10.1/whole}}
    """)
    a, part = sources["a"], sources["part"]
    assert (a.title, a.container) == ("C# and 2", "American Journal of Physics, Letters")
    assert (a.note, a.publisher, a.year) == ("", "aip", "2001")
    assert (part.container, part.year, part.doi) == ("The Whole", "2002", "")
    assert ["in.bib:7: 'aip' is no @string" in str(note) for note in take.outcome.notes] == [True]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"{\L}ukasz \O{}rsted {\ss} \c{c} \H{o} {\aa} Stra\ss e", "Łukasz Ørsted ß ç ő å Straße"),
        (r"\texttt{code} {\em stress} \mbox{box} {\noopsort{z}}A", "code stress box A"),
        (r"$\alpha + \beta$ decay of $^{14}$C at 20$^\circ$", "α + β decay of ¹⁴C at 20°"),
        (r"m\textsuperscript{2} and $x_i$", "m² and x_i"),
        ("R&D: 5% of #1 costs $5", "R&D: 5% of #1 costs $5"),
        (r"a--b---c ``d'' e~f -{}-g", "a–b—c “d” e f --g"),
        (r"\textless{}script\textgreater{} \textbraceleft{}\textbackslash{}n\textbar{}", r"<script> {\n|"),
        (
            r"see \url{http://a.org/~b/c--d%20e} or http://a.org/~f",
            "see http://a.org/~b/c--d%20e or http://a.org/~f",
        ),
        (r"\apj{} Letters in \LaTeX", r"\apj Letters in LaTeX"),
    ],
)
def test_latex_becomes_text(latex, text):
    assert plain_text(latex) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_windows_line_ends(take, encoding):
    assert take("@book{a,\r\n title = {Größe –\r\n Maß}}\r\n".encode(encoding))["a"].title == "Größe – Maß"


def test_an_encoding_that_the_file_names(take):
    assert take("% Encoding: ISO8859_2\n@book{a, title = {Łódź}}".encode("iso8859_2"))["a"].title == "Łódź"


def test_entries_without_key_or_title_are_kept_and_named(root, take):
    bibtex = """@book{, author = {Ångström, A.}, title = {On Light}, year = 1868}
        @article{b, journal = {Phys. Rev.}}"""
    assert {key: source.title for key, source in take(bibtex).items()} == {
        "angstrom-1868-on-light": "On Light",
        "b": "Phys. Rev.",
    }
    assert [note.line for note in take.outcome.notes] == [1, 2]
    file = root / "formulas/sources.toml"
    file.write_bytes(file.read_bytes().replace(b'title = "Phys. Rev."', b'title = "Its real title"'))
    assert (len(take(bibtex)), take.outcome.notes) == (2, [])


EXISTING = """\
# My sources
[mine]   # checked in the library
title = '''Kept
[as is]'''
year = 1999

# About the next one
[known]
title = "A known work"  # a remark
authors = [
  "Doe, J.",
]
note = ""
[known.extra]
series = "S"

# The last word"""
MORE = """
@book{known, title = {A {K}nown Work}, author = {J. Doe}, doi = {10.1/k}, note = {N}, address = {Oslo}}
@book{mine, title = {Another work}, year = 2000, publisher = {P}}
@book{fresh, title = {Fresh}, doi = {10.1/K}}
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_loses_nothing_names_conflicts_and_can_be_repeated(root, take, line_end):
    file = root / "formulas/sources.toml"
    file.write_bytes(EXISTING.replace("\n", line_end).encode())
    sources = take(MORE)
    expected = EXISTING.replace('note = ""\n', 'note = ""\nkind = "book"\ndoi = "10.1/k"\n')
    expected = expected.replace('"S"\n', '"S"\naddress = "Oslo"\n')
    expected += '\n\n[fresh]\ntitle = "Fresh"\nkind = "book"\ndoi = "10.1/K"\n'
    assert file.read_bytes() == expected.replace("\n", line_end).encode()
    assert sources["mine"].publisher == ""
    conflict, twin = map(str, take.outcome.notes)
    assert "in.bib:3: 'mine' conflicts" in conflict and "year is '2000', not '1999'" in conflict
    assert "'fresh' has the same DOI as 'known'" in twin

    written = file.stat().st_mtime_ns
    take(MORE)
    assert file.stat().st_mtime_ns == written
    assert (take.outcome.unchanged, take.outcome.conflicting) == (["known", "fresh"], ["mine"])


@pytest.mark.parametrize(
    "existing",
    ['a = { title = "T" }\n', 'a.title = "T"\n', '[a]\ntitle = "T"\nextra = { series = "S" }\n'],
    ids=["inline", "dotted", "inline extra"],
)
def test_a_source_that_cannot_gain_lines_is_kept_and_the_rest_is_imported(root, take, existing):
    (root / "formulas/sources.toml").write_text(existing, encoding="utf-8")
    sources = take("@book{a, title = {T}, address = {Oslo}} @book{b, title = {B}}")
    assert (root / "formulas/sources.toml").read_text(encoding="utf-8").startswith(existing)
    assert list(sources) == ["a", "b"] and "[a]" in str(take.outcome.notes[0])


def test_a_key_that_the_file_repeats(take):
    sources = take("@book{a, title = {One}}\n@book{a, title = {One}}\n@book{a, title = {Two}}")
    assert sources["a"].title == "One"
    assert [note.line for note in take.outcome.notes] == [3]


@pytest.mark.parametrize(
    ("bibtex", "places"),
    [
        ("@book{a, title = {Fine}}\n@book{b, title = {Open,\n}\n@book{c,\n title = {A} year = 1}", [2, 5]),
        ("TY  - JOUR\nTI  - This is RIS\n", [1]),
    ],
)
def test_a_broken_file_changes_nothing_and_every_fault_is_located(root, capsys, bibtex, places):
    (root / "in.bib").write_text(bibtex, encoding="utf-8")
    assert main(["sources", "import", str(root / "in.bib"), "--root", str(root)]) == 2
    assert [
        int(line.split("in.bib:")[1].split(":")[0]) for line in capsys.readouterr().err.splitlines()
    ] == places
    assert not (root / "formulas/sources.toml").exists()


def test_broken_sources_are_not_touched(root, take):
    (root / "formulas/sources.toml").write_text('[a]\ntitel = "T"\n', encoding="utf-8")
    with pytest.raises(SheetError, match=r"sources\.toml:2: unknown key 'titel'"):
        take(ZOTERO)
    assert (root / "formulas/sources.toml").read_text(encoding="utf-8") == '[a]\ntitel = "T"\n'


PIECES = [*'{}{}"\\$%#&~^_,=@ \n\x00\x7faé', r"\frac", r"\sqrt", r"\url", r"\href", r"\'", r"\begin", " and "]


@settings(max_examples=150)
@given(
    st.sampled_from(["title", "author", "url"]), st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
)
def test_any_value_is_imported_or_refused_with_its_line(tmp_path_factory, name, value):
    root = tmp_path_factory.mktemp("any")
    (root / "in.bib").write_text(f"@book{{a, {name} = {{{value}}}}}", encoding="utf-8")
    try:
        import_sources(root, [root / "in.bib"])
    except SheetError as error:
        assert all(problem.line and problem.file.endswith("in.bib") for problem in error.problems)
    else:
        assert tomllib.loads((root / "formulas/sources.toml").read_text(encoding="utf-8"))["a"]["title"]


def test_a_real_bibliography(root, shared_data, capsys):
    command = ["sources", "import", str(shared_data / "bib/ahrs_refs.bib"), "--root", str(root)]
    assert (main(command), main(command)) == (0, 0)
    first, second = capsys.readouterr().out.splitlines()
    assert "98 added" in first and "98 unchanged" in second
    assert load_sheet(root).sources["BarItzhack2000"].pages == "1085–1087"
