"""What a docstring says of a function's parameters and results, in NumPy's, Google's or Sphinx's style."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from formulasheet.drafting.documents.stated_units import split_off_unit
from formulasheet.errors import SheetError
from formulasheet.markup.plain_text import plain_text
from formulasheet.quantities.unit import UNKNOWN_UNIT, Unit, declared_unit, parse_unit

_TAKEN = r"(?:other |keyword )?(?:parameters|params|args|arguments)"
_GIVEN = r"returns?"
_NUMPY_SECTION = r"(?ims)^{}:?[ \t]*\n-{{3,}}[ \t]*\n(.*?)(?=^\S[^\n]*\n-{{3,}}|\Z)"
_GOOGLE_SECTION = r"(?im)^{}:[ \t]*\n((?:[ \t]+[^\n]*\n?|\n)*)"
_ITEM = re.compile(r"(?m)^(\S[^\n]*)\n?((?:[ \t]+[^\n]*\n?|\n)*)")
_NAMES = r"\*{0,2}\w+(?:\s*,\s*(?:or )?\w+)*"
_FIELD = re.compile(r"(?m)^:(param|arg|type|returns?|rtype)\b([^:\n]*):([^\n]*\n?(?:[ \t]+[^\n]*\n?)*)")
_TYPES = re.compile(
    r"(?i)(?:\w+\.)*(?:float\d*|int|bool|str|numeric|scalar|number|complex|tuple|list|\w*array\w*)"
)
#: A compiled function's docstring starts with its signatures.
_SIGNATURES = re.compile(r"\A(?:\s*\w+\(.*\)(?: -> .*)?\n)+")
_INLINE_MATH = re.compile(r":math:`([^`]*)`|\$([^$]+)\$")
_BRACKETED = re.compile(r"\[([^\[\]]*)\](?!_)")
_PURE = ("", "-", "–", "dimensionless", "unitless", "none")


@dataclass(frozen=True)
class Described:
    """A parameter or a result. A result may have no name, and `signs` is the LaTeX that the text gives for it."""

    name: str
    meaning: str = ""
    unit: Unit = UNKNOWN_UNIT
    is_whole: bool = False
    signs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Description:
    """What a docstring says of its function: a summary, the parameters and the results."""

    summary: str
    parameters: dict[str, Described]
    results: tuple[Described, ...]
    docstring: str

    def with_entries(self, keys: Sequence[str]) -> "Description":
        """For a function that gives a dict. Its results are the entries of these keys."""
        return replace(self, results=tuple(_entry(self.docstring, key) for key in keys))


def description_of(docstring: str) -> Description:
    parameters = {
        each.name: each for each in (*_section(docstring, _TAKEN), *_fields(docstring, is_result=False))
    }
    results = (*_section(docstring, _GIVEN), *_fields(docstring, is_result=True))
    paragraph = re.split(r"\n\s*\n|\.\. math|\$\$", _SIGNATURES.sub("", docstring).strip())[0]
    return Description(_plain_sentence(paragraph), parameters, results, docstring)


def _section(docstring: str, heading: str) -> Iterator[Described]:
    for body in re.findall(_NUMPY_SECTION.format(heading), docstring):
        for head, text in _ITEM.findall(body):
            found = re.fullmatch(rf"({_NAMES})\s*(?::\s*(.*))?", head.strip())
            names, kind = (found[1], found[2] or "") if found else ("", head)
            if heading == _GIVEN and not kind and _TYPES.fullmatch(names):
                names, kind = "", names
            several = [names] if heading == _GIVEN and " or " in names else re.split(r"\s*,\s*", names)
            yield from (_described(name, kind, text.strip() or kind) for name in several)
    for body in re.findall(_GOOGLE_SECTION.format(heading), docstring):
        for head, text in _ITEM.findall(textwrap.dedent(body)):
            found = re.match(r"(\w+)\s*(?:\((.*?)\))?\s*:(?!math:)(.*)", head)
            name, kind, start = (found[1], found[2] or "", found[3]) if found else ("", "", head)
            if heading == _GIVEN and _TYPES.fullmatch(name):
                name, kind = "", name
            yield _described(name, kind, f"{start} {text}")


def _fields(docstring: str, is_result: bool) -> Iterator[Described]:
    fields = _FIELD.findall(docstring)
    kinds = {words.strip(): text for field, words, text in fields if field == "type"}
    for field, words, text in fields:
        *kind, name = words.split() or [""]
        if field.startswith("return") if is_result else field in ("param", "arg"):
            yield _described(name, " ".join(kind) or kinds.get(name, ""), text)


def _entry(docstring: str, key: str) -> Described:
    """A dict's entry, as the last line that starts with its key describes it. A key may hold a unit: 'depth [m]'."""
    lines = re.findall(rf"""(?m)^[ \t]*(?:[-*+] +)?[`'"]*{re.escape(key)}[`'"]* *(?::| -+ )(.*)""", docstring)
    name = re.sub(r"\W+", "_", _BRACKETED.sub("", key)).strip("_")
    described = _described(name, "", lines[-1] if lines else "")
    return replace(described, unit=_bracketed_unit(key) or described.unit)


def _described(name: str, kind: str, text: str) -> Described:
    text = _with_dollars(" ".join(text.split()))
    unit = _bracketed_unit(text) or _bracketed_unit(kind, in_type=True)
    # Only math at the start, or set off by commas or brackets, is the sign of this quantity itself.
    signs = tuple(
        re.findall(
            r"(?:^|[(,] ?)\$([^$=<>]+)\$(?=$|[),.;:]| [\[(]| is)|\w \$([^$=<>]+)\$(?=[,.]?$|,? [\[(])",
            _BRACKETED.sub("[]", text),
        )
    )
    sentence = _first_sentence(_BRACKETED.sub("", text) if unit else text)
    if not unit:
        sentence, stated = split_off_unit(sentence, name)
        unit = declared_unit(stated or "?")
    is_whole = bool(re.search(r"\b(int|integer|bool)\b", kind)) and "float" not in kind
    return Described(
        name, _plain_sentence(sentence), unit, is_whole, tuple(first or second for first, second in signs)
    )


def _bracketed_unit(text: str, in_type: bool = False) -> Unit | None:
    """The last unit in square brackets. [C] and [F] count only beside words that tell which is meant."""
    for typed in reversed(_BRACKETED.findall(text)):
        plain = plain_text(typed) if "$" in typed else typed.strip()
        if plain.lower() in _PURE and not in_type:
            return parse_unit("1")
        if plain in ("C", "F") and "temperature" in text.lower():
            return parse_unit(f"deg{plain}")
        if plain in ("C", "F") and not re.search("(?i)charge|capacit", text):
            continue
        try:
            if not plain[:1].isdigit() or plain == "1" or plain.startswith("1/"):
                return parse_unit(plain)
        except SheetError:
            continue
    return None


def _with_dollars(text: str) -> str:
    """With $x$ in place of :math:`x`."""
    return _INLINE_MATH.sub(lambda found: f"${found[1] or found[2]}$", text)


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[\w)\]$]{2})\.(?: |$)", " ".join(text.split()))[0].strip(" ,.;:")


def _plain_sentence(text: str) -> str:
    """The first sentence, without markup, and with its math as plain text."""
    sentence = re.sub(r"(?<=\])_|\s*\(\$[^$]*\$\)", "", _with_dollars(_first_sentence(text)))
    sentence = re.sub(r"\$[^$]*\$", lambda math: plain_text(math[0]), sentence)
    return re.sub(r":\w+:|`", "", sentence).strip(" ,.;:")
