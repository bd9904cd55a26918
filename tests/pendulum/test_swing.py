import math

import numpy as np
import pytest

from formulasheet.errors import SheetError
from formulasheet.pendulum.columns import SignalUnit
from formulasheet.pendulum.readings import Readings
from formulasheet.pendulum.swing import analyse_swing
from logged_swings import COUNT, OMEGA, PERIOD, clock, motion, warns

TIME = clock(-4, 10)
ANGLE, RATE = motion(TIME)
# A 20° swing on a 12-bit encoder at 100 Hz scatters by about 5 ppm. Leaving out the amplitude costs 3000.
CLOSE = 3e-5


def counted(angle):
    return np.round(angle / COUNT) * COUNT


def analyse(values, time=TIME, signal="angle", radians=1.0, **options):
    return analyse_swing(Readings(time, values, signal, SignalUnit("units", radians)), **options)


AROUND = {
    "a hold": ANGLE,
    "a lift and a hold": ANGLE * np.clip(TIME + 3.5, 0, 1),
    "a steady drive": np.where(TIME < 0, ANGLE * np.cos(0.97 * OMEGA * TIME), ANGLE),
    "a slower drive": np.where(TIME < 0, ANGLE * np.cos(0.7 * OMEGA * TIME), ANGLE),
    "pumping up": np.where(TIME < 0, ANGLE * (1 + TIME / 4) * np.cos(OMEGA * TIME), ANGLE),
    "a catch and rest": ANGLE * np.exp(-3 * np.maximum(TIME - 7, 0)),
}


@pytest.mark.parametrize("case", AROUND)
def test_the_free_swing_is_found_beside(case):
    swing = analyse(counted(AROUND[case]))
    assert swing.period.value == pytest.approx(PERIOD, rel=CLOSE)
    assert swing.viscous.value == pytest.approx(0.1, rel=0.02)
    assert 0 < swing.window[0] < 1
    assert swing.warnings == ()


@pytest.mark.parametrize(
    ("reading", "radians", "turn", "rest"),
    [
        (counted(ANGLE) + math.pi, 1.0, math.tau, math.pi),
        (np.degrees(counted(ANGLE)) - 90, math.pi / 180, 360, -90),
        (counted(ANGLE) % math.tau, 1.0, math.tau, 0),
        ((counted(ANGLE) + math.tau) % math.tau - math.pi, 1.0, math.tau, math.pi),
        (np.round(ANGLE / COUNT + 3) % 4096, COUNT, 4096, 3),
        (np.round(ANGLE / COUNT + 3) % 65536, COUNT, 65536, 3),
        (np.round(ANGLE / COUNT) + 123_456, COUNT, 4096, 123_456),
    ],
)
def test_any_rest_position_and_wrap_around(reading, radians, turn, rest):
    swing = analyse(reading, radians=radians)
    assert swing.period.value == pytest.approx(PERIOD, rel=CLOSE)
    assert abs(math.remainder(swing.rest - rest, turn)) * radians < COUNT / 10


def test_a_window_overrides_the_search():
    swing = analyse(counted(ANGLE), window=(3, 8))
    assert 3 < swing.window[0] < swing.window[1] < 8
    assert swing.period.value == pytest.approx(PERIOD, rel=CLOSE)


def test_a_window_on_the_drive_is_flagged():
    assert warns(analyse(counted(AROUND["a steady drive"]), window=(-4, 0)), "never decays")


def test_of_two_swings_the_larger_is_timed_and_the_other_named():
    swing = analyse(counted(np.where(TIME > 5.5, 1.2 * ANGLE, ANGLE)))
    assert swing.window[1] < 5.9
    assert warns(swing, "Another free swing")


@pytest.mark.parametrize("degrees", [3, 90, 160])
@pytest.mark.parametrize("signal", ["angle", "rate"])
def test_the_small_amplitude_period_from_any_amplitude(degrees, signal):
    reading = motion(TIME, degrees)[int(signal == "rate")] + 0.02
    assert analyse(reading, signal=signal).period.value == pytest.approx(PERIOD, rel=CLOSE)


def test_an_angular_acceleration():
    swing = analyse(-(OMEGA**2) * np.sin(ANGLE) - 0.2 * RATE, signal="acceleration")
    assert swing.period.value == pytest.approx(PERIOD, rel=CLOSE)
    assert swing.decay.value == pytest.approx(0.1, rel=0.01)


def test_a_rate_in_unknown_units_says_that_the_amplitude_is_unknown():
    swing = analyse(RATE, signal="rate", radians=None)
    assert swing.amplitudes is None
    assert warns(swing, "amplitude is unknown")
    assert swing.decay.value == pytest.approx(0.1, rel=0.02)
    assert 1e-3 < swing.period.value - PERIOD < 1.96 * swing.period.u


def test_heavy_damping_is_taken_out_of_the_period():
    swing = analyse(motion(TIME, 5, sigma=1.0)[0])
    assert swing.period.value == pytest.approx(PERIOD, rel=CLOSE)
    assert swing.mean_period.value == pytest.approx(math.tau / math.sqrt(OMEGA**2 - 1), rel=1e-3)


@pytest.mark.parametrize("signal", ["angle", "rate"])
def test_viscous_and_dry_friction_are_told_apart(signal):
    state = motion(TIME, sigma=0.05, dry=0.005)
    swing = analyse(counted(state[int(signal == "rate")]), signal=signal)
    assert swing.method == "equation of motion"
    assert swing.viscous.value == pytest.approx(0.05, abs=4 * swing.viscous.u)
    assert swing.dry_angle.value == pytest.approx(0.005, abs=4 * swing.dry_angle.u)
    assert swing.period.value == pytest.approx(PERIOD, abs=4 * swing.period.u)
    assert np.less([swing.viscous.u, swing.dry_angle.u, swing.period.u], [1e-3, 5e-5, 1e-4]).all()


def test_a_spring_needs_no_correction_and_each_wrong_law_is_warned_of():
    spring, pendulum = (motion(TIME, 40, spring=is_spring)[0] for is_spring in (True, False))
    right = analyse(spring, spring=True)
    assert (right.period.value, right.warnings) == (pytest.approx(PERIOD, rel=1e-6), ())
    assert warns(analyse(spring), "does not follow the pendulum law")
    assert warns(analyse(pendulum, spring=True), "unlike a spring")


def test_uneven_sparse_and_noisy_samples():
    rng = np.random.default_rng(0)
    time = 1.7e9 + np.cumsum(rng.uniform(0.01, 0.09, 250))
    swing = analyse(motion(time - 1.7e9)[0] + rng.normal(0, 0.003, 250), time)
    assert swing.period.value == pytest.approx(PERIOD, abs=4 * swing.period.u)
    assert swing.period.u < 2e-4


def test_stray_readings_are_left_out_and_counted():
    values = counted(ANGLE)
    values[[600, 900, 901]] = 3.1, -2, 50
    swing = analyse(values)
    assert swing.period.value == pytest.approx(PERIOD, rel=CLOSE)
    assert warns(swing, "3 stray")


def test_a_swing_that_never_decays_is_flagged():
    assert warns(analyse(counted(motion(TIME, sigma=0.0)[0])), "never decays")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (0.1 * np.exp(0.1 * TIME) * np.sin(OMEGA * TIME), "never decays"),
        (ANGLE * (TIME < 1.4), "too few cycles"),
        (np.random.default_rng(0).normal(0, 0.01, len(TIME)), "too few cycles"),
        (0.01 * TIME, "too few cycles"),
        (0 * TIME, "never changes"),
        (np.degrees(ANGLE), "over the top. Check --unit"),
    ],
)
def test_what_is_no_free_swing_is_refused_with_the_cause(values, cause):
    with pytest.raises(SheetError, match=cause):
        analyse(values)
