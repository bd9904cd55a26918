"""A page's calculator keeps what the reader typed, and its address always says what the form shows."""

import random

import pytest

from calculator_forms import AGREEMENT, PASTE, record

PERIOD = record(
    "T = 2 * pi * sqrt(I / k)",
    "f = 1 / T",
    T='"s", example = 0.8169',
    I='"kg m^2", example = "58.208 kg cm^2"',
    k='"N m/rad", example = 0.344331',
    f='"Hz"',
)
SPRINGS = record(
    "F = K @ d",
    "W = dot(F, d) / 2",
    F='"N", shape = ["n"]',
    K='"N/mm", shape = ["n", "n"], example = [[2, -1], [-1, 2]]',
    d='"m", shape = ["n"], example = ["1 mm", "3 mm"]',
    W='"J"',
)
HEATING = record(
    "T = T_0 + R * abs(V)^2 / re(Z)",
    T='"degC"',
    T_0='"degC", example = 20',
    R='"K/W", example = 3',
    V='"V", complex = true, example = "400+300j mV"',
    Z='"ohm", complex = true, example = "2 kohm ∠ 30 deg"',
)

# All that the form holds, in view or not, and what it answers.
SNAPSHOT = """() => {
  const part = (name, parent = document) => parent.querySelector(`[data-part="${name}"]`);
  const rows = [...document.querySelectorAll("[data-symbol]")].map((row) => [row.dataset.symbol, {
    texts: Object.fromEntries([...row.querySelectorAll("input")].map((input) =>
      [input.dataset.part ?? input.getAttribute("aria-label"), input.value])),
    unit: part("unit", row).value,
    units: [...part("unit", row).options].map(({ value }) => value),
    source: row.dataset.source,
    isShown: !row.hidden,
    offersU: !part("u", row).hidden,
  }]);
  const choices = ["target", "way", "answer-unit"].map((name) =>
    [name, { value: part(name).value, offered: [...part(name).options].map(({ value }) => value) }]);
  return {
    rows: Object.fromEntries(rows),
    choices: Object.fromEntries(choices),
    answer: { ...part("answer").dataset },
    text: document.querySelector("form").innerText,
  };
}"""

# Playwright's own actions wait for a still frame each time, which a walk of hundreds cannot afford.
SET = """([symbol, name, value]) => {
  const parent = symbol ? document.querySelector(`[data-symbol="${symbol}"]`) : document;
  const control = parent.querySelector(`[data-part="${name}"], input[aria-label="${name}"]`);
  control.value = value;
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}"""
GO = """(step) => new Promise((done) => {
  addEventListener("popstate", () => done(), { once: true });
  if (step) history.go(step);
  else location.hash = `${location.hash}a`;
})"""


class Walk:
    """A reader who does one thing after another at random, and remembers what they typed, and in which unit."""

    def __init__(self, page, seed):
        self.page, self.rng, self.depth = page, random.Random(seed), 0
        self.typed, self.units = {}, {}
        self.now = page.evaluate(SNAPSHOT)

    def step(self):
        actions = [self.type, self.type, self.choose, self.choose, self.unit, self.resize, self.travel]
        self.rng.choice(actions)()
        self.now = self.page.evaluate(SNAPSHOT)

    def any_row(self):
        return self.rng.choice([(name, row) for name, row in self.now["rows"].items() if row["isShown"]])

    def type(self):
        symbol, row = self.any_row()
        name = self.rng.choice([name for name in row["texts"] if name != "u" or row["offersU"]])
        text = self.rng.choice(["0.01", "1 %"] if name == "u" else ["1.50", "2,5", "3e0", "7", "12", "oops"])
        self.page.evaluate(SET, [symbol, name, text])
        self.typed[symbol, name], self.units[symbol] = text, row["unit"]

    def choose(self):
        name = self.rng.choice(["target", "target", "way", "answer-unit"])
        if offered := self.now["choices"][name]["offered"]:
            self.page.evaluate(SET, [None, name, self.rng.choice(offered)])

    def unit(self):
        symbol, row = self.any_row()
        unit = self.rng.choice(row["units"])
        self.page.evaluate(SET, [symbol, "unit", unit])
        if symbol in self.units:
            self.units[symbol] = unit

    def resize(self):
        if buttons := self.page.locator("[data-symbol]:not([hidden]) [data-size]").all():
            self.rng.choice(buttons).dispatch_event("click")

    def travel(self):
        step = self.rng.choice([0, -1]) if self.depth else 0
        self.page.evaluate(GO, step)
        self.depth += step or 1


@pytest.mark.parametrize(
    "text", [PERIOD, AGREEMENT, SPRINGS, HEATING], ids=["scalars", "bound", "grids", "complex"]
)
def test_on_a_random_walk_what_is_typed_stays_and_the_address_gives_the_same_form(form_of, text):
    page = form_of(text).page
    walk = Walk(page, seed=3)
    for count in range(1, 73):
        walk.step()
        rows = walk.now["rows"]
        # An entry that was removed is out of the form, and is held to its text again when it returns.
        shown = {
            (symbol, name): rows[symbol]["texts"].get(name, typed)
            for (symbol, name), typed in walk.typed.items()
        }
        assert shown == walk.typed, count
        assert {symbol: rows[symbol]["unit"] for symbol in walk.units} == walk.units, count
        if count % 8 == 0:
            page.reload()
            assert page.evaluate(SNAPSHOT) == walk.now, page.url
    assert walk.typed


def test_solving_for_another_symbol_and_back_leaves_the_verdict_alone(form_of):
    form = form_of(AGREEMENT)
    form.part("value", "x").fill("5.9")
    for typed in (None, "0.020"):
        if typed:
            form.part("value", "u_x").fill(typed)
        before = form.page.evaluate(SNAPSHOT)
        for target in ("u_x", "x", "?"):
            form.part("target").select_option(target)
        assert form.page.evaluate(SNAPSHOT) == before
        assert before["answer"]["holds"] == "false"


def test_a_result_fills_a_row_only_where_nothing_is_typed(form_of):
    form = form_of(PERIOD)
    form.part("value", "k").fill("0.5")
    form.part("u", "I").fill("0.2")
    period = form.answer()
    form.part("target").select_option("k")
    assert float(form.part("value", "T").input_value()) == pytest.approx(period)
    assert form.page.locator('[data-symbol="T"]').get_attribute("data-source") == "result"
    form.part("value", "T").fill("2")
    form.part("answer-unit").select_option("mN m/rad")
    form.part("target").select_option("I")
    assert [form.part(name, "k").input_value() for name in ("value", "unit")] == ["0.5", "N m/rad"]
    inertia = form.answer()
    form.part("target").select_option("T")
    assert float(form.part("value", "I").input_value()) == pytest.approx(inertia)
    assert form.part("u", "I").input_value() == "0.2"


@pytest.mark.parametrize("before", ["nothing", "a reload", "a ±", "a ± and a reload"])
def test_an_example_converts_whatever_came_before(form_of, before):
    form = form_of(PERIOD)
    form.page.goto(f"{form.page.url}?for=f&from=2-T")
    form.part("unit", "T").select_option("min")
    if "±" in before:
        form.part("u", "T").fill("0.5")
    if "reload" in before:
        form.page.reload()
    form.part("unit", "T").select_option("ms")
    assert form.part("value", "T").input_value() == "816.9"
    assert form.part("u", "T").input_value() == ("0.5" if "±" in before else "")


def test_a_removed_entry_returns_and_a_resized_example_still_converts(form_of):
    form = form_of(SPRINGS)
    form.entry("K[2, 2]").fill("5 ± 1")
    form.page.get_by_role("button", name="Remove last entry of d").click()
    form.page.reload()
    form.part("unit", "d").select_option("cm")
    form.page.get_by_role("button", name="Add entry to d").click()
    assert (form.entries("K"), form.entries("d")) == (["2", "-1", "-1", "5 ± 1"], ["0.1", "0.3"])


def test_a_refused_list_gives_no_number_after_a_reload_either(form_of):
    form = form_of(SPRINGS)
    form.entry("K[2, 2]").fill("5")
    form.entry("K[1, 1]").evaluate(PASTE, "1 2 3\n4 5 6")
    form.page.reload()
    assert form.answer() is None and form.entries("K") == ["2", "-1", "-1", "5"]


def test_back_from_a_place_on_the_page_keeps_the_form_and_mends_the_address(form_of):
    form = form_of(PERIOD)
    form.part("value", "k").fill("0.2")
    form.page.evaluate(GO, 0)
    form.part("value", "k").fill("0.4")
    form.page.evaluate(GO, -1)
    assert form.part("value", "k").input_value() == "0.4"
    assert "v.k=0.4&" in form.page.url and "#" not in form.page.url


def test_back_from_another_page_finds_the_form_as_it_was_left(form_of):
    form = form_of(SPRINGS)
    form.entry("d[1]").fill("2")
    form.part("u", "K").fill("0.1")
    form.part("unit", "K").select_option("N/m")
    left = form.page.evaluate(SNAPSHOT)
    # A browser that has kept the page in memory resets its inputs, as they have autocomplete="off".
    form.page.evaluate(
        "document.querySelectorAll('input').forEach((each) => (each.value = each.defaultValue))"
    )
    assert form.page.evaluate(SNAPSHOT) == left
    form.page.goto("about:blank")
    form.page.go_back()
    assert form.page.evaluate(SNAPSHOT) == left


def test_an_address_that_the_browser_refuses_is_tried_again(form_of):
    form = form_of(PERIOD)
    form.page.evaluate(
        "void (history.replaceState = () => { delete history.replaceState; throw new Error(); })"
    )
    form.part("value", "k").fill("0.4")
    form.page.wait_for_function("location.search.includes('v.k=0.4')")
    assert "v.k=0.4&" in form.page.evaluate("location.search")


@pytest.mark.parametrize(
    ("query", "volts"),
    [
        ("v.I=2&v.R=3", 6),
        ("u.I=0.001&v.R=3", 0.06),
        ("for=V&from=1-R.I&unit.V=V&v.R=3&unit.R=kΩ&v.I=2&unit.I=µA", 0.006),
        ("for=V&unit.V=mV&v.R=3&unit.R=mΩ&v.I=2&unit.I=A", 6),
    ],
)
def test_in_an_address_a_unit_is_the_symbols_own_unless_it_is_named(form_of, query, volts):
    form = form_of(record("V = R * I", V='"V", example = "1 mV"', R='"Ω"', I='"A", example = "20 mA"'))
    form.page.goto(f"{form.page.url}?{query}")
    assert form.answer() == pytest.approx(volts)
    assert form.answer("u") == pytest.approx(0.003 if query.startswith("u.") else 0)
