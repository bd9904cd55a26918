"""The stylesheets and scripts that every page loads."""

from collections.abc import Iterable
from pathlib import Path

_HERE = Path(__file__).parent
# A sheet's own mkdocs.yml may list sheet.css and sheet.js, so new parts join those two, in this order.
_STYLES = (
    "colours",
    "math",
    "pictures",
    "equations",
    "text",
    "finding",
    "entry",
    "tables",
    "overview",
    "sources",
    "checks",
    "keyboard",
)
_SCRIPTS = (
    "words",
    "ranking",
    "address",
    "search",
    "filter",
    "symbol-filter",
    "overview",
    "keyboard",
    "scrolling",
)


def asset_files() -> dict[str, bytes]:
    """By their paths in the site."""
    whole = {f"assets/{file.name}": file.read_bytes() for file in sorted(_HERE.glob("assets/*.*"))}
    return whole | {
        "assets/sheet.css": _joined(f"styles/{name}.css" for name in _STYLES),
        "assets/sheet.js": _joined(f"scripts/{name}.js" for name in _SCRIPTS),
    }


def _joined(paths: Iterable[str]) -> bytes:
    return b"\n".join((_HERE / path).read_bytes() for path in paths)
