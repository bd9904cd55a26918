"""`kind = "measurement"`: rows that were measured, with their uncertainties."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field

from formulasheet.equations import tree
from formulasheet.equations.dimensions import UnitMismatch
from formulasheet.equations.symbol_names import find_name
from formulasheet.equations.tokens import is_name
from formulasheet.errors import SheetError
from formulasheet.evidence.means import REAL_READINGS, SIMULATED_READINGS
from formulasheet.evidence.methods import Experiment, Laboratory, Pending, Request
from formulasheet.evidence.row_columns import Row
from formulasheet.evidence.rows import RowKeys, Rows, limit_rows, rows_in_file
from formulasheet.judge.measured.observations import SPARE_ROWS, Margin, Observations, RivalLaw
from formulasheet.points import Evidence, Provenance
from formulasheet.quantities.arrays import Floats
from formulasheet.quantities.formatting import counted
from formulasheet.quantities.reading import parse_quantity, read_measurement, read_uncertainty, split_quantity
from formulasheet.quantities.unit import Unit, parse_unit
from formulasheet.quantities.vocabulary import SHARES
from formulasheet.records.document import Model
from formulasheet.records.formula import CheckTable
from formulasheet.records.meaning import dimensions_of, read_equation
from formulasheet.records.models import CheckKeys, Texts, TypedQuantity
from formulasheet.records.symbols import Symbol, declared_name, read_value
from formulasheet.running.fingerprints import digest


class RivalRecord(Model):
    """One entry of `rivals`, written as a table."""

    text: str = Field(alias="is", description='The rival law, such as "T = T_0".')
    title: str = Field(default="", description="What it is called.")
    fit: Texts = Field(default=[], description="Its own parameters, which need no declaration.")


_TypedRival = Annotated[
    RivalRecord,
    BeforeValidator(
        lambda value: {"is": value} if isinstance(value, str) else value,
        json_schema_input_type=str | RivalRecord,
    ),
]


class MeasurementKeys(RowKeys):
    uncertainty: dict[str, TypedQuantity] = Field(
        {},
        description="For a symbol, the standard uncertainty of each row's value, independent of the others.",
    )
    shared_uncertainty: dict[str, TypedQuantity] = Field(
        {}, description="For a symbol, the standard uncertainty of one error that all rows share."
    )
    common: dict[str, TypedQuantity] = Field(
        {}, description='Values that all rows have in common, such as L = "0.5 ± 0.001 m".'
    )
    fit: Texts = Field([], description="The symbols to fit.")
    model_error: TypedQuantity = Field(
        0,
        description="What the formula leaves out of the real rig, as a standard uncertainty. It needs a why.",
    )
    rivals: list[_TypedRival] = Field([], description="Other laws, which the rows must reject.")
    simulated: bool = Field(False, description="The rows come from a simulation, and so validate nothing.")


@dataclass(frozen=True)
class MeasuredRows(Experiment):
    """A measurement: its rows as they were read, and the `observations` that the judge makes of them."""

    source: Rows
    observations: Observations

    key = "rows"
    keys = MeasurementKeys
    point_noun = "row"
    is_costly = False
    procedure = """
        <li>Convert each row to SI. Its residual is the left side minus the right.</li>
        <li>Carry the uncertainties to the residual, by the equation's slopes.</li>
        {% if method.observations.fit %}
        <li>Fit the parameters by least squares: for each equation, and again for each rival and planted error.</li>
        {% endif %}
    """
    configuration = """{% include "measured-rows.html" %}"""

    @classmethod
    def read(cls, keys: Any, table: CheckTable) -> Self:
        document, earlier = table.document, len(table.document.problems)
        _refuse_tolerances(keys, table)
        model_error, model_unit = _model_error(keys, table)
        each_row = _margins(keys.uncertainty, "uncertainty", table)
        shared = _margins(keys.shared_uncertainty, "shared_uncertainty", table)
        common, common_u = _read_values(keys.common, table, "common")
        rivals = tuple(_rivals(keys.rivals, table))
        source = rows_in_file(keys, table, is_measured=True) or _from_record(keys.rows, table)
        rows = source.rows
        if len(document.problems) > earlier or None in table.symbols.values():
            raise SheetError.of(document.problems)  # What follows would only add their consequences.
        values = _columns(source, table)
        u = _uncertainties(source, values, each_row)
        for key, names in (("uncertainty", each_row), ("shared_uncertainty", shared)):
            for name in names.keys() - values.keys():
                document.report((*table.path, key, name), f"no row gives {name}", f"Take it out of '{key}'")
        for name in common.keys() & values.keys():
            document.report(
                (*table.path, "common", name), f"the rows give {name} too", "Give it in one place"
            )
        values |= {name: np.full(len(rows), value) for name, value in common.items()}
        shared |= {name: Margin(amount, is_share=False) for name, amount in common_u.items()}
        fit = _fitted(keys.fit, values, table)
        if fit and len(rows) < len(fit) + SPARE_ROWS:
            cause = f"{counted(len(rows), 'row')} cannot test a fit of {counted(len(fit), 'parameter')}"
            raise SheetError(cause, f"Give at least {len(fit) + SPARE_ROWS} rows, or fit less")
        labels, is_simulated = tuple(row.label for row in rows), keys.simulated or source.is_simulated
        return cls(
            source,
            Observations(
                labels, values, u, shared, fit, model_error, model_unit, rivals, is_simulated, source.sha256
            ),
        )

    def notices(self) -> list[str]:
        return self.source.notices()

    def ran_on(self, provenance: Provenance | None) -> list[str]:
        return [SIMULATED_READINGS if self.observations.is_simulated else REAL_READINGS]

    def start(self, laboratory: Laboratory, request: Request) -> Pending:
        """The judge takes the `observations` whole, so the evidence only tells the cache when they change."""
        rows = self.observations
        return lambda: Evidence((), digest(rows.labels, rows.values, rows.u, rows.sha256))


def _refuse_tolerances(keys: CheckKeys, table: CheckTable) -> None:
    for key in sorted(keys.model_fields_set & {"tolerance", "absolute"}):
        remedy = "Its uncertainties say what it allows. What the formula leaves out goes into model_error"
        table.document.report((*table.path, key), f"a measurement has no '{key}'", remedy)


def _model_error(keys: Any, table: CheckTable) -> tuple[Margin, Unit | None]:
    """A share, or an amount with the unit in which it was typed."""
    with table.document.reading(*table.path, "model_error"):
        number, unit = split_quantity(str(keys.model_error))
        if number < 0:
            raise SheetError("'model_error' cannot be negative", "Give 0 or more")
        if number and not keys.why.strip():
            raise SheetError(
                "the model error has no reason", "Say in 'why' what the formula leaves out of the rig"
            )
        is_share = unit is None or unit.bases <= SHARES
        return Margin(float(number) * (unit.scale if unit else 1), is_share), None if is_share else unit
    return Margin(0.0, is_share=True), None


def _unit_of(name: str, table: CheckTable) -> Unit | None:
    """The unit of a symbol that can be measured or fitted; None if its own declaration is faulty."""
    symbol = table.symbols[name]
    if symbol is None:
        return None
    if symbol.shape or symbol.is_complex or symbol.of or not isinstance(symbol.unit, Unit):
        raise SheetError(
            f"{name} is no real scalar, and a measurement takes only those", "Use another kind of check"
        )
    return symbol.unit


def _margins(typed: Mapping[str, Any], key: str, table: CheckTable) -> dict[str, Margin]:
    margins = {}
    for written, given in typed.items():
        with table.document.reading(*table.path, key, written):
            name = declared_name(written, table.symbols)
            if unit := _unit_of(name, table):
                margins[name] = Margin(*read_uncertainty(str(given), unit))
                if not margins[name].amount:
                    raise SheetError(*_zero_uncertainty(name))
    return margins


def _zero_uncertainty(name: str) -> tuple[str, str]:
    return (
        f"the uncertainty of {name} is 0",
        "Give its standard uncertainty; for an input that is exact, give none",
    )


def _read_values(
    typed: Mapping[str, Any], table: CheckTable, *path: str | int
) -> tuple[dict[str, float], dict[str, float]]:
    """The values of one inline table, and the uncertainties that are typed with them."""
    values, u = {}, {}
    for written, given in typed.items():
        with table.document.reading(*table.path, *path, written):
            name = declared_name(written, table.symbols)
            if name in values:
                raise SheetError(f"{name} is given twice", "Remove one")
            if (unit := _unit_of(name, table)) is None:
                continue
            if isinstance(given, str) and parse_quantity(given).u is not None:
                values[name], u[name] = read_measurement(given, unit)
                if not u[name]:
                    raise SheetError(*_zero_uncertainty(name))
            else:
                values[name] = float(np.asarray(read_value(given, unit)))
    return values, u


def _from_record(typed: list[dict[str, Any]], table: CheckTable) -> Rows:
    limit_rows(len(typed))
    rows = []
    for index, row in enumerate(typed):
        values, u = _read_values(row, table, "rows", index)
        rows.append(Row(values, None, f"row {index + 1}", u, table.document.line(*table.path, "rows", index)))
    return Rows(tuple(rows))


def _refusal(source: Rows, row: Row, cause: str, remedy: str) -> SheetError:
    return SheetError(cause, remedy, source.file or None, row.line)


def _columns(source: Rows, table: CheckTable) -> dict[str, Floats]:
    rows = source.rows
    names = dict.fromkeys(name for row in rows for name in row.values)
    for name in names:
        _unit_of(name, table)
        if lacking := next((row for row in rows if name not in row.values), None):
            raise _refusal(
                source, lacking, f"this row lacks {name}, which others give", "Fill it in, or remove the row"
            )
    return {name: np.array([row.values[name] for row in rows]) for name in names}


def _uncertainties(
    source: Rows, values: Mapping[str, Floats], each_row: Mapping[str, Margin]
) -> dict[str, Floats]:
    """A row's own, or else the one that is declared for all. A symbol has one in every row, or in none."""
    rows, found = source.rows, {}
    for name, column in values.items():
        if name not in each_row and not any(name in row.u for row in rows):
            continue
        declared = np.abs(each_row[name].of(column)) if name in each_row else np.full(len(rows), np.nan)
        found[name] = np.array([row.u.get(name, usual) for row, usual in zip(rows, declared, strict=True)])
        if not (is_given := found[name] > 0).all():
            row = rows[int(is_given.argmin())]
            if found[name][is_given.argmin()] == 0:
                raise _refusal(source, row, *_zero_uncertainty(name))
            remedy = "Add it, or declare one for all rows in 'uncertainty'"
            raise _refusal(
                source, row, f"{name} has no uncertainty in this row, and has one in others", remedy
            )
    if not found:
        remedy = "Give standard uncertainties with ±, in columns such as u(T), or once for all rows in 'uncertainty'"
        raise SheetError("the rows have no uncertainties", remedy)
    return found


def _fitted(typed: list[str], values: Mapping[str, Floats], table: CheckTable) -> tuple[str, ...]:
    fit = []
    for written in typed:
        with table.document.reading(*table.path, "fit"):
            name = declared_name(written, table.symbols)
            _unit_of(name, table)
            if name in values:
                raise SheetError(f"{name} is both measured and fitted", "Take it out of one")
            if (symbol := table.symbols[name]) and symbol.value is not None:
                remedy = (
                    "Take it out of fit; or, if it is the rig's own, give it an example in place of its value"
                )
                raise SheetError(f"{name} is a constant, and a fit would leave its value untested", remedy)
            fit.append(name)
    return tuple(dict.fromkeys(fit))


def _rivals(typed: list[RivalRecord], table: CheckTable) -> Iterator[RivalLaw]:
    for index, rival in enumerate(typed):
        with table.document.reading(*table.path, "rivals", index):
            fit = tuple(find_name(name, table.symbols) or name for name in rival.fit)
            if faulty := [name for name in fit if not is_name(name)]:
                raise SheetError(f"'{faulty[0]}' cannot be a parameter's name", "Use letters, digits and _")
            own = {name: Symbol(name, parse_unit("1"), "", name) for name in fit if name not in table.symbols}
            equation = read_equation(rival.text, {**table.symbols, **own})
            if idle := [name for name in fit if name not in tree.names(equation)]:
                raise SheetError(f"the rival does not hold {idle[0]}", "Take it out of the rival's fit")
            symbols = {name: symbol for name, symbol in table.symbols.items() if symbol}
            if not own and len(symbols) == len(table.symbols):
                try:
                    dimensions_of(symbols).of_equation(equation)
                except UnitMismatch as mismatch:
                    remedy = "Mend it, or give it a parameter of its own, which may have any unit"
                    raise SheetError(f"units disagree in the rival: {mismatch}", remedy) from None
            yield RivalLaw(equation, rival.title, fit)
