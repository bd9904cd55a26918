"""Records for the tests of a page's calculator, and its form as they drive it."""

import json

import pytest

from browser_values import as_array
from formulasheet.calculate.calculator import Calculator
from regime_records import record_of

PASTE = """(input, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def record(*equations, assumes=(), **symbols):
    """Each symbol is given by its unit, followed by any other keys."""
    tables = {name: f"unit = {keys}" for name, keys in symbols.items()}
    return record_of(*equations, assumes=assumes, **tables)


AGREEMENT = record(
    "abs(x - y) <= 2 * sqrt(u_x^2 + u_y^2)",
    x='"1", example = 5.842, signed = true',
    y='"1", example = 5.821, signed = true',
    u_x='"1", example = 0.019',
    u_y='"1", example = 0.01',
).replace("the u_", "standard uncertainty of ")


def part(page, name, symbol=None):
    row = f'[data-symbol="{symbol}"] ' if symbol else ""
    return page.locator(f'.calculator {row}[data-part="{name}"]')


class Form:
    def __init__(self, page, formula):
        self.page, self.python = page, Calculator(formula)

    def part(self, name, symbol=None):
        return part(self.page, name, symbol)

    def entry(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def entries(self, symbol):
        return (
            self.part("grid", symbol).locator("input").evaluate_all("(all) => all.map((each) => each.value)")
        )

    def answer(self, key="value"):
        found = self.part("answer").get_attribute(f"data-{key}")
        return None if found is None else as_array(json.loads(found))

    def text(self):
        return self.page.locator(".calculator form").inner_text()

    def agrees(self, target, **inputs):
        """Both methods aim at 1e-11, and a slope by differences is good to 1e-7."""
        result = self.python.solve(target, inputs, draws=0)
        assert self.answer() == pytest.approx(result.value, rel=1e-10, abs=0)
        assert self.answer("u") == pytest.approx(result.u, rel=1e-7, abs=0)
