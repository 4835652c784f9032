"""Lagrangians that leave known external forces over (Corollary 4.3)."""

from collections.abc import Sequence

import numpy as np

from helmholtz.algebra.matrices import Array
from helmholtz.inverse.answer import Remark, Witness
from helmholtz.inverse.energy_rate import energy_remarks
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.formulations.helmholtz import GENERAL, HIGHER_METRIC, METRIC, PLAIN, POLYNOMIAL
from helmholtz.inverse.methods import Method, polynomial
from helmholtz.inverse.multiplier import Conditions, conditions_with_forces
from helmholtz.inverse.question import Question
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.inverse.shortlists.preferred import Preferred
from helmholtz.pde.system import Solution, unscaled


class Forced(OnMultiplier):
    methods = (*PLAIN, POLYNOMIAL)
    last_resorts = (Method("functions of the forces", polynomial.in_the_forces), METRIC, HIGHER_METRIC, *GENERAL)

    def conditions(self, g: Array) -> Conditions:
        return conditions_with_forces(self.system, g, np.asarray(self.system.forces))

    def recover(self, solution: Solution, question: Question) -> Witness:
        system = question.system
        return Witness(lagrangian_of(system, self.multiplier.at(unscaled(solution)), system.forces))

    def shortlist(self) -> Shortlist:
        return Preferred(self)

    def remarks(self, witnesses: Sequence[Witness]) -> tuple[Remark, ...]:
        return energy_remarks(self.system, witnesses[0], self.system.forces) if witnesses else ()
