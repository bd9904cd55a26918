"""Pictures and other attached files as the site serves them. Records and lessons both publish them here."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from markdown_it.token import Token

from formulasheet.errors import SheetError
from formulasheet.interruption import give_way
from formulasheet.markup.markdown import links, parsed
from formulasheet.records.formula import Formula, Sheet
from formulasheet.verification.addresses import Destination, SiteMap
from formulasheet.verification.attachments import Attachment, figure_file, svg_attributes


def served(name: str, content: bytes) -> bytes:
    """What to publish for a file.

    An SVG opened at its own address is a page, whose scripts would run. So it is published as the only picture of
    another SVG: a browser runs no script of a picture, and fetches nothing for it.
    """
    if not name.lower().endswith((".svg", ".svgz")):
        return content
    attributes = svg_attributes(content) or {}
    frame = Element("svg", xmlns="http://www.w3.org/2000/svg")
    frame.attrib |= {key: attributes[key] for key in ("width", "height") if key in attributes}
    if len(box := attributes.get("viewBox", "").replace(",", " ").split()) == 4 and not _has_size(attributes):
        frame.set("viewBox", f"0 0 {box[2]} {box[3]}")
    address = "data:image/svg+xml;base64," + base64.b64encode(content).decode()
    SubElement(frame, "image", width="100%", height="100%", href=address)
    written: bytes = tostring(frame)
    return written


def _has_size(attributes: dict[str, str]) -> bool:
    return all(attributes.get(key, "%")[-1:] not in "%" for key in ("width", "height"))


def parsed_notes(sheet: Sheet, formula: Formula) -> list[Token]:
    """The notes, with a `destination` in the meta of each link and picture that leads somewhere in the site."""
    give_way()
    tokens, site = parsed(formula.notes, sheet.macros), SiteMap(sheet)
    for token, attribute, _ in links(tokens):
        with suppress(SheetError):  # It has been reported as a misprint.
            token.meta["destination"] = site.destination(
                formula, str(token.attrs[attribute]), attribute == "src"
            )
    for block in tokens:
        leads_to_draft = False
        for token in block.children or ():
            if token.type == "link_open":
                leads_to_draft = bool(site.draft_linked_from(formula, str(token.attrs["href"])))
            if token.type in ("link_open", "link_close"):
                token.hidden = leads_to_draft  # Its words stay.
    return tokens


def destination_of(token: Token) -> Destination | None:
    found: Destination | None = token.meta.get("destination")
    return found


class ShownFigure(NamedTuple):
    file: Attachment
    caption: str

    @property
    def address(self) -> str:
        """From the top of the site."""
        return quote(self.file.address)

    @property
    def is_drawing(self) -> bool:
        """Whether the dark scheme may invert it: it is an SVG that holds no photograph."""
        is_svg = self.file.name.lower().endswith(".svg")
        return is_svg and fromstring(self.file.content()).find(".//{*}image") is None


def figure_of(sheet: Sheet, formula: Formula) -> ShownFigure | None:
    """None if the record has no figure that can be shown."""
    with suppress(SheetError):  # It has been reported as a misprint.
        if formula.figure and (file := figure_file(sheet, formula)):
            return ShownFigure(file, " ".join(formula.figure.caption.split()))
    return None


def attached_files(sheet: Sheet, formulas: Iterable[Formula]) -> dict[str, bytes]:
    """What these records show or link to, by its path in the site."""
    files = {file for formula in formulas for file in _attachments(sheet, formula)}
    return {file.address: served(file.name, file.content()) for file in files}


def _attachments(sheet: Sheet, formula: Formula) -> Iterator[Attachment]:
    if figure := figure_of(sheet, formula):
        yield figure.file
    for token, _, _ in links(parsed_notes(sheet, formula)) if "]" in formula.notes else ():
        if (found := destination_of(token)) and found.file:
            yield found.file
