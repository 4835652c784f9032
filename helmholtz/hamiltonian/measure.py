"""An invariant measure of a vector field, whose density is a product of powers."""

from collections.abc import Sequence
from contextlib import suppress

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.elementary import local_sign, sign
from helmholtz.algebra.relations import Relations
from helmholtz.errors import Undecided
from helmholtz.geometry.tensors import VectorField
from helmholtz.pde import trials
from helmholtz.pde.powers import product_of_powers
from helmholtz.pde.system import Linear, LinearPDE, Unknown

WORK = 3_000_000  # a few seconds
LONGEST_FACTOR = 30  # terms; a longer factor of a rate is seldom invariant
TOP_DEGREE, MOST_MONOMIALS = 2, 100  # of a polynomial in an exponent


def density_of(motion: VectorField, relations: Relations, hints: Sequence[Element] = ()) -> Element | None:
    """Denominators are preferred to the factors of the rates and the `hints`, on whose zeros it would be singular."""
    field, z, rates = motion.field, tuple(motion.components), list(motion.components.values())
    with attempt("an invariant density"), field.working(WORK):
        if not (divergence := motion.divergence(relations)):
            return field.one
        f = Unknown("f", z)
        pde = LinearPDE.of(field, z, [motion(Linear.of(field, f)) + divergence], unknowns=[f])
        factors = [p for p in divisors([*rates, divergence]) if p.depends_on(*z)]
        if found := product_of_powers(pde, factors, (), (), relations):
            return positive(found.element(sign))
        for p, _ in (pair for x in (*hints, *rates, *inner_arguments(rates)) if x for pair in x.factors()[1]):
            if p.size <= LONGEST_FACTOR and p.depends_on(*z) and p not in factors:
                factors.append(p)
        generators = trials.generators_in([*map(field, z), *rates], z)
        degree = trials.highest_degree(generators, TOP_DEGREE, MOST_MONOMIALS)
        for exponents in (), trials.later(trials.polynomials(pde, [{f: field.one}], generators, degree)):
            if found := product_of_powers(pde, factors, exponents, (), relations):
                return positive(found.element(sign))
    return None


def positive(density: Element) -> Element:
    """At the real point, if its sign there can be told."""
    with suppress(Undecided):
        return density * local_sign(density)
    return density


def growth(motion: VectorField, density: Element, relations: Relations) -> Element:
    """The divergence for the measure with this density."""
    return relations.reduce(motion(density) / density + motion.divergence(relations))


def preserves(motion: VectorField, density: Element, relations: Relations) -> bool:
    return not growth(motion, density, relations)
