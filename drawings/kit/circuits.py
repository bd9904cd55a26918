"""Circuits and control diagrams.

A part lies midway between its two ends, with leads to both. Its label is on the left of the way from start to end,
or with `flip` on the right. A node is a `dot`, a current an `arrow` and a control diagram's box a `block`.
"""

from collections.abc import Mapping

from drawings.kit.canvas import PAPER, Canvas
from drawings.kit.geometry import arc_points, polar, rectangle, unit
from drawings.kit.labels import Label, Words


class Circuits(Canvas):
    def wire(self, *points: complex) -> None:
        self.line(*points)

    def terminal(self, at: complex, label: Label = "", side: float = 0) -> None:
        self.disc(at, 3, PAPER)
        self.label(at + polar(4, side), label, side)

    def earth(self, at: complex) -> None:
        """The ground of a circuit, hanging from the point."""
        self.line(at, at - 9j)
        for depth, half in ((9j, 10), (13j, 6), (17j, 2)):
            self.line(at - depth - half, at - depth + half)

    def resistor(self, start: complex, end: complex, label: Label = "", flip: bool = False) -> None:
        self._part(start, end, 17, 6, label, flip, rectangle(0, 34, 12) + rectangle(0, 34, 12)[:1])

    def capacitor(self, start: complex, end: complex, label: Label = "", flip: bool = False) -> None:
        self._part(start, end, 3.5, 12, label, flip, *([x - 12j, x + 12j] for x in (-3.5, 3.5)))

    def inductor(self, start: complex, end: complex, label: Label = "", flip: bool = False) -> None:
        self._part(start, end, 20, 6, label, flip, *(arc_points(x, 5, 180, 0) for x in (-15, -5, 5, 15)))

    def source(
        self, start: complex, end: complex, label: Label = "", flip: bool = False, alternating: bool = False
    ) -> None:
        """A voltage, with its plus toward `end`."""
        middle, way = (start + end) / 2, unit(start, end)
        self._part(start, end, 14, 14, label, flip, arc_points(0, 14))
        if alternating:
            self.curve(lambda t: middle + complex(8 * t, -4 * polar(1, 180 * t).imag), -1, 1)
        else:
            self._sign(middle + 6 * way, "+")
            self._sign(middle - 6 * way, "-")

    def motor(self, start: complex, end: complex, label: Label = "", flip: bool = False) -> None:
        self._part(start, end, 15, 15, label, flip, arc_points(0, 15))
        self.label((start + end) / 2, Words("M"))

    def op_amp(self, centre: complex, plus_on_top: bool = False) -> tuple[complex, complex, complex]:
        """It points to the right. Gives its minus input, its plus input and its output."""
        self.polygon(centre - 24 + 26j, centre - 24 - 26j, centre + 24, fill=PAPER)
        up = -12j if plus_on_top else 12j
        minus, plus = centre - 24 + up, centre - 24 - up
        self._sign(minus + 8, "-")
        self._sign(plus + 8, "+")
        return minus, plus, centre + 24

    def summing_point(self, centre: complex, signs: Mapping[float, str]) -> None:
        """A circle of radius 10. `signs` gives '+' or '-' for the side that each input comes from: {180: '+'}."""
        self.disc(centre, 10, PAPER)
        for side, sign in signs.items():
            self._sign(centre + polar(21, side - 35), sign)

    def _sign(self, at: complex, sign: str) -> None:
        for way in {"+": (3.5, 3.5j), "-": (3.5,)}[sign]:
            self.line(at - way, at + way, width=1.2)

    def _part(
        self,
        start: complex,
        end: complex,
        half_length: float,
        half_width: float,
        label: Label,
        flip: bool,
        *strokes: list[complex],
    ) -> None:
        middle, way = (start + end) / 2, unit(start, end)
        self.line(start, middle - way * half_length)
        self.line(middle + way * half_length, end)
        for stroke in strokes:
            self.line(*(middle + way * point for point in stroke))
        self._beside(start, end, half_width + 1, label, flip)
