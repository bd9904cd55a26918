"""Built-in commands that stand for other LaTeX: some of LaTeX's own, and those of physics and siunitx.

Authors' own macros are in `definitions.py`.
"""

import re
from collections.abc import Callable

from formulasheet.markup import siunitx
from formulasheet.markup.scanner import LatexFault, LatexScanner, ended

_BRACKETS = {"(": ")", "[": "]", "|": "|", "{": "}"}
#: Names, and what they stand for. A name with * is the starred form; where there is none, a * changes only sizes.
_DEFINITIONS = {
    "dfrac cfrac": r"{\displaystyle\frac{#1}{#2}}",
    "tfrac": r"{\textstyle\frac{#1}{#2}}",
    "binom": r"{{#1}\choose{#2}}",
    "dbinom": r"{\displaystyle\binom{#1}{#2}}",
    "tbinom": r"{\textstyle\binom{#1}{#2}}",
    "nicefrac sfrac": r"{{}^{#1}/_{#2}}",
    "stackrel": r"\mathrel{\overset{#1}{#2}}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "matrix": r"\begin{matrix}#1\end{matrix}",
    "pmatrix pmqty": r"\begin{pmatrix}#1\end{pmatrix}",
    "bmqty": r"\begin{bmatrix}#1\end{bmatrix}",
    "vmqty mdet": r"\begin{vmatrix}#1\end{vmatrix}",
    "cases": r"\begin{cases}#1\end{cases}",
    "eqalign": r"\begin{aligned}#1\end{aligned}",
    "displaylines": r"\begin{gathered}#1\end{gathered}",
    "bmod": r"\mathbin{\mathrm{mod}}",
    "mod": r"\quad\mathrm{mod}\;",
    "pmod": r"\quad(\mathrm{mod}\;#1)",
    "pod": r"\quad(#1)",
    "tag": r"\qquad\text{(#1)}",
    "tag*": r"\qquad\text{#1}",
    "colon": r"\mathpunct{:}",
    "idotsint": r"\int\cdots\int",
    "fbox": r"\boxed{\text{#1}}",
    "underbar": r"\underline{#1}",
    "textcolor": r"{\color{#1}#2}",
    "textsuperscript": r"{}^{\text{#1}}",
    "textsubscript": r"{}_{\text{#1}}",
    "cancelto": r"{\cancel{#2}{}^{\nearrow #1}}",
    "slashed centernot": r"\not{#1}",
    "prescript": r"{{}^{#1}_{#2}#3}",
    "sideset": r"\mathop{{}#1{#3}#2}",
    "smash ensuremath mathclap mathllap mathrlap vcenter mathinner mathord shoveleft shoveright": "{#1}",
    "mathopen mathclose lefteqn mathlarger mathsmaller": "{#1}",
    "intertext shortintertext": r"\text{#1}\\",
    "arrowvert": "|",
    "Arrowvert": r"\|",
    "IEEEnonumber": r"\nonumber",
    "mathchoice": r"{#1}\label{#2#3#4}",
    "LaTeX": r"\text{LaTeX}",
    "TeX": r"\text{TeX}",
    "celsius textcelsius": r"\text{°C}",
    "ohm": r"\Omega",
    # The package physics.
    "abs absolutevalue": r"\left|#1\right|",
    "norm": r"\left\|#1\right\|",
    "pqty": r"\left(#1\right)",
    "bqty": r"\left[#1\right]",
    "Bqty": r"\left\{#1\right\}",
    "vqty": r"\left|#1\right|",
    "eval evaluated": r"\left.#1\right|",
    "order": r"\mathcal{O}\left(#1\right)",
    "comm commutator": r"\left[#1,#2\right]",
    "acomm anticommutator pb poissonbracket": r"\left\{#1,#2\right\}",
    "vb vectorbold": r"\mathbf{#1}",
    "vb* vectorbold*": r"\boldsymbol{#1}",
    "va vectorarrow": r"\vec{\mathbf{#1}}",
    "va* vectorarrow*": r"\vec{\boldsymbol{#1}}",
    "vu vectorunit": r"\hat{\mathbf{#1}}",
    "vu* vectorunit*": r"\hat{\boldsymbol{#1}}",
    "vdot dotproduct": r"\cdot",
    "cross crossproduct cp": r"\times",
    "grad gradient": r"\boldsymbol{\nabla}",
    "divergence": r"\boldsymbol{\nabla}\cdot",
    "curl": r"\boldsymbol{\nabla}\times",
    "laplacian": r"\nabla^{2}",
    "bra": r"\left\langle #1\right|",
    "ket": r"\left|#1\right\rangle",
    "Braket": r"\left\langle #1\right\rangle",
    "mel matrixel matrixelement": r"\left\langle #1\middle|#2\middle|#3\right\rangle",
    "qq qqtext": r"\quad\text{#1}\quad",
}
_TEMPLATES = {f"\\{name}": latex for names, latex in _DEFINITIONS.items() for name in names.split()}


def highest_parameter(body: str) -> int:
    """The highest n of a macro's #n, or else 0."""
    return max((int(digit) for digit in re.findall(r"\\.|##|#(\d)", body) if digit), default=0)


def expansion(command: str, scanner: LatexScanner) -> str:
    """Take the arguments of one of the `MACROS`, and give the LaTeX that it stands for."""
    if command in _READERS:
        return _READERS[command](command, scanner)
    template = _TEMPLATES[command]
    count = highest_parameter(template)
    if count and scanner.accept("*"):
        template = _TEMPLATES.get(f"{command}*", template)
    if command in (r"\smash", r"\cfrac"):
        scanner.optional()  # Where the argument is placed.
    if count and scanner.peek() in ("[", "(", "|"):
        raise LatexFault(
            f"{command} is followed by {scanner.peek()}", "Give each argument in braces", command
        )
    arguments = [scanner.argument(command) for _ in range(count)]
    return re.sub(r"#(\d)", lambda place: ended(arguments[int(place[1]) - 1]), template) + " "


def _derivative(command: str, scanner: LatexScanner) -> str:
    sign = {"d": r"\mathrm{d}", "p": r"\partial", "f": r"\delta"}[command[1]]
    is_inline, order = scanner.accept("*"), scanner.optional()
    arguments = [scanner.argument(command)]
    while len(arguments) < (3 if command[1] == "p" else 2) and scanner.peek() == "{":
        arguments.append(scanner.argument(command))
    function, *variables = arguments if len(arguments) > 1 else ("", *arguments)
    power = f"^{{{order}}}" if order else ""
    if order and len(variables) > 1:
        raise LatexFault(f"{command} has an order and two variables", "Write it with \\frac", command)
    above = f"{sign}{'^{2}' if len(variables) > 1 else power} {function}"
    below = " ".join(f"{sign} {{{variable}}}{power}" for variable in variables)
    return f"{{{above}/{below}}}" if is_inline else rf"\frac{{{above}}}{{{below}}}"


def _differential(_command: str, scanner: LatexScanner) -> str:
    order = scanner.optional()
    return r"\mathop{}\mathrm{d}" + (f"^{{{order}}}" if order else "")


def _bracket(command: str, scanner: LatexScanner) -> str:
    """Dirac's brackets, whose second argument may be left out."""
    scanner.accept("*")
    first, second = scanner.argument(command), scanner.optional("{", "}")
    if command in (r"\ketbra", r"\dyad", r"\op", r"\outerproduct"):
        return rf"\ket{{{first}}}\bra{{{second or first}}}"
    if command in (r"\expval", r"\ev", r"\expectationvalue"):
        return rf"\mel{{{second}}}{{{first}}}{{{second}}}" if second else rf"\Braket{{{first}}}"
    if second is None and command == r"\braket":  # As the package braket has it.
        return rf"\Braket{{{first}}}"
    return rf"\Braket{{{first}\middle|{second or first}}}"


def _in_brackets(command: str, scanner: LatexScanner) -> str:
    """\\qty(x) and \\mqty[a & b] of physics; but \\qty with two arguments in braces is that of siunitx."""
    opener = scanner.take()
    if opener not in _BRACKETS:
        raise LatexFault(f"{command} lacks its brackets", f"Write {command}(...)", command)
    closer = _BRACKETS[opener]
    inside = scanner.until(closer, opener)
    if command == r"\mqty":
        inside = rf"\matrix{{{inside}}}"
    elif opener in "{[" and scanner.peek() == "{":
        scanner.insert(f"{opener}{inside}{closer}")
        return siunitx.expansion(r"\qty", scanner)
    if opener == "{":
        return inside if command == r"\mqty" else rf"\Bqty{{{inside}}}"
    return rf"\left{opener}{inside}\right{closer}"


def _root(command: str, scanner: LatexScanner) -> str:
    index = scanner.until(r"\of", command)
    return rf"\sqrt[{{{index}}}]"


def _by_code(command: str, scanner: LatexScanner) -> str:
    code = re.fullmatch(r"x([0-9A-Fa-f]{2,5})|(\d{2,5})", scanner.argument(command).strip())
    character = chr(int(code[1], 16) if code[1] else int(code[2])) if code else "\0"
    if not character.isprintable() or character in "\\{}^_&%#$~":
        raise LatexFault(f"{command} names no sign", "Type the sign itself", command)
    return character


def _each(
    names: str, reader: Callable[[str, LatexScanner], str]
) -> dict[str, Callable[[str, LatexScanner], str]]:
    return {f"\\{name}": reader for name in names.split()}


_READERS = {
    **_each("dv derivative pdv partialderivative fdv functionalderivative", _derivative),
    **_each("dd differential", _differential),
    **_each("braket ip innerproduct ketbra dyad op outerproduct expval ev expectationvalue", _bracket),
    **_each("qty quantity mqty", _in_brackets),
    **_each("SI si unit num ang SIrange qtyrange numrange", siunitx.expansion),
    **_each("root", _root),
    **_each("unicode", _by_code),
}
MACROS = {*_TEMPLATES, *_READERS}
#: How many arguments each must have.
ARGUMENT_COUNTS = {name: highest_parameter(template) for name, template in _TEMPLATES.items()}
ARGUMENT_COUNTS |= {name: 1 for name, reader in _READERS.items() if reader in (_derivative, _bracket)}
ARGUMENT_COUNTS |= {r"\si": 1, r"\unit": 1, r"\num": 1, r"\ang": 1, r"\SI": 2}
