"""The motion in the user's own formulas, for numerical work.

The field splits sqrt(x*y) into two roots, and writes tanh with exponentials. Its formulas therefore hold on one
branch, and may overflow, where those that were typed are real and finite.
"""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Expr, ImmutableMatrix, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.sampling import nodes
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Problem

MOST_NODES = 2000  # distinct subexpressions of what SymPy is asked to differentiate


class Rates(NamedTuple):
    variables: tuple[Symbol, ...]  # the time first
    right: tuple[Expr, ...]
    mass: ImmutableMatrix  # that the last of `right` are still to be divided by
    region: tuple[Expr, ...] = ()  # positive where these formulas hold


def typed_rates(problem: Problem, variables: Sequence[Symbol]) -> Rates | None:
    """Of the state `variables`. None where constraints have to be solved first, or the formulas are not numerical."""
    is_plain = not (problem.constraints or problem.controls or (problem.velocities and problem.lagrangian is not None))
    stated = sp.Tuple(*problem.stated())
    if not is_plain or stated.has(AppliedUndef, sp.Integral) or sum(1 for _ in nodes(stated)) > MOST_NODES:
        return None
    rates = [problem.kinematics.get(x, dot(x)) for x in variables[1:]]
    highest = [rate for x, rate in zip(variables[1:], rates) if x not in problem.kinematics and rate not in variables]
    real = {x: Symbol(x.name, real=True) for x in (*variables, *highest)}
    equations = sp.Matrix([e.xreplace(real) for e in problem.equations or _euler_lagrange(problem)])
    equations = equations.replace(sp.sinh, lambda a: sp.tanh(a) * sp.cosh(a))  # log(cosh(a)) leaves sinh(a)/cosh(a)
    unknown = [real[a] for a in highest]
    explicit = [rate.xreplace(real) for rate in rates if rate not in highest]
    if rates[len(explicit) :] != highest:
        return None
    forcing = -equations.xreplace(dict.fromkeys(unknown, sp.S.Zero))
    mass = ImmutableMatrix(equations.jacobian(unknown))
    state = tuple(real[x] for x in variables)
    is_numerical = sp.Tuple(*explicit, *forcing, *mass).free_symbols <= set(state)
    return Rates(state, (*explicit, *forcing), mass) if is_numerical else None


def _euler_lagrange(problem: Problem) -> list[Expr]:
    expressions = zip(problem.coordinates, problem.jets.euler(problem.lagrangian))
    return [-e.replace(sp.DiracDelta, lambda *_: sp.S.Zero) - problem.forces.get(x, 0) for x, e in expressions]
