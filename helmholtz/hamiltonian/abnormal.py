"""Abnormal extremals: motions with momenta p != 0 that make p_a y^a stationary, whatever the Lagrangian.

It is the constraint algorithm for L = 0, but nothing is divided by without a case for its zeros. So the parts hold
every smooth abnormal extremal, and an empty list is a proof that only rest is one.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations
from typing import TypeVar

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elimination import refine
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.locus import Locus
from helmholtz.algebra.matrices import each, gradient, hessian, is_regular, jacobian
from helmholtz.errors import TooLarge, Undecided
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.hamiltonian.stationary import Stationary
from helmholtz.hamiltonian.vakonomic import Vakonomic
from helmholtz.mechanics.system import System

MOST_CASES = 400  # that are examined; rolling bodies take a few dozen
MOST_UNSOLVED = 4  # equations of a case, beside the relations; their bases take no account of the bound on work
T = TypeVar("T")
Row = list[Element]  # the coefficients of some unknowns in an equation, and then the rest


@dataclass(frozen=True, eq=False)
class Part:
    """A set of controls, momenta and coordinates. Unless it is `settled`, it may have to shrink, or be empty."""

    locus: Locus
    settled: bool = False
    fixed: Mapping[Symbol, Element] = field(default_factory=dict)  # rates of inputs; the others are arbitrary


class Abnormals(Stationary):
    def __init__(self, system: System) -> None:
        super().__init__(Vakonomic(System.of_lagrangian(system.space, system.field.zero)))
        self.normal = Vakonomic(system)
        self.decisive: list[Element] = []  # all that was found not to vanish on the way

    @cached_property
    def parts(self) -> list[Part]:
        """Disjoint; none lies in p = 0, or is at rest."""
        found, pending = list[Part](), self.cut(self.without_poles(), self.primary)
        for _ in range(MOST_CASES):
            if not pending:
                return found
            part: Part | None = Part(locus := pending.pop(0))
            cases: list[Locus] = []
            if not _is_intricate(locus, self.space.relations.functions):
                part, cases = self._on_every_side(partial(self._examined, locus), otherwise=(part, cases))
            found += filter(None, [part])
            pending = [*cases, *pending]
        raise TooLarge("the abnormal extremals fall into too many cases")

    def cut(self, locus: Locus, equations: Iterable[Element]) -> list[Locus]:
        """Where these vanish too, without what is empty or trivial. They stay unsolved if that cannot be told."""
        numerators = [Element(self.field, f.numerator) for f in equations if f]

        def solved() -> list[Locus]:
            return [part for part in refine(locus, numerators, smooth=True) if not self._is_trivial(part)]

        return self._on_every_side(solved, otherwise=[replace(locus, residual=(*locus.residual, *numerators))])

    def _on_every_side(self, step: Callable[[], T], otherwise: T) -> T:
        """A step counts only if it meets no pole, and takes no root of the state with a sign of its choice."""
        with self.field.tentatively():
            before = len(self.field.signs)
            try:
                result = step()
            except TooLarge:
                raise
            except (Undecided, ZeroDivisionError):
                return otherwise
            return result if all(x.symbols.isdisjoint(self.state) for x in self.field.signs[before:]) else otherwise

    def _is_trivial(self, locus: Locus) -> bool:
        on, one = Restriction(locus), self.field.one
        speeds = [*self.space.rates, *(self.drift[x] for x in self.space.coordinates)]
        if not all(map(on, [one, *locus.nonzero])):
            return True
        return not any(on(self.field(p)) for p in self.costates) or not any(map(on, speeds))

    def _examined(self, locus: Locus) -> tuple[Part | None, list[Locus]]:
        """The rates of its equations fix rates of the inputs, or are new equations. Smaller cases come back."""
        on, free = Restriction(locus), [u for u in self.inputs if u not in locus.values]
        rows = [[on(x) for x in (*gradient(c, self.inputs), self.drift(c))] for c in self.equations(locus)]
        solved, pivots, left = eliminated(
            rows, locus, on, [self.inputs.index(u) for u in (*locus.values, *free) if u in self.inputs]
        )
        self.decisive += [*pivots, *left]
        cases: list[Locus] = []
        for wall in (f for pivot in pivots for f in locus.open_factors(pivot)):
            if wall not in locus.nonzero:
                cases, locus = [*cases, *self.cut(locus, [wall])], locus.excluding([wall])
        if left:
            return None, [*self.cut(locus, left), *cases]
        rates = [*(self.field(dot(u)) for u in self.inputs), self.field.one]
        fixed = {
            self.inputs[k]: self.field(dot(self.inputs[k])) - self.field.dot(zip(row, rates))
            for k, row in solved.items()
        }
        return (None if _is_empty(locus) else Part(locus, _is_inhabited(locus), fixed)), cases

    def motion(self, fixed: Mapping[Symbol, Element]) -> VectorField:
        """With a symbol for each rate of an input that is not fixed."""
        rates = {u: fixed.get(u, self.field(dot(u))) for u in self.inputs}
        return VectorField(self.field, {**self.drift.components, **rates})

    def arbitrary(self, part: Part) -> tuple[Symbol, ...]:
        return tuple(u for u in self.inputs if u not in part.fixed)

    def is_degenerate(self, part: Part) -> bool:
        """Whether the Hessian of L loses rank there, as it does where Euler's angles or polar coordinates fail."""
        mass = hessian(self.normal.system.constrained_lagrangian, self.inputs)
        return is_regular(mass) and not is_regular(each(Restriction(part.locus), mass))

    def meets_goh(self, part: Part) -> bool | None:
        """Whether p annihilates the brackets of the controlled fields. None unless the inputs enter linearly there."""
        on = Restriction(part.locus)
        if any(map(on, jacobian(self.stationarity, self.inputs).flat)):
            return None
        brackets = jacobian(map(self.drift, self.stationarity), self.inputs)
        return not any(
            is_nonzero(on(brackets[a, b] - brackets[b, a])) for a, b in combinations(range(len(brackets)), 2)
        )


class Restriction:
    """Takes an element to one with the same values on a locus: zero, if its equations give that."""

    def __init__(self, locus: Locus) -> None:
        # A cosine or a root obeys an equation of its own, which only a product with it brings to light.
        products = [f * g.element for f in locus.residual for g in f.generators if g.kind in ("sin", "cos", "root")]
        self._locus = replace(locus, residual=(*locus.residual, *(Element(x.field, x.numerator) for x in products)))

    def __call__(self, x: Element) -> Element:
        try:
            return self._locus(x)
        except ZeroDivisionError:
            raise Undecided("a case lies where the equations are not smooth") from None


def eliminated(
    rows: Sequence[Row], locus: Locus, on: Restriction, columns: Sequence[int]
) -> tuple[dict[int, Row], list[Element], list[Element]]:
    """Gauss-Jordan on a locus: the row of each column that is solved for, the pivots, and the equations left over."""
    pending, solved, pivots = list(rows), dict[int, Row](), list[Element]()
    while choices := [(row, k) for k in columns for row in pending if row[k]]:
        row, k = min(choices, key=lambda c: (len(locus.open_factors(c[0][c[1]])), c[0][c[1]].number is None))
        if not is_nonzero(pivot := row[k]):
            raise Undecided("a pivot could not be told from zero")
        unit = [on(x / pivot) for x in row]
        pending = [_without(other, unit, k, on) for other in pending if other is not row]
        solved = {j: _without(other, unit, k, on) for j, other in solved.items()} | {k: unit}
        pivots.append(pivot)
    return solved, pivots, [row[-1] for row in pending if is_nonzero(row[-1])]


def _without(row: Row, unit: Row, k: int, on: Restriction) -> Row:
    return [x * 0 if j == k else on(x - row[k] * y) for j, (x, y) in enumerate(zip(row, unit))] if row[k] else row


def _is_intricate(locus: Locus, relations: Sequence[Element]) -> bool:
    """Each equation on an arbitrary function would lead to one more on its derivatives, without end."""
    on_functions = sum(any(g.kind == "function" and locus.space.hides(g) for g in f.generators) for f in locus.residual)
    return on_functions > 1 or len(locus.residual) > MOST_UNSOLVED + len(relations)


def _is_polynomial(locus: Locus) -> bool:
    return all(g.kind == "symbol" for f in locus.residual for g in f.generators)


def _is_empty(locus: Locus) -> bool:
    return bool(locus.residual) and _is_polynomial(locus) and locus.is_empty


def _is_inhabited(locus: Locus) -> bool:
    """By a set on which what does not reduce to zero is not zero: one equation at most, with real points."""
    match locus.residual:
        case ():
            return True
        case (f,) if _is_polynomial(locus):
            return bool(locus.is_inhabited)
        case (f,):
            return len(f.numerator) == 1 and all(g.kind in ("sin", "cos") for g in f.generators)
    return False
