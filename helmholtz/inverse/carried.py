"""The forces that a kinetic term leaves over, as terms of L and D: group by group, each in its own coordinates."""

from collections.abc import Iterable, Iterator, Sequence

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.matrices import Row, array
from helmholtz.algebra.pieces import Pieces, aligned
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.dissipation import shared_out
from helmholtz.inverse.recover import affine_lagrangian
from helmholtz.mechanics.evolution import EvolutionSpace

WIDEST_GROUP = 30  # equations whose forces are integrated together; that costs the square of their number


def carrying(
    space: EvolutionSpace, left_over: Sequence[Pieces], dissipative: bool, autonomous: bool = False
) -> Iterator[Witness]:
    """`left_over` is the expression of the kinetic term less the equation, for each coordinate."""
    for forces in (group for vector in aligned(left_over) for group in _apart(space, vector) if group):
        places = sorted({*forces, *(b for x in forces.values() for b in space.jets.places(x.symbols))})
        own = space.unconstrained([space.coordinates[a] for a in places])
        vector = array(forces.get(a, space.field.zero) for a in places)
        yield Witness(*shared_out(own, vector, autonomous)) if dissipative else Witness(affine_lagrangian(own, -vector))


def _apart(space: EvolutionSpace, forces: Row) -> Iterable[Row]:
    """By the coordinates that each term acts on and depends on. The terms of a potential go by the same."""
    places = space.jets.places
    if len(forces) <= WIDEST_GROUP or any(places(x.symbols) for x in divisors(forces.values())):
        return [forces]
    groups: dict[frozenset[int], dict[int, list[Element]]] = {}
    for a, force in forces.items():
        for term in force.terms():
            groups.setdefault(frozenset([a, *places(term.symbols)]), {}).setdefault(a, []).append(term)
    return ({a: space.field.sum(terms) for a, terms in group.items()} for group in groups.values())
