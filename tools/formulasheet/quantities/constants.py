"""The physical constants of `scipy.constants`, which a symbol names as `value = "codata:G"`."""

from typing import NamedTuple

from formulasheet.errors import SheetError, about, suggest
from formulasheet.quantities.unit import Unit, parse_unit, require_convertible

PREFIX = "codata:"

#: SciPy's short names, by CODATA's. Only its table of those has units and uncertainties.
SHORT_NAMES = {
    "speed of light in vacuum": ("c", "speed_of_light"),
    "vacuum mag. permeability": ("mu_0",),
    "vacuum electric permittivity": ("epsilon_0",),
    "Planck constant": ("h", "Planck"),
    "reduced Planck constant": ("hbar",),
    "Newtonian constant of gravitation": ("G", "gravitational_constant"),
    "standard acceleration of gravity": ("g",),
    "elementary charge": ("e", "elementary_charge"),
    "molar gas constant": ("R", "gas_constant"),
    "fine-structure constant": ("alpha", "fine_structure"),
    "Avogadro constant": ("N_A", "Avogadro"),
    "Boltzmann constant": ("k", "Boltzmann"),
    "Stefan-Boltzmann constant": ("sigma", "Stefan_Boltzmann"),
    "Wien wavelength displacement law constant": ("Wien",),
    "Rydberg constant": ("Rydberg",),
    "electron mass": ("m_e", "electron_mass"),
    "proton mass": ("m_p", "proton_mass"),
    "neutron mass": ("m_n", "neutron_mass"),
    "atomic mass constant": ("m_u", "u", "atomic_mass"),
    "electron volt": ("eV", "electron_volt"),
    "standard atmosphere": ("atm", "atmosphere"),
}
#: CODATA's signs for units that mean something else to a reader of records, or nothing.
_UNITS = {"u": "dalton", "E_h": "hartree", "J Hz^-1": "J s", "eV Hz^-1": "eV s", "": "1"}
_UNITS["s^-1 T^-1"] = "rad/(s T)"  # A gyromagnetic ratio is 2π times its value in Hz/T.


class NamedConstant(NamedTuple):
    """CODATA's name for it, and its value and standard uncertainty in SI."""

    name: str
    value: float
    u: float


#: For each text that has been looked up: CODATA's name, value, unit and uncertainty. `running.known_units` keeps it.
KNOWN: dict[str, tuple[str, float, str, float]] = {}


def _looked_up(wanted: str) -> tuple[str, float, str, float]:
    from scipy import constants

    short = {each: name for name, names in SHORT_NAMES.items() for each in names}
    current = constants.find()
    name = short.get(wanted) or next((each for each in current if each.lower() == wanted.lower()), None)
    if name is None:
        otherwise = "Use a name of scipy.constants, such as G, or of its table, such as Bohr radius"
        raise SheetError(f"CODATA has no constant '{wanted}'", suggest(wanted, [*short, *current], otherwise))
    value, unit, u = constants.physical_constants[name]
    return name, value, unit, u


def named_constant(wanted: str, unit: Unit) -> NamedConstant:
    """The constant that a text such as 'G' or 'Bohr radius' names. It must convert to `unit`."""
    if wanted not in KNOWN:
        KNOWN[wanted] = _looked_up(wanted)
    name, value, own, u = KNOWN[wanted]
    published = parse_unit(_UNITS.get(own, own))
    with about(f"the {name}"):
        require_convertible(published, unit)
    return NamedConstant(name, value * published.scale, u * published.scale)
