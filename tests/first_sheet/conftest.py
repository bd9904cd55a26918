"""Fixtures for the tests of the first sheet's own content."""

import shutil

import pytest

from publish.lessons.conftest import pages_of, text_of  # noqa: F401 (fixtures)


@pytest.fixture(scope="session")
def copy_sheet(repository):
    """Copy checks/ and the matching records, with their figures, into a folder, as a sheet that a test may edit."""

    def copy(root, *patterns):
        shutil.copytree(repository / "checks", root / "checks", ignore=shutil.ignore_patterns("__pycache__"))
        (root / "formulas").mkdir()
        for pattern in ("sources.toml", "sheet.toml", *patterns):
            for file in (repository / "formulas").glob(pattern):
                for each in (file, *file.parent.glob(f"{file.stem}.svg")):
                    shutil.copy(each, root / "formulas")
        return root

    return copy
