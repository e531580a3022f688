"""Plain text as LaTeX source."""

import re
import unicodedata

from hbfs.messages import one_line

# \hbfschar{character}{code}: the character if the document can set it, and else its code point.
# pdflatex stops at a character that no loaded font encoding declares.
CHARACTER_MACRO = (
    r"\providecommand{\hbfschar}[2]{\ifdefined\Umathchar#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else{[}U+#2{]}\fi\fi}"
)

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_CAPITAL_GREEK = (
    "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
)
_SIGNS = {
    **{"±": r"\pm", "−": "-", "×": r"\times", "÷": r"\div", "·": r"\cdot", "√": r"\surd"},
    **{"≤": r"\le", "≥": r"\ge", "≈": r"\approx", "≠": r"\ne", "∞": r"\infty"},
    **{"→": r"\to", "←": r"\gets", "°": r"^\circ", "µ": r"\mu", "⁺": "^+", "⁻": "^-"},
    **{"†": r"^\dagger", "‡": r"^\ddagger"},
    **{sign: f"^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{sign: f"_{digit}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{
        chr(ord(first) + place): name if len(name) == 1 else f"\\{name}"
        for first, names in (("α", _GREEK), ("Α", _CAPITAL_GREEK))
        for place, name in enumerate(names.split())
    },
}
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after \\ they would be read as its options
    **{sign: f"${source}$" for sign, source in _SIGNS.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"},
    **{"`": r"\textasciigrave{}", "–": "--{}", "—": "---{}", "…": r"\dots{}", "\xa0": "~"},
}
_ESCAPES |= {"“": "{``}", "”": "{''}", "‘": "{`}", "’": "{'}"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_LIGATURE = re.compile(r"([-,'])\1")


def escape(text: str) -> str:
    # Paired quotes become curly ones, which every font encoding has.
    text = re.sub(r'"([^"]*)"', r"“\1”", unicodedata.normalize("NFC", one_line(text)))
    return "".join(
        _character(sign) + "{}" * bool(_LIGATURE.match(text, at)) for at, sign in enumerate(text)
    )


def _character(sign: str) -> str:
    if sign in _ESCAPES or sign.isascii():
        return _ESCAPES.get(sign, sign)
    parts = unicodedata.normalize("NFD", sign)
    source, accents = parts[0], parts[1:]
    if not (source.isascii() and source.isalpha() and set(accents) <= set(_ACCENTS)):
        return f"\\hbfschar{{{sign}}}{{{ord(sign):04X}}}"
    for accent in accents:
        source = f"\\{_ACCENTS[accent]}{{{source}}}"
    return source
