"""What a drawing is made with.

A point is a complex number: `40 + 30j` is 40 to the right and 30 up. Angles are in degrees, anticlockwise from the
right. The origin can be anywhere, since the picture is cut to what was drawn. Later shapes cover earlier ones.
"""

from drawings.kit.canvas import FORCE, GREY, INK, MOTION, PAPER, TINT
from drawings.kit.circuits import Circuits
from drawings.kit.geometry import arc_points, direction, polar, project
from drawings.kit.labels import Label, Mark, Words
from drawings.kit.mechanics import Mechanics

__all__ = ["FORCE", "GREY", "INK", "MOTION", "PAPER", "TINT", "Drawing", "Label", "Mark", "Words"]
__all__ += ["arc_points", "direction", "polar", "project"]


class Drawing(Mechanics, Circuits):
    """One record's figure."""
