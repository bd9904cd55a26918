// A function that the reader types. It is parsed to a tree, with the grammar of equations/parser.py, and never run as code.
"use strict";

formulasheetMath.parts.expressions = (() => {
  const { Refusal, compiled, functions, shapeOf, spend } = formulasheetMath;
  const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[\p{L}_][\p{L}\p{N}_]*|\*\*|\S/gu;
  const LONGEST = 500;

  class Parser {
    // `ranks` has 0, 1 or 2 for each parameter. Every method gives a `tree` and its `rank`.
    constructor(text, ranks, isComplex) {
      const plain = text.replace(/[−–]/g, "-").replace(/[×·⋅]/g, "*").replace(/[⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/g, (raised) => `^${raised.normalize("NFKC")}`);
      this.tokens = (plain.replaceAll("−", "-").match(TOKEN) ?? []).map((token) => (token === "**" ? "^" : token));
      Object.assign(this, { ranks, isComplex, kinks: [], mayJump: false });
    }

    takes(...wanted) {
      return wanted.includes(this.tokens[0]) && this.tokens.shift();
    }

    unexpected(remedy) {
      return new Refusal(`${this.tokens.length ? `Unexpected “${this.tokens[0]}”` : "The expression ends too soon"}. ${remedy}.`);
    }

    whole() {
      const found = this.sum();
      if (this.tokens.length) throw this.unexpected(this.tokens[0] === "," ? "Write decimals with a point" : "Write * to multiply");
      return found;
    }

    sum() {
      let left = this.product();
      for (let sign; (sign = this.takes("+", "-")); ) {
        const right = this.product();
        if (left.rank !== right.rank) throw new Refusal(`The two sides of ${sign} differ in shape.`);
        left = { tree: [sign, left.tree, right.tree], rank: left.rank };
        this.kinks.push(left.tree);
      }
      return left;
    }

    product() {
      let left = this.signed();
      for (let sign; (sign = this.takes("*", "/", "@")); ) {
        const right = this.signed();
        const fits = { "*": !left.rank || !right.rank, "/": !right.rank, "@": left.rank && right.rank }[sign];
        if (!fits) throw new Refusal("Write @ between vectors and matrices, and * or / before a scalar.");
        left = { tree: [sign, left.tree, right.tree], rank: left.rank + right.rank - (sign === "@" ? 2 : 0) };
      }
      return left;
    }

    signed() {
      if (this.takes("+")) return this.signed();
      if (this.takes("-")) {
        const { tree, rank } = this.signed();
        return { tree: ["negative", tree], rank };
      }
      let base = this.atom();
      while (this.takes("[")) {
        const places = this.listed("]");
        if (places.length > base.rank) throw new Refusal("There are too many indices. Use round brackets to group.");
        base = { tree: ["entry", base.tree, ...scalars(places, "An index")], rank: base.rank - places.length };
      }
      return this.takes("^") ? { tree: ["^", ...scalars([base, this.signed()], "Each part of a power")], rank: 0 } : base;
    }

    listed(closing) {
      const items = [this.sum()];
      while (this.takes(",")) items.push(this.sum());
      if (!this.takes(closing)) throw this.unexpected(`Close the bracket with ${closing}, or write * to multiply`);
      return items;
    }

    atom() {
      if (this.takes("(")) {
        const [inner, ...others] = this.listed(")");
        if (others.length) throw new Refusal("Write decimals with a point.");
        return inner;
      }
      if (this.takes("[")) {
        const items = this.listed("]");
        const { rank } = items[0];
        if (rank > 1 || items.some((item) => item.rank !== rank)) throw new Refusal("List scalars, or rows of the same length.");
        return { tree: ["array", ...items.map(({ tree }) => tree)], rank: rank + 1 };
      }
      if (/^\.?\d/.test(this.tokens[0] ?? "")) return { tree: Number(this.tokens.shift()), rank: 0 };
      if (!/^[\p{L}_]/u.test(this.tokens[0] ?? "")) throw this.unexpected("A number, a name or a bracket belongs here");
      const word = this.tokens.shift();
      if (this.ranks.has(word)) return { tree: word, rank: this.ranks.get(word) };
      if (this.takes("(")) return this.call(word);
      if (word === "pi" || word === "π") return { tree: ["pi"], rank: 0 };
      if (word === "j" && this.isComplex) return { tree: ["j"], rank: 0 };
      throw new Refusal(`“${word}” is not known here. Use ${[...this.ranks.keys()].join(", ")}, numbers and functions such as exp(…).`);
    }

    call(word) {
      const [name, row] = [...functions].find(([, { aliases }]) => aliases?.includes(word)) ?? [];
      if (!row) throw new Refusal(`“${word}” is no function of scalars.`);
      const operands = scalars(this.listed(")"), `An argument of ${word}`);
      if (operands.length !== row.arity) throw new Refusal(`${word} takes ${row.arity === 1 ? "1 argument" : `${row.arity} arguments`}.`);
      this.mayJump ||= row.switches || row.isStepped;
      if (row.switches) this.kinks.push(operands.length > 1 ? ["-", ...operands] : operands[0]);
      return { tree: [(this.isComplex && row.ofComplex) || name, ...operands], rank: 0 };
    }
  }

  function scalars(items, role) {
    if (items.some(({ rank }) => rank)) throw new Refusal(`${role} must be a scalar.`);
    return items.map(({ tree }) => tree);
  }

  // The text as a function of the symbol's parameters, with its `kinks` as such functions too. It throws a Refusal.
  function parsed(text, { name, parameters, shape, isComplex }) {
    if (!text.trim()) throw new Refusal(`Enter an expression in ${parameters.map(([own]) => own).join(", ")}.`);
    if (text.length > LONGEST) throw new Refusal(`Use at most ${LONGEST} characters.`);
    const parser = new Parser(text, new Map(parameters), isComplex);
    const { tree, rank } = parser.whole();
    const wanted = ["a scalar", `a vector of ${shape[0]}, written as [a, b]`, `a matrix of ${shape.join(" × ")}, written row by row`][shape.length];
    if (rank !== shape.length) throw new Refusal(`${name} must be ${wanted}.`);

    function asFunction(part) {
      const [calculate, values] = [compiled(part), new Map()];
      return (...operands) => {
        spend(text.length);
        for (const [place, [own]] of parameters.entries()) values.set(own, operands[place]);
        return calculate(values);
      };
    }

    const unchecked = asFunction(tree);
    function typed(...operands) {
      const value = unchecked(...operands);
      const misfits = rank && shapeOf(value).some((size, axis) => typeof shape[axis] === "number" && size !== shape[axis]);
      if (misfits) throw new Refusal(`${name} must be ${wanted}.`);
      return value;
    }
    return Object.assign(typed, { kinks: parser.kinks.map(asFunction), mayJump: parser.mayJump });
  }

  return { parsed };
})();

formulasheetForm.kinds.function = class extends formulasheetForm.Field {
  write(value) {
    const { entrywise, significant } = formulasheetMath;
    const written = (z) => (typeof z === "number" ? significant(z, 10) : `${written(z.re)} + ${written(z.im)} * j`);
    this.text = value === null ? "" : JSON.stringify(entrywise(written, value)).replaceAll('"', "").replaceAll(",", ", ");
  }

  read() {
    try {
      return { value: formulasheetMath.parts.expressions.parsed(this.text, this), u: 0 };
    } catch (error) {
      if (error instanceof formulasheetMath.Refusal) return { problem: error.message, input: this.value };
      throw error;
    }
  }
};
