"""Multipliers that are polynomials in the functions of the equations, times a prefactor."""

import math
from collections.abc import Iterator

import numpy as np

from helmholtz.invariants.darboux import distinct
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.methods import LARGE, MEDIUM, SMALL, polynomials, spanned
from helmholtz.pde import trials
from helmholtz.pde.search import Rung

HIGHEST_DEGREE = 8  # the limits on size end a climb sooner, except in one or two generators


def rows_as_typed(posed: OnMultiplier) -> Iterator[Rung]:
    """Constant multiples of each equation as typed."""
    mass, parts = posed.system.mass, posed.ingredients
    if any(entry.number is None for entry in mass.flat) or np.count_nonzero(mass) > len(mass):
        seeds = []
        for a in range(len(mass)):
            row = np.full(mass.shape, posed.field.zero)
            row[a] = mass[a]
            seeds.append(parts.multiplier.solution(row + row.T))
        yield spanned(parts.pde, list(filter(parts.multiplier.allows, seeds)))


def constants(posed: OnMultiplier) -> Iterator[Rung]:
    yield spanned(posed.ingredients.pde, posed.ingredients.multiplier.seeds(posed.field.one))


def given_factors(posed: OnMultiplier) -> Iterator[Rung]:
    """The user's factors, their product and the reciprocals, times polynomials."""
    factors, parts = posed.question.factors, posed.ingredients
    fronts = [posed.field.product(factors), *factors] if factors else []
    for front in distinct([*fronts, *(1 / f for f in fronts)]):
        yield from parts.rising(front, parts.generators, range(HIGHEST_DEGREE), SMALL)


def metrics(posed: OnMultiplier) -> Iterator[Rung]:
    """Multipliers free of the velocities, to degree two. For one equation the prefactor is all of it."""
    parts, several = posed.ingredients, len(posed.space.free) > 1
    if parts.allows_metric:
        yield from parts.rising(posed.field.one, parts.kinetic, (1, 2) if several else (), MEDIUM)
        for prefactor in parts.metric_prefactors:
            yield from parts.rising(prefactor, parts.kinetic, (0, 1, 2) if several else (0,), MEDIUM)


def higher_metrics(posed: OnMultiplier) -> Iterator[Rung]:
    parts = posed.ingredients
    if parts.allows_metric and len(posed.space.free) > 1 and parts.metric_prefactors:
        yield from parts.rising(parts.metric_prefactors[0], parts.kinetic, (3, 4), LARGE)


def in_everything(posed: OnMultiplier) -> Iterator[Rung]:
    """Where the alternative Lagrangians usually are. A degree that the user asks for has no limit."""
    parts, asked = posed.ingredients, posed.question.options.degree
    degrees, limit = ((1, 2), 2 * SMALL) if asked is None else (range(1, asked + 1), math.inf)
    yield from parts.rising(posed.field.one, parts.generators, degrees, limit)


def in_the_forces(posed: OnMultiplier) -> Iterator[Rung]:
    """Metrics in what the conditions are written with, the functions of the known forces included."""
    parts = posed.ingredients
    generators = trials.generators_in([*parts.pde.coefficients(), *np.asarray(posed.system.forces)], parts.base)
    for degree in 1, 2, 3, 4:
        yield polynomials(parts.pde, parts.multiplier.seeds(posed.field.one), generators, degree, MEDIUM)


def with_poles(posed: OnMultiplier) -> Iterator[Rung]:
    """Higher degrees, and negative powers of what the forces are divided by."""
    parts, poles = posed.ingredients, trials.poles_of(posed.system.accelerations)
    for prefactor in distinct([posed.field.one, *parts.metric_prefactors]):
        yield from parts.rising(prefactor, parts.kinetic, range(3, HIGHEST_DEGREE + 1), LARGE, poles)
        yield from parts.rising(prefactor, parts.generators, range(1, HIGHEST_DEGREE + 1), MEDIUM, poles)
