"""Plots as SVG to put inside a page. Needs matplotlib, which is an extra."""

import io
from html import escape
from typing import Any

from helmholtz.errors import InputError
from helmholtz.views.document import Contour, Curve, Plot
from helmholtz.words import as_typed

LEGEND_WIDTH, HANDLE = 85, 8  # characters: of a row, and of the line and the gaps beside each label


def figure(plot: Plot, number: int) -> str:
    caption = f"<figcaption>{escape(as_typed(plot.caption))}</figcaption>" if plot.caption else ""
    return f"\n<figure>{_svg(plot, number)}{caption}</figure>"


def _svg(plot: Plot, number: int) -> str:
    try:
        from matplotlib import style
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need matplotlib: pip install 'helmholtz-solver[plot]'") from None

    # The salt keeps the ids of a page's figures apart, and the same from run to run.
    with style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": str(number)}]):
        picture = Figure(figsize=(7, 4), layout="constrained")
        axes = picture.subplots()
        curves = [*map(_traced, plot.contours), *plot.curves]
        lines = [
            axes.plot(c.x, c.y, "o" if c.dots else "--" if c.dashed else "-", linewidth=1.4 if c.dashed else 2)[0]
            for c in curves
        ]
        axes.set(title=_literal(plot.title), xlabel=_literal(plot.x_label), ylabel=_literal(plot.y_label))
        if plot.from_zero:
            axes.axhline(0, color="gray", linewidth=0.8)
        if plot.equal_axes:
            axes.set_aspect("equal", adjustable="datalim")
        axes.grid(alpha=0.3)
        if any(labels := [_literal(curve.label) for curve in curves]):
            columns = max(1, min(len(lines), 4, LEGEND_WIDTH // (HANDLE + max(map(len, labels)))))
            picture.legend(lines, labels, loc="outside lower center", ncols=columns, frameon=False)
            picture.set_figheight(3.8 + 0.2 * -(-len(lines) // columns))
        drawn = io.StringIO()
        picture.savefig(drawn, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg = drawn.getvalue()
    return svg[svg.index("<svg") :]


def _traced(contour: Contour) -> Curve:
    """One curve, with a gap between its arcs."""
    from contourpy import contour_generator  # it comes with matplotlib

    tracer = contour_generator(contour.x, contour.y, contour.values, line_type="ChunkCombinedNan")
    points: Any = tracer.lines(0)[0][0]
    x, y = ([], []) if points is None else points.T
    return Curve(contour.label, x, y)


def _literal(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return as_typed(text).replace("$", r"\$")
