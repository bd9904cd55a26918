"""Forces, motion and structures."""

from drawings.kit import FORCE, GREY, MOTION, PAPER, Drawing, Mark, Words, polar


def constant_acceleration(d: Drawing) -> None:
    start, end = 45j, 220 + 120j
    d.polygon(0, start, end, end.real, colour="none")
    d.plot_axes(0, 255, 135, Words("time"), Words("speed"))
    d.line(start, end, colour=MOTION, width=2)
    d.dashed(end.real, end)
    d.dot(start, "v_0", 180, MOTION)
    d.dot(end, "v", 0, MOTION)
    d.label(end.real, "t", 270)
    d.label(115 + 38j, "x - x_0")
    d.label(92 + 102j, Words("slope"), 180)
    d.label(92 + 101j, "a", 0)


def newtons_second_law(d: Drawing) -> None:
    first, second = 150 - 22j, 95 + 72j
    d.polygon(-25 - 28j, 90 - 44j, 175 - 30j, 180 + 40j, 110 + 90j, -15 + 45j)
    for place, force, index, side in ((first, 62 + 42j, 1, 265), (second, -52 + 38j, 2, 127)):
        d.arrow(0, place, colour=GREY, width=1)
        d.label(0.55 * place, Mark(rf"\boldsymbol{{r}}_{index}"), side)
        d.arrow(place, place + force, label=Mark(rf"\boldsymbol{{F}}_{index}"), colour=FORCE)
        d.dot(place)
    d.dot(0, Mark("O"), 270)
    d.arrow(110 + 15j, 115 + 53j, label="a", colour=MOTION, side=0)
    d.centre_of_mass(110 + 15j, "m", 180)
    d.angle(0, 46, 135, 225, "tau", FORCE)


def work_energy_power(d: Drawing) -> None:
    def force(x: float) -> complex:
        return complex(x, 72 + 22 * polar(1, 1.3 * x - 40).imag)

    d.polygon(45, *(force(x) for x in range(45, 206, 4)), 205, colour="none")
    d.plot_axes(0, 260, 115, "x", "F_net")
    d.curve(force, 0, 240, FORCE)
    for x, label in ((45, "x_1"), (205, "x_2")):
        d.dashed(x, force(x))
        d.label(x, label, 270)
    d.label(125 + 42j, "E_2 - E_1")


def turning_body(d: Drawing) -> None:
    point = 185
    d.link(0, 225, 10)
    d.pivot(0)
    d.label(-6 - 6j, Mark("O"), 225)
    d.angle(0, 36, 70, 190, "spin", MOTION)
    d.block(point, 24, 22)
    d.dot(point)
    d.dimension(-12j, point - 12j, "p", -22)
    d.arrow(point + 12, point + 72, label="v_rel", colour=MOTION)
    d.arrow(point + 22j, point + 78j, colour=MOTION)
    d.label(point + 4 + 62j, Words("Coriolis"), 0, MOTION)
    d.arrow(point + 22j, point - 85 + 22j, colour=MOTION)
    d.label(point - 52 + 26j, Words("centripetal"), 90, MOTION)


def collision(d: Drawing) -> None:
    rows = (
        (0, "before", ((85, 66, "v_1"), (222, 20, "v_2"))),
        (-68j, "after", ((105, 38, "v_1_after"), (212, 66, "v_2_after"))),
    )
    for level, words, bodies in rows:
        d.label(level - 12, Words(words), 0)
        for (x, speed, label), radius, mass in zip(bodies, (25, 19), ("m_1", "m_2"), strict=True):
            centre = level + x
            d.disc(centre, radius)
            d.label(centre, mass)
            d.arrow(centre + radius, centre + radius + speed, label=label, colour=MOTION)


def rolling(d: Drawing) -> None:
    slope, radius = 22, 40
    down = polar(1, -slope)
    contact = -165 * down
    centre = contact + radius * 1j * down
    d.ground(-260 * down, 0)
    d.dashed(0, -150)
    d.angle(0, 88, 180, 180 - slope + 5, "beta")
    d.disc(centre, radius)
    d.arrow(centre, centre + polar(radius, 150), colour=GREY, width=1)
    d.label(centre + polar(radius / 2, 150), "r", 240)
    d.arrow(centre, centre + 88 * down, label="a", colour=MOTION)
    d.centre_of_mass(centre, "m", 65)
    d.angle(centre, radius + 9, 95, 25, "I_c", MOTION)
    d.arrow(contact + 2j, contact + 2j - 68 * down, colour=FORCE, width=2.2)
    d.label(contact - 62 * down + 19j, Words("friction"), 150, FORCE)


def drag(d: Drawing) -> None:
    d.polygon(-45 + 18j, -25 + 32j, 65 + 32j, 65 + 6j, 45 - 8j, -45 - 8j)
    d.polygon(-45 + 18j, -25 + 32j, 65 + 32j, 45 + 18j, fill=PAPER)
    d.line(45 + 18j, 45 - 8j, width=1.4)
    d.line(-22 + 25j, -52 + 44j, colour=GREY, width=0.7)
    d.label(-52 + 44j, "A", 150)
    d.arrow(10 + 25j, 10 + 80j, label="F", colour=FORCE, side=0)
    d.arrow(10 - 8j, 10 - 63j, label="m * g", colour=FORCE, side=0)
    d.arrow(100 + 30j, 100 - 25j, label="v", colour=MOTION)
    d.label(-95, "rho")


def springs(d: Drawing) -> None:
    d.ground(30j, -30j)
    d.spring(14j, 105 + 14j, "k_1")
    d.spring(-14j, 105 - 14j, "k_2", flip=True)
    d.block(110, 10, 48)
    d.arrow(115, 165, label="F", colour=FORCE)
    d.label(200, "k_parallel", 0)
    level = -88j
    d.ground(level + 20j, level - 20j)
    d.spring(level, level + 80, "k_1")
    d.dot(level + 80)
    d.spring(level + 80, level + 160, "k_2")
    d.block(level + 165, 10, 30)
    d.arrow(level + 170, level + 220, label="F", colour=FORCE)
    d.label(level + 255, "k_series", 0)
