"""Text that the grammar would take for arithmetic, though it is more likely an exponent, a unit or a number of an
equation. Each is refused where it starts."""

import re
from collections.abc import Container

from helmholtz.reading.notation.tree import Source
from helmholtz.reading.notation.vocabulary import UNIT_LETTERS, UNIT_WORDS

_GAP = r"(?:\\[,;: ]|[~ \t\u00a0\u2009\u202f])"
_WORD = rf"(?:{'|'.join(UNIT_WORDS)})(?![\w'(])"
_UPRIGHT_UNIT = re.compile(
    rf"{_GAP}*(?:\\(?:mathrm|text|textrm|mbox)\s*\{{|\{{?\\rm ){_GAP}*(?P<unit>{_WORD}|[{UNIT_LETTERS}]\b)"
)
# In LaTeX 4km is a product, and so is 2N/m anywhere.
_PLAIN_UNIT = re.compile(
    rf"(?:{_GAP}*[*\[(]?{_GAP}*(?={_WORD})|{_GAP}*[\[(]?(?=m/s)|{_GAP}+[\[(]?(?=N[ *·]?s?/m\b))"
    r"(?P<unit>[A-Za-z]+)(?![\w'])"
)
_AFTER_A_NUMBER = {
    re.compile(r"[dD][-+−]?\d|(?<=\.\d)f-?\d"): "a power of ten is written with e, as in 1e-3; for a product, write *",
    re.compile(r" +[eE][-+−]\d"): "an exponent follows its number without a space, as in 1e-3; for a product, write *",
    re.compile(r" *(?:[×x*·⋅]|\\times|\\cdot) *10[-−–]\d|(?<=\.\d) *× *10\d\b| *x *10\^"): (
        "this looks like a power of ten that has lost its superscript or its sign; write the exponent as in 1.5e-3"
    ),
    re.compile(r" ?(?:°|\^\{?\\circ)"): "units are not read: for degrees, write *pi/180",
    re.compile(r"(?:(?<=\.\d)|(?<=\.\d\d)|(?<=\d{3}))\(\d\d?\)"): "an uncertainty is not read; remove it, or write *",
}
_TAG = r"\d+[a-f]|[A-Z]\d+"
_LEADING_TAG = re.compile(rf"\((?:{_TAG}|[a-h]|[iv]+)\) +[^-+*/^= ]")
_TRAILING_TAG = re.compile(rf"(?:\((?:{_TAG})\)|\[\d+\]) *(?:\n|$)")


def check_number(source: Source, start: int, end: int, declared: Container[str]) -> None:
    """What follows the number between these two places."""
    text = source.text
    for pattern, message in _AFTER_A_NUMBER.items():
        if pattern.match(text, end):
            raise source.error(start, message)
    unit = (_UPRIGHT_UNIT if source.latex else _PLAIN_UNIT).match(text, end)
    if unit and unit["unit"] not in declared and not text.endswith(("^", "_", "**"), 0, start):
        raise source.error(
            unit.start("unit"),
            f"units are not read: give the number alone. If {unit['unit']} is a constant, list it in `parameters`",
        )


def check_bracket(source: Source, start: int) -> None:
    """(3b) before or after an equation."""
    if not (_LEADING_TAG.match(source.text, start) or _TRAILING_TAG.match(source.text, start)):
        return
    before = source.text[max(start - 40, 0) : start].rpartition("\n")[2]
    follows_a_factor = before.endswith(" ") and re.search(r"[\w')\]}] +$", before) and not source.mathematica
    if (_TRAILING_TAG if follows_a_factor else _LEADING_TAG).match(source.text, start) and (
        follows_a_factor or not before.strip()
    ):
        raise source.error(start, "this looks like an equation's number; remove it, or write * beside it")
