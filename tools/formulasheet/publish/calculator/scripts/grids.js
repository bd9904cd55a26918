// The row of a vector or a matrix: a grid with an input for each entry.
"use strict";

(() => {
  const { entriesOf, entrywise, multiply, parts, shapeOf } = formulasheetMath;
  const { Field, SOURCES, element, fromSI, kinds, measured, part, stepFromSI, withUnit, written } = formulasheetForm;
  const MOST_ENTRIES = 1000;
  const MOST_SPARE = 10 * MOST_ENTRIES;
  const USUAL_SIZE = 3; // Of a named size, where no example gives it.

  const filled = ([size, ...rest], at, place = []) =>
    Array.from({ length: size }, (_, index) => (rest.length ? filled(rest, at, [...place, index]) : at([...place, index])));
  const entryAt = (array, place) => place.reduce((found, index) => found?.[index], array);
  const mapped = (array, at) => filled(shapeOf(array), (place) => at(entryAt(array, place), place));
  const countOf = (sizes) => sizes.reduce((count, size) => count * size);
  const described = (sizes) => `${sizes.join(" × ")} ${countOf(sizes) === 1 ? "entry" : "entries"}`;

  function parsed(text) {
    try {
      return JSON.parse(text);
    } catch {
      return null;
    }
  }

  // Whether it has texts or numbers at this depth, in rows of one length.
  function isList(texts, depth) {
    const sizes = shapeOf(texts);
    const isEven = (list, axis) =>
      axis < depth
        ? Array.isArray(list) && list.length === sizes[axis] && list.every((each) => isEven(each, axis + 1))
        : typeof list === "string" || typeof list === "number";
    return isEven(texts, 0) && !sizes.includes(0);
  }

  function withRole(role, made) {
    made.setAttribute("role", role);
    return made;
  }

  kinds.grid = class extends Field {
    // `fields` has all those of the form, by name. Those that share a named size grow and shrink together.
    constructor(row, symbol, fields) {
      super(row, symbol);
      this.fields = fields;
      this.grid = part(row, "grid");
      this.grid.addEventListener("input", () => (this.unfitting = ""));
      this.grid.addEventListener("paste", (event) => this.paste(event));
      for (const button of row.querySelectorAll("[data-size]")) {
        button.addEventListener("click", () => this.resize(button.dataset.size, Number(button.dataset.by)));
      }
    }

    get sizes() {
      return shapeOf(this.inputs);
    }

    get text() {
      return this.unfitting ? "?" : JSON.stringify(entrywise((input) => input.value, this.inputs));
    }

    set text(text) {
      this.take(parsed(text), "The link's list");
    }

    get isBlank() {
      return entriesOf(this.entries).every((text) => !text.trim());
    }

    // The texts of all the entries. Those that were removed are `spare`, and return when the grid grows again.
    get entries() {
      const sizes = this.sizes.map((size, axis) => Math.max(size, shapeOf(this.spare)[axis] ?? 0));
      return filled(sizes, (place) => entryAt(this.inputs, place)?.value ?? entryAt(this.spare, place) ?? "");
    }

    // All the entries, for the address, if `text` leaves some out.
    get allText() {
      const hasSpare = entriesOf(mapped(this.entries, (text, place) => text !== "" && !entryAt(this.inputs, place))).includes(true);
      return hasSpare || this.unfitting ? JSON.stringify(this.entries) : null;
    }

    set allText(text) {
      const texts = parsed(text);
      if (!isList(texts, this.shape.length) || countOf(shapeOf(texts)) > MOST_SPARE) return;
      this.spare = mapped(texts, String);
      if (this.unfitting && !this.misfit(texts)) this.layOut(texts, this.unfitting);
    }

    // In a matrix of mixed units, a single row or a single column of units stands for all of them.
    unitAt(place) {
      return this.entryUnits ? place.reduce((found, index) => found[found.length > 1 ? index : 0], this.entryUnits) : this.unit;
    }

    nameOf(place) {
      return `${this.name}[${place.map((index) => index + 1).join(", ")}]`;
    }

    layOut(texts, unfitting = "") {
      const cells = [];
      this.inputs = mapped(texts, (text, place) => {
        const input = Object.assign(element("input"), { type: "text", value: text, autocapitalize: "off", spellcheck: false });
        const unit = this.entryUnits ? this.unitAt(place).label : "";
        input.setAttribute("aria-label", unit ? `${this.nameOf(place)} in ${unit}` : this.nameOf(place));
        input.setAttribute("aria-describedby", `${this.note.id} ${part(this.row, "hint").id}`);
        const caption = element("span", "", element("span", "", place.map((index) => index + 1).join(", ")), element("span", "", unit && `in ${unit}`));
        cells.push(element("label", "", caption, input));
        return input;
      });
      this.grid.replaceChildren(...cells);
      this.grid.style.setProperty("--columns", this.sizes.at(-1));
      this.unfitting = unfitting;
    }

    // Why these texts do not fit, if they do not.
    misfit(texts) {
      const sizes = shapeOf(texts);
      const wanted = this.shape.map((size) => (typeof size === "number" ? size : sizes[this.shape.indexOf(size)]));
      if (!isList(texts, this.shape.length) || String(sizes) !== String(wanted)) return `does not have ${this.shape.join(" × ")} entries.`;
      return countOf(sizes) > MOST_ENTRIES ? `has more than ${MOST_ENTRIES} entries. The command “formulasheet eval” takes more.` : "";
    }

    // Show these texts in place of all the entries, or note why they do not fit.
    take(texts, origin) {
      const misfit = this.misfit(texts);
      if (misfit) return void (this.unfitting = `${origin} ${misfit}`);
      this.layOut(texts);
      this.spare = [];
    }

    paste(event) {
      const text = event.clipboardData.getData("text");
      if (!parts.lists.isList(text)) return;
      event.preventDefault();
      const rows = parts.lists.rowsOf(text, this.shape.length === 2);
      const isLine = rows.length === 1 || rows.every((row) => row.length === 1);
      this.take(this.shape.length === 1 && isLine ? rows.flat() : rows, "The pasted list");
      entriesOf(this.inputs)[0].focus();
      this.source = SOURCES.typed;
      this.changed();
    }

    resize(name, by) {
      const length = this.sizes[this.shape.indexOf(name)] + by;
      const sizesOf = (field) => field.sizes.map((size, axis) => (field.shape[axis] === name ? length : size));
      const sharing = [...this.fields.values()].filter((field) => field.grid && field.shape.includes(name));
      if (length < 1 || sharing.some((field) => countOf(sizesOf(field)) > MOST_ENTRIES)) return;
      for (const field of sharing) {
        field.spare = field.entries;
        field.layOut(filled(sizesOf(field), (place) => entryAt(field.spare, place) ?? ""));
      }
      this.grid.scrollTo(this.grid.scrollWidth, this.grid.scrollHeight);
      this.changed();
    }

    changed() {
      this.row.dispatchEvent(new Event("relaid", { bubbles: true }));
    }

    write(value) {
      const usual = (size) => {
        const owner = [...this.fields.values()].find(({ example, shape }) => example && shape.includes(size));
        return typeof size === "number" ? size : owner ? shapeOf(owner.example)[owner.shape.indexOf(size)] : USUAL_SIZE;
      };
      if (value === null) this.layOut(filled(this.shape.map(usual), () => ""));
      else this.layOut(mapped(value, (entry, place) => written(fromSI(entry, this.entryUnits ? this.unitAt(place) : this.rowUnit))));
      this.spare = [];
    }

    convertFrom(unit) {
      this.spare = mapped(this.entries, (text, place) => this.converted(text, entryAt(this.exact, place), unit));
      mapped(this.inputs, (input, place) => (input.value = entryAt(this.spare, place)));
    }

    // An entry with no ± of its own takes the row's.
    read() {
      if (this.unknownUnit) return { problem: this.unknownUnit, input: this.select };
      if (this.unfitting) return { problem: this.unfitting, input: entriesOf(this.inputs)[0] };
      const readings = mapped(this.inputs, (input, place) => {
        const [, text, own] = /^(.*?)(?:(?:±|\+\/?-)(.*))?$/s.exec(input.value);
        const reading = /\d\s+\d/.test(input.value)
          ? { problem: "Enter one number, with no space in it.", input }
          : this.readEntry(this.unitAt(place), [input, text], own === undefined ? [this.u, this.uText] : [input, own]);
        return reading.input === input ? { problem: `${this.nameOf(place)}: ${reading.problem}`, input } : reading;
      });
      const faulty = entriesOf(readings).find(({ problem }) => problem);
      return faulty ?? { value: mapped(readings, ({ value }) => value), u: mapped(readings, ({ u }) => u) };
    }

    inUnit(value, u = multiply(0, value)) {
      const converted = (array, convert) => mapped(array, (entry, place) => convert(entry, this.unitAt(place)));
      return { value: converted(value, fromSI), u: converted(u, stepFromSI) };
    }

    // One unit follows the whole, and mixed units follow their entries. An exact zero, as in a pose's last row, needs none.
    texts(value, u = multiply(0, value)) {
      return mapped(value, (entry, place) => {
        const text = measured(entry, entryAt(u, place), this.unitAt(place));
        const isBare = !this.entryUnits || (text === "0" && !this.unitAt(place).offset);
        return isBare ? text : withUnit(this.isComplex ? `(${text})` : text, this.unitAt(place));
      });
    }

    show(value, u) {
      const listed = (item) => (Array.isArray(item) ? `[${item.map(listed).join(", ")}]` : item);
      return withUnit(listed(this.texts(value, u)), this.unit);
    }

    display(value, u) {
      const cellsOf = (row) => entriesOf(row).map((text) => withRole("cell", element("span", "", text)));
      const rows = this.texts(value, u).map((row) => withRole("row", element("span", "", ...cellsOf(row))));
      const table = withRole("table", element("span", "calculator-array", ...rows));
      table.setAttribute("aria-label", `${this.name}, ${described(shapeOf(value))}`);
      const scroller = element("span", "fs-scroll calculator-scroller", table);
      return element("span", "calculator-arrayed", scroller, ` ${this.unit.label}`);
    }
  };
})();
