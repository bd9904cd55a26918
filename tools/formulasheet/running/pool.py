"""A pool of worker processes in which a task that hangs or crashes fails alone.

Process pools in libraries reuse a process, time a whole task, and cannot say at which point it died. They also
leave behind the programs that a task started, and their own workers when the run is killed.
"""

import contextlib
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

from formulasheet.errors import Failure
from formulasheet.interruption import give_way
from formulasheet.quantities.formatting import PLAIN
from formulasheet.running import watchlist
from formulasheet.running.fingerprints import ENGINE, library_path
from formulasheet.running.process import IMPORT_SECONDS, READY

T = TypeVar("T")

_START = """
import json, sys
sys.path[:] = json.loads(sys.argv[1])
from formulasheet.running.process import main
main(forks=json.loads(sys.argv[2]))
"""
FORKS = sys.platform == "linux"
# One thread each: the pool fills the cores, and sums then round alike however many there are.
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8",
    "MPLBACKEND": "Agg",
}
_LOG_TAIL_BYTES = 8_000
_WAKE_SECONDS = 0.02


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def outcome_of(future: Future[T]) -> T:
    """Wait for a task, unless more urgent work comes first."""
    while not wait([future], _WAKE_SECONDS).done:
        give_way()
    return future.result()


class Workers:
    """Workers start when first needed. Leaving the `with` block, for any reason, ends them all."""

    def __init__(self, jobs: int) -> None:
        self._threads = ThreadPoolExecutor(jobs)
        self._lock = threading.Lock()
        self._living: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for worker in self._living:
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._living:
            worker.close()

    def submit(self, function: Callable[..., T], *arguments: Any, timeout: float) -> Future[T | Failure]:
        """Run `function(progress, *arguments)` in a worker. The timeout restarts at each `progress.at`."""
        return self._threads.submit(self._run, pickle.dumps((function, arguments, timeout)), timeout)

    def _run(self, task: bytes, timeout: float) -> Any:
        with self._lock:
            if self._closed:
                raise CancelledError
            worker = self._idle.pop() if self._idle else _Worker()
            self._living.add(worker)
        outcome, retire = worker.run(task, timeout)
        with self._lock:
            if retire:
                self._living.remove(worker)
                worker.kill()
                worker.close()
            else:
                self._idle.append(worker)
        return outcome


class _Worker:
    """One worker process, as the run sees it. process.py is the code that runs in it."""

    def __init__(self) -> None:
        path = library_path()
        if str(ENGINE.parent) not in path:
            path.append(str(ENGINE.parent))
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-c", _START, json.dumps(path), json.dumps(FORKS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | _ENVIRONMENT,
            # Ctrl-C must reach only the run, which ends its workers. Each system has its own way to say so.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._ready = False
        self._overdue = False

    def run(self, task: bytes, timeout: float) -> tuple[Any, bool]:
        """The task's outcome, and whether this worker must be replaced."""
        label, point = "", {}
        outcome = status = None
        log_start = self._log.seek(0, os.SEEK_END)
        try:
            while not self._ready:  # Skip whatever Python printed while it started.
                line = self._replies.readline()
                self._ready = not line or line.endswith(READY)
            self._requests.write(pickle.dumps(task))  # Pickled twice, so that only the fork unpacks it.
            self._requests.flush()
            # A forking worker follows the outcome with the fork's exit status, which must be read too.
            while status is None and (outcome is None or FORKS):
                kind, content = self._receive(timeout + (0 if label else IMPORT_SECONDS))
                if kind == "at":
                    label, point = content
                elif kind == "read":
                    watchlist.report_paths(content)
                elif kind == "done":
                    outcome = content
                else:
                    status = content
        except (EOFError, OSError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = self._process.wait(2)
        if outcome is None:
            return self._explain_death(status, log_start, timeout, label, point), True
        return outcome, not FORKS or self._process.poll() is not None

    def _receive(self, timeout: float) -> Any:
        # The worker times itself. This later alarm is for one that cannot, or whose children hold the pipe open.
        alarm = threading.Timer(timeout + 5, self._give_up)
        alarm.daemon = True
        alarm.start()
        try:
            return pickle.load(self._replies)
        finally:
            alarm.cancel()

    def _give_up(self) -> None:
        self._overdue = self._process.poll() is None
        self.kill()

    def _explain_death(
        self, status: int | None, log_start: int, timeout: float, label: str, point: Mapping[str, Any]
    ) -> Failure:
        self._log.seek(max(log_start, self._log.seek(0, os.SEEK_END) - _LOG_TAIL_BYTES))
        log = self._log.read().decode("utf-8", "replace")
        if self._overdue or re.search(r"Timeout \([\d:.]+\)!", log):
            when = f"after {PLAIN.value(timeout)} s" if label else "while it was being imported"
            error = f"timed out {when}"
        elif status and status < 0:
            error = f"crashed the interpreter ({signal.strsignal(-status)}, signal {-status})"
        else:
            error = f"crashed the interpreter (exit status {status})"
        return Failure(error, _authors_part(log), point, label)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._process.wait()
        for stream in (self._requests, self._replies, self._log):
            with contextlib.suppress(OSError):
                stream.close()


def _authors_part(log: str) -> str:
    """A fault report without the worker's own frames and its listening thread."""
    log = re.sub(r"Thread 0x\w+[^\n]*\n  File [^\n]* in _listen\n(  File [^\n]*\n)*\n?", "", log)
    noise = (f'  File "{ENGINE}', '  File "<', "Extension modules:", "Timeout (")
    lines = [line for line in log.splitlines() if line.strip() and not line.startswith(noise)]
    return re.sub(r"(Current t|T)hread 0x\w+[^(\n]*", "Traceback ", "\n".join(lines))
