"""Words and expressions as the arguments of a `call`."""

import pytest

from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from sheets import check, record, result_of

SYMBOLS = {
    "y": "1",
    "x": "1; example = 0.7; range = [0.2, 3]",
    "p": "1; example = 0.3; range = [0.05, 0.9]",
    "sigma": "1; example = 2; range = [1, 4]",
    "n": "1; example = 5; range = [3, 30]; integer = true",
    "s": "m",
    "d": "m; example = 0.3; range = [0.1, 2]",
    "h": "m; example = 0.5; range = [0.1, 2]",
    "T": "K; example = 300",
    "f": "Hz; example = 50",
    "v": "1; shape = [2]; example = [1, 2]; range = [1, 3]",
    "M": "1; shape = [2, 2]; example = [[1, 2], [3, 5]]; range = [1, 3]",
}


@pytest.fixture
def sheet(write_sheet):
    def write(equation, target, arguments, more="", kind="reference"):
        returns = "" if "returns" in more else f'returns = "{equation.partition(" ")[0]}"'
        body = f'call = "{target}"\narguments = [{arguments}]\n{returns}\ntolerance = 1e-6\n{more}'
        return write_sheet({"formulas/a.toml": record(equation, check(body, kind=kind), **SYMBOLS)})

    return write


@pytest.mark.parametrize(
    ("equation", "target", "arguments", "more"),
    [
        ("y = 1.8 * x", "scipy.constants:convert_temperature", '"x", "Kelvin", "Rankine"', ""),
        (
            "y = 1.8 * x",
            "scipy.constants:convert_temperature",
            '"x"',
            'keywords = { old_scale = { word = "K" }, new_scale = "Rankine" }',
        ),
        ("y = -log(p)", "scipy.stats:expon.ppf", '"1 - p"', ""),
        ("y = 1 - exp(-x / sigma)", "scipy.stats:expon.cdf", '"x"', 'keywords = { scale = "1 * σ" }'),
        ("y = sin(x) / x", "numpy:sinc", '"x / pi"', ""),
        ("y = sqrt((1 - cos(x)) / 2)", "math:sin", '"x / 2"', ""),
        ("y = n * (n + 1) / 2", "math:comb", '"n + 1", 2', ""),
        ("y = sqrt(pi)", "math:gamma", '"1 / 2"', ""),
        ("s = sqrt(h^2 + d^2 / 4)", "math:hypot", '"h in mm", "d / 2 in mm"', 'returns = "s in mm"'),
        ("y = sqrt((M @ v) @ (M @ v))", "math:dist", '"M @ v", [0, 0]', ""),
    ],
)
def test_a_library_that_does_the_work_earns_the_mark(sheet, equation, target, arguments, more):
    result = result_of(sheet(equation, target, arguments, more))
    assert (result.status, result.flaws, result.checks[0].error) == ("checked", [], "")


def test_a_misprint_fails_and_an_edited_expression_is_run_again(sheet):
    assert result_of(sheet("y = -log(p)", "scipy.stats:expon.ppf", '"1 - p"')).status == "checked"
    assert result_of(sheet("y = -log(p)", "scipy.stats:expon.ppf", '"1 - p"')).checks[0].cached
    assert result_of(sheet("y = -log(p)", "scipy.stats:expon.ppf", '"1 - p^2"')).status == "failed"


def test_a_phrase_is_one_word(write_sheet):
    call = 'call = "scipy.constants:value"\narguments = ["speed of light in vacuum"]\nreturns = "c"'
    text = record([], check(call), c="m/s; value = 299792458")
    assert result_of(write_sheet({"formulas/a.toml": text})).status == "checked"


@pytest.mark.parametrize(
    ("argument", "said"),
    [
        ('"sigam"', "undeclared symbol 'sigam'. Did you mean 'sigma'?"),
        ('"X"', "Did you mean 'x'?"),
        ('"q"', 'write { word = "q" }'),
        ('"q_max"', "undeclared symbol 'q_max'"),
        ('"theta"', "undeclared symbol 'theta'"),
        ('"width in mm"', "undeclared symbol 'width'"),
        ('"1 - q"', "undeclared symbol 'q'"),
        ('"1-prob"', "undeclared symbol 'prob'"),
        ('"x-offset"', "undeclared symbol 'offset'"),
        ('"x p"', "no operator"),
        ('"d on mm"', "no operator"),
        ('"1 - d"', "units disagree"),
        ('"sin(d)"', "must be a pure number"),
        ('"d / 2 in kg"', "does not convert"),
        ('"T / 2 in degC"', "temperature difference"),
        ('"f / 2 in rpm"', "holds an angle"),
        ('"diff(x, p)"', "a derivative has no value"),
        ('"2 * extra"', "extra has no unit to check"),
        ('"2 * y"', "takes 'y', which has no value"),
        ('""', "ends too soon"),
        ('"data/table.csv"', "in the argument 'data/table.csv'"),
        ('{ word = "print(1)" }', "cannot be a word"),
        ('{ word = "../table" }', "cannot be a word"),
        ('{ text = "Kelvin" }', "cannot be an argument"),
    ],
)
def test_a_faulty_argument_is_refused_at_its_check(sheet, argument, said):
    with pytest.raises(SheetError) as refusal:
        load_sheet(sheet("y = sin(x)", "math:sin", argument, "vary = { extra = [1, 2] }"))
    assert said in str(refusal.value)
    assert all(problem.file and problem.line for problem in refusal.value.problems)


@pytest.mark.parametrize(
    ("target", "argument", "said"),
    [
        ("math:sin", '"angle"', "as words, not as symbols: 'angle'"),
        ("math:sin", '"sqrt(-x)"', "'sqrt(-x)' has no finite value"),
        ("math:pi", '"x / 2"', "is a constant"),
    ],
)
def test_a_call_that_cannot_be_made_says_why(sheet, target, argument, said):
    result = result_of(sheet("y = sin(x)", target, argument))
    assert result.status == "failed" and said in result.checks[0].error


@pytest.mark.parametrize(
    ("equation", "target", "arguments", "more"),
    [
        ("y = x * p^2 / 3", "numpy:positive", '"x * p^2 / 3"', ""),
        ("y = x * p^2 / 3", "numpy:positive", '"x * p^2 / 3"', "samples = 0"),
        ("y = x * p^2 / 3", "numpy:float32", '"p * p * x / 3"', ""),
        ("y = x * p^2 / 3", "numpy:round", '"x * p^2 / 3", 6', "absolute = 5e-7"),
        ("y = x - 3 * p", "numpy:negative", '"3 * p - x"', ""),
        ("y = x * p^2 / 3", "math:exp", '"log(x * p^2 / 3)"', ""),
        ("y = x * p^2 / 3", "scipy.special:boxcox", '"(3 + x * p * p) / 3", 1', ""),
        ("y = x * p^2 / 3", "numpy:divide", '"x * p", "3 / p"', ""),
        ("y = x * p^2 / 3", "math:prod", '["x / 3", "p", "p"]', ""),
        ("y = x * p + x^2 / 3", "math:fsum", '["x * p", "x^2 / 3"]', ""),
        ("y = x * p + x^2 / 3", "numpy:dot", '["x", "x / 3"], ["p", "x"]', ""),
        ("y = sqrt(x^2 + 3 * p)", "math:sqrt", '"x^2 + 3 * p"', ""),
        ("y = sin(x / 3)", "scipy.special:xlogy", '"sin(x / 3)", "exp(1)"', ""),
        ("y = sin(x / 3)", "math:sin", '"x / 3"', ""),
        ("y = norm(3 * v)", "numpy.linalg:norm", '"3 * v"', ""),
        ("s = d * p / 3", "numpy:positive", '"d * p / 3 in mm"', 'returns = "s in mm"'),
        ("d = 3 * s * p", "numpy:positive", '"d / (3 * p)"', 'returns = "s"'),
        ("v = M @ [x, 3 * p]", "numpy:matmul", '"M", ["x", "3 * p"]', ""),
        ("y = sqrt(3 * pi)", "math:fabs", '"sqrt(3 * pi)"', ""),
    ],
)
def test_a_call_that_retypes_its_equation_passes_and_earns_nothing(sheet, equation, target, arguments, more):
    result = result_of(sheet(equation, target, arguments, more))
    (flaw,) = result.flaws
    assert (result.status, result.checks[0].passed, result.checks[0].caught) == ("weak", True, 0)
    assert "retypes the formula" in flaw.cause and flaw.line


def test_retyping_is_no_flaw_in_a_check_of_consistency(sheet):
    result = result_of(sheet("y = x / 3", "numpy:positive", '"x / 3"', kind="consistency"))
    assert (result.status, result.flaws) == ("weak", [])


def test_an_elementary_function_of_an_expression_is_noticed_like_any_closed_form(sheet):
    result = result_of(sheet("s = sqrt(h^2 + d^2 / 4)", "math:hypot", '"h", "d / 2"'))
    assert any("may only retype" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("target", "more", "words"),
    [
        ("shapes:square", 'entries = "area"', None),
        ("shapes:square", "", "gave a dict with the keys 'rim', 'area'"),
        ("shapes:square", 'entries = "Area"', "gave a dict with the keys 'rim', 'area'"),
        ("numpy:square", 'entries = "area"', "gave no dict"),
    ],
)
def test_entries_are_taken_from_a_dict(sheet, target, more, words):
    root = sheet("y = x^2", target, '"x"', more)
    (root / "shapes.py").write_text(
        "def square(x):\n    return {'rim': 4 * x, 'area': x * x}\n", encoding="utf-8"
    )
    result = result_of(root)
    assert (result.status == "checked") == (words is None)
    assert words is None or words in result.checks[0].error


def test_each_symbol_needs_its_entry(sheet):
    with pytest.raises(SheetError, match="differ in length"):
        load_sheet(sheet("y = x^2", "numpy:square", '"x"', 'entries = ["a", "b"]'))
