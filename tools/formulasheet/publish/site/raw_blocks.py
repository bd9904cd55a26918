"""Carrying the pages' HTML past MkDocs' Markdown, which would parse all of it twice and change nothing."""

import re
from typing import Any

from mkdocs.config.base import LegacyConfig
from mkdocs.plugins import BasePlugin, event_priority

from formulasheet.publish.page import RAW_BLOCK

_STAND_IN = re.compile(r'<div data-raw-block="(\d+)"></div>')


class RawBlocks(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """It acts after every other plugin or hook has seen the Markdown, and before any sees the HTML."""

    def __init__(self) -> None:
        self._blocks: list[str] = []

    @event_priority(-1000)
    def on_page_markdown(self, markdown: str, /, **_: Any) -> str:
        self._blocks = []
        return RAW_BLOCK.sub(self._set_aside, markdown)

    @event_priority(1000)
    def on_page_content(self, html: str, /, **_: Any) -> str:
        return _STAND_IN.sub(lambda found: self._blocks[int(found[1])], html)

    def _set_aside(self, block: re.Match[str]) -> str:
        self._blocks.append(block[0])
        return f'<div data-raw-block="{len(self._blocks) - 1}"></div>'
