import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulasheet
from formulasheet import SheetError
from formulasheet.loading.sheet import load_sheet, load_usable_part
from regime_records import formula_of
from sheets import OHM, check, record

ROWS = check("rows = [{ V = 6, I = 2, R = 3 }]")
FUNCTION = {"checks/c.py": "def measure(I, R):\n    return {'V': I * R}\n"}


def problems_of(root):
    with pytest.raises(SheetError) as raised:
        load_sheet(root)
    return raised.value.problems


@pytest.mark.parametrize(
    ("old", "new", "line", "cause", "remedy"),
    [
        ("example = 2,", "example = 0,5,", 7, "invalid TOML", "decimals with a point"),
        ("example = 2,", "example = 2 mA,", 7, "invalid TOML", "in quotes"),
        ('id = "E1"', '```toml\nid = "E1"', 1, "invalid TOML", "code fence"),
        ('"voltage"', "“voltage”", 6, "invalid TOML", "curly quotes"),
        ('"voltage"', '"voltage", latex = "\\omega"', 6, "invalid TOML", "single quotes"),
        ('"voltage"', '"voltage", latex = "\\theta"', 6, "'\\theta'", "single quotes"),
        ('"voltage"', '"voltage", latex = "\\nu"', 6, "'\\nu'", "single quotes"),
        ('"voltage"', '"voltage", latex = "\\frac"', 6, "'\\frac'", "single quotes"),
        ('id = "E1"', "id = 9.10", 1, "'id' cannot be 9.1", "text in quotes"),
        ('id = "E1"', 'id = "../E1"', 1, "'id' cannot be", "page address"),
        ('title = "Ohm', 'titel = "Ohm', 2, "unknown key 'titel'", "Did you mean 'title'"),
        ("example = 3", "exmaple = 3", 8, "unknown key 'exmaple'", "Did you mean 'example'"),
        ("example = 3", "example = true", 8, "no value of a scalar", "Give a number"),
        ("example = 3", "example = nan", 8, "not a finite number", "Give a number"),
        ("example = 3", 'example = "3 V"', 8, "does not convert", "like 'ohm'"),
        ("[1, 100]", "[0, inf]", 8, "'range' cannot be [0, inf]", 'assumes = ["m > 0"]'),
        ("[1, 100]", "[1, 100], signed = true", 8, "no effect beside 'range'", "Remove one"),
        ("[1, 100]", "[100, 1]", 8, "runs backwards", "lower end first"),
        (', meaning = "current"', "", 7, "'meaning' of 'I' is missing", "Add meaning"),
        ('"ohm"', '"ohmm"', 8, "unknown unit 'ohmm'", "Did you mean 'ohm'"),
        ("I * R", "I * Z", 3, "undeclared symbol 'Z'", "[symbols]"),
        ("\n\n[symbols]", '\nsources = [{ key = "nobody" }]\n[symbols]', 4, "unknown source", "sources.toml"),
        ('"reference"', '"refrence"', 12, "no choice for 'kind'", "Did you mean 'reference'"),
        ('kind = "reference"', "", 10, "'kind' is missing", '"simulation" or "monte-carlo"'),
        ("rows = [", f'rows = "{"x" * 400}"\n#', 13, "there is no file", "beside the record"),
        ("V = 6,", "W = 6,", 13, "undeclared symbol 'W'", "[symbols]"),
        ("rows =", 'notes = "x"\nrows =', 13, "unknown key 'notes'", "above the first [table]"),
        ("rows =", "tolerance = -1\nrows =", 13, "cannot be negative", "0 or more"),
        ("rows =", "equations = [2]\nrows =", 13, "no equation 2", "from 1 to 1"),
        ("rows =", "samples = 3\nrows =", 13, "'samples' has no effect", "Remove"),
        ("rows =", 'run = "c.py:measure"\nrows =', 10, "both run and rows", "exactly one"),
        ("rows = [", 'run = "c.py:mesure"\n#', 13, "no function 'mesure'", "Did you mean 'measure'"),
        ("rows = [", 'run = "d.py:measure"\n#', 13, "no file checks/d.py", "c.py"),
        ("rows = [", 'run = "../c.py:measure"\n#', 13, "outside checks/", "Move"),
        (
            "rows = [",
            'run = "c.py:measure"\nvary = { RR = [1, 2] }\n#',
            13,
            "does not take 'RR'",
            "Did you mean 'R'",
        ),
        ("rows = [", 'run = "c.py:measure"\nsamples = 10000000\n#', 14, "more than 10,000 points", "batch"),
        ("rows = [", 'call = "os:system"\nreturns = "V"\n#', 13, "cannot call", "use run"),
        ("rows = [", 'follows_from = ["E2"]\n#', 13, "no formula has the ID 'E2'", "Add it"),
        ("rows = [", 'follows_from = ["E1"]\n#', 10, "in a circle", "another way"),
    ],
)
def test_a_malformed_record_gives_file_line_cause_and_remedy(write_sheet, old, new, line, cause, remedy):
    assert old in OHM + ROWS
    (problem,) = problems_of(write_sheet({"formulas/a/ohm.toml": (OHM + ROWS).replace(old, new), **FUNCTION}))
    assert (problem.file, problem.line) == ("formulas/a/ohm.toml", line)
    assert cause in problem.cause
    assert remedy in problem.remedy


def test_all_problems_of_all_files_come_in_one_run(write_sheet):
    many = OHM.replace("I * R", "I * Z").replace('"V",', '"voltt",').replace("title", "titel")
    root = write_sheet(
        {
            "formulas/a.toml": many + check('run = "c.py:absent"', kind="wrong"),
            "formulas/b.toml": "id = \n",
            "formulas/c.toml": OHM.replace("E1", "e1"),
            **FUNCTION,
        }
    )
    found = [(problem.file[9], problem.line) for problem in problems_of(root)]
    assert found == [("a", 2), ("a", 3), ("a", 6), ("a", 12), ("a", 13), ("b", 1), ("c", 1)]


def test_a_faulty_record_leaves_the_others_usable(write_sheet):
    sheet, problems = load_usable_part(write_sheet({"formulas/a.toml": OHM, "formulas/b.toml": "x"}))
    assert (list(sheet.formulas), [problem.file for problem in problems]) == (["E1"], ["formulas/b.toml"])


TYPED = """\
id = "P1"
title = "Énergie"
equations = ["E = I·ω²/2 − τ × θ"]
[symbols]
E = { unit = "J", meaning = "energy" }
I = { unit = "kg·m²", meaning = "inertia", example = 5e−3 }
ω = { unit = "rad/s", meaning = "speed" }
tau = { unit = "N-m", meaning = "torque" }
θ = { unit = "°", meaning = "angle", example = −90 }
"""


@pytest.mark.parametrize(
    "saved",
    [TYPED.encode(), TYPED.encode("utf-8-sig"), TYPED.encode("utf-16"), TYPED.replace("\n", "\r\n").encode()],
    ids=["plain", "byte-order mark", "UTF-16", "Windows line ends"],
)
def test_a_record_as_people_type_and_save_it_is_read(write_sheet, saved):
    formula = load_sheet(write_sheet({"formulas/p.toml": saved}))["P1"]
    assert formula.title == "Énergie"
    assert formula.latex(formula.equations[0]) == r"E = \frac{I \, \omega^{2}}{2} - \tau \, \theta"
    assert (formula.symbols["I"].example, formula.symbols["θ"].example) == (0.005, -1.5707963267948966)


def test_loading_runs_none_of_the_authors_code(write_sheet, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')\ndef measure(I, R): ...\n"
    sheet = load_sheet(
        write_sheet({"formulas/a.toml": OHM + check('run = "c.py:measure"'), "checks/c.py": code})
    )
    assert sheet["E1"].checks[0].method.python.code == "def measure(I, R): ..."
    assert not (tmp_path / "ran").exists()


def test_a_record_past_the_size_limit_is_refused(write_sheet):
    (problem,) = problems_of(write_sheet({"formulas/a.toml": OHM + "#" * 1_000_001}))
    assert "larger than the limit" in problem.cause


def test_formulas_are_in_the_order_of_their_numbers_and_hidden_files_are_none(write_sheet):
    files = {f"formulas/{id_}.toml": OHM.replace("E1", id_) for id_ in ("F10.01", "F9.02", "F9.10")}
    sheet = load_sheet(write_sheet({**files, "formulas/._F9.02.toml": b"\0"}))
    assert list(sheet.formulas) == ["F9.02", "F9.10", "F10.01"]


@pytest.mark.parametrize(
    "table",
    [
        "V (V),I (mA),R\n6,2000,3\n1.5,500,3\n",
        "\ufeffBench 3\r\n\r\nV [V];I / mA;R;note\r\n6;2000;3;cold\r\n1,5;500;3;\r\n",
        "V\tI\tR (kohm)\n6\t2\t0.003\n1.5\t0.5\t0.003\n",
    ],
)
def test_rows_from_a_table_file_are_converted_to_si(write_sheet, table):
    root = write_sheet({"formulas/a.toml": OHM + check('rows = "t.csv"'), "formulas/t.csv": table.encode()})
    rows = load_sheet(root)["E1"].checks[0].method.rows
    assert [row.values for row in rows] == [{"V": 6, "I": 2, "R": 3}, {"V": 1.5, "I": 0.5, "R": 3}]


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        ("V,I,Z\n6,2,3\n", 1, "no symbol"),
        ("V,I (m),R\n6,2,3\n", 1, "does not convert"),
        ("V,I,R\n6,2,3\n6,two,3\n6,2,3\n", 3, "two"),
    ],
)
def test_a_faulty_table_is_located_in_its_own_file(write_sheet, table, line, cause):
    root = write_sheet({"formulas/a.toml": OHM + check('rows = "t.csv"'), "checks/t.csv": table})
    (problem,) = problems_of(root)
    assert (problem.file, problem.line) == ("checks/t.csv", line)
    assert cause in problem.cause


WHOLE = record(
    ["y = M @ x", "c < 2 * t"],
    check("rows = [{ t = 1, holds = true }]\ntolerance = '1 %'\nabsolute = 1e-9"),
    check(
        'call = "math:sin"\narguments = ["t in ms"]\nreturns = "c"\nvary = { t = [1, 2] }\npoints = [{ t = 1 }]'
    ),
    check(
        'limit = { t = "inf" }\ngives = "c = 2"\n[[sweeps]]\ntitle = "s"\nrun = "c.py:f"\nover = "t"\nrange = [1, 2]'
    ),
    y="m; shape = [2]",
    M="1; shape = [2, 'n']",
    x="m; shape = ['n']; example = [1, 2]",
    c="s; value = 3",
    t="s; range = [0, 1]; integer = true",
)
SCRAPS = [
    "",
    "0",
    "-1",
    "1e400",
    "9" * 400,
    "true",
    "[]",
    "{}",
    "[[1]]",
    '""',
    '"x"',
    "'\\'",
    "1979-05-27",
    "\n",
    "θ",
    "[",
]


@settings(max_examples=400)
@given(st.data())
def test_any_edit_of_a_record_loads_or_gives_a_located_error(tmp_path_factory, data):
    root = tmp_path_factory.getbasetemp() / "edited"
    for folder in ("formulas", "checks"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "checks/c.py").write_text("def f(t): ...")
    pieces = re.findall(r"""\[[^\[\]\n=]*\]|"[^"]*"|'[^']*'|[\w.-]+|.|\n""", WHOLE)
    places = [index for index, piece in enumerate(pieces) if len(piece) > 1 or piece.isalnum()]
    pieces[data.draw(st.sampled_from(places))] = data.draw(st.sampled_from(SCRAPS) | st.text(max_size=4))
    (root / "formulas/a.toml").write_text("".join(pieces), encoding="utf-8")
    sheet, problems = load_usable_part(root)
    assert bool(sheet.formulas) != bool(problems)
    assert all(problem.file and problem.line and problem.remedy for problem in problems)


def test_a_temperature_difference_is_never_read_as_a_temperature(write_sheet):
    def sheet(**symbol):
        return write_sheet(
            {"formulas/a.toml": record(f"Q = C * {next(iter(symbol))}", Q="J", C="J/K", **symbol)}
        )

    for symbol in ({"ΔT": "K"}, {"dT": "K"}, {"step": "K; difference = true"}):
        heat, (name,) = formulasheet.load(sheet(**symbol))["X1"], symbol
        assert heat.evaluate(C="2 J/°C", **{name: "10 K"}).value == 20
        with pytest.raises(SheetError, match="temperature difference"):
            heat.evaluate(C=2, **{name: "10 °C"})
        with pytest.raises(SheetError, match="temperature difference"):
            heat.evaluate(C=2, Q=20).to("degC")
    assert 'Use unit = "K"' in problems_of(sheet(delta_T="degC"))[0].remedy
    assert formulasheet.load(sheet(dT="degC; difference = false"))["X1"].evaluate(C=1, dT=0).value == 273.15


def test_a_line_of_notes_may_start_like_a_command_that_stands_in_single_quotes(write_sheet):
    notes = 'notes = """Here\nu is a speed."""'
    text = record("nu = u", top=notes, nu="m/s; latex = '\\nu'", u="m/s")
    assert formula_of(write_sheet, text).notes == "Here\nu is a speed."


def test_a_sweep_over_a_temperature_difference_refuses_a_temperature(write_sheet):
    sweep = '[[sweeps]]\ntitle = "s"\nrun = "c.py:f"\nover = "Delta_T"\nrange = ["1 degC", "5 degC"]\n'
    text = record("y = Delta_T", sweep, y="K", Delta_T="K; example = 1")
    (problem,) = problems_of(write_sheet({"formulas/a.toml": text, "checks/c.py": "def f(Delta_T): ..."}))
    assert "temperature difference" in problem.cause


def test_a_table_is_shown_whole_even_if_its_text_holds_a_header(write_sheet):
    first = check("why = '''As in\n[symbols]\nabove.'''\n[[checks.rows]]\nV = 6\nI = 2\nR = 3")
    document = load_sheet(write_sheet({"formulas/a.toml": OHM + first + ROWS}))["E1"].document
    assert [document.table_text("checks", index) for index in (0, 1)] == [first.strip(), ROWS.strip()]


@pytest.mark.parametrize("name", ["Sheet.toml", "sources.TOML"])
def test_the_sheets_own_files_are_not_taken_for_records(write_sheet, name):
    root = write_sheet({"formulas/x.toml": OHM, f"formulas/{name}": "# Nothing yet.\n"})
    with pytest.raises(SheetError, match=f"^formulas/{name}:1: .* Rename it to formulas/{name.lower()}.$"):
        load_sheet(root)
