"""Polynomials over Q in a growing list of generators, modulo the relations of the algebraic ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from typing import TYPE_CHECKING, Literal

import numpy as np
from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from numpy.typing import NDArray
from sympy import Expr, Integral, Symbol

from helmholtz.algebra.factoring import factored
from helmholtz.algebra.reasons import Suspicion

if TYPE_CHECKING:
    from helmholtz.algebra.element import Element

Kind = Literal[
    "symbol", "constant", "exp", "log", "sin", "cos", "root", "atan", "sign", "function", "integral", "opaque"
]
SPARE = 4  # unused FLINT variables: moving a polynomial to a wider context costs ten products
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
        quotient, remainder = divmod(poly, self.poly)
        if remainder.is_zero():
            return self.ring.reduce(quotient) if self.algebraic else quotient
        if not (rationalised := self.rationalised()):
            return None
        norm, *conjugates = rationalised
        for conjugate in conjugates:
            poly = self.ring.reduce(poly * conjugate)
        quotient, remainder = divmod(poly, norm)
        return quotient if remainder.is_zero() else None


class Ring:
    """Later generators rank higher in FLINT's order, so the remainder by a relation removes its generator's power."""

    def __init__(self, capacity: int) -> None:
        self.generators: list[Generator] = []
        self.kinks: list[Generator] = []  # those of the kind `sign`
        self._relations: list[tuple[Generator, fmpq_mpoly]] = []
        self._factors: dict[str, Factor] = {}
        self._widen(capacity + SPARE)

    def _widen(self, capacity: int) -> None:
        self.capacity = capacity
        self.context = fmpq_mpoly_ctx.get(tuple(f"g{i}" for i in reversed(range(capacity))), "lex")
        self._relations = [(g, self.current(relation)) for g, relation in self._relations]

    def current(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        return poly if poly.context() is self.context else poly.project_to_context(self.context)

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
        variable = self.context.gen(self.slot(generator))
        if generator.radicand is not None:
            self._relations.insert(0, (generator, variable**generator.degree - generator.radicand.numerator))
        return variable

    def reduce(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        """The normal form: every algebraic generator below its degree."""
        if self._relations:
            degrees = poly.degrees()
            for generator, relation in self._relations:
                if degrees[self.slot(generator)] >= generator.degree:
                    poly %= relation
                    degrees = poly.degrees()
        return poly

    def vanishes_on_a_side(self, poly: fmpq_mpoly) -> bool:
        """Whether some choice of the signs makes it zero."""
        for g in self.kinks:
            if poly.degrees()[slot := self.slot(g)] > 0:
                return any(self.vanishes_on_a_side(poly.subs({slot: value})) for value in (1, -1))
        return poly.is_zero()

    def generators_of(self, poly: fmpq_mpoly) -> list[Generator]:
        if poly.is_constant():
            return []
        return list(compress(self.generators, reversed(poly.degrees())))

    def exponents(self, *polys: fmpq_mpoly) -> NDArray[np.int64]:
        """One row for each term, in the order of `coeffs()`, and one column for each generator."""
        flat = np.fromiter(chain.from_iterable(m for poly in polys for m in poly.monoms()), dtype=np.int64)
        return flat.reshape(-1, self.capacity)[:, ::-1][:, : len(self.generators)]

    def polynomial(self, terms: Iterable[tuple[Iterable[int], fmpq]]) -> fmpq_mpoly:
        """The inverse of `exponents`, for distinct monomials."""
        padded = {(*monomial, *[0] * self.capacity)[self.capacity - 1 :: -1]: c for monomial, c in terms}
        return self.context.from_dict(padded)

    def collect(self, poly: fmpq_mpoly, generators: list[Generator]) -> dict[tuple[int, ...], fmpq_mpoly]:
        """The coefficient of each monomial in `generators`."""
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
        conjugates = []
        for generator, _ in self._relations:
            slot = self.slot(generator)
            if poly.degrees()[slot] > 0:
                if generator.degree > NORM_DEGREE or len(poly) ** generator.degree > NORM_WORK:
                    return None
                conjugates.append(self._conjugate(poly, generator))
                poly = self.reduce(poly * conjugates[-1])
        return None if poly.is_zero() else [poly, *conjugates]

    def _conjugate(self, poly: fmpq_mpoly, generator: Generator) -> fmpq_mpoly:
        """The adjugate of multiplication by `poly`, by Faddeev and LeVerrier. A trace is the part free of the root."""
        slot, adjugate = self.slot(generator), self.context.constant(1)
        for j in range(1, generator.degree):
            product = self.reduce(poly * adjugate)
            adjugate = product.subs({slot: 0}) * fmpq(generator.degree, j) - product
        return adjugate

    def factor(self, poly: fmpq_mpoly) -> tuple[fmpq, dict[Factor, int]]:
        """A number and powers of factors whose product is `poly`. The relations make the choice not unique."""
        powers: dict[Factor, int] = {}
        # Reducing a product hides its algebraic factors from FLINT, so the known ones are tried first.
        for factor in self._hidden_candidates(poly):
            while not poly.is_constant() and (quotient := factor.divide(poly)) is not None:
                poly, powers[factor] = quotient, powers.get(factor, 0) + 1
        number, parts = factored(poly)
        for part, power in parts:
            factor = self._intern(part)
            powers[factor] = powers.get(factor, 0) + int(power)
        return number, powers

    def _hidden_candidates(self, poly: fmpq_mpoly) -> list[Factor]:
        if not self._relations:
            return []
        present = set(self.generators_of(poly))
        for generator, _ in self._relations:
            if generator in present or (generator.kind == "cos" and generator.sine in present):
                present.add(generator)
                self._intern(self.context.gen(self.slot(generator)))
        known = (f for f in self._factors.values() if f.algebraic and present.issuperset(f.generators))
        return [f for f in known if (polys := f.rationalised()) and not polys[0].is_constant()]

    def _intern(self, poly: fmpq_mpoly) -> Factor:
        key = str(poly)
        if key not in self._factors:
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
