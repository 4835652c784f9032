"""The motion in the user's own formulas, for numerical work.

The field splits sqrt(x*y) into two roots, and writes tanh with exponentials. Its formulas therefore hold on one
branch, and may overflow, where those that were typed are real and finite.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from sympy import Expr, ImmutableMatrix, S, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.sampling import Sample, nodes
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.wide import Wide

MOST_NODES = 2000  # distinct subexpressions of what SymPy is asked to differentiate


class Rates(NamedTuple):
    variables: tuple[Symbol, ...]  # the time, the state, and then any parameters and inputs
    right: tuple[Expr, ...]
    mass: ImmutableMatrix  # that the last of `right` are still to be divided by
    region: tuple[Expr, ...] = ()  # positive where these formulas hold


def evaluated(rates: Rates, state: Sequence[float], is_wide: bool) -> NDArray[np.float64] | None:
    """None where floats do not suffice."""
    point, n = dict(zip(rates.variables, state)), rates.mass.rows

    def leaf(x: Expr) -> float:
        return point[x] if x.is_Symbol else float(x.subs(point).evalf())  # an integral

    at = Wide(leaf) if is_wide else Sample(leaf)
    if any(float(at(x)) < 0 for x in rates.region):
        return np.full(len(rates.right), np.nan)
    right = list(map(at, rates.right))
    rows = [[*map(at, row), force] for row, force in zip(rates.mass.tolist(), right[-n:])]
    if isinstance(at, Wide):  # an equation may be beyond the floats as a whole
        sizes = (max((abs(x) for x in row[:-1] if x is not S.NaN), default=0) for row in rows)
        rows = [[x / size if size else x for x in row] for row, size in zip(rows, sizes)]
    elif not at.is_finite:
        return None
    values, system = np.array(right, dtype=float), np.array(rows, dtype=float)
    if n > 0:
        try:
            values[-n:] = np.linalg.solve(system[:, :-1], system[:, -1])
        except np.linalg.LinAlgError:  # the equations do not fix the accelerations at this point
            values[-n:] = np.nan
    return values


def typed_rates(
    problem: Problem,
    variables: Sequence[Symbol],
    parameters: Sequence[Symbol],
    signals: Mapping[Expr, Symbol],
    region: Sequence[Expr],
) -> Rates | None:
    """Of the state `variables`. None where constraints have to be solved first, or the formulas are not numerical."""
    is_plain = not (problem.constraints or problem.controls or (problem.velocities and problem.lagrangian is not None))
    stated = sp.Tuple(*problem.stated())
    if not is_plain or stated.has(sp.Integral) or sum(1 for _ in nodes(stated)) > MOST_NODES:
        return None
    rates = [problem.kinematics.get(x, dot(x)) for x in variables[1:]]
    highest = [rate for x, rate in zip(variables[1:], rates) if x not in problem.kinematics and rate not in variables]
    arguments = (*variables, *parameters, *signals.values())
    real = {x: Symbol(x.name, real=True) for x in (*arguments, *highest)}
    real |= {signal: real[x] for signal, x in signals.items()}
    equations = sp.Matrix([e.xreplace(real) for e in problem.equations or _euler_lagrange(problem)])
    equations = equations.replace(sp.sinh, lambda a: sp.tanh(a) * sp.cosh(a))  # log(cosh(a)) leaves sinh(a)/cosh(a)
    unknown = [real[a] for a in highest]
    explicit = [rate.xreplace(real) for rate in rates if rate not in highest]
    if rates[len(explicit) :] != highest:
        return None
    forcing = -equations.xreplace(dict.fromkeys(unknown, sp.S.Zero))
    held = [e.free_symbols for e in equations]  # most entries of a chain are zero, and SymPy is slow to see that
    mass = ImmutableMatrix([[e.diff(a) if a in own else 0 for a in unknown] for e, own in zip(equations, held)])
    state, formulas = tuple(real[x] for x in arguments), sp.Tuple(*explicit, *forcing, *mass)
    is_numerical = formulas.free_symbols <= set(state) and not formulas.has(AppliedUndef)
    return Rates(state, (*explicit, *forcing), mass, tuple(x.xreplace(real) for x in region)) if is_numerical else None


def _euler_lagrange(problem: Problem) -> list[Expr]:
    expressions = zip(problem.coordinates, problem.jets.euler(problem.lagrangian))
    return [-e.replace(sp.DiracDelta, lambda *_: sp.S.Zero) - problem.forces.get(x, 0) for x, e in expressions]
