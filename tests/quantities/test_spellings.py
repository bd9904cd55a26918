"""Units as trades and keyboards spell them. Each right value comes from the unit's definition, not from Pint."""

import math

import pint
import pytest

from formulasheet import SheetError
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import parse_unit

INCH, FOOT, POUND, G = 0.0254, 0.3048, 0.45359237, 9.80665
LBF = POUND * G

#: For each wanted unit and value in SI, the texts that mean it.
READ = [
    (
        "degC",
        293.15,
        "20 degrees Celsius|20 °Celsius|20 deg C|20 deg. C|20 DEG C|20°c|20 ˚C|20 ℃|20 centigrade|20 CELSIUS"
        "|20 Grad Celsius|20 degrés Celsius|20 degree-Celsius|68 degrees F|68 Degrees Fahrenheit|527.67 deg R"
        "|293.15 degrees kelvin|293.15 deg K|293.15 Kelvins",
    ),
    ("m/s^2", 2, "2 metres per second squared|2 Meters Per Second Per Second|2 m per square second"),
    ("m/s^2", 2 * G, "2 g0|2 g_0|2 g_n|2000 mg_n"),
    ("m^2/s^2", 2, "2 (m per s)^2|2 J per (kg)"),
    ("J/(kg K)", 2, "2 joules per kilogram kelvin|2 J per kg per K|2 J/(kg deg C)"),
    ("m^2", FOOT**2, "1 square feet|1 square foot|1 sq. ft.|1 sqft|1 foot squared"),
    ("N m", 2, "2 newton metres|2 Newton-Meters|0.002 KNm"),
    ("N m", FOOT * LBF, "1 ftlb|1 ftlbs|1 foot-pounds force|12 inlb"),
    ("Pa", LBF / INCH**2, "1 pounds per square inch|1 PSI|1 psia|144 psf"),
    ("Pa", 101325, "760 Torr|760000 mTorr|101.325 KPa|1013.25 mBar|1 ATM"),
    ("Pa", 13.5951 * G, "1 mm Hg|1 millimetre of mercury|0.0135951 mH2O"),
    ("rad/s", math.tau, "60 revs per minute|60 Revolutions Per Minute|60 RPM|60 U/min|60 r/min|360 dps"),
    ("A", 5, "5 amps|5 AMPS|5000 milli amps|0.005 kamps|5 ampere-turns"),
    ("ohm", 4700, "4.7 KΩ|4.7 KOhms|4.7 k ohm|4.7 kilo-ohms|0.0047 megohm"),
    ("kg", 5, "5 Kg|5 kgs|5 kilos|5000 gm|5e9 mcg|0.005 metric tons"),
    ("s", 300, "5 mins|5 Min|300 SECS|3e5 mSec"),
    ("m/s", 10, "36 kph|36 kmph|36 KM/HR"),
    ("J", 1.055056e9, "1 MMBtu|1 mmBTU|1000 kBtu"),
    ("J", 3.6e6, "1 kwh|1 kilowatt hours|1 kWhr"),
    ("W", 75 * G, "1 PS|1 CV|1 metric horsepower|0.73549875 Kwatts"),
    ("m^3/s", FOOT**3, "60 cfm|60 cubic feet per minute"),
    ("m", 149597870700, "1 AU|149.5978707 Gm"),
    ("cd", 0.5, "500 mcd"),
    ("V/Hz^0.5", 4e-9, "4 nV/√Hz|4 nV/sqrt(Hz)|4 nV per root hertz"),
    ("1", 0.05, "5 per cent|5e4 parts per million|5e7 ppb"),
    # Standard meanings, whatever else the letters may stand for.
    ("kg", 2000 * POUND, "1 ton|1 short ton|32000 oz|2 klb"),
    ("m^3", 231 * INCH**3, "1 gal|1 US gallon|8 pt"),
    ("W", 550 * FOOT * LBF, "1 hp|1 HP"),
    ("J", 4184, "1 kcal|1000 cal"),
    ("Pa", 1e4 * G, "1 at|1 kgf/cm2"),
    ("s", 365.25 * 86400, "1 a|1 yrs|1e-6 Myr"),
    ("m", INCH, "1000 thou|1e6 uin"),
    ("C", 3600, "1 Ah|1000 mAh"),
    ("rad/s", 50, "50 1/s"),
    ("Hz", 50, "3000 1/min|0.05 KHz"),
]

#: For each wanted unit and part of the message, the texts that are refused so.
REFUSED = [
    ("K", "angle times a temperature", "20 K°|20 Celsius degrees|20 rad K|20 degrees degC"),
    ("deg", "nothing is measured in", "12 deg^15|12 rad^15|12 deg arcmin arcsec"),
    ("deg", "different powers of an angle", "12 deg2|1 sr|12 deg-1"),
    ("1", "cannot read", "1%-2%|1 m0|12 deg15"),
    ("ohm", "share times a unit", "4.7 % kΩ|4.7 ppm kΩ"),
    ("ohm", "cannot read", "4.7 kΩ 1 %|4.7 kΩ (1)"),
    ("1", "bytes or bits", "1 kB"),
    ("m", "'thou'.*'mrad'", "5 mils|5 MIL"),
    ("kg", "metric ton", "5 mt|5 MT|5 mtonnes"),
    ("J", "thousand.*million", "1 MBtu|1 mBtu|1 MBTU|1 Mcf|1 Mgal|1 Mlb"),
    ("J", "'kcal'", "1 Cal|100 Calories"),
    ("m^3", "oil_barrel", "1 bbl|2 barrels"),
    ("Pa", "gauge", "30 psig|2 barg|200 kPag"),
    ("F", "ambiguous", "10 MF|10 PF|10 mf"),
    ("deg", "'deg'.*'gon'", "90 Grad"),
    ("Hz", "'mHz' or 'MHz'", "5 mhz|5 Mhz|5 MHZ"),
    ("kg", "unknown unit", "5 kgr|5 mgr|1 me"),
    ("rad/s", "ambiguous.*'rpm'.*'rad/s'", "3000 min^-1|3000 1/min|3000 per minute|3000 1/h"),
    ("1/min", "revolutions or radians", "314 rad/s|50 deg/s|3000 rpm"),
    ("rad/s", "holds an angle", "50 Hz|50 cps"),
    ("N", "'kgf'", "5 kg|5 kilograms"),
    ("N m", "'kgf'", "5 kg-cm|5 kgcm"),
    ("Pa", "'kgf'", "2 kg/cm2"),
    ("N m", "'ozf'", "5 oz-in"),
    ("N m", "'lbf'", "5 ft-lb|5 in-lbs|5 foot pounds"),
    ("Pa", "'lbf'", "30 lb/in^2"),
    ("ohm", "'kΩ'|4.7 kΩ", "4.7K|4.7k"),
    ("ohm", "'MΩ'", "1M"),
    ("Pa", "'MPa'", "200 Mpa|200 mpa|200 MP"),
    ("N m", "'Nm'", "5 nm"),
    ("m/s^2", "'m s'", "9.81 ms-2"),
    ("W/(m K)", "'m K'", "0.6 W/mK"),
    ("rad/s", "'rad'", "3 rads/s"),
]


def each_text(table):
    return [(text, unit, outcome) for unit, outcome, texts in table for text in texts.split("|")]


@pytest.mark.parametrize(("text", "unit", "si"), each_text(READ))
def test_a_spelling_is_read_as_it_is_meant(text, unit, si):
    assert read_quantity(text, parse_unit(unit)) == pytest.approx(si, rel=1e-14, abs=0)


@pytest.mark.parametrize(("text", "unit", "message"), each_text(REFUSED))
def test_a_doubtful_spelling_is_refused_with_what_may_be_meant(text, unit, message):
    with pytest.raises(SheetError, match=message):
        read_quantity(text, parse_unit(unit))


def test_each_full_name_in_pints_registry_keeps_its_meaning():
    """A Pint quantity arrives with these names."""
    registry = pint.UnitRegistry()
    read = {}
    for name in {unit.name for unit in registry._units.values()}:
        try:
            unit = parse_unit(name)
        except SheetError:
            continue
        read[name] = unit.bases
    assert len(read) > 300
    assert read == {name: {registry.parse_unit_name(name)[0][1]} for name in read}
