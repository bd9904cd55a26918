"""The frozen sheet's site, and ways to make other sheets and sites."""

import shutil
import subprocess
import sys

import pytest

from calculator_forms import Form
from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.calculator.form import calculator_html
from formulasheet.publish.site.font import font_files
from formulasheet.verification.run import Options, verify
from regime_records import formula_of
from sheets import write_files


@pytest.fixture(scope="session")
def frozen_site(frozen_sheet, site_of):
    return site_of(frozen_sheet, "frozen-site")


@pytest.fixture(scope="session")
def make_sheet(tmp_path_factory):
    """Write {path: text} into a new sheet and verify it, giving the sheet and its results."""
    cache = tmp_path_factory.mktemp("cache")
    font_files([], cache / "math-font")

    def make(files):
        root = tmp_path_factory.mktemp("sheet")
        shutil.copytree(cache, root / "build" / "cache")
        sheet = load_sheet(write_files(root, files))
        return sheet, verify(sheet, Options(jobs=1))

    return make


@pytest.fixture(scope="session")
def zensical_site():
    """Build a sheet's pages and mkdocs.yml with Zensical, in another folder."""

    def build(root, folder):
        shutil.copytree(root / "build" / "pages", folder / "build" / "pages")
        shutil.copy(root / "mkdocs.yml", folder)
        command = [sys.executable, "-m", "zensical", "build", "--strict"]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return folder / "build" / "html"

    return build


@pytest.fixture
def form_of(write_sheet, bare_page):
    """Open the calculator of a record, on a page with no theme."""

    def load(text):
        formula = formula_of(write_sheet, text)
        return Form(bare_page(calculator_html(formula)), formula)

    return load
