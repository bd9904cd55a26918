"""Units as people write them, such as 'N m/rad', 'kg·m²' or 'J/(kg K)', and which of them can replace each other."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import TypeVar

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.quantities.arrays import Floats, Value
from formulasheet.quantities.dimension import DIMENSIONLESS, Dimension, Factors, as_fraction, spelled_factor
from formulasheet.quantities.mistakes import other_meanings
from formulasheet.quantities.phrases import in_signs
from formulasheet.quantities.signs import plain_signs, superscript
from formulasheet.quantities.vocabulary import (
    DERIVED,
    ENERGIES,
    LEVELS,
    NEVER_ANGULAR,
    RUN_TOGETHER,
    SHARES,
    SIGNS,
    TURNS,
    look_up,
    refuse_doubtful,
)

_Amount = TypeVar("_Amount", float, Floats, Value)
_FactorList = list[tuple[str, Fraction]]

_NAME = re.compile(r"°[CFRK](?![^\W\d])|[°%‰]|g_?0\b|(?:[mc]?m|in|ft)H2O|[^\W\d]+")
#: ^2, **-1, ^(1/2) or ^{0.5}; or digits with no sign of a power, as in 'm2' and 's-1'.
_POWER = re.compile(
    r"\s*(?:\^|\*\*)\s*(?:[({]\s*([+-]?\d+(?:\.\d+|/[1-9]\d*)?)\s*[)}]|([+-]?\d+(?:\.\d+)?))"
    r"|(?<![°%‰])(-?[1-9])(?!\d)"
)
#: What stands between two factors: spaces, a *, or the . or - of 'N.m' and 'N-m'.
_TIMES = re.compile(r"\s*(?:\*(?!\*)|[.-](?=[^\W\d]|°))?\s*")
_HIGHEST_PURE_POWER = 8  # The coefficients of a polynomial in an angle come near it.
_TEMPERATURE = Dimension.of({"K": 1})
_SLOW = {"minute", "hour", "day"}  # What is counted in one of these is seldom radians.


@dataclass(frozen=True, slots=True)
class Unit:
    """A unit: a value in it is `value * scale + offset` in coherent SI.

    `is_difference` marks the unit of a temperature difference, which no reading in °C or °F can give.
    """

    text: str
    factors: Factors
    dimension: Dimension
    exact_scale: Fraction
    exact_offset: Fraction
    is_difference: bool = False

    @property
    def scale(self) -> float:
        """Converts a difference or an uncertainty to SI."""
        return float(self.exact_scale)

    @property
    def offset(self) -> float:
        """Zero, except for a temperature in °C or °F."""
        return float(self.exact_offset)

    def to_si(self, value: _Amount) -> _Amount:
        return value * self.scale + self.offset

    def from_si(self, value: _Amount) -> _Amount:
        return (value - self.offset) / self.scale

    @property
    def is_coherent(self) -> bool:
        """Whether a value in it is the SI value."""
        return self.exact_scale == 1 and not self.exact_offset

    @property
    def is_unknown(self) -> bool:
        """Whether it is "?". Its values are bare numbers, and its `dimension` means nothing."""
        return self.text == UNKNOWN_UNIT.text

    @property
    def is_degree(self) -> bool:
        is_one_degree = self.bases == {"degree"} and len(self.factors) == 1
        return is_one_degree and self.exact_scale == look_up("deg").scale

    @property
    def angle(self) -> float:
        """The power of the angle in it, which the dimension leaves out: 1 for rad/s, -1 for N m/rad."""
        return sum(look_up(name).angle * float(power) for name, power in self.factors)

    @property
    def bases(self) -> set[str]:
        """Pint's names for its factors, without their prefixes."""
        return {look_up(name).base for name, _ in self.factors}

    @property
    def levels(self) -> set[str]:
        """Its logarithmic factors, such as dB."""
        return {name for name, _ in self.factors if name in LEVELS}

    @property
    def doubt(self) -> str:
        """For a symbol's own unit that is refused anywhere else: how it is read, and what to write."""
        try:
            _refuse_doubtful(self.text or "1")
        except SheetError as error:
            size = f"{self.scale:.6g} {self.dimension if self.dimension.factors else ''}".strip()
            return f"1 {self} is read as {size}, but {str(error).removesuffix('.')}"
        return ""

    def conversion_to(self, other: Unit) -> tuple[float, float]:
        """The factor, and then the shift, that take a value in this unit to the other."""
        shift = (self.exact_offset - other.exact_offset) / other.exact_scale
        return float(self.exact_scale / other.exact_scale), float(shift)

    @property
    def pretty(self) -> str:
        """The unit for a reader, as 'kg m²' or 'J/(kg K)'; empty for a pure number."""
        return as_fraction(self.factors, text_factor, " ")

    def __str__(self) -> str:
        return self.text


UNKNOWN_UNIT = Unit("?", (), DIMENSIONLESS, Fraction(1), Fraction(0))


def text_factor(name: str, power: Fraction) -> str:
    """One factor of a unit for a reader, as 'm²' or 'Hz^(1/2)'."""
    written = SIGNS.get(name, name)
    if power == 1:
        return written
    return written + (superscript(int(power)) if power.denominator == 1 else f"^({power})")


def si_unit(dimension: Dimension | None) -> Unit:
    """The dimension's coherent unit, in base units. None, the dimension of 0, gives a pure number."""
    dimension = dimension or DIMENSIONLESS
    return Unit(str(dimension), dimension.factors, dimension, Fraction(1), Fraction(0))


_ACCEPTED: ContextVar[frozenset[str]] = ContextVar("accepted", default=frozenset())


@contextmanager
def accepting(own: Iterable[Unit]) -> Iterator[None]:
    """Within the block, `parse_unit` accepts the names in these units even if they are doubtful.

    A record is read within it, so that its quantities may use the units of its symbols.
    """
    token = _ACCEPTED.set(frozenset(name for unit in own if unit.doubt for name, _ in unit.factors))
    try:
        yield
    finally:
        _ACCEPTED.reset(token)


def parse_unit(text: str) -> Unit:
    """Read a unit. "1" is dimensionless. Inside a compound unit, °C and °F are differences."""
    unit = declared_unit(text)
    if unit.is_unknown:
        raise SheetError("'?' is no unit", "Give a unit, or a bare number")
    _refuse_doubtful(text, _ACCEPTED.get())
    return unit


def unit_beside(text: str, own: Unit | None) -> Unit:
    """A unit that is typed for a symbol. The symbol's `own` is accepted even if it is doubtful."""
    return declared_unit(text) if own and text.strip() == own.text else parse_unit(text)


@lru_cache(maxsize=4096)
def declared_unit(text: str) -> Unit:
    """A symbol's own unit. It may be one that `parse_unit` refuses as doubtful, so that stored records open."""
    if len(text) > limits.UNIT_LENGTH:
        raise SheetError(f"the unit is longer than {limits.UNIT_LENGTH} characters", "Shorten it")
    plain = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", plain_signs(text))).strip()
    if not plain:
        raise SheetError("the unit is empty", 'Write "1" for a pure number')
    if plain == UNKNOWN_UNIT.text:
        return UNKNOWN_UNIT
    plain = in_signs(plain)
    factors, end = ([], len(plain)) if plain == "-" else _read_product(plain, 0, text)
    if end < len(plain):
        raise _unreadable(text, plain[end:])
    scale, dimension = Fraction(1), DIMENSIONLESS
    for name, power in factors:
        if abs(power) > limits.UNIT_EXPONENT:
            remedy = "Use a smaller one"
            raise SheetError(f"a power in the unit '{text}' is above {limits.UNIT_EXPONENT}", remedy)
        named = look_up(name)
        try:
            scale *= Fraction(named.scale**power)
        except OverflowError:
            scale = Fraction(0)  # Refused below.
        dimension *= named.dimension ** float(power)
        if not 1e-200 < scale < 1e200:
            raise SheetError(f"the unit '{text}' is too far from its SI unit", "Use other prefixes")
    alone = len(factors) == 1 and factors[0][1] == 1
    offset = look_up(factors[0][0]).offset if alone else Fraction(0)
    return Unit(text.strip(), tuple(factors), dimension, scale, offset)


@lru_cache(maxsize=4096)
def _refuse_doubtful(text: str, accepted: frozenset[str] = frozenset()) -> None:
    factors = declared_unit(text).factors
    others = [name for name, _ in factors if name not in accepted]
    for name in others:
        refuse_doubtful(name)
    if others:
        _refuse_senseless(factors, text)


def _refuse_senseless(factors: Factors, text: str) -> None:
    """Refuse units such as deg³ or ° K. Angles and shares have no dimension, so no later check would notice."""
    named = [(look_up(name), power) for name, power in factors]
    pure = [(unit, power) for unit, power in named if unit.dimension == DIMENSIONLESS]
    scaled = sum(power for unit, power in pure if power > 0 and unit.scale != 1)
    if scaled > 2 or any(abs(power) > _HIGHEST_PURE_POWER for _, power in pure):
        remedy = "Write degrees with minutes as 12°15′, and a range as two values"
        raise SheetError(
            f"the unit '{text}' has a power of an angle or a share that nothing is measured in", remedy
        )
    # A coefficient is per angle and per kelvin, as in N m/(rad K). Only a degree beside the K is a slip there.
    angles = {power for unit, power in pure if unit.angle == 1 and power > 0}
    for pair in itertools.pairwise(named):
        if any(unit.dimension == _TEMPERATURE for unit, _ in pair):
            angles |= {power for unit, power in pair if unit.base == "degree"}
    if any(unit.dimension == _TEMPERATURE and power in angles for unit, power in named):
        raise SheetError(f"the unit '{text}' is an angle times a temperature", "Write '°C', '°F' or 'K'")


def _read_product(plain: str, position: int, text: str) -> tuple[_FactorList, int]:
    """The factors from `position` up to the end or a closing bracket, and where they end."""
    start = position
    factors: _FactorList = []
    if not plain.startswith("/", position):
        factors, position = _read_factor(plain, position, text)
    divided = False
    while True:
        gap = _TIMES.match(plain, position)
        assert gap is not None
        has_operator = bool(gap.group().strip())
        if gap.end() == len(plain) or plain[gap.end()] == ")":
            return factors, position if has_operator else gap.end()  # The caller refuses a dangling '*'.
        divides = plain[gap.end()] == "/" and not has_operator
        more, position = _read_factor(plain, gap.end() + 1 if divides else gap.end(), text)
        if not (more or divides or has_operator or plain[position:].lstrip().startswith("/")):
            raise _unreadable(text, plain[gap.end() :])  # The 1 of '4.7 kΩ 1 %' is no factor.
        if divided and not divides:
            above, below = plain[start:position].rsplit("/", 1)
            remedy = f"Use brackets, as in '{above}/({below.strip()})'"
            raise SheetError(f"the unit '{text}' is ambiguous: how much stands below the '/'?", remedy)
        divided |= divides
        factors += [(name, -power if divides else power) for name, power in more]


def _read_factor(plain: str, position: int, text: str) -> tuple[_FactorList, int]:
    """A name, a bracket or 1, with its power. In 'kgm2' only m is squared, and kg is `leading`."""
    position += len(plain[position:]) - len(plain[position:].lstrip())
    leading: _FactorList = []
    if plain.startswith("(", position):
        factors, position = _read_product(plain, position + 1, text)
        if not plain.startswith(")", position):
            raise SheetError(f"a bracket in the unit '{text}' is not closed", "Add ')'")
        position += 1
    elif name := _NAME.match(plain, position):
        written = name.group()
        *leading, last = [(part, Fraction(1)) for part in RUN_TOGETHER.get(written, (written,))]
        factors, position = [last], name.end()
    elif re.match(r"1(?![\d.])", plain[position:]):
        return [], position + 1
    else:
        raise _unreadable(text, plain[position:])
    if raised := _POWER.match(plain, position):
        power = Fraction(next(filter(None, raised.groups())))
        factors, position = [(name, inner * power) for name, inner in factors], raised.end()
    return leading + factors, position


def _unreadable(text: str, rest: str) -> SheetError:
    where = f"at '{rest}'" if rest else "to its end"
    remedy = "Write it like 'kg m^2', 'N m/rad' or 'J/(kg K)'"
    return SheetError(f"cannot read the unit '{text}' {where}", remedy)


def _remedy_for_mismatch(given: Unit, wanted: Unit) -> str:
    for name, power in given.factors:
        for other, remedy in other_meanings(name):
            with suppress(SheetError):
                meant = parse_unit(other)
                change = meant.dimension / look_up(name).dimension
                # In 'ms^-2', the power may be meant for the s alone.
                changes = (change ** float(power), change) if " " in other else (change ** float(power),)
                if wanted.dimension / given.dimension in changes and (wanted.angle or not meant.angle):
                    return remedy
    return f"Use a unit like '{wanted}'"


def require_convertible(given: Unit, wanted: Unit) -> None:
    """Refuse to convert between dimensions, or between cycles and radians."""
    if wanted.is_unknown and given.factors:
        cause = f"a value in '{given}' cannot be converted, as the symbol's unit is not known yet"
        raise SheetError(cause, 'Give a bare number, or replace its unit = "?" in the record')
    if given.is_unknown and not wanted.is_unknown:
        cause = f"a value whose unit is not known yet does not convert to '{wanted}'"
        raise SheetError(cause, 'Replace its unit = "?" in the record')
    if given.levels != wanted.levels:
        cause = f"'{given}' does not convert to '{wanted}': {min(given.levels ^ wanted.levels)} is a logarithmic unit"
        raise SheetError(cause, f"Give the value in '{wanted}'")
    if given.dimension != wanted.dimension:
        raise SheetError(
            f"'{given}' does not convert to '{wanted}': the dimensions are {given.dimension} and {wanted.dimension}",
            _remedy_for_mismatch(given, wanted),
        )
    if (given.offset and wanted.is_difference) or (wanted.offset and given.is_difference):
        scale = given if given.offset else wanted
        remedy = "Use K: a step of 1 °C is 1 K, and one of 1 °F is 5/9 K"
        raise SheetError(f"'{scale}' is for a temperature, and this is a temperature difference", remedy)
    _require_same_angle(given, wanted)
    if _multiplies_a_share(given) and not _multiplies_a_share(wanted):
        remedy = "Write a tolerance after ±, as in '4.7 kΩ ± 5 %'"
        raise SheetError(f"'{given}' does not convert to '{wanted}': it is a share times a unit", remedy)
    if "byte" in given.bases and not wanted.bases & {"bit", "byte", "baud"}:
        cause = f"'{given}' does not convert to '{wanted}': it could count bytes or bits"
        raise SheetError(cause, f"Give the value in '{wanted}'")


def _multiplies_a_share(unit: Unit) -> bool:
    above = [look_up(name).base for name, power in unit.factors if power > 0]
    return len(above) > 1 and not SHARES.isdisjoint(above)


def _require_same_angle(given: Unit, wanted: Unit) -> None:
    """Refuse to drop or add an angle where turns or cycles could be meant. Otherwise 1/s may stand for rad/s."""
    plain, angular = sorted((given, wanted), key=lambda unit: abs(unit.angle))
    if plain.angle == angular.angle:
        return
    refusal, remedy = f"'{given}' does not convert to '{wanted}'", f"Give the value in '{wanted}'"
    if plain.bases & _SLOW and plain.bases <= {*_SLOW, "second"}:
        cause = f"{refusal}: '{plain}' is ambiguous, since it may count revolutions or radians"
        raise SheetError(cause, "Write 'rpm' for revolutions, or 'rad/s'" if plain is given else remedy)
    if plain.bases & NEVER_ANGULAR or angular.bases & TURNS:
        hint = ", where 1 Hz is 2π rad/s or 60 rpm" if "hertz" in plain.bases else ""
        raise SheetError(f"{refusal}: only '{angular}' holds an angle", remedy + hint)
    named = (look_up(name) for name, _ in (*given.factors, *wanted.factors))
    if plain.angle and any(
        each.angle and each.base not in ("radian", "steradian", "lumen", "lux") for each in named
    ):
        raise SheetError(f"{refusal}: they hold different powers of an angle", remedy)


@cache
def coherent_relative(unit: Unit) -> Unit:
    """The SI unit for the same kind of quantity, factor by factor: 'N m' for 'lbf ft', 'rad/(s V)' for 'rpm/V'."""
    if unit.is_coherent:
        return unit
    powers: dict[str, Fraction] = {}
    for name, power in unit.factors:
        for part, inner in _coherent_factors(name):
            powers[part] = powers.get(part, Fraction(0)) + inner * power
    factors = tuple((name, power) for name, power in powers.items() if power)
    text = as_fraction(factors, spelled_factor, " ") or "1"
    return Unit(text, factors, unit.dimension, Fraction(1), Fraction(0), unit.is_difference)


def _coherent_factors(name: str) -> Factors:
    """What takes the place of one name: the same without its prefix, or else the usual SI unit of its kind."""
    named, own = look_up(name), declared_unit(name)
    if own.is_coherent:
        return own.factors
    if named.base == "byte":
        return declared_unit("bit").factors
    if named.prefix:
        for rest in (name[1:], name.removeprefix(named.prefix)):
            with suppress(SheetError):
                if look_up(rest).base == named.base and declared_unit(rest).is_coherent:
                    return declared_unit(rest).factors
    if named.angle:
        return (("rad", Fraction(named.angle)), *named.dimension.factors)
    return derived_unit(named.dimension, [own]).factors


def derived_unit(dimension: Dimension, neighbours: Iterable[Unit]) -> Unit:
    """The usual SI unit of a dimension. It is J, not N m, if one of the units beside it is an energy."""
    is_energy = any(unit.bases & ENERGIES for unit in neighbours)
    named = map(parse_unit, ("J", *DERIVED) if is_energy else DERIVED)
    return next((unit for unit in named if unit.dimension == dimension), si_unit(dimension))
