"""Documents as plain text. Formulas stay on one line each, in the notation that the parser reads."""

import textwrap
from collections.abc import Iterable
from itertools import zip_longest

from sympy import Basic, MatrixBase, Symbol

from helmholtz.views.document import Block, Formula, Heading, Items, Paragraph, Table, Verbatim, flattened
from helmholtz.views.markup import unmarked
from helmholtz.views.printing import label_parts, with_primes

WIDTH, CELL_WIDTH = 100, 46
WIDEST = 60  # of a column, since a formula is never broken
INDENT = "  "
_GLUE = "\0"  # stands for a space at which no line may break


def render(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    previous = None
    for block in flattened(blocks):
        own = _lines(block)
        new_sentence = isinstance(block, Paragraph) and not "".join(own)[:1].islower()
        if previous and (
            isinstance(block, Heading | Verbatim) or (new_sentence and isinstance(previous, Formula | Items | Table))
        ):
            lines.append("")
        lines += own
        previous = block
    return "\n".join(lines)


def _lines(block: Block) -> list[str]:
    match block:
        case Heading():
            words = "".join(map(inline, block.sentence().parts))
            return [_printable(words if block.is_literal else unmarked(words))]
        case Paragraph():
            return _wrapped(block, "", "")
        case Items():
            return [line for item in block.paragraphs() for line in _wrapped(item, f"{INDENT}- ", f"{INDENT}  ")]
        case Verbatim(text):
            return text.splitlines()
        case Formula():
            return _formula(block)
        case Table():
            return _table(block)
    return []


def _printable(text: str) -> str:
    """A title must not be able to send control codes to the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def _table(table: Table) -> list[str]:
    rows = [list(map(Paragraph, table.header)), *table.rows]
    cells = [[_wrapped(cell, "", INDENT, CELL_WIDTH) for cell in row] for row in rows]
    widths = [max(len(line) for cell in column for line in cell if len(line) <= WIDEST) for column in zip(*cells)]
    cells = list(map(_long_cells_last, cells))
    cells.insert(1, [["-" * width] for width in widths])
    lines = (line for row in cells for line in zip_longest(*row, fillvalue=""))
    return [(INDENT + "   ".join(map(str.ljust, line, widths))).rstrip() for line in lines]


def _long_cells_last(row: list[list[str]]) -> list[list[str]]:
    """A formula that is too wide for a column runs over the later ones, so its whole cell starts below theirs."""
    placed: list[list[str]] = []
    for cell in reversed(row):
        is_long = any(len(line) > WIDEST for line in cell)
        placed.insert(0, [""] * max(map(len, placed), default=0) + cell if is_long else cell)
    return placed


def _wrapped(paragraph: Paragraph, first: str, later: str, width: int = WIDTH) -> list[str]:
    text = "".join(
        _printable(unmarked(p)) if isinstance(p, str) else inline(p).replace(" ", _GLUE) for p in paragraph.parts
    )
    lines = textwrap.wrap(
        text, width, initial_indent=first, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_GLUE, " ") for line in lines]


def inline(value: object) -> str:
    if isinstance(value, MatrixBase):
        return "[" + ", ".join(f"[{', '.join(map(with_primes, row))}]" for row in value.tolist()) + "]"
    return with_primes(value) if isinstance(value, Basic) else str(value)


def _formula(formula: Formula) -> list[str]:
    left = formula.left
    parts: list[str | Symbol] = label_parts(left) if isinstance(left, str) else [left]
    start = INDENT + ("" if left is None else "".join(map(inline, parts)) + " = ")
    rows = _matrix(formula.right) if isinstance(formula.right, MatrixBase) else [inline(formula.right)]
    if formula.note:
        rows[0] += f"    ({_printable(unmarked(formula.note))})"
    return [start + rows[0], *(" " * len(start) + row for row in rows[1:])]


def _matrix(matrix: MatrixBase) -> list[str]:
    """Aligned columns, or the non-zero entries one a line where a row would not fit."""
    cells = [[with_primes(entry) for entry in row] for row in matrix.tolist()]
    widths = [max(map(len, column)) for column in zip(*cells)]
    if sum(widths) + 3 * len(widths) <= WIDTH + 20:
        return ["[ " + "   ".join(map(str.rjust, row, widths)) + " ]" for row in cells] or ["[ ]"]
    symmetric = cells == [list(column) for column in zip(*cells)]
    entries = [
        f"[{i},{j}]  {cell}"
        for i, row in enumerate(cells, 1)
        for j, cell in enumerate(row, 1)
        if cell != "0" and (i <= j or not symmetric)
    ]
    kind = f"{'symmetric ' if symmetric else ''}{matrix.rows} x {matrix.cols} matrix"
    return [f"{kind}, zero except for" if entries else f"zero {matrix.rows} x {matrix.cols} matrix", *entries]
