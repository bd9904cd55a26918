"""A tree as Python, on NumPy and SciPy."""

import keyword
import re
from collections import defaultdict
from collections.abc import Sequence

from formulasheet.equations import tree
from formulasheet.equations.functions import ALL_FUNCTIONS
from formulasheet.equations.functions.row import Function
from formulasheet.equations.printers.code.array_language import ArrayLanguage
from formulasheet.equations.printers.code.library import helpers_for
from formulasheet.equations.tree import Node
from formulasheet.equations.values import constant_value

_IMPORT = re.compile(r"^from (\S+) import (.+)\n", re.MULTILINE)
_HIGHEST_WHOLE_POWER = 3  # Of an index. Higher ones could outgrow NumPy's integers.


class Python(ArrayLanguage):
    title = "Python"
    constants = {"pi": "np.pi", "j": "1j", "inf": "np.inf", "nan": "np.nan"}
    operators = {"^": "**"}
    keywords = (*keyword.kwlist, "np", "ValueError")
    logic = " and ", " or ", "not "
    function_head = "lambda {}:"

    def function_name(self, function: Function) -> str | None:
        return function.spelling.python

    def use(self, name: str) -> str:
        """What is not NumPy's is imported by its own name."""
        short = name if name.startswith("np.") else name.rpartition(".")[2]
        self.called.update((name, short))
        return short

    def module(self, definitions: Sequence[str]) -> str:
        helpers = helpers_for(self.called, "python.txt").values()
        paths = [name.rsplit(".", 1) for name in self.called if "." in name]
        imported = defaultdict[str, set[str]](set)
        for source, listed in (*paths, *(each for helper in helpers for each in _IMPORT.findall(helper))):
            imported[source].update(listed.split(", "))
        lines = [
            f"from {source} import {', '.join(sorted(names))}"
            for source, names in sorted(imported.items())
            if source.partition(".")[0] != "np"
        ]
        standard, others = [line for line in lines if "scipy" not in line], [x for x in lines if "scipy" in x]
        if any("np." in text for text in (*self.called, *helpers)):
            others.insert(0, "import numpy as np")
        imports = "\n\n".join("\n".join(group) for group in (standard, others) if group)
        blocks = [imports, *definitions, *(_IMPORT.sub("", helper) for helper in helpers)]
        return "\n\n\n".join(filter(None, blocks)) + "\n"

    def length(self, array: Node, axis: int) -> str:
        held = self._held(array, tree.ATOM)
        return f"{self.use('len')}({held})" if axis == 0 else f"{held}.shape[{axis}]"

    def _binding(self, node: Node) -> int:
        return tree.SUM - 1 if isinstance(node, tree.Cases) else super()._binding(node)

    def _power(self, base: Node, exponent: Node) -> str:
        match tree.ungrouped(exponent):
            case tree.Negative(tree.Number(times)):  # NumPy refuses a negative whole power of whole numbers.
                return f"{self._held(base, tree.ATOM)}**({-float(times)!r})"
        power, size = constant_value(exponent), constant_value(base)
        is_high = power is None or (power.is_integer() and power > _HIGHEST_WHOLE_POWER)
        if self._least(base) is not None and is_high and (size is None or tree.unbound(exponent)):
            real = f"{self.use('float')}({self.code(base)})" if size is None else repr(size)
            return f"{f'({real})' if real.startswith('-') else real}**{self._held(exponent, tree.ATOM)}"
        return super()._power(base, exponent)

    def _call(self, node: tree.Call) -> str:
        if node.function in ("complex_sqrt", "complex_ln", "arg"):
            # Adding 0j also turns an imaginary part of −0 into +0, which picks the side of the branch cut.
            name = self.use(ALL_FUNCTIONS[node.function].spelling.python or "")
            return f"{name}({self._held(tree.ungrouped(node.arguments[0]), tree.SUM)} + 0j)"
        return super()._call(node)

    def _in_every_entry(self, test: str) -> str:
        return f"{self.use('np.all')}({test})"

    def _is_undefined(self, node: Node) -> str:
        return f"{self.use('np.isnan')}({self.code(node)})" + (".any()" if self._rank(node) else "")

    def _cases(self, node: tree.Cases) -> str:
        pairs = ((test, self._held(tree.ungrouped(value), tree.SUM)) for test, value in self.branches(node))
        return " else ".join(f"{value} if {test}" if test else value for test, value in pairs)

    def _iterated(self, node: tree.Iterated) -> str:
        low, high = node.limits
        stop = f"{self._whole(high)} + 1" if self._least(high) is None else self.code(tree.shifted(high, 1))
        indices = f"{self.use('range')}({self._whole(low)}, {stop})"
        with self._inside(node) as index:
            terms = f"{self.code(node.body)} for {index} in {indices}"
        if node.operator == "each":
            return f"{self.use('np.array')}([{terms}])"
        if node.operator == "@":
            product = f"{self.use('functools.reduce')}({self.use('np.matmul')}"
            return f"{product}, ({terms}), {self.code(self._neutral(node))})"
        if node.operator == "*":
            return f"{self.use('math.prod')}(({terms}), start=1.0)"
        if self._rank(node):
            return f"{self.use('sum')}(({terms}), {self.code(self._neutral(node))})"
        return f"{self.use('sum')}({terms})"

    def _integral(self, node: tree.Integral) -> str:
        ends, (places, searches) = self._listed(node.limits), self._cuts(node)
        cuts = [
            *map(self.code, places),
            *(f"*{self.use(helper)}({self._anonymous(node, part)}, {ends})" for helper, part in searches),
        ]
        points = f", points=[{', '.join(cuts)}]" if cuts else ""
        return f"{self.use('integral')}({self._anonymous(node, node.body)}, {ends}{points})"

    def _of_arrays(self, node: tree.Array | tree.Block | tree.Filled | tree.Entry) -> str:
        match node:
            case tree.Entry():
                return self._entry(node)
            case tree.Filled(kind, sizes):
                listed = self._listed(sizes)
                return f"{self.use(f'np.{kind}')}({f'({listed})' if len(sizes) > 1 else listed})"
            case tree.Block(rows, is_vector=True):
                parts = (
                    self.code(part) if self._rank(part) < 2 else f"{self.code(part)}[:, 0]"
                    for (part,) in rows
                )
                return f"{self.use('np.hstack')}([{', '.join(parts)}])"
            case tree.Block(rows, lying):
                return f"{self.use('np.block')}([{', '.join(map(self._blocks, rows, lying))}])"
        lines = (
            f"[{self._listed(row.entries)}]" if isinstance(row, tree.Array) else self.code(row)
            for row in node.entries
        )
        # A matrix of integers would overflow in its powers, without a word.
        dtype = "" if self._is_complex(node) else f", {self.use('float')}"
        return f"{self.use('np.array')}([{', '.join(lines)}]{dtype})"

    def _blocks(self, row: Sequence[Node], is_lying: bool) -> str:
        def placed(block: Node) -> str:
            is_column = self._rank(block) == 1 and not is_lying
            return f"{self._held(block, tree.ATOM)}[:, None]" if is_column else self.code(block)

        return f"[{', '.join(map(placed, row))}]"

    def _entry(self, node: tree.Entry) -> str:
        """Python counts from 0, and from the end below that. So an index that may be below 1 goes to a helper."""
        if all((self._least(place) or 0) >= 1 for place in node.index):
            places = self._listed(tree.shifted(place, -1) for place in node.index)
            return f"{self._held(node.array, tree.ATOM)}[{places}]"
        return f"{self.use('entry')}({self.code(node.array)}, {', '.join(map(self._whole, node.index))})"
