"""Whether equations in some unknowns have a real solution within bounds, for an open set of the other constants.

Each generator is a coordinate, with what is known of it: an exponential is positive, and pi lies between two numbers.
The equations leave some coordinates free. Over an open cell of those, off the walls where two roots meet or a bound is
reached, the solutions are graphs, so one point of each cell tells all. What lies over the walls is a smaller problem.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import NamedTuple, Self

from flint import arb, ctx, fmpq, fmpq_mpoly, fmpq_poly
from sympy import Symbol

from helmholtz.algebra.cells import HIGHEST_DEGREE, samples
from helmholtz.algebra.element import Element
from helmholtz.algebra.groebner import LIMITS, leader, reduced_basis, remainder
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.sampling import FREE, Sample
from helmholtz.algebra.spelling import spelled
from helmholtz.errors import TooLarge, Undecided

GUESSES, MOST_CELLS = 40, 2000
MOST_ROOTS = 200  # over one point
MOST_PRODUCTS = 5000  # of the terms of two polynomials whose resultant is formed
BITS = 512  # a value that cannot be told from zero with these is taken for zero
FLOATING = 1e-12  # the relative error allowed to a function that was evaluated in floating point
ALGEBRAIC = "symbol", "root", "sign"


@dataclass(frozen=True)
class Bounds:
    positive: tuple[Element, ...] = ()
    nonnegative: tuple[Element, ...] = ()
    nonzero: tuple[Element, ...] = ()

    def __and__(self, other: Self) -> "Bounds":
        return Bounds(*((*own, *more) for own, more in zip(vars(self).values(), vars(other).values())))

    def sharing(self, symbols: Iterable[Symbol]) -> "Bounds":
        """The inequalities that bear on these symbols, directly or through each other."""
        held, inequalities = set(symbols), (*self.positive, *self.nonnegative)
        while more := {x for f in inequalities if f.symbols & held for x in f.symbols} - held:
            held |= more
        return Bounds(*(tuple(f for f in own if f.symbols & held) for own in (self.positive, self.nonnegative)))


class RealPoints(NamedTuple):
    found: bool | None  # None if that is not known
    walls: Sequence[Element] = ()  # if none was found: each solution makes one of these vanish too


def real_points(zero: Sequence[Element], bounds: Bounds, unknowns: Sequence[Symbol]) -> RealPoints:
    """Of the bounds, only the inequalities count."""
    if not (elements := [*zero, *bounds.positive, *bounds.nonnegative]):
        return RealPoints(True)
    generators = closure(
        [*(g for x in elements for g in x.generators), *map(elements[0].field.generator, unknowns[:1])]
    )
    generators = closure([*generators, *(g.cosine for g in generators if g.kind == "sin")])
    with suppress(Undecided), ctx.workprec(BITS):
        return _System(generators, zero, bounds, unknowns).real_points()
    return RealPoints(None)


def _known_of(g: Generator) -> Bounds:
    y, u = g.element, g.arguments[0] if g.arguments else g.element
    if not g.symbols:
        middle, margin = _rational(float(g.value())), _rational(4 * FLOATING * abs(float(g.value())))
        return Bounds((y - middle + margin, -y + middle + margin)) if margin else Bounds()
    if g.kind == "exp":
        return Bounds((y,), ((y - 1) * u, y - 1 - u))
    if g.kind == "log":
        return Bounds((u,), ((u - 1) * y, u - 1 - y))
    if g.kind == "atan":
        return Bounds((-y * y + fmpq(2468, 1000),), (y * u,))  # just above (pi/2)^2
    return Bounds((), {"root": (y,), "sign": (y * u,), "sin": (u * u - y * y,)}.get(g.kind, ()))


class _System:
    def __init__(
        self, generators: Sequence[Generator], zero: Sequence[Element], bounds: Bounds, unknowns: Sequence[Symbol]
    ) -> None:
        def rank(g: Generator) -> tuple[bool, int, int]:
            return g.symbols.isdisjoint(unknowns), unknowns.index(g.expr) if g.expr in unknowns else -1, -g.index

        self.generators, self.unknowns = sorted(generators, key=rank), unknowns
        self.field = generators[0].element.field
        self.context = self.field.ring.subring(self.generators, "lex")
        tied = [g.element.numerator**g.degree - g.radicand.numerator for g in generators if g.radicand is not None]
        polys = [f.project_to_context(self.context) for f in (*(x.numerator for x in zero if x), *tied)]
        if (basis := reduced_basis(polys, LIMITS) if polys[1:] else polys) is None:
            raise TooLarge("the equations are too intricate to find their real solutions")
        self.basis = basis
        lowest = {leader(f): f for f in sorted(basis, key=lambda f: -sum(f.degrees()[leader(f) :][:1]))}
        self.chain = dict(sorted(lowest.items()))  # for each coordinate that is not free, an equation
        for g in generators:
            bounds &= _known_of(g)
        self.positive = list(map(self._with_sign_of, bounds.positive))
        self.nonnegative = list(filter(None, map(self._with_sign_of, bounds.nonnegative)))

    def real_points(self) -> RealPoints:
        equations = list(filter(None, map(self._element, self.basis)))
        if not all(self.positive) or any(f.symbols.isdisjoint(self.unknowns) for f in equations):
            return RealPoints(False)
        if math.prod(int(f.degrees()[k]) for k, f in self.chain.items()) > MOST_ROOTS:
            return RealPoints(None)
        for point in self._guesses():
            with suppress(Undecided):
                if self._has_solution_near(point):
                    return RealPoints(True)
        for f in self.basis:
            if (factors := self._open_factors([f])) and all(remainder(g, self.basis) for g in factors):
                return RealPoints(False, list(map(self._element, factors)))
        return self._by_cells()

    def _by_cells(self) -> RealPoints:
        walls = [self._meeting_of_roots(k) for k in self.chain]
        cuts = [*walls, *(_eliminated(f, self.chain) for f in (*self.positive, *self.nonnegative))]
        if not all(cuts) and any(g.symbols and k not in self.chain for k, g in enumerate(self.generators)):
            return RealPoints(None)
        points = samples(list(filter(None, cuts)), len(self.generators))
        is_possible = False
        for point in islice(points, MOST_CELLS):
            if any(map(self._is_within, self._solutions(point))):
                if self._has_solution_near(point):
                    return RealPoints(True)
                is_possible = True  # were the functions free to take any values that `_known_of` allows
        if is_possible or next(points, None) is not None:
            return RealPoints(False if self._is_finite() else None)
        return RealPoints(False, list(map(self._element, self._open_factors([*walls, *self.nonnegative]))))

    def _is_finite(self) -> bool:
        """Whether the equations alone fix every symbol, so that the functions have been tried at each solution."""
        functions = [g for f in self.basis for g in self._element(f).generators if g.symbols and g.kind != "symbol"]
        return not functions and all(k in self.chain for k, g in enumerate(self.generators) if isinstance(g.expr, FREE))

    def _guesses(self) -> Iterator[list[fmpq]]:
        """The field's real point, and others ever further from it."""
        rng = Random(0)
        start = [float(self.field.anchor[g.expr]) if g.kind == "symbol" else 1.0 for g in self.generators]
        for k in range(GUESSES):
            reach = k / GUESSES
            factors = (10 ** rng.gauss(0, 2 * reach) * (-1 if 2 * rng.random() < reach else 1) for _ in start)
            yield [_rational(x * factor) for x, factor in zip(start, factors)]

    def _has_solution_near(self, point: Sequence[fmpq]) -> bool:
        """With its values of the free symbols, and the values that the functions really have there."""
        actual = self._functions_at(point)
        point = [_rational(actual[k]) if math.isfinite(actual.get(k, math.nan)) else x for k, x in enumerate(point)]
        for solution in self._solutions(point):
            for k, value in self._functions_at(solution).items():
                solution[k] = arb(value, FLOATING * abs(value)) if math.isfinite(value) else arb.nan()
            if all(x.is_finite() for x in solution) and self._is_within(solution):
                return True
        return False

    def _functions_at(self, point: Sequence[fmpq | arb]) -> dict[int, float]:
        values = {g.expr: float(arb(x)) for g, x in zip(self.generators, point)}
        at = Sample(lambda leaf: values.get(leaf, math.nan))
        return {k: float(at(g.expr)) for k, g in enumerate(self.generators) if g.kind not in ALGEBRAIC}

    def _solutions(self, point: Sequence[fmpq]) -> list[list[arb]]:
        """The real ones of the chain, with the free coordinates of this point."""
        free = {k: x for k, x in enumerate(point) if k not in self.chain}
        chain, found = {k: f.subs(free) for k, f in self.chain.items()}, [list(map(arb, point))]
        for k in reversed(chain):
            if not (alone := _eliminated(chain[k], {j: f for j, f in chain.items() if j > k})):
                raise Undecided("the equations have several components over a point")
            terms = {int(m[k]): c for m, c in alone.terms()}
            roots = fmpq_poly([terms.get(j, 0) for j in range(max(terms) + 1)]).complex_roots()
            tried = ([*old[:k], z.real, *old[k + 1 :]] for old in found for z, _ in roots if z.imag == 0)
            found = [new for new in tried if _value(chain[k], new).contains(0)]
        return found

    def _is_within(self, point: Sequence[arb]) -> bool:
        return (
            all(_value(f, point).contains(0) for f in self.basis)
            and all(_value(f, point) > 0 for f in self.positive)
            and not any(_value(f, point) < 0 for f in self.nonnegative)
        )

    def _meeting_of_roots(self, k: int) -> fmpq_mpoly:
        """It vanishes where two values of this coordinate meet, or one goes to infinity."""
        if not (alone := _eliminated(self.chain[k], {j: f for j, f in self.chain.items() if j > k})):
            raise Undecided("the equations have several components")
        simple = math.prod((f for f, _ in alone.factor_squarefree()[1]), start=self.context.constant(1))
        return _eliminated(simple, {k: simple.derivative(k)})

    def _open_factors(self, polys: Iterable[fmpq_mpoly]) -> list[fmpq_mpoly]:
        factors = {spelled(g): g for f in polys if f for g, _ in f.factor()[1]}.values()
        return [g for g in factors if not self._element(g).symbols.isdisjoint(self.unknowns)]

    def _with_sign_of(self, x: Element) -> fmpq_mpoly:
        product = math.prod((f.poly for f, k in x.denominator.items() if k % 2), start=x.numerator)
        return remainder(product.project_to_context(self.context), self.basis)

    def _element(self, poly: fmpq_mpoly) -> Element:
        return Element(self.field, self.field.ring.reduce(self.field.ring.current(poly)))


def _eliminated(f: fmpq_mpoly, chain: dict[int, fmpq_mpoly]) -> fmpq_mpoly:
    """A polynomial without these coordinates, that vanishes wherever f and their equations do."""
    for k, g in chain.items():
        if f and f.degrees()[k] > 0:
            if len(f) * len(g) > MOST_PRODUCTS or (len(f.unused_gens()) < len(f.degrees()) - 2 and _is_high(f, g)):
                raise TooLarge("the real points of a polynomial are too costly to find")
            f = f.resultant(g, k)
    return f


def _is_high(f: fmpq_mpoly, g: fmpq_mpoly) -> bool:
    return bool(f.total_degree() * g.total_degree() > 2 * HIGHEST_DEGREE)


def _value(f: fmpq_mpoly, point: Sequence[arb]) -> arb:
    return sum((math.prod((x ** int(k) for x, k in zip(point, m) if k), start=arb(c)) for m, c in f.terms()), arb(0))


def _rational(x: float) -> fmpq:
    return fmpq(*x.as_integer_ratio())
