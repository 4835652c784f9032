"""L and D with d/dt dL/du - dL/dx = dD/du (inverse-problem paper, section 5.3)."""

from collections.abc import Sequence
from dataclasses import replace

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, gradient
from helmholtz.inverse.answer import Remark, Witness
from helmholtz.inverse.choose import natural_scale
from helmholtz.inverse.dissipation import dissipative_form
from helmholtz.inverse.energy_rate import energy_remarks
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.formulations.helmholtz import (
    GENERAL,
    HIGHER_METRIC,
    METRIC,
    METRIC_BY_QUADRATURE,
    PLAIN,
    POLYNOMIAL,
)
from helmholtz.inverse.methods import Method, friction
from helmholtz.inverse.multiplier import Conditions, conditions_with_forces, dissipative_conditions
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.inverse.shortlists.frictions import Frictions
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown
from helmholtz.pde.verdict import Decision


class Dissipative(OnMultiplier):
    methods = (friction.MASS_MATRIX, *PLAIN, Method("metric under friction", friction.metrics, finds_alternatives=True))
    last_resorts = (
        METRIC,
        Method("metric of the geodesics", friction.geodesic_metrics),
        HIGHER_METRIC,
        replace(POLYNOMIAL, finds_alternatives=False),
        METRIC_BY_QUADRATURE,
        *GENERAL,
        Method("no friction", friction.none_needed),
    )
    counts_multipliers = True

    def conditions(self, g: Array) -> Conditions:
        return dissipative_conditions(self.system, g)

    def other_pde(self) -> LinearPDE:
        """(53)-(56), in which D is a further unknown."""
        dissipation = Unknown("D", self.space.variables)
        forces = gradient(Linear.of(self.field, dissipation), self.space.velocities)
        return self.multiplier.pde(conditions_with_forces(self.system, self.multiplier.matrix, forces), dissipation)

    def recover(self, solution: Solution, question: Question) -> Witness:
        system = question.system
        lagrangian, dissipation = dissipative_form(system, self.multiplier.at(solution), self.class_.autonomous)
        # D has a say in the scale, since a mass may divide the friction alone.
        below = [Element(self.field, f.poly) ** -k for f, k in dissipation.denominator.items()]
        divisor = self.field.product(f for f in below if f.symbols.isdisjoint(self.space.variables))
        return Witness(lagrangian, dissipation).times(natural_scale(system, lagrangian + divisor))

    def screen(self) -> Decision:
        if not self._is_always_solvable():
            return super().screen()
        return Decision(True, Because(Ground.FEW_WITH_FRICTION), tests=(self._is_always_solvable,))

    def _is_always_solvable(self) -> bool:
        return len(self.space.free) <= 2 and self.class_.is_everything

    def confirmed(self, decision: Decision) -> Decision:
        return Decision(True, Because(Ground.FOUND_WITH_FRICTION))

    def shortlist(self) -> Shortlist:
        return Frictions(self)

    def remarks(self, witnesses: Sequence[Witness]) -> tuple[Remark, ...]:
        return energy_remarks(self.system, witnesses[0], witnesses[0].forces(self.system)) if witnesses else ()
