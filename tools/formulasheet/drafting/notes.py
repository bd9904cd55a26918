"""`import FILE`: the displayed math of documents, as drafts."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from formulasheet import limits
from formulasheet.drafting.documents import Display, Findings
from formulasheet.drafting.drafts import Draft
from formulasheet.drafting.filling import filled_draft
from formulasheet.drafting.reader.letters import defined_words
from formulasheet.drafting.reader.lines import DisplayLine, lines_of
from formulasheet.drafting.reader.scope import Vocabulary
from formulasheet.drafting.reader.statements import transcribe
from formulasheet.drafting.shelving import id_from
from formulasheet.loading.shared_symbols import SharedSymbols
from formulasheet.markup.definitions import expanded
from formulasheet.markup.scanner import LatexFault
from formulasheet.naming import is_portable


def drafts_of(documents: Sequence[Findings], root: Path, shared: SharedSymbols) -> list[Draft]:
    """A draft for each display, or for each labelled line of one that has several labels."""
    known = {name: symbol for name, symbol in shared.declared.items() if symbol}
    drafts: list[Draft] = []
    files: set[str] = set()
    for findings in documents:
        # A file may be named beside the one that includes it.
        displays = [(each, shown_path(Path(each.file), root)) for each in findings.displays]
        displays = [(display, file) for display, file in displays if file not in files]
        files.update(file for _, file in displays)
        initials = {
            word
            for word in defined_words(each.latex.replace("&", "") for each, _ in displays)
            if len(word) > 2
        }
        vocabulary = Vocabulary(
            known, likely_words=likely_words(findings.inline) | set(filter(str.isupper, initials))
        )
        counts: Counter[str] = Counter()
        for display, file in displays:
            for label, rows, fault in _groups(display):
                counts[file] += 1
                blank = _blank(display, file, label, counts[file])
                if rows:
                    transcript = transcribe([row.latex for row in rows], vocabulary)
                    drafts.append(filled_draft(blank, transcript, display.glosses, root, shared))
                elif fault:
                    drafts.append(replace(blank, shown=(display.latex,), obstacles=(fault,)))
    return drafts


def shown_path(path: Path, root: Path) -> str:
    """From the sheet's root, so that a record holds no path of its author's machine."""
    path = path.resolve()
    inside = next((folder for folder in (root, root.parent) if path.is_relative_to(folder)), path.parent)
    return ("../" if inside == root.parent else "") + path.relative_to(inside).as_posix()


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
        origin=f"{file} {label}" if id_ else file,
        source=(display.latex,),
        is_unlabelled=not id_,
    )
