"""The cells of a budget, for the terminal and for a notebook."""

import math

from formulasheet.calculate.complex_parts import unpacked
from formulasheet.calculate.result import Result, Term
from formulasheet.quantities.formatting import PLAIN, Notation, to_decimals, to_place_of
from formulasheet.quantities.unit import declared_unit

SHOWN_TERMS = 30


def budget_rows(result: Result, notation: Notation) -> list[list[str]]:
    """The header, and a row for each term. Unless the result is one real number, they only describe the inputs."""
    terms, rest = result.budget[:SHOWN_TERMS], result.budget[SHOWN_TERMS:]
    rows = [["input", "value", "distribution"], *(_described(term, notation) for term in terms)]
    if rest:
        rows.append([f"{len(rest):,} more", "", ""])
    if unpacked(result.value).ndim:
        return rows
    figures = [["sensitivity", "contribution", "share"]]
    for term in terms:
        size = abs(float(term.contribution))
        contribution = notation.quantity(to_place_of(size, size), declared_unit(result.unit))
        figures.append([notation.value(term.sensitivity, 4), contribution, _share([term], notation)])
    if rest:
        figures.append(["", "", _share(list(rest), notation)])
    return [row + more for row, more in zip(rows, figures, strict=True)]


def _described(term: Term, notation: Notation) -> list[str]:
    dof = f", {PLAIN.value(term.dof, 3)} dof" if math.isfinite(term.dof) else ""
    value = notation.measurement(term.value, term.u, declared_unit(term.unit))
    return [term.symbol, value, term.distribution + dof]


def _share(terms: list[Term], notation: Notation) -> str:
    return notation.percent(to_decimals(100 * sum(float(term.share) for term in terms), 1))
