"""Jacobi's last multiplier. det g is one, Gamma(log det g) = -div Gamma, and for one equation that is all of g."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp, local_sign, power
from helmholtz.algebra.ring import Generator
from helmholtz.mechanics.sode import Sode
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import antiderivative
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MOST_MONOMIALS = 300


@dataclass(frozen=True)
class LastMultiplier:
    """prod(f ** a for f, a in powers) * exp(exponent), with constant a."""

    powers: list[tuple[Element, Element]]
    exponent: Element

    def element(self) -> Element:
        factors = (power(f if _is_integer(a) else f * local_sign(f), a) for f, a in self.powers)
        return self.exponent.field.product(factors) * self.exponential()

    def exponential(self) -> Element:
        return exp(self.exponent)

    def prefactors(self, n: int) -> list["LastMultiplier"]:
        """Guesses at P in g = P * (polynomial matrix), where this is det g: the n-th root, and its neighbours."""
        if n == 1:
            return [self]
        poles = [(f, a * (local_sign(a) < 0) if _is_integer(a) else a / n) for f, a in self.powers]
        roots = [[(f, (a - shift * (not _is_integer(a / n))) / n) for f, a in self.powers] for shift in range(n + 1)]
        return [LastMultiplier(powers, self.exponent / n) for powers in (poles, *roots)]


def last_multiplier(
    sode: Sode, factors: Sequence[Element], generators: Sequence[Generator], variables: Sequence[Symbol]
) -> LastMultiplier | None:
    """One built from powers of `factors` and the exponential of a polynomial in `generators`, or of an integral.

    The equation is linear in the logarithm. Early factors and low degrees are used where there is a choice.
    """
    field, divergence = sode.field, -2 * np.trace(sode.connection)
    integrands = _integrands(sode, divergence, variables)
    rates = [*(sode.flow(f) / f for f in factors), *(sode.flow[x] * f for f, x in integrands)]
    h, scale, weights = Unknown("h", tuple(variables)), Unknown("scale", ()), [Unknown("a", ()) for _ in rates]
    equation = Linear.gather(field, [((a, ()), rate) for a, rate in zip([*weights, scale], [*rates, divergence])])
    equations = {"transport": equation + sode.flow(Linear.of(field, h))}
    pde = LinearPDE(field, sode.space.variables, (h, *weights, scale), equations)
    poles = trials.poles_of(sode.accelerations)
    degree = max(d for d in range(4) if trials.count_monomials(generators, d, poles) <= MOST_MONOMIALS)
    space = [replace(trials.single({a: field.one}), degree=4 * (k >= len(factors))) for k, a in enumerate(weights)]
    space += trials.polynomials(pde, [{h: field.one}], generators, degree, poles)
    space.append(replace(trials.single({scale: field.one}), degree=5))
    found = next((solution for solution in ansatz.solve(pde, space) if scale in solution), None)
    if found is None:
        return None
    value = {f: x / found[scale] for f, x in found.items()}
    integrals = (
        antiderivative(f * value[a], x) for (f, x), a in zip(integrands, weights[len(factors) :]) if a in value
    )
    powers = [(f, value[a]) for f, a in zip(factors, weights) if a in value]
    return LastMultiplier(powers, field.sum([value.get(h, field.zero), *integrals]))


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


def _is_integer(a: Element) -> bool:
    return a.number is not None and a.number.q == 1
