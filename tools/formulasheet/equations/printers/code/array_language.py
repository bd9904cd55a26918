"""What the printers of Python and MATLAB share."""

from typing import ClassVar

from formulasheet.equations import tree
from formulasheet.equations.printers.code import analysis
from formulasheet.equations.printers.code.language import Language
from formulasheet.equations.tree import Node


class ArrayLanguage(Language):
    """A language with arrays and anonymous functions. It hands a series or an integral to a helper."""

    #: How an anonymous function starts, with {} for its parameter.
    function_head: ClassVar[str]

    def _anonymous(self, node: tree.Iterated | tree.Integral, part: Node) -> str:
        """A part of the node's body, as a function of its variable."""
        with self._inside(node) as variable:
            return f"{self.function_head.format(variable)} {self.code(part)}"

    def _series(self, node: tree.Iterated) -> str:
        ends = (self.code(end) if tree.is_infinite(end) else self._whole(end) for end in node.limits)
        return f"{self.use('series')}({self._anonymous(node, node.body)}, {', '.join(ends)})"

    def _neutral(self, node: tree.Iterated) -> tree.Filled:
        """The value of an empty sum or product of arrays: zeros, or the identity."""
        zeros = self._zeros(node)
        return tree.Filled("eye", zeros.sizes[:1]) if node.operator == "@" else zeros

    def _cuts(self, node: tree.Integral) -> tuple[list[Node], list[tuple[str, Node]]]:
        """Where to cut an integral's range: places that are known, and searches for others.

        A search is the name of a helper, and the part of the integrand to give it.
        """
        places, searches = [], []
        for part in analysis.landmarks(node):
            if not self._rank(part) and not self._is_complex(part):
                if (place := analysis.plain_zero(part, node.variable)) is None:
                    searches.append(("zeros_between", part))
                elif not tree.is_zero(place) and place not in node.limits:
                    places.append(place)
        for part in tree.walk_same_scope(node.body):
            if isinstance(part, tree.Applied) and node.variable in tree.unbound(part):
                searches.append(("peaks_between", part))
        return list(dict.fromkeys(places)), list(dict.fromkeys(searches))
