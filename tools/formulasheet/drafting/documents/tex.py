"""The math of a TeX document.

pylatexenc's walker is of no use here: it knows no author's macros, so it cannot pair \\be with \\end{equation}.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from formulasheet import limits
from formulasheet.drafting.documents.environments import DISPLAY_ENVIRONMENT, take_arguments
from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.drafting.documents.tex_files import TexFiles
from formulasheet.drafting.documents.tex_scopes import TexGroup, TexScopes
from formulasheet.drafting.documents.tex_source import PARAGRAPH, TexSource, without_comments
from formulasheet.errors import SheetError
from formulasheet.files import read_text
from formulasheet.markup.definition_reader import DEFINING, read_definition
from formulasheet.markup.definitions import commands_in, replacement
from formulasheet.markup.scanner import ended

_CLOSERS = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}", "$$": "$$", r"\[": r"\]"}
_INLINE = ("$", r"\(", r"\begin{math}")
#: In the definition of another environment, \begin{align} is often written \align.
_OPENS_ENVIRONMENT = re.compile(rf"\\begin\{{({DISPLAY_ENVIRONMENT})\}}|\\({DISPLAY_ENVIRONMENT})")
_CLOSES_DISPLAY = re.compile(rf"\\\]|\\end\{{{DISPLAY_ENVIRONMENT}\}}|\\end{DISPLAY_ENVIRONMENT}")
_SECTIONS = {
    rf"\{name}" for name in ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
}
_INPUTS = {r"\input", r"\include", r"\subfile", r"\import", r"\subimport"}
_PACKAGES = {
    r"\usepackage": ".sty",
    r"\RequirePackage": ".sty",
    r"\documentclass": ".cls",
    r"\LoadClass": ".cls",
}
_TITLED_IN_BRACES = {"frame", "block", "alertblock", "exampleblock"}
#: A condition that ends with \fi. One that braces follow, as \ifthenelse, has its branches as arguments.
_CONDITION = re.compile(r"\\if(?!f$|thenelse$)[A-Za-z@]*")
_ENDS_THE_FILE = ("", r"\end{document}", r"\endinput")


def read_tex_file(path: Path, collector: FindingsCollector) -> None:
    text = read_text(path, str(path), limits.DOCUMENT_BYTES)
    _TexReader(TexSource(text, 1), collector, TexFiles(path), TexScopes(collector)).read()


def read_tex(text: str, first_line: int, collector: FindingsCollector) -> None:
    """Read TeX that is part of another document."""
    files = TexFiles(Path(collector.file))
    _TexReader(TexSource(text, first_line), collector, files, TexScopes(collector)).read()


@dataclass
class _OpenMath:
    """Math whose opener has been read, and whose closer has not."""

    opener: str
    closer: str
    line: int
    environment: str = ""
    pieces: list[str] = field(default_factory=list)
    braces: int = 0


class _TexReader:
    """Reads one file."""

    def __init__(
        self, source: TexSource, collector: FindingsCollector, files: TexFiles, scopes: TexScopes
    ) -> None:
        self.source, self.collector, self.files, self.scopes = source, collector, files, scopes
        self.math: _OpenMath | None = None
        self.owner = ""  # The command whose argument a brace would open here.
        self.shorthands: dict[str, bool] = {}
        self.endings: list[str] = []  # Authors' environments whose last part is being read.

    def read(self) -> None:
        outer_conditions = self.scopes.conditions
        while True:
            before, token = self.source.take()
            while self.endings and not self.source.is_in_macro:
                self.scopes.close(self.endings.pop(0))
            self.keep(before)
            if before.strip():
                self.owner = ""
            is_guard = token == r"\endinput" and self.scopes.conditions > outer_conditions
            if token in _ENDS_THE_FILE and not is_guard:
                self.give_up_math()
                return
            try:
                self.act_on(token)
            except SheetError as error:
                for problem in error.problems:
                    self.collector.add_problem(problem.cause, problem.remedy, self.source.line)

    def keep(self, text: str) -> None:
        if self.math is None:
            self.collector.add_prose(text)
        elif text:
            if self.math.pieces and text[0].isalpha():
                self.math.pieces[-1] = ended(self.math.pieces[-1])
            self.math.pieces.append(text)

    def act_on(self, token: str) -> None:
        if token in DEFINING:
            self.define(token)
        elif token == r"\iffalse":
            self.skip_branch()
        elif self.is_shorthand(token):
            self.write_out(token)
        elif self.math:
            self.act_in_math(token, self.math)
        else:
            self.act_in_prose(token)

    def act_in_math(self, token: str, math: _OpenMath) -> None:
        if token == "$$" and math.opener == "$" and math.braces <= 0:  # As in $a$$b$.
            self.source.give_back(1)
            token = "$"
        is_in_text = math.braces > 0 and token in ("$", r"\)")
        if (token == math.closer and not is_in_text) or self.closes_display(token, math):
            self.close_math(math)
        elif self.cannot_be_in(token, math):
            self.give_up_math()
            self.act_in_prose(token)
        else:
            math.braces += {"{": 1, "}": -1}.get(token, 0)
            self.keep(token)

    def closes_display(self, token: str, math: _OpenMath) -> bool:
        return (
            math.opener not in _INLINE and self.is_built_in(token) and bool(_CLOSES_DISPLAY.fullmatch(token))
        )

    def cannot_be_in(self, token: str, math: _OpenMath) -> bool:
        """Whether this shows that the math was left open."""
        if token == PARAGRAPH:
            return math.opener in ("$$", *_INLINE)
        if token in ("$$", r"\["):
            return self.is_built_in(token) and math.braces <= 0
        return token in _SECTIONS or bool(self.environment_opened_by(token))

    def is_built_in(self, token: str) -> bool:
        """Authors give \\[ other meanings. An environment that they redefine still displays math."""
        return token not in self.collector.macros or token.endswith("}")

    def environment_opened_by(self, token: str) -> str:
        found = _OPENS_ENVIRONMENT.fullmatch(token)
        return found[1] or found[2] if found and self.is_built_in(token) else ""

    def open_math(self, opener: str, environment: str) -> None:
        closer, line = _CLOSERS.get(opener, rf"\end{{{environment}}}"), self.source.line
        if environment:
            with self.source.arguments() as scanner:
                environment = take_arguments(environment, scanner)
        self.math = _OpenMath(opener, closer, line, environment)
        self.scopes.open(TexGroup("$"))

    def close_math(self, math: _OpenMath) -> None:
        self.math, latex = None, without_comments("".join(math.pieces))
        if math.opener in _INLINE:
            self.collector.add_inline(latex)
        else:
            self.collector.add_display(latex, math.line, math.environment)
        self.scopes.close("$")

    def give_up_math(self) -> None:
        if self.math:
            self.collector.add_unclosed(self.math.opener, self.math.closer, self.math.line)
            self.scopes.close("$")
            self.math = None

    def act_in_prose(self, token: str) -> None:
        owner, self.owner = self.owner, token
        environment = self.environment_opened_by(token)
        if environment or (token in _CLOSERS and self.is_built_in(token)):
            self.open_math(token, environment)
        elif token == "{":
            self.scopes.open(TexGroup("}", owner))
            self.keep(token)
        elif token == "}":
            self.owner = self.scopes.close(token)
            self.keep(token)
        elif token in (r"\begingroup", r"\bgroup"):
            self.scopes.open(TexGroup(r"\endgroup"))
        elif token in (r"\endgroup", r"\egroup"):
            self.scopes.close(r"\endgroup")
        elif token.startswith(r"\begin{"):
            self.begin(token[7:-1])
        elif token.startswith(r"\end{"):
            self.scopes.close(token)
        elif token in _SECTIONS:
            self.collector.set_heading(self.title(token))
        elif token == r"\frametitle":
            self.scopes.set_title(self.title(token))
        elif token in _INPUTS:
            self.take_in(self.files.named(self.file_name(token)))
        elif token in _PACKAGES:
            self.load_packages(token)
        else:
            self.note(token)

    def note(self, token: str) -> None:
        """A command that gives the document no structure, but may bear on what follows."""
        if token == r"\newtheorem" and (name := self.source.match(r"\*?\s*\{(\w+)\}")):
            self.scopes.theorems.add(name[1])
        elif token == r"\newif":
            self.source.take()
        elif token == r"\global" and (command := self.source.match(r"\s*(?:\\long\s*)?(\\def|\\let)\b")):
            self.define(command[1], is_global=True)
        elif token == r"\fi":
            self.scopes.conditions = max(self.scopes.conditions - 1, 0)
        elif self.is_condition(token):
            self.scopes.conditions += 1
        elif token in self.collector.macros and r"\ensuremath" in self.collector.macros[token].body:
            with self.source.arguments() as scanner:
                self.collector.add_inline(replacement(token, self.collector.macros[token], scanner))
        else:
            self.keep(token)

    def is_condition(self, token: str) -> bool:
        return bool(_CONDITION.fullmatch(token)) and not self.source.match(r"(?=\{)")

    def skip_branch(self) -> None:
        """Pass over what follows \\iffalse, up to its \\else or \\fi."""
        depth, line = 1, self.source.line
        while token := self.source.take()[1]:
            if token == r"\else" and depth == 1:
                return
            depth += -1 if token == r"\fi" else self.is_condition(token)
            if not depth:
                return
        self.collector.add_unclosed(r"\iffalse", r"\fi", line)

    def define(self, command: str, is_global: bool = False) -> None:
        with self.source.arguments() as scanner:
            defined = read_definition(command, scanner, self.collector.macros)
        for name, macro in defined.items():
            self.scopes.define(name, macro, is_global or command in (r"\gdef", r"\xdef"))
        self.shorthands.clear()

    def is_shorthand(self, token: str, depth: int = 0) -> bool:
        """Whether it is an author's macro that opens or closes a display, or defines, by itself or through others."""
        macro = self.collector.macros.get(token)
        if macro is None or depth > limits.DOCUMENT_NESTING or self.keeps_its_meaning(token):
            return False
        if token not in self.shorthands:
            self.shorthands[token] = False  # For a macro that uses itself.
            self.shorthands[token] = "$$" in macro.body or any(
                self.gives_structure(command)
                or (not macro.is_alias and self.is_shorthand(command, depth + 1))
                for command in commands_in(macro.body)
            )
        return self.shorthands[token]

    def keeps_its_meaning(self, token: str) -> bool:
        """A class may redefine these, but only for their look."""
        return token in _SECTIONS or token in _INPUTS or (token.endswith("}") and self.gives_structure(token))

    def gives_structure(self, token: str) -> bool:
        if token in _SECTIONS or token in _INPUTS or token in (r"\newcommand", r"\renewcommand", r"\def"):
            return True
        is_closer = self.is_built_in(token) and _CLOSES_DISPLAY.fullmatch(token)
        return bool(is_closer or self.environment_opened_by(token)) or (
            token == r"\[" and self.is_built_in(token)
        )

    def write_out(self, token: str) -> None:
        with self.source.arguments() as scanner:
            latex = replacement(token, self.collector.macros[token], scanner)
        self.source.insert(token, latex)
        if token.startswith(r"\begin{") and not self.math:
            self.scopes.open(TexGroup(token.replace(r"\begin", r"\end")))
        elif token.startswith(r"\end{"):
            self.endings.append(token)

    def begin(self, name: str) -> None:
        self.scopes.open(TexGroup(rf"\end{{{name}}}"))
        title = None
        if name in _TITLED_IN_BRACES and self.source.match(r"(?:<[^<>\n]*>|\[[^\]\n]*\]|[ \t])*(?=\{)"):
            title = self.title(name)
        elif name.removesuffix("*") in self.scopes.theorems and self.source.match(r"[ \t]*(?=\[)"):
            with self.source.arguments() as scanner:
                title = scanner.optional()
        if title:
            self.scopes.set_title(title)

    def title(self, command: str) -> str:
        if not self.source.match(r"\s*\*?(?:<[^<>\n]*>)?\s*(?:\[[^\]]{0,200}\])?\s*(?=\{)"):
            return self.collector.heading
        with self.source.arguments() as scanner:
            typed = scanner.argument(command)
        return re.sub(r"\\(?:label|index|footnote)\{[^{}]*\}", "", typed)

    def file_name(self, command: str) -> str:
        if bare := self.source.match(r"[ \t]+([^\s{}\\]+)"):
            return bare[1]
        with self.source.arguments() as scanner:
            parts = [scanner.argument(command) for _ in range(2 if command.endswith("import") else 1)]
        return "/".join(part.strip().strip('"').rstrip("/") for part in parts)

    def load_packages(self, command: str) -> None:
        with self.source.arguments() as scanner:
            scanner.optional()
            names = scanner.argument(command).split(",")
        for name in names:
            if path := self.files.package(name.strip() + _PACKAGES[command]):
                self.take_in(path)

    def take_in(self, path: Path) -> None:
        source = TexSource(self.files.text_of(path), 1)
        outer_file, self.collector.file = self.collector.file, str(path)
        self.files.open.append(path)
        with self.scopes.of_another_file():
            _TexReader(source, self.collector, self.files, self.scopes).read()
        self.files.open.pop()
        self.collector.file = outer_file
        self.shorthands.clear()
