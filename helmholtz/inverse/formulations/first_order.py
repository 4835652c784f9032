"""z' = X(t, z) from L = A.z' - H. The unknown is the two-form dA: closed, invertible, and carried along by the flow."""

from functools import cached_property, partial
from itertools import combinations

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import local_sign
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, constant_factor
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import d
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import typed_scale
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.methods import LARGE, Method, polynomials, two_forms
from helmholtz.inverse.question import Question
from helmholtz.inverse.reasons import Because, Driven, Ground
from helmholtz.inverse.recover import affine_lagrangian, field_strength
from helmholtz.pde import trials
from helmholtz.pde.search import Rung
from helmholtz.pde.system import LinearPDE, Solution, Unknown, evaluate, skew
from helmholtz.pde.verdict import EXACT, Decision


class FirstOrder(Formulation):
    methods = (
        Method("plain two-form", two_forms.plain),
        Method("two-form of a last multiplier", two_forms.by_last_multiplier),
        Method("two-form of an integrating factor", two_forms.by_integrating_factor),
        Method("two-form over invariant curves", two_forms.over_invariant_curves),
        Method("two-form with poles", two_forms.with_poles),
    )

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        z, options = self.space.coordinates, question.options
        if not self._is_even():
            raise InputError(
                f"a first-order system in {len(z)} variable(s), an odd number, has no regular Lagrangian in them "
                "alone. If one is a velocity or a current, write it as a rate, such as x'; otherwise "
                "`hamiltonize` looks for a Poisson structure, and `integrals` for what is conserved"
            )
        if (
            self.class_.quadratic
            or self.class_.shapes_hessian
            or options.dissipative
            or options.positive
            or options.sparse
        ):
            raise InputError(
                "the Lagrangians of a first-order system have no Hessian, so only `autonomous` restricts them"
            )
        self.variables = z if self.class_.autonomous else self.space.variables
        self.unknowns = {
            (a, b): Unknown(f"omega_{z[a]}_{z[b]}", self.variables) for a, b in combinations(range(len(z)), 2)
        }
        self.generators = trials.generators_in([*map(self.field, z), *self.space.rates], self.space.variables)

    @cached_property
    def omega(self) -> Array:
        return skew(self.field, len(self.space.coordinates), self.unknowns)

    @cached_property
    def pde(self) -> LinearPDE:
        """The expressions omega (z' - X) are those of a Lagrangian."""
        closed = d(field_strength(self.space, self.omega, -self.omega @ self.space.rates)).components
        conditions = {f"closure[{','.join(map(str, key))}]": e for key, e in closed.items()}
        return LinearPDE.of(self.field, self.space.variables, conditions, [self.omega], self.unknowns.values())

    def rung(self, front: Element, degree: int, poles: bool = False) -> Rung:
        below = [g for g in self.generators if g.kind == "symbol"] if poles else []
        return polynomials(self.pde, trials.unit_seeds(self.pde, front), self.generators, degree, LARGE, below)

    def recover(self, solution: Solution, question: Question) -> Witness:
        whole, omega = question.space.unconstrained(), evaluate(self.omega, solution)
        omega = omega / constant_factor(omega, whole.variables)
        if scale := typed_scale(whole, omega, question.system.mass):
            omega = omega * (scale * local_sign(scale))
        return Witness(affine_lagrangian(whole, array(omega @ (whole.rates - question.space.rates))))

    def screen(self) -> Decision:
        space = self.space
        if not self.class_.autonomous:
            freedom = {"functions": len(space.coordinates) - 1, "variables": len(space.coordinates)}
            return Decision(True, Because(Ground.SYMPLECTIC_FLOW), freedom, EXACT, (self._is_even,))
        slopes = {z: rate.diff(space.time) for z, rate in space.psi.items()}
        for z, slope in slopes.items():
            if is_nonzero(slope):
                return Decision(False, Driven(dot(z), space.time, True), None, EXACT, (partial(is_nonzero, slope),))
        tests = self._is_even, lambda: not any(slopes.values())
        return Decision(True, Because(Ground.STRAIGHT_FLOW), None, EXACT, tests)

    def _is_even(self) -> bool:
        return len(self.space.coordinates) % 2 == 0

    def is_open(self, decision: Decision) -> bool:
        return False

    def confirmed(self, decision: Decision) -> Decision:
        return decision
