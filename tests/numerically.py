"""An independent check of a Lagrangian against equations as typed: SymPy's derivatives, mpmath's numbers."""

from functools import lru_cache
from itertools import islice
from random import Random

import mpmath as mp
import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef


def dot(x, order=1):
    return sp.Symbol(f"{x}_{'d' * order}ot")


@lru_cache(maxsize=20_000)
def slope(f, x):
    """As `f.diff(x)`, which spends most of its time asking of each sum and product on the way whether it is zero."""
    if not f.has(x):
        return sp.S.Zero
    if f.is_Add:
        return sp.Add(*(slope(term, x) for term in f.args))
    if f.is_Mul:
        return sp.Add(*(sp.Mul(*f.args[:k], slope(g, x), *f.args[k + 1 :]) for k, g in enumerate(f.args) if g.has(x)))
    if f.is_Pow and not f.exp.has(x):
        return f.exp * f.base ** (f.exp - 1) * slope(f.base, x)
    return f.diff(x)


def jacobian(functions, symbols):
    return sp.Matrix(len(functions), len(symbols), [slope(sp.S(f), x) for f in functions for x in symbols])


def _concrete(expr):
    """A polynomial for each arbitrary function, and a number for each integral, which acts as a constant would."""
    for f in {applied.func: None for applied in sorted(expr.atoms(AppliedUndef), key=str)}:
        scale = Random(str(f)).randint(2, 99)
        expr = expr.replace(f, lambda *xs, k=scale: 2 + sum(xs) ** 4 / k + xs[0] ** 3)
    expr = expr.doit(integrals=False)
    return expr.xreplace({integral: sp.Rational(2, 7) for integral in expr.atoms(sp.Integral)})


def reproduces(problem, lagrangian, dissipation=0):
    """Whether L is regular and its (d'Alembert) equations hold, at two real points where the problem's own do."""
    q, t = problem.coordinates, problem.time
    u = sp.Matrix([dot(x) for x in q])
    a = sp.Matrix([dot(x, 2) for x in q])

    def rate(column):
        return jacobian(column, [t]) + jacobian(column, q) * u + jacobian(column, u) * a

    def column(f, symbols):
        return jacobian([f], symbols).T

    constraints = sp.Matrix(len(problem.constraints), 1, problem.constraints)
    equations = sp.Matrix(problem.equations)
    if problem.constraints:
        equations = equations.col_join(rate(constraints))
    euler = rate(column(lagrangian, u)) - column(lagrangian, q) - column(sp.S(dissipation), u)
    slopes = constraints.jacobian(u) if problem.constraints else sp.zeros(1, len(q))
    parts = [jacobian(equations, a), equations, euler, jacobian(column(lagrangian, u), u), slopes]
    parts = [_concrete(part) for part in parts]
    solved = (
        sp.solve(
            list(constraints),
            [v for v, x in zip(u, q) if not sp.Tuple(*problem.equations).has(dot(x, 2))]
            or list(u[-len(constraints) :]),
            dict=True,
            simplify=False,
            check=False,
        )[-1]
        if problem.constraints
        else {}
    )
    symbols = sorted(
        set().union(*(part.free_symbols for part in parts), u, *(v.free_symbols for v in solved.values())) - set(a),
        key=str,
    )
    evaluate = sp.lambdify([*symbols, *a], [part.tolist() for part in parts], "mpmath", cse=True, dummify=True)
    dependent = sp.lambdify(symbols, [_concrete(solved.get(s, s)) for s in symbols], "mpmath", dummify=True)

    def errors():
        rng = Random(0)
        for _ in range(400):
            point = dependent(*(mp.mpf(rng.uniform(0.1, 2)) for _ in symbols))
            mass, rest, *_ = map(mp.matrix, evaluate(*point, *[0] * len(q)))
            if any(mp.im(x) for x in [*point, *rest]):
                continue
            values = [mp.matrix(m) for m in evaluate(*point, *mp.lu_solve(mass, -rest))]
            if not any(mp.im(x) for m in values for x in m):
                *_, force, hessian, normals = values
                if problem.constraints:
                    force -= normals.T * mp.lu_solve(normals.T, force)
                yield mp.norm(mp.lu_solve(hessian, force))

    with mp.workdps(50):
        return sum(error < 1e-20 for error in islice(errors(), 4)) >= 2


def is_in_span(problem, lagrangian, others):
    """Whether its Hessian is a constant combination of theirs, at random points. Constraints may add their squares."""
    u = [dot(x) for x in problem.coordinates]
    slopes = sp.Matrix([*problem.constraints, 0]).jacobian(u)
    frame = sp.Matrix.hstack(*slopes.nullspace(simplify=False))
    on = sp.solve(problem.constraints, u[::-1], dict=True, simplify=False)[-1] if problem.constraints else {}
    hessians = [jacobian(jacobian([f], u), u) for f in (*others, lagrangian)]
    columns = [_concrete((frame.T * g * frame).subs(on) if on else g) for g in hessians]
    symbols = sorted(sp.Tuple(*columns).free_symbols, key=str)
    evaluate = sp.lambdify(symbols, [list(column) for column in columns], "mpmath", cse=True, dummify=True)
    rng, moving = Random(0), {problem.time, *problem.coordinates, *u}
    constants = {x: rng.uniform(0.5, 1) for x in symbols}
    points = [
        [rng.uniform(0.1, 0.4) if x in moving else constants[x] for x in symbols] for _ in range(len(columns) + 1)
    ]
    values = np.hstack([np.array(evaluate(*map(mp.mpf, point)), dtype=complex) for point in points])
    values /= np.maximum(abs(values).max(axis=1, keepdims=True), 1e-300)
    rest = values[-1] - np.linalg.lstsq(values[:-1].T, values[-1], rcond=None)[0] @ values[:-1]
    return abs(rest).max() < 1e-8


def stratum_at(strata, values):
    """The one stratum that holds these values of the unknowns, by the definition of `zero` and `nonzero`."""
    point = {sp.Symbol(str(x)): sp.nsimplify(value) if isinstance(value, str) else value for x, value in values.items()}

    def vanishes(f):
        return abs(f.subs(point).evalf(60)) < 1e-40

    (found,) = (s for s in strata if all(map(vanishes, s.zero)) and not any(map(vanishes, s.nonzero)))
    return found
