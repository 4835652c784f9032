"""Darboux factors: functions f that divide Gamma(f), so that f = 0 is invariant. Multipliers blow up only there."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from sympy import Dummy, Symbol

from helmholtz.algebra.anchor import constants_in
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import as_generator
from helmholtz.algebra.elimination import branches
from helmholtz.algebra.field import Field
from helmholtz.algebra.ring import Generator, closure
from helmholtz.geometry.tensors import VectorField
from helmholtz.pde.trials import exponent_rows, generators_in, poles_of

MOST_COEFFICIENTS = 16  # the equations for them are nonlinear
LOW_DEGREE = 5  # always tried; a higher one only up to that of a potential of the rates
WORK = 400_000  # for one polynomial system: about a second
LARGEST_FACTORED = 400  # terms


def evident_factors(flow: VectorField, given: Sequence[Element] = ()) -> list[Element]:
    """Denominators, radicands and the variables themselves, then the factors of the rates. Not all are Darboux."""
    field, variables, rates = flow.field, list(flow.components), list(flow.components.values())
    inside = closure(g for rate in rates for g in rate.generators)
    below = divisors(rates)
    under = [g.arguments[0] for g in inside if g.kind in ("root", "log")]
    above = [f for rate in rates if 0 < rate.size < LARGEST_FACTORED for f, _ in rate.factors()[1]]
    plain = [g.element for g in inside if g.kind in ("sin", "cos", "function", "log")]
    found = [*given, *below, *under, *map(field, variables), *plain, *above]
    return distinct(f for f in found if not f.symbols.isdisjoint(variables) and _is_irreducible_kind(f))


def own_factor(rate: Element, x: Symbol, variables: Sequence[Symbol]) -> Element:
    """That of the rate of x which holds no other variable."""
    factors = rate.factors()[1] if rate and len(rate.parts) == 1 else []
    return rate.field.product(f**k for f, k in factors if f.symbols.intersection(variables) == {x})


def is_darboux(flow: VectorField, f: Element) -> bool:
    """Whether X(f)/f has no pole on f = 0 beyond those of the rates."""
    return set((flow(f) / f).denominator) <= {
        factor for rate in flow.components.values() for factor in rate.denominator
    }


def invariant_curves(flow: VectorField, u: Symbol) -> Iterator[list[Element]]:
    """Darboux polynomials u**d + ..., with d = 1 or 2, in batches of rising degree in the other variables."""
    field, rates, (time, *others) = flow.field, list(flow.components.values()), (x for x in flow.components if x != u)
    if any(g.kind != "symbol" and u in g.symbols for rate in rates for g in rate.generators):
        return
    present = generators_in([*rates, *map(field, others)], [time, *others])
    generators = [g for g in present if not any(_is_derivative(g, rate) for rate in rates)]
    poles = poles_of(rates)
    top = max(LOW_DEGREE, 1 + max(int(rate.numerator.total_degree()) for rate in rates))
    for order, degree in product((1, 2), range(1, min(top, MOST_COEFFICIENTS) + 1)):
        signed = tuple(g in poles or g.kind == "exp" for g in generators)
        monomials = [field.monomial(generators, row) for row in exponent_rows(signed, degree).tolist()]
        if order * len(monomials) <= MOST_COEFFICIENTS:
            found = []
            with attempt(f"Darboux polynomials of order {order} and degree {degree}"):
                found = _monic_darboux(flow, u, order, monomials)
            yield found


def distinct(factors: Iterable[Element]) -> list[Element]:
    found: list[Element] = []
    alike: dict[frozenset[Symbol], list[Element]] = {}
    for f in factors:
        if not any(f == known or f == -known for known in alike.setdefault(f.symbols, [])):
            found.append(f)
            alike[f.symbols].append(f)
    return found


def _monic_darboux(given: VectorField, u: Symbol, order: int, monomials: Sequence[Element]) -> list[Element]:
    """Gamma(f) must leave no remainder on division by f: polynomial equations for f's coefficients."""
    variables = list(given.components)
    # The coefficients live in a field of their own, so that they do not slow everything that follows.
    unknowns = [Dummy(f"c{k}") for k in range(order * len(monomials))]
    constants = constants_in(given.field.typed, variables)  # in their order, which gives them their values
    field = Field([*variables, *unknowns], [rate.expr() for rate in given.components.values()], hints=constants)
    field.most_work = WORK
    flow = VectorField(field, {x: field(c.expr()) for x, c in given.components.items()})
    terms = [field(m.expr()) * field(u) ** k for k in range(order) for m in monomials]
    tail = field.dot(zip(map(field, unknowns), terms))
    rest = Element(field, flow(field(u) ** order + tail).numerator)
    while rest and (top := max(parts := rest.collect([field.generator(u)])))[0] >= order:
        rest -= parts[top] * field(u) ** (top[0] - order) * (field(u) ** order + tail)
        rest = Element(field, rest.numerator)
    equations = list(rest.collect(generators_in([rest], variables)).values())
    found = []
    for branch in branches(field, equations, unknowns):
        if not branch.residual:
            for spare in (field.zero, field.one):
                f = (field(u) ** order + tail).subs(branch.values)
                if not any(g.expr in unknowns for g in closure(f.generators) if g not in f.generators):
                    f = Element(field, f.numerator).subs(dict.fromkeys(unknowns, spare))
                    found += [part for part, k in given.field(f.expr()).factors()[1] if u in part.symbols] if f else []
    return distinct(found)


def _is_irreducible_kind(f: Element) -> bool:
    """Exponentials enter a multiplier through its exponent, and roots through their radicands."""
    return (g := as_generator(f)) is None or g.kind not in ("exp", "root")


def _is_derivative(g: Generator, force: Element) -> bool:
    """Whether g is the derivative of another arbitrary function in the force: differentiating f will supply it."""
    others = [h for h in force.generators if h.kind == g.kind == "function"]
    return any(h.differentiate(x) == g.element for h in others for x in h.symbols)
