"""Our sentences mark a formula with dollar signs, in ASCII as JSON has it, and a key or a flag with backticks."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from sympy import Symbol

from helmholtz.views.document import Part
from helmholtz.views.pages import GREEK_LETTERS
from helmholtz.words import dotted

FUNCTIONS = {"det", "tr", "sin", "cos", "tan", "exp", "log", "sqrt", "Abs", "sign", "diff", "Jac"}
_GREEK = "|".join(sorted([*GREEK_LETTERS, "nabla"], key=len, reverse=True))
_NAME = rf"(?:{_GREEK}|[A-Za-z])[0-9]*(?:_[A-Za-z0-9]+)*'*"
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?|[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*'*|[!<>]=|.")
_MARKED = re.compile(r"(`[^`]*`|\$[^$]+\$)")


@dataclass(frozen=True)
class Inline:
    """A formula as names, numbers and signs. `d` and `∂` are those of derivatives; the token after `^` is raised."""

    tokens: tuple[str | Symbol, ...]


@dataclass(frozen=True)
class Code:
    text: str


def typeset(parts: Iterable[Part]) -> Iterator[Part | Inline | Code]:
    for part in parts:
        for piece in filter(None, _MARKED.split(part)) if isinstance(part, str) else [part]:
            is_marked = isinstance(piece, str) and _MARKED.fullmatch(piece)
            yield piece if not is_marked else Code(piece[1:-1]) if piece[0] == "`" else _inline(piece[1:-1])


def unmarked(text: str) -> str:
    return _MARKED.sub(lambda match: match[0].strip("$"), text)


def with_letters(text: str, rename: Callable[[str], str]) -> str:
    """With each name in its formulas changed."""

    def changed(match: re.Match[str]) -> str:
        name = match[0]
        return f"d{rename(name[1:])}" if _is_differential(name) else rename(name)

    return _MARKED.sub(lambda m: re.sub(r"[A-Za-z]\w*", changed, m[0]) if m[0][0] == "$" else m[0], text)


def _is_differential(name: str) -> bool:
    return name[0] == "d" and re.fullmatch(_NAME, name[1:]) is not None and not re.fullmatch(_NAME, name)


def _inline(text: str) -> Inline:
    text = re.sub(rf"\bd\(({_NAME})\)", r"d\1", text)
    text = re.sub(rf"\bd({_NAME})/d(?!t\b|tau\b)({_NAME})", r"∂\1/∂\2", text)
    text = re.sub(r"(?<![\w.])1e([-+])0*([0-9]+)", r"10^(\1\2)", text)
    text = re.sub(r"(?<=[0-9])e([-+])0*([0-9]+)", r"×10^(\1\2)", text)
    tokens: list[str | Symbol] = []
    for token in re.findall(rf"(?<=\^)\([^()]*\)|(?<=\^)-[0-9]+|{_TOKEN.pattern}", text.replace("**", "^")):
        if tokens[-1:] == ["^"]:
            tokens.append(token.strip("()+"))
        elif token[0].isalpha() and token not in FUNCTIONS:
            tokens += ["d", _symbol(token[1:])] if _is_differential(token) else [_symbol(token)]
        else:
            tokens.append(token)
    return Inline(tuple(tokens))


def _symbol(name: str) -> Symbol:
    stem = name.rstrip("'")
    return Symbol(dotted(stem, len(name) - len(stem)))
