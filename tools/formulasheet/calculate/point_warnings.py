"""Warnings that know the points of a batch that they are about, so that a table can tell them by row."""

from formulasheet.calculate.batches import Mask


class PointWarning(str):
    """A warning's text. `gist` says the same without the values at any one of its `points`."""

    __slots__ = ("gist", "points")
    gist: str
    points: Mask


def at_marked(points: Mask, gist: str, text: str = "") -> PointWarning:
    """The warning `text`, which by default is just the gist."""
    warning = PointWarning(text or gist)
    warning.gist, warning.points = gist, points
    return warning
