"""Jacobi's last multiplier M, with div(M Gamma) = 0. det g is one, and for one equation that is all of g."""

from collections.abc import Sequence

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator
from helmholtz.mechanics.sode import Sode
from helmholtz.pde import trials
from helmholtz.pde.powers import ProductOfPowers, product_of_powers
from helmholtz.pde.system import Linear, LinearPDE, Unknown

TOP_DEGREE, MOST_MONOMIALS = 3, 300  # of the polynomial in the exponent; this runs once for each set of factors


def last_multiplier(
    sode: Sode, factors: Sequence[Element], generators: Sequence[Generator], variables: Sequence[Symbol]
) -> ProductOfPowers | None:
    """One built from powers of `factors` and the exponential of a polynomial in `generators`, or of an integral."""
    field, gamma, logarithm = sode.field, sode.flow, Unknown("log M", tuple(variables))
    divergence, poles = gamma.divergence(), trials.poles_of(sode.accelerations)
    pde = LinearPDE.of(field, sode.space.variables, [gamma(Linear.of(field, logarithm)) + divergence], (), [logarithm])
    degree = trials.highest_degree(generators, TOP_DEGREE, MOST_MONOMIALS, poles)
    exponents = trials.polynomials(pde, [{logarithm: field.one}], generators, degree, poles)
    return product_of_powers(pde, factors, exponents, _integrands(sode, divergence, variables))


def _integrands(sode: Sode, divergence: Element, variables: Sequence[Symbol]) -> list[tuple[Element, Symbol]]:
    """Functions f of one variable x, the time or a position, whose integrals may be part of the logarithm."""
    space, found = sode.space, []
    sources = [(space.time, divergence), *((x, divergence.diff(u)) for x, u in zip(space.free, space.free_velocities))]
    for x, source in sources:
        if x in variables and source.size < MOST_MONOMIALS:
            others = set(space.variables) - {x}
            moving = trials.generators_in([source], others)
            found += [(f, x) for f in source.collect(moving).values() if f.symbols.isdisjoint(others)]
    return found
