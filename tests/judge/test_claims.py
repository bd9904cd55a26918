"""`when`, `assumes`, switches, and symbols that the record itself defines."""

import math

import pytest

from formulasheet.errors import SheetError
from formulasheet.loading.sheet import load_sheet
from regime_records import formula_of
from sheets import along_x, check, record, rows

RUN = 'run = "c.py:f"\ntolerance = 1e-12\n'
PIPE = """
def f(Re):
    return {"f": sum([64 / Re if Re < 2300 else 0.3164 / Re**0.25])}
"""


def friction(laminar="Re < 2300", turbulent="4000 < Re < 1e5", evidence=RUN):
    equations = [{"is": "f = 64 / Re", "when": laminar}, {"is": "f = 0.3164 / Re^0.25", "when": turbulent}]
    return record(equations, check(evidence), f="1", Re="1; example = 3000; range = [100, 1e6]")


def test_each_equation_is_sampled_up_to_its_edges_and_judged_only_there(verified):
    result = verified(friction(), PIPE)
    assert (result.status, result.notices) == ("checked", [])
    laminar, turbulent = (tested["Re"] for tested in result.tested_by_equation)
    assert laminar[1] == pytest.approx(2300, rel=1.1e-3) and laminar[1] < 2300
    assert turbulent == pytest.approx((4000, 1e5), rel=1.1e-3)


@pytest.mark.parametrize("when", ["Re < 2320", "Re <= 2300.1", "2 * Re < 4640", "Re > 0 and Re < 2320"])
def test_a_condition_that_reaches_too_far_fails(verified, when):
    assert verified(friction(laminar=when), PIPE).status == "failed"


def test_rows_outside_every_condition_are_pointed_out(verified):
    table = "rows = [{ Re = 128, f = 0.5 }, { Re = 3000, f = 7 }, { Re = 1e4, f = 0.03164 }]"
    result = verified(friction(evidence=table))
    assert (result.checks[0].passed, result.checks[0].points) == (True, 2)
    assert "judges nothing at row 2: no equation is claimed there" in result.notices[0]
    nowhere = verified(friction(evidence="rows = [{ Re = 3000, f = 7 }]"))
    assert "none of its points lies where Re < 2300 or 4000 < Re < 1e5" in nowhere.checks[0].error


def test_a_condition_may_be_about_a_symbol_that_the_record_defines(verified):
    def status(edge):
        equations = [{"is": "f = 64 / Re", "when": f"Re < {edge}"}, "Re = v * D / nu"]
        symbols = {
            "v": "m/s; range = [0.01, 3]",
            "D": "m; range = [0.001, 0.1]",
            "nu": "m^2/s; example = 1e-6",
        }
        code = "def f(v, D, nu):\n    return {'f': sum([64 * nu / v / D if v * D < 2300 * nu else 1])}"
        return verified(record(equations, check(RUN), f="1", Re="1", **symbols), code).status

    assert (status(2300), status(2310)) == ("checked", "failed")


def test_a_quoted_bound_is_reached_in_its_own_unit(verified):
    equation = {"is": "y ~= A", "when": "abs(A) <= '10 deg'"}
    text = record([equation], check('run = "c.py:f"\ntolerance = 0.0051'), y="1", A="deg; range = [-90, 90]")
    result = verified(text, "import math\ndef f(A):\n    return {'y': math.sin(A)}")
    assert (result.status, result.notices) == ("checked", [])
    assert result.tested["A"] == pytest.approx((-math.radians(10), math.radians(10)))


def test_a_sweep_goes_past_the_condition(verified):
    sweep = '[[sweeps]]\ntitle = "s"\nrun = "c.py:f"\nover = "x"\nrange = [0.01, 1]\n'
    text = record([{"is": "y ~= x", "when": "x < 0.05"}], sweep, y="1", x="1")
    (curve,) = verified(text, "import math\ndef f(x):\n    return {'y': math.sin(x)}").sweeps[0].curves
    assert curve.reaches["1 %"] == pytest.approx(math.sqrt(0.06), rel=0.01)


def test_a_special_case_speaks_only_of_the_equation_that_is_claimed_there(verified):
    assert verified(friction(evidence='given = { Re = 128 }\ngives = "f = 0.5"')).checks[0].proved


@pytest.mark.parametrize(
    ("when", "message"),
    [
        ("A < 10", "the bare 10 beside it is ambiguous"),
        ("abs(A) < 10", "in quotes: '10 deg'"),
        ("T > 0", "the bare 0 beside it is ambiguous"),
        ("A < 10 deg", "Put a quantity in quotes: '10 deg'"),
        ("L < 2", "units disagree"),
        ("L < '2 s'", "units disagree"),
        ("L < '2 furlongz'", "furlongz"),
        ("L > 0 or A > 0", "cannot hold 'or'"),
        ("Z > 0", "undeclared symbol 'Z'"),
        ("L", "no relation"),
        ("partial(L, A) > 0", "cannot hold a derivative"),
    ],
)
def test_a_faulty_condition_is_refused_with_its_line(write_sheet, when, message):
    text = record([{"is": "y = L * A", "when": when}], y="m", L="m", A="deg", T="degC")
    with pytest.raises(SheetError, match=r"a\.toml:3: ") as raised:
        load_sheet(write_sheet({"formulas/a.toml": text}))
    assert message in str(raised.value)


def test_conditions_and_captions_are_read_as_people_type_them(write_sheet):
    when = ["A ≤ ‘10°’ and T > '-5 °C'", "A < pi / 2", "L > 0"]
    text = record(
        [{"is": "y = L * A", "when": when, "title": "Arc"}, "y = y"], y="m", L="m", A="deg", T="degC"
    )
    formula = formula_of(write_sheet, text)
    assert formula.captions == ("Arc", "") and formula.when(2) == ()
    assert [chain.sides[1].value for chain in formula.when(1)[:2]] == pytest.approx(
        [math.radians(10), 268.15]
    )


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{ when = 'x > 0' }", "the key 'is' is missing"),
        ("{ is = 'y = x', whn = 'x > 0' }", "Did you mean 'when'"),
        ("3", "or a table"),
    ],
)
def test_a_faulty_entry_of_equations_is_explained(write_sheet, entry, message):
    text = record("y = x", y="m", x="m").replace("'y = x'", entry)
    with pytest.raises(SheetError, match=message):
        load_sheet(write_sheet({"formulas/a.toml": text}))


@pytest.mark.parametrize(
    ("side", "true"),
    [
        ("x + sign(x - {at})", "x + (1 if x > 0.4 else -1)"),
        ("min(x, {at}) + 1", "min(x, 0.4) + 1"),
        ("x * max(1, {at} / x)", "x * max(1, 0.4 / x)"),
        ("1 + (x - {at}) / abs(x - {at}) / 2", "1.5 if x > 0.4 else 0.5"),
    ],
)
@pytest.mark.parametrize("at", [0.398, 0.4, 0.402])
def test_checks_sample_beside_every_switch(verified, side, true, at):
    text = record(f"y = {side.format(at=at)}", check(RUN), y="1", x="1; range = [0.11, 1]")
    assert verified(text, f"def f(x):\n    return {{'y': {true}}}").checks[0].passed is (at == 0.4)


def test_a_threshold_is_resolved_as_finely_as_the_points_beside_it(verified):
    text = record("y = x * (2 + sign(x - 0.4))", check(RUN), y="1", x="1; range = [0.11, 1]")
    result = verified(text, "def f(x):\n    return {'y': x * (3 if x > 0.4 else 1)}")
    assert result.resolution == pytest.approx(1e-3, rel=0.05)


TURNED = """
from scipy.spatial.transform import Rotation
def f(v, k, theta):
    return {"w": Rotation.from_rotvec(k * theta).apply(v)}
"""
RODRIGUES = "w = v * cos(theta) + cross(k, v) * sin(theta) + k * (k @ v) * (1 - cos(theta))"
VECTORS = {"w": "m; shape = [3]", "v": "m; shape = [3]; range = [-3, 3]", "theta": "deg; range = [-180, 180]"}
UNIT_AXIS = 'assumes = ["norm(k) = 1"]'


def test_an_error_that_an_assumption_makes_true_is_not_planted(verified):
    def result(top):
        k = "1; shape = [3]; example = [0, 0.6, 0.8]"
        own_axis = TURNED.replace(
            "v, k, theta):", "v, theta, rng):\n    k = Rotation.random(rng=rng).apply([1, 0, 0])"
        )
        return verified(
            record(RODRIGUES, check(RUN), top=top, k=k, **VECTORS), own_axis.replace('{"w"', '{"k": k, "w"')
        )

    (group,) = result("").planted.groups
    assert "assumes" in group.remedy
    assert result(UNIT_AXIS).status == "checked"


def test_samples_are_moved_onto_an_assumed_equality(verified):
    text = record(RODRIGUES, check(RUN), top=UNIT_AXIS, k="1; shape = [3]; range = [-1, 1]", **VECTORS)
    result = verified(text, TURNED)
    assert (result.status, result.checks[0].points) == ("checked", 8)


def test_samples_obey_an_assumed_inequality_and_rows_must(verified):
    symbols = {"y": "m", "a": "m; range = [1, 9]", "b": "m; range = [1, 9]"}
    top = 'assumes = "a > b"'
    code = "import math\ndef f(a, b):\n    return {'y': a * math.cos(math.asin(b / a))}"
    result = verified(record("y = sqrt(a^2 - b^2)", check(RUN), top=top, **symbols), code)
    assert (result.status, result.notices) == ("checked", [])
    table = check("rows = [{ a = 5, b = 3, y = 2 }, { a = 3, b = 5, y = -2 }]")
    (broken,) = verified(record("y = a - b", table, top=top, **symbols)).checks
    assert not broken.passed and "at row 2, the evidence breaks the assumption a > b" in broken.error


BEAM = {"y": "m", "F": "N", "L": "m", "E": "Pa", "I": "m^4", "b": "m", "h": "m"}
BEAMS = [
    {"F": 30, "L": 2, "E": 2e11, "b": 0.03, "h": 0.01},
    {"F": 70, "L": 3, "E": 7e10, "b": 0.02, "h": 0.05},
]
BENT = rows(lambda F, L, E, b, h: 4 * F * L**3 / (E * b * h**3), *BEAMS)


def test_a_defined_symbol_is_worked_out_and_its_errors_show_where_it_is_used(verified):
    result = verified(record(["y = F * L^3 / (3 * E * I)", "I = b * h^3 / 12"], BENT, **BEAM))
    assert result.status == "checked"
    assert {error.caught_by for error in result.planted.errors if error.equation == 2} == {1, "units"}
    assert [part.resolution for part in result.parts if part.text == "12"] == [pytest.approx(1e-9, rel=1e-3)]
    assert (
        verified(record(["y = F * L^3 / (3 * E * I)", "I = b * h^3 / 13"], BENT, **BEAM)).status == "failed"
    )


@pytest.mark.parametrize(
    "equations",
    [
        ["y = 2 * x"],
        ["y = 2 * x", "x = y / 2"],
        ["y = sin(x)", "y ~= x"],
        ["y = 2 * x", "z = 3 * x", "3 * y = 2 * z"],
    ],
)
def test_a_record_earns_no_mark_from_itself(verified, equations):
    inputs_only = check("rows = [{ x = 0.01 }, { x = 0.02 }]\ntolerance = 1e-3")
    (result,) = verified(record(equations, inputs_only, y="1", x="1", z="1")).checks
    assert not result.passed and "judges nothing: the evidence lacks y" in result.error


def test_a_definition_that_nothing_uses_stays_unjudged(verified):
    result = verified(
        record(["y = 2 * x", "z = 3 * y"], rows(lambda x: 2 * x, *along_x(3, 5)), y="m", x="m", z="m")
    )
    assert (result.status, result.unjudged) == ("weak", ["z = 3 * y"])


def test_a_derivative_sees_through_a_definition(verified):
    evidence = rows(lambda x: 6 * x, *along_x(2, 5))
    assert (
        verified(record(["y = partial(U, x)", "U = 3 * x^2"], evidence, y="m", x="m", U="m^2")).status
        == "checked"
    )


def test_a_change_that_cancels_in_a_defined_symbol_asks_for_that_symbol(verified):
    points = [{"A": 0.2, "f": 3}, {"A": 0.7, "f": 11}, {"A": 0.4, "f": 0.6}]
    evidence = rows(lambda A, f: (2 * math.pi * f * A) ** 2 / 2, *points)
    symbols = {"y": "J/kg", "A": "m", "f": "Hz", "w": "rad/s"}
    result = verified(record(["y = w^2 * A^2 / 2", "w = 2 * pi * f"], evidence, **symbols))
    (group,) = result.planted.groups
    assert "no evidence gives w" in group.cause and "Return w from a check" in group.remedy
