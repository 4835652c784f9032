"""Gauss-Legendre collocation as a variational integrator, for any regular Lagrangian and any forces Q.

With the tableau (A, b, c), a step solves for the velocities V_i of its stages:

    q_i = q + h A_ij V_j,    dL/dv(q_i, V_i) = p + h A_ij F_j,    F_j = (dL/dq + Q)(q_j, V_j).

It ends at q + h b_j V_j and p + h b_j F_j. That makes the quadrature of the action stationary among polynomial paths,
so without Q the map of (q, p) is symplectic, and keeps the momenta of linear symmetries.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from numbers import Real
from typing import NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.arbitrary import partial
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.arguments import Values
from helmholtz.mechanics.compiled import Program, function_of
from helmholtz.mechanics.evaluation import Floats

ORDERS = 2, 4, 6
MOST_STEPS = 10**7  # an hour or so, and 80 MB for each variable
MOST_ITERATIONS = 40  # of Newton's method in one step; five are usual
CONVERGED, ROUND_OFF = 1e-14, 1e-10  # a relative correction that ends it; and one that does if it no longer shrinks
SLOW = 0.03  # the ratio of two corrections from which the Jacobian is computed afresh
NUDGE = 1e-7  # relative, for its differences
_FAULTS = ArithmeticError, ValueError, TypeError  # an overflow, a pole, a singular matrix, or a value that is not real


class Trajectory(NamedTuple):
    """Approximate. `y` has a row for each variable and a column for each time, as in SciPy's `solve_ivp`."""

    t: Floats
    y: Floats
    energy: Floats  # v.dL/dv - L, without the inputs


class Mechanics:
    """Programs in the time, the state and further `arguments`. The `bounds` must stay positive.

    The energy is that of the `plant`, which is the Lagrangian without the inputs.
    """

    def __init__(
        self,
        arguments: Sequence[Symbol],
        lagrangian: Expr,
        forces: Sequence[Expr],
        plant: Expr,
        bounds: Sequence[Expr],
    ) -> None:
        n = self.freedom = len(forces)
        q, v = arguments[1 : n + 1], arguments[n + 1 : 2 * n + 1]
        symbols = cache(lambda f: f.free_symbols)

        def slope(f: Expr, x: Symbol) -> Expr:
            return _slope(_part_with(f, x, symbols), x) if x in symbols(f) else sp.S.Zero

        momenta = [slope(lagrangian, u) for u in v]
        own = momenta if plant is lagrangian else [slope(plant, u) for u in v]
        energy = sp.Add(*(p * u for p, u in zip(own, v))) - plant
        masses = [slope(p, u) for p in momenta for u in v]
        self.is_quadratic = not sp.Tuple(*masses).has(*v)
        self.stage = Program.of(arguments, [*momenta, *(slope(lagrangian, x) + f for x, f in zip(q, forces))])
        self.legendre = Program.of(arguments, [*momenta, *masses])
        self.observed = Program.of(arguments, [energy, *bounds])


def _part_with(f: Expr, x: Symbol, symbols: Callable[[Expr], set[Symbol]]) -> Expr:
    """Without the terms that lack x, which in a long chain are nearly all."""
    if not (f.is_Add or f.is_Mul):
        return f
    holding = [arg for arg in f.args if x in symbols(arg)]
    if f.is_Add:
        return sp.Add(*(_part_with(term, x, symbols) for term in holding))
    return f if holding[1:] else sp.Mul(*(_part_with(arg, x, symbols) if arg in holding else arg for arg in f.args))


def _slope(f: Expr, x: Symbol) -> Expr:
    """Of real variables, away from the kinks. log(cosh(a)) would leave sinh(a)/cosh(a), which overflows."""
    real = {s: sp.Dummy(real=True) for s in f.free_symbols | {x}}
    slope = partial(f.xreplace(real), real[x]).replace(sp.DiracDelta, lambda *_: sp.S.Zero)
    return slope.replace(sp.sinh, lambda a: sp.tanh(a) * sp.cosh(a)).xreplace({d: s for s, d in real.items()})


def simulated(
    mechanics: Mechanics,
    values: Values,
    time: float,
    state: Floats,
    duration: float,
    step: float,
    order: int,
    places: Sequence[int],
) -> Trajectory:
    """The user's state, which a feedback gets too, has its entries at these `places` among q and v."""
    count = _count(duration, step)
    if order not in ORDERS:
        raise InputError(f"the order is 2, 4 or 6, and not {order!r}")
    times, states = time + np.linspace(0, duration, count + 1), np.empty((len(state), count + 1))
    energies, own, state = np.empty(count + 1), np.array(places), state[np.argsort(places)]
    stepper = _Stepper(mechanics, lambda t, y: values(t, y[own]), duration / count, int(order) // 2)
    for k, t in enumerate(times.tolist()):
        try:
            state = stepper.advanced(float(times[k - 1])) if k else stepper.started(t, state)
            states[:, k], energies[k] = state[own], stepper.energy(t, state)
        except Undecided as why:
            error = Undecided(f"the simulation stopped at the time {t:.6g}: {why}")
            error.result = Trajectory(times[:k], states[:, :k], energies[:k])
            raise error from None
    return Trajectory(times, states, energies)


def _count(duration: float, step: float) -> int:
    if not all(isinstance(x, Real) and math.isfinite(x) for x in (duration, step)) or not duration or step <= 0:
        raise InputError("`step` must be a positive number, and `duration` a finite one other than zero")
    if (count := abs(duration) / step) > MOST_STEPS:
        raise InputError(f"that makes {count:.3g} steps, and the limit is {MOST_STEPS}")
    return max(1, math.ceil(count * (1 - 1e-12)))


def _tableau(stages: int) -> tuple[Floats, Floats, Floats, Floats]:
    """A, b and c; and what extrapolates values at the stages to those of the next step."""
    nodes, weights = np.polynomial.legendre.leggauss(stages)
    c, powers = (nodes + 1) / 2, np.arange(stages)
    coefficients = np.linalg.inv(c[:, None] ** powers)
    integrals = c[:, None] ** (powers + 1) / (powers + 1)
    return integrals @ coefficients, weights / 2, c, (1 + c[:, None]) ** powers @ coefficients


class _Stepper:
    def __init__(self, mechanics: Mechanics, values: Values, h: float, stages: int) -> None:
        self._mechanics, self._values, self._h, self._n = mechanics, values, h, mechanics.freedom
        a, b, c, self._ahead = _tableau(stages)
        self._a, self._b, self._c = h * a, h * b, (h * c).tolist()
        self._inverse: Floats | None = None  # of the Jacobian. It serves for as long as it converges quickly.

    def started(self, t: float, state: Floats) -> Floats:
        self._q, self._v = state[: self._n], state[self._n :]
        self._p = np.array(self._run(self._mechanics.legendre, t, state)[: self._n], dtype=float)
        self._guess = np.tile(self._v, (len(self._c), 1))
        return state

    def advanced(self, t: float) -> Floats:
        velocities, forces = self._stages(t)
        self._q, self._p = self._q + self._b @ velocities, self._p + self._b @ forces
        self._guess = self._ahead @ velocities
        self._v = self._velocity(t + self._h, velocities[-1])
        return np.concatenate([self._q, self._v])

    def energy(self, t: float, state: Floats) -> float:
        energy, *bounds = self._run(self._mechanics.observed, t, state)
        if any(bound < 0 for bound in bounds):
            raise Undecided("the motion or a parameter is outside the region where the Lagrangian holds")
        return energy

    def _run(self, program: Program, t: float, state: Floats) -> list[float]:
        values = list(map(float, self._values(t, state)))  # a fault in the user's own function is not ours to word
        try:
            outputs = function_of(program, True)(t, *state.tolist(), *values)
            if math.isfinite(sum(outputs)):
                return outputs
        except _FAULTS:
            pass
        raise Undecided("the Lagrangian or a force is not real and finite there; a smaller `step` may avoid that")

    def _stages(self, t: float) -> tuple[Floats, Floats]:
        n, stage = self._n, self._mechanics.stage

        def defect(velocities: Floats) -> tuple[Floats, Floats]:
            states = np.concatenate([self._q + self._a @ velocities, velocities], axis=1)
            rows = np.array([self._run(stage, t + c, state) for c, state in zip(self._c, states)], dtype=float)
            return (rows[:, :n] - self._p - self._a @ rows[:, n:]).ravel(), rows[:, n:]

        velocities, last = self._guess, math.inf
        for iteration in range(MOST_ITERATIONS):
            left, forces = defect(velocities)
            if self._inverse is None:
                self._inverse = _inverse_jacobian(lambda v: defect(v)[0], velocities, left)
            correction = (self._inverse @ left).reshape(velocities.shape)
            velocities = velocities - correction
            if iteration < 2:
                scale = self._scale(velocities)
            size = (abs(correction) / scale).max()
            if size < CONVERGED or last / 2 < size < ROUND_OFF:
                return velocities, forces
            if size > max(SLOW * last, ROUND_OFF):
                self._inverse = None
            last = size
        raise Undecided("a step did not converge. Take a smaller `step`, or a smooth law in the place of dry friction")

    def _scale(self, velocities: Floats) -> Floats:
        """Of each velocity, or of what the round-off in its coordinate makes of it."""
        sizes = abs(velocities).max(axis=0) + abs(self._q / self._h)
        return sizes + 1e-3 * sizes.max() + np.finfo(float).tiny

    def _velocity(self, t: float, v: Floats) -> Floats:
        """The one that has the momentum."""
        n = self._n
        for _ in range(MOST_ITERATIONS):
            values = np.array(self._run(self._mechanics.legendre, t, np.concatenate([self._q, v])), dtype=float)
            v = v - (correction := _solved(values[n:].reshape(n, n), values[:n] - self._p))
            if self._mechanics.is_quadratic or (abs(correction) < ROUND_OFF * self._scale(v[None])).all():
                return v
        raise Undecided("no velocity was found for the momentum; take a smaller `step`")


def _inverse_jacobian(f: Callable[[Floats], Floats], x: Floats, value: Floats) -> Floats:
    """By differences, which see a feedback too."""
    nudges = NUDGE * (abs(x).ravel() + (abs(x).max() or 1))
    columns = [(f(x + shift.reshape(x.shape)) - value) / nudge for shift, nudge in zip(np.diag(nudges), nudges)]
    return _solved(np.transpose(columns), np.identity(x.size))


def _solved(matrix: Floats, right: Floats) -> Floats:
    try:
        return np.asarray(np.linalg.solve(matrix, right), dtype=float)
    except np.linalg.LinAlgError:
        raise Undecided("the mass matrix is singular there") from None
