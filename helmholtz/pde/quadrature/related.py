"""Relations between unevaluated integrals, such as those of integration by parts, which the field does not know."""

from contextlib import suppress

from sympy import Rational, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.ring import closure
from helmholtz.pde.quadrature.fallback import edges, is_clear

DEEPEST = 3  # derivatives: two undo the integrals of a kinetic term, and one that of a potential


def settled(f: Element, depth: int = DEEPEST) -> Element:
    """An equal element. If f does not change with the upper limit of an integral, it is its value at the lower one.

    That value may take signs, which the field records.
    """
    for x, lower in _limits(f) if depth else ():
        if not settled(f.diff(x), depth - 1) and is_clear(_other_edges(f, x), x, lower):
            with suppress(ZeroDivisionError):
                return settled(f.subs({x: f.field(lower)}), depth)
    return f


def _limits(f: Element) -> list[tuple[Symbol, Rational]]:
    """Each upper limit with its lower one, unless f could jump between them."""
    ends = (g.expr.limits[-1] for g in closure(f.generators) if g.is_integral)
    pairs = dict.fromkeys((upper, lower) for _, lower, upper in ends if upper.is_Symbol and lower.is_Rational)
    return [(x, lower) for x, lower in pairs if not any(x in g.symbols for g in kinks([f]))]


def _other_edges(f: Element, x: Symbol) -> list[Element]:
    """Those of its integrands do not count: beyond them, f has no value."""
    integrals = [g for g in closure(f.generators) if g.kind == "integral" and g.arguments[1] == f.field(x)]
    own = edges([g.arguments[0] for g in integrals])
    return [edge for edge in edges([f]) if edge not in own]
