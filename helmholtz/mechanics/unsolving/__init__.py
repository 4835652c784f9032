"""Long equations that were solved for their accelerations, x'' = a, back in the form M x'' = f.

Multiplied out, an acceleration of five links has 47,000 terms. So a is only evaluated, as it is shared, modulo a prime.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from sympy import Add, Expr, Mul, Rational, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.decimals import rounded, scaled_for_decimals
from helmholtz.algebra.sampling import nodes
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem

FEWEST_STEPS = 100  # distinct subexpressions, below which the equations are short when multiplied out
LONGEST_KEPT = 30  # the same of a definition; longer ones are steps of the elimination, and go with it


def with_mass_matrix(problem: Problem, has_speeds: bool) -> Problem:
    """As it is, unless it is long and M is found. If it `has_speeds`, x' = v and v' = a become M x'' = f too."""
    if problem.constraints or problem.velocities or problem.controls or problem.independent or problem.momenta:
        return problem
    if len(problem.equations) < 2 or len(problem.equations) != len(problem.coordinates):
        return problem
    if not _is_long(problem.equations, FEWEST_STEPS):
        return problem
    rates = _right_sides(problem.equations, [dot(x) for x in problem.coordinates]) if has_speeds else {}
    coordinates = set(problem.coordinates)
    speeds = {x: v for x in problem.coordinates if (v := rates.get(dot(x))) in coordinates}
    if speeds and problem.eliminated and set(problem.eliminated) != set(speeds.values()):
        return problem
    if speeds and len({*speeds, *speeds.values()}) == 2 * len(speeds) == len(rates):
        accelerations = [rates[dot(v)] for v in speeds.values()]
    elif rates := _right_sides(problem.equations, [ddot(x) for x in problem.coordinates]):
        speeds, accelerations = {x: dot(x) for x in problem.coordinates}, list(rates.values())
    else:
        return problem
    if not any(x.is_Pow and x.exp == -1 and x.base.is_Add for x in nodes(accelerations)):
        return problem
    from helmholtz.mechanics.unsolving.equations import unsolved

    with attempt("the mass matrix of solved equations"), scaled_for_decimals(bool(problem.typed_decimals)):
        equations, how = unsolved(accelerations, speeds, problem.options.seed, bool(_doubtful(problem.decimals)))
        if how.is_fitted:  # so that no verdict rests on their last digits
            problem = problem.with_decimals(_doubtful(abs(x) for x in nodes(equations) if x.is_Rational))
        values = {x: value for x, value in problem.values.items() if not _is_long([value], LONGEST_KEPT)}
        return _in_rates(replace(problem, equations=equations, values=values, unsolving=how), speeds)
    return problem


def _doubtful(decimals: Iterable[Rational]) -> list[Rational]:
    return [x for x in decimals if (reading := rounded(x)) and reading.meant is None]


def _is_long(expressions: Sequence[Expr], steps: int) -> bool:
    return any(True for _ in islice(nodes(expressions), steps, None))


def _right_sides(equations: Sequence[Expr], rates: Collection[Symbol]) -> dict[Symbol, Expr]:
    """In the order of the `rates`, if each equation holds just one of them, as a factor of one term. Else none."""
    found, wanted = {}, set(rates)
    for equation in equations:
        terms = Add.make_args(equation)
        held = [(term, x) for term in terms for x in Mul.make_args(term) if x in wanted]
        if len(held) != 1:
            return {}
        leading, rate = held[0]
        weight = Mul(*(x for x in Mul.make_args(leading) if x != rate))
        found[rate] = Add(*(-term for term in terms if term is not leading)) / weight
    return (
        {x: found[x] for x in rates} if len(found) == len(wanted) and wanted.isdisjoint(nodes(found.values())) else {}
    )


def _in_rates(problem: Problem, speeds: dict[Symbol, Symbol]) -> Problem:
    if not (names := {v: dot(x) for x, v in speeds.items() if v != dot(x)}):
        return problem
    return replace(
        problem.mapped(lambda expr: expr.xreplace(names)),
        coordinates=tuple(speeds),
        eliminated=(),
        definitions={**problem.definitions, **names},
        initial={names.get(x, x): value for x, value in problem.initial.items()},
    )
