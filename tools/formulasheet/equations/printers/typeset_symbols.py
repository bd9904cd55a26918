"""How a record's symbols are typeset, and which letters that leaves for everything else."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from formulasheet.equations.notation import letter_and_subscript, likeness, stem, without_bold
from formulasheet.equations.printers.typeset import Typeset
from formulasheet.equations.shapes import Shape
from formulasheet.equations.symbol_names import symbol_latex


@dataclass(frozen=True)
class TypesetSymbols:
    """A record's symbols as the LaTeX printer needs them. `lengths` are those that are an array's length."""

    latex: Mapping[str, str] = field(default_factory=dict)
    #: With None, the tree is typeset as it stands, and no vector is marked as a row.
    shapes: Mapping[str, Shape] | None = None
    functions: Collection[str] = ()
    lengths: Collection[str] = ()

    def of(self, name: str) -> Typeset:
        """One symbol. An index that is not declared gets a prime if it would look like a symbol."""
        if name in self.latex:
            piece = Typeset.of_symbol(self.latex[name])
            return replace(piece, ends="function") if name in self.functions else piece
        sign = symbol_latex(name)
        while self.is_taken(sign):
            sign += "'"
        return Typeset.of_symbol(sign)

    def is_taken(self, latex: str) -> bool:
        """Whether a reader could take this for a declared symbol."""
        return likeness(latex) in self._likenesses

    def has_letter(self, latex: str) -> bool:
        """Whether a symbol is written with this one's letter, whatever the subscripts and superscripts."""
        return any(stem(latex) == stem(sign) for sign in self.latex.values())

    def entry(self, name: str, index: Sequence[str]) -> str | None:
        """An entry as x_i or x_{0,i}, or a row in bold. None where that would not be plain, or could be misread."""
        shapes, sign = self.shapes or {}, self.of(name).latex
        is_row = len(index) < len(shapes.get(name, ()))
        parts = letter_and_subscript(sign if is_row else without_bold(sign))
        if parts is None:
            return None
        letter, subscript = parts
        place = "".join(index) if all(len(i) == 1 and i.isdigit() for i in index) else ",".join(index)
        entry = f"{letter}_{{{subscript + ',' if subscript else ''}{place}}}"
        # An entry of another array can look the same: of one that differs only in weight, or of the matrix x for x_0.
        has_twin = any(
            likeness(self.of(other).latex) in (likeness(sign), likeness(letter) if len(shape) == 2 else None)
            for other, shape in shapes.items()
            if other != name
        )
        return None if has_twin or self.is_taken(entry) else entry

    @cached_property
    def _likenesses(self) -> set[str]:
        return set(map(likeness, self.latex.values()))
