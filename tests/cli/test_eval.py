"""`formulasheet eval`, as it is typed."""

import json
import math
import shlex
import statistics

import pytest

from formulasheet.cli import main
from regime_records import BUCKLING, FRICTION, PIPE, record_of
from sheets import OHM, OHM_ROWS, check, record


@pytest.fixture
def run(frozen_sheet, capsys):
    def run(line, root=frozen_sheet):
        status = main(["eval", "--root", str(root), *shlex.split(line)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def calculate(run):
    def calculate(line):
        status, out, err = run(f"{line} --json")
        assert status == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    return calculate


def test_the_result_is_rounded_to_its_uncertainty(run, calculate):
    line = 'F6.07 I="58.208 ± 0.2 kg cm^2" k=0.344331'
    status, out, err = run(line)
    assert (status, out.splitlines()[0], err) == (0, "T = 0.8169 ± 0.0014 s", "")
    period = calculate(line.replace("±", "+-"))["T"]
    assert (period["value"], period["unit"]) == (pytest.approx(0.8169268027, rel=1e-10), "s")
    assert period["u"] == pytest.approx(0.8169268027 * 0.2 / 58.208 / 2)


def test_the_budget_has_its_largest_term_first(run):
    _, out, _ = run('F9.01 m_read="208.9 ± 0.1 g" g="9.8014 ± 0.01 %" L_s="168 ± 0.5 mm" --for k')
    rows = [line.split() for line in out.splitlines() if " normal " in line]
    assert [(row[0], row[-2]) for row in rows] == [("L_s", "97.4"), ("m_read", "2.5"), ("g", "0.1")]


def test_without_for_it_gives_all_that_the_inputs_determine(calculate):
    assert list(calculate("F9.02 k=0.344331 omega_d=7.69 sigma=0.086")) == ["I", "omega_n"]
    assert list(calculate("F6.07 T=0.8 k=0.3")) == ["I"]
    assert calculate("F9.08")["g_n"]["value"] == 9.80665


def test_the_best_cycle_count_comes_through_a_constant(calculate):
    found = calculate("F9.06 sigma=0.08589884552 T=0.8169268027 --for N_best")
    assert found["N_best"]["value"] == pytest.approx(15.80175, abs=5e-6)


def test_warnings_go_to_standard_error_and_leave_the_json_whole(run):
    status, out, err = run("F6.07 I=5 k=0.3 --json")
    assert (status, len(json.loads(out)["T"]["warnings"])) == (0, 1)
    assert "Warning: I = 5 kg m² is outside its range" in err
    assert "not used: d" in run("F9.01 W_s=2 L_s=0.168 d=0.16 --for k")[2]


def test_an_inequality_says_whether_it_holds(run, calculate):
    line = "F9.07 x_model=1 u_bench=0.003 u_model=0.004 x_bench="
    assert (calculate(line + "1.009"), calculate(line + "1.011")) == ({"holds": True}, {"holds": False})
    assert run(line + "1.011")[1].startswith("does not hold: ")


def test_lists_give_a_batch_and_unit_converts(calculate):
    found = calculate('F6.07 I="[58.208, 232.832] kg cm^2" k=0.344331 --unit ms')["T"]
    assert (found["value"], found["unit"]) == (pytest.approx([816.9268, 1633.8536]), "ms")


@pytest.mark.parametrize(
    ("options", "u", "dof"),
    [
        ("", 0.003, None),
        ("--rectangular W_s", 0.003 / math.sqrt(3), None),
        ("--triangular W_s --dof W_s=7", 0.003 / math.sqrt(6), 7),
        ("--arcsine W_s", 0.003 / math.sqrt(2), None),
        ("--student W_s=9", 0.003, 9),
    ],
)
def test_options_choose_an_inputs_distribution(calculate, options, u, dof):
    found = calculate(f"F9.01 W_s=2+-0.015 L_s=0.2 --for k --draws 0 {options}")["k"]
    assert (found["u"], found["dof"], found["monte_carlo"]) == (pytest.approx(u), pytest.approx(dof), None)


def test_correlations_are_stated_or_come_from_readings(calculate):
    stated = calculate("F9.01 W_s=2+-0.02 L_s=0.2+-0.001 --for k --correlation W_s,L_s=1")["k"]
    assert stated["u"] == pytest.approx(0.4 * (0.01 + 0.005))
    read = calculate('F9.01 W_s=[1.98,2,2.02] L_s="[199, 200, 201] mm" --for k --readings W_s,L_s --draws 0')[
        "k"
    ]
    assert (read["value"], read["u"], read["dof"]) == pytest.approx((0.4, stated["u"] / math.sqrt(3), 2))


def test_monte_carlo_reports_its_own_error(run, calculate):
    line = "F9.01 W_s=2+-0.5 L_s=0.2 --for k --rectangular W_s --monte-carlo --draws 1e5 --coverage 90%"
    found = calculate(line)["k"]
    sampled = found["monte_carlo"]
    assert (found["method"], found["u"]) == ("monte-carlo", sampled["u"])
    assert found["interval"] == pytest.approx([0.31, 0.49], abs=5 * sampled["interval_error"])
    assert "Standard errors after 100,352 draws" in run(line)[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('F6.07 I="58 mm" k=0.3', "I: 'mm' does not convert to 'kg m^2'"),
        ("F6.07 I=0.005", "missing input: to find T, F6.07 needs k"),
        ("F6.07", "needs I ("),
        ("F9.02 k=0.3 omega_d=7", ", or else sigma"),
        ('F6.07 I="0.005 ± -1e-4" k=0.3', "is negative"),
        ("F6.07 I=0.005 K=0.3", "Did you mean 'k'?"),
        ("F6.07 I=0.005 I=0.006 k=0.3", "I is given twice"),
        ("F6.07 I=58 kg k=0.3", "'kg' is not of the form NAME=VALUE"),
        ("F6.07 I=1,500 k=0.3", "ambiguous"),
        ("F6.07 I=nan k=0.3", "cannot read 'nan'"),
        ('F6.07 I="1\n2" k=0.3', "I: "),
        ("F6.07 I=-1 k=0.3", "T has no finite value"),
        ("F6.07 I=0.005 k=0", "T has no finite value"),
        ("F6.07 T=1 I=0.005 k=0.3", "every symbol of F6.07 is given"),
        ("F6.07 T=1 I=0.005 k=0.3 --for T", "both given and asked for"),
        ("F6.07 T=-1 k=0.3 --for I", "no root"),
        ("F6.07 T=1 k=0.3 --for I --within 2 1", "no interval"),
        ("F6.07 I=0.005 k=0.3 --equation 2", "has no equation 2"),
        ("F6.07 I=0.005 k=0.3 --unit m", "does not convert"),
        ("F6.07 I=0.005 k=0.3 --coverage 95", "between 0 and 1"),
        ("F6.07 I=0.005 k=0.3 --rectangular I", "needs an uncertainty"),
        ("F6.07 I=0.005 k=0.3 --readings I", "two or more"),
        ("F6.07 I=0.005+-1e-5 k=0.3 --student I=0", "degrees of freedom"),
        ("F6.07 I=0.005+-1e-5 k=0.3 --student I=3 --arcsine I", "two options describe I"),
        ("F6.07 I=0.005+-1e-5 k=0.3 --correlation I=0.5", "two different inputs"),
        ("F6.07 I=0.005+-1e-5 k=0.3 --correlation I,k=0.5", "k, which has no uncertainty"),
        ("F6.07 I=0.005+-1e-5 k=0.3 --draws 1e30", "cannot make"),
        ("F6.07 I=0.005+-1e-5 k=0.3 --seed -1", "seed"),
        ("F9.06 delta_t0=1e-3 delta_tN=1e-3 N=2.5 T=1", "not a whole number"),
        ("F9.07 x_bench=1 x_model=1.001 u_bench=0.001", "to say whether it holds, F9.07 needs u_model"),
        ("F9.04 g=9.81 h=0 --for phi", "several roots from -90 to 90 deg: -49.21465, 49.21465 deg"),
        ("F66", "no formula has the ID 'F66'"),
    ],
)
def test_unusable_input_gets_one_line_and_exit_2(run, line, cause):
    status, out, err = run(line)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_a_broken_record_spoils_only_itself(run, write_sheet):
    good = """
        id = "A"
        title = "Double"
        equations = ["y = 2 * x"]
        symbols = { x = { unit = "1", meaning = "x" }, y = { unit = "1", meaning = "y" } }
    """
    root = write_sheet({"formulas/a.toml": good, "formulas/b.toml": 'id = "B"\ntitle ='})
    assert run("A x=4", root)[1].startswith("y = 8\n")
    status, _, err = run("B x=4", root)
    assert (status, err.startswith("formulas/b.toml:2:")) == (2, True)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('I="[100 200]" k=1', "ambiguous"),
        ('I="[1,000, 2,000]" k=1', "ambiguous"),
        ('I="[1,5, 2,5]" k=1 --readings I', "ambiguous"),
        ('I="[[100 200], [300 400]]" k=1', "ambiguous"),
        ('I="[900, 1,100]" k=1', "ambiguous"),
        ('I="[1,05, 2]" k=1', "ambiguous"),
        ("I=1+-0.1 k=1+-0.1 --dof I,k=3 --dof I=50", "two options describe I"),
        ('I=1+-0.1 k=1+-0.1 --correlation I,k=0.9 --correlation "I, k=-0.9"', "the same correlation"),
    ],
)
def test_what_could_mean_two_things_is_refused(run, rest, cause):
    status, out, err = run(f"F6.07 {rest}")
    assert (status, out) == (2, "") and cause in err


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("[[1, 2],[3,4]]", "[[1, 2], [3, 4]]"),
        ("[[1.5,2.5], [3.5, 4]]", "[[1.5, 2.5], [3.5, 4]]"),
        ("[1.5,2.5, 3.5]", "[1.5, 2.5, 3.5]"),
        ("[1,2, 3]", "[1, 2, 3]"),
        ("[1,2,3, 4,5,6]", "[1, 2, 3, 4, 5, 6]"),
        ("[1e3,2e3, 3e3,4e3]", "[1000, 2000, 3000, 4000]"),
        ("[100,200]", "[100, 200]"),
        ("[1 000, 2 000]", "[1000, 2000]"),
        ("[1 000]", "[1000]"),
    ],
)
def test_a_list_with_one_meaning_is_read_however_it_is_spaced(run, typed, tidy):
    status, out, _ = run(f'F6.07 I="{typed}" k=1')
    assert (status, out) == (0, run(f'F6.07 I="{tidy}" k=1')[1])


def test_no_result_rests_on_another_root_than_the_one_shown(run, write_sheet):
    root = write_sheet({"formulas/x.toml": record(["x^2 = a", "y = 2 * x"], x="1", a="1", y="1")})
    status, out, err = run("X1 a=4 --within -5 0", root)
    assert status == 0 and "x = -2" in out and "y = 4" not in out and "y is left out" in err


def test_the_equation_used_is_printed_with_its_condition_and_caption(run, write_sheet):
    root = write_sheet({"formulas/x.toml": FRICTION})
    source = "  from f ~= 0.3164 / Re^0.25, where 4000 < Re < 1e5 (equation 2: Smooth pipe, turbulent)"
    assert run("X1 Re=10000", root) == (0, f"f ≈ 0.03164\n{source}\n", "")
    assert run("X1 Re=[1000,10000]", root)[1].count("  from ") == 2
    assert run("X1 Re=3000", root)[:2] == (2, "")


def test_an_input_that_only_a_condition_reads_counts_as_used(run, write_sheet):
    root = write_sheet({"formulas/x.toml": PIPE})
    assert run("X1 v=0.1 D=0.01 mu=0.001 rho=1000 --for p", root)[::2] == (0, "")
    status, out, err = run("X1 p=[32,1582] D=0.01 mu=0.001 rho=1000", root)
    assert (status, err) == (0, "")
    assert "v = [0.1, 1] m/s" in out and "Re = [1000, 10000]" in out


def test_an_inequality_is_left_out_where_another_regime_applies(run, write_sheet):
    root = write_sheet({"formulas/x.toml": BUCKLING})
    _, out, _ = run("X1 F=50 a=1 L=20", root)
    assert out.startswith("does not hold: F < 10000 * a / L^2, where 10 <= L < 200") and "Short" not in out
    assert run("X1 F=50 a=1 L=[5,20]", root)[1].startswith("holds, does not apply: F < 100 * a")


def test_equations_that_disagree_print_no_number(run, write_sheet):
    root = write_sheet({"formulas/x.toml": record_of("f = 64 / Re", "f = 0.3164 / Re^0.25", f="1", Re="1")})
    status, out, err = run("X1 Re=50000", root)
    assert (status, out) == (2, "") and "disagree" in err


ARM = 'F10.01 M="[[2, 0], [0, 4]]" c="[0, 0]" g="[0, 0]"'


def test_each_uncertain_entry_of_a_result_gets_its_budget(run, calculate):
    line = f'{ARM} tau="[2, 8] +- [0.2, 0.8] N m"'
    status, out, err = run(line)
    assert (status, out.splitlines()[0], err) == (0, "q_ddot = [1.00 ± 0.10, 2.00 ± 0.20] rad/s²", "")
    _, first, second = out.split("\n\n")
    assert first.startswith("  q_ddot[1] = 1.00 ± 0.10") and "tau[1]" in first and "tau[2]" not in first
    assert second.startswith("  q_ddot[2] = 2.00 ± 0.20") and "Monte Carlo: 2.00 ± 0.20" in second
    found = calculate(line)["q_ddot"]
    assert found["u"] == pytest.approx([0.1, 0.2]) and found["dof"] == [None, None]
    assert found["monte_carlo"]["u"] == pytest.approx([0.1, 0.2], rel=1e-4)
    assert [(t["symbol"], t["sensitivity"]) for t in found["budget"]] == [
        ("tau[2]", [0, 0.25]),
        ("tau[1]", [0.5, 0]),
    ]


def test_the_options_describe_the_entries_of_a_vector(calculate):
    line = 'F10.01 M="[[2, 1], [1, 4]] +- 0.3" q_ddot="[1, 1]" c="[0, 0]" g="[0, 0]"'
    found = calculate(f'{line} --correlation "M[1,1], M[1, 2]=-0.5"')["tau"]
    assert found["u"] == pytest.approx([0.3, 0.3 * math.sqrt(2)])
    assert calculate(f"{line} --rectangular M")["tau"]["u"] == pytest.approx([0.1 * math.sqrt(6)] * 2)
    assert calculate(f"{line} --dof M=5")["tau"]["dof"] == pytest.approx([10, 10])


def test_only_a_correlation_names_entries(run):
    status, _, err = run(f'{ARM} tau="[2, 8] +- 1" --rectangular "tau[1]"')
    assert status == 2 and "Name the whole symbol" in err


def test_readings_of_a_vector_give_the_correlations_of_its_entries(calculate):
    line = 'F10.01 M="[[1, 1], [1, -1]]" c="[0, 0]" g="[0, 0]" --readings q_ddot --draws 0'
    found = calculate(f'{line} q_ddot="[[1, 2], [2, 2], [3, 5], [6, 3]]"')["tau"]
    sums, gaps = [3, 4, 8, 9], [-1, 0, -2, 3]
    assert found["value"] == [6, 0] and found["dof"] == pytest.approx([3, 3])
    assert found["u"] == pytest.approx([statistics.stdev(each) / 2 for each in (sums, gaps)])


def test_a_long_report_is_cut_short(run, write_sheet):
    vector = 'unit = "1", shape = ["n"]'
    root = write_sheet({"formulas/x.toml": record_of("y = x / norm(x)", y=vector, x=vector)})
    _, out, _ = run(f'X1 x="{[1] * 40} +- 0.001" --draws 0', root)
    assert out.count("10 more") == 9 and out.endswith("budgets of the other 31 uncertain entries\n")


def test_each_entrys_budget_is_in_its_own_unit(run, write_sheet):
    state = 'unit = ["m", "m/s"]'
    root = write_sheet({"formulas/x.toml": record_of("y = 2 * x", y=state, x=state)})
    _, out, err = run('X1 x="[1, 2] +- 0.1" --unit "[cm, m/s]"', root)
    assert "y[1] = 200 ± 20 cm" in out and "y[2] = 4.00 ± 0.20 m/s" in out and not err


def test_complex_values_and_functions_are_typed_and_shown(run, write_sheet):
    symbols = {"Z": 'unit = "ohm", complex = true', "Y": 'unit = "ohm", complex = true', "t": "1", "k": "1"}
    record = record_of("Y = Z * f(t + 1)", **symbols, f='unit = "1", of = ["t"]')
    root = write_sheet({"formulas/x.toml": record})
    assert run('X1 Z="3+4j ohm" f="k * t" k=2 t=0', root)[1].splitlines()[0] == "Y = (6 + 8j) Ω"
    line = 'X1 Z="3+4j ± 0.1+0.2j" f="2 * t" t=0 --correlation "re(Z),im(Z)=0.5" --rectangular Z --draws 0'
    status, out, err = run(line, root)
    assert (status, err) == (0, "")
    assert "  im(Y) = 8.00 ± 0.23 Ω" in out.splitlines()
    found = json.loads(run(f"{line} --json", root)[1])["Y"]
    assert found["value"] == {"re": 6, "im": 8}
    assert found["u"] == pytest.approx({"re": 0.2 / math.sqrt(3), "im": 0.4 / math.sqrt(3)})


def test_the_nearest_roots_outside_the_bounds_are_named(run, write_sheet):
    product = " * ".join(f"(x - {root})" for root in range(1, 8))
    root = write_sheet({"formulas/a.toml": record(f"y = {product}", y="1", x="1")})
    assert "outside there: 2, 3, 4, 5, 6, 7 and more" in run("X1 y=0 --for x --within 8 9", root)[2]


def test_a_failure_is_among_the_warnings_of_the_json(run, write_sheet, capsys):
    root = write_sheet({"formulas/a.toml": OHM.replace("I * R", "2 * I * R") + check(OHM_ROWS)})
    assert main(["verify", "--no-site", "--root", str(root)]) == 1
    capsys.readouterr()
    _, out, err = run("E1 I=2 R=3 --json", root)
    assert json.loads(out)["V"]["warnings"] == ["E1 failed its checks, and may be wrong"]
    assert err.count("failed its checks") == 1
