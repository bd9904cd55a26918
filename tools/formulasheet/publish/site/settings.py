"""MkDocs' settings: the sheet's own mkdocs.yml, laid over ours."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.files import announce_read, read_text
from formulasheet.publish.page import theme_text
from formulasheet.records.formula import Sheet
from formulasheet.running import watchlist

_OURS = Path(__file__).with_name("mkdocs.yml")
REMEDY = "Mend mkdocs.yml, or remove it to use the default settings"
_LISTS_THAT_ADD_UP = ("extra_css", "extra_javascript", "markdown_extensions", "plugins", "polyfills")
_LISTS_OF_CODE = ("hooks", "markdown_extensions", "plugins")


class SiteSettings:
    """`loader` is MkDocs' own reader of YAML."""

    def __init__(self, sheet: Sheet, loader: type) -> None:
        self._ours = _read(_OURS, loader)
        self.merged = _merged({"site_name": theme_text(sheet.title), **self._ours}, _own(sheet, loader))

    @property
    def adds_code(self) -> bool:
        """Whether the sheet adds a hook, a plugin or an extension. That may read anything, and change any page."""
        return any(_names(self.merged.get(key)) - _names(self._ours.get(key)) for key in _LISTS_OF_CODE)

    def for_folders(self, pages: Path, site: Path) -> dict[str, Any]:
        """Whatever the sheet's mkdocs.yml says, read only `pages` and write only `site`."""
        fixed = {"docs_dir": str(pages), "site_dir": str(site), "use_directory_urls": False}
        return self.merged | fixed | {"nav": _without_missing(self.merged["nav"], pages)}

    def pages_in_navigation(self) -> list[str]:
        return list(_texts_in(self.merged["nav"]))


def _names(listed: object) -> set[str]:
    return set(map(_name, listed if isinstance(listed, list | dict) else filter(None, [listed])))


def _texts_in(nav: object) -> Iterator[str]:
    if isinstance(nav, str):
        yield nav
    elif isinstance(nav, list | dict):
        for item in nav.values() if isinstance(nav, dict) else nav:
            yield from _texts_in(item)


def _own(sheet: Sheet, loader: type) -> dict[str, Any]:
    file = sheet.root / "mkdocs.yml"
    settings = _read(file, loader) if file.exists() else {}
    if isinstance(settings.get("theme"), str):
        settings["theme"] = {"name": settings["theme"]}
    return {key: value for key, value in settings.items() if value is not None}


def _read(file: Path, loader: type, heirs: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A file's settings, laid over those of the file that it INHERITs. `heirs` are the files that led here."""
    import yaml

    text = read_text(file, file.name, limits.RECORD_BYTES)
    if "!ENV" in text:
        watchlist.report_unknown_grounds()
    try:
        settings = yaml.load(text, loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"this is not valid YAML ({getattr(error, 'problem', None) or error})"
        raise SheetError(cause, REMEDY, file.name, mark.line + 1 if mark else 1) from None
    if not isinstance(settings, dict):
        raise SheetError("this is not a list of 'key: value' settings", REMEDY, file.name, 1)
    if "INHERIT" not in settings:
        return settings
    named = file.parent / str(settings.pop("INHERIT"))
    announce_read(named)
    parent = named.resolve()
    if parent in heirs:
        raise SheetError("the file inherits from itself", REMEDY, file.name, line_of(file, "INHERIT"))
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


def line_of(file: Path, key: str) -> int:
    lines = read_text(file, file.name, limits.RECORD_BYTES).splitlines() if file.exists() else []
    return next((number for number, line in enumerate(lines, 1) if line.startswith(f"{key}:")), 1)
