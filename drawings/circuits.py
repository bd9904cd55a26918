"""Circuits, sensors and signals."""

import math

from drawings.kit import (
    FORCE,
    GREY,
    INK,
    MOTION,
    PAPER,
    Drawing,
    Label,
    Mark,
    Words,
    arc_points,
    polar,
)


def resistors(d: Drawing) -> None:
    names = (Mark("R_1"), Mark("R_2"), Mark("R_n"))
    for start, name in zip((0, 65, 160), names, strict=True):
        d.resistor(start + 125j, start + 65 + 125j, name)
    d.dashed(130 + 125j, 160 + 125j, colour=INK)
    d.terminal(125j)
    d.terminal(225 + 125j)
    d.label(245 + 125j, "R_s", 0)

    for x, name in zip((15, 65, 130), names, strict=True):
        d.resistor(x + 80j, x, name)
    for y in (0, 80j):
        d.wire(y - 25, y + 85)
        d.dashed(y + 85, y + 112, colour=INK)
        d.wire(y + 112, y + 130)
        d.terminal(y - 25)
        d.dot(y + 15)
        d.dot(y + 65)
    d.label(-25 + 40j, "R_p")

    d.source(220, 220 + 80j, "V")
    d.wire(220 + 80j, 275 + 80j)
    d.resistor(275 + 80j, 275, "R_L")
    d.wire(275, 220)
    _current(d, 250 + 80j, 270)


def _current(d: Drawing, at: complex, side: float = 90) -> None:
    d.arrow(at - 10, at + 6, colour=MOTION)
    d.label(at + polar(4, side), "i", side, MOTION)


def voltage_divider(d: Drawing) -> None:
    for x, output in ((0, "V_o"), (150, "V_L")):
        d.resistor(x + 130j, x + 65j, "R_1", flip=True)
        d.resistor(x + 65j, x, "R_2", flip=True)
        d.terminal(x + 130j, "V", 90)
        d.earth(x)
        d.dot(x + 65j)
        end = x + 65j + (90 if x else 45)
        d.wire(x + 65j, end)
        d.terminal(end, output)
    d.resistor(200 + 65j, 200, "R_L")
    d.wire(200, 150)
    d.dot(200 + 65j)
    d.dot(150)


def transients(d: Drawing) -> None:
    for x in (0, 185):
        d.source(x, x + 70j, "V")
        d.resistor(x + 70j, x + 90 + 70j, "R")
        d.wire(x, x + 90)
    d.capacitor(90 + 70j, 90, "C", flip=True)
    d.label(103 + 35j, "V_C", 0)
    d.label(101 + 52j, Mark("+"))
    d.inductor(275 + 70j, 275, "L")
    _current(d, 265 + 70j)

    origin, rise, unit = 30 - 115j, 62j, 48
    d.plot_axes(origin, 225, 80, "t", "")
    d.dashed(origin + rise + 12j, origin + rise + 12j + 215)
    d.curve(lambda t: origin + unit * t + 12j + rise * (1 - math.exp(-t)), 0, 4.4, MOTION)
    d.dashed(origin + 12j, origin + unit + rise + 12j, origin + unit)
    d.label(origin + unit, "t_C", 270)
    d.label(origin + 12j, "V_0", 180)
    d.label(origin + rise + 12j - 3, "V", 180)
    d.label(origin + 120 + rise + 4j, "V_C", 270, MOTION)


def impedance(d: Drawing) -> None:
    d.source(0, 90j, "omega", alternating=True)
    d.resistor(90j, 65 + 90j, "R")
    d.inductor(65 + 90j, 130 + 90j, "L")
    d.capacitor(130 + 90j, 130, "C", flip=True)
    d.wire(130, 0)

    origin = 165 + 10j
    d.arrow(origin, origin + 70, colour=GREY, width=1.2)
    d.label(origin + 35, "R", 270)
    d.arrow(origin + 70, origin + 70 + 90j, colour=GREY, width=1.2)
    d.label(origin + 68 + 78j, "omega * L", 180)
    d.arrow(origin + 80 + 90j, origin + 80 + 42j, colour=GREY, width=1.2)
    d.label(origin + 82 + 68j, "1 / (omega * C)", 0)
    d.arrow(origin, origin + 70 + 42j, colour=MOTION)
    d.label(origin + 30 + 20j, "Z", 120, MOTION)


def op_amp_gains(d: Drawing) -> None:
    plus = _stage(d, 0, "V_inv", "V_1")
    d.wire(plus, plus - 12, plus - 12 - 8j)
    d.earth(plus - 12 - 8j)

    plus = _stage(d, 180, "V_non", "")
    d.wire(plus, plus - 16, plus - 16 - 14j)
    d.terminal(plus - 16 - 14j, "V_2", 180)

    plus = _stage(d, 90 - 120j, "V_diff", "V_1")
    d.wire(plus, plus - 12)
    d.resistor(plus - 66, plus - 12, "R_1", flip=True)
    d.terminal(plus - 66, "V_2", 180)
    d.dot(plus - 12)
    d.wire(plus - 12, plus - 12 - 30j)
    d.resistor(plus - 12 - 30j, plus + 56 - 30j, "R_f", flip=True)
    d.earth(plus + 56 - 30j)


def _stage(d: Drawing, centre: complex, output: Label, signal: Label) -> complex:
    """An op-amp with its feedback. Its input resistor starts at the signal, or else at ground. Gives its plus input."""
    minus, plus, out = d.op_amp(centre)
    d.wire(minus, minus - 12, minus - 12 + 30j)
    d.resistor(minus - 12 + 30j, out + 8 + 42j, "R_f")
    d.wire(out + 8 + 42j, out + 8)
    d.wire(out, out + 26)
    d.terminal(out + 26)
    d.label(out + 22 - 5j, output, 270)
    d.dot(out + 8)
    d.dot(minus - 12)
    d.resistor(minus - 66, minus - 12, "R_1")
    if signal:
        d.terminal(minus - 66, signal, 180 if centre else 270)
    else:
        d.earth(minus - 66)
    return plus


def bridge(d: Drawing) -> None:
    top, left, right, bottom = 75j, -75, 75, -75j
    d.resistor(left, top, "R_1")
    d.resistor(bottom, left, "R_2")
    d.resistor(top, right, "R_3")
    d.resistor(right, bottom, "R_4")
    d.source(bottom - 150, top - 150, "V")
    d.wire(top - 150, top)
    d.wire(bottom - 150, bottom)
    for node in (top, left, right, bottom):
        d.dot(node)
    for node, end, sign in ((left, -24, "+"), (right, 24, "-")):
        d.wire(node, end)
        d.terminal(end, Mark(sign), 90)
    d.label(0, "V_o")


def thermistor(d: Drawing) -> None:
    def point(celsius: float) -> complex:
        return complex(2.4 * celsius, 42 * math.exp(3435 * (1 / (celsius + 273.15) - 1 / 298.15)))

    d.plot_axes(0, 240, 130, "T", "R")
    d.curve(point, 0, 95, MOTION)
    d.dashed(point(25).real, point(25), 1j * point(25).imag)
    d.dot(point(25))
    d.label(point(25).real, "T_0", 270)
    d.label(1j * point(25).imag, "R_0", 180)
    d.resistor(125 + 90j, 215 + 90j)
    d.line(146 + 76j, 156 + 76j, 184 + 104j, width=1.2)
    d.terminal(125 + 90j)
    d.terminal(215 + 90j)


def quantisation(d: Drawing) -> None:
    wide, high = 28, 16j
    d.plot_axes(0, 245, 140, Words("input"), Words("reading"))
    d.dashed(0, 8 * (wide + high))
    corners = ((code + side) * wide + (code + 0.5) * high for code in range(8) for side in (0, 1))
    d.line(*corners, colour=MOTION, width=1.8)
    d.dimension(4 * wide + 3.5 * high, 5 * wide + 3.5 * high, "q", -12)
    d.dashed(8 * wide, 8 * wide + 7.5 * high)
    d.label(8 * wide, "V_ref", 270)


def aliasing(d: Drawing) -> None:
    gap, height = 38, 38

    def wave(cycles: float, sample: float) -> complex:
        return complex(gap * sample, height * math.cos(math.tau * cycles * sample))

    d.line(*(wave(7 / 8, step / 40) for step in range(321)), colour=GREY, width=1)
    d.curve(lambda sample: wave(1 / 8, sample), 0, 8, MOTION)
    for sample in range(9):
        d.dot(wave(1 / 8, sample))
    d.label(wave(7 / 8, 24 / 7), "f", 90)
    d.label(wave(1 / 8, 8) + 3, "f_a", 0, MOTION)
    d.dimension(wave(1 / 8, 4), wave(1 / 8, 4) + gap, "1 / f_s", -14)
    d.line(wave(1 / 8, 5), wave(1 / 8, 4) + gap, colour=GREY, width=0.7)


def low_pass(d: Drawing) -> None:
    d.resistor(80j, 75 + 80j, "R")
    d.capacitor(75 + 80j, 75 + 20j, "C", flip=True)
    d.earth(75 + 20j)
    d.wire(75 + 80j, 105 + 80j)
    d.dot(75 + 80j)
    d.terminal(80j, Words("in"), 90)
    d.terminal(105 + 80j, Words("out"), 90)

    origin, decade, decibel = 165, 46, 2.4j
    corner = origin + 1.5 * decade + 82j
    d.plot_axes(origin, 150, 105, "f", "G")
    d.dashed(origin + 82j, corner, corner + 1.5 * (decade - 20 * decibel))
    d.dashed(corner, corner.real)
    d.curve(lambda x: corner + decade * x - decibel * 10 * math.log10(1 + 100**x), -1.5, 1.5, MOTION)
    d.label(corner.real, "f_c", 270)
    d.label(origin + 82j, Words("0"), 180)


def encoder(d: Drawing) -> None:
    lines, radius = 10, 56
    pitch = 360 / lines
    d.disc(0, radius, PAPER)
    for line in range(lines):
        start, end = line * pitch, (line + 0.5) * pitch
        outline = arc_points(0, radius, start, end) + arc_points(0, 36, end, start)
        d.polygon(*outline, fill=GREY, colour="none")
    d.pivot(0)
    d.angle(0, 20, 20, 160, colour=MOTION)
    d.label(-1j * radius, "N", 270)
    for name, turn, colour, base in (("A", 0.625, MOTION, 22j), ("B", 0.875, FORCE, -16j)):
        d.disc(polar(47, turn * pitch), 2.6, colour, colour)
        d.label(polar(radius + 2, turn * pitch), Words(name), 0 if name == "A" else 50, colour)
        first = 130 if name == "A" else 148
        edges = [first + 36 * edge for edge in range(4)]
        corners = [x + 22j * ((edge + after) % 2) for edge, x in enumerate(edges) for after in (0, 1)]
        d.line(*(base + corner for corner in (115, *corners, 272)), colour=colour, width=1.8)
        d.label(base + 113 + 10j, Words(name), 180, colour)
    for x in range(130, 257, 18):
        d.dashed(x + 48j, x - 28j)
    d.dimension(184 - 34j, 166 - 34j, "Delta_theta")


def accelerometer(d: Drawing) -> None:
    for centre, turn, across, angle, view in (
        (0, 25, "f_y", "phi", "from the front"),
        (175, -25, "f_x", "theta", "from the right"),
    ):
        way = polar(1, turn)
        d.dashed(centre, centre + 88)
        d.block(centre, 56, 18, angle=turn)
        axes = (Mark("y" if turn > 0 else "x"), Mark("z"))
        d.axes(centre, 88, turn, axes, GREY)
        d.angle(centre, 62, 0, turn, angle)
        reading = 70j
        along = way * (reading / way).real
        d.dashed(centre + along, centre + reading, centre + reading - along)
        d.arrow(centre, centre + reading, label="f", colour=FORCE)
        d.arrow(centre, centre + along, colour=FORCE, width=1.2)
        d.label(centre + (22 - 4j if turn > 0 else along - 3), across, 290 if turn > 0 else 170, FORCE)
        d.label(centre + (reading - along) * 0.7, "f_z", turn + (180 if turn > 0 else 0), FORCE)
        d.arrow(centre, centre + reading - along, colour=FORCE, width=1.2)
        d.label(centre + 20 - 62j, Words(view))


def pinhole_camera(d: Drawing) -> None:
    focal, baseline, point = 72, 130, 190 + 165j
    for hole, name in ((0, "left"), (baseline, "right")):
        d.dashed(hole, hole + 1j * point.imag)
        d.line(hole - 30 + 1j * focal, hole + (92 if name == "left" else 60) + 1j * focal, width=2.4)
        d.line(hole, point, colour=MOTION, width=1.2)
        d.dot(hole + (point - hole) * focal / point.imag, colour=MOTION)
        d.terminal(hole, Words(name), 0 if hole else 180)
    image = point * focal / point.imag
    d.dot(point)
    d.dimension(1j * focal, image, "u - c_x", 12)
    d.dimension(1j * point.imag, point, "X", 10)
    d.dimension(0, baseline, "b", -16)
    d.dimension(-30, -30 + 1j * focal, "f", 16)
    d.dimension(point.real, point, "Z", -18)
