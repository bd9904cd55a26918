// The roots of a link in one of its symbols, as equations/search.py and calculate/roots.py find them.
"use strict";

Object.assign(formulasheetMath, (() => {
  const { add, bisect, divide, evaluate, largest, multiply, rounded, scan, subtract } = formulasheetMath;
  const NOISE = 4 * Number.EPSILON; // A residual below this share of its terms is rounding.
  const STEPS = 2048;
  const DECADES = 40; // An unbounded interval is scanned from 1e-40 to 1e40.
  const STRETCH = 1e-9; // Roots that differ by less than this share are one, but for rounding.
  const ROUNDING = 1e-13; // The share of its terms that rounding may leave of a link.
  const SAME_ON_JUMP = 1e-10; // The two sides of a jump are nearer to each other than this share.
  const RANGE_SLACK = 1e-9; // A value this near an end of its range, as 90° is after rounding, is inside.
  const RATE = "#"; // In a differential, how fast its one moving symbol moves.
  const STEP = 1e-3; // Of a central difference, as a share of the shift, which is mostly a standard uncertainty.
  const LEAST_STEP = 1e-10; // As a share of the value.
  const POSITIVE = [0, Infinity];
  const EVERYWHERE = [-Infinity, Infinity];

  // The values that are added up, each with its sign.
  function terms(tree, values, sign = 1) {
    const operation = Array.isArray(tree) && tree[0];
    if (operation === "negative") return terms(tree[1], values, -sign);
    if (operation !== "+" && operation !== "-") return [sign * evaluate(tree, values)];
    return [...terms(tree[1], values, sign), ...terms(tree[2], values, operation === "+" ? sign : -sign)];
  }

  // Left minus right, and the summed size of their terms.
  function residual(link, values) {
    let [f, size] = [0, 0];
    for (const term of terms(link.difference, values)) {
      f += term;
      size += Math.abs(term);
    }
    return { f: Number.isFinite(size) ? f : NaN, size };
  }

  function grid([low, high]) {
    const spread = (steps, at) => Array.from({ length: steps + 1 }, (_, index) => at(index / steps));
    if (Number.isFinite(high - low)) {
      if (low > 0 && 100 * low < high) return spread(2 * STEPS, (t) => low ** (1 - t) * high ** t);
      return spread(STEPS, (t) => low * (1 - t) + high * t);
    }
    // Finest near 1, where most answers are.
    const sizes = spread(2 * STEPS, (t) => 10 ** ((DECADES * Math.sinh(6 * t - 3)) / Math.sinh(3)));
    return low === 0 ? sizes : [...sizes.map((size) => -size).reverse(), ...sizes];
  }

  // The two sides of each jump between points of the grid. The marks change their values just there.
  function jumps(marksAt, places) {
    const marks = places.map(marksAt);
    const differ = (some, others) => some.some((mark, index) => Math.abs(mark - others[index]) > 0);
    return places.slice(1).flatMap((next, index) => {
      if (!differ(marks[index], marks[index + 1])) return [];
      const sides = bisect((x) => !differ(marks[index], marksAt(x)), places[index], next);
      // Bisection only comes near a jump at 0.
      return Math.abs(sides[0]) < NOISE * (next - places[index]) ? [...sides, 0] : sides;
    });
  }

  // To first order, how far a tree moves when one of its symbols moves by `shift`.
  // With a function that the reader typed it has no `differentials`, so a central difference stands in.
  function effectOf(tree, differentials, values, name, shift) {
    if (differentials) return evaluate(differentials.find(([own]) => own === name)[1], new Map(values).set(RATE, shift));
    if (!largest(shift)) return 0;
    const step = Math.max(STEP, (LEAST_STEP * largest(values.get(name))) / largest(shift));
    const at = (reach) => evaluate(tree, new Map(values).set(name, add(values.get(name), multiply(reach, shift))));
    return divide(subtract(at(step), at(-step)), 2 * step);
  }

  // The derivative of a move's link by its symbol.
  function slopeOf({ link, symbol }, values) {
    const shift = link.differentials ? 1 : 1e-4 * (Math.abs(values.get(symbol)) || 1);
    return effectOf(link.difference, link.differentials, values, symbol, shift) / shift;
  }

  // On a coarse grid, a small jump looks like a crossing. It leaves more of a gap than rounding would,
  // at the root or, if that lies only a rounding beside the jump, on the jump itself.
  function isJump(move, values, { x, f, size }) {
    const there = new Map(values).set(move.symbol, x);
    const scale = size + (Math.abs(x * slopeOf(move, there)) || 0);
    return !(Math.abs(f) <= ROUNDING * scale && Math.abs(evaluate(move.link.widened, there)) <= SAME_ON_JUMP * scale);
  }

  // Every root in `within`. At a point, `f` is the residual and `size` the summed size of its terms.
  function search(move, values, within) {
    const trial = new Map(values);
    const at = (x) => ({ x, ...residual(move.link, trial.set(move.symbol, x)) });
    const marksAt = (x) => move.marks.map((mark) => evaluate(mark, trial.set(move.symbol, x)));
    const places = grid(within);
    const beyond = places.findIndex((x, index) => index > 0 && x >= 0);
    const stepAtZero = places[0] <= 0 && beyond > 0 ? places[beyond] - places[beyond - 1] : 0;
    const sides = new Set(move.marks.length ? jumps(marksAt, places) : []);
    // A whole stretch of roots may lie between two points of the grid. Its two ends then stand for it.
    const endsOfStretches = new Set();
    const stretch = (before, root, after) => {
      const [low, high] = [before, after].map((other) => bisect((x) => at(x).f === 0, root.x, (other ?? root).x)[0]);
      if (!(high - low > STRETCH * Math.max(Math.abs(root.x), stepAtZero))) return root.x;
      endsOfStretches.add(low).add(high);
      return [low, high];
    };
    const withError = (x) => {
      const { value, error } = rounded(move.link.difference, trial.set(move.symbol, x));
      return { x, f: Number.isFinite(value) ? value : NaN, error };
    };
    const hasEnds = Number.isFinite(within[1] - within[0]);
    const gap = { value: (x) => at(x).f, at: withError, hasPlateaus: move.link.canBeFlat, hasEnds, stretch };
    const found = scan(gap, [...new Set([...places, ...sides])].sort((a, b) => a - b), sides);
    if (!move.marks.length) return found;
    // The sides of a jump at 0 stand for it, and so does a root that only rounding parts from it: 1 + 1e-17 = 1.
    const isZero = (x) => {
      const reach = Math.abs(x * slopeOf(move, trial.set(move.symbol, x)));
      const isLost = reach > 0 && Math.max(reach, Math.abs(at(x / 1000).f)) <= ROUNDING * at(x).size;
      return isLost || Math.abs(x) < NOISE * stepAtZero;
    };
    return found
      .map((x) => (isZero(x) ? 0 : x))
      .filter((x) => endsOfStretches.has(x) || !isJump(move, trial, at(x)))
      .filter((x, index, all) => !(Math.abs(x - all[index - 1]) <= SAME_ON_JUMP * Math.abs(x)));
  }

  function isInside(x, [low, high]) {
    if (high === Infinity) return x > low; // So 0 is not POSITIVE.
    const slack = (end) => RANGE_SLACK * (Math.abs(end) || high - low);
    return low - slack(low) <= x && x <= high + slack(high);
  }

  function closedForms(move, values) {
    return move.branches
      .filter(({ conditions }) => conditions.every((condition) => evaluate(condition, values) >= 0))
      .map(({ expression }) => evaluate(expression, values))
      .filter((x) => Number.isFinite(x) && !Number.isNaN(residual(move.link, new Map(values).set(move.symbol, x)).f));
  }

  function rootsIn(move, values, within) {
    const found = move.branches.length ? closedForms(move, values) : search(move, values, within);
    return [...new Set(found.filter((x) => isInside(x, within)))].sort((a, b) => a - b);
  }

  // Where the symbol is sought, in turn: in its range, above zero unless it may be negative, and anywhere.
  const preferredSpans = (move) => [move.range, !move.admitsNegative && POSITIVE, EVERYWHERE].filter(Boolean);

  function roots(move, values) {
    for (const within of preferredSpans(move)) {
      const inside = rootsIn(move, values, within);
      if (inside.length) return inside;
    }
    return [];
  }

  return { effectOf, grid, isInside, preferredSpans, roots, rootsIn, slopeOf };
})());
