"""The functions of the equation language, as LaTeX spells them."""

from functools import reduce

from formulasheet.drafting.reader.atoms import Atom, Atoms, Unreadable, split_at
from formulasheet.drafting.reader.constants import filled
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.letters import is_concentration, is_digits, is_marked_as_array
from formulasheet.drafting.reader.products import product, with_minus
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.drafting.reader.symbols import declared_at
from formulasheet.equations import tree
from formulasheet.equations.functions import FUNCTIONS
from formulasheet.equations.tree import Node

#: Without brackets after them, these are likelier to be symbols.
_ALSO_SYMBOLS = (
    "Re",
    "Im",
    "re",
    "im",
    "min",
    "max",
    "mean",
    "angle",
    "gamma",
    "real",
    "tr",
    "norm",
    "round",
)
_NAMES = {name: row.name for row in FUNCTIONS.values() for name in (row.name, *row.aliases) if len(name) > 1}
_NAMES |= {"sgn": "sign", "Tr": "trace", "lambertW": "lambertw", "LambertW": "lambertw", "lg": "log10"}
_NAMES |= {"tg": "tan", "ctg": "cot", "arctg": "atan"}
_RECIPROCALS = {"sech": "cosh", "csch": "sinh", "cosech": "sinh", "coth": "tanh"}
_SIZES = {"dim": 0, "rows": 0, "columns": 1}
#: Letters that are a function's usual sign. Any but Γ and J is as often an author's own function.
_LETTERS = {"Γ": "gamma", "K": "ellipk", "E": "ellipe", "W": "lambertw", "φ": "normal_pdf", "Φ": "normal_cdf"}
_LETTERS |= {"f_(t)": "student_pdf", "F_(t)": "student_cdf"}
_INVERSES = {name: f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_INVERSES |= {"normal_cdf": "normal_quantile", "student_cdf": "student_quantile"}
#: What a trigonometric function is seldom taken of by itself.
_RATES = ("k", "ω", "π", "n", "m")
_AROUND_ARGUMENTS = ("()", "[]", "{}")


def _names_function(cursor: Cursor, steps: int = 0) -> bool:
    """Whether the atom so many steps ahead is the name of a function."""
    atom, after = cursor.ahead(steps), cursor.ahead(steps + 1)
    name = atom.text.strip()
    if atom.kind not in ("word", "text") or name not in (*_NAMES, *_RECIPROCALS, *_SIZES, "eye", "zeros"):
        return False
    has_brackets = after.is_brackets(*_AROUND_ARGUMENTS)
    is_declared = (
        key_of((atom.bare,)) in cursor.scope.vocabulary.by_key or name in cursor.scope.vocabulary.words
    )
    if atom.style == "operator":
        return has_brackets or not (
            is_declared or (name in ("Re", "Im") and (atom.has_scripts or after.kind == "sign"))
        )
    if is_declared or name in ("Re", "Im"):
        return False
    return has_brackets or (name not in (*_ALSO_SYMBOLS, *_SIZES) and after.kind != "sign")


def function(cursor: Cursor) -> Node | None:
    """The call that starts here, if one does."""
    found = declared_at(cursor.scope, cursor.rest)
    if found and found.length > 1:
        return None
    if _names_function(cursor):
        return _named(cursor)
    return None if found else _lettered(cursor)


def _named(cursor: Cursor) -> Node:
    (head,) = cursor.take()
    word, scope = head.text.strip(), cursor.scope
    if word in ("eye", "zeros"):
        return cursor.raised(filled(cursor, "eye" if word == "eye" else "zeros", head.below), head.above)
    if head.below and word != "log":
        raise Unreadable(f"{latex_of((head,))} has a subscript")
    if (
        f"{word}{cursor.next.text}" in ("atan2", "arctan2")
        and len(split_at(next(iter(cursor.ahead(1).parts), ()), ",")) == 2
    ):
        word += cursor.take()[0].text
    name, power = _NAMES.get(word, word), head.above
    if key_of(power) == "-1":
        if name not in _INVERSES:
            raise Unreadable(f"{latex_of((head,))} is an inverse that the equation language lacks")
        name, power = _INVERSES[name], ()
    if word == "log" and not head.below and _is_to_base_10(cursor):
        name = "log10"
    arguments, outer_power = _arguments(cursor, head)
    takes_angle = name in FUNCTIONS and FUNCTIONS[name].takes_angle
    if (
        takes_angle
        and isinstance(arguments[0], tree.Number)
        and not arguments[0].unit
        and arguments[0].value > 7
    ):
        scope.doubt(f"the {arguments[0].text} of {word} is read in radians; it could be in degrees")
    node = _logarithm(cursor, head.below, arguments) if head.below else _call(cursor, name, arguments)
    return cursor.raised(cursor.raised(node, power), outer_power)


def _is_to_base_10(cursor: Cursor) -> bool:
    """The log that was just taken is, in decibels and before a concentration."""
    before = cursor.row[cursor.place - 2].text if cursor.place > 1 else ""
    is_usual = before in ("10", "20") or is_concentration(cursor.next)
    return cursor.scope.chooses(r"\log", "the logarithm to base 10", "the natural one", is_usual)


def _call(cursor: Cursor, name: str, arguments: tuple[Node, ...]) -> Node:
    if name in _RECIPROCALS:
        return tree.Binary("/", tree.number(1), _call(cursor, _RECIPROCALS[name], arguments))
    if name in _SIZES:
        shape = cursor.scope.shape(arguments[0])
        if len(shape) <= _SIZES[name]:
            raise Unreadable(f"{name} is taken of what is no vector or matrix")
        size = shape[_SIZES[name]]
        return tree.number(size) if isinstance(size, int) else tree.Name(size)
    if FUNCTIONS[name].shape != "entrywise" and name != "diag":
        names = [name for argument in arguments for name in tree.names(argument)]
        for each in (
            names if len(names) == 1 else (name for name in names if name[0].isupper() and name != "I")
        ):
            cursor.scope.mark_as_array(tree.Name(each))
    if name in ("min", "max") and len(arguments) > 1:
        return reduce(lambda left, right: tree.Call(name, (left, right)), arguments)
    if name == "diag" and len(arguments) > 1:
        return tree.Call(name, (tree.Array(arguments),))
    if len(arguments) != len(FUNCTIONS[name].slopes):
        raise Unreadable(f"{name} is given {len(arguments)} arguments")
    return tree.Call(name, arguments)


def _logarithm(cursor: Cursor, base: Atoms, arguments: tuple[Node, ...]) -> Node:
    if name := {"10": "log10", "2": "log2", "e": "ln"}.get(key_of(base)):
        return _call(cursor, name, arguments)
    return tree.Binary("/", _call(cursor, "ln", arguments), tree.Call("ln", (cursor.value_of(base),)))


def _arguments(cursor: Cursor, head: Atom) -> tuple[tuple[Node, ...], Atoms]:
    """The arguments, and any power that stands on their brackets and belongs to the function's value."""
    scope, start, brackets = cursor.scope, cursor.place - 1, cursor.next
    if brackets.is_brackets(*_AROUND_ARGUMENTS) and not brackets.below and brackets.parts[0][:1]:
        is_operand = is_concentration(brackets) or brackets.parts[0][0].kind == "table"
        shown: Atoms = (head, brackets)
        if not is_operand and (
            not brackets.above
            or scope.vocabulary.is_complete
            or scope.takes(shown, f"a power of {head.text}", f"{head.text} of a power")
        ):
            cursor.take()
            return _listed(cursor, brackets), brackets.above
        return (tree.ungrouped(cursor.factor()),), ()
    is_negative = cursor.next.is_sign("-") and bool(cursor.take())
    factors = [cursor.factor()]
    first_end = cursor.place
    while cursor.starts_factor() and _goes_on(cursor, head):
        factors.append(cursor.factor())
    whole, part = f"{head.text} of all of it", f"{head.text} of the first factor"
    if len(factors) > 1 and not scope.takes(cursor.since(start), whole, part):
        cursor.place, factors = first_end, factors[:1]
    elif _could_go_on(cursor) and not scope.takes((*cursor.since(start), cursor.next), "a product", whole):
        factors.append(cursor.factor())
    argument = product(scope, factors)
    if cursor.next.is_sign("/") and not _names_function(cursor, 1):
        shown = (*cursor.since(start), *cursor.rest[:2])
        if not scope.vocabulary.is_complete and not scope.takes(
            shown, "a quotient", f"{head.text} of a quotient"
        ):
            cursor.take()
            argument = tree.Binary("/", argument, cursor.factor())
    return (with_minus(argument) if is_negative else argument,), ()


def _goes_on(cursor: Cursor, head: Atom) -> bool:
    """Whether the next factor still belongs to an argument without brackets, as in sin ωt and sin k(x − vt)."""
    atom, last = cursor.next, cursor.previous
    if atom.is_brackets("()", "[]") and not atom.gap:
        is_coefficient = (
            last.kind == "digits"
            or last.text in _RATES
            or (last.kind == "fraction" and is_digits(last.parts[1]))
        )
        return is_coefficient and head.text.startswith(("sin", "cos", "tan"))
    is_small = atom.kind in ("letter", "accent") and last.kind in ("letter", "accent", "digits", "fraction")
    return (
        is_small
        and (not atom.gap or (last.text == "ω" and not cursor.scope.vocabulary.is_complete))
        and not _is_vector(atom)
    )


def _could_go_on(cursor: Cursor) -> bool:
    atom = cursor.next
    is_factor = atom.is_brackets("()", "[]") or (atom.kind == "letter" and not _is_vector(atom))
    return is_factor and not cursor.scope.vocabulary.is_complete


def _is_vector(atom: Atom) -> bool:
    return is_marked_as_array((atom,)) or (atom.kind == "accent" and atom.text == "ˆ")


def _listed(cursor: Cursor, brackets: Atom) -> tuple[Node, ...]:
    return tuple(tree.ungrouped(cursor.value_of(part)) for part in split_at(brackets.parts[0], ",", ";"))


def _lettered(cursor: Cursor) -> Node | None:
    """Γ(x), the Bessel function J_n(x), and those whose letter could be any function's."""
    scope, head, brackets = cursor.scope, cursor.next, cursor.ahead(1)
    if (
        head.kind != "letter"
        or not brackets.is_brackets("()")
        or brackets.gap
        or head.text in scope.vocabulary.words
    ):
        return None
    is_bessel = head.text == "J" and bool(head.below) and head.style == ""
    name = "besselj" if is_bessel else _LETTERS.get(key_of((Atom("letter", head.text, below=head.below),)))
    if key_of(head.above) == "-1":
        name = _INVERSES.get(name or "")
    if not name or (head.above and key_of(head.above) != "-1"):
        return None
    is_usual = head.text == "Γ" or head.style == "upright" or (is_bessel and head.below[0].kind == "digits")
    shown = (head, brackets.bare)
    if not scope.vocabulary.is_complete and not (
        is_usual and scope.takes(shown, f"the function {name}", "a symbol")
    ):
        return None
    cursor.take(2)
    order = (tree.ungrouped(cursor.value_of(head.below)),) if is_bessel else ()
    return cursor.raised(_call(cursor, name, (*order, *_listed(cursor, brackets))), brackets.above)
