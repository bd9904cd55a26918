"""The sheet as a two-column PDF. Typst, which the extra `pdf` installs, sets it from plain data with sheet.typ."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata, util
from pathlib import Path
from typing import Any

from markdown_it.tree import SyntaxTreeNode

from formulasheet import limits
from formulasheet.calculate.statement import counted_in
from formulasheet.equations.conditions import Condition
from formulasheet.errors import Failure, SheetError
from formulasheet.files import read_bytes
from formulasheet.judge.measured.mark import second_marks
from formulasheet.judge.results import FormulaResult
from formulasheet.publish.marks import extents
from formulasheet.publish.pdf import typesetting
from formulasheet.publish.pdf.mathematics import Piece, mathematics
from formulasheet.publish.pictures import destination_of, figure_of, parsed_notes
from formulasheet.publish.reading_aids import explained_signs
from formulasheet.publish.reference import Reference
from formulasheet.publish.symbol_view import SymbolView, symbol_views, unit_grids
from formulasheet.quantities.formatting import TEXT
from formulasheet.records.formula import Formula, Sheet
from formulasheet.records.models import Citation
from formulasheet.running.fingerprints import content_digest, digest
from formulasheet.running.pool import Workers, outcome_of
from formulasheet.running.sealed import load, store
from formulasheet.verification.attachments import picture_format
from formulasheet.verification.results import Results

CACHE_FILE = "build/cache/sheet.pdf.cache"
_TEMPLATE = Path(__file__).with_name("sheet.typ")
_DEEPEST = 7  # Typst limits nested calls, so what lies deeper loses its layout and keeps its text.
_KINDS = {
    "paragraph": "paragraph",
    "heading": "paragraph",
    "em": "emphasis",
    "strong": "strong",
    "hardbreak": "break",
    "bullet_list": "list",
}


def can_print() -> bool:
    return util.find_spec("typst") is not None


def sheet_pdf(sheet: Sheet, results: Results) -> bytes | None:
    """The PDF, or None where Typst is not installed. It is cached, as the same content gives the same bytes."""
    with started_pdf(sheet, results) as finish:
        return finish()


@contextmanager
def started_pdf(sheet: Sheet, results: Results) -> Iterator[Callable[[], bytes | None]]:
    """The PDF is set during the block. Its function waits for that, and gives what `sheet_pdf` does."""
    if not can_print():
        yield lambda: None
        return
    template, data = _TEMPLATE.read_bytes(), sheet_content(sheet, results)
    content = json.dumps(data, ensure_ascii=False)
    pieces = [[entry["figure"], entry["notes"]] for module in data["modules"] for entry in module["formulas"]]
    pictures = {name: _picture(sheet, name) for name in _pictures_in(pieces)}
    code = content_digest(typesetting.__file__)
    file, key = sheet.root / CACHE_FILE, digest(code, template, content, metadata.version("typst"), pictures)
    if kept := load(file, key):
        yield lambda: kept
        return

    def finish() -> bytes:
        pdf = outcome_of(task)
        if isinstance(pdf, Failure):
            raise SheetError.of(pdf.problems) if pdf.problems else typesetting.refusal(pdf.error)
        store(file, key, pdf)
        return pdf

    with Workers(1) as workers:
        task = workers.submit(
            typesetting.compiled, template, content, pictures, timeout=limits.TIMEOUT_SECONDS
        )
        yield finish


def _picture(sheet: Sheet, name: str) -> typesetting.Picture:
    content = read_bytes(sheet.root / name, name)
    return typesetting.Picture(picture_format(content, Path(name).suffix.lower()), content)


def _pictures_in(piece: object) -> Iterator[str]:
    match piece:
        case ["picture", str(name), _]:
            yield name
        case [*parts]:
            for part in parts:
                yield from _pictures_in(part)


def sheet_content(sheet: Sheet, results: Results) -> dict[str, Any]:
    """Formulas with no result are left out, as they are from the site."""
    by_id = results.by_id()
    formulas = [formula for formula in sheet.formulas.values() if formula.id in by_id]
    keys = dict.fromkeys(citation.key for formula in formulas for citation in formula.sources)
    numbers = {key: number for number, key in enumerate(keys, 1)}
    modules: dict[str, list[dict[str, Any]]] = {}
    for formula in formulas:
        notes = _prose(SyntaxTreeNode(parsed_notes(sheet, formula)))
        figure = figure_of(sheet, formula)
        picture = ["picture", figure.file.name, figure.caption] if figure else None
        entry = _entry(formula, by_id[formula.id], numbers) | {"figure": picture, "notes": notes}
        modules.setdefault(formula.module, []).append(entry)
    return {
        "title": _line(sheet.title),
        "description": _line(sheet.description),
        "modules": [
            {"title": _line(sheet.modules[name]), "formulas": each} for name, each in modules.items()
        ],
        "sources": [_reference(Reference(key, sheet.sources[key])) for key in keys],
        "sources_note": _line(sheet.sources_note),
    }


def _entry(formula: Formula, result: FormulaResult, numbers: dict[str, int]) -> dict[str, Any]:
    excused = f", {len(result.planted.excused)} excused" if result.planted.excused else ""
    tested, views = extents(formula, result), symbol_views(formula)
    signs = [
        {"typeset": mathematics(sign), "meaning": words, "unit": None}
        for sign, words in explained_signs(formula)
    ]
    return {
        "id": formula.id,
        "title": _line(formula.title),
        "status": result.status,
        "mark": result.mark_words + excused,
        "equations": [
            {
                "typeset": mathematics(formula.latex(equation)),
                "caption": _line(formula.captions[number - 1]),
                "when": _chains(formula, formula.when(number)),
                "units": [(mathematics(sign), unit.pretty) for sign, unit in counted_in(formula, number)],
            }
            for number, equation in enumerate(formula.equations, 1)
        ],
        "shown": [mathematics(latex) for latex in formula.shown],
        "is_numbered": (result.validated and len(formula.equations) > 1)
        or any(extent.names_equations for extent in tested),
        "assumes": _chains(formula, formula.assumes),
        "tested": [{"typeset": mathematics(each.symbol.latex), "words": each.words} for each in tested],
        "measured": [
            [piece if isinstance(piece, str) else {"typeset": mathematics(piece.latex)} for piece in phrase]
            for phrase in second_marks(formula, result, TEXT)
        ],
        "notices": [f"{_line(notice)}." for notice in result.notices],
        "flaws": [f"{_line(str(flaw))}." for flaw in result.flaws],
        "symbols": [*map(_symbol, views), *signs],
        "grids": [
            {
                "symbols": [mathematics(view.latex) for view in group],
                "units": mathematics(group[0].unit_latex),
            }
            for group in unit_grids(view for view in views if view.symbol.value is None)
        ],
        "sources": _line(" ".join(_citation(each, numbers[each.key]) for each in formula.sources)),
    }


def _chains(formula: Formula, condition: Condition) -> list[Piece]:
    return [mathematics(formula.latex(chain)) for chain in condition]


def _symbol(view: SymbolView) -> dict[str, Any]:
    """Its unit is text if it has a caveat, and None if it is a grid, as those follow all the symbols."""
    is_constant = view.symbol.value is not None
    is_typeset = view.unit_latex and (is_constant or not (view.has_grid or view.caveat))
    is_worded = view.caveat or view.is_unknown
    return {
        "typeset": mathematics(view.latex),
        "meaning": _line(view.symbol.meaning) + (", complex" if view.symbol.is_complex else ""),
        "unit": mathematics(view.unit_latex) if is_typeset else view.plain_unit if is_worded else None,
    }


def _citation(citation: Citation, number: int) -> str:
    """Such as '[3] §9.4, listed: Current is proportional to voltage.'"""
    details = ", ".join(filter(None, (citation.where, citation.status)))
    return f"[{number}] {details}: {citation.claim}" if citation.claim else f"[{number}] {details}."


def _reference(item: Reference) -> str:
    parts = (item.authors, item.source.title, item.imprint, item.address or item.source.url)
    return _line(". ".join(filter(None, parts)))


def _line(text: str) -> str:
    return " ".join(text.split())


def _prose(node: SyntaxTreeNode, depth: int = 0) -> Piece | str:
    def inside(parent: SyntaxTreeNode) -> list[Piece | str]:
        return [_prose(child, depth + 1) for child in parent.children]

    match node.type:
        case "text":
            return node.content
        case "softbreak":
            return " "
        case "code_inline":
            return ["code", node.content]
        case "fence" | "code_block":
            return ["paragraph", ["code", node.content.rstrip()]]
        case "image" if node.token and (found := destination_of(node.token)) and found.file:
            return ["picture", found.file.name, node.content]
        case "html_inline":  # With HTML switched off, only math is of this type.
            return ["display" if node.meta["block"] else "math", mathematics(node.meta["latex"])]
        case _ if depth >= _DEEPEST:
            leaves = (leaf for leaf in node.walk(include_self=False) if not leaf.children)
            return ["row", *(_prose(leaf, depth) for leaf in leaves)]
        case "ordered_list":
            return ["numbered", node.attrs.get("start", 1), *inside(node)]
        case "table":
            return ["table", *(inside(row) for part in node.children for row in part.children)]
    return [_KINDS.get(node.type, "row"), *inside(node)]
