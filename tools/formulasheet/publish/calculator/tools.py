"""A page's calculator and its code to copy. They take half of the page's time, so they are cached."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from markupsafe import Markup

from formulasheet.calculate.tested import TestedSpans
from formulasheet.publish.calculator.exports import exports_html
from formulasheet.publish.calculator.form import calculator_html
from formulasheet.records.formula import Formula
from formulasheet.running.cache import Cache
from formulasheet.running.fingerprints import Environment, digest

CACHE_FOLDER = "build/cache/calculators"
ToolMaker: TypeAlias = Callable[[Formula, TestedSpans], tuple[Markup, Markup]]


def tools_of(formula: Formula, tested: TestedSpans) -> tuple[Markup, Markup]:
    return calculator_html(formula, tested), exports_html(formula, tested)


class CachedTools:
    """Called as `tools_of` is. That depends on its arguments and the installation alone."""

    def __init__(self, root: Path, read: bool = True) -> None:
        self.store = Cache(root / CACHE_FOLDER, read)
        self._installation = Environment().whole_digest()

    def __call__(self, formula: Formula, tested: TestedSpans) -> tuple[Markup, Markup]:
        key = digest(self._installation, formula.file, formula.as_typed, tested)
        if not (stored := self.store.get(key)):
            self.store.put(key, stored := json.dumps(tools_of(formula, tested)).encode())
        calculator, exports = map(Markup, json.loads(stored))
        return calculator, exports
