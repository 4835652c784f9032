"""The neutral vocabulary in which a result describes itself. Text, LaTeX and HTML each render it.

A `str` is always plain text, escaped by the renderer; mathematics is always a SymPy object.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sympy import Basic, MatrixBase

Part: TypeAlias = str | Basic


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True, init=False)
class Paragraph:
    """Words and inline mathematics, joined as given: `Paragraph("Regular where ", Ne(x, 0), ".")`."""

    parts: tuple[Part, ...]

    def __init__(self, *parts: Part) -> None:
        object.__setattr__(self, "parts", parts)


@dataclass(frozen=True)
class Formula:
    """One displayed line, `left = right`, where `right` is an expression or a matrix.

    `left` is an expression, a label in which every word is set as a symbol (`"L_1"`, `"Phi"`, `"{x, p_x}"`),
    or None to display `right` alone. `note` is a remark in words beside the line.
    """

    left: Part | None
    right: Basic | MatrixBase | int
    note: str = ""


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


Block: TypeAlias = Heading | Paragraph | Formula | Items | Verbatim | Table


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
    log_y: bool = False
    equal_axes: bool = False  # for a path in the plane
    contours: Sequence[Contour] = ()


def listed(parts: Sequence[Part], separator: str = ", ") -> list[Part]:
    """The parts with a separator between them: `Paragraph("Coordinates: ", *listed(coordinates))`."""
    return [piece for part in parts for piece in (separator, part)][1:]
