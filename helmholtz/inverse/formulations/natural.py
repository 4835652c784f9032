"""The free problem with a given metric. That is the multiplier, so there is nothing to solve for."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from helmholtz.algebra.independence import is_nonzero
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.methods import Method
from helmholtz.inverse.multiplier import helmholtz_conditions
from helmholtz.inverse.obstructions.decide import plain_obstruction
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground, MetricFails
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.pde.search import Rung
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution
from helmholtz.pde.verdict import EXACT, Decision
from helmholtz.reason import Reason


def as_given(posed: Formulation) -> Iterator[Rung]:
    yield Rung(1, lambda: [{UNIT: posed.field.one}])


class Natural(Formulation):
    methods = (Method("given metric", as_given),)
    counts_multipliers = True

    @cached_property
    def pde(self) -> LinearPDE:
        g = np.asarray(self.class_.metric) * Linear.of(self.field, UNIT)
        return LinearPDE.of(self.field, self.space.variables, helmholtz_conditions(self.system, g), [g])

    def recover(self, solution: Solution, question: Question) -> Witness:
        return Witness(lagrangian_of(question.system, np.asarray(question.class_.metric)))

    def screen(self) -> Decision:
        if obstruction := plain_obstruction(self.question):
            return obstruction
        residuals = {label: equation.right_side for label, equation in self.pde.equations.items()}
        for label, residual in residuals.items():
            if is_nonzero(residual):
                return Decision(False, MetricFails(label), None, EXACT, (partial(is_nonzero, residual),))
        tests = (lambda: not any(residuals.values()),)
        return Decision(True, Because(Ground.METRIC_PASSES), {"constants": 1}, EXACT, tests)

    def gap(self) -> Reason | None:
        fits = self.class_.admits_hessian(np.asarray(self.class_.metric))
        return super().gap() if fits else Because(Ground.METRIC_MAY_BE_OUTSIDE)

    def confirmed(self, decision: Decision) -> Decision:
        return decision
