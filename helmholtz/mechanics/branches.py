"""Equations that are not linear in the accelerations are several systems, one for each root."""

from collections.abc import Mapping
from dataclasses import replace

import sympy as sp

from helmholtz.algebra.anchor import radicands
from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Problem, ddot, dot
from helmholtz.words import as_typed

MOST_NAMED = 8


def on_branch(problem: Problem) -> tuple[Problem, tuple[sp.Eq, ...]]:
    """The problem with a root for its nonlinear equations, and that root: SymPy may have missed others."""
    accelerations = set(map(ddot, problem.coordinates))
    nonlinear = [e for e in problem.equations if _degree(e, accelerations) > 1]
    if not nonlinear:
        if (problem.branch or 1) > 1:
            raise InputError(f"there is no branch {problem.branch}: the equations are linear in the accelerations")
        return problem, ()
    unknown = sorted(sp.Tuple(*nonlinear).free_symbols & accelerations, key=str)
    if len(unknown) != len(nonlinear) or not (roots := _real_roots(nonlinear, unknown)):
        return problem, ()  # they may still be linear once they are simplified; if not, they are refused then
    is_chosen = problem.branch <= len(roots) if problem.branch else len(roots) == 1
    if not is_chosen:
        written = [" and ".join(f"{a} = {root[a]}" for a in unknown) for root in roots[:MOST_NAMED]]
        listed = "; ".join(f"({k}) {text}" for k, text in enumerate(written, 1))
        raise InputError(
            f"equation {problem.equations.index(nonlinear[0]) + 1} is not linear in the accelerations. "
            f"Choose a root with `branch` (--branch K): {as_typed(listed)}"
        )
    root, solved = roots[(problem.branch or 1) - 1], iter(unknown)
    equations = tuple((a := next(solved)) - root[a] if e in nonlinear else e for e in problem.equations)
    choice = tuple(sp.Eq(a, root[a], evaluate=False) for a in unknown)
    return replace(problem, equations=equations, branch=None), choice


def sheets(problem: Problem, solved: Mapping[str, sp.Expr]) -> tuple[sp.Eq, ...]:
    """What was chosen in solving a constraint that factors, or a quadratic for an eliminated variable."""
    velocities = {*map(dot, problem.coordinates), *problem.velocities}
    chosen = {
        y: value
        for y, value in problem.definitions.items()
        if any(not x.free_symbols.isdisjoint(velocities) for x in radicands([value]))
    }
    if any(_is_product(constraint, velocities) for constraint in problem.constraints):
        chosen |= {u: psi for z, psi in solved.items() for u in (sp.Symbol(z), dot(sp.Symbol(z))) if u in velocities}
    return tuple(sp.Eq(x, value, evaluate=False) for x, value in chosen.items())


def _is_product(constraint: sp.Expr, velocities: set[sp.Symbol]) -> bool:
    if _degree(constraint, velocities) < 2:
        return False
    factors = sp.Mul.make_args(sp.factor(sp.numer(sp.together(constraint))))
    return sum(not f.free_symbols.isdisjoint(velocities) for f in factors) > 1


def _degree(expr: sp.Expr, symbols: set[sp.Symbol]) -> int:
    """As typed; 2 stands for anything but linear."""
    if not expr.args:
        return int(expr in symbols)
    degrees = [_degree(part, symbols) for part in expr.args]
    if expr.is_Add or expr.is_Mul:
        return max(degrees) if expr.is_Add else sum(degrees)
    return 2 if any(degrees) else 0


def _real_roots(equations: list[sp.Expr], unknown: list[sp.Symbol]) -> list[dict[sp.Symbol, sp.Expr]]:
    """Those with fewer minus signs first, so that the first is the principal one."""
    try:
        roots = sp.solve(equations, unknown, dict=True, simplify=False, cubics=False, quartics=False)
    except NotImplementedError:
        return []
    real = [root for root in roots if len(root) == len(unknown) and not sp.Tuple(*root.values()).has(sp.I, sp.CRootOf)]
    return sorted(real, key=lambda root: (str(root).count("-"), str(root)))
