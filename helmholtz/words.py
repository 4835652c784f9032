"""The spelling and the grammar that every layer needs."""

import re
from collections.abc import Sequence

_DOTTED = re.compile(r"(.+)_(d+)ot")


def dotted(name: str, order: int) -> str:
    """How a derivative by the time is spelt. What a symbol stands for is known to a `JetSpace`."""
    return f"{name}_{'d' * order}ot" if order else name


def undotted(name: str) -> tuple[str, int]:
    """`x_ddot` as ("x", 2)."""
    order = 0
    while name.endswith("ot") and (match := _DOTTED.fullmatch(name)):
        name, order = match[1], order + len(match[2])
    return name, order


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}es" if noun.endswith("ch") else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count} {plural(noun, count)}"


def series(words: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def as_typed(text: str) -> str:
    """Formulas in a message, with x'^2 for x_dot**2."""
    return re.sub(r"_(d+)ot\b", lambda dots: "'" * len(dots[1]), text).replace("**", "^")
