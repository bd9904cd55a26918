"""A check and its result, in the words of the formula's page and its report."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from formulasheet.equations import tree
from formulasheet.equations.printers.text import to_text
from formulasheet.evidence.means import library_name, meaning_of
from formulasheet.evidence.measurement import MeasuredRows
from formulasheet.evidence.methods import Proof
from formulasheet.judge.results import CheckResult, FormulaResult, LinkResult, Series
from formulasheet.publish.figures.evidence import parts_shown, series_figures
from formulasheet.publish.mathml import mathml
from formulasheet.publish.pages.allowance_view import AllowanceView
from formulasheet.publish.pages.measurement_view import MeasurementView
from formulasheet.publish.templating import number, quantity, render, template_of
from formulasheet.quantities.arrays import Span, Value, for_json, from_json
from formulasheet.quantities.mixed import MixedUnit
from formulasheet.records.formula import Check, Formula, Sheet
from formulasheet.records.meaning import units_of
from formulasheet.records.models import Kind

KINDS: dict[Kind, str] = {
    "simulation": "values taken from a numerical simulation",
    "monte-carlo": "statistics of random trials",
    "reference": "a published value or an independent library",
    "derivation": "worked out independently of the equation",
    "consistency": "one method held against itself, which catches no planted error and never earns the mark",
    "measurement": "readings of a real thing, with their uncertainties, which earn the second mark and not the ✓",
}
_PYTHON, _AS_SPANS = PythonLexer(), HtmlFormatter(nowrap=True)


@dataclass(frozen=True)
class CheckView:
    """What the templates show of one check."""

    sheet: Sheet
    formula: Formula
    check: Check
    result: CheckResult

    #: How many rows or chosen points a report lists.
    MOST_LISTED = 12

    @property
    def is_proof(self) -> bool:
        return isinstance(self.check.method, Proof)

    @property
    def is_unproved(self) -> bool:
        """Whether it is a proof that found nothing wrong, and could not be completed either."""
        return self.is_proof and self.result.passed and not self.result.proved

    @property
    def has_conditions(self) -> bool:
        """Whether an equation that it is about has a `when`."""
        return any(map(self.formula.when, self.formula.equations_for(self.check)))

    @property
    def has_mixed_units(self) -> bool:
        return any(isinstance(symbol.unit, MixedUnit) for symbol in self.formula.symbols.values())

    @property
    def is_approximated(self) -> bool:
        """Whether an equation that it is about holds an integral or an endless sum."""
        nodes = (node for each in self.formula.equations_for(self.check).values() for node in tree.walk(each))
        return any(isinstance(node, tree.Integral) or node == tree.INFINITY for node in nodes)

    @property
    def measured(self) -> MeasurementView:
        assert isinstance(self.check.method, MeasuredRows)
        return MeasurementView(self.formula, self.check.method.observations)

    @property
    def configuration(self) -> Markup:
        method = self.check.method
        return render(template_of(method.configuration), method=method, view=self)

    @property
    def procedure(self) -> Markup:
        method = self.check.method
        return render(template_of(method.procedure), method=method, view=self)

    @property
    def ran_on(self) -> dict[str, str]:
        """What gave the evidence, each with its meaning."""
        return {means: meaning_of(means) for means in self.result.ran_on}

    @property
    def libraries(self) -> list[str]:
        """Those that it used, with their versions."""
        versions = self.result.provenance.libraries if self.result.provenance else {}
        return [f"{library_name(name)} {version}".strip() for name, version in versions.items()]

    @property
    def uses_run_seed(self) -> bool:
        """It may, for all that is known, if its function did not finish."""
        seen = self.result.provenance
        return bool(seen.seeded_points or seen.seeded_draws) if seen else not self.result.ran_on

    @property
    def under_test(self) -> list[LinkResult]:
        """The pairs of sides that it compared. A proof and a check that gave no evidence list none."""
        laws = self.result.measurement.laws if self.result.measurement else []
        links = [*(series.link for series in self.result.series), *(law.link for law in laws)]
        return sorted(dict.fromkeys(links), key=lambda link: (link.equation or 0, link.left, link.right))

    @property
    def equation_texts(self) -> dict[int, str]:
        """The equations that it is about, by their numbers."""
        return {number: to_text(each) for number, each in self.formula.equations_for(self.check).items()}

    @property
    def counts_in_units(self) -> bool:
        """Whether an equation that it is about is `in_units`."""
        return any(map(units_of, self.formula.equations_for(self.check).values()))

    @property
    def constants(self) -> dict[str, Value]:
        """The record's constants in the equations that it is about."""
        equations = self.formula.equations_for(self.check).values()
        named = {name for equation in equations for name in tree.names(equation)}
        return {name: value for name, value in self.formula.constants.items() if name in named}

    @property
    def allowance(self) -> AllowanceView:
        return AllowanceView(self.result)

    @property
    def kind_meaning(self) -> str:
        return KINDS[self.check.kind]

    @cached_property
    def listing(self) -> Markup:
        """The check's function, or else its table in the record."""
        python = self.check.method.python
        if python and python.code:
            return Markup(highlight(python.code, _PYTHON, _AS_SPANS).rstrip())
        return escape(self.formula.document.table_text("checks", self.check.number - 1))

    @cached_property
    def figures(self) -> list[tuple[Series, Markup]]:
        """The plots of each link, beginning with the one that uses most of its allowance."""
        worst_first = sorted(self.result.series, key=lambda series: series.link != self.result.link)
        return [
            (series, series_figures(self.formula, series, parts_shown(self.formula, series.link)))
            for series in worst_first
        ]

    @cached_property
    def covered(self) -> dict[str, Span]:
        """The least and greatest value of each scalar that varies among the plotted points."""
        found = defaultdict[str, list[float]](list)
        for series in self.result.series:
            for name, values in series.inputs.items():
                found[name] += [value for value in values if value is not None]
        return {name: (min(values), max(values)) for name, values in found.items() if values}

    def code(self, text: str) -> Markup:
        return Markup("<code>{}</code>").format(text)

    def formula_link(self, id_: str) -> Markup:
        """A link to a formula's page, or just its ID in a preview that lacks that page."""
        if id_ not in self.sheet.formulas:
            return escape(id_)
        return render("formula-link.html", formula=self.sheet.formulas[id_])

    def spans(self, spans: Mapping[str, Span]) -> Markup:
        return Markup("; ").join(
            Markup("{} from {} to {}").format(self.symbol(name), *(self.amount(name, end, 3) for end in ends))
            for name, ends in spans.items()
        )

    def symbol(self, name: str) -> Markup:
        symbol = self.formula.symbols.get(name)
        return mathml(symbol.latex) if symbol else self.code(name)

    def amount(self, name: str, value: Any, digits: int = 7) -> Markup:
        """An input's SI value in its symbol's unit. What is no number is shown as JSON."""
        symbol = self.formula.symbols.get(name)
        if symbol is None and type(value) in (int, float) and abs(value) < 1e15 and value % 1 == 0:
            return number(value, 15)  # A seed or a count needs all its digits.
        try:
            if not isinstance(value, str | bool | None):
                return quantity(from_json(for_json(value)), symbol.unit if symbol else None, digits)
        except (TypeError, ValueError, KeyError):
            pass
        return self.code(json.dumps(value, ensure_ascii=False, default=str))

    def point(self, values: Mapping[str, Any]) -> Markup:
        pair = Markup('<span class="fs-unbroken">{}\u00a0=</span> {}')
        pairs = (pair.format(self.symbol(name), self.amount(name, value)) for name, value in values.items())
        return Markup(", ").join(pairs)


def check_views(sheet: Sheet, formula: Formula, result: FormulaResult) -> list[CheckView]:
    """A formula whose units disagree may have no results for its checks."""
    return [CheckView(sheet, formula, *pair) for pair in zip(formula.checks, result.checks, strict=False)]
