// One symbol's row of the form. Text reaches the page only as text.
//
// A row's value has a `source`. The page may convert or replace an example or an earlier result.
// It never changes what is typed, and a ± is always typed.
"use strict";

globalThis.formulasheetForm = (() => {
  const { complexPlusMinus, isInside, magnitude, multiply, numbersIn, plusMinus, readComplex, readNumber, significant, withNumbers } =
    formulasheetMath;
  const FILLED_DIGITS = 10;
  const NEGATIVE = "An uncertainty cannot be negative.";
  const SOURCES = { example: "example", result: "result", typed: "typed" };

  const part = (parent, name) => parent.querySelector(`[data-part="${name}"]`);
  const withUnit = (text, unit) => `${text} ${unit.label}`.trim();
  const withMinus = (text) => text.replaceAll("-", "−");
  const eachPart = (z, convert) => withNumbers(z, numbersIn(z).map(convert));
  const fromSI = (z, unit) => eachPart(z, (x) => (x - unit.offset) / unit.scale);
  const toSI = (z, unit) => eachPart(z, (x) => x * unit.scale + unit.offset);
  const stepFromSI = (z, unit) => eachPart(z, (x) => x / unit.scale);

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  function offer(select, choices, wanted) {
    select.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
    if (choices.some(([value]) => value === wanted)) select.value = wanted;
  }

  function offerUnits(select, units, wanted) {
    offer(select, units.map(({ text, label }) => [text, label || "no unit"]), wanted);
    select.disabled = units.length < 2;
    select.classList.toggle("calculator-unitless", units.length < 2 && !units[0]?.label);
  }

  // A real or a complex number, as it could be typed.
  function written(z) {
    if (typeof z === "number") return significant(z, FILLED_DIGITS);
    return `${written(z.re)}${z.im < 0 ? "-" : "+"}${written(Math.abs(z.im))}j`;
  }

  // An SI value with its uncertainty, as a number in this unit.
  function measured(value, u, unit) {
    const write = typeof value === "number" ? plusMinus : complexPlusMinus;
    return withMinus(write(fromSI(value, unit), stepFromSI(u, unit)));
  }

  // The row of a scalar. The other `kinds` build on it.
  class Field {
    constructor(row, symbol) {
      Object.assign(this, symbol);
      this.row = row;
      [this.value, this.u, this.select, this.note] = ["value", "u", "unit", "note"].map((name) => part(row, name));
      this.offersU = !this.u.hidden;
      row.addEventListener("input", ({ target }) => target !== this.select && target !== this.u && (this.source = SOURCES.typed));
      this.select.addEventListener("change", () => this.chooseUnit(this.select.value));
    }

    get source() {
      return this.row.dataset.source;
    }

    set source(source) {
      this.row.dataset.source = source;
    }

    // The row's unit, unless the symbol is being solved for and its result has another.
    get unit() {
      return this.resultUnit ?? this.rowUnit;
    }

    // What the row shows, as the address holds it.
    get text() {
      return this.value.value;
    }

    set text(text) {
      this.value.value = text;
    }

    get isBlank() {
      return !this.text.trim();
    }

    get holdsTyped() {
      return (this.source === SOURCES.typed && !this.isBlank) || this.u.value !== "";
    }

    // A ± that is out of sight is kept, but not read.
    get uText() {
      return this.u.hidden ? "" : this.u.value;
    }

    showU(isOfUse) {
      this.u.hidden = part(this.row, "plus-minus").hidden = !(isOfUse && this.offersU);
    }

    // Back to the example, in the unit that its author typed.
    reset() {
      this.rowUnit = this.unitNamed(this.exampleUnit);
      this.resultUnit = undefined;
      this.unknownUnit = "";
      this.u.value = "";
      offerUnits(this.select, this.units, this.rowUnit.text);
      this.fill(this.example, SOURCES.example);
    }

    // `exact` keeps the SI value, so that converting to and fro loses no digit.
    fill(value, source) {
      this.exact = value;
      this.source = source;
      this.write(value);
    }

    write(value) {
      this.text = value === null ? "" : written(fromSI(value, this.rowUnit));
    }

    // Take a result as the value, unless one is typed. An example that it only repeats stays an example.
    takeResult(value) {
      if (this.source === SOURCES.typed && !this.isBlank) return;
      const [text, source] = [this.text, this.source];
      this.fill(value, SOURCES.result);
      if (this.text === text) this.source = source;
    }

    // One that only an address may name joins the list.
    unitNamed(text) {
      const isNamed = (unit) => unit.text === text;
      if (!this.units.some(isNamed)) this.units.push(...this.unlistedUnits.filter(isNamed));
      return this.units.find(isNamed);
    }

    // What is typed is meant in the unit that the reader then chooses. Any other value is converted.
    chooseUnit(text) {
      const before = this.rowUnit;
      this.rowUnit = this.unitNamed(text);
      this.unknownUnit = "";
      if (this.select.length < this.units.length) offerUnits(this.select, this.units);
      this.select.value = text;
      if (this.source !== SOURCES.typed && before !== this.rowUnit) this.convertFrom(before);
    }

    // The row follows its result to another unit, unless that would give a typed number another meaning.
    chooseResultUnit(text) {
      if (!this.holdsTyped) this.chooseUnit(text);
      this.resultUnit = text === this.rowUnit.text ? undefined : this.unitNamed(text);
    }

    askForUnit() {
      this.unknownUnit = "The link's unit is not offered here. Choose one.";
      this.source = SOURCES.typed;
      this.select.selectedIndex = -1;
      this.select.disabled = false;
      this.select.classList.remove("calculator-unitless");
    }

    convertFrom(unit) {
      this.text = this.converted(this.text, this.exact, unit);
    }

    // One number's text in the row's unit. `exact` serves in its place if the text was written from that.
    converted(text, exact, unit) {
      const number = this.numberIn(text);
      if (typeof number === "string") return text;
      const isExact = (exact ?? null) !== null && written(fromSI(exact, unit)) === text;
      return written(fromSI(isExact ? exact : toSI(number, unit), this.rowUnit));
    }

    numberIn(text) {
      return this.isComplex ? readComplex(text) : readNumber(text);
    }

    // The `value` in SI and its `u`, which has the same form; or a `problem` and the `input` that has it.
    read() {
      if (this.unknownUnit) return { problem: this.unknownUnit, input: this.select };
      return this.readEntry(this.unit, [this.value, this.text], [this.u, this.uText]);
    }

    // Each text comes with the input that holds it. A real ± is that of each part that is typed: 5 ± 1 stays on the real axis.
    readEntry(unit, [input, text], [uInput, uText]) {
      const number = this.numberIn(text);
      if (typeof number === "string") return { problem: number, input };
      if (this.integer && !Number.isInteger(number)) return { problem: "Enter a whole number.", input };
      const value = toSI(number, unit);
      if (this.isUncertainty && number < 0) return { problem: NEGATIVE, input };
      const bare = uText.trim().replace(/^(±|\+\/?-)/, "");
      const relative = bare.endsWith("%") && unit.label !== "%";
      const hasParts = this.isComplex && /[ij]/.test(bare);
      let u = hasParts ? readComplex(bare) : bare ? readNumber(bare.replace(/%$/, "")) : 0;
      if (typeof u === "string") return { problem: u, input: uInput };
      if (numbersIn(u).some((x) => x < 0)) return { problem: NEGATIVE, input: uInput };
      if (relative && unit.offset) return { problem: "Give the uncertainty in degrees.", input: uInput };
      u = relative ? (magnitude(value) * u) / 100 : multiply(u, unit.scale);
      if (!this.isComplex || hasParts) return { value, u };
      return { value, u: { re: u, im: /[ij∠]/.test(text) ? u : 0 } };
    }

    // Read the row, and say beside it what is wrong.
    check() {
      const reading = this.read();
      const outside = reading.problem ? "" : this.outside(reading.value);
      this.tell(reading.problem ?? (outside && `Outside ${outside}.`), reading.input);
      return reading;
    }

    tell(text, faulty) {
      for (const input of this.row.querySelectorAll("input, select")) input.setAttribute("aria-invalid", input === faulty);
      this.note.textContent = text;
      this.note.classList.remove("calculator-aside");
    }

    // A span is that of each entry, and of each part of a complex number. A function has no one value to leave it.
    leaves(span, value) {
      return typeof value !== "function" && !numbersIn(value).every((x) => isInside(x, span));
    }

    outside(value) {
      return this.range && this.leaves(this.range, value) ? `the stated range, ${this.showSpan(this.range, 6)}` : "";
    }

    showSpan(ends, digits) {
      const [low, high] = ends.map((end) => withMinus(significant(fromSI(end, this.unit), digits)));
      return withUnit(low === high ? low : `${low} to ${high}`, this.unit);
    }

    // A value and its uncertainty as plain numbers in the chosen unit.
    inUnit(value, u = multiply(0, value)) {
      return { value: fromSI(value, this.unit), u: stepFromSI(u, this.unit) };
    }

    show(value, u = multiply(0, value)) {
      const text = measured(value, u, this.unit);
      return withUnit(this.isComplex && this.unit.label ? `(${text})` : text, this.unit);
    }

    // What stands for a result in the answer.
    display(value, u) {
      return this.show(value, u);
    }

    typeset() {
      return element("span", "", ...part(this.row, "typeset").cloneNode(true).childNodes);
    }
  }

  return {
    ...{ Field, SOURCES, kinds: { scalar: Field } },
    ...{ element, offer, offerUnits, part },
    ...{ fromSI, measured, stepFromSI, withMinus, withUnit, written },
  };
})();
