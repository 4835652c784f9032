"""Polynomials over Q in a growing list of generators, modulo the relations of the algebraic ones."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from operator import add
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from numpy.typing import NDArray
from sympy import Expr, Integral, Symbol

from helmholtz.algebra.factoring import factored
from helmholtz.algebra.products import SAFE, product, require_room
from helmholtz.algebra.reasons import Suspicion
from helmholtz.algebra.sparse_polynomials import SparseContext, SparsePolynomial, indices_of
from helmholtz.errors import TooLarge

if TYPE_CHECKING:
    from helmholtz.algebra.element import Element

Kind = Literal[
    "symbol", "constant", "exp", "log", "sin", "cos", "root", "atan", "sign", "function", "integral", "opaque"
]
SPARE = 4  # unused FLINT variables: moving a polynomial to a wider context costs ten products
MOST_SYMBOLS, MOST_GENERATORS = 150, 300  # at the start and in the end, beyond which polynomials are sparse
WIDE = 100  # variables, from which FLINT's own moving and factoring, which cost their square, are avoided
MOST_EXPONENTS = 80_000_000  # in one table, of eight bytes each
FEW_RELATIONS = 30  # up to which each is tried in turn, and not only those of the generators at hand
SHORT_FACTOR = 50  # terms of a polynomial that is looked up among the known factors before it is factored
MOST_KEPT = 2000  # factorisations of such polynomials
NORM_DEGREE = 5  # of the highest root that is cleared from a denominator
NORM_WORK = 400_000  # products of terms allowed for one step of a norm


@dataclass(eq=False)
class Generator:
    """One variable of the polynomial ring: `kind` applied to `arguments`.

    An algebraic generator (a root, a cosine or a sign) has a `degree`, and generator**degree is `radicand`.
    """

    kind: Kind
    expr: Expr
    arguments: tuple[Element, ...]
    symbols: frozenset[Symbol]
    value: Callable[[], arb]  # at the field's real point
    differentiate: Callable[[Symbol], Element]
    substitute: Callable[[Mapping[Symbol, Element]], Element]
    degree: int = 0
    radicand: Element | None = None
    doubt: Suspicion | None = None  # why it may depend on the other generators
    domain: tuple[Element, ...] = ()  # what must be positive for it to be real, and to mean what `expr` says
    index: int = -1
    element: Element = field(init=False)

    @property
    def is_integral(self) -> bool:
        """Unevaluated; one whose upper limit is not a symbol is of the kind `opaque`."""
        return isinstance(self.expr, Integral)

    @property
    def sine(self) -> Generator:
        """Of the angle of a sine or a cosine. The two are always adjoined together, the sine first."""
        return self if self.kind == "sin" else self.element.field.ring.generators[self.index - 1]

    @property
    def cosine(self) -> Generator:
        return self if self.kind == "cos" else self.element.field.ring.generators[self.index + 1]


class Factor:
    """A polynomial that occurs in denominators."""

    def __init__(self, ring: Ring, poly: fmpq_mpoly, index: int) -> None:
        self.ring, self._poly, self.index = ring, poly, index
        self.generators = ring.generators_of(poly)
        self.algebraic = any(g.degree for g in self.generators)
        self.is_free_generator = len(poly) == 1 and not self.algebraic
        self.logarithmic_derivatives: dict[Symbol, Element] = {}

    @property
    def poly(self) -> fmpq_mpoly:
        self._poly = self.ring.current(self._poly)
        return self._poly

    @cached_property
    def _rationalised(self) -> list[fmpq_mpoly] | None:
        return self.ring.rationalise(self.poly) if self.algebraic else None

    def rationalised(self) -> list[fmpq_mpoly] | None:
        """[norm, conjugate, ...]: the polynomial times its conjugates is the norm, which has no algebraic generator."""
        if polys := self._rationalised:
            polys[:] = map(self.ring.current, polys)
        return polys

    def divide(self, poly: fmpq_mpoly) -> fmpq_mpoly | None:
        """The exact quotient modulo the relations, if one is found."""
        if self.ring.is_sparse and not self.algebraic and poly and not self.poly.indices <= poly.indices:
            return None
        quotient, remainder = divmod(poly, self.poly)
        if remainder.is_zero():
            return self.ring.reduce(quotient) if self.algebraic else quotient
        if not (rationalised := self.rationalised()):
            return None
        norm, *conjugates = rationalised
        for conjugate in conjugates:
            poly = self.ring.reduce(product(poly, conjugate))
        quotient, remainder = divmod(poly, norm)
        return quotient if remainder.is_zero() else None


class Ring:
    """Later generators rank higher in FLINT's order, so the remainder by a relation removes its generator's power."""

    def __init__(self, capacity: int) -> None:
        self.generators: list[Generator] = []
        self.kinks: list[Generator] = []  # those of the kind `sign`
        self._applied: dict[Kind, dict[Hashable, list[Generator]]] = {}  # by the generators of a polynomial argument
        self._relations: dict[Generator, fmpq_mpoly] = {}  # the latest last
        self._factors: dict[Hashable, Factor] = {}
        self._factorisations: dict[Hashable, tuple[fmpq, list[tuple[fmpq_mpoly, int]]]] = {}
        self._sparse = SparseContext(capacity) if capacity > MOST_SYMBOLS else None
        self._widen(capacity + SPARE)

    def _widen(self, capacity: int) -> None:
        self.capacity = capacity
        self.context: fmpq_mpoly_ctx
        if self._sparse or capacity > MOST_GENERATORS:
            self._sparse = self._sparse or SparseContext(capacity)
            self._sparse.width = capacity
            self.context = cast(fmpq_mpoly_ctx, self._sparse)
        else:
            self.context = fmpq_mpoly_ctx.get(tuple(f"g{i}" for i in reversed(range(capacity))), "lex")

    @property
    def is_sparse(self) -> bool:
        return self._sparse is not None

    def current(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        if (old := poly.context()) is self.context:
            return poly
        if self._sparse:
            return cast(fmpq_mpoly, self._sparse.unpacked(poly, indices_of(old)))
        if old.nvars() > WIDE and old.names() == self.context.names()[-old.nvars() :]:
            new = (0,) * (self.capacity - old.nvars())
            return self.context.from_dict({new + monomial: c for monomial, c in poly.terms()})
        return poly.project_to_context(self.context)

    def _relation(self, generator: Generator) -> fmpq_mpoly:
        self._relations[generator] = relation = self.current(self._relations[generator])
        return relation

    def sum(self, polys: Iterable[fmpq_mpoly]) -> fmpq_mpoly:
        """In pairs, so that a long sum is not copied for each of its terms."""
        if self._sparse:
            return cast(fmpq_mpoly, self._sparse.sum(cast(Any, polys)))
        sums = list(polys)
        while len(sums) > 2:
            sums = [*map(add, sums[::2], sums[1::2]), *sums[len(sums) & ~1 :]]
        return sums[0] + sums[1] if sums[1:] else sums[0] if sums else self.context.constant(0)

    def subring(self, generators: Iterable[Generator], ordering: str) -> fmpq_mpoly_ctx:
        """With the first of them ranking highest. FLINT moves a polynomial there, and `current` brings it back."""
        return fmpq_mpoly_ctx.get(tuple(f"g{g.index}" for g in generators), ordering)

    def slot(self, generator: Generator) -> int:
        """The generator's position among FLINT's variables, until the next one is added."""
        return self.capacity - 1 - generator.index

    def add(self, generator: Generator) -> fmpq_mpoly:
        if len(self.generators) == self.capacity:
            self._widen(self.capacity + max(SPARE, self.capacity // 4))
        generator.index = len(self.generators)
        self.generators.append(generator)
        if generator.kind == "sign":
            self.kinks.append(generator)
        for x in generator.arguments[:1]:
            held = None if x.denominator else tuple(x.generators)
            self._applied.setdefault(generator.kind, {}).setdefault(held, []).append(generator)
        variable = self.context.gen(self.slot(generator))
        if generator.radicand is not None:
            self._relations[generator] = variable**generator.degree - generator.radicand.numerator
        return variable

    def applied_to(self, kind: Kind, x: Element) -> list[Generator]:
        """Those whose argument may be a multiple of x, oldest first. Two such polynomials hold the same generators."""
        groups = self._applied.get(kind, {})
        alike = groups.values() if x.denominator else (groups.get(held, []) for held in (None, tuple(x.generators)))
        return sorted(chain.from_iterable(alike), key=lambda g: g.index)

    def reduce(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        """The normal form: every algebraic generator below its degree."""
        while self._relations and (found := self._reducible(poly)):
            generator, power = found
            if power > generator.degree * SAFE:  # FLINT keeps a term of the quotient for each step down
                raise TooLarge("a root is raised to too high a power")
            poly %= self._relation(generator)
            if len(poly) > SAFE:
                require_room(2 * len(poly), poly)  # the next relation may double it
        return poly

    def _reducible(self, poly: fmpq_mpoly) -> tuple[Generator, int] | None:
        """The latest generator that reaches its degree, and its highest power."""
        if isinstance(poly, SparsePolynomial):
            powers = ((self.generators[i], k) for i, k in poly.degrees().monomial)
            return next(((g, k) for g, k in powers if 0 < g.degree <= k), None)
        degrees = poly.degrees()
        suspects: Iterable[Generator] = reversed(self._relations)
        if len(self._relations) > FEW_RELATIONS:
            suspects = compress(reversed(self.generators), degrees[-len(self.generators) :])
        for g in suspects:
            if (k := degrees[-1 - g.index]) and 0 < g.degree <= k:
                return g, k
        return None

    def vanishes_on_a_side(self, poly: fmpq_mpoly) -> bool:
        """Whether some choice of the signs makes it zero."""
        for g in self.kinks:
            if poly.degrees()[slot := self.slot(g)] > 0:
                return any(self.vanishes_on_a_side(poly.subs({slot: value})) for value in (1, -1))
        return poly.is_zero()

    def generators_of(self, poly: fmpq_mpoly) -> list[Generator]:
        if isinstance(poly, SparsePolynomial):
            return [self.generators[i] for i in sorted(poly.indices)]
        if poly.is_constant():
            return []
        return list(compress(self.generators, reversed(poly.degrees())))

    def terms(self, poly: fmpq_mpoly) -> list[tuple[list[tuple[Generator, int]], fmpq]]:
        """The powers that each term holds, oldest first, and its coefficient."""
        if isinstance(poly, SparsePolynomial):
            return [([(self.generators[i], k) for i, k in reversed(m.monomial)], c) for m, c in poly.terms()]
        slots = [(g, self.slot(g)) for g in self.generators_of(poly)]
        return [([(g, int(k)) for g, s in slots if (k := m[s])], c) for m, c in zip(poly.monoms(), poly.coeffs())]

    def key(self, poly: fmpq_mpoly) -> Hashable:
        """Equal for equal polynomials, however the ring grows."""
        if isinstance(poly, SparsePolynomial):
            return tuple((m.monomial, str(c)) for m, c in poly.terms())
        places = range(poly.context().nvars() - 1, -1, -1)
        monomials = (tuple(zip(compress(places, m), map(int, filter(None, m)))) for m in poly.monoms())
        return tuple(zip(monomials, map(str, poly.coeffs())))

    def exponents(self, *polys: fmpq_mpoly) -> NDArray[np.int64]:
        """One row for each term, in the order of `coeffs()`, and one column for each generator."""
        if sum(map(len, polys)) * self.capacity > MOST_EXPONENTS:
            raise TooLarge("too many terms among too many variables")
        if self._sparse:
            rows = [cast(Any, m).monomial for poly in polys for m in poly.monoms()]
            table = np.zeros((len(rows), len(self.generators)), dtype=np.int64)
            for row, monomial in enumerate(rows):
                for index, k in monomial:
                    table[row, index] = k
            return table
        flat = np.fromiter(chain.from_iterable(m for poly in polys for m in poly.monoms()), dtype=np.int64)
        return flat.reshape(-1, self.capacity)[:, ::-1][:, : len(self.generators)]

    def polynomial(self, terms: Iterable[tuple[Iterable[int], fmpq]]) -> fmpq_mpoly:
        """The inverse of `exponents`, for distinct monomials."""
        padded = {(*monomial, *[0] * self.capacity)[self.capacity - 1 :: -1]: c for monomial, c in terms}
        return self.context.from_dict(padded)

    def collect(self, poly: fmpq_mpoly, generators: list[Generator]) -> dict[tuple[int, ...], fmpq_mpoly]:
        """The coefficient of each monomial in `generators`."""
        if isinstance(poly, SparsePolynomial):
            places, found = {g.index: place for place, g in enumerate(generators)}, {}
            for monomial, part in poly.collected(set(places)).items():
                key = [0] * len(generators)
                for index, k in monomial:
                    key[places[index]] = k
                found[tuple(key)] = part
            return found
        slots = [self.slot(g) for g in generators]
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for monomial, coefficient in poly.terms():
            rest = list(monomial)
            for slot in slots:
                rest[slot] = 0
            groups.setdefault(tuple(int(monomial[slot]) for slot in slots), {})[tuple(rest)] = coefficient
        return {key: self.context.from_dict(terms) for key, terms in groups.items()}

    def rationalise(self, poly: fmpq_mpoly) -> list[fmpq_mpoly] | None:
        """As `Factor.rationalised`; None for high roots, or where the norm would be too large."""
        conjugates, below = [], len(self.generators)
        while poly and (algebraic := [g for g in self.generators_of(poly) if g.degree and g.index < below]):
            generator, below = algebraic[-1], algebraic[-1].index
            if generator.degree > NORM_DEGREE or len(poly) ** generator.degree > NORM_WORK:
                return None
            conjugates.append(self._conjugate(poly, generator))
            poly = self.reduce(poly * conjugates[-1])
        return None if poly.is_zero() else [poly, *conjugates]

    def _conjugate(self, poly: fmpq_mpoly, generator: Generator) -> fmpq_mpoly:
        """The adjugate of multiplication by `poly`, by Faddeev and LeVerrier. A trace is the part free of the root."""
        slot, adjugate = self.slot(generator), self.context.constant(1)
        for j in range(1, generator.degree):
            step = self.reduce(poly * adjugate)
            adjugate = step.subs({slot: 0}) * fmpq(generator.degree, j) - step
        return adjugate

    def factor(self, poly: fmpq_mpoly) -> tuple[fmpq, dict[Factor, int]]:
        """A number and powers of factors whose product is `poly`. The relations make the choice not unique."""
        powers: dict[Factor, int] = {}
        # Reducing a product hides its algebraic factors from FLINT, so the known ones are tried first.
        for factor in self._hidden_candidates(poly):
            while not poly.is_constant() and (quotient := factor.divide(poly)) is not None:
                poly, powers[factor] = quotient, powers.get(factor, 0) + 1
        number, parts = self.factored(poly)
        for part, power in parts:
            factor = self._intern(part)
            powers[factor] = powers.get(factor, 0) + int(power)
        return number, powers

    def factored(self, poly: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
        """Into irreducible polynomials, without regard to the relations."""
        if self.capacity <= WIDE and not self._sparse:
            return self._factored_once(poly) if 1 < len(poly) <= SHORT_FACTOR else factored(poly)
        if poly.is_constant():
            return poly.leading_coefficient(), []
        if len(poly) == 1:
            exponents, held = poly.degrees(), reversed(self.generators_of(poly))
            return poly.leading_coefficient(), [(g.element.numerator, exponents[self.slot(g)]) for g in held]
        if len(poly) <= SHORT_FACTOR and (known := self._factors.get(self.key(poly))):
            return fmpq(1), [(known.poly, 1)]
        number, parts = factored(poly.project_to_context(self.subring(self.generators_of(poly)[::-1], "lex")))
        return number, [(self.current(part), power) for part, power in parts]

    def _factored_once(self, poly: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
        """The search for a short form and the splitting into cases meet the same polynomials again and again."""
        if (key := self.key(poly)) not in self._factorisations:
            if len(self._factorisations) == MOST_KEPT:
                self._factorisations.clear()
            self._factorisations[key] = factored(poly)
        number, parts = self._factorisations[key]
        return number, [(self.current(part), power) for part, power in parts]

    def _hidden_candidates(self, poly: fmpq_mpoly) -> list[Factor]:
        if not self._relations:
            return []
        present = set(self.generators_of(poly))
        present |= {g.cosine for g in present if g.kind == "sin" and g.index + 1 < len(self.generators)}
        if not (algebraic := sorted((g for g in present if g.degree), key=lambda g: -g.index)):
            return []
        for generator in algebraic:
            self._intern(self.context.gen(self.slot(generator)))
        known = (f for f in self._factors.values() if f.algebraic and present.issuperset(f.generators))
        return [f for f in known if (polys := f.rationalised()) and not polys[0].is_constant()]

    def _intern(self, poly: fmpq_mpoly) -> Factor:
        if (key := self.key(poly)) not in self._factors:
            self._factors[key] = Factor(self, poly, len(self._factors))
        return self._factors[key]


def closure(generators: Iterable[Generator]) -> list[Generator]:
    """These generators and all that their definitions use, oldest first."""
    found: set[Generator] = set()
    pending = list(generators)
    while pending:
        if (generator := pending.pop()) not in found:
            found.add(generator)
            parts = generator.arguments if generator.radicand is None else (*generator.arguments, generator.radicand)
            pending += [g for part in parts for g in part.generators]
    return sorted(found, key=lambda g: g.index)
