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
        return self._amount(self.result.allowed) if self._is_amount else share(self.result.allowed_relative)

    @property
    def span(self) -> Markup | None:
        """From the least to the most at any point of the same two sides; None where those read alike."""
        if not (allowances := self.result.allowances):
            return None
        # Where both sides are 0 at some point, a share means nothing.
        is_share = not self._is_amount and None not in allowances.relative
        ends = allowances.relative if is_share else allowances.amounts
        least, most = (share(end) if is_share else self._amount(end) for end in ends)
        if None in ends or least == most:
            return None
        return Markup("from {} to {}{}").format(least, most, " of the larger side" if is_share else "")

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

    def _amount(self, allowed: float | None) -> Markup:
        if self.result.compares == "rate":
            return "±" + share(allowed)
        return "±" + number(allowed, 2, self.result.link.unit if self.result.link else "")
