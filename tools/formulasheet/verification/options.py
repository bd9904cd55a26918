"""What a run is asked to do, and the formulas that this selects."""

from __future__ import annotations

import graphlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli

from formulasheet.errors import SheetError, suggest
from formulasheet.evidence.function import read_settings
from formulasheet.records.formula import Check, Formula, Sheet
from formulasheet.verification.results import DEFAULT_SEED


@dataclass(frozen=True)
class Options:
    """What to verify, and how. By default that is every formula, with a worker for each core.

    `settings` holds what was typed after --set.
    """

    ids: tuple[str, ...] = ()
    seed: int = DEFAULT_SEED
    jobs: int | None = None
    cache: bool = True
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        """Whether the run speaks for the sheet as it stands, and so may be published."""
        return not self.ids and not self.settings


def select(sheet: Sheet, options: Options) -> list[Formula]:
    """The formulas to verify, in the sheet's order, each after its premises, with the settings applied."""
    wanted = {sheet[id_].id for id_ in options.ids} or set(sheet.formulas)
    ordered: dict[str, Formula] = {}
    for id_ in sheet.formulas:
        if id_ in wanted:
            ordered |= {needed: sheet[needed] for needed in _with_premises(sheet, id_)}
    methods = [check.method for formula in ordered.values() for check in formula.checks]
    known = {name for method in methods for name in method.settings}
    if unknown := [name for name in options.settings if name not in known]:
        otherwise = (
            f"The settings are {', '.join(sorted(known))}" if known else "These formulas have no settings"
        )
        raise SheetError(
            f"--set {unknown[0]}: no check has this setting", suggest(unknown[0], known, otherwise)
        )
    if not options.settings:
        return list(ordered.values())
    return [
        replace(f, checks=tuple(_overridden(f, c, options.settings) for c in f.checks))
        for f in ordered.values()
    ]


def _with_premises(sheet: Sheet, id_: str) -> list[str]:
    graph, waiting = {}, [id_]
    while waiting:
        current = waiting.pop()
        if current not in graph:
            graph[current] = sheet[current].premises
            waiting += graph[current]
    return list(graphlib.TopologicalSorter(graph).static_order())


def _overridden(formula: Formula, check: Check, typed: Mapping[str, str]) -> Check:
    usual = check.method.settings
    changed = {
        name: text if name in formula.symbols else _like(usual[name], name, text)
        for name, text in typed.items()
        if name in usual
    }
    if not changed:
        return check
    return replace(check, method=check.method.with_settings(read_settings(changed, formula.symbols)))


def _like(usual: Any, name: str, text: str) -> Any:
    """The typed value, of the same kind as the record's. A file is found from where the user stands."""
    if isinstance(usual, str):
        path = Path(text).expanduser() if text.startswith("~/") else Path(text)
        return str(path.resolve()) if text and path.exists() else text
    try:
        value = tomli.loads(f"value = {text.lower() if isinstance(usual, bool) else text}")["value"]
    except tomli.TOMLDecodeError:
        value = None
    if type(value) is type(usual) or {type(value), type(usual)} == {int, float}:
        return value
    raise SheetError(
        f"--set {name}: '{text}' is not of the kind of the record's {usual!r}", "Write it as TOML would"
    )
