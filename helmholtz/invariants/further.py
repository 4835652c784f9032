"""What other searches add to the integrals and the symmetries of Noether's theorem."""

from collections.abc import Sequence

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, gradient, jacobian, solve
from helmholtz.invariants.integrals import Integrals
from helmholtz.invariants.noether import Integral, noether_integrals, trace_integrals
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.poisson import has_brackets
from helmholtz.invariants.reasons import FromEquations, FromTrace
from helmholtz.invariants.symmetries import Symmetry, independent, keeps_walls, point_symmetries
from helmholtz.mechanics.system import System


def further_integrals(system: System, state: OnSheet, lagrangian: Element, known: Sequence[Integral]) -> list[Integral]:
    """Those that come from no point symmetry, as the Runge-Lenz vector does."""
    space, values = system.space, [integral.value for integral in known]
    found = Integrals(state, list(gradient(space.restrict(lagrangian), space.free_velocities)))
    found.add(values)
    count = len(found.found)
    return [Integral(f, FromEquations(k)) for f, k in found.searched().found[count:]]


def new_traces(
    system: System, first: Element, second: Element, known: Sequence[Integral], index: int
) -> list[Integral]:
    """Those that are functionally independent of the known integrals and of each other."""
    values, found = [integral.value for integral in known], []
    state = OnSheet.of(system)
    rank = state.rank(values)
    for k, trace in enumerate(trace_integrals(system, first, second), 1):
        if state.is_integral(trace) and state.rank([*values, trace]) > rank:
            values, rank = [*values, trace], rank + 1
            found.append(Integral(trace, FromTrace(index, k)))
    return found


def all_symmetries(
    state: OnSheet, noether: Sequence[Integral], known: Sequence[Element]
) -> list[tuple[Symmetry, Integral | None]]:
    """Independent ones. Noether's come first, each with its integral. Those `known` may generate some."""
    system = state.system
    state.require_short_rates()
    is_free = has_brackets(state) and bool(state.positions) and not state.tied
    others = point_symmetries(state, _generated(state, known) if is_free else (), state.momenta)
    if is_free and len(others) > len(noether):  # Noether's own search takes only polynomials
        noether = [*noether, *noether_integrals(system, system.lagrangian, among=others)]

    def is_symmetry(y: Symmetry) -> bool:
        """Under constraints or forces, the field of an integral need not be one."""
        if not keeps_walls(state, y):
            return False
        return state.system.is_free or len(independent(state, [*others, y])) == len(others)

    pairs: list[tuple[Symmetry, Integral | None]]
    pairs = [
        (integral.generator, integral) for integral in noether if integral.generator and is_symmetry(integral.generator)
    ]
    pairs += [(y, None) for y in others]
    return [pairs[k] for k in independent(state, [y for y, _ in pairs])]


def of_noether(state: OnSheet, noether: Sequence[Integral]) -> list[tuple[Symmetry, Integral | None]]:
    """Where the search for all is too large: those that their integrals prove to be symmetries."""
    return [(f.generator, f) for f in noether if f.generator and has_brackets(state)]


def _generated(state: OnSheet, integrals: Sequence[Element]) -> list[Symmetry]:
    """The point symmetries of those that are linear in the momenta."""
    mass, speeds = jacobian(state.momenta, state.speeds), set(state.speeds)
    slopes = [gradient(f, state.speeds) for f in integrals]
    linear = [slope for slope in slopes if all(x.symbols.isdisjoint(speeds) for x in (*slope, *mass.flat))]
    shifts = solve(mass, array(linear).T) if linear else None
    return [] if shifts is None else [{x: c for x, c in zip(state.positions, shift) if c} for shift in shifts.T]
