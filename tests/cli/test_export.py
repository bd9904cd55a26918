"""`formulasheet export --latex`, compiled by TeX itself."""

import os
import subprocess
import sys

import pytest

from formulasheet.cli import main
from papers import compiled
from regime_records import claimed, record_of
from sheets import OHM, OHM_ROWS, check, record

CHECKED = OHM + check(OHM_ROWS)
REGIMES = record_of(
    claimed("y = 2 * x", "x < 1", "Low"),
    claimed("y = 3 * x", "x >= 1", "High"),
    assumes=["x > 0"],
    x="1",
    y="1",
).replace('"X1"', '"a_b-c.1"')


@pytest.fixture
def export(tmp_path, capsys):
    """Export into formulas.tex, and give the exit status, the file's text and the messages."""

    def export(root, *ids):
        capsys.readouterr()
        status = main(["export", "--latex", "--root", str(root), *ids])
        out, err = capsys.readouterr()
        (tmp_path / "formulas.tex").write_text(out, encoding="ascii")
        return status, out, err

    return export


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_every_formula_of_our_sheets_compiles_everywhere(our_sheet, tmp_path, export, engine):
    status, _, err = export(our_sheet.root)
    assert status == 0 and "lack" not in err and "not plain math" not in err
    formulas, body = our_sheet.formulas, []
    for id_, formula in formulas.items():
        whole, last = rf"\formula{{{id_}}}", rf"\formula[{len(formula.equations)}]{{{id_}}}"
        body += [rf"Next \begin{{equation}}{whole}\end{{equation}} \[{last}\] ${last}$ {whole}"]
        body += [rf"\begin{{align}} & {whole} \\ {last} \end{{align}}"]
    # Without further packages, LuaTeX has only TeX's own fonts.
    paper = compiled(
        tmp_path, "\n\n".join(body), r"\def\rmdefault{cmr}\usepackage[OT1]{fontenc}\input{formulas}", engine
    )
    assert not [fault for fault in paper.faults if "/lmr/" not in fault]
    assert paper.text.count("Next") >= len(formulas) and f"({3 * len(formulas)})" in paper.text


@pytest.mark.parametrize(
    "place",
    [
        r"\begin{equation*}%s\end{equation*}",
        r"\[%s\]",
        "$%s$",
        r"\begin{align*}%s\end{align*}",
        "We have %s, so",
        r"\section{%s}",
        r"\begin{figure}[h]\caption{%s}\end{figure}",
        r"\begin{tabular}{ll}%s&a\end{tabular}",
    ],
)
def test_a_formula_keeps_its_conditions_wherever_it_stands(write_sheet, tmp_path, export, place):
    export(write_sheet({"formulas/x.toml": REGIMES}))
    paper = compiled(
        tmp_path, "\n\n".join(place % each for each in (r"\formula{a_b-c.1}", r"\formula[2]{a_b-c.1}"))
    )
    assert not paper.faults
    assert "y=2xwherex<1(Low)y=3xwherex≥1(High)assumingx>0" in paper.text
    assert (paper.text.count("y=3xwherex≥1"), paper.text.count("y=2x")) == (2, 1)


def test_an_equation_in_units_names_them(write_sheet, tmp_path, export):
    text = record([{"is": "d = 3 * t", "in_units": "X"}], d="mm", t="min").replace("'X'", "true")
    export(write_sheet({"formulas/x.toml": text}))
    assert "d=3twithdinmm,tinmin" in compiled(tmp_path, r"\formula[1]{X1}").text


def test_an_id_may_come_from_a_macro_and_the_file_may_be_read_twice(write_sheet, tmp_path, export):
    export(write_sheet({"formulas/x.toml": OHM}))
    paper = compiled(tmp_path, r"\def\id{E1}\formula{\id}", r"\input{formulas}\input{formulas}")
    assert not paper.faults and "V=IR" in paper.text


def test_an_unknown_id_or_number_is_a_latex_error(write_sheet, tmp_path, export):
    export(write_sheet({"formulas/x.toml": OHM}))
    paper = compiled(tmp_path, r"\formula{E_2} \[\formula[2]{E1}\] \formula[count]{E1}")
    assert paper.faults == [
        "! Package formulasheet Error: No formula has the ID 'E_2'.",
        "! Package formulasheet Error: Formula E1 has no equation 2.",
        "! Package formulasheet Error: Formula E1 has no equation count.",
    ]


def test_only_a_formula_that_is_checked_as_it_stands_draws_no_warning(write_sheet, tmp_path, export):
    texts = {"good": CHECKED, "bad": CHECKED.replace("I * R", "2 * I * R"), "bare": OHM, "edited": CHECKED}
    root = write_sheet({f"formulas/{id_}.toml": text.replace("E1", id_) for id_, text in texts.items()})
    main(["verify", "--no-site", "--root", str(root)])
    write_sheet({"formulas/edited.toml": texts["bad"].replace("E1", "edited")})
    status, out, err = export(root)
    doubts = ["bad failed its checks", "bare is not checked", "edited has not been verified as it stands now"]
    assert status == 0 and [line.split(".")[0] for line in err.splitlines()] == [
        f"Warning: {d}" for d in doubts
    ]
    assert "% good: Ohm's law\n% Status: checked\n" in out and out.count("Status: checked") == 1
    log = compiled(tmp_path, " ".join(rf"\formula{{{id_}}}" for id_ in texts)).log
    assert all(f"Warning: Formula {doubt}" in log for doubt in doubts) and "Formula good" not in log
    assert export(root, "good")[2] == ""


def test_an_authors_text_runs_no_command(write_sheet, tmp_path, export):
    (tmp_path / "other.tex").write_text("LEAKED")
    attempt = r"\input{other} ^^5cinput other 5 % #1 a_b $ } µΩ °C Größe Ж"
    text = record_of(
        claimed("y = a + b + c + d", title=attempt),
        y="unit = '1', latex = '\\input{other}'",
        a='unit = "1", latex = "a\\n%"',
        b="unit = '1', latex = '\\text{^^5cinput other }'",
        c="unit = '1', latex = '\\verb|\\input{other}|'",
        d="unit = '1', latex = '\\vb{d}_{ω} \\label{\\input{other}}'",
    ).replace('"A test"', '"One\\n\\\\input{other} é"')
    status, _, err = export(write_sheet({"formulas/x.toml": text}))
    assert status == 0, err
    assert "the latex of y is not plain math" in err and "lack Ж (U+0416)" in err
    paper = compiled(tmp_path, r"\[\formula{X1}\]", r"\input{formulas}\paperwidth99cm\pdfpagewidth99cm")
    assert not paper.faults and "LEAKED" not in paper.text and "other.tex" not in paper.log
    assert all(each in paper.text for each in ("y=a+", "+dω", r"(\input{other}", "5%#1a", "[U+0416])"))


def test_drafts_and_shown_latex_are_left_out(write_sheet, tmp_path, export):
    shown = "shown = ['Q = 7']\n"
    files = {
        "a": "draft = true\n" + OHM,
        "b": shown + OHM.replace("E1", "E2"),
        "c": f'id = "E3"\ntitle = "T"\n{shown}',
    }
    root = write_sheet({f"formulas/{name}.toml": text for name, text in files.items()})
    status, out, err = export(root)
    assert status == 0 and "E1" not in out and "Q = 7" not in out and "E2 only shows is not tested" in err
    paper = compiled(tmp_path, r"\formula{E2} \formula{E3}")
    assert "V=IR" in paper.text and paper.faults == [
        "! Package formulasheet Error: Formula E3 has no equation."
    ]
    for id_, cause in {
        "E1": "is a draft",
        "E3": "only LaTeX that is shown",
        "E9": "no formula has the ID",
    }.items():
        status, out, err = export(root, id_)
        assert (status, out) == (2, "") and cause in err


def test_the_file_is_the_same_in_any_encoding(write_sheet, export):
    root = write_sheet({"formulas/x.toml": record_of(claimed("ω = 2 * x", title="30° ±"), ω="1", x="1")})
    command = [sys.executable, "-m", "formulasheet", "export", "--latex", "--root", root]
    printed = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert printed.stdout.decode("ascii") == export(root)[1]
