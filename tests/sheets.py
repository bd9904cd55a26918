"""Small sheets for tests, and ways to verify them in this process."""

import textwrap

from formulasheet.loading.sheet import load_sheet
from formulasheet.verification.run import Options, verify

OHM = """\
id = "E1"
title = "Ohm's law"
equations = ["V = I * R"]

[symbols]
V = { unit = "V", meaning = "voltage" }
I = { unit = "A", meaning = "current", example = 2, range = [0.1, 5] }
R = { unit = "ohm", meaning = "resistance", example = 3, range = [1, 100] }
"""


def check(body, title="A check", kind="reference"):
    return f'\n[[checks]]\ntitle = "{title}"\nkind = "{kind}"\n{textwrap.dedent(body).strip()}\n'


def record(equations, *checks, id="X1", top="", **symbols):
    """A record. Each symbol is its unit, or its unit and further keys, as in 'm; range = [1, 2]'."""
    equations = [equations] if isinstance(equations, str) else equations
    lines = [f'id = "{id}"', 'title = "A formula"', f"equations = {equations!r}", top, "[symbols]"]
    for name, text in symbols.items():
        unit, *more = text.split("; ")
        lines.append(
            f'{name} = {{ unit = "{unit}", meaning = "{name}"{"".join(f", {key}" for key in more)} }}'
        )
    return "\n".join(lines) + "\n" + "".join(checks)


def results_of(root, **options):
    return {result.id: result for result in verify(load_sheet(root), Options(**options)).formulas}


def result_of(root, **options):
    (result,) = results_of(root, **options).values()
    return result
