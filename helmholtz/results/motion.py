"""The answer of `motion`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from sympy import Basic, Expr, S, Symbol

from helmholtz.algebra.sampling import Sample
from helmholtz.claims.verified import unchecked
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.typed_rates import Rates
from helmholtz.mechanics.wide import Wide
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
            if (values := _evaluated(rates, (t, *state), is_wide)) is not None:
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


def _evaluated(rates: Rates, state: Sequence[float], is_wide: bool) -> NDArray[np.float64] | None:
    """None where floats do not suffice."""
    point, n = dict(zip(rates.variables, state)), rates.mass.rows

    def leaf(x: Expr) -> float:
        return point[x] if x.is_Symbol else float(x.subs(point).evalf())  # an integral

    at = Wide(leaf) if is_wide else Sample(leaf)
    if any(float(at(x)) < 0 for x in rates.region):
        return np.full(len(state) - 1, np.nan)
    right = list(map(at, rates.right))
    rows = [[*map(at, row), force] for row, force in zip(rates.mass.tolist(), right[-n:])]
    if isinstance(at, Wide):  # an equation may be beyond the floats as a whole
        sizes = (max((abs(x) for x in row[:-1] if x is not S.NaN), default=0) for row in rows)
        rows = [[x / size if size else x for x in row] for row, size in zip(rows, sizes)]
    elif not at.is_finite:
        return None
    values, system = np.array(right, dtype=float), np.array(rows, dtype=float)
    if n > 0:
        try:
            values[-n:] = np.linalg.solve(system[:, :-1], system[:, -1])
        except np.linalg.LinAlgError:  # the equations do not fix the accelerations at this point
            values[-n:] = np.nan
    return values
