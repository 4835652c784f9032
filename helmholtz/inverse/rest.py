"""The part of a force that acts on a body at rest."""

from collections.abc import Iterator
from contextlib import suppress

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.evolution import EvolutionSpace

_NO_VALUE = ZeroDivisionError, Undecided, InputError  # the last comes from a special function at its pole


def at_rest(space: EvolutionSpace, force: Element) -> Element:
    """Its value where the velocities vanish. A friction without one, such as u/|u|, counts as zero there.

    So does an arbitrary function of the velocities, which may be such a friction.
    """
    if unknown := [g for g in force.generators if g.kind == "function" and g.symbols & set(space.velocities)]:
        force = force.collect(unknown).get((0,) * len(unknown), space.field.zero)
    if (value := _value_at_rest(space, force)) is not None:
        return value
    parts = (part[0] for part in by_constants(space, array([force])))
    values = ((part, _value_at_rest(space, part)) for part in parts)
    return space.field.sum(homogeneous_part(part, space.velocities, 0) if x is None else x for part, x in values)


def _value_at_rest(space: EvolutionSpace, force: Element) -> Element | None:
    """That of the force or, failing that, of its even part."""
    field, u = space.field, [v for v in space.velocities if v in force.symbols]
    rest, backwards = dict.fromkeys(u, field.zero), {v: -field(v) for v in u}
    with suppress(*_NO_VALUE):
        return force.subs(rest)
    with suppress(*_NO_VALUE), field.tentatively():
        return (force + force.subs(backwards)).subs(rest) / 2
    return None


def by_constants(space: EvolutionSpace, forces: Array) -> Iterator[Array]:
    """The forces apart by the parameters that multiply them: one physical effect is usually one part."""
    field = space.field
    present = {g for f in forces for g in f.generators if g.symbols.isdisjoint(space.variables)}
    constants = sorted(present, key=lambda g: g.index)
    tables = [f.collect(constants) for f in forces]
    for key in sorted(set().union(*tables)):
        yield array(table.get(key, field.zero) for table in tables) * field.monomial(constants, key)
