"""Mathematics inside sentences. They are written in ASCII, as JSON has them; typeset views find their formulas."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from sympy import Symbol

from helmholtz.mechanics.problem import dotted
from helmholtz.views.document import Part
from helmholtz.views.pages import GREEK_LETTERS

FUNCTIONS = {"det", "tr", "sin", "cos", "tan", "exp", "log", "sqrt", "Abs", "sign", "diff", "Jac"}
_GREEK = "|".join(sorted([*GREEK_LETTERS, "nabla"], key=len, reverse=True))
_NAME = rf"(?:{_GREEK}|[A-Za-z])[0-9]*(?:_[A-Za-z0-9]+)*'*"
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?|[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*'*|[!<>]=|.")
_OPERATORS = {"=", "+", "-", "<", ">", "<=", ">=", "!="}
_PAIRS = {"(": ")", "{": "}", "[": "]"}


@dataclass(frozen=True)
class Inline:
    """A formula as names, numbers and signs. `d` and `∂` are those of derivatives; the token after `^` is raised."""

    tokens: tuple[str | Symbol, ...]


@dataclass(frozen=True)
class Code:
    text: str


def typeset(parts: Iterable[Part]) -> Iterator[Part | Inline | Code]:
    for part in parts:
        for k, piece in enumerate(re.split("`([^`]*)`", part)) if isinstance(part, str) else ():
            yield from [Code(piece)] if k % 2 else (_inline(x) if is_math else x for is_math, x in _runs(piece))
        yield from [] if isinstance(part, str) else [part]


def with_letters(text: str, rename: Callable[[str], str]) -> str:
    """With each name in its formulas changed."""

    def changed(match: re.Match[str]) -> str:
        name = match[0]
        return f"d{rename(name[1:])}" if _is_differential(name) else rename(name)

    runs = ((is_math and "`" not in text, run) for is_math, run in _runs(text))
    return "".join(re.sub(r"[A-Za-z]\w*", changed, run) if is_math else run for is_math, run in runs)


def _runs(text: str) -> Iterator[tuple[bool, str]]:
    """Stretches of words and of mathematics, which alternate and together are the text."""
    words, start, place = list(re.finditer(r"\S+", text)), 0, 0
    kinds = [_is_mathematics(word[0]) for word in words]
    while place < len(words):
        end = place
        while end < len(words) and kinds[end] is not False:
            end += 1
            if words[end - 1][0][-1] in ".;:":
                break
        run = list(range(place, end))
        while run and not kinds[run[0]] and not (run[1:] and _is_joined(words[run[0]][0], words[run[1]][0])):
            run.pop(0)
        while run and not kinds[run[-1]] and not (run[1:] and _is_joined(words[run[-2]][0], words[run[-1]][0])):
            run.pop()
        if any(kinds[k] or words[k][0] in _OPERATORS for k in run):
            first, last = _trimmed(text, words[run[0]].start(), words[run[-1]].end())
            yield from [(False, text[start:first]), (True, text[first:last])]
            start = last
        place = max(end, place + 1)
    yield False, text[start:]


def _is_mathematics(word: str) -> bool | None:
    """None for what is so only in company: a number, a sign, or an `a` that may be the article."""
    core = word.rstrip(".,;:")
    if core in _OPERATORS or core in ("det", "a", "A", "I") or re.fullmatch(r"[-(\[]*[0-9./]+[)\]]*", core):
        return True if word[0] in "aA" and word != core else None
    tokens = _TOKEN.findall(core)
    names = [token for token in tokens if token[0].isalpha()]
    is_known = all(re.fullmatch(_NAME, x) or x in FUNCTIONS or _is_differential(x) for x in names)
    is_plain = all(token[0].isalnum() or token in _OPERATORS or token in "()[]{},/*^|" for token in tokens)
    is_word = core in ("do", "sign", "log") or core.startswith("--") or re.fullmatch(r"\(\d+\)-\(\d+\)", core)
    return bool(is_known and is_plain and not is_word and (names or re.search("e[-+]", core)) and core.isascii())


def _is_joined(left: str, right: str) -> bool:
    return left == "det" or left in _OPERATORS or right in _OPERATORS or (left[-1] == "," and right[-1] in ")]")


def _is_differential(name: str) -> bool:
    return name[0] == "d" and re.fullmatch(_NAME, name[1:]) is not None and not re.fullmatch(_NAME, name)


def _trimmed(text: str, first: int, last: int) -> tuple[int, int]:
    """Without the punctuation of the sentence, and the brackets that it opens or closes."""
    while True:
        run = text[first:last]
        surplus = sum(map(run.count, _PAIRS)) - sum(map(run.count, _PAIRS.values()))
        if run[-1] in ".,;:" or (surplus < 0 and run[-1] == ")"):
            last -= 1
        elif surplus > 0 and run[0] == "(":
            first += 1
        else:
            return first, last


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
