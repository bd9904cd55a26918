"""Timing whole processes side by side. Linux only."""

from __future__ import annotations

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Measured:
    """`megabytes` is the peak resident memory of the largest process that took part, or 0 if it is not known."""

    seconds: float
    megabytes: float = 0
    printed: str = ""

    def reported(self) -> Any:
        """What the process printed on its last line, as JSON."""
        return json.loads(self.printed.splitlines()[-1])

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s" + (f", {self.megabytes:.0f} MB" if self.megabytes else "")


def users_environment() -> dict[str, str]:
    """Python as a user has it: with bytecode cached, and no limit on a library's threads."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def python(*arguments: str | Path, status: int = 0, cores: int | None = None) -> Measured:
    """Run Python. With `cores`, it and all that it starts are held to so many."""
    held = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores]) if cores else None
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            stdout=output,
            stderr=output,
            env=users_environment(),
            preexec_fn=held,
        )
        _, code, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(code)
        output.seek(0)
        printed = output.read()
    if process.returncode != status:
        raise SystemExit(f"{arguments} exited with {process.returncode}:\n{printed[-3000:]}")
    return Measured(seconds, usage.ru_maxrss / 2**10, printed)


def peak_of_all(*arguments: str | Path) -> float:
    """The most megabytes that Python and all that it starts hold at once. Looking takes time, so it is not timed."""
    command, peak = [sys.executable, *arguments], 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=users_environment()) as process:
        while process.poll() is None:
            peak = max(peak, _kilobytes(process.pid))
            time.sleep(0.05)
    assert process.returncode == 0
    return peak / 2**10


def _kilobytes(pid: int) -> int:
    """Of a process and its descendants. A page that several share is divided among them."""
    try:
        own = re.search(r"(?m)^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        children = [
            each for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()
        ]
    except OSError:  # It has just ended.
        return 0
    return (int(own[1]) if own else 0) + sum(_kilobytes(int(child)) for child in children)


def side_by_side(works: Mapping[str, Callable[[], Measured]], repeats: int) -> dict[str, Measured]:
    """Take turns, so that a change in the machine's load falls on all alike. Give median times and peak memory."""
    rounds = [{name: work() for name, work in works.items()} for _ in range(repeats)]
    return {
        name: Measured(
            statistics.median(each[name].seconds for each in rounds),
            max(each[name].megabytes for each in rounds),
            rounds[-1][name].printed,
        )
        for name in works
    }
