"""The appearance of the worksheets in xlsx and ods files, which are zipped XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, XMLPullParser

from formulasheet.tables.appearance import (
    BUILT_IN_FORMATS,
    NOT_CALCULATED,
    PERCENT,
    Appearance,
    CellAddress,
    Suffix,
    require_small,
    suffixes_by_style,
)
from formulasheet.tables.archive import Archive
from formulasheet.tables.cells import read_cell

_COLUMN_LETTERS = re.compile(rb"""\sr=["']([A-Za-z]+)\d""")
_ROW_NUMBER = re.compile(rb"""\sr=["'][A-Za-z]*(\d{1,12})""")


def require_small_xlsx(archive: Archive) -> None:
    """Bound each worksheet's extent. This is far quicker than parsing, which a long log does not need."""
    for name in archive.names:
        rows = columns = 0
        for block in archive.blocks(name):  # Reading to the end also proves the declared size.
            if "worksheets/" in name:
                rows = max(rows, *map(int, set(_ROW_NUMBER.findall(block))), 0)
                columns = max(columns, *map(_column_number, set(_COLUMN_LETTERS.findall(block))), 0)
                require_small(rows, columns)


def related_members(archive: Archive, workbook: str) -> dict[str, str]:
    """The members to which an Excel workbook refers, by the ID of each reference."""
    found = {}
    for tag, keys, _ in _elements(archive, f"xl/_rels/{workbook}.rels"):
        if tag == "Relationship":
            target = keys["Target"].removeprefix("/")
            found[keys["Id"]] = target if target.startswith("xl/") else f"xl/{target}"
    return found


def xlsx_appearance(archive: Archive, index: int) -> Appearance:
    """The appearance of one sheet, counted from 0 in the workbook's order."""
    workbook = list(_elements(archive, "xl/workbook.xml"))
    reference = [keys["id"] for tag, keys, _ in workbook if tag == "sheet"][index]
    suffixes = _xlsx_suffixes(archive)
    found = Appearance()
    results: dict[CellAddress, str] = {}
    row, column = 0, -1
    for tag, keys, element in _elements(archive, related_members(archive, "workbook.xml")[reference]):
        if tag == "row":
            if "r" in keys:
                row = int(keys["r"]) - 1
            for cell in element:
                row, column = _address(cell.attrib["r"]) if "r" in cell.attrib else (row, column + 1)
                value, kind = cell.findtext("{*}v", ""), cell.get("t")
                if cell.find("{*}f") is not None and (value or kind not in ("str", "inlineStr")):
                    results[row, column] = value
                if value or kind == "inlineStr":
                    found.add(
                        (row, column), suffixes.get(int(cell.get("s", 0))), value if kind == "e" else ""
                    )
            row, column = row + 1, -1
            element.clear()
        elif tag == "mergeCell":
            first, _, last = keys["ref"].partition(":")
            found.merged.append((_address(first), _address(last or first)))
    # Programs that cannot calculate store nothing, or else store 0 throughout and ask Excel to do it.
    is_asked = any(keys.get("fullCalcOnLoad") in ("1", "true") for _, keys, _ in workbook)
    are_placeholders = is_asked and set(results.values()) == {"0"}
    for address, value in results.items():
        if are_placeholders or not value:
            found.add(address, fault=NOT_CALCULATED)
    return found


def _xlsx_suffixes(archive: Archive) -> dict[int, Suffix | None]:
    """The suffix of each cell style, by the style's number."""
    formats, used = dict(BUILT_IN_FORMATS), []
    if "xl/styles.xml" in archive.names:
        for tag, _, element in _elements(archive, "xl/styles.xml"):
            if tag == "numFmts":
                formats |= {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in element}
            elif tag == "cellXfs":
                used = [int(each.get("numFmtId", 0)) for each in element]
    return suffixes_by_style(formats, used)


def ods_appearances(archive: Archive) -> list[Appearance]:
    """The appearance of each sheet, in order. The file says once how often a row or a cell is repeated."""
    sheets, row = [Appearance()], 0
    for tag, keys, element in _elements(archive, "content.xml"):
        if tag == "table":
            sheets, row = [*sheets, Appearance()], 0
        elif tag == "table-row":
            rows = range(row, row + int(keys.get("number-rows-repeated", 1)))
            column = 0
            for cell in element:
                columns = range(column, column + int(_keys(cell).get("number-columns-repeated", 1)))
                _add_ods_cell(sheets[-1], cell, rows, columns)
                column = columns.stop
            row = rows.stop
            element.clear()
    return sheets[:-1]


def _add_ods_cell(sheet: Appearance, cell: Element, rows: range, columns: range) -> None:
    keys = _keys(cell)
    kinds = {value for key, value in cell.attrib.items() if key.endswith("}value-type")}
    shown = "".join(text for line in cell.iterfind("{*}p") for text in line.itertext())
    if not kinds and "formula" not in keys:
        return
    suffix, fault = None, ""
    if "error" in kinds:
        fault = shown if shown.startswith("#") else "#ERROR!"
    elif not kinds and cell.find("{*}p") is None:
        fault = NOT_CALCULATED
    elif "percentage" in kinds:
        suffix = PERCENT
    elif "float" in kinds and (number := read_cell(shown)) and number.unit:
        suffix = Suffix(number.unit)
    sheet.add((rows.stop - 1, columns.stop - 1))
    if suffix or fault:
        for row in rows:
            for column in columns:
                sheet.add((row, column), suffix, fault)
    height, width = (int(keys.get(f"number-{what}-spanned", 1)) for what in ("rows", "columns"))
    if height * width > 1:
        sheet.merged.append(
            ((rows.start, columns.start), (rows.start + height - 1, columns.start + width - 1))
        )


def _elements(archive: Archive, name: str) -> Iterator[tuple[str, dict[str, str], Element]]:
    """Each element of a member as it ends, with its tag and attributes free of namespaces."""
    parser: XMLPullParser[Element] = XMLPullParser()
    for block in archive.blocks(name):
        parser.feed(block)
        for event in parser.read_events():
            if isinstance(element := event[-1], Element):
                yield element.tag.rpartition("}")[2], _keys(element), element


def _keys(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}


def _address(reference: str) -> CellAddress:
    """From a reference such as 'B12'."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _column_number(letters.encode()) - 1


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters[:8].upper())))
