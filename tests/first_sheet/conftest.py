"""Fixtures for the tests of the first sheet's own content."""

import shutil

import pytest
import tomli

from publish.lessons.conftest import pages_of, text_of  # noqa: F401 (fixtures)


@pytest.fixture(scope="session")
def copy_sheet(repository):
    """Copy checks/ and the records of some IDs, with their figures, into a folder, as a sheet that a test may edit."""
    records = (repository / "formulas").glob("*/*.toml")
    files = {tomli.loads(file.read_text(encoding="utf-8"))["id"]: file for file in records}

    def copy(root, *ids):
        shutil.copytree(repository / "checks", root / "checks", ignore=shutil.ignore_patterns("__pycache__"))
        (root / "formulas").mkdir()
        for file in (*(repository / "formulas").glob("*.toml"), *(files[id_] for id_ in ids)):
            for each in (file, *file.parent.glob(f"{file.stem}.svg")):
                shutil.copy(each, root / "formulas")
        return root

    return copy


@pytest.fixture(scope="session")
def first_site(repository, site_of):
    return site_of(repository, "first-site")
