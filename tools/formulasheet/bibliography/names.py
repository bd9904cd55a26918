"""BibTeX's lists of names as 'Surname, Given', and back. bibtexparser's own splitting loses a leading accent."""

import itertools
import re
from collections.abc import Iterator

from formulasheet.markup.plain_text import BRACED, plain_text

OTHERS = "et al."
#: A comma, or a word of a name. Braces hold words together, and so does an accent, as in "\v Cech".
_WORD = re.compile(rf"[\s~]*,[\s~]*|(?:\\[A-Za-z]\s+|\\.|{BRACED}|[^\s~,])+")
_AND_OTHERS = re.compile(r",?\s*\{?\bet[\s~]+al\b\.?\}?\s*$")
_SUFFIX = re.compile(r"[JS]n?r\.?|II|III|IV")
#: Words that no person's name has.
_OF_AN_ORGANISATION = re.compile(
    r"(?i:\b(and|of|for|inc|ltd|llc|gmbh|corp|plc|university|institute|department|laboratory|society)\b)|&|\bCo\."
)
#: A part of BibLaTeX's extended form: family=Gogh, given=Vincent, prefix=van.
_PART = re.compile(r"(family|given|prefix|suffix|useprefix|[a-z]+-i)\s*=\s*(.*)")


def read_names(value: str) -> list[str]:
    return list(filter(None, map(_surname_first, _people(value))))


def is_person(name: str) -> bool:
    """Whether a source's author is 'Surname, Given' or 'Surname, Jr., Given', and no organisation."""
    return 1 <= name.count(",") <= 2 and not _OF_AN_ORGANISATION.search(name)


def surname_of(name: str) -> str:
    """A person's surname, or an organisation's whole name."""
    return name if _OF_AN_ORGANISATION.search(name) else name.partition(",")[0].strip()


def doubts_about_names(value: str) -> Iterator[tuple[str, str]]:
    """The cause and the remedy for each name that may not be read as it was meant."""
    for words in _people(value):
        name = _surname_first(words)
        if len(words) == 1 and is_person(name):
            yield (
                f"'{name}' is braced as one name, and will be taken for 'Surname, Given'",
                "Remove its comma",
            )
        parts = _parts(words)
        has_no_suffix = len(parts) == 3 and not any(_SUFFIX.fullmatch(plain_text(" ".join(p))) for p in parts)
        if (len(parts) > 3 or has_no_suffix or ";" in name) and not _PART.match(" ".join(words)):
            yield f"'{name}' is read as one author", "If it is several, put 'and' between them"


def _people(value: str) -> Iterator[list[str]]:
    words = _WORD.findall(_AND_OTHERS.sub(" and others", value))
    for is_and, person in itertools.groupby(words, lambda word: word.lower() == "and"):
        if not is_and:
            yield list(person)


def _is_comma(word: str) -> bool:
    return re.fullmatch(r"[\s~]*,[\s~]*", word) is not None


def _parts(words: list[str]) -> list[list[str]]:
    """What stands between the commas."""
    return [list(part) for is_comma, part in itertools.groupby(words, _is_comma) if not is_comma]


def _surname_first(words: list[str]) -> str:
    if words == ["others"]:
        return OTHERS
    parts = _parts(words)
    named = [_PART.fullmatch(" ".join(part)) for part in parts]
    if all(named):
        given = {part[1]: plain_text(part[2]) for part in named if part}
        family = f"{given.get('prefix', '')} {given.get('family', '')}".strip()
        return _joined(family, given.get("suffix", ""), given.get("given", ""))
    plain = [word for word in map(plain_text, words) if word]
    # Surname first already, or a group such as 'Working Group 1'.
    if any(map(_is_comma, words)) or "".join(plain)[-1:].isdigit():
        runs = itertools.groupby(words, _is_comma)
        return plain_text("".join(("" if is_comma else " ").join(run) for is_comma, run in runs)).rstrip(", ")
    return _from_given_first(plain)


def _from_given_first(words: list[str]) -> str:
    """The surname starts at the first lower-case word, such as 'van', or else is the last word."""
    suffix = words.pop() if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else ""
    particles = (index for index, word in enumerate(words) if word.lstrip("'’")[:1].islower())
    start = next(particles, len(words) - 1)
    return _joined(" ".join(words[start:]), suffix, " ".join(words[:start]))


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
