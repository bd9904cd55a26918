"""Several lines of math, read over symbols that they share."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from formulasheet.drafting.reader.atoms import Atoms, Unreadable, all_atoms, atoms_of
from formulasheet.drafting.reader.constants import imaginary_units
from formulasheet.drafting.reader.letters import is_letters
from formulasheet.drafting.reader.scope import Doubt, Habits, Scope, Vocabulary
from formulasheet.drafting.reader.shapes import ways_to_shape
from formulasheet.drafting.reader.statements import ReadLine, Statement, read_line, why_unread
from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import Shape
from formulasheet.equations.tree import Equation, Node
from formulasheet.errors import SheetError
from formulasheet.records.meaning import read_equation, read_relations
from formulasheet.records.symbols import Symbol


@dataclass(frozen=True)
class Transcript:
    """Some lines, and all the symbols that their equations hold. `new` names those that were not declared."""

    lines: tuple[ReadLine, ...]
    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    new: frozenset[str] = frozenset()

    @property
    def stated(self) -> list[Statement]:
        return [each for line in self.lines for each in line.stated]

    @property
    def doubts(self) -> list[Doubt]:
        return list(dict.fromkeys(doubt for line in self.lines for doubt in line.doubts))

    def of_lines(self, lines: Iterable[ReadLine]) -> "Transcript":
        """These lines, with just the symbols that they need."""
        lines = tuple(lines)
        chains = (chain for line in lines for each in line.stated for chain in (each.equation, *each.when))
        names = list(
            dict.fromkeys(name for chain in chains for name in tree.names(chain) if name in self.symbols)
        )
        for name in names:  # The list grows as it is read.
            others = (*self.symbols[name].of, self.symbols[name].rate_of)
            names += [each for each in others if each in self.symbols and each not in names]
        return Transcript(lines, {name: self.symbols[name] for name in names}, self.new.intersection(names))


def transcribe(lines: Sequence[str], vocabulary: Vocabulary) -> Transcript:
    """Read lines that have no & and no \\\\ of their own, and no macro of the author's.

    Two first passes find the functions, and the symbols that are marked or used as vectors and matrices are. Those
    are then given the first shapes with which the most is read.
    """
    whole = tuple(atom for latex in lines for atom in _atoms(latex))
    habits = Habits(imaginary_units(whole), _has_differentials(whole))
    first = Scope(vocabulary, habits)
    _read(lines, first)
    if not vocabulary.is_complete:
        # A new symbol may have the name of a declared one that these lines do not use, or use as a function.
        used = (each for key, each in vocabulary.by_key.items() if key not in first.functions)
        vocabulary = replace(
            vocabulary, symbols={each.name: each for each in used if first.symbols.get(each.name) is each}
        )
    second = Scope(vocabulary, habits, arrays=dict(first.arrays))
    _read(lines, second)

    def attempt(shapes: Mapping[str, Shape], is_algebra: bool) -> Transcript:
        scope = Scope(
            vocabulary, habits._replace(has_plain_matrices=is_algebra), dict(shapes), dict(second.functions)
        )
        transcript = _read(lines, scope)
        if scope.shapes == shapes:
            return transcript
        return _read(lines, Scope(vocabulary, scope.habits, scope.shapes, dict(second.functions)))

    attempts = []
    for shapes in ways_to_shape(second, whole):
        attempts.append(attempt(shapes, second.has_plain_matrix))
        if not _shortfall(attempts[-1]):
            break
    return min(attempts, key=_shortfall)


def _atoms(latex: str) -> Atoms:
    with suppress(Unreadable):
        return atoms_of(latex)
    return ()


def _shortfall(transcript: Transcript) -> int:
    return sum(bool(line.obstacle) for line in transcript.lines)


def _has_differentials(row: Atoms) -> bool:
    """Whether a slanted d always has a letter after it, and stands twice or first, as in dU = T dS."""
    rows = (row, *(part for atom in all_atoms(row) for part in atom.parts))
    pairs = [pair for each in rows for pair in itertools.zip_longest(each, each[1:]) if pair[0].text == "d"]
    are_prefixes = all(
        after and not d.has_scripts and is_letters(after) and after.kind != "word" for d, after in pairs
    )
    return are_prefixes and (len(pairs) > 1 or (bool(pairs) and pairs[0][0] is row[0]))


def _read(lines: Sequence[str], scope: Scope) -> Transcript:
    read = [read_line(latex, scope) for latex in lines]
    _mark_complex([each.equation for line in read for each in line.stated], scope)
    read = [_loadable(line, scope) for line in read]
    return Transcript((), scope.symbols, frozenset(scope.names.values())).of_lines(read)


def _mark_complex(equations: Sequence[Equation], scope: Scope) -> None:
    for equation in equations:
        complex_names = [name for name, symbol in scope.symbols.items() if symbol.is_complex]
        if any(is_complex(side, complex_names) for side in equation.sides):
            for name in set(equation.lone_names).intersection(scope.names.values()):
                scope.symbols[name] = replace(scope.symbols[name], is_complex=True)


def _loadable(line: ReadLine, scope: Scope) -> ReadLine:
    """The line without any equation that a record could not hold."""
    kept, obstacle = [], line.obstacle
    for each in line.stated:
        try:
            _require_loadable(each, scope)
            kept.append(each)
        except SheetError as error:
            obstacle = obstacle or why_unread(error)
    return ReadLine(line.latex, tuple(kept), line.doubts if kept else (), obstacle)


def _require_loadable(stated: Statement, scope: Scope) -> None:
    def bare(node: Node) -> Node:
        return tree.number(node.value) if isinstance(node, tree.Number) else node

    symbols = {**scope.vocabulary.symbols, **scope.symbols} if scope.vocabulary.is_complete else scope.symbols
    if "j" in symbols and tree.IMAGINARY in tree.walk(stated.equation):
        raise SheetError("it has both a symbol j and the imaginary unit")
    inner = (
        node
        for side in stated.equation.sides
        for part in tree.children(side)
        if not isinstance(side, tree.Negative | tree.Cases)
        for node in tree.walk(part)
    )
    if scale := next(
        (node for node in inner if isinstance(node, tree.Number) and node.unit and node.unit.offset), None
    ):
        raise SheetError(f"{to_text(scale)} could be a temperature, or a difference of two")
    read_equation(
        to_text(stated.equation.map(lambda side: tree.transform(side, bare))), symbols, allows_levels=True
    )
    for chain in stated.when:
        read_relations(to_text(chain.map(lambda side: tree.transform(side, bare))), symbols)
