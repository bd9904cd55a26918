"""Whether a consequence stays within what its premise claims: the premise's ranges, its `when` and its `assumes`."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from formulasheet.equations.conditions import Condition, condition_text, names_in, satisfied
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Link, Name, Node, names
from formulasheet.errors import Problem
from formulasheet.judge.probes import COUNT, Probes, claimed_span
from formulasheet.quantities.arrays import is_inside
from formulasheet.quantities.formatting import PLAIN
from formulasheet.records.formula import Check, Formula

_NARROW = "Narrow this record's claim with range or when"


class Reach:
    """The values that a consequence gives its premise's symbols, at the probes of the equations that it derives."""

    def __init__(
        self, formula: Formula, check: Check, premise: Formula, substitute: Mapping[str, Node]
    ) -> None:
        self.formula, self.premise = formula, premise
        shared = {name: Name(name) for name in premise.symbols if name in formula.symbols}
        meanings = {name: node for name, node in {**shared, **substitute}.items() if name in premise.symbols}
        self.meanings = {
            n: node for n, node in meanings.items() if formula.shapes.keys().isdisjoint(names(node))
        }
        everywhere = Probes(formula)
        self.probes = [everywhere.of_equation(number) for number in formula.equations_for(check)]
        self.values = {
            name: np.concatenate([probes.evaluate(node)[:, 0] for probes in self.probes])
            for name, node in self.meanings.items()
        }

    @property
    def equations(self) -> list[int]:
        """The numbers of the premise's equations to use. Of several regimes, that is the one that fits best."""
        numbers = range(1, len(self.premise.equations) + 1)
        shares = {number: self._holds(self.premise.when(number)).mean() for number in numbers}
        usable = [number for number in numbers if shares[number] == 1]
        partly = [number for number in numbers if self.premise.when(number)]
        best = max(partly, key=shares.__getitem__, default=None)
        if best is None or best in usable:
            return usable
        given = {name for number in usable for name in names(self.premise.equations[number - 1])}
        adds_a_symbol = not given.issuperset(names(self.premise.equations[best - 1]))
        return sorted([*usable, best]) if adds_a_symbol else usable

    def objections(self, links: Sequence[Link]) -> Iterator[Problem]:
        """One for each way in which the consequence goes further than these links of the premise."""
        premise = self.premise
        for condition in (premise.assumes, *map(premise.when, self.equations)):
            if not self._holds(condition).all():
                cause = f"uses {premise.id}, which is claimed only where {condition_text(condition)}"
                yield Problem(cause, "State that here too, with when or assumes")
        rough = {name for link in links if link.relation == "~=" for name in names(link)}
        for name in dict.fromkeys(name for link in links for name in names(link)):
            symbol = premise.symbols[name]
            # An exact law is held only to the ranges that this record states.
            if symbol.range and name in self.values and (name in rough or self.is_stated(name)):
                values = self.values[name]
                if not is_inside(values[~np.isnan(values)], symbol.range).all():
                    low, high = (PLAIN.si_value(end, symbol.unit, 4) for end in symbol.range)
                    here = to_text(self.meanings[name])
                    cause = (
                        f"uses {premise.id}, whose {name} runs from {low} to {high}; here {here} goes further"
                    )
                    yield Problem(cause, f"{_NARROW}, or widen that of {premise.id}")

    def is_stated(self, name: str) -> bool:
        """Whether this record bounds every symbol in what stands for the premise's."""
        own = (each for each in names(self.meanings[name]) if each not in self.formula.constants)
        spans = (claimed_span(self.formula, each, probes.condition) for each in own for probes in self.probes)
        return all(np.isfinite(span).all() for span in spans)

    def _holds(self, condition: Condition) -> NDArray[np.bool_]:
        """Where a condition of the premise is known to hold. One about a symbol that is eliminated never is."""
        values = {**self.values, **self.premise.constants}
        count, needed = COUNT * len(self.probes), set(names_in(condition))
        if not needed <= values.keys() - self.premise.shapes.keys():
            return np.zeros(count, bool)
        return np.broadcast_to(satisfied(condition, values, {}, slack=1e-13), count)
