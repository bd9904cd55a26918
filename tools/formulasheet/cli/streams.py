"""Standard output and error, whatever they lead to: a narrow code page, a full disk, or a reader that has left."""

import codecs
import io
import os
import re
import sys
import unicodedata
from contextlib import suppress

from formulasheet.errors import legible

_HANDLER = "formulasheet.stand-ins"
#: Each mark is followed by its word, so a stand-in need only keep the columns.
_SIGNS = {"✓": "+", "✗": "x", "◐": "~", "○": "o", "−": "-", "≈": "~=", "≤": "<=", "≥": ">=", "≠": "!="}
_SIGNS |= {"±": "+/-", "×": "x", "·": "*", "√": "sqrt", "∞": "inf", "→": "->", "μ": "u", "µ": "u", "Ω": "ohm"}
_POWER = re.compile("[⁺⁻⁰¹²³⁴-⁹]+")


def prepare() -> None:
    """Let any text be printed. On Windows, output to a file or a pipe is in a code page that has no ✓."""
    codecs.register_error(_HANDLER, _stand_in)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # The shell has closed it.
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def write_as_utf8(content: str) -> None:
    """Print a file's content. It is UTF-8 whatever the stream's encoding, as a stand-in would change the data."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.flush()
        sys.stdout.buffer.write(legible(content).encode())
    else:
        sys.stdout.write(content)
    sys.stdout.flush()


def tell(message: object) -> None:
    """Print a message on standard error, if anyone is there to read it."""
    with suppress(OSError):
        print(message, file=sys.stderr)


def drop_unwritten() -> None:
    """Give up what cannot be written, which Python would try again, and report, as it exits."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """ASCII for the first character that the stream lacks, and where to go on."""
    assert isinstance(error, UnicodeEncodeError)
    text, start = error.object, error.start
    letter = text[start]
    if (power := _POWER.match(text, start)) and not (start and _POWER.match(text, start - 1)):
        return "^" + unicodedata.normalize("NFKC", power[0]).replace("−", "-"), power.end()
    if letter in _SIGNS:
        return _SIGNS[letter], start + 1
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title(), start + 1
    return legible(letter).encode("ascii", "backslashreplace").decode(), start + 1
