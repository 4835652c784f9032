"""A Lagrangian of a few textbook terms for accelerations that are known at any point, by the search of `identify`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from sympy import Expr, S, Symbol

from helmholtz.algebra.budget import remaining
from helmholtz.numerics.balance import Balance, Windows, at_points
from helmholtz.numerics.choosing import searched
from helmholtz.numerics.evaluation import Floats
from helmholtz.numerics.library import Library
from helmholtz.numerics.regression import Fit
from helmholtz.numerics.scale import normalised
from helmholtz.numerics.terms import Term, Variables, sums, with_plain_symbols
from helmholtz.numerics.uncertainty import rounded

MOST_COORDINATES = 4
MOST_READINGS = 8  # of which coordinates are angles: all for three
STEP = 2e-3  # of the stencil, as a share of the time in which a state crosses its box
SECONDS_A_READING = 3  # that must be left of the budget


class Sample(NamedTuple):
    states: Floats  # rows for the time, the positions and the velocities
    accelerations: Floats


class Short(NamedTuple):
    lagrangian: Expr
    dissipation: Expr | None
    error: float  # the largest, of an acceleration at the fresh points


def short_fit(
    time: Symbol, coordinates: Sequence[Symbol], training: Sample, fresh: Sample, with_friction: bool, allowed: float
) -> Short | None:
    """None unless some such Lagrangian has at most the error `allowed`. Raises TimeoutError if time is short."""
    if len(coordinates) > MOST_COORDINATES:
        return None
    variables = Variables.named(time.name, [x.name for x in coordinates])
    windows, others = (_windows(variables, sample) for sample in (training, fresh))
    x = variables.positions
    origins: dict[Expr, Expr] = dict.fromkeys([*x, *(a - b for a, b in combinations(x, 2))], S.Zero)
    for angles in islice(_readings(x), MOST_READINGS):
        if remaining() < SECONDS_A_READING:
            raise TimeoutError
        model = searched(windows, Library(variables, windows.positions.T, origins, angles, with_friction=with_friction))
        if model and abs(model.fit.errors).max() <= allowed:
            fit = normalised(model.fit)[0]
            if found := _with_fewest_digits(fit, Balance.of(others, fit.balance.terms), allowed):
                return found
    return None


def _windows(variables: Variables, sample: Sample) -> Windows:
    n = len(sample.accelerations)
    rates = abs(np.vstack([sample.states[1 + n :], sample.accelerations])).max(axis=1)
    return at_points(variables, *sample, STEP / (rates / np.ptp(sample.states[1:], axis=1)).max())


def _readings(coordinates: Sequence[Symbol]) -> Iterator[frozenset[Symbol]]:
    n = len(coordinates)
    for count in dict.fromkeys([n, *range(n)]):
        yield from map(frozenset, combinations(coordinates, count))


def _with_fewest_digits(fit: Fit, fresh: Balance, allowed: float) -> Short | None:
    """The error is that of the digits as they stand. They may cost a little accuracy, but not much."""

    def error(values: Iterable[Expr | float]) -> float:
        other = Fit.at(fresh, np.array(list(map(float, values))))
        return math.inf if other is None else float(abs(other.errors).max())

    enough = min(allowed, max(3 * error(fit.coefficients), allowed / 100))
    terms = [Term(with_plain_symbols(term.expr), is_friction=term.is_friction) for term in fit.balance.terms]
    for digits in range(1, 15):
        values = [rounded(c, math.floor(math.log10(abs(c))) + 1 - digits) for c in fit.coefficients]
        if error(values) <= enough:
            lagrangian, dissipation = sums(terms, [S.Half if float(c) == 0.5 else c for c in values])
            return Short(lagrangian, dissipation, error(values))
    return None
