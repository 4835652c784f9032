"""Lagrangians under constraints that are not mechanical. They are exact, but seldom physical."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from helmholtz.algebra.matrices import identity
from helmholtz.invariants.darboux import distinct
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import regular_members
from helmholtz.inverse.extension import associated_systems
from helmholtz.inverse.methods import MEDIUM, polynomials
from helmholtz.inverse.shortlists.members import Member
from helmholtz.inverse.solve import best_witness
from helmholtz.mechanics.system import System
from helmholtz.pde import trials
from helmholtz.pde.frobenius import eliminate
from helmholtz.pde.search import Rung
from helmholtz.pde.system import UNIT, LinearPDE

if TYPE_CHECKING:
    from helmholtz.inverse.formulations.dalembert import Dalembert

TOP_DEGREE = 4  # of the Hessian of Lc, unless another is asked for


def polynomial_values(posed: Dalembert) -> Iterator[Rung]:
    """Lagrangians whose value on the constraints is a polynomial, or that times one of the user's factors.

    (13) holds the slopes p undifferentiated, so as many as possible are solved for; the others are polynomials too.
    """
    if posed.class_.quadratic or posed.class_.shapes_hessian or posed.system.extension:
        return
    direct, field, options, u = posed.direct, posed.field, posed.question.options, posed.space.free_velocities
    slopes = [] if options.zero_multipliers else [(p, ()) for p in direct.momenta]
    solved, rest = eliminate(direct.pde.equations.values(), slopes)
    unknowns = [f for f in direct.pde.unknowns if (f, ()) not in solved]
    pde = replace(LinearPDE.of(field, posed.space.variables, rest), unknowns=tuple(unknowns))

    def member(rung: Rung) -> list[Member]:
        basis = [{**s, **{p: value(s) for (p, _), value in solved.items()}} for s in rung.solve()]
        found = next(regular_members(direct.pde, basis), None)
        return [Member(direct.lagrangian(found), found.get(UNIT, field.zero))] if found else []

    factors, speeds = posed.question.factors, [field.generator(v) for v in u]
    generators = trials.generators_in([*map(field, u), *posed.system.accelerations, *posed.space.rates], pde.variables)
    fronts = distinct([field.one, *factors, field.product(factors)])
    seeds = [seed for front in fronts for seed in trials.unit_seeds(pde, front) if UNIT not in seed]
    degrees = range(2, 3 + (TOP_DEGREE if options.degree is None else options.degree))
    for allowed, degree, poles in [(speeds, 2, []), *product([generators], degrees, ([], speeds))]:
        rung = polynomials(pde, seeds, allowed, degree, MEDIUM, poles)
        yield rung._replace(solve=partial(member, rung))


def without_reactions(posed: Dalembert) -> Iterator[Rung]:
    """With `zero_multipliers`, a Lagrangian of an unconstrained system that contains the motion is the natural one."""
    return _associated(posed) if posed.question.options.zero_multipliers else iter(())


def with_reactions_allowed(posed: Dalembert) -> Iterator[Rung]:
    """Otherwise it comes last."""
    return iter(()) if posed.question.options.zero_multipliers else _associated(posed)


def _associated(posed: Dalembert) -> Iterator[Rung]:
    def solve(system: System) -> Sequence[Member]:
        free = replace(system, typed_mass=identity(posed.field, len(system.accelerations)))
        witness: Witness | None = best_witness(posed.question.about(free), posed.search, screened=True)
        return [Member(witness.whole().lagrangian, posed.field.zero)] if witness else []

    if not posed.class_.quadratic and posed.system.forces is None:
        yield from (Rung(1, partial(solve, system)) for system in associated_systems(posed.system))
