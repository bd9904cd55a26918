// Following a route of moves to a symbol, and following a small shift of an input along it, as calculate/slopes.py does.
"use strict";

Object.assign(formulasheetMath, (() => {
  const { add, effectOf, entriesOf, entrywise, errorsOf, evaluate, explained, fail, isDefined, largest, parts } = formulasheetMath;
  const { roots, rounded, slopeOf, subtract } = formulasheetMath;
  const SHARES = [1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1]; // The first is the last digit shown.
  const NOISE = 1e-9; // An imaginary part below this share of the value is rounding.

  // A value of a move's `expression`, as complex or as real as its symbol is.
  const asDeclared = (move, value) => entrywise((z) => (move.isComplex ? parts.complex.promoted(z) : (z.re ?? z)), value);

  // A move with an `expression` is not solved, but only evaluated.
  function candidatesOf(move, values) {
    if (move.expression === undefined) return roots(move, values);
    const found = evaluate(move.expression, values);
    const value = asDeclared(move, found);
    return isDefined(found) && largest(subtract(found, value)) <= NOISE * largest(found) ? [value] : [];
  }

  // Why a move has no value, where a sum, an integral, a matrix or a list of cases can say.
  function causeOf(move, values) {
    const trees = move.expression === undefined ? move.branches.map(({ expression }) => expression) : [move.expression];
    return explained(() => trees.map((tree) => evaluate(tree, values)))[1];
  }

  // Follow the moves until one has no single root. Of several, those are kept at which the values have the fewest `faults`.
  function solve(moves, inputs, faults = () => 0) {
    const values = new Map(inputs);
    for (const move of moves) {
      const candidates = candidatesOf(move, values);
      const counts = candidates.map((root) => (candidates.length > 1 ? faults(new Map(values).set(move.symbol, root)) : 0));
      const fewest = Math.min(...counts);
      const found = candidates.filter((_, index) => counts[index] === fewest);
      if (found.length !== 1) return { symbol: move.symbol, roots: found, values, whyNone: () => causeOf(move, values) };
      values.set(move.symbol, found[0]);
    }
    const { symbol } = moves.at(-1);
    return { symbol, roots: [values.get(symbol)], values };
  }

  function rateOf(move, values, rates) {
    const [tree, { differentials }] = move.expression === undefined ? [move.link.difference, move.link] : [move.expression, move];
    const effect = (name, rate) => effectOf(tree, differentials, values, name, rate);
    const still = entrywise(() => 0, values.get(move.symbol));
    const moving = move.needs.filter((name) => rates.has(name));
    const total = moving.reduce((sum, name) => add(sum, effect(name, rates.get(name))), still);
    // By the implicit function theorem, so a link need not be solved for the symbol.
    return move.expression === undefined ? -total / slopeOf(move, values) : asDeclared(move, total);
  }

  // To first order, how far the last symbol moves when one input moves by `shift`. `values` are those of the solution.
  function contribution(moves, values, name, shift) {
    const rates = new Map([[name, shift]]);
    for (const move of moves) {
      if (move.needs.some((each) => rates.has(each))) rates.set(move.symbol, rateOf(move, values, rates));
    }
    const last = moves.at(-1);
    return rates.get(last.symbol) ?? asDeclared(last, entrywise(() => 0, values.get(last.symbol)));
  }

  // How far from a root that was searched for the sides first differ by more than rounding, if that shows in a digit.
  function blurOf(move, values) {
    const root = values.get(move.symbol);
    const isTold = (share) => {
      const { value, error } = rounded(move.link.difference, new Map(values).set(move.symbol, root * (1 + share)));
      return !(Math.abs(value) <= error);
    };
    const first = move.branches.length ? 0 : SHARES.findIndex((share) => isTold(share) && isTold(-share));
    return first > 0 ? [SHARES[first] * Math.abs(root)] : [];
  }

  // How far the error of each integral, endless sum and blurred root on the route moves the last symbol.
  function methodErrors(moves, values) {
    return moves.flatMap((move, place) => {
      const isSolved = move.expression === undefined;
      const errors = errorsOf(isSolved ? move.link.difference : move.expression, values);
      const shifts = errors.map((error) => (isSolved ? error / slopeOf(move, values) : asDeclared(move, error)));
      const onward = (shift) => (place === moves.length - 1 ? shift : contribution(moves.slice(place + 1), values, move.symbol, shift));
      return (isSolved && !errors.length ? blurOf(move, values) : shifts).map(onward);
    });
  }

  const RELATIONS = { "<": (gap) => gap < 0, "<=": (gap) => gap <= 0, ">": (gap) => gap > 0, ">=": (gap) => gap >= 0 };

  // The `gaps` between the sides of an inequality, whether only rounding makes one of them, and whether it `holds`.
  function compared({ difference, relation }, values) {
    const { value, error } = rounded(difference, values);
    const gaps = entriesOf(value);
    const told = entriesOf(entrywise((gap, off) => (Math.abs(gap) <= off ? 0 : gap), value, error));
    return { gaps, isEven: isDefined(value) && told.includes(0), holds: isDefined(value) && told.every(RELATIONS[relation]) };
  }

  // Whether every inequality holds for every entry, or null if a side is undefined or too near the other to tell.
  function holds(bounds, values) {
    const found = bounds.map((bound) => compared(bound, values));
    if (!found.every(({ gaps }) => isDefined(gaps))) return null;
    for (const [index, bound] of bounds.entries()) {
      const error = errorsOf(bound.difference, values).reduce((sum, each) => sum + largest(each), 0);
      if (found[index].gaps.some((gap) => Math.abs(gap) < error)) {
        fail("The two sides are closer than the error of an integral or a sum.");
        return null;
      }
    }
    return found.every((each) => each.holds);
  }

  return { compared, contribution, holds, methodErrors, solve };
})());
