// The value of the trees of equations/printers/browser.py, in coherent SI, as equations/values.py defines it.
// A value is a number, a complex number { re, im }, or a vector or a matrix as nested arrays. What is undefined is NaN.
"use strict";

globalThis.formulasheetMath = (() => {
  const SLACK = 1e-12; // Sides that differ by less than this share are equal.
  const MOST_WORK = 1e8; // Operations for one answer: a second or two.

  // What each script offers, under the script's name. A function's spelling, such as "gamma.factorial", leads here.
  const parts = { Math };
  // For each function, its `spelling`, whether it `isEntrywise`, and for those that can be typed, their `aliases`.
  const functions = new Map();

  // Thrown where the calculation cannot go on. Its message is for the reader.
  class Refusal extends Error {}

  let workLeft = Infinity;
  function spend(operations) {
    workLeft -= operations;
    if (workLeft < 0) throw new Refusal("This takes too long in a browser. The command “formulasheet eval” can do more.");
  }

  function withLimitedWork(calculate) {
    workLeft = MOST_WORK;
    try {
      return calculate();
    } finally {
      workLeft = Infinity;
    }
  }

  let failure = "";
  // Note why there is no value, and give NaN for each entry of `like`.
  function fail(cause, like = NaN) {
    failure ||= cause;
    return entrywise(() => NaN, like);
  }

  // The result, and the first cause of failure on the way to it. That cause is not noted for the calculation around it.
  function explained(calculate) {
    const before = failure;
    failure = "";
    const found = [calculate(), failure];
    failure = before;
    return found;
  }

  const misfit = () => new Refusal("The sizes of the vectors and matrices do not fit together.");

  // Apply a function of one scalar or two. A scalar beside a vector or a matrix goes with each of its entries.
  function entrywise(apply, a, b) {
    const [inA, inB] = [Array.isArray(a), Array.isArray(b)];
    if (!inA && !inB) return apply(a, b);
    if (inA && inB && a.length !== b.length) throw misfit();
    spend(2 * (inA ? a : b).length);
    return (inA ? a : b).map((_, place) => entrywise(apply, inA ? a[place] : a, inB ? b[place] : b));
  }

  const entriesOf = (value) => (Array.isArray(value) ? value.flat() : [value]);
  const shapeOf = (value) => (Array.isArray(value) ? [value.length, ...shapeOf(value[0])] : []);
  const magnitude = (z) => (typeof z === "number" ? Math.abs(z) : Math.hypot(z.re, z.im));
  const largest = (value) => (Array.isArray(value) ? value.reduce((most, each) => Math.max(most, largest(each)), 0) : magnitude(value));
  const isDefined = (value) => typeof value === "function" || (value !== undefined && Number.isFinite(largest(value)));

  // The real numbers in a value, with two for a complex entry; and a value of the same form, from such a list.
  const numbersIn = (value) => entriesOf(value).flatMap((z) => (typeof z === "number" ? z : [z.re, z.im]));
  function withNumbers(like, numbers) {
    let next = 0;
    return entrywise((z) => (typeof z === "number" ? numbers[next++] : { re: numbers[next++], im: numbers[next++] }), like);
  }

  // For each number in a value that is not 0, the value with all its other numbers made 0.
  function oneByOne(value) {
    const numbers = numbersIn(value);
    const alone = (place) => withNumbers(value, numbers.map((x, other) => (other === place ? x : 0)));
    return [...numbers.keys()].filter((place) => numbers[place]).map(alone);
  }

  // A function of real numbers, extended to complex ones and to each entry of an array.
  function extended(name, ofReals) {
    const apply = (a, b) => {
      if (typeof a === "number" && typeof b !== "object") return ofReals(a, b);
      return Array.isArray(a) || Array.isArray(b) ? entrywise(apply, a, b) : parts.complex.apply(name, a, b);
    };
    return apply;
  }

  const ARITHMETIC = {
    negative: extended("negative", (a) => -a),
    "+": extended("+", (a, b) => a + b),
    "-": extended("-", (a, b) => a - b),
    "*": extended("*", (a, b) => a * b),
    "/": extended("/", (a, b) => a / b),
    "^": extended("^", (a, b) => (Number.isNaN(a) ? NaN : a ** b)), // NaN ** 0 would be 1.
  };
  const { negative, "+": add, "-": subtract, "*": multiply, "/": divide } = ARITHMETIC;

  function operation(name) {
    if (Object.hasOwn(ARITHMETIC, name)) return ARITHMETIC[name];
    const { spelling, isEntrywise } = functions.get(name);
    const [part, member] = spelling.split(".");
    return isEntrywise ? extended(name, parts[part][member]) : parts[part][member];
  }

  // A form makes a function of the values from its operands' trees. This one calls `apply` with their values.
  function eager(apply) {
    return (...operands) => {
      const [first, second] = (operands = operands.map(compiled));
      if (operands.length === 1) return (values) => apply(first(values));
      if (operands.length === 2) return (values) => apply(first(values), second(values));
      return (values) => apply(...operands.map((operand) => operand(values)));
    };
  }

  // A relation of the sum of some terms to 0. It is 1 if it holds for every entry, 0 if not, and NaN if undefined.
  function relation(holds) {
    return eager((...terms) => {
      const size = Math.max(...terms.map(largest));
      const margin = Number.isFinite(size) ? SLACK * size : 0;
      const gaps = terms.reduce((sum, term) => add(sum, term));
      return Number.isNaN(largest(gaps)) ? NaN : Number(entriesOf(gaps).every((gap) => holds(gap, margin)));
    });
  }

  // Its operands are each condition and its value in turn.
  function cases(...operands) {
    const conditions = operands.filter((_, place) => place % 2 === 0).map(compiled);
    const choices = operands.filter((_, place) => place % 2 === 1).map(compiled);
    const chosen = (values) => {
      for (const [place, condition] of conditions.entries()) {
        const truth = condition(values);
        if (truth !== 0) return truth === 1 ? choices[place](values) : NaN;
      }
      return fail("No case applies to these values.");
    };
    return (values) => {
      const value = chosen(values);
      if (value || !parts.arrays) return value;
      // A literal 0, or no value at all, takes the shape of the other cases.
      const [others] = explained(() => choices.map((choice) => choice(values)));
      return entrywise(() => value, others.find(Array.isArray));
    };
  }

  // A part of a sum or an integral that lacks its variable. Each of those works on its own copy of the values.
  function once(tree) {
    const calculate = compiled(tree);
    let [known, value] = [];
    return (values) => {
      if (values !== known) [value, known] = [calculate(values), values];
      return value;
    };
  }

  const forms = new Map(
    Object.entries({
      pi: () => () => Math.PI,
      inf: () => () => Infinity,
      j: () => () => ({ re: 0, im: 1 }),
      "<": relation((gap, margin) => gap < -margin),
      "<=": relation((gap, margin) => gap <= margin),
      ">": relation((gap, margin) => gap > margin),
      ">=": relation((gap, margin) => gap >= -margin),
      "=": relation((gap, margin) => magnitude(gap) <= margin),
      "!=": (...terms) => compiled(["-", 1, ["=", ...terms]]), // One entry that differs is enough.
      and: eager((...truths) => (truths.includes(0) ? 0 : Math.min(1, ...truths))),
      list: eager((...items) => items),
      apply: eager((typed, ...operands) => typed(...operands)),
      cases,
      once,
    }),
  );

  const compilations = new WeakMap();
  // The tree as a function of the values. They are a Map, so that a symbol may have any name.
  function compiled(tree) {
    if (typeof tree === "number") return () => tree;
    if (typeof tree === "string") return (values) => values.get(tree);
    const [name, ...operands] = tree;
    if (!compilations.has(tree)) compilations.set(tree, (forms.get(name) ?? eager(operation(name)))(...operands));
    return compilations.get(tree);
  }

  const evaluate = (tree, values) => compiled(tree)(values);

  // The body of a sum or an integral, as a function of its variable.
  function bound(body, variable) {
    const [calculate, work] = [compiled(body), [body].flat(Infinity).length];
    return (values) => {
      const own = new Map(values);
      spend(own.size);
      return (x) => (spend(work), calculate(own.set(variable, x)));
    };
  }

  // The sums and integrals that `errorsOf` has met, and the one whose value it is moving by its own error.
  let [met, moved] = [null, null];

  // The value of a sum or an integral that is only approximated. `source` stands for its place in the tree.
  function estimate(source, value, error) {
    met?.add(source);
    return source === moved ? add(value, error) : value;
  }

  // For each integral and endless sum in the tree, how far its error moves the whole.
  function errorsOf(tree, values) {
    try {
      met = new Set();
      const value = evaluate(tree, values);
      return [...met].map((source) => {
        moved = source;
        return subtract(evaluate(tree, values), value);
      });
    } finally {
      [met, moved] = [null, null];
    }
  }

  return {
    ...{ parts, functions, forms, eager, operation, compiled, bound, evaluate },
    ...{ Refusal, spend, withLimitedWork, fail, explained, misfit, estimate, errorsOf },
    ...{ entrywise, entriesOf, shapeOf, magnitude, largest, isDefined, numbersIn, withNumbers, oneByOne },
    ...{ negative, add, subtract, multiply, divide },
  };
})();
