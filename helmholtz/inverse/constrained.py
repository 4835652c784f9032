"""The constrained inverse problem: Lagrangians whose Lagrange-d'Alembert equations are the given ones.

The direct route solves (13) for L. If every coordinate has an equation, the paper's route (section 5.3) asks for more:
that this extension be dissipative with the same L, and then (62).
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations_with_replacement, islice

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import identity
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.answer import Answer, Decision, Family, Witness
from helmholtz.inverse.choose import natural_scale, normalised
from helmholtz.inverse.conditions import Multiplier
from helmholtz.inverse.constrained_choice import Choice, Member, really_different, regularised
from helmholtz.inverse.constrained_conditions import Direct, Mechanical
from helmholtz.inverse.constrained_remarks import remarks
from helmholtz.inverse.constrained_spaces import MechanicalSpaces, direct_spaces
from helmholtz.inverse.dissipative_conditions import dissipative_conditions
from helmholtz.inverse.extension import associated_systems, check_tangency, with_dissipation
from helmholtz.inverse.free import free_constants, solve_free
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import is_regular_lagrangian
from helmholtz.mechanics.nonholonomy import is_affine
from helmholtz.mechanics.problem import Options
from helmholtz.pde.decide import decide

MOST_SHOWN = 3
MOST_CONSTANTS = 7  # in the family, beside the first Lagrangian, unless a degree was asked for
LONGER_BY = 20  # terms by which an alternative may exceed the first Lagrangian
PATIENCE = 4  # spaces that are searched for positive masses once some Lagrangian is known


def solve_constrained(dynamics: Dynamics, options: Options) -> Iterator[Answer]:
    """Ever better answers."""
    _check(dynamics, options)
    decision = _by_degree(dynamics, options)
    yield Answer(decision, remarks=remarks(dynamics, ()))
    if decision.exists is False:
        return
    found = False
    for witnesses, family in _Search(dynamics, options):
        found = True
        yield Answer(_found(dynamics, options), witnesses, family, remarks(dynamics, witnesses))
    if not found:
        yield Answer(_by_jets(dynamics, options), remarks=remarks(dynamics, ()))


def decide_constrained(dynamics: Dynamics, options: Options) -> Decision:
    _check(dynamics, options)
    if (decision := _by_degree(dynamics, options)).exists is False:
        return decision
    return _found(dynamics, options) if any(_Search(dynamics, options)) else _by_jets(dynamics, options)


def _check(dynamics: Dynamics, options: Options) -> None:
    if options.zero_multipliers and options.dissipative:
        raise InputError(
            "`zero_multipliers` does not go with `dissipative`: some D can stand in for any reaction force"
        )
    check_tangency(dynamics)


class _Search:
    """Ever better verified witnesses, with their family: mechanical ones, and others only if there are none."""

    def __init__(self, dynamics: Dynamics, options: Options) -> None:
        self.dynamics, self.options, self.space = dynamics, options, dynamics.sode.space
        self.scaled = dynamics.forces is not None or options.form == "natural"
        self._constants: tuple[Symbol, ...] = ()  # a name that is once in the field counts as taken

    def __iter__(self) -> Iterator[tuple[tuple[Witness, ...], Family | None]]:
        posed, found = Mechanical(self.dynamics, self.options), False
        damped = self.options.dissipative and not self.dynamics.extension
        for rayleigh in (True, False)[not damped :]:
            patience = PATIENCE
            for members in filter(None, MechanicalSpaces(posed, rayleigh)):
                shown, physical = self._shown(members)
                if shown[0] and (physical or not found):
                    found = True
                    yield shown
                if (shown[0] and physical) or not (patience := patience - found):
                    break
            if found:
                return
        if self.options.form == "any" and self.options.shape == "full" and self.options.variables is None:
            candidates = (self._shown(members)[0] for members in self._general())
            yield from islice(filter(lambda shown: shown[0], candidates), 1)

    def _general(self) -> Iterator[Sequence[Member]]:
        """Polynomials on the constraints, and Lagrangians of unconstrained systems that contain the motion."""
        direct = () if self.dynamics.extension else direct_spaces(Direct(self.dynamics, self.options))
        return chain(self._associated(), direct) if self.options.zero_multipliers else chain(direct, self._associated())

    def _associated(self) -> Iterator[Sequence[Member]]:
        options = replace(self.options, variables=None, dissipative=False)
        for sode in associated_systems(self.dynamics) if self.dynamics.forces is None else ():
            free = Dynamics(sode, identity(sode.field, len(sode.accelerations)), None)
            with suppress(Undecided):
                for answer in islice(filter(lambda answer: answer.witnesses, solve_free(free, options)), 1):
                    yield [Member(answer.witnesses[0].lagrangian, sode.field.zero)]

    def _shown(self, basis: Sequence[Member]) -> tuple[tuple[tuple[Witness, ...], Family | None], bool]:
        choice = Choice(self.space, basis, self.scaled)
        if (plainest := choice.plainest()) is None:
            return ((), None), False
        best, physical = plainest
        best = best.times(1 / best.scale if self.scaled else natural_scale(self.dynamics, best.lagrangian))
        if (first := self._verified(best.lagrangian)) is None:
            return ((), None), False
        short = (m for m in choice.members if m.lagrangian.size <= best.lagrangian.size + LONGER_BY)
        members = [m.plus(-m.scale, best).lagrangian for m in short]
        members = [normalised(self.dynamics, lagrangian) for lagrangian in members if lagrangian]
        others = self._different([best.lagrangian, *members])[1:]
        witnesses = [first]
        for other in others[: MOST_SHOWN - 1]:
            sums = (self._verified(best.lagrangian + other * weight) for weight in (1, 2))
            witnesses += islice(filter(None, sums), 1)
        return (tuple(witnesses), self._family(first.lagrangian, others, members)), physical

    def _different(self, lagrangians: list[Element]) -> list[Element]:
        unforced = replace(self.dynamics, forces=None)
        return [w.lagrangian for w in really_different(unforced, list(map(Witness, lagrangians)))]

    def _family(self, first: Element, others: list[Element], members: list[Element]) -> Family | None:
        field = self.space.field
        others = others[:MOST_CONSTANTS] if self.options.degree is None else others
        if not others:
            return None
        # The members themselves make the shortest family, unless it takes trivial terms to make them regular.
        choices = [others] if self.scaled else [self._different(members)[: len(others) + 1], [first, *others]]
        for parts in choices:
            self._constants += free_constants(field, max(0, len(parts) - len(self._constants)))
            constants = self._constants[: len(parts)]
            general = field.dot(zip(map(field, constants), parts)) + (first if self.scaled else 0)
            if is_regular_lagrangian(self.space, general) and (witness := self._verified(general)):
                return Family(witness, constants)
        return None

    def _verified(self, lagrangian: Element) -> Witness | None:
        options = self.options
        if options.form == "any" or (options.form == "mechanical" and is_affine(self.space)):
            lagrangian = regularised(self.space, lagrangian) if options.shape == "full" else lagrangian
        with suppress(Undecided):
            witness = with_dissipation(self.dynamics, lagrangian) if options.dissipative else Witness(lagrangian)
            reacts = options.zero_multipliers and any(witness.lagrange_multipliers(self.dynamics).values())
            return witness if not reacts and witness.holds_for(self.dynamics) else None
        return None


def _class(dynamics: Dynamics, options: Options) -> str:
    kinds = {
        "any": "regular Lagrangians",
        "mechanical": "regular Lagrangians quadratic in the velocities",
        "natural": "Lagrangians with the given metric and any magnetic and potential terms",
    }
    limited = options.form == "mechanical" and (options.variables is not None or options.shape != "full")
    provisos = {
        "free of the time": options.autonomous,
        "with a Hessian as the options ask": limited,
        "with zero multipliers": options.zero_multipliers,
        "with the known forces": dynamics.forces is not None,
        "with any dissipation function": options.dissipative and not dynamics.extension,
        "that put the given extension in dissipative form": dynamics.extension,
    }
    return ", ".join([kinds[options.form], *(text for text, applies in provisos.items() if applies)])


def _found(dynamics: Dynamics, options: Options) -> Decision:
    return Decision(True, "a Lagrangian was found and verified", _class(dynamics, options))


def _by_degree(dynamics: Dynamics, options: Options) -> Decision:
    """Proposition 5.3, for any metric and any number of affine constraints."""
    sode = dynamics.sode
    if options.form != "any" and not options.dissipative and dynamics.forces is None and is_affine(sode.space):
        for x, force in zip(sode.space.free, sode.accelerations):
            for a, b, c in combinations_with_replacement(sode.space.free_velocities, 3):
                if is_nonzero(force.diff(a).diff(b).diff(c)):
                    reason = (
                        "under affine constraints such a Lagrangian gives accelerations of degree at most two "
                        f"in the velocities (Proposition 5.3), and {x}'' is not of that kind"
                    )
                    return Decision(False, reason, _class(dynamics, options))
    return Decision(None, "no Lagrangian has been found yet", _class(dynamics, options))


def _by_jets(dynamics: Dynamics, options: Options) -> Decision:
    class_, necessary_only = _class(dynamics, options), False
    if options.form != "any":
        pde = Mechanical(dynamics, options).pde
    elif extension := dynamics.extension:
        if dynamics.forces is not None:
            return Decision(None, "no Lagrangian was found within the ansatz", class_)
        pde = dissipative_conditions(extension, Multiplier(extension.space, extension.space.variables))
        necessary_only = True
    else:
        pde = Direct(dynamics, options).pde
    outcome = decide(pde, options.seed)
    if outcome.exists and necessary_only:
        return Decision(None, "the extension is dissipative, but no Lagrangian was found that also meets (62)", class_)
    return Decision(outcome.exists, outcome.reason, class_, None, outcome.certificate)
