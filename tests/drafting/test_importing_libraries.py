"""`import --module`, on docstrings of our own."""

import contextlib
import io
import json
import textwrap
import tomllib

import pytest

from formulasheet.cli import main
from formulasheet.drafting.library.docstrings import description_of
from formulasheet.drafting.library.examples import example_calls
from formulasheet.drafting.library.names import Likeness, likeness


def function(name, latex, body, example, returns="", **parameters):
    """A function with a docstring in NumPy's style. Each parameter has its unit, and perhaps "=default" after it."""
    displays = "".join(f".. math::\n    {each}\n\n" for each in latex.split(" ;; "))
    units = {key: text.partition("=")[0] for key, text in parameters.items()}
    listed = "".join(f"{key} : float\n    The {key} [{unit}]\n" for key, unit in units.items())
    result, _, unit = returns.partition(" in ")
    results = f"Returns\n-------\n{result} : float\n    The result [{unit or '-'}]\n\n" if returns else ""
    calls = "".join(f">>> {name}({each})\n" for each in example.split(" ;; ") if each)
    text = f"Summary.\n\n{displays}Parameters\n----------\n{listed}\n{results}Examples\n--------\n{calls}"
    signature = ", ".join(key + "".join(text.partition("=")[1:]) for key, text in parameters.items())
    return f'def {name}({signature}):\n    r"""{textwrap.indent(text, "    ").lstrip()}    """\n    return {body}\n\n\n'


FRICTION = r"f = \begin{cases} %s/Re & Re < %s \\ 0.316 Re^{-0.25} & \text{otherwise} \end{cases}"
IN_TWO_REGIMES = "64 / Re if Re < 2300 else 0.316 * Re**-0.25"
RIGHT = {
    "plain": (
        r"Re = \frac{\rho_l V D}{\mu}",
        "rhol * V * D / mu",
        "998, 2, 0.05, 1e-3",
        "Re",
        {"rhol": "kg/m^3", "V": "m/s", "D": "m", "mu": "Pa*s"},
    ),
    "linked": (
        r"K = (1 - \beta^2)^2 ;; \beta = D_1/D_2",
        "(1 - (D1 / D2) ** 2) ** 2",
        "0.1, 0.25",
        "K",
        {"D1": "m", "D2": "m"},
    ),
    "implicit": (r"x = y e^y", "lambertw(x).real", "2.0", "y", {"x": "-"}),
    "rounded": (r"A = 3.14 r^2", "pi * r**2", "2.0", "A in m^2", {"r": "m"}),
    "third": (r"Nu = 0.15 Ra^{0.333}", "0.15 * Ra ** (1 / 3)", "1e6", "Nu", {"Ra": "-"}),
    "degrees": (
        r"F_x = F\cos\theta",
        "F * cos(radians(theta))",
        "5.0, 30.0",
        "Fx in N",
        {"F": "N", "theta": "degrees"},
    ),
    "handbook": (
        r"P = \frac{2\pi n M}{60000}",
        "2 * pi * n * M / 60000",
        "1500, 20",
        "P in kW",
        {"n": "rpm", "M": "N*m"},
    ),
    "empirical": (r"v = 1.3\sqrt{h}", "1.3 * h**0.5", "2.0", "v in m/s", {"h": "m"}),
    "regimes": (FRICTION % (64, 2300), IN_TWO_REGIMES, "1e4", "f", {"Re": "-"}),
    "chain": (
        r"a = \frac{F}{m} = \frac{v}{t}",
        "F / m if F else v / t",
        "F=6., m=2. ;; v=4., t=8.",
        "a in m/s^2",
        {"F": "N=None", "m": "kg=None", "v": "m/s=None", "t": "s=None"},
    ),
    "mean": (r"m = \frac1n\sum_{i=1}^n x_i", "x.sum() / len(x)", "[1.0, 2.5, 7.0]", "m", {"x": "-"}),
    "ratio": (r"f = 0.1 (\epsilon/D)^{0.25}", "0.1 * eD**0.25", "1e-4", "f", {"eD": "-"}),
    "whole": (r"T = \frac{n(n+1)}{2}", "sum(range(n + 1))", "10", "T", {"n": "-"}),
    "two_places": (r"B = m/h^2", "round(m / h**2, 2)", "70, 1.8", "B in kg/m^2", {"m": "kg", "h": "m"}),
    "as_in_code": (
        r"\mathrm{wind\_load} = 0.6 wind\_speed^2",
        "0.6 * wind_speed**2",
        "9.0",
        "wind_load",
        {"wind_speed": "-"},
    ),
    "recurrence": (
        r"G(a, b) = a^b ;; G(a, b + 1) = a G(a, b)",
        "a**b",
        "1.5, 2.5",
        "G",
        {"a": "-", "b": "-"},
    ),
    "in_a_dict": (
        r"A = b h ;; U = 2(b + h)",
        "{'kind': 'box', 'U [mm]': 2e3 * (b + h), 'A [m^2]': b * h}",
        "2.0, 3.0",
        "",
        {"b": "m", "h": "m"},
    ),
    "bare": (r"\sqrt{a^2 + b^2}", "hypot(a, b)", "3.0, 5.0", "", {"a": "m", "b": "m"}),
}
RESERVED = {
    "radius": (r"A = \pi R^2", "pi * D**2 / 4", "0.3", "A in m^2", {"D": "m"}),
    "weight": (r"W = mg", "m * 9.81", "3.0", "W in N", {"m": "kg"}),
    "base_10": (r"y = \log x", "log10(x)", "30.0", "y", {"x": "-"}),
    "no_example": (r"w = \sqrt{k/m}", "(k / m) ** 0.5", "", "w in 1/s", {"k": "N/m", "m": "kg"}),
    "option": (r"Q = mc", "m * c * eta", "2.0, 3.0", "Q", {"m": "-", "c": "-", "eta": "-=1.0"}),
}
WRONG = {
    "digits": (r"f = 0.3614 Re^{-0.25}", "0.3164 * Re**-0.25", "1e4", "f", {"Re": "-"}),
    "hidden_digit": (
        r"y = 1.8 + 6.9 x^{1.1} + 3.7 x",
        "1.8 + 6.9 * x**1.17 + 3.7 * x",
        "1.5",
        "y",
        {"x": "-"},
    ),
    "vanishing": (r"y = x^2", "x**3", "1.0", "y", {"x": "-"}),
    "swapped": (r"\eta = 1 - T_h/T_c", "1 - cold / hot", "500., 300.", "eta", {"hot": "K", "cold": "K"}),
    "definition": (
        r"K = 1 - \beta^2 ;; \beta = D_2/D_1",
        "1 - (D1 / D2) ** 2",
        "0.1, 0.25",
        "K",
        {"D1": "m", "D2": "m"},
    ),
    "far_branch": (FRICTION % (46, 2300), IN_TWO_REGIMES, "1e5", "f", {"Re": "-"}),
    "threshold": (FRICTION % (64, 2100), IN_TWO_REGIMES, "500", "f", {"Re": "-"}),
    "wrong_entry": (
        r"A = b h ;; U = 2(b + h^2)",
        "{'A': b * h, 'U': 2 * (b + h)}",
        "2.0, 3.0",
        "",
        {"b": "m", "h": "m"},
    ),
    "in_one_case": (
        r"y = x^2 + x, \quad z > 1",
        "x**3 + 2 if z > 1 else 0.0",
        "3.0, 2.0",
        "y",
        {"x": "-", "z": "-"},
    ),
    "sign": (r"d = a - b", "b - a", "3.0, 5.0", "d in m", {"a": "m", "b": "m"}),
    "unconverted": (
        r"F_x = F\cos\theta",
        "F * cos(theta)",
        "5.0, 30.0",
        "Fx in N",
        {"F": "N", "theta": "degrees"},
    ),
}
BY_A_FACTOR = {
    "circle": (r"C = \pi r", "2 * pi * radius", "2.0", "C in m", {"radius": "m"}),
    "km_per_hour": (r"E = \frac12 m v^2", "m * v**2 / 2", "1000, 50", "E in J", {"m": "kg", "v": "km/h"}),
    "input_unit": (r"y = 0.8 + 0.03\ln P", "0.8 + 0.03 * log(P / 1000)", "9e4", "y", {"P": "W"}),
}
UNJUDGED = {
    "undefined": (r"y = C x + B", "2.7 * x + 5.3", "1.5", "y", {"x": "-"}),
    "rearranged": (r"y = K x ;; K = y/x", "x**2", "3.0", "y", {"x": "-"}),
    "raising": (r"y = x", "x / 0", "1.5", "y", {"x": "-"}),
    "crashing": (r"y = x", "os._exit(3)", "1.5", "y", {"x": "-"}),
    "overflowing": (r"y = \ln\Gamma(x)", "lgamma(x)", "1e80", "y", {"x": "-"}),
    "other_entry": (r"K = x^2", "{'rim': 4 * x}", "1.5", "", {"x": "-"}),
    "a_span": (r"y = 5 \text{ to } 10", "7.5 * x", "1.5", "y", {"x": "-"}),
    "unreadable": (r"\nabla y = x", "x", "1.5", "y", {"x": "-"}),
}
HEAD = "import os\nfrom math import *\nfrom scipy.special import lambertw\n\n\n"


def source(*groups):
    return HEAD + "".join(
        function(name, *row[:4], **row[4]) for group in groups for name, row in group.items()
    )


def run(root, *words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main([*words, "--root", str(root)])
    return status, printed.getvalue()


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """The root, what the import printed under each heading, and each record's result."""
    root = tmp_path_factory.mktemp("library")
    (root / "ourlibrary.py").write_text(
        source(RIGHT, RESERVED, WRONG, BY_A_FACTOR, UNJUDGED), encoding="utf-8"
    )
    status, printed = run(root, "import", "--module", "ourlibrary")
    assert status == 0 and run(root, "verify", "--no-site")[0] == 0
    results = json.loads((root / "build/results.json").read_text(encoding="utf-8"))
    assert not results["faulty_drafts"]
    sections = {part.partition(" (")[0]: part for part in printed.split("\n\n")}
    return root, sections, {each["id"]: each for each in results["formulas"]}


def named_under(sections, heading):
    return {line.split()[0].rstrip(":") for line in sections[heading].split("\n")[1:] if line[:1].strip()}


def record(root, name):
    return tomllib.loads((root / f"formulas/ourlibrary/{name}.toml").read_text(encoding="utf-8"))


def test_each_function_is_listed_for_what_it_is(library):
    _, sections, _ = library
    assert named_under(sections, "Not judged") == UNJUDGED.keys()
    assert named_under(sections, "Agreeing, with a reservation") == RESERVED.keys()
    assert named_under(sections, "Only a constant factor differs, as with another unit") == BY_A_FACTOR.keys()
    assert named_under(sections, "The docstring and the code disagree") == WRONG.keys()


def test_verify_gives_the_same_verdicts(library):
    _, _, results = library
    statuses = {id_: result["status"] for id_, result in results.items()}
    assert {id_ for id_ in statuses if statuses[id_] == "failed"} == {*WRONG, *BY_A_FACTOR}
    assert {id_ for id_ in statuses if statuses[id_] == "unchecked"} == UNJUDGED.keys()
    assert statuses["plain"] == statuses["degrees"] == "checked"
    assert all(result["draft"] for result in results.values())


def test_the_report_gives_both_values_and_what_would_explain_them(library):
    report = "\n".join(library[1].values())
    for words in (
        "calls its functions, with your rights",
        "not that either is right",
        "the code gives 0.03164, the formula 0.03614",
        "they would agree if 0.3614 were 0.3164",
        "the code gives 12.96 times the formula's E",
        "the formula's P were 1/1000 times the code's",
        "raising: it raises ZeroDivisionError",
    ):
        assert words in report


def test_a_record_has_the_meanings_the_units_and_the_example(library):
    plain = record(library[0], "plain")
    assert plain["symbols"]["rho_l"] == {"unit": "kg/m^3", "meaning": "The rhol", "example": 998}
    assert plain["checks"][0]["vary"]["V"] == [1.8, 2.2]
    entries = [(each["entries"], each["returns"]) for each in record(library[0], "in_a_dict")["checks"]]
    assert entries == [(["A [m^2]"], "A"), (["U [mm]"], "U in mm")]
    assert record(library[0], "handbook")["equations"][0]["in_units"]


def test_the_tolerance_follows_from_the_printed_digits(library):
    tolerances = {name: record(library[0], name)["checks"][0]["tolerance"] for name in ("plain", "rounded")}
    assert tolerances == {"plain": 2e-8, "rounded": 0.0016}  # 0.005 / 3.14, rounded up.


def test_functions_that_take_no_keywords_are_judged(tmp_path):
    row = (r"c = \sqrt{a^2 + b^2}", "hypot(a, b)", "3.0, 5.0", "c")
    plain = function("plain", *row, a="-", b="-").replace("(a, b):", "(a, b, /):")
    compiled = """
import numpy
ufunc = numpy.frompyfunc(plain, 2, 1)
ufunc.__doc__ = "ufunc(a, b, out=None)\\n\\n" + inspect.cleandoc(plain.__doc__).replace("plain(", "ufunc(")
"""
    (tmp_path / "ourlibrary.py").write_text(f"import inspect\n{HEAD}{plain}{compiled}", encoding="utf-8")
    assert "2 judged, 2 agree" in run(tmp_path, "import", "--module", "ourlibrary")[1]
    assert record(tmp_path, "ufunc")["title"] == "Summary"


class TestInContinuousIntegration:
    ROW = (r"\eta = 1 - T_1/T_2", "1 - a / b", "300., 500.", "eta", {"a": "K", "b": "K"})

    @pytest.fixture
    def after(self, tmp_path):
        """Accept the function, change it, and give the exit statuses of importing and verifying."""

        def write(row):
            (tmp_path / "ourlibrary.py").write_text(source({"carnot": row}), encoding="utf-8")

        def change(latex=self.ROW[0], body=self.ROW[1]):
            write((latex, body, *self.ROW[2:]))
            return run(tmp_path, "import", "--module", "ourlibrary")[0], run(tmp_path, "verify", "--no-site")[
                0
            ]

        write(self.ROW)
        assert run(tmp_path, "import", "--module", "ourlibrary", "--accept")[0] == 0
        assert "draft" not in record(tmp_path, "carnot")
        return change

    def test_new_math_that_agrees_passes(self, after, tmp_path):
        assert after(latex=r"\eta = \frac{b - a}{b}") == (0, 0)
        assert record(tmp_path, "carnot")["equations"] == ["eta = (b - a) / b"]

    def test_the_check_is_not_fitted_to_changed_code(self, after):
        assert after(body="1 - b / a") == (1, 1)

    def test_new_math_that_disagrees_fails(self, after):
        assert after(latex=r"\eta = 1 + a/b") == (1, 1)

    def test_new_math_that_cannot_be_judged_fails(self, after):
        assert after(latex=r"\eta = \nabla a")[0] == 1


@pytest.mark.parametrize("module", ["no_such_library", "os", "a b"])
def test_a_module_that_cannot_be_used_is_an_error(tmp_path, module):
    assert run(tmp_path, "import", "--module", module)[0] == 2


@pytest.mark.parametrize(
    "docstring",
    [
        "Flow.\n\nParameters\n----------\nrho : float\n    Density [kg/m^3]\n\n"
        "Returns\n-------\nfloat\n    Speed, [m/s]",
        "Flow.\n\nArgs:\n    rho (float): Density in kg/m^3.\n\nReturns:\n    float: Speed (m/s).",
        "Flow.\n\n:param float rho: Density (:math:`\\rho`) [:math:`kg/m^3`]\n:returns: Speed [m/s]",
    ],
)
def test_each_style_of_docstring(docstring):
    description = description_of(docstring)
    rho, (result,) = description.parameters["rho"], description.results
    assert (description.summary, rho.meaning, rho.unit.pretty) == ("Flow", "Density", "kg/m³")
    assert (result.name, result.meaning, result.unit.pretty) == ("", "Speed", "m/s")


def test_examples_are_read_and_never_run():
    docstring = """
    >>> D, k = 0.5, dict(mode="fast")
    >>> round(lib.f(2 * D, np.pi / 2,
    ...       x=[1, 2], **k), 3)
    >>> f(open("notes").read())
    >>> f(9 ** 9 ** 9 ** 9)
    """
    (call,) = example_calls(textwrap.dedent(docstring), "f")
    assert call == ((1.0, pytest.approx(1.5707963)), {"x": [1, 2], "mode": "fast"})


@pytest.mark.parametrize(
    ("symbol", "name", "level"),
    [
        ("Delta_P", "dP", "SAME"),
        ("lambda", "lambda_", "SAME"),
        ("z", "Z", "BUT_FOR_CASE"),
        ("rho_l", "rho_liquid", "ABBREVIATED"),
        ("r_i", "inner_radius", "ABBREVIATED"),
        ("D_1", "Di1", "ABBREVIATED"),
        ("T_h", "hot", "SUBSCRIPT"),
        ("T_r", "T", "STEM"),
        ("D_1", "Di2", "NONE"),
        ("R", "rho", "NONE"),
        ("rho_g", "rho_liquid", "NONE"),
    ],
)
def test_how_like_a_symbol_and_a_name_are(symbol, name, level):
    assert likeness(symbol, name) == Likeness[level]
