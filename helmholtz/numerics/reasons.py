"""Why a recording has no model, what casts doubt on one, and what was done to the data."""

from sympy import Expr, Symbol

from helmholtz.reason import Reason


class Refusal(Reason):
    """There is no model."""


class TooShort(Refusal):
    rows: int


class OnlyNoise(Refusal):
    coordinates: tuple[Symbol, ...]


class NothingFits(Refusal):
    coordinate: Symbol
    misfit: float  # the share of its acceleration that the best model misses, beyond the noise
    is_given: bool


class NoDefiniteMass(Refusal):
    """Of a given Lagrangian, for any constants that were tried."""


class FeedsEnergy(Refusal):
    """The motion is fitted much better by friction that is not passive."""


class Doubt(Reason):
    """The headline names it."""


class Misfit(Doubt):
    coordinate: Symbol
    misfit: float


class PoorForecast(Doubt):
    coordinate: Symbol
    error: float  # relative to its motion


class LessThanASwing(Doubt):
    """No coordinate turns back twice."""


class Undetermined(Doubt):
    terms: tuple[Expr, ...]


class GainsEnergy(Doubt):
    """Slightly, by the fit of friction of either sign."""


class ActiveFriction(Doubt):
    """Of a given dissipation function."""


class NearlySingular(Doubt):
    """The Hessian, somewhere on the motion."""


class OnASurface(Doubt):
    """The positions obey a relation, as when there are more coordinates than degrees of freedom."""


class OnACircle(Doubt):
    coordinates: tuple[Symbol, ...]
    centre: tuple[float, float]


class OneOrbit(Reason):
    """A periodic motion of one amplitude, which a drive could keep up as well."""


class OtherFriction(Reason):
    term: Expr
    other: Expr
    error: float  # of the term, with the other beside it


class BeyondNoise(Reason):
    """The errors are more than the noise of the positions explains."""


class Outliers(Reason):
    rows: int


class Fragments(Reason):
    rows: int  # in stretches too short for a window


class RoughStretches(Reason):
    share: float


class AtRest(Reason):
    share: float


class Thinned(Reason):
    share: float  # of a long recording that the last fit used


class FreeScale(Reason):
    terms: tuple[Expr, ...]  # whose coefficients were set


class Delayed(Reason):
    steps: float  # by which the forces act after their rows


class InDegrees(Reason):
    angles: tuple[Symbol, ...]
    is_inferred: bool


class Motionless(Reason):
    names: tuple[str, ...]


class Incomplete(Reason):
    rows: int  # that lack a value


class Stage(Reason):
    """Progress."""

    name: str
