"""Matrices A for which A times the equations, as they were typed, are Euler-Lagrange equations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import TYPE_CHECKING

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.matrices import gradient
from helmholtz.algebra.pieces import Pieces, aligned
from helmholtz.inverse import written
from helmholtz.inverse.answer import Combination
from helmholtz.inverse.written import MASSES, NO_MAGNETIC_TERM, POTENTIAL, SELF_ADJOINT, SPEEDS, Symmetry
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import potential
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Unknown

if TYPE_CHECKING:
    from helmholtz.inverse.formulations.as_typed import AsTyped

MOST_ENTRIES = 900  # of a matrix of constants: thirty equations, or more if most entries are known to vanish
UNDER_FRICTION = (MASSES, POTENTIAL, NO_MAGNETIC_TERM), (MASSES, POTENTIAL), (MASSES,)  # the most physical first


def scaled_rows(posed: AsTyped) -> Iterator[Rung]:
    """Each equation times its own integrating factor and a constant."""
    return _rungs(posed, [(a, a) for a in range(len(posed.space.free))])


def mixed_rows(posed: AsTyped) -> Iterator[Rung]:
    """Constant combinations of them. If they are solved for the accelerations, numbers say which entries vanish."""
    places = [(a, b) for a in range(len(posed.space.free)) for b in range(len(posed.space.free))]
    if posed.system.flow.is_diagonal and posed.question.is_free:
        places = [(a, b) for a, b in places if (min(a, b), max(a, b)) not in posed.hierarchy.vanishing]
    yield from (rung._replace(limit=MOST_ENTRIES) for rung in _rungs(posed, places))


def _rungs(posed: AsTyped, places: Sequence[tuple[int, int]]) -> Iterator[Rung]:
    ones = [posed.field.one] * len(posed.space.free)
    # Where a dissipation function may carry the friction, the factor need not grow with the time to absorb it.
    timings = [True] if posed.question.is_free else [True, False]
    factors = [[_integrating_factor(posed, a, with_time) for a in range(len(ones))] for with_time in timings]
    choices = [*(own for k, own in enumerate(factors) if own not in (ones, *factors[:k])), ones]
    attempts = product([SELF_ADJOINT], choices) if posed.question.is_free else product(UNDER_FRICTION, choices[::-1])
    return (Rung(len(places), partial(_combinations, posed, places, *choice)) for choice in attempts)


def _integrating_factor(posed: AsTyped, a: int, with_time: bool) -> Element:
    """The mu(t, x) that the diagonal of the second condition asks of row a: d(log mu)/dt = X_aa/M_aa. Or else 1."""
    space, field, mass = posed.space, posed.field, posed.system.mass[a, a]
    with attempt("the integrating factor of a row"):
        rate = posed.system.equations[a].map(lambda e: SPEEDS.entry(space, e, space.free[a])).total()
        if rate and mass:
            slopes = gradient(rate / mass, space.velocities)
            form = dict(zip(space.base, [rate / mass - field.dot(zip(slopes, space.rates)), *slopes]))
            if not with_time:
                del form[space.time]
            if all(x.symbols.isdisjoint([*space.velocities, *space.accelerations]) for x in form.values()):
                return exp(potential({x: slope for x, slope in form.items() if slope}, unevaluated=False))
    return field.one


def _combinations(
    posed: AsTyped, places: Sequence[tuple[int, int]], symmetries: Sequence[Symmetry], factors: Sequence[Element]
) -> list[Combination]:
    """A basis of those whose entry (a, b) is a constant times the factor of row b."""
    space, field, weights = posed.space, posed.field, {place: Unknown("w", ()) for place in places}
    row = cache(lambda b, symmetry: written.entries(space, posed.system.equations[b] * factors[b], symmetry))
    sums: dict[tuple[Symmetry, tuple[int, int]], list[tuple[Unknown, Pieces]]] = {}
    for symmetry, ((a, b), weight) in product(symmetries, weights.items()):
        for pair, x in written.defects(a, row(b, symmetry), symmetry.sign):
            sums.setdefault((symmetry, pair), []).append((weight, x))
    equations = [
        Linear.gather(field, (((terms[k][0], ()), x) for k, x in vector.items()))
        for terms in sums.values()
        for vector in aligned([x for _, x in terms])
    ]
    pde = LinearPDE.of(field, [*space.variables, *space.accelerations], equations, unknowns=weights.values())
    basis = ansatz.solve(pde, [trials.single({w: field.one}) for w in weights.values()])
    return [{(a, b): s[w] * factors[b] for (a, b), w in weights.items() if w in s} for s in basis]
