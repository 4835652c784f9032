"""A least-squares Lagrangian on a box, for when no closed form is known. It never decides a verdict."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.budget import attempt, remaining
from helmholtz.algebra.matrices import Array
from helmholtz.algebra.numeric import Floats, evaluator, require_values
from helmholtz.algebra.tidy import tidy
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import natural_scale, regular_members
from helmholtz.inverse.fit.posing import Degrees, Posing
from helmholtz.inverse.question import Question
from helmholtz.pde import ansatz
from helmholtz.pde.box import Box, Ranges, regular_box
from helmholtz.pde.least_squares import WEIGHTS, Collocation, Fit, least_squares
from helmholtz.pde.polynomial import Basis
from helmholtz.pde.system import UNIT
from helmholtz.pde.trials import Trial

# Errors are relative to the size of the accelerations.
ROUNDING, GOOD_ENOUGH, WORTH_REFINING, USELESS = 1e-8, 1e-7, 2e-6, 1e-4
LEAST_ERROR = 1e-13  # that is stated: evaluating the formulas in floating point costs a user some digits too
REFINEMENTS = 5  # at most; they end sooner once one gains less than a third
MOST_FUNCTIONS = 900  # in one fit, whose cost is cubic in this; fewer beyond four equations
WORST_CONDITION = 1e4  # of the Hessian over the whole box, once its rows and columns are scaled
HIGHEST_ABOUT_ZERO = 6  # degree, beyond which powers about zero lose too many digits
JUDGED, FRESH = 300, 1000  # points that choose among the fits, and points that measure the one chosen


@dataclass(frozen=True)
class Approximation:
    """`error` is the largest difference of accelerations at fresh points of the box, for the formulas as they stand."""

    lagrangian: Expr
    dissipation: Expr | None
    box: Ranges
    error: float
    promoted: Witness | None = None  # an exact solution, verified, where the fit was exact to rounding
    complete: bool = True  # false if more time might have given another


def approximate(question: Question) -> Approximation | None:
    """None if no fit is good.

    Raises Undecided if a constant has no value or a function is arbitrary, and TimeoutError if time ran out first.
    """
    system, space, posing = question.system, question.space, Posing(question)
    forces = [] if system.forces is None else list(map(space.restrict, system.forces))
    data = [*system.accelerations, *space.psi.values(), *forces]
    require_values(data, space.variables)
    box = regular_box(space.field, space.variables, data, question.options.box)
    fitting = Fitting(posing, box, evaluator(system.accelerations, space.variables))
    timed = any(x.depends_on(space.time) for x in data)
    found = fitting.approximation(timed)
    if found and (promoted := fitting.promoted()):
        return replace(found, promoted=promoted)
    found = fitting.short(timed) or found
    if found is None and not fitting.complete:
        raise TimeoutError
    return found and replace(found, complete=fitting.complete)


@dataclass(frozen=True, eq=False)
class _Attempt:
    error: float
    fit: Fit
    degrees: Degrees


class Fitting:
    """Fits in ever larger spaces. The values of `accelerations` stand for the symbols `data` in the equations."""

    def __init__(
        self, posing: Posing, box: Box, accelerations: Callable[[Floats], Floats], data: Sequence[Symbol] = ()
    ) -> None:
        self.posing, self.box, self._accelerations, self._data = posing, box, accelerations, data
        self._rng, self._pool_rng = np.random.default_rng(abs(posing.question.options.seed)).spawn(2)
        self._pool = np.zeros((len(box.symbols) + len(data), 0))
        # All that a fit is judged by is sampled first, so that one cut short can still be measured.
        self._judged, self._fresh = (self._sample(box.test_points(count, self._rng)) for count in (JUDGED, FRESH))
        sizes = self._judged.points[-len(data) :] if data else accelerations(self._judged.points)
        self.size = float(abs(sizes).max()) or 1.0
        self.best: _Attempt | None = None
        self.complete = True
        self._seconds = 0.0  # that the last fit took

    def short(self, timed: bool) -> Approximation | None:
        """A few textbook terms, if they are exact but for rounding. Tried where the question restricts nothing."""
        from helmholtz.inverse.fit.short import Sample, short_fit  # its splines and filters take a while to import

        question, space, n = self.posing.question, self.posing.space, len(self.posing.space.coordinates)
        class_, is_free = question.class_, not space.psi and question.system.forces is None
        if timed or not is_free or class_.shapes_hessian or class_.homogeneous:
            return None
        training, fresh = (
            Sample(points[: 1 + 2 * n], points[1 + 2 * n :] if self._data else self._accelerations(points))
            for points in (self._judged.points, self._fresh.points)
        )
        has_friction = bool(self.posing.friction)
        try:
            found = short_fit(space.time, space.coordinates, training, fresh, has_friction, GOOD_ENOUGH * self.size)
        except TimeoutError:
            found, self.complete = None, False
        if found is None:
            return None
        error = self._stated(found.error)
        return Approximation(found.lagrangian, found.dissipation if has_friction else None, self.box.ranges, error)

    def approximation(self, timed: bool) -> Approximation | None:
        """`timed` says whether the equations hold the time."""
        try:
            self._climb(timed)
        except TimeoutError:
            self.complete = False
        if self.best is None or not self.best.error < USELESS * self.size:
            return None
        posing, fit = self.posing, self._shortened(self.best)
        if not (error := self._errors([fit], self._fresh)[0]) < USELESS * self.size:
            return None
        stiffness = self._stiffness(fit)
        lagrangian = fit[posing.core].expr()
        for p, constraint in posing.momenta.items():
            g = tidy(constraint, posing.space.velocities)
            lagrangian += fit[p].expr() * g + stiffness * g**2 / 2
        dissipation = fit[posing.friction].expr() if posing.friction else None
        return Approximation(lagrangian, dissipation, self.box.ranges, self._stated(error))

    def promoted(self) -> Witness | None:
        """If the best fit is exact to rounding, its space holds an exact solution, which is solved for and verified."""
        if self.best is None or self.best.error > ROUNDING * self.size:
            return None
        posing, system, field = self.posing, self.posing.question.system, self.posing.space.field
        generators = tuple(map(field.generator, posing.space.variables))
        trials = [Trial({f: field.one}, generators, rows) for f, rows in self.best.degrees.items()]
        squares = field.sum(g**2 for g in posing.momenta.values()) / 2
        with attempt("making a fit exact"):
            members = regular_members(posing.pde, ansatz.solve(posing.pde, trials))
            for member, stiffness in ((member, k) for member in members for k in (1, 2, 3)):
                lagrangian = posing.lagrangian(member)
                scale = 1 / member[UNIT] if UNIT in member else natural_scale(system, lagrangian)
                friction = member.get(posing.friction, field.zero) * scale if posing.friction else None
                witness = Witness(lagrangian * scale + squares * stiffness, friction)
                if posing.question.accepts(witness, guessed=True):
                    return witness
        return None

    def _stated(self, error: float) -> float:
        return _rounded_up(max(error, LEAST_ERROR * self.size))

    def _climb(self, timed: bool) -> None:
        """Through the spaces of each kind while they converge; then the best space is adapted to its fit."""
        most = int(MOST_FUNCTIONS * min(1, 2 / len(self.posing.pde.equations) ** 0.5))
        for kind in self.posing.kinds(timed):
            last = math.inf
            for degrees in self.posing.spaces(*kind, most):
                error = self._attempt(degrees).error
                if error < GOOD_ENOUGH * self.size:
                    return
                if last < 1.5 * error and sum(map(len, degrees.values())) > most / 6:
                    break
                last = error
        latest = self.best
        for _ in range(REFINEMENTS):
            if latest is None or not WORTH_REFINING * self.size < latest.error < math.inf:
                return
            with_time = any(rows[:, 0].any() for rows in latest.degrees.values())
            previous, latest = latest, self._attempt(self.posing.refined(latest.fit, with_time, most))
            if previous.error < 1.5 * latest.error:
                return

    def _attempt(self, degrees: Degrees) -> _Attempt:
        if remaining() < 4 * self._seconds:
            raise TimeoutError
        start = time.monotonic()
        candidate = self._fitted(degrees)
        self._seconds = time.monotonic() - start
        # A later fit is longer, so it has to be clearly better.
        if self.best is None or candidate.error < max(self.best.error / 2, GOOD_ENOUGH * self.size):
            self.best = candidate
        return candidate

    def _fitted(self, degrees: Degrees) -> _Attempt:
        bases = {f: Basis(self.box, rows) for f, rows in degrees.items()}
        fits = least_squares(self.posing.pde, bases, self._training, self._rng)
        errors = self._errors(fits, self._judged).reshape(-1, len(WEIGHTS))
        # The first target, the identity, gives way only to a clearly better one.
        target = int(np.argmax(errors.min(axis=1) <= max(3 * errors.min(), ROUNDING * self.size)))
        return _Attempt(errors[target].min(), fits[target * len(WEIGHTS) + errors[target].argmin()], degrees)

    def _errors(self, fits: Sequence[Fit], sample: Collocation) -> Floats:
        """The largest error of acceleration of each fit; infinite if its k-matrix is anywhere near singular."""
        posing, errors = self.posing, np.full(len(fits), np.inf)
        residuals = sample.values(posing.residuals, fits)
        extra = posing.reactions if posing.question.options.zero_multipliers else posing.reactions[:0]
        for i, (k, residual, reaction) in enumerate(
            zip(sample.values(posing.k, fits), residuals, sample.values(extra, fits))
        ):
            unit = fits[i][UNIT].coefficients[0] if UNIT in fits[i] else 1
            if unit and _is_safely_regular(k / unit, posing.question.options.positive):
                missed = abs(np.linalg.solve(k, residual[..., None])).max()
                errors[i] = max(missed, abs(reaction).max(initial=0) / abs(k).max())
        return errors

    def _shortened(self, candidate: _Attempt) -> Fit:
        """In powers, with the fewest terms and digits that keep its error."""
        posing, fit = self.posing, candidate.fit
        middle = Collocation(self._judged.symbols, self._judged.points[:, :1])
        k = middle.values(posing.k, [fit])[0, 0]
        scale = fit[UNIT].coefficients[0] if UNIT in fit else k.flat[abs(k).argmax()]
        size = abs(fit[posing.core].coefficients).max() / abs(scale)
        allowed, choices = max(1.5 * candidate.error, ROUNDING * self.size), []
        # Powers about zero show a simple Lagrangian as it is known, but lose digits at high degrees.
        simple = candidate.degrees[posing.core].sum(axis=1).max() <= HIGHEST_ABOUT_ZERO
        for origin in [self.box.centre * 0, self.box.centre] if simple else [self.box.centre]:
            powers = {f: (p * (1 / scale)).in_powers(origin) for f, p in fit.items()}
            if not origin.any():
                core = powers[posing.core]
                powers[posing.core] = core.only(~posing.is_null(core.basis.degrees))
            for digits in range(int(-math.log10(allowed / self.size)), 18):
                rounded = {f: p.rounded(size / 10**digits) if f.variables else p for f, p in powers.items()}
                if self._errors([rounded], self._judged)[0] <= allowed:
                    choices.append(rounded)
                    break
        return min(choices or [rounded], key=lambda shown: sum(len(p.coefficients) for p in shown.values()))

    def _stiffness(self, fit: Fit) -> int:
        """An M for which adding M G^2/2 makes the whole Hessian regular: its Schur complement is then positive."""
        if not self.posing.momenta:
            return 0
        k, slopes = (self._fresh.values(forms, [fit])[0] for forms in (self.posing.k, self.posing.slopes))
        return 1 + int(2 * abs(np.linalg.eigvalsh(slopes.swapaxes(1, 2) @ np.linalg.solve(k, slopes))).max())

    def _training(self, count: int) -> Collocation:
        if (missing := count - self._pool.shape[1]) > 0:
            self._pool = np.hstack([self._pool, self._sample(self.box.points(missing, self._pool_rng)).points])
        return Collocation(self._judged.symbols, self._pool[:, :count])

    def _sample(self, points: Floats) -> Collocation:
        rows = np.vstack([points, self._accelerations(points)]) if self._data else points
        return Collocation([*self.box.symbols, *self._data], rows)


def _is_safely_regular(matrices: Array, positive: bool) -> bool:
    """Whether symmetric matrices, one for each point, keep one signature and stay well away from singular."""
    if not (sizes := np.sqrt(abs(matrices).max(axis=(0, 1)))).all() or not np.isfinite(sizes).all():
        return False
    values = np.linalg.eigvalsh(matrices / np.outer(sizes, sizes))
    signs = np.sign(values)
    steady = (signs == (1 if positive else signs[0])).all()
    return bool(steady and abs(values).min() * WORST_CONDITION > abs(values).max())


def _rounded_up(value: float) -> float:
    unit = sp.Integer(10) ** (math.floor(math.log10(value)) - 1)
    return float(math.ceil(value / float(unit)) * unit)
