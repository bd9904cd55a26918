"""Filling a draft with what was read: its equations, symbols and doubts, and what can only be shown."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from formulasheet.drafting.documents import Gloss
from formulasheet.drafting.drafts import Draft, equation_table, fault_of, symbol_table
from formulasheet.drafting.inline_quantities import Constants
from formulasheet.drafting.reader.atoms import Unreadable, atoms_of
from formulasheet.drafting.reader.spelling import key_of
from formulasheet.drafting.reader.statements import ReadLine
from formulasheet.drafting.reader.transcripts import Transcript
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.quantities.formatting import listed
from formulasheet.quantities.mixed import is_unknown
from formulasheet.quantities.unit import declared_unit
from formulasheet.records.symbols import Symbol


def filled_draft(
    blank: Draft, transcript: Transcript, glosses: Sequence[Gloss], root: Path, shared: SharedSymbols
) -> Draft:
    """The draft, in which any line that a record could not hold is only shown."""

    def drafted(lines: Iterable[ReadLine]) -> Draft:
        return _filled(blank, transcript.of_lines(lines), glosses)

    draft = drafted(transcript.lines)
    if not fault_of(draft, root, shared):
        return draft
    kept: list[ReadLine] = []
    for line in transcript.lines:
        fault = line.stated and fault_of(drafted([*kept, line]), root, shared)
        kept.append(ReadLine(line.latex, obstacle=fault) if fault else line)
    return drafted(kept)


def _filled(blank: Draft, transcript: Transcript, glosses: Sequence[Gloss]) -> Draft:
    new = {name: _glossed(transcript.symbols[name], glosses) for name in transcript.new}
    constants = Constants({**transcript.symbols, **new})
    stated = [each for each in map(constants.without_quantities, transcript.stated) if each]
    taken = [symbol for name, symbol in transcript.symbols.items() if name not in new]
    symbols = {
        name: symbol_table(symbol) | ({"value": constants.values[name]} if name in constants.values else {})
        for name, symbol in constants.symbols.items()
        if symbol not in taken
    }
    doubts = [doubt.text for doubt in transcript.doubts]
    doubts += [
        f'"{each.remark}" is kept as a caption; it could be a condition, a unit or a factor'
        for each in stated
        if each.remark
    ]
    doubts += _shape_doubts([each for each in constants.symbols.values() if each.name in new])
    if taken:
        names = listed([f"{symbol.name} ({symbol.meaning})" for symbol in taken])
        doubts.append(f"{names} {'is' if len(taken) == 1 else 'are'} taken from sheet.toml")
    units = [f"{name} in {each.unit}" for name, each in sorted(new.items()) if not is_unknown(each.unit)]
    unread = [line for line in transcript.lines if line.obstacle]
    return replace(
        blank,
        equations=tuple(map(equation_table, stated)),
        symbols=symbols,
        shown=tuple(line.latex for line in unread),
        doubts=tuple(doubts),
        remarks=(f"the prose gives {listed(units)}",) if units else (),
        obstacles=tuple(line.obstacle for line in unread),
    )


def gloss_of(symbol: Symbol, glosses: Sequence[Gloss]) -> Gloss | None:
    for gloss in glosses:
        with suppress(Unreadable):
            row = atoms_of(gloss.latex)
            own = row[:-1] if symbol.of and row[-1].is_brackets("()") else row
            if key_of(own) == key_of(atoms_of(symbol.latex)):
                return gloss
    return None


def _glossed(symbol: Symbol, glosses: Sequence[Gloss]) -> Symbol:
    """With the meaning and the unit that the prose gives it."""
    gloss = gloss_of(symbol, glosses)
    return replace(symbol, meaning=gloss.meaning, unit=declared_unit(gloss.unit or "?")) if gloss else symbol


def _shape_doubts(symbols: Sequence[Symbol]) -> list[str]:
    kinds = {
        kind: [symbol.name for symbol in symbols if len(symbol.shape) == rank]
        for rank, kind in ((1, "vector"), (2, "matrix"), (0, "scalar"))
    }
    if not kinds["vector"] and not kinds["matrix"]:
        return []
    found = "; ".join(f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names)
    return [f"the shapes are guessed from the notation ({found})"]
