"""`conditions`: the PDEs of the inverse problem, and the geometry that they are written with."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array
from helmholtz.claims.check import Definition, check
from helmholtz.claims.validity import where_defined
from helmholtz.claims.writing import Writer
from helmholtz.geometry.tensors import d
from helmholtz.inverse.claims.geometry import Integrable
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.question import Question
from helmholtz.mechanics.construction import forward_system
from helmholtz.mechanics.lagrangian import cartan_one_form, k_matrix
from helmholtz.mechanics.nonholonomy import constraint_curvature, drift_curvature, holonomic_count
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.system import System
from helmholtz.pde.system import Linear, LinearPDE
from helmholtz.questions.echo import system_view
from helmholtz.results.bracket import Alternating
from helmholtz.results.conditions import Conditions, Table
from helmholtz.results.system import SystemView


def run(problem: Problem) -> Iterator[Conditions | SystemView]:
    if problem.velocities or problem.controls:
        yield Conditions(system=system_view(problem, forward_system(problem)), conditions={}, unknowns={})
        return
    posed = formulate(Question.of(problem))
    system, space = posed.system, posed.space
    yield (view := system_view(problem, system))
    claims = [check(Definition(partial(_conditions, problem, posed)))]
    if not space.is_first_order:
        claims.append(check(Definition(partial(_geometry, system), where_defined(system.accelerations))))
        if space.psi:
            with attempt("the test for holonomy"):
                claims.append(check(Integrable(system, holonomic_count(space))))
        if problem.lagrangian is not None and problem.dissipation is None and not problem.equations:
            claims.append(check(Definition(partial(_of_lagrangian, posed.system, system.field(problem.lagrangian)))))
    fields = {name: value for claim in claims for name, value in claim.statement.items()}
    yield Conditions(system=view, **fields, _claims=tuple(claims))


def _conditions(problem: Problem, posed: Formulation, write: Writer) -> dict[str, Any]:
    pde, equivalent = posed.pde, posed.other_pde()
    unknowns = [*pde.unknowns, *(equivalent or pde).unknowns]
    names = _apart([f.name for f in unknowns], problem)
    return {
        "conditions": _written(pde, names, write),
        "equivalent_conditions": _written(equivalent, names, write) if equivalent else {},
        "unknowns": {names[f.name].name: f.variables for f in unknowns},
    }


def _geometry(system: System, write: Writer) -> dict[str, Any]:
    free, dependent = system.space.free, tuple(system.space.psi)
    fields = {
        "connection": write.matrix(system.connection),
        "jacobi_endomorphism": write.matrix(system.jacobi),
        "curvature": _table(write, system.curvature, free, free, free),
    }
    if dependent:
        fields["drift_curvature"] = _table(write, drift_curvature(system), dependent, free)
        fields["constraint_curvature"] = _table(write, constraint_curvature(system), dependent, free, free)
    return fields


def _of_lagrangian(system: System, lagrangian: Element, write: Writer) -> dict[str, Any]:
    space = system.space
    unbalanced = dict(zip(space.coordinates, system.euler_lagrange(lagrangian, system.forces)))
    theta = cartan_one_form(space, lagrangian)
    return {
        "k_matrix": write.matrix(k_matrix(space, lagrangian)) if space.psi else None,
        "lagrange_multipliers": write.table({z: unbalanced[z] for z in space.psi}, space.velocities),
        "cartan_one_form": write.table(theta.components),
        "cartan_two_form": Alternating(write.table(d(theta).components), space.unconstrained().variables, rank=2),
    }


def _apart(names: list[str], problem: Problem) -> dict[str, Symbol]:
    """A symbol for each unknown. Where the problem uses its name, the first letter is repeated: gg_11."""
    used, symbols = problem.names(), {}
    for name in dict.fromkeys(names):
        spellings = (name[0] * k + name for k in count())
        used.add(free := next(s for s in spellings if s not in used and (s == name or s not in names)))
        symbols[name] = Symbol(free)
    return symbols


def _written(pde: LinearPDE, names: Mapping[str, Symbol], write: Writer) -> Table:
    known: dict[Expr, Expr] = {}  # each entry of Phi stands in a whole row of conditions

    @cache
    def jet(name: str, by: tuple[Symbol, ...]) -> Expr:
        return sp.Derivative(names[name], *by) if by else names[name]

    def coefficient(c: Element) -> Expr:
        if c.expr() not in known:
            known[c.expr()] = write.aside(c)
        return known[c.expr()]

    def expression(equation: Linear) -> Expr:
        return write.combination((jet(f.name, by), coefficient(c)) for (f, by), c in equation.terms.items())

    return {label: expression(equation) for label, equation in pde.equations.items()}


def _table(write: Writer, tensor: Array, *names: tuple[Symbol, ...]) -> Table:
    """The non-zero components, with a skew pair of lower indices once."""
    places = (place for place in zip(*np.nonzero(tensor)) if len(place) < 3 or place[1] < place[2])
    table = write.table({tuple(axis[i] for axis, i in zip(names, place)): tensor[place] for place in places})
    return Alternating(table, names[1], rank=2, upper=names[0]) if len(names) == 3 else table
