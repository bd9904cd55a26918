"""The numbers and units of the package siunitx as plain LaTeX, as it sets them by default."""

import re

from formulasheet.errors import suggest
from formulasheet.markup.scanner import LatexFault, LatexScanner
from formulasheet.markup.signs import SIGNS, SPACES


def _table(pairs: str) -> dict[str, str]:
    return {f"\\{name}": sign for name, sign in (pair.split("=") for pair in pairs.split())}


_PREFIXES = _table(
    "yocto=y zepto=z atto=a femto=f pico=p nano=n micro=µ milli=m centi=c deci=d deca=da deka=da hecto=h "
    "kilo=k mega=M giga=G tera=T peta=P exa=E zetta=Z yotta=Y kibi=Ki mebi=Mi gibi=Gi"
)
_UNITS = _table(
    "ampere=A candela=cd kelvin=K kilogram=kg gram=g metre=m meter=m mole=mol second=s becquerel=Bq "
    "degreeCelsius=°C celsius=°C coulomb=C farad=F gray=Gy hertz=Hz henry=H joule=J katal=kat lumen=lm lux=lx "
    "newton=N ohm=Ω pascal=Pa radian=rad siemens=S sievert=Sv steradian=sr tesla=T volt=V watt=W weber=Wb "
    "astronomicalunit=au bel=B dalton=Da day=d decibel=dB degree=° electronvolt=eV hectare=ha hour=h litre=L "
    r"liter=L arcminute=′ minute=min arcsecond=″ neper=Np tonne=t percent=\% angstrom=Å bar=bar barn=b "
    "bit=bit byte=B knot=kn um=µm us=µs uA=µA uV=µV uF=µF ug=µg kohm=kΩ Mohm=MΩ mohm=mΩ"
)
_ABBREVIATED = (
    "m km cm mm nm pm kg g mg s ms ns ps mol mmol A mA kA Hz kHz MHz GHz THz N mN kN Pa kPa MPa GPa"
)
_ABBREVIATED += " V mV kV W mW kW MW GW J kJ eV meV keV MeV GeV TeV kWh F pF nF H mH K dB L mL C T mT"
_UNITS |= {f"\\{sign}": sign for sign in _ABBREVIATED.split()}
_POWERS_BEFORE = {r"\square": "2", r"\cubic": "3"}
_POWERS_AFTER = {r"\squared": "2", r"\cubed": "3"}
_DECIMAL = r"(?:\d+[.,]?\d*|[.,]\d+)"
_NUMBER = re.compile(
    rf"(?P<sign>(?:[<>]|\\(?:approx|sim|leq?|geq?))?(?:[-+]|\\pm)?)(?P<value>{_DECIMAL}(?:\([\d.]+\))?)?"
    rf"(?:(?:\+-|\\pm|±)(?P<u>{_DECIMAL}))?(?:[eEdD](?P<minus>-)?\+?0*(?P<power>\d+))?"
)


def expansion(command: str, scanner: LatexScanner) -> str:
    options = scanner.optional() or ""
    if not re.fullmatch(r"(\s*(per-mode\s*=[\w\s-]+|separate-uncertainty(\s*=\s*true)?)\s*,?)*", options):
        cause = f"the options [{options}] of {command} are not carried out"
        raise LatexFault(cause, "Write the number as it should be shown, without them", command)
    if command == r"\ang":
        parts = zip(scanner.argument(command).split(";"), "°′″", strict=False)
        return "{" + "".join(f"{_number(part)}\\text{{{sign}}}" for part, sign in parts if part.strip()) + "}"
    count = 2 if command.endswith("range") else 0 if command in (r"\si", r"\unit") else 1
    numbers = [scanner.argument(command) for _ in range(count)]
    unit = "" if command.startswith(r"\num") else _unit(scanner.argument(command))
    gap = "" if unit in ("", r"\mathrm{°}", r"\mathrm{′}", r"\mathrm{″}") else r"\,"
    amounts = [f"{_number(number, bool(unit))}{gap}{unit}" for number in numbers]
    return "{" + (r"\text{ to }".join(amounts) or unit) + "}"


def _number(typed: str, has_unit: bool = False) -> str:
    found = _NUMBER.fullmatch(re.sub(r"\s|\\,", "", typed))
    if not found or not (found["value"] or found["power"]):
        raise LatexFault(f"'{typed}' is no number for siunitx", "Write it like 1.5e-3 or 1.5 +- 0.1", typed)
    number = f"{found['sign']} {found['value'] or ''}"
    if found["u"]:
        number += rf" \pm {found['u']}"
        number = f"({number})" if has_unit or found["power"] else number
    if found["power"]:
        number += (r" \times" if found["value"] else "") + f" 10^{{{found['minus'] or ''}{found['power']}}}"
    return number.replace(",", ".")


def _unit(typed: str) -> str:
    """Units by name, as \\kilo\\metre\\per\\hour, or as they are printed, as kg.m/s^2."""
    if re.search(r"[^\s.~]", re.sub(r"\\(tothe|raiseto|of)\s*\{[^{}]*\}|\\[A-Za-z]+", "", typed)):
        return _literal(typed)
    scanner = LatexScanner(typed)
    factors: list[list[str]] = []  # Each has its sign, its '-' if it divides, and its power.
    prefix = minus = power = ""
    while name := scanner.take():
        if name in _PREFIXES:
            prefix += _PREFIXES[name]
        elif name == r"\per":
            minus = "-"
        elif name in _POWERS_BEFORE or name == r"\raiseto":
            power = _POWERS_BEFORE.get(name) or scanner.argument(name)
        elif factors and (name in _POWERS_AFTER or name == r"\tothe"):
            factors[-1][2] = _POWERS_AFTER.get(name) or scanner.argument(name)
        elif factors and name == r"\of":
            factors[-1][0] += f"_{{{scanner.argument(name)}}}"
        elif name not in ".~":
            factors.append([prefix + _sign_of(name), minus, power])
            prefix = minus = power = ""
    if prefix or minus or power:
        factors.append([prefix, minus, power])
        if minus or power:
            raise LatexFault(f"'{typed}' lacks its last unit", "Add it", typed)
    return r"\,".join(_factor(*factor) for factor in factors)


def _factor(sign: str, minus: str, power: str) -> str:
    exponent = f"{minus}{power or '1'}".replace("--", "")
    return rf"\mathrm{{{sign}}}" + ("" if exponent == "1" else f"^{{{exponent}}}")


def _literal(typed: str) -> str:
    def written(found: re.Match[str]) -> str:
        name = found[0]
        if name in _POWERS_AFTER:
            return f"^{_POWERS_AFTER[name]} "
        if name in ".~":
            return r"\,"
        return "/" if name == r"\per" else _PREFIXES.get(name) or _sign_of(name)

    return r"\mathrm{" + re.sub(r"\\[A-Za-z]+|~|(?<!\d)\.|\.(?!\d)", written, typed) + "}"


def _sign_of(name: str) -> str:
    if name in _UNITS:
        return _UNITS[name]
    is_plain_latex = name in SIGNS or name in SPACES or name.startswith((r"\text", r"\math"))
    if is_plain_latex and name not in _POWERS_BEFORE:
        return f"{name} "
    remedy = suggest(name, _UNITS, "Write the unit as it is printed, such as kg.m/s^2")
    raise LatexFault(f"{name} is no unit that is known here", remedy, name)
