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
        if u in motion.rules and u not in field:  # a quasi-velocity that the constraints fix
            return jets.total(linearised(motion.on(u)), *by)
        return jets.total(field.get(u, S.Zero) - field.get(t, S.Zero) * jets(u, t), *by)

    def linearised(f: Expr) -> Expr:
        return Add(*(derivative(f, x) * change(x) for x in held(f) if x in jets.places))

    motion.vanish(f"{name} maps motions to motions", map(linearised, motion.equations))
