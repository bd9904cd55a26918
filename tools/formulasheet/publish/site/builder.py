"""Running MkDocs, on all the pages or on a few."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formulasheet.errors import SheetError
from formulasheet.publish.page import Page, to_markdown
from formulasheet.publish.site.settings import REMEDY, SiteSettings, line_of
from formulasheet.records.formula import Sheet
from formulasheet.running import watchlist

if TYPE_CHECKING:
    from mkdocs.config.defaults import MkDocsConfig


def write_file(folder: Path, path: str, content: bytes) -> None:
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(content)


def build_site(sheet: Sheet, pages: Path, site: Path) -> None:
    config, settings = _settings_of(sheet)
    if settings.adds_code:
        watchlist.report_unknown_grounds()
        _forget_hooks()
    with _printing_warnings():
        _run(sheet, config, settings.for_folders(pages, site), is_whole=True)


def _forget_hooks() -> None:
    """MkDocs loads a hook once in a process, so a preview would miss an edit."""
    from mkdocs.config.config_options import Hooks

    Hooks._load_hook.cache_clear()


class _WarningPrinter(logging.StreamHandler):  # type: ignore[type-arg]
    """A run that drew a warning is not repeated, since a repeat would leave the warning out."""

    def emit(self, record: logging.LogRecord) -> None:
        watchlist.report_unknown_grounds()
        super().emit(record)


@contextmanager
def _printing_warnings() -> Iterator[None]:
    logger, printer = logging.getLogger("mkdocs"), _WarningPrinter()
    printer.setLevel(logging.WARNING)
    logger.addHandler(printer)
    try:
        yield
    finally:
        logger.removeHandler(printer)


def can_build_some_pages(sheet: Sheet) -> bool:
    """Whether a page that is built alone comes out as it does in the whole site."""
    return not _settings_of(sheet)[1].adds_code


def build_some_pages(
    sheet: Sheet, pages: Sequence[Page], others: Mapping[str, Page], scratch: Path
) -> dict[str, bytes]:
    """The HTML of `pages`, by address. The navigation takes its titles from `others`, which are by path."""
    config, settings = _settings_of(sheet)
    listed = [others[path] for path in ("index.md", *settings.pages_in_navigation()) if path in others]
    for page in (*listed, *pages):
        write_file(scratch / "pages", page.path, to_markdown(page).encode())
    _run(sheet, config, settings.for_folders(scratch / "pages", scratch / "html"), is_whole=False)
    built = (scratch / "html" / page.address for page in pages)
    return {page.address: file.read_bytes() for page, file in zip(pages, built, strict=True) if file.exists()}


def _settings_of(sheet: Sheet) -> tuple["MkDocsConfig", SiteSettings]:
    """An empty configuration, and what to fill it with."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.utils.yaml import get_yaml_loader

    config = MkDocsConfig(config_file_path=str(sheet.root.absolute() / "mkdocs.yml"))
    return config, SiteSettings(sheet, get_yaml_loader(config=config))


def _run(sheet: Sheet, config: "MkDocsConfig", settings: dict[str, Any], is_whole: bool) -> None:
    from mkdocs.commands.build import build
    from mkdocs.exceptions import MkDocsException

    from formulasheet.publish.site.plugins import OnlyPages, Pace, RawBlocks

    try:
        config.load_dict(settings)
        errors, _ = config.validate()
        if errors:
            name, error = errors[0]
            cause = f"'{name}': {' '.join(str(error).split())}"
            raise SheetError(cause, REMEDY, "mkdocs.yml", line_of(sheet.root / "mkdocs.yml", name))
        if config.theme.custom_dir:
            _report_folder(Path(config.theme.custom_dir))
        config.plugins["formulasheet-raw-blocks"] = RawBlocks()
        config.plugins["formulasheet-pace"] = Pace()
        if not is_whole:
            config.plugins["formulasheet-only-pages"] = OnlyPages()
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()
    except MkDocsException as error:
        raise SheetError(f"MkDocs stopped: {error.message}", REMEDY, "mkdocs.yml", 1) from None


def _report_folder(top: Path) -> None:
    for folder, _, names in os.walk(top, followlinks=True):
        for path in (Path(folder), *(Path(folder, name) for name in names)):
            watchlist.report_content(path)
