"""Large systems without constraints, as they were typed: the mass matrix is never inverted, nor a sum multiplied out.

The unknown is a matrix A with A (M x'' - f) = E(L) - dD/du, so that the multiplier is A M.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, Row, array, sparse
from helmholtz.inverse.answer import Combination, Remark, Witness
from helmholtz.inverse.carried import carrying
from helmholtz.inverse.choose import natural_scale, orientation, regular_members, upright_signs
from helmholtz.inverse.energy_rate import energy_remarks
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.methods import Method, combinations
from helmholtz.inverse.obstructions.decide import with_witness
from helmholtz.inverse.obstructions.hierarchy import Hierarchy, hierarchy_at_point
from helmholtz.inverse.preferences import are_forces_typed
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Recovery
from helmholtz.inverse.recover import kinetic
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Unknown
from helmholtz.pde.verdict import Decision

HIERARCHY_EFFORT = 5.0  # enough for a chain of 200
MOST_SOLVED = 128  # equations for the ordinary methods, whose conditions grow as the cube of their number
MOST_IN_FLOATS, FLOAT_BITS = 30, 48  # with more, a multiplier that mixes the rows has many thousands of digits
LONGEST_REMARK = 30  # degrees of freedom up to which the sign of the energy's rate is examined


def _with_their_forces(posed: "AsTyped") -> Iterator[Rung]:
    """The equations themselves, if the known forces are terms of them."""
    if posed.system.forces is not None and are_forces_typed(posed.system):
        signs = upright_signs(posed.system.mass)
        yield Rung(1, lambda: [{(a, a): posed.field(sign) for a, sign in enumerate(signs)}])


WITH_FORCES = Method("rows with their forces", _with_their_forces)
SCALED = Method("scaled rows", combinations.scaled_rows)


class AsTyped(Formulation):
    has_accelerations = False
    methods: Sequence[Method] = (WITH_FORCES, SCALED, Method("mixed rows", combinations.mixed_rows))

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        if question.is_scaled:  # no other combination leaves the same forces over
            self.methods = (WITH_FORCES,)

    @cached_property
    def solved(self) -> Formulation:
        """The ordinary one. Its verdicts need numbers only, but its PDE needs the accelerations."""
        return formulate(replace(self.question, as_typed=False))

    @property
    def pde(self) -> LinearPDE:
        return self.solved.pde

    def other_pde(self) -> LinearPDE | None:
        return self.solved.other_pde()

    def for_ansatz(self) -> Formulation:
        return self.solved.for_ansatz()

    def fallback(self) -> Formulation | None:
        with attempt("solving for the accelerations", logging.INFO):
            if (n := len(self.space.free)) <= MOST_SOLVED:
                numbers = [c for a in self.system.accelerations for c in a.numerator.coeffs()]
                if n <= MOST_IN_FLOATS or all(c.height_bits() < FLOAT_BITS for c in numbers):
                    return self.solved
        return None

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return hierarchy_at_point(
            self.system, self.class_.multiplier, self.question.options.seed, effort=HIERARCHY_EFFORT
        )

    def screen(self) -> Decision:
        """Jets can take far longer than the methods do, so they come first only if a no is in sight."""
        if not self.question.is_free or len(self.space.free) == 1:
            return self.solved.screen()
        return self.solved.obstruct() if self.hierarchy.is_singular else super().screen()

    def obstruct(self) -> Decision:
        return self.solved.obstruct() if self.question.is_free else super().screen()

    def is_open(self, decision: Decision) -> bool:
        return self.solved.is_open(decision)

    def confirmed(self, decision: Decision) -> Decision:
        if decision.exists or not self.question.is_free:
            return self.solved.confirmed(decision)
        if self.hierarchy.rank > 1 and (counted := self.solved.screen()).freedom:
            return counted
        return with_witness(self.hierarchy if len(self.space.free) > 1 else None)

    def recover(self, solution: Any, question: Question) -> Witness:
        """The kinetic term, and then each group of the forces that it leaves over, in its own coordinates."""
        leading = Witness(kinetic(self.space, self.hessian(solution)), combination=solution)
        left_over = leading.unbalanced(self.system)
        parts = carrying(self.space, left_over, self.question.options.dissipative, self.class_.autonomous)
        witness = replace(Witness.of([leading, *parts], question.options.dissipative), combination=solution)
        return witness if question.is_scaled else witness.times(natural_scale(self.system, witness.lagrangian))

    def hessian(self, combination: Combination) -> Array:
        g = np.full(self.system.mass.shape, self.field.zero)
        for place, x in self.entries(combination).items():
            g[place] = x
        return g

    def entries(self, combination: Combination) -> dict[tuple[int, int], Element]:
        """Those of the Hessian that do not vanish: the diagonal first, then row by row."""
        g: dict[tuple[int, int], Element] = {}
        for (a, b), weight in combination.items():
            for c, mass in self._masses[b].items():
                g[a, c] = g.get((a, c), self.field.zero) + weight * mass
        return {place: g[place] for place in sorted(g, key=lambda p: (p[0] != p[1], p)) if g[place]}

    @cached_property
    def _masses(self) -> list[Row]:
        return sparse(self.system.mass)

    def shortlist(self) -> Shortlist:
        return _First(self)

    def remarks(self, witnesses: Sequence[Witness]) -> tuple[Remark, ...]:
        if not witnesses or self.question.is_free or len(self.space.free) > LONGEST_REMARK:
            return ()
        first = witnesses[0]
        is_steady = not any(part.dissipation or self.space.time in part.lagrangian.symbols for part in first.apart)
        return energy_remarks(self.system, first, first.forces(self.system)) if is_steady else ()


class _First(Shortlist):
    """One Lagrangian: that of the plainest regular combination."""

    posed: AsTyped

    def add(self, solutions: Sequence[Combination], method: Method) -> Iterator[None]:
        with self.posed.search.attempt(Recovery()):
            for combination in self._regular(solutions):
                # Only the pieces of the conditions that are cheap were imposed, so this may well fail.
                if self.question.accepts(witness := self.posed.recover(combination, self.question), guessed=True):
                    self.witnesses.append(witness)
                    yield

    def best(self) -> tuple[Witness, ...]:
        return tuple(self.witnesses)

    def _regular(self, basis: Sequence[Combination]) -> Iterator[Combination]:
        n, field = len(self.space.free), self.space.field
        if len({a for solution in basis for a, _ in solution}) < n:
            return
        if sum(map(len, basis)) == n:  # each member serves its own rows
            signs = (orientation(array([list(self.posed.entries(s).values())])) for s in basis)
            yield {place: x * sign for s, sign in zip(basis, signs) for place, x in s.items()}
            return
        unknowns = {place: Unknown("A", self.space.base) for solution in basis for place in solution}
        matrix = np.full((n, n), Linear(field))
        for place, unknown in unknowns.items():
            matrix[place] = Linear.of(field, unknown)
        pde = LinearPDE.of(field, self.space.variables, [], [matrix])
        for member in islice(regular_members(pde, [{unknowns[p]: x for p, x in s.items()} for s in basis]), 1):
            yield {place: member[f] for place, f in unknowns.items() if f in member}
