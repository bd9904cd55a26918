"""Special functions and distributions. SciPy is imported when one that needs it is first evaluated."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from formulasheet.equations.functions.row import Function, Inverse, Prefix, Spelling

_AGM_STEPS = 14  # Enough for any two floats: the digits double at each step.


def _scipy(name: str) -> Callable[..., Any]:
    def value(*arguments: Any) -> Any:
        from scipy import special

        return getattr(special, name)(*arguments)

    return value


def ellipk(parameter: Any) -> Any:
    """K(m) = π / (2 AGM(1, √(1 − m))). Importing SciPy for this would double the time of a cached run."""
    arithmetic, geometric = np.ones_like(parameter), np.sqrt(1 - parameter)
    for _ in range(_AGM_STEPS):
        arithmetic, geometric = (arithmetic + geometric) / 2, np.sqrt(arithmetic * geometric)
    return np.where(parameter == 1, np.inf, np.pi / (2 * arithmetic))


def _ellipk_slope(parameter: Any) -> Any:
    """dK/dm. Its usual form in K and E is 0/0 at m = 0; this one is not."""
    return _scipy("elliprd")(0, 1, 1 - parameter) / 6


def _ellipe_slope(parameter: Any) -> Any:
    return -_scipy("elliprd")(0, 1 - parameter, 1) / 6


def _gamma(x: Any) -> Any:
    return np.where(x == 0, np.nan, _scipy("gamma")(x))


def _binomial(n: Any, k: Any) -> Any:
    """Whole numbers give a whole number. For a negative whole n, it is the coefficient of the binomial series."""
    is_whole, binom = (n == np.rint(n)) & (k == np.rint(k)), _scipy("binom")
    value = np.where(is_whole & (n < 0), np.where(k < 0, 0, (-1.0) ** k * binom(k - n - 1, k)), binom(n, k))
    return np.where(is_whole, np.rint(value), value)


def _lambertw(x: Any) -> Any:
    """The principal branch, which is real from −1/e on."""
    value = _scipy("lambertw")(x)
    return np.where(x == -np.exp(-1), -1, np.where(value.imag == 0, value.real, np.nan))


def _student_pdf(t: Any, freedom: Any) -> Any:
    height = _scipy("poch")(freedom / 2, 0.5) / np.sqrt(np.pi * freedom)
    return height * np.exp(-(freedom + 1) / 2 * np.log1p(t**2 / freedom))


def _student_quantile(probability: Any, freedom: Any) -> Any:
    inside = (probability > 0) & (probability < 1)
    t = _scipy("stdtrit")(freedom, probability)
    # SciPy 1.15 stops its search at about ten digits. One step of Newton's method gives the rest.
    with np.errstate(all="ignore"):
        excess = _scipy("stdtr")(freedom, -np.abs(t)) - np.minimum(probability, 1 - probability)
        step = np.sign(t) * excess / _student_pdf(t, freedom)
        helps = np.isfinite(step) & (np.abs(step) > 1e-13 * np.maximum(np.abs(t), 1))  # More than rounding.
        return np.where(inside, np.where(helps, t + step, t), np.nan)


def _by_differences(call: str, step: str) -> str:
    """A slope that has no closed form, by central differences of the fourth order. `call` has {} for the shift."""
    near, far = (f"{call.format(f'+ {size}')} - {call.format(f'- {size}')}" for size in (step, f"2 * {step}"))
    return f"(8 * ({near}) - ({far})) / (12 * {step})"


def _by_freedom(name: str) -> str:
    return _by_differences(f"{name}(x, y {{}})", "(y / 512)") + " * dy"


TYPED = (
    Function("erf", value=np.vectorize(math.erf, otypes=[float]), slopes=["2 / sqrt(pi) * exp(-x^2) * dx"],
             unit="pure", of_complex="refused",
             planted={"erfc for erf": "erfc(x)"},
             spelling=Spelling(Prefix(r"\operatorname{erf}"), "scipy.special.erf", "erf", "erf", "normal.erf", "erf")),
    Function("erfc", value=np.vectorize(math.erfc, otypes=[float]), slopes=["-2 / sqrt(pi) * exp(-x^2) * dx"],
             unit="pure", of_complex="refused",
             planted={"erf for erfc": "erf(x)"},
             spelling=Spelling(Prefix(r"\operatorname{erfc}"), "scipy.special.erfc", "erfc", "erfc",
                               "normal.erfc", "erfc")),
    Function("ellipk", value=ellipk, slopes=["ellipk_slope(x) * dx"], unit="pure", of_complex="refused",
             planted={"ellipk dropped": "x"}, edge="1 - x",
             spelling=Spelling(Prefix(r"\operatorname{K}"),
                               "scipy.special.ellipk", "ellipk", "ellipke", "elliptic.k", "elliptic_k")),
    Function("ellipe", value=_scipy("ellipe"), slopes=["ellipe_slope(x) * dx"], unit="pure", of_complex="refused",
             planted={"ellipk for ellipe": "ellipk(x)"}, edge="1 - x",
             spelling=Spelling(Prefix(r"\operatorname{E}"),
                               "scipy.special.ellipe", "ellipe", "ellipe", "elliptic.e", "elliptic_e")),
    Function("gamma", value=_gamma, slopes=["gamma(x) * polygamma(0, x) * dx"], unit="pure", of_complex="refused",
             planted={"factorial for gamma": "factorial(x)"}, aliases=["Gamma", "Γ"], edge="x",
             spelling=Spelling(Prefix(r"\Gamma"), "scipy.special.gamma", "tgamma", "gamma", "gamma.gamma", "gamma")),
    Function("factorial", value=lambda x: _gamma(x + 1), slopes=["factorial(x) * polygamma(0, x + 1) * dx"],
             unit="pure", of_complex="refused",
             planted={"the factorial dropped": "x", "gamma for factorial": "gamma(x)"},
             spelling=Spelling(None, "factorial", "factorial", "gamma_factorial", "gamma.factorial", "factorial")),
    Function("binomial", value=_binomial, unit="pure", of_complex="refused",
             slopes=["binomial(x, y) * (polygamma(0, x + 1) - polygamma(0, x - y + 1)) * dx",
                     "binomial(x, y) * (polygamma(0, x - y + 1) - polygamma(0, y + 1)) * dy"],
             planted={"the arguments of binomial swapped": "binomial(y, x)",
                      "permutations for combinations": "binomial(x, y) * factorial(y)"},
             spelling=Spelling(None, "binomial", "binomial", "binomial", "gamma.binomial", "binomial")),
    Function("lambertw", value=_lambertw, slopes=["exp(-lambertw(x)) / (1 + lambertw(x)) * dx"], unit="pure",
             planted={"lambertw dropped": "x"}, inverses=[Inverse("y * exp(y)", "y + 1")], edge="x + exp(-1)",
             of_complex="refused",
             spelling=Spelling(Prefix(r"\operatorname{W}"),
                               "lambertw", "lambertw", "lambert_w", "lambert.w", "LambertW")),
    Function("besselj", value=_scipy("jv"), unit="pure", of_complex="refused",
             slopes=[_by_differences("besselj(x {}, y)", "0.00390625") + " * dx",
                     "(besselj(x - 1, y) - besselj(x + 1, y)) / 2 * dy"],
             planted={"an order off by one": "besselj(x + 1, y)"},
             spelling=Spelling(None, "scipy.special.jv", "besselj", "bessel_j", "bessel.j", "besselj")),
    Function("normal_pdf", value=lambda x: np.exp(-x**2 / 2) / np.sqrt(2 * np.pi),
             slopes=["-x * normal_pdf(x) * dx"], unit="pure", of_complex="refused",
             planted={"normal_cdf for normal_pdf": "normal_cdf(x)"}, aliases=["normpdf"],
             spelling=Spelling(Prefix(r"\varphi"), "normal_pdf", "normal_pdf", "normal_pdf", "normal.pdf", None)),
    Function("normal_cdf", value=_scipy("ndtr"), slopes=["normal_pdf(x) * dx"], unit="pure", of_complex="refused",
             planted={"the other tail": "normal_cdf(-x)", "erf for normal_cdf": "erf(x)"},
             inverses=[Inverse("normal_quantile(y)")], aliases=["normcdf"],
             spelling=Spelling(Prefix(r"\Phi"), "scipy.special.ndtr", "normal_cdf", "normal_cdf", "normal.cdf", None)),
    Function("normal_quantile", value=_scipy("ndtri"), slopes=["dx / normal_pdf(normal_quantile(x))"], unit="pure",
             planted={"two tails for one": "normal_quantile((1 + x) / 2)"}, inverses=[Inverse("normal_cdf(y)")],
             aliases=["norminv"], edge="x * (1 - x)", of_complex="refused",
             spelling=Spelling(Prefix(r"\Phi^{-1}"),
                               "scipy.special.ndtri", "normal_quantile", "normal_quantile", "normal.quantile", None)),
    Function("student_pdf", value=_student_pdf, unit="pure", of_complex="refused",
             slopes=["-(y + 1) * x / (y + x^2) * student_pdf(x, y) * dx", _by_freedom("student_pdf")],
             planted={"one more degree of freedom": "student_pdf(x, y + 1)"}, aliases=["tpdf"],
             spelling=Spelling(None, "student_pdf", "student_pdf", "student_pdf", "student.pdf", None)),
    Function("student_cdf", value=lambda t, freedom: _scipy("stdtr")(freedom, t), unit="pure", of_complex="refused",
             slopes=["student_pdf(x, y) * dx", _by_freedom("student_cdf")],
             planted={"the other tail": "student_cdf(-x, y)", "one more degree of freedom": "student_cdf(x, y + 1)"},
             aliases=["tcdf"],
             spelling=Spelling(None, "student_cdf", "student_cdf", "student_cdf", "student.cdf", None)),
    Function("student_quantile", value=_student_quantile, unit="pure", of_complex="refused",
             slopes=["dx / student_pdf(student_quantile(x, y), y)", _by_freedom("student_quantile")],
             planted={"two tails for one": "student_quantile((1 + x) / 2, y)",
                      "one more degree of freedom": "student_quantile(x, y + 1)"},
             aliases=["tinv"], edge="x * (1 - x)",
             spelling=Spelling(None, "student_quantile", "student_quantile", "student_quantile",
                               "student.quantile", None)),
)  # fmt: skip

IN_SLOPES = (
    # The slopes of these two follow from Legendre's equations.
    Function("ellipk_slope", value=_ellipk_slope,
             slopes=["(ellipk(x) / 4 - (1 - 2 * x) * ellipk_slope(x)) / (x * (1 - x)) * dx"], unit="pure",
             planted={},
             spelling=Spelling(browser="elliptic.kSlope")),
    Function("ellipe_slope", value=_ellipe_slope,
             slopes=["-(ellipe_slope(x) + ellipe(x) / (4 * (1 - x))) / x * dx"], unit="pure",
             planted={},
             spelling=Spelling(browser="elliptic.eSlope")),
    Function("polygamma", value=_scipy("polygamma"), slopes=["0", "polygamma(x + 1, y) * dy"], unit="pure",
             planted={},
             spelling=Spelling(browser="gamma.polygamma", sympy="polygamma")),
)  # fmt: skip
