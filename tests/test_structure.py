"""Rules about the code itself, which keep each thing in one home."""

import ast
import importlib
import re
from collections import Counter
from pathlib import Path

import pytest

import formulasheet

ENGINE = Path(formulasheet.__file__).parent
MODULES = {
    path.relative_to(ENGINE).as_posix(): path.read_text(encoding="utf-8")
    for path in ENGINE.rglob("*.py")
    if not {"templates", "first-sheet"} & set(path.relative_to(ENGINE).parts)
}


def engine_imports(path):
    """What a file takes from the engine, as dotted names."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "formulasheet":
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("formulasheet."))
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "formulasheet":
            yield f"formulasheet.{node.attr}"


def test_our_sheets_use_only_public_names(repository):
    folders = [
        repository / "checks",
        repository / "site",
        repository / "examples",
        ENGINE / "authoring/templates",
    ]
    used = {name for folder in folders for path in folder.rglob("*.py") for name in engine_imports(path)}
    assert used and used <= {f"formulasheet.{name}" for name in formulasheet.__all__}


@pytest.mark.parametrize(
    "name",
    [
        "simulation.SimulationError",
        "simulation.Trace",
        "simulation.guarded",
        "simulation.simulate",
        "errors.Problem",
        "errors.SheetError",
        "errors.suggest",
        "files.read_text",
    ],
)
def test_the_paths_that_earlier_copies_of_the_first_sheet_import_stay(name):
    module, _, attribute = name.partition(".")
    assert getattr(importlib.import_module(f"formulasheet.{module}"), attribute) is getattr(
        formulasheet, attribute
    )


def test_no_two_types_share_a_name():
    def type_names(source):
        for node in ast.parse(source).body:
            if isinstance(node, ast.ClassDef):
                yield node.name
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
                if re.fullmatch(r"_?[A-Z]+[a-z]\w*", getattr(target, "id", "")):
                    yield target.id

    counts = Counter(name.lstrip("_") for source in MODULES.values() for name in type_names(source))
    assert not [name for name, count in counts.items() if count > 1]


def test_only_the_table_of_roles_knows_the_first_sheets_ids():
    knowing = [file for file, source in MODULES.items() if re.search(r"""["']F\d+\.\d\d["']""", source)]
    assert knowing == ["pendulum/formulas.py"]


def test_bytes_are_decoded_in_one_place():
    assert [file for file, source in MODULES.items() if "chardet" in source] == ["files.py"]
