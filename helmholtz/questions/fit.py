"""`solve` for forces given as a Python function.

A function cannot be sent to a worker, so this runs in the caller's process. The function is called on a thread of
its own, which is abandoned if the time budget ends.
"""

import contextvars
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from helmholtz.algebra.budget import deadline, remaining
from helmholtz.algebra.matrices import array, identity
from helmholtz.algebra.numeric import Floats
from helmholtz.errors import InputError, Undecided
from helmholtz.inverse.fit.approximate import Fitting
from helmholtz.inverse.fit.posing import Posing
from helmholtz.inverse.lagrangian_class import LagrangianClass
from helmholtz.inverse.question import Question
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Problem, ddot
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.box import regular_box
from helmholtz.questions.legacy import Result
from helmholtz.questions.solution import Approximate
from helmholtz.reading.problems import read_problem
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Heading, sentence

Forces = Callable[[float, Floats, Floats], Any]
KEYS = "title", "coordinates", "time", "assume", "box", "dissipative", "autonomous", "form", "positive", "seed"
TIME_PROBES = 40
SPEEDS = sp.Rational(1, 10), sp.Rational(2, 5)  # by default; forces tend to be singular at speeds 0 and 1


@dataclass(frozen=True, kw_only=True)
class Fitted(Result):
    """The answer for forces known only by their values. `approximate` is None if no fit was good."""

    verdict: str = "unknown"
    reason: str
    lagrangians: tuple[Expr, ...] = ()
    approximate: Approximate | None = None

    def document(self) -> Iterator[Block]:
        yield Heading("Verdict: unknown")
        yield sentence(self.reason)
        if self.approximate:
            yield from self.approximate.document()


def solve_callable(forces: Forces, /, *, timeout: float, **keys: Any) -> Result:
    """Fit a Lagrangian to x'' = forces(t, x, v), where t is a number and x and v are arrays."""
    with deadline(timeout):
        problem = _problem({key: value for key, value in keys.items() if value is not None})
        system = SystemView(coordinates=problem.coordinates, time=problem.time, title=problem.title)
        try:
            fitting, timed = _fitting(problem, _Sampler(forces, problem))
            found = fitting.approximation(timed)
        except TimeoutError:
            return Fitted(system=system, reason="the function could not be sampled in time", complete=False)
        except Undecided as error:
            return Fitted(system=system, reason=str(error))
    reason = "forces known only by their values allow no exact verdict"
    if found is None:
        reason += ", and no fit on this box was good"
        if fitting.best and np.isfinite(fitting.best.error):
            reason += f": the best had an acceleration error of {fitting.best.error:.2g}"
        return Fitted(system=system, reason=reason, complete=fitting.complete)
    shown = Approximate(
        found.lagrangian, found.dissipation, {x.name: ends for x, ends in found.box.items()}, found.error
    )
    return Fitted(system=system, reason=reason, approximate=shown, complete=fitting.complete)


def _problem(keys: dict[str, Any]) -> Problem:
    """The problem x'' = 0 in the same names, which has the keys read and checked."""
    if unused := [key for key in keys if key not in KEYS]:
        raise InputError(f"`{unused[0]}` does not apply to forces given as a function; these do: {', '.join(KEYS)}")
    if keys.get("form") == "natural":
        raise InputError('form = "natural" needs equations, not a function')
    names = keys.get("coordinates")
    if names is None and isinstance(box := keys.get("box"), Mapping):
        stems = (str(x).removesuffix("_dot").removesuffix("'") for x in box)
        names = [x for x in dict.fromkeys(stems) if x != str(keys.get("time", "t"))]
    if not names:
        raise InputError('forces given as a function need `coordinates`, as in coordinates=["x", "y"], or a `box`')
    names = names.replace(",", " ").split() if isinstance(names, str) else [names] if isinstance(names, Expr) else names
    names = [getattr(x, "name", x) for x in names]
    return read_problem([f"{x}'' = 0" for x in names], **keys | {"coordinates": names})


def _fitting(problem: Problem, sampler: "_Sampler") -> tuple[Fitting, bool]:
    """The accelerations are symbols in the equations, and their values data. Also whether they depend on the time."""
    space = EvolutionSpace.of(problem)
    field, data = space.field, [ddot(x) for x in space.coordinates]
    dynamics = Dynamics(Sode(space, array(map(field, data))), identity(field, len(data)), None)
    assumed = sp.Tuple(*problem.assume).free_symbols
    slow = {u: SPEEDS for u in space.velocities if u not in assumed}
    box = regular_box(field, space.variables, [], {**slow, **problem.options.box})
    points = box.test_points(TIME_PROBES, np.random.default_rng(0))
    later = np.vstack([np.roll(points[0], 1), points[1:]])
    timed = not np.array_equal(sampler(points), sampler(later))
    question = Question(dynamics, LagrangianClass.of(space, problem.options), problem.options)
    return Fitting(Posing(question), box, sampler, data), timed


class _Sampler:
    """The user's function at many points. Raises TimeoutError when the budget ends, even in the middle of a call."""

    def __init__(self, forces: Forces, problem: Problem) -> None:
        self._forces, self._n = forces, len(problem.coordinates)

    def __call__(self, points: Floats) -> Floats:
        values: Future[Floats] = Future()

        def sample() -> None:
            try:
                values.set_result(np.array([self._at(point) for point in points.T if not abandoned.is_set()]).T)
            except BaseException as error:  # the caller's thread raises it
                values.set_exception(error)

        abandoned = threading.Event()
        threading.Thread(target=contextvars.copy_context().run, args=[sample], daemon=True).start()
        try:
            return values.result(min(remaining(), threading.TIMEOUT_MAX))
        finally:
            abandoned.set()

    def _at(self, point: Floats) -> Floats:
        t, x, v = float(point[0]), point[1 : 1 + self._n], point[1 + self._n :]

        def refusal(fault: str) -> InputError:
            return InputError(f"forces(t, x, v) {fault} at t = {t:.4g}, x = {x.round(4)}, v = {v.round(4)}")

        try:
            value = np.array(self._forces(t, x.copy(), v.copy()), dtype=complex).ravel()
        except Exception as error:
            raise refusal(f"raised {error!r}") from error
        if len(value) != self._n:
            raise refusal(f"should return {self._n} acceleration(s), one for each coordinate, but gave {len(value)}")
        if value.imag.any() or not np.isfinite(value).all():
            raise refusal("is not real and finite throughout the `box`: it fails")
        return value.real
