"""Motors, gears and heat."""

import math

from drawings.kit import FORCE, GREY, MOTION, PAPER, Drawing, Mark, Words, polar


def dc_motor(d: Drawing) -> None:
    top, right, rotor = 90j, 170, 262 + 45j
    d.source(0, top, "V")
    d.wire(top, top + 22)
    d.resistor(top + 22, top + 96, "R")
    d.inductor(top + 96, top + right, "L")
    d.source(right, right + top, "k_t * omega")
    d.wire(right, 0)
    d.arrow(top + 4, top + 28, colour=MOTION)
    d.label(top + 16 + 4j, "i", 90, MOTION)
    d.dashed(right + 14 + 45j, rotor - 24)
    d.wheel(rotor, 24)
    d.angle(rotor, 33, 50, 130, "tau", FORCE)
    d.angle(rotor, 33, 230, 310, "omega", MOTION)


def speed_and_torque(d: Drawing) -> None:
    stall, free, idle = 230, 125j, 0.1
    no_load = idle * stall + (1 - idle) * free
    d.plot_axes(0, 265, 150, "tau", "omega")
    d.dashed(0.55 * free, 0.55 * stall, colour=MOTION)
    d.dashed(no_load.real, no_load, 1j * no_load.imag)
    d.line(free, stall, colour=MOTION, width=2)
    d.dot(free)
    d.label(free - 3 + 7j, "V / k_t", 180)
    d.dot(no_load)
    d.label(1j * no_load.imag - 3 - 4j, "omega_0", 180)
    d.label(no_load + 4 + 8j, Words("no load"), 0)
    d.label(no_load.real, "k_t * i_0", 270)
    d.dot(stall, "tau_s", 270)
    d.label(stall + 4 + 6j, Words("stall"), 90)


def power_and_efficiency(d: Drawing) -> None:
    width, friction = 240, 0.02

    def power(load: float) -> complex:
        return complex(width * load, 375 * load * (1 - load))

    def efficiency(load: float) -> complex:
        return complex(width * load, 170 * load * (1 - load) / (load + friction))

    best = math.sqrt(friction**2 + friction) - friction
    d.plot_axes(0, 275, 150, "tau_L", "")
    d.curve(power, 0, 1, FORCE)
    d.curve(lambda root: efficiency(root**2), 0, 1, MOTION)
    d.dashed(width / 2, power(0.5))
    d.dot(efficiency(best), "eta_max", 90, MOTION)
    d.dot(power(0.5), "P_max", 80, FORCE)
    d.label(efficiency(0.2) + 8 + 12j, Words("efficiency"), 0, MOTION)
    d.label(power(0.8) + 6 + 4j, Words("power"), 0, FORCE)
    d.label(0, Words("no load"), 270)
    d.label(width, Words("stall"), 270)


def time_constants(d: Drawing) -> None:
    constant, final = 60, 110

    def speed(time: float) -> complex:
        return complex(constant * time, final * (1 - math.exp(-time)))

    d.plot_axes(0, 270, 135, "t", "omega")
    d.dashed(1j * final, 255 + 1j * final)
    d.dashed(0, constant + 1j * final, constant)
    d.curve(speed, 0, 4.25, MOTION)
    d.dot(speed(1))
    d.label(speed(1) + 4 - 6j, Words("63 %"), 0)
    d.label(1j * final, "omega_0", 180)
    d.label(constant, "t_m", 270)


def winding_temperature(d: Drawing) -> None:
    top, store, leak = 90j, 95, 185
    d.wire(0, leak + 50)
    d.wire(0, 31j)
    d.wire(59j, top, top + leak + 50)
    d.disc(45j, 14, PAPER)
    d.arrow(36j, 55j, colour=FORCE)
    d.label(-15 + 45j, "R * i^2", 180, FORCE)
    d.capacitor(store, store + top, "C_th")
    d.resistor(leak, leak + top, "R_th")
    for node in (store, leak, store + top, leak + top):
        d.dot(node)
    d.dimension(leak + 50 + top, leak + 50, "Delta_T")
    d.label(top + 140 + 2j, Words("winding"), 90)
    d.label(140 - 2j, Words("air"), 270)


def rms_torque(d: Drawing) -> None:
    stages = ((85, 38), (18, 105), (-55, 38), (0, 85))
    start = 0
    for number, (height, width) in enumerate(stages, 1):
        end = start + width
        if height:
            d.polygon(start, start + 1j * height, end + 1j * height, end, colour=FORCE)
            d.label(
                (start + end) / 2 + 1j * height, Mark(rf"\tau_{number}"), 90 if height > 0 else 270, FORCE
            )
        d.dimension(start - 84j, end - 84j, "")
        d.line(end - 80j, end - 88j, colour=GREY, width=0.7)
        d.label((start + end) / 2 - 86j, Mark(f"t_{number}"), 270)
        start = end
    rms = math.sqrt(sum(height**2 * width for height, width in stages) / start)
    d.plot_axes(0, start + 22, 108, Words("time"), "tau", below=88)
    d.dashed(1j * rms, start + 1j * rms, colour=MOTION)
    d.label(start + 1j * rms, "tau_rms", 0, MOTION)


def pwm(d: Drawing) -> None:
    period, on, high, base = 100, 40, 50, -78j
    starts = (0, period, 2 * period)
    d.plot_axes(0, 262, 66, "", "")
    pulses = [start + corner for start in starts for corner in (0, 1j * high, on + 1j * high, on)]
    d.line(*pulses, 250, width=2)
    mean = 1j * high * on / period
    d.dashed(mean, 255 + mean)
    d.label(255 + mean, "V_mean", 0)
    d.label(1j * high, "V", 180)
    d.dimension(1j * high, on + 1j * high, "D / f", 22)
    d.dimension(period + 1j * high, 2 * period + 1j * high, "1 / f", 22)
    d.plot_axes(base, 262, 62, Words("time"), "")
    low, peak = base + 26j, base + 52j
    d.line(*(start + corner for start in starts for corner in (low, on + peak)), colour=MOTION, width=2)
    d.dashed(2 * period + low, 256 + low)
    d.dashed(2 * period + on + peak, 256 + peak)
    d.dimension(254 + peak, 254 + low, "Delta_i")
    d.label(base + 39j, Words("current"), 180, MOTION)


def gears(d: Drawing) -> None:
    pinion, wheel = 0, 80
    d.gear(pinion, 10)
    d.gear(wheel, 30, 180 + 6)
    d.angle(pinion, 33, 135, 225, "", MOTION)
    d.label(pinion - 35, "omega", 180, MOTION)
    d.angle(pinion, 62, 155, 205, "tau", FORCE)
    d.angle(wheel, 73, 22, -22, "omega_o", MOTION)
    d.angle(wheel, 112, 15, -15, "tau_o", FORCE)
    d.label(pinion - 14 - 34j, "I_rotor", 270)
    d.label(wheel - 18j, "I_link", 270)


def screws_and_belts(d: Drawing) -> None:
    lead = 22
    d.block(-12, 24, 8)
    for start, end in ((0, 122), (166, 240)):
        d.block((start + end) / 2, end - start, 18)
    for crest in (12, 34, 56, 78, 100, 166, 188, 210):
        d.line(crest + 9j, crest + lead / 2 - 9j, width=1.2)
    d.block(144, 44, 48, "m")
    d.dimension(34 + 9j, 34 + lead + 9j, "p", 12)
    d.arrow(124 + 34j, 166 + 34j, label="v", colour=MOTION)
    d.arrow(212 - 20j, 166 - 20j, colour=FORCE)
    d.label(212 - 21j, "F", 0, FORCE)
    d.angle(22, 36, 215, 145, "", MOTION)
    d.label(-26 + 9j, "omega", 180, MOTION)
    d.label(-26 - 9j, "tau", 180, FORCE)

    driver, idler, radius = 25 - 115j, 215 - 115j, 26
    for centre in (driver, idler):
        d.wheel(centre, radius)
    for side in (1j, -1j):
        d.line(driver + side * radius, idler + side * radius)
    carriage = driver + 90 + 1j * (radius + 13)
    d.block(carriage, 50, 26, "m")
    d.arrow(driver, driver + polar(radius, -50), colour=GREY, width=1)
    d.label(driver + 14 + 1j, "r")
    d.arrow(carriage - 20 + 23j, carriage + 22 + 23j, label="v_b", colour=MOTION)
    d.arrow(carriage + 72, carriage + 25, colour=FORCE)
    d.label(carriage + 72, "F", 0, FORCE)
    d.angle(driver, radius + 9, 220, 140, "", MOTION)
    d.label(driver - radius - 11 + 9j, "omega", 180, MOTION)
    d.label(driver - radius - 11 - 9j, "tau_b", 180, FORCE)


def three_phase_motor(d: Drawing) -> None:
    angle = 65
    d.disc(0, 58, PAPER, GREY)
    for number, axis in enumerate((0, 120, 240), 1):
        d.dashed(polar(46 if number == 3 else 16, axis), polar(58, axis))
        d.inductor(polar(58, axis), polar(108, axis))
        d.terminal(polar(108, axis), Mark(f"i_{number}"), 0 if axis == 0 else 180)
    d.dashed(polar(42, angle), polar(92, angle))
    d.block(0, 84, 26, angle=angle)
    d.label(polar(29, angle), Words("N"))
    d.label(polar(-29, angle), Words("S"))
    d.angle(0, 80, 6, angle, "theta_e")
    d.arrow(0, polar(82, angle + 90), label="i_q", colour=MOTION)
    d.pivot(0)
    d.angle(0, 68, 290, 335, "tau", FORCE)
