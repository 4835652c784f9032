"""The free problem with a given metric. That is the multiplier, so there is nothing to solve for."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from helmholtz.algebra.independence import is_nonzero
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.methods import Method, Rung
from helmholtz.inverse.multiplier import helmholtz_conditions
from helmholtz.inverse.obstructions.decide import plain_obstruction
from helmholtz.inverse.question import Question
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution
from helmholtz.pde.verdict import EXACT, Decision


def as_given(posed: Formulation) -> Iterator[Rung]:
    yield Rung(1, lambda: [{UNIT: posed.field.one}])


class Natural(Formulation):
    name = "the Helmholtz conditions on the given metric"
    methods = (Method("given metric", as_given),)
    counts_multipliers = True

    @cached_property
    def pde(self) -> LinearPDE:
        g = np.asarray(self.class_.metric) * Linear.of(self.field, UNIT)
        return LinearPDE.of(self.field, self.space.variables, helmholtz_conditions(self.sode, g), [g])

    def recover(self, solution: Solution, question: Question) -> Witness:
        return Witness(lagrangian_of(question.dynamics.sode, np.asarray(question.class_.metric)))

    def screen(self) -> Decision:
        if obstruction := plain_obstruction(self.question):
            return obstruction
        for label, equation in self.pde.equations.items():
            if is_nonzero(equation.right_side):
                return Decision(False, f"the given metric fails the Helmholtz condition {label}", certificate=EXACT)
        reason = "the given metric satisfies the Helmholtz conditions"
        return Decision(True, reason, freedom={"constants": 1}, certificate=EXACT)

    def gap(self) -> str:
        fits = self.class_.admits_hessian(np.asarray(self.class_.metric))
        return super().gap() if fits else "the given metric may break the restrictions on the multiplier"

    def confirmed(self, decision: Decision) -> Decision:
        return decision
