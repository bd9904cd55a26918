"""The sheet's sources as BibTeX, in UTF-8. `formulasheet sources import` reads them back unchanged."""

import re
from urllib.parse import quote

from formulasheet.bibliography.entries import ENTRY_TYPES, VERBATIM
from formulasheet.bibliography.names import OTHERS, is_person
from formulasheet.naming import unused_name
from formulasheet.records.formula import Sheet
from formulasheet.records.models import Source

_NO_ENTRIES = ("comment", "preamble", "string")  # After an @, these do not start an entry.
_PARTS_OF_BOOKS = ("inbook", "incollection", "inproceedings", "conference")
_PUBLISHERS = {"techreport": "institution", "phdthesis": "school", "mastersthesis": "school"}
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_"},
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
    }
)


def bibtex(sheet: Sheet) -> str:
    """An entry for each source. In a key, - replaces each character that BibTeX cannot take."""
    entries: dict[str, str] = {}
    # Keys that need no change go first, so that they keep their names.
    for key, source in sorted(sheet.sources.items(), key=lambda item: _plain_key(item[0]) != item[0]):
        key = unused_name(_plain_key(key), entries)
        entries[key] = _entry(key, source)
    return "\n".join(entries.values())


def _plain_key(key: str) -> str:
    return re.sub(r"[^\w.:/+-]", "-", key) or "source"


def _entry(key: str, source: Source) -> str:
    kind = source.kind.lower()
    kind = ENTRY_TYPES.get(kind, kind) if re.fullmatch("[a-z]+", kind) and kind not in _NO_ENTRIES else "misc"
    publisher = _PUBLISHERS.get(kind, "publisher")
    container = "booktitle" if kind in _PARTS_OF_BOOKS and "booktitle" not in source.extra else "journal"
    own = {
        container: source.container,
        "publisher" if publisher in source.extra else publisher: source.publisher,
        **source.model_dump(
            include={"edition", "volume", "number", "pages", "year", "doi", "isbn", "url", "note"}
        ),
    }
    # The title's second pair of braces keeps its capitals.
    fields = {"author": " and ".join(map(_author, source.authors)), "title": f"{{{_text(source.title)}}}"}
    fields = {name: value for name, value in fields.items() if value}
    for name, value in (*own.items(), *source.extra.items()):
        name = re.sub(r"[^a-z0-9_:+.-]", "-", name.lower()) or "field"
        if value.strip():
            fields[unused_name(name, fields)] = _value(name, value)
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@{kind}{{{key},\n{lines}}}\n"


def _value(name: str, value: str) -> str:
    if VERBATIM.fullmatch(name):
        return re.sub(r"[{}\\^]", lambda sign: quote(sign[0]), " ".join(value.split()))
    return _text(value).replace("–", "--") if name == "pages" else _text(value)


def _text(text: str) -> str:
    """LaTeX that prints the text. An empty group keeps '--' from becoming a dash, and '&lt;' an entity."""
    return re.sub(r"([-',])(?=\1)|&(?=[^ ]+;)", r"\g<0>{}", " ".join(text.split()).translate(_ESCAPES))


def _author(name: str) -> str:
    """An author in BibTeX. 'Surname, Given' is a person. Any other name is braced, to keep it whole."""
    if name in (OTHERS, "others"):
        return "others"
    return _text(name) if is_person(name) else f"{{{_text(name)}}}"
