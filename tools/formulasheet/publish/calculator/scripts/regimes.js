// Which of a way's options answers, as calculate/choice.py decides it, and whether values obey what is assumed.
"use strict";

globalThis.formulasheetRegimes = (() => {
  const { add, entriesOf, entrywise, evaluate, holds, isDefined, largest, magnitude, multiply, oneByOne, solve, subtract } =
    formulasheetMath;
  const SAME = 1e-9; // Two regimes that meet at their edge give one root, but for rounding.
  const TYPED = 5e-3; // The most by which a number that is typed to three digits is off, as a share of it.
  const [CLAIMED, OPEN, UNCLAIMED, UNUSABLE] = [0, 1, 2, 3];

  // Whether one relation of a condition holds, or null if it cannot be told from these values.
  function satisfied({ truth, names }, values) {
    return truth && names.every((name) => isDefined(values.get(name))) ? evaluate(truth, values) === 1 : null;
  }

  // The values, with what the option's checks find from them.
  function checked(option, known) {
    const values = new Map(known);
    for (const move of option.checks) {
      const { roots } = move.needs.every((name) => isDefined(values.get(name))) ? solve([move], values) : { roots: [] };
      values.set(move.symbol, roots.length === 1 ? roots[0] : NaN);
    }
    return values;
  }

  const outcomes = (claims, values) => claims.flatMap(({ when }) => when.map((link) => satisfied(link, values)));

  // Follow one option. `failed` and `open` list the claims that do not hold, and those that cannot be told.
  function attempt(option, inputs, assumes) {
    const bounds = { when: assumes.filter(({ relation }) => relation !== "=" && relation !== "~=") };
    const faults = (values) =>
      outcomes([...option.claims, bounds], checked(option, values)).filter((each) => each === false).length;
    const solution = option.moves.length ? solve(option.moves, inputs, faults) : null;
    const found = new Map(solution?.values ?? inputs);
    if (solution?.roots.length) found.set(solution.symbol, solution.roots.at(-1));
    const values = checked(option, found);
    const failed = option.claims.filter((claim) => outcomes([claim], values).includes(false));
    const open = option.claims.filter((claim) => !failed.includes(claim) && outcomes([claim], values).includes(null));
    let grade = failed.length ? UNCLAIMED : open.length ? OPEN : CLAIMED;
    if (solution?.roots.length === 0 || failed.some(({ isReplaceable }) => isReplaceable)) grade = UNUSABLE;
    return { option, solution, values, failed, open, grade };
  }

  // Whether the conditions of one trial hold at what the other found. Those that both have are no difference.
  function covers(trial, other) {
    const own = trial.option.claims.filter(({ text }) => !other.option.claims.some((claim) => claim.text === text));
    return outcomes(own, checked(trial.option, [...trial.values, ...other.values])).every(Boolean);
  }

  function isAnotherAnswer(best, other) {
    if (!best.solution) return true; // Every inequality that is claimed must hold.
    if (best.option.isBoundary && best.option.moves.at(-1).link !== other.option.moves.at(-1).link) return true;
    const [ours, theirs] = [best, other].map(({ solution }) => solution.roots.at(-1));
    const isSame = other.solution.roots.length === 1 && largest(subtract(ours, theirs)) <= SAME * largest(theirs);
    return !isSame && !covers(best, other) && !covers(other, best);
  }

  // `chosen` has the best trial and any that is as good and another answer. With none, no regime is claimed here.
  function choose(options, inputs, assumes) {
    const trials = options.map((option) => attempt(option, inputs, assumes));
    const grade = Math.min(...trials.map((trial) => trial.grade));
    const [best, ...others] = trials.filter((trial) => trial.grade === grade);
    if (grade === UNUSABLE) {
      const isUnclaimed = trials.some(({ failed }) => failed.some(({ isReplaceable }) => isReplaceable));
      return { trials, chosen: isUnclaimed ? [] : [best] };
    }
    const chosen = [best, ...others.filter((other) => isAnotherAnswer(best, other))];
    const untold = new Set(chosen.flatMap(({ open }) => open.map(({ text }) => text)));
    return { trials, chosen: chosen.length > 1 && untold.size > 1 ? [] : chosen };
  }

  // Whether the inequalities of these trials hold, or null if a side is undefined.
  function verdict(chosen) {
    const each = chosen.map(({ option, values }) => holds(option.bounds, values));
    return each.includes(null) ? null : each.every(Boolean);
  }

  // The assumed relations that fail by more than the rounding of the `typed` symbols could explain.
  function broken(assumes, values, typed) {
    return assumes.filter((link) => {
      if (satisfied(link, values) !== false) return false;
      if (link.relation !== "=" && link.relation !== "~=") return true;
      const gap = evaluate(link.difference, values);
      let reach = 0;
      for (const name of link.names.filter(typed)) {
        for (const entry of oneByOne(values.get(name))) {
          const moved = new Map(values).set(name, add(values.get(name), multiply(TYPED, entry)));
          reach = add(reach, entrywise(magnitude, subtract(evaluate(link.difference, moved), gap)));
        }
      }
      return !entriesOf(entrywise((off, allowed) => magnitude(off) <= allowed, gap, reach)).every(Boolean);
    });
  }

  return { attempt, broken, choose, isUnusable: ({ grade }) => grade === UNUSABLE, verdict };
})();
