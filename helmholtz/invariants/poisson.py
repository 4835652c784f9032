"""The first integrals of a free Lagrangian system in its momenta, and their Poisson brackets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import may_be_related
from helmholtz.algebra.kinks import MOST_WALLS, kinks, sides
from helmholtz.algebra.matrices import Array, array, gradient, inverse, jacobian, modular_image
from helmholtz.algebra.ring import Generator
from helmholtz.geometry.tensors import VectorField
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.slopes import Slopes

MOST_BRACKETS = 30  # of one degree; with more, the list is nearly full


@dataclass(frozen=True, eq=False)
class PoissonAlgebra:
    state: OnSheet
    lagrangian: Element
    integrals: Sequence[Element]

    @cached_property
    def momenta(self) -> Array:
        return gradient(self.lagrangian, self.state.speeds)

    @cached_property
    def _cometric(self) -> Array:
        return np.asarray(inverse(jacobian(self.momenta, self.state.speeds)))

    @cached_property
    def _velocities(self) -> Mapping[Symbol, Element] | None:
        return self.state.speeds_in(list(self.momenta))

    @property
    def is_canonical(self) -> bool:
        """Whether the momenta are affine in the velocities, so that passing to them chooses no branch."""
        return self._velocities is not None

    def in_phase(self, f: Element) -> Element:
        """If it `is_canonical`, each momentum takes over the symbol of its velocity: brackets are far shorter there."""
        return f.subs(self._velocities) if self._velocities else f

    @cached_property
    def functions(self) -> list[Element]:
        return list(map(self.in_phase, self.integrals))

    @cached_property
    def brackets(self) -> dict[tuple[int, int], Element]:
        """Of each pair, `in_phase`, with {x, p} = 1."""
        symmetries = list(map(self._in_momenta if self.is_canonical else self.generated, self.functions[1:]))
        return {(a, b): symmetries[b - 1](self.functions[a]) for a, b in combinations(range(len(self.functions)), 2)}

    def generated(self, f: Element) -> VectorField:
        """{., f} in the velocities, for an integral f."""
        shift = self._cometric @ gradient(f, self.state.speeds)
        return self._field([*shift, *map(self.state.flow, shift)])

    def _in_momenta(self, f: Element) -> VectorField:
        return self._field([*gradient(f, self.state.speeds), *-gradient(f, self.state.positions)])

    def _field(self, components: Sequence[Element]) -> VectorField:
        state = self.state
        return VectorField(state.field, dict(zip((*state.positions, *state.speeds), components)))

    def is_integrable(self) -> bool:
        """With k independent integrals, closed under brackets of rank r, k - r/2 functions of them commute (Mishchenko
        and Fomenko); n of those, free of the time, make it integrable. False only says that these do not show it."""
        state = self.state
        steady = [a for a, f in enumerate(self.integrals) if state.time not in f.symbols]
        if not steady or state.time in self.lagrangian.symbols:
            return False
        upper = array([[self.brackets.get((a, b), state.field.zero) for b in steady] for a in steady])
        functions = [self.functions[a] for a in steady]
        closure = [*functions, *filter(None, upper.flat)]

        def suffice_on(side: Mapping[Generator, int]) -> bool:
            slopes = Slopes(state.variables[1:], side)
            count = slopes.of(functions).rank()
            most = count - modular_image(upper - upper.T, side).rank() // 2
            return bool(slopes.of(closure).rank() == count and most >= len(state.speeds) and is_confirmed(count))

        def is_confirmed(count: int) -> bool:
            """A missed relation raises ranks, and of the three only a higher count could give a false yes. A minor
            confirms it at the real point, and so on one side alone."""
            if not (may_be_related(functions) and may_be_related(jacobian(functions, state.variables[1:]).flat)):
                return True
            return not kinks(functions) and state.rank(functions) == count

        # Sides that may be empty count too, since no search for a point proves that they are.
        return len(kinks(closure)) <= MOST_WALLS and all(map(suffice_on, sides(closure)))


class CanonicalAlgebra(PoissonAlgebra):
    """For Hamilton's equations, whose speeds are the momenta already. The Lagrangian is p q' - H."""

    @cached_property
    def _velocities(self) -> None:
        return None

    def generated(self, f: Element) -> VectorField:
        return self._in_momenta(f)


def bracketed(state: OnSheet, found: Sequence[tuple[Element, int | None]], degree: int) -> Iterator[Element]:
    """Integrals of up to this degree that come from those found: by the shift of a variable that the equations do not
    hold, and by Poisson brackets."""
    held = frozenset().union(*(rate.symbols for rate in state.rates))
    polynomials = [(f, k) for f, k in found if k]
    cyclic = [x for x in (state.time, *state.positions) if x not in held]
    yield from (f.diff(x) for f, k in polynomials if k == degree for x in cyclic)
    pairs = [(f, g) for (f, j), (g, k) in combinations(polynomials, 2) if j + k - 1 == degree]
    if has_brackets(state) and len(pairs) <= MOST_BRACKETS:
        algebra = PoissonAlgebra(state, state.system.lagrangian, ())
        yield from (algebra.generated(g)(f) for f, g in pairs)


def has_brackets(state: OnSheet) -> bool:
    """Whether it is the free motion of a known Lagrangian, in coordinates and their velocities."""
    system, space = state.system, state.system.space
    return system.given_lagrangian is not None and system.is_free and not (space.quasi or space.is_first_order)
