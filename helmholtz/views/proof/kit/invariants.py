"""First integrals and symmetries."""

from collections.abc import Mapping, Sequence

from sympy import Add, Expr, S, Symbol, ordered

from helmholtz.views.proof.kit.calculus import derivative, held
from helmholtz.views.proof.kit.motion import Motion, gradient


def check_independent(motion: Motion, claim: str, functions: Sequence[Expr], count: int) -> None:
    restricted = list(map(motion.on, functions))
    variables = [x for x in ordered(frozenset().union(*map(held, restricted))) if x in motion.jets.places]
    motion.rank(claim, [gradient(f, variables) for f in restricted], count)


def check_symmetry(motion: Motion, name: str, field: Mapping[Symbol, Expr]) -> None:
    """The prolonged vector field annihilates each equation on the solutions (Lie's criterion)."""
    jets, t = motion.jets, motion.time

    def change(x: Symbol) -> Expr:
        u, by = jets.places[x]
        if by:
            return motion.rate(change(jets(u, *by[1:]))) - x * motion.rate(field.get(t, S.Zero))
        is_fixed = u in motion.rules and u not in field  # a quasi-velocity, by the constraints
        return applied(motion.on(u)) if is_fixed else field.get(u, S.Zero)

    def applied(f: Expr) -> Expr:
        moved = (derivative(f, x) * change(x) for x in held(f) if x in jets.places)
        return field.get(t, S.Zero) * derivative(f, t) + Add(*moved)

    motion.vanish(f"{name} maps motions to motions", map(applied, motion.equations))
