// Where inequalities hold as one symbol moves, as calculate/regions.py finds it.
// A region has its `span` and its `edges`. Each of those has an `x`, and whether it holds `below`, `on` and `above` it.
// Where the sides are equal, its `root` has the `moves` that find it, and the `values` from which they do.
"use strict";

globalThis.formulasheetRegions = (() => {
  const { bisect, compared, grid, isInside, preferredSpans, rootsIn } = formulasheetMath;
  const { attempt, isUnusable } = formulasheetRegimes;
  const [MOST_SHOWN, MOST_EDGES] = [6, 12];
  const BESIDE = 1e-6; // How far from a root the truth is tried, as a share of it.
  const ROUND_DIGITS = 9; // An edge that lies within rounding of a number with so few digits is that number.
  const SLACK = 1e-12;
  const ascending = (values) => [...new Set(values)].sort((a, b) => a - b);

  // Each option's last `move`, and the trial of the rest of it with the symbol at x.
  function trialsAt(options, inputs, x) {
    return options.map((option) => {
      const move = option.moves.at(-1);
      return { move, moves: option.moves, ...attempt({ ...option, moves: option.moves.slice(0, -1) }, new Map(inputs).set(move.symbol, x), []) };
    });
  }

  // With `exactly`, it holds on the limit only if the sides are equal to the last bit, as they are not at a pole.
  function truthAt(options, inputs, x, exactly = false) {
    const judged = new Map();
    for (const trial of trialsAt(options, inputs, x)) {
      if (!isUnusable(trial) && !judged.has(trial.move.link)) judged.set(trial.move.link, compared(trial.move.link, trial.values));
    }
    const found = [...judged.values()];
    const counts = ({ holds, isEven, gaps }) => holds && !(exactly && isEven && !gaps.includes(0));
    return { x, holds: found.length > 0 && found.every(counts), isEven: found.some(({ isEven }) => isEven) };
  }

  function bisected(truth, low, high) {
    const [x] = bisect((t) => truth(t).holds === low.holds, low.x, high.x);
    const round = Math.abs(x) < SLACK * (high.x - low.x) ? 0 : Number(x.toPrecision(ROUND_DIGITS));
    const isRound = !round || Math.abs(x - round) <= 10 * SLACK * Math.abs(x);
    return { x: isRound ? round : x, below: low.holds, on: isRound && truth(round, !low.onLimit && !high.onLimit).holds, above: high.holds };
  }

  function regionIn(options, inputs, span) {
    const truth = (x, exactly) => truthAt(options, inputs, x, exactly);
    const solved = trialsAt(options, inputs, 1).filter(({ solution }) => solution?.roots.length !== 0);
    const finders = new Map(solved.flatMap(({ move, moves, values }) => rootsIn(move, values, span).map((x) => [x, { moves, values }])));
    const roots = ascending(finders.keys());
    const beside = roots.flatMap((root) => [root * (1 - BESIDE), root * (1 + BESIDE)]);
    const between = roots.slice(1).map((root, index) => root / 2 + roots[index] / 2);
    const [atRoots, onPlateaus] = [new Set(roots), new Set(solved.some(({ move }) => move.link.canBeFlat) ? beside : [])];
    // Elsewhere than at a root or on its plateau, sides that seem equal have only been lost in rounding.
    const points = ascending([...grid(span), ...roots, ...beside, ...between])
      .map((x) => truth(x))
      .map((point) => ({ ...point, onLimit: atRoots.has(point.x) || (point.isEven && onPlateaus.has(point.x)) }))
      .filter(({ onLimit, isEven }) => onLimit || !isEven);
    const isAlone = (index) => points[index].onLimit && !points[index - 1]?.onLimit && !points[index + 1]?.onLimit;
    const edges = points.flatMap((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      const root = finders.get(point.x);
      if (isAlone(index)) return { x: point.x, below: !!before?.holds, on: point.holds, above: !!after?.holds, isRoot: true, root };
      return after && after.holds !== point.holds && !isAlone(index + 1) ? bisected(truth, point, after) : [];
    });
    const isAll = points.length > 0 && points.every(({ holds }) => holds);
    return { span, isAll, edges: edges.filter(({ below, on, above }) => below !== on || on !== above) };
  }

  // It lies where the symbol's roots are sought, unless it has further boundaries elsewhere.
  // It is null if no inequality is solved, none applies, the inputs do not tell which, or a symbol on the way has no one value.
  function region(options, inputs) {
    if (!options.every(({ isBoundary, moves }) => isBoundary && moves.at(-1).branches)) return null;
    const trials = trialsAt(options, inputs, 1);
    const counts = trials.map(({ solution }) => solution?.roots.length ?? 1);
    const isUntold = trials.some(({ open }) => open.some(({ isReplaceable }) => isReplaceable));
    if (isUntold || Math.max(...counts) !== 1) return null;
    const [spans, [low, high]] = [preferredSpans(trials[0].move), trials[0].move.assumed];
    if (grid(spans[0]).every((x) => trialsAt(options, inputs, x).every(isUnusable))) return null;
    const usual = regionIn(options, inputs, spans[0]);
    usual.isEndless = usual.edges.length > MOST_EDGES && usual.span[1] === Infinity;
    if (usual.isEndless || spans.length === 1) return usual;
    const wider = regionIn(options, inputs, spans.at(-1));
    const isMirrored = (x) => usual.edges.some((own) => Math.abs(x + own.x) <= 1e-9 * Math.abs(x));
    const isAnother = ({ x, isRoot }) => isRoot && !isInside(x, usual.span) && !isMirrored(x) && (low ?? -Infinity) < x && x < (high ?? Infinity);
    return wider.edges.some(isAnother) && wider.edges.length <= MOST_SHOWN ? wider : usual;
  }

  // If a region is all that lies on one side of one root, the sign for that side.
  function onlySide({ edges: [edge, other] }) {
    if (other || !edge?.isRoot || edge.below === edge.above) return "";
    return edge.below ? (edge.on ? "≤" : "<") : edge.on ? "≥" : ">";
  }

  // Texts and typeset names in turn, as in 1 ≤ x < 2 or x ≥ 3.
  function described({ edges }, name, show) {
    const before = (edge) => (edge.on ? " ≤ " : " < ");
    const pieces = [undefined, ...edges].flatMap((low, index) => {
      const high = edges[index];
      if (low && !low.below && !low.above) return [[name(), ` = ${show(low.x)}`]];
      if (!(low ? low.above : high.below)) return [];
      if (!high) return [[name(), `${low.on ? " ≥ " : " > "}${show(low.x)}`]];
      return [[low ? `${show(low.x)}${before(low)}` : "", name(), `${before(high)}${show(high.x)}`]];
    });
    return [...pieces.slice(0, MOST_SHOWN).flatMap((piece) => [" or ", ...piece]).slice(1), pieces.length > MOST_SHOWN ? " or …" : ""];
  }

  return { described, onlySide, region };
})();
