"""Long work that gives way to more urgent work, at points where stopping leaves nothing half done."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_URGENT: ContextVar[threading.Event | None] = ContextVar("set once more urgent work waits", default=None)


class GaveWay(BaseException):
    """The work was dropped. It is no `Exception`, so that no library takes it for a fault."""


@contextmanager
def giving_way_to(urgent: threading.Event | None) -> Iterator[None]:
    """Once `urgent` is set, the block's next `give_way` raises `GaveWay`."""
    token = _URGENT.set(urgent)
    try:
        yield
    finally:
        _URGENT.reset(token)


def give_way() -> None:
    if (urgent := _URGENT.get()) and urgent.is_set():
        raise GaveWay
