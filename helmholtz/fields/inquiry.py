"""The one route to a verdict on field equations: constant multipliers, the conditions, closed forms, potentials."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from sympy import Eq, Symbol, Tuple

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, identity
from helmholtz.errors import InputError
from helmholtz.fields import dissipation, multipliers, potentials
from helmholtz.fields.conditions import Conditions, low_leaders, lower_jets
from helmholtz.fields.potentials import Substitution
from helmholtz.fields.reasons import Because, Ground, Multipliers, Obstructed, Singular
from helmholtz.fields.recover import lagrangian_of
from helmholtz.fields.system import FieldSystem
from helmholtz.fields.variation import is_variational
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.search import Method, Search
from helmholtz.pde.system import LinearPDE, evaluate
from helmholtz.pde.verdict import EXACT, QUICK, Decision

COMPLETING_WORK = 2_000_000  # for one set of conditions: some seconds
COUNTING_WORK = 300_000  # where a Lagrangian is known, and only its freedom is wanted
RECOVERING_WORK = 10_000_000  # for the Lagrangian of one multiplier
# First derivatives of a multiplier, up to which potentials are treated in full and the freedom is counted. Three fields
# in three variables with u = w_xx have 570, and take a second; four in four have 2300, and take ten.
MOST_SLOPES = 1100
MOST_TERMS = 10_000  # of a coefficient in the conditions: one product of longer ones would pass the work


@dataclass(frozen=True)
class Answer:
    """`system` is in the potentials of the `substitution`."""

    decision: Decision
    class_: Multipliers
    system: FieldSystem
    substitution: Substitution = field(default_factory=dict)
    multiplier: Array | None = None  # of the equations without their poles in the highest derivatives
    lagrangian: Element | None = None
    dissipation: Element | None = None
    grounds: tuple[Conditions, ...] = ()  # on which a no or a count rests


class Form:
    """The equations in one choice of fields."""

    def __init__(self, problem: Problem, substitution: Substitution) -> None:
        self.substitution = substitution
        self.system = FieldSystem.of(potentials.in_potentials(problem, substitution))
        self.search = Search(self.system.field)

    @property
    def is_by_space(self) -> bool:
        """With u = w_t, a rate of the potential would be no rate of the field, and D no friction."""
        held = self.system.jets.among(self.substitution.values()).values()
        return not any(self.system.time in jet.by for jet in held)

    def multipliers(self, conditions: Conditions, pde: LinearPDE, methods: Iterable[Method]) -> Iterator[Array]:
        def take(solutions: list[Any], _: Method) -> list[Array]:
            found = multipliers.invertible(self.system, [evaluate(conditions.matrix, s) for s in solutions])
            return [] if found is None else [found]

        return self.system.field.exploring(self.search.run(methods, self.system, pde, take=take))

    def general_multipliers(self, conditions: Conditions) -> Iterator[Array]:
        pde = conditions.pde if conditions.exists else None
        if pde is None:
            with self.search.attempt("the conditions", COMPLETING_WORK):
                pde = conditions.as_posed()
        return iter(()) if pde is None else self.multipliers(conditions, pde, multipliers.FUNCTIONS)

    def constant_multipliers(self, **chosen: Any) -> Iterator[Array]:
        """The equations as they are written come first."""
        system = self.system
        is_free = not (chosen or system.problem.options.autonomous)
        if is_free and is_variational(system.variation, system.cleared):
            yield multipliers.oriented(system, identity(system.field, len(system.equations)))
        elif len(system.equations) > 1 or not is_free:
            with attempt("the conditions on constant multipliers"):
                conditions = Conditions(system, (), **chosen)
                yield from self.multipliers(conditions, conditions.as_posed(), multipliers.CONSTANTS)

    def decision(self, conditions: Conditions) -> Decision:
        """By completion. Where that swells, jets at random points may still refute the conditions that were reached."""
        with self.search.attempt("completion", COMPLETING_WORK):
            return self.by_completion(conditions)
        from helmholtz.pde.decide import decide

        with attempt("jets", logging.INFO):
            if (decision := decide(conditions.pde, self.system.problem.options.seed, effort=QUICK)).exists is False:
                return replace(decision, reason=self._singular(conditions))
        return Decision(None, Because(Ground.TOO_LONG))

    def by_completion(self, conditions: Conditions) -> Decision:
        tests = (conditions.has_sound_pivots,)
        with self.system.field.limited(MOST_TERMS), self.system.field.tentatively():
            if not conditions.completed():
                return Decision(False, self._singular(conditions), certificate=EXACT, tests=tests)
        if not conditions.is_telling:
            return Decision(None, Because(Ground.MAY_BE_SINGULAR))
        return Decision(True, Because(Ground.SOLVABLE), conditions.freedom, EXACT, tests)

    def _singular(self, conditions: Conditions) -> Singular:
        return Singular(conditions.order, _equations(self.substitution) or self.system.jets.dependent)


class Inquiry:
    def __init__(self, problem: Problem, wants_lagrangian: bool = True) -> None:
        self.problem, self.own, self._wants_lagrangian = problem, Form(problem, {}), wants_lagrangian
        self.system = self.own.system
        self.system.check_square()
        if not self.system.order(*self.system.equations):
            raise InputError("no derivative is left in these equations")
        self._forms = {(): self.own}
        self._refuted: list[tuple[Form, Decision, Conditions]] = []
        self._open = Decision(None, Because(Ground.NOT_POLYNOMIAL))  # why the fields themselves are not settled

    @property
    def abandoned(self) -> tuple[Abandoned, ...]:
        return tuple(dict.fromkeys(step for form in self._forms.values() for step in form.search.abandoned))

    def answers(self) -> Iterator[Answer]:
        """Ever better ones. Potentials are tried only where the fields themselves give no Lagrangian."""
        if self.problem.options.dissipative:
            yield self._with_friction()
        elif not (
            (yield from self._by_constants([self.own]))
            or (yield from self._by_functions([self.own]))
            or (yield from self._by_constants(self._in_potentials()))
            or (yield from self._by_functions(self._small_and_alike()))
        ):
            is_refuted = self._refuted and self._refuted[0][0] is self.own
            yield self._no(self._refuted) if is_refuted else Answer(self._open, class_of(self.system), self.system)

    def _in_potentials(self) -> Iterator[Form]:
        return map(self._form, chain(potentials.alike(self.problem), potentials.mixed(self.problem)))

    def _small_and_alike(self) -> Iterator[Form]:
        return (form for form in map(self._form, potentials.alike(self.problem)) if is_small(form.system))

    def _by_constants(self, forms: Iterable[Form]) -> Generator[Answer, None, bool]:
        """Returns whether the question is settled."""
        for form in forms:
            if answer := self._first(form, form.constant_multipliers()):
                yield answer
                yield from self._counted(form, answer) if is_small(form.system) else ()
                return True
        return False

    def _counted(self, form: Form, answer: Answer) -> list[Answer]:
        conditions = Conditions(form.system, lower_jets(form.system))
        with attempt("the freedom"), form.system.field.working(COUNTING_WORK):
            if (decision := form.by_completion(conditions)).freedom:
                return [_with_freedom(answer, decision, conditions)]
        return []

    def _by_functions(self, forms: Iterable[Form]) -> Generator[Answer, None, bool]:
        for form in forms:
            decision = form.decision(conditions := Conditions(form.system, lower_jets(form.system)))
            if decision.exists is False:
                self._refuted += [(form, decision, conditions)] if conditions.is_wide_enough else []
                continue
            if decision.exists:
                yield Answer(decision, class_of(self.system), form.system, form.substitution, grounds=(conditions,))
                if not self._wants_lagrangian:
                    return True
            elif form is self.own:
                self._open = decision
            if answer := self._first(form, form.general_multipliers(conditions)):
                yield _with_freedom(answer, decision, conditions)
            if answer or decision.exists:
                return True
        return False

    def _first(self, form: Form, found: Iterable[Array]) -> Answer | None:
        """With the first of these multipliers that has a Lagrangian in closed form; or else without one."""
        system, bare = form.system, None
        for matrix in found:
            with form.search.attempt("recovery", RECOVERING_WORK):
                expressions = matrix @ system.cleared
                if not system.relation(expressions).is_equivalence:
                    continue
                test = partial(is_variational, system.variation, expressions)
                answer = self._found(form, matrix, test)
                if not self._wants_lagrangian:
                    return answer
                bare = bare or answer
                with system.field.tentatively():
                    return replace(answer, lagrangian=lagrangian_of(system.variation, expressions))
        return bare

    def _with_friction(self) -> Answer:
        """No D if none is needed; then a D that is at least quadratic in the rates; then any."""
        own = self.own
        self.system.by_rates()
        if answer := self._first(own, own.constant_multipliers()):
            return replace(answer, dissipation=self.system.field.zero)
        if answer := self._damped(own):
            return answer
        for form in self._in_potentials():
            if answer := self._first(form, form.constant_multipliers()):
                return replace(answer, dissipation=form.system.field.zero)
        for form in (f for f in self._small_and_alike() if f.is_by_space):
            if answer := self._damped(form):
                return answer
        if answer := self._damped(own, may_drive=True):
            return answer
        conditions = Conditions(self.system, lower_jets(self.system), dissipation.is_beyond_friction)
        if (decision := own.decision(conditions)).exists is False and conditions.is_wide_enough:
            return self._no([(own, decision, conditions)])
        return Answer(Decision(None, Because(Ground.NO_FRICTION_FOUND)), class_of(self.system), self.system)

    def _damped(self, form: Form, may_drive: bool = False) -> Answer | None:
        system = form.system
        with attempt("a dissipation function", logging.INFO):
            for matrix in self._frictional_multipliers(form, may_drive):
                with form.search.attempt("friction", RECOVERING_WORK), system.field.tentatively():
                    lagrangian, friction = dissipation.with_friction(system, matrix @ system.cleared, may_drive)
                    if (test := partial(system.follows_from, lagrangian, friction))():
                        return replace(self._found(form, matrix, test), lagrangian=lagrangian, dissipation=friction)
        return None

    def _frictional_multipliers(self, form: Form, may_drive: bool) -> Iterator[Array]:
        system = form.system
        at_rest = partial(dissipation.conservative_at_rest, system, top_only=may_drive)
        chosen: dict[str, Any] = {"heeded": dissipation.is_beyond_friction, "more": at_rest}
        yield from form.constant_multipliers(**chosen | {"heeded": dissipation.is_beyond_plain_friction})
        yield from form.constant_multipliers(**chosen)
        variables = [x for x in lower_jets(system) if not system.jets.order(x) and x != system.time]
        if not may_drive and form.decision(conditions := Conditions(system, variables, **chosen)).exists:
            yield from form.general_multipliers(conditions)

    def _found(self, form: Form, matrix: Array, test: Callable[[], bool]) -> Answer:
        decision = Decision(True, Because(Ground.FOUND), certificate=EXACT, tests=(test,))
        return Answer(decision, class_of(self.system), form.system, form.substitution, matrix)

    def _no(self, refuted: Sequence[tuple[Form, Decision, Conditions]]) -> Answer:
        forms, decisions, grounds = zip(*refuted)
        least_sure = max(decisions, key=lambda d: d.certificate["error_probability"])
        tests = tuple(d.is_proved for d in decisions)
        decision = replace(least_sure, reason=Obstructed(tuple(d.reason for d in decisions)), tests=tests)
        return Answer(
            decision, class_of(self.system, (form.substitution for form in forms[1:])), self.system, grounds=grounds
        )

    def _form(self, substitution: Substitution) -> Form:
        key: Any = tuple(substitution.items())
        if key not in self._forms:
            self._forms[key] = Form(self.problem, substitution)
        return self._forms[key]


def class_of(system: FieldSystem, substitutions: Iterable[Substitution] = ()) -> Multipliers:
    options, jets = system.problem.options, system.jets
    is_default = options.variables is None
    return Multipliers(
        variables=(*jets.independent, *jets.dependent) if options.variables is None else options.variables,
        order=system.order(*system.equations) - 1 if is_default else 0,
        without=low_leaders(system) if is_default else (),
        potentials=tuple(Tuple(*_equations(change)) for change in substitutions),
        is_diagonal=options.shape == "diagonal",
        is_autonomous=options.autonomous,
    )


def is_small(system: FieldSystem) -> bool:
    return len(system.equations) ** 2 * len(lower_jets(system)) <= MOST_SLOPES


def _with_freedom(answer: Answer, decision: Decision, conditions: Conditions) -> Answer:
    tests = (*answer.decision.tests, *decision.tests)
    return replace(
        answer, decision=replace(answer.decision, freedom=decision.freedom, tests=tests), grounds=(conditions,)
    )


def _equations(substitution: Mapping[Symbol, Symbol]) -> tuple[Eq, ...]:
    return tuple(Eq(u, w, evaluate=False) for u, w in substitution.items())
