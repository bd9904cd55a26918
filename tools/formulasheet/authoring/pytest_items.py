"""A sheet as pytest sees it: a test for each record, and one run for all that were selected."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from formulasheet import limits
from formulasheet.errors import Problem, SheetError
from formulasheet.files import read_text
from formulasheet.judge.results import FormulaResult
from formulasheet.loading.layout import SHEET_FILE, SOURCES_FILE, record_files
from formulasheet.loading.sheet import load_usable_part
from formulasheet.records.formula import Formula
from formulasheet.records.toml import claimed_id
from formulasheet.verification.messages import annotation, details, findings, rerun_command
from formulasheet.verification.results import falls_short
from formulasheet.verification.run import Options, verify

_SHEETS = pytest.StashKey[dict[Path, "_SheetUnderTest"]]()


class SheetFile(pytest.File):
    """A TOML file of formulas/. A record gives one test; sources.toml and sheet.toml give one only if faulty."""

    def __init__(self, *, root: Path, **node: Any) -> None:
        super().__init__(**node)
        self.root = root

    def collect(self) -> Iterator[pytest.Item]:
        sheets = self.config.stash.setdefault(_SHEETS, {})
        if self.root not in sheets:
            sheets[self.root] = _SheetUnderTest(self.root, self.session)
        tested, file = sheets[self.root], self.path.relative_to(self.root).as_posix()
        if formula := tested.by_file.get(file):
            yield FormulaTest.from_parent(self, name=formula.id, tested=tested, formula=formula)
        elif draft := tested.faulty_drafts.get(file):
            yield FaultyDraftTest.from_parent(self, name=draft.id, problems=draft.problems)
        elif problems := tested.problems_of(file):
            name = claimed_id(self.path) or self.path.stem
            yield FaultyFile.from_parent(self, name=name, root=self.root, problems=problems)


class _SheetUnderTest:
    def __init__(self, root: Path, session: pytest.Session) -> None:
        self.sheet, self._problems = load_usable_part(root)
        self.by_file = {formula.file: formula for formula in self.sheet.formulas.values()}
        self.faulty_drafts = {draft.file: draft for draft in self.sheet.faulty_drafts}
        self._session = session
        self._results: dict[str, FormulaResult] = {}

    @cached_property
    def _records(self) -> set[str]:
        return set(record_files(self.sheet.root))

    def problems_of(self, file: str) -> list[Problem]:
        """Those in the file itself, and those in the tables of rows that it names."""
        own = [problem for problem in self._problems if problem.file == file]
        if file not in self._records:
            return own
        try:
            text = read_text(self.sheet.root / file, file, limits.RECORD_BYTES)
        except SheetError:
            return own
        documents = {*self._records, SOURCES_FILE, SHEET_FILE}
        in_tables = [p for p in self._problems if p.file not in documents and Path(p.file or "").name in text]
        cause = "the record rests on another that cannot be used"
        return (own + in_tables) or [Problem(cause, "Mend the formulas in its follows_from", file, 1)]

    def result(self, id_: str) -> FormulaResult:
        """A formula's result. The first call verifies all selected formulas; under pytest-xdist, only this one."""
        if id_ not in self._results:
            config = self._session.config
            shared_out = hasattr(config, "workerinput")
            tests = (item for item in self._session.items if isinstance(item, FormulaTest))
            selected = (test.formula.id for test in tests if test.tested is self and not shared_out)
            ids = tuple(dict.fromkeys((id_, *selected)))
            cache = not config.getoption("formulas_no_cache")
            options = Options(ids, jobs=1 if shared_out else None, cache=cache)
            self._results |= verify(self.sheet, options).by_id()
        return self._results[id_]


class _Test(pytest.Item):
    line = 1

    def __init__(self, **node: Any) -> None:
        super().__init__(**node)
        self.add_marker("formula")

    def annotate(self, problems: Sequence[Problem], root: Path, title: str, level: str = "error") -> None:
        if os.environ.get("GITHUB_ACTIONS"):
            lines = (annotation(problem, root, title, level) for problem in problems)
            self.user_properties += [("formula_annotation", line) for line in lines]

    def reportinfo(self) -> tuple[Path, int, str]:
        # Without the word 'formula' before it, pytest would print F6.07 as F6::07.
        return self.path, self.line - 1, f"formula {self.name}"

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """The engine's own frames say nothing about a formula."""
        if isinstance(excinfo.value, SheetError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)


class FormulaTest(_Test):
    def __init__(self, *, tested: _SheetUnderTest, formula: Formula, **node: Any) -> None:
        super().__init__(**node)
        self.tested = tested
        self.formula = formula
        self.line = formula.document.line("id")

    def runtest(self) -> None:
        formula, root = self.formula, self.tested.sheet.root
        strict = self.config.getoption("formulas_strict") or self.config.getini("formulas_strict")
        result = self.tested.result(formula.id)
        fails = falls_short(result, strict)
        text = f"{result.mark}: {formula.title}\n{details(formula, result, strict)}"
        if not result.draft:
            self.user_properties.append(("formula_status", result.status))
            title = f"{formula.id} {result.status}"
            self.annotate(findings(formula, result, strict), root, title, "error" if fails else "warning")
        elif result.status == "failed":
            pytest.xfail(f"a draft: {text}")
        if fails:
            pytest.fail(f"{text}\nrerun: {rerun_command(formula.id, root, Options(), strict)}", pytrace=False)
        self.add_report_section("call", "formulasheet", text)


class FaultyDraftTest(_Test):
    def __init__(self, *, problems: Sequence[Problem], **node: Any) -> None:
        super().__init__(**node)
        self.problems = problems

    def runtest(self) -> None:
        pytest.xfail(f"a draft: {SheetError.of(self.problems)}")


class FaultyFile(_Test):
    def __init__(self, *, root: Path, problems: Sequence[Problem], **node: Any) -> None:
        super().__init__(**node)
        self.problems = problems
        self.root = root

    def runtest(self) -> None:
        self.annotate(self.problems, self.root, self.name)
        pytest.fail("\n".join(map(str, self.problems)), pytrace=False)
