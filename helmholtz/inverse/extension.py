"""Unconstrained systems that contain a constrained one (inverse-problem paper, section 5.3)."""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, gradient
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.dissipation import dissipation_of
from helmholtz.inverse.rest import at_rest
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.nonholonomy import tangency_defects, tangent_extension
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.frobenius import involutive_closure
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Unknown
from helmholtz.words import as_typed


def check_tangency(system: System) -> None:
    space = system.space
    for x, defect in zip(space.psi, tangency_defects(space, system.extension) if system.extension else ()):
        if is_nonzero(defect):
            raise InputError(
                f"the equations contradict the constraint on {x}': on it, {x}'' exceeds what the constraint demands "
                f"by {as_typed(str(tidy(defect)))}; correct that equation, or leave it out"
            )


def associated_systems(system: System) -> Iterator[System]:
    """Unconstrained systems whose Lagrangians have zero multipliers here, if they have any (Corollary 3.10)."""
    space = system.space
    if system.extension:
        yield system.extension
        return
    if not any(force.depends_on(*space.psi) for force in system.accelerations):
        yield System.of(space.unconstrained(space.free), system.accelerations)
    if space.psi and all(space.psi.values()):
        # As in Example 8, each dependent velocity grows at the rate at which its Psi does.
        plain, u = tangent_extension(system), map(space.field, space.velocities)
        yield System.of(plain.space, array(f * v / rate for f, v, rate in zip(plain.accelerations, u, space.rates)))


def extension_terms(system: System, degree: int | None, most: int) -> tuple[list[Element], list[Element]]:
    """Functions that vanish on the constraints, and terms: any product may be added to `tangent_extension`'s forces.

    Without a degree, the terms are the velocities and the functions are those of Examples 6 and 7. With one, they are
    the velocities times the monomials in the positions, and all the constraints over the forces' denominators.
    """
    space, field = system.space, system.field
    base, u = space.base, space.velocities
    drifts = any(homogeneous_part(f, u, 0) for f in space.psi.values())
    speeds = [*map(field, u), *([field.one] if drifts else [])]
    poles = divisors(system.accelerations)
    vanishing = list(space.constraint_functions / field.product(f for f in poles if f.symbols & set(base)))
    if degree is None:
        return _along_reactions(system) or vanishing, speeds
    generators = [
        g for g in trials.generators_in([*space.rates, *system.accelerations], base) if g.symbols.isdisjoint(u)
    ]
    if len(u) * len(vanishing) * len(speeds) * math.comb(len(generators) + degree, degree) > most:
        raise InputError(f"the extensions of degree {degree} have more than {most} unknown constants; lower `degree`")
    rows = trials.exponent_rows((False,) * len(generators), degree).tolist()
    kept = (row for row in sorted(rows, key=sum) if all(k < g.degree for g, k in zip(generators, row) if g.degree))
    return vanishing, [v * field.monomial(generators, row) for row in kept for v in speeds]


def _along_reactions(system: System) -> list[Element]:
    """With D = lambda_alpha G^alpha, an extension is off by multiples of dlambda_alpha/du G^alpha.

    A unit mass has lambda_alpha = Gamma(Psi^alpha), so its second derivatives by the velocities give the combinations.
    """
    space, u = system.space, system.space.free_velocities
    pulls = array(system.flow(psi) for psi in space.psi.values())
    bends = (array(p.diff(a).diff(b) for p in pulls) for a, b in combinations_with_replacement(u, 2))
    variables = space.unconstrained().variables
    found = [[x] for bend in bends if (x := space.field.dot(zip(bend, space.constraint_functions)))]
    kept = (found[k][0] for k in ansatz.independent_places(variables, found))
    return [space.field.product(p**k for p, k in x.factors()[1] if p.symbols & set(variables)) for x in kept]


def with_dissipation(system: System, lagrangian: Element) -> Witness:
    """L with the D that supplies what it lacks: along the extension, or else along the constraints."""
    whole = system.extension or system
    space, unbalanced = whole.space, whole.dalembert(lagrangian, system.forces)
    if not system.extension:
        carried = _carried(space, array(at_rest(space, f) for f in unbalanced))
        lagrangian, unbalanced = lagrangian + carried, unbalanced + whole.dalembert(carried)
    return Witness(lagrangian, _in_all_velocities(space, dissipation_of(space, unbalanced)))


def _carried(space: EvolutionSpace, forces: Array) -> Element:
    """A function with these derivatives along the virtual displacements, or zero if none is found."""
    field, f = space.field, Unknown("V", space.coordinates)
    if any(forces):
        slopes = space.displacements @ gradient(Linear.of(field, f), space.coordinates)
        with attempt("a potential along the constraints"):
            closure = involutive_closure(field, slopes - forces, f, space.velocities, [space.time])
            for mix, found in () if closure.conditions else closure.solutions([{UNIT: field.one}]):
                return field.zero if found.depends_on(space.time) else found / mix[UNIT]
    return field.zero


def _in_all_velocities(space: EvolutionSpace, dissipation: Element) -> Element:
    """A quadratic form with constant coefficients that agrees with D on the constraints, if that is no longer."""
    if not space.psi or not dissipation:
        return dissipation
    field, pairs = space.field, sorted(combinations_with_replacement(space.velocities, 2), key=lambda p: p[0] != p[1])
    weights = {Unknown("d", ()): field(a) * field(b) for a, b in pairs}
    form = Linear(field, {(c, ()): product for c, product in weights.items()})
    pde = LinearPDE.of(field, space.variables, gradient(space.restrict(form) - dissipation, space.free_velocities))
    mix = ansatz.particular(pde, [trials.single({c: field.one}) for c in weights])
    return min(form(mix), dissipation, key=lambda d: d.size) if mix else dissipation
