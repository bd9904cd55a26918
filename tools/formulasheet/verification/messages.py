"""A formula's result in words, for the terminal, for pytest and for GitHub's annotations."""

import re
import shlex
import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from formulasheet.equations.tree import names
from formulasheet.errors import Problem
from formulasheet.judge.comparison import STANDARD_ERRORS
from formulasheet.judge.measured.mark import fitted_text, second_marks
from formulasheet.judge.results import SECOND_MARK, CheckResult, FormulaResult, SurvivorGroup
from formulasheet.judge.verdict import omissions
from formulasheet.quantities.arrays import Span, from_json
from formulasheet.quantities.formatting import AS_DECLARED, FLOAT_DIGITS, PLAIN, counted, first_few, to_fewest
from formulasheet.quantities.mixed import AnyUnit
from formulasheet.quantities.unit import Unit, declared_unit
from formulasheet.records.formula import Formula
from formulasheet.records.meaning import units_of
from formulasheet.records.toml import KeyPath
from formulasheet.verification.results import DEFAULT_SEED
from formulasheet.verification.run import Options

_SURVIVORS_SHOWN = 8
_SPANS_SHOWN = 12
_SIDE_DIGITS = 12


def rerun_command(
    id_: str, root: Path, options: Options, strict: bool = False, program: str = "formulasheet verify"
) -> str:
    """The command that repeats one formula's run, from the present folder."""
    words = [id_, "--strict"] if strict else [id_]
    if root != Path.cwd():
        words += ["--root", str(root)]
    if options.seed != DEFAULT_SEED:
        words += ["--seed", str(options.seed)]
    for name, value in options.settings.items():
        words += ["--set", f"{name}={value}"]
    return f"{program} {' '.join(map(shell_word, words))}"


def shell_word(text: str) -> str:
    """One word of a command, as this system's shells read it. Windows' cmd takes single quotes for letters."""
    if sys.platform != "win32":
        return shlex.quote(text)
    if re.fullmatch(r"[\w+=:./\\-]+", text):
        return text
    # Backslashes are doubled only before a double quote.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def _failures(formula: Formula, result: FormulaResult) -> list[Problem]:
    """The findings that make it fail."""
    found: list[tuple[KeyPath, str]] = [(("equations",), error) for error in result.unit_errors]
    for index, check in enumerate(result.checks):
        if not check.passed:
            found.append((("checks", index), "\n".join(_failed_check(formula, check))))
    return _placed(formula, found)


def _placed(formula: Formula, found: list[tuple[KeyPath, str]]) -> list[Problem]:
    return [Problem(text, "", formula.file, formula.document.line(*path)) for path, text in found]


def findings(formula: Formula, result: FormulaResult, strict: bool = False) -> list[Problem]:
    """What keeps the formula from its mark, and its misprints, each with its place. A cause may run over lines."""
    found: list[tuple[KeyPath, str]] = []
    found += [(("equations",), f"no independent check judges {link}") for link in result.unjudged]
    found += [(("checks", 0), "\n".join(_survivors(group))) for group in result.planted.groups]
    if strict:
        if result.status == "unchecked":
            but = " but a measurement, which does not earn the ✓" if result.checks else ""
            found.append((("id",), f"the record has no check{but}; add a [[checks]] table"))
        found += [(place, f"--strict: {omission}") for place, omission in omissions(formula)]
    flaws = [Problem(str(flaw), "", formula.file, flaw.line) for flaw in (*result.flaws, *result.misprints)]
    return flaws + _failures(formula, result) + _placed(formula, found)


def details(formula: Formula, result: FormulaResult, strict: bool = False) -> str:
    """The findings and the notices as text; empty where there is nothing to say."""
    lines = [f"{found.file}:{found.line}: {found.cause}" for found in findings(formula, result, strict)]
    return "\n".join([*lines, *(f"note: {notice}" for notice in result.notices)])


def brief_details(formula: Formula, result: FormulaResult) -> str:
    """Only why it fails, if it does. It serves for drafts, of which a sheet may hold hundreds."""
    return "\n".join(f"{found.file}:{found.line}: {found.cause}" for found in _failures(formula, result))


def tested_text(formula: Formula, result: FormulaResult) -> list[str]:
    """The tested span of each input, such as 'A from 1 to 175 deg', with its equation where they differ."""

    def spans(tested: Mapping[str, Span]) -> str:
        texts = [_span(name, span, formula.symbols[name].unit) for name, span in tested.items()]
        return first_few(texts, _SPANS_SHOWN)

    if not result.tested:
        return []
    lines = [f"tested: {spans(result.tested)}"]
    for number, own in enumerate(result.tested_by_equation, 1):
        narrower = {
            name: span
            for name, span in own.items()
            if spans({name: span}) != spans({name: result.tested[name]})
        }
        if narrower:
            lines.append(f"  equation {number} only: {spans(narrower)}")
    return lines


def measured_text(formula: Formula, result: FormulaResult) -> list[str]:
    """The second mark, once for each measurement that earns it, and what each fit found."""
    phrases = second_marks(formula, result, AS_DECLARED)
    words = ("".join(piece if isinstance(piece, str) else piece.name for piece in each) for each in phrases)
    lines = [f"{SECOND_MARK} measured: {text}" for text in words]
    for check in result.checks:
        if check.passed and check.fitted:
            values = (
                f"{name} = {fitted_text(formula.symbols[name], each, AS_DECLARED)}"
                for name, each in check.fitted.items()
            )
            lines.append(f"fitted in '{check.title}': {', '.join(values)}")
    return lines


def _span(name: str, span: Span, unit: AnyUnit) -> str:
    assert isinstance(unit, Unit)  # A symbol in mixed units has no span.
    low, high = (PLAIN.value(unit.from_si(end), 3) for end in span)
    return f"{name} {f'at {low}' if low == high else f'from {low} to {high}'}{AS_DECLARED.suffix(unit)}"


def annotation(problem: Problem, root: Path, title: str, level: str = "error") -> str:
    """A GitHub Actions workflow command. Its path is from the present folder, which there is the checkout."""

    def escaped(text: str, also: str = "") -> str:
        return "".join(f"%{ord(letter):02X}" if letter in "%\r\n" + also else letter for letter in text)

    fields = {"title": title}
    if problem.file:
        path = root.resolve() / problem.file
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        fields = {"file": shown.as_posix(), "line": str(problem.line or 1), **fields}
    properties = ",".join(f"{key}={escaped(value, ':,')}" for key, value in fields.items())
    return f"::{level} {properties}::{escaped('. '.join(filter(None, (problem.cause, problem.remedy))))}"


def _survivors(group: SurvivorGroup) -> Iterator[str]:
    count = len(group.survivors)
    yield f"{counted(count, 'planted error')} {'survives' if count == 1 else 'survive'}: {group.cause}"
    yield from (f"  {text}" for text in group.survivors[:_SURVIVORS_SHOWN])
    if count > _SURVIVORS_SHOWN:
        yield f"  and {count - _SURVIVORS_SHOWN} more, in build/results.json"
    yield f"  remedy: {group.remedy}"


def _failed_check(formula: Formula, check: CheckResult) -> Iterator[str]:
    outcome = f"fails: {check.error}" if check.error_is_sentence else check.error or "fails"
    yield f"the check '{check.title}' {outcome}"
    if check.point or check.point_label:
        yield f"  point      {point_text(formula, check.point, check.point_label)}"
    if link := check.link:
        unit = declared_unit(link.unit or "1")
        yield f"  link       {link.text}" + (f", at {check.entry}" if check.entry else "")
        if check.compares == "rate":
            yield f"  expected   a rate of {PLAIN.value(check.expected, 6)}"
            yield f"  got        a rate of {PLAIN.value(check.got, 6)}"
            yield f"  tolerance  {PLAIN.value(check.allowed, 2)}, {STANDARD_ERRORS} binomial standard errors"
        else:
            got, expected = side_texts(check)
            yield f"  expected   {expected}  ({link.right_text})"
            yield f"  got        {got}  ({link.left_text})"
            yield from _allowance(check, unit)
        equation = formula.equations[link.equation - 1] if link.equation else None
        used = names(equation) if equation and not units_of(equation) else ()
        if on_offset_scale := [name for name in used if np.any(formula.symbols[name].unit.offset)]:
            remedy = "for a fit in °C, give it in_units = true"
            yield f"  hint       the equation gets {', '.join(on_offset_scale)} in kelvin; {remedy}"
    if check.traceback:
        yield textwrap.indent(check.traceback, "  ")


def _allowance(check: CheckResult, unit: Unit) -> Iterator[str]:
    if check.error:
        return
    if check.holds is not None:
        yield f"  evidence   the bound {'holds' if check.holds else 'does not hold'} here"
    elif check.relative_error is not None:
        yield f"  error      {PLAIN.value(check.relative_error, 2)} of the larger side"
    amount = AS_DECLARED.value(check.allowed, 2, unit)
    allowed = "" if check.allowed is None else f", which allows {amount} here"
    absolute = f" or {PLAIN.value(check.absolute)} absolute" if check.absolute else ""
    yield f"  tolerance  {PLAIN.value(check.tolerance)}{absolute}{allowed}"
    if check.expected is None or check.got is None:
        yield "  hint       a side is NaN or infinite, which never passes"
    elif check.holds is None and not check.absolute and 0 in (check.expected, check.got):
        yield "  hint       no relative tolerance helps beside 0; if the rest is rounding, give 'absolute'"
    elif not check.tolerance and check.relative_error and check.relative_error < 1e-13:
        yield "  hint       this looks like the check's own rounding; without a tolerance, only a few roundings pass"


def _side(value: float | None, other: float | None, unit: Unit) -> str:
    """One side's value, with every digit if it would otherwise look equal to the other."""
    if value is not None and PLAIN.value(value, _SIDE_DIGITS) == PLAIN.value(other, _SIDE_DIGITS):
        return AS_DECLARED.quantity(to_fewest(value, FLOAT_DIGITS), unit)
    return AS_DECLARED.value(value, _SIDE_DIGITS, unit)


def side_texts(check: CheckResult) -> tuple[str, str]:
    """The values of the left side and of the right, at the check's worst point."""
    unit = declared_unit((check.link and check.link.unit) or "1")
    return _side(check.got, check.expected, unit), _side(check.expected, check.got, unit)


def point_text(formula: Formula, point: Mapping[str, Any], label: str = "") -> str:
    """The values at a point: scalar symbols in their own units, and all else in SI."""

    def shown(name: str, value: Any) -> str:
        if isinstance(value, list):
            return textwrap.shorten(PLAIN.value(from_json(value), 4), 100, placeholder=" ...")
        value = from_json(value) if isinstance(value, dict) else value
        if name in formula.symbols and value is not None:
            return AS_DECLARED.si_value(value, formula.symbols[name].unit, 8)
        return PLAIN.value(value, 8)

    values = ", ".join(f"{name} = {shown(name, value)}" for name, value in point.items())
    return f"{values}  ({label})" if values and label else values or label
