"""Sums, products, integrals, derivatives and the evaluation bar."""

from dataclasses import replace
from typing import Literal, NamedTuple

from formulasheet import limits
from formulasheet.drafting.reader.atoms import Atom, Atoms, Unreadable, all_atoms, split_at
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.letters import is_letters
from formulasheet.drafting.reader.scope import Scope
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.drafting.reader.symbols import declared_at
from formulasheet.equations import tree
from formulasheet.equations.printers.text import to_text
from formulasheet.equations.tree import Node
from formulasheet.equations.values import constant_value

_ONE = Atom("digits", "1")


def iterated(cursor: Cursor) -> Node:
    """A sum or a product reaches to the end of its term."""
    scope, start, (sign,) = cursor.scope, cursor.place, cursor.take()
    index, *low = split_at(sign.below, "=") if sign.below else [_implied_index(cursor, sign)]
    if not _is_variable(scope, index) or len(low) > 1:
        raise Unreadable(f"{latex_of((sign,))} does not run over one index")
    ends = tuple(map(cursor.value_of, (*low, sign.above))) if low and sign.above else ()
    if not ends and (low or sign.above):
        if low:
            raise Unreadable(f"{latex_of((sign,))} has no upper limit")
        ends = (tree.number(1), cursor.value_of(sign.above))
        scope.doubt(f"{latex_of((sign,))} is read as starting at 1")

    def is_another(atom: Atom) -> bool:
        is_same_index = key_of(split_at(atom.below, "=")[0]) in (key_of(index), "")
        return atom.is_sign("∑", "∏") and is_same_index

    with scope.binding(index, _size(scope, ends)) as variable:
        body = tree.ungrouped(cursor.term(is_another))
    if cursor.next.is_sign("+", "-") and not cursor.ahead(1).is_sign("∑", "∏"):
        scope.doubt(
            f"the {latex_of((sign.bare,))} is read as ending with {latex_of(cursor.since(start + 1))}"
        )
    elif sign.text == "∏" and any(each.is_sign("/") for each in cursor.since(start)):
        scope.doubt(
            f"the {latex_of((sign.bare,))} is read as taking in all of {latex_of(cursor.since(start + 1))}"
        )
    if ends and constant_value(ends[0]) == 0 and not scope.vocabulary.is_complete:
        body = _counted_from_1(scope, body, variable)
    return tree.Iterated("+" if sign.text == "∑" else "*", body, variable, ends)


def _implied_index(cursor: Cursor, sign: Atom) -> Atoms:
    subscripts = (each for atom in all_atoms(cursor.rest) for each in atom.below)
    index = next((each for each in subscripts if each.kind == "letter" and each.text in "ijk"), None)
    if index is None:
        raise Unreadable(f"nothing says what {latex_of((sign,))} runs over")
    cursor.scope.doubt(f"{latex_of((sign,))} is read as running over {index.text}")
    return (index.bare,)


def _size(scope: Scope, ends: tuple[Node, ...]) -> int | str:
    """The length of a list whose entries the sum takes; "" where it has none."""
    match tuple(map(tree.ungrouped, ends)):
        case (tree.Number(1), tree.Number(last)) if last.is_integer():
            return int(last)
        case (tree.Number(1), tree.Name(name)) | (
            tree.Number(0),
            tree.Binary("-", tree.Name(name), tree.Number(1)),
        ):
            return name
        case (low, high) if tree.is_infinite(high) or constant_value(low) not in range(limits.MATRIX_SIDE):
            return ""
    return scope.open_size


def _counted_from_1(scope: Scope, body: Node, variable: str) -> Node:
    def moved(node: Node) -> Node:
        if isinstance(node, tree.Entry) and variable in tree.unbound(node):
            scope.doubt(
                f"the entries of {to_text(node.array)} are counted from 1 here, and from 0 in the source"
            )
            index = (tree.shifted(each, 1) if variable in tree.unbound(each) else each for each in node.index)
            return tree.Entry(node.array, tuple(index))
        return node

    return tree.transform(body, moved)


def _is_variable(scope: Scope, row: Atoms) -> bool:
    found = declared_at(scope, row)
    return (len(row) == 1 and is_letters(row[0])) or bool(found and found.length == len(row))


def _without_upright_d(atom: Atom) -> Atom | None:
    """The x of \\mathrm{dx}, which is one word; None for any other atom."""
    if atom.kind != "word" or atom.style != "upright" or not atom.text.startswith("d"):
        return None
    return replace(atom, text=atom.text[1:], kind="word" if len(atom.text) > 2 else "letter")


def _differential(scope: Scope, row: Atoms) -> tuple[Atoms, int] | None:
    """The variable of the dx that starts this row, and how many atoms the two take."""
    first = row[0] if row else Atom("sign")
    if rest := _without_upright_d(first):
        return (rest,), 1
    if first.text.strip() != "d" or first.has_scripts or not is_letters(first) or len(row) < 2:
        return None
    if found := declared_at(scope, row[1:]):
        return row[1 : found.length + 1], found.length + 1
    return (row[1:2], 2) if is_letters(row[1]) and row[1].style != "operator" else None


def integral(cursor: Cursor) -> Node:
    scope, (sign,) = cursor.scope, cursor.take()
    if not sign.below or not sign.above:
        raise Unreadable("an integral lacks its two limits")
    ends = (cursor.value_of(split_at(sign.below, "=")[-1]), cursor.value_of(split_at(sign.above, "=")[-1]))
    shown, integrand, length = _integrand(cursor)
    cursor.take(length)
    with scope.binding(shown) as variable:
        if integrand:
            body = tree.ungrouped(cursor.value_of(integrand))
        else:
            body = cursor.term() if cursor.starts_factor() else tree.number(1)
    fixed = [name for name in tree.names(body) if name in scope.names.values() and not scope.symbols[name].of]
    if fixed:
        verb = "is" if len(fixed) == 1 else "are"
        remedy = f'give one that changes with it of = ["{variable}"]'
        scope.doubt(f"{', '.join(fixed)} {verb} held fixed in the integral over {variable}; {remedy}")
    return tree.Integral(body, variable, ends)


def _integrand(cursor: Cursor) -> tuple[Atoms, Atoms, int]:
    """The variable, what stands before its differential, and how many atoms all that takes."""
    row, scope, inner = cursor.rest, cursor.scope, 0
    is_upright = any(each.style == "upright" and each.text.startswith("d") for each in row)
    for place, atom in enumerate(row):
        if atom.is_sign("∫"):
            inner += 1
        found = _differential(scope, row[place:]) if atom.style == "upright" or not is_upright else None
        if found and atom.kind == "word" and key_of((atom.bare,)) in scope.vocabulary.by_key:
            found = (
                None if any(_differential(scope, row[at:]) for at in range(place + 1, len(row))) else found
            )
        if found and (not inner or not place):
            return found[0], row[:place], place + found[1]
        inner -= bool(found)
    for place, atom in enumerate(row):
        numerator = atom.parts[0] if atom.kind == "fraction" and not _is_derivative(scope, atom) else ()
        for at in range(len(numerator)):
            if (found := _differential(scope, numerator[at:])) and at + found[1] == len(numerator):
                rest = replace(atom, parts=(numerator[:at] or (_ONE,), atom.parts[1]))
                return found[0], (*row[:place], rest), place + 1
    raise Unreadable("an integral lacks its differential")


class _Differential(NamedTuple):
    """The ∂x² of a derivative's denominator."""

    variable: Atoms
    order: int


def _order(above: Atoms) -> int:
    if above and not key_of(above).isdigit():
        raise Unreadable("the order of a derivative is no plain number")
    return int(key_of(above) or 1)


def _after_d(row: Atoms) -> tuple[Atom, Atoms] | None:
    """The d or ∂ that starts this row, and the rest."""
    if row and (rest := _without_upright_d(row[0])):
        return Atom("letter", "d", style="upright"), (rest, *row[1:])
    is_d = row and row[0].text.strip() in ("d", "∂") and not row[0].below and row[0].style != "bold"
    return (row[0], row[1:]) if is_d else None


def _steps(scope: Scope, denominator: Atoms) -> list[_Differential]:
    """Empty if the denominator is anything but differentials."""
    steps, row = [], denominator
    while row:
        if not (parts := _after_d(row)) or not parts[1] or parts[0].above:
            return []
        found, row = declared_at(scope, parts[1]), parts[1]
        length = found.length if found else 1
        *before, last = row[:length]
        power = found.exponent if found else last.above if key_of(last.above).isdigit() else ()
        if not found and not is_letters(last):
            return []
        steps.append(
            _Differential(
                (*before, replace(last, above=last.above[: len(last.above) - len(power)])), _order(power)
            )
        )
        row = row[length:]
    return steps


def _is_derivative(scope: Scope, fraction: Atom) -> bool:
    above, below = fraction.parts
    if not (parts := _after_d(above)) or not _steps(scope, below):
        return False
    if parts[0].text == "∂":
        return True
    by_key = scope.vocabulary.by_key
    is_declared = key_of(above) in by_key and key_of(below) in by_key
    if above[0].kind == "word" or below[0].kind == "word":
        return not is_declared and not (key_of(above[:1]) in by_key and above[0].kind == "word")
    if parts[0].style == "upright" or parts[0].kind == "text":
        return True
    return not is_declared and not scope.vocabulary.is_complete


def derivative(cursor: Cursor) -> Node | None:
    """The derivative that starts here as a fraction, or as dy/dx."""
    scope, fraction, length = cursor.scope, cursor.next, 1
    if fraction.kind != "fraction":
        if not cursor.ahead(2).is_sign("/"):
            return None
        fraction, length = Atom("fraction", parts=(cursor.rest[:2], cursor.rest[3:5])), 5
    if (
        all(len(part) > 1 and part[0].text == "D" and not part[0].has_scripts for part in fraction.parts)
        and fraction.parts[1][1].text == "t"
    ):
        raise Unreadable("the equation language has no material derivative")
    if not _is_derivative(scope, fraction):
        return None
    parts, steps = _after_d(fraction.parts[0]), _steps(scope, fraction.parts[1])
    assert parts
    sign, operand = parts
    if (
        sign.text == "d"
        and not sign.style
        and not scope.takes((fraction.bare,), "a derivative", "a quotient")
    ):
        return None
    if _order(sign.above) != sum(step.order for step in steps):
        raise Unreadable(f"the orders of {latex_of((fraction.bare,))} differ")
    cursor.take(length)
    node = tree.ungrouped(cursor.value_of(operand) if operand else _operand(cursor))
    kind: Literal["diff", "partial"] = "partial" if sign.text == "∂" else "diff"
    for step in reversed(steps):
        variable = scope.bound.get(key_of(step.variable))
        node = tree.Derivative(
            kind, node, variable or scope.symbol(step.variable).name, step.order, bool(variable)
        )
    return cursor.raised(node, fraction.above)


def _operand(cursor: Cursor) -> Node:
    """What d/dx acts on: the brackets that follow it, or else the rest of the term."""
    if cursor.next.kind == "brackets":
        return cursor.factor()
    start = cursor.place
    node = cursor.term()
    if cursor.place > start + 1:
        cursor.scope.doubt(f"the derivative is read as acting on all of {latex_of(cursor.since(start))}")
    return node


def evaluated(cursor: Cursor, brackets: Atom) -> Node:
    """[f] or f| with x = a below it, and perhaps b above."""
    variable, low = split_at(brackets.below, "=")
    ends = tuple(cursor.value_of(end) for end in (low, split_at(brackets.above, "=")[-1]) if end)
    if not _is_variable(cursor.scope, variable):
        raise Unreadable(f"{latex_of(variable)} is no variable at which to evaluate")
    with cursor.scope.binding(variable) as name:
        return tree.Evaluated(tree.ungrouped(cursor.value_of(brackets.parts[0])), name, ends)


def holding(cursor: Cursor, node: tree.Derivative, below: Atoms) -> Node:
    """(∂S/∂T) with what is held fixed below it."""
    held = [cursor.value_of(part) for part in split_at(below, ",")]
    if not all(isinstance(each, tree.Name) for each in held):
        raise Unreadable(f"{latex_of(below)} is no list of symbols to hold fixed")
    return replace(node, held=tuple(name for each in held for name in tree.names(each)))
