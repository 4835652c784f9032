"""The Lagrangian whose Cartan two-form is given (Theorem 4.1). A form that fails a hypothesis is bad input."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, is_regular
from helmholtz.algebra.tidy import tidy
from helmholtz.errors import InputError
from helmholtz.geometry.tensors import Form, d, interior
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.formulations.helmholtz import Helmholtz
from helmholtz.inverse.methods import Method
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Ground
from helmholtz.inverse.recover import lagrangian_of
from helmholtz.inverse.shortlists import Shortlist
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Solution
from helmholtz.pde.verdict import EXACT, Decision
from helmholtz.words import as_typed


def as_given(posed: "TwoForm") -> Iterator[Rung]:
    yield Rung(1, lambda: [posed.multiplier.solution(posed.hessian)])


class TwoForm(Helmholtz):
    methods, last_resorts = (Method("given two-form", as_given),), ()

    @property
    def omega(self) -> Form:
        assert self.question.two_form is not None
        return self.question.two_form

    @property
    def hessian(self) -> Array:
        return array([[-self.omega[x, u] for x in self.space.coordinates] for u in self.space.velocities])

    def recover(self, solution: Solution, question: Question) -> Witness:
        return Witness(lagrangian_of(self.system, self.hessian))

    def for_ansatz(self) -> Helmholtz:
        return Helmholtz(self.question)

    def screen(self) -> Decision:
        omega, u = self.omega, self.space.velocities
        vertical = Form.of(self.field, u, ((pair, omega[pair]) for pair in combinations(u, 2)))
        defects = slope, _, along = d(omega), vertical, interior(self.system.flow, omega)
        if left := _left_over(slope):
            raise InputError(f"`two_form` is not closed: along {left[0]} there is left {left[1]}")
        if left := _left_over(vertical):
            raise InputError(f"`two_form` is not zero on pairs of velocities: along {left[0]} there is left {left[1]}")
        if left := _left_over(along):
            raise InputError(f"`two_form` is not annihilated by the motion: along {left[0]} there is left {left[1]}")
        if not is_regular(self.hessian):
            raise InputError("`two_form` does not have maximal rank: its part along (x', x) is a singular matrix")
        counted, reason = super().screen(), Because(Ground.TWO_FORM)
        if counted.exists:
            return replace(counted, reason=reason)
        return Decision(True, reason, None, EXACT, (lambda: not any(defects), lambda: is_regular(self.hessian)))

    def general(self, decision: Decision) -> None:
        return None

    def shortlist(self) -> Shortlist:
        return Shortlist(self)


def _left_over(form: Form) -> tuple[str, str] | None:
    """A component that does not vanish: its place and its value."""
    for key, value in form.components.items():
        if is_nonzero(value):
            return as_typed(", ".join(map(str, key))), as_typed(str(tidy(value)))
    return None
