"""Whether the nonholonomic motions are vakonomic, for some choice of the multipliers.

Along a nonholonomic motion the multipliers solve linear differential equations, and the free velocities' equations
become linear conditions on them. These are differentiated until they are closed, or until they contradict one
another. The first gives the multipliers; the second, a function that a motion must annul to be vakonomic.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Symbol

from helmholtz.affgebroids.vakonomic import Vakonomic, affine_row, from_row
from helmholtz.algebra.element import Element
from helmholtz.brackets.span import Span
from helmholtz.errors import Undecided
from helmholtz.mechanics.forms import VectorField

LARGEST = 1500  # terms of a condition that is still differentiated


@dataclass(frozen=True)
class Inclusion:
    """If every motion is vakonomic: the multipliers that this fixes. The others start from any value."""

    holds: bool
    multipliers: Mapping[Symbol, Element]


def nonholonomic_inclusion(vakonomic: Vakonomic) -> Inclusion:
    field, p = vakonomic.field, vakonomic.multipliers
    motion, rates = vakonomic.system.nonholonomic_flow(), vakonomic.momentum_rates
    flow = VectorField(field, {**motion.components, **{x: rates[x] for x in p}})
    span = Span(vakonomic.system.affgebroid.relations, len(p))
    pending = [flow(value) - rates[x] for x, value in vakonomic.momenta.items()]
    while pending:
        known = set(span.rows)
        for condition in pending:
            if set(span.add(affine_row(condition, p))) == {len(p)}:
                return Inclusion(False, {})
        new = [from_row(row, p) for pivot, row in span.rows.items() if pivot not in known]
        if any(condition.size > LARGEST for condition in new):
            raise Undecided("the conditions on the multipliers grow too large")
        pending = list(map(flow, new))
    return Inclusion(True, {p[j]: field(p[j]) - from_row(row, p) for j, row in sorted(span.rows.items())})
