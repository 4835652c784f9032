"""Mathematics as MathML, written when the site is built. Browsers typeset it with no script and no network."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


def mathml(formula: nodes.Element, display: str) -> str:
    """The converter does not mark dots as accents, and browsers then shrink them until they are hard to see."""
    return convert(formula.astext(), display=display).replace("<mover>", '<mover accent="true">')


def inline(page: HTML5Translator, formula: nodes.math) -> None:
    page.body.append(mathml(formula, "inline"))
    raise nodes.SkipNode


def displayed(page: HTML5Translator, formula: nodes.math_block) -> None:
    page.body.append(f'<div class="math" style="padding: 0.3em 0">{mathml(formula, "block")}</div>')
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (inline, None), (displayed, None))
