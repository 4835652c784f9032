"""`conditions`: the Helmholtz conditions of the equations as written, and as PDEs for a multiplier."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from sympy import Derivative, Expr, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import array, primitive
from helmholtz.claims.check import Definition, Fields, check
from helmholtz.claims.writing import Writer
from helmholtz.errors import InputError
from helmholtz.fields.claims.lagrangians import AsWritten
from helmholtz.fields.conditions import Conditions, lower_jets
from helmholtz.fields.dissipation import is_beyond_friction
from helmholtz.fields.inquiry import COMPLETING_WORK
from helmholtz.fields.system import FieldSystem
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.system import Linear, LinearPDE
from helmholtz.questions.fields.posing import consistent, echo
from helmholtz.results.fields import FieldConditions
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[FieldConditions | SystemView]:
    (system := FieldSystem.of(consistent(problem))).check_square()
    is_damped = problem.options.dissipative
    if not problem.is_partial and len(system.equations) == 1 and (order := system.order(*system.equations)) % 2:
        raise InputError(
            f"no multiple of one equation of order {order} is Euler-Lagrange, since that order is odd: "
            "there are no conditions to pose, and `decide` gives the verdict"
        )
    yield (view := echo(system))
    pde = _posed(system, Conditions(system, lower_jets(system), is_beyond_friction if is_damped else lambda _: True))
    claims = check(AsWritten(system)), check(Definition(partial(_written, system, pde)))
    stated = claims[0].statement | claims[1].statement
    yield FieldConditions(system=view, **stated, _is_necessary_only=is_damped, _claims=claims)


def _posed(system: FieldSystem, conditions: Conditions) -> LinearPDE:
    """Completed, since as they come they are hundreds, and mostly say that A lacks some derivative."""
    with attempt("completing the conditions"), system.field.working(COMPLETING_WORK):
        conditions.completed()
        return conditions.pde
    return conditions.as_posed()


def _written(system: FieldSystem, pde: LinearPDE, write: Writer) -> Fields:
    taken = {name.partition("_")[0] for name in system.problem.names()}
    letter = next(x for k in count(1) for x in ("A" * k, "M" * k) if x not in taken)
    names = {f: Symbol(letter + f.name[1:]) for f in pde.unknowns}

    def expression(equation: Linear) -> Expr:
        jets = (Derivative(names[f], *by) if by else names[f] for f, by in equation.terms)
        return write.combination(zip(jets, map(write.aside, primitive(array(equation.terms.values())))))

    return {
        "conditions": {str(k): expression(e) for k, e in enumerate(pde.equations.values(), 1)},
        "unknowns": {name.name: f.variables for f, name in names.items()},
    }
