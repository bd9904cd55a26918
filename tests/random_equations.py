"""Seeded random equations over awkward names, with the rounding error that each may fairly show."""

import json
import random

import numpy as np
import sympy

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.parser import parse_expression
from formulasheet.equations.printers.symbolic import to_sympy
from formulasheet.equations.tree import Binary, Call, Number, names, transform, walk
from formulasheet.equations.values import evaluate

POINT = {"lambda": 0.7, "int": -0.4, "ω": 1.9, "np": 0.25, "end": -1.3, "e": 2.2, "I": 0.55, "pow": 3.1}
SCALAR_FUNCTIONS = [name for name, function in FUNCTIONS.items() if function.shape == "entrywise"]


def _text(rng, depth):
    """Brackets are left out at random, so that the tree is whatever precedence makes of it."""

    def part():
        text = _text(rng, depth - 1)
        return f"({text})" if rng.random() < 0.4 else text

    kind = rng.random()
    if depth == 0 or kind < 0.1:
        return rng.choice([*POINT, *POINT, "1", "2", "3", "0.5", "1.5e-1", "pi"])
    if kind < 0.2:
        return f"-{part()}"
    if kind < 0.35:
        return f"{part()}^{rng.choice(['2', '-1', '3', '(1/3)', '-I', 'np^2'])}"
    if kind < 0.7:
        return f"{part()} {rng.choice('+-*/')} {part()}"
    function = rng.choice(SCALAR_FUNCTIONS)
    return f"{function}({', '.join(_text(rng, depth - 1) for _ in range(len(FUNCTIONS[function].slopes)))})"


def rounding_error(tree, values):
    """How far the value moves when every operation is off by about 50 units in the last place."""
    rng = random.Random(0)

    def shaken(node):
        return (
            Binary("*", node, Number(1 + rng.gauss(0, 1e-14), ""))
            if isinstance(node, Binary | Call)
            else node
        )

    errors = [evaluate(transform(tree, shaken), values) - evaluate(tree, values) for _ in range(8)]
    return max(np.abs(errors).max(), 1e-300)


def exact_slopes(tree):
    """The derivative by each name at POINT, from a central difference of SymPy's values at 60 digits."""
    point, step = {name: sympy.Float(value, 60) for name, value in POINT.items()}, sympy.Float(1e-20, 60)

    def moved(name, by):
        return to_sympy(tree, point | {name: point[name] + by}).evalf(60)

    return [round(float((moved(name, step) - moved(name, -step)) / (2 * step)), 30) for name in names(tree)]


def expressions(count):
    """Texts whose every part is finite and moderate at POINT, and which rounding cannot tip over an edge."""
    rng, found = random.Random(20261225), {}
    while len(found) < count:
        text = _text(rng, 4)
        try:
            tree = parse_expression(text, POINT)
        except ValueError:
            continue
        parts = np.abs([evaluate(node, POINT) for node in walk(tree)])
        if names(tree) and ((parts > 1e-6) & (parts < 1e6)).all() and rounding_error(tree, POINT) < 1e-9:
            found[text] = tree
    return found


def records(texts, per_record=50):
    """The expressions as equations `y = ...` in records R0, R1 and so on, for the fixture `write_sheet`."""
    symbols = "\n".join(f'"{name}" = {{ unit = "1", meaning = "any" }}' for name in ["y", *POINT])
    files = {}
    for start in range(0, len(texts), per_record):
        equations = json.dumps([f"y = {text}" for text in texts[start : start + per_record]])
        head = f'id = "R{start // per_record}"\ntitle = "Random"\nequations = {equations}'
        files[f"formulas/r{start}.toml"] = f"{head}\n[symbols]\n{symbols}\n"
    return files
