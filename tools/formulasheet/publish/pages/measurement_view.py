"""A measurement and its result, in the words of the formula's page and its report."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from formulasheet.judge.measured.mark import agreement, fitted_text, margin_text, unit_of_sides
from formulasheet.judge.measured.observations import Observations
from formulasheet.judge.results import Fitted, LawResult
from formulasheet.publish.figures.residuals import residual_figures
from formulasheet.publish.templating import phrase
from formulasheet.quantities.formatting import HTML, TEXT
from formulasheet.quantities.unit import Unit, parse_unit
from formulasheet.records.formula import Formula


@dataclass(frozen=True)
class MeasurementView:
    """What the templates show of a measurement, beyond what they show of any check."""

    formula: Formula
    rows: Observations

    def agreement(self, law: LawResult) -> Markup:
        subject = f"Equation ({law.link.equation})" if len(self.formula.equations) > 1 else "The equation"
        if len(self.formula.equations[(law.link.equation or 1) - 1].sides) > 2:
            subject += f", between sides {law.link.left + 1} and {law.link.right + 1},"
        return phrase([f"{subject} is ", *agreement(self.formula, law, TEXT)])

    def model_error(self, amount: float | None) -> str:
        """In the form in which the record declares it."""
        if amount is None:
            return "over 100 %"
        return margin_text(amount, self.rows.model_unit, TEXT) if amount else "none"

    def fitted(self, name: str, fitted: Fitted) -> Markup:
        return Markup(fitted_text(self.formula.symbols[name], fitted, HTML))

    def span(self, name: str, values: ArrayLike) -> str:
        return TEXT.span((float(np.min(values)), float(np.max(values))), self.formula.symbols[name].unit, 4)

    def uncertainty(self, name: str, u: ArrayLike) -> str:
        """One uncertainty, or the least and the greatest of several. That of a temperature is in K."""
        unit = self.formula.symbols[name].unit
        unit = parse_unit("K") if np.any(unit.offset) else unit
        return " to ".join(
            dict.fromkeys(TEXT.si_value(float(end), unit, 2) for end in (np.min(u), np.max(u)))
        )

    def unit_of_sides(self, law: LawResult) -> Unit:
        return unit_of_sides(self.formula, law)

    def residual_figures(self, law: LawResult) -> Markup:
        return residual_figures(self.formula, law)
