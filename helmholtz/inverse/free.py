"""The free inverse problem: decide, climb the ladder, recover, verify, and put the most physical first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count, islice

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Answer, Decision, Family, Witness
from helmholtz.inverse.choose import natural_scale, normalised, rank_key, regular_members
from helmholtz.inverse.conditions import Multiplier, helmholtz_conditions
from helmholtz.inverse.ladder import Ladder
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import restricted_hessian
from helmholtz.mechanics.problem import Options
from helmholtz.mechanics.sode import Sode
from helmholtz.pde import ansatz
from helmholtz.pde.system import Solution
from helmholtz.pde.trials import Ansatz

MOST_SHOWN = 5  # Lagrangians
MOST_CONSTANTS = 10  # in the family, unless a degree was asked for


def solve_free(dynamics: Dynamics, options: Options) -> Iterator[Answer]:
    """Ever better answers."""
    decision = Decision(None, "x")
    yield Answer(decision)
    if decision.exists is False:
        return
    search = Search(dynamics, options)
    dimension = (decision.freedom or {}).get("constants")
    for _ in search.climb(dimension):
        if not decision.exists:
            decision = replace(decision, exists=True, reason="a Lagrangian was found and verified", certificate=None)
        yield Answer(decision, search.best())
    if search.witnesses:
        yield Answer(decision, search.best(), search.family())


class Search:
    """The multipliers found so far, singular ones too, and the verified Lagrangians of regular combinations."""

    def __init__(self, dynamics: Dynamics, options: Options) -> None:
        self.dynamics, self.options, self.sode = dynamics, options, dynamics.sode
        self.multiplier = Multiplier.allowed_by(self.sode.space, options)
        self.pde = helmholtz_conditions(self.sode, self.multiplier)
        self.basis: list[Solution] = []
        self.witnesses: list[Witness] = []
        self._shown: list[Solution] = []
        self._tried: list[Solution] = []

    def climb(self, dimension: int | None = None) -> Iterator[None]:
        """Yields whenever there are new witnesses. `dimension` is that of all multipliers, if known to be finite."""
        variables = set(self.sode.space.variables)
        factors = [f for f in map(self.sode.field, self.options.factors) if f.symbols & variables]
        ladder = Ladder(self.sode, self.multiplier, self.pde, factors, self.options.degree)
        stages = [
            (self._solved(ladder.written(self.dynamics.mass)), True),
            (self._solved(ladder.quadratic()), False),
            (self._solved(ladder.polynomial()), True),
            (self._uncoupled(), False),
            (self._solved(ladder.general()), False),
        ]
        for stage, for_alternatives in stages:
            while len(self.basis) != dimension and (for_alternatives or not self._satisfied()):
                if (found := next(stage, None)) is None:
                    break
                if self._add(found):
                    yield

    def best(self) -> tuple[Witness, ...]:
        return tuple(sorted(self.witnesses, key=lambda w: rank_key(self.sode.space, w.lagrangian))[:MOST_SHOWN])

    def family(self) -> Family | None:
        """The general member of what was found, or of its simplest part that has regular members."""
        most = len(self.basis) if self.options.degree is not None else MOST_CONSTANTS
        sizes = range(min(most, len(self.basis)), len(self.basis) + 1)
        size = next(k for k in sizes if next(regular_members(self.pde, self.basis[:k]), None))
        parts = [part for solution in self.basis[:size] if (part := self._recovered(solution)) is not None]
        if len(parts) < 2:
            return None
        field = self.sode.field
        constants = free_constants(field.ring.generators, len(parts))
        general = Witness(field.dot((field(c), p * natural_scale(self.dynamics, p)) for c, p in zip(constants, parts)))
        return Family(general, constants) if general.holds_for(self.dynamics) else None

    def _satisfied(self) -> bool:
        """An unevaluated integral over a velocity is a last resort."""
        u = self.sode.space.velocities
        return any(
            all(g.kind != "integral" or g.symbols.isdisjoint(u) for g in w.lagrangian.generators)
            for w in self.witnesses
        )

    def _solved(self, rungs: Iterator[Ansatz]) -> Iterator[list[Solution]]:
        for rung in rungs:
            with suppress(Undecided):
                yield ansatz.solve(self.pde, rung)

    def _add(self, found: Sequence[Solution]) -> bool:
        """Extend the basis, and recover the regular members that are new."""
        before, known = len(self.witnesses), len(self.basis)
        self.basis = ansatz.independent(self.pde, [*self.basis, *found]) if found else self.basis
        if len(self.basis) == known:
            return False
        # If nothing found earlier could be integrated, do not let it into the new members.
        stale = self._tried and not self._satisfied()
        order = [*self.basis[known:], *self.basis[:known]] if stale else self.basis
        for member in islice(regular_members(self.pde, order), 2 * MOST_SHOWN):
            if len(self.witnesses) >= 2 * MOST_SHOWN:
                break
            if len(ansatz.independent(self.pde, [*self._tried, member])) > len(self._tried):
                self._tried.append(member)
                if (lagrangian := self._recovered(member)) is not None:
                    witness = Witness(normalised(self.dynamics, lagrangian))
                    if witness.holds_for(self.dynamics):
                        self.witnesses.append(witness)
        return len(self.witnesses) > before

    def _recovered(self, solution: Solution) -> Element | None:
        with suppress(Undecided):
            lagrangian = lagrangian_of(self.sode, self.multiplier.at(solution))
            if not (self.options.autonomous and lagrangian.depends_on(self.sode.space.time)):
                return lagrangian
        return None

    def _uncoupled(self) -> Iterator[list[Solution]]:
        """The best multiplier of each uncoupled block, solved apart."""
        if len(self._blocks) < 2:
            return
        space, found = self.sode.space, []
        for block in self._blocks:
            part = Sode(space.unconstrained([space.free[a] for a in block]), self.sode.accelerations[block])
            variables = tuple(x for x in part.space.variables if x in self.multiplier.variables)
            square = np.ix_(block, block)
            search = Search(
                Dynamics(part, self.dynamics.mass[square], None), replace(self.options, variables=variables)
            )
            if not any(search._satisfied() for _ in search.climb()) and not search.witnesses:
                return
            g: Array = self.dynamics.mass * 0
            g[square] = restricted_hessian(part.space, search.best()[0].lagrangian)
            found.append(self.multiplier.solution(g))
        yield found

    @cached_property
    def _blocks(self) -> list[list[int]]:
        space, blocks = self.sode.space, list[set[int]]()
        for a, force in enumerate(self.sode.accelerations):
            linked = {a} | {b for b, pair in enumerate(zip(space.free, space.velocities)) if force.symbols & set(pair)}
            blocks = [*(b for b in blocks if not b & linked), linked.union(*(b for b in blocks if b & linked))]
        return sorted(map(sorted, blocks))


def free_constants(generators: Sequence, number: int) -> tuple[Symbol, ...]:
    """C1, C2, ..., passing over the names that are taken."""
    taken = {str(g.expr) for g in generators}
    return tuple(islice((Symbol(f"C{k}") for k in count(1) if f"C{k}" not in taken), number))
