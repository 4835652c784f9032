"""Generators of symmetries: those that the user gives, and those that are found.

A symmetry of a Lagrangian system is a field Y = xi(q) d/dq + (A(q) y) d/dy, on the coordinates q and all velocities y,
that preserves the kinematics, their brackets, the Lagrangian, the constraints and the forces.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from sympy import Expr, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, constant_factor, each, inverse, jacobian
from helmholtz.algebra.relations import Relations
from helmholtz.errors import InputError
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField, lie, nonzero
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.mechanics.problem import AUTO, Problem, components_of
from helmholtz.mechanics.system import System
from helmholtz.pde import modulo, trials
from helmholtz.pde.closed import Solutions
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Solution, Unknown, dot, unscaled

TOP_DEGREE = 2  # of the components: that of a rotation after a quadratic change of coordinates
MOST_TRIALS, MOST_ON_RELATIONS = 1500, 150  # for xi, and as many for A. On relations each is reduced on its own
CLOSED_FORM_WORK = 3_000_000  # for the symmetries that are no polynomials: a few seconds


class Lifted(VectorField):
    """A symmetry on the state of a system. Its `source` is the field as `symmetry` takes it."""

    def __init__(self, system: System, source: VectorField, components: Iterable[tuple[Symbol, Element]]) -> None:
        super().__init__(system.field, nonzero(components))
        self.source = nonzero((x, source[x]) for x in (*system.space.coordinates, *system.space.quasi))


def is_by_generators(problem: Problem) -> bool:
    """Rather than by the names of the variables to remove."""
    return not set(problem.symmetry) <= {*problem.moving, *problem.frame, *problem.complement}


def of_system(system: System, typed: Sequence[Expr]) -> list[VectorField]:
    """The given ones, each completed on the velocities if it says nothing of them; with "auto", all that are found."""
    given = [_completed(system, _read(system.field, y), number) for number, y in enumerate(typed, 1) if y != AUTO]
    return _found(system) if AUTO in typed else given


def of_flow(motion: VectorField, relations: Relations, typed: Sequence[Expr]) -> list[VectorField]:
    """Fields that commute with the motion. Those that are found are affine, and keep volumes as a rotation does."""
    field, z = motion.field, tuple(motion.components)
    given = {number: VectorField(field, _read(field, y)) for number, y in enumerate(typed, 1) if y != AUTO}
    for number, y in given.items():
        if any(map(relations.reduce, [*lie(y, motion).components.values(), *map(y, relations.functions)])):
            raise InputError(f"symmetry: field {number} does not preserve the equations")
    if AUTO not in typed:
        return list(given.values())
    unknowns = {x: Unknown(f"xi_{x}", z) for x in z}
    y = VectorField(field, {x: Linear.of(field, f) for x, f in unknowns.items()})
    volume = sum(y[x].diff(x) for x in z)
    equations = [*lie(y, motion).components.values(), *map(y, relations.functions), volume]
    pde = LinearPDE.of(field, z, equations, unknowns=unknowns.values())
    space = trials.polynomials(pde, trials.unit_seeds(pde), map(field.generator, z), 1)
    found = [_primitive(_at(y, solution), z) for solution in modulo.solve(pde, space, relations)]
    moves = next((x for x in z if motion[x]), z[0])
    return [y for y in found if any(y[x] * motion[moves] - y[moves] * motion[x] for x in z)]  # but the motion itself


def of_bivector(bracket: Bivector, typed: Sequence[Expr]) -> list[VectorField]:
    if AUTO in typed:
        raise InputError("symmetry: every Hamiltonian field preserves a Poisson `bivector`, so give the generators")
    given = [VectorField(bracket.field, _read(bracket.field, y)) for y in typed]
    for number, y in enumerate(given, 1):
        if lie(y, bracket).entries or any(bracket.relations.reduce(y(c)) for c in bracket.relations.functions):
            raise InputError(f"symmetry: field {number} does not preserve the `bivector`")
    return given


def on_velocities(system: System, y: VectorField) -> VectorField:
    """On the coordinates and the free velocities."""
    space = system.space
    state = (*space.coordinates, *space.free_velocities)
    return Lifted(system, y, ((x, space.restrict(y[x])) for x in state))


def on_momenta(phase: PhaseSpace, y: VectorField) -> VectorField:
    """It turns the frame, and the momenta turn with that."""
    space, rows = phase.system.space, phase.rows
    free = [space.velocities.index(u) for u in space.free_velocities]
    turned = each(y, rows) - rows @ jacobian([y[u] for u in space.velocities], space.velocities).T
    rates = turned[:, free] @ inverse(rows[:, free]) @ array(map(phase.field, phase.momenta))
    components = [*((x, y[x]) for x in space.coordinates), *zip(phase.momenta, map(space.relations.reduce, rates))]
    return Lifted(phase.system, y, components)


def defects(system: System, y: VectorField) -> Iterator[tuple[str, Any]]:
    """What must vanish, each with the key of the problem that it is about."""
    space, field, bundle = system.space, system.field, system.space.affgebroid
    turning = jacobian([y[u] for u in space.velocities], space.velocities)
    yield from (("relations", y(c)) for c in space.relations.functions)
    moving = _moving(system)
    yield from (("kinematics", y(moving[x]) - moving(y[x])) for x in space.coordinates)
    yield "lagrangian", y(system.lagrangian)
    yield from (("constraints", space.restrict(y(c))) for c in space.constraint_functions)
    if system.forces is not None:
        for force, column in zip(system.forces, turning.T):
            yield "forces", space.restrict(y(force) + dot(field, list(zip(system.forces, column))))
    if not bundle.is_jet_bundle:
        yield from (("brackets", x) for x in _of_brackets(system, y, turning))


def _of_brackets(system: System, y: VectorField, turning: Array) -> Iterator[Any]:
    """D e_a = -A^b_a e_b must be a derivation: D[e_a, e_b] = [D e_a, e_b] + [e_a, D e_b]."""
    field, bundle = system.field, system.space.affgebroid
    u, rho = bundle.velocities, bundle.anchors
    column = dict(zip(u, turning.T)) | {bundle.time: array(field.zero for _ in u)}
    c = {(a, b): bundle.components(bundle.bracket({a: field.one}, {b: field.one})) for a in rho for b in rho}
    for a, b in combinations(rho, 2):
        for k, row in enumerate(turning):
            terms = [*zip(row, -c[a, b]), *zip(column[a], (c[d, b][k] for d in u))]
            terms += zip(column[b], (c[a, d][k] for d in u))
            yield y(c[a, b][k]) + dot(field, terms) - rho[b](column[a][k]) + rho[a](column[b][k])


def _found(system: System) -> list[VectorField]:
    space = system.space
    general, pde, trial_space = _posed(system, None)
    basis = modulo.solve(pde, trial_space, space.relations)
    if space.affgebroid.is_jet_bundle:  # Killing's equations are of finite type
        with attempt("the symmetries that are no polynomials"), system.field.working(CLOSED_FORM_WORK):
            for solution in Solutions(pde, basis).closed_forms():
                basis.append(solution)  # one by one, in case it gives up
    return [_primitive(_at(general, solution), pde.variables + space.velocities) for solution in basis]


def _completed(system: System, given: Mapping[Symbol, Element], number: int) -> VectorField:
    space, field = system.space, system.field
    if any(given[x].depends_on(space.time, *space.velocities) for x in given if x in space.coordinates):
        raise InputError(f"symmetry: along the coordinates, field {number} must depend on the coordinates alone")
    y = VectorField(field, given)
    if space.affgebroid.is_jet_bundle:
        y = _prolonged(system, given)
    elif given.keys().isdisjoint(space.velocities):
        general, pde, trial_space = _posed(system, given)
        basis = modulo.solve(pde, [*trial_space, *trials.later([trials.single({UNIT: field.one})])], space.relations)
        y = next((_at(general, unscaled(solution)) for solution in basis if UNIT in solution), y)
    rates = array(y[u] for u in space.velocities)
    turning = jacobian(rates, space.velocities)
    if any(x.depends_on(space.time) for x in rates) or any(rates - turning @ array(map(field, space.velocities))):
        raise InputError(f"symmetry: along the velocities, field {number} must be linear in them")
    for key, defect in defects(system, y):
        if space.relations.reduce(defect):
            raise InputError(
                f"symmetry: field {number} does not preserve the `{key}`"
                + "; if it adds a total derivative, type L in a gauge that it preserves" * (key == "lagrangian")
            )
    return y


def _posed(system: System, xi: Mapping[Symbol, Element] | None) -> tuple[VectorField, LinearPDE, list[trials.Trial]]:
    """The general field, with this xi if one is given; its equations; and trial functions."""
    space, field, q = system.space, system.field, system.space.coordinates
    shifts = {x: Unknown(f"xi_{x}", q) for x in (q if xi is None else ())}
    along = {x: Linear.of(field, shifts[x] if xi is None else xi.get(x, field.zero)) for x in q}
    turns = {(a, b): Unknown("A", q) for a in space.quasi for b in space.quasi}
    along |= {a: Linear(field, {(turns[a, b], ()): field(b) for b in space.quasi}) for a in space.quasi}
    general = VectorField(field, along) if space.quasi else _prolonged(system, along)
    absent = (space.time, *space.velocities)
    parts = [part for _, defect in defects(system, general) for part in Linear.of(field, defect).split(absent)]
    pde = LinearPDE.of(field, q, parts, unknowns=[*shifts.values(), *turns.values()])
    angles = [g for g in trials.generators_in(pde.coefficients(), q) if g.kind in ("sin", "cos") and space.quasi]
    generators = [*map(field.generator, q), *angles]
    most = MOST_ON_RELATIONS if space.relations.functions else MOST_TRIALS
    trial_space = []
    for unknowns in filter(None, [shifts.values(), turns.values()]):
        degree = trials.highest_degree(generators, TOP_DEGREE, most // len(unknowns))
        trial_space += trials.polynomials(pde, [{f: field.one} for f in unknowns], generators, degree)
    return general, pde, trial_space


def _moving(system: System) -> VectorField:
    """The rate of each coordinate, without the constraints."""
    bundle = system.space.affgebroid
    return bundle.anchor(bundle.section(map(system.field, bundle.velocities), drift=True))


def _prolonged(system: System, xi: Mapping[Symbol, Any]) -> VectorField:
    space, moving = system.space, _moving(system)
    rates = {u: moving(xi[x]) for x, u in zip(space.coordinates, space.velocities) if x in xi}
    return VectorField(system.field, {**xi, **rates})


def _read(field: Field, typed: Expr) -> dict[Symbol, Element]:
    return nonzero((x, field(c)) for x, c in components_of(typed).items())


def _at(general: VectorField, solution: Solution) -> VectorField:
    field = general.field
    return VectorField(field, nonzero((x, Linear.of(field, c)(solution)) for x, c in general.components.items()))


def _primitive(y: VectorField, variables: Sequence[Symbol]) -> VectorField:
    scale = constant_factor(array(y.components.values()), variables)
    return VectorField(y.field, {x: c / scale for x, c in y.components.items()})
