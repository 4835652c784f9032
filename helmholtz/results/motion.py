"""The answer of `motion`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from sympy import Basic, Symbol

from helmholtz.algebra.sampling import Sample
from helmholtz.claims.verified import unchecked
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.typed_rates import Rates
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
        formulas = self._plain._compiled
        values = _evaluated(formulas.solved, (t, *state))
        if formulas.typed is None or np.isfinite(values).all():
            return values
        typed = _evaluated(formulas.typed, (t, *state))
        return typed if np.isfinite(typed).all() else values

    def confined(self, side: tuple[Basic, ...]) -> NoReturn:
        raise Undecided("the equations could not be solved on all sides of their abs and sign at once")


@dataclass(frozen=True)
class Formulas:
    solved: Rates  # the field's, which have lost their removable singularities
    typed: Rates | None  # for where those fail


def _evaluated(rates: Rates, state: Sequence[float]) -> NDArray[np.float64]:
    point = dict(zip(rates.variables, state))
    at = Sample(lambda leaf: point[leaf] if leaf.is_Symbol else float(leaf.subs(point).evalf()))  # or an integral
    if any(at(x) < 0 for x in rates.region):
        return np.full(len(state) - 1, np.nan)
    values = np.array([at(rate) for rate in rates.right], dtype=float)
    if (n := rates.mass.rows) > 0:
        try:
            values[-n:] = np.linalg.solve(np.array([at(x) for x in rates.mass], dtype=float).reshape(n, n), values[-n:])
        except np.linalg.LinAlgError:  # the equations do not fix the accelerations at this point
            values[-n:] = np.nan
    return values
