"""Jacobi's last multiplier M, with div(M Gamma) = 0. det g is one, and for one equation that is all of g."""

from collections.abc import Sequence

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import as_generator
from helmholtz.algebra.ring import Generator
from helmholtz.geometry.tensors import VectorField
from helmholtz.pde import trials
from helmholtz.pde.powers import ProductOfPowers, product_of_powers
from helmholtz.pde.system import Linear, LinearPDE, Unknown

TOP_DEGREE, MOST_MONOMIALS = 3, 300  # of the polynomial in the exponent; this runs once for each set of factors


def last_multiplier(
    gamma: VectorField, factors: Sequence[Element], generators: Sequence[Generator], variables: Sequence[Symbol]
) -> ProductOfPowers | None:
    """One built from powers of `factors` and the exponential of a polynomial in `generators`, or of an integral."""
    field, logarithm = gamma.field, Unknown("log M", tuple(variables))
    divergence, poles = gamma.divergence(), trials.poles_of(gamma.components.values())
    pde = LinearPDE.of(
        field, list(gamma.components), [gamma(Linear.of(field, logarithm)) + divergence], (), [logarithm]
    )
    degree = trials.highest_degree(generators, TOP_DEGREE, MOST_MONOMIALS, poles)
    exponents = trials.polynomials(pde, [{logarithm: field.one}], generators, degree, poles)
    return product_of_powers(pde, factors, exponents, _integrands(gamma, divergence, variables))


def _integrands(gamma: VectorField, divergence: Element, variables: Sequence[Symbol]) -> list[tuple[Element, Symbol]]:
    """Functions f of one variable x, the time or a position, whose integrals may be part of the logarithm."""
    (time, *state), found = gamma.components, []
    speeds = {x: g.expr for x in state if (g := as_generator(gamma[x])) and g.expr in state}
    sources = [(time, divergence), *((x, divergence.diff(u)) for x, u in speeds.items())]
    sources += [(x, divergence / gamma[x]) for x in state if gamma[x] and not speeds]
    for x, source in sources:
        if x in variables and source.size < MOST_MONOMIALS:
            others = set(gamma.components) - {x}
            moving = trials.generators_in([source], others)
            found += [(f, x) for f in source.collect(moving).values() if f.symbols.isdisjoint(others)]
    return found
