"""What the propagation of uncertainty cannot follow, and what it costs."""

from collections.abc import Iterator, Mapping

import numpy as np

from formulasheet.calculate.discontinuities import counts_in
from formulasheet.calculate.given import Input
from formulasheet.calculate.slopes import free_rate, rate_of_step
from formulasheet.calculate.solution import ExactSolution
from formulasheet.calculate.trials import PlanTrial
from formulasheet.equations import tree
from formulasheet.equations.derivative import ONE, derivative
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.values import evaluate
from formulasheet.errors import SheetError

#: About how often the body of an integral or of an endless sum is evaluated, and a link while a root is followed.
_PER_INTEGRAL, _PER_SEARCH = 256, 8
_OFF_AXIS = 1e-6


def require_exact_counts(solution: ExactSolution, uncertain: Mapping[str, Input]) -> None:
    """Refuse an uncertainty in what must be a whole number."""
    for piece in solution.pieces:
        moving = dict.fromkeys(uncertain, ONE)
        for move in piece.trial.plan.route:
            is_found_by_count = move.is_count and not moving.keys().isdisjoint(move.needs)
            if is_found_by_count or derivative(move.link.difference, moving):
                moving[move.symbol] = ONE
            for count, role in counts_in(move.link):
                if derivative(count, moving):
                    cause = f"{to_text(count)} is {role}, which is a whole number and cannot be uncertain"
                    raise SheetError(cause, "Leave out the ± of the inputs from which it comes")


def off_axis_warnings(solution: ExactSolution, uncertain: Mapping[str, Input]) -> Iterator[str]:
    """A warning for each real symbol that a complex link would make complex as the inputs move."""
    formula = solution.formula
    for trial in (piece.trial for piece in solution.pieces):
        route = trial.plan.route
        watched = [m for m in route if m.is_complex and m.symbol not in formula.complex_names]
        if not watched:
            continue
        # Moves of unrelated sizes, so that those of two numbers cannot cancel.
        shares = np.random.default_rng(0).uniform
        rates = {n: e.form.rate(e.value, e.u * shares(0.5, 1, e.u.shape)) for n, e in uncertain.items()}
        for move in route:
            if moving := {name: rates[name] for name in move.needs if name in rates}:
                rate = free_rate(formula, trial.values, move, moving)
                rates[move.symbol] = rate_of_step(formula, trial.values, move, moving)
                if move in watched and np.any(np.abs(rate.imag) > _OFF_AXIS * np.abs(rate)):
                    yield (
                        f"within the uncertainty of the inputs, {to_text(move.link)} makes {move.symbol} "
                        "complex; only its real part is followed"
                    )


def work_per_draw(trial: PlanTrial) -> int:
    """About how many times as long one draw takes for the sums and integrals on the route."""

    def work(node: tree.Node) -> int:
        inner = max(map(work, tree.children(node)), default=1)
        if not isinstance(node, tree.Iterated | tree.Integral):
            return inner
        span = tree.Binary("-", node.limits[1], node.limits[0])
        if isinstance(node, tree.Integral) or tree.unbound(span):
            return inner * (_PER_INTEGRAL if isinstance(node, tree.Integral) else _PER_SEARCH)
        terms = np.max(evaluate(span, trial.values, trial.formula.ranks)) + 1
        return inner * (max(int(terms), 1) if np.isfinite(terms) else _PER_INTEGRAL)

    each = ((work(move.link.difference), move) for move in trial.plan.route)
    return max((n * _PER_SEARCH if n > 1 and not move.branches else n for n, move in each), default=1)
