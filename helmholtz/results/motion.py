"""The answers of `motion` and `integrator`: formulas to be run in floating point."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike
from sympy import Basic, Expr, Symbol

from helmholtz.claims.verified import stated_as, unchecked
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.repair.statements import Repaired
from helmholtz.mechanics.arguments import Arguments, Values
from helmholtz.mechanics.evaluation import Floats, Formulas
from helmholtz.mechanics.variational import Mechanics, Trajectory, simulated
from helmholtz.results.result import Result


@dataclass(frozen=True, kw_only=True)
class _Numerical(Result):
    variables: tuple[Symbol, ...]
    start: tuple[float, ...] | None  # from `initial`, if that gives every variable
    start_time: float = 0.0  # from `initial` too
    parameters: tuple[Symbol, ...] = ()  # the constants that have no value yet
    inputs: tuple[Expr, ...] = unchecked(default=())  # the arbitrary functions of the time, and their derivatives
    _arguments: Arguments = unchecked()
    _order: tuple[int, ...] = unchecked()  # the place of each variable in the formulas

    def _filled(self, values: Mapping[Any, Any] | None, named: Mapping[str, Any]) -> tuple[Values, bool]:
        given = self._arguments.named(values or {}, (*self.parameters, *self.inputs))
        if twice := sorted(given.keys() & named.keys()):
            raise InputError(f"{twice[0]} is given twice")
        return self._arguments.filled((), {**given, **named})

    def _state(self, state: ArrayLike) -> Floats:
        try:
            array = np.asarray(state, dtype=float)
        except (TypeError, ValueError):
            raise InputError("a state is an array of real numbers") from None
        if array.shape[:1] != (len(self.variables),):
            raise InputError(
                f"the state has {len(self.variables)} entries: {', '.join(map(str, self.variables))}"
                + ("; in a batch they run along the first axis" if array.ndim > 1 else "")
            )
        return array

    def _confined(self, side: tuple[Basic, ...]) -> NoReturn:
        raise Undecided("the equations could not be solved on all sides of their abs and sign at once")


@dataclass(frozen=True, kw_only=True)
class Motion(_Numerical):
    """`motion(t, state)` gives the rates of the `variables`, as `scipy.integrate.solve_ivp` asks.

    The `parameters` and the `inputs` follow the state, in that order or by name. An input is a number, a function of
    the time, or one of the time and the state. Further axes of the state, after the first, hold a batch.
    The rates are NaN where the equations are not real, and outside the region that the `assumptions` state.
    """

    _formulas: Formulas = unchecked()  # the user's own equations

    def __call__(self, t: ArrayLike, state: ArrayLike, /, *values: Any, **named: Any) -> Floats:
        is_closed = not (values or named or self._arguments.names)
        return self._rates(*((_nothing, True) if is_closed else self._arguments.filled(values, named)), t, state)

    def bind(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Callable[[Any, Any], Floats]:
        """The function of the time and the state alone, with these parameters and inputs. A key may be a symbol."""
        filled, is_single = self._filled(values, named)
        return lambda t, state: self._rates(filled, is_single, t, state)

    def _rates(self, filled: Values, is_single: bool, t: Any, state: ArrayLike) -> Floats:
        array = self._state(state)
        values, (own, inner) = filled(t, array), _permutations(self._order)
        if is_single and array.ndim == 1 and (isinstance(t, float | int) or np.ndim(t) == 0):
            return self._formulas.at([float(t), *array[inner].tolist(), *map(float, values)])[own]
        return self._formulas.at_many([t, *array[inner], *values])[own]


@cache
def _permutations(order: tuple[int, ...]) -> tuple[Any, Any]:
    """The indices that put a state into the user's order, and into that of the formulas."""
    return np.array(order), np.argsort(order)


def _nothing(t: Any, state: Any) -> tuple[()]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Integrator(_Numerical):
    """A variational integrator for this Lagrangian. Without friction and inputs it is symplectic."""

    lagrangian: Expr = stated_as("lagrangian")
    dissipation: Expr | None = stated_as("dissipation", default=None)  # if it was found with the Lagrangian
    repair: Repaired | None = None  # of the last digits, if they keep the equations from being Euler-Lagrange
    _mechanics: Mechanics = unchecked()

    def _states_its_decimals(self) -> bool:
        return self.repair is not None

    def simulate(
        self,
        duration: float,
        step: float,
        start: ArrayLike | None = None,
        *,
        order: int = 4,
        values: Mapping[Any, Any] | None = None,
        **named: Any,
    ) -> Trajectory:
        """The motion from `start`, in equal steps of at most this size. `order` is 2, 4 or 6.

        Parameters and inputs are given as for `Motion`: by name, or in `values`. If a step fails, or leaves the region
        where the Lagrangian holds, `Undecided` is raised, and its `result` is the trajectory so far.
        """
        if (start := self.start if start is None else start) is None:
            raise InputError(f"give a `start`, with values of {', '.join(map(str, self.variables))}")
        (filled, is_single), state = self._filled(values, named), self._state(start)
        if state.ndim > 1 or not is_single:
            raise InputError("`simulate` follows one motion, and takes no batch")
        return simulated(self._mechanics, filled, self.start_time, state, duration, step, order, self._order)
