"""Equations as textbooks leave them: with currents, conserved momenta and the forces of their constraints."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from sympy import Expr, S, Symbol, Tuple

from helmholtz.algebra.arbitrary import partial, symbols_of
from helmholtz.algebra.budget import attempt
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.problem import Problem
from helmholtz.reading.currents import with_charges
from helmholtz.reading.cyclic import with_conserved_momenta
from helmholtz.reading.notation.tree import Node
from helmholtz.reading.roles.cast import Declared


def restated(
    problem: Problem, holonomic: Mapping[Expr, Node], first_order: Collection[Expr], declared: Declared
) -> Problem:
    """The problem lacks the `holonomic` constraints so far. `first_order` were typed among its equations."""
    listed = list(declared["reactions"])
    if problem.equations and (problem.constraints or holonomic or listed):
        from helmholtz.reading.reactions import without_reactions

        problem = with_charges(problem, first_order)
        constants = {name for key in ("parameters", "unknowns", "functions") for name in declared[key]}
        if not (holonomic or listed):
            problem = with_conserved_momenta(problem, first_order, constants)
        with attempt("eliminating the forces of constraints"):
            if (found := without_reactions(_with_rates(problem, holonomic), listed, constants)) is not None:
                if not (reduced := _reduced(found)).equations:
                    raise InputError("the constraints fix every coordinate, so no equation of motion is left")
                return reduced
    for node in holonomic.values():
        raise no_derivative(node)
    if listed:
        raise InputError("reactions: these could not be eliminated from `equations`")
    return problem


def no_derivative(equation: Node) -> InputError:
    return equation.error(
        "no derivative is left in this equation (they are written x', x''). An algebraic constraint must be "
        "differentiated, used to remove a coordinate, or have its force in the equations; a constant's value goes in "
        "`values`. If this gives a position in other coordinates, list those in `coordinates`"
    )


def _rate(problem: Problem, expr: Expr) -> Expr:
    return problem.jets.total(expr, problem.time)


def _given_by(problem: Problem, constraint: Expr) -> list[Symbol]:
    """The coordinates for which it can be solved everywhere, the last first."""
    slopes = {x: partial(constraint, x) for x in problem.coordinates[::-1]}
    given = [x for x, slope in slopes.items() if slope != 0 and not slope.has(problem.time, *problem.coordinates)]
    return sorted(given, key=lambda x: slopes[x] != 1)


def _with_rates(problem: Problem, holonomic: Collection[Expr]) -> Problem:
    return replace(
        problem,
        constraints=(*problem.constraints, *(_rate(problem, c) for c in holonomic)),
        dependent=(*problem.dependent, *(dot(x) for c in holonomic for x in _given_by(problem, c)[:1])),
        holonomic=tuple(holonomic),
    )


def _reduced(problem: Problem) -> Problem:
    """Without each coordinate that a holonomic constraint gives outright, unless another key names it."""
    options = problem.options
    named = Tuple(*problem.initial, *problem.forces, *problem.symmetry, *options.box, *options.variables or ())
    for k in reversed(range(len(problem.holonomic))):
        constraint, place = problem.holonomic[k], k - len(problem.holonomic) + len(problem.constraints)
        given = (x for x in _given_by(problem, constraint) if dot(x) in problem.dependent)
        if (x := next((x for x in given if not named.has(x, dot(x))), None)) is None:
            continue
        value = -constraint.xreplace({x: 0}) / partial(constraint, x)
        rest = replace(
            problem,
            coordinates=tuple(y for y in problem.coordinates if y != x),
            constraints=problem.constraints[:place] + problem.constraints[place + 1 :],
            dependent=tuple(u for u in problem.dependent if u != dot(x)),
        )
        put = {x: value, dot(x): _rate(rest, value)}
        for broken in (r for r in problem.assume if r.xreplace(put) is S.false):
            raise InputError(f"assume: {broken} cannot hold, since a constraint gives {x} = {value}")
        problem = replace(
            rest.mapped(lambda e, put=put: e.xreplace(put)),  # type: ignore[misc]
            holonomic=tuple(c.xreplace(put) for j, c in enumerate(problem.holonomic) if j != k),
            definitions={y: e.xreplace(put) for y, e in problem.definitions.items()} | {x: value},
        )
        if not (problem.coordinates and all(any(map(problem.jets.order, symbols_of(e))) for e in problem.equations)):
            raise InputError(
                f"a constraint gives {x} = {value}, and there an equation of motion loses its derivatives. "
                f"For a starting value write {x}(0) = {value}"
            )
    return problem
