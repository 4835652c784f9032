"""Darboux factors: functions f that divide Gamma(f), so that f = 0 is invariant. Multipliers blow up only there."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from sympy import Dummy

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import as_generator
from helmholtz.algebra.elimination import branches
from helmholtz.algebra.field import Field
from helmholtz.algebra.ring import Generator, closure
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.trials import exponent_rows, generators_in, poles_of

MOST_COEFFICIENTS = 16  # the equations for them are nonlinear
WORK = 400_000  # for one polynomial system: about a second
LARGEST_FACTORED = 400  # terms


def evident_factors(sode: Sode, given: Sequence[Element] = ()) -> list[Element]:
    """Denominators, radicands and the variables themselves, then the factors of the forces. Not all are Darboux."""
    field, variables = sode.field, sode.space.variables
    inside = closure(g for force in sode.accelerations for g in force.generators)
    below = divisors(sode.accelerations)
    under = [g.arguments[0] for g in inside if g.kind in ("root", "log")]
    above = [f for force in sode.accelerations if 0 < force.size < LARGEST_FACTORED for f, _ in force.factors()[1]]
    plain = [g.element for g in inside if g.kind in ("sin", "cos", "function", "log")]
    found = [*given, *below, *under, *map(field, variables), *plain, *above]
    return distinct(f for f in found if not f.symbols.isdisjoint(variables) and _is_irreducible_kind(f))


def is_darboux(sode: Sode, f: Element) -> bool:
    """Whether Gamma(f)/f has no pole on f = 0 beyond those of the forces."""
    rate = sode.flow(f)
    return set((rate / f).denominator) <= {factor for force in sode.accelerations for factor in force.denominator}


def invariant_curves(sode: Sode) -> Iterator[list[Element]]:
    """For one equation: Darboux polynomials u**d + ..., with d = 1 or 2, in batches of rising degree."""
    (force,), (u,) = sode.accelerations, sode.space.velocities
    if any(g.kind != "symbol" and u in g.symbols for g in force.generators):
        return
    base = sode.space.base
    generators = [g for g in generators_in([force, sode.field(base[1])], base) if not _is_derivative(g, force)]
    poles = poles_of([force])
    for order, degree in product((1, 2), range(1, 6)):
        signed = tuple(g in poles or g.kind == "exp" for g in generators)
        monomials = [sode.field.monomial(generators, row) for row in exponent_rows(signed, degree).tolist()]
        if order * len(monomials) <= MOST_COEFFICIENTS:
            found = []
            with attempt(f"Darboux polynomials of order {order} and degree {degree}"):
                found = _monic_darboux(sode, order, monomials)
            yield found


def distinct(factors: Iterable[Element]) -> list[Element]:
    found: list[Element] = []
    for f in factors:
        if not any(f == known or f == -known for known in found):
            found.append(f)
    return found


def _monic_darboux(sode: Sode, order: int, monomials: Sequence[Element]) -> list[Element]:
    """Gamma(f) must leave no remainder on division by f: polynomial equations for f's coefficients."""
    (u,), variables = sode.space.velocities, sode.space.variables
    # The coefficients live in a field of their own, so that they do not slow everything that follows.
    unknowns = [Dummy(f"c{k}") for k in range(order * len(monomials))]
    field = Field([*variables, *unknowns], [sode.accelerations[0].expr()])
    field.most_work = WORK
    flow = VectorField(field, {x: field(c.expr()) for x, c in sode.flow.components.items()})
    terms = [field(m.expr()) * field(u) ** k for k in range(order) for m in monomials]
    tail = field.dot(zip(map(field, unknowns), terms))
    rest = Element(field, flow(field(u) ** order + tail).numerator)
    while rest and (top := max(parts := rest.collect([field.generator(u)])))[0] >= order:
        rest -= parts[top] * field(u) ** (top[0] - order) * (field(u) ** order + tail)
        rest = Element(field, rest.numerator)
    equations = list(rest.collect(generators_in([rest], variables)).values())
    found = []
    for branch in branches(equations, unknowns):
        if not branch.residual:
            for spare in (field.zero, field.one):
                f = (field(u) ** order + tail).subs(branch.values)
                if not any(g.expr in unknowns for g in closure(f.generators) if g not in f.generators):
                    f = Element(field, f.numerator).subs(dict.fromkeys(unknowns, spare))
                    found += [part for part, k in sode.field(f.expr()).factors()[1] if u in part.symbols] if f else []
    return distinct(found)


def _is_irreducible_kind(f: Element) -> bool:
    """Exponentials enter a multiplier through its exponent, and roots through their radicands."""
    return (g := as_generator(f)) is None or g.kind not in ("exp", "root")


def _is_derivative(g: Generator, force: Element) -> bool:
    """Whether g is the derivative of another arbitrary function in the force: differentiating f will supply it."""
    others = [h for h in force.generators if h.kind == g.kind == "function"]
    return any(h.differentiate(x) == g.element for h in others for x in h.symbols)
