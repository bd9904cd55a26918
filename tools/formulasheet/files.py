"""Reading text files, and writing files so that a crash loses nothing."""

import io
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from formulasheet.errors import SheetError

WESTERN = ("cp1252",)
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")

#: The parts of the checkout that are the first sheet. pyproject.toml puts the same parts into the wheel.
FIRST_SHEET_PARTS = ("formulas", "checks", "site", "examples/bench", "mkdocs.yml")

_observers: list[Callable[[Path], None]] = []


def first_sheet() -> Path:
    """The first sheet's root: data inside an installed package, or else the checkout. Never write to it."""
    package = Path(__file__).resolve().parent
    packaged = package / "first-sheet"
    return packaged if packaged.is_dir() else package.parents[1]


def is_device(name: str) -> bool:
    """Whether this system takes a file's name for a device, as some versions of Windows do with aux.html."""
    return os.path.abspath(name).startswith("\\\\.\\")  # noqa: PTH100


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step: a reader sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        os.replace(draft, path)  # noqa: PTH105
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def build_lock(root: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Have a sheet's build/ to oneself. The system frees the lock when its holder dies, so none goes stale."""
    from filelock import FileLock, Timeout

    (root / "build").mkdir(exist_ok=True)
    lock = FileLock(root / "build" / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        for draft in (root / "build").glob(".*.tmp"):
            if draft.is_file():
                draft.unlink()
        yield
    finally:
        lock.release()


@contextmanager
def observing_reads(observer: Callable[[Path], None]) -> Iterator[None]:
    """During the block, tell `observer` of each of an author's files just before the engine reads it."""
    _observers.append(observer)
    try:
        yield
    finally:
        _observers.remove(observer)


def announce_read(path: Path) -> None:
    """Call it before an author's file is looked for, has its links resolved, or is read without `read_bytes`."""
    for observer in _observers:
        observer(path)


def read_bytes(path: Path, shown_as: str, max_bytes: int | None = None) -> bytes:
    """The content of an author's file, or a located error."""
    announce_read(path)
    try:
        with path.open("rb") as stream:
            data = stream.read(None if max_bytes is None else max_bytes + 1)
    except OSError as error:
        remedy = "Check its name and permissions"
        raise SheetError(f"cannot read the file ({error.strerror})", remedy, shown_as, 1) from None
    if max_bytes is not None and len(data) > max_bytes:
        raise SheetError(f"the file is larger than the limit of {max_bytes:,} bytes", "Split it", shown_as, 1)
    return data


def read_text(path: Path, shown_as: str, max_bytes: int) -> str:
    """An author's text file, in Unicode or Windows-1252, with any line ends."""
    return decode(read_bytes(path, shown_as, max_bytes), shown_as)


def decode(data: bytes, shown_as: str, code_pages: Sequence[str] = WESTERN, errors: str = "strict") -> str:
    """Bytes as text with plain line ends. They are in a form of Unicode, or else in one of the code pages.

    With errors="replace", a stray byte costs one character and not the file.
    """
    import chardet

    guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=[*_UNICODE, *code_pages])
    if encoding := guess["encoding"]:
        with suppress(UnicodeError):
            return io.TextIOWrapper(io.BytesIO(data), encoding, errors).read()
    raise SheetError("this is not text in a known encoding", "Save it as text in UTF-8", shown_as, 1)
