"""Lines of math to equations with their conditions, over symbols that the lines share."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from formulasheet.drafting.reader.atoms import Atoms, Unreadable, all_atoms, atoms_of
from formulasheet.drafting.reader.clauses import Clause, clauses_of, is_relation
from formulasheet.drafting.reader.constants import imaginary_units
from formulasheet.drafting.reader.expressions import Expression, side_of, sides_of
from formulasheet.drafting.reader.letters import is_letters
from formulasheet.drafting.reader.scope import Doubt, Scope, Vocabulary
from formulasheet.drafting.reader.spelling import latex_of
from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.conditions import Condition
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import Shape
from formulasheet.equations.tree import Equation, Node
from formulasheet.errors import SheetError
from formulasheet.records.meaning import read_equation, read_relations
from formulasheet.records.symbols import Symbol

_MOST_ARRAYS = 6  # Beyond so many, not every way of taking them for vectors and matrices is tried.


@dataclass(frozen=True)
class Statement:
    """One equation that was read. `remark` is what stood beside it and is no condition that could be read."""

    equation: Equation
    when: Condition = ()
    remark: str = ""


@dataclass(frozen=True)
class ReadLine:
    """What was read of one line. `obstacle` says why some or all of it was not."""

    latex: str
    stated: tuple[Statement, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    obstacle: str = ""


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

    A first pass finds the functions, and the symbols that are marked as vectors and matrices are. Those are then
    given the first shapes with which the most is read.
    """
    rows = list(map(_row, lines))
    whole = tuple(atom for row in rows if not isinstance(row, Unreadable) for atom in row)
    first = Scope(vocabulary, imaginary=imaginary_units(whole), has_differentials=_has_differentials(whole))
    _read(lines, rows, first)
    # A new symbol may have the name of a declared one that these lines do not use, or use as a function.
    if not vocabulary.is_complete:
        used = {
            symbol.name: symbol
            for key, symbol in vocabulary.by_key.items()
            if first.symbols.get(symbol.name) is symbol and key not in first.functions
        }
        vocabulary = replace(vocabulary, symbols=used)

    def attempt(
        shapes: Mapping[str, Shape], functions: Mapping[str, tuple[str, ...]]
    ) -> tuple[Transcript, Scope]:
        scope = Scope(vocabulary, dict(shapes), dict(functions), first.imaginary, first.has_differentials)
        return _read(lines, rows, scope), scope

    functions = attempt({}, {})[1].functions
    best: Transcript | None = None
    for shapes in _ways_to_shape(list(first.arrays), whole):
        transcript, scope = attempt(shapes, functions)
        if scope.shapes != shapes:
            transcript, _ = attempt(scope.shapes, functions)
        if best is None or _shortfall(transcript) < _shortfall(best):
            best = transcript
        if not _shortfall(best):
            break
    assert best
    return best


def _row(latex: str) -> Atoms | Unreadable:
    try:
        return atoms_of(latex)
    except Unreadable as obstacle:
        return obstacle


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


def _ways_to_shape(keys: list[str], row: Atoms) -> Iterator[dict[str, Shape]]:
    """All as vectors first, then with ever more of the capitals as matrices."""
    if not keys:
        yield {}
        return
    atoms = list(all_atoms(row))
    sizes: list[int | str] = [
        size for each in atoms if each.kind == "table" for size in (len(each.parts), len(each.parts[0]))
    ]
    is_spatial = any(each.is_sign("×") or each.text in ("→", "ˆ") for each in atoms)
    sizes += [3, "length"] if is_spatial else ["length", 3]
    capitals = [key for key in keys if re.sub(r"<.*?>|[_^].*", "", key).strip("˙¨ˆ¯˜{}").isupper()][
        :_MOST_ARRAYS
    ]
    for count in range(len(capitals) + 1):
        for matrices in itertools.combinations(capitals, count):
            for size in [size for size in dict.fromkeys(sizes) if size != 1][:3]:
                yield {key: (size, size) if key in matrices else (size,) for key in keys}


def _read(lines: Sequence[str], rows: Sequence[Atoms | Unreadable], scope: Scope) -> Transcript:
    read = [_line(latex, row, scope) for latex, row in zip(lines, rows, strict=True)]
    _mark_complex([each.equation for line in read for each in line.stated], scope)
    read = [_loadable(line, scope) for line in read]
    return Transcript((), scope.symbols, frozenset(scope.names.values())).of_lines(read)


def _line(latex: str, row: Atoms | Unreadable, scope: Scope) -> ReadLine:
    if isinstance(row, Unreadable):
        return ReadLine(latex, obstacle=str(row))
    stated: list[Statement] = []
    obstacles: list[str] = []
    premises: list[Clause] = []  # Conditions that stand before the equations.
    scope.doubts, is_open = [], False
    clauses, run = _without_run(clauses_of(row))
    for clause, after in itertools.zip_longest(clauses, clauses[1:]):
        if is_open and _is_beside(clause, stated[-1]):
            stated[-1] = _with_condition(stated[-1], clause, scope)
        elif not any(map(is_relation, clause.row)):
            obstacles.append(f"{latex_of(clause.row)} is no equation" if stated else "it is no equation")
        elif clause.is_conditional or (clause.is_bound and after and after.words == "then"):
            premises.append(clause)
        else:
            equations, obstacle = _equations(clause.row, scope)
            remark = "" if clause.has_only_a_link else clause.words
            for each in (Statement(equation, remark=remark) for equation in equations):
                stated.append(
                    reduce(lambda own, premise: _with_condition(own, premise, scope), premises, each)
                )
            obstacles += filter(None, [obstacle])
            is_open = bool(equations)
    if run and stated and not scope.vocabulary.is_complete:
        stated[-1] = replace(stated[-1], remark=f"{stated[-1].remark} {run}".strip())
    if not stated and not obstacles:
        obstacles.append("it is no equation")
    return ReadLine(latex, tuple(stated), tuple(scope.doubts) if stated else (), next(iter(obstacles), ""))


def _without_run(clauses: list[Clause]) -> tuple[list[Clause], str]:
    """The clauses before any list of values such as "i = 1, …, n", and that list."""
    for place, clause in enumerate(clauses):
        if place and len(clause.row) > 2 and clause.row[1].is_sign("="):
            following = [each for each in clauses[place + 1 : place + 2] if not each.words]
            is_continued = any(not any(map(is_relation, each.row)) for each in following)
            if is_continued or any(atom.is_sign(",", "…", "⋯") and not atom.style for atom in clause.row):
                return clauses[:place], "for " + ", ".join(latex_of(each.row) for each in clauses[place:])
    return clauses, ""


def _is_beside(clause: Clause, last: Statement) -> bool:
    """Whether the clause is about the equation before it, and no equation of its own."""
    is_continued = bool(last.when or last.remark) and clause.words in ("and", "or", "&")
    return clause.is_conditional or is_continued or (clause.is_bound and clause.words != "then")


def _with_condition(stated: Statement, clause: Clause, scope: Scope) -> Statement:
    row = clause.row
    if len(row) == 1 and row[0].is_brackets("()", "[]") and not row[0].has_scripts:
        row = row[0].parts[0]
    if clause.has_only_a_link and clause.words != "or" and row and not stated.remark:
        try:
            condition = Expression((), scope).condition_of(row)
        except (Unreadable, SheetError):
            pass
        else:
            return replace(stated, when=(*stated.when, *condition))
    earlier = " and ".join(map(to_text, stated.when))
    remark = " ".join(filter(None, (stated.remark or earlier, clause.words, latex_of(clause.row))))
    return Statement(stated.equation, (), remark)


def _equations(row: Atoms, scope: Scope) -> tuple[list[Equation], str]:
    """Each run of two or more sides that can be read, and why the first that cannot is not."""
    try:
        rows, relations = sides_of(row)
    except Unreadable as error:
        return [], str(error)
    sides: list[Node | None] = []
    obstacle = ""
    for side in rows:
        known_doubts = len(scope.doubts)
        try:
            sides.append(side_of(side, scope))
        except (Unreadable, SheetError, RecursionError) as error:
            sides.append(None)
            obstacle = obstacle or _why(error)
            del scope.doubts[known_doubts:]
    scope.bound.clear()
    equations = []
    for is_read, run in itertools.groupby(range(len(sides)), lambda place: sides[place] is not None):
        if is_read and len(places := list(run)) > 1:
            chain = tuple(node for place in places if (node := sides[place]))
            equations.append(Equation(chain, tuple(relations[places[0] : places[-1]])))
            _shape_lone_symbols(equations[-1], scope)
    return equations, obstacle


def _why(error: Exception) -> str:
    if isinstance(error, SheetError):
        return error.problems[0].cause
    return "it nests too deeply" if isinstance(error, RecursionError) else str(error)


def _shape_lone_symbols(equation: Equation, scope: Scope) -> None:
    """A new symbol that is a side by itself has the shape of the others, as in R = [...] and x = a ± b."""
    try:
        shapes = [scope.shape(side) for side in equation.sides if not isinstance(side, tree.Name)]
    except SheetError:
        return
    shape = next((each for each in shapes if each and "?" not in each), None)
    for key, name in scope.names.items():
        if shape and name in equation.lone_names:
            scope.shapes[key] = shape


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
            obstacle = obstacle or _why(error)
    return ReadLine(line.latex, tuple(kept), line.doubts if kept else (), obstacle)


def _require_loadable(stated: Statement, scope: Scope) -> None:
    def bare(node: Node) -> Node:
        return tree.number(node.value) if isinstance(node, tree.Number) else node

    symbols = {**scope.vocabulary.symbols, **scope.symbols} if scope.vocabulary.is_complete else scope.symbols
    if "j" in symbols and tree.IMAGINARY in tree.walk(stated.equation):
        raise SheetError("it has both a symbol j and the imaginary unit")
    read_equation(
        to_text(stated.equation.map(lambda side: tree.transform(side, bare))), symbols, allows_levels=True
    )
    for chain in stated.when:
        read_relations(to_text(chain.map(lambda side: tree.transform(side, bare))), symbols)
