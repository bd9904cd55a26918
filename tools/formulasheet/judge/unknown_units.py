"""The flaw of a record with units that are not known yet, and which units its equations need."""

from collections.abc import Iterator, Mapping

from formulasheet.equations.printers.text import to_text
from formulasheet.equations.unit_inference import infer_units
from formulasheet.judge.results import Flaw
from formulasheet.quantities.formatting import listed
from formulasheet.quantities.mixed import units_in
from formulasheet.quantities.unit import Unit, derived_unit
from formulasheet.records.formula import Formula


def unknown_unit_flaws(formula: Formula) -> Iterator[Flaw]:
    unknown = formula.unknown_units
    if not unknown:
        return
    subject = f"the units of {listed(unknown)} are" if unknown[1:] else f"the unit of {unknown[0]} is"
    cause = (
        f"{subject} not known, so units are not checked where {'they stand' if unknown[1:] else 'it stands'}"
    )
    yield Flaw(
        cause=cause, remedy=_remedy(formula), line=formula.document.line("symbols", unknown[0], "unit")
    )


def _remedy(formula: Formula) -> str:
    needed, hopeless, is_with_others = infer_units(formula.equations, formula.dimensions)
    if hopeless:
        names = listed(formula.dimensions.unknown_in(hopeless))
        others = " together with the equations before it" if is_with_others else ""
        return f"No unit of {names} could make {to_text(hopeless)} agree{others}. Mend the equation, or another unit"
    neighbours = [unit for symbol in formula.symbols.values() for unit in units_in(symbol.unit)]
    units = {name: derived_unit(dimension, neighbours) for name, dimension in needed.items()}
    rest = [name for name in formula.unknown_units if name not in units]
    if not units:
        return f'Replace {"each" if rest[1:] else "its"} unit = "?"'
    subject = "The equations need" if formula.equations[1:] else "The equation needs"
    return f"{subject} {_needs(units)}. Set {_settings(units, are_all=not rest)}" + (
        f". Give {listed(rest)} {'theirs' if rest[1:] else 'its own'} too" if rest else ""
    )


def _needs(units: Mapping[str, Unit]) -> str:
    return listed(
        [f"{name} in {unit}" if unit.factors else f"{name} as a pure number" for name, unit in units.items()]
    )


def _settings(units: Mapping[str, Unit], are_all: bool) -> str:
    if are_all and len(units) == 1:
        return f'unit = "{next(iter(units.values()))}"'
    return listed([f'unit = "{unit}" for {name}' for name, unit in units.items()])
