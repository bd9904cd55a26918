"""The confrontations that were chosen for a function, as a record's equations, symbols and checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from formulasheet.drafting.drafts import Draft, equation_table, symbol_table
from formulasheet.drafting.inline_quantities import Constants
from formulasheet.drafting.library.bindings import DENOMINATOR, Origin
from formulasheet.drafting.library.confrontation import Confrontation
from formulasheet.drafting.library.subject import is_list
from formulasheet.drafting.reader.scope import UNKNOWN_MEANING
from formulasheet.drafting.reader.statements import Statement
from formulasheet.equations import tree
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.parser import parse_equation
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tokens import is_name
from formulasheet.equations.unit_inference import infer_units
from formulasheet.naming import unused_name
from formulasheet.quantities.unit import UNKNOWN_UNIT, Unit, coherent_relative, derived_unit, parse_unit
from formulasheet.records.meaning import dimensions_of, read_equation
from formulasheet.records.symbols import Symbol

LIMITS = "Agreement shows that the docstring matches the code, not that either is right."
_GUESSES = {"half": "{} / 2", "double": "2 * {}", "ratio": "{} / {}", "difference": "{} - {}"}


class CheckedRecord:
    """Builds the equations, symbols and checks of a function's record.

    Without `has_units`, every unit is left unknown, and the formula takes the numbers that the function does.
    """

    def __init__(self, path: str, chosen: Sequence[Confrontation], has_units: bool) -> None:
        self.path, self.chosen, self.has_units = path, chosen, has_units
        self.binder, self.in_units = chosen[0].binder, chosen[0].in_units and has_units
        self.binding = {name: origin for each in chosen for name, origin in each.binding.items()}
        #: The symbol that each parameter is given as.
        self.inputs = {o.parameters[0]: name for name, o in self.binding.items() if o.kind == "parameter"}
        self.remarks = (
            ["each symbol stands for its number in the function's own unit"] if self.in_units else []
        )
        self.stated = list(dict.fromkeys(each.stated for one in chosen for each in one.claim.equalities))
        names = (name for each in self.stated for name in each.names)
        self.symbols = {name: self._symbol(name) for name in names}
        self._declare_other_parameters()
        self.guesses = {name: self._guess(name, o) for name, o in self.binding.items() if o.kind in _GUESSES}
        self.stated += self.guesses.values()
        self.constants = Constants(self.symbols)
        #: Each statement as it is written.
        self.written = list(map(self.constants.lifted, self.stated))
        self.symbols = self.constants.symbols
        self._infer_units()

    def into(self, draft: Draft) -> Draft:
        equations = tuple(equation_table(each, self._needs_in_units(each)) for each in self.written)
        symbols = {name: symbol_table(symbol) | self._numbers(name) for name, symbol in self.symbols.items()}
        checks = tuple(self._check(each, number) for number, each in enumerate(self.chosen, 1))
        return replace(
            draft,
            equations=equations,
            symbols=symbols,
            checks=checks,
            remarks=(*draft.remarks, *self.remarks),
        )

    def _symbol(self, name: str) -> Symbol:
        symbol, origin = self.binder.symbols[name], self.binding.get(name)
        return self._described(symbol, origin) if origin else symbol

    def _described(self, symbol: Symbol, origin: Origin) -> Symbol:
        unit, meaning = self.binder.unit(symbol.name, origin), self.binder.described(origin).meaning
        if not self.has_units and unit.factors:
            meaning = f"{meaning}, in {unit}"
        is_whole = origin.kind == "parameter" and any(
            origin.parameters[0] in each.binder.point.whole for each in self.chosen
        )
        meaning = meaning or ("a constant" if origin.kind == "constant" else UNKNOWN_MEANING)
        return replace(
            symbol, unit=unit if self.has_units else UNKNOWN_UNIT, meaning=meaning, integer=is_whole
        )

    def _declare_other_parameters(self) -> None:
        """Declare the parameters that a check varies or a guess holds, and that the formula does not name."""
        in_ratios = {origin.parameters[0] for origin in self.binding.values() if origin.kind == "numerator"}
        taken = {
            name: each.binder.point.arguments[name] for each in self.chosen for name in self._taken(each)
        }
        for parameter, value in taken.items():
            if parameter not in self.inputs and parameter not in in_ratios:
                name = unused_name(
                    parameter if is_name(parameter) else "input", {*self.symbols, "pi", "j"}, "_"
                )
                symbol = Symbol(name, UNKNOWN_UNIT, "", "", shape=(len(value),) if is_list(value) else ())
                self.inputs[parameter] = name
                self.symbols[name] = self._described(symbol, Origin("parameter", (parameter,)))

    def _guess(self, name: str, origin: Origin) -> Statement:
        text = f"{name} = {_GUESSES[origin.kind].format(*(self.inputs[each] for each in origin.parameters))}"
        return Statement(parse_equation(text, self.symbols), remark="Not in the docstring, and guessed")

    def _infer_units(self) -> None:
        """Give a unit to each symbol that is worked out. In an equation `in_units` those are plain numbers."""
        worked_out = [name for name in self.symbols if name not in self.binding or name in self.guesses]
        worked_out = (
            [name for name in worked_out if name not in self.inputs.values()] if self.has_units else []
        )
        definitions = [
            each for each in self.written if set(each.equation.lone_names[:1]).intersection(worked_out)
        ]
        for each in reversed(definitions * len(definitions)):
            name = each.equation.lone_names[0]
            if self.in_units:
                self.symbols[name] = replace(self.symbols[name], unit=parse_unit("1"))
            elif dimension := infer_units([self._loaded(each)], dimensions_of(self.symbols)).needed.get(name):
                units = [symbol.unit for symbol in self.symbols.values() if isinstance(symbol.unit, Unit)]
                unit = derived_unit(dimension, [each for each in units if each.is_coherent])
                self.symbols[name] = replace(
                    self.symbols[name], unit=unit if unit.factors else parse_unit("1")
                )
        if not self.in_units and any(self._mismatch(each) for each in self.written):
            self.symbols = {
                name: replace(each, unit=self._coherent(each.unit)) for name, each in self.symbols.items()
            }

    @staticmethod
    def _coherent(unit: Any) -> Unit:
        return unit if unit.is_coherent else coherent_relative(unit)

    def _loaded(self, stated: Statement) -> tree.Equation:
        return read_equation(to_text(stated.equation), self.symbols, allows_levels=True)

    def _mismatch(self, stated: Statement) -> str:
        try:
            dimensions_of(self.symbols).of_equation(self._loaded(stated))
        except UnitMismatch as mismatch:
            return str(mismatch)
        return ""

    def _needs_in_units(self, stated: Statement) -> bool:
        if not self.in_units and (mismatch := self._mismatch(stated)):
            self.remarks.append(
                f"the units disagree ({mismatch}), so a number carries a unit, or a documented unit is wrong"
            )
            return True
        return self.in_units

    def _typed(self, parameter: str, value: Any) -> Any:
        """A parameter's value, with the function's unit if the symbol is declared in another."""
        unit = self._unit(Origin("parameter", (parameter,)))
        if parameter not in self.inputs or is_list(value) or unit.is_coherent:
            return value
        return value if self.symbols[self.inputs[parameter]].unit == unit else f"{value!r} {unit}"

    def _unit(self, origin: Origin) -> Unit:
        return self.binder.described(origin).unit if self.has_units else UNKNOWN_UNIT

    def _in_unit(self, name: str, origin: Origin) -> str:
        unit = self._unit(origin)
        return name if unit.is_coherent else f"{name} in {unit}"

    def _numbers(self, name: str) -> dict[str, Any]:
        """A constant's value, or an input's example."""
        if name in self.constants.values:
            return {"value": self.constants.values[name]}
        if (origin := self.binding.get(name)) and origin.kind == "constant":
            return {"value": origin.number}
        points = (self._point(each) for each in self.chosen)
        return next(({"example": point[name]} for point in points if name in point), {})

    def _point(self, confrontation: Confrontation) -> dict[str, Any]:
        arguments = confrontation.binder.point.arguments
        return dict(self._by_symbol({name: arguments[name] for name in self._taken(confrontation)}))

    def _taken(self, confrontation: Confrontation) -> list[str]:
        """The parameters that a check passes as symbols."""
        lists = [name for name, value in confrontation.binder.point.given.items() if is_list(value)]
        return list(dict.fromkeys((*confrontation.probes.box, *sorted(confrontation.used), *lists)))

    def _by_symbol(self, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        for parameter, value in values.items():
            if ratio := self._ratio(parameter):
                yield from zip(ratio, (float(f"{value * DENOMINATOR:.12g}"), DENOMINATOR), strict=True)
            else:
                yield self.inputs[parameter], self._typed(parameter, value)

    def _ratio(self, parameter: str) -> list[str]:
        """The two symbols of which this parameter is the ratio, if it is one."""
        by_origin = {origin: name for name, origin in self.binding.items()}
        origins = (Origin("numerator", (parameter,)), Origin("denominator", (parameter,)))
        return [by_origin[origin] for origin in origins if origin in by_origin]

    def _argument(self, confrontation: Confrontation, parameter: str) -> Any:
        if parameter not in self._taken(confrontation):
            return _literal(confrontation.binder.point.arguments[parameter])
        if ratio := self._ratio(parameter):
            return " / ".join(ratio)
        return self._in_unit(self.inputs[parameter], Origin("parameter", (parameter,)))

    def _check(self, confrontation: Confrontation, number: int) -> dict[str, Any]:
        binder, box, taken = confrontation.binder, confrontation.probes.box, self._taken(confrontation)
        point = binder.point
        passed = [name for name in binder.subject.parameters if name in point.passed or name in taken]
        arguments = {name: self._argument(confrontation, name) for name in passed}
        positional = [arguments.pop(name) for name in binder.subject.positional if name in arguments]
        spans = {
            name: box.get(name, (point.arguments[name],) * 2)
            for name in taken
            if not is_list(point.arguments[name])
        }
        lows, highs = (dict(self._by_symbol({n: ends[end] for n, ends in spans.items()})) for end in (0, 1))
        results = {
            o.number: self._in_unit(n, o) for n, o in confrontation.binding.items() if o.kind == "result"
        }
        entries = [key for place, key in enumerate(binder.subject.entries) if place in results]
        places = sorted(results) if entries else range(len(point.results))
        returns = [results.get(place, "_") for place in places]
        own = [
            *(each.stated for each in confrontation.claim.equalities),
            *(self.guesses[n] for n in confrontation.binding if n in self.guesses),
        ]
        has_several = len(self.chosen) > 1
        table = {
            "title": f"The code, around {point.source}" + (f" ({number})" if has_several else ""),
            "kind": "reference",
            "call": self.path,
            "arguments": positional,
            "keywords": arguments,
            "returns": returns if len(returns) > 1 else returns[0],
            "entries": entries,
            "vary": {name: [lows[name], highs[name]] for name in lows},
            "points": [self._point(confrontation)] if number > 1 else [],
            "equations": sorted({self.stated.index(each) + 1 for each in own}) if has_several else [],
            "tolerance": confrontation.closeness.tolerance,
            "absolute": confrontation.closeness.absolute,
            "why": f"{confrontation.closeness.why}.",
            "limits": LIMITS,
        }
        return {key: value for key, value in table.items() if value}


def _literal(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_literal, value))
    return {"word": value} if isinstance(value, str) else value
