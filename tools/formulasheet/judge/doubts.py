"""Doubts that the planted errors cannot raise. A `Flaw` withholds the mark, and a text is only a notice."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element, tostring

import numpy as np

from formulasheet.equations import tree
from formulasheet.equations.conditions import names_in
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.notation import appearance, hidden_operation
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.shapes import has_arrays, is_square, shape_of
from formulasheet.equations.values import has_nested_integrals, is_approximated
from formulasheet.judge.coverage import Coverage, outputs_of
from formulasheet.judge.links import JudgedLink
from formulasheet.judge.parts import Part
from formulasheet.judge.probes import PLAUSIBLE, Probes
from formulasheet.judge.results import Flaw, resolution_text
from formulasheet.judge.trial import Trial
from formulasheet.judge.unknown_units import unknown_unit_flaws
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import counted, to_fewest
from formulasheet.records.conversions import typed_conversions
from formulasheet.records.formula import Formula
from formulasheet.records.toml import line_within

_OF_ENTRIES = ("re", "im", "conj")  # Nobody takes these for anything else.
_LAST_BITS = 16  # Sides that differ by no more than so many times the allowance for rounding.
_SPARE_DIGITS = 2  # So many more digits than were checked draw a notice.
_FEWEST_DIGITS = 5  # A shorter number in an equation, such as 0.3164, is how a coefficient is usually given.
_FINE_ENOUGH = 1e-9
_ZERO = 1e-13  # A value below this share of the largest in its check is a zero, but for rounding.
_MOST_POINTS = 1_000  # Enough to see whether two inputs vary apart.


def of_record(formula: Formula, trials: Sequence[Trial]) -> Iterator[Flaw | str]:
    """What is misleading in the record as it is shown, whatever the evidence says."""
    yield from unknown_unit_flaws(formula)
    if formula.shown:
        yield Flaw(
            cause="the LaTeX in 'shown' is not tested",
            remedy="Write it in 'equations', or move it to the notes",
            line=formula.document.line("shown"),
        )
    chains = (*formula.equations, *formula.assumes, *itertools.chain(*formula.whens))
    shown = [formula.symbols[name] for name in names_in(chains)]
    has_pi = any(node == tree.PI for chain in chains for node in tree.walk(chain))
    looks = {appearance(r"\pi"): "the number pi"} if has_pi else {}
    if any(node == tree.IMAGINARY for chain in chains for node in tree.walk(chain)):
        looks[appearance("j")] = "the imaginary unit"
    for symbol in shown:
        alike = (
            looks.setdefault(look, symbol.name) for look in (appearance(symbol.latex), _typeset(symbol.latex))
        )
        first = next((name for name in alike if name != symbol.name), symbol.name)
        if first != symbol.name:
            cause = f"{first} and {symbol.name} are both shown as {symbol.latex}"
            yield _flaw_of_symbol(formula, symbol.name, cause, "Give one of them another latex")
        if hidden := hidden_operation(symbol.latex):
            cause = f"the latex of {symbol.name} holds {hidden}, which is shown and not tested"
            remedy = "Write it into the equation; or show a plain symbol, and say in its meaning what it stands for"
            yield _flaw_of_symbol(formula, symbol.name, cause, remedy)
    yield from _of_typesetting(formula, chains)
    for equation in formula.equations:
        yield from typed_conversions(formula, equation)
        yield from _misreadings(formula, equation)
    measured = {
        name for trial in trials for link in trial.judged if link.number is None for name in link.needs
    }
    for name in formula.constants:
        if formula.symbols[name] not in shown and name not in measured:
            yield f"the constant {name} is in no equation, so its value is shown and not tested. Use it, or remove it"


def _typeset(latex: str) -> str:
    """The MathML as text, which is the same for spellings such as \\bm{v} and \\boldsymbol v."""
    from formulasheet.markup.latex import read_latex  # A cached verdict needs none of its tables.

    found = read_latex(latex)
    return tostring(found, "unicode") if isinstance(found, Element) else latex


def _of_typesetting(formula: Formula, chains: Sequence[tree.Equation]) -> Iterator[Flaw]:
    """A flaw for each symbol or equation that cannot be typeset, since a reader cannot then see what was tested."""
    from formulasheet.markup.latex import fault_in

    faults = {name: fault for name, symbol in formula.symbols.items() if (fault := fault_in(symbol.latex))}
    for name, fault in faults.items():
        line = formula.document.line("symbols", name, "latex")
        latex = formula.symbols[name].latex
        line = line_within(formula.document.text, line, latex, fault.place_in(latex))
        yield Flaw(
            cause=f"the latex of {name} cannot be shown: {fault.cause}", remedy=fault.remedy, line=line
        )
    if faults:
        return
    for chain in chains:
        if fault := fault_in(formula.latex(chain)):
            cause = f"{to_text(chain)} cannot be shown: {fault.cause}"
            remedy = "Put braces around each symbol's latex, or simplify it"
            yield Flaw(cause=cause, remedy=remedy, line=formula.document.line("equations"))


def _misreadings(formula: Formula, equation: tree.Equation) -> Iterator[str]:
    """A notice for each part that a reader could take to mean something other than what is computed."""
    if not has_arrays(equation, formula.shapes) and not formula.has_inner_scopes:
        return
    for node in tree.walk(equation):
        match node:
            case tree.Call(function) if ALL_FUNCTIONS[function].shape == "entrywise":
                if function not in _OF_ENTRIES and is_square(shape_of(node, formula.shapes)):
                    yield (
                        f"{to_text(node)} is taken entry by entry, and is not the function of the matrix. "
                        "Say so in the notes"
                    )
            case tree.Iterated("each"):
                pass
            case tree.Integral() | tree.Iterated() | tree.Evaluated():
                is_constant = node.variable not in tree.unbound(node.body)
                if is_constant and tree.names(node.body) and not has_nested_integrals(equation):
                    yield (
                        f"nothing inside {to_text(node)} changes with {node.variable}. "
                        f'If a symbol should, declare it with of = ["{node.variable}"]'
                    )


def _flaw_of_symbol(formula: Formula, name: str, cause: str, remedy: str) -> Flaw:
    return Flaw(cause=cause, remedy=remedy, line=formula.document.line("symbols", name))


def of_parts(formula: Formula, resolutions: Mapping[Part, float | None]) -> Iterator[Flaw | str]:
    for part, resolution in resolutions.items():
        if part.kind == "constant" and resolution is None:
            yield Flaw(
                cause=f"no evidence tests the value of {part.constant}; a check that is handed it tests nothing",
                remedy=f"Give a check its own {part.constant} from another source, or have one return it",
                line=formula.document.line("symbols", part.constant),
            )
        digits = _digits_shown(formula, part)
        if digits and resolution and resolution > max(_FINE_ENOUGH, 10**_SPARE_DIGITS / int(digits)):
            yield (
                f"{to_text(part.node)} is shown with {len(digits)} digits, and checked only to "
                f"{resolution_text(resolution)}. Check it more finely, or show fewer"
            )


def _digits_shown(formula: Formula, part: Part) -> str:
    """The significant digits of a constant or of a long number; empty for any other part."""
    if part.kind == "constant":
        symbol = formula.symbols[part.constant]
        entry = np.asarray(symbol.unit.from_si(formula.constants[symbol.name]))[part.place]
        value, fewest = float(entry.real or entry.imag), 1
    elif isinstance(part.node, tree.Number):
        value, fewest = part.node.value, 1 if formula.is_definition else _FEWEST_DIGITS
    else:
        return ""
    digits = to_fewest(abs(value)).digits.replace(".", "").strip("0")
    return digits if len(digits) >= fewest else ""


def of_check(formula: Formula, trial: Trial) -> Iterator[str]:
    equalities = [link for link in trial.judged if link.comparison.compares == "values"]
    if not equalities:
        return
    title = trial.result.title
    for number in dict.fromkeys(link.number for link in equalities if link.number):
        own = [link for link in equalities if link.number == number]
        if _may_be_retyped(own):
            yield (
                f"'{title}' is a closed form that agrees to the last bits, so it may only retype "
                f"{to_text(formula.equations[number - 1])}. Get evidence by another route"
            )
        if place := _swamped_point(own):
            yield (
                f"'{title}' allows more than the value itself at {place}, so it tests nothing there. "
                "Tighten the allowance, or leave such points out"
            )


def _may_be_retyped(links: Sequence[JudgedLink]) -> bool:
    """Whether the check is a closed form that agrees to the last bits, and so may only repeat the equation.

    One that calls a function such as sin or ln, where the equation has none, has taken another route.
    """
    functions = links[0].check.method.closed_form
    if functions is None or any(
        tree.has_derivative(link.equation) or is_approximated(link.equation) for link in links
    ):
        return False
    if functions and tree.functions_in(links[0].equation) <= {"sqrt", "abs", "sign", "min", "max"}:
        return False
    return all(bool((link.comparison.error <= _LAST_BITS * link.rounding).all()) for link in links)


def _swamped_point(links: Sequence[JudgedLink]) -> str:
    """The label of a point at which the allowance exceeds a value that is not zero; empty if there is none."""
    largest = max(float(link.comparison.size.max()) for link in links)
    values = np.concatenate([link.comparison.expected for link in links])
    passes_zero = values.min() < 0 < values.max()
    for link in links:
        found = link.comparison
        if link.batch.u and passes_zero:
            continue  # Some sample of a value that changes its sign is bound to fall within its standard errors.
        least = np.minimum(np.abs(found.got), np.abs(found.expected))
        swamped = (found.allowed > found.size) & (
            least > np.maximum(_ZERO * largest, _LAST_BITS * link.rounding)
        )
        if swamped.any():
            return link.batch.label(int(swamped.argmax()))
    return ""


def of_inputs(formula: Formula, coverage: Coverage, parts: Sequence[Part], probes: Probes) -> Iterator[str]:
    """Whether the points on one equation are enough, and varied enough, to tell its inputs and numbers apart."""
    equation = formula.equations[coverage.number - 1]
    batches = coverage.batches
    scalars = (
        name for name in coverage.inputs if name not in formula.shapes and name not in formula.complex_names
    )
    whole = [name for name in scalars if all(name in b.values and name not in b.expressions for b in batches)]
    if coverage.has_proof or not batches or not whole:
        return
    points = np.vstack([np.column_stack([batch.values[name] for name in whole]) for batch in batches])
    points = np.unique(points[:: math.ceil(len(points) / _MOST_POINTS)], axis=0)
    if together := _vary_together(formula, equation, whole, points):
        yield f"{together} never vary apart, so the evidence cannot tell their effects apart. Vary one of them alone"
    numbers = [part for part in parts if part.kind == "number" and part.number == coverage.number]
    if len(points) < len(numbers) and formula.is_scalar(equation) and not equation.is_bound:
        free = _independent(formula, numbers, probes.of_equation(coverage.number))
        if len(points) * len(equation.relations) < free:
            yield (
                f"{to_text(equation)} has {free} independent numbers and is tested at {counted(len(points), 'point')}, "
                "so wrong ones could fit too. Add points"
            )


def _vary_together(formula: Formula, equation: tree.Equation, names: Sequence[str], points: Floats) -> str:
    """Two inputs of one side that keep to a line or a power law, although the record does not tie them."""
    tied = {name for each in formula.equations for name in outputs_of(each)} | set(names_in(formula.assumes))
    varying = [place for place, name in enumerate(names) if name not in tied and np.ptp(points[:, place])]
    # In x * y = 1 the equation itself ties its only two inputs.
    if len(varying) < (2 if outputs_of(equation) else 3):
        return ""
    columns = points[:, varying].T
    with np.errstate(all="ignore"):
        if len(points) > 2:
            likeness = np.fmax(np.abs(np.corrcoef(columns)), np.abs(np.corrcoef(np.log(np.abs(columns)))))
        else:  # Any two points lie on a line, so it must be one through the origin.
            directions = columns / np.linalg.norm(columns, axis=1, keepdims=True)
            likeness = np.abs(directions @ directions.T)
    sides = [set(tree.names(side)) for side in equation.sides]
    for first, second in np.argwhere(np.triu(likeness > 1 - 1e-10, 1)):
        pair = (names[varying[first]], names[varying[second]])
        if any(side.issuperset(pair) for side in sides):
            return " and ".join(pair)
    return ""


def _independent(formula: Formula, numbers: Sequence[Part], probes: Probes) -> int:
    """How many of the numbers have effects of their own: the 2 and the π of `2 * pi * r` have one."""
    effects = []
    with np.errstate(all="ignore"):
        for part in numbers:
            if not part.breaks_units(formula, 1.5):
                up, down = (
                    probes.evaluate(part.scaled_side(formula, f))[:PLAUSIBLE, 0] for f in (1.0001, 0.9999)
                )
                effects.append(np.nan_to_num((up - down) / (np.abs(up) + np.abs(down)), posinf=0, neginf=0))
    directions = [effect / np.linalg.norm(effect) for effect in effects if effect.any()]
    return int(np.linalg.matrix_rank(np.array(directions), tol=1e-5)) if directions else 0
