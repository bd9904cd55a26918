"""What a docstring claims: one equality, with the other equations that define its symbols."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from formulasheet.drafting.reader.statements import Statement
from formulasheet.equations import tree
from formulasheet.equations.conditions import Condition, names_in
from formulasheet.equations.tree import Equation, Node
from formulasheet.equations.values import has_nested_integrals

_MOST_WAYS = 12  # Of choosing among the definitions for one equality.


@dataclass(frozen=True)
class Equality:
    """Two sides of an equation, which `chain` numbers. One that `is_inline` stands in the prose."""

    stated: Statement
    chain: int
    is_inline: bool = False

    @property
    def equation(self) -> Equation:
        return self.stated.equation


@dataclass(frozen=True)
class DocumentedClaim:
    """An equality, and for each symbol that is worked out the equalities that define it, one for each condition."""

    main: Equality
    definitions: Mapping[str, tuple[Equality, ...]]

    @property
    def equalities(self) -> list[Equality]:
        return [self.main, *itertools.chain(*self.definitions.values())]

    @cached_property
    def sides(self) -> tuple[Node, ...]:
        """The sides of the main equality, with the definitions written out."""
        return tuple(map(self._written_out, self.main.equation.sides))

    @cached_property
    def when(self) -> Condition:
        return tuple(chain.map(self._written_out) for chain in self.main.stated.when)

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The symbols that need a value from the function's call."""
        return tuple(dict.fromkeys((*tree.names(Equation(self.sides, ())), *names_in(self.when))))

    @cached_property
    def is_slow(self) -> bool:
        """Whether it holds an integral, or a sum within limits."""
        nodes = (node for side in self.sides for node in tree.walk(side))
        return any(isinstance(node, tree.Binder) and node.limits for node in nodes)

    def _written_out(self, node: Node) -> Node:
        values = {
            name: self._written_out(self._value(name))
            for name in tree.names(node)
            if name in self.definitions
        }
        return tree.substitute(node, values)

    def _value(self, name: str) -> Node:
        cases = self.definitions[name]
        values = tuple(each.equation.sides[1] for each in cases)
        return (
            tree.Cases(values, tuple(each.stated.when for each in cases))
            if cases[0].stated.when
            else values[0]
        )


def equalities_of(stated: Sequence[Statement], inline: Sequence[Statement]) -> list[Equality]:
    """The chains, cut into pairs of sides.

    The first side, and each side that is a lone symbol, is paired with every later one: a = b + c = d gives
    a = b + c and a = d. A last lone symbol is also paired with a first side that is none.
    """
    found = []
    for chain, each in enumerate((*stated, *inline)):
        sides = each.equation.sides
        firsts = [place for place, side in enumerate(sides) if not place or isinstance(side, tree.Name)]
        for first, later in itertools.product(firsts, range(len(sides))):
            is_reversed = first == len(sides) - 1 and later == 0 and not isinstance(sides[0], tree.Name)
            if later > first or is_reversed:
                relation = each.equation.link(*sorted((first, later))).relation
                equation = Equation((sides[first], sides[later]), (relation,))
                if not (tree.has_derivative(equation) or equation.is_bound or has_nested_integrals(equation)):
                    found.append(Equality(replace(each, equation=equation), chain, chain >= len(stated)))
    return found


def heads_of(equalities: Sequence[Equality]) -> list[str]:
    """The symbols that the displays lead up to: those that are defined, and that no other definition needs."""
    displayed = [each.equation for each in equalities if not each.is_inline]
    if displayed and not displayed[0].definition and len(first := tree.names(displayed[0].sides[0])) == 1:
        return list(first)  # As in 1/√f = ...
    needed = {name for each in displayed for name in tree.names(each.sides[1])}
    return list(
        dict.fromkeys(found[0] for each in displayed if (found := each.definition) and found[0] not in needed)
    )


def claims_of(
    main: Equality, equalities: Sequence[Equality], given: Collection[str]
) -> list[DocumentedClaim]:
    """Each way of working its symbols out or leaving them open. The symbols that are `given` stay open."""
    alternatives: dict[str, list[tuple[Equality, ...]]] = {}
    for each in equalities:
        if (
            each.chain != main.chain
            and (definition := each.equation.definition)
            and definition[0] not in given
        ):
            ways = alternatives.setdefault(definition[0], [])
            if each.stated.when and ways and ways[-1][0].stated.when and ways[-1][-1].chain != each.chain:
                ways[-1] += (each,)
            else:
                ways.append((each,))

    def ways_from(
        waiting: Sequence[str], chosen: Mapping[str, tuple[Equality, ...]], left: frozenset[str]
    ) -> Iterator[DocumentedClaim]:
        name = next((each for each in waiting if each not in chosen and each not in left), None)
        if name is None:
            yield DocumentedClaim(main, chosen)
            return
        for way in alternatives.get(name, ()):
            needed = [used for each in way for used in each.stated.names if used != name]
            if name not in _reached(needed, chosen):
                yield from ways_from([*waiting, *needed], {**chosen, name: way}, left)
        yield from ways_from(waiting, chosen, left | {name})

    return list(itertools.islice(ways_from(main.stated.names, {}, frozenset()), _MOST_WAYS))


def _reached(names: Sequence[str], definitions: Mapping[str, tuple[Equality, ...]]) -> list[str]:
    """These symbols, and all that their definitions hold."""
    reached = list(names)
    for name in reached:  # The list grows as it is read.
        reached += [
            used for each in definitions.get(name, ()) for used in each.stated.names if used not in reached
        ]
    return reached
