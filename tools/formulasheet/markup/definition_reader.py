"""Reading \\newcommand and its kin into macros."""

import re
from collections.abc import Callable
from dataclasses import replace

from latex2mathml import commands

from formulasheet.markup import signs
from formulasheet.markup.alphabets import ALPHABETS
from formulasheet.markup.definitions import COMMAND, Macro, MacroParameter, Macros
from formulasheet.markup.scanner import LatexFault, LatexScanner, ended

_NAME = re.compile(r"\s*(?:\\csname\s*([^\\]*)\\endcsname|(\\[A-Za-z@]+|\\.))")
_BRANCH = r"((?:(?!\\(?:if|else|fi(?![A-Za-z]))).)*)"
_IN_MATH = re.compile(rf"\\ifmmode(?![A-Za-z])\s*{_BRANCH}(?:\\else{_BRANCH})?\\fi(?![A-Za-z])", re.DOTALL)
_GREEK = [name for name, sign in signs.SIGNS.items() if "Α" <= sign <= "ϵ" and not name.startswith(r"\up")]
#: Commands that every LaTeX has, whatever packages it loads.
STANDARD = {*signs.ACCENTS, *ALPHABETS, *commands.FUNCTIONS, *commands.LIMIT, *_GREEK, r"\frac", r"\sqrt"}


def read_definition(command: str, scanner: LatexScanner, macros: Macros) -> dict[str, Macro]:
    """Take what follows one of the `DEFINING` commands, and give the macros that it makes."""
    star = "*" if scanner.accept("*") else ""
    defined = _READERS[command](command + star, scanner, macros)
    if command.lower().startswith(r"\provide"):
        return {name: macro for name, macro in defined.items() if name not in macros and name not in STANDARD}
    return defined


def _name(command: str, scanner: LatexScanner) -> str:
    braced = scanner.optional("{", "}")
    found = scanner.match(_NAME) if braced is None else _NAME.fullmatch(braced.rstrip())
    if not found:
        raise LatexFault(f"{command} names no command", f"Write {command}{{\\name}}", command)
    return found[2] or f"\\{found[1].strip()}"


def _body(command: str, scanner: LatexScanner) -> str:
    """Of a body that asks whether it stands in math, only the part for math."""
    return _IN_MATH.sub(lambda found: ended(found[1]), scanner.argument(command))


def _counted(command: str, scanner: LatexScanner) -> tuple[MacroParameter, ...]:
    """The parameters that [2][default] declares."""
    count = (scanner.optional() or "0").strip()
    if not re.fullmatch("[0-9]", count):
        raise LatexFault(f"{command} has [{count}] for its number of arguments", "Give 0 to 9", command)
    parameters = [MacroParameter()] * int(count)
    if parameters and (default := scanner.optional()) is not None:
        parameters[0] = MacroParameter("[", "]", default)
    return tuple(parameters)


def _new_command(command: str, scanner: LatexScanner, _macros: Macros) -> dict[str, Macro]:
    name, parameters = _name(command, scanner), _counted(command, scanner)
    return {name: Macro(_body(command, scanner), parameters)}


def _def(command: str, scanner: LatexScanner, _macros: Macros) -> dict[str, Macro]:
    name = _name(command, scanner)
    pattern = scanner.match(r"\s*([^{}]*)")
    opener, *closers = re.split(r"#[1-9]", pattern[1] if pattern else "")
    body = _body(command, scanner)
    marks = [mark.rstrip() if COMMAND.match(mark) else mark for mark in (opener, *closers)]
    is_plain = all(re.fullmatch(r"\\[A-Za-z]+|\\.|[^\s#]?", mark) for mark in marks)
    if not is_plain or (opener and not closers):
        return {name: Macro(body, refusal="has arguments that are set off in a way that is not carried out")}
    if command in (r"\edef", r"\xdef") and "\\" in body:
        return {name: Macro(body, refusal=f"is defined by {command}, which is not carried out")}
    parameters = (MacroParameter("" if n else marks[0], closer) for n, closer in enumerate(marks[1:]))
    return {name: Macro(body, tuple(parameters))}


def _let(command: str, scanner: LatexScanner, macros: Macros) -> dict[str, Macro]:
    name = _name(command, scanner)
    scanner.accept("=")
    is_character = command == r"\let" and scanner.peek()[:1] not in ("", "\\")
    meant = scanner.take() if is_character else _name(command, scanner)
    if meant in (r"\relax", r"\undefined", r"\@undefined"):  # This frees the name for a new definition.
        return {name: Macro(name, is_alias=True)}
    return {name: macros.get(meant, Macro(meant, is_alias=True))}


def _operator(command: str, scanner: LatexScanner, _macros: Macros) -> dict[str, Macro]:
    star = "*" if command.endswith("*") else ""
    name = _name(command, scanner)
    return {name: Macro(rf"\operatorname{star}{{{_body(command, scanner)}}}")}


def _paired_delimiter(command: str, scanner: LatexScanner, _macros: Macros) -> dict[str, Macro]:
    name = _name(command, scanner)
    has_body = command.endswith("X")
    parameters = _counted(command, scanner) if has_body else (MacroParameter(),)
    opener, closer = (scanner.argument(command).strip() or "." for _ in range(2))
    inside = _body(command, scanner).replace(r"\delimsize", r"\middle") if has_body else "#1"
    return {name: Macro(rf"\left{ended(opener)}{inside}\right{closer}", parameters, is_sized=True)}


def _specified(command: str, scanner: LatexScanner) -> Macro:
    """A macro whose parameters are given by letters, as in {O{2} m}, and then its body."""
    letters = LatexScanner(scanner.argument(command))
    body = _body(command, scanner)
    parameters = []
    while letter := letters.take():
        if letter == "m":
            parameters.append(MacroParameter())
        elif letter == "O":
            parameters.append(MacroParameter("[", "]", letters.argument(command)))
        elif letter == "r":
            parameters.append(MacroParameter(letters.take(), letters.take()))
        elif letter != "+":
            return Macro(body, refusal=f"has an argument of the kind '{letter}', which is not carried out")
    return Macro(body, tuple(parameters))


def _document_command(command: str, scanner: LatexScanner, _macros: Macros) -> dict[str, Macro]:
    name = _name(command, scanner)
    return {name: _specified(command, scanner)}


def _environment(command: str, scanner: LatexScanner, _macros: Macros) -> dict[str, Macro]:
    name = scanner.argument(command).strip()
    if "Document" in command:
        opening = _specified(command, scanner)
    else:
        parameters = _counted(command, scanner)
        opening = Macro(_body(command, scanner), parameters)
    if command.endswith("Environ"):  # One body, in which \BODY is the content.
        before, _, after = opening.body.partition(r"\BODY")
        opening, closing = replace(opening, body=before), after
    else:
        closing = _body(command, scanner)
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": Macro(closing)}


def _unit(command: str, scanner: LatexScanner, _macros: Macros) -> dict[str, Macro]:
    scanner.optional()
    name = _name(command, scanner)
    return {name: Macro(_body(command, scanner))}


_DefinitionReader = Callable[[str, LatexScanner, Macros], dict[str, Macro]]
_NAMES: dict[_DefinitionReader, str] = {
    _new_command: "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd",
    _def: "def gdef edef xdef",
    _let: "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy",
    _operator: "DeclareMathOperator",
    _paired_delimiter: "DeclarePairedDelimiter DeclarePairedDelimiterX",
    _document_command: "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand",
    _environment: "newenvironment renewenvironment NewDocumentEnvironment RenewDocumentEnvironment NewEnviron",
    _unit: "DeclareSIUnit",
}
_READERS = {f"\\{name}": reader for reader, names in _NAMES.items() for name in names.split()}
DEFINING = frozenset(_READERS)
