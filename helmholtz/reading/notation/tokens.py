"""Text to tokens. Plain text, Unicode, LaTeX, Maple and Mathematica differ mostly here, in how they spell things."""

import re
import unicodedata
from collections.abc import Container, Iterator

from helmholtz.reading.notation.tree import Source, Token
from helmholtz.reading.notation.vocabulary import FUNCTIONS, LETTER_NAMES, OPERATORS, RESERVED, SPELLED_LETTERS

Piece = tuple[str, str]  # a token's kind and text

_DOTS = {"\u0307": 1, "\u0308": 2, "\u20db": 3, "\u20dc": 4}
_MARKS = "[\u0307\u0308\u20db\u20dc]*"
_PRIMES = dict.fromkeys("'′’‘´`ʹʼ", "'") | dict.fromkeys('"″”“ʺ', "''") | {"‴": "'''", "⁗": "''''", "˙": ".", "¨": ".."}
_SIGNS = {
    spelling: (kind, text)
    for kind, text, spellings in [
        ("+", "+", "+"),
        ("-", "-", "- − – — ‐ ‑ ‒"),
        ("*", "*", r"* .* · ⋅ × ∗ ∙ • \cdot \times \ast"),
        ("/", "/", r"/ ./ ÷ ∕ ⁄ \div"),
        ("^", "^", "^ ** .^ ˆ"),
        ("relation", "=", "= == ＝ \uf431"),
        ("relation", "<", r"< \lt"),
        ("relation", ">", r"> \gt"),
        ("relation", "<=", r"<= ≤ \le \leq \leqslant"),
        ("relation", ">=", r">= ≥ \ge \geq \geqslant"),
        ("relation", "!=", r"!= <> ≠ \ne \neq"),
        ("open", "(", "("),
        ("open", "[", r"[ \lbrack"),
        ("open", "{", "{"),
        ("open", "\\{", r"\{ \lbrace"),
        ("open", "|", r"\lvert"),
        ("close", ")", ")"),
        ("close", "]", r"] \rbrack"),
        ("close", "}", "}"),
        ("close", "\\}", r"\} \rbrace"),
        ("close", "|", r"\rvert"),
        ("bar", "|", r"| ∣ \vert"),
        ("frac", "", r"\frac \dfrac \tfrac \cfrac"),
        ("over", "\\over", r"\over"),
        ("root", "", r"√ \sqrt"),
        ("accent", ".", r"\dot"),
        ("accent", "..", r"\ddot"),
        ("accent", "...", r"\dddot"),
        ("accent", "....", r"\ddddot"),
        ("accent", "hat", r"\hat \widehat"),
        ("accent", "bar", r"\bar \overline"),
        ("accent", "tilde", r"\tilde \widetilde"),
        ("name", "∂", r"∂ \partial"),
        ("name", "d", r"\dd"),
        ("name", "oo", r"∞ \infty"),
        (",", ",", ","),
        ("break", ";", r"; \[ \] \( \)"),
        ("line", "", r"\quad \qquad \cr"),
        ("@@", "@@", "@@"),
        (":=", ":=", ":="),
        (".diff", ".diff", ".diff"),
    ]
    for spelling in spellings.split()
}
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_FONT = r"\\(?:mathrm|mathit|mathsf|text|textrm|textit|mbox|operatorname)"
_PATTERN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "newline": r"\n",
            "space": r"[^\S\n]+|[\u200b\u2061\u2062\ufeff]|#.*",
            "word": rf"(?:(?<![\w')\]}}\u0300-\uffff])_+)?[A-Za-z][A-Za-z0-9]*{_MARKS}",
            "number": r"(?:[0-9]+(?:\.(?!\^)[0-9]*)?|\.[0-9]+)(?:(?:[eE]|\*\^)[-+−]?[0-9]+)?",
            "prime": rf"[{''.join(_PRIMES)}]|\^?\\prime|\^\{{(?:\s*(?:\\prime|'))+\s*\}}",
            "subscript": rf"_(?:{_BRACED}|{_FONT}{_BRACED}|\\[A-Za-z]+|[Α-ω]|[A-Za-z0-9]*)|[₀-₉ₐ-ₜᵢ-ᵥⱼ]+",
            "superscript": "[⁰¹²³⁴-⁹⁺⁻ⁿⁱᵃᵇᶜᵈᵏᵐᵖʳˢᵗᵘᵛʷˣʸᶻ]+",
            "fraction": "[¼-¾⅐-⅞]",
            "environment": r"(?:\\left\s*\\\{\s*)?\\begin\{(?:(?:array|alignat\*?)\}\{[^{}]*|[A-Za-z*]+)\}"
            r"|\\end\{[A-Za-z*]+\}",
            "row": rf"\\\\(?:\[[0-9.]+[a-z]{{2}}\])?|{_FONT}\{{\s*and\s*\}}",
            "bar": r"\\(?:left|right)\s*(?:\||\\vert(?![A-Za-z]))",
            "layout": rf"\\(?:label|tag|hspace)\*?{_BRACED}|\\(?:left|right)\.|\\[,;:! ]|[&~]",
            "size": r"\\(?:left|right|[bB]igg?[lr]?|nonumber|notag|displaystyle|textstyle|rm|it)(?![A-Za-z])",
            "upright": rf"(?:{_FONT}|\\mathcal)\s*(?:\{{\s*[A-Za-z][A-Za-z0-9]*\s*\}}|[A-Za-z])",
            "named": r"\\\[[A-Z][A-Za-z]+\]",
            "command": r"\\[A-Za-z]+",
            "sign": r"\*\*|[=<>!:]=|<>|@@|\.[*/^]|\.diff\b|\\[][(){}]",
            "stop": r"[.:](?=\s*(?:$|\\|\$|\n))",
            "letter": rf"[^\W\d_]{_MARKS}[0-9]*",
            "other": r"%.*|.",
        }.items()
    )
)
_LATEX = re.compile(r"\\[A-Za-z]")
_LATEX_BRACES = re.compile(r"[_^]\{")
_MATHEMATICA = re.compile(r"['\]]\[[A-Za-z\\α-ω]|\b(?:Sin|Cos|Exp|Sqrt|Log|D)\[|\[t\]")
_LATEX_LETTERS = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|exp|log|sqrt|[A-Za-z][0-9]*")
# What is left of \theta, \frac, \beta, \rho or \nu once Python or TOML has read the backslash as an escape.
_ESCAPED = re.compile(r"[\a\b\f\v]|\t(?:heta|au|an|imes|ext|frac|ilde)|\r(?:ho|ight)|(?<=[-+*/=(]) ?\nu\b")
_VECTORS = {"\\vec", "\\mathbf", "\\boldsymbol", "\\bm", "\\nabla", "\\bf"}


def tokenize(text: str, where: str, declared: Container[str] = ()) -> list[Token]:
    """The tokens of `text`, closed by one of kind "end". A word in `declared` is never split into letters."""
    latex = bool(_LATEX.search(text) or ("*" not in text and _LATEX_BRACES.search(text)))
    source = Source(text, where, latex, "[" in text and not latex and bool(_MATHEMATICA.search(text)))
    if match := _ESCAPED.search(text):
        raise source.error(
            match.start(),
            "a backslash was read as an escape; put LaTeX in a raw string (r'...' in Python, '...' in TOML)",
        )
    if "φ" in text and "ϕ" in text:
        raise source.error(text.index("ϕ"), "φ and ϕ are both read as phi; rename one of them")
    return list(_Lexer(source, declared).tokens())


class _Lexer:
    def __init__(self, source: Source, declared: Container[str]) -> None:
        self.source = source
        self.declared = declared
        self.position = 0
        self.brackets = 0
        self.environments = 0

    def tokens(self) -> Iterator[Token]:
        spaced = False
        for match in _PATTERN.finditer(self.source.text):
            self.position = match.start()
            pieces = getattr(self, f"_{match.lastgroup}")(match[0])
            for kind, text in pieces:
                self.brackets += (kind == "open") - (kind == "close")
                yield Token(kind, text, self.position, self.source, spaced)
                spaced = False
            spaced = spaced or (not pieces and match.lastgroup != "size")
        yield Token("end", "", len(self.source.text.rstrip()), self.source)

    def _space(self, text: str) -> list[Piece]:
        return []

    _layout = _size = _space

    def _newline(self, text: str) -> list[Piece]:
        return [] if self.environments else self._row(text)

    def _row(self, text: str) -> list[Piece]:
        return [] if self.brackets else [("line", "")]

    def _stop(self, text: str) -> list[Piece]:
        return [("break", text)]

    def _environment(self, text: str) -> list[Piece]:
        if "matrix" in text:
            raise self.source.error(self.position, "matrices are not read; write one equation for each row")
        self.environments += -1 if text.startswith("\\end") else 1
        return [("line", "")]

    def _number(self, text: str) -> list[Piece]:
        return [("number", text.replace("*^", "e").replace("−", "-"))]

    def _fraction(self, text: str) -> list[Piece]:
        return [("number", unicodedata.normalize("NFKD", text).replace("⁄", "/"))]

    def _prime(self, text: str) -> list[Piece]:
        return [("prime", _PRIMES.get(text) or "'" * (text.count("prime") + text.count("'")))]

    def _bar(self, text: str) -> list[Piece]:
        return [("open" if "left" in text else "close", "|")]

    def _word(self, text: str) -> list[Piece]:
        if text.isascii() and not self.source.latex:
            return [("name", text)]
        word = text.rstrip("".join(_DOTS))
        stem = word.rstrip("0123456789")
        if word in self.declared or word in RESERVED or stem in SPELLED_LETTERS:
            names = [word]
        else:  # TeX sets each letter apart, and a dot sits on one letter
            names = _LATEX_LETTERS.findall(word)
        return [*(("name", name) for name in names), *_dots(text[len(word) :])]

    def _letter(self, text: str) -> list[Piece]:
        body = text.rstrip("0123456789")
        letter, *marks = list(body if body[0] in LETTER_NAMES else unicodedata.normalize("NFKD", body))
        name = LETTER_NAMES.get(letter, letter)
        if not (name.isascii() and name.isalpha()) or any(mark not in _DOTS for mark in marks):
            return self._other(text[0])
        return [("name", name + text[len(body) :]), *_dots("".join(marks))]

    def _upright(self, text: str) -> list[Piece]:
        name = re.findall("[A-Za-z0-9]+", re.sub(rf"{_FONT}|\\mathcal", "", text))[0]
        if name == "e" and not text.startswith("\\mathcal"):
            return [_SIGNS["("], ("name", "exp"), _SIGNS["("], ("number", "1"), _SIGNS[")"], _SIGNS[")"]]
        return [("name", f"{name}_cal" if text.startswith("\\mathcal") else name)]

    def _named(self, text: str) -> list[Piece]:
        """Mathematica's \\[Theta], \\[CapitalOmega] and \\[CurlyPhi]."""
        name = text[2:-1].lower().replace("curly", "var")
        name = name.removeprefix("capital").capitalize() if name.startswith("capital") else name
        if name not in SPELLED_LETTERS:
            raise self.source.error(self.position, f"unknown letter {text}")
        return [("name", name)]

    def _command(self, text: str) -> list[Piece]:
        if text in _SIGNS:
            return [_SIGNS[text]]
        if text[1:] in SPELLED_LETTERS or text[1:] in OPERATORS or text[1:] in FUNCTIONS:
            return [("name", text[1:])]
        advice = "; write one equation for each component" if text in _VECTORS else ""
        raise self.source.error(self.position, f"the LaTeX command {text[:40]} is not read{advice}")

    def _subscript(self, text: str) -> list[Piece]:
        if not text.startswith("_"):
            return [("subscript", self._index(unicodedata.normalize("NFKD", text)))]
        body = text[1:]
        if re.fullmatch(r"\\d+ot", body):
            raise self.source.error(self.position, f"{body} goes before a name, not in a subscript")
        if not (self.source.latex and body.isascii() and body.isalnum()) or re.fullmatch("d+ot|.", body):
            return [("subscript", self._index(body))]
        if body in self.declared or body in SPELLED_LETTERS:
            return [("subscript", body)]
        if digits := re.match("[0-9]+", body):
            return [("subscript", digits[0]), *(self._word(body[digits.end() :]) if body != digits[0] else ())]
        raise self.source.error(self.position, f"ambiguous subscript; write _{{{body}}} or _{body[0]} {body[1:]}")

    def _index(self, text: str) -> str:
        index = re.sub(rf"{_FONT}|\\rm|[\\{{}}\s]", "", text).replace(",", "_")
        index = "".join(LETTER_NAMES.get(c, c) for c in index)
        if not re.fullmatch("[A-Za-z0-9_]*", index):
            raise self.source.error(self.position, "a subscript may hold only letters and digits")
        return index

    def _superscript(self, text: str) -> list[Piece]:
        parts = re.findall("[0-9]+|.", unicodedata.normalize("NFKD", text))
        inside = [_SIGNS.get(part) or ("number" if part.isdigit() else "name", part) for part in parts]
        return [("^", "^"), ("open", "{"), *inside, ("close", "}")]

    def _sign(self, text: str) -> list[Piece]:
        return [_SIGNS[text]]

    def _other(self, text: str) -> list[Piece]:
        if text in _SIGNS:
            return [_SIGNS[text]]
        if text == "$":  # Maple's diff(x, t$2), or TeX's delimiter
            return [("$" if self.brackets else "break", text)]
        if text[0] == "%" and self.source.latex:
            return []
        shown = repr(text[0]) if text[0].isascii() else f"{text[0]!r} (U+{ord(text[0]):04X})"
        raise self.source.error(self.position, f"unexpected character {shown}")


def _dots(marks: str) -> list[Piece]:
    return [("prime", "." * _DOTS[mark]) for mark in marks]
