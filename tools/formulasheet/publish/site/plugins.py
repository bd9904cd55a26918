"""Our plugins for MkDocs. They save time and change no page, so another builder needs none of them."""

import re
from typing import Any

from jinja2 import BytecodeCache, Environment
from jinja2.bccache import Bucket
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.pages import Page

from formulasheet.interruption import give_way
from formulasheet.publish.page import RAW_BLOCK

_STAND_IN = re.compile(r'<div data-raw-block="(\d+)"></div>')


class RawBlocks(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Carries the pages' HTML past MkDocs' Markdown, which would parse all of it twice and change nothing.

    It acts after every other plugin or hook has seen the Markdown, and before any sees the HTML.
    """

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


class _CompiledTemplates(BytecodeCache):
    """Jinja checks each against its source, so none is stale."""

    def __init__(self) -> None:
        self._by_key: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._by_key:
            bucket.bytecode_from_string(self._by_key[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._by_key[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _CompiledTemplates()


class Pace(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Compiles the theme once in a process, and lets more urgent work in between any two pages."""

    @event_priority(1000)
    def on_config(self, config: MkDocsConfig) -> None:
        new_environment = config.theme.get_env

        def with_compiled_templates() -> Environment:
            environment = new_environment()
            environment.bytecode_cache = _COMPILED
            return environment

        config.theme.get_env = with_compiled_templates  # type: ignore[method-assign]

    def on_pre_page(self, page: Page, /, **_: Any) -> None:
        give_way()

    def on_post_page(self, output: str, /, **_: Any) -> None:
        give_way()


class OnlyPages(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Leaves out the theme's own files. Listing its thousands of icons takes longer than building a page."""

    def on_config(self, config: MkDocsConfig) -> None:
        new_environment = config.theme.get_env

        def with_no_files() -> Environment:
            environment = new_environment()
            environment.list_templates = lambda *_, **__: []  # type: ignore[method-assign]
            return environment

        config.theme.get_env = with_no_files  # type: ignore[method-assign]
        config.theme.static_templates.clear()
        config.extra_templates = []
