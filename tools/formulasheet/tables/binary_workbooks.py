"""The appearance of the worksheets in xls and xlsb files, which are streams of numbered records.

Microsoft's specifications [MS-XLS], [MS-XLSB] and [MS-CFB] give the numbers and the layouts.
"""

from collections.abc import Iterator, Sequence
from struct import iter_unpack, unpack_from

from formulasheet.errors import SheetError
from formulasheet.tables.appearance import BUILT_IN_FORMATS, Appearance, Suffix, suffixes_by_style
from formulasheet.tables.archive import Archive
from formulasheet.tables.xml_workbooks import related_members

_ERRORS = {7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}

_XLS_BEGIN, _XLS_END, _XLS_PASSWORD, _XLS_SHEET = 0x809, 0x0A, 0x2F, 0x85
_XLS_FORMAT, _XLS_STYLE, _XLS_MERGED = 0x41E, 0xE0, 0xE5
_XLS_FORMULA, _XLS_RUN_OF_NUMBERS, _XLS_TRUTH_OR_ERROR = 0x06, 0xBD, 0x205
_XLS_CELLS = {_XLS_FORMULA, _XLS_TRUTH_OR_ERROR, 0x203, 0x27E, 0xFD, 0x204, 0xD6}  # with numbers and texts
_EXCEL_97 = 0x600

_XLSB_SHEET, _XLSB_FORMAT, _XLSB_STYLE, _XLSB_CELL_STYLES, _XLSB_MERGED, _XLSB_ROW = 156, 44, 47, 617, 176, 0
_XLSB_CELLS, _XLSB_NEXT_CELLS = range(1, 12), range(12, 19)  # The latter do not state their column.
_XLSB_BLANKS, _XLSB_ERRORS = (1, 12), (3, 11, 14)

_END_OF_CHAIN = 0xFFFFFFFA  # or anything higher
_SMALL_STREAM, _SMALL_SECTOR = 4096, 64


def xls_appearances(data: bytes) -> list[Appearance]:
    """The appearance of each sheet, in order."""
    stream = _workbook_stream(data)
    formats, used, starts = dict(BUILT_IN_FORMATS), [], []
    has_unicode = unpack_from("<H", stream, 4)[0] >= _EXCEL_97
    for kind, body in _xls_records(stream, 0):
        if kind == _XLS_PASSWORD:
            raise _protected()
        if kind == _XLS_SHEET:
            starts.append(unpack_from("<I", body)[0])
        elif kind == _XLS_STYLE:
            used.append(unpack_from("<H", body, 2)[0])
        elif kind == _XLS_FORMAT:
            encoding = "utf-16-le" if has_unicode and body[4] & 1 else "latin-1"
            formats[unpack_from("<H", body)[0]] = body[5 if has_unicode else 3 :].decode(encoding, "replace")
    suffixes = suffixes_by_style(formats, used)
    return [_xls_sheet(_xls_records(stream, start), suffixes) for start in starts]


def _xls_sheet(records: Iterator[tuple[int, bytes]], suffixes: dict[int, Suffix | None]) -> Appearance:
    sheet = Appearance()
    for kind, body in records:
        if kind in _XLS_CELLS:
            row, column, style = unpack_from("<3H", body)
            sheet.add((row, column), suffixes.get(style), _xls_fault(kind, body[6:]))
        elif kind == _XLS_RUN_OF_NUMBERS:
            row, first = unpack_from("<2H", body)
            for column, (style, _) in enumerate(iter_unpack("<HI", body[4:-2]), first):
                sheet.add((row, column), suffixes.get(style))
        elif kind == _XLS_MERGED:
            for top, bottom, left, right in iter_unpack("<4H", body[2:]):
                sheet.merged.append(((top, left), (bottom, right)))
    return sheet


def _xls_fault(kind: int, value: bytes) -> str:
    if kind == _XLS_TRUTH_OR_ERROR and value[1]:
        return _ERRORS.get(value[0], "#ERROR!")
    if kind == _XLS_FORMULA and value[6:8] == b"\xff\xff":  # Its result is no number.
        # An empty result, 3, is also what programs store that cannot calculate.
        return {2: _ERRORS.get(value[2], "#ERROR!"), 3: "#N/A"}.get(value[0], "")
    return ""


def _xls_records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """The records of the section that begins here, without those of any chart inside it."""
    depth = 0
    while position + 4 <= len(stream):
        kind, size = unpack_from("<2H", stream, position)
        depth += {_XLS_BEGIN: 1, _XLS_END: -1}.get(kind, 0)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, stream[position + 4 : position + 4 + size]
        position += 4 + size


def _workbook_stream(data: bytes) -> bytes:
    """The workbook's records. An xls file is a small file system, whose tables chain the sectors of each stream."""
    size = 1 << min(unpack_from("<H", data, 30)[0], 12)
    directory_start, _, _, small_table_start, _, more, _ = unpack_from("<7I", data, 48)
    sectors = data[size:]
    table_sectors = _numbers(data[76:512])
    for _ in range(len(data) // size // size + 1):  # The list of a large file's table sectors goes on.
        if more < _END_OF_CHAIN and more * size < len(sectors):
            *listed, more = _numbers(sectors[more * size : (more + 1) * size])
            table_sectors += listed
    table = _numbers(b"".join(sectors[each * size : (each + 1) * size] for each in table_sectors))
    entries = list(iter_unpack("<64s52xII4x", _chain(sectors, size, table, directory_start)))
    for name, start, length in entries:
        if name.decode("utf-16-le", "replace").partition("\0")[0].lower() not in ("workbook", "book"):
            continue
        if length >= _SMALL_STREAM:
            return _chain(sectors, size, table, start)[:length]
        small_table = _numbers(_chain(sectors, size, table, small_table_start))
        return _chain(_chain(sectors, size, table, entries[0][1]), _SMALL_SECTOR, small_table, start)[:length]
    raise _protected()


def _chain(sectors: bytes, size: int, table: Sequence[int], sector: int) -> bytes:
    found: dict[int, bytes] = {}
    while sector < _END_OF_CHAIN and sector not in found:
        found[sector] = sectors[sector * size : (sector + 1) * size]
        sector = table[sector]
    return b"".join(found.values())


def _numbers(data: bytes) -> list[int]:
    return [number for (number,) in iter_unpack("<I", data)]


def _protected() -> SheetError:
    cause = "this is a password-protected workbook, or another kind of document"
    return SheetError(cause, "Save it as xlsx or CSV, without a password")


def xlsb_appearances(archive: Archive) -> list[Appearance]:
    """The appearance of each sheet, in order."""
    formats, used = dict(BUILT_IN_FORMATS), []
    styles = archive.read("xl/styles.bin") if "xl/styles.bin" in archive.names else b""
    for kind, body in _xlsb_records(styles):
        if kind == _XLSB_FORMAT:
            formats[unpack_from("<H", body)[0]] = _xlsb_text(body, 2)
        elif kind == _XLSB_STYLE:
            used.append(unpack_from("<H", body, 2)[0])
        elif kind == _XLSB_CELL_STYLES:  # The styles before this were the named ones.
            used.clear()
    suffixes, members = suffixes_by_style(formats, used), related_members(archive, "workbook.bin")
    workbook = _xlsb_records(archive.read("xl/workbook.bin"))
    names = [members[_xlsb_text(body, 8)] for kind, body in workbook if kind == _XLSB_SHEET]
    return [_xlsb_sheet(archive.read(name), suffixes) for name in names]


def _xlsb_sheet(stream: bytes, suffixes: dict[int, Suffix | None]) -> Appearance:
    sheet, row, column = Appearance(), 0, -1
    for kind, body in _xlsb_records(stream):
        if kind == _XLSB_ROW:
            row, column = unpack_from("<I", body)[0], -1
        elif kind in _XLSB_CELLS or kind in _XLSB_NEXT_CELLS:
            column, rest = (
                (unpack_from("<I", body)[0], body[4:]) if kind in _XLSB_CELLS else (column + 1, body)
            )
            fault = _ERRORS.get(rest[4], "#ERROR!") if kind in _XLSB_ERRORS else ""
            if kind not in _XLSB_BLANKS:
                sheet.add((row, column), suffixes.get(int.from_bytes(rest[:3], "little")), fault)
        elif kind == _XLSB_MERGED:
            top, bottom, left, right = unpack_from("<4I", body)
            sheet.merged.append(((top, left), (bottom, right)))
    return sheet


def _xlsb_records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position < len(stream):
        kind, position = _seven_bits_a_byte(stream, position)
        size, position = _seven_bits_a_byte(stream, position)
        yield kind, stream[position : position + size]
        position += size


def _seven_bits_a_byte(stream: bytes, position: int) -> tuple[int, int]:
    """A number of up to four bytes, of which each says whether another follows, and where it ends."""
    number = 0
    for place in range(4):
        number |= (stream[position + place] & 0x7F) << 7 * place
        if stream[position + place] < 0x80:
            break
    return number, position + place + 1


def _xlsb_text(body: bytes, position: int) -> str:
    (length,) = unpack_from("<I", body, position)
    return body[position + 4 : position + 4 + 2 * length].decode("utf-16-le", "replace")
