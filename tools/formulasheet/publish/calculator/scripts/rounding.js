// How far rounding may have moved the value of a tree, as equations/rounding.py finds it.
"use strict";

Object.assign(formulasheetMath, (() => {
  const { add, compiled, entrywise, explained, forms, functions, magnitude, operation, subtract } = formulasheetMath;
  const ROUNDING = 2 * Number.EPSILON; // The share by which one number may be off.
  const sizes = (value) => entrywise(magnitude, value);
  const ownError = (value) => entrywise((z) => ROUNDING * magnitude(z), value);

  // How far `apply` moves when an operand moves away from 0 by its error, or by the least step that shows.
  function effect(apply, { value, error }, result) {
    const steps = entrywise(Math.max, error, ownError(value));
    const outward = entrywise((step, z) => ((z.re ?? z) < 0 ? -step : step), steps, value);
    const by = (move) => sizes(subtract(explained(() => apply(move(value, outward)))[0], result));
    const moved = by(add);
    const finite = [moved].flat(2).includes(Infinity) ? by(subtract) : moved;
    const share = typeof finite === "number" && error < steps ? error / steps : 1;
    return entrywise((size) => size * share || 0, finite); // A step beyond where it is defined counts as 0.
  }

  function errorOf(name, apply, operands, value) {
    const [a, b] = operands;
    if (name === "+" || name === "-") {
      const lesser = entrywise(Math.min, sizes(a.value), sizes(b.value));
      return add(add(a.error, b.error), entrywise(Math.min, ownError(value), lesser)); // 1 + x loses x at most.
    }
    if (name === "^" && !Array.isArray(value)) {
      const [base, power] = [magnitude(a.value), magnitude(b.value)];
      const share = (power * a.error) / base + Math.abs(Math.log(base)) * b.error;
      return base > 0 ? magnitude(value) * (ROUNDING + share) : a.error ** power;
    }
    const values = operands.map((operand) => operand.value);
    const effects = operands.map((operand, place) => effect((moved) => apply(...values.with(place, moved)), operand, value));
    return effects.reduce((sum, each) => add(sum, each), ownError(value));
  }

  // The tree as a function of the values, which gives its `value` and the `error` of each entry.
  function withRounding(tree) {
    const [name, ...parts] = Array.isArray(tree) ? tree : [];
    if (name === "cases") {
      const choices = parts.filter((_, place) => place % 2).map(withRounding);
      const [whole, chosen] = [tree, [name, ...parts.map((part, place) => (place % 2 ? (place - 1) / 2 : part))]].map(compiled);
      return (values) => ({ value: whole(values), error: choices[chosen(values)]?.(values).error ?? NaN });
    }
    if (!name || forms.has(name) || functions.get(name)?.isStepped) {
      const calculate = compiled(tree);
      return (values) => {
        const value = calculate(values);
        return { value, error: Number.isInteger(tree) ? 0 : ownError(value) };
      };
    }
    const [apply, inner] = [operation(name), parts.map(withRounding)];
    return (values) => {
      const operands = inner.map((each) => each(values));
      const value = apply(...operands.map((operand) => operand.value));
      return { value, error: errorOf(name, apply, operands, value) };
    };
  }

  const made = new WeakMap();
  function rounded(tree, values) {
    if (!made.has(tree)) made.set(tree, withRounding(tree));
    return made.get(tree)(values);
  }

  return { rounded };
})());
