"""Mechanical Lagrangians under constraints: trial spaces for the metric and the magnetic field."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.ring import Generator
from helmholtz.invariants.darboux import distinct
from helmholtz.inverse.choose import regular_members
from helmholtz.inverse.dissipation import homogeneous_part
from helmholtz.inverse.formulations.mechanical import WithoutPotential
from helmholtz.inverse.methods import Rung
from helmholtz.inverse.shortlists.members import Member
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Solution

if TYPE_CHECKING:
    from helmholtz.inverse.formulations.dalembert import Dalembert

LIMIT = 6000  # trial functions; each solution costs a quadrature, so this is below that for a multiplier
TOP_DEGREE = 4  # unless another is asked for; that of a rolling body's metric in sines and cosines
MOST_DENOMINATORS = 3  # that are each tried as that of a field


class Shape(NamedTuple):
    """Of an unknown function: the front times a polynomial in which the poles take negative powers too."""

    front: Element
    degree: int
    poles: Collection[Generator] = ()


def polynomial_fields(posed: Dalembert) -> Iterator[Rung]:
    return _Spaces(posed.mechanical.reduced).alike()


def singular_fields(posed: Dalembert) -> Iterator[Rung]:
    return _Spaces(posed.mechanical.reduced).with_singular_fields()


def with_any_friction(posed: Dalembert) -> Iterator[Rung]:
    """The same two, with a D that need not be Rayleigh's."""
    if posed.question.options.dissipative and not posed.dynamics.extension:
        spaces = _Spaces(WithoutPotential(posed.mechanical, list(posed.mechanical.balance.values())))
        yield from spaces.alike()
        yield from spaces.with_singular_fields()


class _Spaces:
    def __init__(self, reduced: WithoutPotential) -> None:
        self.reduced, self.pde, self.question = reduced, reduced.pde, reduced.posed.question
        self.space, self.field, electric = reduced.space, reduced.field, reduced.posed.electric_unknowns
        data = [
            *self.pde.coefficients(),
            *(c for e in reduced.forces for (f, _), c in e.terms.items() if f in electric),
        ]
        self.generators = [g for g in trials.generators_in(data, self.space.base) if self._is_static(g)]
        self.motion = [*self.question.dynamics.sode.accelerations, *self.space.rates]
        self.denominators = list(filter(self._is_static, divisors(self.motion)))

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
                for unknowns in (reduced.kinetic, reduced.magnetic * wanted)
            )
            yield self._rung(metric, shape.degree, magnetic, shape.degree, shape.poles)

    def with_singular_fields(self) -> Iterator[Rung]:
        """A simple metric, or one over a denominator, beside a magnetic field that is a derivative of fractions."""
        if self.question.options.degree is not None or self.question.class_.named is not None:
            return
        reduced, one = self.reduced, self.field.one
        below = [f for f in self.denominators if f.size > 1][:MOST_DENOMINATORS]
        poles = [g for g in trials.poles_of(self.motion) if g in self.generators]
        for front, degree in product(distinct([one, *self._growth()]), (2, 3, 4)):
            metric = [{g: one} for g in reduced.kinetic if not g.variables]
            metric += [{g: front / f} for g in reduced.kinetic if g.variables for f in [one, *below]]
            magnetic = [{b: front / f**2} for b in reduced.magnetic for f in [one, *below]]
            yield self._rung(metric, 2, magnetic, degree, poles)

    def _shapes(self) -> Iterator[Shape]:
        """Low degrees first, then poles, high degrees, denominators, and last high degrees with poles."""
        one, asked = self.field.one, self.question.options.degree
        top = (TOP_DEGREE if asked is None else asked) if self.generators else 0
        degrees = [top] if self.question.class_.metric is not None and asked is not None else list(range(top + 1))
        low, high = degrees[:3], degrees[3:]
        poles = [g for g in self.generators if g.kind in ("symbol", "sin", "function")]
        factors = [f for f in self.question.factors if f.symbols & set(self.space.base)]
        fronts = distinct([one, self.field.product(factors), *factors, *(1 / f for f in factors), *self._growth()])
        yield from (Shape(front, degree) for front, degree in product(fronts, low))
        yield from (Shape(front, degree, poles) for degree, front in product(low[2:], fronts))
        yield from (Shape(front, degree) for degree, front in product(high, fronts))
        for degree, k, f in product(degrees[2::2], (1, 2), self.denominators[:MOST_DENOMINATORS]):
            yield Shape(fronts[-1] / f**k, degree)
        yield from (Shape(one, degree, poles) for degree in high[1:])

    def _growth(self) -> list[Element]:
        """exp(gamma t), which absorbs friction that slows every free velocity at the same constant rate."""
        sode, u = self.question.dynamics.sode, self.space.free_velocities
        rate = self.field.sum(homogeneous_part(x, u, 0) for x in sode.connection.diagonal()) * 2 / len(u)
        rate = homogeneous_part(rate, self.space.base, 0)
        if not rate or self.question.class_.autonomous or self.question.options.dissipative:
            return []
        return [exp(rate * self.field(self.space.time))]

    def _rung(
        self,
        metric: Sequence[Solution],
        degree: int,
        magnetic: Sequence[Solution],
        field_degree: int,
        poles: Collection[Generator],
    ) -> Rung:
        count = partial(trials.count_monomials, self.generators, poles=poles)
        polynomials = partial(trials.polynomials, self.pde, generators=self.generators, poles=poles)

        def solve() -> list[Member]:
            space = [*polynomials(metric, degree=degree), *trials.later(polynomials(magnetic, degree=field_degree))]
            basis = ansatz.solve(self.pde, space)
            # The whole metric may be singular: squares of the constraints can mend that.
            k_regular = next(regular_members(replace(self.pde, invertible=self.pde.invertible[1:]), basis), None)
            return self.reduced.lagrangians(basis) if k_regular else []

        return Rung(len(metric) * count(degree) + len(magnetic) * count(field_degree), solve, LIMIT)

    def _is_static(self, x: Element | Generator) -> bool:
        return not x.symbols.isdisjoint(self.space.base) and x.symbols.isdisjoint(self.space.velocities)
