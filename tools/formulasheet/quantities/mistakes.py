"""What someone may have meant by a unit that is valid, and is not the one that they wanted."""

import re
from collections.abc import Collection, Iterator

from formulasheet.quantities.phrases import in_signs
from formulasheet.quantities.spellings import as_product, in_other_capitals
from formulasheet.quantities.vocabulary import look_up

#: By Pint's name for what was typed: the unit that may have been wanted, and what that is for.
_MISTAKEN = {
    "gram": (("g_n", "standard gravity"), ("gf", "a force")),
    "kilogram": (("kgf", "a force"),),
    "metric_ton": (("tf", "a force"),),
    "ton": (("ton_force", "a force"), ("refrigeration_ton", "cooling")),
    "pound": (("lbf", "a force"),),
    "ounce": (("ozf", "a force"), ("floz", "a volume")),
    "force_pound": (("lb", "a mass"),),
    "coulomb": (("degC", "Celsius"),),
    "farad": (("degF", "Fahrenheit"),),
    "molar_gas_constant": (("degR", "Rankine"), ("ohm", "a resistance")),
    "degree": (("degC", "Celsius"),),
    "gallon": (("Gal", "the acceleration"),),
    "galileo": (("gal", "the gallon"),),
    "millisecond": (("m s", "a metre times a second"), ("m/s", "a speed")),
    "meter": (("min", "minutes"),),
    "minute": (("arcmin", "an angle"),),
    "second": (("arcsec", "an angle"),),
    "rads": (("rad", "radians"),),
    "milligram": (("mg_n", "a thousandth of standard gravity"),),
    "millibarn": (("mbar", "a pressure"),),
    "knot": (("kilotonne", "a mass"),),
    "pint": (("point", "the printer's point"),),
    "counts_per_second": (("cP", "the centipoise"),),
    "megapoise": (("MPa", "a pressure or a stress"),),
    "kilobarn": (("kbit", "data"),),
    "megabarn": (("Mbit", "data"),),
    "gilbert": (("Gbit", "data"),),
}
#: Units whose symbol is also a prefix, or is typed for one, as in a resistor of '4.7K'.
_PREFIXES = {"K": "k", "M": "M", "m": "m", "u": "µ", "μ": "µ"}
_PREFIXED = ("Ω", "F", "H", "Hz", "Pa", "V", "A", "W")

#: Names that are read in their standard meaning, and that many people use in another.
_REGIONAL = {
    r"[km]?tons?": "the US short ton of 907 kg. For 1000 kg write 'tonne', and for 1016 kg 'long_ton'",
    r"(?-i:k?gals?|GALS?)|gallons?|gpm": "the US gallon of 3.785 L. For 4.546 L write 'imperial_gallon'",
    r"pints?|pt|quarts?|qt|floz|cwt": "a US measure. For the British one write 'UK_pint', 'UK_cwt' and so on",
    r"gr": "the grain of 64.8 mg. For the gram write 'g'",
    r"grads?": "a 400th of a turn, the gon. For degrees write 'deg'",
}
#: These are more often a slip of the shift key than a million of their unit.
_RARELY_MEGA = {"Mm", "Ms", "Ml", "ML", "MA", "Mbar", "MBar"}


def other_meanings(name: str) -> Iterator[tuple[str, str]]:
    """Each unit that a name may have been typed for, with the sentence that suggests it."""
    named = look_up(name)
    meaning = "rad of radiation" if name == "rads" else (named.prefix + named.base).replace("_", " ")
    for other, purpose in _MISTAKEN.get(named.prefix + named.base, ()):
        yield other, f"Here '{name}' is the {meaning}; for {purpose}, write '{other}'"
    others = [*in_other_capitals(name), *filter(None, [as_product(name)])]
    if name in _PREFIXES:
        others += [_PREFIXES[name] + unit for unit in _PREFIXED]
    for other in others:
        yield other, f"Here '{name}' is the {meaning}; you may mean '{other}'"


def doubtful_names(text: str, own: Collection[str]) -> Iterator[str]:
    """A warning for each name in a typed quantity that converts, and may yet be meant otherwise.

    `own` holds the names in the unit that is wanted.
    """
    for name in re.findall(r"[^\W\d]+", in_signs(re.sub(r"(?<=\d)(?=[^\W\d])", " ", text))):
        if name in own:
            continue
        for names, meaning in _REGIONAL.items():
            if re.fullmatch(names, name, re.IGNORECASE):
                yield f"'{name}' is read as {meaning}"
        other = name[0].swapcase() + name[1:]
        is_stress = name == "mPa" and any(each in own for each in ("kPa", "GPa", "bar", "psi"))
        if name[0] in "mM" and name[1:] and (other in own or is_stress or name in _RARELY_MEGA):
            yield f"'{name}' is read as it is written, a factor 1e9 from '{other}': m is milli, and M is mega"
