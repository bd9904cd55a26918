"""Units in words, turned into the signs of the unit grammar: 'metres per second squared' is 'metres/(second^2)'."""

import re

_NAME = r"(?:°?[^\W\d]+|°)"
_GAP = r"[\s-]+"
_SCALES = "celsius|celcius|centigrade|centígrados|fahrenheit|kelvins?|rankine|[cfkr]"
_TEMPERATURE = re.compile(
    rf"(?:°|\b(?:deg(?:ree)?s?\.?|degrés?|grad(?:os?|i)?|graus?))[\s-]*(?P<scale>{_SCALES})(?![^\W\d])",
    re.IGNORECASE,
)
_PER = re.compile(r"[\s-]*\bper\b[\s-]*((?:\^\([^()]*\)|(?![\s-]*\bper\b)[^()])*)", re.IGNORECASE)
_PREFIXES = "pico|nano|micro|milli|centi|hecto|kilo|mega|giga"
_LENGTHS = {"mm": "mm|millimet(?:er|re)s?", "cm": "cm|centimet(?:er|re)s?", "in": "in|inch|inches"}

#: Names of several words. They are replaced in this order, in any capitals, with a space or a hyphen between words.
_NAMES = {
    rf"({_PREFIXES}) (?!per\b|force\b)([a-z]{{3,}})": r"\1\2",
    r"k (ohms?|Ω)": "kohm",
    r"per cent": "%",
    r"per mille": "‰",
    r"parts? per million": "ppm",
    r"parts? per billion": "ppb",
    r"(?:pounds?|lbs?) force": "lbf",
    r"(?:ounces?|oz) force": "ozf",
    r"(?:kilograms?|kilos?|kg) force": "kgf",
    r"grams? force": "gf",
    r"(?:pounds?|lbs?) mass": "lb",
    r"(?:pounds?|lbs?) per (?:square|sq) (?:inch|in)": "psi",
    r"(?:r|tr|(?-i:U))\s*/\s*min": "rpm",
    r"amp(?:ere)? turns?": "ampere_turn",
    r"metric ton(?:ne)?s?": "tonne",
    r"(short|long) tons?": lambda found: f"{found[1].lower()}_ton",
    r"US gal(?:lon)?s?": "US_liquid_gallon",
    r"(?:UK|imp|imperial) gal(?:lon)?s?": "imperial_gallon",
    r"(?:fluid|fl) (?:ounces?|oz)": "floz",
    r"troy (?:ounces?|oz)": "troy_ounce",
    r"nautical miles?": "nmi",
    r"light years?": "light_year",
    r"astronomical units?": "au",
    r"([a-z]*electron) (volts?)": r"\1\2",
    r"horse power": "horsepower",
    r"metric (?:horsepower|hp)": "metric_horsepower",
    r"arc min(?:ute)?s?|minutes? of arc": "arcmin",
    r"arc sec(?:ond)?s?|seconds? of arc": "arcsec",
    **{rf"(?:{words}) (?:(?-i:Hg)|(?:of )?mercury)": f"{sign}Hg" for sign, words in _LENGTHS.items()},
    **{rf"(?:{words}) (?:H2O|(?:of )?water)": f"{sign}H2O" for sign, words in _LENGTHS.items()},
}
_POWERS = {
    rf"(?:square|sq) ({_NAME})": r"\1^2",
    rf"(?:cubic|cu) ({_NAME})": r"\1^3",
    rf"(?:inverse|reciprocal) ({_NAME})(?:\^(\d))?": lambda found: f"{found[1]}^-{found[2] or 1}",
    rf"({_NAME}) squared": r"\1^2",
    rf"({_NAME}) cubed": r"\1^3",
    rf"(?:√\s*|sqrt\s*|root )(?:({_NAME})|\(({_NAME})\))": r"\1\2^(1/2)",
}


def in_signs(text: str) -> str:
    """The unit with signs for its words. One that has no such words is left as it is."""
    text = re.sub(r"(?<=[^\W\d])\.(?=[\s/)-]|$)", "", text)  # The full stops of 'sq. ft.'
    text = _TEMPERATURE.sub(_temperature, text)
    if not re.search(r"[\s√(/-]", text):
        return text
    for words, signs in (_NAMES | _POWERS).items():
        pattern = rf"(?<!\w)(?:{words.replace(' ', _GAP)})(?![^\W\d])"
        text = re.sub(pattern, signs, text, flags=re.IGNORECASE)  # type: ignore[call-overload]
    # All that follows 'per' divides, as in 'joules per kilogram kelvin'.
    return _PER.sub(lambda found: f"/({found[1]})" if found[1] else "/", text)


def _temperature(found: re.Match[str]) -> str:
    if re.fullmatch(r"deg(ree)?[CFKR]", found[0]):
        return found[0]
    return "°" + found["scale"][0].upper()
