"""`compare`: whether two Lagrangians are equal up to gauge, alternatives, or different."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Tuple

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import check
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.comparison import AreRelated, IsGauge
from helmholtz.inverse.equivalence import gauge_function, relate
from helmholtz.mechanics.construction import forces_of, space_of
from helmholtz.mechanics.problem import Problem
from helmholtz.questions.asking.strangers import check_no_accelerations
from helmholtz.results.compare import Comparison
from helmholtz.results.system import SystemView


def run(problem: Problem, other: Expr | None, other_dissipation: Expr | None) -> Iterator[Comparison | SystemView]:
    if problem.lagrangian is None or other is None:
        raise InputError("`compare` needs two Lagrangians")
    typed = [(problem.lagrangian, problem.dissipation), (other, other_dissipation)]
    expressions = [e for pair in typed for e in pair if e is not None]
    check_no_accelerations(problem, expressions)
    space = space_of(problem, *expressions)
    field, u = space.field, space.velocities
    constraints = {x: tidy(psi, u) for x, psi in space.psi.items()}
    known = {*space.variables, *map(dot, problem.coordinates), *problem.parameters, *problem.unknown_constants}
    constants = (*problem.parameters, *sorted(Tuple(*expressions).free_symbols - known, key=str))
    echoed = replace(problem, lagrangian=None, dissipation=None, parameters=constants)
    yield (system := SystemView.of(echoed, constraints=constraints))
    first, second = (Witness(field(lagrangian), None if d is None else field(d)) for lagrangian, d in typed)
    forces = forces_of(problem, space)
    relation = relate(space, first, second, forces)
    found = check(AreRelated(space, (first, second), relation))
    result = Comparison(
        system=system,
        lagrangians=(problem.lagrangian, other),
        dissipations=(problem.dissipation, other_dissipation),
        **found.statement,
        _claims=(found,),
    )
    yield result
    if relation.scale and len(expressions) == 2 and forces is None:
        with attempt("the gauge function"):
            difference = second.lagrangian - first.lagrangian * relation.scale
            gauge = check(IsGauge(space, difference, gauge_function(space, difference)))
            yield replace(result, gauge=gauge.statement, _claims=(found, gauge))
