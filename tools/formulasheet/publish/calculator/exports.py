"""A formula to take away: as LaTeX, and as functions in Python, C and MATLAB."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markupsafe import Markup

from formulasheet.calculate.plan import inequalities
from formulasheet.calculate.solver import Solver
from formulasheet.equations import tree
from formulasheet.equations.meaning import has_arrays
from formulasheet.equations.printers.code import C, Language, Matlab, Python
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Equation, Link, Node
from formulasheet.errors import SheetError
from formulasheet.naming import unused_name
from formulasheet.publish.templating import render
from formulasheet.quantities.unit import coherent_relative
from formulasheet.records.formula import Formula
from formulasheet.records.symbols import Symbol

# Between the two characters of /* or */. A space put there keeps an author's text from ending a C comment.
_INSIDE_A_COMMENT_MARK = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)")


@dataclass(frozen=True)
class _Export:
    """One exported function. It gives the value of `expression`, or else whether all its `bounds` hold."""

    name: str
    result: str
    source: Equation
    expression: Node | None = None
    bounds: tuple[Link, ...] = ()
    remark: str = ""

    @property
    def trees(self) -> list[Node]:
        """What its code evaluates."""
        sides = [side for link in self.bounds for side in link.sides]
        return [self.expression] if self.expression else sides


def exports_html(formula: Formula) -> Markup:
    return render("exports.html", id=formula.id, exports=exports(formula))


def exports(formula: Formula) -> dict[str, str]:
    """The text in each language that can say it. C has no matrices, and only LaTeX has derivatives."""
    lines = [formula.latex(equation) for equation in formula.equations]
    gathered = "\\begin{gathered}\n" + " \\\\\n".join(f"  {line}" for line in lines) + "\n\\end{gathered}"
    texts = {"LaTeX": lines[0] if len(lines) == 1 else gathered}
    every = functions(formula)
    scalar = [function for function in every if not has_arrays(function.source, formula.shapes)]
    for language, usable in ((Python, every), (C, scalar), (Matlab, every)):
        if usable:
            texts[language.title] = _module(formula, usable, language)
    return texts


def functions(formula: Formula) -> list[_Export]:
    """The functions to export: one for each link that gives its equation's subject, and one for each bound."""
    try:
        solver = Solver.of(formula)
    except SheetError:
        return []
    found: dict[str, _Export] = {}
    for number, equation in solver.equations.items():
        for function in _functions_of(solver, number, equation):
            name = unused_name(function.name, found, "_")
            found[name] = replace(function, name=name)
    return list(found.values())


def _functions_of(solver: Solver, number: int, equation: Equation) -> Iterator[_Export]:
    formula = solver.formula
    if bounds := tuple(link for _, link in inequalities({number: equation})):
        yield _Export(f"{formula.id}_holds", "holds", equation, bounds=bounds, remark="Whether it holds.")
        return
    subject = solver.subject(equation)
    subject_side = next((side for side in equation.sides if subject in tree.names(side)), equation.sides[0])
    for link in equation.all_links():
        is_constant = set(tree.names(link)) <= set(formula.constants) and not formula.is_definition
        if subject_side not in link.sides or is_constant or tree.has_derivative(link):
            continue
        branches = next((m.branches for m in solver.moves if (m.link, m.symbol) == (link, subject)), ())
        if branches and not branches[0].conditions:
            remark = f"Of {len(branches)} roots, this is the principal one." if len(branches) > 1 else ""
            yield _Export(f"{formula.id}_{subject}", subject, link, branches[0].expression, remark=remark)
        else:
            difference = link.left if tree.is_zero(link.right) else link.difference
            remark = "The left side minus the right: zero where the equation holds."
            yield _Export(f"{formula.id}_residual", "residual", link, difference, remark=remark)


def _module(formula: Formula, exported: list[_Export], kind: type[Language]) -> str:
    own_names = (name for function in exported for name in (function.result, function.name))
    language = kind([*formula.symbols, *own_names], formula.shapes)
    preamble = language.preamble([node for function in exported for node in function.trees])
    definitions = [_definition(formula, function, language) for function in exported]
    return ("\n\n\n" if kind is Python else "\n\n").join([*preamble, *definitions]) + "\n"


def _definition(formula: Formula, function: _Export, language: Language) -> str:
    named = language.identifiers
    used = {name for node in function.trees for name in tree.names(node)}
    read = [symbol for name, symbol in formula.symbols.items() if name in used]
    parameters = [named[symbol.name] for symbol in read if symbol.value is None]
    constants = [f"{named[s.name]} = {language.literal(s.value)}" for s in read if s.value is not None]
    described = [*read, *(s for s in formula.symbols.values() if s.name == function.result and s not in read)]
    notes = [
        f"{formula.id}, {formula.title}. All values are in SI units.",
        to_text(function.source),
        *filter(None, [function.remark]),
        *(_description(named[symbol.name], symbol) for symbol in described),
    ]
    name, result, value = named[function.name], named[function.result], _value(function, language)
    match language:
        case Python():
            head, body, foot = f"def {name}({', '.join(parameters)}):", [*constants, f"return {value}"], []
            # Near the top of a file, Python would take "coding: x" for the name of its encoding.
            comments = [f"# {re.sub('(?<=coding)(?=[:=])', ' ', _one_line(note))}" for note in notes]
        case C():
            signature = ", ".join(f"double {parameter}" for parameter in parameters) or "void"
            head = f"{'int' if function.bounds else 'double'} {name}({signature}) {{"
            body, foot = [*(f"const double {each};" for each in constants), f"return {value};"], ["}"]
            comments = [f"/* {_INSIDE_A_COMMENT_MARK.sub(' ', _one_line(note))} */" for note in notes]
        case Matlab():
            head = f"function {result} = {name}({', '.join(parameters)})"
            body, foot = [*(f"{each};" for each in constants), f"{result} = {value};"], ["end"]
            comments = [f"% {_one_line(note)}" for note in notes]
        case _:
            raise NotImplementedError(f"no form for a function in {language.title}")
    return "\n".join([head, *(f"    {line}" for line in (*comments, *body)), *foot])


def _value(function: _Export, language: Language) -> str:
    if function.expression:
        return language.code(function.expression)
    code = language.code
    tests = [f"{code(link.left)} {link.relation} {code(link.right)}" for link in function.bounds]
    both = " && " if isinstance(language, C) else " & "
    return tests[0] if len(tests) == 1 else both.join(f"({test})" for test in tests)


def _description(identifier: str, symbol: Symbol) -> str:
    """A symbol with its meaning and the unit that the code needs, which is SI whatever the record shows."""
    unit = symbol.unit
    needed = unit.text if unit.is_coherent else f"{coherent_relative(unit)}, not {unit.text}"
    return f"{identifier} ({needed}), {symbol.meaning}"


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
