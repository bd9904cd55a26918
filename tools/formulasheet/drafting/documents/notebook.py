"""The math of a Jupyter notebook: its Markdown cells, and those of LaTeX."""

import json
from typing import Any

from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.drafting.documents.markdown import read_markdown
from formulasheet.drafting.documents.prose import read_prose
from formulasheet.drafting.documents.rst import read_rst
from formulasheet.errors import SheetError

_REMEDY = "Open it in Jupyter and save it again"


def read_notebook(text: str, collector: FindingsCollector) -> None:
    for number, cell in enumerate(_cells(text, collector.file), 1):
        collector.cell = number
        source = _source(cell)
        if source is None:
            collector.add_problem("there is no text, so the cell is passed over", _REMEDY, 1)
        else:
            _read_cell(cell, source, collector)
        collector.add_prose("\n\n")


def _cells(text: str, file: str) -> list[Any]:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"this is no notebook: {getattr(error, 'msg', 'its JSON cannot be read')}"
        raise SheetError(cause, _REMEDY, file, getattr(error, "lineno", 1)) from None
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return cells
    raise SheetError("this is no notebook: it has no cells", _REMEDY, file, 1)


def _source(cell: Any) -> str | None:
    source = cell.get("source", cell.get("input")) if isinstance(cell, dict) else None
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str):
        return None
    return source.encode(errors="replace").decode()  # JSON can hold half of a character.


def _read_cell(cell: dict[str, Any], source: str, collector: FindingsCollector) -> None:
    kind = cell.get("cell_type")
    magic, _, rest = source.partition("\n")
    if kind == "markdown":
        read_markdown(source, 1, collector)
    elif kind == "heading":
        collector.set_heading(source)
    elif kind == "raw" and "restructuredtext" in str(cell.get("metadata")):
        read_rst(source, 1, collector)
    elif kind == "raw":
        read_prose(source, 1, collector)
    elif magic.strip() == "%%latex":
        read_prose(rest, 2, collector)
    elif magic.strip() == "%%markdown":
        read_markdown(rest, 2, collector)
    else:
        collector.interrupt_prose()
