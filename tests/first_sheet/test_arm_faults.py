"""Faults that dynamics code really has, written into a copy of ours and put before the real judge."""

from typing import NamedTuple

import pytest

from formulasheet.evidence.landmarks import landmarks_of
from formulasheet.evidence.methods import Laboratory, Request
from formulasheet.judge.trial import try_evidence
from formulasheet.loading.sheet import load_sheet
from formulasheet.running.cache import Cache, Outputs
from formulasheet.running.fingerprints import Environment
from formulasheet.running.pool import Workers


class Fault(NamedTuple):
    file: str
    right: str
    wrong: str
    shows_in_a_plane: bool
    shows_at_rest: bool = True


FAULTS = {
    "M is the identity": Fault("dynamics", "return M", "return np.eye(3)", True),
    "M negated": Fault("dynamics", "return M", "return -M", True),
    "M random": Fault("dynamics", "return M", "return np.cov(np.random.default_rng(1).random((3, 9)))", True),
    "gravity reversed": Fault("dynamics", "0.0, -9.80665", "0.0, 9.80665", True),
    "masses doubled": Fault("elements", "Inertial(mass, centre", "Inertial(2 * mass, centre", True),
    "no velocity terms": Fault("dynamics", "* q_dot[j]", "* 0", True, shows_at_rest=False),
    "no gyroscopic term": Fault("dynamics", " + gyroscopic", "", False, shows_at_rest=False),
    "inertia rotation transposed": Fault(
        "elements", "axes @ inertia @ axes.T", "axes.T @ inertia @ axes", False
    ),
    "products of inertia negated": Fault(
        "elements", "axes @ inertia @", "axes @ ((2 * np.eye(3) - 1) * inertia) @", False
    ),
    "wrong rpy order": Fault("elements", "yaw @ pitch @ roll", "roll @ pitch @ yaw", False),
}


@pytest.fixture(scope="module")
def records(copy_sheet, tmp_path_factory):
    return load_sheet(
        copy_sheet(tmp_path_factory.mktemp("arms"), *(f"F10.0{number}" for number in range(1, 5)))
    )


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as pool:
        yield pool


@pytest.mark.parametrize("name", FAULTS)
def test_the_round_trip_misses_a_fault_that_mujoco_shows(name, records, workers, copy_sheet, tmp_path):
    fault = FAULTS[name]
    source = copy_sheet(tmp_path) / "checks" / "arm" / f"{fault.file}.py"
    text = source.read_text(encoding="utf-8")
    assert fault.right in text
    source.write_text(text.replace(fault.right, fault.wrong), encoding="utf-8")
    outputs = Outputs(tmp_path, Environment(), Cache(tmp_path / "cache", read=False))
    laboratory = Laboratory(tmp_path, 0, outputs, workers)

    def judged(formula):
        for check in formula.checks:
            fewer = {key: 10 if key == "states" else value for key, value in check.method.settings.items()}
            method = check.method.with_settings(fewer)
            request = Request(formula.id, formula.symbols, landmarks_of(formula, check), check.timeout)
            evidence = method.start(laboratory, request)()
            result = try_evidence(formula, check, evidence).result
            assert not result.error  # The fault is to be caught by comparison, and not by a crash.
            yield result

    inverse, forward, planar = judged(records["F10.01"])
    round_trip, held, pushed, _ = judged(records["F10.02"])
    assert round_trip.passed
    assert not inverse.passed
    assert not forward.passed
    assert inverse.relative_error > 1e-3  # Nine orders of magnitude beyond the tolerance.
    assert planar.passed != fault.shows_in_a_plane
    assert (held.passed and pushed.passed) != fault.shows_at_rest
