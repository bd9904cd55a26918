import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from formulasheet.cli import main
from formulasheet.running import pool
from formulasheet.running.fingerprints import ENGINE
from sheets import OHM, check, result_of, results_of

GOOD = "def good(I, R):\n    return {'V': I * R}\n"

FAULTS = {
    "raises": ("raise KeyError('lost')", "raised KeyError: 'lost'"),
    "exits": ("sys.exit(0)", "raised SystemExit: 0"),
    "odd_error": ("raise Odd(1, 2)", "Odd: odd"),
    "segfaults": ("ctypes.string_at(0)", "crashed the interpreter"),
    "vanishes": ("os._exit(0)", "crashed the interpreter (exit status 0)"),
    "hangs": ("time.sleep(600)", "timed out after 1 s"),
    "hangs_in_c": ("9 ** 9 ** int(9 + 0 * I)", "timed out after 1 s"),
    "returns_nothing": ("return None", "returned NoneType"),
    "returns_text": ("return {'V': 'six'}", "returned 'six' for V"),
    "returns_complex": ("return {'V': 6j}", "declared real"),
}
PREAMBLE = """\
import ctypes, os, sys, time
class Odd(Exception):
    def __init__(self, a, b):
        super().__init__('odd')
"""


def sheet_of(functions, extra=""):
    return {
        f"formulas/{name}.toml": OHM.replace("E1", name) + check(f'run = "c.py:{name}"\n{extra}')
        for name in functions
    }


def test_a_check_that_raises_crashes_or_hangs_fails_alone_and_names_its_point(write_sheet):
    code = "".join(
        f"def {name}(I, R):\n    print('noise')\n    if I == 4:\n        {fault}\n    return {{'V': I * R}}\n"
        for name, (fault, _) in FAULTS.items()
    )
    files = sheet_of([*FAULTS, "good"], "points = [{ I = 4 }]\ntimeout = 1")
    results = results_of(write_sheet({**files, "checks/c.py": PREAMBLE + code + GOOD}), jobs=2)
    assert results["good"].status == "checked"
    for name, (_, message) in FAULTS.items():
        (failed,) = results[name].checks
        assert message in failed.error, name
        assert (results[name].status, failed.point) == ("failed", {"I": 4, "R": 3}), name
    for name in ("raises", "segfaults", "hangs", "hangs_in_c"):
        traceback = results[name].checks[0].traceback
        assert f"in {name}" in traceback and "c.py" in traceback and str(ENGINE) not in traceback


def test_where_workers_do_not_fork_a_crash_or_a_hang_fails_alone_too(write_sheet, monkeypatch):
    monkeypatch.setattr(pool, "FORKS", False)
    names = ["vanishes", "hangs"]
    code = "".join(f"def {name}(I, R):\n    {FAULTS[name][0]}\n" for name in names)
    results = results_of(
        write_sheet({**sheet_of([*names, "good"], "timeout = 1"), "checks/c.py": PREAMBLE + code + GOOD})
    )
    assert results["good"].status == "checked"
    assert all(FAULTS[name][1] in results[name].checks[0].error for name in names)


def test_a_check_file_that_cannot_be_imported_fails_with_its_line(write_sheet):
    root = write_sheet({**sheet_of(["good"]), "checks/c.py": GOOD + "def broken(:\n"})
    (failed,) = result_of(root).checks
    assert "SyntaxError" in failed.error and "line 3" in failed.traceback


@pytest.mark.parametrize("forks", sorted({False, pool.FORKS}))
def test_results_depend_neither_on_jobs_nor_on_what_ran_before(write_sheet, monkeypatch, forks):
    monkeypatch.setattr(pool, "FORKS", forks)
    code = """
        import os, random
        import numpy as np
        import shared

        def measure(I, R, rng):
            shared.calls += 1
            left_over = len(os.environ.get("LEFT_OVER", ""))
            os.environ["LEFT_OVER"] = "x" * shared.calls
            np.left_over = getattr(np, "left_over", 0) + 1
            noise = np.left_over + shared.calls + left_over + rng.random() + random.random() + np.random.random()
            return {"V": I * R * (1 + 1e-9 * noise)}

        a = b = c = measure
    """
    root = write_sheet(
        {**sheet_of("abc", "tolerance = 1e-6"), "checks/c.py": code, "checks/shared.py": "calls = 0"}
    )
    serial = results_of(root, jobs=1, cache=False)
    assert results_of(root, jobs=3, cache=False) == serial
    assert results_of(root, ids=("c",), cache=False)["c"] == serial["c"]
    assert serial["c"].status == "checked"


def test_a_check_gets_si_values_its_settings_and_only_what_it_names(write_sheet):
    text = OHM.replace("I", "lambda").replace('"A"', '"mA"') + check(
        """
        run = "statistics.py:measure"
        vary = { tilt = ["10 deg", "20 deg"] }
        settings = { model = "a.xml", R = "2 kohm" }
        """
    )
    code = """
        import statistics

        def measure(lambda_, R, tilt, model, usual=7):
            assert 1e-4 <= lambda_ <= 5e-3 and R == 2000 and 0.17 < tilt < 0.35 and (model, usual) == ("a.xml", 7)
            return {"V": statistics.fmean([lambda_ * R])}
    """
    result = result_of(write_sheet({"formulas/a.toml": text, "checks/statistics.py": code}))
    assert (result.checks[0].passed, result.checks[0].points) == (True, 9)


def test_a_record_can_hold_a_formula_against_a_library_without_python(write_sheet):
    call = 'call = "numpy:multiply"\narguments = ["I in mA", "R"]\nreturns = "V in mV"\ntolerance = 1e-15'
    files = {
        "formulas/a.toml": OHM + check(call),
        "formulas/b.toml": OHM.replace("E1", "E2") + check(call.replace("multiply", "add")),
        "formulas/c.toml": OHM.replace("E1", "E3") + check(call.replace("multiply", "absent")),
        "formulas/d.toml": OHM.replace("E1", "E4")
        + check('call = "pint.util:logging.getLogger"\nreturns = "V"'),
    }
    results = results_of(write_sheet(files))
    assert [result.status for result in results.values()] == ["checked", "failed", "failed", "failed"]
    assert "cannot import 'numpy:absent'" in results["E3"].checks[0].error
    assert "a record cannot call" in results["E4"].checks[0].error


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="it looks at processes through /proc")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process_behind_and_the_next_one_works(write_sheet, repository, name):
    code = """
        import os, pathlib, subprocess, sys, time

        def good(I, R):
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            pathlib.Path("pids").write_text(f"{os.getpid()} {child.pid} ")
            time.sleep(600)
    """
    root = write_sheet({**sheet_of(["good"]), "checks/c.py": code})
    command = [sys.executable, "-m", "formulasheet", "verify", "--no-site", "--root", str(root)]
    environment = os.environ | {"PYTHONPATH": str(repository / "tools")}
    # A shell starts a job in the background with SIGINT ignored, which a child would inherit.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    run = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
    signal.signal(signal.SIGINT, before)
    wait_until(lambda: (root / "pids").exists() and (root / "pids").read_text().endswith(" "))
    run.send_signal(getattr(signal, name))
    assert "Traceback" not in run.communicate()[1]
    assert run.returncode == (-9 if name == "SIGKILL" else 130)
    wait_until(lambda: not any(map(is_running, (root / "pids").read_text().split())))
    write_sheet({"formulas/good.toml": OHM})
    assert main(["verify", "--no-site", "--root", str(root)]) == 0
