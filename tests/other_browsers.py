"""Firefox and WebKit as Debian ships them. Playwright drives only its own builds of these.

Both take WebDriver's commands: Firefox over its Marionette socket, and WebKit over HTTP.
"""

import base64
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

PATIENCE = 120  # Seconds, for a start or a command on a busy machine.
NO_BACKGROUND_NETWORKING = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}

_PATHS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "SetWindowRect": "window/rect",
    "TakeScreenshot": "screenshot",
}
_KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "Escape": "\ue00c", "ArrowRight": "\ue014"}


class Window:
    """A browser's window, with the few methods of Playwright's page that the tests need in every browser."""

    def __init__(self, command):
        self._command = command
        self.keyboard = self

    def goto(self, address):
        self._command("Navigate", {"url": address})

    def evaluate(self, function, argument=None):
        script = f"return ({function})(arguments[0])"
        return self._command("ExecuteScript", {"script": script, "args": [argument]})

    def set_viewport_size(self, size):
        """This sizes the window, which is never narrower than about 500 px."""
        self._command("SetWindowRect", size)

    def press(self, chord):
        keys = [_KEYS.get(key, key) for key in chord.split("+")]
        self._act([("keyDown", key) for key in keys] + [("keyUp", key) for key in reversed(keys)])

    def type(self, text):
        self._act([(move, key) for key in text for move in ("keyDown", "keyUp")])

    def screenshot(self):
        return base64.b64decode(self._command("TakeScreenshot", {"full": False}))

    def _act(self, moves):
        actions = [{"type": move, "value": key} for move, key in moves]
        self._command("PerformActions", {"actions": [{"type": "key", "id": "keys", "actions": actions}]})


@contextmanager
def firefox_window(program, folder):
    settings = NO_BACKGROUND_NETWORKING | {"marionette.port": 0}
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    (folder / "user.js").write_text("".join(lines), encoding="utf-8")
    with _running(
        [program, "--headless", "--marionette", "--no-remote", "--profile", folder], folder
    ) as process:
        port = _once_started(process, lambda: int((folder / "MarionetteActivePort").read_bytes()))
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as link, link.makefile("rb") as replies:

            def reply():
                length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
                return json.loads(replies.read(int(length)))

            def command(name, parameters):
                message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
                link.sendall(b"%d:%s" % (len(message), message))
                _, _, error, result = reply()
                assert error is None, error
                return (result or {}).get("value")

            reply()  # Its greeting.
            command("NewSession", {})
            yield Window(command)


@contextmanager
def webkit_window(driver, xvfb_run, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def request(path, body=None):
        link = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        try:
            link.request("POST" if body else "GET", path, json.dumps(body) if body else None)
            response = link.getresponse()
            value = json.load(response)["value"]
        finally:
            link.close()
        assert response.status == 200, value
        return value

    screen = ["--auto-servernum", "--server-args=-screen 0 1600x1400x24"]
    with _running([xvfb_run, *screen, driver, f"--port={port}"], folder) as process:
        _once_started(process, lambda: request("/status"))
        session = request("/session", {"capabilities": {}})["sessionId"]

        def command(name, parameters):
            body = None if name == "TakeScreenshot" else parameters
            return request(f"/session/{session}/{_PATHS[name]}", body)

        yield Window(command)


@contextmanager
def _running(command, folder):
    """A program that keeps its files in a folder, and that ends with all that it started."""
    inherited = {
        name: value for name, value in os.environ.items() if not re.match("XDG_.*_HOME|WAYLAND", name)
    }
    environment = inherited | {"HOME": str(folder), "TMPDIR": str(folder)}
    environment["MOZ_REMOTE_SETTINGS_DEVTOOLS"] = "1"  # Firefox ignores services.settings.server without it.
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def _once_started(process, attempt):
    """The first answer of a program that gives no sign of being ready."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return attempt()
        except (OSError, ValueError):
            if process.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
