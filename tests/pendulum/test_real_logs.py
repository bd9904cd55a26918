"""Other people's logs, against periods and decay rates that were computed by two other methods."""

import pytest

from formulasheet.pendulum.log import read_log
from formulasheet.pendulum.options import LogOptions
from formulasheet.pendulum.swing import analyse_swing

# options, window, mean period, small-amplitude period, decay rate and its tolerance
LOGS = {
    "multiarm_large_swing.csv": ({}, (0, 55), 0.8245, 0.7850, 0.0318, 0.15),
    "multiarm_small_swing.csv": ({}, (60, 64.2), 0.7795, 0.7795, 0.329, 0.15),
    "arduino_no_time_column.txt": ({"rate": 1000, "unit": "deg"}, (0.6, 5), 0.6220, 0.5731, 0.254, 0.15),
    "gyro_wheel_torsion.csv": ({"spring": True}, (0, 2), 0.4214, 0.4214, 0.227, 0.15),
    "gyro_wheel_compound.csv": ({}, (0, 4.632), 1.4287, 1.4287, 0.020, 0.30),
}


@pytest.mark.parametrize("name", LOGS)
def test_a_real_log_gives_its_tabled_values(shared_data, name):
    given, window, mean_period, period, decay, decay_tolerance = LOGS[name]
    options = LogOptions(**given)
    trace = read_log(shared_data / "logs" / name, options).trace
    swing = analyse_swing(trace, window=window, spring=options.spring)
    assert swing.mean_period.value == pytest.approx(mean_period, rel=0.003)
    assert swing.period.value == pytest.approx(period, rel=0.003)
    assert swing.decay.value == pytest.approx(decay, rel=decay_tolerance)
    assert analyse_swing(trace, spring=options.spring).period.value == pytest.approx(period, rel=0.005)
