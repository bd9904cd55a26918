// The roots of a function among the points of a grid, told apart from rounding as equations/scanning.py does it.
// A `gap` has the function's `value`, and `at`, which gives a point: its `x`, its value `f` and the `error` of that.
"use strict";

Object.assign(formulasheetMath, (() => {
  const HAIR = 1e-9; // How far an end of the grid is nudged to see if it is a root, as a share of one step.
  const CLEAR = 1e6; // A value is clear if it is so many times its error.
  const [FADED, CROSSED] = [1e-5, 0.1]; // The most error, as a share of the nearest clear values, at two kinds of root.
  const isClear = (point) => Math.abs(point?.f) > CLEAR * point?.error;

  // Narrow the pair down to the two neighbours between which `holds` stops being true.
  function bisect(holds, yes, no) {
    for (let step = 0; step < 100; step++) {
      const middle = yes + (no - yes) / 2;
      if (middle === yes || middle === no) break;
      if (holds(middle)) yes = middle;
      else no = middle;
    }
    return [yes, no];
  }

  // The bottom of a dip, by ternary search.
  function lowest(height, low, high) {
    for (let step = 0; step < 90; step++) {
      const [first, second] = [low + (high - low) / 3, high - (high - low) / 3];
      if (height(first) > height(second)) low = first;
      else high = second;
    }
    return (low + high) / 2;
  }

  // The grid, with points moved to the edges of where the link is defined and to the bottoms of dips.
  function adjustedGrid({ value, at }, places) {
    const scanned = places.map(at);
    const edged = scanned.map((point, index) => {
      if (!Number.isNaN(point.f)) return point;
      const inside = [scanned[index + 1], scanned[index - 1]].find((next) => next && !Number.isNaN(next.f));
      return inside ? at(bisect((x) => !Number.isNaN(value(x)), inside.x, point.x)[0]) : point;
    });
    return edged.map((point, index) => {
      const [before, after, sign] = [edged[index - 1], edged[index + 1], Math.sign(point.f)];
      if (!before || !after) return point;
      const [left, middle, right] = [before, point, after].map(({ f }) => sign * f);
      const noise = point.error;
      const dips = middle > noise && middle < left && middle <= right && left + right - 2 * middle > 8 * noise;
      return dips ? at(lowest((x) => sign * value(x), before.x, after.x)) : point;
    });
  }

  // Give each point its `sign`, and its `scale`: the larger of the nearest clear values to its left and right.
  function annotate(gap, points) {
    for (const point of points) point.sign = Math.abs(point.f) <= point.error ? 0 : Math.sign(point.f);
    // A root at an end of the interval: cos(90°) is not 0 in floating point, but a tiny move makes it so.
    for (const [end, inner] of [points, points.slice(-2).reverse()]) {
      const nudged = gap.value(end.x + HAIR * (inner.x - end.x));
      if (Math.abs(end.f) <= Math.min(Math.abs(nudged - end.f), Math.abs(inner.f))) end.sign = 0;
    }
    for (const ordered of [points, [...points].reverse()]) {
      let last = 0;
      for (const point of ordered) point.scale = Math.max(point.scale ?? 0, (last = isClear(point) ? Math.abs(point.f) : last));
    }
    for (const point of points) point.scale ||= Infinity;
  }

  // The root between two points whose signs differ, in a list that is empty for a pole or a step.
  function crossing(gap, low, high, isBlurred) {
    const [near, far] = bisect((x) => low.sign * gap.value(x) > 0, low.x, high.x).map(gap.at);
    if (gap.hasPlateaus && far.f === 0) return gap.stretch(low, far, high);
    const [jump, error] = [Math.abs(low.f - high.f), near.error + far.error];
    const [left, allowed] = [Math.max(Math.abs(near.f), Math.abs(far.f)), CROSSED * Math.max(low.scale, high.scale)];
    const isRounding = left <= Math.min(error, jump) && (isBlurred ? error : left) <= allowed;
    const isRoot = isRounding || (!isBlurred && left <= Math.min(1e-6 * jump, allowed));
    return isRoot ? [(Math.abs(near.f) < Math.abs(far.f) ? near : far).x] : [];
  }

  // The roots in a run of points that have no sign, between two that may be missing.
  function rootsOfRun(gap, before, run, after, jumps) {
    const hasFaded = ({ error, scale }) => error <= FADED * scale;
    const places = (points) => points.map(({ x }) => x);
    if (run.some(hasFaded) && gap.hasPlateaus && run.length === 1 && run[0].f === 0) return gap.stretch(before, run[0], after);
    if (run.some(hasFaded) && (gap.hasPlateaus || run.length === 1)) return places(run.filter(hasFaded));
    const zeros = run.filter((point) => hasFaded(point) && (point.error > 0 || jumps.has(point.x))); // Not by underflow.
    const beside = [before, after].filter(Boolean);
    const isAtAnEnd = beside.some(({ f }) => Number.isNaN(f)) || beside.length < (gap.hasEnds ? 2 : 1);
    if (zeros.length && (isAtAnEnd || beside.some(isClear))) return places(zeros); // A whole stretch fits.
    const middle = run.reduce((least, point) => (Math.abs(point.x) < Math.abs(least.x) ? point : least));
    const spansZero = run[0].x <= 0 && 0 <= run.at(-1).x && hasFaded(middle);
    if (spansZero && Math.abs(gap.at(0).f) <= gap.at(0).error) return [0];
    if (before?.sign * after?.sign < 0) return crossing(gap, before, after, true);
    return beside.length === 2 && zeros.length && !spansZero ? [zeros[zeros.length >> 1].x] : [];
  }

  // `jumps` are those of the places that lie beside one.
  function scan(gap, places, jumps) {
    const points = adjustedGrid(gap, places);
    annotate(gap, points);
    let first = 0;
    return points.flatMap((point, index) => {
      const next = points[index + 1];
      if (point.sign === 0) return next?.sign === 0 ? [] : rootsOfRun(gap, points[first - 1], points.slice(first, index + 1), next, jumps);
      first = index + 1;
      return point.sign * next?.sign < 0 ? crossing(gap, point, next, false) : [];
    });
  }

  return { bisect, scan };
})());
