"""What the judge finds for one formula. These models are the `formulas` of `build/results.json`.

Every number is in coherent SI, and None where it is undefined. New fields need defaults: stored results
must keep opening.
"""

import math
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from formulasheet.points import Provenance
from formulasheet.quantities.arrays import Span
from formulasheet.quantities.formatting import PLAIN, Notation
from formulasheet.records.models import UNCOUNTED_KINDS, Kind, Status

#: The number of the first check that caught a planted error, or else what dealt with it; None for a survivor.
Catcher: TypeAlias = int | Literal["units", "excused"] | None
Compares: TypeAlias = Literal["values", "bound", "rate"]
#: What a measurement makes of a planted error: it rejects it, a fitted parameter makes up for it, or neither.
Refitted: TypeAlias = Literal["caught", "absorbed", "missed"]
#: The relative errors at which a sweep is marked.
LEVELS = {"0.1 %": 1e-3, "1 %": 1e-2}
MARKS: dict[Status, str] = {"checked": "✓", "weak": "◐", "unchecked": "○", "failed": "✗"}
SECOND_MARK = "◆"


def _defined(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None


#: A number, with None in place of NaN and infinity, which JSON lacks.
Figure = Annotated[float | None, AfterValidator(_defined)]


class Stored(BaseModel):
    """A part of results.json."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class LinkResult(Stored):
    """Two sides of one equation that were compared: `equation` counts from 1, `left` and `right` from 0.

    For a chain of bounds they are its two ends. `equation` is None where a check measured one of the constants.
    """

    equation: int | None
    left: int
    right: int
    text: str
    left_text: str
    right_text: str
    left_latex: str
    right_latex: str
    unit: str


class Series(Stored):
    """One link's evidence, point by point, thinned for plotting. For a vector it is the entry that is most off.

    `allowed` is absolute. For a `bound`, `holds` is what the evidence said at each point. For a `rate`, `got`
    is the observed rate and `expected` the stated one. `inputs` holds the scalars that vary between points.
    """

    link: LinkResult
    compares: Compares
    got: list[Figure]
    expected: list[Figure]
    allowed: list[Figure]
    holds: list[bool] = []
    inputs: dict[str, list[Figure]] = {}


class Fitted(Stored):
    """A fitted parameter, with its standard uncertainty."""

    value: float
    u: float


class RowResult(Stored):
    """One measured row. `residual` is left minus right, `u` its standard uncertainty, and `size` the larger side."""

    label: str
    inputs: dict[str, float]
    residual: float
    size: float
    u: float
    e_n: float


class RefittedError(Stored):
    """A planted error, held against a measurement with the parameters fitted anew."""

    text: str
    outcome: Refitted
    breaks_units: bool


class LawResult(Stored):
    """One equality against the measured rows at which it is claimed. It passes if `chi_squared` is within `limit`.

    `least_model_error` has the form of the declared one. `spans` are those of the inputs, and `rows` are thinned for
    plotting. `withheld` says why a law that passes earns no second mark.
    """

    link: LinkResult
    passed: bool
    points: int
    chi_squared: Figure
    freedom: int
    limit: float
    least_model_error: Figure
    fitted: dict[str, Fitted]
    spans: dict[str, Span]
    largest_residual: float
    residual_is_share: bool
    largest_e_n: float
    rows: list[RowResult]
    planted: list[RefittedError] = []
    withheld: str = ""


class RivalResult(Stored):
    """A law that the measurement must reject. `fitted` names its parameters."""

    title: str
    text: str
    latex: str
    fitted: list[str]
    chi_squared: Figure
    limit: float
    least_model_error: Figure
    rejected: bool


class MeasurementResult(Stored):
    """What only a measurement has. `sha256` is that of its table file, and empty for rows in the record."""

    sha256: str
    simulated: bool
    model_error: float
    model_error_is_share: bool
    laws: list[LawResult]
    rivals: list[RivalResult]


class Allowances(Stored):
    """The least and the most that one link's points were allowed, as amounts and as shares of the larger side.

    `has_standard_errors` is about the whole check.
    """

    amounts: tuple[Figure, Figure]
    relative: tuple[Figure, Figure]
    has_standard_errors: bool


class CheckResult(Stored):
    """The outcome of one check.

    `expected` (the right side) and `got` (the left) are at the link and point that use most of their allowance.
    `tolerance` and `absolute` are the record's. `allowed` is all that was allowed there, standard errors
    included, and `allowed_relative` the same over the larger side. A check that could not be judged has only
    `error`, and perhaps `point` and `traceback`.
    """

    title: str
    kind: Kind
    passed: bool
    cached: bool = False
    points: int = 0
    expected: Figure = None
    got: Figure = None
    relative_error: Figure = None
    tolerance: float = 0.0
    absolute: float = 0.0
    allowed: Figure = None
    allowed_relative: Figure = None
    #: What all the points of that link were allowed.
    allowances: Allowances | None = None
    compares: Compares = "values"
    holds: bool | None = None
    link: LinkResult | None = None
    point: dict[str, Any] = {}
    point_label: str = ""
    #: What `expected` and `got` are of, where the sides are arrays or complex: "entry [2, 1]".
    entry: str = ""
    error: str = ""
    #: As in `Failure`. It only words the message of this run, and is not stored.
    error_is_sentence: bool = Field(default=False, exclude=True)
    traceback: str = ""
    proved: bool = False
    caught: int = 0
    series: list[Series] = []
    #: Each parameter of a measurement, from the first equation that holds it.
    fitted: dict[str, Fitted] = {}
    measurement: MeasurementResult | None = None
    #: What gave the evidence, such as "MuJoCo" or "known values". It is empty if a function did not finish.
    ran_on: list[str] = []
    provenance: Provenance | None = None

    @property
    def validates(self) -> bool:
        laws = self.measurement.laws if self.measurement and self.passed else ()
        return any(not law.withheld for law in laws)


class PlantedResult(Stored):
    """One planted error, and what became of it."""

    equation: int
    text: str
    change: str
    caught_by: Catcher
    excuse: str = ""


class SurvivorGroup(Stored):
    """Survivors with one cause. `suggested_point` is in SI; `remedy` already words it in the symbols' units."""

    cause: str
    remedy: str
    survivors: list[str]
    suggested_point: dict[str, float] = {}
    suggested_tolerance: float | None = None


class Planted(Stored):
    """All the planted errors. `caught` includes `by_units`, and `total` leaves out those that are excused."""

    total: int = 0
    caught: int = 0
    by_units: int = 0
    survivors: list[str] = []
    excused: list[str] = []
    groups: list[SurvivorGroup] = []
    errors: list[PlantedResult] = []


class SweepCurve(Stored):
    """One link's relative error along a sweep. `reaches` gives, for "0.1 %" and "1 %", where the error gets there."""

    link: LinkResult
    values: list[float]
    relative_error: list[Figure]
    reaches: dict[str, Figure]


class SweepResult(Stored):
    title: str
    over: str
    curves: list[SweepCurve] = []
    error: str = ""


class PartResult(Stored):
    """How finely the evidence pins one number, constant or term. A constant belongs to no one `equation`.

    `resolution` is the least relative change in it that is caught; None where no change up to 100 % is caught
    both ways.
    """

    equation: int | None
    kind: Literal["number", "constant", "term"]
    text: str
    latex: str
    resolution: Figure


class Flaw(Stored):
    """A reason to withhold the mark, other than a link that is unjudged or a planted error that survives."""

    cause: str
    remedy: str
    line: int
    #: The judge itself gave up, so another run may find otherwise. It is not stored.
    is_unfinished: bool = Field(default=False, exclude=True)

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}"


class FormulaResult(Stored):
    """One verdict. `unjudged` lists links with no independent evidence, and `omissions` what else --strict needs.

    `resolution` is the coarsest of all the `parts`. `tested` has the span of each input in the independent evidence,
    and `tested_by_equation` the same for each equation in turn. `notices` are doubts that leave the status alone.
    It is `validated` if nothing failed, and a measurement that could have disagreed agrees.
    """

    id: str
    file: str
    status: Status
    #: A draft fails no run, and is not published.
    draft: bool = False
    units_ok: bool
    unit_errors: list[str] = []
    checks: list[CheckResult] = []
    planted: Planted = Planted()
    unjudged: list[str] = []
    omissions: list[str] = []
    notices: list[str] = []
    sweeps: list[SweepResult] = []
    flaws: list[Flaw] = []
    #: LaTeX, pictures and links that cannot be shown. They leave the status alone, and fail --strict.
    misprints: list[Flaw] = []
    resolution: Figure = None
    parts: list[PartResult] = []
    tested: dict[str, Span] = {}
    tested_by_equation: list[dict[str, Span]] = []
    validated: bool = False

    @property
    def mark(self) -> str:
        """Such as '✓ 2/2 checked, to 0.9 %'."""
        return f"{MARKS[self.status]} {self.mark_words}"

    @property
    def mark_words(self) -> str:
        if self.status != "checked" or self.resolution is None:
            return self.status_words
        return f"{self.status_words}, to {resolution_text(self.resolution)}"

    @property
    def status_words(self) -> str:
        """Such as '2/2 checked' or 'weak'."""
        if self.status != "checked":
            return self.status
        independent = [check for check in self.checks if check.kind not in UNCOUNTED_KINDS]
        return f"{sum(check.passed for check in independent)}/{len(independent)} checked"


def rounded_up(size: float, digits: int) -> float:
    step = 10.0 ** (math.floor(math.log10(size)) - digits + 1)
    # A hair above a round figure is the slope's rounding.
    return math.ceil(size / step - 1e-3) * step


def resolution_text(resolution: float, notation: Notation = PLAIN) -> str:
    """Such as '0.9 %' or '2e-9'. It is rounded up, so that it never claims more than was tested."""
    if not resolution:
        return "0"
    digits = 2 if resolution > 0.1 else 1
    rounded = rounded_up(resolution, digits)
    return notation.share(rounded, digits) if rounded > 9.5e-5 else notation.value(rounded, digits)
