"""The words by which each formula is found. The sheet's filter and the site's search rank them."""

import json
from collections.abc import Iterator

from markdown_it.token import Token

from formulasheet.publish.math_text import math_text
from formulasheet.publish.pictures import parsed_notes
from formulasheet.publish.symbol_view import symbol_views
from formulasheet.records.formula import Formula, Sheet


def formula_index(sheet: Sheet) -> str:
    """A script, since a page that is opened from a file may not fetch JSON."""
    entries = [_entry(sheet, formula) for formula in sheet.formulas.values()]
    return f"window.formulasheetIndex = {json.dumps(entries)};\n"


def _entry(sheet: Sheet, formula: Formula) -> dict[str, object]:
    """Each list holds phrases or paragraphs of plain text."""
    symbols = [(view.symbol, math_text(view.latex)) for view in symbol_views(formula)]
    captions = [*formula.captions, formula.figure.caption if formula.figure else ""]
    return {
        "id": formula.id,
        "title": [f"{formula.title} (draft)" if formula.is_draft else formula.title],
        "keywords": formula.keywords,
        "captions": list(filter(None, captions)),
        "notes": ["".join(_words(token)) for token in parsed_notes(sheet, formula) if token.content],
        "meanings": [f"{sign}: {symbol.meaning}" for symbol, sign in symbols],
        "module": [sheet.modules[formula.module]],
        "symbols": [spelling for symbol, sign in symbols for spelling in (symbol.name, sign)],
        "equations": [math_text(latex) for latex in (*map(formula.latex, formula.equations), *formula.shown)],
    }


def _words(token: Token) -> Iterator[str]:
    if token.children:
        for child in token.children:
            yield from _words(child)
    elif "latex" in token.meta:
        yield math_text(token.meta["latex"])
    else:
        yield " " if token.type.endswith("break") else token.content
