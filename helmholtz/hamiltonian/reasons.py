"""Why a bracket, a reduction, a change of time or a structure exists or does not."""

from enum import Enum, auto

from sympy import Symbol

from helmholtz.reason import Reason


class HasControls(Reason):
    """So there is no nonholonomic bracket."""


class NonlinearConstraints(Reason):
    """So there is no nonholonomic bracket."""


class NotMechanical(Reason):
    """The Lagrangian is not quadratic in the velocities, so there is no nonholonomic bracket."""


class Tied(Reason):
    """A relation holds a coordinate that was to be removed."""

    removed: Symbol


class NotInvariant(Reason):
    """The bracket of a pair, or with no pair the energy, depends on a variable that was to be removed."""

    pair: tuple[Symbol, ...]
    removed: Symbol


class NoInvariants(Reason):
    """So many invariants of a symmetry were not found in closed form."""

    missing: int


class NotInInvariants(Reason):
    """No slice was found on which an invariant function could be written in the invariants."""


class NoSymmetry(Reason):
    """None was found."""


class GlobalFormula(Reason):
    """A route to the Jacobiator."""


class CyclicSum(Reason):
    """A route to the Jacobiator."""


class KoonMarsden(Reason):
    """A route to the Jacobiator."""


class OtherTerms(Reason):
    """The motion is not that of the bracket alone."""


class JacobiIdentity(Reason):
    """A condition on a multiplier."""

    variables: tuple[Symbol, ...]


class MixedDerivatives(Reason):
    """A condition on a multiplier or a density."""

    variables: tuple[Symbol, ...]


class Volume(Reason):
    """A condition on a density: that the Hamiltonian field of this momentum preserves it."""

    momentum: Symbol


class Fails(Reason):
    condition: Reason


class ChangesOfTime(Reason):
    """The class that a verdict without a gauge is about. `variables` name a bracket that is not shown beside it."""

    shape: tuple[Symbol, ...]
    variables: tuple[Symbol, ...] = ()


class NoChangeOfTime(Reason):
    shape: tuple[Symbol, ...]
    cause: Fails


class PoissonInNewTime(Reason):
    has_closed_form: bool


class NoClosedMultiplier(Reason):
    """With a gauge, a multiplier exists, but there is no formula to test the rest with."""


class FailsOnMomenta(Reason):
    """The gauge leaves a Jacobiator on three momenta."""


class Unfinished(Reason):
    """The search for a gauge passed its bound."""


class Tried(Reason):
    """A reduction that gave no structure."""

    variables: tuple[Symbol, ...]
    cause: Reason


class ExplicitTime(Reason):
    """So no structure is sought."""


class Trivial(Reason):
    """A single variable, or rest."""


class Way(Enum):
    """Of seeking a structure, or its Casimirs."""

    AS_TYPED = auto()
    SEPARATED = auto()
    MECHANICAL = auto()
    RETIMED = auto()
    SYMMETRIES = auto()
    NAMBU = auto()
    LINEAR_CASIMIRS = auto()
    POLYNOMIAL_CASIMIRS = auto()


class Seeking(Reason):
    """The name of a method."""

    way: Way


class Brackets(Reason):
    """The name of a method."""

    degree: int


class Gauge(Reason):
    """The name of a method."""

    variables: tuple[Symbol, ...]


class Exhausted(Reason):
    """Brackets up to this degree were tried, and there are too few first integrals for Nambu's."""

    degree: int | None
    needed: int  # independent ones
    found: int | None  # None where Nambu's bracket was not sought


class TriedFlow(Reason):
    """Variables on which a vector field got no structure."""

    variables: tuple[Symbol, ...]
    cause: Reason


class NoStructure(Reason):
    tried: tuple[TriedFlow, ...]
    has_symmetry: bool = False  # by which nobody asked to reduce


class Faults(Reason):
    """Of a candidate."""

    is_singular: bool
    has_residuals: bool


class Passes(Reason):
    """A candidate, with what was tested."""

    tests: tuple[Reason, ...]


class RegularLagrangian(Reason):
    """And its motions include the nonholonomic ones."""


class PreservedMeasure(Reason):
    """With the candidate's density."""


class PoissonForFlow(Reason):
    """The candidate's bracket, for first-order equations."""


class PoissonWhenReduced(Reason):
    """The candidate's bracket, for a Lagrangian system."""

    is_divided: bool
    removed: tuple[Symbol, ...]


class Included(Reason):
    """Every nonholonomic motion is vakonomic."""

    fixes_multipliers: bool


class NotIncluded(Reason):
    """A generic nonholonomic motion is not vakonomic."""
