import json

import pytest

import formulasheet


@pytest.fixture
def formula(write_sheet):
    """Load a record X1 with these equations. Each symbol is its unit, or the rest of its inline table."""

    def make(*equations, **symbols):
        tables = {name: text if "=" in text else f'unit = "{text}"' for name, text in symbols.items()}
        lines = [f'"{name}" = {{ meaning = "the {name}", {table} }}' for name, table in tables.items()]
        head = f'id = "X1"\ntitle = "A test"\nequations = {json.dumps(equations)}\n[symbols]\n'
        return formulasheet.load(write_sheet({"formulas/x.toml": head + "\n".join(lines)}))["X1"]

    return make


@pytest.fixture(scope="session")
def sheet(frozen_sheet):
    return formulasheet.load(frozen_sheet)
