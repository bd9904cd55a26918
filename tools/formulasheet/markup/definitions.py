"""Authors' own macros, and LaTeX with them written out. Nothing is executed: text only takes the place of text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from formulasheet import limits
from formulasheet.markup import signs
from formulasheet.markup.alphabets import ALPHABETS, HEAVY
from formulasheet.markup.builtin_macros import ARGUMENT_COUNTS
from formulasheet.markup.scanner import LatexFault, LatexScanner, ended, lacking_argument

#: A command. The start or the end of an environment counts as one, with its name.
COMMAND = re.compile(r"\\(?:begin|end)\s*\{[^{}\\]{1,60}\}|\\[A-Za-z@]+|\\.", re.DOTALL)
_PIECE = re.compile(rf"{COMMAND.pattern}|%[^\n]*|\s+|.", re.DOTALL)
_LAST_COMMAND = re.compile(r"\\[A-Za-z@]+$")
#: Commands by which a macro decides, counts, defines, or looks at what follows it.
_PROGRAMMING = re.compile(
    r"\\(?:if(?!f$)\w*|If[A-Z]\w*|else|fi|csname|expandafter|noexpand|futurelet|[egx]?def|let|the|number|"
    r"romannumeral|catcode|numexpr|loop|foreach|(?:re)?newcommand|mathpalette|\w*@[\w@]+|\w+@)"
)
_ONE_ARGUMENT = (
    *("^", "_", r"\sqrt", r"\operatorname", r"\mathop", r"\mathrel", r"\mathbin", r"\phantom"),
    *(*ALPHABETS, *HEAVY, *signs.ACCENTS, *signs.OVER, *signs.UNDER, *signs.LOOKS),
    *(*signs.ARROWS, *signs.TEXT_FAMILIES),
)
_ARGUMENTS = ARGUMENT_COUNTS | dict.fromkeys(_ONE_ARGUMENT, 1)
_ARGUMENTS |= {r"\frac": 2, r"\overset": 2, r"\underset": 2}


@dataclass(frozen=True)
class MacroParameter:
    """How one argument is typed: in braces, or else up to a `closer`. One with a `default` may be left out."""

    opener: str = ""
    closer: str = ""
    default: str | None = None


@dataclass(frozen=True)
class Macro:
    """What an author's command stands for, with #1 for its first argument."""

    body: str
    parameters: tuple[MacroParameter, ...] = ()
    #: The body is a command in its built-in meaning, whatever the author defines later. \let makes these.
    is_alias: bool = False
    #: A * or a size in square brackets may come first, and changes only how tall its brackets are.
    is_sized: bool = False
    #: Why it cannot be written out. It completes "the macro ...".
    refusal: str = ""


#: By command, as \vect. An environment has two, as \begin{proof} and \end{proof}.
Macros = Mapping[str, Macro]


def expanded(latex: str, macros: Macros) -> str:
    """The math with these macros written out, or a `LatexFault`. Give it only math as it was typed.

    A macro that is an argument without braces, as in x^\\half, is that argument as a whole.
    """
    if not any(name in macros or name == r"\xspace" for name in commands_in(latex)):
        return latex
    return _MacroWriter(latex, macros).whole()


def commands_in(latex: str) -> list[str]:
    return [command_name(typed) for typed in COMMAND.findall(latex)]


def command_name(typed: str) -> str:
    """A command as `Macros` has it, without the spaces of '\\begin {proof}'."""
    return "".join(typed.split()) if typed.endswith("}") else typed


def replacement(name: str, macro: Macro, scanner: LatexScanner) -> str:
    """Take a macro's arguments, and give its body with them put in. Macros in that are left as they are."""
    if macro.refusal:
        raise _refused(name, macro.refusal)
    if macro.is_sized and not scanner.accept("*"):
        scanner.optional()
    arguments = [_argument(name, parameter, scanner) for parameter in macro.parameters]
    if sum(len(text) * macro.body.count(f"#{n}") for n, text in enumerate(arguments, 1)) > limits.MACRO_TEXT:
        raise endless(name)

    def filled(found: re.Match[str]) -> str:
        if found["number"] and int(found["number"]) <= len(arguments):
            return ended(found["command"] or "") + ended(arguments[int(found["number"]) - 1])
        return "#" if found[0] == "##" else found[0]

    return re.sub(r"(?P<command>\\[A-Za-z]+)?#(?P<number>[1-9])|##|\\.", filled, macro.body)


def endless(name: str) -> LatexFault:
    cause = f"the macro {name} does not end, or grows too long, when it is written out"
    return LatexFault(cause, "See that no macro uses itself", name)


def _refused(name: str, refusal: str) -> LatexFault:
    return LatexFault(f"the macro {name} {refusal}", "Define it by plain text with #1, #2, ...", name)


def _argument(name: str, parameter: MacroParameter, scanner: LatexScanner) -> str:
    if parameter.default is not None:
        if not scanner.match(rf"\s*{re.escape(parameter.opener)}"):
            return parameter.default
    elif parameter.opener and not scanner.accept(parameter.opener):
        raise lacking_argument(name)
    if not parameter.closer:
        return scanner.argument(name)
    typed = scanner.until(parameter.closer, parameter.opener or name)
    return typed[1:-1] if _is_group(typed) else typed


def _is_group(latex: str) -> bool:
    if not latex.startswith("{"):
        return False
    scanner = LatexScanner(latex)
    scanner.argument("{")
    return scanner.position == len(latex)


@dataclass
class _OpenGroup:
    """A group that is being written, and how many arguments the last built-in command in it still lacks."""

    closer: str
    is_text: bool = False
    command: str = ""
    lacking: int = 0


class _MacroWriter:
    """One pass over some math, which writes out each macro and then reads on from the start of its body."""

    def __init__(self, latex: str, macros: Macros) -> None:
        self.scanner, self.macros = LatexScanner(latex), macros
        self.written: list[str] = []
        self.groups = [_OpenGroup("")]
        self.uses = self.inserted = 0

    def whole(self) -> str:
        while found := self.scanner.match(_PIECE):
            name, group = command_name(found[0]), self.groups[-1]
            if name in self.macros:
                self.use(name, self.macros[name])
            elif name == r"\ensuremath" and not group.is_text:
                self.put_back(name, self.scanner.argument(name))
            elif name == r"\xspace":
                self.scanner.match(r"\s*")
                if group.is_text and self.scanner.peek().isalnum():
                    self.write("\\ ")
            else:
                self.write(found[0])
        return "".join(self.written)

    def use(self, name: str, macro: Macro) -> None:
        if macro.is_alias:
            self.write(macro.body)
            return
        for command in commands_in(macro.body):
            if command not in self.macros and _PROGRAMMING.fullmatch(command):
                raise _refused(name, f"uses {command}, which is not carried out")
        if self.groups[-1].is_text and name[-1].isalpha():
            self.scanner.match(r"\s*")  # As TeX does. In math they do not show, and are kept for the eye.
        self.put_back(name, replacement(name, macro, self.scanner))

    def put_back(self, name: str, latex: str) -> None:
        """Have what a macro stands for read next."""
        self.uses += 1
        self.inserted += len(latex)
        if self.uses > limits.MACRO_USES or self.inserted > limits.MACRO_TEXT:
            raise endless(name)
        if self.groups[-1].lacking and self.needs_braces(latex.strip()):
            latex = f"{{{latex}}}"
        self.scanner.insert(latex if self.scanner.match(r"(?![A-Za-z@])") else ended(latex))

    def needs_braces(self, latex: str) -> bool:
        """Whether this is several things, and complete: x_\\roman{eff} may stand for x_\\mathrm{eff}."""
        if _PIECE.fullmatch(latex) or _is_group(latex):
            return False
        last = found[0] if (found := _LAST_COMMAND.search(latex)) else ""
        return not (self.macros[last].parameters if last in self.macros else _ARGUMENTS.get(last))

    def write(self, piece: str) -> None:
        if piece[0].isalpha() and self.written:
            self.written[-1] = ended(self.written[-1])
        self.written.append(piece)
        if not piece.isspace() and not piece.startswith("%"):
            self.follow(piece)

    def follow(self, piece: str) -> None:
        """Keep track of whether an argument comes next, and of whether this is text or math."""
        group = self.groups[-1]
        is_script = group.command in ("^", "_")
        if piece == group.closer:
            self.groups.pop()
        elif piece == "$" and group.is_text:
            self.groups.append(_OpenGroup("$"))
        elif piece == "[" and group.lacking and not is_script:
            self.groups.append(_OpenGroup("]"))
        elif piece == "{":
            opens_text = group.lacking > 0 and group.command in signs.TEXT_FAMILIES
            group.lacking = max(group.lacking - 1, 0)
            self.groups.append(_OpenGroup("}", group.is_text or opens_text))
        elif _ARGUMENTS.get(piece):
            group.command, group.lacking = piece, max(group.lacking - 1, 0) + _ARGUMENTS[piece]
        elif piece != "*" or is_script:
            group.lacking = max(group.lacking - 1, 0)
