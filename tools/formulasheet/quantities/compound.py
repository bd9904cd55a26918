"""A quantity in several units, each a part of the one before: 12°15′30″, '5 ft 11 in', '1 h 30 min', 1:30:00."""

import re
from fractions import Fraction
from itertools import pairwise

from formulasheet.errors import SheetError
from formulasheet.quantities.unit import Unit, parse_unit

_MARKS = str.maketrans(
    {**dict.fromkeys("′’‘´`ʹʼ", "'"), **dict.fromkeys("″”“ʺ", '"'), **dict.fromkeys("º˚", "°")}
)
_PART = re.compile(r"""(\d+(?:[.,]\d+)?)\s*([°'"]|[^\W\d]+|$)\.?(?:\s*-(?=[\s\d.,]+['"]))?\s*""")
_CLOCK = re.compile(r"(\d+):(\d\d):(\d\d(?:[.,]\d+)?)")
#: After degrees, minutes and seconds are those of arc.
_OF_ARC = {
    **dict.fromkeys(("'", "m", "min", "mins", "minute", "minutes"), "arcmin"),
    **dict.fromkeys(('"', "s", "sec", "secs", "second", "seconds"), "arcsec"),
}
_EXAMPLES = "Write it like 12°15′30″, '5 ft 11 in' or '1 h 30 min', or as one number with its unit"


def _plain_marks(text: str) -> str:
    """With ASCII marks for minutes and seconds, whatever a keyboard or a word processor made of them."""
    return text.translate(_MARKS).replace("''", '"')


def read_compound(text: str) -> tuple[Fraction, Unit] | None:
    """The sum, in the first of its units; None if the text is not of that form. A sign is for the whole."""
    body = _plain_marks(text).strip()
    sign = -1 if body.startswith("-") else 1
    body = re.sub(r"^[-+]\s*", "", body)
    if clock := _CLOCK.fullmatch(body):
        body = "{} h {} min {} s".format(*clock.groups())
    parts = _parts(body)
    units = _units(parts) if len(parts) > 1 else None
    if units is None:
        _refuse_marks(text.strip(), body)
        return None
    numbers = [Fraction(digits.replace(",", ".")) for digits, _ in parts]
    total, size = numbers[0], Fraction(1)
    for (above, larger), (number, unit) in pairwise(zip(numbers, units, strict=True)):
        count = round(larger.scale / unit.scale)
        is_part = count > 1 and abs(larger.scale / unit.scale / count - 1) < 1e-12
        if not is_part or number >= count or above.denominator > 1:
            cause = f"in '{text.strip()}', {float(number):g} {unit} is no part of the number before it"
            raise SheetError(cause, _EXAMPLES)
        size /= count
        total += number * size
    return sign * total, units[0]


def with_arc_named(text: str) -> str:
    """An uncertainty of 2′ or 1′30″ in words, for where it is known to be an angle."""
    return _plain_marks(text).replace("'", " arcmin ").replace('"', " arcsec ")


def _parts(body: str) -> list[tuple[str, str]]:
    """Each number with the name after it; none, unless the text is nothing else."""
    found = list(_PART.finditer(body))
    if "".join(part[0] for part in found) != body or "°." in body:
        return []
    if re.match(r"0+\s*°\s*-", body):  # This dash may be the sign that 0° cannot show.
        return []
    for part in found[:-1]:
        # The 2 of '3 ft2 in' is a power, and so is the -1 of '5 h-1 s'. A dash joins parts only after a mark.
        if part[2][-1:].isalpha() and ("-" in part[0] or (" " in body and not part[0].endswith(" "))):
            return []
    # The comma of '1,500 ft 3 in' may mark thousands.
    return [] if found and "," in found[0][1] else [(part[1], part[2]) for part in found]


def _units(parts: list[tuple[str, str]]) -> list[Unit] | None:
    """None unless they are all units of one kind."""
    first, *names = (name for _, name in parts)
    try:
        units = [parse_unit(first)]
        for name in names:
            if units[0].is_degree:
                # The last mark may be left out. But 12°5 is also how some write 12.5°.
                if not name and re.match(r"\d\d", parts[-1][0]):
                    name = "'" if len(parts) == 2 else '"'
                name = _OF_ARC.get(name.lower(), name)
            units.append(parse_unit("in" if name == '"' and units[0].bases == {"foot"} else name))
    except SheetError:
        return None
    kinds = {(unit.dimension, unit.angle, unit.offset) for unit in units}
    return units if kinds == {(units[0].dimension, units[0].angle, 0)} else None


def _refuse_marks(text: str, body: str) -> None:
    if re.match(r"\d+:\d", body):
        remedy = "Write a time as 1:30:00 or '1 min 30 s', an angle as 12°15′, and a ratio as one number"
        raise SheetError(f"'{text}' is ambiguous: what does the colon separate?", remedy)
    if re.match(r"""[\d.,]+\s*°[\s\d.,'"]*(?<=[\d'"\s])[NSEW]$""", body):
        remedy = (
            "Leave the letter out, and write south or west with a minus sign if the formula counts them so"
        )
        raise SheetError(f"'{text}' has a compass direction", remedy)
    if re.match(r"[\d.,]+\s*°\s*[-.,]?\d", body):
        raise SheetError(f"cannot read '{text}' as degrees and minutes", _EXAMPLES)
    if re.match(r"""[\d.,]+\s*(?:"|'(?!\d{3}))""", body):
        remedy = "Name the unit: 'ft' and 'in', 'arcmin' and 'arcsec', or 'min' and 's'"
        raise SheetError(f"{text} is ambiguous: its marks stand for lengths, angles and times", remedy)
