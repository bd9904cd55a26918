"""One line of math to its equations, each with its conditions."""

import itertools
from dataclasses import dataclass, replace
from functools import reduce

from formulasheet.drafting.reader.atoms import Atoms, Unreadable, atoms_of
from formulasheet.drafting.reader.clauses import Clause, clauses_of, is_relation
from formulasheet.drafting.reader.expressions import Expression, side_of, sides_of
from formulasheet.drafting.reader.scope import Doubt, Scope
from formulasheet.drafting.reader.slips import with_missing_braces
from formulasheet.drafting.reader.spelling import latex_of
from formulasheet.equations import tree
from formulasheet.equations.conditions import Condition, names_in
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.size_limits import check_size
from formulasheet.equations.tree import Equation, Node
from formulasheet.errors import SheetError


@dataclass(frozen=True)
class Statement:
    """One equation that was read. `remark` is what stood beside it and is no condition that could be read."""

    equation: Equation
    when: Condition = ()
    remark: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        """The symbols of the equation, and then those of its conditions. One may occur in both."""
        return (*tree.names(self.equation), *names_in(self.when))


@dataclass(frozen=True)
class ReadLine:
    """What was read of one line. `obstacle` says why some or all of it was not."""

    latex: str
    stated: tuple[Statement, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    obstacle: str = ""


def read_line(latex: str, scope: Scope) -> ReadLine:
    scope.doubts = []
    try:
        row = atoms_of(latex if scope.vocabulary.is_complete else with_missing_braces(latex, scope))
    except Unreadable as error:
        return ReadLine(latex, obstacle=str(error))
    stated: list[Statement] = []
    obstacles: list[str] = []
    premises: list[Clause] = []  # Conditions that stand before the equations.
    is_open = False
    clauses, run = _without_run(clauses_of(row))
    if any(each.words == "or" and not each.is_bound for each in clauses):
        return ReadLine(latex, obstacle='"or" could join two cases, or two forms of one equation')
    for clause, after in itertools.zip_longest(clauses, clauses[1:]):
        if is_open and _is_beside(clause, stated[-1]):
            stated[-1] = _with_condition(stated[-1], clause, scope)
        elif not any(map(is_relation, clause.row)):
            obstacles.append(f"{latex_of(clause.row)} is no equation" if stated else "it is no equation")
        elif clause.is_conditional or (clause.is_bound and after and after.words == "then"):
            premises.append(clause)
        else:
            equations, obstacle = _equations(clause.row, scope)
            if equations and after and after.words == "then":
                scope.doubt(
                    f"{latex_of(clause.row)} is read as a claim; it could be a condition of what follows"
                )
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
            node = side_of(side, scope)
            check_size(node)
            sides.append(node)
        except (Unreadable, SheetError, RecursionError) as error:
            sides.append(None)
            obstacle = obstacle or why_unread(error)
            del scope.doubts[known_doubts:]
    scope.bound.clear()
    equations = []
    for is_read, run in itertools.groupby(range(len(sides)), lambda place: sides[place] is not None):
        if is_read and len(places := list(run)) > 1:
            chain = tuple(filter(None, (sides[place] for place in places)))
            equations.append(Equation(chain, tuple(relations[places[0] : places[-1]])))
            _shape_lone_symbols(equations[-1], scope)
    return equations, obstacle


def why_unread(error: Exception) -> str:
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
