"""Multipliers that depend on the velocities through powers of Darboux factors, the only places where they blow up."""

from collections.abc import Iterator
from itertools import combinations, product

from flint import fmpq

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp, local_power
from helmholtz.invariants.darboux import distinct, invariant_curves, is_darboux
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.methods import LARGE, MEDIUM, SMALL, spanned
from helmholtz.pde.search import Rung

HALF_POWERS = 3, 2, 4, 1, 6  # k in f^(-k/2), the likeliest first: the Hessian of sqrt(f) has 3, that of log(f) 4
MOST_COMPOUND = 6  # factors of several terms, and products of two, whose powers are tried


def last_multipliers(posed: OnMultiplier) -> Iterator[Rung]:
    """For one equation, g is a last multiplier: a product of powers of the evident factors."""
    if len(posed.space.free) == 1:
        yield _products(posed, _moving_factors(posed), [])


def over_invariant_curves(posed: OnMultiplier) -> Iterator[Rung]:
    """For one equation: the same with Darboux polynomials that have to be sought, and polynomials over those."""
    parts, known = posed.ingredients, _moving_factors(posed)
    if len(posed.space.free) > 1 or posed.space.velocities[0] in posed.multiplier.absent:
        return
    for batch in invariant_curves(posed.system.flow, posed.space.velocities[0]):
        if new := distinct([*known, *batch])[len(known) :]:
            yield _products(posed, new, known)
            known += new
    for factor, k in product([f for f in known if is_darboux(posed.system.flow, f)], (1, 2, 3)):
        yield from parts.rising(factor**-k, parts.generators, (2, 4), SMALL)


def powers(posed: OnMultiplier) -> Iterator[Rung]:
    """For several equations: polynomials times powers of the Darboux factors, and times the growth of det g."""
    if len(posed.space.free) == 1:
        return
    parts, field, variables = posed.ingredients, posed.field, posed.multiplier.variables
    darboux = [f for f in _moving_factors(posed) if is_darboux(posed.system.flow, f)]
    bare, compound = [f.generators[0] for f in darboux if f.size == 1], [f for f in darboux if f.size > 1]
    compound += map(field.product, combinations(compound, 2))
    speeds = [g for g in parts.generators if g.symbols <= set(posed.space.velocities)]
    for front in distinct([field.one, *(exp(p.exponent) for p in parts.roots_of_determinant(darboux, variables))]):
        if bare:
            yield from parts.rising(front, speeds, (1, 3, 5), MEDIUM, bare)
            yield from parts.rising(front, parts.generators, (2, 3, 4), LARGE, bare)
        for f, k in product(compound[:MOST_COMPOUND], HALF_POWERS):
            yield from parts.rising(front * local_power(f, fmpq(-k, 2)), parts.generators, (2, 3, 4), MEDIUM)
    for prefactor in parts.prefactors(darboux, variables):
        yield from parts.rising(prefactor, parts.generators, (2, 4), MEDIUM)


def _moving_factors(posed: OnMultiplier) -> list[Element]:
    return [f for f in posed.ingredients.factors if not f.symbols.isdisjoint(posed.space.velocities)]


def _products(posed: OnMultiplier, new: list[Element], known: list[Element]) -> Rung:
    """With one new factor at a time, which is likelier to integrate, and with all."""
    parts, choices = posed.ingredients, [*([f] for f in new), [*known, *new]]
    found = distinct(p for factors in choices for p in parts.prefactors(factors, posed.multiplier.variables))
    return spanned(parts.pde, [seed for p in sorted(found, key=lambda p: p.size) for seed in parts.multiplier.seeds(p)])
