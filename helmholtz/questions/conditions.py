"""`conditions`: the PDEs of the inverse problem, and the geometry that they are written with."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
import sympy as sp
from sympy import Expr, ImmutableMatrix, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import Array
from helmholtz.algebra.tidy import brief
from helmholtz.geometry.tensors import Form, d
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.question import Question
from helmholtz.mechanics.lagrangian import cartan_one_form, euler_lagrange, k_matrix
from helmholtz.mechanics.nonholonomy import constraint_curvature, drift_curvature, holonomic_count
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.quasi import LagrangianSystem
from helmholtz.pde.system import Linear, LinearPDE
from helmholtz.questions.common import shown_matrix
from helmholtz.questions.echo import forward_view, system_view
from helmholtz.questions.legacy import Result, assumptions
from helmholtz.results.bracket import Alternating
from helmholtz.results.system import SystemView
from helmholtz.views.document import Block, Formula, Heading, Paragraph, listed

Table = Mapping[str, Expr]


@dataclass(frozen=True, kw_only=True)
class Conditions(Result):
    """Each of `conditions` must vanish. `unknowns` gives the variables of each unknown function in them.

    Matrices carry the upper index first. Curvatures hold their non-zero components, keyed "upper,lower,lower".
    """

    conditions: Table
    unknowns: Mapping[str, tuple[Symbol, ...]]
    connection: ImmutableMatrix | None = None
    jacobi_endomorphism: ImmutableMatrix | None = None
    curvature: Table = field(default_factory=dict)
    equivalent_conditions: Table = field(default_factory=dict)  # with D, (53)-(56), or with lambda, Proposition 5.2
    nonholonomic: bool | None = None
    drift_curvature: Table = field(default_factory=dict)  # K
    constraint_curvature: Table = field(default_factory=dict)  # R-check
    k_matrix: ImmutableMatrix | None = None  # this and the rest: of a given Lagrangian
    lagrange_multipliers: Table = field(default_factory=dict)
    cartan_one_form: Table = field(default_factory=dict)
    cartan_two_form: Table = field(default_factory=dict)

    def document(self) -> Iterator[Block]:
        if self.connection is None and not self.unknowns:
            yield Paragraph("These are the forward equations. Conditions are posed in coordinates only.")
            return
        yield from () if self.connection is None else self._geometry()
        yield from self._conditions()

    def own_symbols(self) -> list[str]:
        return list(self.unknowns)

    def _geometry(self) -> Iterator[Block]:
        yield Heading("Geometry")
        yield Formula("Gamma", self.connection, "connection")
        yield Formula("Phi", self.jacobi_endomorphism, "Jacobi endomorphism")
        yield from _components("R", self.curvature, "curvature")
        yield from _components("K", self.drift_curvature, "curvature of the constraints along the motion")
        yield from _components("C", self.constraint_curvature, "curvature of the constraints")
        if self.nonholonomic is not None:
            yield Paragraph(f"The constraints are {'nonholonomic' if self.nonholonomic else 'integrable'}.")
        if self.cartan_two_form:
            yield Heading("The given Lagrangian")
            yield from _components("theta", self.cartan_one_form, "Cartan one-form")
            yield from _components("omega", self.cartan_two_form, "Cartan two-form")
            if self.k_matrix is not None:
                yield Formula("k", self.k_matrix, "k-matrix")
            yield from (Formula(f"lambda_{z}", value) for z, value in self.lagrange_multipliers.items())

    def _conditions(self) -> Iterator[Block]:
        yield Heading("Conditions")
        for variables in dict.fromkeys(self.unknowns.values()):
            names = [Symbol(name) for name, own in self.unknowns.items() if own == variables]
            kind = (", functions of ", *listed(variables)) if variables else (", constant",)
            yield Paragraph("Unknown: ", *listed(names), *kind, ".")
        yield from (Formula(condition, 0, label) for label, condition in self.conditions.items())
        if not self.conditions:
            yield Paragraph("There are none: every choice of the unknowns will do.")
        if self.equivalent_conditions:
            yield Heading("The same, with the forces that L does not carry as unknowns")
            yield from (Formula(condition, 0, label) for label, condition in self.equivalent_conditions.items())


def run(problem: Problem) -> Iterator[Result | SystemView | str]:
    if problem.velocities or problem.controls:
        yield Conditions(system=forward_view(problem, LagrangianSystem.of(problem)), conditions={}, unknowns={})
        return
    posed = formulate(Question.of(problem))
    dynamics = posed.dynamics
    sode, space = dynamics.sode, dynamics.sode.space
    yield (system := system_view(problem, sode))
    pde, equivalent = posed.pde, posed.other_pde()
    unknowns = [*pde.unknowns, *(equivalent or pde).unknowns]
    names = _apart([f.name for f in unknowns], problem)
    result = Conditions(
        system=system,
        conditions=_written(pde, names),
        equivalent_conditions=_written(equivalent, names) if equivalent else {},
        unknowns={names[f.name].name: f.variables for f in unknowns},
    )
    if space.is_first_order:
        yield result
        return
    result = replace(
        result,
        connection=shown_matrix(sode.connection),
        jacobi_endomorphism=shown_matrix(sode.jacobi),
        curvature=_table(sode.curvature, space.free, space.free, space.free),
        assumptions=tuple(assumptions(sode.field, sode.accelerations)),
    )
    if space.psi:
        with attempt("the test for holonomy"):
            result = replace(result, nonholonomic=holonomic_count(space) < len(space.psi))
        result = replace(
            result,
            drift_curvature=_table(drift_curvature(sode), tuple(space.psi), space.free),
            constraint_curvature=_table(constraint_curvature(sode), tuple(space.psi), space.free, space.free),
        )
    if problem.lagrangian is not None and problem.dissipation is None and not problem.equations:
        lagrangian = sode.field(problem.lagrangian)
        unbalanced = dict(zip(space.coordinates, euler_lagrange(sode, lagrangian, dynamics.forces)))
        result = replace(
            result,
            k_matrix=shown_matrix(k_matrix(space, lagrangian)) if space.psi else None,
            lagrange_multipliers={z.name: brief(unbalanced[z], space.velocities) for z in space.psi},
            cartan_one_form=_form(cartan_one_form(space, lagrangian)),
            cartan_two_form=Alternating(
                _form(d(cartan_one_form(space, lagrangian))), space.unconstrained().variables, rank=2
            ),
        )
    yield result


def _apart(names: list[str], problem: Problem) -> dict[str, Symbol]:
    """A symbol for each unknown. Where the problem uses its name, the first letter is repeated: gg_11."""
    used = {x.name for e in problem.expressions() for x in e.free_symbols}
    used |= {f.func.__name__ for f in problem.functions}
    symbols = {}
    for name in dict.fromkeys(names):
        spellings = (name[0] * k + name for k in count())
        used.add(free := next(s for s in spellings if s not in used and (s == name or s not in names)))
        symbols[name] = Symbol(free)
    return symbols


def _written(pde: LinearPDE, names: Mapping[str, Symbol]) -> Table:
    def expression(equation: Linear) -> Expr:
        jets = (sp.Derivative(names[f.name], *by) if by else names[f.name] for f, by in equation.terms)
        return sp.Add(*(brief(c) * jet for c, jet in zip(equation.terms.values(), jets)))

    return {label: expression(equation) for label, equation in pde.equations.items()}


def _table(tensor: Array, *names: tuple[Symbol, ...]) -> Table:
    """The non-zero components, with a skew pair of lower indices once."""
    places = (place for place in zip(*np.nonzero(tensor)) if len(place) < 3 or place[1] < place[2])
    table = {",".join(str(axis[i]) for axis, i in zip(names, place)): brief(tensor[place]) for place in places}
    return Alternating(table, names[1], rank=2, upper=names[0]) if len(names) == 3 else table


def _form(form: Form) -> Table:
    return {",".join(map(str, key)): brief(value) for key, value in form.components.items()}


def _components(name: str, table: Table, note: str) -> Iterator[Block]:
    for k, (key, value) in enumerate(table.items()):
        yield Formula(f"{name}[{key.replace(',', ', ')}]", value, "" if k else note)
