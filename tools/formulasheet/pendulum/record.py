"""The bench record: what was measured, with what, and the model to compare it with."""

import math
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, JsonValue

from formulasheet.errors import SheetError
from formulasheet.pendulum.options import KEYS, LogOptions, Signal
from formulasheet.pendulum.regression import Measured
from formulasheet.quantities.dimension import DIMENSIONLESS
from formulasheet.quantities.formatting import PLAIN
from formulasheet.quantities.reading import parse_quantity, read_measurement, read_quantity, split_quantity
from formulasheet.quantities.unit import parse_unit
from formulasheet.records.document import Document, Model

VERSION = 1


class _SiteKeys(Model):
    """The table [site] as it is typed."""

    latitude: JsonValue
    height: JsonValue
    anomaly: str = "100 mGal"


class _BalanceKeys(Model):
    """The table [balance] as it is typed."""

    from_above: str
    from_below: str
    lever: str


class _RunKeys(Model):
    """The table [motor] as it is typed, and the keys that [swing] shares with it."""

    log: str
    time: JsonValue = None
    time_unit: str | None = None
    table: str | None = None
    rate: JsonValue = None
    column: JsonValue = None
    unit: str | None = None
    counts_per_turn: float | None = Field(None, gt=0)
    signal: Signal | None = None
    window: list[JsonValue] | None = Field(None, min_length=2, max_length=2)


class _SwingKeys(_RunKeys):
    """The table [swing] as it is typed."""

    clock: str = "0.01 %"


class _ModelKeys(Model):
    """The table [model] as it is typed."""

    file: str | None = None
    joint: str | None = None
    stiffness_uncertainty: str | None = None
    inertia_uncertainty: str | None = None
    stiffness: str | None = None
    inertia: str | None = None


class _BenchKeys(Model):
    """A bench record as it is typed."""

    version: int
    title: str | None = None
    notes: str = ""
    simulated: bool = False
    site: _SiteKeys
    balance: _BalanceKeys
    swing: _SwingKeys
    motor: _RunKeys | None = None
    model: _ModelKeys


@dataclass(frozen=True)
class LoggedRun:
    """One logged swing of the record."""

    table: str  # its TOML table: "swing" or "motor"
    path: Path
    name: str  # as the record gives it
    options: LogOptions


@dataclass(frozen=True)
class ModelUncertainty:
    """A standard uncertainty, absolute or relative, for a value that the model file has yet to give."""

    absolute: float = 0.0
    relative: float = 0.0

    def on(self, value: float) -> Measured:
        return Measured(value, self.absolute + self.relative * abs(value))


@dataclass(frozen=True)
class ModelFile:
    """A model that is given as an MJCF or URDF file."""

    path: Path
    name: str
    joint: str | None
    stiffness: ModelUncertainty
    inertia: ModelUncertainty


@dataclass(frozen=True)
class ModelValues:
    """A model that is given by its values."""

    stiffness: Measured
    inertia: Measured


@dataclass(frozen=True)
class BenchRecord:
    """A bench record, with everything in SI."""

    path: Path
    title: str
    notes: str
    simulated: bool
    latitude: float
    height: float
    anomaly: float  # the standard uncertainty of normal gravity as the local value
    from_above: Measured
    from_below: Measured
    lever: Measured
    clock: float  # relative standard uncertainty
    swing: LoggedRun
    motor: LoggedRun | None
    model: ModelFile | ModelValues
    document: Document


def read_record(path: Path) -> BenchRecord:
    """Read a bench record, or raise with the line of every problem in it."""
    document = Document(path, str(path))
    version = document.data.get("version")
    if isinstance(version, int) and version != VERSION:
        remedy = "Upgrade formulasheet" if version > VERSION else f"Write version = {VERSION}"
        cause = f"this release cannot read version {version}"
        raise SheetError(cause, remedy, path, document.line("version"))
    typed = document.validate(_BenchKeys)
    fields = _KeyReader(document, path.parent)
    record = BenchRecord(
        path=path,
        title=typed.title or path.stem,
        notes=typed.notes,
        simulated=typed.simulated,
        latitude=fields.bounded("site", "latitude", "deg", -90, 90),
        height=fields.bounded("site", "height", "m", -12_000, 35_000),
        anomaly=fields.bounded("site", "anomaly", "m/s^2", 0, 1, typed.site.anomaly),
        from_above=fields.measured("balance", "from_above", "kg", "208.9 ± 0.1 g"),
        from_below=fields.measured("balance", "from_below", "kg", "208.9 ± 0.1 g"),
        lever=fields.measured("balance", "lever", "m", "168 ± 0.5 mm"),
        clock=fields.bounded("swing", "clock", "%", 0, 10, typed.swing.clock),
        swing=fields.run("swing", typed.swing),
        motor=fields.run("motor", typed.motor) if typed.motor else None,
        model=fields.model(typed.model),
        document=document,
    )
    document.raise_problems()
    return record


@dataclass(frozen=True)
class _KeyReader:
    """Reads one key at a time. A faulty one is noted in the document, and gives NaN so that reading goes on."""

    document: Document
    folder: Path

    def bounded(self, table: str, key: str, unit: str, low: float, high: float, default: str = "") -> float:
        with self.document.reading(table, key):
            given, wanted = self.document.data[table].get(key, default), parse_unit(unit)
            if default:  # A key with a default needs a unit. Latitude and height may be bare numbers.
                _require_unit(key, given, default)
            value = _quantity(key, _without_hemisphere(given) if key == "latitude" else given, unit)
            if not low <= round(wanted.from_si(value), 9) <= high:
                remedy = f"Give a value from {PLAIN.value(low)} to {PLAIN.value(high)} {unit}"
                raise SheetError(f"'{key}' cannot be {given}", remedy)
            return value
        return math.nan

    def measured(
        self, table: str, key: str, unit: str, example: str, *, may_be_exact: bool = False
    ) -> Measured:
        with self.document.reading(table, key):
            text = self.document.data[table][key]
            written = parse_quantity(text)
            if not any(each and each.dimension != DIMENSIONLESS for each in (written.unit, written.u_unit)):
                raise SheetError(f"'{key}' has no unit", f"Write it like '{example}'")
            value, u = read_measurement(text, parse_unit(unit))
            if not 1e-30 < value < 1e30:
                raise SheetError(f"'{key}' cannot be {text}", "Give a positive value")
            if u == 0 and not may_be_exact:
                raise SheetError(f"'{key}' has no uncertainty", f"Write it like '{example}'")
            if u > value:
                raise SheetError(f"the uncertainty of '{key}' exceeds its value", "Check the units of both")
            return Measured(value, u)
        return Measured(math.nan, math.nan)

    def run(self, table: str, typed: _RunKeys) -> LoggedRun:
        rate = window = None
        with self.document.reading(table, "rate"):
            rate = None if typed.rate is None else _quantity("rate", typed.rate, "Hz")
        with self.document.reading(table, "window"):
            if typed.window:
                start, end = (_quantity("window", time, "s") for time in typed.window)
                window = (start, end)
        time, column = (None if name is None else str(name) for name in (typed.time, typed.column))
        as_typed = typed.model_dump(include={"table", "time_unit", "unit", "counts_per_turn", "signal"})
        options = LogOptions(time=time, column=column, rate=rate, window=window, name=KEYS, **as_typed)
        return LoggedRun(table, self._file(table, "log", typed.log), typed.log, options)

    def model(self, typed: _ModelKeys) -> ModelFile | ModelValues:
        given = typed.model_fields_set
        values = {"stiffness", "inertia"}
        if typed.file is None and given == values:
            return ModelValues(
                self.measured("model", "stiffness", "N m/rad", "0.344 ± 0.001 N m/rad", may_be_exact=True),
                self.measured("model", "inertia", "kg m^2", "0.00582 ± 0.00002 kg m^2", may_be_exact=True),
            )
        if typed.file is None or given & values:
            self.document.report(
                ("model",),
                "the model is neither a file nor a pair of values",
                "Give file, with stiffness_uncertainty and inertia_uncertainty; or only stiffness and inertia",
            )
            return ModelValues(Measured(math.nan, math.nan), Measured(math.nan, math.nan))
        return ModelFile(
            self._file("model", "file", typed.file),
            typed.file,
            typed.joint,
            self._model_uncertainty("stiffness_uncertainty", typed.stiffness_uncertainty, "N m/rad"),
            self._model_uncertainty("inertia_uncertainty", typed.inertia_uncertainty, "kg m^2"),
        )

    def _model_uncertainty(self, key: str, text: str | None, unit: str) -> ModelUncertainty:
        if text is None:
            return ModelUncertainty()
        with self.document.reading("model", key):
            _require_unit(key, text, "0.2 %")
            number, given = split_quantity(text)
            if number < 0:
                raise SheetError(f"'{key}' is negative", "Give a standard uncertainty of 0 or more")
            if given and given.dimension == DIMENSIONLESS:
                return ModelUncertainty(relative=_quantity(key, text, "1"))
            return ModelUncertainty(absolute=_quantity(key, text, unit))
        return ModelUncertainty()

    def _file(self, table: str, key: str, name: str) -> Path:
        path = self.folder / name.replace("\\", "/")
        if not path.is_file():
            remedy = "Give its path from the record's folder"
            self.document.report((table, key), f"there is no file '{name}'", remedy)
        return path


def _quantity(key: str, given: JsonValue, unit: str) -> float:
    if isinstance(given, bool) or not isinstance(given, str | int | float):
        raise SheetError(f"'{key}' is not a quantity", f"Give a number in {unit}, or text with its unit")
    return read_quantity(given, parse_unit(unit))


def _require_unit(key: str, text: str, example: str) -> None:
    number, unit = split_quantity(text)
    if number and unit is None:
        raise SheetError(f"'{key}' has no unit", f"Write it like '{example}'")


def _without_hemisphere(latitude: JsonValue) -> JsonValue:
    """`40° S` as `-40°`."""
    if not isinstance(latitude, str) or not latitude.endswith(("N", "S")):
        return latitude
    return ("-" if latitude.endswith("S") else "") + latitude[:-1].strip()
