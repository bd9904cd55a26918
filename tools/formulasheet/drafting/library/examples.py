"""The arguments with which a docstring's examples call its function. The examples are read, and never run."""

import ast
import doctest
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from formulasheet.equations.parser import parse_expression
from formulasheet.equations.values import evaluate

_MODULES = re.compile(r"\b(?:np|numpy|math)\.")
_TO_RADIANS = ("radians", "deg2rad")
_AS_IT_IS = ("array", "asarray", "float", "float64")


class ExampleCall(NamedTuple):
    """The values with which one example calls the function."""

    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


def example_calls(docstring: str, function: str) -> Iterator[ExampleCall]:
    """Each call whose arguments are literals, arithmetic, or names that an earlier line gave such a value."""
    known: dict[str, Any] = {}
    for statement in _statements(docstring):
        for call in ast.walk(statement):
            if isinstance(call, ast.Call) and _name(call.func) == function:
                with suppress(ValueError):
                    yield ExampleCall(
                        tuple(_value(each, known) for each in call.args), _keywords(call, known)
                    )
        if isinstance(statement, ast.Assign):
            _assign(statement, known)


def _statements(docstring: str) -> Iterator[ast.stmt]:
    # One paragraph at a time, since doctest gives up on a whole text for one line that is indented amiss.
    for paragraph in re.split(r"\n\s*\n", docstring):
        with suppress(ValueError):
            for example in doctest.DocTestParser().get_examples(paragraph):
                with suppress(SyntaxError, RecursionError):
                    yield from ast.parse(example.source).body


def _assign(statement: ast.Assign, known: dict[str, Any]) -> None:
    for target in statement.targets:
        names = [ast.unparse(each) for each in (target.elts if isinstance(target, ast.Tuple) else [target])]
        try:
            value = _value(statement.value, known)
            known.update(zip(names, value if isinstance(target, ast.Tuple) else [value], strict=True))
        except (ValueError, TypeError):
            for name in names:
                known.pop(name, None)


def _name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _keywords(call: ast.Call, known: Mapping[str, Any]) -> dict[str, Any]:
    keywords: dict[str, Any] = {}
    for keyword in call.keywords:
        value = _value(keyword.value, known)
        if not keyword.arg and not isinstance(value, dict):
            raise ValueError("** needs a dict")
        keywords |= {keyword.arg: value} if keyword.arg else value
    return keywords


def _value(node: ast.expr, known: Mapping[str, Any]) -> Any:
    """Raises ValueError for what only running it could tell."""
    match node:
        case ast.Name(name) if name in known:
            return known[name]
        case ast.List(entries) | ast.Tuple(entries):
            return [_value(each, known) for each in entries]
        case ast.Call(function, [argument]) if _name(function) in _AS_IT_IS:
            return _value(argument, known)
        case ast.Call(function, []) if _name(function) == "dict":
            return _keywords(node, known)
    with suppress(ValueError, TypeError):
        return ast.literal_eval(node)
    text = re.sub(rf"\b(?:{'|'.join(_TO_RADIANS)})\(", "pi / 180 * (", _MODULES.sub("", ast.unparse(node)))
    numbers = {name: float(value) for name, value in known.items() if type(value) in (int, float)}
    value = evaluate(parse_expression(text, numbers), numbers)
    if value.ndim or value.dtype.kind != "f":
        raise ValueError(f"{text} is no real number")
    return float(value)
