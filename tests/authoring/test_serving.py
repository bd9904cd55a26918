import html
import json
import os
import re
import socket
import subprocess
import sys
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from formulasheet.authoring import preview
from formulasheet.authoring.preview import serving
from formulasheet.authoring.preview_server import STATE_PATH
from formulasheet.authoring.watching import saves
from formulasheet.cli import main
from formulasheet.verification.run import Options


def record(id_, equation="y = x^2", check='run = "square.py:square"'):
    return f"""\
        id = "{id_}"
        title = "Area <b>{id_}</b>"
        equations = ["{equation}"]
        [symbols]
        y = {{ unit = "m^2", meaning = "area" }}
        x = {{ unit = "m", meaning = "side", range = [2, 9] }}
        [[checks]]
        title = "Counted"
        kind = "reference"
        tolerance = 1e-12
        {check}
    """


SQUARE = "def square(x):\n    return {'y': x * x}\n"
ROWS = "rows = [{ x = 2, y = 4 }, { x = 3, y = 9 }, { x = 5, y = 25 }, { x = 9, y = 81 }]"


@pytest.fixture
def root(write_sheet):
    return write_sheet(
        {
            "formulas/a.toml": record("A"),
            "formulas/b.toml": record("B", check=ROWS),
            "checks/square.py": SQUARE,
            "build/html/index.html": "published",
        }
    )


@pytest.fixture
def session(root):
    with serving(root, 0, Options(jobs=1)) as session:
        yield session


def get(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def troubles_in(page):
    found = re.search(r'<section id="fs-troubles".*?</section>', page, re.DOTALL)
    return html.unescape(re.sub("<.*?>", "", found[0])) if found else ""


def news(session):
    """Refresh, and return each formula that was reported, with its status and whether its evidence was reused."""
    reported = {}
    session.refresh(lambda _, result: reported.update({result.id: (result.status, result.checks[0].cached)}))
    return reported


def test_only_what_changed_is_verified_again_and_troubles_come_and_go(session, root, write_sheet):
    assert "being verified" in get(session.url, "/")[1]
    assert news(session).keys() == {"A", "B"}
    status, page = get(session.url, "/formulas/A.html?x=3")
    assert (status, "<math" in page, troubles_in(page)) == (200, True, "")
    assert json.loads(get(session.url, STATE_PATH)[1])["version"] in page

    write_sheet(
        {"formulas/a.toml": record("A", "y = 2 * x^2"), "formulas/b.toml": record("B", "y = z", ROWS)}
    )
    assert news(session) == {"A": ("failed", True)}
    assert json.loads(get(session.url, STATE_PATH)[1])["version"] not in page
    troubles = troubles_in(get(session.url, "/")[1])
    assert "A Area <b>A</b>: failed" in troubles and "expected" in troubles
    assert "formulas/b.toml:3:" in troubles
    status, page = get(session.url, "/formulas/B.html")
    assert (status, troubles_in(page)) == (404, troubles)

    write_sheet({"formulas/a.toml": record("A"), "formulas/b.toml": record("B", check=ROWS)})
    assert news(session).keys() == {"A", "B"}
    write_sheet({"checks/square.py": SQUARE.replace("x * x", "x**2")})
    assert news(session) == {"A": ("checked", False)}
    assert troubles_in(get(session.url, "/")[1]) == ""
    assert [path.read_text() for path in (root / "build/html").iterdir()] == ["published"]
    assert not (root / "build/results.json").exists()


def test_the_last_pages_stay_when_no_new_ones_can_be_built(session, root, write_sheet, monkeypatch):
    (root / "formulas/a.toml").unlink()
    session.refresh()
    write_sheet({"mkdocs.yml": "theme: [unclosed"})
    session.refresh()
    status, page = get(session.url, "/formulas/B.html")
    assert (status, "<math" in page) == (200, True)
    assert "mkdocs.yml:" in troubles_in(page) and "earlier run" in troubles_in(page)

    monkeypatch.setattr(preview, "verify", lambda *_, **__: 1 / 0)
    session.refresh()
    assert "ZeroDivisionError" in troubles_in(get(session.url, "/")[1])
    (root / "formulas/b.toml").unlink()
    session.refresh()
    assert "holds no record" in troubles_in(get(session.url, "/")[1])

    for path in ("/../../checks/square.py", "/%2e%2e/html/index.html", "/a%00b", f"/{root}/checks/square.py"):
        status, page = get(session.url, path)
        assert status == 404 and "def square" not in page and "published" not in page
    assert get(session.url, "/", Host="example.org")[0] == 403
    assert get(session.url, "/assets/sheet.css", Host="localhost:8000")[0] == 200


@pytest.fixture
def stop():
    """Ends a watch that would otherwise wait for ever."""
    stop = threading.Event()
    guard = threading.Timer(120, stop.set)
    guard.start()
    yield stop
    guard.cancel()


def test_saves_are_noticed_and_editors_litter_is_not(root, write_sheet, stop):
    for folder in ("data", "docs", "env", "site"):
        (root / folder).mkdir()
    watched = saves(root, stop, {})
    assert next(watched) == []
    litter = (
        "formulas/.a.toml.swp",
        "formulas/a.toml~",
        "checks/__pycache__/x.pyc",
        "build/x.json",
        "out.txt",
    )
    write_sheet(dict.fromkeys((*litter, "env/pyvenv.cfg", "env/x.py", "data/rows.csv", "site/new.md"), "x"))
    assert next(watched) == ["data/rows.csv", "site/new.md"]

    # An editor that saves by renaming, with the size and the time kept.
    old = (root / "checks/square.py").stat()
    write_sheet({"draft": SQUARE.replace("*", "+")})
    os.utime(root / "draft", ns=(old.st_atime_ns, old.st_mtime_ns))
    (root / "draft").replace(root / "checks/square.py")
    (root / "formulas/b.toml").unlink()
    assert next(watched) == ["checks/square.py", "formulas/b.toml"]

    write_sheet({"data/table.h5": "x", "docs/rig.png": "x"})
    assert next(watched) == ["data/table.h5", "docs/rig.png"]


@pytest.mark.parametrize("is_cached", [False, True])
def test_whatever_a_check_or_an_example_read_is_watched(session, root, write_sheet, stop, is_cached):
    reads = "float(open({!r}).read())".format
    write_sheet(
        {
            "checks/square.py": SQUARE.replace("x * x", f"x * x * {reads('../gain')} * {reads('.gain')}"),
            "site/a.md": "@value(gain)",
            "site/a.py": f"def example(sheet):\n    return {{'gain': {reads('gain.txt')}}}",
            **dict.fromkeys(("../gain", ".gain", "gain.txt"), "1"),
        }
    )
    if is_cached:
        session.refresh()
        session.watchlist.clear()
    watched = saves(root, stop, session.watchlist)
    assert next(watched) == []
    assert session.refresh().troubles == ()
    for file in ("../gain", ".gain", "gain.txt"):
        write_sheet({file: "2"})
        assert next(watched) == [file]


def test_whatever_a_record_or_a_lesson_names_is_watched(session, root, write_sheet, stop):
    table = "x,y\n2,4\n3,9\n9,81\n"
    linking = record("B", check='rows = "b.out"').replace(
        "[symbols]", 'notes = "[M](../m.pdf)"\n        [symbols]'
    )
    named = {"a.txt": table, "formulas/b.out": table, "m.pdf": "%PDF", "notes/a.md": "# A"}
    write_sheet({"formulas/a.toml": record("A", check='rows = "a.txt"'), "formulas/b.toml": linking, **named})
    (root / "site").mkdir()
    (root / "site/a.md").symlink_to("../notes/a.md")
    watched = saves(root, stop, session.watchlist)
    assert next(watched) == []
    assert session.refresh().troubles == ()
    for file in named:
        write_sheet({file: "other"})
        assert file in next(watched)


def test_an_edited_hook_is_loaded_again(session, write_sheet):
    for mark in ("first", "and second"):
        hook = f"def on_post_page(output, **_):\n    return output + '{mark}'"
        write_sheet({"mkdocs.yml": "hooks: [hook.py]", "hook.py": hook})
        session.refresh()
        assert get(session.url, "/")[1].endswith(mark)


def test_the_file_that_a_failing_check_missed_is_watched(session, root, write_sheet, stop):
    write_sheet({"checks/square.py": SQUARE.replace("x * x", "x * x * float(open('../new/gain').read())")})
    watched = saves(root, stop, session.watchlist)
    assert (next(watched), news(session)["A"]) == ([], ("failed", False))
    write_sheet({"../new/gain": "1"})
    assert (next(watched), news(session)["A"]) == (["../new/gain"], ("checked", False))


def test_a_file_that_every_run_rewrites_does_not_start_runs_for_ever(root, write_sheet, stop):
    watched = saves(root, stop, {})
    assert next(watched) == []
    for run in range(2):
        write_sheet({"trace.h5": str(run)})
        assert next(watched) == ["trace.h5"]
    write_sheet({"trace.h5": "again", "formulas/a.toml": ""})
    assert next(watched) == ["formulas/a.toml"]


def test_a_port_in_use_is_refused_with_a_remedy(root, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--root", str(root), "--port", str(taken.getsockname()[1])]) == 2
    assert "--port" in capsys.readouterr().err


def test_the_command_outlives_a_faulty_record_and_stops_cleanly(write_sheet):
    root = write_sheet({"formulas/b.toml": "id = "})
    command = [sys.executable, "-X", "utf8", "-m", "formulasheet", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, encoding="utf-8") as process:
        guard = threading.Timer(120, process.kill)
        guard.start()

        def until_waiting():
            lines = []
            for line in process.stdout:
                lines.append(line)
                if "Waiting for a save" in line:
                    break
            return "".join(lines)

        try:
            printed = until_waiting()
            url = re.search(r"http://127\.0\.0\.1:\d+/", printed)[0]
            assert "formulas/b.toml:1:" in printed and "formulas/b.toml:1:" in troubles_in(get(url, "/")[1])
            write_sheet({"formulas/b.toml": record("B", check=ROWS)})
            printed = until_waiting()
            assert "Changed: formulas/b.toml" in printed and "1 checked" in printed
            assert get(url, "/formulas/B.html")[0] == 200
        finally:
            process.terminate()
            guard.cancel()
    assert process.returncode == 0 or os.name == "nt"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("sources.toml", "[book\n"),
        ("sources.toml", '[book]\ntitle = "A book"\nyear = "soon"\ncolour = 1\n'),
        ("sources.toml", "book = 1\n"),
        ("sheet.toml", "title = \n"),
        ("sheet.toml", "modules = 1\n"),
    ],
)
def test_a_broken_file_of_the_whole_sheet_is_reported_over_its_pages(session, write_sheet, file, text):
    citing = record("A", check=ROWS).replace("[symbols]", 'sources = [{ key = "book" }]\n        [symbols]')
    whole = {"formulas/sources.toml": '[book]\ntitle = "A book"\n', "formulas/sheet.toml": 'title = "Mine"\n'}
    write_sheet(whole | {"formulas/a.toml": citing})
    for files in ({f"formulas/{file}": text}, whole, {f"formulas/{file}": text}):
        write_sheet(files)
        troubles = session.refresh().troubles
        status, page = get(session.url, "/formulas/A.html")
        assert (status, len(troubles)) == (200, files != whole)
        assert "A book" in page if files == whole else f"formulas/{file}:" in troubles_in(page)


def built_pages(session, root, *addresses):
    """Each page as it is served before and after the refresh that follows a save."""
    first = [session._server.state.file_at(address) for address in addresses]
    assert session.refresh().troubles == session._server.state.troubles
    return first, [(root / "build/preview" / address).read_bytes() for address in addresses]


@pytest.mark.parametrize(
    "settings",
    ["", "nav: [index.md, formulas/A.md, {More: [formulas/B.md]}]\ntheme: {features: [navigation.footer]}"],
)
def test_a_saved_record_is_shown_first_as_the_whole_site_will_show_it(session, root, write_sheet, settings):
    mentions = record("B", check=ROWS).replace("[symbols]", 'notes = "See A."\n        [symbols]')
    write_sheet(
        {"formulas/b.toml": mentions, "site/a.md": "# Squares\n\n@formula(A)", "mkdocs.yml": settings}
    )
    session.refresh()
    for files in (
        {"formulas/a.toml": record("A", "y = x * x").replace("Area", "Surface")},
        {"formulas/a.toml": record("A", "y = 2 * x^2")},
        {"formulas/c.toml": record("C", check='follows_from = "B"'), "formulas/a.toml": record("A")},
    ):
        write_sheet(files)
        before, ids = get(session.url, "/formulas/A.html")[1], [file[-6].upper() for file in files]
        assert session.show_saved(list(files))
        troubles = session._server.state.troubles
        assert [trouble.id for trouble in troubles] == (["A"] if "2 *" in files["formulas/a.toml"] else [])
        assert get(session.url, "/formulas/A.html")[1] != before
        addresses = [f"{folder}/{id_}.html" for id_ in ids for folder in ("formulas", "reports")]
        first, later = built_pages(session, root, *addresses)
        assert first == later and session._server.state.troubles == troubles


def test_a_page_that_was_shown_first_does_not_reload_again(session, write_sheet):
    def versions():
        pages = ("formulas/A.html", "index.html")
        return [json.loads(get(session.url, f"{STATE_PATH}?{page}")[1])["version"] for page in pages]

    session.refresh()
    write_sheet({"formulas/a.toml": record("A", "y = x * x")})
    before = versions()
    session.show_saved(["formulas/a.toml"])
    first = versions()
    session.refresh()
    later = versions()
    assert before[0] != first[0] == later[0] and later[0] in get(session.url, "/formulas/A.html")[1]
    assert first[1] != later[1]


def test_a_faulty_record_is_reported_first_and_its_mending_restores_what_rests_on_it(session, write_sheet):
    write_sheet({"formulas/c.toml": record("C", check='follows_from = "B"')})
    session.refresh()
    write_sheet({"formulas/b.toml": "id = "})
    assert session.show_saved(["formulas/b.toml"])
    assert "formulas/b.toml:1:" in troubles_in(get(session.url, "/")[1])
    write_sheet({"formulas/b.toml": record("B", "y = 2 * x^2", ROWS)})
    assert session.show_saved(["formulas/b.toml"])
    assert [trouble.id for trouble in session._server.state.troubles] == ["B", "C"]


@pytest.mark.parametrize(
    ("before", "saved"),
    [
        ({}, ["formulas/a.toml", "checks/square.py"]),
        ({}, ["formulas/sheet.toml"]),
        ({"mkdocs.yml": "hooks: [hook.py]", "hook.py": ""}, ["formulas/a.toml"]),
    ],
)
def test_nothing_is_shown_first_where_it_could_differ(session, write_sheet, before, saved):
    write_sheet(before)
    session.refresh()
    assert not session.show_saved(saved)


def test_a_refresh_gives_way_to_a_saved_record_and_the_next_is_whole(session, root, write_sheet, stop):
    watched = saves(root, stop, {}, session.record_saved)
    assert next(watched) == []
    session.refresh()
    for title in ("First", "Second"):
        write_sheet({"formulas/b.toml": record("B", check=ROWS).replace("Area", title)})
        assert session.record_saved.wait(60) and session.refresh() is None
        assert session.show_saved(next(watched))
        assert title in get(session.url, "/formulas/B.html")[1] and title not in get(session.url, "/")[1]
    watched.close()
    session.record_saved.clear()  # A save's last event may have come late.
    assert session.refresh().troubles == ()
    assert "Second" in get(session.url, "/")[1] and not list((root / "build").glob(".preview*"))
