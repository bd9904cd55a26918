"""The plan for testing the reference pendulum: every number and figure of the lesson on validation."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import NormalDist
from typing import Any
from xml.etree import ElementTree

import numpy as np

from formulasheet import Curve, Estimate, Plot

#: The pendulum's masses and sizes are typed here and nowhere else.
MODEL = Path(__file__).parents[1] / "checks" / "models" / "pendulum.xml"

LATITUDE, HEIGHT = 40, 100  # deg, m
DAMPING = 1e-3  # N m s/rad
FRICTION = 5e-4  # N m
RELEASE = 5  # deg
BITS = 12
SCALE, RULER, CALIPERS = 0.1e-3, 0.5e-3, 0.1e-3  # kg, m, m
ANOMALY = 1e-3  # m/s²
SLIP = 1e-3  # m, by which the bob might sit too low
PLACING = 0.5e-3  # m, the standard uncertainty of where the bob was fixed
EXCESS = 0.01  # The share by which the bob's mass, or the scale's reading, might be too high.
ROTOR = 5e-5  # kg m²
COGGING = 2e-3  # N m, at its peak
SLOTS, POLES, POSITIONS = 12, 14, 8

COUNT = math.tau / 2**BITS
NORMAL = NormalDist()

Values = dict[str, Any]


@dataclass(frozen=True)
class Parts:
    """A rod that hangs from the pivot and a ball beyond it, in SI. The scale stands at `lever`."""

    rod_mass: float
    rod_length: float
    rod_radius: float
    bob_mass: float
    bob_distance: float
    bob_radius: float
    lever: float
    gravity: float


def example(sheet: Any) -> Values:
    parts = read_model()
    values = givens(parts) | gravity(sheet, parts)
    values |= prediction(sheet, parts, values["g_site"])
    values |= timing(sheet, values["inertia"], values["k_site"])
    values |= reduction(sheet, values)
    values |= budget(sheet, parts, values)
    values |= decision(sheet, values["relative_u"], values["relative_u_calipers"])
    values |= friction(sheet, parts, values) | cogging(sheet, parts, values)
    return values | uncertain_model(sheet, parts, values) | faults(sheet, parts, values)


def read_model() -> Parts:
    root = ElementTree.parse(MODEL).getroot()

    def last(path: str, attribute: str) -> float:
        (element,) = root.iterfind(f".//{path}")
        return abs(float(element.attrib[attribute].split()[-1]))

    rod, bob = "geom[@name='rod']", "geom[@name='bob']"
    return Parts(
        rod_mass=last(rod, "mass"),
        rod_length=last(rod, "fromto"),
        rod_radius=last(rod, "size"),
        bob_mass=last(bob, "mass"),
        bob_distance=last(bob, "pos"),
        bob_radius=last(bob, "size"),
        lever=last("site[@name='scale']", "pos"),
        gravity=last("option", "gravity"),
    )


def givens(parts: Parts) -> Values:
    lengths = {"ruler": RULER, "calipers": CALIPERS, "slip": SLIP, "height": HEIGHT, "lever": parts.lever}
    lengths |= {"rod_length": parts.rod_length, "bob_distance": parts.bob_distance}
    masses = {"scale": SCALE, "rod_mass": parts.rod_mass, "bob_mass": parts.bob_mass}
    return {
        **{name: (length, "m") for name, length in lengths.items()},
        **{name: (mass, "kg") for name, mass in masses.items()},
        "g_model": (parts.gravity, "m/s^2"),
        "latitude": (LATITUDE, "deg"),
        "release": (RELEASE, "deg"),
        "damping": (DAMPING, "N m s/rad"),
        "friction": (FRICTION, "N m"),
        "anomaly": (ANOMALY, "m/s^2"),
        "bits": BITS,
        "count": (COUNT, "rad"),
    }


def gravity(sheet: Any, parts: Parts) -> Values:
    local = sheet["F9.04"]
    site = local.solve("g", {"phi": LATITUDE, "h": HEIGHT})
    equator, pole = (local.solve("g", {"phi": phi, "h": 0}) for phi in (0, 90))
    assert parts.gravity > site.si, "the lesson says that the model's gravity is too strong"
    return {
        "g_site": site,
        "g_equator": equator,
        "g_pole": pole,
        "g_spread": pole.si / equator.si - 1,
        "g_standard": sheet["F9.08"].solve("g_n", {}),
        "g_excess": parts.gravity / site.si - 1,
        "g_doubt": ANOMALY / site.si,
        "excess_in_anomalies": (parts.gravity - site.si) / ANOMALY,
        "latitude_of_model": local.solve("phi", {"g": parts.gravity, "h": 0}, within=(0, 90)),
    }


def mass_properties(sheet: Any, parts: Parts, g: Any) -> tuple[Any, float]:
    """The stiffness, and the inertia about the pivot."""
    rod = {"m": parts.rod_mass, "d": parts.rod_length / 2}
    bob = {"m": parts.bob_mass, "d": parts.bob_distance}
    rod_own = sheet["F6.02"].solve("I_c", {"m": parts.rod_mass, "r": parts.rod_radius, "L": parts.rod_length})
    bob_own = sheet["F6.03"].solve("I_c", {"m": parts.bob_mass, "r": parts.bob_radius})
    about_pivot = (
        sheet["F6.04"].solve("I", {**part, "I_c": own}) for part, own in ((rod, rod_own), (bob, bob_own))
    )
    centre = sheet["F6.01"].solve("d", {"m_1": rod["m"], "d_1": rod["d"], "m_2": bob["m"], "d_2": bob["d"]})
    stiffness = sheet["F9.01"].solve("k", {"m": rod["m"] + bob["m"], "g": g, "d": centre})
    return stiffness, sum(part.si for part in about_pivot)


def prediction(sheet: Any, parts: Parts, g_site: Any) -> Values:
    k_model, inertia = mass_properties(sheet, parts, parts.gravity)
    k_site, _ = mass_properties(sheet, parts, g_site)
    t_model, t_site = (sheet["F6.07"].solve("T", {"I": inertia, "k": k}) for k in (k_model, k_site))
    return {
        "k_model": k_model,
        "k_site": k_site,
        "inertia": (inertia, "kg m^2"),
        "period_model": t_model,
        "period_site": t_site,
        "period_shift": t_site.si / t_model.si - 1,
        "reading": sheet["F9.01"].solve("m_read", {"k": k_site, "g": g_site, "L_s": parts.lever}),
        "friction_share": FRICTION / k_site.si,
    }


def timing(sheet: Any, inertia: tuple[float, str], k: Any) -> Values:
    """How well the encoder times one event, and a run of cycles."""
    rig = {"I": inertia[0], "k": k}
    omega = sheet["F6.06"].solve("omega_n", rig)
    sigma = sheet["F8.01"].solve("sigma", {"b": DAMPING, "I": inertia[0]})
    period = math.tau / sheet["F8.01"].solve("omega_d", {"sigma": sigma, **rig}).si

    def event(name: str, amplitude: Any) -> Any:
        return sheet["F9.05"].solve(name, {"delta_theta": f"{COUNT} rad", "A": amplitude, "omega": omega})

    def run(cycles: Any) -> tuple[Any, Any, Any]:
        amplitude = sheet["F8.02"].solve("A_N", {"A_0": RELEASE, "N": cycles, "sigma": sigma, "T_d": period})
        last = event("t_zero", amplitude)
        ends = {"delta_t0": first, "delta_tN": last}
        return amplitude, last, sheet["F9.06"].solve("delta_T", {**ends, "N": cycles, "T": period})

    first, peak = (event(name, f"{RELEASE} deg") for name in ("t_zero", "t_peak"))
    best = sheet["F9.06"].solve("N_best", {"sigma": sigma, "T": period})
    cycles = round(best.si)
    amplitude, last, u_period = run(cycles)
    counts = np.arange(max(cycles // 4, 1), 2.5 * cycles)
    doubt = 100 * run(counts)[2].si / period
    assert abs(counts[doubt.argmin()] - best.si) < 1
    return {
        "sigma": sigma,
        "damped_period": (period, "s"),
        "t_zero": first,
        "t_peak": peak,
        "peak_over_zero": peak.si / first.si,
        "best_cycles": best,
        "cycles": cycles,
        "duration": (cycles * period, "s"),
        "last_amplitude": amplitude,
        "t_last": last,
        "u_period": u_period,
        "relative_u_period": u_period.si / period,
        # An offset of one count moves each end crossing by the time that a count lasts there.
        "offset_on_inertia": 2 * (last.si - first.si) / (cycles * period),
        "cycles_plot": Plot(
            x_label="Cycles timed",
            y_label="Uncertainty of the period (%)",
            curves=[Curve("", counts, doubt)],
            description=f"More cycles help until there are {cycles}. After that, the fading swing makes the "
            "last crossing so vague that the period gets worse.",
        ),
    }


def reduction(sheet: Any, values: Values) -> Values:
    """From the time that the encoder should show back to the inertia."""

    def lengthening(degrees: float) -> float:
        return float(sheet["F6.09"].solve("T", {"T_0": 1, "A": degrees}, equation=1).si)

    # The mean of A² while the amplitude decays exponentially.
    first, last = RELEASE, values["last_amplitude"].to("deg").value
    amplitude = math.sqrt((first**2 - last**2) / (2 * math.log(first / last)))
    timed = values["damped_period"][0] * lengthening(amplitude)
    corrected = sheet["F6.09"].solve("T_0", {"T": timed, "A": amplitude}, equation=1)
    swing = {"k": values["k_site"], "omega_d": math.tau / corrected.si, "sigma": values["sigma"]}
    inertia = sheet["F9.02"].solve("I", swing, within=(0, 10))
    assert math.isclose(inertia.si, values["inertia"][0], rel_tol=1e-9), "the rehearsal must close"
    return {
        "mean_amplitude": (amplitude, "deg"),
        "timed_period": (timed, "s"),
        "corrected_period": corrected,
        "inertia_bench": inertia,
        "amplitude_on_period": lengthening(RELEASE) - 1,
        "amplitude_on_inertia": lengthening(RELEASE) ** 2 - 1,
        "decaying_on_inertia": lengthening(amplitude) ** 2 - 1,
        "sigma_on_inertia": (values["sigma"].si * corrected.si / math.tau) ** 2,
        "wide": (6 * RELEASE, "deg"),
        "wide_on_inertia": lengthening(6 * RELEASE) ** 2 - 1,
    }


def budget(sheet: Any, parts: Parts, values: Values) -> Values:
    reading, period, g = (values[name].si for name in ("reading", "period_site", "g_site"))
    u_period = values["relative_u_period"] * period

    def inertia(u_lever: float) -> Any:
        balance = {
            "m_read": f"{reading} ± {SCALE} kg",
            "g": Estimate(g, ANOMALY),
            "L_s": f"{parts.lever} ± {u_lever} m",
        }
        stiffness = sheet["F9.01"].solve("k", balance, draws=0)
        return sheet["F6.07"].solve(
            "I", {"T": Estimate(period, u_period), "k": stiffness}, within=(0, 10), draws=0
        )

    ruler, calipers = inertia(RULER), inertia(CALIPERS)
    terms = {"scale": SCALE / reading, "lever": RULER / parts.lever, "period": 2 * u_period / period}
    total = sheet["F9.03"].solve(
        "delta_I",
        {
            **{"I": ruler.si, "m_read": f"{reading} kg", "L_s": f"{parts.lever} m", "T": period, "g": g},
            **{"delta_m": f"{SCALE} kg", "delta_L": f"{RULER} m", "delta_T": f"{u_period} s"},
            "delta_g": f"{ANOMALY} m/s^2",
        },
    )
    assert math.isclose(total.si, ruler.u_si, rel_tol=1e-9), "the table must agree with F9.03"
    instruments = {"the scale": terms["scale"], "the period": terms["period"], "gravity": values["g_doubt"]}
    return {
        "largest": largest(instruments | {"the ruler": terms["lever"]}),
        "largest_with_calipers": largest(instruments | {"the lever": CALIPERS / parts.lever}),
        **{f"term_{name}": term for name, term in terms.items()},
        "budget": ruler,
        "relative_u": total.si / ruler.si,
        "relative_u_calipers": calipers.u_si / calipers.si,
        "relative_u_perfect_scale": math.sqrt((total.si / ruler.si) ** 2 - terms["scale"] ** 2),
        "linear_sum": sum(terms.values()) + values["g_doubt"],
        # Both swings share one balance, whose errors cancel in their ratio.
        "rotor_doubt": (math.sqrt(2) * terms["period"] * ruler.si, "kg m^2"),
    }


def largest(terms: dict[str, float]) -> str:
    return max(terms, key=lambda name: terms[name])


def limit(sheet: Any, u_bench: float, u_model: float = 0) -> float:
    """The largest gap that counts as agreement. All three are shares of the model's inertia."""
    model = {"x_model": 1, "u_model": u_model, "u_bench": u_bench}
    return float(sheet["F9.07"].solve("x_bench", model, within=(1, 2)).si - 1)


def decision(sheet: Any, u_ruler: float, u_calipers: float) -> Values:
    """What the rule of agreement can detect, with inertias as shares of the model's."""

    def chance(gaps: Any, u: float) -> list[float]:
        edge = limit(sheet, u)
        return [NORMAL.cdf((gap - edge) / u) + NORMAL.cdf((-gap - edge) / u) for gap in gaps]

    confidence = 0.95
    sure, sure_calipers = (limit(sheet, u) + NORMAL.inv_cdf(confidence) * u for u in (u_ruler, u_calipers))
    gaps = np.linspace(0, 1.25 * sure, 80)
    false_alarms, at_limit = chance([0, limit(sheet, u_ruler)], u_ruler)
    return {
        "limit": limit(sheet, u_ruler),
        "false_alarms": false_alarms,
        "runs_per_alarm": 1 / false_alarms,
        "chance_at_limit": at_limit,
        "confidence": confidence,
        "sure_gap": sure,
        "sure_gap_calipers": sure_calipers,
        "detection_plot": Plot(
            x_label="True error in the model's inertia (%)",
            y_label="Chance that the test reports it (%)",
            curves=[
                Curve(label, 100 * gaps, 100 * np.array(chance(gaps, u)))
                for label, u in (("Ruler", u_ruler), ("Calipers", u_calipers))
            ],
            description="Detection has no sharp threshold. Both curves start at the rate of false alarms, and "
            "calipers make the climb to certainty much steeper.",
        ),
    }


def on_the_scale(sheet: Any, parts: Parts, values: Values, torque: float) -> float:
    """The reading, in kg, that balances a torque about the pivot."""
    return float(sheet["F9.01"].solve("m_read", {"k": torque, "g": values["g_site"], "L_s": parts.lever}).si)


def friction(sheet: Any, parts: Parts, values: Values) -> Values:
    """Friction opposes the last movement: it carries part of an arm that was lowered, and holds down a raised one."""
    k = values["k_site"].si
    lowered, raised = (on_the_scale(sheet, parts, values, k + sign * FRICTION) for sign in (-1, 1))
    assert 2 < (raised - lowered) / SCALE < 10, "the lesson says that they differ by a few steps of the scale"
    return {
        "reading_lowered": (lowered, "kg"),
        "reading_raised": (raised, "kg"),
        "friction_doubt": math.hypot(SCALE, SCALE) / (raised - lowered),
    }


def cogging(sheet: Any, parts: Parts, values: Values) -> Values:
    return {
        "slots": SLOTS,
        "poles": POLES,
        "positions": POSITIONS,
        "cogging": (COGGING, "N m"),
        "cogging_period": (math.tau / math.lcm(SLOTS, POLES), "rad"),
        "cogging_reading": (on_the_scale(sheet, parts, values, COGGING), "kg"),
        "cogging_share": COGGING / values["k_site"].si,
    }


def excesses(sheet: Any, parts: Parts, **changes: float) -> tuple[float, float]:
    """The shares by which the stiffness and the inertia grow when some parts are changed."""
    (k, inertia), (new_k, new_inertia) = (
        mass_properties(sheet, each, parts.gravity) for each in (parts, replace(parts, **changes))
    )
    return new_k.si / k.si - 1, new_inertia / inertia - 1


def uncertain_model(sheet: Any, parts: Parts, values: Values) -> Values:
    _, u_model = excesses(sheet, parts, bob_distance=parts.bob_distance + PLACING)
    assert u_model > values["relative_u"], "the lesson says that calipers then gain little"
    return {
        "placing": (PLACING, "m"),
        "u_model": u_model,
        "wide_limit": limit(sheet, values["relative_u"], u_model),
        "wide_limit_calipers": limit(sheet, values["relative_u_calipers"], u_model),
    }


def faults(sheet: Any, parts: Parts, values: Values) -> Values:
    """How far each fault puts the bench's stiffness and inertia above the model's."""
    inertia = values["inertia"][0]
    misread = {"m_read": (1 + EXCESS) * values["reading"].si, "g": values["g_site"], "L_s": parts.lever}
    k_misread = sheet["F9.01"].solve("k", misread)
    inertia_misread = sheet["F6.07"].solve("I", {"T": values["period_site"], "k": k_misread}, within=(0, 10))
    found = {
        "slip": excesses(sheet, parts, bob_distance=parts.bob_distance + SLIP),
        "mass": excesses(sheet, parts, bob_mass=(1 + EXCESS) * parts.bob_mass),
        "scale": (k_misread.si / values["k_site"].si - 1, inertia_misread.si / inertia - 1),
    }
    assert np.allclose(found["mass"], found["scale"], rtol=0.1), "the lesson says that these look alike"
    return {
        **{f"{name}_on_stiffness": shares[0] for name, shares in found.items()},
        **{f"{name}_on_inertia": shares[1] for name, shares in found.items()},
        "excess": EXCESS,
        "rotor": (ROTOR, "kg m^2"),
        "rotor_on_inertia": ROTOR / inertia,
    }
