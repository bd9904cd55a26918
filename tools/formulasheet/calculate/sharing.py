"""What the inputs of a calculation share through earlier results, and where that had to be assumed."""

import itertools
from collections.abc import Hashable, Iterator, Sequence

from formulasheet.calculate.given import Input
from formulasheet.uncertainty.lineage import Lineage
from formulasheet.uncertainty.sources import ErrorSource, Stated


def linked_inputs(lineage: Lineage, names: Sequence[str], stated_now: Stated) -> tuple[str, ...]:
    """The inputs that earlier results correlate with another input, or whose own entries they correlate.

    `names` has one name for each of the lineage's parents, in their order.
    """
    owners: dict[ErrorSource, set[str]] = {}
    linked = set()
    for name, parent in zip(names, lineage.parents, strict=True):
        for source in parent.linear:
            owners.setdefault(source, set()).add(name)
        if parent.shape and any(each.parents and not each.rows for each in parent.ancestry):
            linked.add(name)
    earlier = (pair for pair, r in lineage.stated.items() if r and pair not in stated_now)
    pairs = ([owners.get(entry.source, set()) for entry in pair] for pair in earlier)
    groups = [*owners.values(), *(first | second for first, second in pairs if first and second)]
    linked.update(name for group in groups if len(group) > 1 for name in group)
    return tuple(name for name in names if name in linked)


def sharing_doubts(lineage: Lineage, inputs: Sequence[Input]) -> list[str]:
    """Warnings where two sources may be one quantity or two, and where a stated correlation hides another."""
    earlier = [p.origin.lineage for each in inputs for p in each.pieces if p.origin and p.origin.lineage]
    if not earlier:
        return []
    own = [source for parent in lineage.parents for source in _given_now(parent)]
    calculations = [own, *(list(each.linear) for each in earlier)]
    return list(dict.fromkeys([*_look_alikes(calculations), *_hidden_links(lineage)]))


def _given_now(lineage: Lineage) -> list[ErrorSource]:
    if lineage.source:
        return [lineage.source]
    return [source for row in lineage.rows if row for source in _given_now(row)]


def _look_alikes(calculations: Sequence[Sequence[ErrorSource]]) -> Iterator[str]:
    """A warning wherever it had to be guessed whether inputs with the same numbers are one quantity or two."""
    alike: dict[Hashable, dict[ErrorSource, set[int]]] = {}
    first_seen: dict[ErrorSource, ErrorSource] = {}
    for number, sources in enumerate(calculations):
        for source in (source for source in sources if source.numbers):
            alike.setdefault((source.numbers, source.token), {}).setdefault(source, set()).add(number)
            if first_seen.setdefault(source, source) is not source and source.token is None:
                yield (
                    f"{source.name} is typed alike in two calculations, and counts as one quantity; "
                    "to settle it, give one Normal or Estimate for each quantity"
                )
    for group in alike.values():
        pairs = itertools.combinations(group, 2)
        if apart := next(((a, b) for a, b in pairs if group[a].isdisjoint(group[b])), None):
            yield (
                f"{apart[0].name} and {apart[1].name} are given alike in two calculations, and count as two "
                "quantities; to settle it, give one Normal or Estimate for each quantity"
            )


def _hidden_links(lineage: Lineage) -> Iterator[str]:
    stated = {frozenset(entry.source for entry in pair) for pair in lineage.stated}
    for source in (source for source in lineage.linear if source.hidden):
        for other in lineage.linear:
            shares = other in source.hidden or not source.hidden.isdisjoint(other.hidden)
            if other != source and shares and frozenset((source, other)) not in stated:
                yield (
                    f"{source.name} has a stated correlation, which takes the place of its own: "
                    f"what it shares with {other.name} is left out"
                )
