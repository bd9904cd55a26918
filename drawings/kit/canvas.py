"""Lines, arrows, angles, dimensions, axes and labels, and the SVG that holds them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise

from drawings.kit.geometry import arc_points, direction, polar, project, short, unit
from drawings.kit.labels import FONTS, Label, Mark, lettering

#: GREY is for construction lines and dimensions, FORCE for forces and torques, and MOTION for what moves or flows.
INK, GREY, FORCE, MOTION = "#1c2330", "#6b7480", "#c2410c", "#1565b8"
#: Fills: of a body, and of something hollow.
TINT, PAPER = "#e3e8ee", "#ffffff"
WIDTH = 360
_MARGIN, _GAP, _HEAD = 4, 4, 9


class Canvas:
    """`symbols` holds the LaTeX of each of the record's symbols.

    Wherever a label has a `side`, that is the direction in which it stands off: 0 is right, and 90 is above.
    """

    def __init__(self, symbols: Mapping[str, str]) -> None:
        self._symbols = symbols
        self._shapes: list[str] = []
        self._texts: list[str] = []
        self._outlines: list[Sequence[complex]] = []
        #: Each label, with its lower left and upper right corners.
        self._boxes: list[tuple[Label, complex, complex]] = []

    def line(self, *points: complex, colour: str = INK, width: float = 1.6, dashed: bool = False) -> None:
        """Straight from point to point. Many points make a curve."""
        self._add(points, f'<path d="M{_path(points)}"{_stroke(colour, width, dashed)}/>')

    def dashed(self, *points: complex, colour: str = GREY) -> None:
        """A construction line."""
        self.line(*points, colour=colour, width=1, dashed=True)

    def curve(
        self,
        point: Callable[[float], complex],
        start: float,
        end: float,
        colour: str = INK,
        dashed: bool = False,
    ) -> None:
        """Through point(t), for t from `start` to `end`."""
        points = (point(start + (end - start) * step / 160) for step in range(161))
        self.line(*points, colour=colour, width=1 if dashed else 1.8, dashed=dashed)

    def polygon(self, *points: complex, fill: str = TINT, colour: str = INK, dashed: bool = False) -> None:
        """`fill` and `colour` may be 'none'."""
        shape = f'<path d="M{_path(points)}Z" fill="{fill}"{_stroke(colour, 1.4, dashed)}/>'
        self._add([*points, points[0]], shape)

    def disc(
        self, centre: complex, radius: float, fill: str = TINT, colour: str = INK, dashed: bool = False
    ) -> None:
        place = f'cx="{short(centre.real)}" cy="{short(-centre.imag)}" r="{short(radius)}"'
        self._add(
            arc_points(centre, radius), f'<circle {place} fill="{fill}"{_stroke(colour, 1.4, dashed)}/>'
        )

    def dot(self, at: complex, label: Label = "", side: float = 90, colour: str = INK) -> None:
        """A point, or a node of a circuit."""
        self.disc(at, 2.2, colour, colour)
        self.label(at + polar(3, side), label, side, colour)

    def label(self, at: complex, label: Label, side: float | None = None, colour: str = INK) -> None:
        """Centred on the point, or just clear of it on the given side."""
        if not label:
            return
        made = lettering(label, self._symbols)
        half = complex(made.width, made.top - made.bottom) / 2
        if side is not None:
            way = polar(1, side)
            at += way * (_GAP + abs(way.real) * half.real + abs(way.imag) * half.imag)
        self._boxes.append((label, at - half, at + half))
        self._texts.append(made.svg(at - half - 1j * made.bottom, INK if colour == GREY else colour))

    def arrow(
        self,
        *points: complex,
        label: Label = "",
        colour: str = INK,
        side: float | None = None,
        width: float = 1.8,
    ) -> None:
        """Through the points. The label is at the tip: beyond it, unless a side is given."""
        tip, head = points[-1], _HEAD if width > 1.2 else 0.8 * _HEAD
        shaft = list(points[:-1])
        while len(shaft) > 1 and abs(tip - shaft[-1]) < 0.8 * head:
            shaft.pop()
        way = unit(shaft[-1], tip) * head
        self.line(*shaft, tip - 0.8 * way, colour=colour, width=width)
        barbs = [tip - way * (1 + 0.36j), tip, tip - way * (1 - 0.36j)]
        self._add(barbs, f'<path d="M{_path(barbs)}Z" fill="{colour}"/>')
        self.label(tip, label, direction(0, way) if side is None else side, colour)

    def angle(
        self, centre: complex, radius: float, start: float, end: float, label: Label = "", colour: str = GREY
    ) -> None:
        """An arc with its head at `end` and its label outside. In FORCE it is a torque, and in MOTION a spin."""
        points = arc_points(centre, radius, start, end)
        self.arrow(*points, colour=colour, width=1 if colour == GREY else 1.8)
        self.label(centre + polar(radius, (start + end) / 2), label, (start + end) / 2, colour)

    def dimension(self, start: complex, end: complex, label: Label, offset: float = 0) -> None:
        """A length, drawn `offset` to the left of the way from start to end, or to the right if that is negative."""
        out = unit(start, end) * (-1j if offset < 0 else 1j)
        shift = out * abs(offset)
        middle = (start + end) / 2 + shift
        for point in (start, end):
            self.arrow(middle, point + shift, colour=GREY, width=1)
            if abs(offset) > 4:
                self.line(point + 3 * out, point + shift + 4 * out, colour=GREY, width=0.7)
        self.label(middle, label, direction(0, out))

    def axes(
        self,
        origin: complex,
        length: float = 45,
        angle: float = 0,
        labels: Sequence[Label] = (Mark("x"), Mark("y")),
        colour: str = INK,
    ) -> None:
        """A frame in the plane."""
        for turn, label in zip((0, 90), labels, strict=True):
            self.arrow(origin, origin + polar(length, angle + turn), label=label, colour=colour, width=1.2)

    def axes_3d(
        self,
        origin: complex,
        length: float = 55,
        rotation: Sequence[Sequence[float]] = ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        labels: Sequence[Label] = (Mark("x"), Mark("y"), Mark("z")),
        colour: str = INK,
    ) -> None:
        """A frame in space, as `project` shows it. Its axes are the columns of `rotation`."""
        for axis, label in zip(zip(*rotation, strict=True), labels, strict=True):
            self.arrow(origin, origin + length * project(*axis), label=label, colour=colour, width=1.2)

    def plot_axes(
        self, origin: complex, width: float, height: float, across: Label, up: Label, below: float = 0
    ) -> None:
        """The upright axis also reaches `below` under the origin."""
        self.arrow(origin, origin + width, label=across, colour=GREY, width=1)
        self.arrow(origin - 1j * below, origin + 1j * height, label=up, colour=GREY, width=1)

    def svg(self) -> str:
        points = [point for outline in self._outlines for point in outline]
        points += [corner for _, *corners in self._boxes for corner in corners]
        xs, ys = [point.real for point in points], [-point.imag for point in points]
        if (width := max(xs) - min(xs) + 2 * _MARGIN) > WIDTH:
            raise ValueError(f"the drawing is {width:.0f} wide, and must fit {WIDTH}")
        height = math.ceil(round(max(ys) - min(ys), 6)) + 2 * _MARGIN
        box = f"{short((min(xs) + max(xs) - WIDTH) / 2)} {short(min(ys) - _MARGIN)} {WIDTH} {height}"
        start = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="{box}" '
            f'fill="none" stroke-linecap="round" stroke-linejoin="round" font-family="{FONTS}">'
        )
        return "\n".join([start, *self._shapes, *self._texts, "</svg>\n"])

    def collisions(self) -> Iterator[str]:
        """Labels that overlap, or that a line runs through. A line that a body hides counts too."""
        for (one, low, high), (other, start, end) in combinations(self._boxes, 2):
            if _within(0, low - end, high - start):
                yield f"{one!r} overlaps {other!r}"
        points = [
            start + (end - start) * step / steps
            for outline in self._outlines
            for start, end in pairwise(outline)
            for steps in [int(abs(end - start)) + 1]
            for step in range(steps + 1)
        ]
        for label, low, high in self._boxes:
            if any(_within(point, low, high) for point in points):
                yield f"a line runs through {label!r}"

    def _beside(self, start: complex, end: complex, clearance: float, label: Label, flip: bool) -> None:
        out = unit(start, end) * (-1j if flip else 1j)
        self.label((start + end) / 2 + clearance * out, label, direction(0, out))

    def _add(self, outline: Sequence[complex], shape: str) -> None:
        self._outlines.append(outline)
        self._shapes.append(shape)


def _within(point: complex, low: complex, high: complex) -> bool:
    return low.real < point.real < high.real and low.imag < point.imag < high.imag


def _path(points: Sequence[complex]) -> str:
    return " ".join(f"{short(point.real)},{short(-point.imag)}" for point in points)


def _stroke(colour: str, width: float, dashed: bool) -> str:
    return f' stroke="{colour}" stroke-width="{width:g}"' + ' stroke-dasharray="4 4"' * dashed
