"""The values of unknown constants at which a polynomial P has dP/dt = K P, for a polynomial cofactor K.

The coefficients of K are further unknowns, which are eliminated at the end.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sympy import Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.univariate import coefficients
from helmholtz.claims.check import Affirmation, Fields
from helmholtz.claims.writing import Writer
from helmholtz.errors import TooLarge
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde import ansatz, trials
from helmholtz.pde.cases import on_weights
from helmholtz.pde.completed import Completed
from helmholtz.pde.strata import EFFORTS, split, table
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MOST_MONOMIALS = 130  # degree 4 in five variables
MOST_TERMS = 6  # of a cofactor that varies: a quadratic system in five variables, or a cubic one in two
TOP_DEGREE = 2  # of a polynomial with such a cofactor


class Darboux(NamedTuple):
    locus: Locus
    cofactor: Element  # on its chart, as are the polynomials
    polynomials: Sequence[Element]


def is_polynomial(state: OnSheet) -> bool:
    return state.is_autonomous and len(state.generators) == len(state.rates) and not trials.poles_of(state.rates)


def cofactor_terms(state: OnSheet) -> list[Element]:
    """The monomials that a cofactor may hold, 1 first. Empty unless the system is of first order, and they are few."""
    if state.positions or not is_polynomial(state) or any(g.kind != "symbol" for g in state.generators):
        return []
    top = max((sum(powers) for rate in state.rates if rate for powers in rate.collect(state.generators)), default=0)
    if top < 2 or trials.count_monomials(state.generators, top - 1) > MOST_TERMS:
        return []
    rows = sorted(trials.exponent_rows((False,) * len(state.generators), top - 1).tolist(), key=sum)
    return [state.field.monomial(state.generators, row) for row in rows]


def with_cofactors(space: ParameterSpace, state: OnSheet, degree: int, terms: Sequence[Element]) -> Iterator[Darboux]:
    """Those whose cofactor is a combination of the `terms`, but not of the first alone if there are more.

    It raises TooLarge at the end if some values were left open.
    """
    field, f = state.field, Unknown("P", state.variables[1:])
    if trials.count_monomials(state.generators, degree) > MOST_MONOMIALS:
        raise TooLarge("there are too many monomials")
    weights = [Symbol(f"cofactor {k}") for k in range(len(terms))]  # names that no user can type
    general, cofactor = Linear.of(field, f), field.dot(zip(map(field, weights), terms))
    pde = LinearPDE.of(field, f.variables, [state.flow(general) - general * cofactor], unknowns=[f])
    monomials = trials.polynomials(pde, trials.unit_seeds(pde), state.generators, degree)
    wider = ParameterSpace(field, (*weights, *space.unknowns), space.bounds)
    *_, cases = split(Completed(wider, on_weights(pde, monomials, wider.unknowns)), EFFORTS[:1])
    (plain,), is_whole = wider.whole.where(map(field, weights[1:] or weights)), True
    for case in reversed(table(cases)):
        is_whole &= case.exists is not None or not case.is_defined
        if case.freedom in (None, {"constants": 0}) or plain.contains(case.locus):
            continue
        equations = list(map(wider.ideals.element, case.locus.basis))
        for locus in space.whole.where(e for e in equations if e.symbols.isdisjoint(weights)):
            if locus.chart.residual or (values := _solved(list(map(locus.chart, equations)), weights)) is None:
                is_whole = False
                continue
            found = ansatz.solve(pde.subs(locus.chart.values | values), monomials)
            yield Darboux(locus, cofactor.subs(values), [Element(field, p[f].numerator) for p in found])
    if not is_whole:
        raise TooLarge("some values or cofactors are not given by rational functions")


def _solved(basis: Sequence[Element], weights: Sequence[Symbol]) -> dict[Symbol, Element] | None:
    """From a lexicographic basis, the last first. None unless each has a linear equation."""
    values: dict[Symbol, Element] = {}
    for x in reversed(weights):
        own = (e for e in (e.subs(values) for e in basis) if e.symbols.intersection(weights) == {x})
        linear = (terms for e in own if len(terms := coefficients(e, e.field.generator(x))) == 2)
        if (first := next(linear, None)) is None:
            return None
        values[x] = -first[0] / first[1]
    return values


def irreducible(state: OnSheet, found: Sequence[Darboux]) -> Iterator[Darboux]:
    """Each factor whose cofactor varies, on the largest loci that have it."""
    kept: list[Darboux] = []
    for locus, _, polynomials in sorted(found, key=lambda own: -own.locus.dimension):
        for p in _factors(state, polynomials):
            cofactor = locus.chart(state.flow(p)) / p
            if cofactor.depends_on(*state.variables) and not any(
                _is_alike(state, p, q) for q in on(state, kept, locus)
            ):
                kept.append(Darboux(locus, cofactor, [p]))
                yield kept[-1]


def on(state: OnSheet, found: Sequence[Darboux], locus: Locus) -> list[Element]:
    """The irreducible factors of those that hold there, each once."""
    inherited = [p for own in found if own.locus.contains(locus) for p in own.polynomials]
    distinct: list[Element] = []
    for p in _factors(state, list(filter(None, map(locus.chart, inherited)))):
        distinct += [] if any(_is_alike(state, p, q) for q in distinct) else [p]
    return distinct


def _factors(state: OnSheet, polynomials: Sequence[Element]) -> Iterator[Element]:
    return (f for p in polynomials for f, k in p.factors()[1] if k > 0 and f.depends_on(*state.variables))


def _is_alike(state: OnSheet, p: Element, q: Element) -> bool:
    return not (p / q).depends_on(*state.variables)


@dataclass(frozen=True, eq=False)
class AreDarboux(Affirmation[Fields]):
    """On a locus that is solved for its unknowns, the rate of each polynomial is that times a polynomial."""

    state: OnSheet
    locus: Locus
    polynomials: Sequence[Element]

    @property
    def _cofactors(self) -> list[Element]:
        return [self.locus.chart(self.state.flow(p)) / p for p in self.polynomials]

    def holds(self) -> bool:
        return not any(f.depends_on(*self.state.variables) for f in divisors(self._cofactors))

    def statement(self, write: Writer) -> Fields:
        return {"darboux": tuple(map(write, self.polynomials)), "cofactors": tuple(map(write, self._cofactors))}
