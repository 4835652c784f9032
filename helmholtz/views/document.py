"""The neutral vocabulary in which a result describes itself. Text, LaTeX and HTML each render it.

A `str` is plain text, escaped by the renderer. Mathematics is a SymPy object or, inside our own sentences, a short
formula in ASCII between dollar signs. A `Reason` stands for its words.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from sympy import Basic, MatrixBase

from helmholtz.reason import Reason
from helmholtz.views import wording
from helmholtz.words import as_typed

Part: TypeAlias = str | Basic


@dataclass(frozen=True)
class Heading:
    text: str
    is_literal: bool = False  # it holds the user's own words, so a dollar sign marks nothing
    remark: tuple[Part, ...] = ()  # follows in brackets
    answer: str = ""  # in a word or two, if this is the headline

    def sentence(self) -> "Paragraph":
        return Paragraph(self.text, " (", *self.remark, ")") if self.remark else Paragraph(self.text)


def headline(topic: str, answer: str) -> Heading:
    """The heading that gives the answer. It is made to name any part of the region to which that is confined."""
    return Heading(f"{topic}: {answer}", answer=answer)


@dataclass(frozen=True, init=False)
class Paragraph:
    """Words and inline mathematics, joined as given: `Paragraph("Regular where ", Ne(x, 0), ".")`."""

    parts: tuple[Part, ...]

    def __init__(self, *parts: Part) -> None:
        spelled = (wording.parts(part) if isinstance(part, Reason) else [part] for part in parts)
        object.__setattr__(self, "parts", tuple(piece for pieces in spelled for piece in pieces))


@dataclass(frozen=True)
class Formula:
    """One displayed line, `left = right`, where `right` is an expression or a matrix.

    `left` is an expression, a label in which every word is set as a symbol (`"L_1"`, `"Phi"`, `"{x, p_x}"`),
    or None to display `right` alone. `note` is a remark in words beside the line.
    """

    left: Part | None
    right: Basic | MatrixBase | int
    note: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.note, Reason):
            object.__setattr__(self, "note", wording.marked(self.note))


@dataclass(frozen=True)
class Items:
    """A list with bullets."""

    items: Sequence[Paragraph | str]

    def paragraphs(self) -> list[Paragraph]:
        return [Paragraph(item) if isinstance(item, str) else item for item in self.items]


@dataclass(frozen=True)
class Verbatim:
    """Text whose lines and spaces matter, such as a problem file."""

    text: str


@dataclass(frozen=True)
class Table:
    """The second column is the one that may run over several lines."""

    header: Sequence[str]
    rows: Sequence[Sequence[Paragraph]]


def table_of(header: Sequence[str], rows: Iterable[Sequence[Part | list[Part]]]) -> Table:
    """A cell is one part or a list of them. Cells beyond the header are left out."""
    cells = ((cell if isinstance(cell, list) else [cell] for cell in row[: len(header)]) for row in rows)
    return Table(header, [[Paragraph(*cell) for cell in row] for row in cells])


@dataclass(frozen=True, init=False)
class Details:
    """For specialists: shown with `verbose`, and folded away in a page."""

    blocks: tuple["Block", ...]

    def __init__(self, *blocks: "Block") -> None:
        object.__setattr__(self, "blocks", blocks)


Block: TypeAlias = Heading | Paragraph | Formula | Items | Verbatim | Table | Details


@dataclass(frozen=True)
class Curve:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    dashed: bool = False  # for a curve that is expected to lie on top of another
    dots: bool = False  # for points that are not joined


@dataclass(frozen=True)
class Contour:
    """Where a function, given as `values[row of y][column of x]`, changes its sign."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    values: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Plot:
    """A figure of the HTML report."""

    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    caption: str = ""
    equal_axes: bool = False  # for a path in the plane
    from_zero: bool = False  # the upright axis includes 0, so that round-off in a constant does not fill the picture
    contours: Sequence[Contour] = ()


def listed(parts: Sequence[Part], separator: str = ", ") -> list[Part]:
    """The parts with a separator between them: `Paragraph("Coordinates: ", *listed(coordinates))`."""
    return [piece for part in parts for piece in (separator, part)][1:]


def numbered(label: str, place: int, count: int) -> str:
    """L_2 for the second of several; L for the only one."""
    return f"{label}_{place + 1}" if count > 1 else label


def sentence(clause: str) -> Paragraph:
    """Of a reason, or of the message of a method that gave up."""
    first, *rest = Paragraph(clause if isinstance(clause, Reason) else as_typed(clause.rstrip("."))).parts or [""]
    return Paragraph(first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest, ".")


def flattened(blocks: Iterable[Block], verbose: bool = True) -> Iterator[Block]:
    """With the details among the rest, or left out."""
    for block in blocks:
        yield from flattened(block.blocks if verbose else ()) if isinstance(block, Details) else [block]


def mapped(
    blocks: Iterable[Block], change: Callable[[Part], Part], then: Callable[[Block], Block] = lambda block: block
) -> list[Block]:
    """With a change made to every expression, every note and the words of every paragraph; and one to each block."""

    def paragraph(block: Paragraph) -> Paragraph:
        return Paragraph(*map(change, block.parts))

    def changed(block: Block) -> Block:
        match block:
            case Paragraph():
                return paragraph(block)
            case Heading():
                return replace(block, remark=tuple(map(change, block.remark)))
            case Items():
                return Items(list(map(paragraph, block.paragraphs())))
            case Table():
                return replace(block, rows=[list(map(paragraph, row)) for row in block.rows])
            case Details():
                return Details(*mapped(block.blocks, change, then))
            case Formula(left, right, note):
                left = change(left) if isinstance(left, Basic) else left
                if isinstance(right, MatrixBase):
                    return Formula(left, right.applyfunc(change), change(note))
                return Formula(left, change(right) if isinstance(right, Basic) else right, change(note))
        return block

    return [then(changed(block)) for block in blocks]


def expressions(blocks: Iterable[Block]) -> list[Basic]:
    found: list[Basic] = []
    for block in flattened(blocks):
        match block:
            case Formula(left, right):
                found += [left, *(right if isinstance(right, MatrixBase) else [right])]
            case Paragraph():
                found += block.parts
            case Items() | Table():
                found += expressions(
                    block.paragraphs() if isinstance(block, Items) else (c for row in block.rows for c in row)
                )
    return [x for x in found if isinstance(x, Basic)]
