// Sums and products, and sums without an end, as equations/series.py works them out.
"use strict";

(() => {
  const { add, bound, compiled, divide, entriesOf, entrywise, estimate, explained, fail, forms, isDefined, largest, magnitude, multiply, parts, subtract } =
    formulasheetMath;
  const { snapped } = parts.elementary;
  const MOST_TERMS = 1_000_000; // Sums inside each other share them.
  const [FIRST_STRIDE, LAST_TERM] = [32, 2 ** 17];
  const NEGLIGIBLE = 1e-17;
  const SETTLED = 1e-11;
  const ROUNDING = 4 * Number.EPSILON;
  // As in calculate/cancellation.py, a sum is lost if its error passes these shares of its value and of its first terms.
  const [OF_VALUE, OF_FIRST_TERMS] = [1e-3, 1e-9];
  const counted = (count) => count.toLocaleString("en");

  // The product of the numbers of terms of the sums around the one at hand.
  let termsAround = 1;
  function among(count, calculate) {
    const before = termsAround;
    termsAround *= count;
    try {
      return calculate();
    } finally {
      termsAround = before;
    }
  }

  // Add terms until they no longer count, or until Richardson's method finds the limit of the partial sums.
  // It gives the `value` and its `error`.
  function endless(term, first, direction) {
    let [total, size, done, lastTerm, estimates] = [0, 0, 0, 0, []];
    const closed = (value, off) => ({ value, error: add(off, multiply(ROUNDING, size)) });
    while (done < LAST_TERM) {
      const stride = Math.max(FIRST_STRIDE, 2 ** Math.floor(Math.log2(done)) / 4);
      let [sum, added] = [0, 0];
      among(done + stride, () => {
        for (let step = done; step < done + stride; step++) {
          const found = term(first + direction * step);
          [sum, added] = [add(sum, found), add(added, entrywise(magnitude, found))];
        }
      });
      [total, size, done] = [add(total, sum), add(size, added), done + stride];
      if (!isDefined(size)) break;
      // Terms that are all 0 so far may yet rise, as those of a Poisson distribution with a large mean do.
      if (largest(added) <= NEGLIGIBLE * largest(size) && (largest(size) > 0 || done >= 4096)) return closed(total, added);
      if (done & (done - 1)) continue;
      const earlier = estimates;
      estimates = [total];
      for (const [place, before] of earlier.slice(0, 8).entries()) {
        estimates.push(add(estimates.at(-1), divide(subtract(estimates.at(-1), before), 2 ** (place + 1) - 1)));
      }
      // 1 − 1 + 1 − … has steady partial sums too, but its terms do not fall.
      const meanTerm = largest(added) / stride;
      const isFalling = earlier.length > 2 && meanTerm < 0.75 * lastTerm;
      const off = isFalling && entrywise(magnitude, subtract(estimates.at(-1), earlier.at(-1)));
      if (isFalling && largest(off) <= SETTLED * largest(size)) return closed(estimates.at(-1), off);
      lastTerm = meanTerm;
    }
    return { value: fail(`A sum does not settle within ${counted(LAST_TERM)} terms; it may diverge.`, total), error: 0 };
  }

  // The part towards −∞ is summed downwards.
  function bothWays(source, term, low, high) {
    const start = [low, high + 1, 0].find(Number.isFinite);
    const ways = [high === Infinity && [start, 1], low === -Infinity && [start - 1, -1]].filter(Boolean);
    const found = ways.map((way) => endless(term, ...way));
    const [value, error] = ["value", "error"].map((key) => found.reduce((sum, each) => add(sum, each[key]), 0));
    const [first, direction] = ways[0];
    const firstTerms = largest([0, 1, 2].reduce((sum, step) => add(sum, entrywise(magnitude, term(first + direction * step))), 0));
    const isLost = (own, off) => off > OF_VALUE * magnitude(own) && off > OF_FIRST_TERMS * firstTerms;
    if (entriesOf(entrywise(isLost, value, error)).some(Boolean)) return fail("The terms of a sum cancel, so that only rounding is left.", value);
    return estimate(source, value, error);
  }

  // `neutral` gives, from a term, the result of no terms.
  function iterated(noun, combine, neutral) {
    function accumulated(source, term, low, high) {
      const sample = () => explained(() => term(NaN))[0];
      if (Number.isNaN(high - low)) return fail("", sample());
      if (low !== Math.round(low) || high !== Math.round(high)) return fail(`A ${noun} has a limit that is no whole number.`, sample());
      if (high < low) return neutral(sample());
      if (high - low === Infinity && noun === "sum") return bothWays(source, term, low, high);
      const count = high - low + 1;
      if (count * termsAround > MOST_TERMS) return fail(`A ${noun} has more than ${counted(MOST_TERMS)} terms.`, sample());
      return among(count, () => {
        let total = term(low);
        for (let step = 1; step < count; step++) total = combine(total, term(low + step));
        return total;
      });
    }

    return (body, variable, ...limits) => {
      const [termsAt, ends] = [bound(body, variable), limits.map(compiled)];
      return (values) => accumulated(termsAt, termsAt(values), ...ends.map((end) => snapped(end(values))));
    };
  }

  forms.set("sum", iterated("sum", add, (term) => entrywise(() => 0, term)));
  forms.set("product", iterated("product", multiply, (term) => entrywise(() => 1, term)));
  // The terms are listed, as a vector or as the rows of a matrix.
  forms.set("each", (body, variable, ...limits) => {
    const [termsAt, ends] = [bound(body, variable), limits.map(compiled)];
    return (values) => {
      const [term, [low, high]] = [termsAt(values), ends.map((end) => end(values))];
      if (high < low) throw new formulasheetMath.Refusal("There are too few entries for this equation.");
      return Array.from({ length: high - low + 1 }, (_, step) => term(low + step));
    };
  });
  forms.set("matrix product", iterated("product", (a, b) => parts.arrays.product(a, b), (term) => parts.arrays.eye(term.length)));
})();
