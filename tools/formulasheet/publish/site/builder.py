"""Running MkDocs on the pages, with the sheet's own mkdocs.yml laid over ours."""

import os
from pathlib import Path
from typing import Any

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.files import read_text
from formulasheet.publish.page import theme_text
from formulasheet.records.formula import Sheet

_OURS = Path(__file__).with_name("mkdocs.yml")
_REMEDY = "Mend mkdocs.yml, or remove it to use the default settings"
_LISTS_THAT_ADD_UP = ("extra_css", "extra_javascript", "markdown_extensions", "plugins", "polyfills")


def build_site(sheet: Sheet, pages: Path, site: Path) -> None:
    """Whatever the sheet's mkdocs.yml says, read only `pages` and write only `site`."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    from mkdocs.commands.build import build
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.exceptions import MkDocsException
    from mkdocs.utils.yaml import get_yaml_loader

    from formulasheet.publish.site.raw_blocks import RawBlocks

    config = MkDocsConfig(config_file_path=str(sheet.root.absolute() / "mkdocs.yml"))
    loader = get_yaml_loader(config=config)
    settings = _merged({"site_name": theme_text(sheet.title), **_read(_OURS, loader)}, _own(sheet, loader))
    settings |= {"docs_dir": str(pages), "site_dir": str(site), "use_directory_urls": False}
    settings["nav"] = _without_missing(settings["nav"], pages)
    try:
        config.load_dict(settings)
        errors, _ = config.validate()
        if errors:
            name, error = errors[0]
            cause = f"'{name}': {' '.join(str(error).split())}"
            raise SheetError(cause, _REMEDY, "mkdocs.yml", _line(sheet.root / "mkdocs.yml", name))
        config.plugins["formulasheet-raw-blocks"] = RawBlocks()
        config.plugins.on_startup(command="build", dirty=False)
        try:
            build(config)
        finally:
            config.plugins.on_shutdown()
    except MkDocsException as error:
        raise SheetError(f"MkDocs stopped: {error.message}", _REMEDY, "mkdocs.yml", 1) from None


def _own(sheet: Sheet, loader: type) -> dict[str, Any]:
    file = sheet.root / "mkdocs.yml"
    settings = _read(file, loader) if file.exists() else {}
    if isinstance(settings.get("theme"), str):
        settings["theme"] = {"name": settings["theme"]}
    return {key: value for key, value in settings.items() if value is not None}


def _read(file: Path, loader: type, heirs: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A file's settings, laid over those of the file that it INHERITs. `heirs` are the files that led here."""
    import yaml

    try:
        settings = yaml.load(read_text(file, file.name, limits.RECORD_BYTES), loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"this is not valid YAML ({getattr(error, 'problem', None) or error})"
        raise SheetError(cause, _REMEDY, file.name, mark.line + 1 if mark else 1) from None
    if not isinstance(settings, dict):
        raise SheetError("this is not a list of 'key: value' settings", _REMEDY, file.name, 1)
    if "INHERIT" not in settings:
        return settings
    parent = (file.parent / str(settings.pop("INHERIT"))).resolve()
    if parent in heirs:
        raise SheetError("the file inherits from itself", _REMEDY, file.name, _line(file, "INHERIT"))
    return _merged(_read(parent, loader, (*heirs, parent)), settings)


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        ours = base.get(key)
        if isinstance(ours, dict) and isinstance(value, dict):
            value = _merged(ours, value)
        elif key in _LISTS_THAT_ADD_UP and isinstance(ours, list) and isinstance(value, list | dict):
            theirs = value if isinstance(value, list) else [{name: value[name] or {}} for name in value]
            value = list({_name(entry): entry for entry in (*ours, *theirs)}.values())
        merged[key] = value
    return merged


def _name(entry: object) -> str:
    """The name of a listed plugin, extension or script, which may be written with options."""
    if isinstance(entry, dict):
        entry = entry.get("path") or next(iter(entry), "")
    return str(entry).removeprefix("material/")


def _without_missing(nav: Any, pages: Path) -> Any:
    """The navigation, less its entry for lessons.md if the sheet has no lessons and so no such page."""
    if (pages / "lessons.md").exists() or not isinstance(nav, list):
        return nav
    return [item for item in nav if "lessons.md" not in (item.values() if isinstance(item, dict) else [item])]


def _line(file: Path, key: str) -> int:
    lines = read_text(file, file.name, limits.RECORD_BYTES).splitlines() if file.exists() else []
    return next((number for number, line in enumerate(lines, 1) if line.startswith(f"{key}:")), 1)
