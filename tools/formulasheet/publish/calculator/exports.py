"""A formula to take away: as LaTeX, and as functions in Python, C and MATLAB."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from markupsafe import Markup

from formulasheet.calculate.plan import inequalities, is_shaped
from formulasheet.calculate.solver import Solver
from formulasheet.equations.printers.code import (
    FROM_SCIPY,
    MATLAB,
    PYTHON,
    C,
    Language,
    identifiers,
    literal,
    to_code,
)
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Binary, Call, Equation, Node, has_derivative, is_zero, names, walk
from formulasheet.errors import SheetError
from formulasheet.publish.templating import render
from formulasheet.quantities.families import related_units
from formulasheet.quantities.unit import Unit
from formulasheet.records.formula import Formula, Symbol

_C_HELPERS = {
    "sign": "static double sign(double x) { return (x > 0) - (x < 0); }",
    "ellipk": """static double ellipk(double m) {
    double a = 1, g = sqrt(1 - m);
    if (g == 0) return INFINITY;
    for (int step = 0; step < 14; step++) {
        double mean = (a + g) / 2;
        g = sqrt(a * g);
        a = mean;
    }
    return 3.141592653589793 / (2 * a);
}""",
}


@dataclass(frozen=True)
class _Export:
    """One exported function. It gives the symbol `result`; or a residual; or whether all `bounds` hold."""

    name: str
    result: str
    source: Equation
    expression: Node | None = None
    bounds: tuple[Equation, ...] = ()
    remark: str = ""

    @property
    def reads(self) -> set[str]:
        trees = self.bounds if self.expression is None else (self.expression,)
        return {name for tree in trees for name in names(tree)}


def exports_html(formula: Formula) -> Markup:
    return render("exports.html", id=formula.id, exports=exports(formula))


def exports(formula: Formula) -> dict[str, str]:
    """The text in each language that can say it. C has no matrices, and only LaTeX has derivatives."""
    lines = [formula.latex(equation) for equation in formula.equations]
    gathered = "\\begin{gathered}\n" + " \\\\\n".join(f"  {line}" for line in lines) + "\n\\end{gathered}"
    texts = {"LaTeX": lines[0] if len(lines) == 1 else gathered}
    every = functions(formula)
    scalar = [function for function in every if not is_shaped(function.source, formula.shapes)]
    for language, usable in ((PYTHON, every), (C, scalar), (MATLAB, every)):
        if usable:
            texts[language.name] = _module(formula, usable, language)
    return texts


def functions(formula: Formula) -> list[_Export]:
    """A function for each link to an equation's subject, and one for each chain of inequalities."""
    try:
        solver = Solver.of(formula)
    except SheetError:
        return []
    found: dict[str, _Export] = {}
    for number, equation in solver.equations.items():
        for function in _functions_of(solver, number, equation):
            name, count = function.name, 1
            while name in found:
                count += 1
                name = f"{function.name}_{count}"
            found[name] = replace(function, name=name)
    return list(found.values())


def _functions_of(solver: Solver, number: int, equation: Equation) -> Iterator[_Export]:
    formula = solver.formula
    if bounds := tuple(link for _, link in inequalities({number: equation})):
        yield _Export(f"{formula.id}_holds", "holds", equation, bounds=bounds, remark="Whether it holds.")
        return
    subject = solver.subject(equation)
    home = next((member for member in equation.members if subject in names(member)), equation.members[0])
    for first, second in itertools.combinations(range(len(equation.members)), 2):
        link = Equation(
            (equation.members[first], equation.members[second]), (equation.relation(first, second),)
        )
        is_constant = set(names(link)) <= set(formula.constants) and not formula.is_definition
        if home not in link.members or is_constant or has_derivative(link):
            continue
        branches = next((m.branches for m in solver.moves if (m.link, m.symbol) == (link, subject)), ())
        if branches and not branches[0].conditions:
            remark = f"Of {len(branches)} roots, this is the principal one." if len(branches) > 1 else ""
            yield _Export(f"{formula.id}_{subject}", subject, link, branches[0].expression, remark=remark)
        else:
            left, right = link.members
            difference = left if is_zero(right) else Binary("-", left, right)
            remark = "The left side minus the right: zero where the equation holds."
            yield _Export(f"{formula.id}_residual", "residual", link, difference, remark=remark)


def _module(formula: Formula, exported: list[_Export], language: Language) -> str:
    named = identifiers([*formula.symbols, *(n for f in exported for n in (f.result, f.name))], language)
    called = {
        node.function
        for function in exported
        for node in walk(function.expression or function.source)
        if isinstance(node, Call)
    }
    blocks = [_definition(formula, function, language, named) for function in exported]
    if language is PYTHON:
        special = ", ".join(name for name in FROM_SCIPY if name in called)
        imports = "import numpy as np" + (special and f"\nfrom scipy.special import {special}")
        needs_imports = bool(special) or any("np." in block for block in blocks)
        blocks = [imports] * needs_imports + blocks
    if language is C:
        blocks = [
            "#include <math.h>",
            *(_c_helper(name) for name in _C_HELPERS if name in called),
            *blocks,
        ]
    return ("\n\n\n" if language is PYTHON else "\n\n").join(blocks) + "\n"


def _c_helper(name: str) -> str:
    """Guarded, so that several formulas can be pasted into one file."""
    guard = f"FORMULASHEET_{name.upper()}"
    return f"#ifndef {guard}\n#define {guard}\n{_C_HELPERS[name]}\n#endif"


def _definition(formula: Formula, function: _Export, language: Language, named: Mapping[str, str]) -> str:
    def code(node: Node) -> str:
        return to_code(node, language, named, formula.shapes)

    read = [symbol for name, symbol in formula.symbols.items() if name in function.reads]
    parameters = [named[symbol.name] for symbol in read if symbol.value is None]
    constants = [f"{named[s.name]} = {literal(s.value, language)}" for s in read if s.value is not None]
    described = [*read, *(s for s in formula.symbols.values() if s.name == function.result and s not in read)]
    notes = [
        f"{formula.id}, {formula.title}. All values are in SI units.",
        to_text(function.source),
        *filter(None, [function.remark]),
        *(_description(named[symbol.name], symbol) for symbol in described),
    ]
    comments = [_comment(note, language) for note in notes]
    tests = [
        f"{code(link.members[0])} {link.relations[0]} {code(link.members[1])}" for link in function.bounds
    ]
    joined = (
        tests[0] if len(tests) == 1 else (" && " if language is C else " & ").join(f"({t})" for t in tests)
    )
    value = joined if function.expression is None else code(function.expression)
    name, result = named[function.name], named[function.result]
    if language is PYTHON:
        head, body, foot = f"def {name}({', '.join(parameters)}):", [*constants, f"return {value}"], []
    elif language is C:
        signature = ", ".join(f"double {parameter}" for parameter in parameters) or "void"
        head = f"{'int' if function.bounds else 'double'} {name}({signature}) {{"
        body, foot = [*(f"const double {each};" for each in constants), f"return {value};"], ["}"]
    else:
        head = f"function {result} = {name}({', '.join(parameters)})"
        body, foot = [*(f"{each};" for each in constants), f"{result} = {value};"], ["end"]
    return "\n".join([head, *(f"    {line}" for line in (*comments, *body)), *foot])


def _description(identifier: str, symbol: Symbol) -> str:
    """The code works in coherent SI, whatever unit the record shows."""
    unit = symbol.unit
    if unit.scale == 1 and not unit.offset:
        return f"{identifier} ({unit.text}), {symbol.meaning}"
    return f"{identifier} ({_coherent(unit)}, not {unit.text}), {symbol.meaning}"


def _coherent(unit: Unit) -> str:
    """The first of a calculator's choices that is coherent says 'rad' or 'N m' where base units would not."""
    choices = (each.text for each in related_units(unit) if each.scale == 1 and not each.offset)
    return next(choices, str(unit.dimension))


def _comment(text: str, language: Language) -> str:
    """Any text as a one-line comment that it cannot end."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if language is C:
        return "/* " + re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", " ", line) + " */"
    # Near the top of a file, Python would take "coding: x" for the name of its encoding.
    return f"# {re.sub('(?<=coding)(?=[:=])', ' ', line)}" if language is PYTHON else f"% {line}"
