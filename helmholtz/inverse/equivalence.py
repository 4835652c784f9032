"""How two Lagrangians are related: equal up to scale and gauge, alternatives with one motion, or different."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import Array, array, determinant
from helmholtz.errors import Undecided
from helmholtz.geometry.jets import ddot
from helmholtz.geometry.tensors import Form, d, one_form
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.reasons import Compared, Kinship
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import cartan_one_form, k_matrix
from helmholtz.mechanics.system import System
from helmholtz.pde.quadrature import potential


@dataclass(frozen=True, eq=False)
class Relation:
    kind: Literal["gauge", "alternative", "different"]
    reason: Compared
    pairs: Sequence[tuple[Element, Element]]  # in one constant ratio, exactly if they are equal up to scale and gauge
    scale: Element | None = None  # the c of L2 = c L1 + df/dt
    motions: tuple[System | None, ...] = ()  # where they were needed; None for a singular Lagrangian


def relate(space: EvolutionSpace, first: Witness, second: Witness, forces: Array | None = None) -> Relation:
    """For generic values of the constants. Raises Undecided if a zero test is in doubt, or if both are singular."""
    # Accelerations that are bare symbols make the Euler-Lagrange expressions those of any curve on the constraints.
    any_curve = System.of(space, array(space.field(ddot(x)) for x in space.free), forces)
    loads = [witness.forces(any_curve) for witness in (first, second)]
    if any(load is not None and load.any() for load in loads):
        sides = [any_curve.euler_lagrange(w.lagrangian, load) for w, load in zip((first, second), loads)]
        kinship, pairs = Kinship.SAME_EQUATIONS, list(zip(*sides))
    else:
        kinship = Kinship.GAUGE_ON_CONSTRAINTS if space.psi else Kinship.GAUGE
        pairs = _cartan_pairs(space, first.lagrangian, second.lagrangian)
    if (scale := constant_ratio(space, pairs)) is not None:
        return Relation("gauge", Compared(kinship), pairs, scale)
    one, other = motions = tuple(_motion(space, w.lagrangian, load) for w, load in zip((first, second), loads))
    if one is None and other is None:
        raise Undecided("both Lagrangians are singular and not equal up to gauge, so there are no motions to compare")
    if one is None or other is None:
        which = Kinship.FIRST_SINGULAR if one is None else Kinship.SECOND_SINGULAR
        return Relation("different", Compared(which), pairs, None, motions)
    if any_nonzero(one.accelerations - other.accelerations):
        return Relation("different", Compared(Kinship.OTHER_MOTION), pairs, None, motions)
    return Relation("alternative", Compared(Kinship.SAME_MOTION), pairs, None, motions)


def gauge_function(space: EvolutionSpace, difference: Element) -> Element:
    """The f with df/dt = difference, to first order in the constraints. Raises Undecided if there is none."""
    theta = restricted_cartan_form(space, difference)
    return potential({x: theta[x] for x in space.base})


def _cartan_pairs(space: EvolutionSpace, first: Element, second: Element) -> list[tuple[Element, Element]]:
    """L2 - c L1 is a total derivative, to first order in the constraints, if its Cartan form is closed on them."""
    one, other = (d(restricted_cartan_form(space, lagrangian)) for lagrangian in (first, second))
    return [(one[pair], other[pair]) for pair in {**one.components, **other.components}]


def restricted_cartan_form(space: EvolutionSpace, lagrangian: Element) -> Form:
    theta = cartan_one_form(space, lagrangian)
    return one_form(space.variables, [space.restrict(theta[x]) for x in space.base])


def constant_ratio(space: EvolutionSpace, components: Iterable[tuple[Element, Element]]) -> Element | None:
    """The non-zero constant c with b = c a in every pair (a, b)."""
    pairs = sorted(((a, b) for a, b in components if a or b), key=lambda pair: pair[0].size + pair[1].size)
    if not pairs:
        return space.field.one
    a, b = pairs[0]
    if [is_nonzero(a), is_nonzero(b)] != [True, True]:
        return None
    ratio = b / a
    moving = (*space.variables, *map(ddot, space.free))
    if any(not g.symbols.isdisjoint(moving) for g in kinks([ratio])):
        return None
    return None if any_nonzero([*map(ratio.diff, moving), *(b - a * ratio for a, b in pairs)]) else ratio


def any_nonzero(elements: Iterable[Element]) -> bool:
    """One that is certainly not zero settles it, whatever the doubts about the others."""
    doubt = None
    for x in elements:
        try:
            if is_nonzero(x):
                return True
        except Undecided as error:
            doubt = error
    if doubt:
        raise doubt
    return False


def _motion(space: EvolutionSpace, lagrangian: Element, forces: Array | None) -> System | None:
    if (system := System.of_lagrangian(space, lagrangian, forces)).is_regular:
        return system
    if is_nonzero(determinant(k_matrix(space, lagrangian))):
        raise Undecided("a Lagrangian is singular on one side of an abs or a sign")
    return None
