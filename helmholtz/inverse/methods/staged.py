"""Mechanical Lagrangians under constraints, in two stages: the metric, and then the magnetic field that it needs.

The terms of highest degree in the velocities hold the metric alone. Solving them first lets each stage have its own
generators, denominators and degree, where one space for both would be too large.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement, product

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.invariants.darboux import distinct
from helmholtz.inverse.formulations.mechanical import WithoutPotential
from helmholtz.inverse.methods import MEDIUM, MOST_DENOMINATORS, SMALL
from helmholtz.inverse.question import Question
from helmholtz.pde import ansatz, trials
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Solution

TOP_DEGREE = 4  # unless another is asked for; that of a rolling body's metric in sines and cosines


def growth(question: Question) -> list[Element]:
    """Factors exp(gamma t), which absorb friction at a constant rate: the mean rate, then that of each velocity."""
    if question.class_.autonomous or question.options.dissipative:
        return []
    space, field = question.space, question.space.field
    slowing = [homogeneous_part(2 * x, space.free_velocities, 0) for x in question.system.connection.diagonal()]
    rates = (homogeneous_part(rate, space.base, 0) for rate in [field.sum(slowing) / len(slowing), *slowing])
    return [exp(rate * field(space.time)) for rate in rates]


def in_stages(reduced: WithoutPotential) -> Iterator[Rung]:
    question = reduced.posed.question
    if question.options.degree is not None or question.class_.named is not None or question.class_.metric is not None:
        return
    stages, fronts = _Stages(reduced), distinct([*growth(question), reduced.field.one])
    every = stages.denominators(stages.motion)
    spaces = [(every, SMALL), (every[:1], MEDIUM), *([(every, 2 * MEDIUM)] if len(every) > 1 else [])]
    for metrics in stages.metrics():
        for (below, most), front in product(spaces, fronts):
            yield stages.with_field(metrics, front, below, most)


class _Stages:
    def __init__(self, reduced: WithoutPotential) -> None:
        self.reduced, self.space, self.field = reduced, reduced.space, reduced.field
        self.accelerations = reduced.posed.question.system.accelerations
        self.motion = [*self.accelerations, *self.space.rates]
        self.pde = reduced.pde
        # A factor of a constraint's coefficient cancels a pole of the Lagrangian.
        self.poles = trials.poles_of([*self.motion, *(1 / x for x in self.space.displacements.flat if x)])

    def metrics(self) -> Iterator[list[Solution]]:
        """Ever wider spaces of solutions of the equations that hold neither a field nor a derivative by the time."""
        kinetic, space = self.reduced.kinetic, self.space
        equations = self.pde.equations.items()
        alone = {k: e for k, e in equations if all(f in kinetic and space.time not in by for f, by in e.terms)}
        pde, pairs = replace(self.pde, equations=alone), combinations_with_replacement(space.free_velocities, 2)
        data = [*pde.coefficients(), *space.rates, *(f.diff(a).diff(b) for a, b in pairs for f in self.accelerations)]
        below, known = self.denominators(data), 0
        for fronts, most in product([below[:1], *([below] if len(below) > 1 else [])], (SMALL, MEDIUM)):
            seeds = [{g: 1 / f} for g in kinetic for f in fronts if g.variables or f == 1]
            basis = ansatz.independent(pde, ansatz.solve(pde, self._trials(seeds, data, most)))
            if len(basis) > known and self.reduced.is_k_regular(basis):
                known = len(basis)
                yield basis

    def with_field(self, metrics: Sequence[Solution], front: Element, below: Sequence[Element], most: int) -> Rung:
        seeds = [{b: front / f**2} for b in self.reduced.magnetic for f in below]
        grown = ({g: front * x if g.variables else x for g, x in metric.items()} for metric in metrics)
        space = [*map(trials.single, grown), *trials.later(self._trials(seeds, self.motion, most))]
        return Rung(trials.size(space), lambda: self.reduced.lagrangians(ansatz.solve(self.pde, space)))

    def _trials(self, seeds: Sequence[Solution], data: Sequence[Element], most: int) -> list[trials.Trial]:
        """The seeds times polynomials in the generators of the data, of as high a degree as `most` trials allow."""
        generators = list(filter(self._is_positional, trials.generators_in(data, self.space.coordinates)))
        degree = trials.highest_degree(generators, TOP_DEGREE, most // max(len(seeds), 1), self.poles)
        return trials.polynomials(self.pde, seeds, generators, degree, self.poles)

    def denominators(self, data: Sequence[Element]) -> list[Element]:
        """1, and the shortest of the data's: the longest is likely the determinant of the masses."""
        found = [f for f in divisors(data) if self._is_positional(f) and not trials.poles_of([1 / f])]
        found.sort(key=lambda f: (f.size, f.numerator.total_degree()))
        return [self.field.one, *found[:MOST_DENOMINATORS]]

    def _is_positional(self, x: Element | Generator) -> bool:
        return not x.symbols.isdisjoint(self.space.coordinates) and x.symbols.isdisjoint(self.space.velocities)
