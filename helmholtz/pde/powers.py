"""Functions whose logarithm solves a linear equation, sought as products of powers. The exponents need no guessing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp, local_sign, power
from helmholtz.algebra.relations import Relations
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import antiderivative
from helmholtz.pde.system import Linear, LinearPDE, Unknown


@dataclass(frozen=True)
class ProductOfPowers:
    """prod(f ** a for f, a in powers) * exp(exponent), with constant a."""

    powers: list[tuple[Element, Element]]
    exponent: Element

    def element(self, sign: Callable[[Element], int] = local_sign) -> Element:
        factors = (power(f if is_integer(a) else f * sign(f), a) for f, a in self.powers)
        return self.exponent.field.product(factors) * exp(self.exponent)


def product_of_powers(
    pde: LinearPDE,
    factors: Sequence[Element],
    exponents: trials.Ansatz = (),
    integrands: Sequence[tuple[Element, Symbol]] = (),
    relations: Relations | None = None,
) -> ProductOfPowers | None:
    """exp(h), where h is the first unknown of equations that hold its first derivatives and a right side.

    h is a sum of logarithms of `factors`, of `exponents`, and of integrals. Where there is a choice, in that order.
    """
    field, h = pde.field, pde.unknowns[0]
    logarithms, integrals = [Unknown("a", ()) for _ in factors], [Unknown("b", ()) for _ in integrands]

    def extended(equation: Linear) -> Linear:
        terms = [((a, ()), equation({h: f}) / f) for a, f in zip(logarithms, factors)]
        terms += [((b, ()), f * equation.terms.get((h, (x,)), 0)) for b, (f, x) in zip(integrals, integrands)]
        equation += Linear.gather(field, terms)
        return equation.cleared().map(relations.reduce) if relations else equation

    space = [*(trials.single({a: field.one}) for a in logarithms), *exponents]
    space += trials.later(trials.single({b: field.one}) for b in integrals)
    equations = {label: extended(equation) for label, equation in pde.equations.items()}
    if (found := ansatz.particular(replace(pde, equations=equations), space)) is None:
        return None
    parts = (antiderivative(f * found[b], x) for b, (f, x) in zip(integrals, integrands) if b in found)
    powers = [(f, found[a]) for f, a in zip(factors, logarithms) if a in found]
    return ProductOfPowers(powers, field.sum([found.get(h, field.zero), *parts]))


def is_integer(a: Element) -> bool:
    return a.number is not None and a.number.q == 1
