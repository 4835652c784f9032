"""Documents as the body of an HTML page."""

from collections.abc import Iterable
from html import escape

from helmholtz.views import mathml
from helmholtz.views.document import Block, Details, Formula, Heading, Items, Paragraph, Part, Table, Verbatim
from helmholtz.views.markup import Code, Inline, typeset
from helmholtz.views.mathml import tag
from helmholtz.views.printing import label_parts


def render(blocks: Iterable[Block]) -> str:
    """Details that follow one another share one fold."""
    joined: list[Block] = []
    for block in blocks:
        if joined and isinstance(block, Details) and isinstance(last := joined[-1], Details):
            joined[-1] = Details(*last.blocks, *block.blocks)
        else:
            joined.append(block)
    return "\n".join(map(_block, joined))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return tag("h2", escape(text) if block.is_literal else _sentence(block.sentence()))
        case Paragraph():
            return tag("p", _sentence(block))
        case Items():
            return tag("ul", *(tag("li", _sentence(item)) for item in block.paragraphs()))
        case Verbatim(text):
            return tag("pre", escape(text))
        case Formula():
            return _formula(block)
        case Details():
            return tag("details", tag("summary", "Details"), render(block.blocks))
        case Table(header, rows):
            body = (tag("tr", *(tag("td", _sentence(cell)) for cell in row)) for row in rows)
            return tag("table", tag("tr", *(tag("th", escape(name)) for name in header)), *body)


def _sentence(paragraph: Paragraph) -> str:
    return "".join(map(_part, typeset(paragraph.parts)))


def _part(part: Part | Inline | Code) -> str:
    if isinstance(part, str | Code):
        return escape(part) if isinstance(part, str) else tag("code", escape(part.text))
    return tag("math", mathml.inline(part) if isinstance(part, Inline) else mathml.element(part))


def _label(label: str) -> str:
    parts = label_parts(label)
    return "".join(
        tag("mtext", escape(p.replace(" ", "\u2009"))) if isinstance(p, str) else mathml.element(p) for p in parts
    )


def _formula(formula: Formula) -> str:
    pieces = mathml.pieces(formula.right)
    if formula.left is not None:
        *before, last = [_label(formula.left)] if isinstance(formula.left, str) else mathml.pieces(formula.left)
        pieces = [*before, mathml.row(last, mathml.operator("="), pieces[0]), *pieces[1:]]
    note = f'<span class="note">({_sentence(Paragraph(formula.note))})</span>' if formula.note else ""
    return f'<div class="formula">{"".join(tag("math", piece) for piece in pieces)}{note}</div>'
