"""The Helmholtz conditions on a matrix A, for A times the equations to be Euler-Lagrange: a linear PDE."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, each
from helmholtz.algebra.spelling import spelled
from helmholtz.errors import Undecided
from helmholtz.fields.system import FieldSystem
from helmholtz.fields.variation import Helmholtz, Index
from helmholtz.pde.completion import Completion
from helmholtz.pde.first_order import separated
from helmholtz.pde.system import Jet, Linear, LinearPDE, Unknown


def lower_jets(system: FieldSystem) -> tuple[Symbol, ...]:
    """What a multiplier depends on. With all that an equation holds, any E(L) divided by that equation would be one."""
    if (chosen := system.problem.options.variables) is not None:
        return chosen
    lower = (x for k in range(system.order(*system.equations)) for x in system.jets.of_order(k))
    return (*system.jets.independent, *system.variation.apart_from(lower, low_leaders(system)))


def low_leaders(system: FieldSystem) -> tuple[Symbol, ...]:
    """What the equations of less than the highest order are solved for."""
    return tuple(x for x in system.highest if system.jets.order(x) < system.order(*system.equations))


class Conditions:
    """They are taken from the highest order down. Each order is completed, and then shortens the next.

    `heeded` chooses among them by their derivative, and `more` gives further ones for the products of A. `reduce` and
    `risk` are those of a `Completion`.
    """

    def __init__(
        self,
        system: FieldSystem,
        variables: Sequence[Symbol],
        heeded: Callable[[Index], bool] = lambda _: True,
        more: Callable[[Array], Iterable[Linear]] = lambda _: (),
        reduce: Callable[[Element], Element] = lambda x: x,
        risk: Callable[[Element], int] = lambda pivot: int(pivot.number is None),
    ) -> None:
        self.system, self._heeded, self._more, self._reduce, self._risk = system, heeded, more, reduce, risk
        self.pivots: list[Element] = []  # all that was divided by
        self.order = 0  # of the last that were taken
        self.exists: bool | None = None  # known once they are `completed`
        self.freedom: dict[str, int] | None = None
        self._pose(variables)

    def as_posed(self) -> LinearPDE:
        """All at once."""
        helmholtz = Helmholtz(self.system.variation, self._products)
        return self._with(e for order in range(helmholtz.order, -1, -1) for e in self._of_order(helmholtz, order))

    def completed(self) -> bool:
        """Whether an invertible matrix solves them. It stops at the first order that leaves none."""
        while (completion := self._completion()) is None:
            continue
        if not self.has_sound_pivots():
            raise Undecided("a divisor vanishes")
        self.freedom = completion.freedom() if self._is_regular else None
        self.exists = self._is_regular
        return self.exists

    def _pose(self, variables: Iterable[Symbol]) -> None:
        system, self.variables = self.system, tuple(variables)
        n, is_diagonal = len(system.equations), system.problem.options.shape == "diagonal"
        self.matrix = np.full((n, n), Linear(system.field))
        for a, b in np.ndindex(n, n):
            if a == b or not is_diagonal:
                name = "A" if n == 1 else f"A_{a + 1}{'_' * (n > 9)}{b + 1}"
                self.matrix[a, b] = Linear.of(system.field, Unknown(name, self.variables))
        self._products = self.matrix @ system.cleared
        self.pde = self._with([])  # those that have been taken

    def _completion(self) -> Completion | None:
        """None if A turns out to lack some variables. They are then posed anew, which is far cheaper than going on."""
        helmholtz, basis = Helmholtz(self.system.variation, self._products), list[Linear]()
        for order in range(helmholtz.order, -1, -1):
            if not (new := list(self._of_order(helmholtz, order))) and order < helmholtz.order:
                continue
            self.order, self.pde = order, self._split(self._with([*basis, *(e.map(self._reduce) for e in new)]))
            if absent := self._absent(helmholtz.reduce):
                self._pose(x for x in self.variables if x not in absent)
                return None
            completion = Completion(self.pde, self._reduce, self._risk)
            self._is_regular = completion.is_regular()
            self.pivots += filter(None, completion.pivots)
            basis, helmholtz.reduce = completion.basis(), completion.normal
            self.pde = self._with(basis)
            if not self._is_regular:
                break
        return completion

    def _absent(self, reduce: Callable[[Linear], Linear]) -> set[Symbol]:
        """The variables by which every derivative of A vanishes, as equations of one term show."""
        zero: dict[Jet, Element] = {}
        while True:
            left = ([term for term in e.terms.items() if term[0] not in zero] for e in self.pde.equations.values())
            lone = sorted((terms[0] for terms in left if len(terms) == 1), key=lambda term: -term[1].size)
            if not lone:
                break
            zero |= lone
        entries = [entry for entry in map(reduce, self.matrix.flat) if entry]

        def vanishes(form: Linear) -> bool:
            return all(jet in zero or (jet[0], ()) in zero for jet in form.terms)

        absent = {x for x in self.variables if all(vanishes(reduce(entry.diff(x))) for entry in entries)}
        self.pivots += zero.values() if absent else ()
        return absent

    def has_sound_pivots(self) -> bool:
        """None vanishes by a relation that the field does not know, nor on one side of an abs."""
        ring = self.system.field.ring
        return all(is_nonzero(x) and not ring.vanishes_on_a_side(x.numerator) for x in self.pivots)

    @property
    def is_telling(self) -> bool:
        """Whether no solution can have an equation as a factor or a divisor, and so be singular on the motion."""
        highest = self.system.highest
        return len(highest) == len(self.system.equations) and set(highest).isdisjoint(self.variables)

    @property
    def is_wide_enough(self) -> bool:
        """Whether the equations are polynomial in their highest derivatives, as Euler-Lagrange expressions are.

        If not, they may be a function of such an expression, and a no would say nothing.
        """
        system = self.system
        inner = ((g, system.order(e)) for e in system.equations for g in e.generators if g.kind != "symbol")
        return not any(top and system.order(g.element) == top for g, top in inner)

    def _of_order(self, helmholtz: Helmholtz, order: int) -> Iterator[Linear]:
        yield from filter(None, (helmholtz.coefficient(*k) for k in helmholtz.places(order) if self._heeded(k[2])))
        if order == helmholtz.order:
            yield from self._more(self._products)
            if self.system.problem.options.autonomous and (time := self.system.time):
                yield from each(lambda q: q.diff(time), self._products)

    def _with(self, equations: Iterable[Linear]) -> LinearPDE:
        return self.system.pde(equations, [self.matrix])

    def _split(self, pde: LinearPDE) -> LinearPDE:
        """By the derivatives that A does not hold. Each part once, and only the variables that are left."""
        parts = separated(pde).equations.values()
        distinct = {
            frozenset((jet, spelled(c.numerator), *c.denominator.items()) for jet, c in e.terms.items()): e
            for e in parts
        }
        return replace(self._with(distinct.values()), unknowns=pde.unknowns)
