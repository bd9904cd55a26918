"""Accelerometers and other sensors whose reading is lopsided, or peaks twice in each period."""

import numpy as np
import pytest

from formulasheet.pendulum.log import read_log
from formulasheet.pendulum.options import LogOptions
from formulasheet.pendulum.swing import analyse_log
from logged_swings import OMEGA, clock, motion, table, warns

TIME = clock(0, 10, 100)
ANGLE, RATE = motion(TIME, 35, sigma=0.05)
NOISE = np.random.default_rng(0).normal(0, 0.01, (3, len(TIME)))
G = 9.81
AXES = "Time (s)," + ",".join(f"Acceleration {axis} (m/s^2)" for axis in "xyz")


def accelerometer(tilt, place=0.96):
    """Two axes at `place` times the length of the simple pendulum, turned from the rod by `tilt` degrees."""
    radius = place * G / OMEGA**2
    across = G * np.sin(ANGLE) + radius * (-(OMEGA**2) * np.sin(ANGLE) - 0.1 * RATE)
    along = G * np.cos(ANGLE) + radius * RATE**2
    sine, cosine = np.sin(np.radians(tilt)), np.cos(np.radians(tilt))
    return cosine * across + sine * along + NOISE[0], cosine * along - sine * across + NOISE[1]


@pytest.fixture
def swing(tmp_path):
    def swing(header, *columns, **given):
        (tmp_path / "log.csv").write_text(table(header, TIME, *columns), encoding="utf-8")
        options = LogOptions(**given)
        return analyse_log(read_log(tmp_path / "log.csv", options), options)

    return swing


def assert_times_the_pendulum(found):
    """Against the angle's own crossings in the same window. Their period falls by 0.13 % each cycle, and the
    two windows may differ by a cycle at each end."""
    at = np.flatnonzero(np.diff(np.sign(ANGLE)))
    crossings = TIME[at] - ANGLE[at] / RATE[at]
    inside = crossings[(crossings > found.window[0]) & (crossings < found.window[1])]
    assert found.mean_period.value == pytest.approx(2 * np.mean(np.diff(inside)), rel=1.3e-3)


@pytest.mark.parametrize("place", [0.3, 0.96])
@pytest.mark.parametrize("tilt", [0, 3, 10, 25, 45, 65, 80, 88, 90])
def test_one_axis_at_any_tilt_gives_the_pendulums_period(swing, tilt, place):
    found = swing("t (s),a (m/s^2)", accelerometer(tilt, place)[0])
    assert_times_the_pendulum(found)
    assert found.decay.value == pytest.approx(0.05, rel=0.15)  # sin A is 13 % less steep than A at 35°.


def test_a_lopsided_axis_is_timed_over_the_whole_log_and_says_so(swing):
    found = swing(AXES, *accelerometer(3), NOISE[2], column="2")
    assert_times_the_pendulum(found)
    assert found.cycles >= 11
    assert warns(found, "lopsided")


@pytest.mark.parametrize("column", [None, "3"])
def test_the_axis_along_the_rod_is_not_taken_at_its_word(swing, column):
    found = swing(AXES, *accelerometer(3), NOISE[2], column=column)
    assert_times_the_pendulum(found)
    assert warns(found, "half the pendulum's period") == (found.viscous is None)


def test_another_axis_shows_the_period_where_the_level_does_not(swing):
    across, along = accelerometer(0, place=0.5)  # Here the mean of the axis along the rod stays at g.
    assert_times_the_pendulum(swing(AXES, across, along, NOISE[2], column="3"))
    assert warns(swing("t (s),a (m/s^2)", along), "may be half the period")


@pytest.mark.parametrize(
    ("header", "beside", "values"),
    [
        ("t,x (m),y (m)", np.sin(ANGLE), -np.cos(ANGLE)),
        ("t,Gyroscope x (rad/s),Absolute (rad/s)", RATE, abs(RATE)),
        ("t,Angle (rad),Force (N)", ANGLE, accelerometer(0)[1]),
    ],
    ids=["a height", "a speed", "a tension"],
)
def test_what_peaks_twice_a_period_gives_the_whole_period(swing, header, beside, values):
    found = swing(header, beside, values, column="3")
    assert_times_the_pendulum(found)
    assert found.decay.value == pytest.approx(0.05, rel=0.15)
    assert warns(found, "half the pendulum's period")


def test_a_height_alone_is_warned_of(swing):
    assert warns(swing("t,y (m)", -np.cos(ANGLE)), "may be half the period")


@pytest.mark.parametrize(
    ("header", "values", "given"),
    [
        ("t,a (m/s^2)", G + ANGLE + NOISE[0], {"spring": True}),
        ("t,u (V)", 2.5 + ANGLE + 0.3 * ANGLE**2, {}),
        ("t,x (m)", np.sin(ANGLE), {}),
    ],
    ids=["a mass on a spring", "a sensor that is not linear", "a sideways position"],
)
def test_what_swings_once_a_period_is_left_alone(swing, header, values, given):
    found = swing(header, values, **given)
    assert_times_the_pendulum(found)
    assert not warns(found, "half the p")


def test_a_slower_pendulum_beside_it_doubles_nothing(swing):
    assert_times_the_pendulum(swing("t,a (V),b (V)", ANGLE, np.interp(TIME / 2, TIME, ANGLE), column="a"))
