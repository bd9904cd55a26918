"""The members of a zip archive, within a bound on what it may unpack to."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from formulasheet.errors import SheetError
from formulasheet.tables.table import MAX_MEMBERS, MAX_UNPACKED_BYTES, too_large

ZIP_SIGNATURE = b"PK\x03\x04"

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError)


class Archive:
    """A zip file in memory. Nothing is written to disk, and no member yields more than it declares."""

    def __init__(self, data: bytes) -> None:
        with _unpacking():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        members = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        if len(members) > MAX_MEMBERS:
            raise too_large("the archive", MAX_MEMBERS, "files")
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise too_large("the unpacked archive or workbook", MAX_UNPACKED_BYTES, "bytes")
        # zipfile unpacks the other methods, such as bzip2, without regard to the declared size.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise SheetError("the archive is packed by an unusual method", "Unpack it and name the table")
        self.names = [member.filename for member in members]

    def blocks(self, name: str) -> Iterator[bytes]:
        """A member's content, a few megabytes at a time."""
        with _unpacking(), self._zip.open(name) as stream:
            while block := stream.read(1 << 22):
                yield block

    def read(self, name: str) -> bytes:
        return b"".join(self.blocks(name))


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = f"the archive or workbook cannot be read ({error})"
        raise SheetError(cause, "Export or save it again, without a password") from None
