"""A running `formulasheet serve`, timed from a save to the moment at which it answers with the new page."""

from __future__ import annotations

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.request import ProxyHandler, build_opener

from processes import Measured, users_environment

_ASK_EVERY_SECONDS = 0.01
_LONGEST_SECONDS = 300


@dataclass(frozen=True)
class Preview:
    url: str
    printed: IO[str]

    def save(self, file: Path, text: str, address: str, sign: str) -> Measured:
        """Save the text, and ask for the page at `address` until it shows `sign`."""
        opener, began = build_opener(ProxyHandler({})), time.perf_counter()
        file.write_text(text, encoding="utf-8")
        while sign not in opener.open(self.url + address).read().decode():
            assert time.perf_counter() - began < _LONGEST_SECONDS
            time.sleep(_ASK_EVERY_SECONDS)
        return Measured(time.perf_counter() - began)

    def settle(self) -> None:
        """Wait until the whole site is up to date."""
        assert any("Waiting for a save" in line for line in self.printed)


@contextmanager
def previewing(root: Path) -> Iterator[Preview]:
    command = [sys.executable, "-m", "formulasheet", "serve", "--port", "0", "--root", str(root)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", env=users_environment()
    ) as process:
        try:
            assert process.stdout is not None
            url = re.search(r"http://\S+", process.stdout.readline())
            assert url is not None
            preview = Preview(url[0], process.stdout)
            preview.settle()
            yield preview
        finally:
            process.terminate()
