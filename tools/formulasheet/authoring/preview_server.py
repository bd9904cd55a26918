"""Serving a folder to this computer only, with the latest run's troubles at the top of every page."""

import contextlib
import json
import mimetypes
import re
import secrets
import socketserver
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import quote, unquote

from formulasheet.authoring.starting import render_template
from formulasheet.errors import SheetError

HOST = "127.0.0.1"
STATE_PATH = "/.preview-state"

#: Windows takes these from its registry, where they are often wrong.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Trouble:
    """A failed formula, with its ID, or input that cannot be used."""

    heading: str
    text: str
    id: str = ""


@dataclass(frozen=True)
class State:
    """What the server shows. A page reloads when its version changes. Stale pages are those of an earlier run.

    `newer` has files, by address, that take the place of those in the folder `pages`.
    """

    pages: Path | None = None
    troubles: tuple[Trouble, ...] = ()
    is_stale: bool = False
    is_busy: bool = False
    newer: Mapping[str, bytes] = field(default_factory=dict)
    version: str = field(default_factory=lambda: secrets.token_hex(8))
    kept_versions: Mapping[str, str] = field(default_factory=dict)

    def file_at(self, address: str) -> bytes | None:
        return self.newer.get(address) or (_read_inside(self.pages, address) if self.pages else None)

    def version_of(self, address: str) -> str:
        return self.kept_versions.get(address, self.version)

    def followed_by(self, later: "State", has_same_assets: bool) -> "State":
        """The later state, in which a newer page that is as it was does not reload under its reader."""
        if not has_same_assets or self.is_stale or later.troubles != self.troubles:
            return later
        same = (address for address, content in self.newer.items() if later.file_at(address) == content)
        return replace(later, kept_versions=dict.fromkeys(same, self.version))


class PreviewServer(socketserver.ThreadingTCPServer):
    """The HTTP server. Port 0 is any free port. Whoever builds the pages sets `state` afterwards."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share a port.
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        self.state = State(is_busy=True)
        try:
            super().__init__((HOST, port), _Handler)
        except (OSError, OverflowError) as error:
            cause = f"cannot serve on port {port} ({getattr(error, 'strerror', None) or error})"
            raise SheetError(cause, "Choose another with --port, or any free one with --port 0") from None

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_address[1]}/"


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # The browser has moved on.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Log no requests: the terminal is for verdicts."""

    def do_GET(self) -> None:
        # The state is read before the file, so that a page is never older than the version that it carries.
        state = self.server.state
        path, _, query = map(unquote, self.path.partition("?"))
        # Against DNS rebinding: another site could point its own name at this address, and read the sheet.
        if not re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", self.headers.get("Host", HOST).lower()):
            self._send(HTTPStatus.FORBIDDEN, "text/plain", f"Open {self.server.url}".encode())
        elif path == STATE_PATH:
            answer = json.dumps({"version": state.version_of(query), "busy": state.is_busy})
            self._send(HTTPStatus.OK, "application/json", answer.encode())
        else:
            self._send_file(path + "index.html" if path.endswith("/") else path, state)

    do_HEAD = do_GET

    def _send_file(self, path: str, state: State) -> None:
        address = path.lstrip("/")
        content = state.file_at(address)
        suffix = Path(path).suffix
        if content is not None and suffix != ".html":
            self._send(HTTPStatus.OK, _TYPES.get(suffix) or mimetypes.guess_type(path)[0], content)
            return
        found = content is not None or path == "/index.html"
        page = content.decode(errors="replace") if content else render_template("no-page.html", state=state)
        state_path = f"{STATE_PATH}?{quote(address)}"
        banner = render_template(
            "banner.html", state=state, state_path=state_path, version=state.version_of(address)
        )
        body = re.search(r"<body\b[^>]*>", page)
        place = body.end() if body else len(page)
        content = (page[:place] + banner + page[place:]).encode(errors="backslashreplace")
        self._send(HTTPStatus.OK if found else HTTPStatus.NOT_FOUND, "text/html; charset=utf-8", content)

    def _send(self, status: HTTPStatus, kind: str | None, content: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind or "application/octet-stream")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)


def _read_inside(folder: Path, address: str) -> bytes | None:
    try:
        file = (folder / address).resolve()
        return file.read_bytes() if file.is_relative_to(folder.resolve()) else None
    except (OSError, ValueError):
        return None
