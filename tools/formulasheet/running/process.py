"""The inside of a worker process. Every task runs in a process that has run no other.

So nothing that a check changes, down to a library's global settings, can reach another check. On Linux that process
is a fork of one that only holds imported libraries. Elsewhere forking is unsafe or absent, and it starts anew.
"""

import contextlib
import faulthandler
import importlib
import os
import pickle
import select
import signal
import sys
import threading
import traceback
from collections.abc import Mapping
from typing import IO, Any, NoReturn

from formulasheet.errors import Failure, SheetError
from formulasheet.running import uses
from formulasheet.running.fingerprints import ENGINE
from formulasheet.running.reads import WATCHER

READY = b"formulasheet worker\n"

#: Importing a check's libraries is allowed this many seconds more than a point is.
IMPORT_SECONDS = 20

# Once a task has imported one of these, the parent does too, for later forks. That is safe: they start no threads.
_KEPT = ("formulasheet", "numpy", "scipy", "mujoco", "sympy", "mpmath", "pint", "pydantic")


class Progress:
    """How a task tells the run which point it is at. It also ends the process if a point takes too long."""

    def __init__(self, replies: IO[bytes], timeout: float) -> None:
        self._replies = replies
        self._timeout = timeout
        self.label = ""
        self.point: Mapping[str, Any] = {}
        self._set_alarm(timeout + IMPORT_SECONDS)

    def at(self, label: str, point: Mapping[str, Any]) -> None:
        """Start a point. It has the whole timeout, and is named if the process dies on it."""
        self.label, self.point = label, point
        _send(self._replies, "at", (label, point))
        self._set_alarm(self._timeout)

    def _set_alarm(self, seconds: float) -> None:
        # This alarm needs no interpreter lock, so it ends a hang in C code too, and prints where it was.
        faulthandler.dump_traceback_later(seconds, exit=True, file=2)


def main(forks: bool) -> NoReturn:
    """Serve the tasks that arrive on standard input: each in a fork, or else just one."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What a check prints goes to the log, not into the replies.
    replies.write(READY)
    replies.flush()
    with contextlib.suppress(EOFError, BrokenPipeError):
        if forks:
            _fork_for_each_task(requests, replies)  # Never returns.
        task = pickle.load(requests)
        threading.Thread(target=_listen, args=(requests,), daemon=True).start()
        _serve(task, replies)
    _end()


def _fork_for_each_task(requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    while True:
        task = pickle.load(requests)
        reading, writing = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                _serve(task, replies)
                with os.fdopen(writing, "w", encoding="utf-8") as report:
                    print(*filter(_is_kept, list(sys.modules)), file=report)
            finally:
                os._exit(0)
        os.close(writing)
        status, reported = _wait(child, reading, requests)
        _send(replies, "ended", os.waitstatus_to_exitcode(status))
        for name in reported.decode().split():
            if name not in sys.modules:
                with contextlib.suppress(ImportError):
                    importlib.import_module(name)


def _is_kept(name: str) -> bool:
    parts = name.split(".")
    return parts[0] in _KEPT and not any(part.startswith("_") for part in parts)


def _wait(child: int, reading: int, requests: IO[bytes]) -> tuple[int, bytes]:
    """The child's status and its report. If the run goes away meanwhile, even by a kill, so does the child."""
    poller = select.poll()
    poller.register(requests, select.POLLHUP)
    poller.register(reading, select.POLLIN)
    reported, milliseconds = b"", 100
    with os.fdopen(reading, "rb", buffering=0) as report:
        while True:
            events = dict(poller.poll(milliseconds))
            if requests.fileno() in events:
                _end()
            if reading in events and (more := report.read(65536)):
                reported += more
                continue
            if reading in events:  # Closed: the child is on its way out.
                poller.unregister(reading)
                milliseconds = 1
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return status, reported


def _listen(requests: IO[bytes]) -> None:
    """End when the run goes away."""
    requests.read()
    _end()


def _end() -> NoReturn:
    """End this process and all that it started."""
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _serve(task: bytes, replies: IO[bytes]) -> None:
    faulthandler.enable(file=2, all_threads=False)
    function, arguments, timeout = pickle.loads(task)
    progress = Progress(replies, timeout)
    try:
        outcome = function(progress, *arguments)
    except BaseException as error:  # Even sys.exit() in a check is only that check's failure.
        outcome = _failure(error, progress)
    reads = WATCHER.reads  # A preview watches these paths even if the task failed, as mending one may help.
    _send(
        replies,
        "read",
        {each: then for each, then in reads.answers.items() if each.name not in reads.written},
    )
    _send(replies, "done", outcome)


def _send(replies: IO[bytes], kind: str, content: Any) -> None:
    replies.write(pickle.dumps((kind, content)))
    replies.flush()


def _failure(error: BaseException, progress: Progress) -> Failure:
    if isinstance(error, SheetError):
        return Failure(
            str(error), "", progress.point, progress.label, is_sentence=True, problems=error.problems
        )
    report = traceback.TracebackException.from_exception(error)
    while report.stack and report.stack[0].filename.startswith((str(ENGINE), "<frozen")):
        del report.stack[0]
    report.stack[:] = [frame for frame in report.stack if frame.filename != uses.__file__]
    summary = list(report.format_exception_only())[-1 if isinstance(error, SyntaxError) else 0].strip()
    return Failure(f"raised {summary}", "".join(report.format()).rstrip(), progress.point, progress.label)
