"""Compiling LaTeX with the real programs, and reading the result back."""

import re
import subprocess
from typing import NamedTuple

from programs import required_program


class Paper(NamedTuple):
    log: str
    text: str  # Without any blanks, which math places as it likes.

    @property
    def faults(self):
        return re.findall(r"(?m)^(?:! |Missing character|LaTeX Font Warning: Font shape).*", self.log)


def compiled(folder, body, preamble=r"\input{formulas}", engine="pdflatex"):
    program = required_program(engine, advice="install texlive-latex-base")
    reader = required_program("pdftotext", advice="install poppler-utils")
    source = f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    (folder / "paper.tex").write_text(source, encoding="ascii")
    options = ["-no-shell-escape", "-interaction=nonstopmode", "-cnf-line=max_print_line=1000"]
    subprocess.run([program, *options, "paper"], cwd=folder, capture_output=True, timeout=300, check=False)
    text = subprocess.run(
        [reader, "-raw", "paper.pdf", "-"], cwd=folder, capture_output=True, check=False
    ).stdout
    log = (folder / "paper.log").read_text(encoding="utf-8", errors="replace")
    return Paper(log, "".join(text.decode().split()))
