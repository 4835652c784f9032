"""Why a Lagrangian exists, or does not, or cannot be told to."""

from helmholtz.reason import Reason


class RelatedIntegrals(Reason):
    """A residual may vanish by a relation between its unevaluated integrals."""
