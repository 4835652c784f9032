"""The free inverse problem: decide, climb the ladder, recover, verify, and put the most physical first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import within_steps
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Answer, Family, Witness
from helmholtz.inverse.choose import is_locally_positive, natural_scale, normalised, rank_key, regular_members
from helmholtz.inverse.conditions import Multiplier, given_metric, helmholtz_conditions
from helmholtz.inverse.decide import QUICK, THOROUGH, decide_free, uncoupled_blocks, with_witness
from helmholtz.inverse.hierarchy import hierarchy_at_point
from helmholtz.inverse.ladder import Ladder
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import discontinuities, restricted_hessian
from helmholtz.mechanics.problem import Options
from helmholtz.pde import ansatz
from helmholtz.pde.system import Solution
from helmholtz.pde.trials import Ansatz

MOST_SHOWN = 5  # Lagrangians
MOST_CONSTANTS = 10  # in the family, unless a degree was asked for
RECOVERY_STEPS, RECOVERY_TERMS = 2_000_000, 3000


def solve_free(dynamics: Dynamics, options: Options) -> Iterator[Answer]:
    """Ever better answers."""
    sode, decision = dynamics.sode, decide_free(dynamics, options, effort=QUICK)
    yield Answer(decision)
    if decision.exists is False:
        return
    search = Search(dynamics, options)
    for _ in search.climb():
        if decision.exists is None:
            decision = with_witness(decision, sode, options)
        yield Answer(decision, search.best())
        search.dimension = (decision.freedom or {}).get("constants")
    if search.witnesses:
        yield Answer(decision, search.best(), search.family())
    elif decision.exists is None:
        yield Answer(decide_free(dynamics, options, effort=THOROUGH))


class Search:
    """The multipliers found so far, singular ones too, and the verified Lagrangians of regular combinations."""

    def __init__(self, dynamics: Dynamics, options: Options) -> None:
        self.dynamics, self.options, self.sode = dynamics, options, dynamics.sode
        self.multiplier = Multiplier.allowed_by(self.sode.space, options)
        if len(self.sode.space.free) > 1:
            vanishing = hierarchy_at_point(self.sode, self.multiplier, options.seed, effort=QUICK).vanishing
            self.multiplier = replace(self.multiplier, vanishing=frozenset(vanishing))
        self.pde = helmholtz_conditions(self.sode, self.multiplier)
        self._exhaustive = options.degree is not None or options.positive or options.sparse
        self.dimension: int | None = None  # of all multipliers, where it is known to be finite
        self.basis: list[Solution] = []
        self.witnesses: list[Witness] = []
        self._tried: list[Solution] = []

    def climb(self) -> Iterator[None]:
        """Yields whenever there are new witnesses."""
        if self.options.form == "natural":
            metric = self.multiplier.solution(given_metric(self.sode.space, self.options))
            yield from self._add([metric])
            return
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
            while len(self.basis) != self.dimension and (for_alternatives or not self._satisfied()):
                if (found := next(stage, None)) is None:
                    break
                yield from self._add(found)

    def best(self) -> tuple[Witness, ...]:
        first, *others = sorted(
            self.witnesses, key=lambda w: rank_key(self.sode.space, w.lagrangian, self.dynamics.mass)
        )
        return (first, *(w for w in others if self._is_readable(w.lagrangian)))[:MOST_SHOWN]

    def family(self) -> Family | None:
        """The general member of what was found, or of its simplest part that has regular members."""
        most = len(self.basis) if self._exhaustive else MOST_CONSTANTS
        sizes = range(min(most, len(self.basis)), len(self.basis) + 1)
        size = next((k for k in sizes if next(regular_members(self.pde, self.basis[:k]), None)), 0)
        parts = [part for solution in self.basis[:size] if (part := self._recovered(solution)) is not None]
        if len(parts := list(filter(self._is_readable, parts))) < 2:
            return None
        field = self.sode.field
        constants = free_constants(field, len(parts))
        general = Witness(field.dot((field(c), p * natural_scale(self.dynamics, p)) for c, p in zip(constants, parts)))
        return Family(general, constants) if general.holds_for(self.dynamics) else None

    def _is_readable(self, alternative: Element) -> bool:
        """Alternatives that are far longer than the shortest Lagrangian are left out, unless all are wanted."""
        if discontinuities(self.sode.space, alternative):
            return False  # sign(x)*L is no news
        shortest = min(w.lagrangian.size for w in self.witnesses)
        return self._exhaustive or alternative.size <= 30 + 3 * shortest

    def _satisfied(self) -> bool:
        return any(self._suffices(witness.lagrangian) for witness in self.witnesses)

    def _suffices(self, lagrangian: Element) -> bool:
        """An unevaluated integral over a velocity is a last resort."""
        space = self.sode.space
        if any(g.is_integral and g.symbols & set(space.velocities) for g in lagrangian.generators):
            return False
        return not self.options.positive or is_locally_positive(restricted_hessian(space, lagrangian))

    def _solved(self, rungs: Iterator[Ansatz]) -> Iterator[list[Solution]]:
        for rung in rungs:
            with suppress(Undecided):
                yield ansatz.solve(self.pde, rung)

    def _add(self, found: Sequence[Solution]) -> Iterator[None]:
        """Extend the basis, and recover the regular members that are new."""
        known = len(self.basis)
        self.basis = ansatz.independent(self.pde, [*self.basis, *found]) if found else self.basis
        if len(self.basis) == known:
            return
        # If nothing found earlier could be integrated, do not let it into the new members.
        stale = self._tried and not self._satisfied()
        order = [*self.basis[known:], *self.basis[:known]] if stale else self.basis
        for member in islice(regular_members(self.pde, order), 2 * MOST_SHOWN):
            if len(self.witnesses) >= 2 * MOST_SHOWN:
                break
            if len(ansatz.independent(self.pde, [*self._tried, member])) > len(self._tried):
                self._tried.append(member)
                if witness := self.witness(member):
                    self.witnesses.append(witness)
                    yield

    def witness(self, member: Solution) -> Witness | None:
        if (lagrangian := self._recovered(member)) is None:
            return None
        witness = Witness(normalised(self.dynamics, lagrangian))
        return witness if witness.holds_for(self.dynamics) else None

    def _recovered(self, solution: Solution) -> Element | None:
        """Integrals over the velocities can be very hard: they get bounded work, and less once there is an answer."""
        g, space, lagrangian = self.multiplier.at(solution), self.sode.space, None
        moving = [x for entry in solution.values() for x in entry.generators if x.symbols & set(space.velocities)]
        with suppress(Undecided):
            if all(x.kind == "symbol" for x in moving) and not (
                moving and any(e.denominator for e in solution.values())
            ):
                lagrangian = lagrangian_of(self.sode, g)
            else:
                with self.sode.field.limited(RECOVERY_TERMS):
                    steps = RECOVERY_STEPS // (20 if self._satisfied() else 1)
                    lagrangian = within_steps(steps, lambda: lagrangian_of(self.sode, g))
        timed = self.options.autonomous and lagrangian is not None and lagrangian.depends_on(space.time)
        return None if timed else lagrangian

    def _uncoupled(self) -> Iterator[list[Solution]]:
        """The best multiplier of each uncoupled block, solved apart."""
        if len(blocks := uncoupled_blocks(self.sode)) < 2:
            return
        found = []
        for block in blocks:
            part = self.sode.part(block)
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


def free_constants(field: Field, number: int) -> tuple[Symbol, ...]:
    """C1, C2, ..., passing over the names that are taken."""
    taken = {str(g.expr) for g in field.ring.generators}
    return tuple(islice((Symbol(f"C{k}") for k in count(1) if f"C{k}" not in taken), number))
