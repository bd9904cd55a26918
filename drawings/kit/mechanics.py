"""Bodies, supports and the parts of machines."""

from drawings.kit.canvas import GREY, INK, PAPER, TINT, Canvas
from drawings.kit.geometry import arc_points, direction, polar, rectangle, unit
from drawings.kit.labels import Label


class Mechanics(Canvas):
    def ground(self, start: complex, end: complex) -> None:
        """Hatched on the right of the way from start to end: left to right is a floor, and downward a left wall."""
        way = unit(start, end)
        for distance in range(7, int(round(abs(end - start), 6)) + 1, 7):
            self.line(start + way * distance, start + way * (distance - 6 - 6j), colour=GREY, width=0.9)
        self.line(start, end)

    def pivot(self, at: complex, support: float | None = None) -> None:
        """A hinge. `support` is the direction of the ground that holds it: 90 for a ceiling."""
        if support is not None:
            way = polar(1, support)
            self.polygon(at, at + way * (17 + 10j), at + way * (17 - 10j), fill=PAPER)
            self.ground(at + way * (17 - 21j), at + way * (17 + 21j))
        self.disc(at, 3.8, PAPER)

    def centre_of_mass(self, at: complex, label: Label = "", side: float = 0) -> None:
        self.disc(at, 6, PAPER)
        for start in (0, 180):
            self.polygon(at, *arc_points(at, 6, start, start + 90), fill=INK, colour="none")
        self.label(at + polar(6, side), label, side)

    def block(
        self, centre: complex, width: float, height: float, label: Label = "", angle: float = 0
    ) -> None:
        """A body, or a block of a control diagram."""
        self.polygon(*rectangle(centre, width, height, angle))
        self.label(centre, label)

    def wheel(self, centre: complex, radius: float) -> None:
        self.disc(centre, radius)
        self.pivot(centre)

    def link(self, start: complex, end: complex, width: float = 12, ghost: bool = False) -> None:
        """A bar with round ends. A ghost shows another pose."""
        angle = direction(start, end)
        outline = arc_points(start, width / 2, angle + 90, angle + 270)
        outline += arc_points(end, width / 2, angle - 90, angle + 90)
        self.polygon(*outline, fill="none" if ghost else TINT, colour=GREY if ghost else INK, dashed=ghost)

    def spring(self, start: complex, end: complex, label: Label = "", flip: bool = False) -> None:
        """The label is on the left of the way from start to end, or with `flip` on the right."""
        way, coil = unit(start, end), 0.7 * abs(end - start)
        first = (start + end - way * coil) / 2
        turns = [first + way * complex(coil * (step + 0.5) / 8, 7 * (-1) ** step) for step in range(8)]
        self.line(start, first, *turns, first + way * coil, end)
        self._beside(start, end, 8, label, flip)

    def damper(self, start: complex, end: complex, label: Label = "", flip: bool = False) -> None:
        way, middle = unit(start, end), (start + end) / 2
        self.line(start, middle - 10 * way)
        self.line(*(middle + way * point for point in (10 + 8j, -10 + 8j, -10 - 8j, 10 - 8j)))
        self.line(middle + 5j * way, middle - 5j * way, width=2.4)
        self.line(middle, end)
        self._beside(start, end, 9, label, flip)

    def gear(self, centre: complex, teeth: int, angle: float = 0) -> None:
        """Its pitch radius is twice its teeth. One tooth points along `angle`, where its mate needs a gap."""
        profile = ((-3.4, -0.3), (2.6, -0.13), (2.6, 0.13), (-3.4, 0.3))
        outline = [
            centre + polar(2 * teeth + height, angle + (tooth + part) * 360 / teeth)
            for tooth in range(teeth)
            for height, part in profile
        ]
        self.polygon(*outline)
        self.pivot(centre)
