"""A piece of LaTeX that knows how it starts and ends."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from formulasheet.equations import tree
from formulasheet.equations.notation import binding_of, has_slash, has_switch
from formulasheet.quantities.formatting import LATEX, Rounded
from formulasheet.quantities.unit import Unit


@dataclass(frozen=True)
class Typeset:
    """A piece of LaTeX, with what its neighbours must know to keep it from being misread.

    It ends "open" if it could seem to take in the next factor, as sin x does, and in a "function" if that could
    seem to be its argument. A "sum" could seem to take in the next term too, and so could cases. It is `single` if
    it is one symbol or plain digits, and `takes_power` if an exponent can follow it without brackets. `binding` is
    loose only where the tree does not show it, as for a symbol that is shown as T_2 - T_1.
    """

    latex: str
    starts: Literal["minus", "digit", "fraction", "trigonometric", "sum", "other"] = "other"
    ends: Literal["digit", "open", "function", "sum", "integral", "other"] = "other"
    single: bool = False
    takes_power: bool = False
    binding: int = tree.ATOM
    #: For one that ends in a "sum" or an "integral", the same LaTeX with that part in brackets.
    shut: str = ""

    @classmethod
    def of_symbol(cls, latex: str) -> Typeset:
        """A symbol's LaTeX. An author may have written anything there, so this looks at the text."""
        # Beside a factor, a/b is as unclear as a + b.
        binding = tree.SUM if has_slash(latex) else binding_of(latex)
        # It is not single if it is negative, a power, a product, a fraction, a number with a unit or a sum.
        single = binding == tree.ATOM and not re.search(
            r"^-|\^|\\times|\\[cdt]?frac|\\[pf]?dv|\s[-+]\s", latex
        )
        bracketed = binding == tree.ATOM and latex.startswith(r"\left(") and latex.endswith(r"\right)")
        # A switch such as \bf would hold for the rest of the equation.
        shown = f"{{{latex}}}" if has_switch(latex) else latex
        piece = cls(
            shown, "other", "digit" if latex[-1].isdigit() else "other", single, single or bracketed, binding
        )
        if binding == tree.PRODUCT and re.match(r"\\(sin|cos|tan|ln|log|exp)", latex):
            return replace(piece, ends="open")
        if latex.startswith("-"):
            return replace(piece, starts="minus")
        if latex.startswith(r"\frac"):
            return replace(piece, starts="fraction")
        return replace(piece, starts="digit") if latex[0] in "0123456789." else piece

    @classmethod
    def of_quantity(cls, rounded: Rounded, unit: Unit | None) -> Typeset:
        is_negative, has_unit = rounded.digits.startswith("-"), bool(unit and unit.factors)
        is_digits = rounded.exponent is None and not has_unit
        is_angle = rounded.exponent is None and unit is not None and unit.is_degree
        single = (is_digits or is_angle) and not is_negative
        starts: Literal["minus", "digit"] = "minus" if is_negative else "digit"
        return cls(LATEX.quantity(rounded, unit), starts, "digit" if is_digits else "other", single, single)

    @classmethod
    def of_matrix(cls, rows: Iterable[Iterable[str]], unit: Unit | None = None) -> Typeset:
        body, suffix = r" \\ ".join(" & ".join(row) for row in rows), LATEX.suffix(unit)
        return cls(rf"\begin{{bmatrix}} {body} \end{{bmatrix}}{suffix}", takes_power=not suffix)

    @classmethod
    def reaching(cls, latex: str, ends: Literal["sum", "integral"], is_sum: bool = False) -> Typeset:
        """A piece that has no bracket on its right."""
        return cls(latex, "sum" if is_sum else "other", ends, shut=cls(latex).bracketed().latex)

    def bracketed(self) -> Typeset:
        return Typeset(rf"\left({self.latex}\right)", takes_power=True)

    def joined(self, between: str, other: Typeset) -> Typeset:
        start = self.latex + between
        return Typeset(start + other.latex, self.starts, other.ends, shut=other.shut and start + other.shut)

    def closed(self) -> Typeset:
        """With brackets around any sum or integral at its end, so that what follows is plainly outside."""
        if not self.shut:
            return self
        return Typeset(
            self.shut, self.starts if self.shut[:2] == self.latex[:2] else "other", binding=self.binding
        )

    @property
    def ends_in_cases(self) -> bool:
        return self.latex.endswith(r"\end{cases}")

    def before_more(self) -> Typeset:
        """With brackets around cases at its end, or what follows would seem to belong to their conditions."""
        return self.closed() if self.ends_in_cases else self

    def tight(self) -> Typeset:
        """In brackets, unless an exponent or a ! after it would plainly belong to the whole of it."""
        return self if self.takes_power else self.bracketed()
