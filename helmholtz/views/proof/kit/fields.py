"""Lagrangian densities and currents."""

from collections.abc import Mapping, Sequence

from sympy import Add, Expr, Symbol, ordered

from helmholtz.views.proof.kit.calculus import derivative, held, put
from helmholtz.views.proof.kit.motion import Motion, gradient


def check_multiplier(
    motion: Motion, name: str, expressions: Sequence[Expr], matrix: Sequence[Sequence[Expr]], equations: Sequence[Expr]
) -> None:
    left = [f - Add(*(c * e for c, e in zip(row, equations))) for f, row in zip(expressions, matrix, strict=True)]
    motion.vanish(f"the equations of {name} are the multiplier times the given ones", left)
    motion.rank("the multiplier is regular", [dict(enumerate(row)) for row in matrix])


def check_equivalent(motion: Motion, name: str, expressions: Sequence[Expr], leaders: Sequence[Symbol]) -> None:
    """They hold on the solutions, and can be solved for the same derivatives as the given equations.

    Nor do they depend on derivatives of those, as E + dE/dx does, which has more solutions than E.
    """
    own = frozenset(leaders).union(*(held(motion.rules.get(x, x)) for x in leaders))
    higher = [x for e in expressions for x in ordered(held(e) - own) if motion.on(x) != x and x in motion.jets.places]
    slopes = [derivative(e, x) for e in expressions for x in dict.fromkeys(higher)]
    motion.vanish(
        f"the equations of {name} hold on every solution, and are of no higher order", [*expressions, *slopes]
    )
    motion.rank("they give the equations back", [gradient(e, leaders) for e in expressions])


def divergence(motion: Motion, current: Mapping[Symbol, Expr]) -> Expr:
    return Add(*(motion.jets.total(f, s) for s, f in current.items()))


def check_current(
    motion: Motion, name: str, current: Mapping[Symbol, Expr], multiplier: Sequence[Expr], equations: Sequence[Expr]
) -> None:
    combination = Add(*(q * e for q, e in zip(multiplier, equations, strict=True)))
    claim = f"the divergence of {name} is its multiplier times the equations"
    motion.vanish(claim, [divergence(motion, current) - combination])


def check_density(motion: Motion, t: Symbol, L: Expr, momenta: Mapping[Symbol, Expr], H: Expr) -> None:
    """The energy density is the sum of u_t dL/du_t, less L; and its like with higher derivatives by the time."""
    jets = motion.jets
    places = [jets.places[x] for x in held(L) if x in jets.places]
    rates = {jets(u, *[t] * k) for u, by in places for k in range(1, by.count(t) + 1)}
    energy = Add(*(u * jets.euler(L, u) for u in ordered(rates))) - L
    motion.vanish("with the momenta put in, H is the energy density", [put(H, momenta) - energy])
