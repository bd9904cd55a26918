"""The formulas and their results by module, as the sheet and the evidence overview list them."""

from collections import defaultdict
from dataclasses import dataclass

from formulasheet.judge.results import FormulaResult
from formulasheet.records.formula import Formula, Sheet
from formulasheet.verification.addresses import module_anchor
from formulasheet.verification.results import Results


@dataclass(frozen=True)
class Module:
    anchor: str
    title: str
    formulas: list[tuple[Formula, FormulaResult]]


def modules_of(sheet: Sheet, results: Results) -> list[Module]:
    by_id = results.by_id()
    grouped = defaultdict(list)
    for formula in sheet.formulas.values():
        grouped[formula.module].append((formula, by_id[formula.id]))
    return [Module(module_anchor(name), sheet.modules[name], pairs) for name, pairs in grouped.items()]
