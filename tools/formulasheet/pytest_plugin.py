"""`pytest formulas/` gives one test for each formula.

pytest loads this module in every project where the engine is installed. So it only hands over to
`authoring.pytest_items`, and only on meeting a record. It must load in any version of pytest.
"""

from __future__ import annotations

from pathlib import Path

import pytest

_STRICT = "require each formula's mark, a source and each check's why"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("formulasheet")
    group.addoption("--formulas-strict", action="store_true", help=_STRICT)
    group.addoption("--formulas-no-cache", action="store_true", help="run every check again")
    parser.addini("formulas_strict", _STRICT, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "formula: a formula of a sheet")
    if hasattr(pytest, "StashKey"):  # Older pytests refuse to start if a hook has the argument `file_path`.
        config.pluginmanager.register(_RecordFinder(), "formulasheet-records")
    elif config.getoption("formulas_strict") or config.getini("formulas_strict"):
        raise pytest.UsageError(f"Testing formulas needs pytest 7 or later; this is {pytest.__version__}.")


class _RecordFinder:
    def __init__(self) -> None:
        self._known: dict[Path, bool] = {}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        is_toml = file_path.suffix.lower() == ".toml" and file_path.name[0] not in ".~"
        if not is_toml or "formulas" not in file_path.parts:
            return None
        root = next((folder for folder in file_path.parents if (folder / "formulas").is_dir()), None)
        if root is None or not file_path.is_relative_to(root / "formulas") or not self._is_sheet(root):
            return None
        from formulasheet.authoring.pytest_items import SheetFile

        return SheetFile.from_parent(parent, path=file_path, root=root)

    def _is_sheet(self, root: Path) -> bool:
        """Whether formulas/ holds any record. Other projects have folders of that name too."""
        from formulasheet.records.toml import looks_like_record

        if root not in self._known:
            self._known[root] = any(map(looks_like_record, (root / "formulas").rglob("*.toml")))
        return self._known[root]


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """List weak and unchecked formulas, and print annotations. Test properties carry both, even under xdist."""
    failed, passed = (terminalreporter.stats.get(outcome, []) for outcome in ("failed", "passed"))
    for status in ("weak", "unchecked"):
        reports = [report for report in passed if ("formula_status", status) in _properties(report)]
        if ids := ", ".join(report.nodeid.rpartition("::")[2] for report in reports):
            terminalreporter.write_line(f"Passed, but {status}: {ids} (--formulas-strict says why)")
    for report in (*failed, *passed):
        for name, line in _properties(report):
            if name == "formula_annotation":
                terminalreporter.write_line(str(line))


def _properties(report: object) -> list[tuple[str, object]]:
    """The properties that this plugin recorded on a report. Other tests may record anything."""
    recorded = getattr(report, "user_properties", ())
    return [(entry[0], entry[1]) for entry in recorded if str(entry[0]).startswith("formula_")]
