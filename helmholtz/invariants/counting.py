"""The linear equations whose solutions are the integrals that are free of the time and polynomial in the speeds."""

from collections.abc import Sequence

from sympy import Symbol

from helmholtz.algebra.element import Element, divisors
from helmholtz.geometry.tensors import VectorField
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde import trials
from helmholtz.pde.cases import on_weights
from helmholtz.pde.system import Linear, LinearPDE, Unknown

MOST_WEIGHTS = 1000  # of a space that is searched for special values: a few seconds


def conservation(state: OnSheet, degree: int, variables: Sequence[Symbol] | None = None) -> LinearPDE:
    """For those of this degree, constants too. `variables` are the positions and speeds that they may hold."""
    held = state.variables[1:] if variables is None else variables
    return conserved(state, state.flow, _monomials(state, degree, held), [x for x in state.positions if x in held])


def conserved(state: OnSheet, flow: VectorField, terms: Sequence[Element], held: Sequence[Symbol]) -> LinearPDE:
    """The flow keeps the sum of these terms, each times an unknown function of the `held` variables."""
    unknowns = [Unknown(f"K{k}", tuple(held)) for k in range(len(terms))]
    general = Linear(state.field, {(f, ()): term for f, term in zip(unknowns, terms)})
    return LinearPDE.of(state.field, state.variables, [flow(general)], unknowns=unknowns)


def on_positions(state: OnSheet, degree: int, variables: Sequence[Symbol]) -> LinearPDE:
    """The same, as equations in the positions alone."""
    pde = conservation(state, degree, variables)
    positions = pde.unknowns[0].variables
    parts = [part for e in pde.equations.values() for part in e.split(set(state.variables) - set(positions))]
    return LinearPDE.of(pde.field, positions, parts, unknowns=pde.unknowns)


def polynomials(state: OnSheet, degree: int, speeds: Sequence[Symbol]) -> tuple[LinearPDE, trials.Ansatz]:
    """For those that hold no position."""
    pde = _rate_vanishes(state)
    return pde, trials.polynomials(pde, trials.unit_seeds(pde), map(state.field.generator, speeds), degree)


def polynomial_conservation(state: OnSheet, degree: int, unknowns: Sequence[Symbol]) -> tuple[LinearPDE, int]:
    """For coefficients that are polynomials in the functions of the equations; and their degree."""
    pde, poles = _rate_vanishes(state), trials.poles_of(state.rates)
    seeds = [{pde.unknowns[0]: m} for m in _monomials(state, degree, state.speeds)]
    base = [g for g in state.generators if g.symbols.isdisjoint([state.time, *state.speeds])]
    top = trials.highest_degree(base, 3 * degree, MOST_WEIGHTS // len(seeds), poles)
    return on_weights(pde, trials.polynomials(pde, seeds, base, top, poles), unknowns), top


def has_firm_count(states: Sequence[OnSheet], degree: int, variables: Sequence[Symbol], dimension: int) -> bool:
    """The first motion is as typed, and the others have its decimals moved."""
    from helmholtz.pde.firmness import is_firmly_bounded, prolonging

    with prolonging(state.field for state in states):
        pde, *moved = (_with_true_sizes(conservation(state, degree, variables)) for state in states)
        return is_firmly_bounded(pde, moved, {"constants": 1 + dimension})


def _with_true_sizes(pde: LinearPDE) -> LinearPDE:
    """As `on_positions`. No equation is divided by its content, which may be all that rounding has left of it."""
    positions, equations = pde.unknowns[0].variables, list(pde.equations.values())
    absent = set(pde.variables) - set(positions)
    if any(not x.symbols.isdisjoint(absent) for x in divisors(pde.coefficients())):
        equations = [e.cleared() for e in equations]
    held = {g for c in pde.coefficients() for g in c.generators if not g.symbols.isdisjoint(absent)}
    parts = [part for e in equations for part in e.collect(sorted(held, key=lambda g: g.index))]
    return LinearPDE.of(pde.field, positions, parts, unknowns=pde.unknowns)


def _rate_vanishes(state: OnSheet) -> LinearPDE:
    return conserved(state, state.flow, [state.field.one], state.variables)


def _monomials(state: OnSheet, degree: int, held: Sequence[Symbol]) -> list[Element]:
    speeds = [state.field(u) for u in state.speeds if u in held]
    return [m for k in range(degree + 1) for m in trials.products(speeds, k)]
