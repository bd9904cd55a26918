"""A bound on the work of sums and integrals. Work is counted, not timed, so every machine stops at one place."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from formulasheet.equations import tree

#: An operation on an array costs as much to start as to apply to so many numbers.
_START = 1_000
#: About how many plain operations these are worth. Any other function is worth `_CALL`.
_CALL = 8
_COSTS = {"sin": 30, "cos": 30, "expm": 5_000, "besselj": 200, "student_cdf": 200, "student_quantile": 500}
#: About how many it takes to place and weigh one point of an integral.
_PLACING = 40
_LEFT: ContextVar[float | None] = ContextVar("the operations that are left", default=None)


class TooMuchWork(Exception):
    """The limit on the work has been passed."""


@contextmanager
def work_limit(operations: float) -> Iterator[None]:
    """Allow the block so many operations on numbers. Beyond that, it raises `TooMuchWork`."""
    token = _LEFT.set(operations)
    try:
        yield
    finally:
        _LEFT.reset(token)


def count_work(whole: tree.Iterated | tree.Integral, points: int) -> None:
    """Count a sum or an integral, before its body is evaluated at so many points."""
    if (left := _LEFT.get()) is not None:
        own = _PLACING if isinstance(whole, tree.Integral) else 0
        left -= (points + _START) * (own + sum(map(_cost, tree.walk(whole.body))))
        _LEFT.set(left)
        if left < 0:
            raise TooMuchWork


def _cost(node: tree.Node) -> int:
    if isinstance(node, tree.Call):
        return _COSTS.get(node.function, _CALL)
    return _CALL if isinstance(node, tree.Binary) and node.operator in ("^", "@") else 1
