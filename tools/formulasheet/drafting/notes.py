"""`import FILE`: the displayed math of documents, as drafts."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from formulasheet import limits
from formulasheet.drafting.documents import Display, Findings, Gloss
from formulasheet.drafting.drafts import Draft
from formulasheet.drafting.filling import filled_draft, gloss_of
from formulasheet.drafting.reader.letters import defined_words
from formulasheet.drafting.reader.lines import DisplayLine, lines_of
from formulasheet.drafting.reader.scope import Vocabulary
from formulasheet.drafting.reader.transcripts import Transcript, transcribe
from formulasheet.drafting.shelving import id_from
from formulasheet.equations import tree
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.markup.definitions import expanded
from formulasheet.markup.scanner import LatexFault
from formulasheet.naming import is_portable
from formulasheet.records.symbols import Symbol


def drafts_of(documents: Sequence[Findings], root: Path, shared: SharedSymbols) -> list[Draft]:
    """A draft for each display, or for each labelled line of one that has several labels."""
    drafts: list[Draft] = []
    for findings in documents:
        done = {draft.file for draft in drafts}  # A file may be named beside the one that includes it.
        words, counts = likely_words(findings.inline), Counter[str]()
        for display in findings.displays:
            file = _from_root(display.file, root)
            for label, rows, fault in _groups(display) if file not in done else ():
                counts[file] += 1
                blank = _blank(display, file, label, counts[file])
                if rows:
                    transcript = _transcript([row.latex for row in rows], display.glosses, words, shared)
                    drafts.append(filled_draft(blank, transcript, display.glosses, root, shared))
                elif fault:
                    drafts.append(replace(blank, shown=(display.latex,), obstacles=(fault,)))
    return drafts


def _from_root(file: str, root: Path) -> str:
    path = Path(file).resolve()
    return Path(os.path.relpath(path, root) if path.drive == root.drive else path).as_posix()


def _transcript(
    lines: Sequence[str], glosses: Sequence[Gloss], words: set[str], shared: SharedSymbols
) -> Transcript:
    """Read the lines with the sheet's symbols, less any that the prose describes otherwise or the lines redefine."""
    known = {name: symbol for name, symbol in shared.declared.items() if symbol}
    likely = words | {
        word for word in defined_words(lines) if word.isupper() and word != "PV" and words.isdisjoint(word)
    }
    transcript = transcribe(lines, Vocabulary(known, likely_words=likely))
    valued = {
        found[0]
        for each in transcript.stated
        if (found := each.equation.definition) and not tree.names(found[1])
    }

    def is_another(symbol: Symbol) -> bool:
        gloss = gloss_of(symbol, glosses)
        is_renamed = gloss and _telling_words(gloss.meaning).isdisjoint(_telling_words(symbol.meaning))
        return bool(is_renamed) or (symbol.name in valued and symbol.value is not None)

    others = [
        name
        for name, symbol in transcript.symbols.items()
        if name not in transcript.new and is_another(symbol)
    ]
    rest = {name: symbol for name, symbol in known.items() if name not in others}
    return transcribe(lines, Vocabulary(rest, likely_words=likely)) if others else transcript


def _telling_words(meaning: str) -> set[str]:
    """The first five letters of each longer word, so that "gravity" is like "gravitational"."""
    return {word[:5] for word in re.findall(r"\w{4,}", meaning.lower())}


def likely_words(inline: Collection[str]) -> set[str]:
    """A run of letters that is all of some inline math is one name, unless its letters stand alone too."""
    bases = {found[1] for latex in inline if (found := re.fullmatch(r"\s*([A-Za-z]+)\s*(_.*)?", latex))}
    return {word for word in bases if len(word) > 1 and word[0].isupper() and bases.isdisjoint(word)}


def rows_of(display: Display) -> list[DisplayLine]:
    """Its lines, with the author's macros written out."""
    return lines_of(expanded(display.latex, display.macros), display.environment)


def _groups(display: Display) -> Iterator[tuple[str, list[DisplayLine], str]]:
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
    place = (
        f"{file}:{display.line}" if display.cell is None else f"{file}, cell {display.cell}:{display.line}"
    )
    id_ = id_from(label)
    return Draft(
        id=id_ or f"{stem}-{number}",
        module=stem,
        title=display.heading or label or Path(file).stem,
        place=place,
        file=file,
        source=(display.latex,),
        label=label if id_ else "",
    )
