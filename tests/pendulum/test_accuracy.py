"""A small run of benchmarks/swing_accuracy.py."""

import runpy

import numpy as np
import pytest

TRIALS = 10


@pytest.mark.parametrize(("friction", "largest_bias"), [(0.0, 50e-6), (5e-4, 500e-6)])
def test_bias_and_coverage_on_simulated_encoder_logs(repository, friction, largest_bias):
    study = runpy.run_path(str(repository / "benchmarks" / "swing_accuracy.py"))
    by_noise = list(zip(*study["trials"](friction, TRIALS, seed=0), strict=True))
    for trials in by_noise:
        assert abs(np.mean([trial.inertia_error for trial in trials])) < largest_bias
        assert not any(trial.warned for trial in trials)
    trials = [trial for trials in by_noise for trial in trials]
    # A true 95 % interval misses five or more of twenty 0.3 % of the time.
    for covered in ("period_covered", "viscous_covered", "dry_covered"):
        assert sum(getattr(trial, covered) for trial in trials) >= 16
    # And it is not wider than it need be: twenty true scores have an rms below 0.5 once in 3000 times.
    assert np.sqrt(np.mean([trial.period_score**2 for trial in trials])) > 0.5
