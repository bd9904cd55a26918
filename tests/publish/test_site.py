"""Publishing: the settings that apply, and what is left when it goes wrong."""

import subprocess
import sys

import pytest
import yaml

from formulasheet.errors import SheetError
from formulasheet.publish.site.publishing import preview, publish
from sheets import OHM, OHM_ROWS, check, contents

RECORD = OHM + check(OHM_ROWS)


@pytest.fixture(scope="module")
def plain(make_sheet):
    sheet, results = make_sheet({"formulas/ohm.toml": RECORD})
    return sheet, results, contents(publish(sheet, results))


@pytest.fixture
def configure(plain):
    """Give the published plain sheet a mkdocs.yml, for one test."""
    root = plain[0].root

    def write(settings, hook=""):
        (root / "mkdocs.yml").write_text(settings, encoding="utf-8")
        (root / f"hook_{len(hook)}.py").write_text(hook, encoding="utf-8")
        if hook:
            (root / "mkdocs.yml").write_text(f"hooks: [hook_{len(hook)}.py]", encoding="utf-8")

    yield write
    (root / "mkdocs.yml").unlink(missing_ok=True)


def test_a_sheet_needs_nothing_but_formulas(plain, broken_links):
    root = plain[0].root
    assert "✓ 1/1 checked" in (root / "build/html/formulas/E1.html").read_text(encoding="utf-8")
    assert broken_links(root / "build/html") == []
    assert sorted(path.name for path in (root / "build").iterdir()) == ["cache", "html", "pages"]


def test_the_repository_builds_with_the_default_settings(repository):
    own = yaml.safe_load((repository / "mkdocs.yml").read_bytes())
    default = yaml.safe_load((repository / "tools/formulasheet/publish/site/mkdocs.yml").read_bytes())
    assert own.items() >= default.items()
    assert "hooks" not in own


def test_an_authors_settings_apply_but_cannot_move_or_empty_a_folder(make_sheet, broken_links):
    settings = """
site_name: Circuits
site_dir: site
docs_dir: formulas
use_directory_urls: true
theme: material
copyright: Ours
extra_css: [assets/print.css]
plugins: {search: {lang: en}}
"""
    files = {"formulas/ohm.toml": RECORD, "site/kept.txt": "kept", "base.yml": settings}
    sheet, results = make_sheet(files | {"mkdocs.yml": "\ufeffINHERIT: base.yml\r\n"})
    site = publish(sheet, results)
    page = (site / "formulas/E1.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Circuits", "Ours", "assets/sheet.css"))
    assert list(contents(sheet.root / "site").values()) == [b"kept"]
    assert broken_links(site) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("site_name: A\nnav: [a\n", r"mkdocs.yml:3: this is not valid YAML"),
        ("- a list", r"mkdocs.yml:1: this is not a list of 'key: value'"),
        ("site_name: A\nplugins: [absent]", r"mkdocs.yml:2: 'plugins': .*absent"),
        ("INHERIT: mkdocs.yml", r"mkdocs.yml:1: the file inherits from itself"),
    ],
)
def test_unusable_settings_are_located_and_leave_the_site(plain, configure, settings, message):
    sheet, results, before = plain
    configure(settings)
    with pytest.raises(SheetError, match=message):
        publish(sheet, results)
    assert contents(sheet.root / "build/html") == before


def test_a_full_disk_leaves_the_last_site_and_no_draft(plain, configure):
    sheet, results, before = plain
    configure("", hook="def on_post_build(config):\n    raise OSError(28, 'No space left on device')")
    with pytest.raises(SheetError, match="No space left on device"):
        publish(sheet, results)
    assert contents(sheet.root / "build/html") == before
    assert not list((sheet.root / "build").glob(".html*"))


def test_a_kill_during_the_build_leaves_the_last_site_and_needs_no_repair(make_sheet):
    sheet, results = make_sheet(
        {"formulas/ohm.toml": RECORD, "hook.py": "import os\ndef on_post_page(*_, **__): os._exit(9)"}
    )
    site = publish(sheet, results)
    (site / "formulas" / "withdrawn.html").touch()
    before = contents(site)
    (sheet.root / "mkdocs.yml").write_text("hooks: [hook.py]", encoding="utf-8")
    command = [sys.executable, "-m", "formulasheet", "verify", "--root", str(sheet.root)]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 9
    assert contents(site) == before

    (sheet.root / "mkdocs.yml").unlink()
    publish(sheet, results)
    assert [path.name for path in (site / "formulas").iterdir()] == ["E1.html"]
    assert not list((sheet.root / "build").glob(".html*"))


def test_a_preview_shows_a_failed_run_and_publishes_nothing(make_sheet, tmp_path):
    sheet, results = make_sheet({"formulas/ohm.toml": RECORD.replace("I * R", "2 * I * R")})
    preview(sheet, results, tmp_path / "shown")
    page = (tmp_path / "shown/formulas/E1.html").read_text(encoding="utf-8")
    assert "✗ failed" in page
    assert [path.name for path in (sheet.root / "build").iterdir()] == ["cache"]
