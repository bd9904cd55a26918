// The values of the two sides of each inequality that was judged.
"use strict";

(() => {
  const { compared, entrywise, evaluate, significant } = formulasheetMath;
  const { element, fromSI, withMinus, withUnit } = formulasheetForm;
  const [BRIEF_DIGITS, FULL_DIGITS, ALL_DIGITS] = [4, 10, 17];
  const PLAIN = { label: "", scale: 1, offset: 0 };

  const listed = (item) => (Array.isArray(item) ? `[${item.map(listed).join(", ")}]` : item);

  // Both sides with at least so many digits, and with more if two that differ would look alike.
  function texts(sides, unit, isEven, digits) {
    const written = (x) => withMinus(significant(fromSI(x, unit), digits));
    const [left, right] = sides.map((side) => withUnit(listed(entrywise(written, side)), unit));
    return left === right && !isEven && digits < ALL_DIGITS ? texts(sides, unit, isEven, digits + 1) : [left, right];
  }

  formulasheetForm.Sides = class {
    // The container has a list for each of the `bounds`, with its sides typeset.
    constructor(container, bounds, fields) {
      this.lists = new Map(bounds.map((bound, index) => [bound, container.children[index]]));
      this.fields = fields;
    }

    clear() {
      for (const list of this.lists.values()) list.hidden = true;
    }

    unitOf(bound) {
      const field = this.fields.get(bound.symbol);
      if (bound.unit === null) return PLAIN; // Entries in mixed units are shown in SI.
      return field && !field.entryUnits && !field.parameters ? field.unit : bound.unit;
    }

    // It gives what to put beside the verdict: how the sides compare, of the first inequality that fails, or of the only one.
    show(trials) {
      const judged = trials.flatMap(({ option, values }) => option.bounds.map((bound) => this.showBound(bound, values)));
      const telling = judged.length === 1 ? judged[0] : judged.find(({ holds }) => !holds);
      return telling?.brief ? [" ", element("span", "calculator-comparison", telling.brief)] : [];
    }

    showBound(bound, values) {
      const [list, unit] = [this.lists.get(bound), this.unitOf(bound)];
      const { gaps, isEven, holds } = compared(bound, values);
      const sides = bound.sides.map((side) => entrywise((z) => z.re ?? z, evaluate(side, values)));
      for (const [place, text] of texts(sides, unit, isEven, FULL_DIGITS).entries()) {
        list.querySelectorAll("dd")[place].textContent = `= ${text}`;
      }
      list.hidden = false;
      if (sides.some(Array.isArray)) return { holds };
      return { holds, brief: texts(sides, unit, isEven, BRIEF_DIGITS).join(isEven ? " = " : gaps[0] < 0 ? " < " : " > ") };
    }
  };
})();
