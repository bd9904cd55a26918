"""The first sheet's site, built once for the whole run, and a browser to look at it with."""

import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from filelock import FileLock

from formulasheet.loading.sheet import load_sheet
from formulasheet.publish.site.font import font_files
from formulasheet.verification.options import Options
from formulasheet.verification.run import verify

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
NO_BACKGROUND_NETWORKING = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def first_site(repository, tmp_path_factory):
    """build/html of a copy of the first sheet. Under xdist, the first worker to ask builds it for all."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    root, log = shared / "first-sheet", shared / "first-sheet.log"
    with FileLock(shared / "first-sheet.lock"):
        if not log.exists():
            log.write_bytes(_verify_a_copy(repository, root))
    site = root / "build" / "html"
    assert site.is_dir(), log.read_text(encoding="utf-8", errors="replace")
    return site


def _verify_a_copy(repository, root):
    # Cached evidence is never stale, so the checkout's only saves time.
    for folder in ("formulas", "checks", "site", "build/cache"):
        if (repository / folder).is_dir():
            shutil.copytree(repository / folder, root / folder, dirs_exist_ok=True)
    shutil.copy(repository / "mkdocs.yml", root)
    command = [sys.executable, "-m", "formulasheet", "verify", "--root", str(root)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False).stdout


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("FORMULASHEET_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("no Chromium is on PATH; install it, or set FORMULASHEET_BROWSER to its path")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_NETWORKING)
        yield started
        started.close()


@pytest.fixture
def visit(browser):
    """Open a file or an address. A console error, a dialog or a request to another host fails the test."""
    contexts, faults = [], []

    def is_outside(address):
        return urlsplit(address).hostname not in (None, "127.0.0.1")

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def dismiss(dialog):
        faults.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    def open_page(address, width=1280, scheme="light", javascript=True):
        context = browser.new_context(
            viewport={"width": width, "height": 900},
            color_scheme=scheme,
            java_script_enabled=javascript,
            reduced_motion="reduce",
        )
        contexts.append(context)
        context.route(is_outside, refuse)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", dismiss)
        page.goto(address.as_uri() if isinstance(address, Path) else address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="session")
def make_sheet(tmp_path_factory):
    """Write {path: text} into a new sheet and verify it, giving the sheet and its results."""
    cache = tmp_path_factory.mktemp("cache")
    font_files([], cache / "math-font")

    def make(files):
        root = tmp_path_factory.mktemp("sheet")
        shutil.copytree(cache, root / "build" / "cache")
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content, encoding="utf-8")
        sheet = load_sheet(root)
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


@pytest.fixture(scope="session")
def broken_links():
    """List the links and assets of a site that lead to no file or anchor, or that load from another host."""

    def find(site):
        pages = {file: _Links(file) for file in site.resolve().rglob("*.html") if file.name != "404.html"}
        assert pages
        return [
            f"{file.name}: {address}"
            for file, page in pages.items()
            for tag, address in page.addresses
            if not _leads_somewhere(tag, urlsplit(address), file, pages)
        ]

    return find


def _leads_somewhere(tag, address, file, pages):
    if address.scheme or address.netloc:
        return tag == "a" and address.scheme in ("http", "https", "mailto")
    target = (file.parent / unquote(address.path)).resolve() if address.path else file
    is_relative = not address.path.startswith("/")
    return (
        is_relative
        and target.is_file()
        and (not address.fragment or unquote(address.fragment) in pages[target].ids)
    )


class _Links(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.addresses, self.ids = [], set()
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.addresses += [(tag, value) for name, value in attrs if name in ("href", "src")]
        self.ids |= {value for name, value in attrs if name == "id"}
