"""A formula's result in words, for the terminal, for pytest and for GitHub's annotations."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from formulasheet.equations.tree import names
from formulasheet.errors import Problem
from formulasheet.judge.results import CheckResult, FormulaResult
from formulasheet.records.formula import Formula
from formulasheet.verification.options import Options
from formulasheet.verification.results import DEFAULT_SEED

_SURVIVORS_SHOWN = 8


def rerun_command(
    id_: str, root: Path, options: Options, strict: bool = False, program: str = "formulasheet verify"
) -> str:
    """The command that repeats one formula's run, from the present folder."""
    words = [id_, *["--strict"] * strict]
    if root != Path.cwd():
        words += ["--root", str(root)]
    if options.seed != DEFAULT_SEED:
        words += ["--seed", str(options.seed)]
    for name, value in options.settings.items():
        words += ["--set", f"{name}={value}"]
    return f"{program} {shlex.join(words)}"


def findings(formula: Formula, result: FormulaResult, strict: bool = False) -> list[Problem]:
    """What keeps the formula from its mark, each with its place in the record. A cause may run over lines."""
    found: list[tuple[tuple[str | int, ...], str]] = [(("equations",), error) for error in result.unit_errors]
    for index, check in enumerate(result.checks):
        if not check.passed:
            found.append((("checks", index), "\n".join(_failed_check(formula, check))))
    found += [(("equations",), f"no independent check judges {link}") for link in result.unjudged]
    for group in result.planted.groups:
        count = len(group.survivors)
        lines = [f"{count} planted error{'s survive' if count > 1 else ' survives'}: {group.cause}"]
        lines += [f"  {text}" for text in group.survivors[:_SURVIVORS_SHOWN]]
        lines += [f"  and {count - _SURVIVORS_SHOWN} more, in build/results.json"] * (
            count > _SURVIVORS_SHOWN
        )
        found.append((("checks", 0), "\n".join([*lines, f"  remedy: {group.remedy}"])))
    if strict:
        found += [(("id",), "the record has no check; add a [[checks]] table")] * (
            result.status == "unchecked"
        )
        places = [("sources",)] * (not formula.sources)
        places_of_why = [("checks", check.number - 1) for check in formula.checks if not check.why.strip()]
        omitted = zip([*places, *places_of_why], result.omissions, strict=True)
        found += [(place, f"--strict: {omission}") for place, omission in omitted]
    return [Problem(text, "", formula.file, formula.document.line(*path)) for path, text in found]


def details(formula: Formula, result: FormulaResult, strict: bool = False) -> str:
    """The findings and the notices as text; empty where there is nothing to say."""
    lines = [f"{found.file}:{found.line}: {found.cause}" for found in findings(formula, result, strict)]
    return "\n".join([*lines, *(f"note: {notice}" for notice in result.notices)])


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


def _failed_check(formula: Formula, check: CheckResult) -> Iterator[str]:
    yield f"the check '{check.title}' " + (_as_predicate(check.error) if check.error else "fails")
    if check.point or check.point_label:
        yield f"  point      {_point(formula, check.point, check.point_label)}"
    if link := check.link:
        unit = "" if link.unit == "1" else f" {link.unit}"
        yield f"  link       {link.text}"
        if check.compares == "rate":
            yield f"  expected   a rate of {_number(check.expected, 6)}"
            yield f"  got        a rate of {_number(check.got, 6)}"
            yield f"  tolerance  {_number(check.allowed, 2)}, five binomial standard errors"
        else:
            yield f"  expected   {_number(check.expected, 12, check.got)}{unit}  ({link.right_text})"
            yield f"  got        {_number(check.got, 12, check.expected)}{unit}  ({link.left_text})"
            yield from _allowance(check, unit)
        if scaled := [
            name
            for name in names(formula.equations[(link.equation or 1) - 1])
            if formula.symbols[name].unit.offset
        ]:
            remedy = "for a fit in °C, subtract a constant of 0 °C"
            yield f"  hint       the equation gets {', '.join(scaled)} in kelvin; {remedy}"
    if check.traceback:
        yield textwrap.indent(check.traceback, "  ")


def _as_predicate(error: str) -> str:
    verbs = ("raised", "timed out", "crashed", "judges", "is false", "could not", "rests on", "was not")
    return error if error.startswith(verbs) else f"fails: {error}"


def _allowance(check: CheckResult, unit: str) -> Iterator[str]:
    if check.error:
        return
    if check.holds is not None:
        yield f"  evidence   the bound {'holds' if check.holds else 'does not hold'} here"
    elif check.relative_error is not None:
        yield f"  error      {check.relative_error:.2g} of the larger side"
    allowed = "" if check.allowed is None else f", which allows {check.allowed:.2g}{unit} here"
    absolute = f" or {check.absolute:g} absolute" if check.absolute else ""
    yield f"  tolerance  {check.tolerance:g}{absolute}{allowed}"
    if check.expected is None or check.got is None:
        yield "  hint       a side is NaN or infinite, which never passes"
    elif check.holds is None and not check.absolute and 0 in (check.expected, check.got):
        yield "  hint       no relative tolerance helps beside 0; if the rest is rounding, give 'absolute'"
    elif not check.tolerance and (check.relative_error or 1) < 1e-13:
        yield "  hint       this is rounding, and the tolerance is 0 unless the check gives one"


def _number(value: float | None, digits: int, beside: float | None = None) -> str:
    if value is None:
        return "undefined"
    looks_equal = beside is not None and f"{value:.{digits}g}" == f"{beside:.{digits}g}"
    return repr(value) if looks_equal else f"{value:.{digits}g}"


def _point(formula: Formula, point: Mapping[str, Any], label: str) -> str:
    """Symbols in their own units, and other inputs in SI."""
    parts = []
    for name, value in point.items():
        symbol = formula.symbols.get(name)
        if isinstance(value, list):
            parts.append(f"{name} = {textwrap.shorten(_nested(value), 100, placeholder=' ...')}")
        elif symbol and value is not None:
            parts.append(
                f"{name} = {symbol.unit.from_si(value):.8g} {symbol.unit.text if symbol.unit.factors else ''}"
            )
        else:
            parts.append(f"{name} = {_number(value, 8)}")
    values = ", ".join(part.strip() for part in parts)
    return f"{values}  ({label})" if values and label else values or label


def _nested(value: Any) -> str:
    return f"[{', '.join(map(_nested, value))}]" if isinstance(value, list) else _number(value, 4)
