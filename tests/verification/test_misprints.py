"""LaTeX, pictures and links that cannot be shown are reported with file and line."""

import subprocess
import sys

import pytest

from formulasheet.cli import main
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.lessons.folder import started_lessons
from formulasheet.verification.run import Options, verify

PNG = b"\x89PNG\r\n\x1a\n"
RECORD = """\
id = "W1"
title = {title}
equations = [{{ is = "v = r * omega", title = {caption} }}]
notes = {notes}
sources = [{{ key = "book" }}]
[symbols]
v = {{ unit = "m/s", meaning = {meaning}, latex = {latex} }}
r = {{ unit = "m", meaning = "radius", latex = {other} }}
omega = {{ unit = "rad/s", meaning = "rate" }}
[[checks]]
title = {check}
kind = "reference"
tolerance = 1e-9
why = "Whole numbers"
rows = [{{ v = 6, r = 2, omega = 3 }}, {{ v = 35, r = 7, omega = 5 }}, {{ v = 44, r = 4, omega = 11 }}]
"""
USUAL = dict.fromkeys(("title", "caption", "notes", "meaning", "check"), "'A'") | {
    "latex": "'v'",
    "other": "'r'",
}
FILES = {
    "formulas/sources.toml": "book.title = 'A book'",
    "formulas/wheels/cart.png": PNG,
    "formulas/wheels/pointer.png": "version 1",
    "formulas/wheels/page.html": "<p>",
    "formulas/wheels/my log.csv": "1",
    "formulas/.hidden/a.png": PNG,
    "site/one.md": "# One\n## The end",
    "site/fit.png": PNG,
}


@pytest.fixture
def sheet_with(write_sheet):
    return lambda **fields: write_sheet({**FILES, "formulas/wheels/w.toml": RECORD.format(**USUAL | fields)})


def result_of(root):
    (result,) = verify(load_sheet(root), Options(jobs=1)).formulas
    return result


def test_what_can_be_shown_and_reached_is_no_misprint(sheet_with):
    notes = r"""'''
![a](cart.png) ![b](../lessons/fit.png) ![c](../../site/fit.png) [d](<my log.csv>) [e](W1#check-1) [f](#evidence)
[g](../lessons/one.md#the-end) [h](../../site/one.md) [i](w.toml) [j](../sources.html#source-book) [k](W1.html)
[l](../reports/W1.html#planted-errors) [m](../index.html?text=a) [n](https://example.org/none#x)
$\text{if $x > 0$}$ costs $5 in C:\data\runs, `\mine` and `![o](none.png)`
'''"""
    result = result_of(sheet_with(notes=notes, meaning=r"'speed, $5 or $6, in C:\data'"))
    assert (result.status, result.misprints) == ("checked", [])


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (r"$\vect{v}$", r"\vect is not known"),
        (r"$ \omega $", r"\omega is outside math"),
        (r"\(\omega\)", r"\omega is outside math"),
        ("![a](carts.png)", "'carts.png' is missing"),
        ("![a](pointer.png)", "is no .png file"),
        ("![a](my cart.png)", "is shown as it is typed"),
        (r"![a](C:\cart.png)", "is shown as it is typed"),
        ("![a](../../../out.png)", "out of the sheet"),
        ("![a](/etc/out.png)", "out of the sheet"),
        ("![a](../.hidden/a.png)", "is not published"),
        ("[a](page.html)", "is not published"),
        ("[a](W2)", "leads nowhere"),
        ("[a](../lessons/two.md)", "leads nowhere"),
        ("[a](../lessons/one.md#the-start)", "no heading '#the-start'"),
        ("[a](W1#check-2)", "no heading '#check-2'"),
    ],
)
def test_a_fault_in_notes_is_reported_on_its_own_line(sheet_with, typed, cause):
    result = result_of(sheet_with(notes=f"'''\nOne.\n\nTwo\nand {typed}\nthree.'''"))
    assert [(each.line, cause in each.cause) for each in result.misprints] == [(8, True)]
    assert result.status == "checked"


@pytest.mark.parametrize(
    ("notes", "line"),
    [
        ("'''$$\na\n+ \\mine\n$$'''", 6),
        ('"One\\n\\nTwo $\\\\mine$"', 4),
        ('"""\nOne\\n\\nTwo \\\n  three \\\n  $\\\\mine$\nfour"""', 7),
        ("'''\n| a |\n|-|\n| b |\n| [c](none.csv) |'''", 8),
    ],
)
def test_the_line_is_that_of_the_file_whatever_the_quotes(sheet_with, notes, line):
    assert [each.line for each in result_of(sheet_with(notes=notes)).misprints] == [line]


def test_latex_in_a_claim_or_a_keyword_is_reported(write_sheet):
    cited = (
        """keywords = [\n"wheel",\n'$v_1$',\n]\nsources = [\n{ key = "book", claim = 'It is $v_2$.' },\n]"""
    )
    record = RECORD.format(**USUAL).replace('sources = [{ key = "book" }]', cited)
    result = result_of(write_sheet({**FILES, "formulas/wheels/w.toml": record}))
    assert [(misprint.line, misprint.cause) for misprint in result.misprints] == [
        (7, "'keywords' is plain text, so $v_1$ is shown as it is typed"),
        (10, "'claim' is plain text, so $v_2$ is shown as it is typed"),
    ]


def test_latex_in_plain_fields_is_reported(sheet_with):
    root = sheet_with(title=r"'$\omega$'", caption=r"'At \mine'", meaning="'$v_1$'", check="'![a](cart.png)'")
    assert [each.line for each in result_of(root).misprints] == [2, 3, 7, 11]


def test_a_picture_that_is_a_link_out_of_the_sheet_is_refused(sheet_with, tmp_path):
    root = sheet_with(notes="'![a](out.png)'")
    (tmp_path / "out.png").write_bytes(PNG)
    (root / "formulas/wheels/out.png").symlink_to(tmp_path / "out.png")
    assert "out of the sheet" in result_of(root).misprints[0].cause


def test_a_symbol_that_cannot_be_shown_withholds_the_mark(sheet_with):
    result = result_of(sheet_with(latex=r"'\vect{v}'"))
    assert result.status == "weak"
    assert [(flaw.line, r"\vect is not known" in flaw.cause) for flaw in result.flaws] == [(7, True)]


def test_two_spellings_of_one_sign_are_shown_alike(sheet_with):
    assert result_of(sheet_with(latex=r"'\bm v'", other=r"'\boldsymbol{v}'")).status == "weak"
    assert result_of(sheet_with(latex=r"'\mathscr{E}'", other="'E'")).status == "checked"


def test_a_switch_in_one_symbol_does_not_reach_the_others(sheet_with):
    formula = load_sheet(sheet_with(latex=r"'\bf v'"))["W1"]
    assert formula.latex(formula.equations[0]).startswith(r"{\bf v} =")


def test_only_strict_fails_and_a_cached_run_sees_the_files_as_they_are(sheet_with, capsys):
    root = sheet_with(notes="'![a](cart.png)'")
    command = ["verify", "--no-site", "--root", str(root)]
    assert main([*command, "--strict"]) == 0
    (root / "formulas/wheels/cart.png").unlink()
    assert (main(command), main([*command, "--strict"])) == (0, 1)
    assert capsys.readouterr().out.count("formulas/wheels/w.toml:4: the picture 'cart.png' is missing") == 2


def test_a_lesson_with_misprints_is_reported_and_still_read(sheet_with):
    root = sheet_with()
    (root / "site").mkdir(exist_ok=True)
    text = "# Two\n\n$\\colorbox{red}{x}$\n\n[a](../formulas/W1.html#gone) [b](../formulas/W1.html#check-1)\n"
    (root / "site/two.md").write_text(text, encoding="utf-8")
    sheet = load_sheet(root)
    results = verify(sheet, Options())
    assert [(each.file, each.line) for each in results.misprints] == [("site/two.md", 3), ("site/two.md", 5)]
    with started_lessons(sheet, results) as finish:
        assert "Two" in [page.title for page in finish()[0]]


def test_sheet_toml_is_proofread_and_a_cached_run_loads_no_parser(sheet_with):
    root = sheet_with(notes=r"'$\mine$'")
    (root / "formulas/sheet.toml").write_text("description = '''\nOne\n$\\alpha$'''", encoding="utf-8")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "formulasheet",
        "verify",
        "--no-site",
        "--root",
        root,
    ]
    first, cached = (subprocess.run(command, capture_output=True, encoding="utf-8", check=True) for _ in "ab")
    assert "formulas/sheet.toml:3:" in cached.stdout and "formulas/wheels/w.toml:4:" in cached.stdout
    assert "markdown_it" in first.stderr
    assert "markdown_it" not in cached.stderr and "latex2mathml" not in cached.stderr
    sheet_with()
    assert main(["verify", "--no-site", "--strict", "--root", str(root)]) == 1
