"""Whether the nonholonomic motions are vakonomic, for some choice of the multipliers.

Along a nonholonomic motion the multipliers solve linear differential equations, and the free velocities' equations
become linear conditions on them. These are differentiated until they are closed, or until they contradict one
another. In the first case they give the multipliers.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from sympy import Symbol, prime

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.span import Span
from helmholtz.errors import TooLarge
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.vakonomic import Vakonomic, affine_row, solved_symbols

LARGEST = 3000  # terms of a condition that is still differentiated


@dataclass(frozen=True)
class Inclusion:
    """If every motion is vakonomic: the multipliers that this fixes. The others start from any value."""

    multipliers: Mapping[Symbol, Element]
    obstruction: Element | None = None  # a consequence of the conditions that holds no multiplier, and is not zero


def multiplier_equations(vakonomic: Vakonomic) -> tuple[VectorField, list[Element]]:
    """The nonholonomic motion with the multipliers carried along, and what must vanish for that to be vakonomic."""
    motion, rates = vakonomic.system.regular_flow(), vakonomic.momentum_rates
    flow = VectorField(vakonomic.field, {**motion.components, **{x: rates[x] for x in vakonomic.multipliers}})
    return flow, [flow(value) - rates[x] for x, value in vakonomic.momenta.items()]


def nonholonomic_inclusion(vakonomic: Vakonomic) -> Inclusion:
    field, p, bundle = vakonomic.field, vakonomic.multipliers, vakonomic.system.space.affgebroid
    flow, conditions = multiplier_equations(vakonomic)
    # Numbers in the place of the constants keep the formulas small, and cannot raise a rank: if all the
    # multipliers are fixed and a contradiction follows, the same holds for generic constants.
    if numbers := _numbers(vakonomic, flow):
        with attempt("numbers for the constants"), suppress(ZeroDivisionError):
            special = VectorField(field, {x: rate.subs(numbers) for x, rate in flow.components.items()})
            span = Span[int](relations=bundle.relations)
            obstruction = _close(span, [c.subs(numbers) for c in conditions], special, p)
            if obstruction and len(span.rows) == len(p):
                return Inclusion({}, obstruction)
    span = Span[int](relations=bundle.relations)
    if obstruction := _close(span, conditions, flow, p):
        return Inclusion({}, obstruction)
    return Inclusion(solved_symbols(field, span, p))


def _close(span: Span[int], conditions: list[Element], flow: VectorField, p: tuple[Symbol, ...]) -> Element | None:
    """Add the conditions and all their derivatives, up to the first contradiction, which comes back."""
    while conditions:
        known = {p[j] for j in span.rows}
        for condition in conditions:
            if left := span.add(affine_row(condition, p), range(len(p))):
                return left[len(p)]
        new = [flow.field(x) - value for x, value in solved_symbols(flow.field, span, p).items() if x not in known]
        if any(condition.size > LARGEST for condition in new):
            raise TooLarge("the conditions on the multipliers grow too large")
        conditions = list(map(flow, new))
    return None


def _numbers(vakonomic: Vakonomic, flow: VectorField) -> dict[Symbol, Element]:
    """A prime for each constant that occurs in no function and no relation."""
    field, relations = vakonomic.field, vakonomic.system.space.relations
    bound = {x for g in field.ring.generators if g.kind != "symbol" for x in g.symbols}
    bound |= {x for f in relations.functions for x in f.symbols} | {*vakonomic.system.space.coordinates}
    constants = {x for rate in flow.components.values() for x in rate.symbols} - bound - set(flow.components)
    return {x: field(int(prime(k))) for k, x in enumerate(sorted(constants, key=str), 2)}
