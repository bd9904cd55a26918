"""Roots on jumps, and searches that would take too long."""

import math

import pytest

from formulasheet import SheetError
from formulasheet.calculate.calculator import Calculator
from jump_roots import JUMP_ROOTS
from solved_cases import ROOTS_BESIDE_NOISE, rk4_steps

SLAB = "y = 4 / pi * sum((-1)^k / (2 * k + 1) * exp(-(2 * k + 1)^2 * t), k, 0, inf)"


@pytest.mark.parametrize(("side", "y", "within", "roots"), JUMP_ROOTS)
def test_a_jump_is_a_root_only_by_the_value_that_it_takes(pure, side, y, within, roots):
    link = pure(f"y = {side}", y="", x="")
    if len(roots) == 1:
        assert link.solve("x", {"y": y}, within=within).value == pytest.approx(roots[0], rel=1e-9, abs=0)
        return
    listed = ", ".join(map(str, roots))
    with pytest.raises(SheetError, match=rf"several roots.*: {listed}\. " if roots else "no root"):
        link.solve("x", {"y": y}, within=within)


def test_the_open_side_of_a_jump_at_zero_is_no_root(pure):
    with pytest.raises(SheetError, match="never equal"):
        pure("y = cases(x + 1, x < 0, x + 5)", y="", x="").evaluate("x", y=1)
    assert pure("y = cases(x + 1, x <= 0, x + 5)", y="", x="").evaluate("x", y=1).value == 0


def test_each_point_of_a_batch_has_its_own_jump(pure):
    found = pure("y = mod(x, p)", y="", x="", p="").solve("x", {"y": 0, "p": [2.5, 3, 3.7]}, within=(1, 4.1))
    assert found.value == pytest.approx([2.5, 3, 3.7])


def test_a_long_search_through_a_series_asks_for_ends(pure):
    slab = pure(SLAB, y="", t="")
    y = 4 / math.pi * (math.exp(-2) - math.exp(-18) / 3)
    with pytest.raises(SheetError, match=r"takes too long.*--within LOW HIGH, or give the symbol a range"):
        slab.evaluate("t", y=y)
    assert slab.solve("t", {"y": y}, within=(1, 3)).value == pytest.approx(2)
    with pytest.raises(SheetError, match=r"no root from 3 to 4\. .* look elsewhere"):
        slab.solve("t", {"y": y}, within=(3, 4))


def test_a_long_search_through_a_hidden_wave_asks_for_ends(pure):
    with pytest.raises(SheetError, match="takes too long"):
        pure("y = integral(exp([[0, 1], [-1, 0]] * t)[1, 1], t, 0, b)", y="", b="").evaluate("b", y=0.5)


def test_a_wave_is_not_said_to_have_no_root_where_none_was_sought(pure):
    with pytest.raises(SheetError, match=r"no root from 2 to 3\. .* look elsewhere"):
        pure("y = integral(sin(t), t, 0, b)", y="", b="").solve("b", {"y": 0.5}, within=(2, 3))


@pytest.mark.parametrize(("side", "y", "roots"), ROOTS_BESIDE_NOISE)
def test_rounding_makes_no_roots(pure, side, y, roots):
    model = pure(f"y = {side}", x="", y="")
    if len(roots) == 1:
        assert model.evaluate("x", y=y).value == pytest.approx(roots[0], rel=1e-13, abs=0)
        return
    listed = ", ".join(f"{root:.7g}" for root in roots)
    with pytest.raises(SheetError, match=rf"several roots: {listed}\. " if roots else "no root"):
        model.evaluate("x", y=y)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("count", [1e3, 1e6, 1e8, 1e10, 1e12])
def test_a_large_power_hides_no_root_and_shows_no_false_digit(first_sheet, count):
    rk4, inputs = Calculator(first_sheet["F1.06"]), {"E_0": 1, "E_N": 0.999, "N": count, "omega": 7.691246}
    with pytest.raises(SheetError, match=r"several roots above zero: 0\.0\d+, 0\.367746\d s"):
        rk4.evaluate("h", **inputs)
    for true, within in zip(rk4_steps(count), [(1e-4, 0.1), (0.1, 1)], strict=True):
        found = rk4.solve("h", inputs, within=within)
        assert abs(found.value - true) <= max(found.method_error, 1e-10 * true)
        assert any("rounding blurs" in each for each in found.warnings) == (
            found.method_error > 1e-6 * found.value
        )
