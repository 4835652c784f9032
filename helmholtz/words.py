"""The grammar that sentences in every layer need."""

import re
from collections.abc import Sequence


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
