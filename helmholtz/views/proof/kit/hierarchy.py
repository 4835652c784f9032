"""The algebraic conditions on the Hessian of any Lagrangian of x'' = F."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from sympy import Dummy, Expr, Matrix, Symbol, linsolve

from helmholtz.views.proof.kit.calculus import derivative, put
from helmholtz.views.proof.kit.motion import Motion, precision, report
from helmholtz.views.proof.kit.points import DIGITS, is_rational, solve_linear


def jacobi_tensors(motion: Motion, coordinates: Sequence[Symbol], count: int) -> list[Matrix]:
    """Phi = -dF/dx - Gamma**2 - Gamma', with Gamma = -dF/dx'/2; then nabla T = T' + Gamma T - T Gamma of the last."""
    velocities = [motion.jets(x, motion.time) for x in coordinates]
    forces = list(map(motion.rate, velocities))
    gamma = Matrix([[-derivative(f, u) / 2 for u in velocities] for f in forces])
    slopes = Matrix([[derivative(f, x) for x in coordinates] for f in forces])
    tensors = [-slopes - gamma * gamma - gamma.applyfunc(motion.rate)]
    while len(tensors) < count:
        tensors.append(tensors[-1].applyfunc(motion.rate) + gamma * tensors[-1] - tensors[-1] * gamma)
    return tensors


def check_no_multiplier(motion: Motion, tensors: Sequence[Matrix], everywhere: bool) -> None:
    """The Hessian g of a Lagrangian is symmetric and regular, and so g T is symmetric for each of the tensors T.

    These conditions hold at each point and are linear in g. So one point suffices: if every solution is singular
    there, no Lagrangian is regular on any region that holds it. With `everywhere` the same elimination is made with
    formulas. Its pivots are not zero at the point, so they vanish only on a thin set of the analytic piece of the
    region around it, and no open part of that piece has a regular Lagrangian either.
    """
    n, entries = tensors[0].rows, [e for tensor in tensors for e in tensor]
    point = motion.point(entries)
    upper = {(a, b): Dummy(f"g{a + 1}_{b + 1}") for a in range(n) for b in range(a, n)}
    g, unknowns = Matrix(n, n, lambda a, b: upper[min(a, b), max(a, b)]), list(upper.values())

    def conditions(tensors: Sequence[Matrix]) -> list[Expr]:
        products = [g * tensor for tensor in tensors]
        return [p[a, b] - p[b, a] for p in products for a, b in combinations(range(n), 2)]

    def check_left(claim: str, solution: Mapping[Symbol, Expr]) -> None:
        motion.singular(claim, [dict(enumerate(put(e, solution) for e in g.row(a))) for a in range(n)])

    where = f"{precision(entries)} at {point.describe(entries) or 'any point'}"
    report(any(map(point.is_nonzero, entries)), "the tensors are finite at this point, and not all zero", where)
    if is_exact := all(map(is_rational, entries)):
        (values,) = linsolve(conditions([t.applyfunc(lambda e: point.value(e, DIGITS)) for t in tensors]), unknowns)
        check_left("every g that they allow at that point is singular", dict(zip(unknowns, values)))
    if everywhere or not is_exact:
        check_left("every g that they allow near it is singular", solve_linear(conditions(tensors), unknowns, point))
