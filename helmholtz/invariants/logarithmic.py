"""First integrals built from Darboux factors: sums of logarithms, products of powers, and quadratures in the plane."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp, local_sign, log
from helmholtz.errors import TooLarge, Undecided
from helmholtz.invariants.darboux import distinct, evident_factors, invariant_curves
from helmholtz.invariants.last_multiplier import last_multiplier
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import potential
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MOST_FACTORS = 40
MOST_MONOMIALS = 500  # beside the logarithms
QUADRATURE_WORK = 500_000
MOST_VARIABLES = 4  # up to which Darboux polynomials are sought; their coefficients solve nonlinear equations


def is_planar(state: OnSheet) -> bool:
    return len(state.rates) == 2 and state.is_autonomous


def in_closed_form(state: OnSheet, given: Sequence[Element]) -> Iterator[Rung]:
    for factors in darboux_factors(state, given):
        yield Rung(len(factors), partial(of_logarithms, state, factors))
        if is_planar(state):
            yield Rung(len(factors), partial(in_the_plane, state, factors), work=QUADRATURE_WORK)


def by_quadrature(state: OnSheet, given: Sequence[Element]) -> Iterator[Rung]:
    evident = next(darboux_factors(state, given))
    yield Rung(len(evident), partial(in_the_plane, state, evident, unevaluated=True), work=QUADRATURE_WORK)


def darboux_factors(state: OnSheet, given: Sequence[Element] = ()) -> Iterator[list[Element]]:
    """Ever more: the evident ones, then those that are sought. In the plane, to a higher degree."""
    factors = [f for f in evident_factors(state.flow, given) if f.symbols & set(state.variables[1:])][:MOST_FACTORS]
    yield factors
    size = len(state.variables) - 1
    for u in state.speeds[::-1] if size <= MOST_VARIABLES else ():
        for batch in islice(invariant_curves(state.flow, u), None if size == 2 else 1):
            if len(more := distinct([*factors, *batch])) > len(factors):
                yield (factors := more)


def of_logarithms(state: OnSheet, factors: Sequence[Element]) -> list[Element]:
    """sum a_i log(f_i) + P + c t. Where P = 0 and the a_i are numbers, its exponential."""
    field, flow, time = state.field, state.flow, state.field(state.time)
    rest, drift, weights = Unknown("P", state.variables), Unknown("c", ()), [Unknown("a", ()) for _ in factors]
    terms = [((drift, ()), field.one), *(((a, ()), flow(f) / f) for a, f in zip(weights, factors))]
    pde = LinearPDE.of(field, state.variables, [flow(Linear.of(field, rest)) + Linear.gather(field, terms)])
    poles = trials.poles_of(state.rates)
    degree = trials.highest_degree(state.generators, 3, MOST_MONOMIALS, poles)
    space = [trials.single({a: field.one}) for a in weights]
    space += trials.polynomials(pde, [{rest: field.one}], state.generators, degree, poles)
    found = []
    for s in ansatz.solve(pde, [*space, *trials.later([trials.single({drift: field.one})])]):
        if powers := [(f, s[a]) for a, f in zip(weights, factors) if a in s]:
            growth, numbers = time * s.get(drift, field.zero), [(a / powers[0][1]).number for _, a in powers]
            if rest not in s and None not in numbers:
                scale = math.lcm(*(int(q.q) for q in numbers if q))
                whole = field.product(f ** int(q * scale) for (f, _), q in zip(powers, numbers) if q)
                found.append(whole * exp(growth * scale / powers[0][1]))
            else:
                logarithms = field.dot((a, log(f * local_sign(f))) for f, a in powers)
                found.append(logarithms + s.get(rest, field.zero) + growth)
    return found


def in_the_plane(state: OnSheet, factors: Sequence[Element], *, unevaluated: bool = False) -> list[Element]:
    """For two variables and no time: a last multiplier M makes M (X dy - Y dx) closed."""
    z = state.variables[1:]
    try:
        if found := last_multiplier(state.flow, factors, state.generators, z):
            m = found.element()
            f = potential({z[0]: -m * state.flow[z[1]], z[1]: m * state.flow[z[0]]}, unevaluated=unevaluated)
            return [] if any(g.is_integral and g.symbols >= set(z) for g in f.generators) else [f]
    except TooLarge:
        raise
    except Undecided:
        pass  # it has no closed form, so the search is done
    return []
