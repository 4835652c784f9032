"""What is claimed of a Lagrangian that has the given paths."""

from dataclasses import dataclass
from functools import cached_property

from sympy import Expr

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.matrices import array, constant_factor, gradient
from helmholtz.claims.check import Affirmation
from helmholtz.claims.region import Region
from helmholtz.claims.validity import where_defined
from helmholtz.claims.writing import Writer
from helmholtz.geometry.tensors import d, one_form
from helmholtz.inverse.choose import orientation
from helmholtz.inverse.claims.lagrangians import IsLagrangian
from helmholtz.inverse.reasons import TimeChange
from helmholtz.mechanics.paths import Paths
from helmholtz.pde.quadrature import potential

FACTOR_WORK = 300_000  # for the quadrature of a change of time; arc length will always do


@dataclass(frozen=True, eq=False, kw_only=True)
class IsSquare(IsLagrangian):
    """A Finsler metric is read from its F, so the square is not multiplied out."""

    root: Element

    def _lagrangian(self, write: Writer) -> Expr:
        return write.as_(write(self.root, self.question.space.velocities) ** 2 / 2, self.witness.lagrangian)

    def region(self) -> Region:
        """Where F vanishes, L is singular and arc length stands still."""
        return super().region() & where_defined([], [self.root])


@dataclass(frozen=True, eq=False)
class ChangesTime(Affirmation[TimeChange]):
    """In the time s, the given motion is one of this Lagrangian, which is homogeneous of degree two."""

    paths: Paths
    lagrangian: Element

    @cached_property
    def rate(self) -> Element:
        return self.paths.parted(self.lagrangian)[0]

    @cached_property
    def factor(self) -> Element | None:
        """A ds/dt that holds no velocity, if the rate is the derivative of its logarithm."""
        space, slopes = self.paths.space, gradient(self.rate, self.paths.space.velocities)
        form = dict(zip(space.base, [self.rate - slopes @ space.rates, *slopes]))
        if any(x.depends_on(*space.velocities) for x in form.values()) or d(one_form(space.base, list(form.values()))):
            return None
        with attempt("a change of time"), space.field.working(FACTOR_WORK):
            factor = exp(potential(form))
            factor /= constant_factor(array([factor]), space.variables)
            return factor * orientation(array([[factor]]))
        return None

    def holds(self) -> bool:
        """Arc length is one such time, if L grows as the square of ds/dt does."""
        flow, rate, factor = self.paths.flow, self.rate, self.factor
        is_arc_length = flow(self.lagrangian) == 2 * rate * self.lagrangian
        is_factor = factor is None or flow(factor) == rate * factor
        return is_arc_length and is_factor and not any(self.paths.dalembert(self.lagrangian))

    def statement(self, write: Writer) -> TimeChange:
        rate = write.aside(self.rate, self.paths.space.velocities)
        return TimeChange(rate, None if self.factor is None else write(self.factor))
