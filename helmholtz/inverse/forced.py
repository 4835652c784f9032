"""Lagrangians that leave known external forces over (Corollary 4.3), and that of a given two-form (Theorem 4.1)."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, islice

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import array, is_regular
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Answer, Decision, Witness
from helmholtz.inverse.choose import rank_key, regular_members
from helmholtz.inverse.conditions import Multiplier
from helmholtz.inverse.constrained import decide_constrained, solve_constrained
from helmholtz.inverse.constrained_conditions import SCALE
from helmholtz.inverse.dissipative_conditions import conditions_with_forces
from helmholtz.inverse.dissipative_parts import energy_remark
from helmholtz.inverse.ladder import MEDIUM, Ladder
from helmholtz.inverse.recover import affine_lagrangian, kinetic, lagrangian_of
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.forms import contract
from helmholtz.mechanics.lagrangian import euler_lagrange
from helmholtz.mechanics.problem import Options, Pairs
from helmholtz.pde import ansatz, trials
from helmholtz.pde.decide import decide
from helmholtz.pde.system import Linear, LinearPDE

MOST_SHOWN = 3


def forced_conditions(dynamics: Dynamics, multiplier: Multiplier) -> LinearPDE:
    """Proposition 3.6 with lambda_A a constant c, which must not vanish, times the known forces."""
    scale = Linear.of(dynamics.sode.field, SCALE)
    pde = conditions_with_forces(dynamics.sode, multiplier, np.asarray(dynamics.forces) * scale, (SCALE,))
    return replace(pde, invertible=(*pde.invertible, array([[scale]])))


def solve_forced(dynamics: Dynamics, options: Options) -> Iterator[Answer]:
    """Ever better answers."""
    if options.form == "natural" or options.dissipative:
        yield from solve_constrained(dynamics, options)
        return
    search = _Search(dynamics, options)
    if not (witnesses := search.first(thorough=False)):
        yield Answer(decision := search.by_jets())
        if decision.exists is False or not (witnesses := search.first(thorough=True)):
            return
    remark = energy_remark(dynamics.sode.space, witnesses[0], dynamics.forces)
    yield Answer(search.found, witnesses, remarks=(remark,))


def decide_forced(dynamics: Dynamics, options: Options) -> Decision:
    if options.form == "natural" or options.dissipative:
        return decide_constrained(dynamics, options)
    search = _Search(dynamics, options)
    return search.found if search.first(thorough=False) else search.by_jets()


class _Search:
    def __init__(self, dynamics: Dynamics, options: Options) -> None:
        self.dynamics, self.options, self.sode = dynamics, options, dynamics.sode
        self.multiplier = Multiplier.allowed_by(self.sode.space, options)
        self.pde = forced_conditions(dynamics, self.multiplier)
        limited = self.multiplier.variables != self.sode.space.variables or self.multiplier.diagonal
        class_ = f"regular Lagrangians{' whose Hessian is as the options ask' * limited}, with the known forces"
        self.found = Decision(True, "a Lagrangian was found and verified", class_)

    def by_jets(self) -> Decision:
        outcome = decide(self.pde, self.options.seed)
        return Decision(outcome.exists, outcome.reason, self.found.class_, None, outcome.certificate)

    def first(self, thorough: bool) -> tuple[Witness, ...]:
        """The witnesses of the first rung that has any."""
        field, space = self.sode.field, self.sode.space
        factors = [f for f in map(field, self.options.factors) if f.symbols & set(space.variables)]
        pde = self.multiplier.pde({})  # the ladder knows only g
        ladder = Ladder(self.sode, self.multiplier, pde, factors, self.options.degree)
        quick = chain(ladder.written(self.dynamics.mass), ladder.polynomial())
        for rung in chain(self._by_forces(), ladder.quadratic(), ladder.general()) if thorough else quick:
            with suppress(Undecided):
                basis = ansatz.solve(self.pde, [*rung, trials.single({SCALE: field.one})])
                found = []
                for member in islice(regular_members(self.pde, basis), MOST_SHOWN):
                    leading = kinetic(space, self.multiplier.at(member) / member[SCALE])
                    lacking = -euler_lagrange(self.sode, leading, self.dynamics.forces)
                    found.append(Witness(leading + affine_lagrangian(space, lacking)))
                timeless = (w for w in found if not (self.options.autonomous and w.lagrangian.depends_on(space.time)))
                if found := [w for w in timeless if w.holds_for(self.dynamics)]:
                    return tuple(sorted(found, key=lambda w: rank_key(space, w.lagrangian)))
        return ()

    def _by_forces(self) -> Iterator[trials.Ansatz]:
        """Polynomials in what the conditions are written with, the forces' own functions included."""
        base = [x for x in self.multiplier.variables if x not in self.sode.space.velocities]
        generators = trials.generators_in([*self.pde.coefficients(), *np.asarray(self.dynamics.forces)], base)
        seeds = trials.unit_seeds(self.multiplier.pde({}))
        for degree in range(1, 5):
            if len(seeds) * trials.count_monomials(generators, degree) <= MEDIUM:
                yield trials.polynomials(self.pde, seeds, generators, degree)


def lagrangian_of_two_form(dynamics: Dynamics, two_form: Pairs) -> Answer:
    """The L whose Cartan two-form this is. A form that fails a hypothesis of Theorem 4.1 is bad input."""
    sode, space, field = dynamics.sode, dynamics.sode.space, dynamics.sode.field
    if space.psi or dynamics.forces is not None:
        raise InputError("`two_form` is for systems without constraints or known forces")
    omega = {pair: field(value) for pair, value in two_form.items()}

    def at(a: Symbol, b: Symbol) -> Element:
        return omega.get((a, b), field.zero) - omega.get((b, a), field.zero)

    cycles = {
        f"{a}, {b}, {c}": at(a, b).diff(c) + at(b, c).diff(a) + at(c, a).diff(b)
        for a, b, c in combinations(space.variables, 3)
    }
    _require("closed", cycles)
    _require("zero on pairs of velocities", {f"{a}, {b}": at(a, b) for a, b in combinations(space.velocities, 2)})
    _require("annihilated by the motion", {str(x): value for x, value in contract(sode.flow, omega).items()})
    g = np.array([[at(u, x) for x in space.coordinates] for u in space.velocities], dtype=object)
    if not is_regular(g):
        raise InputError("`two_form` does not have maximal rank: its part along (x', x) is a singular matrix")
    witness = Witness(lagrangian_of(sode, g))
    if not witness.holds_for(dynamics):
        raise Undecided("the Lagrangian of the two-form could not be verified")
    reason = "the two-form meets the hypotheses of Theorem 4.1, and its Lagrangian was verified"
    return Answer(Decision(True, reason, "regular Lagrangians"), (witness,))


def _require(hypothesis: str, components: Mapping[str, Element]) -> None:
    for where, value in components.items():
        if is_nonzero(value):
            raise InputError(
                f"`two_form` is not {hypothesis}: along {where} there is left {tidy(value)}".replace("_dot", "'")
            )
