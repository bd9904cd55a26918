"""Evidence for steady circuits of resistors and amplifiers, from the nodal solver."""

from __future__ import annotations

import numpy as np

from nodal import Array, Circuit, Element, amplifier, resistor, source

OPEN_LOOP_GAIN = 1e9
GAUGE = 350.0  # ohms


def chain_and_bundle(count: float, size: float, rng: np.random.Generator) -> dict[str, float | Array]:
    """Draw resistors within a decade of `size`. Wire them end to end, and then side by side, across 1 V.

    Solve Kirchhoff's laws for the current that the source gives. The whole's resistance is that volt over it.
    """
    values = size * 10 ** rng.uniform(-1, 1, round(count))
    nodes = ["top", *(f"joint{place}" for place in range(1, len(values))), "0"]
    chain = {f"r{place}": resistor(nodes[place], nodes[place + 1], R) for place, R in enumerate(values)}
    bundle = {f"r{place}": resistor("top", "0", R) for place, R in enumerate(values)}
    R_s, R_p = (-1 / Circuit(supply=source("top", 1), **parts).current("supply") for parts in (chain, bundle))
    return {"R": values, "R_s": R_s, "R_p": R_p}


def divider(V: float, R_1: float, R_2: float, R_L: float) -> dict[str, float]:
    """Wire two resistors across the supply, and solve Kirchhoff's laws without the load and with it."""
    parts = {
        "supply": source("top", V),
        "upper": resistor("top", "tap", R_1),
        "lower": resistor("tap", "0", R_2),
    }
    return {
        "V_o": Circuit(**parts).voltage("lower"),
        "V_L": Circuit(**parts, load=resistor("tap", "0", R_L)).voltage("load"),
    }


def amplifiers(V_1: float, V_2: float, R_1: float, R_f: float) -> dict[str, float]:
    """Wire each of the three circuits round an amplifier whose output is 1e9 times the voltage between its inputs.

    Hang 2 kΩ on the output, and solve Kirchhoff's laws. Nothing tells the solver that the inputs end up equal.
    """

    def output(**inputs: Element) -> float:
        return Circuit(
            op_amp=amplifier("plus", "minus", "out", OPEN_LOOP_GAIN),
            feedback=resistor("out", "minus", R_f),
            load=resistor("out", "0", 2000),
            **inputs,
        ).voltage("load")

    first, lead = source("one", V_1), resistor("one", "minus", R_1)
    return {
        "V_inv": output(first=first, lead=lead, grounded=source("plus", 0)),
        "V_non": output(second=source("plus", V_2), lead=resistor("0", "minus", R_1)),
        "V_diff": output(
            first=first,
            lead=lead,
            second=source("two", V_2),
            upper=resistor("two", "plus", R_1),
            lower=resistor("plus", "0", R_f),
        ),
    }


def bridge(V: float, R_1: float, R_2: float, R_3: float, R_4: float) -> dict[str, float]:
    """Wire the four arms across the supply, solve Kirchhoff's laws, and read the left midpoint over the right."""
    circuit = Circuit(
        supply=source("top", V),
        upper_left=resistor("top", "left", R_1),
        lower_left=resistor("left", "0", R_2),
        upper_right=resistor("top", "right", R_3),
        lower_right=resistor("right", "0", R_4),
    )
    return {"V_o": circuit.voltage("lower_left") - circuit.voltage("lower_right")}


def quarter_bridge(V: float, k_g: float, epsilon: float) -> dict[str, float]:
    """Make the lower left arm of a 350 Ω bridge a strained gauge, and solve Kirchhoff's laws for the whole bridge."""
    return {"V_q": bridge(V, GAUGE, GAUGE * (1 + k_g * epsilon), GAUGE, GAUGE)["V_o"]}
