"""Invariant two-forms of a first-order system."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.matrices import Row, gradient, sparse
from helmholtz.invariants.darboux import distinct, evident_factors, invariant_curves, is_darboux, own_factor
from helmholtz.invariants.last_multiplier import last_multiplier
from helmholtz.invariants.planar.factor import integrating_factor
from helmholtz.inverse.methods import SMALL, spanned
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Solution

if TYPE_CHECKING:
    from helmholtz.inverse.formulations.first_order import FirstOrder

MANY = 8  # variables, beyond which only factors that are seen to be invariant are tried


def plain(posed: FirstOrder) -> Iterator[Rung]:
    """Constant, in the coordinates as typed and in those that the rates suggest; then polynomial.

    Where the rate of z is P(z) times a function of the rest, they suggest dz/P(z); and df/f for a Darboux factor f.
    """
    field, flow, z = posed.field, posed.system.flow, posed.space.coordinates
    own = [own_factor(flow[x], x, posed.space.variables) for x in z]
    separated = [{a: 1 / p} for a, p in enumerate(own)]
    for front in distinct([field.one, *posed.question.factors]):
        yield posed.rung(front, 0)
        yield _wedges(posed, separated, front)
    if len(z) > 2:
        yield from (posed.rung(field.one, degree) for degree in (1, 2))
        steady = (f for f in evident_factors(flow) if posed.space.time not in f.symbols and f not in own)
        if logarithmic := sparse(gradient(f, z) / f for f in steady if is_darboux(flow, f)):
            yield _wedges(posed, [*logarithmic, *separated], field.one)


def _wedges(posed: FirstOrder, forms: Sequence[Row], front: Element) -> Rung:
    """Their products in pairs. With one form for each coordinate, there is no limit."""

    def wedge(first: Row, second: Row) -> Solution:
        zero, places = posed.field.zero, combinations(sorted({*first, *second}), 2)
        minors = {
            (a, b): first.get(a, zero) * second.get(b, zero) - first.get(b, zero) * second.get(a, zero)
            for a, b in places
        }
        return {posed.unknowns[pair]: front * x for pair, x in minors.items() if x}

    def solve() -> list[Solution]:
        return list(spanned(posed.pde, [w for pair in combinations(forms, 2) if (w := wedge(*pair))]).solve())

    return Rung(len(forms) * (len(forms) - 1) // 2, solve, max(SMALL, len(posed.unknowns)))


def by_last_multiplier(posed: FirstOrder) -> Iterator[Rung]:
    flow = posed.system.flow
    factors = evident_factors(flow, posed.question.factors)
    if len(posed.space.coordinates) > MANY:  # the poles of the others would be multiplied out
        factors = [f for f in factors if is_darboux(flow, f)]
    return _of_factors(posed, factors)


def over_invariant_curves(posed: FirstOrder) -> Iterator[Rung]:
    """In the plane. With a factor that grows in time, a single curve may do."""
    flow, z = posed.system.flow, posed.space.coordinates
    factors = evident_factors(flow, posed.question.factors)
    for batch in filter(None, invariant_curves(flow, z[-1]) if len(z) == 2 else ()):
        yield from _of_factors(posed, factors := distinct([*factors, *batch]))


def _of_factors(posed: FirstOrder, factors: Sequence[Element]) -> Iterator[Rung]:
    """The Pfaffian is a last multiplier. In the plane that is all; otherwise its growth in time is shared out."""
    flow, z = posed.system.flow, posed.space.coordinates
    present = dict.fromkeys([*posed.generators, posed.field.generator(posed.space.time)])
    for variables in dict.fromkeys([tuple(x for x in posed.variables if x in z), posed.variables]):
        usable = [f for f in factors if f.symbols.isdisjoint(set(posed.space.variables) - set(variables))]
        generators = [g for g in present if g.symbols & set(posed.space.variables) <= set(variables)]
        if found := last_multiplier(flow, usable, generators, variables):
            with attempt("a last multiplier"):
                front = found.element() if len(z) == 2 else exp(found.exponent * 2 / len(z))
                yield from (posed.rung(front, k, poles=True) for k in ((0,) if len(z) == 2 else (0, 2)))


def by_integrating_factor(posed: FirstOrder) -> Iterator[Rung]:
    """In the plane, where the rates are free of the time."""
    flow, z = posed.system.flow, posed.space.coordinates
    is_planar = len(z) == 2 and all(posed.space.time not in flow[x].symbols for x in z)
    if is_planar and (found := integrating_factor(flow, *z)):
        yield posed.rung(found.element(), 0)


def with_poles(posed: FirstOrder) -> Iterator[Rung]:
    top = posed.question.options.degree
    return (posed.rung(posed.field.one, k, poles=True) for k in ((2, 3, 4) if top is None else range(1, top + 1)))
