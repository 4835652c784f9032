"""The variables on which a motion is taken as a vector field, and the first of those spaces that has a structure."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sympy import Symbol

from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.first_order import FirstOrder, are_compatible
from helmholtz.hamiltonian.reasons import Exhausted, ExplicitTime, NoStructure, TriedFlow, Trivial
from helmholtz.hamiltonian.reduction import closed_under
from helmholtz.hamiltonian.structure import Structure
from helmholtz.inverse.state_space import Phase
from helmholtz.mechanics.system import System
from helmholtz.pde.reasons import Abandoned
from helmholtz.reason import Reason

Space = tuple[Symbol, ...]


@dataclass(frozen=True)
class Found:
    search: FirstOrder
    first: Structure
    rest: Iterator[Structure]

    def second(self) -> Structure | None:
        """The search goes on until one is compatible with the first."""
        return next((s for s in self.rest if are_compatible(self.first.scaled, s.scaled)), None)


def reduced_spaces(system: System, symmetry: Collection[Symbol]) -> list[Space]:
    """With affine constraints, a drift or forces: the velocities, with the constraints' coordinates or without."""
    flow, state = system.regular_flow(), (*system.space.coordinates, *system.space.free_velocities)
    needs = {z: flow[z].symbols & set(state) for z in state}
    least = closed_under(needs, system.space.free_velocities)
    if needed := [x for x in symmetry if x in least]:
        raise InputError(f"symmetry: the reduced equations do not close without {needed[0]}")
    more = closed_under(needs, least.union(*(rate.symbols & set(state) for rate in system.space.rates)))
    barred = {*symmetry, *system.space.relations.coordinates}
    choices = (more, least) if system.space.solved else (more, least, set(state))
    spaces = dict.fromkeys(tuple(z for z in state if z in kept) for kept in choices if not kept & barred)
    if not spaces:
        raise Undecided("with affine constraints, a drift or forces, no structure is sought on `relations`")
    return list(spaces)


def first_structure(flow: VectorField, time: Symbol, spaces: Sequence[Space], phase: Phase | None = None) -> Found:
    tried, abandoned = [], list[Abandoned]()
    for z in spaces:
        cause: Reason
        if any(flow[x].depends_on(time) for x in z):
            cause = ExplicitTime()
        elif len(z) < 2 or not any(flow[x] for x in z):
            cause = Trivial()
        else:
            structures = (search := FirstOrder(flow, time, z, phase)).structures()
            if first := next(structures, None):
                return Found(search, first, structures)
            cause = Exhausted(search.degree, needed=len(z) - 1, found=len(search.integrals))
            abandoned += search.abandoned
        tried.append(TriedFlow(z, cause))
    raise Undecided(NoStructure(tuple(tried)), abandoned=tuple(dict.fromkeys(abandoned)))
