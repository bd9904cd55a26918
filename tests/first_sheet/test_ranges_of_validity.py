"""The sweeps find where each approximation reaches 0.1 % and 1 %, as its record's notes say."""

import math

import pytest
from pytest import approx

import pendulum
import rig
from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.run import Options, verify
from sheets import copy_records_and_checks

DEGREE = math.pi / 180


@pytest.fixture(scope="module")
def results(repository, tmp_path_factory):
    root = copy_records_and_checks(repository, tmp_path_factory.mktemp("sheet"))
    found = verify(load_sheet(root), Options(ids=("F1.01", "F6.07", "F6.09", "F8.03"), jobs=1))
    return {formula.id: formula for formula in found.formulas}


def reaches(results, id_, sweep):
    (curve,) = results[id_].sweeps[sweep].curves
    return curve.reaches["0.1 %"], curve.reaches["1 %"]


@pytest.mark.parametrize(("sweep", "first", "second"), [(0, 41.6, 73.9), (1, 72.7, 106)])
def test_the_two_series_for_a_wide_swing(results, sweep, first, second):
    assert [angle / DEGREE for angle in reaches(results, "F6.09", sweep)] == approx([first, second], abs=0.05)


@pytest.mark.parametrize(("index", "level", "degrees"), [(0, 1e-3, 7.24), (1, 1e-2, 22.8)])
def test_the_small_swing_period(results, index, level, degrees):
    def stretch(amplitude):
        timed = pendulum.two_amplitudes(amplitude, 9.81)
        return timed["T"] / timed["T_0"] - 1

    found = rig.boundary(lambda amplitude: stretch(amplitude) < level, start=0.1)
    assert float(f"{found / DEGREE:.3g}") == degrees
    # A sweep divides by the larger side, T and not T_0. The error goes as A², so that adds half the level.
    assert reaches(results, "F6.07", 0)[index] == approx(found * (1 + level / 2), rel=2e-4)


def test_dry_frictions_small_swing_form_holds_to_one_percent_up_to_fourteen_degrees(results):
    assert 14 < reaches(results, "F8.03", 0)[1] / DEGREE < 14.5


def test_the_backward_difference_errs_by_half_a_steps_change_of_speed(results):
    """At the instant swept, the speed changes by 7.95 of itself in a second. The next term adds 0.6 %."""
    assert reaches(results, "F1.01", 0) == approx([2e-3 / 7.95, 2e-2 / 7.95], rel=1e-2)
