"""A row of atoms to a tree, by recursive descent."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from formulasheet.drafting.reader import calculus, constants, functions, numbers, symbols
from formulasheet.drafting.reader.atoms import WIDE, Atom, Atoms, Unreadable, split_at
from formulasheet.drafting.reader.clauses import RELATIONS, VAGUE_RELATIONS, is_relation
from formulasheet.drafting.reader.cursor import END, Cursor
from formulasheet.drafting.reader.enclosures import enclosure
from formulasheet.drafting.reader.letters import is_letters
from formulasheet.drafting.reader.products import joined_by, product, with_minus
from formulasheet.drafting.reader.scope import Scope
from formulasheet.drafting.reader.slips import as_meant
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.equations import tree
from formulasheet.equations.complex_numbers import is_complex
from formulasheet.equations.tree import Equation, Node, Operator, Relation

_SIGNS = ("+", "-", "±", "∓")
_NO_FUNCTIONS = ("lim", "sup", "inf", "arg max", "arg min", "lim inf", "lim sup")


def sides_of(row: Atoms) -> tuple[list[Atoms], list[Relation]]:
    if vague := next((atom for atom in row if atom.is_sign(*VAGUE_RELATIONS)), None):
        raise Unreadable(f"{vague.text} is no relation that can be tested")
    plain = tuple(atom.bare if is_relation(atom) else atom for atom in row)
    return split_at(plain, *RELATIONS), [RELATIONS[atom.text] for atom in row if is_relation(atom)]


def side_of(row: Atoms, scope: Scope) -> Node:
    """One with ± is read twice, and is the vector of its two values."""
    scope.takes_upper, scope.met_either = True, False
    upper = Expression(row, scope, is_side=True).whole()
    if not scope.met_either:
        return upper
    scope.takes_upper = False
    return tree.Array((upper, Expression(row, scope).whole()), is_either=True)


class Expression(Cursor):
    """From the loosest binding to the tightest: `sum`, `term`, `factors` (side by side) and `factor`."""

    def __init__(self, row: Atoms, scope: Scope, is_side: bool = False) -> None:
        super().__init__(row if scope.vocabulary.is_complete else as_meant(row, scope), scope, is_side)

    def whole(self) -> Node:
        node = self.sum()
        if self.next.is_sign("mod"):
            if len(list(tree.terms(node))) > 1 and not isinstance(node, tree.Group):
                raise Unreadable("it is not plain how much of the sum mod takes")
            self.take()
            node = tree.Call("mod", (tree.ungrouped(node), tree.ungrouped(self.term())))
        if self.next is not END:
            raise self.unexpected()
        return node

    def value_of(self, row: Atoms) -> Node:
        return Expression(row, self.scope).whole()

    def condition_of(self, row: Atoms) -> tuple[Equation, ...]:
        chains = []
        for part in split_at(row, ";"):
            sides, relations = sides_of(part)
            if not relations:
                raise Unreadable(f"{latex_of(part)} is no condition")
            chains.append(Equation(tuple(map(self.value_of, sides)), tuple(relations)))
        if len(chains) > 1 and not self.scope.vocabulary.is_complete:
            self.scope.doubt(f"the conditions {latex_of(row)} are read as all holding; one could be enough")
        return tuple(chains)

    def sum(self) -> Node:
        node = self.term()
        while self.next.is_sign(*_SIGNS):
            node = tree.Binary(self.sign(), node, self.term())
        return node

    def sign(self) -> Operator:
        (atom,) = self.take()
        if atom.has_scripts:
            raise Unreadable(f"the sign {atom.text} has a script")
        if atom.text in ("+", "-"):
            return cast(Operator, atom.text)
        self.scope.met_either = True
        return "+" if (atom.text == "±") == self.scope.takes_upper else "-"

    def term(self, stops_at: Callable[[Atom], bool] = lambda atom: False) -> Node:
        node = product(self.scope, self.factors(stops_at))
        while not stops_at(self.ahead(1)):
            if self.next.is_sign("·", "×", "*") and not self.next.has_scripts:
                sign = self.take()[0].text
                if sign == "*" and isinstance(node, tree.Name) and node.shown_with:
                    self.scope.doubt("* is read as a product; it could be a convolution")
                node = joined_by(self.scope, sign, node, self.factors(stops_at))
            elif self.next.is_sign("/", "÷"):
                node = self.divided(node, stops_at)
            else:
                break
        return node

    def divided(self, above: Node, stops_at: Callable[[Atom], bool]) -> Node:
        """In a/bc the c is usually below the line, and in 1/2 x the x above it."""
        start = self.place - 1
        self.take()
        first, *others = self.factors(stops_at)
        if others:
            is_coefficient = isinstance(first, tree.Number) and self.row[start].kind == "digits"
            is_coefficient &= others[0] != tree.PI and not self.row[start].has_scripts
            readings = ("dividing by all the factors", "dividing by the first alone")
            if self.scope.chooses(self.since(start), *readings, not is_coefficient):
                return tree.Binary("/", above, product(self.scope, [first, *others]))
        return product(self.scope, [tree.Binary("/", above, first), *others])

    def factors(self, stops_at: Callable[[Atom], bool]) -> list[Node]:
        if self.next.is_sign(*_SIGNS):
            sign, (first, *others) = self.sign(), self.factors(stops_at)
            return [with_minus(first) if sign == "-" else first, *others]
        factors = [self.factor()]
        while self.starts_factor() and not stops_at(self.next):
            if self.next.gap >= WIDE and not self.is_side:
                raise Unreadable(f"a wide gap parts {latex_of(self.row)}, as in a list")
            factors.append(self.factor())
        return factors

    def starts_factor(self) -> bool:
        return (
            self.next.kind != "sign" or self.next.is_sign("∑", "∏", "∫", "∂") or numbers.starts_number(self)
        )

    def factor(self) -> Node:
        node = self.operand()
        if self.next.is_sign("!"):
            if self.ahead(1).is_sign("!"):
                raise Unreadable("the equation language has no double factorial")
            node = self.raised(tree.Call("factorial", (tree.ungrouped(node),)), self.take()[0].above)
        return node

    def operand(self) -> Node:
        atom = self.next
        if atom.kind == "digits" and atom.style in ("bold", "double-struck") and atom.text in ("0", "1"):
            self.take()
            return self.raised(
                constants.filled(self, "eye" if atom.text == "1" else "zeros", atom.below), atom.above
            )
        if (
            atom.kind == "word"
            and atom.text.replace("\u2009", " ") in _NO_FUNCTIONS
            and atom.style == "operator"
        ):
            raise Unreadable(f"the equation language has no {atom.text}")
        found = symbols.declared_at(self.scope, self.rest)
        is_whole_symbol = bool(found) and atom.kind == "fraction"
        if node := (None if is_whole_symbol else calculus.derivative(self)) or functions.function(self):
            return node
        if node := symbols.declared(self) or self.mean_of_array():
            return node
        if numbers.starts_number(self):
            return numbers.number(self)
        if is_letters(atom):
            return constants.constant(self) or symbols.new_symbol(self)
        if atom.kind != "sign":
            return enclosure(self)
        if atom.is_sign("∑", "∏"):
            return calculus.iterated(self)
        if atom.is_sign("∫"):
            return calculus.integral(self)
        if atom.is_sign("∞") and not atom.has_scripts:
            self.take()
            return tree.INFINITY
        raise self.unexpected()

    def mean_of_array(self) -> Node | None:
        """x̄ is the mean where x is a declared vector or matrix. Otherwise it is a symbol of its own."""
        atom = self.next
        if atom.kind != "accent" or atom.text != "¯" or not atom.parts[0]:
            return None
        *before, last = atom.parts[0]
        key = key_of((*before, replace(last, below=last.below or atom.below)))
        for symbol, sign in self.scope.vocabulary.entries:
            if key_of(sign) == key:
                self.take()
                return self.raised(tree.Call("mean", (self.scope.known(symbol),)), atom.above)
        return None

    def raised(self, base: Node, above: Atoms) -> Node:
        if not above:
            return base
        scope, mark = self.scope, key_of(above)
        if mark in ("T", "⊤") and self.is_transposed(base, above[0]):
            return tree.Call("transpose", (tree.ungrouped(base),))
        if mark == "*":
            complex_names = [name for name, symbol in scope.symbols.items() if symbol.is_complex]
            if not scope.vocabulary.is_complete and not is_complex(base, complex_names):
                raise Unreadable("a star stands on what is not known to be complex")
            return tree.Call("conj", (tree.ungrouped(base),))
        if mark == "+" and len(scope.shape(base)) == 2:
            return tree.Call("pinv", (tree.ungrouped(base),))
        if len(scope.shape(base)) == 1 and mark == "2":
            return tree.Call("dot", (tree.ungrouped(base),) * 2)
        if len(scope.shape(base)) == 2 and mark == "-1":
            return tree.Call("inv", (tree.ungrouped(base),))
        exponent = tree.ungrouped(self.value_of(above))
        return tree.Binary("^", base, exponent)

    def is_transposed(self, base: Node, mark: Atom) -> bool:
        if self.scope.shape(base):
            return True
        is_plain = mark.text == "⊤" or mark.style or mark.kind == "text"
        if self.scope.vocabulary.is_complete and not is_plain:
            return False
        holds_number = isinstance(base, tree.Group) and any(
            isinstance(term, tree.Number) for _, term in tree.terms(base)
        )
        is_a_symbol = "T" in self.scope.names or "T" in self.scope.vocabulary.words
        if is_plain or self.scope.chooses("^T", "a transpose", "a power", not (holds_number or is_a_symbol)):
            for name in tree.names(base):
                self.scope.mark_as_array(tree.Name(name))
            return True
        return False

    def unexpected(self) -> Unreadable:
        if self.next is END:
            return Unreadable(f"{latex_of(self.row)} ends too soon" if self.row else "a part of it is empty")
        if self.next.is_sign("…", "⋯", "⋮", "⋱", "."):
            return Unreadable("its dots stand for something that is not written out")
        return Unreadable(f"{latex_of((self.next,))} has no meaning there in the equation language")
