"""Which inputs are the same quantity: each input's sources, and the correlations that a caller states."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from formulasheet.calculate.batches import at_entry
from formulasheet.calculate.given import Input
from formulasheet.calculate.inputs import entry_named
from formulasheet.errors import SheetError
from formulasheet.quantities.mixed import units_in
from formulasheet.records.formula import Formula
from formulasheet.uncertainty.correlations import Correlations, group_inputs
from formulasheet.uncertainty.lineage import Lineage
from formulasheet.uncertainty.sources import ErrorSource, SourceEntry, Stated, entry_name


@dataclass(frozen=True)
class Traced:
    """Where the uncertainty of one call's inputs comes from.

    The caller's `correlations` are by the names of inputs or entries. `stated` has the same by error source.
    """

    lineages: Mapping[str, Lineage]
    correlations: Correlations
    stated: Stated


def trace(formula: Formula, inputs: Mapping[str, Input], correlations: Correlations | None = None) -> Traced:
    """Follow the inputs back to their sources, and refuse correlations that cannot be used."""
    named, entries = _by_entry(formula, inputs, correlations or {})
    correlated = {name for name, _ in entries.values()}
    uncertain = {name: each for name, each in inputs.items() if each.is_uncertain}
    uses = Counter(part.token for each in uncertain.values() for part in each.pieces if not part.origin)
    lineages = {}
    for name, each in uncertain.items():
        whole = _as_a_source(formula, name, each) if name in correlated else None
        dimensions = tuple(unit.dimension for unit in units_in(formula.symbols[name].unit))
        lineages[name] = whole or _lineage(each, name, (), dimensions, uses)
    places = {label: _source_entry(lineages[name], label, entry) for label, (name, entry) in entries.items()}
    stated = {frozenset(places[label] for label in pair): r for pair, r in named.items()}
    if same := [pair for pair in named if places[pair[0]] == places[pair[1]]]:
        raise SheetError(f"{' and '.join(same[0])} are one quantity", "Leave out their correlation")
    return Traced(lineages, named, stated)


def _by_entry(
    formula: Formula, inputs: Mapping[str, Input], correlations: Correlations
) -> tuple[Correlations, dict[str, tuple[str, tuple[int, ...]]]]:
    """The correlations with each name as it is printed, and the symbol and the entry that each name means."""
    entries: dict[str, tuple[str, tuple[int, ...]]] = {}

    def printed(text: str) -> str:
        name, entry, label = entry_named(formula, inputs, text)
        if name in inputs:
            entries[label] = name, entry
        return label

    named: dict[Any, float] = {}
    for pair, coefficient in correlations.items():
        key = tuple(map(printed, pair)) if isinstance(pair, tuple) else pair
        if key in named:
            raise SheetError(f"the correlation of {' and '.join(key)} is given twice", "Give it once")
        named[key] = coefficient
    group_inputs(list(dict.fromkeys([*inputs, *entries])), named)  # Refuses unusable correlations.
    for label, (name, entry) in entries.items():
        if not at_entry(inputs[name].u, entry).any():
            raise SheetError(f"a correlation names {label}, which has no uncertainty", "Give it one")
    return named, entries


def _lineage(
    given: Input, name: str, entry: tuple[int, ...], dimension: Hashable, uses: Mapping[Hashable, int]
) -> Lineage:
    if given.origin and given.origin.lineage:
        return given.origin.lineage
    if given.rows:
        rows = [
            _lineage(row, name, (*entry, index), dimension, uses) if row.is_uncertain else None
            for index, row in enumerate(given.rows)
        ]
        return Lineage.of_rows(given.value, rows)
    label = entry_name(name, entry)
    numbers = (given.value.shape, given.value.tobytes(), given.u.tobytes(), given.distribution, given.dof)
    key: Hashable = given.token
    if given.token is None:
        key = (label, numbers, dimension)
    elif uses[given.token] > 1:
        # One distribution may describe several inputs of a call, which are independent.
        key = (label, given.token)
    source = ErrorSource(
        key, label, given.u > 0, given.distribution, given.dof, (numbers, dimension), given.token
    )
    return Lineage.of(source, given.value, given.u)


def _as_a_source(formula: Formula, name: str, given: Input) -> Lineage | None:
    """For an input with a stated correlation: one new source, if its entries are not simply entries of sources."""
    rank = formula.ranks.get(name, 0) + given.form.axes
    earlier = [part.origin.lineage for part in given.pieces if part.origin and part.origin.lineage]
    if rank and earlier:
        cause = f"a correlation names an entry of {name}, which holds a result"
        raise SheetError(cause, "A result keeps its own correlations: state them for its inputs")
    if not earlier and not (given.rows and given.value.ndim > rank):
        return None
    hidden = frozenset(hid for each in earlier for source in each.linear for hid in (source, *source.hidden))
    key = given.origin.lineage if given.origin else object()
    source = ErrorSource(key, name, given.u > 0, given.distribution, given.dof, hidden=hidden)
    return Lineage.of(source, given.value, given.u)


def _source_entry(lineage: Lineage, label: str, entry: tuple[int, ...]) -> SourceEntry:
    while lineage.source is None:  # It was given as a list, so look in the entry's row.
        row = lineage.rows[entry[0]]
        assert row is not None
        lineage, entry = row, entry[1:]
    sizes = lineage.shape[len(lineage.shape) - len(entry) :]
    place = int(np.ravel_multi_index(entry, sizes)) if entry else 0
    return SourceEntry(lineage.source, place, math.prod(sizes), label)
