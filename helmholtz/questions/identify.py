"""`identify`: a Lagrangian and its friction from recorded positions."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from sympy import Expr, S

from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.numerics import angles, latency, reasons
from helmholtz.numerics.diagnosis import spreads
from helmholtz.numerics.forecast import Dynamics
from helmholtz.numerics.given import Family
from helmholtz.numerics.identification import Estimate, Findings, Setting, Study
from helmholtz.numerics.recording import Recorded, Recording
from helmholtz.numerics.scale import free_scales
from helmholtz.numerics.terms import Term, Variables, real, sums, with_plain_symbols, with_real_symbols
from helmholtz.reason import Reason
from helmholtz.results.identify import ByTerm, Identification, Inner, Measured, Neighbour, Rival, Traces, Validation
from helmholtz.results.system import SystemView

DRAWN_FORECASTS, DRAWN_POINTS = 3, 1500
PLAINLY_BETTER = 0.2  # in the logarithm of the errors' variance


def run(problem: Problem, recorded: Recorded, problem_file: bool = False) -> Iterator[Identification | Reason]:
    recording, names = recorded.recording, recorded.names
    remarks: list[Reason] = [reasons.Motionless(tuple(dict(recorded.fixed)))] if recorded.fixed else []
    remarks += [reasons.Incomplete(recorded.incomplete)] if recorded.incomplete else []
    blank = Identification(
        system=SystemView.of(problem),
        verdict="unknown",
        units={x: unit for x, unit in recorded.units.items() if x not in dict(recorded.fixed)},
        rows=len(recording),
        runs=int(recording.runs[-1]) + 1,
        remarks=tuple(remarks),
    )
    yield reasons.Stage("terms")
    try:
        study, read, degrees = _best_study(recorded, _setting(problem, recorded))
        study, lag = _in_step(study, read)
        remarks += [reasons.Delayed(lag)] if lag else []
        if degrees:
            is_inferred = not {names[i] for i in degrees} <= recorded.degrees
            remarks += [reasons.InDegrees(tuple(problem.coordinates[i] for i in sorted(degrees)), is_inferred)]
        blank = replace(
            blank, remarks=tuple(remarks), units={**blank.units, **{x: "rad" for x in names if x in recorded.angles}}
        )
        for found in study.findings():
            yield found if isinstance(found, Reason) else replace(_record(blank, found), _is_file=problem_file)
    except Undecided as why:
        yield replace(
            blank, verdict="too-short" if isinstance(why.reason, reasons.TooShort) else "no-fit", reason=why.reason
        )


def _setting(problem: Problem, recorded: Recorded) -> Setting:
    variables, family = Variables.named(problem.time.name, recorded.names), None
    if problem.lagrangian is not None:
        for v in (v for v in variables.velocities if not with_real_symbols(problem.lagrangian).has(v)):
            raise InputError(f"the `lagrangian` does not hold the velocity {v}; leave its column out of `coordinates`")
        family = Family.of(variables, *map(with_real_symbols, (problem.lagrangian, problem.dissipation or S.Zero)))
    factors = tuple(map(with_real_symbols, problem.options.factors))
    return Setting(
        variables, frozenset(map(real, recorded.angles)), factors, recorded.fixed, family, problem.options.seed
    )


def _best_study(recorded: Recorded, setting: Setting) -> tuple[Study, Recording, set[int]]:
    """Where angles may be in degrees or in radians, the better fit tells. With its reading, and those in degrees."""
    kinds = recorded.angles, recorded.degrees, recorded.radians
    columns = ([i for i, x in enumerate(recorded.names) if x in kind] for kind in kinds)
    studies, refusals = [], []
    for recording, degrees in angles.readings(recorded.recording, *columns):
        try:
            studies.append((Study(recording, setting), recording, degrees))
        except Undecided as why:
            refusals.append(why)
    if not studies:
        raise refusals[0]
    return min(studies, key=lambda found: found[0].score) if studies[1:] else studies[0]


def _in_step(study: Study, recording: Recording) -> tuple[Study, float]:
    """A late force passes for less friction, so the forces are delayed if that fits plainly better."""
    if recording.driven and (lag := latency.suggested(study.fit, recording.usual_step)):
        with suppress(Undecided):
            other = Study(latency.delayed(recording, lag), study.setting)
            if other.score < study.score - PLAINLY_BETTER:
                return other, lag
    return study, 0


def _record(blank: Identification, found: Findings) -> Identification:
    estimate, windows, names = found.estimate, found.fit.balance.windows, [x.name for x in blank.system.coordinates]
    lagrangian, dissipation = _formulas(estimate)
    references = [k for k, _ in free_scales(found.fit) if not estimate.errors[k]]
    scale = [reasons.FreeScale(tuple(_shown(estimate.terms[k]) for k in references))] if references else []
    signs = [-1 if term.is_friction else 1 for term in estimate.terms]
    simpler, richer = (other and _neighbour(other, found, names) for other in found.neighbours)
    moving = [*found.curve.recording.positions.T, *windows.velocities]
    return replace(
        blank,
        verdict="doubtful" if found.doubts else "identified",
        doubts=tuple(found.doubts),
        lagrangians=(lagrangian,),
        dissipation=dissipation,
        coefficients=_by_term(estimate, [float(sign * c) for sign, c in zip(signs, estimate.coefficients)]),
        uncertainties=_by_term(estimate, [_short(error) for error in estimate.errors]),
        constants={
            with_plain_symbols(c): Measured(float(value), _short(error))
            for c, (value, error) in found.constants.items()
        },
        inner=tuple(
            Inner(with_plain_symbols(number.within), number.value, _short(error))
            for number, error in (found.settled.errors if found.settled else {}).items()
        ),
        validation=_validation(estimate, found, names),
        misfit=dict(zip(names, map(_short, found.misfits))),
        ranges={x.name: _range(values) for x, values in zip(windows.variables.all[1:], moving)},
        noise=dict(zip(names, map(_short, found.curve.noise))),
        simpler=simpler,
        richer=richer,
        indistinguishable=tuple(
            Rival("dissipation" if one.is_friction else "lagrangian", _shown(one), _shown(other))
            for one, other in found.rivals
        ),
        remarks=(*scale, *blank.remarks, *found.remarks),
        _traces=_traces(found, names),
    )


def _shown(term: Term) -> Expr:
    return with_plain_symbols(term.expr)


def _formulas(estimate: Estimate) -> tuple[Expr, Expr | None]:
    terms = [Term(_shown(term), is_friction=term.is_friction) for term in estimate.terms]
    lagrangian, dissipation = sums(terms, estimate.coefficients)
    return lagrangian, None if dissipation == 0 else dissipation


def _by_term(estimate: Estimate, numbers: list[float]) -> ByTerm:
    pairs = list(zip(estimate.terms, numbers))
    return ByTerm(*({_shown(term): x for term, x in pairs if term.is_friction == side} for side in (False, True)))


def _short(value: float) -> float:
    return float(f"{value:.2g}")


def _range(values: np.ndarray) -> tuple[float, float]:
    digits = 2 - int(np.floor(np.log10(np.ptp(values) or 1)))
    return round(float(values.min()), digits) + 0.0, round(float(values.max()), digits) + 0.0  # never -0.0


def _validation(estimate: Estimate, found: Findings, names: list[str]) -> Validation:
    forecasts = estimate.forecasts
    with np.errstate(over="ignore"):
        errors = np.sqrt((forecasts.errors**2).mean(axis=1))
    relative = _short((errors / spreads(found.curve, found.fit.balance.windows.variables)).max())
    return Validation(
        len(forecasts.pieces), float(f"{forecasts.horizon:.3g}"), dict(zip(names, map(_short, errors))), relative
    )


def _neighbour(other: Estimate, found: Findings, names: list[str]) -> Neighbour:
    own = found.estimate.terms
    added, removed = ([t for t in one if t not in two] for one, two in ((other.terms, own), (own, other.terms)))
    return Neighbour(
        *_formulas(other), tuple(map(_shown, added)), tuple(map(_shown, removed)), _validation(other, found, names)
    )


def _traces(found: Findings, names: list[str]) -> Traces:
    """The forecasts are laid end to end, and so are the stretches of the fit."""
    forecasts, curve, windows = found.estimate.forecasts, found.curve, found.fit.balance.windows
    length, gap = forecasts.times[-1, 0] - forecasts.times[0, 0], np.full((1, 1 + len(names)), np.nan)
    recorded, predicted = [], []
    for k, piece in enumerate(forecasts.pieces[:DRAWN_FORECASTS]):
        times, rows = forecasts.times[:, k], curve.recording
        inside = np.flatnonzero((curve.pieces == piece) & (rows.times >= times[0]) & (rows.times <= times[-1]))
        inside = inside[:: 1 + DRAWN_FORECASTS * len(inside) // DRAWN_POINTS]
        shift = 1.1 * k * length - times[0]
        recorded += [np.c_[rows.times[inside] + shift, rows.positions[inside]], gap]
        predicted += [np.c_[times + shift, forecasts.predicted[:, :, k]], gap]
    step, narrow = np.median(np.diff(windows.states[0])), windows.widths[0]
    residuals = np.c_[step * (narrow.firsts + len(narrow.kernel) // 2), found.fit.errors[windows.slices[0]]]
    energy, loss = Dynamics(found.fit).energy(windows)
    power = loss - (windows.forces * windows.velocities).sum(axis=0)
    end = int(np.argmax(np.r_[abs(np.diff(windows.states[0]) - step) > step / 2, True])) + 1  # of the first stretch
    balance = energy + step * (np.cumsum(power) - (power + power[0]) / 2)
    every = slice(0, end, 1 + end // DRAWN_POINTS)
    tables = np.vstack(recorded), np.vstack(predicted), residuals[:: 1 + len(residuals) // DRAWN_POINTS]
    by_name = [{x: (table[:, 0], table[:, i]) for i, x in enumerate(names, 1)} for table in tables]
    curves = ((windows.states[0, every], y[every]) for y in (energy, balance))
    return Traces(**dict(zip(Traces.__annotations__, [*by_name, *curves])))
