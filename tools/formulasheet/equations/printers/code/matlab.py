"""A tree as MATLAB, with no toolbox. Every vector is a column."""

from collections.abc import Sequence

from formulasheet.equations import tree
from formulasheet.equations.functions.row import Function
from formulasheet.equations.printers.code.array_language import ArrayLanguage
from formulasheet.equations.printers.code.library import helpers_for
from formulasheet.equations.tree import Node

_WORDS = """break case catch classdef continue do else elseif end end_try_catch endfor endfunction endif
    endswitch endwhile for function global if otherwise parfor persistent return spmd switch try until
    unwind_protect while nargin nargout varargin varargout"""


class Matlab(ArrayLanguage):
    title = "MATLAB"
    constants = {"pi": "pi", "j": "1i", "inf": "Inf", "nan": "NaN"}
    operators = {"*": ".*", "/": "./", "^": ".^", "@": "*", "!=": "~="}
    keywords = _WORDS.split()
    logic = " && ", " || ", "~"
    function_head = "@({})"

    def function_name(self, function: Function) -> str | None:
        return function.spelling.matlab

    def module(self, definitions: Sequence[str]) -> str:
        return "\n\n".join([*definitions, *helpers_for(self.called, "matlab.txt").values()]) + "\n"

    def length(self, array: Node, axis: int) -> str:
        if self._rank(array) == 1:
            return f"{self.use('numel')}({self.code(array)})"
        return f"{self.use('size')}({self.code(array)}, {axis + 1})"

    def _binding(self, node: Node) -> int:
        """A row of a matrix ends in a transpose, which binds as a power does."""
        is_row = isinstance(node, tree.Entry) and self._rank(node) == 1
        return tree.POWER if is_row else super()._binding(node)

    def _transposed(self, node: Node) -> str:
        return f"{self._held(node, tree.ATOM)}.'"

    def _operation(self, node: tree.Binary) -> str:
        if node.operator != "@" or self._rank(node.left) != 1:
            return super()._operation(node)
        if self._rank(node.right) == 1:
            return self._call(tree.Call("dot", (node.left, node.right)))
        return f"{self._transposed(node.right)} * {self._held(node.left, tree.ATOM)}"

    def _call(self, node: tree.Call) -> str:
        first, last = node.arguments[0], node.arguments[-1]
        match node.function:
            case "norm":  # Of a matrix, MATLAB's default is the largest singular value.
                return f"{self.use('norm')}({self.code(first)}, 'fro')"
            case "dot" if self._is_complex(first):  # MATLAB's would take its conjugate.
                return f"({self._transposed(first)} * {self._held(last, tree.ATOM)})"
            case "outer":
                return f"({self._held(first, tree.ATOM)} * {self._transposed(last)})"
            case "mean" if self._rank(first) == 2:
                return f"mean({super()._call(node)})"
        return super()._call(node)

    def _in_every_entry(self, test: str) -> str:
        return f"{self.use('all')}(all({test}))"

    def _is_undefined(self, node: Node) -> str:
        return f"{self.use('is_undefined')}({self.code(tree.Call('abs', (node,)) if self._is_complex(node) else node)})"

    def _cases(self, node: tree.Cases) -> str:
        pairs = ((f"@() {self.code(value)}", test) for test, value in self.branches(node))
        return f"{self.use('cases')}({', '.join(part for pair in pairs for part in pair if part)})"

    def _iterated(self, node: tree.Iterated) -> str:
        terms = f"{self._anonymous(node, node.body)}, {':'.join(map(self._whole, node.limits))}"
        if node.operator == "each":
            columns = f"{self.use('cell2mat')}({self.use('arrayfun')}({terms}, 'UniformOutput', false))"
            return f"({columns}.')"
        if self._rank(node):
            helper = self.use("sum_of" if node.operator == "+" else "product_of")
            return f"{helper}({terms}, {self.code(self._neutral(node))})"
        return f"{self.use('sum' if node.operator == '+' else 'prod')}({self.use('arrayfun')}({terms}))"

    def _integral(self, node: tree.Integral) -> str:
        ends, (places, searches) = self._listed(node.limits), self._cuts(node)
        cuts = [
            *map(self.code, places),
            *(f"{self.use(helper)}({self._anonymous(node, part)}, {ends})" for helper, part in searches),
        ]
        return f"{self.use('integral_of')}({self._anonymous(node, node.body)}, {ends}, [{', '.join(cuts)}])"

    def _of_arrays(self, node: tree.Array | tree.Block | tree.Filled | tree.Entry) -> str:
        match node:
            case tree.Entry():
                return self._entry(node)
            case tree.Filled(kind, sizes):
                is_vector = kind == "zeros" and len(sizes) == 1
                return f"{self.use(kind)}({self._listed(sizes)}{', 1' if is_vector else ''})"
            case tree.Block(rows, lying):
                return f"[{'; '.join(map(self._row, rows, lying))}]"
        entries = (row.entries if isinstance(row, tree.Array) else (row,) for row in node.entries)
        return f"[{'; '.join(self._row(row, True) for row in entries)}]"

    def _row(self, blocks: Sequence[Node], is_lying: bool) -> str:
        return ", ".join(
            self._transposed(block) if is_lying and self._rank(block) == 1 else self.code(block)
            for block in blocks
        )

    def _entry(self, node: tree.Entry) -> str:
        """Only a name can be indexed, so anything else goes to a helper."""
        places, is_row = ", ".join(map(self._whole, node.index)), self._rank(node) == 1
        if isinstance(tree.ungrouped(node.array), tree.Name):
            return f"{self.code(node.array)}({places}" + (", :).'" if is_row else ")")
        return f"{self.use('entry')}({self.code(node.array)}, {places}" + (", ':').'" if is_row else ")")
