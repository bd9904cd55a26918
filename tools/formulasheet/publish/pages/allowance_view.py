"""What a check allowed: at the point that its page shows, and at the others."""

from dataclasses import dataclass

from markupsafe import Markup

from formulasheet.judge.results import CheckResult
from formulasheet.publish.templating import number, share


@dataclass(frozen=True)
class AllowanceView:
    """The allowance of a check that compared values, as an amount or as a share of the larger side."""

    result: CheckResult

    @property
    def is_absolute(self) -> bool:
        """Whether it is better shown as an amount than as a share."""
        result = self.result
        if result.allowed is None:
            return False
        return result.allowed_relative is None or 0 < result.allowed <= result.absolute

    @property
    def here(self) -> Markup:
        if self.result.allowed is None:
            return share(self.result.tolerance)
        return self._written(self.result.allowed if self._is_amount else self.result.allowed_relative)

    @property
    def span(self) -> tuple[Markup, Markup] | None:
        """The least and the most at any point of the same two sides; None where they read alike."""
        if not (allowances := self.result.allowances):
            return None
        ends = allowances.amounts if self._is_amount else allowances.relative
        if None not in ends:
            least, most = map(self._written, ends)
        elif None not in allowances.amounts:  # Both sides are 0 at some point, where a share means nothing.
            least, most = map(self._amount, allowances.amounts)
        else:
            return None
        return None if least == most else (least, most)

    @property
    def has_standard_errors(self) -> bool:
        allowances = self.result.allowances
        return bool(allowances and allowances.has_standard_errors) and self.result.compares != "rate"

    @property
    def varies(self) -> bool:
        """Whether `here` could be mistaken for what another point, or another pair of sides, was allowed."""
        result = self.result
        if self.span or self.has_standard_errors:
            return result.points > 1 or len(result.series) > 1
        is_one_share = bool(result.tolerance) and not result.absolute and not self._is_amount
        return len(result.series) > 1 and not is_one_share

    @property
    def _is_amount(self) -> bool:
        return self.is_absolute or self.result.compares == "rate"

    def _written(self, allowed: float | None) -> Markup:
        return self._amount(allowed) if self._is_amount else share(allowed)

    def _amount(self, allowed: float | None) -> Markup:
        if self.result.compares == "rate":
            return "±" + share(allowed)
        return "±" + number(allowed, 2, self.result.link.unit if self.result.link else "")
