"""Which of Pint's units a typed name means.

Pint puts every prefix before every name, and an s after it, so that `amps` is attometres per second and `ftlb` a
femto troy pound. Here a reading counts only if people use it, and a name with two meanings is refused.
"""

import re
from typing import Any

from formulasheet.errors import SheetError, suggest

#: A prefix, or "", and a unit, both by Pint's names.
Reading = tuple[str, str]

#: Units that Pint lacks, in its own notation.
DEFINITIONS = (
    "million_Btu = 1e6 * Btu",
    "million_cubic_feet = 1e6 * cubic_foot",
    "cubic_foot_per_minute = cubic_foot / minute",
    "cubic_foot_per_second = cubic_foot / second",
    "gallon_per_minute = gallon / minute",
    "liter_per_minute = liter / minute",
    "foot_per_minute = foot / minute",
    "degree_per_second = degree / second",
    "pound_force_per_square_foot = force_pound / square_foot",
    "square_meter = meter ** 2",
    "part_per_billion = 1e-9",
)


def _names(text: str) -> list[str]:
    return text.split()


def _by_name(table: dict[str, str]) -> dict[str, str]:
    return {name: entry for names, entry in table.items() for name in names.split()}


_EXACT = _by_name(
    {
        "°": "degree",
        "%": "percent",
        "‰": "permille",
        "g0 gn": "standard_gravity",
        "PS CV ch": "metric_horsepower",
        "AU": "astronomical_unit",
        "oC": "degC",
        "oF": "degF",
        "v": "volt",
        "w": "watt",
        "kp": "force_kilogram",
    }
)
#: These are read in other capitals too, unless that makes another unit, as Gm is.
_ALIASES = _by_name(
    {
        "rev revs rotation rotations": "turn",
        "centigrade deg_c": "degC",
        "deg_f": "degF",
        "gm gms gramme grammes": "gram",
        "kilo kilos kgs kilogramme kilogrammes": "kilogram",
        "kms": "kilometer",
        "ltr ltrs": "liter",
        "ccm": "cubic_centimeter",
        "sqm": "square_meter",
        "sqft": "square_foot",
        "cuft": "cubic_foot",
        "lbm lb_m": "pound",
        "lb_f lbsf": "force_pound",
        "kg_f": "force_kilogram",
        "ftlb ftlbs ftlbf lbft lbfft": "foot_pound",
        "kmh kmph": "kilometer_per_hour",
        "kts": "knot",
        "bhp": "horsepower",
        "henries": "henry",
        "kilohm kilohms": "kiloohm",
        "megohm megohms": "megaohm",
        "vdc": "volt",
        "whr": "watt_hour",
        "kwhr": "kilowatt_hour",
        "ahr": "ampere_hour",
        "psia": "psi",
        "bara": "bar",
        "ppmv": "ppm",
        "ppb": "part_per_billion",
        "mmbtu": "million_Btu",
        "mmcf": "million_cubic_feet",
        "cfm": "cubic_foot_per_minute",
        "cfs": "cubic_foot_per_second",
        "gpm": "gallon_per_minute",
        "lpm": "liter_per_minute",
        "fpm": "foot_per_minute",
        "dps": "degree_per_second",
        "psf": "pound_force_per_square_foot",
    }
)

#: For each name with two meanings, the remedy that names them.
_AMBIGUOUS = _by_name(
    {
        "k": "It is a prefix, as in '4.7 kohm' or '4.7 kΩ'; the kelvin is 'K'",
        "G Gs gs": "Write 'g_n' for standard gravity; for gauss, use 'mT' (1 G is 0.1 mT)",
        "mt MT mton mtons mtonne mtonnes": (
            "Write 't' for the metric ton, 'Mt' for a million of them, 'mT' for the millitesla, or 'm'"
        ),
        "Cal Cals Calorie Calories": "Write 'kcal' for the Calorie of food, or 'cal' for 4.184 J",
        "Grad Grads": "Write 'deg' for a 360th of a turn, 'gon' for a 400th, or 'gigaradian'",
        "MF Mf mf": "Write 'µF' for what old capacitors call MF, or 'mF'",
        "MG": "Write 'mg' for the milligram",
        "MH": "Write 'mH' for the millihenry",
        "PF": "Write 'pF' for the picofarad",
        "PA": "Write 'Pa' for the pascal, or 'pA' for the picoampere",
        "EV": "Write 'eV' for the electronvolt",
        "Msec Msecs": "Write 'ms' for the millisecond",
        "NM": "Write 'N m' for a torque, 'nm' for the nanometre, or 'nmi' for the nautical mile",
        "dpi": "Write '1/in' for dots per inch, or 'dry_pint'",
        "hs": "Write 'h' for hours",
        "qm": "Write 'm^2' for the square metre",
    }
)
#: The same, for kinds of name in any capitals.
_AMBIGUOUS_KINDS = {
    r"mils?": "Write 'thou' for a thousandth of an inch, or 'mrad' for the angle",
    r"m(btu|s?cf|bbl|lb|therm)s?|(?-i:M)(gal|gallon)s?": (
        "Its M is a thousand in some trades, and a million in SI. "
        "Put the factor into the number, or write 'kBtu' for a thousand Btu and 'MMBtu' for a million"
    ),
    r"k?(bbl|barrel)s?": "Write 'oil_barrel' for 42 US gallons, or give the volume in 'L'",
    r"(psi|m?bar|[km]?pa)g": (
        "A gauge pressure leaves out the atmosphere. Add that where the formula needs an absolute pressure, "
        "and write the unit without its g"
    ),
    r"ppt": "Write '‰' for parts per thousand, or put the 1e-12 of parts per trillion into the number",
}

#: These take any prefix.
_METRIC = _names(
    """meter second ampere candela gram mole kelvin radian steradian hertz newton pascal joule watt coulomb volt farad
    ohm siemens weber tesla henry lumen lux becquerel gray sievert katal liter electron_volt watt_hour ampere_hour
    volt_ampere ampere_turn bar barye calorie international_calorie dalton parsec light_year galileo poise stokes molar
    curie rem rads roentgen torr bit byte baud erg dyne barn force_gram meter_Hg meter_H2O tex strain darcy arcsecond
    tonne_of_oil_equivalent enzyme_unit hartree rydberg nit gauss oersted maxwell decibel"""
)
#: Any other takes only these, unless it is spelt out.
_USUAL_PREFIXES = _by_name(
    {
        "year metric_ton ton ton_TNT": "kilo mega giga",
        "british_thermal_unit": "kilo giga tera",
        "force_pound pound_force_per_square_inch": "micro milli kilo mega",
        "hectare acre count counts_per_second": "kilo mega",
        "foot yard mile pound gallon horsepower circular_mil foot_pound": "kilo",
        "revolutions_per_minute force_metric_ton astronomical_unit": "kilo",
        "degree grade turn standard_gravity standard_atmosphere": "nano micro milli centi kilo mega",
        "angstrom unified_atomic_mass_unit arcminute": "micro milli",
        "inch": "nano micro",
    }
)
_WORD = 5  # A name of so many letters is a word, and no abbreviation.

#: Symbols that are read in other capitals too, as KW is, unless two of them differ only in that.
_SYMBOLS = _names("""
    mm cm km nm µm um mg kg ms ns ps min mins hr hrs sec secs msec usec yr yrs day days Hz mHz kHz MHz GHz THz
    kN mN MN Pa pA hPa kPa mPa MPa GPa bar bars mbar atm psi ksi torr mtorr mmHg inHg kJ mJ MJ GJ eV keV meV MeV GeV
    cal kcal Btu kBtu Wh kWh mWh MWh GWh mW kW MW GW hp mV kV MV uV mA kA MA uA Ah mAh VA kVA MVA ohm ohms kohm kohms
    mohm Mohm kΩ uF μF nF pF mF mH uH μH nH mT Wb mSv uSv Gy mol mmol kmol mL ML kL cc gal Gal mGal cP cSt rad mrad deg
    degs degC degF rpm rps mph kph ft yd lb lbs lbf kgf oz ozf kip kips ton tons ppm lux foot feet inch mile hour year
    week yard gram watt volt amp amps mole dyne knot turn
""")
_COMMON = (
    "m mm cm km s ms min hour kg g N J W Pa kPa bar K degC degF A V ohm F H T Hz rad deg rpm mol L "
    "meter second gram kilogram newton joule watt pascal kelvin ampere volt hertz radian degree liter inch"
)
# After any other short symbol, a final "s" could be a second as well as a plural.
_PLURALS = {"lbs", "hrs", "yrs", "yds", "ozs"}
_FACTOR = "k?g|[mck]?m|[mk]?N|[mk]?Pa|[mk]?[WJVA]|mol|lbf?|ozf?|ft|in|K|s|h"


def in_other_capitals(written: str) -> list[str]:
    """The usual symbols that differ from this one only in their capitals."""
    symbols = (*_SYMBOLS, *"AVWJNKFHTCLmsgh", "Nm", "Sv", "us")
    return [symbol for symbol in symbols if symbol.lower() == written.lower() and symbol != written]


def as_product(written: str) -> str | None:
    """'kgK' as 'kg K'; None unless it is two usual symbols that are run together."""
    found = re.fullmatch(f"({_FACTOR})({_FACTOR})", written)
    return f"{found[1]} {found[2]}" if found and found[1] != found[2] else None


def reading_of(written: str, registry: Any) -> Reading:
    """The prefix and the unit that a name stands for."""
    _refuse_ambiguous(written)
    name = _EXACT.get(written) or _ALIASES.get(written, written)
    if found := _usual_reading(name, registry):
        return found
    if written.lower() in _ALIASES:
        return reading_of(written.lower(), registry)
    if found := _word_reading(written, registry):
        return found
    symbols = in_other_capitals(written)
    if len(symbols) == 1 and len(written) > 1:
        return reading_of(symbols[0], registry)
    if len(symbols) > 1:
        choices = " or ".join(f"'{symbol}'" for symbol in symbols)
        raise SheetError(f"the unit '{written}' is ambiguous", f"Capitals matter: write {choices}")
    spaced = f"Put a space between units that multiply, as in '{as_product(written) or 'N m'}'"
    remedy = spaced if as_product(written) else suggest(written, _COMMON.split(), spaced)
    raise SheetError(f"unknown unit '{written}'", remedy)


def literal_reading(written: str, registry: Any) -> Reading | None:
    """Pint's first reading of a name that `reading_of` refuses. Stored records declare such names, as `bbl`."""
    readings = registry.parse_unit_name(written)
    if not readings or written in ("k", "mil", "G"):
        return None
    prefix, base, _ = readings[0]
    return None if _looks_plural(written, prefix, base, registry) else (prefix, base)


def _looks_plural(name: str, prefix: str, base: str, registry: Any) -> bool:
    is_short = name.endswith("s") and len(name) <= 3 and name not in _PLURALS
    return is_short and (prefix, base, "") in registry.parse_unit_name(name[:-1])


def _refuse_ambiguous(written: str) -> None:
    kinds = (
        remedy for kind, remedy in _AMBIGUOUS_KINDS.items() if re.fullmatch(kind, written, re.IGNORECASE)
    )
    if remedy := _AMBIGUOUS.get(written) or next(kinds, None):
        raise SheetError(f"the unit '{written}' is ambiguous", remedy)


def _usual_reading(name: str, registry: Any) -> Reading | None:
    """The first of Pint's readings whose prefix goes with its unit."""
    for prefix, base, _ in registry.parse_unit_name(name):
        if prefix and not _takes_prefix(name, prefix, base, registry):
            continue
        if _looks_plural(name, prefix, base, registry):
            remedy = f"Write '{name[:-1]}', or '{name[:-1]} s' for a product"
            raise SheetError(f"the unit '{name}' is ambiguous", remedy)
        return prefix, base
    return None


def _takes_prefix(name: str, prefix: str, base: str, registry: Any) -> bool:
    if base in _METRIC or prefix in _names(_USUAL_PREFIXES.get(base, "")) or name.startswith(prefix):
        return True
    unit = registry._units[base]
    if getattr(unit.converter, "offset", 0):
        return True  # It is refused later, in words of its own.
    words = (word for word in (base, *unit.aliases) if len(word) >= _WORD)
    return any(name.removesuffix("s").endswith(word.removesuffix("s")) for word in words)


def _word_reading(name: str, registry: Any) -> Reading | None:
    """A name that is spelt out, in any capitals: 'Newtons', 'KILOWATT', 'kVolt'."""
    lower = name.lower()
    if len(name) >= _WORD:
        for prefix, base, _ in registry.parse_unit_name(lower):
            if lower.startswith(prefix):
                return prefix, base
    # In 'MOHM' the M could be either prefix. In 'mOhm' it is what it says.
    if len(name) > 3 and (name[0] == "K" or (name[1:].istitle() and name[0] in "pnuμmkMG")):
        return _usual_reading(name[0].replace("K", "k") + lower[1:], registry)
    return None
