"""Systems whose answer is known, and changes to a question that must not change its answer.

All here is plain SymPy and mpmath and shares only the reader with the rest of the library, so it can check that too.
In the strategies the time is `t`, the coordinates are `x`, `y`, `z`, `w`, and `x_dot` and `x_ddot` are derivatives.
"""

from importlib.util import find_spec

if find_spec("hypothesis") is None:
    raise ImportError("helmholtz.testing needs Hypothesis: pip install 'helmholtz-solver[testing]'")

from helmholtz.testing.answers import evaluated
from helmholtz.testing.claims import Findings
from helmholtz.testing.comparison import compared
from helmholtz.testing.lagrangian import System, constraints, coordinate_changes, dissipations, lagrangians, systems
from helmholtz.testing.manufactured import known
from helmholtz.testing.questions import Question
from helmholtz.testing.relations import (
    Changed,
    Coordinates,
    Relation,
    Renaming,
    Reordering,
    Rescaling,
    Reseeding,
    Respelling,
    StateSpace,
    Units,
)
from helmholtz.testing.truths import Known

__all__ = [
    "Changed",
    "Coordinates",
    "Findings",
    "Known",
    "Question",
    "Relation",
    "Renaming",
    "Reordering",
    "Rescaling",
    "Reseeding",
    "Respelling",
    "StateSpace",
    "System",
    "Units",
    "compared",
    "constraints",
    "coordinate_changes",
    "dissipations",
    "evaluated",
    "known",
    "lagrangians",
    "systems",
]
