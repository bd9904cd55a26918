"""The calculator's scripts. Every page loads the core and the form, and a formula's page adds those that it needs."""

import json
from collections.abc import Collection
from pathlib import Path

from formulasheet.equations.printers.browser import browser_functions

_FOLDER = Path(__file__).with_name("scripts")
_SOLVING = ("rounding", "scanning", "roots", "solving", "regimes", "regions")
_CORE = ("evaluation", "elementary", *_SOLVING, "numbers", "fields")
_FORM = ("sides", "answer", "address", "sticky", "clipboard", "form")
_OF_SCALARS = ("complex", "elliptic", "gamma", "lambert", "normal", "bessel", "student")
#: Each of the other scripts, after those on which it builds.
_NEEDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["arrays", "complex", "elliptic", "gamma", "lambert", "lists", "normal"], ()),
    **dict.fromkeys(["quadrature", "series"], ()),
    "bessel": ("gamma",),
    "student": ("gamma", "normal"),
    "matrices": ("arrays",),
    "grids": ("arrays", "lists"),
    "expressions": ("arrays", *_OF_SCALARS),
}


def script_files() -> dict[str, str]:
    """The text of each script, by its path in the site, in the order in which they can be loaded."""
    rows = ",\n".join(f"  {json.dumps(row)}" for row in browser_functions().items())
    table = f"for (const row of [\n{rows}\n]) formulasheetMath.functions.set(...row);\n"
    core = "\n".join([*map(_text, _CORE), table])
    return {
        "assets/calculator-math.js": core,
        **{_path(name): _text(name) for name in _NEEDS},
        "assets/calculator.js": "\n".join(map(_text, _FORM)),
    }


def script_paths(wanted: Collection[str]) -> list[str]:
    """Those of the wanted scripts that are not in the core, and all on which they build."""
    needed = set(wanted)
    for name in reversed(_NEEDS):
        if name in needed:
            needed.update(_NEEDS[name])
    return [_path(name) for name in _NEEDS if name in needed]


def _path(name: str) -> str:
    return f"assets/calculator/{name}.js"


def _text(name: str) -> str:
    return (_FOLDER / f"{name}.js").read_text(encoding="utf-8")
