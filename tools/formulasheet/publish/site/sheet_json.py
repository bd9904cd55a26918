"""The whole sheet as JSON, for other programs. Its numbers are in coherent SI."""

import json
from typing import Any

import numpy as np

from formulasheet.equations.conditions import Condition
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation
from formulasheet.interruption import give_way
from formulasheet.judge.results import FormulaResult
from formulasheet.markup.markdown import with_macros_written_out
from formulasheet.publish.pictures import figure_of
from formulasheet.quantities.arrays import for_json
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.meaning import units_of
from formulasheet.records.symbols import Symbol
from formulasheet.verification.results import Results

_OF_A_CHECK = {"title", "kind", "ran_on", "passed", "points"}
_OF_A_CHECK |= {"expected", "got", "relative_error", "tolerance", "absolute"}
_OF_PLANTED = {"total", "caught", "by_units", "survivors", "excused"}


def sheet_json(sheet: Sheet, results: Results) -> str:
    by_id = results.by_id()
    content = {
        "schema": 1,
        "title": sheet.title,
        "description": sheet.description,
        "seed": results.seed,
        "commit": results.commit,
        "commit_date": results.commit_date,
        "environment": results.environment,
        "modules": dict(sheet.modules),
        "formulas": [_formula(sheet, formula, by_id[id_]) for id_, formula in sheet.formulas.items()],
        "sources_note": sheet.sources_note,
        "sources": {key: source.model_dump(exclude_defaults=True) for key, source in sheet.sources.items()},
    }
    # With no '<' in it, the file is also safe to paste into a script element.
    return json.dumps(content, ensure_ascii=False).replace("<", "\\u003c") + "\n"


def _formula(sheet: Sheet, formula: Formula, result: FormulaResult) -> dict[str, Any]:
    give_way()
    figure = figure_of(sheet, formula)
    return {
        "id": formula.id,
        "title": formula.title,
        "module": formula.module,
        "page": f"formulas/{formula.id}.html",
        "status": result.status,
        "equations": [_equation(formula, number) for number in range(1, len(formula.equations) + 1)],
        **(
            {"shown": [{"latex": latex, "tested": False} for latex in formula.shown]} if formula.shown else {}
        ),
        **({"draft": True} if formula.is_draft else {}),
        "assumes": _condition(formula, formula.assumes),
        "notes": with_macros_written_out(formula.notes, sheet.macros),
        "keywords": formula.keywords,
        **({"figure": {"address": figure.address, "caption": figure.caption}} if figure else {}),
        "symbols": {name: _symbol(symbol) for name, symbol in formula.symbols.items()},
        "sources": [citation.model_dump() for citation in formula.sources],
        "checks": [check.model_dump(include=_OF_A_CHECK) for check in result.checks],
        "planted": result.planted.model_dump(include=_OF_PLANTED),
        **result.model_dump(include={"resolution", "tested", "tested_by_equation", "notices", "validated"}),
    }


def _equation(formula: Formula, number: int) -> dict[str, Any]:
    """It has `title`, `when` and `in_units` only if the record gives them."""
    units = {name: unit.text for name, unit in units_of(formula.equations[number - 1]).items()}
    claimed: dict[str, Any] = {
        "title": formula.captions[number - 1],
        "when": _condition(formula, formula.when(number)),
    }
    claimed |= {"in_units": units}
    return _written(formula, formula.equations[number - 1]) | {key: v for key, v in claimed.items() if v}


def _condition(formula: Formula, condition: Condition) -> list[dict[str, Any]]:
    return [_written(formula, chain) for chain in condition]


def _written(formula: Formula, chain: Equation) -> dict[str, Any]:
    return {"text": to_text(chain), "latex": formula.latex(chain)}


def _symbol(symbol: Symbol) -> dict[str, Any]:
    numbers = {"example_si": symbol.example, "range_si": symbol.range, "value_si": symbol.value}
    return {
        "meaning": symbol.meaning,
        "unit": symbol.unit.text,
        "latex": symbol.latex,
        "shape": symbol.shape,
        **({"signed": True} if symbol.signed else {}),
        **({"complex": True} if symbol.is_complex else {}),
        **({"codata": symbol.codata.name, "u_si": symbol.codata.u} if symbol.codata else {}),
        **({"of": symbol.of} if symbol.of else {}),
        **{key: for_json(np.asarray(value)) for key, value in numbers.items() if value is not None},
    }
