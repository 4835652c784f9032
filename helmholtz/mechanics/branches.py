"""Equations that are not linear in the accelerations are several systems, one for each root."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from helmholtz.algebra.anchor import Anchor, radicands
from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.odd_roots import degree_in, linear_in_one, odd_power, unwrapped
from helmholtz.algebra.sampling import nodes
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem
from helmholtz.words import as_typed

MOST_NAMED = 8
LONGEST_CONVEX = 30  # operations in a kinetic energy whose second derivative is factored
SAMPLED_SIZES = sp.Rational(1, 3), sp.Integer(3)  # of all symbols, where the real roots of an equation are counted
MISS = 1e-9  # by which a root may miss its equation in floating point
RANGES = {  # which SymPy disregards when it undoes these functions
    sp.acosh: (0, sp.oo),
    sp.acos: (0, sp.pi),
    sp.asin: (-sp.pi / 2, sp.pi / 2),
    sp.atan: (-sp.pi / 2, sp.pi / 2),
}
Root = dict[sp.Symbol, sp.Expr]


def on_branch(problem: Problem) -> tuple[Problem, tuple[sp.Eq, ...]]:
    """The problem with a root for its nonlinear equations, and that root unless it is surely the only one."""
    orders = problem.orders()
    accelerations = [dot(x, max(2, orders.get(x, 0))) for x in problem.coordinates]  # or the higher derivatives
    problem = _without_odd_powers(problem)
    nonlinear = [e for e in problem.equations if degree_in(e, accelerations) > 1]
    if not nonlinear:
        if (problem.branch or 1) > 1:
            raise InputError(f"there is no branch {problem.branch}: the equations give the accelerations in one way")
        return problem, ()
    unknown = [a for a in accelerations if sp.Tuple(*nonlinear).has(a)]
    if len(unknown) != len(nonlinear) or not (roots := _real_roots(nonlinear, unknown)):
        return problem, ()  # they may still be linear once they are simplified; if not, they are refused then
    roots = _principal_first(roots, problem)
    has_others = any(_has_other_roots(e, unknown, roots) for e in nonlinear)
    is_chosen = problem.branch <= len(roots) if problem.branch else len(roots) == 1 and not has_others
    if not is_chosen:
        written = [" and ".join(f"{a} = {root[a]}" for a in unknown) for root in roots[:MOST_NAMED]]
        listed = "; ".join(f"({k}) {text}" for k, text in enumerate(written, 1))
        highest = "highest derivatives" if problem.is_of_higher_order else "accelerations"
        raise InputError(
            f"equation {problem.equations.index(nonlinear[0]) + 1} is not linear in the {highest}. "
            f"Choose a root with `branch` (--branch K): {as_typed(listed)}"
            + (". Other real roots have no real formula, and cannot be chosen" if has_others else "")
        )
    root, solved = roots[(problem.branch or 1) - 1], iter(unknown)
    equations = tuple((a := next(solved)) - root[a] if e in nonlinear else e for e in problem.equations)
    choice = tuple(sp.Eq(a, root[a], evaluate=False) for a in unknown)
    signs = [x > 0 for e in nonlinear for x in _in_range(e, root) if not x.is_number]
    taken = tuple(r for r in signs if r not in problem.assume)
    problem = replace(problem, assume=(*problem.assume, *taken), taken=(*problem.taken, *taken))
    return replace(problem, equations=equations, branch=None), choice


def sheets(problem: Problem, solved: Mapping[str, sp.Expr]) -> tuple[sp.Eq, ...]:
    """What was chosen in solving a constraint that factors, or a quadratic for an eliminated variable."""
    velocities = {*map(dot, problem.coordinates), *problem.velocities}
    chosen = {
        y: value
        for y, value in problem.definitions.items()
        if any(not x.free_symbols.isdisjoint(velocities) for x in radicands([value])) and not _is_convex_in(y, problem)
    }
    if any(_is_product(constraint, velocities) for constraint in problem.constraints):
        chosen |= {u: psi for z, psi in solved.items() for u in (sp.Symbol(z), dot(sp.Symbol(z))) if u in velocities}
    return tuple(sp.Eq(x, value, evaluate=False) for x, value in chosen.items())


def _is_convex_in(p: sp.Symbol, problem: Problem) -> bool:
    """Whether this is the only momentum of a Hamiltonian that is convex on its whole line, so that no other solves."""
    if problem.hamiltonian is None or list(problem.momenta.values()) != [p]:
        return False
    kinetic = problem.hamiltonian.as_independent(p, as_Add=True)[1]
    if sp.count_ops(kinetic) > LONGEST_CONVEX:
        return False
    real = {c: sp.Dummy(real=True, nonzero=c in problem.parameters or None) for c in kinetic.free_symbols}
    kinetic = kinetic.xreplace(real)
    return bool(kinetic.is_real and sp.factor(kinetic.diff(real[p], 2)).is_positive)


def _is_product(constraint: sp.Expr, velocities: set[sp.Symbol]) -> bool:
    if degree_in(constraint, velocities) < 2:
        return False
    factors = sp.Mul.make_args(sp.factor(sp.numer(sp.together(constraint))))
    return sum(not f.free_symbols.isdisjoint(velocities) for f in factors) > 1


def _without_odd_powers(problem: Problem) -> Problem:
    """The same motion: an odd power has one real root. A constraint is changed only if nothing else would solve it."""
    q = problem.coordinates
    highest = {dot(x, k) for x, k in problem.orders().items() if k} | set(map(dot, problem.velocities))
    held = {x for e in problem.equations for x in symbols_of(e)}
    bound = [dot(x) for x in q if ddot(x) not in held] or list(map(dot, q))
    return replace(
        problem,
        equations=tuple(unwrapped(e, highest) for e in problem.equations),
        constraints=tuple(linear_in_one(c, (problem.velocities or bound)[::-1]) for c in problem.constraints),
    )


def _real_roots(equations: list[sp.Expr], unknown: list[sp.Symbol]) -> list[Root]:
    typed = {x: sp.Dummy() for x in _fractional_powers(equations) if not x.has(*unknown)}
    hidden, shown = [e.xreplace(typed) for e in equations], {dummy: x for x, dummy in typed.items()}

    def solved(check: bool) -> list[Root]:
        roots = sp.solve(hidden, unknown, dict=True, simplify=False, check=check, cubics=False, quartics=False)
        real = (r for r in roots if len(r) == len(unknown) and not sp.Tuple(*r.values()).has(sp.I, sp.CRootOf))
        return [{a: _with_real_roots(root[a]).xreplace(shown) for a in unknown} for root in real]

    try:
        check = not all(e.is_polynomial(*unknown) for e in hidden)  # needless there, and endless for a quartic's roots
        roots = solved(check)
        # SymPy's check drops x**2 for sqrt(x'') = -x, since it fails for x > 0.
        dropped = [root for root in solved(False) if root not in roots] if _fractional_powers(hidden) else []
    except NotImplementedError:
        return []
    kept = (root for root in roots if not _is_out_of_range(equations, root))  # SymPy keeps what it cannot refute
    return [*kept, *(root for root in dropped if _solves_in_range(equations, root))]


def _is_out_of_range(equations: list[sp.Expr], root: Root) -> bool:
    """Wherever it is real, as is the root of sqrt(x'') + x'' = x that squaring brings in."""
    for bound in (x for e in equations for x in _in_range(e, root)):
        signs = {x: sp.Dummy(real=True) for x in bound.free_symbols}
        signs |= {x: sp.Dummy(nonnegative=True) for x in _fractional_powers([bound]) if (x.exp - sp.S.Half).is_integer}
        if bound.xreplace(signs).is_negative:
            return True
    return False


def _solves_in_range(equations: list[sp.Expr], root: Root) -> bool:
    """At a point where it is within the ranges of the functions that were undone."""
    bounds = [sp.Gt(x, 0, evaluate=False) for e in equations for x in _in_range(e, root)]
    residuals = [e.xreplace(root) for e in equations]
    with suppress(InputError):  # there is no such point
        anchor = Anchor(list(sp.ordered(sp.Tuple(*residuals).free_symbols)), residuals, bounds)
        return bool(bounds) and all(abs(anchor.value(x)) < MISS for x in residuals)
    return False


def _has_other_roots(equation: sp.Expr, unknown: list[sp.Symbol], roots: list[Root]) -> bool:
    """Whether more real roots are counted somewhere than are listed, as for a cubic that has three."""
    a, *coupled = (x for x in unknown if equation.has(x))
    if coupled or (polynomial := sp.numer(sp.together(equation)).as_poly(a)) is None or polynomial.degree() < 3:
        return False
    coefficients, listed = polynomial.sqf_part().all_coeffs(), len({root[a] for root in roots})
    for size in SAMPLED_SIZES:
        point = {x: size * (1 + sp.Rational(k, 7)) for k, x in enumerate(sp.ordered(equation.free_symbols - {a}))}
        values = [c.xreplace(point).evalf() for c in coefficients]
        is_real = all(c.is_Number and c.is_finite for c in values)
        if is_real and values[0] and sp.Poly(list(map(sp.Rational, values)), a).count_roots() > listed:
            return True
    return False


def _in_range(equation: sp.Expr, root: Root) -> Iterator[sp.Expr]:
    """What is positive where the root solves it. SymPy solves sqrt(x'') = x by x'' = x**2, which fails for x < 0."""
    w, ranges = sp.Dummy(), dict.fromkeys(_fractional_powers([equation]), (0, sp.oo))
    ranges |= {x: RANGES[type(x)] for x in nodes([equation]) if type(x) in RANGES}
    for inner, (low, high) in ranges.items():
        if inner.has(*root) and degree_in(linear := equation.xreplace({inner: w}), [w]) == 1:
            value = (-linear.xreplace({w: sp.S.Zero}) / linear.diff(w)).xreplace(root)
            yield from (x for x in (value - low, high - value) if not x.has(sp.oo))


def _principal_first(roots: list[Root], problem: Problem) -> list[Root]:
    """Those with fewer minus signs first. Symbols count by their place in the problem, and not by their names."""
    q = problem.coordinates
    symbols = (*problem.parameters, *problem.unknowns, problem.time, *q, *map(dot, q))
    numbered = {x: sp.Symbol(f"z{k:04}") for k, x in enumerate(symbols)}

    def rank(root: Root) -> tuple[int, str]:
        text = str([x.xreplace(numbered) for x in root.values()])
        return text.count("-"), text

    return sorted(roots, key=rank)


def _fractional_powers(expressions: list[sp.Expr]) -> list[sp.Expr]:
    return [x for x in nodes(expressions) if x.is_Pow and not x.exp.is_Integer]


def _with_real_roots(root: sp.Expr) -> sp.Expr:
    """SymPy solves y**3 = x with the principal root, which is the real one for x > 0 only."""

    def real(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        is_odd = exponent.is_Rational and exponent.q > 1 and exponent.q % 2
        return odd_power(base, sp.Rational(1, exponent.q)) ** exponent.p if is_odd else base**exponent

    return root.replace(sp.Pow, real)
