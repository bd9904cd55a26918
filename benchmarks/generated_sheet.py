"""Sheets of any number of distinct formulas, each checked against a table. They are made up, for timing only."""

from __future__ import annotations

import math
import random
import re
from collections.abc import Callable
from pathlib import Path

#: Equations with a coefficient to fill in, and the same in Python for the rows.
FORMS: tuple[tuple[str, Callable[[float, float, float, float], float]], ...] = (
    ("{c} * v * t", lambda c, v, a, t: c * v * t),
    ("v * t + {c} * a * t^2", lambda c, v, a, t: v * t + c * a * t**2),
    ("{c} * v^2 / a", lambda c, v, a, t: c * v**2 / a),
    ("t * sqrt(v^2 + {c} * (a * t)^2)", lambda c, v, a, t: t * math.sqrt(v**2 + c * (a * t) ** 2)),
    ("v * t * exp(-a * t / ({c} * v))", lambda c, v, a, t: v * t * math.exp(-a * t / (c * v))),
)

RECORD = """\
id = "G{number}"
title = "Generated formula {number}"
equations = ["x = {side}"]
notes = 'A made-up distance, with the coefficient ${c}$.'
sources = [{{ key = "generated", status = "derived" }}]

[symbols]
x = {{ unit = "m", meaning = "distance" }}
v = {{ unit = "m/s", meaning = "speed", example = 3, range = [2, 9] }}
a = {{ unit = "m/s^2", meaning = "acceleration", example = 2, range = [1, 4] }}
t = {{ unit = "s", meaning = "time", example = 1.5, range = [0.5, 3] }}

[[checks]]
title = "A table"
kind = "reference"
rows = [{rows}]
tolerance = 1e-9
why = "The rows have twelve digits."
"""


def write_sheet(root: Path, count: int) -> Path:
    rng = random.Random(count)
    for number in range(count):
        (side, function), c = FORMS[number % len(FORMS)], _coefficient(number)
        points = [_point(rng) for _ in range(5)]
        rows = ", ".join(
            f"{{ v = {v}, a = {a}, t = {t}, x = {function(c, v, a, t):.12g} }}" for v, a, t in points
        )
        file = root / f"formulas/module-{number // 25}/{number}.toml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(RECORD.format(number=number, side=side.format(c=c), c=c, rows=rows), encoding="utf-8")
    (root / "formulas/sources.toml").write_text(
        '[generated]\ntitle = "Made up for timing"\n', encoding="utf-8"
    )
    return root


def write_table_sheet(root: Path, row_count: int) -> Path:
    """Two formulas: G0, whose rows are in a file, and G1."""
    write_sheet(root, 2)
    rng, (_, function), c = random.Random(row_count), FORMS[0], _coefficient(0)
    points = (_point(rng) for _ in range(row_count))
    lines = (f"{v},{a},{t},{function(c, v, a, t):.12g}\n" for v, a, t in points)
    (root / "formulas/module-0/table.csv").write_text("v,a,t,x\n" + "".join(lines), encoding="utf-8")
    record = root / "formulas/module-0/0.toml"
    text = re.sub(r"(?m)^rows = .*", 'rows = "table.csv"', record.read_text(encoding="utf-8"))
    record.write_text(text, encoding="utf-8")
    return root


def _coefficient(number: int) -> float:
    return 2 + (number + 1) / 1024


def _point(rng: random.Random) -> tuple[float, float, float]:
    return rng.uniform(2, 9), rng.uniform(1, 4), rng.uniform(0.5, 3)
