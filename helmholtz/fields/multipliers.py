"""Closed forms that solve a linear PDE on a jet space, and the choice of an invertible matrix among them."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import local_sign
from helmholtz.algebra.matrices import Array, constant_factor, is_regular, modular_image
from helmholtz.fields.system import FieldSystem
from helmholtz.pde import ansatz, trials
from helmholtz.pde.connection import reduce_to_connection
from helmholtz.pde.first_order import first_order
from helmholtz.pde.search import Method, Rung
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown

DEGREE = 3  # of the polynomials that are tried, unless `degree` says otherwise
MOST_TRIALS = 6000  # of one rung: about a second
METHOD_WORK = 3_000_000  # a few seconds


def constants(_: FieldSystem, pde: LinearPDE) -> Iterator[Rung]:
    yield _rung(pde, list(map(trials.single, trials.unit_seeds(pde))))


def quadratures(system: FieldSystem, pde: LinearPDE) -> Iterator[Rung]:
    """Where the conditions fix every first derivative, as they may once A depends on fewer variables."""
    for variables in _subsets(system, pde):
        if seeds := seeds_of(pde, variables):
            generators = trials.generators_in([*pde.coefficients(), *map(pde.field, variables)], variables)
            for degree in 0, 2:
                yield _rung(pde, trials.polynomials(pde, seeds, generators, degree))


def by_jets(_: FieldSystem, pde: LinearPDE) -> Iterator[Rung]:
    yield Rung(len(pde.unknowns), partial(closed_forms, pde))


def closed_forms(pde: LinearPDE) -> Iterator[Solution]:
    """Of completed conditions of finite type, read off their jets."""
    from helmholtz.pde.closed import Solutions

    live = tuple(_live(pde))
    fewer = {f: Unknown(f.name, live) for f in pde.unknowns}
    terms = (
        (((fewer[f], by), c) for (f, by), c in e.terms.items() if set(by) <= set(live)) for e in pde.equations.values()
    )
    narrow = LinearPDE.of(
        pde.field, pde.variables, [Linear.gather(pde.field, own) for own in terms], (), fewer.values()
    )
    return ({f: s[g] for f, g in fewer.items() if g in s} for s in Solutions(narrow).closed_forms())


def polynomials(system: FieldSystem, pde: LinearPDE) -> Iterator[Rung]:
    field, options, variables = pde.field, system.problem.options, _live(pde)
    factors = [field.one, *map(field, options.factors)]
    seeds = [seed for factor in factors for seed in trials.unit_seeds(pde, factor)]
    generators = trials.generators_in([*pde.coefficients(), *map(field, variables)], variables)
    poles = trials.poles_of(pde.coefficients())
    for degree in range((DEGREE if options.degree is None else options.degree) + 1):
        size = len(seeds) * trials.count_monomials(generators, degree, poles)
        space = partial(trials.polynomials, pde, seeds, generators, degree, poles)
        yield Rung(size, lambda space=space: ansatz.solve(pde, space()), MOST_TRIALS)  # type: ignore[misc]


CONSTANTS = (Method("constants", constants, METHOD_WORK),)
FUNCTIONS = (
    Method("quadratures", quadratures, METHOD_WORK),
    Method("jets", by_jets, METHOD_WORK),
    Method("polynomials", polynomials, METHOD_WORK),
)


def seeds_of(pde: LinearPDE, variables: Sequence[Symbol]) -> list[Solution]:
    """What the solutions that depend on these variables alone are likely to be polynomial multiples of."""
    lowered = first_order(pde)[0]
    with attempt("a connection"):
        if connection := reduce_to_connection(lowered, variables, trials.unit_seeds(lowered)):
            factors = {f.expr(): f for f in connection.factors()}.values()
            frame = [{f: x for f, x in seed.items() if f in pde.unknowns} for seed in connection.frame]
            return [{f: x * factor for f, x in seed.items()} for factor in factors for seed in frame if seed]
    return []


def _rung(pde: LinearPDE, space: trials.Ansatz) -> Rung:
    return Rung(trials.size(space), lambda: ansatz.solve(pde, space), MOST_TRIALS)


def _live(pde: LinearPDE) -> list[Symbol]:
    """The variables of the unknowns that the conditions tie to them. A solution can do without the others."""
    ties = [e for e in pde.equations.values() if len(e.terms) > 1]
    held = {x for e in ties for (_, by), c in e.terms.items() for x in (*by, *c.symbols)}
    held |= {x for e in pde.equations.values() for _, by in e.terms if by[1:] for x in by}
    return [x for x in dict.fromkeys(x for f in pde.unknowns for x in f.variables) if x in held]


def _subsets(system: FieldSystem, pde: LinearPDE) -> list[tuple[Symbol, ...]]:
    live, jets = _live(pde), system.jets
    by_order = (tuple(x for x in live if jets.order(x) <= k) for k in range(system.order(*system.equations)))
    independent = tuple(x for x in live if x in jets.independent)
    return list(filter(None, dict.fromkeys([tuple(live), independent, *by_order, *((x,) for x in independent)])))


def invertible(system: FieldSystem, matrices: Sequence[Array]) -> Array | None:
    """A plain combination of them: diagonal and short ones first, each with a positive kinetic energy."""
    ordered = sorted(matrices, key=lambda m: (np.count_nonzero(m - np.diag(m.diagonal())), sum(x.size for x in m.flat)))
    members = [oriented(system, m / constant_factor(m, system.moving_in(m.flat))) for m in ordered if np.any(m)]
    if not members:
        return None
    total = members[0]
    for m in members[1:]:
        if modular_image(total).rank() < len(m) and modular_image(total + m).rank() > modular_image(total).rank():
            total = total + m
    generic = sum((m * k**2 for k, m in enumerate(members[1:], 2)), members[0])
    return next((m for m in (total, generic) if is_regular(m)), None)


def oriented(system: FieldSystem, matrix: Array) -> Array:
    """With the sign for which the Lagrangian has +u_t^2, or else +u_t u_x, or else minus the energy of gradients.

    Before the last comes a dissipation function with -u_t^2, where one is wanted.
    """
    best: tuple[tuple[int, ...], Element] | None = None
    for a, q in enumerate(matrix @ system.cleared):
        for x, (b, index) in system.variation.places(q.symbols).items():
            is_friction = system.problem.options.dissipative and index[0] == 1 and not any(k % 2 for k in index[1:])
            if a == b and any(index) and (is_friction or not sum(index) % 2) and (c := q.diff(x)):
                is_square, is_static = not any(k % 2 for k in index), bool(system.time) and not index[0]
                rank = not is_static, not is_friction, is_square, index[0], -sum(index), *index
                if best is None or rank > best[0]:
                    best = rank, c * (-1) ** (sum(index) // 2 + (is_static or is_friction))
    with attempt("the sign of a Lagrangian"):
        return -matrix if best and local_sign(best[1]) < 0 else matrix
    return matrix
