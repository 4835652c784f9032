"""The inverse problem of mechanics: from equations of motion to verified Lagrangians."""

from importlib import import_module
from typing import TYPE_CHECKING

from helmholtz.errors import HelmholtzError, InputError, InternalError, OutputError, Undecided

if TYPE_CHECKING:
    from helmholtz.api.batches.sweep import batch
    from helmholtz.api.certificate import recheck
    from helmholtz.api.formulas import expression, latex
    from helmholtz.api.gallery import cases
    from helmholtz.api.structures import atiyah, jet_bundle, lie_algebra, moving_frame
    from helmholtz.api.verbs import (
        analyze,
        classify,
        compare,
        conditions,
        decide,
        extend,
        hamiltonize,
        integrals,
        jacobiator,
        load,
        motion,
        multipliers,
        search,
        solve,
        vakonomic,
        verify,
    )
    from helmholtz.mechanics.problem import Problem
    from helmholtz.results.result import Result

__version__ = "0.1.0"
__all__ = [
    "HelmholtzError",
    "InputError",
    "InternalError",
    "OutputError",
    "Problem",
    "Result",
    "Undecided",
    "analyze",
    "atiyah",
    "batch",
    "cases",
    "classify",
    "compare",
    "conditions",
    "decide",
    "expression",
    "extend",
    "hamiltonize",
    "integrals",
    "jacobiator",
    "jet_bundle",
    "latex",
    "lie_algebra",
    "load",
    "motion",
    "moving_frame",
    "multipliers",
    "recheck",
    "search",
    "solve",
    "vakonomic",
    "verify",
]
_HOMES = {
    "Problem": "mechanics.problem",
    "Result": "results.result",
    "batch": "api.batches.sweep",
    "cases": "api.gallery",
}
_HOMES |= dict.fromkeys(["atiyah", "jet_bundle", "lie_algebra", "moving_frame"], "api.structures")
_HOMES |= {"recheck": "api.certificate", "expression": "api.formulas", "latex": "api.formulas"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names load on first use, so that importing the package costs next to nothing."""
        if name not in __all__:
            raise AttributeError(f"module 'helmholtz' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"helmholtz.{_HOMES.get(name, 'api.verbs')}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__
