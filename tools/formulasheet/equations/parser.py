"""Tokens to a tree, by recursive descent. Nothing that an author types is run as code."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from functools import cache, partial
from typing import TypeAlias, cast, get_args

from formulasheet import limits
from formulasheet.equations import forms, tree
from formulasheet.equations.functions import ALL_FUNCTIONS, FUNCTIONS
from formulasheet.equations.functions.row import Function
from formulasheet.equations.hints import undeclared_symbol, unknown_function
from formulasheet.equations.size_limits import check_size
from formulasheet.equations.symbol_names import find_name, spelled_out
from formulasheet.equations.tokens import HINTS, Token, tokenize
from formulasheet.equations.tree import Equation, Node, Operator, Relation
from formulasheet.errors import Problem, SheetError
from formulasheet.quantities.formatting import counted
from formulasheet.quantities.reading import read_quantity, split_quantity

#: The symbols that are functions, each with its parameters.
FunctionSymbols: TypeAlias = Mapping[str, tuple[str, ...]]

_RELATIONS = get_args(Relation)
_SIGNS = ("+", "-", "±", "∓")
_BOUND_IN_RULES = ("x", "y", "dx", "dy")
_BUILT_IN: dict[str, Node] = {"pi": tree.PI, "j": tree.IMAGINARY, "inf": tree.INFINITY}
_BUILT_IN["eye"] = tree.Filled("eye", is_inferred=True)
#: Names of functions that, without brackets, are far more likely to be a symbol that was not declared.
_USUAL_SYMBOLS = ("gamma", "Gamma", "Γ", "Re", "angle", "mean")
#: Format 1 reads these as functions even where a symbol has the same name. Any other function yields to a symbol.
_ALWAYS_FUNCTIONS = """sqrt exp ln log log10 log2 abs sign min max sin cos tan asin arcsin acos arccos atan arctan
    atan2 arctan2 sinh cosh tanh erf erfc ellipk transpose trace norm det inv solve cross diff partial"""


def parse_equation(
    text: str, symbols: Collection[str], parameters: FunctionSymbols | None = None
) -> Equation:
    """Parse a chain of relations over the declared symbols. With arrays, `sizing.sized` must follow."""
    parser = _Parser(text, symbols, parameters=parameters)
    equation = parser.chain()
    if free := parser.free_indices:
        # Parse again: a name such as j may have been read as something else before it turned up as an index.
        parser = _Parser(text, symbols, parameters=parameters)
        parser.bound = dict.fromkeys(free, "whole equation")
        equation = parser.chain()
    parser.finish(equation.sides)
    _check_relations(equation)
    if "!=" in equation.relations:
        raise SheetError("only a condition can hold !=", "Use <, > or =; or move it to when or assumes")
    for index in reversed(free):
        equation = equation.map(partial(tree.Iterated, "each", variable=index))
    return equation


def parse_condition(text: str, symbols: Collection[str]) -> tuple[Equation, ...]:
    """Parse chains joined by `and`. They may hold quantities in quotes: "0 < x and A < '10 deg'"."""
    parser = _Parser(text, symbols, is_condition=True)
    chains = parser.chains()
    parser.finish([side for chain in chains for side in chain.sides])
    for chain in chains:
        _check_relations(chain)
    return chains


def _check_relations(chain: Equation) -> None:
    if not chain.relations:
        raise SheetError("the equation has no relation", "Join two sides with =, ~=, <, <=, > or >=")
    if "!=" in chain.relations and len(chain.relations) > 1:
        raise SheetError("!= cannot be part of a chain", "Join the relations with 'and'")
    if {relation[0] for relation in chain.relations} >= {"<", ">"}:
        raise SheetError("the chain mixes < and >", "Write two equations")


def parse_expression(text: str, symbols: Collection[str]) -> Node:
    """Parse one side of an equation."""
    parser = _Parser(text, symbols)
    node = parser.sum()
    parser.finish([node])
    return node


def apply_rule(
    rule: str, parts: Mapping[str, Node], tidy: Callable[[Node], Node] = lambda node: node
) -> Node:
    """A rule of the table of functions, such as 'cos(x) * dx', with trees in place of its names.

    `tidy` may rewrite each node that the rule itself adds. A minus of the rule cancels one that follows it.
    """

    def filled(node: Node) -> Node:
        if isinstance(node, tree.BoundName):
            return parts[node.name]
        return tidy(tree.negated(node.operand) if isinstance(node, tree.Negative) else node)

    return tree.transform(_parsed_rule(rule), filled)


def apply_to_arguments(rule: str, call: tree.Call) -> Node:
    """A rule with the call's arguments in place of x and y."""
    return apply_rule(rule, dict(zip("xy", call.arguments, strict=False)))


@cache
def _parsed_rule(rule: str) -> Node:
    parser = _Parser(rule, _BOUND_IN_RULES, ALL_FUNCTIONS)
    node = parser.sum()
    parser.finish([node])
    bound = {name: tree.BoundName(name) for name in _BOUND_IN_RULES}
    return tree.substitute(tree.without_groups(node), bound)


class _Parser:
    """A parser of one text.

    From the loosest binding to the tightest, its rules are `sum`, `product`, `signed` (signs, ^ and .T) and `atom`.
    """

    def __init__(
        self,
        text: str,
        symbols: Collection[str],
        functions: Mapping[str, Function] = FUNCTIONS,
        is_condition: bool = False,
        parameters: FunctionSymbols | None = None,
    ) -> None:
        self.parameters = parameters or {}
        #: The variables of the sums and integrals that are open, each with the word that opened it.
        self.bound: dict[str, str] = {}
        #: The undeclared names that stand in an index and belong to no sum: the equation holds for each value.
        self.free_indices: list[str] = []
        self.open_indices = 0
        #: Which of the two signs of ± is read, if it can be read here, and whether one has been met.
        self.takes_upper: bool | None = None
        self.met_either = False
        self.is_condition = is_condition
        self.functions = functions
        self.tokens = tokenize(text)
        self.position = 0
        self.nesting = 0
        self.symbols = symbols
        self.undeclared: list[Problem] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def finish(self, sides: Sequence[Node]) -> None:
        if self.next.kind != "end":
            raise self.unexpected("Remove it, or add what is missing before it")
        if self.undeclared:
            raise SheetError.of(self.undeclared)
        for side in sides:
            check_size(side)

    def chain(self) -> Equation:
        sides, relations = [self.side()], []
        while self.next.text in _RELATIONS:
            relations.append(cast(Relation, self.take().text))
            sides.append(self.side())
        return Equation(tuple(sides), tuple(relations))

    def side(self) -> Node:
        """One side of a chain. A side with ± is read twice, and becomes the vector of its two values."""
        if self.is_condition:
            return self.sum()
        start, self.takes_upper, self.met_either = self.position, True, False
        upper = self.sum()
        if not self.met_either:
            return upper
        self.position, self.takes_upper, known = start, False, len(self.undeclared)
        lower = self.sum()
        del self.undeclared[known:]
        return tree.Array((upper, lower), is_either=True)

    def sign(self) -> Operator:
        if self.next.text in ("+", "-"):
            return cast(Operator, self.take().text)
        if self.takes_upper is None:
            raise self.unexpected("Only the side of an equation can have two values")
        self.met_either = True
        return "+" if (self.take().text == "±") == self.takes_upper else "-"

    def chains(self) -> tuple[Equation, ...]:
        chains = [self.chain()]
        while self.next.text == "and":
            self.take()
            chains.append(self.chain())
        return tuple(chains)

    def sum(self) -> Node:
        node = self.product()
        while self.next.text in _SIGNS:
            node = tree.Binary(self.sign(), node, self.product())
        return node

    def product(self) -> Node:
        node = self.signed()
        while self.next.text in ("*", "/", "@"):
            node = tree.Binary(cast(Operator, self.take().text), node, self.signed())
        joins_conditions = self.is_condition and self.next.text == "and"
        if (self.next.kind in ("name", "number") or self.next.text in ("(", "√")) and not joins_conditions:
            raise self.no_operator()
        return node

    def no_operator(self) -> SheetError:
        before, after = self.tokens[self.position - 1], self.next
        cause = f"no operator between '{before.text}' and '{after.text}' at column {after.column}"
        if self.is_condition and after.text == "or":
            return SheetError(
                "a condition cannot hold 'or'", "Use abs(x), or state the equation for each case"
            )
        if before.kind == "number" and after.text == "j":
            return SheetError(cause, f"Write '{before.text} * j'")
        if self.is_condition and before.kind == "number" and not self.declared(after.text):
            return SheetError(cause, f"Put a quantity in quotes: '{before.text} {after.text}'")
        return SheetError(cause, f"To multiply, write '{before.text} * {after.text}'")

    def signed(self) -> Node:
        self.nesting += 1
        if self.nesting > limits.NESTING:
            remedy = "Split it, and name its parts"
            raise SheetError(f"the equation nests more than {limits.NESTING} deep", remedy)
        node: Node
        if self.next.text in _SIGNS:
            sign, operand = self.sign(), self.signed()
            node = tree.Negative(operand) if sign == "-" else operand
        else:
            node = self.atom()
            while self.next.text in (".T", "["):
                if self.next.text == "[":
                    self.open_indices += 1
                    node = tree.Entry(node, self.listed("]"))
                    self.open_indices -= 1
                else:
                    self.take()
                    node = tree.Call("transpose", (node,))
            if self.next.text == "^":
                self.take()
                node = tree.Binary("^", node, self.signed())
        self.nesting -= 1
        return node

    def atom(self) -> Node:
        token = self.next
        if token.kind == "number":
            value = float(self.take().text)
            underflows = value == 0 and Decimal(token.text.lower().partition("e")[0]) != 0
            if underflows or not math.isfinite(value):
                remedy = "Use a smaller exponent"
                raise SheetError(f"{token.text} is beyond the range of floating point", remedy)
            return tree.Number(value, token.text)
        if token.kind == "quantity":
            if not self.is_condition:
                raise self.unexpected("Declare a quantity as a symbol with a value")
            return _quantity(self.take().text[1:-1])
        if token.kind == "name":
            self.take()
            return self.call(token) if self.next.text == "(" else self.name(token)
        if token.text == "(":
            self.take()
            inner = self.sum()
            self.close(token, ")")
            return tree.Group(inner)
        if token.text == "[":
            return tree.Array(self.listed("]"))
        if token.text == "√":
            self.take()
            if self.next.text == "(":
                return self.call(Token("name", "sqrt", token.column))
            if self.next.kind in ("name", "number"):
                return tree.Call("sqrt", (self.atom(),))
        raise self.unexpected("A number, a symbol or '(' belongs here")

    def quantity_or_sum(self) -> Node:
        """A limit or an argument, which may be a quantity in quotes."""
        return _quantity(self.take().text[1:-1]) if self.next.kind == "quantity" else self.sum()

    def listed(self, closing: str, read: Callable[[], Node] | None = None) -> tuple[Node, ...]:
        opening, read = self.take(), read or self.sum
        parts = [read()]
        while self.next.text == ",":
            self.take()
            parts.append(read())
        self.close(opening, closing)
        return tuple(parts)

    def close(self, opening: Token, closing: str) -> None:
        if self.next.kind == "end" or self.next.text in _RELATIONS:
            remedy = f"Add '{closing}'"
            raise SheetError(f"the '{opening.text}' at column {opening.column} is not closed", remedy)
        if self.next.text != closing:
            raise self.unexpected(f"Close the bracket with '{closing}'")
        self.take()

    def declared(self, text: str) -> str | None:
        return find_name(text, self.symbols)

    def function(self, text: str) -> Function | None:
        return next((row for row in self.functions.values() if text in (row.name, *row.aliases)), None)

    def name(self, token: Token) -> Node:
        if variable := find_name(token.text, self.bound):
            return tree.BoundName(variable)
        if symbol := self.declared(token.text):
            return forms.named_alone(symbol, self.parameters.get(symbol, ()), self.bound)
        if self.open_indices and len(spelled_out(token.text)) == 1 and token.text not in self.free_indices:
            self.free_indices.append(token.text)
        if not self.open_indices and (known := _BUILT_IN.get(spelled_out(token.text))):
            return known
        if self.function(token.text) and token.text not in _USUAL_SYMBOLS:
            remedy = f"Write {token.text}(x), and {token.text}(x)^2 for its square"
            raise SheetError(f"the function '{token.text}' at column {token.column} needs brackets", remedy)
        is_exponent = self.tokens[self.position - 2].text == "^"
        self.undeclared.append(undeclared_symbol(token.text, self.symbols, is_exponent))
        return tree.Name(token.text)

    def call(self, token: Token) -> Node:
        word, symbol = token.text, self.declared(token.text)
        if symbol and symbol in self.parameters:
            return forms.applied(symbol, self.parameters[symbol], self.listed(")", self.quantity_or_sum))
        is_symbol = symbol or find_name(word, self.bound) or spelled_out(word) in ("pi", "j")
        if is_symbol and word not in _ALWAYS_FUNCTIONS.split():
            remedy = f"To multiply, write '{word} * (...)'. For a function, declare it with of = [...]"
            raise SheetError(f"'{word}' at column {token.column} is a symbol, not a function", remedy)
        match word:
            case "diff" | "partial":
                node = forms.derivative(word, self.listed(")"))
                return (
                    forms.holding(node, self.held(), self.parameters) if self.next.text[:1] == "_" else node
                )
            case "eye" | "zeros":
                return forms.filled(word, self.listed(")"))
            case "sum" | "product" | "integral" | "at":
                return self.over_limits(word)
            case "cases":
                return self.cases()
        function = self.function(word) or self.function(spelled_out(word))
        if function is None:
            raise unknown_function(word)
        arguments = self.listed(")")
        if function.name == "diag" and len(arguments) > 1:
            arguments = (tree.Array(arguments),)
        if len(arguments) != (wanted := len(function.slopes)):
            cause = f"{word} takes {counted(wanted, 'argument')}, not {len(arguments)}"
            raise SheetError(cause, "Separate arguments with commas, and write decimals with a point")
        return tree.Call(function.name, arguments)

    def held(self) -> tuple[Node, ...]:
        """The symbols of a subscript such as _p or _(V, N)."""
        token = self.take()
        if token.text == "_" and self.next.text == "(":
            return self.listed(")")
        return (self.name(Token("name", token.text[1:], token.column)),)

    def over_limits(self, form: str) -> Node:
        variable, opening = self.variable_ahead(form), self.take()
        if variable in self.bound:
            cause = f"{variable} is the variable of the {self.bound[variable]} around this {form} already"
            raise SheetError(cause, "Give the inner one another name")
        self.bound[variable] = form
        body = self.sum()
        del self.bound[variable]
        if self.next.text != ",":
            raise self.unexpected(f"Write {forms.BINDERS[form]}")
        self.position += 2
        ends = []
        while self.next.text == ",":
            self.take()
            ends.append(self.quantity_or_sum())
        self.close(opening, ")")
        return forms.over_limits(form, body, variable, tuple(ends))

    def variable_ahead(self, form: str) -> str:
        """The second argument, which must be known before the first can be read."""
        depth = 0
        for position in range(self.position, len(self.tokens) - 2):
            token, name, after = self.tokens[position : position + 3]
            depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
            if depth == 0 or (depth == 1 and token.text == ","):
                if depth and name.kind == "name" and (after.text in (",", ")") or after.kind == "end"):
                    return self.declared(name.text) or name.text
                break
        raise forms.misused(form)

    def cases(self) -> Node:
        opening, values = self.take(), [self.sum()]
        conditions: list[tuple[Equation, ...]] = []
        while self.next.text == "," and len(values) > len(conditions):
            self.take()
            was_condition, self.is_condition = self.is_condition, True
            conditions.append(self.chains())
            self.is_condition = was_condition
            if self.next.text == ",":
                self.take()
                values.append(self.sum())
        if (
            self.next.text in _RELATIONS
            or not conditions
            or not all(c.relations for cs in conditions for c in cs)
        ):
            cause = f"cases at column {opening.column - 5} takes values and conditions in turn"
            raise SheetError(cause, "Write cases(value, x < a, value, x < b, otherwise)")
        self.close(opening, ")")
        for chains in conditions:
            for chain in chains:
                _check_relations(chain)
        return tree.Cases(tuple(values), tuple(conditions))

    def unexpected(self, remedy: str) -> SheetError:
        token = self.next
        if token.kind == "end":
            return SheetError("the equation ends too soon", remedy)
        cause = f"unexpected '{token.text}' at column {token.column}"
        return SheetError(cause, HINTS.get(token.text, remedy))


def _quantity(text: str) -> Node:
    """A quantity, with its value in SI and its digits as they were typed."""
    number, unit = split_quantity(text)
    return tree.Number(read_quantity(text, unit), f"{float(number):.15g}", unit)
