"""For the dissipative problem: the pairs (L, D) that a physicist would choose among the many."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from helmholtz.algebra.matrices import Array
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import is_locally_positive, regular_members
from helmholtz.inverse.dissipation import dissipative_form
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.methods import Method
from helmholtz.inverse.methods.friction import MASS_MATRIX
from helmholtz.inverse.reasons import Recovery
from helmholtz.inverse.rest import at_rest
from helmholtz.inverse.shortlists import MOST_SHOWN, Shortlist
from helmholtz.inverse.wishes import wishes
from helmholtz.mechanics.lagrangian import discontinuities, restricted_hessian
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import LinearPDE, Solution
from helmholtz.pde.verdict import Decision


class Blemishes(NamedTuple):
    """Of a pair, the worst first."""

    is_no_metric: bool
    is_indefinite: bool  # or jumps
    has_cubic_friction: bool  # that varies with the position, so that a curved metric may absorb it
    pushes_at_rest: bool
    terms: int

    @property
    def of_friction(self) -> tuple[bool, bool]:
        return self.has_cubic_friction, self.pushes_at_rest


class Frictions(Shortlist):
    def __init__(self, posed: OnMultiplier) -> None:
        super().__init__(posed)
        self.multiplier, self._is_complete = posed.multiplier, False
        self._blemishes: list[Blemishes] = []
        self._tried: list[Solution] = []

    @property
    def is_satisfied(self) -> bool:
        return self._is_complete

    def wants(self, method: Method, decision: Decision) -> bool:
        return not self._is_complete and (method.finds_alternatives or not self.witnesses)

    def add(self, solutions: Sequence[Solution], method: Method) -> Iterator[None]:
        """The first regular member that grants each set of wishes, until one is positive."""
        pde, before = self.posed.pde, len(self.witnesses)
        if method is MASS_MATRIX:
            self._is_complete = self._keep(self._as_typed(solutions[0]))
            if self._is_complete and self._blemishes[-1].pushes_at_rest:
                self._keep(self._rescaled(self.multiplier.at(solutions[0])))
        elif next(regular_members(pde, solutions), None):
            for member in (next(regular_members(pde, part), None) for part in self._wished_for(solutions)):
                if member and all(len(ansatz.independent(pde, [old, member])) == 2 for old in self._tried):
                    self._tried.append(member)
                    self._keep(self.posed.witness(member))
                if member and is_locally_positive(self.multiplier.at(member)):
                    break
        if len(self.witnesses) > before:
            yield

    def best(self) -> tuple[Witness, ...]:
        """The most physical, and those alternatives whose D is no more complicated in kind."""
        ranked = sorted(zip(self._blemishes, self.witnesses), key=lambda pair: pair[0])
        return tuple(w for blemishes, w in ranked if blemishes.of_friction <= ranked[0][0].of_friction)[:MOST_SHOWN]

    def _as_typed(self, mass: Solution) -> Witness | None:
        """The mass matrix keeps its scale."""
        with self.posed.search.attempt(Recovery()):
            pair = dissipative_form(self.posed.system, self.multiplier.at(mass), self.question.class_.autonomous)
            return Witness(*pair) if self.question.accepts(Witness(*pair)) else None
        return None

    def _rescaled(self, mass: Array) -> Witness | None:
        """Positive multiples of separate masses with which L carries the forces at rest: an equation was divided."""
        if np.count_nonzero(mass) > len(mass):
            return None
        pde, (_, _, no_linear_friction, _) = self.posed.pde, self._wishes
        rows = [trials.single({self.multiplier.unknowns[a, a]: m}) for a, m in enumerate(mass.diagonal())]
        wished = ansatz.solve(no_linear_friction, list(map(trials.single, ansatz.solve(pde, rows))))
        member = next(regular_members(pde, wished), None)
        return self.posed.witness(member) if member and is_locally_positive(self.multiplier.at(member)) else None

    def _wished_for(self, basis: Sequence[Solution]) -> Iterator[Sequence[Solution]]:
        metrics = [s for s in basis if all(value.symbols.isdisjoint(self.space.velocities) for value in s.values())]
        yield from (ansatz.solve(pde, list(map(trials.single, metrics))) for pde in self._wishes)
        yield basis

    @cached_property
    def _wishes(self) -> list[LinearPDE]:
        """From all to few."""
        linear, cubic, magnetic = wishes(self.posed.system, self.multiplier)
        return list(map(self.multiplier.pde, (linear + cubic + magnetic, linear + cubic, linear, cubic)))

    def _keep(self, witness: Witness | None) -> bool:
        if witness is None:
            return False
        space, u, friction = self.space, self.space.velocities, witness.dissipation or self.space.field.zero
        g = restricted_hessian(space, witness.lagrangian)
        blemishes = Blemishes(
            is_no_metric=any(entry.depends_on(space.time, *u) for entry in g.flat if entry),
            is_indefinite=not is_locally_positive(g) or bool(discontinuities(space, witness.lagrangian)),
            has_cubic_friction=homogeneous_part(friction, u, 3).depends_on(*space.coordinates),
            pushes_at_rest=any(at_rest(space, friction.diff(v)) for v in u),
            terms=witness.lagrangian.size + friction.size,
        )
        self.witnesses.append(witness)
        self._blemishes.append(blemishes)
        self._is_complete |= not (blemishes.is_indefinite or any(blemishes.of_friction))
        return True
