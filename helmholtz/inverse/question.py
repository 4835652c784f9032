"""Which motion, and which Lagrangians: all that an inverse problem asks, and the one test of an answer to it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sympy import Symbol

from helmholtz.algebra.budget import log
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import require_zero
from helmholtz.algebra.matrices import each
from helmholtz.errors import InputError
from helmholtz.geometry.tensors import Form, d, one_form
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.reasons import Lagrangians, Restriction
from helmholtz.inverse.treatment import treatment
from helmholtz.mechanics.construction import plain_system
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import is_regular_lagrangian
from helmholtz.mechanics.problem import Options, Problem
from helmholtz.mechanics.system import System
from helmholtz.pde.quadrature.related import settled
from helmholtz.pde.verdict import Decision


@dataclass(frozen=True, eq=False)
class Question:
    system: System
    class_: LagrangianClass
    options: Options  # for whether there is a D or a reaction force, and for how to search
    given: Witness | None = None  # the Lagrangian that the equations were derived from
    two_form: Form | None = None  # that is to be the Cartan two-form
    as_typed: bool = True  # whether a large system is first tried without solving for its accelerations

    @classmethod
    def of(cls, problem: Problem) -> "Question":
        system, options = plain_system(problem), problem.options
        space, field = system.space, system.field
        is_given = problem.lagrangian is not None and problem.dissipation is None
        given = treatment(system).witness(problem.lagrangian) if is_given else None
        self = cls(system, LagrangianClass.of(space, options), options, given)
        if not problem.two_form or not (self.is_free and self._leaves_the_choice):
            return self
        terms = ((pair, field(value)) for pair, value in problem.two_form.items())
        return replace(self, two_form=Form.of(field, space.variables, terms))

    @property
    def space(self) -> EvolutionSpace:
        return self.system.space

    @property
    def is_free(self) -> bool:
        """No force acts but those of the Lagrangian."""
        return self.system.is_free and not self.options.dissipative

    @property
    def is_scaled(self) -> bool:
        """Whether a multiple of an answer is no answer."""
        return self.system.forces is not None or self.class_.metric is not None

    @property
    def stays_as_typed(self) -> bool:
        """A degree or factors ask for a search that needs the accelerations, however long they are."""
        plain = self.class_.metric is None and not (self.factors or self.two_form) and self.options.degree is None
        return self.as_typed and plain and self.system.stays_as_typed

    @cached_property
    def factors(self) -> list[Element]:
        """The user's building blocks."""
        variables = self.class_.space.variables
        return [f for f in map(self.space.field, self.options.factors) if not f.symbols.isdisjoint(variables)]

    def wanted(self, freedom: Mapping[str, int] | None) -> int:
        """How many Lagrangians: as many as were asked for, or all that there are."""
        return min(self.options.at_least, (freedom or {}).get("constants", self.options.at_least))

    def accepts(self, witness: Witness, *, guessed: bool = False) -> bool:
        """The gate that every Lagrangian passes before it is shown: the equations, regularity and the class.

        Unless it was `guessed`, theory says that it gives the equations, and CheckFailed is raised if it does not.
        """
        if any(witness is known for known in self._accepted):
            return True
        system, lagrangian = self.system, witness.lagrangian
        residuals = [x.total() for x in treatment(system).residuals(witness)]
        residuals += witness.residuals_off_constraints(system)
        if not guessed:
            require_zero(residuals, "a Lagrangian that was constructed does not give the equations")
        elif any(map(settled, residuals)):
            return False
        extension = system.extension
        if not is_regular_lagrangian(self.space, lagrangian):
            log.debug("a Lagrangian is singular")
        elif not self.class_.admits(lagrangian, *(w.lagrangian for w in witness.apart)):
            log.debug("a Lagrangian is outside the class")
        elif self.options.zero_multipliers and any(witness.lagrange_multipliers(system).values()):
            log.debug("a Lagrangian has reaction forces")
        elif extension and d(one_form(self.space.velocities, extension.euler_lagrange(lagrangian, system.forces))):
            log.debug("a Lagrangian leaves forces off the constraints that no D gives")
        else:
            self._accepted.append(witness)
            return True
        return False

    @cached_property
    def _accepted(self) -> list[Witness]:
        return []

    def witnessed(self, decision: Decision, witness: Witness) -> Decision:
        """A yes that also rests on this Lagrangian."""
        return replace(decision, tests=(*decision.tests, partial(self.accepts, witness, guessed=True)))

    def at(self, values: Mapping[Symbol, Element]) -> "Question":
        """With values for some constants."""
        metric = None if self.class_.metric is None else each(lambda x: x.subs(values), self.class_.metric)
        return Question(self.system.at(values), replace(self.class_, metric=metric), self.options)

    def about(self, system: System) -> "Question":
        """The free problem in the same class, for a system in some or all of the coordinates."""
        options = replace(self.options, dissipative=False, zero_multipliers=False)
        return Question(system, replace(self.class_, space=system.space), options)

    def in_words(self) -> Lagrangians:
        """The Lagrangians that a verdict is about."""
        provisos = {
            Restriction.ZERO_MULTIPLIERS: self.options.zero_multipliers and self.space.psi,
            Restriction.KNOWN_FORCES: self.system.forces is not None,
            Restriction.ANY_FRICTION: self.options.dissipative and not self.system.extension,
            Restriction.EXTENSION: self.system.extension,
            Restriction.PATHS: self.options.paths,
        }
        class_, is_first_order = self.class_, self.space.is_first_order
        more = [restriction for restriction, applies in provisos.items() if applies and not is_first_order]
        variables = class_.multiplier.variables if Restriction.VARIABLES in class_.restrictions else ()
        return Lagrangians((*class_.restrictions, *more), class_.homogeneous, variables, is_first_order)

    def check_two_form(self) -> None:
        """Raises InputError unless a two-form can answer this question."""
        if self.space.psi or self.system.forces is not None:
            raise InputError("`two_form` is for systems without constraints or known forces")
        if self.options.dissipative or not self._leaves_the_choice:
            raise InputError("`two_form` fixes the Lagrangian, so leave out the options that choose one")

    @property
    def _leaves_the_choice(self) -> bool:
        return self.class_.is_everything and not (self.options.positive or self.options.sparse)
