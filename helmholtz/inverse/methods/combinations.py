"""Matrices A for which A times the equations, as they were typed, are Euler-Lagrange equations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.matrices import gradient
from helmholtz.algebra.pieces import Pieces, aligned
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import nonzero
from helmholtz.inverse import written
from helmholtz.inverse.answer import Combination
from helmholtz.inverse.methods.ratios import tied_weights
from helmholtz.inverse.written import MASSES, NO_MAGNETIC_TERM, POTENTIAL, SELF_ADJOINT, SPEEDS, Symmetry
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import potential
from helmholtz.pde.search import Rung
from helmholtz.pde.system import Linear, LinearPDE, Unknown

if TYPE_CHECKING:
    from helmholtz.inverse.formulations.as_typed import AsTyped

MOST_ENTRIES = 900  # of a matrix of constants: thirty equations, or more if most entries are known to vanish
HIGHEST_POWER = 10**9  # of an exponential, so that exponents and their products fit in 64 bits
UNDER_FRICTION = (MASSES, POTENTIAL, NO_MAGNETIC_TERM), (MASSES, POTENTIAL), (MASSES,)  # the most physical first


def scaled_rows(posed: AsTyped) -> Iterator[Rung]:
    """Each equation times its own integrating factor and a constant."""
    if posed.question.is_free and (signs := written.self_adjoint_signs(posed.system)):
        yield Rung(1, lambda: [{(a, a): posed.field(sign) for a, sign in enumerate(signs)}])
    yield from _rungs(posed, [(a, a) for a in range(len(posed.space.free))], is_diagonal=True)


def mixed_rows(posed: AsTyped) -> Iterator[Rung]:
    """Constant combinations of them. If they are solved for the accelerations, numbers say which entries vanish."""
    n, is_solved = len(posed.space.free), posed.system.flow.is_diagonal and posed.question.is_free
    vanishing = posed.hierarchy.vanishing if is_solved else set()
    if (size := n * n - sum(1 + (a != b) for a, b in vanishing)) > MOST_ENTRIES:
        yield Rung(size, list, MOST_ENTRIES)
    else:
        yield from _rungs(posed, [p for p in product(range(n), range(n)) if (min(p), max(p)) not in vanishing])


def _rungs(posed: AsTyped, places: Sequence[tuple[int, int]], is_diagonal: bool = False) -> Iterator[Rung]:
    ones = [posed.field.one] * len(posed.space.free)
    # Where a dissipation function may carry the friction, the factor need not grow with the time to absorb it.
    timings = [True] if posed.question.is_free else [True, False]
    slopes = [_slopes(posed, a) for a in range(len(ones))]
    if (is_diagonal and _have_rival_rates(posed, slopes)) or not _with_common_unit(posed, slopes):
        timings.remove(True)
    factors = [[_integrating_factor(posed, form, with_time) for form in slopes] for with_time in timings]
    choices = [*(own for k, own in enumerate(factors) if own not in (ones, *factors[:k])), ones]
    attempts = product([SELF_ADJOINT], choices) if posed.question.is_free else product(UNDER_FRICTION, choices[::-1])
    return (Rung(len(places), partial(_combinations, posed, places, *choice)) for choice in attempts)


def _slopes(posed: AsTyped, a: int) -> dict[Symbol, Element]:
    """Of log mu(t, x), for the factor that the second condition asks of row a: d(log mu)/dt = X_aa/M_aa."""
    space, field, mass = posed.space, posed.field, posed.system.mass[a, a]
    with attempt("the integrating factor of a row"):
        rate = posed.system.equations[a].map(lambda e: SPEEDS.entry(space, e, space.free[a])).total()
        if rate and mass:
            growth = rate / mass
            q = [space.coordinates[b] for b in space.jets.places(growth.symbols)]
            slopes = gradient(growth, list(map(dot, q)))
            steady = growth - field.dot((slope, field(dot(x))) for slope, x in zip(slopes, q))
            return nonzero(zip([space.time, *q], [steady, *slopes]))
    return {}


def _integrating_factor(posed: AsTyped, slopes: Mapping[Symbol, Element], with_time: bool) -> Element:
    """That with these slopes of its logarithm, or else 1."""
    form = {x: slope for x, slope in slopes.items() if with_time or x != posed.space.time}
    if form and not any(posed.space.jets.order(x) for slope in form.values() for x in slope.symbols):
        with attempt("the integrating factor of a row"):
            return exp(potential(form, unevaluated=False))
    return posed.field.one


def _with_common_unit(posed: AsTyped, slopes: Sequence[Mapping[Symbol, Element]]) -> bool:
    """Makes all factors exp(c t) whole powers of one, unless the numbers c differ in too many digits for that."""
    t = posed.space.time
    if len(rates := {abs(c) for form in slopes if t in form and (c := form[t].number)}) < 2:
        return True
    unit = reduce(fmpq.gcd, rates)
    return max(rates) <= unit * HIGHEST_POWER and bool(exp(posed.field(t) * unit))


def _have_rival_rates(posed: AsTyped, slopes: Sequence[Mapping[Symbol, Element]]) -> bool:
    """Whether two coupled equations without the time ask for factors that grow at different constant rates."""
    space, symbols = posed.space, [equation.symbols for equation in posed.system.equations]
    rates = {a: form.get(space.time, posed.field.zero) for a, form in enumerate(slopes) if space.time not in symbols[a]}
    steady = {a: rate for a, rate in rates.items() if not space.jets.places(rate.symbols)}
    return any(steady.get(b, rate) != rate for a, rate in steady.items() for b in space.jets.places(symbols[a]))


def _combinations(
    posed: AsTyped, places: Sequence[tuple[int, int]], symmetries: Sequence[Symmetry], factors: Sequence[Element]
) -> list[Combination]:
    """A basis of those whose entry (a, b) is a constant times the factor of row b."""
    space, field = posed.space, posed.field
    row = cache(lambda b, symmetry: written.entries(space, posed.system.equations[b] * factors[b], symmetry))
    sums: dict[tuple[Symmetry, tuple[int, int]], list[tuple[int, Pieces]]] = {}
    for symmetry, (k, (a, b)) in product(symmetries, enumerate(places)):
        for pair, x in written.defects(a, row(b, symmetry), symmetry.sign):
            sums.setdefault((symmetry, pair), []).append((k, x))
    equations = [
        {terms[j][0]: x for j, x in vector.items()}
        for terms in sums.values()
        for vector in aligned([x for _, x in terms])
    ]
    variables = [*space.variables, *space.accelerations]
    if all(a == b for a, b in places):
        basis = list(tied_weights(field, len(places), equations, set(variables)))[::-1]
    else:
        weights = [Unknown("w", ()) for _ in places]
        forms = [Linear(field, {(weights[k], ()): x for k, x in equation.items()}) for equation in equations]
        pde = LinearPDE.of(field, variables, forms, unknowns=weights)
        solutions = ansatz.solve(pde, [trials.single({w: field.one}) for w in weights])
        basis = [{k: s[w] for k, w in enumerate(weights) if w in s} for s in solutions]
    return [{places[k]: w * factors[places[k][1]] for k, w in s.items()} for s in basis]
