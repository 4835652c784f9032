"""Whether the data support a model: the grounds to refuse one, and those to doubt it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from sympy import Symbol

from helmholtz.numerics import reasons
from helmholtz.numerics.balance import STENCIL, Balance, Width
from helmholtz.numerics.evaluation import Floats
from helmholtz.numerics.forecast import Forecasts
from helmholtz.numerics.library import body_and_axis
from helmholtz.numerics.regression import Fit, solved
from helmholtz.numerics.scale import normalised
from helmholtz.numerics.smoothing import Curve
from helmholtz.numerics.terms import Term, Variables, with_plain_symbols
from helmholtz.numerics.uncertainty import Uncertainty

CLEAR = 1.5  # the spread of a coordinate over its noise, below which it shows no motion
DOUBTFUL, ROUGH, USELESS = 0.02, 0.04, 0.25  # shares of an acceleration that a model misses
POOR = 0.4  # the error of one forecast in four, relative to the spread of the coordinate
OUTLYING = 10  # times the usual variance, at which a stretch is not the same rig: a knock, a hand, a jump
LEAST_MASS = 1e-3  # of the mean
THIN, THICKEST = 3, 0.05  # times the noise, and times their spread, within which positions lie on a surface
FLAT = 30  # the radius of an arc over its spread, beyond which it is a line
LOOSER = 3  # times a standard error, from which a remark says what another law of friction would make of it
FEW = 4  # coordinates, up to which surfaces are looked for


def only_noise(curve: Curve, variables: Variables) -> list[int]:
    """A heavy body may well move less than its noise, if others move."""
    positions = curve.recording.positions
    still = np.flatnonzero(_is_still(curve))
    return [
        int(i)
        for i in still
        if not _body(variables.positions[i].name).endswith("_") or len(still) == positions.shape[1]
    ]


def spreads(curve: Curve, variables: Variables) -> Floats:
    """The standard deviation of each coordinate; for a body, along the axis on which it moves most."""
    bodies, own = np.array([_body(x.name) for x in variables.positions]), curve.recording.positions.std(axis=0)
    return np.array([own[bodies == body].max() for body in bodies])


def _body(name: str) -> str:
    """NAME_ for NAME_x; any other coordinate stands alone."""
    return found[0] if (found := body_and_axis(name)) and found[0].endswith("_") else name


def _is_still(curve: Curve) -> np.ndarray:
    own = curve.recording.positions.std(axis=0)
    return own < CLEAR * curve.noise[: len(own)]


def is_outlying(fit: Fit) -> np.ndarray:
    """By window."""
    slices = fit.balance.windows.slices
    return np.concatenate(
        [(fit.variances[s] > OUTLYING * np.median(fit.variances[s], axis=0)).any(axis=1) for s in slices]
    )


def misfits(fit: Fit, spread: Uncertainty) -> Floats:
    """The share of each acceleration that is missed beyond the noise, in the windows that show it most clearly."""
    windows, is_usual = fit.balance.windows, ~is_outlying(fit)
    squares = fit.errors**2, spread.noise, windows.accelerations**2
    parts = [np.flatnonzero(is_usual[own]) + own.start for own in windows.slices if is_usual[own].any()]
    missed, noise, sizes = (np.array([rows[own].mean(axis=0) for own in parts]) + 1e-300 for rows in squares)
    chance = 1 + 6 / np.sqrt([[len(own)] for own in parts])
    shares = np.sqrt(np.maximum(missed - chance * noise, 0) / sizes)
    return shares[(sizes / noise).argmax(axis=0), range(shares.shape[1])]


def doubts(fit: Fit, missed: Floats, curve: Curve, forecasts: Forecasts) -> Iterator[reasons.Doubt]:
    windows = fit.balance.windows
    names = list(map(with_plain_symbols, windows.variables.positions))
    if missed.max() > DOUBTFUL:
        yield reasons.Misfit(names[missed.argmax()], float(missed.max()))
    errors = np.quantile(forecasts.errors, 0.75, axis=1, method="higher") / spreads(curve, windows.variables)
    errors[_is_still(curve)] = 0
    if errors.max() > POOR:
        yield reasons.PoorForecast(names[errors.argmax()], float(errors.max()))
    if is_less_than_a_swing(fit, curve):
        yield reasons.LessThanASwing()
    if _is_nearly_singular(fit):
        yield reasons.NearlySingular()
    # An orbit is a conic, and yet shows the force at each distance.
    has_distances = any(
        term.expr.is_Pow and not term.expr.is_polynomial() for term in fit.balance.terms if not term.is_friction
    )
    if 1 < len(names) <= FEW and not has_distances and _lies_on_a_surface(curve):
        yield _circle(curve, names) or reasons.OnASurface()


def is_one_orbit(fit: Fit, curve: Curve) -> bool:
    """One coordinate in one run, whose energy nothing changes."""
    is_free = not curve.recording.driven and not any(term.is_friction for term in fit.balance.terms)
    is_lone = fit.errors.shape[1] == 1 and curve.recording.is_one_run
    return bool(is_free and is_lone and not is_less_than_a_swing(fit, curve))


def other_friction(fit: Fit, errors: Floats, offered: Sequence[Term]) -> list[reasons.OtherFriction]:
    """The term of D whose error grows most if a second law acts on its velocity, as dry friction beside viscous."""
    terms, growths = fit.balance.terms, []
    rubbed = {term.symbols for term in terms if term.is_friction}
    others = [term for term in offered if term.is_friction and term.symbols in rubbed and term not in terms]
    if not others:
        return []
    own, slopes = normalised(fit)[1], fit.slopes(Balance.of(fit.balance.windows, others))
    rows = own.T @ fit.slopes()
    inverse = solved(rows @ rows.T, np.identity(len(rows)))
    variances = np.diag(own @ inverse @ own.T)
    for other, row in zip(others, slopes):
        shares = inverse @ rows @ row
        added = (own @ shares) ** 2 / max(np.sum((row - shares @ rows) ** 2), 1e-300)
        alike = (k for k, term in enumerate(terms) if term.is_friction and term.symbols == other.symbols)
        growths += [(float(np.sqrt(1 + added[k] / variances[k])), k, other) for k in alike]
    growth, k, other = max(growths, key=lambda found: found[0])
    shown = with_plain_symbols(terms[k].expr), with_plain_symbols(other.expr)
    return [reasons.OtherFriction(*shown, growth * float(errors[k]))] if growth > LOOSER else []


def _circle(curve: Curve, names: Sequence[Symbol]) -> reasons.OnACircle | None:
    """The bob of a pendulum in a video has two columns, and one degree of freedom."""
    if len(names) != 2:
        return None
    middle = curve.recording.positions.mean(axis=0)
    points = curve.recording.positions - middle
    centre = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(axis=1))[0][:2]
    radii, size = np.hypot(*(points - centre).T), points.std(axis=0).max()
    if radii.std() > THIN * curve.noise[:2].max() + 1e-4 * size or radii.mean() > FLAT * size:
        return None
    x, y = (round(float(c), 2 - int(np.floor(np.log10(radii.mean())))) + 0.0 for c in middle + centre)
    return reasons.OnACircle(tuple(names), (x, y))


def undetermined(fit: Fit, errors: Floats) -> list[reasons.Doubt]:
    """The terms of L within two standard errors of zero. The forces on an unknown mass are unknown with it."""
    terms = fit.balance.terms
    vague = [k for k, c in enumerate(fit.coefficients) if abs(c) < 2 * errors[k] and not terms[k].is_friction]
    named = [k for k in vague if fit.balance.masses[k]] or vague
    return [reasons.Undetermined(tuple(with_plain_symbols(terms[k].expr) for k in named))] if named else []


def _is_nearly_singular(fit: Fit) -> bool:
    """At single points, which the windows of the fit average over."""
    windows, kept = fit.balance.windows, [k for k, masses in enumerate(fit.balance.masses) if masses]
    firsts = np.arange(0, windows.states.shape[1] - len(STENCIL), 1 + len(windows.forces) // FEW)
    points = replace(windows, widths=[Width.of(firsts, np.ones(1), 1)])
    masses = Balance.of(points, [fit.balance.terms[k] for k in kept]).mass(fit.coefficients[kept])
    return bool(np.linalg.eigvalsh(masses / np.sqrt(np.outer(fit.inertias, fit.inertias))).min() < LEAST_MASS)


def is_less_than_a_swing(fit: Fit, curve: Curve) -> bool:
    """Of a lone run: several throws of a ball do show its law."""
    return curve.recording.is_one_run and max(_turns(v, fit) for v in fit.balance.windows.velocities) < 2


def _turns(velocity: Floats, fit: Fit) -> int:
    """Of direction; or, for what keeps going round, from speeding up to slowing down."""
    windows = fit.balance.windows
    counts = []
    for values in windows.mean(velocity), windows.rate(velocity):
        narrow = values[windows.slices[0]]
        counts.append(np.count_nonzero(np.diff(np.sign(narrow[abs(narrow) > 0.5 * np.sqrt((narrow**2).mean())]))))
    return int(counts[0] or counts[1] // 8)


def _lies_on_a_surface(curve: Curve) -> bool:
    """A plane or a quadric, to within the noise: a bob that is tracked in x and y, or one mode of a chain."""
    positions = curve.recording.positions
    sample, sizes = positions[:: -(-len(positions) // 2000)], positions.std(axis=0)
    x, noise = ((sample - positions.mean(axis=0)) / sizes).T, np.maximum(curve.noise[: len(sizes)] / sizes, 1e-6)
    for degree in 1, 2:
        choices = [c for d in range(1, degree + 1) for c in combinations_with_replacement(range(len(x)), d)]
        columns = np.array([x[list(choice)].prod(axis=0) for choice in choices]).T
        thickness = np.linalg.svd(columns - columns.mean(axis=0), compute_uv=False)[-1] / len(sample) ** 0.5
        if thickness < min(THIN * noise.max(), THICKEST):
            return True
    return False
