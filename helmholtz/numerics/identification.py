"""From a recording to a model: smooth, choose the terms on one part, judge them on the rest, and fit them on all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from sympy import Expr, Float, Rational, Symbol

from helmholtz.errors import Undecided
from helmholtz.numerics import choosing, diagnosis, inner, reasons, spans
from helmholtz.numerics.balance import Balance, Grid, Span
from helmholtz.numerics.evaluation import Floats
from helmholtz.numerics.forecast import Forecasts, forecasts
from helmholtz.numerics.given import Family, Member, Tangent, best_member, with_numbers
from helmholtz.numerics.library import Library
from helmholtz.numerics.reasons import Stage
from helmholtz.numerics.recording import Recording
from helmholtz.numerics.regression import RESOLUTION, Fit, at_rest, fitted
from helmholtz.numerics.scale import normalised
from helmholtz.numerics.selection import Model
from helmholtz.numerics.smoothing import Curve, smoothed
from helmholtz.numerics.terms import Term, Variables, with_plain_symbols
from helmholtz.numerics.uncertainty import LEAST_ERROR, Uncertainty, supported
from helmholtz.reason import Reason

# Points of the grid, times the coordinates: on which terms are chosen, noise is drawn, and the last fit is made.
CHOOSING, DRAWING, FITTING = 48_000, 60_000, 1_500_000
FEWEST_WINDOWS = 10


@dataclass(frozen=True)
class Setting:
    variables: Variables
    angles: frozenset[Symbol] = frozenset()
    factors: tuple[Expr, ...] = ()
    fixed: tuple[tuple[str, float], ...] = ()
    family: Family | None = None  # a given Lagrangian
    seed: int = 0


class Estimate(NamedTuple):
    """Terms with their coefficients, rounded, and the standard errors of these."""

    terms: Sequence[Term]
    coefficients: Sequence[Expr]
    errors: Floats
    forecasts: Forecasts


@dataclass(eq=False)
class Findings:
    estimate: Estimate
    curve: Curve
    fit: Fit  # on the whole recording, or on stretches from all over it
    misfits: Floats
    doubts: list[reasons.Doubt]
    remarks: list[Reason]
    constants: dict[Expr, tuple[Expr, float]] = field(default_factory=dict)  # with value and standard error
    neighbours: Sequence[Estimate | None] = (None, None)  # the next simpler and the next richer
    rivals: Sequence[tuple[Term, Term]] = ()
    settled: inner.Settled | None = None  # the numbers inside its terms


class Study:
    """Of one recording. Raises Undecided, with a `Refusal`, where the data support no model."""

    def __init__(self, recording: Recording, setting: Setting) -> None:
        self.setting, self._rows, self.curve = setting, len(recording), smoothed(recording)
        self._rng = np.random.default_rng(abs(setting.seed))
        if still := diagnosis.only_noise(self.curve, setting.variables):
            raise Undecided(reasons.OnlyNoise(tuple(with_plain_symbols(setting.variables.positions[i]) for i in still)))
        self._moving = spans.moving(self.curve)
        training, self._held_out = spans.split(self.curve, self._moving)
        if not training:
            raise Undecided(reasons.TooShort(self._rows))
        self._training = self._grid(training, CHOOSING)
        if len(self._training.windows.widths[0].firsts) < FEWEST_WINDOWS:
            raise Undecided(reasons.TooShort(self._rows))
        self.model: Model | Member = self._given(setting.family) if setting.family else self._searched()

    @property
    def fit(self) -> Fit:
        """On the part that the terms were chosen on."""
        return self.model.fit if isinstance(self.model, Model) else self._tangent(self.model, self._training).fit

    @property
    def score(self) -> float:
        """By which readings of one recording in different units compare; the lower the better."""
        windows = self._training.windows
        own = self.model.score if isinstance(self.model, Model) else self.fit.deviance
        return (own - len(windows) * np.log((windows.accelerations**2).mean(axis=0)).sum()) / len(windows)

    def findings(self) -> Iterator[Stage | Findings]:
        """Ever more complete."""
        yield Stage("errors")
        if isinstance(self.model, Member):
            yield self._of_member(self.model)
            return
        if (active := choosing.active_friction(self.model)) > choosing.SLIGHT:
            raise Undecided(reasons.FeedsEnergy())
        model = choosing.pruned(self.model, self._training, self._rng)
        found = self._of_model(model)
        found.doubts += [reasons.GainsEnergy()] if active else []
        yield found
        yield Stage("neighbours")
        moved = partial(inner.moved, sums=found.settled.sums if found.settled else {})
        others = (self._roughly(other.fit) if other else None for other in choosing.neighbours(model))
        found.neighbours = [other._replace(terms=moved(other.terms)) if other else None for other in others]
        found.rivals = [(one, other) for one, other in map(moved, choosing.rivals(model, self._rng))]
        yield found

    def _searched(self) -> Model:
        setting, windows = self.setting, self._training.windows
        library = partial(
            Library,
            setting.variables,
            windows.positions.T,
            angles=setting.angles,
            factors=setting.factors,
            fixed=setting.fixed,
        )
        model = choosing.best_model(windows, library, setting.angles)
        if model is None or choosing.ERRORS_A_TERM * len(model.chosen) > model.fit.errors.size:
            raise Undecided(reasons.TooShort(self._rows))
        return model

    def _given(self, family: Family) -> Member:
        if (member := best_member(family, self._training.windows, self._rng)) is None:
            raise Undecided(reasons.NoDefiniteMass())
        return member

    def _of_model(self, model: Model) -> Findings:
        whole, sample = self._whole()
        balance = Balance.of(whole.windows, model.fit.balance.terms)
        if (start := Fit.at(balance, model.fit.coefficients) or Fit.at(balance, at_rest(balance))) is None:
            raise Undecided(reasons.NoDefiniteMass())
        fit, directions = normalised(fitted(start).without_idle_terms())
        known = [c for factor in self.setting.factors for c in factor.atoms(Float)] + [c for _, c in self.setting.fixed]
        settled = inner.settled(fit, directions, inner.numbers_in(fit.balance.terms, known), sample, self._rng)
        found = self._findings(model.fit, *normalised(settled.fit), whole, sample)[0]
        offered = [term for term in model.selection.balance.terms if term.is_friction]
        errors = np.sqrt(found.estimate.errors**2 + settled.variances)
        found.remarks += diagnosis.other_friction(found.fit, errors, inner.moved(offered, settled.sums))
        return replace(found, estimate=found.estimate._replace(errors=errors), settled=settled)

    def _of_member(self, trained: Member) -> Findings:
        whole, sample = self._whole()
        tangent = self._tangent(member := trained.refined(whole.windows), whole)
        training = self._tangent(trained, self._training).fit
        found, covariance = self._findings(training, tangent.fit, tangent.directions, whole, sample)

        def rounded(expr: Expr) -> tuple[Expr, float]:
            error = tangent.error(expr, covariance)
            return supported(np.array([member.value(expr)]), np.array([[error**2]]))[0], error

        family = member.family
        numbers = {family.constants[j]: rounded(family.constants[j])[0] for j in family.inner}
        terms = [replace(term, motion=with_numbers(term.motion, numbers)) for term in family.terms]
        values = [c if c.is_Rational else value for c, value in zip(family.coefficients, found.estimate.coefficients)]
        found.estimate = found.estimate._replace(terms=terms, coefficients=values)
        found.constants = {expr: rounded(expr) for expr in tangent.determined()}
        found.doubts += [reasons.ActiveFriction()] if choosing.feeds_energy(tangent.fit) else []
        return found

    def _findings(
        self, trained: Fit, fit: Fit, directions: Floats, whole: Grid, sample: Grid
    ) -> tuple[Findings, Floats]:
        """`trained` has not seen the held-out spans. Also gives the covariance."""
        curve, names, terms = self.curve, self.setting.variables.positions, fit.balance.terms
        share = len(sample.windows) / len(whole.windows)
        if sample is not whole:
            fit = Fit.at(Balance.of(sample.windows, terms), fit.coefficients) or fit
        spread = Uncertainty.of(fit, sample if len(fit.errors) == len(sample.windows) else whole, directions, self._rng)
        missed, is_given = diagnosis.misfits(fit, spread), self.setting.family is not None
        if missed.max() > diagnosis.USELESS:
            if diagnosis.is_less_than_a_swing(fit, curve):
                raise Undecided(reasons.TooShort(self._rows))
            worst = with_plain_symbols(names[missed.argmax()])
            raise Undecided(reasons.NothingFits(worst, min(float(missed.max()), 1.0), is_given))
        values = fit.coefficients - spread.bias
        if (np.sign(values) != np.sign(fit.coefficients)).any() or Fit.at(fit.balance, values) is None:
            values = fit.coefficients
        covariance = share * spread.covariance + np.diag(LEAST_ERROR * values * directions.any(axis=1)) ** 2
        estimate = self._estimate(replace(fit, coefficients=values), covariance, trained)
        doubts = list(diagnosis.doubts(fit, missed, curve, estimate.forecasts))
        doubts += [] if is_given else diagnosis.undetermined(fit, estimate.errors)
        remarks = self._remarks(fit, spread.is_beyond_noise and missed.max() > RESOLUTION, whole)
        return Findings(estimate, curve, fit, missed, doubts, remarks), covariance

    def _remarks(self, fit: Fit, is_beyond_noise: bool, whole: Grid) -> list[Reason]:
        curve = self.curve
        fragments, rough = self._rows - curve.outliers - len(curve.recording), float(diagnosis.is_outlying(fit).mean())
        used = whole.step * whole.windows.states.shape[1] / spans.duration(self._moving)
        resting = 1 - spans.duration(self._moving) / float((curve.knots.ends - curve.knots.starts).sum())
        return [
            *([reasons.BeyondNoise()] if is_beyond_noise else []),
            *([reasons.OneOrbit()] if diagnosis.is_one_orbit(fit, curve) else []),
            *([reasons.Outliers(curve.outliers)] if curve.outliers else []),
            *([reasons.Fragments(fragments)] if fragments > 0 else []),
            *([reasons.AtRest(resting)] if resting > 0.01 else []),
            *([reasons.RoughStretches(rough)] if rough > 0.01 else []),
            *([reasons.Thinned(used)] if used < 0.95 else []),
        ]

    def _roughly(self, trained: Fit) -> Estimate:
        fit, directions = normalised(trained)
        spread = Uncertainty.of(fit, self._training, directions, self._rng, choosing.QUICK_DRAWS // 2)
        return self._estimate(fit, spread.covariance, trained)

    def _estimate(self, fit: Fit, covariance: Floats, trained: Fit) -> Estimate:
        if (predicted := forecasts(trained, self.curve, self._held_out)) is None:
            raise Undecided(reasons.TooShort(self._rows))
        values = [
            Rational(1, 2) if value == 0.5 and isinstance(value, float) else value
            for value in supported(fit.coefficients, covariance, are_tied=self.setting.family is not None)
        ]
        return Estimate(fit.balance.terms, values, np.sqrt(np.diag(covariance)), predicted)

    def _tangent(self, member: Member, grid: Grid) -> Tangent:
        if (tangent := member.tangent(grid.windows)) is None:
            raise Undecided(reasons.NoDefiniteMass())
        return tangent

    def _whole(self) -> tuple[Grid, Grid]:
        """All of the recording, within bounds; and as much of it as noise is drawn on."""
        whole = self._grid(self._moving, FITTING)
        is_small = whole.windows.positions.size <= DRAWING
        return whole, whole if is_small else self._grid(self._moving, DRAWING)

    def _grid(self, own: Sequence[Span], size: int) -> Grid:
        variables = self.setting.variables
        return Grid(self.curve, variables, spans.thinned(self.curve, own, size // max(len(variables.positions), 3)))
