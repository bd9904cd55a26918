"""The branches of `cases`: where each is taken, and whether the evidence takes them all."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from formulasheet.equations import tree
from formulasheet.equations.conditions import Condition, condition_text, links_of
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Relation
from formulasheet.judge.batches import Batch, Missing
from formulasheet.judge.changes import THRESHOLD_SHIFT, scaled
from formulasheet.judge.results import Flaw
from formulasheet.records.formula import Formula

_OPPOSITE: dict[Relation, Relation] = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "!=": "="}


def _cases_in(equation: Equation) -> list[tree.Cases]:
    """The `cases` whose branch is settled by the values of symbols alone, and not by an index or a derivative."""

    def is_plain(chain: Equation) -> bool:
        return not any(map(tree.unbound, chain.sides)) and not tree.needs_expressions(chain)

    found = (node for node in tree.walk(equation) if isinstance(node, tree.Cases))
    return [node for node in found if all(map(is_plain, node.chains))]


def regions_of(equation: Equation) -> Iterator[Condition]:
    """Conditions that lead into each branch, and to just beside each threshold."""
    for node in _cases_in(equation):
        earlier: Condition = ()
        for condition in node.conditions:
            yield earlier + condition
            links = [link for link in links_of(condition) if link.is_bound]
            for link in links:
                moving, threshold = link.sides if tree.names(link.left) else link.sides[::-1]
                if tree.is_zero(threshold):
                    continue
                for factor in (1 + THRESHOLD_SHIFT, 1 - THRESHOLD_SHIFT):
                    shifted = scaled(factor, threshold)
                    yield (Equation((threshold, moving, shifted), ("<", "<")),)
                    yield (Equation((shifted, moving, threshold), ("<", "<")),)
            if links:
                earlier += (Equation(links[-1].sides, (_OPPOSITE[links[-1].relation],)),)
        yield earlier


def untaken(formula: Formula, number: int, batches: Sequence[Batch]) -> Iterator[Flaw]:
    """A flaw for each branch that none of this evidence takes."""
    for node in _cases_in(formula.equations[number - 1]):
        picks, taken = node.numbered(), set()
        for batch in batches:
            with suppress(Missing):
                taken.update(batch.evaluate(picks).tolist())
        for place, value in enumerate(node.values):
            if place not in taken:
                is_last = place == len(node.conditions)
                where = "otherwise" if is_last else f"where {condition_text(node.conditions[place])}"
                yield Flaw(
                    cause=f"no evidence takes the case {to_text(value)}, {where}",
                    remedy="Add evidence there, or remove the case",
                    line=formula.document.line("equations", number - 1),
                )
