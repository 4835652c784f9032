"""The inverse problem of mechanics: from equations of motion to verified Lagrangians."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from helmholtz.api.batches.sweep import batch as batch
    from helmholtz.api.certificate import recheck as recheck
    from helmholtz.api.gallery import cases as cases
    from helmholtz.api.loading import load as load
    from helmholtz.api.structures import atiyah as atiyah
    from helmholtz.api.structures import jet_bundle as jet_bundle
    from helmholtz.api.structures import lie_algebra as lie_algebra
    from helmholtz.api.structures import moving_frame as moving_frame
    from helmholtz.api.verbs import *  # noqa: F403 (each verb, and its records)
    from helmholtz.errors import HelmholtzError as HelmholtzError
    from helmholtz.errors import InputError as InputError
    from helmholtz.errors import InternalError as InternalError
    from helmholtz.errors import OutputError as OutputError
    from helmholtz.errors import Undecided as Undecided
    from helmholtz.mechanics.problem import Problem as Problem
    from helmholtz.reading.formulas import expression as expression
    from helmholtz.reading.formulas import latex as latex
    from helmholtz.results.result import Result as Result
    from helmholtz.results.unknown import Unknown as Unknown
else:
    _NAMES = {
        "api.batches.sweep": "batch",
        "api.certificate": "recheck",
        "reading.formulas": "expression latex",
        "api.gallery": "cases",
        "api.loading": "load",
        "api.structures": "atiyah jet_bundle lie_algebra moving_frame",
        "errors": "HelmholtzError InputError InternalError OutputError Undecided",
        "mechanics.problem": "Problem",
        "results.result": "Result",
        "results.unknown": "Unknown",
    }

    def _homes() -> dict[str, str]:
        homes = {name: module for module, names in _NAMES.items() for name in names.split()}
        for verb in import_module("helmholtz.api.table").VERBS.values():
            homes[verb.name] = "api.verbs"
            homes |= {name: module for module, name in (path.rsplit(".", 1) for path in verb.records)}
        return homes

    def __getattr__(name: str) -> object:
        """Names load on first use, so that importing the package costs next to nothing."""
        if name == "__all__":
            return __dir__()
        if name.startswith("_") or name not in (homes := _homes()):
            raise AttributeError(f"module 'helmholtz' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"helmholtz.{homes[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(_homes())
