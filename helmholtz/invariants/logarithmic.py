"""First integrals built from Darboux factors, in any dimension: products of powers, sums of logarithms, fractions."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Factor
from helmholtz.invariants.darboux import distinct, evident_factors, invariant_curves
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.powers import as_integral
from helmholtz.pde import ansatz, trials
from helmholtz.pde.powers import ProductOfPowers
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MOST_FACTORS = 40  # that are not known to be invariant; with more, as along a chain of rotors, each must be
NORM_WORK = 30  # for each term of a common denominator with cosines, which is cancelled through its norm
MOST_MONOMIALS = 500  # beside the logarithms
MOST_VARIABLES = 4  # up to which Darboux polynomials are sought; their coefficients solve nonlinear equations
EXCESS = 2  # of the degree of a numerator over that of its denominator, as in an energy
MOST_NUMERATORS = 3100  # monomials: degree 8 in six variables
MOST_DENOMINATORS = 12


def in_closed_form(state: OnSheet, given: Sequence[Element]) -> Iterator[Rung]:
    for factors in darboux_factors(state, given):
        yield Rung(len(factors), partial(of_logarithms, state, factors))
    if not state.positions:
        yield from fractions(state, factors)


def darboux_factors(state: OnSheet, given: Sequence[Element] = ()) -> Iterator[list[Element]]:
    """Ever more: the evident ones, then those of low degree."""
    evident = [f for f in evident_factors(state.flow, given) if f.symbols & set(state.variables[1:])]
    # A root or a cosine hides factors, so that the poles of two logarithms may cancel.
    unsure = [f for f in evident if any(g.degree or g.kind == "sin" for g in f.generators)]
    unsure = unsure if len(unsure) <= MOST_FACTORS else []
    yield (factors := [f for f in evident if any(f is g for g in unsure) or _is_invariant(state, f)])
    for u in state.speeds[::-1] if len(state.rates) <= MOST_VARIABLES else ():
        for batch in islice(invariant_curves(state.flow, u), 1):
            if len(more := distinct([*factors, *batch])) > len(factors):
                yield (factors := more)


def of_logarithms(state: OnSheet, factors: Sequence[Element]) -> list[Element]:
    """sum a_i log(f_i) + P + c t, for a polynomial P."""
    if not factors:
        return []
    state.field.spend(NORM_WORK * math.prod(f.size for f in factors if any(g.kind == "cos" for g in f.generators)))
    poles = trials.poles_of(state.rates)
    degree = trials.highest_degree(state.generators, 3, MOST_MONOMIALS, poles)
    found = _solved(state, factors, state.field.one, degree)
    return [as_integral(product, state.time) for product in found if product.powers]


def fractions(state: OnSheet, factors: Sequence[Element]) -> Iterator[Rung]:
    """The same with P/Q for P. An integral is infinite only on invariant sets, so Q is made of those `factors`."""
    field, poles = state.field, trials.poles_of(state.rates)
    curves = [f for f in factors if _is_invariant(state, f)]

    def solve(q: Element, degree: int) -> list[Element]:
        return [as_integral(product, state.time) for product in _solved(state, curves, q.inverse(), degree)]

    whole = [field.product(curves)] if 1 < len(curves) <= MOST_DENOMINATORS else []
    for q in [*curves, *whole, *(f**2 for f in curves)][:MOST_DENOMINATORS]:
        own = max(map(sum, q.collect(trials.generators_in([q], state.variables))))
        degree = trials.highest_degree(state.generators, own + EXCESS, MOST_NUMERATORS, poles)
        if degree > own:
            yield Rung(trials.count_monomials(state.generators, degree, poles), partial(solve, q, degree))


def _is_invariant(state: OnSheet, f: Element) -> bool:
    """Whether the paths stay on f = 0, in a time in which the rates are finite there."""
    if not (rate := state.flow(f)):
        return False
    poles = (rate / f).denominator.items()
    return all(k <= max(x.denominator.get(pole, 0) for x in state.rates) for pole, k in poles if _divides(pole, f))


def _divides(pole: Factor, f: Element) -> bool:
    return pole.divide(f.numerator) is not None


def _solved(state: OnSheet, factors: Sequence[Element], seed: Element, degree: int) -> Iterator[ProductOfPowers]:
    """The exponentials of sum a_i log(f_i) + seed P + c t."""
    field, flow = state.field, state.flow
    rest, drift, weights = Unknown("P", state.variables), Unknown("c", ()), [Unknown("a", ()) for _ in factors]
    terms = [((drift, ()), field.one), *(((a, ()), flow(f) / f) for a, f in zip(weights, factors))]
    pde = LinearPDE.of(field, state.variables, [flow(Linear.of(field, rest)) + Linear.gather(field, terms)])
    space = [trials.single({a: field.one}) for a in weights]
    space += trials.polynomials(pde, [{rest: seed}], state.generators, degree, trials.poles_of(state.rates))
    for s in ansatz.solve(pde, [*space, *trials.later([trials.single({drift: field.one})])]):
        powers = [(f, s[a]) for a, f in zip(weights, factors) if a in s]
        yield ProductOfPowers(powers, s.get(rest, field.zero) + field(state.time) * s.get(drift, field.zero))
