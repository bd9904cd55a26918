"""Finding the displayed math of documents and docstrings, with its macros and what the prose says of it."""

from pathlib import Path

from formulasheet import limits
from formulasheet.drafting.documents.findings import Display, Findings, FindingsCollector
from formulasheet.drafting.documents.glosses import Gloss
from formulasheet.drafting.documents.markdown import read_markdown
from formulasheet.drafting.documents.notebook import read_notebook
from formulasheet.drafting.documents.rst import read_rst
from formulasheet.drafting.documents.tex import read_tex_file
from formulasheet.drafting.documents.tex_files import TEX_ENDINGS
from formulasheet.errors import SheetError
from formulasheet.files import read_text
from formulasheet.markup.definitions import Macros

__all__ = ["Display", "Findings", "Gloss", "displays_in_docstring", "find_displays"]


def find_displays(path: Path, macros: Macros) -> Findings:
    """Read a document, in which these macros hold from the start. Its ending tells its format."""
    file, ending = str(path), path.suffix.lower()
    collector = FindingsCollector(file, macros)
    if ending in TEX_ENDINGS:
        read_tex_file(path, collector)
    elif ending in (".md", ".markdown", ".qmd", ".rmd"):
        read_markdown(read_text(path, file, limits.DOCUMENT_BYTES), 1, collector)
    elif ending == ".rst":
        read_rst(read_text(path, file, limits.DOCUMENT_BYTES), 1, collector)
    elif ending == ".ipynb":
        read_notebook(read_text(path, file, limits.NOTEBOOK_BYTES), collector)
    else:
        remedy = "Give a .tex, .md, .rst or .ipynb file"
        raise SheetError("this kind of file cannot be imported", remedy, file, 1)
    return collector.findings()


def displays_in_docstring(text: str, file: str, first_line: int, macros: Macros) -> Findings:
    """Read a cleaned docstring, whose text starts on `first_line` of the file."""
    collector = FindingsCollector(file, macros)
    read_rst(text, first_line, collector)
    return collector.findings()
