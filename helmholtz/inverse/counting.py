"""How many Lagrangians there are with constraints, or with a dissipation function (inverse-problem paper, section 6).

Counted are the Cartan two-forms on the constraints, restricted to the allowed directions. So a Lagrangian counts for
nothing if that form vanishes, as it does for total derivatives, squares of the constraints, and forces that the
constraints or a D take up. Without constraints the form is fixed by the Hessian, and the count is that of multipliers.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import Array, array, gradient, jacobian
from helmholtz.inverse.formulations import formulate
from helmholtz.inverse.formulations.base import Formulation
from helmholtz.inverse.formulations.dalembert import Dalembert
from helmholtz.inverse.formulations.direct import balance
from helmholtz.inverse.formulations.dissipative import Dissipative
from helmholtz.inverse.question import Question
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.pde.quotient import freedom_modulo
from helmholtz.pde.system import Linear, LinearPDE, Unknown
from helmholtz.pde.verdict import Decision

LONGEST_ENTRY = 600  # terms; past it the completion swells, and would not end within its work


def counted(question: Question, decision: Decision, work: int) -> Decision:
    """A yes with its freedom, if this much work gives that; otherwise the same decision."""
    field = question.space.field
    with attempt("the count of Lagrangians"), field.tentatively(), field.working(work), field.limited(LONGEST_ENTRY):
        if found := what_counts(formulate(question)):
            return replace(decision, freedom=freedom_modulo(*found), is_counted_apart=True)
    return decision


def what_counts(posed: Formulation) -> tuple[LinearPDE, list[Linear]] | None:
    """A PDE, and the forms whose values on its solutions are counted. None where nothing is counted in this way."""
    if isinstance(posed, Dissipative) and not posed.gap():
        return posed.pde, list(posed.multiplier.matrix.flat)
    if isinstance(posed, Dalembert) and not posed.gap():
        return _mechanical(posed) if posed.class_.quadratic else _general(posed)
    return None


def restricted_form(space: EvolutionSpace, momenta: Array, magnetic: Array | None = None) -> list[Linear]:
    """dp_A ^ dx^A on the virtual displacements X and the vertical fields: the k-matrix, and its values on pairs of X.

    Its values on the motion follow from the equations.
    """
    x = space.displacements
    k = x @ jacobian(momenta, space.free_velocities)
    slopes = jacobian(momenta, space.coordinates)
    twist = x @ (slopes.T - slopes if magnetic is None else slopes.T - slopes - magnetic) @ x.T
    return [*k[np.triu_indices(len(x))], *(twist[pair] for pair in combinations(range(len(x)), 2))]


def _mechanical(posed: Dalembert) -> tuple[LinearPDE, list[Linear]]:
    mechanical, space = posed.mechanical, posed.space
    return mechanical.pde, restricted_form(space, mechanical.metric @ space.rates, mechanical.magnetic)


def _general(posed: Dalembert) -> tuple[LinearPDE, list[Linear]]:
    """(13) in first order: the unknowns are L and its momenta, on the constraints."""
    space, field, direct = posed.space, posed.field, posed.direct
    value = Linear.of(field, direct.core)
    momenta = array(Linear.of(field, Unknown(f"p_{x}", direct.core.variables)) for x in space.coordinates)
    legendre = gradient(value, space.free_velocities) - space.displacements @ momenta
    slopes = gradient(value, space.coordinates) - momenta @ jacobian(space.rates, space.coordinates)
    reactions = array(map(posed.system.flow, momenta)) - slopes
    if direct.friction:
        reactions = reactions - gradient(Linear.of(field, direct.friction), space.velocities)
    equations = [*legendre, *balance(posed.question, reactions).values()]
    return LinearPDE.of(field, space.variables, equations), restricted_form(space, momenta)
