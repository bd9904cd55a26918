import pytest

from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from sheets import check, record, results_of

ROWS = check("rows = [{ F = 6, m = 2, a = 3 }, { F = 35, m = 5, a = 7 }, { F = 5.5, m = 0.5, a = 11 }]")
NOTHING = 'Replace its unit = "?"'


def newton(*checks, top="", **symbols):
    return record("F = m * a", *checks, top=top, **{"F": "?", "m": "kg", "a": "m/s^2"} | symbols)


def test_good_evidence_leaves_it_weak_and_the_units_catch_nothing(verified):
    known, unknown = verified(newton(ROWS, F="N")), verified(newton(ROWS))
    assert (known.status, unknown.status) == ("checked", "weak")
    assert known.planted.by_units > 0
    assert (unknown.planted.by_units, unknown.planted.survivors) == (0, [])
    assert [(flaw.line, str(flaw)) for flaw in unknown.flaws] == [
        (
            6,
            "the unit of F is not known, so units are not checked where it stands. "
            'The equation needs F in N. Set unit = "N"',
        )
    ]


def test_a_wrong_equation_fails_on_bare_numbers(verified):
    result = verified(newton(ROWS).replace("m * a", "m + a"))
    assert (result.status, result.units_ok, result.checks[0].link.unit) == ("failed", True, "?")


def test_other_equations_are_still_checked(verified):
    result = verified(record(["F = m * a", "m = a"], F="?", m="kg", a="m/s^2"))
    assert (result.status, len(result.unit_errors)) == ("failed", 1)


def test_a_condition_is_not_checked(verified):
    assert verified(newton(ROWS, top="assumes = [\"F > '1 N'\", 'F < 100 * m']")).status == "weak"


def test_a_consequence_of_it_earns_no_mark(write_sheet):
    follows = newton(check('follows_from = ["X1"]', kind="derivation"), F="N").replace(
        'id = "X1"', 'id = "X2"'
    )
    result = results_of(write_sheet({"formulas/a.toml": newton(ROWS), "formulas/b.toml": follows}))["X2"]
    assert (result.status, result.checks[0].passed) == ("weak", True)


@pytest.mark.parametrize(
    ("equations", "symbols", "remedy"),
    [
        ("E = m * v^2 / 2", {"E": "J", "m": "kg", "v": "?"}, "needs v in m/s."),
        ("T = 2 * pi * sqrt(L / g)", {"T": "s", "L": "mm", "g": "?"}, "needs g in m/s^2."),
        ("y = cbrt(x)", {"y": "m", "x": "?"}, "needs x in m^3."),
        ("y = x + z", {"y": "s", "x": "?", "z": "?"}, 'Set unit = "s" for x and unit = "s" for z'),
        ("y = exp(-t / tau)", {"y": "1", "t": "s", "tau": "?"}, "needs tau in s."),
        ("y = sin(x)", {"y": "1", "x": "?"}, 'needs x as a pure number. Set unit = "1"'),
        ("y = x^n", {"y": "1", "x": "1", "n": "?"}, "needs n as a pure number."),
        ("v = diff(x, t)", {"v": "m/s", "x": "m", "t": "?"}, "needs t in s."),
        (
            "F = K @ d",
            {"F": "N; shape = [2]", "K": "?; shape = [2, 2]", "d": "m; shape = [2]"},
            "K in kg/s^2.",
        ),
        (
            ["W = F * d", "F = m * a"],
            {"W": "?", "F": "?", "d": "m", "m": "kg", "a": "m/s^2"},
            "The equations need W in N m and F in N.",
        ),
        (["A = x * y", "q = x / y"], {"A": "m^2", "q": "1", "x": "?", "y": "?"}, "x in m and y in m."),
        ("y = a * b * sin(x)", {"y": "m", "a": "?", "b": "?", "x": "?"}, "for x. Give a and b theirs too"),
        ("F = m * a", {"F": "?", "m": "?", "a": "m/s^2"}, 'Replace each unit = "?"'),
        ("y = x^n", {"y": "m", "x": "?", "n": "1"}, NOTHING),
        ("y = z * x / x", {"y": "m", "z": "m", "x": "?"}, NOTHING),
        ("x = 0", {"x": "?"}, NOTHING),
        ("B = expm(A)", {"A": "?; shape = [2, 2]", "B": "?; shape = [2, 2]"}, 'Replace each unit = "?"'),
        (
            "s = [x, v] + d",
            {"s": "?; shape = [2]", "d": "?; shape = [2]", "x": "m", "v": "m/s"},
            "Replace each",
        ),
        ("y = x + x^2", {"y": "m", "x": "?"}, "No unit of x could make y = x + x^2 agree."),
        ("F = m + a", {"F": "?", "m": "kg", "a": "m"}, "No unit of F could make F = m + a agree."),
        (
            ["x = a", "x = t"],
            {"x": "?", "a": "m", "t": "s"},
            "x = t agree together with the equations before it.",
        ),
    ],
)
def test_the_remedy(verified, equations, symbols, remedy):
    (flaw,) = verified(record(equations, **symbols)).flaws
    assert remedy in flaw.remedy


def call(arguments, returns="m"):
    return check(
        f'call = "math:fabs"\narguments = ["{arguments}"]\nreturns = "{returns}"\nvary = {{ F = [1, 2] }}'
    )


@pytest.mark.parametrize(
    "text",
    [
        newton(F='?; example = "2 N"'),
        newton(F='?; range = ["1 %", "2 %"]'),
        newton(F='?; value = "codata:G"'),
        newton(check('rows = [{ F = "6 kN", m = 2, a = 3 }]')),
        newton(check('rows = "header.csv"')),
        newton(check('rows = "cell.csv"')),
        newton(call("F in deg")),
        newton(call("2 * F in mm")),
        newton(call("2", returns="F in kN")),
        newton(top="assumes = \"F < '2 kN'\""),
        newton().replace("'F = m * a'", "{ is = 'F = m * a', in_units = true }"),
        record("v = diff(x, t)", x="m", v='m/s; rate_of = "x"', t="?"),
    ],
)
def test_nothing_is_converted_to_it(write_sheet, text):
    tables = {"formulas/header.csv": "F (kN),m,a\n6,2,3\n", "formulas/cell.csv": "F,m,a\n6 kN,2,3\n"}
    with pytest.raises(SheetError, match=r"formulas/\w+\.\w+:\d+: .*unit.* is not known"):
        load_sheet(write_sheet({"formulas/a.toml": text, **tables}))


def test_one_entry_cannot_have_it(write_sheet):
    with pytest.raises(SheetError, match="single entry"):
        load_sheet(write_sheet({"formulas/a.toml": record("x = 0", x="?").replace('"?"', '["m", "?"]')}))


@pytest.mark.parametrize(("own", "unit", "example"), [("{}", "?", 2), ('{ unit = "kN" }', "kN", 2000)])
def test_in_the_sheets_symbols(write_sheet, own, unit, example):
    files = {
        "formulas/sheet.toml": '[symbols]\nF = { unit = "?", meaning = "force", example = 2 }',
        "formulas/a.toml": record("F = m * a", m="kg", a="m/s^2") + f"F = {own}",
    }
    symbol = load_sheet(write_sheet(files))["X1"].symbols["F"]
    assert (symbol.unit.text, symbol.example) == (unit, example)
