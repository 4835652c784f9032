"""The problem posed on L itself, by the Lagrange-d'Alembert identity (13): with constraints, or with a D and more.

If every coordinate has an equation, the paper's route (section 5.3) asks for more: that this extension be dissipative
with the same L, and then (62).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations_with_replacement

from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import array
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot
from helmholtz.inverse.answer import Remark, Witness
from helmholtz.inverse.choose import natural_scale
from helmholtz.inverse.extension import check_tangency, with_dissipation
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.formulations.direct import Direct
from helmholtz.inverse.formulations.mechanical import Mechanical
from helmholtz.inverse.methods import Method, constrained, mechanical
from helmholtz.inverse.multiplier import Multiplier, conditions_with_forces, dissipative_conditions
from helmholtz.inverse.obstructions.decide import plain_obstruction
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground, TooHighDegree
from helmholtz.inverse.remarks import remarks
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.inverse.shortlists.plainest import Plainest
from helmholtz.mechanics.nonholonomy import tangent_extension
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, unscaled
from helmholtz.pde.verdict import Decision
from helmholtz.reason import Reason


class Dalembert(Formulation):
    methods = (
        Method("mechanical", mechanical.polynomial_fields, finds_alternatives=True),
        Method("metric, then field", mechanical.metric_then_field, finds_alternatives=True),
        Method("any friction", mechanical.with_any_friction),
        Method("no reactions", constrained.without_reactions),
        Method("polynomial on the constraints", constrained.polynomial_values),
        Method("unconstrained system", constrained.with_reactions_allowed),
    )

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        check_tangency(self.system)
        self.direct, self.mechanical = Direct(question), Mechanical(question)

    @cached_property
    def pde(self) -> LinearPDE:
        if self.class_.quadratic:
            return self.mechanical.pde
        if (extension := self.system.extension) and self.system.forces is None:
            multiplier = self.class_.multiplier
            return multiplier.pde(dissipative_conditions(extension, multiplier.matrix))
        return self.direct.pde

    def other_pde(self) -> LinearPDE | None:
        """Proposition 5.2 for g and lambda_A, along the given extension or else the plainest tangent one.

        The equations labelled `reaction`, which are (62), hold on the constraints only.
        """
        if not self.space.psi:
            return None
        whole = self.system.extension or tangent_extension(self.system)
        multiplier, variables = Multiplier(whole.space, whole.space.variables), whole.space.variables
        unknowns = [Unknown(f"lambda_{x}", variables) for x in self.space.coordinates]
        forces = array(Linear.of(self.field, f) for f in unknowns)
        reaction = {f"reaction[{x}]": e for x, e in zip(self.space.free, self.space.displacements @ forces)}
        return multiplier.pde(conditions_with_forces(whole, multiplier.matrix, forces) | reaction, *unknowns)

    def for_ansatz(self) -> "Dalembert":
        return Dalembert(replace(self.question, class_=replace(self.class_, quadratic=True)))

    def recover(self, solution: Solution, question: Question) -> Witness:
        """Of the mechanical problem."""
        system, lagrangian = question.system, self.mechanical.lagrangian(unscaled(solution), question.class_.metric)
        witness = with_dissipation(system, lagrangian) if question.options.dissipative else Witness(lagrangian)
        return witness if question.is_scaled else witness.times(natural_scale(system, witness.lagrangian))

    def screen(self) -> Decision:
        options = self.question.options
        if options.zero_multipliers and options.dissipative:
            raise InputError(
                "`zero_multipliers` does not go with `dissipative`: some D can stand in for any reaction force"
            )
        return plain_obstruction(self.question) or self._by_degree() or super().screen()

    def gap(self) -> Reason | None:
        if self.class_.quadratic:
            return None
        if self.system.extension:
            return Because(Ground.NONE_WITH_REACTIONS)
        if self.class_.shapes_hessian:
            return Because(Ground.NONE_WITH_HESSIAN)
        return super().gap()

    def shortlist(self) -> Shortlist:
        return Plainest(self)

    def remarks(self, witnesses: Sequence[Witness]) -> tuple[Remark, ...]:
        return remarks(self.system, witnesses)

    def _by_degree(self) -> Decision | None:
        """Proposition 5.3, for any metric and any number of affine constraints."""
        unforced = not self.question.options.dissipative and self.system.forces is None
        if self.class_.quadratic and unforced and self.space.is_affine:
            for x, force in zip(self.space.free, self.system.accelerations):
                for a, b, c in combinations_with_replacement(self.space.free_velocities, 3):
                    if is_nonzero(third := force.diff(a).diff(b).diff(c)):
                        return Decision(False, TooHighDegree(ddot(x)), tests=(partial(is_nonzero, third),))
        return None
