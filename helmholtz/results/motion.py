"""The answer of `motion`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from sympy import Basic, Symbol

from helmholtz.claims.verified import unchecked
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.typed_rates import Rates, evaluated
from helmholtz.results.result import Result


@dataclass(frozen=True, kw_only=True)
class Motion(Result):
    """`motion(t, state)` gives the rates of the `variables`, as `scipy.integrate.solve_ivp` asks.

    They are NaN where the equations are not real, and outside the region that the `assumptions` state.
    """

    variables: tuple[Symbol, ...]
    start: tuple[float, ...] | None  # from `initial`, if that gives every variable
    start_time: float = 0.0  # from `initial` too
    _compiled: "Formulas" = unchecked()  # the user's own equations, to be evaluated in floating point

    def __call__(self, t: float, state: Sequence[float]) -> NDArray[np.float64]:
        if len(state) != len(self.variables):
            raise InputError(f"the state has {len(self.variables)} entries: {', '.join(map(str, self.variables))}")
        formulas, found = self._plain._compiled, []
        for is_wide, rates in product((False, True), filter(None, (formulas.solved, formulas.typed))):
            if (values := evaluated(rates, (t, *state), is_wide)) is not None:
                if np.isfinite(values).all():
                    return values
                found.append(values)
        return found[0]

    def _confined(self, side: tuple[Basic, ...]) -> NoReturn:
        raise Undecided("the equations could not be solved on all sides of their abs and sign at once")


@dataclass(frozen=True)
class Formulas:
    solved: Rates  # the field's, which have lost their removable singularities
    typed: Rates | None  # for where those fail
