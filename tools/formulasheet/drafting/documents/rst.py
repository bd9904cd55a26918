"""The math of reStructuredText and of docstrings, which borrow from Markdown and Doxygen too."""

import re

from formulasheet.drafting.documents.directives import read_math_directive
from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.drafting.documents.prose import read_prose

_MATH = re.compile(r"(\s*(?:(?:[-*+]|\d+\.|#\.)\s+)?)\.\.\s*math\s*::?(.*)", re.IGNORECASE)
_CODE = re.compile(
    r"\s*\.\.\s+(?:code|code-block|sourcecode|literalinclude|doctest|test\w+|i?python|plot)\s*::.*"
)
_COMMENT = re.compile(r"\s*\.\.(?:\s+(?![\[_|]|[\w:-]+\s?::).*)?")
_FENCE = re.compile(r"\s*(```+)\s*([^`\s]*)\s*")
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+:._])\1{2,}\s*")


def read_rst(text: str, first_line: int, collector: FindingsCollector) -> None:
    lines = text.expandtabs().split("\n")
    done = number = 0

    def read_prose_before(end: int) -> None:
        read_prose("\n".join(lines[done:end]) + "\n", first_line + done, collector)

    while number < len(lines):
        line, end = lines[number], number + 1
        if math := _MATH.fullmatch(line):
            read_prose_before(number)
            done = end = _end_of_math(lines, number, math)
            read_math_directive(
                [math[2], *lines[number + 1 : end]], first_line + number, collector, split=True
            )
        elif _is_title(lines, number):
            read_prose_before(number)
            collector.set_heading(re.sub(r":math:`([^`]*)`", r"$\1$", line).replace("`", "").replace("*", ""))
            done, end = number, number + 2
        elif (fence := _FENCE.fullmatch(line)) and (closing := _end_of_fence(lines, number, fence[1])):
            read_prose_before(number)
            if fence[2] in ("math", "{math}"):
                read_math_directive(
                    lines[number + 1 : closing], first_line + number + 1, collector, split=False
                )
            done = end = closing + 1
        elif line.lstrip().startswith(">>>"):
            read_prose_before(number)
            done = end = _end_of_paragraph(lines, number)
        elif _CODE.fullmatch(line) or _COMMENT.fullmatch(line) or _opens_literal_block(line):
            read_prose_before(number if line.lstrip().startswith("..") else end)
            done = end = _end_of_block(lines, number, _indent(line))
        number = end
    read_prose_before(len(lines))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _opens_literal_block(line: str) -> bool:
    return line.rstrip().endswith("::") and not line.lstrip().startswith("..")


def _is_title(lines: list[str], number: int) -> bool:
    is_underlined = number + 1 < len(lines) and _UNDERLINE.fullmatch(lines[number + 1])
    stands_alone = number == 0 or not lines[number - 1].strip() or _UNDERLINE.fullmatch(lines[number - 1])
    if not (is_underlined and stands_alone and re.search(r"\w", lines[number])):
        return False
    return lines[number + 1].strip() != "```" and not lines[number].startswith("```")


def _end_of_block(lines: list[str], number: int, indent: int) -> int:
    """The first later line that is not indented further."""
    later = range(number + 1, len(lines))
    return next((n for n in later if lines[n].strip() and _indent(lines[n]) <= indent), len(lines))


def _end_of_paragraph(lines: list[str], number: int) -> int:
    return next((n for n in range(number + 1, len(lines)) if not lines[n].strip()), len(lines))


def _end_of_math(lines: list[str], number: int, directive: re.Match[str]) -> int:
    """Cleaning a docstring that starts with the directive leaves its content without an indent."""
    end = _end_of_block(lines, number, len(directive[1]))
    is_empty = not directive[2].strip() and not any(line.strip() for line in lines[number + 1 : end])
    if is_empty and end < len(lines) and (number == 0 or end == number + 1):
        return _end_of_paragraph(lines, end)
    return end


def _end_of_fence(lines: list[str], number: int, marks: str) -> int:
    """The line that closes it, or else 0."""
    return next((n for n in range(number + 1, len(lines)) if lines[n].strip().startswith(marks)), 0)
