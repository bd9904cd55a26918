"""Fixtures that every part of the suite may use."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from formulasheet.loading.sheet import load_sheet
from sheets import copy_stored_sheet, write_files

pytest_plugins = ["site_fixtures"]

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def repository():
    """The checkout, which is also the first sheet. Tests never write into it."""
    return ROOT


@pytest.fixture(scope="session")
def first_sheet():
    """The first sheet, loaded."""
    return load_sheet(ROOT)


@pytest.fixture(scope="session")
def example_sheet():
    """The example sheet of other fields, loaded."""
    return load_sheet(ROOT / "examples" / "other-fields")


@pytest.fixture(params=["first_sheet", "example_sheet"])
def our_sheet(request):
    """A test that uses this runs on each of those two."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def frozen_sheet(tmp_path_factory):
    """The root of the small sheet that the engine's tests run on. They share it, so none may edit it."""
    return copy_stored_sheet(ROOT / "tests" / "frozen-sheet", tmp_path_factory.mktemp("frozen") / "sheet")


@pytest.fixture(scope="session")
def shared_data():
    """Other people's files, which are not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the third-party data in ../shared/data is absent")
    return folder


@pytest.fixture
def write_sheet(tmp_path):
    """Write {path: text} into a temporary sheet, and return its root. Call it again to edit files."""
    return lambda files: write_files(tmp_path / "sheet", files)
