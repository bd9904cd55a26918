"""The directive `math`, as reStructuredText and MyST have it."""

import itertools
import re
import textwrap

from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.drafting.documents.prose import add_math

_OPTION = re.compile(r"\s*:([\w-]+):(?:\s+(.*))?")


def read_math_directive(lines: list[str], first_line: int, collector: FindingsCollector, split: bool) -> None:
    """Read its options and its math. With `split`, an empty line sets two displays apart; the first has the label."""
    lines = _with_colons(lines)
    options = {found[1]: found[2] or "" for line in lines if (found := _OPTION.fullmatch(line))}
    label = (options.get("label") or options.get("name") or "").strip()
    content = ["" if _OPTION.fullmatch(line) else line for line in lines]
    pending: list[str] = []
    line = first_line
    for is_filled, group in itertools.groupby([*content, ""], key=lambda text: bool(text.strip())):
        texts = list(group)
        if is_filled or pending:
            pending += texts
        else:
            line += len(texts)
        is_last = line + len(pending) > first_line + len(content)
        if pending and not is_filled and (is_last or (split and _is_complete("\n".join(pending)))):
            add_math(textwrap.dedent("\n".join(pending)), line, collector, label=label)
            line, pending, label = line + len(pending), [], ""


def _with_colons(lines: list[str]) -> list[str]:
    """MyST also takes options between two lines of ---, where they have no colon before them."""
    rules = [number for number, line in enumerate(lines) if line.strip() == "---"]
    if len(rules) < 2:
        return lines
    start, end = rules[:2]
    return [
        *lines[:start],
        "",
        *(f":{line.strip()}" for line in lines[start + 1 : end]),
        "",
        *lines[end + 1 :],
    ]


def _is_complete(latex: str) -> bool:
    return latex.count(r"\begin") <= latex.count(r"\end") and latex.count("{") <= latex.count("}")
