// Calculating what the form asks, and showing the result with its remarks and its budget. Text reaches the page only as text.
"use strict";

(() => {
  const SHOWN_ROOTS = 6;
  const [COARSE, COARSE_FOR_U] = [1e-6, 0.05]; // Warn if a method's error passes this share of the value, or of its u.
  const CURVATURE = 0.1; // Warn if the result strays from first order by more than this share of twice its u.

  const { Refusal, contribution, explained, methodErrors, significant, withLimitedWork } = formulasheetMath;
  const { add, isDefined, largest, multiply, numbersIn, oneByOne, shapeOf, subtract, withNumbers } = formulasheetMath;
  const { Sides, element, part, withMinus, withUnit } = formulasheetForm;
  const [regimes, regions] = [formulasheetRegimes, formulasheetRegions];
  const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
  const claim = ({ name, text }) => `${name} is claimed only where ${text}`;

  const hasUncertainty = (readings) => [...readings.values()].some(({ u }) => largest(u));

  const asData = (value) => (typeof value === "number" ? value : JSON.stringify(value));
  // Entry by entry, and part by part of a complex number.
  function inQuadrature(shifts, like) {
    const sum = (sizes, shift) => numbersIn(shift).map((x, place) => Math.hypot(sizes[place], x));
    return withNumbers(like, shifts.reduce(sum, numbersIn(like).fill(0)));
  }

  // An exact value is rounded, in its unit, to the last place that the error of its method leaves alone.
  function withoutFalseDigits(field, value, u, error) {
    const inUnit = field.inUnit(value, error);
    const [us, errors, shown, shownErrors] = [u, error, inUnit.value, inUnit.u].map(numbersIn);
    const rounded = (x, place) => {
      const step = 10 ** Math.ceil(Math.log10(shownErrors[place]));
      if (us[place] > 0 || !(step > 1e-12 * Math.abs(shown[place]) && step < Infinity)) return x;
      const kept = Math.round(shown[place] / step) * step;
      const inSI = x + ((kept - shown[place]) * errors[place]) / shownErrors[place];
      return Math.abs(inSI) > 1e-9 * errors[place] ? inSI : 0;
    };
    return withNumbers(value, numbersIn(value).map(rounded));
  }

  // Carry it out, and give the message of any refusal.
  function refusalOf(calculate) {
    try {
      withLimitedWork(calculate);
      return "";
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  }

  formulasheetForm.Answer = class {
    // `fields` has the rows of the form, by name.
    constructor(form, data, fields) {
      Object.assign(this, { data, fields, sides: new Sides(part(form, "sides"), data.bounds, fields) });
      this.moves = data.moves.map((move) => ({ ...move, link: data.links[move.link] }));
      for (const name of ["answer", "remarks", "budget"]) this[name] = part(form, name);
    }

    // The chosen way's options, with what their indices stand for. A way with one option never leaves its equations.
    options() {
      const { options } = this.chosen;
      const equation = (number) => this.data.equations[number - 1];
      return options.map((option) => ({
        ...option,
        moves: option.moves.map((index) => this.moves[index]),
        checks: option.checks.map((index) => this.moves[index]),
        bounds: option.bounds.map((index) => this.data.bounds[index]),
        equations: option.equations.map(equation),
        claims: option.claims.map(equation).map((each) => ({ ...each, isReplaceable: each.hasRegimes && options.length > 1 })),
      }));
    }

    // Answer this way from what the rows hold. Afterwards, `found` is the result in SI, if that is one value.
    update(way) {
      this.chosen = way;
      this.solved = this.fields.get(way.target);
      const readings = new Map(this.chosen.inputs.map((name) => [name, this.fields.get(name).check()]));
      this.clear();
      const lengths = [...readings.values()].every(({ problem }) => !problem) && this.lengths(readings);
      if (!lengths) return this.answer.replaceChildren("Correct the marked input.");
      const values = new Map([...this.data.constants, ...lengths, ...[...readings].map(([name, { value }]) => [name, value])]);
      const refusal = refusalOf(() => this.calculate(values, readings));
      if (!refusal) return;
      this.clear();
      this.answer.replaceChildren(refusal);
    }

    clear() {
      this.found = undefined;
      this.budget.hidden = true;
      this.remarks.replaceChildren();
      this.sides.clear();
      for (const key of ["value", "u", "roots", "us", "holds"]) delete this.answer.dataset[key];
    }

    // The symbols that are the length of an input. If two inputs differ in a size that they share, it marks one and gives null.
    lengths(readings) {
      const known = new Map();
      for (const [name, { value }] of readings) {
        const field = this.fields.get(name);
        for (const [axis, length] of shapeOf(value).entries()) {
          const size = field.shape[axis];
          if (typeof size === "number") continue;
          if (!known.has(size)) known.set(size, { name, length });
          const first = known.get(size);
          if (first.length === length) continue;
          field.tell(`Here ${size} is ${length}, but in ${first.name} it is ${first.length}.`, field.row.querySelector("input"));
          return null;
        }
      }
      return [...known].filter(([size]) => this.data.lengths.includes(size)).map(([size, { length }]) => [size, length]);
    }

    calculate(values, readings) {
      const options = this.options();
      const { trials, chosen } = regimes.choose(options, values, this.data.assumes);
      const isSingle = this.solved && chosen.length === 1 && chosen[0].solution.roots.length === 1;
      const region = regions.region(options, values);
      const side = region && isSingle && regions.onlySide(region);
      if (region && !side) return this.showRegion(region, readings);
      if (!chosen.length) return this.showNoRegime(trials);
      const checkLinearity = isSingle && this.showSolution(chosen[0], values, readings, side);
      if (!this.solved) this.showVerdict(chosen, readings);
      else if (!isSingle) this.showRoots(chosen, readings);
      for (const trial of chosen) this.showClaims(trial, readings);
      if (checkLinearity && refusalOf(checkLinearity)) this.remark("It would take too long to check that first order is enough here.");
    }

    // An aside informs; any other remark warns.
    remark(text, isAside = false) {
      if ([...this.remarks.children].some((shown) => shown.textContent === text)) return;
      this.remarks.append(element("p", isAside ? "calculator-note calculator-aside" : "calculator-note", text));
    }

    showNoRegime(trials) {
      const isUntold = trials.some(({ open }) => open.length);
      this.answer.replaceChildren(isUntold ? "These inputs do not tell which equation applies." : "No equation applies here.");
      for (const { option } of trials) for (const each of option.claims) this.remark(sentence(claim(each)));
    }

    // What the record says of where this answer holds, and what the evidence covered.
    showClaims({ option, solution, values, failed, open }, readings) {
      if (solution?.roots.length === 0) return;
      for (const each of option.claims) {
        if (failed.includes(each)) this.remark(sentence(`${claim(each)}, which does not hold here`));
        else if (open.includes(each)) this.remark(sentence(`${claim(each)}, which these inputs cannot tell`));
        else if (this.chosen.options.length > 1) this.remark(`By ${each.name}, where ${each.text}.`, true);
      }
      for (const { text } of regimes.broken(this.data.assumes, values, (name) => this.fields.has(name) && !this.fields.get(name).parameters)) {
        this.remark(`The formula assumes ${text}, which does not hold here.`);
      }
      for (const equation of option.equations) {
        for (const warning of equation.warnings) this.remark(`${warning}.`);
        for (const [name, span] of equation.tested) this.showUntested(equation, name, span, values.get(name), readings.has(name));
      }
    }

    showUntested(equation, name, span, value, isInput) {
      const field = this.fields.get(name);
      if (!field || !isDefined(value) || !field.leaves(span, value) || field.outside(value)) return;
      const ends = field.showSpan(span, 4);
      const text = `${equation.name} was tested only ${ends.includes(" to ") ? "from" : "at"} ${ends}`;
      if (!isInput) return this.remark(sentence(`${text}, not at ${name} = ${field.show(value)}`), true);
      field.note.textContent = sentence(text);
      field.note.classList.add("calculator-aside");
    }

    showRegion(region, readings) {
      const [field, { edges, span }] = [this.solved, region];
      if (region.isEndless) return this.answer.replaceChildren(field.typeset(), " has very many boundaries, and they may never end.");
      this.answer.dataset.roots = JSON.stringify(edges.map(({ x }) => field.inUnit(x).value));
      const us = new Map(edges.map(({ x, root }) => [x, root && this.uncertaintyAt(root, x, readings)]));
      const show = (x) => field.show(x, us.get(x));
      const whole = [`It holds for ${region.isAll ? "every" : "no"} `, field.typeset(), span[0] === 0 && span[1] === Infinity ? " above zero." : "."];
      this.answer.replaceChildren(...(edges.length ? regions.described(region, () => field.typeset(), show) : whole));
      if (edges.length) this.remark("This is where it holds.", true);
      if (Number.isFinite(span[1])) this.remark(`Only the stated range, ${field.showSpan(span, 6)}, was tried.`, true);
      const outside = edges.map(({ x }) => field.outside(x)).find(Boolean);
      if (outside) this.remark(`A boundary is outside ${outside}.`);
      if (!edges.length && hasUncertainty(readings)) this.remark("This takes no account of the ± entries.");
      this.showSpreads([...us.values()], readings);
    }

    showVerdict(chosen, readings) {
      const [holds, cause] = explained(() => regimes.verdict(chosen));
      this.answer.dataset.holds = holds;
      this.answer.replaceChildren(holds === null ? "Undefined for these inputs." : holds ? "✓ It holds." : "✗ It does not hold.");
      if (holds === null && cause) this.remark(cause);
      if (holds !== null) this.answer.append(...this.sides.show(chosen));
      const isKept = [...readings.keys()].some((name) => this.fields.get(name).u.value);
      if (isKept) this.remark("A verdict takes no account of ±. What you typed there is kept for solving.", true);
      else if (hasUncertainty(readings)) this.remark("The verdict takes no account of the ± entries.");
    }

    // The `effect` on the result of each uncertain number, when that moves by its `shift`.
    terms(moves, values, readings) {
      const isRead = ([name]) => moves.some(({ needs }) => needs.includes(name));
      const constants = this.data.uncertainConstants.filter(isRead).map(([name, u]) => [name, { u }]);
      return [...readings, ...constants].flatMap(([name, { u }]) =>
        oneByOne(u).map((shift) => ({ name, shift, effect: contribution(moves, values, name, shift) })),
      );
    }

    // That of one root among several, which these `moves` find from these `values`. Undefined where first order gives none.
    uncertaintyAt({ moves, values }, root, readings) {
      const terms = this.terms(moves, new Map(values).set(moves.at(-1).symbol, root), readings);
      const u = Math.hypot(...terms.map(({ effect }) => effect));
      return Number.isFinite(u) ? u : undefined;
    }

    showSpreads(us, readings) {
      if (!hasUncertainty(readings)) return;
      this.answer.dataset.us = JSON.stringify(us.map((u) => u / this.solved.unit.scale));
      if (us.some((u) => u > 0)) this.remark("Each ± is to first order, for independent inputs.", true);
      if (us.includes(undefined)) this.remark("A value that is shown with no ± takes no account of the ± entries.");
    }

    // It gives the check of linearity, which may take long and so comes last. A boundary has the `side` that holds.
    showSolution(trial, values, readings, side) {
      const { option, solution } = trial;
      const [field, value] = [this.solved, solution.roots[0]];
      const terms = this.terms(option.moves, solution.values, readings);
      const u = inQuadrature(terms.map(({ effect }) => effect), value);
      const shown = field.inUnit(value, u);
      if (!option.isBoundary) this.found = value; // A boundary is a limit on its symbol, and no value of it.
      Object.assign(this.answer.dataset, { value: asData(shown.value), u: asData(shown.u) });
      const error = inQuadrature(methodErrors(option.moves, solution.values), value);
      const display = field.display(withoutFalseDigits(field, value, u, error), isDefined(u) ? u : undefined);
      this.answer.replaceChildren(field.typeset(), ` ${side || option.relation} `, display);
      if (largest(error) > (largest(u) ? COARSE_FOR_U * largest(u) : COARSE * largest(value))) {
        const off = withUnit(withMinus(significant(largest(field.inUnit(value, error).u), 2)), field.unit);
        this.remark(`An integral, an endless sum or a root is only approximated, so the result may be off by ${off}.`);
      }
      if (option.isBoundary) this.remark(side ? "This is where it holds." : "This is the boundary, where the two sides are equal.", !!side);
      for (const { symbol, range, admitsNegative, isDirect } of option.moves) {
        if (admitsNegative === false && !range && !isDirect && solution.values.get(symbol) < 0) {
          this.remark(`${symbol} is negative, though the record does not mark it as signed.`);
        }
        const outside = this.fields.get(symbol).outside(solution.values.get(symbol));
        if (outside) this.remark(`${symbol} is outside ${outside}.`);
      }
      const isWhole = numbersIn(shown.value).every((x) => Math.abs(x - Math.round(x)) <= 1e-6);
      if (field.integer && !isWhole) this.remark(`${field.name} should be a whole number.`);
      if (Number.isFinite(u) && u > 0) this.showBudget(terms, u);
      return () => this.checkLinearity(trial, values, terms, u);
    }

    // Move each input by 2u either way: the result should stay near what first order predicts, and in its regime.
    checkLinearity({ option, solution, failed }, values, terms, u) {
      const [value] = solution.roots;
      const allowed = numbersIn(u).map((own) => CURVATURE * 2 * own + 1e-12 * largest(value));
      const warn = () =>
        this.remark("The formula is far from linear within these uncertainties, so first order misleads. The command “formulasheet eval” has Monte Carlo.");
      if (!isDefined(u)) warn();
      for (const { name, shift, effect } of terms) {
        for (const reach of [-2, 2]) {
          const nearby = new Map(values).set(name, add(values.get(name), multiply(reach, shift)));
          const moved = regimes.attempt(option, nearby, this.data.assumes);
          const predicted = add(value, multiply(reach, effect));
          const isNear = (root) => numbersIn(subtract(root, predicted)).every((gap, place) => Math.abs(gap) <= allowed[place]);
          for (const each of moved.failed.filter((crossed) => !failed.includes(crossed))) {
            this.remark(sentence(`${claim(each)}, whose edge is within two standard uncertainties of ${name}`));
          }
          if (moved.solution.symbol !== solution.symbol || !moved.solution.roots.some(isNear)) warn();
        }
      }
    }

    // The roots of all the trials; or, if one stopped at an earlier symbol, those of that symbol.
    showRoots(chosen, readings) {
      const solutions = chosen.map(({ solution }) => solution);
      const early = solutions.find(({ symbol }) => symbol !== this.solved.name);
      const field = early ? this.fields.get(early.symbol) : this.solved;
      const roots = early?.roots ?? [...new Set(solutions.flatMap((each) => each.roots))].sort((a, b) => a - b);
      if (!early) this.answer.dataset.roots = JSON.stringify(roots.map((root) => field.inUnit(root).value));
      if (!roots.length) return this.showNoValue(field, (early ?? solutions[0]).whyNone());
      const us = roots.slice(0, SHOWN_ROOTS).map((root) => {
        const { option, solution } = chosen.find((trial) => trial.solution.roots.includes(root));
        return early ? undefined : this.uncertaintyAt({ moves: option.moves, values: solution.values }, root, readings);
      });
      const listed = us.map((u, place) => field.show(roots[place], u)).join(" or ");
      this.answer.replaceChildren(field.typeset(), ` = ${listed}${roots.length > SHOWN_ROOTS ? " or …" : ""}`);
      this.remark(chosen[0].option.isBoundary ? "These are the boundaries, where the two sides are equal." : "Several values fit these inputs.");
      this.showSpreads(us, readings);
    }

    showNoValue(field, cause) {
      if (!cause && !field.isComplex) return this.answer.replaceChildren("No real value of ", field.typeset(), " fits these inputs.");
      this.answer.replaceChildren(field.typeset(), " has no value here.");
      if (cause) this.remark(cause);
    }

    // The entries of a vector or a matrix share a row.
    showBudget(terms, total) {
      const { unit } = this.solved;
      const effectsOf = (name) => terms.filter((term) => term.name === name).map(({ effect }) => effect);
      const rows = [...new Set(terms.map(({ name }) => name))]
        .map((name) => ({ name, size: Math.hypot(...effectsOf(name)) }))
        .sort((a, b) => b.size - a.size)
        .map(({ name, size }) => {
          const share = 100 * (size / total) ** 2;
          const heading = Object.assign(element("th", "", this.fields.get(name)?.typeset() ?? name), { scope: "row" });
          const bar = element("td", "calculator-share", `${share.toFixed(1)} %`);
          bar.style.setProperty("--share", `${share}%`);
          const row = element("tr", "", heading, element("td", "", withUnit(withMinus(significant(size / unit.scale, 2)), unit)), bar);
          row.dataset.input = name;
          return row;
        });
      this.budget.tBodies[0].replaceChildren(...rows);
      this.budget.hidden = false;
    }
  };
})();
