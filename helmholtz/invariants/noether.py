"""First integrals of a Lagrangian system: Noether's, and the traces that two Lagrangians of one motion give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import matmul
from typing import Any

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, constant_factor, hessian, jacobian, solve
from helmholtz.errors import TooLarge
from helmholtz.geometry.tensors import VectorField, interior
from helmholtz.invariants.affine import affine_integrals, balance_laws, has_laws
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.products import by_degree, in_terms_of
from helmholtz.invariants.reasons import FromCyclic, FromEquations, FromSymmetry, Transformation
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import cartan_one_form
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.quadrature import potential
from helmholtz.pde.system import Linear, LinearPDE, Unknown, dot
from helmholtz.reason import Reason

TIME = Symbol("t")
MOST_TRIALS = 700  # beyond this many, generators are of first degree unless a degree is asked for
EXACTNESS_WORK = 20  # each pair of velocities gives an equation, with a term for each derivative of each component


@dataclass(frozen=True)
class Integral:
    """A function that is constant along the motion, and is not a constant."""

    value: Element
    origin: Reason
    generator: dict[Symbol, Element] | None = None  # of its symmetry: the components along t and each x


def noether_integrals(
    system: System, lagrangian: Element, degree: int | None = None, among: Sequence[Mapping[Symbol, Element]] = ()
) -> list[Integral]:
    """The linearly independent integrals xi.p - tau E - f whose generator (tau, xi) is polynomial in t, in x and in
    the Lagrangian's sines and exponentials of them; or, for a free system, a combination of those `among`.

    Asking that they be conserved is Noether's condition for a free system, and stays right under constraints and
    external forces, where a symmetry need not give an integral.
    """
    space, field, state = system.space, system.field, OnSheet.of(system)
    if not has_laws(system):
        state.require_short_rates()
    elif len(lagrangian.parts) > 1:
        raise TooLarge("the Lagrangian is too long to put over one denominator")
    field.spend(EXACTNESS_WORK * len(space.base) ** 4)
    components, gauge = {x: Unknown(f"xi_{x}", space.base) for x in space.base}, Unknown("f", space.base)
    symmetry = VectorField(field, {x: Linear.of(field, f) for x, f in components.items()})
    charge = space.restrict(interior(symmetry, cartan_one_form(space, lagrangian))[()])
    laws = balance_laws(system, lagrangian) if has_laws(system) else None

    def rate(weights: Mapping[Symbol, Any], charge: Any) -> Any:
        if laws is None:
            return system.flow(charge)
        pairs = (
            pair
            for x, c in weights.items()
            for pair in [(c, laws[x].rate.total()), (space.coasting(c), laws[x].density)]
        )
        return dot(field, list(pairs))

    # Without constraints f follows by quadrature, whatever its form. With them it joins the ansatz.
    if space.psi:
        equations = [system.flow(charge - Linear.of(field, gauge))]
    else:
        equations = state.exactness(rate(symmetry.components, charge))
    pde = LinearPDE.of(field, space.variables, equations, unknowns=[*components.values(), gauge])
    found = []
    given = [trials.single({components[x]: c for x, c in y.items()}) for y in among]
    for solution in ansatz.solve(pde, given or _trial_space(pde, lagrangian, gauge if space.psi else None, degree)):
        with attempt("the gauge term of a symmetry"):
            value, generator = charge(solution), {x: solution[f] for x, f in components.items() if f in solution}
            value -= (
                solution.get(gauge, field.zero) if space.psi else potential(state.differential(rate(generator, value)))
            )
            sign = -1 if space.time in generator else 1  # so that a shift of the time gives the energy itself
            found.append(Integral(value * sign, _kind(space, generator), generator))
    return _linearly_independent(space, [integral for integral in found if state.is_integral(integral.value)])


def without_products(state: OnSheet, integrals: Sequence[Integral]) -> list[Integral]:
    """Less those of a nameless change of the time that are quadratic in the others, as a momentum's square is."""
    nameless = FromSymmetry(Transformation.OTHER)
    doubted = [k for k, f in enumerate(integrals) if f.origin == nameless and state.time in (f.generator or {})]
    others = [f.value for k, f in enumerate(integrals) if k not in doubted]
    with attempt("products among Noether's integrals"):
        quadratic = [word for _, word in by_degree([1] * len(others), 2)]
        found = in_terms_of([integrals[k].value for k in doubted], others, quadratic, state.variables)
        idle = {k for k, weights in zip(doubted, found) if weights}
        integrals = [f for k, f in enumerate(integrals) if k not in idle]
    return _without_powers_of_constraints(state, integrals)


def _without_powers_of_constraints(state: OnSheet, integrals: Sequence[Integral]) -> list[Integral]:
    """Every function of an integrable constraint is found with it."""
    still = [f for f in integrals if not f.value.depends_on(*state.system.space.free_velocities)]
    if len(still) < 2:
        return list(integrals)
    still.sort(key=lambda f: f.value.size)
    kept = state.independent([f.value for f in still])
    idle = {id(f) for k, f in enumerate(still) if k not in kept}
    return [f for f in integrals if id(f) not in idle]


def of_affine_symmetries(state: OnSheet, lagrangian: Element | None) -> list[Integral]:
    """The classical ones, at any size: functionally independent, with the plainest weights.

    So the centre of mass is kept, and not its product with the momentum. Without a Lagrangian they have no generators.
    """
    system = state.system
    found = affine_integrals(system, lagrangian)
    plainest = sorted(found, key=lambda f: max((c.size for c in f.weights.values()), default=0))
    found = [plainest[k] for k in state.independent([f.value for f in plainest])]
    if lagrangian is None:
        scales = (constant_factor(array(f.parts), state.variables) for f, _ in found)
        return [Integral(f / scale, FromEquations(1)) for (f, _), scale in zip(found, scales)]
    return [Integral(value, _kind(system.space, generator), generator) for value, generator in found]


def is_generated(system: System, lagrangian: Element, integral: Integral) -> bool:
    """Whether it is xi.p - tau E, up to its sign and a function of the time and the positions."""
    space, generator = system.space, integral.generator or {}
    symmetry = VectorField(system.field, {x: generator.get(x, system.field.zero) for x in space.base})
    charge = space.restrict(interior(symmetry, cartan_one_form(space, lagrangian))[()])
    gauge = integral.value + charge if space.time in generator else integral.value - charge
    return not any(gauge.diff(u) for u in space.free_velocities)


def in_scale_of(state: OnSheet, integral: Integral, listed: Sequence[Element]) -> Integral:
    """As the listed one that is a multiple of it plus a constant, if there is one. Its generator scales with it."""
    one, f = state.field.one, integral.value
    if (same := next((other for other in listed if other is f or other == f), None)) is not None:
        return replace(integral, value=same)
    x = next(x for x in state.variables if f.diff(x))
    for other in listed:
        is_comparable = len(f.parts) == len(other.parts) == 1
        if is_comparable and len(ansatz.independent_places(state.variables, [[one], [f], [other]])) == 2:
            with attempt("the ratio of two integrals"):
                scale = other.diff(x) / f.diff(x)
                generator = integral.generator and {z: c * scale for z, c in integral.generator.items()}
                return Integral(other, integral.origin, generator)
    return integral


def trace_integrals(system: System, first: Element, second: Element) -> Iterator[Element]:
    """tr((g1^-1 g2)^k) for k = 1 to n, constants included, for two Lagrangians of one free system."""
    u = system.space.velocities
    if (ratio := solve(hessian(first, u), hessian(second, u))) is not None:
        yield from (power.trace() for power in accumulate([ratio] * len(u), matmul))


def _trial_space(pde: LinearPDE, lagrangian: Element, gauge: Unknown | None, degree: int | None) -> trials.Ansatz:
    field, base = pde.field, pde.unknowns[0].variables
    used, velocities = trials.generators_in([lagrangian], base), set(pde.variables) - set(base)
    generators = list(map(field.generator, base))
    generators += [g for g in used if g.kind in ("sin", "cos", "exp") and g.symbols.isdisjoint(velocities)]
    if degree is None:
        degree = 2 if len(base) * trials.count_monomials(generators, 2) <= MOST_TRIALS else 1
    space = trials.polynomials(pde, [{f: field.one} for f in pde.unknowns[:-1]], generators, degree)
    return space + (trials.polynomials(pde, [{gauge: field.one}], generators, degree + 1) if gauge else [])


def _linearly_independent(space: EvolutionSpace, integrals: list[Integral]) -> list[Integral]:
    """Those that are not, up to a constant, combinations of earlier ones. Under constraints many generators agree."""
    kept = ansatz.independent_places(space.variables, [[space.field.one], *([i.value] for i in integrals)])
    return [integrals[k - 1] for k in kept[1:]]


def _kind(space: EvolutionSpace, generator: dict[Symbol, Element]) -> Reason:
    """The usual name of an affine generator. In a cyclic angle, a translation is a rotation.

    The names that speak of the time go by t, which along a geodesic is a coordinate, and for a ray is absent.
    """
    if not generator:
        return FromSymmetry(Transformation.IDENTITY)
    base = (space.time, *space.coordinates)
    slopes: Array = jacobian(array(generator.get(x, space.field.zero) for x in base), base)
    if any(slope.depends_on(*base) for slope in slopes.flat if slope):
        return FromSymmetry(Transformation.OTHER)
    if not slopes.any():
        if len(generator) > 1:
            return FromSymmetry(Transformation.TRANSLATION)
        (x,) = generator
        return FromSymmetry(Transformation.TIME_TRANSLATION) if x == space.time == TIME else FromCyclic(x)
    if not (slopes + slopes.T).any():
        return FromSymmetry(Transformation.ROTATION)
    if TIME in base and _is_boost(slopes, base.index(TIME)):
        return FromSymmetry(Transformation.BOOST)
    diagonal = sum(map(bool, slopes.flat)) == sum(map(bool, slopes.diagonal()))
    return FromSymmetry(Transformation.SCALING if diagonal else Transformation.OTHER)


def _is_boost(slopes: Array, k: int) -> bool:
    """Whether space moves in proportion to the time, which is variable k, and at most the time with space."""
    others = [a for a in range(len(slopes)) if a != k]
    return bool(slopes[others, k].any()) and not slopes[others][:, others].any() and not slopes[k, k]
