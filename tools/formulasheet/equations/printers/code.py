"""A tree as source code in Python, C or MATLAB, and as data for the calculator.

The code keeps the author's order of operations, so that it rounds as `evaluate` does.
"""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.meaning import Shape, shape_of
from formulasheet.equations.spelling import spelled_out
from formulasheet.equations.tree import (
    ATOM,
    POWER,
    PRODUCT,
    SIGN,
    Array,
    Binary,
    Call,
    Group,
    Name,
    Negative,
    Node,
    Number,
    Pi,
    binding,
    children,
    ungrouped,
)
from formulasheet.errors import SheetError

#: A number, a symbol's name, or a list of an operation and its operands.
TreeData: TypeAlias = "float | str | list[TreeData]"

_LONGEST_NAME = 60  # MATLAB and C keep 63 characters.


@dataclass(frozen=True)
class Language:
    """How a language spells what an equation can say. A function that is not listed keeps its name."""

    name: str
    pi: str
    operators: Mapping[str, str]
    functions: Mapping[str, str]
    reserved: frozenset[str]

    def function(self, name: str) -> str:
        return self.functions.get(name, name)


FROM_SCIPY = ("ellipk", "erf", "erfc")
PYTHON = Language(
    "Python",
    "np.pi",
    {"^": "**"},
    {
        **{name: f"np.{name}" for name in FUNCTIONS},
        **{name: f"np.arc{name[1:]}" for name in ("asin", "acos", "atan", "atan2")},
        **{name: f"np.linalg.{name}" for name in ("norm", "det", "inv", "solve")},
        **{"ln": "np.log", "min": "np.minimum", "max": "np.maximum"},
        **{name: name for name in FROM_SCIPY},
    },
    frozenset([*keyword.kwlist, "np", *FROM_SCIPY]),
)
_C_WORDS = """alignas alignof asm auto bool break case char const constexpr continue default do double else
    enum extern false float for goto if inline int long nullptr register restrict return short signed sizeof
    static static_assert struct switch thread_local true typedef typeof union unsigned void volatile while
    errno linux unix i386 pow INFINITY NAN HUGE HUGE_VAL HUGE_VALF HUGE_VALL MAXFLOAT DOMAIN
    OVERFLOW UNDERFLOW math_errhandling"""
C = Language(
    "C",
    "3.141592653589793",
    {},
    {"ln": "log", "abs": "fabs", "min": "fmin", "max": "fmax"},
    frozenset([*_C_WORDS.split(), *FUNCTIONS, "log", "fabs", "fmin", "fmax"]),
)
_MATLAB_WORDS = """break case catch classdef continue do else elseif end endfor endfunction endif endswitch
    endwhile for function global if otherwise parfor persistent return spmd switch try until while nargin
    nargout varargin varargout pi log ellipke dot all"""
MATLAB = Language(
    "MATLAB",
    "pi",
    {"*": ".*", "/": "./", "^": ".^", "@": "*"},
    {"ln": "log", "ellipk": "ellipke", "solve": "mldivide"},
    frozenset([*_MATLAB_WORDS.split(), *FUNCTIONS, "mldivide"]),
)


def identifiers(symbols: Iterable[str], language: Language) -> dict[str, str]:
    """A distinct, legal, ASCII name for each symbol. One that is legal already is kept."""
    plain = {symbol: _ascii(symbol) for symbol in symbols}
    chosen = {symbol: symbol for symbol, name in plain.items() if name == symbol and _is_free(name, language)}
    for symbol, name in plain.items():
        if symbol not in chosen:
            name += "" if _is_free(name, language) else "_"
            base, count = name, 1
            while name in chosen.values():
                count += 1
                name = f"{base}{count}"
            chosen[symbol] = name
    return {symbol: chosen[symbol] for symbol in plain}


def _is_free(name: str, language: Language) -> bool:
    is_macro = language is C and re.fullmatch(
        r"M_(E|PI(_[24])?|[12]_(SQRT)?PI|L[NO]\w*\dE?|SQRT[\d_]+)|FP_\w+", name
    )
    return name not in language.reserved and not is_macro


def _ascii(text: str) -> str:
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", spelled_out(text)) if not unicodedata.combining(c)
    )
    name = re.sub(r"\W", "_", letters, flags=re.ASCII)[:_LONGEST_NAME]
    return name if name[:1].isalpha() else f"x{name}"[:_LONGEST_NAME]


def to_code(
    node: Node, language: Language, symbols: Mapping[str, str], shapes: Mapping[str, Shape] | None = None
) -> str:
    """An expression in the language. `symbols` gives each name's identifier."""

    def rank(part: Node) -> int:
        return len(shape_of(part, shapes)) if shapes else 0

    def held(part: Node, needed: int) -> str:
        is_call = language is C and binding(part) == POWER
        return written(part) if is_call or binding(part) >= needed else f"({written(part)})"

    def listed(parts: Iterable[Node], separator: str = ", ") -> str:
        return separator.join(written(ungrouped(part)) for part in parts)

    def written(part: Node) -> str:
        match part:
            case Number(value):
                return literal(value, language)
            case Pi():
                return language.pi
            case Name(name):
                return symbols[name]
            case Group(inner):
                return f"({written(inner)})"
            case Negative(operand):
                return f"-{held(operand, POWER)}"
            case Binary("^", base, exponent) if language is C:
                return f"pow({listed((base, exponent))})"
            case Binary("^", base, exponent):
                # NumPy refuses a negative whole power of whole numbers. MATLAB's powers group from the left.
                power = held(exponent, ATOM)
                if language is PYTHON and re.fullmatch(r"\(+-\d+\)+", power):
                    power = re.sub(r"\d+", r"\g<0>.0", power)
                return f"{held(base, ATOM)}{language.operators['^']}{power}"
            case Binary("@", left, right) if language is MATLAB and rank(left) == 1:
                if rank(right) == 1:
                    return f"dot({listed((left, right))})"
                return f"{held(right, ATOM)}.' * {held(left, ATOM)}"
            case Binary(operator, left, right):
                sign = language.operators.get(operator, operator)
                return f"{held(left, binding(part))} {sign} {held(right, SIGN if binding(part) else PRODUCT)}"
            case Call("transpose", (vector,)) if shapes and rank(vector) == 1:
                return held(vector, ATOM)
            case Call("norm", arguments) if language is MATLAB:
                return f"norm({listed(arguments)}, 'fro')"
            case Call(function, arguments):
                return f"{language.function(function)}({listed(arguments)})"
            case Array(entries) if language is PYTHON:
                rows = (
                    f"[{listed(row.entries)}]" if isinstance(row, Array) else written(row) for row in entries
                )
                return f"np.array([{', '.join(rows)}])"
            case Array(entries) if language is MATLAB:
                return f"[{'; '.join(map(matlab_row, entries))}]"
        raise SheetError(f"{language.name} has no form for a derivative or a matrix here")

    def matlab_row(row: Node) -> str:
        if isinstance(row, Array):
            return listed(row.entries)
        return f"{held(row, ATOM)}.'" if rank(row) else written(row)

    return written(ungrouped(node))


def literal(value: float, language: Language) -> str:
    """A number to its last bit. In C it is never an integer, which would make 1/2 zero."""
    text = repr(float(value))
    return text if language is C else text.removesuffix(".0")


def to_data(node: Node) -> TreeData:
    """A scalar tree as JSON."""
    operands = [to_data(child) for child in children(node)]
    match node:
        case Number(value):
            return value
        case Pi():
            return ["pi"]
        case Name(name):
            return name
        case Group():
            return operands[0]
        case Negative():
            return ["negative", *operands]
        case Binary(operation) | Call(operation):
            return [operation, *operands]
    raise SheetError("the calculator has no form for a derivative or a matrix")
