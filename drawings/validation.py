"""Checking a model against reality."""

from drawings.kit import FORCE, Drawing, Words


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
