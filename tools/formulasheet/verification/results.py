"""`build/results.json`: one run's verdicts, and what is needed to repeat it."""

import platform
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ConfigDict, Field, ValidationError

from formulasheet import __version__
from formulasheet.errors import SheetError
from formulasheet.files import write_atomically
from formulasheet.judge.results import Flaw, FormulaResult, Stored
from formulasheet.loading.layout import RESULTS_FILE
from formulasheet.records.formula import Formula
from formulasheet.verification.commits import DIRTY

DEFAULT_SEED = 0


class SheetMisprint(Flaw):
    """One in sheet.toml or in a lesson."""

    file: str


class UnusableDraft(Stored):
    """A draft that does not load, and so has no verdict. Each problem is worded with its file and line."""

    id: str
    file: str
    problems: list[str]


class Basis(Stored):
    """What a verdict rests on: the files that its checks used, and a digest of those and of the records.

    `record` is a digest of the formula's own record alone.
    """

    files: list[str]
    digest: str
    record: str = ""


class Results(Stored):
    """One run. `commit` is the sheet's, with '-dirty' where files differ from it; None outside a repository."""

    model_config = ConfigDict(frozen=True, serialize_by_alias=True, validate_by_name=True)

    schema_version: int = Field(default=1, alias="schema", le=1)
    environment: dict[str, str]
    seed: int = DEFAULT_SEED
    commit: str | None = None
    #: Such as 2026-04-30. The results hold no time of their own, so a build can be repeated to the byte.
    commit_date: str | None = None
    settings: dict[str, str] = {}
    formulas: list[FormulaResult]
    misprints: list[SheetMisprint] = []
    faulty_drafts: list[UnusableDraft] = []
    bases: dict[str, Basis] = {}

    @property
    def has_uncommitted_changes(self) -> bool:
        return bool(self.commit and self.commit.endswith(DIRTY))

    def as_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def by_id(self) -> dict[str, FormulaResult]:
        return {result.id: result for result in self.formulas}

    def without_drafts(self) -> "Results":
        published = [result for result in self.formulas if not result.draft]
        return self.model_copy(update={"formulas": published, "faulty_drafts": []})

    def passed(self, strict: bool = False) -> bool:
        return not (strict and self.misprints) and not any(
            falls_short(formula, strict) for formula in self.formulas
        )


def falls_short(formula: FormulaResult, strict: bool) -> bool:
    """Whether this formula makes the run exit 1."""
    if formula.draft:
        return False
    return formula.status == "failed" or (
        strict and (formula.status != "checked" or bool(formula.omissions or formula.misprints))
    )


def write_results(root: Path, results: Results) -> None:
    write_atomically(root / RESULTS_FILE, results.as_json())


def read_results(path: Path) -> Results:
    try:
        return Results.model_validate_json(path.read_bytes())
    except ValidationError as error:
        cause = f"these are no results that this release can read ({error.errors()[0]['msg']})"
        raise SheetError(cause, "Run 'formulasheet verify' to write them again", path, 1) from None


_LIBRARIES = ("mujoco", "numpy", "scipy", "sympy", "pint", "boule")


def reported_versions(installed: Mapping[str, str], formulas: Sequence[Formula]) -> dict[str, str]:
    """The libraries that checks commonly use, and those that a record calls. The cache watches every library."""
    named = (check.method.library for formula in formulas for check in formula.checks)
    called = [name.lower().replace("_", "-") for name in named if name]
    libraries = {name: installed[name] for name in (*_LIBRARIES, *called) if installed.get(name)}
    return {"formulasheet": __version__, "python": platform.python_version(), **libraries}
