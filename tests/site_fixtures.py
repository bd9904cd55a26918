"""Fixtures that build a sheet's site and look at it, for the engine's tests and the first sheet's."""

import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from filelock import FileLock

from formulasheet.publish.calculator.assets import script_files
from other_browsers import firefox_window, webkit_window
from programs import required_program

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
NO_BACKGROUND_NETWORKING = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

TOO_WIDE = """async (contents) => {
    await document.fonts.ready;
    const article = document.querySelector("article");
    return Object.keys(contents).filter((address) => {
        article.innerHTML = contents[address];
        for (const part of article.querySelectorAll("details")) part.open = true;
        for (const part of article.querySelectorAll("form")) part.hidden = false;
        const boxes = [document.documentElement, ...article.children];
        return boxes.some((box) => box.scrollWidth > box.clientWidth + 1);
    });
}"""

# The pages take the reader's fonts. Spaced letters stand in for a font far wider than the one installed.
PHONES = {
    "375px": (375, None),
    "375px-wide-text": (375, "0.2em"),
    "320px": (320, None),
    "320px-wide-text": (320, "0.2em"),
}


@pytest.fixture(scope="session")
def site_of(repository, tmp_path_factory):
    """build/html of a named copy of a sheet. Under xdist, the first worker to ask builds it for all."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def build(sheet, name):
        root, log = shared / name, shared / f"{name}.log"
        with FileLock(shared / f"{name}.lock"):
            if not log.exists():
                log.write_bytes(_verify_a_copy(sheet, repository / "mkdocs.yml", root))
        site = root / "build" / "html"
        assert site.is_dir(), log.read_text(encoding="utf-8", errors="replace")
        return site

    return build


def _verify_a_copy(sheet, settings, root):
    # Cached evidence is never stale, so the sheet's only saves time.
    for folder in ("formulas", "checks", "site", "build/cache"):
        if (sheet / folder).is_dir():
            shutil.copytree(sheet / folder, root / folder, dirs_exist_ok=True)
    shutil.copy(settings, root)
    command = [sys.executable, "-m", "formulasheet", "verify", "--root", str(root)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False).stdout


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("FORMULASHEET_BROWSER") or required_program(
        *BROWSERS, advice="install Chromium, or set FORMULASHEET_BROWSER to its path"
    )
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_NETWORKING)
        yield started
        started.close()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = required_program("firefox-esr", "firefox", advice="install Firefox")
    with firefox_window(program, tmp_path_factory.mktemp("firefox")) as window:
        yield window


@pytest.fixture(scope="session")
def webkit(tmp_path_factory):
    driver = required_program("WebKitWebDriver", advice="install webkit2gtk-driver")
    xvfb_run = required_program("xvfb-run", advice="install xvfb and xauth")
    with webkit_window(driver, xvfb_run, tmp_path_factory.mktemp("webkit")) as window:
        yield window


@pytest.fixture(params=["chromium", "firefox", "webkit"])
def visit_in_each_browser(request):
    """Open a file. A test that uses this runs in each browser, and may call only the methods of a `Window`."""

    def open_page(file, width=1280, query=""):
        address = file.as_uri() + query
        if request.param == "chromium":
            page = request.getfixturevalue("visit")(address, width=width)
        else:
            page = request.getfixturevalue(request.param)
            page.set_viewport_size({"width": width, "height": 1000})
            page.goto("about:blank")
            page.goto(address)
        page.evaluate("() => Promise.all([...document.fonts].map((font) => font.load())).then(() => null)")
        return page

    return open_page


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


@pytest.fixture(params=PHONES)
def overflows_on_a_phone(request, visit):
    """Whether each page of a site is too wide, by address. A test that uses this runs on each of the phones."""
    width, spacing = PHONES[request.param]

    def measure(site):
        # Laying out each page's content in one open page is many times quicker than loading them all.
        page = visit(site / "lessons" / "validation.html", width=width)
        if spacing:
            page.add_style_tag(content=f"article * {{ letter-spacing: {spacing} !important; }}")
        contents = {
            file.relative_to(site).as_posix(): found[1]
            for file in site.rglob("*.html")
            if (
                found := re.search(
                    "<article[^>]*>(.*)</article>", file.read_text(encoding="utf-8"), re.DOTALL
                )
            )
        }
        too_wide = page.evaluate(TOO_WIDE, contents)
        return {address: address in too_wide for address in contents}

    return measure


@pytest.fixture
def bare_page(visit, tmp_path):
    """A page with only some HTML and the calculator's scripts; with no HTML, all of them.

    The theme would cost a second for every page.
    """
    files = script_files()
    for name, text in files.items():
        (tmp_path / "bare" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bare" / name).write_text(text, encoding="utf-8")

    def open_page(html=""):
        path = tmp_path / "bare" / "formulas" / "bare.html"
        path.parent.mkdir(exist_ok=True)
        loaded = ["assets/calculator-math.js", "assets/calculator.js"] if html else files
        scripts = "".join(f'<script src="../{name}"></script>' for name in loaded)
        path.write_text(f"<!doctype html><meta charset='utf-8'><body>{html}{scripts}", encoding="utf-8")
        return visit(path)

    return open_page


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
