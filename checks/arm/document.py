"""A URDF file as XML elements that remember their lines."""

from __future__ import annotations

import re
from pathlib import Path
from xml.etree.ElementTree import Element
from xml.parsers import expat

from formulasheet import SheetError, read_text, suggest

MAX_BYTES = 20_000_000

# ROS accepts "--" in a comment and a licence above the declaration. Strict XML does not, so both are blanked.
_IGNORED = re.compile(r"<!--.*?(?:-->|(?P<open>\Z))|<\?xml\s[^>]*>", re.DOTALL)


class Tag(Element):
    """An element, and the line on which it opens."""

    line: int

    def children(self, name: str | None = None) -> list[Tag]:
        return [child for child in self if isinstance(child, Tag) and name in (None, child.tag)]


def is_mjcf(path: Path) -> bool:
    """Whether the file opens with <mujoco>. Its name says nothing: both formats are often saved as .xml."""
    first = re.search(r"<([\w:]+)", _text(path))
    return first is not None and first[1] == "mujoco"


def read_document(path: Path) -> Tag:
    """The <robot> element of a URDF file."""
    try:
        robot = _parse(_text(path))
        _refuse_other_formats(robot)
    except SheetError as error:
        raise error.at(path) from None
    return robot


def _text(path: Path) -> str:
    if not path.is_file():
        raise _missing(path)
    text = read_text(path, str(path), MAX_BYTES)
    return _IGNORED.sub(lambda found: found[0] if found["open"] == "" else _blank(found[0]), text)


def _missing(path: Path) -> SheetError:
    remedy = "Give the path of a URDF or MJCF file"
    if path.is_dir():
        return SheetError("this is a folder", remedy, path)
    nearby = [file.name for file in path.parent.glob("*") if file.suffix in (".urdf", ".xml", ".mjcf")]
    return SheetError("there is no such file", suggest(path.name, nearby, remedy), path)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _parse(text: str) -> Tag:
    # Without namespace handling, a prefix that a Gazebo block never declared is no error.
    parser = expat.ParserCreate()
    opened = [Tag("document")]

    def start(name: str, attributes: dict[str, str]) -> None:
        tag = Tag(name, attributes)
        tag.line = parser.CurrentLineNumber
        opened[-1].append(tag)
        opened.append(tag)

    def refuse_entity(name: str, *_: object) -> None:
        cause = f"the XML entity '{name}' is not supported"
        raise SheetError(cause, "Write its text in place", line=parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: opened.pop()
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        remedy = "A URDF file is XML that opens with <robot>, and an MJCF file with <mujoco>"
        if len(opened) > 1:
            remedy = f"Check the tags and quotes from <{opened[-1].tag}> on line {opened[-1].line} onwards"
        elif closed := opened[0].children():
            remedy = f"Remove what follows </{closed[0].tag}>"
        cause = f"the XML is malformed ({expat.ErrorString(error.code)})"
        raise SheetError(cause, remedy, line=error.lineno) from None
    return opened[0].children()[0]


def _refuse_other_formats(robot: Tag) -> None:
    if robot.tag != "robot":
        cause = f"the file opens with <{robot.tag}>, not <robot> or <mujoco>"
        raise SheetError(cause, "Give a whole URDF or MJCF file; SDF is not read", line=robot.line)
    for tag in robot.iter():
        if isinstance(tag, Tag) and tag.tag.startswith("xacro:"):
            cause = f"<{tag.tag}> belongs to a xacro template"
            raise SheetError(cause, "Expand it first: xacro robot.xacro > robot.urdf", line=tag.line)
