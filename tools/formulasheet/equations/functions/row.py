"""A row of the table of functions. It says all that the engine knows of one function.

A row's rules are written in the equation language, with x and y for the arguments.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

UnitRule: TypeAlias = Literal[
    "pure",  # It takes a pure number and gives one.
    "same",  # Its arguments share a dimension, and it gives that.
    "ratio",  # Its arguments share a dimension, and it gives a pure number.
    "root",  # The square root of its argument's dimension.
    "cube root",
    "inverse",  # One over its argument's dimension.
    "determinant",  # Its argument's dimension, to the power of the matrix's side.
    "product",  # The first argument's dimension times the second's.
    "solution",  # The second argument's dimension over the first's.
    # With one unit for all entries, each of these is one of the above. They differ where units are mixed.
    "transposed",
    "trace",
    "diagonal",
    "total",  # It adds entries, which must share a dimension.
    "dot",
    "outer",
    "cross",
    "skew",
    "pseudoinverse",
    "exponential",  # Of a matrix that maps a vector to one in the same units.
    "matrix power",
]
ShapeRule: TypeAlias = Literal[
    "entrywise",  # A function of scalars, applied to each entry of a vector or a matrix.
    "transposed",
    "of an array",  # A scalar, of a vector or a matrix.
    "of a square",  # A scalar, of a square matrix.
    "solution",  # It takes a square matrix first, and has the shape of its last argument.
    "cross",
    "square",  # It takes a square matrix first, and has its shape.
    "pseudoinverse",
    "skew",
    "outer",
    "dot",
    "diagonal",
]
#: What a function makes of a complex argument: it refuses it, gives a complex value, or gives a real one.
ComplexRule: TypeAlias = Literal["refused", "complex", "real"]


class Prefix(NamedTuple):
    """LaTeX that stands before the arguments.

    They are in brackets, except that a lone symbol needs none after a "bare" or a "trigonometric" prefix: ln x.
    A whole power of a "trigonometric" function is written on the prefix: sin² x.
    """

    latex: str
    style: Literal["bracketed", "bare", "trigonometric"] = "bracketed"


class Enclosure(NamedTuple):
    """LaTeX on both sides of the argument. With `takes_power`, an exponent needs no further brackets: |x|²."""

    opening: str
    closing: str
    takes_power: bool = False


class Superscript(NamedTuple):
    """LaTeX that stands on the argument as an exponent does."""

    latex: str


class Spelling(NamedTuple):
    """A function's name in each printer's language. For None, a printer raises unless it has its own override."""

    latex: Prefix | Enclosure | Superscript | None = None
    python: str | None = None
    c: str | None = None
    matlab: str | None = None
    browser: str | None = None
    sympy: str | None = None


class Inverse:
    """One solution x of f(x) = y, written in y. It holds only where each of its `conditions` is 0 or more."""

    def __init__(self, argument: str, *conditions: str) -> None:
        self.argument, self.conditions = argument, conditions


@dataclass(frozen=True)
class Function:
    """One function of the equation language."""

    name: str
    #: It takes and gives arrays if its shape is "entrywise", and otherwise `numerics.Ranked` values.
    value: Callable[..., Any]
    #: For each argument, how much the function moves when that argument moves by dx, or by dy.
    slopes: Sequence[str]
    unit: UnitRule
    #: The errors to plant in its place: the words for each, and its rule.
    planted: Mapping[str, str]
    spelling: Spelling
    shape: ShapeRule = "entrywise"
    #: Every solution of f(x) = y, the principal one first. With none, solutions are searched for numerically.
    inverses: Sequence[Inverse] = ()
    aliases: Sequence[str] = ()
    #: It is zero just where its argument is, and so are its planted errors.
    keeps_zeros: bool = False
    #: It can be constant over a stretch, so that an equation with it can have a whole stretch of roots.
    has_plateaus: bool = False
    #: It changes its form where its argument is 0, or its two are equal. Checks sample on both sides of there.
    switches: bool = False
    #: It has a pole, or its domain ends, where this is 0.
    edge: str = ""
    #: Its argument is an angle, which a worked step may show in degrees.
    takes_angle: bool = False
    of_complex: ComplexRule = "complex"
    #: For the matrix or complex form of a function or an operator, what the author types: "abs" or "^".
    typed_as: str = ""
