"""The evidence overview: for every formula, how finely and how widely it was tested, and on what."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from formulasheet.publish.page import Page
from formulasheet.publish.pages.check_view import KINDS, check_views
from formulasheet.publish.pages.modules import Module
from formulasheet.publish.templating import render
from formulasheet.records.formula import Sheet


def overview_page(sheet: Sheet, modules: Sequence[Module]) -> Page:
    results = [result for module in modules for _, result in module.formulas]
    body = render(
        "evidence.html",
        modules=modules,
        kinds=KINDS,
        statuses=Counter(result.status for result in results),
        results=results,
        views=partial(check_views, sheet),
    )
    return Page("evidence.md", "Evidence", body, searchable=False)
