"""Points in the plane, as complex numbers with y upward. Angles are in degrees."""

import cmath
import math


def polar(length: float, angle: float) -> complex:
    return cmath.rect(length, math.radians(angle))


def direction(start: complex, end: complex) -> float:
    return math.degrees(cmath.phase(end - start))


def unit(start: complex, end: complex) -> complex:
    return (end - start) / abs(end - start)


def arc_points(centre: complex, radius: float, start: float = 0, end: float = 360) -> list[complex]:
    """Clockwise if `end` is less than `start`."""
    steps = max(2, math.ceil(abs(end - start) / 5))
    return [centre + polar(radius, start + (end - start) * step / steps) for step in range(steps + 1)]


def rectangle(centre: complex, width: float, height: float, angle: float = 0) -> list[complex]:
    """Its corners, anticlockwise from the lower left."""
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [centre + complex(x * width, y * height) / 2 * polar(1, angle) for x, y in signs]


def project(x: float, y: float, z: float) -> complex:
    """A right-handed space seen from above: x comes forward to the left, y goes to the right and z goes up."""
    azimuth, elevation = math.radians(30), math.radians(22)
    nearness = x * math.cos(azimuth) + y * math.sin(azimuth)
    across = y * math.cos(azimuth) - x * math.sin(azimuth)
    return complex(across, z * math.cos(elevation) - nearness * math.sin(elevation))


def short(number: float) -> str:
    """To a tenth. It is rounded twice so that a machine's last bit cannot decide a tie."""
    return f"{round(round(number, 6), 1) + 0.0:g}"
