"""Documents as one display in mathematics mode, words included: MathJax and KaTeX set no LaTeX document."""

import re
from collections.abc import Iterable
from itertools import groupby
from textwrap import wrap

from helmholtz.views.document import Block, Heading, Items, Paragraph, Table, Verbatim
from helmholtz.views.latex import aligned, math, runs
from helmholtz.views.markup import Code, typeset

LINE = 90
_SLOT = "\0" * 4  # stands for a formula while a sentence is broken into lines
_SIGNS = {c: "\\" + c for c in "{}$%#&_"}  # inside \text, the two renderers disagree on escapes
_SIGNS |= {"\\": r"{\backslash}", "^": r"\hat{\ }", "~": r"{\sim}", "<": r"{\lt}", ">": r"{\gt}"}


def render(blocks: Iterable[Block]) -> str:
    rows = []
    for block in runs(blocks):
        match block:
            case list():
                formulas = aligned(block, lambda note: "".join(_lines(Paragraph(note))))
                rows.append(rf"\quad \begin{{aligned}} {formulas} \end{{aligned}}")
            case Heading(text):
                rows.append(
                    _words(text, "textbf") if block.is_literal else " ".join(_lines(block.sentence(), "textbf"))
                )
            case Paragraph():
                rows.append(_sentence(block))
            case Items():
                rows += [rf"\quad \bullet\ {_sentence(item)}" for item in block.paragraphs()]
            case Verbatim(text):
                rows += map(_words, text.splitlines())
            case Table(header, lines):
                cells = (
                    " & ".join(rf"\begin{{array}}{{l}} {_sentence(c)} \end{{array}}" for c in row) for row in lines
                )
                body = " & ".join(map(_words, header)) + r" \\ \hline " + r" \\ ".join(cells)
                rows.append(rf"\begin{{array}}{{{'l' * len(header)}}} {body} \end{{array}}")
    return "$$\\begin{array}{l}\n" + " \\\\[1ex]\n".join(rows) + "\n\\end{array}$$"


def _words(text: str, font: str = "text") -> str:
    stretches = groupby(text, _SIGNS.__contains__)
    return "".join(
        "".join(map(_SIGNS.__getitem__, run)) if special else rf"\{font}{{{''.join(run)}}}"
        for special, run in stretches
    )


def _sentence(paragraph: Paragraph) -> str:
    return r" \\ ".join(_lines(paragraph))


def _lines(paragraph: Paragraph, font: str = "text") -> list[str]:
    """Broken here, because a display does not wrap."""
    parts = list(typeset(paragraph.parts))
    others = iter(
        [_words(p.text, "texttt") if isinstance(p, Code) else math(p) for p in parts if not isinstance(p, str)]
    )
    text = "".join(p.replace("\0", " ") if isinstance(p, str) else _SLOT for p in parts)
    lines = (re.split(f"({_SLOT})", line) for line in wrap(text, LINE, break_long_words=False))
    return ["".join(next(others) if p == _SLOT else _words(p, font) for p in line if p) for line in lines]
