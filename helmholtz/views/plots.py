"""Plots as SVG to put inside a page. Needs matplotlib, which is an extra."""

import io
from html import escape

from helmholtz.errors import InputError
from helmholtz.views.document import Plot


def figure(plot: Plot, number: int) -> str:
    caption = f"<figcaption>{escape(plot.caption)}</figcaption>" if plot.caption else ""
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
        lines = [
            axes.plot(curve.x, curve.y, "--" if curve.dashed else "-", linewidth=1.4 if curve.dashed else 2)[0]
            for curve in plot.curves
        ]
        axes.set(title=_literal(plot.title), xlabel=_literal(plot.x_label), ylabel=_literal(plot.y_label))
        if plot.log_y:
            axes.set_yscale("log")
        if plot.equal_axes:
            axes.set_aspect("equal", adjustable="datalim")
        axes.grid(alpha=0.3)
        if any(curve.label for curve in plot.curves):
            labels = [_literal(curve.label) for curve in plot.curves]
            picture.legend(lines, labels, loc="outside lower center", ncols=min(len(lines), 4), frameon=False)
        drawn = io.StringIO()
        picture.savefig(drawn, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg = drawn.getvalue()
    return svg[svg.index("<svg") :]


def _literal(text: str) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return text.replace("$", r"\$")
