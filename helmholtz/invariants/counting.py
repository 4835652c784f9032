"""What a list of first integrals amounts to: whether it is complete, and whether it makes the system integrable."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.matrices import Array, gradient, hessian, inverse, modular_image
from helmholtz.geometry.tensors import VectorField
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde import trials
from helmholtz.pde.cases import on_weights
from helmholtz.pde.decide import decide
from helmholtz.pde.system import Linear, LinearPDE, Unknown
from helmholtz.pde.verdict import Decision

EFFORT = 1.0  # about a second at each point
PROLONGING_WORK = 3_000_000  # for the conditions of one reading of the decimals: a few seconds
MOST_WEIGHTS = 1000  # of a space that is searched for special values: a few seconds


def conservation(state: OnSheet, degree: int) -> LinearPDE:
    """For the integrals, constants too, that are free of the time and polynomials of this degree in the speeds."""
    field, monomials = state.field, _monomials(state, degree)
    general = Linear(field, {(Unknown(f"K{k}", state.positions), ()): m for k, m in enumerate(monomials)})
    return LinearPDE.of(field, state.variables, [state.flow(general)], unknowns=[f for f, _ in general.terms])


def polynomial_conservation(state: OnSheet, degree: int, unknowns: Sequence[Symbol]) -> tuple[LinearPDE, int]:
    """The same for coefficients that are polynomials in the functions of the equations; and their degree."""
    field, f, poles = state.field, Unknown("I", state.variables), trials.poles_of(state.rates)
    pde = LinearPDE.of(field, state.variables, [state.flow(Linear.of(field, f))])
    seeds = [{f: m} for m in _monomials(state, degree)]
    base = [g for g in state.generators if g.symbols.isdisjoint([state.time, *state.speeds])]
    top = trials.highest_degree(base, 3 * degree, MOST_WEIGHTS // len(seeds), poles)
    return on_weights(pde, trials.polynomials(pde, seeds, base, top, poles), unknowns), top


def _monomials(state: OnSheet, degree: int) -> list[Element]:
    speeds = [state.field(u) for u in state.speeds]
    return [m for k in range(degree + 1) for m in trials.products(speeds, k)]


def count_quadratic(state: OnSheet, seed: int) -> Decision | None:
    """None if the field may have missed a relation between the functions in the equations."""
    if doubts(state.rates):
        return None
    pde = conservation(state, 2)
    equations = [part for e in pde.equations.values() for part in e.split([state.time, *state.speeds])]
    return decide(LinearPDE.of(pde.field, state.positions, equations, unknowns=pde.unknowns), seed, effort=EFFORT)


def has_firm_count(states: Sequence[OnSheet], count: Decision) -> bool:
    """Of the quadratic integrals. The first motion is as typed, and the others have its decimals moved."""
    from helmholtz.pde.firmness import is_firmly_bounded

    with ExitStack() as bounds:
        for state in states:
            bounds.enter_context(state.field.working(PROLONGING_WORK))
        pde, *moved = map(_with_true_sizes, states)
        return is_firmly_bounded(pde, moved, count.freedom or {})


def _with_true_sizes(state: OnSheet) -> LinearPDE:
    """The equations of the count. None is divided by its content, which may be all that rounding has left of it."""
    pde, absent = conservation(state, 2), {state.time, *state.speeds}
    equations = list(pde.equations.values())
    if any(not x.symbols.isdisjoint(absent) for x in divisors(pde.coefficients())):
        equations = [e.cleared() for e in equations]
    held = {g for c in pde.coefficients() for g in c.generators if not g.symbols.isdisjoint(absent)}
    parts = [part for e in equations for part in e.collect(sorted(held, key=lambda g: g.index))]
    return LinearPDE.of(pde.field, state.positions, parts, unknowns=pde.unknowns)


def poisson_brackets(state: OnSheet, lagrangian: Element, integrals: Sequence[Element]) -> Array:
    """Of first integrals of a free system."""
    field = state.field
    cometric = np.asarray(inverse(hessian(lagrangian, state.speeds)))
    brackets = np.full((len(integrals),) * 2, field.zero)
    for a, f in enumerate(integrals[:-1]):
        shift = cometric @ gradient(f, state.speeds)  # the symmetry that f generates
        symmetry = VectorField(field, dict(zip((*state.positions, *state.speeds), [*shift, *map(state.flow, shift)])))
        for b in range(a + 1, len(integrals)):
            brackets[b, a] = symmetry(integrals[b])
            brackets[a, b] = -brackets[b, a]
    return brackets


def is_integrable(state: OnSheet, lagrangian: Element, integrals: Sequence[Element], brackets: Array) -> bool:
    """With k independent integrals, closed under brackets of rank r, k - r/2 functions of them commute (Mishchenko
    and Fomenko); n of those, free of the time, make it integrable. False only says that these do not show it."""
    steady = [a for a, f in enumerate(integrals) if state.time not in f.symbols]
    if not steady or state.time in lagrangian.symbols:
        return False
    among, functions = brackets[np.ix_(steady, steady)], [integrals[a] for a in steady]
    counts = state.ranks(functions)
    is_closed = state.ranks([*functions, *filter(None, np.triu(among).flat)]) == counts
    most = (count - modular_image(among, side).rank() // 2 for count, side in zip(counts, state.sides))
    return is_closed and min(most) >= len(state.speeds)
