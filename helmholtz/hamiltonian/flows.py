"""The spaces on which a motion is taken as a vector field, and the first of them that has a structure."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, inverse, jacobian
from helmholtz.algebra.relations import Relations
from helmholtz.errors import InputError
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.first_order import FirstOrder, are_compatible
from helmholtz.hamiltonian.reasons import ExplicitTime, TriedFlow, Trivial
from helmholtz.hamiltonian.reduction import closed_under
from helmholtz.hamiltonian.structure import Structure
from helmholtz.mechanics.system import System
from helmholtz.pde.reasons import Abandoned
from helmholtz.pde.trials import degree_in
from helmholtz.reason import Reason

OWN_WORK = 3_000_000  # to invert the two-form of a Lagrangian: a few seconds


@dataclass(frozen=True, eq=False)
class Space:
    """The motion has a component along each variable, and along nothing else."""

    motion: VectorField
    relations: Relations
    known: tuple[Structure, ...] = ()  # to be tried first
    solved: dict[Symbol, Element] = field(default_factory=dict)  # the variables that relations were solved for

    @classmethod
    def of(cls, flow: VectorField, variables: Iterable[Symbol], relations: Relations) -> "Space":
        """With those of the relations that hold among these variables."""
        z = tuple(variables)
        own = Relations([c for c in relations.functions if c.depends_on(*z)], z)
        return cls(VectorField(flow.field, {x: own.reduce(flow[x]) for x in z}), own)

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(self.motion.components)

    def on_level(self) -> "Space | None":
        """Without a variable for each relation that is linear in one: there a bracket need not extend off the level."""
        solved, kept, left = dict[Symbol, Element](), list[Element](), list(self.relations.functions)
        while left:
            c = left.pop(0).subs(solved)
            linear = [x for x in self.variables[::-1] if degree_in(c, [x]) == 1]
            linear = [x for x in linear if all(x not in k.symbols or degree_in(k, [x]) == 1 for k in (*kept, *left))]
            if not linear:
                kept.append(c)
                continue
            x = min(linear, key=lambda x: c.diff(x).depends_on(*self.variables))
            value = {x: c.field(x) - c / c.diff(x)}
            solved = {y: f.subs(value) for y, f in solved.items()} | value
        if not solved:
            return None
        z = [x for x in self.variables if x not in solved]
        relations = Relations([Element(c.field, c.subs(solved).numerator) for c in kept], z)
        rates = {x: relations.reduce(self.motion[x].subs(solved)) for x in z}
        return Space(VectorField(self.motion.field, rates), relations, (), solved)


@dataclass(frozen=True)
class Found:
    search: FirstOrder
    first: Structure
    rest: Iterator[Structure]

    def second(self) -> Structure | None:
        """The search goes on until one is compatible with the first. Both must be in the given time."""
        others = (s for s in self.rest if s.multiplier == 1) if self.first.multiplier == 1 else ()
        return next((s for s in others if are_compatible(self.first.scaled, s.scaled)), None)


@dataclass(frozen=True)
class Failed:
    tried: TriedFlow
    abandoned: tuple[Abandoned, ...] = ()


def reduced_spaces(system: System, symmetry: Collection[Symbol]) -> list[Space]:
    """With affine constraints, a drift or forces: the velocities, with the constraints' coordinates or without."""
    flow, state = system.regular_flow(), (*system.space.coordinates, *system.space.free_velocities)
    relations = system.space.relations
    needs = {
        z: flow[z].symbols.union(*(c.symbols for c in relations.functions if z in c.symbols)) & {*state} for z in state
    }
    least = closed_under(needs, system.space.free_velocities)
    if needed := [x for x in symmetry if x in least]:
        raise InputError(f"symmetry: the reduced equations do not close without {needed[0]}")
    more = closed_under(needs, least.union(*(rate.symbols & set(state) for rate in system.space.rates)))
    choices = (more, least) if system.space.solved else (more, least, set(state))
    spaces = dict.fromkeys(tuple(z for z in state if z in kept) for kept in choices if kept.isdisjoint(symmetry))
    own = _of_lagrangian(system)
    return [replace(Space.of(flow, z, relations), known=_restricted(own, z)) for z in spaces]


def _of_lagrangian(system: System) -> Structure | None:
    """The canonical bracket in the velocities, with the energy. Momenta that hold the time would add terms."""
    space, field = system.space, system.field
    if not system.is_free or space.quasi or space.relations.functions:
        return None
    z = (*space.coordinates, *space.velocities)
    with attempt("the bracket of the Lagrangian"), field.working(OWN_WORK):
        slopes = jacobian(array([*system.momenta, *[field.zero] * len(space.velocities)]), z)
        is_steady = not any(p.depends_on(space.time) for p in system.momenta)
        if is_steady and (matrix := inverse(slopes.T - slopes)) is not None:
            return Structure(Bivector(field, z, matrix, space.relations), system.energy, field.one)
    return None


def _restricted(structure: Structure | None, z: tuple[Symbol, ...]) -> tuple[Structure, ...]:
    """To these variables, if it holds no others there."""
    if structure is None:
        return ()
    whole = structure.scaled
    places, gone = list(map(whole.variables.index, z)), set(whole.variables).difference(z)
    matrix = whole.matrix[np.ix_(places, places)]
    if any(x.depends_on(*gone) for x in (structure.hamiltonian, *matrix.flat)):
        return ()
    return (replace(structure, scaled=Bivector(whole.field, z, matrix, whole.relations)),)


def first_structure(space: Space, time: Symbol) -> Found | Failed:
    rates, z = space.motion.components.values(), space.variables
    search = FirstOrder(space.motion, time, space.relations, space.known)
    cause: Reason
    if any(rate.depends_on(time) for rate in rates):
        cause, structures = ExplicitTime(), search.given()
    elif len(z) < 2 or not any(rates):
        cause, structures = Trivial(), search.given()
    elif first := next(structures := search.structures(), None):
        return Found(search, first, structures)
    else:
        return Failed(TriedFlow(z, search.exhausted()), search.abandoned)
    return Found(search, first, iter(())) if (first := next(structures, None)) else Failed(TriedFlow(z, cause))
