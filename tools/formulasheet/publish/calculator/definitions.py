"""One exported function: its signature, its comments, and the lines that prepare its inputs."""

import re
from collections.abc import Iterator, Mapping, Sequence

from formulasheet.calculate.claims import caption
from formulasheet.calculate.tested import TestedSpans, spans_of
from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.conditions import condition_text
from formulasheet.equations.printers.code import C, Language, Matlab, Python
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import has_arrays
from formulasheet.publish.calculator.functions import Export
from formulasheet.publish.calculator.statements import is_pointwise, outside_note, statements
from formulasheet.quantities.arrays import Span
from formulasheet.quantities.formatting import AS_DECLARED, UNIT_NOT_KNOWN
from formulasheet.quantities.mixed import coherent_relatives, is_unknown
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of
from formulasheet.records.symbols import Symbol

# Between the two characters of /* or */. A space put there keeps an author's text from ending a C comment.
_INSIDE_A_COMMENT_MARK = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)")


def definition(
    formula: Formula, tested: TestedSpans, title: str, cases: Sequence[Export], language: Language
) -> str:
    named, first = language.identifiers, cases[0]
    used = {name for case in cases for node in case.trees for name in tree.names(node)}
    read = [symbol for name, symbol in formula.symbols.items() if name in used]
    inputs = [symbol for symbol in read if symbol.value is None]
    described = [*read, *(s for s in formula.symbols.values() if s.name == first.result and s not in read)]
    notes = [
        f"{formula.id}, {formula.title}. {_units_note(described)}",
        *_notes(formula, cases, language),
        *(_description(symbol, named, symbol in read) for symbol in described),
        *(_tested_note(formula, tested, first, named) if len(cases) == 1 else ()),
    ]
    language.start_function()
    lines = statements(cases, language)
    body = [*_preparations(read, language), *_sizes(read, language), *lines]
    name, parameters = named[title], ", ".join(named[symbol.name] for symbol in inputs)
    gives_complex = any(c.expression and is_complex(c.expression, formula.complex_names) for c in cases)
    match language:
        case Python():
            head, foot = f"def {name}({parameters}):", []
            if inputs and is_pointwise(cases) and not _has_arrays(cases, language):
                kind = "bool" if first.bounds else "complex" if gives_complex else "float"
                head = f"@{language.use('np.vectorize')}(otypes=[{kind}])\n{head}"
            # Near the top of a file, Python would take "coding: x" for the name of its encoding.
            comments = [f"# {re.sub('(?<=coding)(?=[:=])', ' ', one_line(note))}" for note in notes]
        case C():
            signature = ", ".join(_c_parameter(formula, symbol, language) for symbol in inputs) or "void"
            kind = "int" if first.bounds else language.type_of(gives_complex)
            head, foot = f"{kind} {name}({signature}) {{", ["}"]
            comments = [f"/* {_INSIDE_A_COMMENT_MARK.sub(' ', one_line(note))} */" for note in notes]
        case Matlab():
            head, foot = f"function {named[first.result]} = {name}({parameters})", ["end"]
            comments = [f"% {one_line(note)}" for note in notes]
        case _:
            raise NotImplementedError(f"no form for a function in {language.title}")
    return "\n".join([head, *(f"    {line}" for line in (*comments, *body)), *foot])


def _units_note(symbols: Sequence[Symbol]) -> str:
    if any(is_unknown(symbol.unit) for symbol in symbols):
        return "Values of known unit are in SI. The others are bare numbers, which must fit them."
    return "All values are in SI units."


def _has_arrays(cases: Sequence[Export], language: Language) -> bool:
    return any(has_arrays(node, language.shapes) for case in cases for node in case.trees)


def _c_parameter(formula: Formula, symbol: Symbol, language: C) -> str:
    kind, name = language.type_of(symbol.is_complex), language.identifiers[symbol.name]
    takes = ", ".join(language.type_of(each in formula.complex_names) for each in symbol.of)
    return f"{kind} (*{name})({takes})" if takes else f"{kind} {name}"


def _preparations(read: Sequence[Symbol], language: Language) -> Iterator[str]:
    """The lines that set each constant, and that make an input the kind of array which the code expects."""
    for symbol in read:
        name = language.identifiers[symbol.name]
        if symbol.value is not None:
            line = f"{name} = {language.value(symbol.value)}"
            if isinstance(language, C):
                line = f"const {language.type_of(symbol.is_complex)} {line}"
            yield line if isinstance(language, Python) else f"{line};"
        elif symbol.of:
            continue
        elif isinstance(language, Python) and (symbol.shape or symbol.is_complex):
            kind = language.use("complex" if symbol.is_complex else "float")
            yield f"{name} = {language.use('np.asarray')}({name}, {kind})"
        elif isinstance(language, Matlab) and len(symbol.shape) == 1:
            yield f"{name} = {name}(:);"


def _sizes(read: Sequence[Symbol], language: Language) -> Iterator[str]:
    """The lines that find each named size. All arrays must agree on it, or a sum would skip entries."""
    if not isinstance(language, Python | Matlab):
        return
    for size, length in dict(language.sizes).items():
        name = language.identifiers[size]
        places = [(s.name, axis) for s in read if not s.of for axis, own in enumerate(s.shape) if own == size]
        first, *others = [language.length(tree.Name(array), axis) for array, axis in places] or [
            language.length(length.array, length.axis)
        ]
        complaint = f"the inputs disagree on the size {name}"
        if isinstance(language, Python):
            yield f"{name} = {first}"
            if others:
                yield f"if {' or '.join(f'{other} != {name}' for other in others)}:"
                yield f'    raise ValueError("{complaint}")'
        else:
            yield f"{name} = {first};"
            if others:
                agree = " && ".join(f"{other} == {name}" for other in others)
                yield f"{language.use('assert')}({agree}, '{complaint}');"


def _notes(formula: Formula, cases: Sequence[Export], language: Language) -> Iterator[str]:
    """What the function says, and where it is claimed."""
    for case in cases:
        title, when = caption(formula, case.number), condition_text(formula.when(case.number))
        yield to_text(case.source) + (f", where {when}" if when else "") + (f" ({title})" if title else "")
    yield from dict.fromkeys(case.remark for case in cases if case.remark)
    if cases[0].guard:
        yield outside_note(cases, language)
    elif formula.when(cases[0].number):
        yield "It does not test that condition, which its inputs cannot tell."
    counted = {name: unit for case in cases for name, unit in units_of(case.source).items()}
    if listed := ", ".join(f"{name} in {unit}" for name, unit in counted.items() if not unit.is_coherent):
        yield f"The equation counts {listed}. The function converts from and to SI."
    if is_pointwise(cases) and isinstance(language, Matlab):
        yield "It takes one point at a time."
    if formula.assumes:
        yield f"It assumes {condition_text(formula.assumes)}, and does not test that."


def _tested_note(
    formula: Formula, tested: TestedSpans, function: Export, named: Mapping[str, str]
) -> Iterator[str]:
    def worded(name: str, span: Span) -> str:
        return f"{named[name]} {AS_DECLARED.span(span, coherent_relatives(formula.symbols[name].unit))}"

    if spans := spans_of(tested, function.number):
        yield f"Tested with {', '.join(worded(name, span) for name, span in spans.items())}."


def _description(symbol: Symbol, named: Mapping[str, str], is_input: bool) -> str:
    unit, name = symbol.unit, named[symbol.name]
    needed = unit.text if unit.is_coherent else f"{coherent_relatives(unit)}, not {unit.text}"
    if is_unknown(unit):
        needed = UNIT_NOT_KNOWN
    if symbol.of and is_input:
        name += f"({', '.join(named[parameter] for parameter in symbol.of)}), a function"
    return f"{name} ({needed}), {symbol.meaning}"


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
