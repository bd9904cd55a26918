"""The plot that a worked example returns. These two classes are public."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from formulasheet.errors import SheetError

Style: TypeAlias = Literal["line", "points", "both"]


@dataclass(frozen=True, init=False)
class Curve:
    """One series of a plot: as many `y` as `x`."""

    label: str
    x: list[float]
    y: list[float]
    style: Style

    def __init__(self, label: str, x: ArrayLike, y: ArrayLike, style: Style = "line") -> None:
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        if x.ndim != 1 or x.shape != y.shape or not x.size:
            raise SheetError(
                f"the curve '{label}' has x of shape {x.shape} and y of shape {y.shape}",
                "Give two lists of numbers, equally long and not empty",
            )
        if not (np.isfinite(x).all() and np.isfinite(y).all()):
            raise SheetError(f"the curve '{label}' holds NaN or infinity", "Leave those points out")
        if style not in get_args(Style):
            raise SheetError(f"'{style}' is no style of curve", f"Use one of {', '.join(get_args(Style))}")
        vars(self).update(label=str(label), x=x.tolist(), y=y.tolist(), style=style)


@dataclass(frozen=True)
class Plot:
    """A figure for `@plot`. `description` says what it shows, and is its caption and text alternative."""

    x_label: str
    y_label: str
    curves: Sequence[Curve]
    description: str
    log_x: bool = False
    log_y: bool = False

    def __post_init__(self) -> None:
        if not self.curves or not all(isinstance(curve, Curve) for curve in self.curves):
            raise SheetError("a plot needs a list of curves", "Give curves=[Curve(label, x, y)]")
        if not all(isinstance(text, str) for text in (self.x_label, self.y_label, self.description)):
            raise SheetError("a plot's labels and description are text", "Name its arguments")
        if not self.description.strip():
            raise SheetError(
                "the plot has no description", "Say what it shows, for readers who cannot see it"
            )
        for curve in self.curves:
            for axis, is_log, values in (("x", self.log_x, curve.x), ("y", self.log_y, curve.y)):
                if is_log and min(values) <= 0:
                    raise SheetError(
                        f"the curve '{curve.label}' has a {axis} of 0 or less, on a logarithmic axis",
                        "Plot its size, or leave those points out",
                    )
