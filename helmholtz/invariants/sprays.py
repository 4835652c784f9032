"""A motion whose forces are at most quadratic, in speeds that begin with the rates of its positions."""

from collections.abc import Sequence

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import jacobian, modular_image
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde.killing import Spray
from helmholtz.pde.trials import degree_in


def spray_of(state: OnSheet, positions: Sequence[Symbol], conserved: Sequence[Element] = ()) -> Spray | None:
    """For functions of these positions and all speeds. None if the motion of those is not of this kind.

    Linear integrals among the `conserved` take the place of further speeds, and count as constants.
    """
    field, u = state.field, state.speeds
    hidden = {state.time, *state.positions} - set(positions)
    rates = [state.flow[x] for x in positions]
    if not positions or _independent(rates, u) != rates or any(x.symbols & hidden for x in rates):
        return None
    speeds = _independent([*rates, *conserved, *map(field, u)], u)
    moving = [w for w in speeds if not any(w is c for c in conserved)]
    speeds = [*moving, *(w for w in speeds if any(w is c for c in conserved))]
    if (inverse := state.speeds_in(speeds)) is None:
        return None
    changed = {x: value for x, value in inverse.items() if value != field(x)}
    forces = [state.flow(w).subs(changed) for w in moving]
    active = [field.generator(x) for x in u[: len(moving)]]
    if any(f.symbols & hidden or degree_in(f, u[: len(moving)]) is None for f in forces):
        return None
    terms = {(a, _word(key)): c for a, f in enumerate(forces) for key, c in f.collect(active).items() if c}
    return Spray(field, positions, len(moving), terms) if all(len(word) <= 2 for _, word in terms) else None


def _independent(functions: Sequence[Element], speeds: Sequence[Symbol]) -> list[Element]:
    """Those whose gradients in the speeds are not spanned by earlier ones."""
    reduced, rank = modular_image(jacobian(functions, speeds).T).rref()
    return [functions[next(k for k, x in enumerate(row) if x)] for row in reduced.tolist()[:rank]]


def _word(exponents: Sequence[int]) -> tuple[int, ...]:
    return tuple(a for a, k in enumerate(exponents) for _ in range(k))
