"""A formula to take away: as LaTeX, and as functions in Python, C and MATLAB."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup
from pylatexenc.latexencode import unicode_to_latex

from formulasheet.calculate.claims import caption
from formulasheet.calculate.statement import assumption, gathered, provisos
from formulasheet.calculate.tested import TestedSpans
from formulasheet.equations import tree
from formulasheet.equations.printers.code import C, Language, Matlab, Python
from formulasheet.publish.calculator.definitions import definition, one_line
from formulasheet.publish.calculator.functions import Export, cases_by_name
from formulasheet.publish.templating import render
from formulasheet.records.formula import Formula

_LANGUAGES = Python, C, Matlab


class Omission(NamedTuple):
    """Equations that have no function in some languages, and a sentence that says why."""

    languages: tuple[str, ...]
    numbers: tuple[int, ...]
    reason: str


def exports_html(formula: Formula, tested: TestedSpans = ()) -> Markup:
    texts = exports(formula, tested)
    return (
        render("exports.html", id=formula.id, exports=texts, omissions=omissions(formula))
        if texts
        else Markup()
    )


def exports(formula: Formula, tested: TestedSpans = ()) -> dict[str, str]:
    """The text in each language that can say any of it. `omissions` says why the rest is missing."""
    if not formula.equations:
        return {}
    lines = [_latex_line(formula, number) for number in range(1, len(formula.equations) + 1)]
    if formula.assumes:
        lines.append(assumption(formula))
    texts = {"LaTeX": gathered(lines)}
    every = cases_by_name(formula)
    for kind in _LANGUAGES:
        if usable := {name: cases for name, cases in every.items() if not _lack(formula, cases, kind)}:
            texts[kind.title] = _module(formula, tested, usable, kind)
    return texts


def omissions(formula: Formula) -> list[Omission]:
    """Its `numbers` are empty where an omission is of the whole formula."""
    found: dict[tuple[tuple[str, ...], str], list[int]] = {}
    every = cases_by_name(formula)
    for number, equation in enumerate(formula.equations, 1):
        own = [cases for cases in every.values() if [case.number for case in cases] == [number]]
        for languages, reason in _reasons(formula, equation, own):
            found.setdefault((languages, reason), []).append(number)
    return [
        Omission(languages, () if len(numbers) == len(formula.equations) else tuple(numbers), reason)
        for (languages, reason), numbers in found.items()
    ]


def _reasons(
    formula: Formula, equation: tree.Equation, functions: Sequence[Sequence[Export]]
) -> Iterator[tuple[tuple[str, ...], str]]:
    if not functions:
        titles = tuple(kind.title for kind in _LANGUAGES)
        if tree.has_derivative(equation):
            yield titles, "A derivative has no value at a single point."
        elif formula.constants.keys() >= set(tree.names(equation)):
            yield titles, "It holds only constants."
    for kind in _LANGUAGES:
        for reason in dict.fromkeys(filter(None, (_lack(formula, cases, kind) for cases in functions))):
            yield (kind.title,), reason


def _lack(formula: Formula, cases: Sequence[Export], kind: type[Language]) -> str:
    """Why the language cannot write this function, if it cannot."""
    nodes = (node for case in cases for root in case.trees for node in tree.walk(root))
    return next(filter(None, map(kind([], formula.shapes).lack, nodes)), "")


def _latex_line(formula: Formula, number: int) -> str:
    line = r" \quad ".join([formula.latex(formula.equations[number - 1]), *provisos(formula, number)])
    if title := one_line(caption(formula, number)):
        line += rf" \quad \text{{({unicode_to_latex(title, unknown_char_warning=False)})}}"
    return line


def _module(
    formula: Formula, tested: TestedSpans, by_name: Mapping[str, Sequence[Export]], kind: type[Language]
) -> str:
    """It is written twice: the first time shows what the code calls, which no symbol may then hide."""
    own_names = [each for name, cases in by_name.items() for each in (cases[0].result, name)]
    reserved: Collection[str] = ()
    for _ in range(2):
        language = kind([*formula.symbols, *own_names], formula.shapes, formula.complex_names, reserved)
        definitions = [definition(formula, tested, name, cases, language) for name, cases in by_name.items()]
        reserved = language.called
    return language.module(definitions)
