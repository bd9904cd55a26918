"""What an author may have meant by a name that is neither declared nor a function."""

from collections.abc import Collection

from formulasheet.equations import forms
from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.symbol_names import find_name
from formulasheet.errors import Problem, SheetError, suggest

#: The letters that print uses for something that the language writes in another way.
_LETTERS = {
    "e": "exp(x) for a power of Euler's number",
    "i": "j for the imaginary unit",
    "I": "eye for the identity matrix",
}
#: How to write the functions that people ask for and the language lacks.
_INSTEAD = {
    "coth": "1 / tanh(x)",
    "sech": "1 / cosh(x)",
    "csch": "1 / sinh(x)",
    "acot": "atan(1 / x)",
    "asec": "acos(1 / x)",
    "acsc": "asin(1 / x)",
    "acoth": "atanh(1 / x)",
    "sinc": "sin(x) / x, or sin(pi * x) / (pi * x)",
    "sgn": "sign(x)",
    "lg": "log10(x)",
    "pow": "x^y",
    "sqr": "sqrt(x) for the root, or x^2 for the square",
    "expm1": "exp(x) - 1",
    "gammaln": "ln(gamma(x))",
    "hypot": "sqrt(x^2 + y^2)",
    "heaviside": "cases(1, x >= 0, 0)",
    "piecewise": "cases(value, condition, otherwise)",
    "if": "cases(value, condition, otherwise)",
    "int": "integral(f, x, low, high), or floor(x) for the whole part",
    "prod": "product(x[i], i)",
}


def undeclared_symbol(name: str, symbols: Collection[str], is_exponent: bool) -> Problem:
    remedy = "Declare it under [symbols]"
    if name in _LETTERS:
        remedy += f", or write {_LETTERS[name]}"
    elif name == "T" and is_exponent:
        remedy += ", or write A.T for a transpose"
    elif len(name) > 1 and all(find_name(letter, symbols) for letter in name):
        remedy += f", or write '{' * '.join(name)}' for a product"
    elif nearest := suggest(name, symbols):
        remedy = f"{nearest} If not, declare it under [symbols]"
    return Problem(f"undeclared symbol '{name}'", remedy)


def unknown_function(word: str) -> SheetError:
    """The error, with a guess at a typo. There is no guess for coth or besselk, which may be real functions."""
    known = (*FUNCTIONS, *forms.FORMS)
    typos = [name for name in known if sorted(name) == sorted(word.lower())]
    remedy = f"Declare it as a symbol with of = [...], or use one of {', '.join(known)}"
    if word in _INSTEAD:
        remedy = f"Write {_INSTEAD[word]}"
    elif typos or (len(word) > 3 and not word.startswith(("bessel", "ellip", "erf", "log", "arc"))):
        remedy = suggest(word.lower(), typos or known, remedy)
    return SheetError(f"unknown function '{word}'", remedy)
