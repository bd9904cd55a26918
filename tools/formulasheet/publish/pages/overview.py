"""The evidence overview: for every formula, how finely and how widely it was tested, and on what."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from formulasheet.evidence.means import MEANINGS, meaning_of
from formulasheet.judge.results import MARKS, CheckResult
from formulasheet.publish.page import Page
from formulasheet.publish.pages.check_view import KINDS, check_views
from formulasheet.publish.pages.modules import Module
from formulasheet.publish.templating import render
from formulasheet.records.formula import Sheet


def overview_page(sheet: Sheet, modules: Sequence[Module]) -> Page:
    results = [result for module in modules for _, result in module.formulas]
    checks = [check for result in results for check in result.checks]
    body = render(
        "evidence.html",
        modules=modules,
        kinds=KINDS,
        kind_counts=Counter(check.kind for check in checks),
        means=_means(checks),
        marks=MARKS,
        statuses=Counter(result.status for result in results),
        results=results,
        views=partial(check_views, sheet),
    )
    return Page("evidence.md", "Evidence", body, searchable=False)


def _means(checks: Sequence[CheckResult]) -> list[tuple[str, int, str]]:
    """What the checks ran on, each with its count and its meaning. Libraries come first, the most used at the top."""
    counts = Counter(means for check in checks for means in check.ran_on)
    libraries = [name for name, _ in counts.most_common() if name not in MEANINGS]
    others = [name for name in MEANINGS if name in counts]
    return [(name, counts[name], meaning_of(name)) for name in (*libraries, *others)]
