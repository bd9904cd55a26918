"""The helpers that exported code carries along. In a language's file, two blank lines separate them."""

import re
from collections.abc import Collection
from functools import cache
from importlib import resources

_DEFINED = re.compile(r"^(?:def|static|function|struct)\b[^(\n]*?(\w+)(?:\(| \{)", re.MULTILINE)
_COMMENT = re.compile(r'""".*?"""|/\*.*?\*/|[#%] [^\n]*', re.DOTALL)


@cache
def _helpers(file: str) -> dict[str, str]:
    text = (resources.files(__package__) / "helpers" / file).read_text(encoding="utf-8")
    return {_DEFINED.findall(block)[-1]: block for block in text.strip().split("\n\n\n")}


def helpers_for(called: Collection[str], file: str) -> dict[str, str]:
    """The source of each helper that is called, by name. Each stands below those that it calls in turn."""
    needed, found = set(called), {}
    for name, source in reversed(_helpers(file).items()):
        if name in needed:
            found[name] = source
            needed.update(re.findall(r"(?<![\w.])(\w+)\(", _COMMENT.sub("", source)))
    return dict(reversed(found.items()))
