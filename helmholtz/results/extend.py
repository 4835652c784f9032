"""The answer of `extend`."""

import tomllib
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from sympy import Expr, Symbol

from helmholtz.claims.verified import unchecked
from helmholtz.mechanics.problem import Problem
from helmholtz.results.origin import Origin
from helmholtz.results.result import Result


@dataclass(frozen=True, kw_only=True)
class Extensions(Result):
    """`problem` is the text of a problem file, in which `unknowns` are the constants of the family."""

    problem: str = ""
    unknowns: tuple[Symbol, ...]
    _accelerations: tuple[Expr, ...] = ()  # of every coordinate
    _extended: Problem | None = unchecked(default=None)  # until the file is written

    def __post_init__(self) -> None:
        if self._extended is not None:
            text = import_module("helmholtz.views.answers.extend").problem_file(self, self._extended)
            vars(self).update(problem=text, _extended=None)
        super().__post_init__()

    def handed_on(self, origin: Origin) -> dict[str, Any]:
        return tomllib.loads(self.problem)
