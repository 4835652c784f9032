"""What both constraint algorithms start from: the motion of the momenta, and where it has to stay."""

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.vakonomic import Vakonomic


class Stationary:
    """The `drift` moves all but the inputs. Pontryagin's function is stationary where the `primary` all vanish."""

    def __init__(self, vakonomic: Vakonomic) -> None:
        self.field, self.space = vakonomic.field, vakonomic.system.space
        self.inputs, self.costates = self.space.free_velocities, vakonomic.costates
        self.state = (*self.inputs, *self.costates, *self.space.coordinates)  # in the order of solving
        self.stationarity = vakonomic.stationarity
        self.drift = VectorField(self.field, {**self.space.coasting.components, **vakonomic.adjoint_rates})
        self.primary = [*self.stationarity, *self.space.relations.functions]

    def without_poles(self) -> Locus:
        poles = divisors([*self.primary, *self.drift.components.values()])
        return ParameterSpace(self.field, self.state).whole.excluding(poles)

    def equations(self, locus: Locus) -> list[Element]:
        return [*(self.field(x) - value for x, value in locus.values.items()), *locus.residual]
