"""Text to tokens. Plain text, Unicode, LaTeX, Maple and Mathematica differ mostly here, in how they spell things."""

import re
import unicodedata
from collections.abc import Container, Iterator

from helmholtz.reading import limits
from helmholtz.reading.notation import misprints
from helmholtz.reading.notation.tree import WRAPPED, Source, Token
from helmholtz.reading.notation.vocabulary import (
    FIELD_EQUATION,
    FUNCTIONS,
    LETTER_NAMES,
    LINKS,
    OPERATORS,
    POWERS,
    PROSE,
    RESERVED,
    SPELLED_LETTERS,
)

Piece = tuple[str, str]  # a token's kind and text

_ARROW = "\u20d7"
_DOTS = {"\u0307": 1, "\u0308": 2, "\u20db": 3, "\u20dc": 4}
_MARKS = "[\u0307\u0308\u20db\u20dc\u20d7]*"
_PRIMES = dict.fromkeys("'′’‘´`ʹʼ", "'") | dict.fromkeys('"″”“ʺ', "''") | {"‴": "'''", "⁗": "''''", "˙": ".", "¨": ".."}
_SIGNS = {
    spelling: (kind, text)
    for kind, text, spellings in [
        ("+", "+", "+"),
        ("-", "-", "- − – — ‐ ‑ ‒"),
        ("*", "*", r"* .* ∗ \ast"),
        ("*", "·", r"· ⋅ ∙ • \cdot @"),
        ("*", "×", r"× ⨯ \times"),
        ("/", "/", r"/ ./ ÷ ∕ ⁄ \div"),
        ("^", "^", "^ ** .^ ˆ"),
        ("relation", "=", "= == ＝ \uf431 ≡ \\equiv"),
        ("relation", "<", r"< \lt"),
        ("relation", ">", r"> \gt"),
        ("relation", "<=", r"<= ≤ \le \leq \leqslant"),
        ("relation", ">=", r">= ≥ \ge \geq \geqslant"),
        ("relation", "!=", r"!= <> ≠ \ne \neq"),
        ("open", "(", "("),
        ("open", "[", r"[ \lbrack"),
        ("open", "{", "{"),
        ("open", "\\{", r"\{ \lbrace"),
        ("open", "|", r"\lvert \lVert"),
        ("close", ")", ")"),
        ("close", "]", r"] \rbrack"),
        ("close", "}", "}"),
        ("close", "\\}", r"\} \rbrace"),
        ("close", "|", r"\rvert \rVert"),
        ("bar", "|", r"| ∣ ‖ ∥ \| \vert \Vert"),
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
        ("accent", "vec", r"\vec \overrightarrow \mathbf \boldsymbol \bm \bf \vb \textbf \pmb"),
        ("name", "∇", r"∇ \nabla \grad"),
        ("name", "T", r"\top \intercal"),
        ("name", "abs", r"\abs \norm"),
        ("leibniz", "total", r"\dv \odv"),
        ("leibniz", "partial", r"\pdv"),
        ("name", "∂", r"∂ \partial"),
        ("name", "d", r"\dd"),
        ("name", "oo", r"∞ \infty"),
        (",", ",", ","),
        ("break", ";", r"; \land"),
        ("line", "", r"\quad \qquad \cr"),
        ("@@", "@@", "@@"),
        (":=", ":=", r":= ≔ \coloneqq"),
        (".diff", ".diff", ".diff"),
    ]
    for spelling in spellings.split()
}
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_FONT = r"\\(?:mathrm|mathit|mathsf|text|textrm|textit|mbox|operatorname)"
_FORUM = r"\[/?(?:i?tex|math|latex)\]|</?math>"
_PATTERN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "operator": r"[+)]|\*(?!\*)|-(?!>)",  # the commonest tokens, which start nothing else
            "newline": r"\n",
            "continuation": r"(?:\.\.\.|(?<=\s)\\) *\n(?=\s*\S)",  # MATLAB's and Python's
            "space": r"[^\S\n]+|[\u200b\u2061\u2062\ufeff]",
            "comment": r"#.*|\(\*(?s:.{0,2000}?)\*\)|(?<![^\n])syms [^;\n]*|(?:(?<![^\n;])|(?<=; ))(?:%|//).*",
            "delimiter": rf"{_FORUM}|```[a-z]*|\\[]()]|\\\[(?![A-Z][A-Za-z]+\])",
            "alignment": r"\\(?:eqalign|displaylines|cases)\s*\{",
            "euler": r"(?:np|numpy|math)\.e\b|(?:sp|sym|sympy|Math)\.E\b|ⅇ",
            "module": r"(?:np|numpy|sp|sym|sympy|[mM]ath)\.(?=[A-Za-z])|std::",
            "word": rf"(?:(?<![\w')\]}}\u0300-\uffff])_+)?[A-Za-z][A-Za-z0-9]*{_MARKS}",
            "number": r"(?:[0-9]+(?:\.(?!\^)[0-9]*)?|\.[0-9]+)(?:(?:[eE]|\*\^)[-+−]?[0-9]+)?",
            "prime": rf"[{''.join(_PRIMES)}]|\^?\\prime|\^?\\\[Prime\]|\^\{{(?:\s*(?:\\prime|'))+\s*\}}",
            "subscript": rf"_(?:{_BRACED}|{_FONT}{_BRACED}|\\[A-Za-z]+|[Α-ω]|[A-Za-z0-9]*)|[₀-₉ₐ-ₜᵢ-ᵥⱼ]+",
            "superscript": "[⁰¹²³⁴-⁹⁺⁻ⁿⁱᵃᵇᶜᵈᵏᵐᵖʳˢᵗᵘᵛʷˣʸᶻ]+",
            "fraction": "[¼-¾⅐-⅞]",
            "environment": r"(?:\\left\s*\\\{\s*)?\\begin\{(?:(?:array|alignat\*?)\}\{[^{}]*|[A-Za-z*]+)\}"
            r"|\\end\{[A-Za-z*]+\}",
            "row": r"\\\\(?:\[[0-9.]+[a-z]{2}\])?",
            "prose": rf"{_FONT}\s*\{{[\s,]*(?:[A-Za-z.]+\s+[A-Za-z][^{{}}]*|{'|'.join(LINKS)})\s*\}}",
            "bar": r"\\(?:left|right)\s*(?:\\?\||\\[vV]ert(?![A-Za-z]))",
            "ampersand": "&&?",
            "layout": rf"\\(?:label|tag|hspace)\*?(?:{_BRACED}|\s*[0-9](?![0-9]))|\\eqno\s*\([^()]*\)"
            r"|\\(?:left|right)\.|\\[,;:! ]|~",
            "size": r"\\(?:left|right|[bB]igg?[lr]?|nonumber|notag|displaystyle|textstyle|rm|it|qty)(?![A-Za-z])",
            "upright": rf"(?:{_FONT}|\\mathcal)\s*(?:\{{\s*[A-Za-z][A-Za-z0-9]*\s*\}}|[A-Za-z])",
            "named": r"\\\[[A-Z][A-Za-z]+\][0-9]*",
            "command": r"\\[A-Za-z]+",
            "sign": r"\*\*|[=<>!:]=|<>|->|@@|\.[*/^]|\.diff\b|\$\$|\\[{}|]",
            "stop": r"[.:](?=\s*(?:$|\\|\$|\n))",
            "letter": rf"[^\W\d_]{_MARKS}[0-9]*",
            "other": r"%.*|.",
        }.items()
    )
)
_LATEX = re.compile(rf"\\[A-Za-z]|{_FORUM}")
_HASHED = re.compile(r"##([^#\n\\]*\\[^#\n]*)##")  # a forum's inline LaTeX, and no comment
_LATEX_BRACES = re.compile(r"[_^]\{")
_MATHEMATICA = re.compile(r"['\]]\[[A-Za-z\\α-ω]|\b(?:Sin|Cos|Exp|Sqrt|Log|D)\[|\[t\]")
_LATEX_LETTERS = re.compile(r"(?:arc)?(?:sin|cos|tan)h?|exp|log|sqrt|[A-Za-z][0-9]*")
# What is left of \theta, \frac, \beta, \rho or \nu once Python or TOML has read the backslash as an escape.
_ESCAPED = re.compile(r"[\a\b\f\v]|\t(?:heta|au|an|imes|ext|frac|ilde)|\r(?:ho|ight)|(?<=[-+*/=(]) ?\nu\b")
_NEXT_COLUMN = re.compile(r"&+\s*[^\s=&](?:(?!\\\\|\\end)[^=&]){0,500}&?\s*=")  # of an `align`, with its own equation
_CONSTANT_TERM = re.compile(
    r"(?:(?<=\.\d\d )|(?<=\.\d{3} )|(?<=\d{4} ))1(?= \+ | *$)", re.MULTILINE
)  # PySINDy's 9.810 1
_TILDE = re.compile(r"(?m)^[^=~\n]*[\w)] ?~(?!~)[^=\n]*$|\bD\([^=~\n]{1,200}\) ?~")
_WORDS = frozenset({*LINKS, *PROSE})
_EULER = [_SIGNS["("], ("name", "exp"), _SIGNS["("], ("number", "1"), _SIGNS[")"], _SIGNS[")"]]


def tokenize(text: str, where: str, declared: Container[str] = (), lexer: "type[Lexer] | None" = None) -> list[Token]:
    """The tokens of `text`, closed by one of kind "end". A word in `declared` is never split into letters."""
    text = _HASHED.sub(r"$$\1$$", text)
    latex = bool(_LATEX.search(text) or ("*" not in text and _LATEX_BRACES.search(text)))
    source = Source(text, where, latex, "[" in text and not latex and bool(_MATHEMATICA.search(text)))
    if match := _ESCAPED.search(text):
        raise source.error(
            match.start(),
            "a backslash was read as an escape; put LaTeX in a raw string (r'...' in Python, '...' in TOML)",
        )
    if "φ" in text and "ϕ" in text:
        raise source.error(text.index("ϕ"), "φ and ϕ are both read as phi; rename one of them")
    return list((lexer or Lexer)(source, declared).tokens())


class Lexer:
    def __init__(self, source: Source, declared: Container[str]) -> None:
        self.source = source
        self.declared = declared
        self.position = 0
        self.brackets = 0
        self.environments = 0
        self.matrices = 0
        self.alignments = 0  # open ones of plain TeX, which a brace closes
        self.in_display = False  # between TeX's delimiters, where a line end is only a space
        self.last = ""  # the kind of the last token
        self.has_relation = False  # in this statement
        # ModelingToolkit's D(x) ~ v. In LaTeX a tilde is a space.
        self.has_tildes = not source.latex and bool(_TILDE.search(source.text))

    def tokens(self) -> Iterator[Token]:
        spaced = False
        for match in _PATTERN.finditer(self.source.text):
            self.position = match.start()
            pieces = getattr(self, f"_{match.lastgroup}")(match[0])
            for kind, text in pieces:
                self.brackets += (kind == "open") - (kind == "close")
                self.last = kind
                self.has_relation = kind == "relation" or (self.has_relation and kind not in ("line", "break", ","))
                yield Token(kind, text, self.position, self.source, spaced)
                spaced = False
            spaced = spaced or (not pieces and match.lastgroup != "size")
        yield Token("end", "", len(self.source.text.rstrip()), self.source)

    def _operator(self, text: str) -> list[Piece]:
        return [_SIGNS[text]]

    def _space(self, text: str) -> list[Piece]:
        return []

    def _layout(self, text: str) -> list[Piece]:
        return [_SIGNS["="]] if text == "~" and self.has_tildes else []

    _size = _module = _comment = _space

    def _continuation(self, text: str) -> list[Piece]:
        if self.source.latex and text.startswith("\\"):  # a space
            return self._newline("\n")
        below = self.source.text[self.position + len(text) :][:2000].partition("\n")[0]
        return self._other(text[0]) if self.has_relation and "=" in below else []

    def _euler(self, text: str) -> list[Piece]:
        return _EULER

    def _ampersand(self, text: str) -> list[Piece]:
        if self.matrices:
            return [(",", "&")]
        is_complete = self.has_relation and not self.brackets and self.last not in ("relation", "+", "-", "*", "/")
        if is_complete and _NEXT_COLUMN.match(self.source.text, self.position):
            return [("break", text)]
        return [] if self.source.latex or text == "&" else [(",", ",") if self.brackets else ("break", text)]

    def _prose(self, text: str) -> list[Piece]:
        if " ".join(re.findall("[a-z.]+", text.partition("{")[2].lower())) in LINKS:
            return [("line", "")]
        raise self.source.error(self.position, "words are not read; remove this text")

    def _is_prose(self, word: str) -> bool:
        """A common word that stands between spaces, and is followed by no operator."""
        start, end = self.position, self.position + len(word)
        before, after = self.source.text[max(start - 40, 0) : start], self.source.text[end : end + 40]
        is_apart = not before[-1:].strip(" \t\n,;") and re.match(r"[.,]?\s*$|,?\s+[^\s=+*/^<>-]", after) is not None
        is_operand = before.rstrip()[-1:] in tuple("=+-*/^(<>") or (self.source.latex and len(word) < 3)
        return is_apart and not is_operand and word not in self.declared

    def _newline(self, text: str) -> list[Piece]:
        return [] if self.environments else self._row(text)

    def _row(self, text: str) -> list[Piece]:
        if self.matrices and text != "\n":
            is_last = re.match(r"\s*\\end", self.source.text[self.position + len(text) :][:200])
            return [] if is_last else [_SIGNS["]"], (",", "&"), _SIGNS["["]]
        return [] if self.brackets else [("line", WRAPPED if self.in_display and text == "\n" else "")]

    def _delimiter(self, text: str) -> list[Piece]:
        if not text.startswith("`"):
            self.in_display = not self.in_display
        return [("break", ";")]

    def _alignment(self, text: str) -> list[Piece]:
        self.alignments += 1
        self.environments += 1
        return [("line", "")]

    def _stop(self, text: str) -> list[Piece]:
        return [("break", text)]

    def _environment(self, text: str) -> list[Piece]:
        is_end = text.startswith("\\end")
        self.environments += -1 if is_end else 1
        if not (re.search("[{pbl]matrix", text) or ("array" in text and (self.brackets or self.matrices))):
            return [("line", "")]
        self.matrices += -1 if is_end else 1
        # The outer pair is no bracket that a name could take its arguments in.
        return [_SIGNS["]"], _SIGNS["\\}"]] if is_end else [_SIGNS["\\{"], _SIGNS["["]]

    def _number(self, text: str) -> list[Piece]:
        misprints.check_number(self.source, self.position, self.position + len(text), self.declared)
        if self.last == "number" and text == "1" and _CONSTANT_TERM.match(self.source.text, self.position):
            return []
        return [("number", text.replace("*^", "e").replace("−", "-"))]

    def _fraction(self, text: str) -> list[Piece]:
        return [("number", unicodedata.normalize("NFKD", text).replace("⁄", "/"))]

    def _prime(self, text: str) -> list[Piece]:
        return [("prime", _PRIMES.get(text) or "'" * (text.lower().count("prime") + text.count("'")))]

    def _bar(self, text: str) -> list[Piece]:
        return [("open" if "left" in text else "close", "|")]

    def _word(self, text: str) -> list[Piece]:
        if len(text) > limits.NAME:  # in LaTeX it would become as many factors
            raise self.source.error(self.position, f"a name passes the limit of {limits.NAME} characters")
        if text.lower() in _WORDS and text[1:].islower() and self._is_prose(text):
            if text.lower() in LINKS and not self.brackets:
                return [("line", "")]
            raise self.source.error(
                self.position, f"words are not read; remove them, or list {text} in `parameters` if it is a constant"
            )
        if text == "D" and self.has_tildes and self.source.text.startswith("(", self.position + 1):
            return [("name", "der")]
        if text == "Degree" and self.source.mathematica:
            return [_SIGNS["("], ("name", "pi"), _SIGNS["/"], ("number", "180"), _SIGNS[")"]]
        if text.isascii() and not self.source.latex:
            return [("name", text)]
        word = text.rstrip("".join(_DOTS) + _ARROW)
        stem = word.rstrip("0123456789")
        is_function = len(word) > 2 and (word in FUNCTIONS or word in POWERS)  # but li may be l*i
        if self._is_declared(word) or word in RESERVED or is_function or stem in SPELLED_LETTERS:
            names = [word]
        else:  # TeX sets each letter apart, and a dot sits on one letter
            names = _LATEX_LETTERS.findall(word)
        *others, last = (("name", name) for name in names)
        return [*others, *([("accent", "vec")] if _ARROW in text else []), last, *_dots(text[len(word) :])]

    def _is_declared(self, word: str) -> bool:
        """As a name, or as a part of one."""
        return word in self.declared or f"_{word}" in self.declared

    def _letter(self, text: str) -> list[Piece]:
        body = text.rstrip("0123456789")
        letter, *marks = list(body if body[0] in LETTER_NAMES else unicodedata.normalize("NFKD", body))
        name = LETTER_NAMES.get(letter, letter)
        if not (name.isascii() and name.isalpha()) or any(mark not in (*_DOTS, _ARROW) for mark in marks):
            return self._other(text[0])
        is_vector = _ARROW in marks or "BOLD" in unicodedata.name(body[0], "")
        return [*([("accent", "vec")] if is_vector else []), ("name", name + text[len(body) :]), *_dots("".join(marks))]

    def _upright(self, text: str) -> list[Piece]:
        name = re.findall("[A-Za-z0-9]+", re.sub(rf"{_FONT}|\\mathcal", "", text))[0]
        if name == "e" and not text.startswith("\\mathcal"):
            return _EULER
        return [("name", f"{name}_cal" if text.startswith("\\mathcal") else name)]

    def _named(self, text: str) -> list[Piece]:
        """Mathematica's \\[Theta], \\[CapitalOmega] and \\[CurlyPhi]."""
        name, _, digits = text[2:].lower().replace("curly", "var").partition("]")
        if name in ("equal", "exponentiale"):
            return [_SIGNS["="]] if name == "equal" else _EULER
        name = name.removeprefix("capital").capitalize() if name.startswith("capital") else name
        if name not in SPELLED_LETTERS:
            raise self.source.error(self.position, f"unknown letter {text}")
        return [("name", name + digits)]

    def _command(self, text: str) -> list[Piece]:
        if text in _SIGNS:
            return [_SIGNS[text]]
        if text[1:] in SPELLED_LETTERS or text[1:] in OPERATORS or text[1:] in FUNCTIONS:
            return [("name", text[1:])]
        cause = f": {FIELD_EQUATION}" if text in (r"\Box", r"\square", r"\triangle", r"\laplacian") else ""
        raise self.source.error(self.position, f"the LaTeX command {text[:40]} is not read{cause}")

    def _subscript(self, text: str) -> list[Piece]:
        if not text.startswith("_"):
            return [("subscript", self._index(unicodedata.normalize("NFKD", text)))]
        body = text[1:]
        if re.match(r"\{\s*[,;]", body):
            raise self.source.error(
                self.position, "a comma index is a derivative: write diff(W(u), u), and list W(u) in `functions`"
            )
        if re.fullmatch(r"\\d+ot", body):
            raise self.source.error(self.position, f"{body} goes before a name, not in a subscript")
        if not (self.source.latex and body.isascii() and body.isalnum()) or re.fullmatch("d+ot|.", body):
            return [("subscript", self._index(body))]
        if self._is_declared(body) or body in SPELLED_LETTERS:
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
        if text == "->":  # a rule, as Mathematica's Solve returns it
            return [_SIGNS["="]] if self.source.mathematica else self._other("→")
        return self._delimiter(text) if text == "$$" else [_SIGNS[text]]

    def _other(self, text: str) -> list[Piece]:
        if text in "([":
            misprints.check_bracket(self.source, self.position)
        if text == "}" and self.alignments and not self.brackets:
            self.alignments -= 1
            self.environments -= 1
            return [("line", "")]
        if text in _SIGNS:
            return [_SIGNS[text]]
        if text == ":":  # of a dictionary, or after a label
            return [_SIGNS["=" if self.brackets else ":="]]
        if text == "." and self.source.mathematica:
            return [_SIGNS["·"]]
        if text == "$":  # Maple's diff(x, t$2), or TeX's delimiter
            return [("$", text)] if self.brackets else self._delimiter(text)
        if text[0] == "%" and self.source.latex:
            return []
        shown = repr(text[0]) if text[0].isascii() else f"{text[0]!r} (U+{ord(text[0]):04X})"
        raise self.source.error(self.position, f"unexpected character {shown}")


def _dots(marks: str) -> list[Piece]:
    return [("prime", "." * _DOTS[mark]) for mark in marks if mark != _ARROW]
