"""Mechanical Lagrangians under constraints: trial spaces for the metric and the magnetic field."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.ring import Generator
from helmholtz.invariants.darboux import distinct
from helmholtz.inverse.formulations.mechanical import WithoutPotential
from helmholtz.inverse.methods import MOST_DENOMINATORS
from helmholtz.inverse.methods.staged import TOP_DEGREE, growth, in_stages
from helmholtz.inverse.shortlists.members import Member
from helmholtz.pde import ansatz, trials
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Solution

if TYPE_CHECKING:
    from helmholtz.inverse.formulations.dalembert import Dalembert

LIMIT = 6000  # trial functions; each solution costs a quadrature, so this is below that for a multiplier


class Shape(NamedTuple):
    """Of an unknown function: the front times a polynomial in which the poles take negative powers too."""

    front: Element
    degree: int
    poles: Collection[Generator] = ()


def polynomial_fields(posed: Dalembert) -> Iterator[Rung]:
    return _Spaces(posed.mechanical.reduced).alike()


def metric_then_field(posed: Dalembert) -> Iterator[Rung]:
    return in_stages(posed.mechanical.reduced)


def with_any_friction(posed: Dalembert) -> Iterator[Rung]:
    """The same two, with a D that need not be Rayleigh's."""
    if posed.question.options.dissipative and not posed.system.extension:
        reduced = WithoutPotential(posed.mechanical, list(posed.mechanical.balance.values()))
        yield from _Spaces(reduced).alike()
        yield from in_stages(reduced)


class _Spaces:
    def __init__(self, reduced: WithoutPotential) -> None:
        self.reduced, self.pde, self.question = reduced, reduced.pde, reduced.posed.question
        self.space, self.field, electric = reduced.space, reduced.field, reduced.posed.electric_unknowns
        data = [
            *self.pde.coefficients(),
            *(c for e in reduced.forces for (f, _), c in e.terms.items() if f in electric),
        ]
        self.generators = [g for g in trials.generators_in(data, self.space.base) if self._is_static(g)]
        motion = [*self.question.system.accelerations, *self.space.rates]
        self.denominators = list(filter(self._is_static, divisors(motion)))
        self.growth = [front for front in growth(self.question)[:1] if front != 1]

    def alike(self) -> Iterator[Rung]:
        """The metric and the magnetic field have one shape."""
        reduced, is_given = self.reduced, self.question.class_.metric is not None
        for shape in self._shapes():
            # A magnetic field that g does not need only adds alternatives, so it is left out of the larger spaces.
            wanted = reduced.needs_magnetic_field or is_given or shape.degree == 0 or shape.front != 1
            if is_given and self.question.options.degree is None:
                shape = shape._replace(degree=max(shape.degree, 1))
            needed = shape.front.symbols & set(self.space.base)
            metric, magnetic = (
                [{f: shape.front if needed <= set(f.variables) else self.field.one} for f in unknowns]
                for unknowns in (reduced.kinetic, reduced.magnetic if wanted else [])
            )
            yield self._rung(metric, magnetic, shape)

    def _shapes(self) -> Iterator[Shape]:
        """Low degrees first, then poles, high degrees, denominators, and last high degrees with poles."""
        one, asked = self.field.one, self.question.options.degree
        top = (TOP_DEGREE if asked is None else asked) if self.generators else 0
        degrees = [top] if self.question.class_.metric is not None and asked is not None else list(range(top + 1))
        low, high = degrees[:3], degrees[3:]
        poles = [g for g in self.generators if g.kind in ("symbol", "sin", "function")]
        factors = [f for f in self.question.factors if f.symbols & set(self.space.base)]
        fronts = distinct([one, self.field.product(factors), *factors, *(1 / f for f in factors), *self.growth])
        yield from (Shape(front, degree) for front, degree in product(fronts, low))
        yield from (Shape(front, degree, poles) for degree, front in product(low[2:], fronts))
        yield from (Shape(front, degree) for degree, front in product(high, fronts))
        for degree, k, f in product(degrees[2::2], (1, 2), self.denominators[:MOST_DENOMINATORS]):
            yield Shape(fronts[-1] / f**k, degree)
        yield from (Shape(one, degree, poles) for degree in high[1:])

    def _rung(self, metric: Sequence[Solution], magnetic: Sequence[Solution], shape: Shape) -> Rung:
        monomials = (self.generators, shape.degree, shape.poles)

        def solve() -> list[Member]:
            masses, fields = [trials.polynomials(self.pde, seeds, *monomials) for seeds in (metric, magnetic)]
            return self.reduced.lagrangians(ansatz.solve(self.pde, [*masses, *trials.later(fields)]))

        return Rung((len(metric) + len(magnetic)) * trials.count_monomials(*monomials), solve, LIMIT)

    def _is_static(self, x: Element | Generator) -> bool:
        return not x.symbols.isdisjoint(self.space.base) and x.symbols.isdisjoint(self.space.velocities)
