// The calculator's form: what is solved for, and what follows each thing that the reader does.
"use strict";

(() => {
  const HOLDS = "?"; // In place of a symbol to solve for: whether the inequality holds.
  const { Answer, address, clipboard, keepInView, kinds, offer, offerUnits, part } = formulasheetForm;

  class Calculator {
    constructor(root) {
      this.data = JSON.parse(root.dataset.calculator);
      this.form = root.querySelector("form");
      const rows = root.querySelectorAll("[data-symbol]");
      this.fields = new Map();
      for (const [index, symbol] of this.data.symbols.entries()) {
        this.fields.set(symbol.name, new kinds[symbol.kind](rows[index], symbol, this.fields));
      }
      [this.target, this.way, this.answerUnit] = ["target", "way", "answer-unit"].map((name) => part(root, name));
      this.answer = new Answer(this.form, this.data, this.fields);
      this.keepInView = keepInView(this.form);
      this.listen();
      this.form.hidden = false;
      this.restore(location.search);
    }

    listen() {
      this.target.addEventListener("change", () => this.changeTarget());
      this.way.addEventListener("change", () => this.choose(this.target.value, this.way.value));
      this.answerUnit.addEventListener("change", () => this.solved.chooseResultUnit(this.answerUnit.value));
      // For a select, wait for "change": its "input" comes earlier, before its own listener has applied the choice.
      this.form.addEventListener("input", ({ target }) => target.tagName === "INPUT" && this.changed());
      this.form.addEventListener("change", ({ target }) => target.tagName === "SELECT" && this.changed());
      this.form.addEventListener("relaid", () => this.changed());
      this.form.addEventListener("submit", (event) => event.preventDefault());
      this.form.addEventListener("copy", clipboard.copyWithHyphens);
      part(this.form, "reset").addEventListener("click", () => {
        this.restore("");
        address.show("");
      });
      part(this.form, "share").addEventListener("click", () => {
        const status = this.form.querySelector('[role="status"]');
        clipboard.copy(this.remember(), status, () => "Copy the link from the address bar.");
      });
      // Back and Forward between places on this page keep the form, so the address has to follow it.
      addEventListener("popstate", () => address.show(this.query));
    }

    changed() {
      this.update();
      this.remember();
    }

    remember() {
      this.query = address.stateOf(this.fields, this.chosen);
      return address.show(this.query);
    }

    update() {
      this.answer.update(this.chosen);
      // A browser that returns to a page which it kept may put each input back to its default.
      for (const input of this.form.querySelectorAll("input")) {
        if (input.defaultValue !== input.value) input.defaultValue = input.value;
      }
      this.keepInView();
    }

    // The last result becomes an input, so that solving for another symbol starts from numbers that agree.
    changeTarget() {
      if (this.solved) this.solved.resultUnit = undefined;
      if (this.answer.found !== undefined) this.solved.takeResult(this.answer.found);
      this.choose(this.target.value, this.lastWays.get(this.target.value) ?? this.way.value);
    }

    choose(target, key) {
      const targets = new Set(this.data.ways.map((way) => way.target));
      const label = (name) => (name === HOLDS ? "whether it holds" : `${name}: ${this.fields.get(name).meaning}`);
      offer(this.target, [...targets].map((name) => [name, label(name)]), target);
      const ways = this.data.ways.filter((way) => way.target === this.target.value);
      offer(this.way, ways.map((way) => [way.key, way.label]), key);
      this.way.parentElement.hidden = ways.length < 2;
      this.chosen = ways[this.way.selectedIndex];
      this.lastWays.set(this.chosen.target, this.chosen.key);
      this.solved = this.fields.get(this.chosen.target);
      for (const field of this.fields.values()) {
        field.row.hidden = !this.chosen.inputs.includes(field.name);
        field.showU(this.chosen.target !== HOLDS);
      }
      this.offerResultUnits();
    }

    offerResultUnits() {
      offerUnits(this.answerUnit, this.solved?.units ?? [], this.solved?.unit.text);
      this.answerUnit.hidden = this.answerUnit.disabled;
    }

    // `query` is what the address is to say for as long as the form stays as it is.
    restore(query) {
      const state = new URLSearchParams(query);
      this.query = query;
      this.lastWays = new Map(); // For each target, the way by which it was last solved.
      for (const field of this.fields.values()) address.restoreRow(field, state);
      this.choose(state.get("for"), state.get("from"));
      if (this.solved) this.solved.resultUnit = this.solved.unitNamed(state.get("in"));
      this.offerResultUnits();
      this.update();
    }
  }

  function start() {
    for (const root of document.querySelectorAll("[data-calculator]")) new Calculator(root);
    document.querySelectorAll(".export").forEach(clipboard.startExport);
  }

  // The scripts that a formula's own page defers have run by then.
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
