"""The two kinds of method. An experiment gives points of evidence, and a proof says what is known exactly."""

from __future__ import annotations

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from formulasheet.equations.parser import parse_expression
from formulasheet.equations.tree import Negative, Node, Number
from formulasheet.errors import Failure, Problem, SheetError
from formulasheet.evidence.means import PROOF
from formulasheet.points import Evidence, Provenance
from formulasheet.quantities.mixed import MixedUnit
from formulasheet.quantities.reading import read_quantity, scan_number
from formulasheet.quantities.unit import si_unit
from formulasheet.records.formula import Check, Formula, Method
from formulasheet.records.symbols import Declared, Symbol
from formulasheet.running.cache import Outputs
from formulasheet.running.landmarks import Landmarks
from formulasheet.running.pool import Workers

if TYPE_CHECKING:
    from formulasheet.judge.known import Known
    from formulasheet.judge.trial import Trial

#: Call it to get the evidence. It waits if a worker is still busy with it.
Pending = Callable[[], Evidence | Failure]


@dataclass(frozen=True)
class Laboratory:
    """What the experiments of one run share."""

    root: Path
    seed: int
    outputs: Outputs
    workers: Workers


@dataclass(frozen=True)
class Request:
    """What an experiment is told of the formula whose ID is `owner`. `timeout` is for each point."""

    owner: str
    symbols: Mapping[str, Symbol]
    landmarks: Landmarks
    timeout: float


class Experiment(Method):
    """A method that gives values of the symbols. It is never shown the equation."""

    @abstractmethod
    def start(self, laboratory: Laboratory, request: Request) -> Pending:
        """Begin to gather evidence."""

    def objections(self, formula: Formula, check: Check, evidence: Evidence) -> Iterable[Problem]:
        """Why evidence that has passed is not independent. Each continues the check's title, and withholds the mark."""
        return ()


class Proof(Method):
    """A method that says what some symbols are, in SymPy. Only a worker imports SymPy and calls these."""

    @abstractmethod
    def known(self, formula: Formula, check: Check, premises: Sequence[Formula]) -> Known:
        """What holds in this case, or by these premises."""

    @property
    def stand_ins(self) -> Mapping[str, Node]:
        """What takes the place of each symbol of a premise that is not this formula's of the same name."""
        return {}

    def ran_on(self, provenance: Provenance | None) -> list[str]:
        return [PROOF]

    def prove(self, formula: Formula, check: Check, premises: Sequence[Formula]) -> Trial:
        from formulasheet.judge.proofs import prove

        return prove(formula, check, lambda stated: self.known(stated, check, premises))


def read_expression(given: str | float, symbols: Declared, name: str = "") -> Node:
    """What a proof sets a symbol to: an expression in the symbols, a quantity, a number in its unit, or infinity."""
    symbol = symbols.get(name)
    if symbol and symbol.shape:
        raise SheetError(
            f"a proof cannot handle vectors or matrices, and {name} is one", "Check it by values, with run"
        )
    if isinstance(given, str):
        if infinite := re.fullmatch(r"\s*([-+−]?)(inf|infinity|oo|∞)\s*", given):
            return Number(-math.inf if infinite[1] in ("-", "−") else math.inf, given)
        if expression := _as_expression(given, symbols):
            return expression
    unit = symbol.unit if symbol else None
    assert not isinstance(unit, MixedUnit)
    value = read_quantity(given, unit)
    return Number(value, repr(value), si_unit(unit.dimension) if unit else None)


def _as_expression(text: str, symbols: Declared) -> Node | None:
    """The text's tree; None if it is a number or a quantity, which needs converting to SI."""
    try:
        node = parse_expression(text, symbols)
    except SheetError:
        number = scan_number(text)
        if number is None or number.rest.startswith(("-", "+", "*", "/", "^")):
            raise
        return None
    unsigned = node.operand if isinstance(node, Negative) else node
    return None if isinstance(unsigned, Number) else node
