"""Multipliers by quadrature: for functions of few enough variables, the conditions reduce to a flat connection."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.element import divisors
from helmholtz.algebra.elementary import local_power
from helmholtz.algebra.matrices import hessian
from helmholtz.invariants.darboux import distinct, is_darboux
from helmholtz.inverse.formulations.base import OnMultiplier
from helmholtz.inverse.methods import MEDIUM, polynomials, spanned
from helmholtz.inverse.multiplier import horizontal_closure
from helmholtz.inverse.reasons import ToConnection
from helmholtz.pde import trials
from helmholtz.pde.connection import reduce_to_connection
from helmholtz.pde.search import Rung
from helmholtz.pde.system import LinearPDE, Solution

MOST_TERMS = 1500  # the swell at which symbolic reduction gives way to an ansatz
MOST_FREEDOM = 6  # beyond it the reduction is slower than the ansatz even without swell
SHAPES = (0, 1), (0, 2), (1, 3), (2, 6)  # of a coefficient: the power of the connection's poles, and its degree


def metrics(posed: OnMultiplier) -> Iterator[Rung]:
    if posed.ingredients.allows_metric:
        yield from by_connection(posed, posed.ingredients.base)


def without_a_variable(posed: OnMultiplier) -> Iterator[Rung]:
    """For one equation."""
    if len(posed.space.free) == 1:
        t, x, u = posed.space.variables
        for variables in (u,), (x, u), (t, u):
            yield from by_connection(posed, [y for y in variables if y in posed.multiplier.variables])


def in_all_variables(posed: OnMultiplier) -> Iterator[Rung]:
    """Where there are finitely many multipliers."""
    if len(posed.space.free) > 1:
        yield from by_connection(posed, posed.multiplier.variables)


def arc_lengths(posed: OnMultiplier) -> Iterator[Rung]:
    """The root of a Darboux factor times any function of the time and the position, as for a relativistic particle."""
    parts, u = posed.ingredients, posed.space.velocities
    for f in parts.factors if len(u) > 1 else ():
        if f.size > 1 and not f.symbols.isdisjoint(u) and is_darboux(posed.system.flow, f):
            shape = parts.multiplier.solution(hessian(local_power(f, fmpq(1, 2)), u))
            if parts.multiplier.allows(shape):
                yield from by_connection(posed, parts.base, frame=[shape])


def over_a_conserved_velocity(posed: OnMultiplier) -> Iterator[Rung]:
    """L = h_ab(w) x'^a x'^b/w' + w'^2 where w'' = 0, as for the geodesics of many Lie groups."""
    parts, space, u = posed.ingredients, posed.space, posed.space.rates
    for k in [k for k, force in enumerate(posed.system.accelerations) if not force][::-1] if len(u) > 1 else ():
        products = [u[a] * u[b] / u[k] for a, b in combinations_with_replacement(range(len(u)), 2) if k not in (a, b)]
        frame = [parts.multiplier.solution(hessian(f, space.velocities)) for f in [*products, u[k] ** 2]]
        if space.free[k] in parts.base and (frame := [g for g in frame if g and parts.multiplier.allows(g)]):
            yield from by_connection(posed, [space.free[k]], frame=frame)


def by_connection(
    posed: OnMultiplier, variables: Sequence[Symbol], frame: list[Solution] | None = None, pde: LinearPDE | None = None
) -> Iterator[Rung]:
    """Combinations of the frame by functions of these variables, as the connection of `pde` suggests them."""
    parts, field = posed.ingredients, posed.field
    multiplier, equations = parts.multiplier, (pde or parts.pde).equations
    # A variable that no condition differentiates by, as the time under dissipation, would never be fixed.
    active = {x for equation in equations.values() for _, by in equation.terms for x in by}
    variables = [x for x in variables if x in active]
    if not variables or len(posed.space.free) > MOST_FREEDOM or posed.system.forces is not None:
        return
    connection = None
    with posed.search.attempt(ToConnection()), field.limited(MOST_TERMS):
        # Horizontal closure follows from the others, but only after a prolongation.
        whole = multiplier.pde({**equations, **horizontal_closure(posed.system, multiplier.matrix)})
        connection = reduce_to_connection(whole, variables, frame or multiplier.seeds(field.one))
    if connection is None or not connection.frame:
        return
    factors = distinct(connection.factors())
    seeds = [{f: value * factor for f, value in seed.items()} for factor in factors for seed in connection.frame]
    yield spanned(parts.pde, seeds)
    entries = [x for matrix in connection.matrices.values() for x in matrix.flat]
    generators = trials.generators_in([*entries, *map(field, variables)], variables)
    poles = field.product(divisors(entries))
    for k, degree in SHAPES if len(connection.frame) > 1 else ():
        if len(seeds) * trials.count_monomials(generators, degree) <= MEDIUM:
            lowered = [{f: value / poles**k for f, value in seed.items()} for seed in seeds]
            yield polynomials(parts.pde, lowered, generators, degree, MEDIUM)
