"""Running Typst. It runs in a worker, which uses another core, gives its memory back, and can be stopped."""

import json
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from formulasheet.errors import SheetError
from formulasheet.running.process import Progress

#: Typst's own fonts have Latin, Greek, Cyrillic and mathematics. Other scripts need the computer's.
_OTHER_SCRIPTS = re.compile("[\u0530-\u1cff\u2e80-\uffff\U0001f000-\U0003ffff]")


class Picture(NamedTuple):
    """`format` is the ending by which Typst knows its kind, such as 'png'."""

    format: str
    content: bytes


def compiled(_: Progress, template: bytes, content: str, pictures: Mapping[str, Picture]) -> bytes:
    import typst

    # Typst reads only below its root, so a picture cannot bring in another file of this computer.
    with tempfile.TemporaryDirectory() as root:
        files = _usable(pictures, Path(root))
        inputs = {"sheet": content, "pictures": json.dumps(files)}
        own_fonts = not _OTHER_SCRIPTS.search(content)
        try:
            return _typeset(template, root, inputs, own_fonts)
        except typst.TypstError as error:
            raise refusal(error.message) from None


def refusal(why: str) -> SheetError:
    remedy = "Report this; without typst, the site is built with no PDF"
    return SheetError(f"Typst cannot set the PDF ({why})", remedy)


def _typeset(source: bytes, root: str, inputs: dict[str, str], own_fonts: bool) -> bytes:
    import typst

    folder: Any = root  # Typst's stubs ask for the type of the source here.
    pdf = typst.compile(source, root=folder, format="pdf", sys_inputs=inputs, ignore_system_fonts=own_fonts)
    assert isinstance(pdf, bytes)
    return pdf


def _usable(pictures: Mapping[str, Picture], root: Path) -> dict[str, str]:
    """Write the pictures into the folder, and give the file of each that Typst can set."""
    import typst

    files = {}
    for number, (name, picture) in enumerate(pictures.items()):
        file = f"/{number}.{picture.format}"
        (root / file[1:]).write_bytes(picture.content)
        with suppress(typst.TypstError):
            _typeset(f'#image("{file}")'.encode(), str(root), {}, own_fonts=True)
            files[name] = file
    return files
