"""The files that a TeX document takes in, of which only those near it are read."""

from pathlib import Path

from formulasheet import limits
from formulasheet.errors import SheetError
from formulasheet.files import read_text

TEX_ENDINGS = (".tex", ".ltx", ".sty", ".cls")


class TexFiles:
    """Finds and reads the files of one document. `open` lists those that are being read, the document first."""

    def __init__(self, document: Path) -> None:
        self.open = [document]
        self._packages: set[Path] = set()
        self._count = self._characters = 0

    def package(self, name: str) -> Path | None:
        """A package or a class of the author's own, the first time that it is asked for."""
        path = self._first_of([name])
        if path is None or path.resolve() in self._packages:
            return None
        self._packages.add(path.resolve())
        return path

    def named(self, name: str) -> Path:
        """The file of an \\input."""
        path = self._first_of([f"{name}.tex", name])
        if path is None:
            raise SheetError(f"the file '{name}' is missing", "Add it, or give its macros with --macros")
        return path

    def text_of(self, path: Path) -> str:
        real = path.resolve()
        passed_over = f"the file '{path}' is passed over"
        if real.suffix.lower() not in TEX_ENDINGS:
            raise SheetError(f"{passed_over}, as it is no TeX file", "If it holds math, name it .tex")
        if not self._is_near(real):
            raise SheetError(f"{passed_over}, as it lies far from the document", "Give it with --macros")
        if real in (each.resolve() for each in self.open):
            raise SheetError(f"{passed_over}, as it takes itself in", "Remove this line")
        self._count += 1
        is_too_much = self._count > limits.DOCUMENT_FILES or self._characters > limits.DOCUMENT_BYTES
        if is_too_much or len(self.open) > limits.DOCUMENT_NESTING:
            raise SheetError(f"{passed_over}, as the document takes in too much", "Import it by itself")
        text = read_text(path, str(path), limits.DOCUMENT_BYTES)
        self._characters += len(text)
        return text

    def _is_near(self, real: Path) -> bool:
        """Whether it lies under the document's folder or under that folder's parent, unless that is the root."""
        folder = self.open[0].resolve().parent
        return real.is_relative_to(folder if folder.parent == Path(folder.anchor) else folder.parent)

    def _first_of(self, names: list[str]) -> Path | None:
        """TeX looks in the document's folder. A chapter that is read by itself counts from the folder above."""
        folder = self.open[0].parent
        for base in (folder, self.open[-1].parent, folder / ".."):
            for name in names:
                try:
                    if (base / name).is_file():
                        return base / name
                except OSError:  # The name is too long, or a folder is closed to us.
                    continue
        return None
