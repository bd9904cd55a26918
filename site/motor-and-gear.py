"""The numbers and figures of the lesson on choosing a motor and a gear."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

import rig
from formulasheet import Curve, Plot

# The task
LIFT = 90  # deg
MOVE, HOLD, REST = 0.35, 1.0, 0.3  # s
DAMPING = 1e-3  # N m s/rad
SUPPLY, SWITCHING = 12, 20e3  # V, Hz
AIR, LIMIT = 25, 100  # °C
SHIFT = 3600  # s

# A made-up motor, and made-up gears
K_T, R_0, L, I_0, I_ROTOR = 0.02, 2.4, 0.6e-3, 0.1, 5e-6  # SI
R_TH, C_TH, COPPER, T_0 = 12, 30, 0.0039, 20  # K/W, J/K, 1/K, °C
RATIOS, EFFICIENCY = (10, 20, 30, 50, 80), 0.8

SLICES = 70  # of each move

Values = dict[str, Any]


@dataclass(frozen=True)
class Cycle:
    """The joint's motion in stages: the slices of the lift, the hold, the slices of the descent, and the rest."""

    duration: rig.Array
    angle: rig.Array
    speed: rig.Array
    acceleration: rig.Array

    def state(self, stage: int | slice = slice(None)) -> Values:
        """As F6.05 takes it."""
        return {
            "theta": self.angle[stage],
            "theta_dot": self.speed[stage],
            "theta_ddot": self.acceleration[stage],
        }


@dataclass(frozen=True)
class Demand:
    """What the cycle asks of the motor through one gear: in each stage, and then as results of the sheet."""

    speed: rig.Array
    torque: rig.Array
    current: rig.Array
    voltage: rig.Array
    inertia: Any
    rms_torque: Any
    rms_current: Any

    @property
    def peak_voltage(self) -> float:
        return float(np.abs(self.voltage).max())


def example(sheet: Any) -> Values:
    model = rig.reference()
    pendulum = {"I": rig.inertia(model), "k": rig.stiffness(model), "b": DAMPING}
    cycle = plan(sheet)
    values = givens(pendulum) | at_the_joint(sheet, pendulum, cycle)
    values |= continuous_rating(sheet, values["joint_rms"])

    def through(ratio: float) -> Demand:
        return demand(sheet, pendulum, cycle, ratio, values["hot_resistance"])

    offered = {ratio: through(ratio) for ratio in RATIOS}
    allowed = values["allowed_current"].si
    fitting = [each for each in RATIOS if max(shares(offered[each], allowed)) <= 1]
    ratio = min(fitting, key=lambda each: offered[each].rms_current.si)
    values |= {"ratio": ratio} | comparison(offered, allowed)
    values |= window({float(each): through(each) for each in np.geomspace(8, 100, 24)}, allowed)
    values["matched"] = sheet["F7.09"].solve("n_best", {"I_link": pendulum["I"], "I_rotor": I_ROTOR})
    values |= supply(sheet, offered[ratio], values["hot_resistance"])
    return values | heat(sheet, offered[ratio])


def givens(pendulum: Values) -> Values:
    times = {"move": MOVE, "hold": HOLD, "rest": REST, "cycle": 2 * MOVE + HOLD + REST, "shift": SHIFT}
    return {
        **{name: (time, "s") for name, time in times.items()},
        **{name: (degrees, "degC") for name, degrees in {"air": AIR, "limit": LIMIT, "T_0": T_0}.items()},
        "inertia": (pendulum["I"], "kg m^2"),
        "stiffness": (pendulum["k"], "N m"),
        "damping": (DAMPING, "N m s/rad"),
        "lift": (LIFT, "deg"),
        "supply": (SUPPLY, "V"),
        "switching": (SWITCHING, "Hz"),
        "k_t": (K_T, "N m/A"),
        "R_0": (R_0, "ohm"),
        "L": (L, "H"),
        "i_0": (I_0, "A"),
        "I_rotor": (I_ROTOR, "kg m^2"),
        "copper": (COPPER, "1/K"),
        "R_th": (R_TH, "K/W"),
        "C_th": (C_TH, "J/K"),
        "efficiency": EFFICIENCY,
        "slices": SLICES,
    }


def plan(sheet: Any) -> Cycle:
    """The lift is a cycloid, which F1.00 differentiates, and the descent is the lift played backwards."""
    top, times = math.radians(LIFT), (np.arange(SLICES) + 0.5) * MOVE / SLICES
    path = f"{top} * (t / {MOVE} - sin(2 * pi * t / {MOVE}) / (2 * pi))"
    angle = sympy.lambdify("t", path, "numpy")(times)
    speed, acceleration = (sheet["F1.00"].solve(name, {"x": path, "t": times}).si for name in ("v", "a"))
    slices = np.full(SLICES, MOVE / SLICES)
    return Cycle(
        duration=np.r_[slices, HOLD, slices, REST],
        angle=np.r_[angle, top, angle[::-1], 0],
        speed=np.r_[speed, 0, -speed[::-1], 0],
        acceleration=np.r_[acceleration, 0, acceleration[::-1], 0],
    )


def at_the_joint(sheet: Any, pendulum: Values, cycle: Cycle) -> Values:
    motion = sheet["F6.05"]
    torque = motion.solve("tau", pendulum | cycle.state()).si
    weight = motion.solve("tau", pendulum | {"theta": cycle.angle, "theta_dot": 0, "theta_ddot": 0}).si
    hardest = int(np.abs(torque).argmax())
    assert hardest < SLICES / 2, "the lesson says that the peak comes while the lift speeds up"
    assert torque[:SLICES].min() < 0, "the lesson says that the lift must be braked"
    ends = np.cumsum(cycle.duration)
    times = np.column_stack([ends - cycle.duration, ends]).ravel()
    return {
        "top_speed": (cycle.speed.max(), "rad/s"),
        "top_acceleration": (cycle.acceleration.max(), "rad/s^2"),
        "joint_peak": motion.solve("tau", pendulum | cycle.state(hardest)),
        "joint_rms": sheet["F7.07"].solve("tau_rms", {"tau": torque, "t": cycle.duration}),
        "torque_plot": Plot(
            x_label="Time (s)",
            y_label="Torque at the joint (N m)",
            curves=[
                Curve("Needed", times, np.repeat(torque, 2)),
                Curve("Gravity alone", times, np.repeat(weight, 2)),
            ],
            description="One cycle: lift, hold, lower and rest. Acceleration makes the peaks, and gravity the "
            "long plateau between them.",
        ),
    }


def resistance(sheet: Any, celsius: float) -> Any:
    return sheet["F7.06"].solve("R", {"R_0": R_0, "alpha_R": COPPER, "T": celsius, "T_0": T_0})


def continuous_rating(sheet: Any, joint_rms: Any) -> Values:
    hot = resistance(sheet, LIMIT)
    current = sheet["F7.06"].solve("i_max", {"Delta_T_max": LIMIT - AIR, "R_th": R_TH, "R": hot})
    torque = sheet["F7.01"].solve("tau", {"k_t": K_T, "i": current})
    stall = sheet["F7.02"].solve("tau_s", {"k_t": K_T, "V": SUPPLY, "R": R_0})
    return {
        "hot_resistance": hot,
        "allowed_current": current,
        "continuous_torque": torque,
        "stall_torque": stall,
        "continuous_share": torque.si / stall.si,
        "least_ratio": sheet["F7.09"].solve(
            "n", {"tau_o": joint_rms, "eta": EFFICIENCY, "tau": torque}, equation=2
        ),
    }


def demand(sheet: Any, pendulum: Values, cycle: Cycle, ratio: float, hot: Any) -> Demand:
    gear, motor = sheet["F7.09"], sheet["F7.01"]
    inertia = sheet["F8.04"].solve("I", {"I_link": pendulum["I"], "n": ratio, "I_rotor": I_ROTOR})
    joint_torque = sheet["F6.05"].solve("tau", pendulum | {"I": inertia.si} | cycle.state()).si
    speed = gear.solve("omega", {"omega_o": cycle.speed, "n": ratio}).si
    friction = motor.solve("tau", {"k_t": K_T, "i": I_0 * np.sign(speed)}).si
    torque = (
        gear.solve("tau", {"tau_o": joint_torque, "eta": EFFICIENCY, "n": ratio}, equation=2).si + friction
    )
    current = motor.solve("i", {"tau": torque, "k_t": K_T}).si
    voltage = motor.solve("V", circuit(hot.si, current, speed)).si
    rms = sheet["F7.07"].solve("tau_rms", {"tau": torque, "t": cycle.duration})
    rms_current = motor.solve("i", {"tau": rms, "k_t": K_T})
    return Demand(speed, torque, current, voltage, inertia, rms, rms_current)


def circuit(hot: Any, current: Any, speed: Any) -> Values:
    """The inputs of F7.01, for a current that changes slowly."""
    return {"R": hot, "i": current, "L": L, "i_dot": 0, "k_t": K_T, "omega": speed}


def shares(asked: Demand, allowed_current: float) -> tuple[float, float]:
    """How much it takes of the continuous current, and of the supply's voltage."""
    return asked.rms_current.si / allowed_current, asked.peak_voltage / SUPPLY


def comparison(offered: dict[int, Demand], allowed_current: float) -> Values:
    values: Values = {}
    for row, (ratio, asked) in enumerate(offered.items(), 1):
        uses = zip(("too hot", "short of voltage"), shares(asked, allowed_current), strict=True)
        values |= {
            f"ratio_{row}": ratio,
            f"current_{row}": asked.rms_current,
            f"voltage_{row}": (asked.peak_voltage, "V"),
            f"verdict_{row}": " and ".join(fault for fault, share in uses if share > 1) or "fits",
        }
    return values


def window(tried: dict[float, Demand], allowed_current: float) -> Values:
    ratios = list(tried)
    current, voltage = 100 * np.array([shares(asked, allowed_current) for asked in tried.values()]).T
    assert current[0] > 100 and voltage[-1] > 100, "the lesson says that heat and voltage each close one side"
    assert current[-1] > current.min(), "the lesson says that the current rises again"
    return {
        "ratio_plot": Plot(
            x_label="Gear ratio",
            y_label="Share of the limit (%)",
            curves=[
                Curve("RMS current", ratios, current),
                Curve("Peak voltage", ratios, voltage),
                Curve("Limit", [ratios[0], ratios[-1]], [100, 100]),
            ],
            description="A ratio fits where both curves are under the limit.",
        )
    }


def supply(sheet: Any, asked: Demand, hot: Any) -> Values:
    worst, strongest = int(np.abs(asked.voltage).argmax()), int(np.abs(asked.current).argmax())
    voltage = sheet["F7.01"].solve("V", circuit(hot, asked.current[worst], asked.speed[worst]))
    assert worst < asked.speed.argmax(), "the lesson says that the voltage peaks before the speed"
    winding = {"V": SUPPLY, "L": L, "f": SWITCHING, "R": hot}
    torques = np.array([0, 1.3 * asked.torque.max()])
    line = sheet["F7.02"].solve("omega", {"V": SUPPLY, "k_t": K_T, "R": hot.si, "tau": torques}).si
    lag = sheet["F7.05"].solve("t_e", {"L": L, "R": hot})
    assert lag.si < MOVE / 100, "the lesson leaves the inductance out"
    return {
        "felt_inertia": asked.inertia,
        "motor_speed": (asked.speed.max(), "rad/s"),
        "peak_current": sheet["F7.01"].solve("i", {"tau": asked.torque[strongest], "k_t": K_T}),
        "peak_voltage": voltage,
        "duty": sheet["F7.08"].solve("D", {"V_mean": voltage, "V": SUPPLY}),
        "ripple": sheet["F7.08"].solve("Delta_i", winding | {"D": 0.5}),
        "t_e": lag,
        "stall_current": sheet["F7.01"].solve(
            "i", {"V": SUPPLY, "R": R_0, "L": L, "i_dot": 0, "k_t": K_T, "omega": 0}
        ),
        "line_plot": Plot(
            x_label="Torque of the motor (mN m)",
            y_label="Speed of the motor (rad/s)",
            curves=[
                Curve("The lift", 1e3 * asked.torque[:SLICES], asked.speed[:SLICES]),
                Curve("The supply's limit", 1e3 * torques, line),
            ],
            description="The lift starts near the origin, speeds up on the right and brakes on the left. All of it "
            "lies under the hot motor's speed-torque line.",
        ),
    }


def warmed(sheet: Any, current: Any) -> Any:
    """The rise after a shift, with the resistance taken at the temperature that the rise itself gives."""
    celsius = float(LIMIT)
    for _ in range(50):
        thermal = {"R_th": R_TH, "C_th": C_TH, "R": resistance(sheet, celsius), "i": current, "t": SHIFT}
        rise = sheet["F7.06"].solve("Delta_T", thermal)
        if math.isclose(AIR + rise.si, celsius, abs_tol=1e-4):
            return rise
        celsius = AIR + rise.si
    raise ValueError("the winding's temperature does not settle")


def heat(sheet: Any, asked: Demand) -> Values:
    rise, holding = warmed(sheet, asked.rms_current), asked.current[SLICES]
    held = warmed(sheet, holding)
    assert AIR + max(rise.si, held.si) < LIMIT, "the lesson says that the motor may cycle or hold for ever"
    assert 10 * (2 * MOVE + HOLD + REST) < R_TH * C_TH < SHIFT / 5, (
        "the cycle must be short, and the shift long"
    )
    return {
        "motor_rms": asked.rms_torque,
        "rms_current": asked.rms_current,
        "rise": rise,
        "temperature": (AIR + rise.si, "degC"),
        "thermal_time": (R_TH * C_TH, "s"),
        "holding_current": (holding, "A"),
        "holding_temperature": (AIR + held.si, "degC"),
    }
