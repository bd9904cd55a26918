"""The paths that change under a folder, in batches: one save in an editor makes several events."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.polling import PollingObserver

#: Set it where the system reports no saves, as on a network drive.
POLLING = "WATCHFILES_FORCE_POLLING"
_WAKE_SECONDS, _QUIET_SECONDS, _LONGEST_BATCH_SECONDS = 0.2, 0.05, 1.6
#: Reading a file is an event too, and a folder is "modified" along with each of its files.
_CHANGES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.FileAttribEvent),
    events.EventsLostEvent,
]


class _Collector(events.FileSystemEventHandler):
    def __init__(self, matters: Callable[[Path], bool]) -> None:
        self.matters = matters
        self.paths = SimpleQueue[tuple[Path, float]]()  # Each with the time of its event.

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in filter(None, (event.src_path, event.dest_path)):
            if self.matters(path := Path(os.fsdecode(name))) or isinstance(event, events.EventsLostEvent):
                self.paths.put((path, time.monotonic()))


@contextmanager
def changed_paths(
    root: Path, stop: threading.Event, matters: Callable[[Path], bool]
) -> Iterator[Iterator[set[Path]]]:
    """The batches end at `stop`. While nothing changes, an empty one comes a few times a second.

    If the system has lost events, the batch has the root itself.
    """
    # A folder that is renamed is watched twice over, which does no harm.
    warnings.filterwarnings("ignore", "Callback with id .* already exists", RuntimeWarning)
    is_polled = os.environ.get(POLLING, "").lower() not in ("", "false", "disable", "disabled")
    observer, collector = PollingObserver(timeout=0.3) if is_polled else Observer(), _Collector(matters)
    observer.schedule(collector, root, recursive=True, event_filter=_CHANGES, follow_symlink=True)
    observer.start()
    try:
        yield _batches(collector.paths, stop)
    finally:
        observer.stop()
        observer.join()


def _batches(paths: SimpleQueue[tuple[Path, float]], stop: threading.Event) -> Iterator[set[Path]]:
    """A batch ends with a quiet spell after its last event. That may have passed while the caller was busy."""
    while not stop.is_set():
        batch, deadline = set[Path](), time.monotonic() + _LONGEST_BATCH_SECONDS
        wait = _WAKE_SECONDS
        with suppress(Empty):
            while time.monotonic() < deadline:
                path, when = paths.get(timeout=wait)
                batch.add(path)
                wait = max(0, when + _QUIET_SECONDS - time.monotonic())
        yield batch
