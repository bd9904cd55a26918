"""LaTeX's environments that display math."""

from formulasheet.markup.scanner import LatexScanner

_WITH_COLUMNS = ("alignat", "xalignat", "xxalignat", "IEEEeqnarray")
_WITH_OPTIONS = ("dmath", "IEEEeqnarray", "empheq")
DISPLAY_ENVIRONMENTS = (
    *("equation", "align", "flalign", "gather", "multline", "eqnarray", "displaymath", "dmath", "empheq"),
    *_WITH_COLUMNS,
)
#: Matches the name of one, with any star.
DISPLAY_ENVIRONMENT = rf"(?:{'|'.join(DISPLAY_ENVIRONMENTS)})\*?"


def take_arguments(name: str, scanner: LatexScanner) -> str:
    """Take the environment's own arguments, and give the name of the one that lays out its rows."""
    name = name.removesuffix("*")
    if name in _WITH_OPTIONS:
        scanner.optional()
    if name == "empheq":
        return scanner.argument(name).partition("=")[0].strip().removesuffix("*")
    if name in _WITH_COLUMNS:
        scanner.argument(name)
    return name
