"""Numbers, with their powers of ten and their units."""

import math
import re
from contextlib import suppress
from dataclasses import replace

from formulasheet.drafting.reader.atoms import Atom, Atoms, Unreadable, all_atoms
from formulasheet.drafting.reader.cursor import Cursor
from formulasheet.drafting.reader.letters import GROUPS, is_digits
from formulasheet.drafting.reader.spelling import key_of, latex_of
from formulasheet.equations import tree
from formulasheet.equations.tree import Node
from formulasheet.errors import SheetError
from formulasheet.quantities.reading import read_quantity
from formulasheet.quantities.unit import Unit, parse_unit

#: Upright, these are constants or a differential, and no units.
_NO_UNITS = ("e", "i", "j", "d")


def starts_number(cursor: Cursor) -> bool:
    after = cursor.ahead(1)
    return cursor.next.kind == "digits" or (
        cursor.next.is_sign(".") and after.kind == "digits" and not after.gap
    )


def number(cursor: Cursor) -> Node:
    start, scope = cursor.place, cursor.scope
    if is_digits(cursor.previous.above) and not cursor.next.gap:
        shown = latex_of(cursor.row[start - 1 : start + 1])
        scope.doubt(f"{shown} is read as it is displayed; its exponent may lack braces")
    text = _digits(cursor)
    last = cursor.previous
    if last.below:
        raise Unreadable(f"the number {text} has a subscript")
    if not last.above:
        text += _power_of_ten(cursor)
    value = float(text)
    if not math.isfinite(value):
        raise Unreadable(f"{text} is beyond the range of floating point")
    is_degrees = len(last.above) == 1 and last.above[0].is_sign("∘", "°")
    if last.above and not is_degrees:
        return cursor.raised(tree.Number(value, text), last.above)
    if unit := _unit(cursor, "°" if is_degrees else ""):
        return tree.Number(read_quantity(text, unit), text, unit)
    _doubt_slanted_unit(cursor)
    may_be_mixed = (
        cursor.next.kind == "fraction" and text.isdigit() and all(map(is_digits, cursor.next.parts))
    )
    if may_be_mixed and not scope.takes((*cursor.since(start), cursor.next), "a product", "a mixed number"):
        return tree.Group(tree.Binary("+", tree.Number(value, text), cursor.factor()))
    return tree.Number(value, text)


def _doubt_slanted_unit(cursor: Cursor) -> None:
    """A side that is a number and some letters, as in 9.81 m/s² without \\mathrm."""
    rest = cursor.rest
    is_whole_side = cursor.is_side and all(each.kind != "letter" for each in cursor.row[: cursor.place])
    if (
        is_whole_side
        and rest
        and all(each.kind == "letter" or each.is_sign("/") for each in rest)
        and not any(each.below for each in rest)
    ):
        with suppress(SheetError):
            unit = parse_unit("".join(_unit_text((each,)) for each in rest))
            cursor.scope.doubt(f"{latex_of(rest)} is read as symbols; it could be the unit {unit}")


def _digits(cursor: Cursor) -> str:
    """Digits that show as one number, with its point, its decimal comma or the marks between its thousands."""
    start, text = cursor.place, cursor.take()[0].text
    while not cursor.previous.has_scripts:
        atom, after = cursor.next, cursor.ahead(1)
        is_inside = after.kind == "digits" and not after.gap and not atom.gap
        if (atom.kind == "digits" and (not atom.gap or _is_spaced_group(text, atom))) or (
            atom.is_sign(".") and "." not in text and not atom.gap
        ):
            text += cursor.take()[0].text
        elif atom.is_sign(",") and is_inside and "." not in text:
            cursor.take(2)
            may_group = re.fullmatch(r"\d{3}(\.\d*)?", after.text) and not text.startswith("0")
            shown = latex_of(cursor.since(start))
            is_grouped = may_group and cursor.scope.takes(shown, "grouped thousands", "a decimal comma")
            if not may_group and atom.style != "braced":
                cursor.scope.doubt(f"{shown} is read with a decimal comma; it could be two numbers")
            text += after.text if is_grouped else f".{after.text}"
        else:
            break
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text, re.ASCII):
        raise Unreadable(f"{latex_of(cursor.since(start))} is no number")
    return text.removesuffix(".")


def _is_spaced_group(before: str, atom: Atom) -> bool:
    """As in 299 792 458 and 9.806 65."""
    _whole, point, decimals = before.partition(".")
    if point:
        return bool(decimals) and len(decimals) % 3 == 0 and len(atom.text) <= 4 and not atom.above
    return len(atom.text.partition(".")[0]) == 3


def _power_of_ten(cursor: Cursor) -> str:
    """The 'e-3' of 1.5 × 10⁻³ or of 1.5E-3, if one follows."""
    sign, ten = cursor.next, cursor.ahead(1)
    is_times_ten = sign.is_sign("×", "·") and ten.kind == "digits" and ten.text == "10" and not ten.below
    if is_times_ten and re.fullmatch(r"[-+]?\d{1,3}", exponent := key_of(ten.above, True)):
        cursor.take(2)
        return f"e{exponent}"
    if sign.kind in ("letter", "text") and sign.text in ("e", "E") and not sign.has_scripts and not sign.gap:
        length = 3 if ten.is_sign("+", "-") else 2
        written = cursor.rest[:length]
        if re.fullmatch(r"[-+]?\d{1,3}", exponent := key_of(written[1:])):
            shown = (cursor.previous, *written)
            if length == 2 or cursor.scope.takes(
                latex_of(shown, True), "one number", f"a term with {sign.text}"
            ):
                cursor.take(length)
                return f"e{exponent}"
    return ""


def _unit(cursor: Cursor, degrees: str) -> Unit | None:
    """The unit that follows a number in upright letters, if one does."""
    length = 0
    is_after_degrees = degrees or (
        cursor.next.is_sign("", "°") and (cursor.next.text or key_of(cursor.next.above) == "∘")
    )
    scale = cursor.ahead(0 if degrees else 1)
    if (
        is_after_degrees
        and scale.kind == "letter"
        and scale.text in "CF"
        and not scale.has_scripts
        and not scale.style
    ):
        cursor.scope.doubt(
            f"the {scale.text} after ° is read as a scale of temperature; it could be a symbol"
        )
        cursor.take(1 if degrees else 2)
        return parse_unit(f"°{scale.text}")
    while _is_of_a_unit(cursor, cursor.ahead(length)) or (
        length and cursor.ahead(length).is_sign("/", "·") and _is_of_a_unit(cursor, cursor.ahead(length + 1))
    ):
        length += 1
    written = cursor.rest[:length]
    if not written:
        return parse_unit(degrees) if degrees else None
    try:
        unit = parse_unit(degrees + _unit_text(written))
    except SheetError:
        return parse_unit(degrees) if degrees else None
    is_sign = degrees or written[0].kind == "sign"
    if unit.text == "%" and cursor.place > 1 and cursor.row[cursor.place - 2].is_sign("+", "-", "±"):
        cursor.scope.doubt("% is read as a hundredth; it could be a share of the term before it")
    if is_sign or cursor.scope.takes(written, f"the unit {unit}", "a factor"):
        cursor.take(length)
        return unit
    return None


def _is_of_a_unit(cursor: Cursor, atom: Atom) -> bool:
    if atom.is_brackets("()"):
        inside = [each for each in all_atoms(atom.parts[0]) if each.kind not in ("digits", "sign")]
        return bool(inside) and all(_is_of_a_unit(cursor, each) for each in inside)
    if atom.is_sign("%", "°", "‰") or (atom.is_sign("") and key_of(atom.above) == "∘"):
        return True
    text, vocabulary = atom.text.strip(), cursor.scope.vocabulary
    if atom.below or text in (*_NO_UNITS, *GROUPS, *vocabulary.words):
        return False
    known = vocabulary.by_key.get(key_of((atom.bare,)))
    if known and (len(text) > 1 or known.latex.startswith((r"\mathrm", r"\text"))):
        return False
    return atom.kind == "text" or atom.style == "upright" or (text == "Ω" and bool(atom.gap) and not known)


def _unit_text(row: Atoms) -> str:
    text = ""
    for atom in row:
        if atom.is_sign(""):
            atom = replace(atom.bare, text="°")
        inside = f"({_unit_text(atom.parts[0])})" if atom.parts else atom.text.strip()
        is_apart = text and atom.kind != "sign" and not text.endswith(("/", "·", "°"))
        text += f" {inside}" if is_apart else inside
        if power := key_of(atom.above, True):
            text += f"^({power})" if "/" in power else f"^{power}"
    return text
