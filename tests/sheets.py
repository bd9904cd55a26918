"""Small sheets for tests, and ways to write, copy and verify them in this process."""

import shutil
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
#: Evidence that earns it the mark.
OHM_ROWS = "rows = [{ V = 6, I = 2, R = 3 }, { V = 20, I = 0.25, R = 80 }, { V = 45, I = 5, R = 9 }]"


def check(body, title="A check", kind="reference"):
    return f'\n[[checks]]\ntitle = "{title}"\nkind = "{kind}"\n{textwrap.dedent(body).strip()}\n'


def _entry(equation):
    """An entry of `equations`: a text, or a table for a dict."""
    if isinstance(equation, str):
        return repr(equation)
    return "{ " + ", ".join(f"{key} = {value!r}" for key, value in equation.items()) + " }"


def record(equations, *checks, id="X1", top="", **symbols):
    """A record. Each symbol is its unit, or its unit and further keys, as in 'm; range = [1, 2]'."""
    equations = [equations] if isinstance(equations, str) else equations
    listed = ", ".join(map(_entry, equations))
    lines = [f'id = "{id}"', 'title = "A formula"', f"equations = [{listed}]", top, "[symbols]"]
    for name, text in symbols.items():
        unit, *more = text.split("; ")
        lines.append(
            f'{name} = {{ unit = "{unit}", meaning = "{name}"{"".join(f", {key}" for key in more)} }}'
        )
    return "\n".join(lines) + "\n" + "".join(checks)


def write_files(root, files):
    """Write {path: text or bytes} under a folder, and return the folder. Texts are dedented."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
    return root


def contents(root):
    """The bytes of every file under a folder, by its path from there."""
    files = (path for path in root.rglob("*") if path.is_file())
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def copy_records_and_checks(sheet, root):
    """Copy a sheet's formulas/ and checks/ into a folder, and return the folder."""
    for folder in ("formulas", "checks"):
        shutil.copytree(sheet / folder, root / folder, dirs_exist_ok=True)
    return root


def copy_stored_sheet(stored, root):
    """Make a sheet of one that is stored under tests/. As formulas/, its records/ would be collected as tests."""
    shutil.copytree(stored, root)
    (root / "records").rename(root / "formulas")
    return root


def edit(file, old, new):
    """Replace a text that the file must hold, and return the file's new bytes."""
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")
    return file.read_bytes()


def results_of(root, **options):
    return {result.id: result for result in verify(load_sheet(root), Options(**options)).formulas}


def result_of(root, **options):
    (result,) = results_of(root, **options).values()
    return result


def rows(function, *points, tolerance=1e-9, gives="y"):
    """A check whose rows have the function's value at each point."""
    listed = ({**point, gives: function(**point)} for point in points)
    cells = ("{ " + ", ".join(f"{name} = {value!r}" for name, value in row.items()) + " }" for row in listed)
    return check(f"rows = [{', '.join(cells)}]\ntolerance = {tolerance}")


def along_x(*values):
    return [{"x": value} for value in values]


def measurement(columns, keys=""):
    """A measurement whose rows stand in the record. `columns` has each symbol's numbers or texts."""
    cells = [
        [f"{name} = {value if isinstance(value, str) else float(value)!r}" for value in values]
        for name, values in columns.items()
    ]
    listed = "".join(f"  {{ {', '.join(row)} }},\n" for row in zip(*cells, strict=True))
    return check(f'rows = [\n{listed}]\nwhy = "A reason."\n{keys}', "Measured", "measurement")
