"""`import FILE`: the displayed math of documents, as drafts."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from formulasheet import limits
from formulasheet.drafting.documents import Display, Findings, Gloss
from formulasheet.drafting.drafts import Draft, equation_table, fault_of, symbol_table
from formulasheet.drafting.quantities import Constants
from formulasheet.drafting.reader.lines import Row, lines_of
from formulasheet.drafting.reader.pieces import Unreadable, pieces_of
from formulasheet.drafting.reader.scope import Context
from formulasheet.drafting.reader.spelling import key_of
from formulasheet.drafting.reader.statements import Line, Transcript, transcribe
from formulasheet.drafting.shelving import id_from
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.markup.definitions import expanded
from formulasheet.markup.scanner import LatexFault
from formulasheet.naming import is_portable
from formulasheet.quantities.formatting import listed
from formulasheet.quantities.unit import declared_unit
from formulasheet.records.symbols import Symbol


def drafts_of(findings: Findings, root: Path, shared: SharedSymbols) -> Iterator[Draft]:
    """A draft for each display, or for each labelled line of one that has several labels."""
    known = {name: symbol for name, symbol in shared.declared.items() if symbol}
    context = Context(known, likely_words=likely_words(findings.inline))
    counts: dict[str, int] = {}
    for display in findings.displays:
        for label, rows, fault in _groups(display):
            file = shown_path(Path(display.file), root)
            counts[file] = counts.get(file, 0) + 1
            blank = _blank(display, file, label, counts[file])
            if fault:
                yield replace(blank, shown=(display.latex,), obstacles=(fault,))
            elif rows:
                transcript = transcribe([row.latex for row in rows], context)
                yield _loading(blank, transcript, display.glosses, root, shared)


def shown_path(path: Path, root: Path) -> str:
    """From the sheet's root, so that a record holds no path of its author's machine."""
    path = path.resolve()
    inside = next((folder for folder in (root, root.parent) if path.is_relative_to(folder)), path.parent)
    return ("../" if inside == root.parent else "") + path.relative_to(inside).as_posix()


def likely_words(inline: Collection[str]) -> set[str]:
    """A run of letters that is all of some inline math is one name, unless its letters stand alone too."""
    bases = {found[1] for latex in inline if (found := re.fullmatch(r"\s*([A-Za-z]+)\s*(_.*)?", latex))}
    return {word for word in bases if len(word) > 1 and word[0].isupper() and bases.isdisjoint(word)}


def rows_of(display: Display) -> list[Row]:
    """Its lines, with the author's macros written out."""
    return lines_of(expanded(display.latex, display.macros), display.environment)


def _groups(display: Display) -> Iterator[tuple[str, list[Row], str]]:
    """The label and the lines of each draft, or else why the display's macros cannot be written out."""
    try:
        rows = rows_of(display)
    except LatexFault as fault:
        labels = (label for row in lines_of(display.latex) for label in row.labels)
        yield next(labels, display.label), [], fault.cause
        return
    if sum(bool(row.labels) for row in rows) > 1 or len(rows) > limits.EQUATIONS:
        yield from ((next(iter(row.labels), ""), [row], "") for row in rows)
    else:
        yield next((label for row in rows for label in row.labels), display.label), rows, ""


def _blank(display: Display, file: str, label: str, number: int) -> Draft:
    stem = id_from(Path(file).stem)[:50].rstrip("._-") or "notes"
    stem = stem if is_portable(stem) else f"notes-{stem}"
    place = f"{file}:{display.line}" if display.cell is None else f"{file}, cell {display.cell}:{display.line}"
    id_ = id_from(label)
    return Draft(
        id=id_ or f"{stem}-{number}",
        module=stem,
        title=display.heading or label or Path(file).stem,
        place=place,
        origin=f"{file} {label}" if id_ else file,
        source=(display.latex,),
        is_unlabelled=not id_,
    )


def _loading(
    blank: Draft, transcript: Transcript, glosses: Sequence[Gloss], root: Path, shared: SharedSymbols
) -> Draft:
    """The draft, in which any line that a record could not hold is only shown."""

    def drafted(lines: Iterable[Line]) -> Draft:
        return _filled(blank, transcript.of_lines(lines), glosses)

    draft = drafted(transcript.lines)
    if not fault_of(draft, root, shared):
        return draft
    kept: list[Line] = []
    for line in transcript.lines:
        fault = line.stated and fault_of(drafted([*kept, line]), root, shared)
        kept.append(Line(line.latex, obstacle=fault) if fault else line)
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
    doubts += [f'"{each.remark}" is kept as a caption; it could be a condition' for each in stated if each.remark]
    doubts += _shape_doubts([each for each in constants.symbols.values() if each.name in new])
    if taken:
        names = listed([f"{symbol.name} ({symbol.meaning})" for symbol in taken])
        doubts.append(f"{names} {'is' if len(taken) == 1 else 'are'} taken from sheet.toml")
    unread = [line for line in transcript.lines if line.obstacle]
    return replace(
        blank,
        equations=tuple(map(equation_table, stated)),
        symbols=symbols,
        shown=tuple(line.latex for line in unread),
        doubts=tuple(doubts),
        obstacles=tuple(line.obstacle for line in unread),
    )


def _glossed(symbol: Symbol, glosses: Sequence[Gloss]) -> Symbol:
    """With the meaning and the unit that the prose gives it."""
    for gloss in glosses:
        with suppress(Unreadable):
            row = pieces_of(gloss.latex)
            own = row[:-1] if symbol.of and row[-1].is_brackets("()") else row
            if key_of(own) == key_of(pieces_of(symbol.latex)):
                return replace(symbol, meaning=gloss.meaning, unit=declared_unit(gloss.unit or "?"))
    return symbol


def _shape_doubts(symbols: Sequence[Symbol]) -> list[str]:
    kinds = {
        kind: [symbol.name for symbol in symbols if len(symbol.shape) == rank]
        for rank, kind in ((1, "vector"), (2, "matrix"), (0, "scalar"))
    }
    if not kinds["vector"] and not kinds["matrix"]:
        return []
    found = "; ".join(f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names)
    return [f"the shapes are guessed from the notation ({found})"]
