"""Checking a model against reality."""

import math

from drawings.kit import FORCE, GREY, MOTION, Drawing, Words, arc_points, direction, polar


def static_balance(d: Drawing) -> None:
    centre, prop = 150, 240
    d.link(0, 262)
    d.pivot(0, support=180)
    d.polygon(prop - 6j, prop - 8 - 24j, prop + 8 - 24j)
    d.block(prop - 38j, 70, 28, "m_read")
    d.ground(prop - 49 - 52j, prop + 49 - 52j)
    d.label(prop - 35 - 38j, Words("scale"), 180)
    d.arrow(centre, centre - 62j, label="m * g", colour=FORCE)
    d.centre_of_mass(centre)
    d.arrow(prop - 6j, prop + 38j, colour=FORCE)
    d.label(prop + 4 + 26j, "W_s", 0, FORCE)
    d.dimension(6j, centre + 6j, "d", 18)
    d.dimension(38j, prop + 38j, "L_s", 16)


def local_gravity(d: Drawing) -> None:
    a, b, latitude = 150, 118, 42
    normal = polar(1, latitude)
    squashed = complex(a * a * normal.real, b * b * normal.imag)
    surface = squashed / math.hypot(a * normal.real, b * normal.imag)
    foot, place = surface - normal * surface.imag / normal.imag, surface + 62 * normal
    d.polygon(0, *(complex(a * at.real, b * at.imag) for at in arc_points(0, 1, 0, 90)), colour="none")
    d.curve(lambda t: complex(a * math.cos(t), b * math.sin(t)), -0.1, math.pi / 2 + 0.1)
    d.dashed(0, a + 25)
    d.dashed(0, (b + 20) * 1j)
    d.dashed(foot, place)
    d.label(a + 25, Words("equator"), 0)
    d.label((b + 20) * 1j, Words("pole"), 90)
    d.angle(foot, 40, 0, latitude, "phi")
    d.dimension(surface, place, "h", 16)
    d.arrow(place, place - 42 * normal, colour=FORCE)
    d.label(place - 20 * normal, "g", latitude - 90, FORCE)
    d.dot(place)


def crossing_and_peak(d: Drawing) -> None:
    amplitude, count, radian = 112, 16, 64
    d.plot_axes(0, 240, 135, Words("time"), "", below=30)
    d.curve(lambda t: complex(40 + radian * t, amplitude * math.sin(t)), -0.25, 2.9, MOTION)
    peak = 40 + radian * math.pi / 2 + amplitude * 1j
    stay = radian * math.acos(1 - count / amplitude)
    for level in (count, amplitude - count, amplitude):
        d.dashed(level * 1j, 240 + level * 1j)
    d.dimension(peak - stay - count * 1j, peak + stay - count * 1j, "t_peak", count + 12)
    d.dimension(-14, -14 + amplitude * 1j, "A")
    _gap(d, 232 + (amplitude - count) * 1j, 232 + amplitude * 1j)
    d.label(240 + (amplitude - count / 2) * 1j, "delta_theta", 0)
    crossed = 40 + radian * math.asin(count / amplitude)
    d.line(40, 40 - 40j, colour=GREY, width=0.7)
    d.line(crossed + count * 1j, crossed - 40j, colour=GREY, width=0.7)
    _gap(d, 40 - 35j, crossed - 35j)
    d.label(crossed + 16 - 35j, "t_zero", 0)


def _gap(d: Drawing, start: complex, end: complex) -> None:
    """A dimension too short to hold its arrows."""
    way = polar(16, direction(start, end))
    d.arrow(start - way, start, colour=GREY, width=1)
    d.arrow(end + way, end, colour=GREY, width=1)


def expanded_uncertainty(d: Drawing) -> None:
    a, height = 66, 50
    d.polygon(-a, -a + height * 1j, a + height * 1j, a)
    d.polygon(180 - a, 180 + 2j * height, 180 + a)
    for centre, top, u, name in ((0, height, a / 3**0.5, "u_rect"), (180, 2 * height, a / 6**0.5, "u_tri")):
        d.line(centre - a - 12, centre + a + 12, colour=GREY, width=1)
        d.dashed(centre, centre + top * 1j)
        d.dimension(centre - a, centre, "a", -14)
        d.dimension(centre, centre + a, "a", -14)
        d.arrow(centre + 12j, centre + u + 12j, colour=MOTION)
        d.label(centre + 19 + 17j, name, 90, MOTION)
