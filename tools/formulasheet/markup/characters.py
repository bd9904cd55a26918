"""How each character is written in LaTeX that has only amsmath and amssymb, as MathJax and KaTeX do too."""

import re
import unicodedata

from formulasheet.markup.signs import SIGNS

_NAMES = """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi rho
    varrho sigma varsigma tau upsilon phi varphi chi psi omega digamma Gamma Delta Theta Lambda Xi Pi Sigma Upsilon
    Phi Psi Omega aleph beth gimel daleth hbar ell wp Re Im imath jmath eth mho partial nabla infty emptyset forall
    exists nexists neg top bot angle measuredangle sphericalangle triangle triangledown square blacksquare lozenge
    blacklozenge bigstar flat natural sharp clubsuit diamondsuit heartsuit spadesuit surd complement checkmark
    pm mp times div cdot star circ bullet cap cup uplus sqcap sqcup vee wedge setminus wr diamond oplus ominus otimes
    oslash odot bigcirc dagger ddagger amalg triangleleft triangleright boxplus boxminus boxtimes boxdot ltimes rtimes
    dotplus intercal circledast circledcirc veebar barwedge
    le ge ne equiv approx sim simeq cong propto asymp doteq ll gg lll ggg prec succ preceq succeq subset supset subseteq
    supseteq subsetneq supsetneq sqsubset sqsupset sqsubseteq sqsupseteq in ni notin vdash dashv models perp mid nmid
    parallel nparallel smile frown bowtie leqq geqq leqslant geqslant lesssim gtrsim lessapprox gtrapprox lessgtr
    gtrless approxeq triangleq circeq eqsim backsim risingdotseq fallingdotseq therefore because nless ngtr nleq ngeq
    nsim ncong nsubseteq nsupseteq nprec nsucc preccurlyeq succcurlyeq trianglelefteq trianglerighteq vDash Vdash
    leftarrow rightarrow leftrightarrow Leftarrow Rightarrow Leftrightarrow longleftarrow longrightarrow
    longleftrightarrow Longleftarrow Longrightarrow Longleftrightarrow mapsto longmapsto hookleftarrow hookrightarrow
    uparrow downarrow updownarrow Uparrow Downarrow Updownarrow nearrow searrow swarrow nwarrow leftharpoonup
    leftharpoondown rightharpoonup rightharpoondown rightleftharpoons leftrightharpoons rightleftarrows leftrightarrows
    twoheadleftarrow twoheadrightarrow rightsquigarrow nleftarrow nrightarrow nLeftarrow nRightarrow nLeftrightarrow
    circlearrowleft circlearrowright curvearrowleft curvearrowright
    sum prod coprod int iint iiint iiiint oint bigcap bigcup bigvee bigwedge bigodot bigoplus bigotimes biguplus
    langle rangle lfloor rfloor lceil rceil lgroup rgroup lmoustache rmoustache ulcorner urcorner llcorner lrcorner
    bigsqcup ldots cdots vdots ddots
"""
_DEGREE = r"{}^{\circ}"
#: Each character's form in math.
COMMANDS = {SIGNS[f"\\{name}"]: f"\\{name}" for name in _NAMES.split()}
COMMANDS |= {sign: sign for sign in "+=<>()[]|/.,;:!?@*"}
COMMANDS |= {sign: f"\\{sign}" for sign in "{}%#&_$"}
COMMANDS |= {
    greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)
}
COMMANDS |= {
    "−": "-",
    "-": "-",
    "∗": "*",
    "⋅": r"\cdot",
    "∼": r"\sim",
    "‖": r"\|",
    "\\": r"\backslash",
    "ο": "o",
}
COMMANDS |= {
    "µ": r"\mu",
    "\u2126": r"\Omega",
    "∆": r"\Delta",
    "°": _DEGREE,
    "^": r"\hat{\ }",
    "•": r"\bullet",
}
COMMANDS |= {"℃": _DEGREE + r"\mathrm{C}", "℉": _DEGREE + r"\mathrm{F}", "ħ": r"\hbar", "ϴ": r"\Theta"}
COMMANDS |= {"‰": r"{}^{0}\!/_{00}", "≔": r"\mathrel{:=}", "≕": r"\mathrel{=:}", "∕": "/", "⁄": "/", "∶": ":"}
COMMANDS |= {"⟦": r"[\![", "⟧": r"]\!]", "∯": r"\oint\!\!\!\oint", "≝": r"\overset{\mathrm{def}}{=}"}
COMMANDS |= {'"': r"\text{''}"}
COMMANDS |= {
    sign: r"\tfrac{" + unicodedata.normalize("NFKC", sign).replace("⁄", "}{") + "}" for sign in "¼½¾⅓⅔⅛"
}
COMMANDS |= {prime: "{}^{" + r"\prime" * count + "}" for count, prime in enumerate("′″‴⁗", 1)}

#: The forms of a character in text, for TeX alone.
TEXT_COMMANDS = {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "ß": r"\ss{}", "ı": r"\i{}"}
TEXT_COMMANDS |= {"ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}"}
TEXT_COMMANDS |= {
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "£": r"$\mathsterling$",
    "§": r"$\mathsection$",
    "¶": r"$\mathparagraph$",
}

_STYLE = re.compile(r"BOLD|ITALIC|SCRIPT|FRAKTUR|BLACK-LETTER|DOUBLE-STRUCK|SANS-SERIF|MONOSPACE")


def unstyled(character: str) -> tuple[str, set[str]]:
    """A letter of a math alphabet as the plain letter, and the words of its style: 𝐱 is x and BOLD."""
    kind, _, code = unicodedata.decomposition(character).partition(" ")
    if kind != "<font>" or character in COMMANDS:
        return character, set()
    words = _STYLE.findall(unicodedata.name(character))
    return chr(int(code, 16)), {word.replace("BLACK-LETTER", "FRAKTUR") for word in words} or {"ITALIC"}
