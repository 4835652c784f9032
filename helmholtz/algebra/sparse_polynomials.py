"""Polynomials among thousands of generators, whose terms list only the generators that they hold.

FLINT gives each term an exponent for every variable of its context, so a long chain would cost the square of its
length. These answer to the methods of `fmpq_mpoly`, with the same slots and the same order of terms. For division,
gcds, factors and long products they go to FLINT, in a context of their own few generators.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import compress
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

Monomial = tuple[tuple[int, int], ...]  # (index, power) by falling index, so that tuples compare as in FLINT's order
Terms = dict[Monomial, fmpq]
SCALARS = (int, fmpq, fmpz)
NARROW = 64  # generators, up to which the way to FLINT and back costs less than ten products of terms
FEW_TERMS = 10  # of the shorter factor, up to which a product is not worth that way


class Exponents:
    """A monomial, read as FLINT's tuple of exponents by slot."""

    __slots__ = ("_powers", "_width", "monomial")

    def __init__(self, monomial: Monomial, width: int) -> None:
        self.monomial, self._powers, self._width = monomial, dict(monomial), width

    def __getitem__(self, slot: int) -> int:
        return self._powers.get(self._width - 1 - slot, 0)

    def __len__(self) -> int:
        return self._width

    def __iter__(self) -> Iterator[int]:
        dense = [0] * self._width
        for index, power in self.monomial:
            dense[-1 - index] = power
        return iter(dense)

    def __hash__(self) -> int:
        return hash(self.monomial)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Exponents) and self.monomial == other.monomial

    def __lt__(self, other: Exponents) -> bool:
        return self.monomial < other.monomial


class SparseContext:
    """As `fmpq_mpoly_ctx`. Its `width` may grow, which moves the slots and leaves the polynomials as they are."""

    def __init__(self, width: int) -> None:
        self.width = width

    def constant(self, value: Any) -> SparsePolynomial:
        return SparsePolynomial(self, {(): fmpq(value)} if value else {})

    def gen(self, slot: int) -> SparsePolynomial:
        return SparsePolynomial(self, {((self.width - 1 - slot, 1),): fmpq(1)})

    def term(self, coefficient: Any, exponents: Any) -> SparsePolynomial:
        return self.from_dict({exponents: coefficient})

    def from_dict(self, terms: Mapping[Any, Any]) -> SparsePolynomial:
        return SparsePolynomial(self, {self.monomial(exponents): fmpq(c) for exponents, c in terms.items() if c})

    def monomial(self, exponents: Any) -> Monomial:
        if isinstance(exponents, Exponents):
            return exponents.monomial
        return _monomial(range(self.width - 1, -1, -1), exponents)

    def sum(self, polys: Iterable[SparsePolynomial]) -> SparsePolynomial:
        total: Terms = {}
        for poly in polys:
            _add(total, poly.table.items())
        return SparsePolynomial(self, total)

    def unpacked(self, poly: fmpq_mpoly, indices: Sequence[int]) -> SparsePolynomial:
        """One of FLINT's, whose variables are the generators with these falling indices."""
        return SparsePolynomial(self, {_monomial(indices, m): c for m, c in zip(poly.monoms(), poly.coeffs())})


class SparsePolynomial:
    """Immutable. No coefficient in `table` is zero."""

    __slots__ = ("_context", "_holders", "table")

    def __init__(self, context: SparseContext, table: Terms) -> None:
        self._context, self.table = context, table
        self._holders: dict[int, list[Monomial]] | None = None

    @property
    def holders(self) -> dict[int, list[Monomial]]:
        """By the index of a generator, the monomials that hold it: a derivative of a long sum reads only these."""
        if self._holders is None:
            self._holders = {}
            for monomial in self.table:
                for index, _ in monomial:
                    self._holders.setdefault(index, []).append(monomial)
        return self._holders

    @property
    def indices(self) -> set[int]:
        return {index for monomial in self.table for index, _ in monomial}

    def context(self) -> SparseContext:
        return self._context

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, exponents: Any) -> fmpq:
        return self.table.get(self._context.monomial(exponents), fmpq(0))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (SparsePolynomial, *SCALARS)) and self.table == self._like(other).table

    def __repr__(self) -> str:
        def term(monomial: Monomial) -> str:
            powers = [f"g{index}" if k == 1 else f"g{index}^{k}" for index, k in monomial]
            return "*".join(powers if powers and self.table[monomial] == 1 else [str(self.table[monomial]), *powers])

        return " + ".join(map(term, self._ordered())).replace("-1*", "-").replace("+ -", "- ") or "0"

    def is_zero(self) -> bool:
        return not self.table

    def is_constant(self) -> bool:
        return len(self.table) == (() in self.table)

    def leading_coefficient(self) -> fmpq:
        return self.table[max(self.table)] if self.table else fmpq(0)

    def coeffs(self) -> list[fmpq]:
        return [self.table[monomial] for monomial in self._ordered()]

    def monoms(self) -> list[Exponents]:
        return [Exponents(monomial, self._context.width) for monomial in self._ordered()]

    def terms(self) -> Iterator[tuple[Exponents, fmpq]]:
        return ((exponents, self.table[exponents.monomial]) for exponents in self.monoms())

    def to_dict(self) -> dict[Exponents, fmpq]:
        return dict(self.terms())

    def degrees(self) -> Exponents:
        highest = dict(sorted({power for monomial in self.table for power in monomial}))
        return Exponents(tuple(reversed(highest.items())), self._context.width)

    def total_degree(self) -> int:
        return max((sum(k for _, k in monomial) for monomial in self.table), default=-1)

    def term_content(self) -> SparsePolynomial:
        shared = min(self.table, key=len, default=())
        for powers in map(dict, self.table):
            shared = tuple((index, min(k, powers[index])) for index, k in shared if index in powers)
        return self._of({shared: fmpq(1)}) if self else self

    def __neg__(self) -> SparsePolynomial:
        return self._of({monomial: -c for monomial, c in self.table.items()})

    def __add__(self, other: Any) -> SparsePolynomial:
        short, long = sorted((self.table, self._like(other).table), key=len)
        return self._of(_add(dict(long), short.items()))

    def __sub__(self, other: Any) -> SparsePolynomial:
        return self + -other

    def __rsub__(self, other: Any) -> SparsePolynomial:
        return -self + other

    def __mul__(self, other: Any) -> SparsePolynomial:
        if isinstance(other, SCALARS):
            return self._of({monomial: c * other for monomial, c in self.table.items()} if other else {})
        short, long = (self.table, other.table) if len(self.table) < len(other.table) else (other.table, self.table)
        if len(short) == 1:
            ((first, a),) = short.items()
            return self._of({_times(first, second): a * b for second, b in long.items()})
        if len(short) > FEW_TERMS and len(indices := _held(self, other)) <= NARROW:
            return self._context.unpacked(self.packed(indices) * other.packed(indices), indices)
        return self._of(_add({}, ((_times(m, n), a * b) for m, a in short.items() for n, b in long.items())))

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, n: int) -> SparsePolynomial:
        if n < 2:
            return self if n else self._like(1)
        if len(self.table) == 1:
            return self._of({tuple((i, k * int(n)) for i, k in m): c**n for m, c in self.table.items()})
        return self ** (n - 1) * self if n % 2 else (half := self ** (n // 2)) * half

    def __divmod__(self, other: SparsePolynomial) -> tuple[SparsePolynomial, SparsePolynomial]:
        if not other:
            raise ZeroDivisionError
        lead = max(other.table)
        lowered = {m: lower for m in self.table if (lower := _over(m, lead)) is not None}
        if len(other) == 1 or not lowered:
            quotient = {lower: self.table[m] / other.table[lead] for m, lower in lowered.items()}
            return self._of(quotient), self._of({m: c for m, c in self.table.items() if m not in lowered})
        indices, parts = _held(self, other), dict[Monomial, SparsePolynomial]({(): self})
        if len(indices) > NARROW:  # the generators that the divisor lacks are only coefficients
            indices, parts = _held(other), self.collected(self.indices - other.indices)
        divisor, context = other.packed(indices), self._context
        pairs = [(self._of({m: fmpq(1)}), divmod(part.packed(indices), divisor)) for m, part in parts.items()]
        whole, rest = (context.sum(front * context.unpacked(pair[k], indices) for front, pair in pairs) for k in (0, 1))
        return whole, rest

    def __floordiv__(self, other: SparsePolynomial) -> SparsePolynomial:
        return divmod(self, other)[0]

    def __mod__(self, other: SparsePolynomial) -> SparsePolynomial:
        return divmod(self, other)[1]

    def __truediv__(self, other: Any) -> SparsePolynomial:
        if isinstance(other, SCALARS):
            return self * (1 / fmpq(other))
        quotient, remainder = divmod(self, other)
        if remainder:
            raise ArithmeticError("the division is not exact")
        return quotient

    def derivative(self, slot: int) -> SparsePolynomial:
        index, terms = self._context.width - 1 - slot, {}
        for m in self.holders.get(index, ()) if len(self.table) > NARROW else self.table:
            for place, (i, k) in enumerate(m):
                if i == index:
                    terms[m[:place] + ((i, k - 1),) * (k > 1) + m[place + 1 :]] = self.table[m] * k
        return self._of(terms)

    def integral(self, slot: int) -> SparsePolynomial:
        index = self._context.width - 1 - slot
        return self._of({_times(m, ((index, 1),)): c / (dict(m).get(index, 0) + 1) for m, c in self.table.items()})

    def subs(self, values: Mapping[int, Any]) -> SparsePolynomial:
        numbers, total = {self._context.width - 1 - slot: fmpq(value) for slot, value in values.items()}, []
        for monomial, part in self.collected(set(numbers)).items():
            for index, k in monomial:
                part *= numbers[index] ** k
            total.append(part)
        return self._context.sum(total)

    def gcd(self, other: SparsePolynomial) -> SparsePolynomial:
        if not (self and other):
            return (only := self or other) and only / only.leading_coefficient()
        if 1 in (len(self), len(other)):
            return self._of(self.table | other.table).term_content()
        indices = _held(self, other)
        return self._context.unpacked(self.packed(indices).gcd(other.packed(indices)), indices)

    def resultant(self, other: SparsePolynomial, slot: int) -> SparsePolynomial:
        indices = _held(self, other, self._context.gen(slot))
        found = self.packed(indices).resultant(other.packed(indices), indices.index(self._context.width - 1 - slot))
        return self._context.unpacked(found, indices)

    def factor(self) -> tuple[fmpq, list[tuple[SparsePolynomial, int]]]:
        number, parts = self.packed(indices := _held(self)).factor()
        return number, [(self._context.unpacked(part, indices), power) for part, power in parts]

    def deflation(self) -> tuple[SparsePolynomial, dict[int, int]]:
        """With the powers of each generator divided by their gcd; and those, by index."""
        poly, steps = self.packed(indices := _held(self)).deflation()
        return self._context.unpacked(poly, indices), dict(zip(indices, steps))

    def collected(self, indices: set[int]) -> dict[Monomial, SparsePolynomial]:
        """The coefficient of each monomial in these generators, as the terms first show it."""
        groups: dict[Monomial, Terms] = {}
        for m in self._ordered():
            group = groups.setdefault(tuple([power for power in m if power[0] in indices]), {})
            group[tuple([power for power in m if power[0] not in indices])] = self.table[m]
        return {key: self._of(terms) for key, terms in groups.items()}

    def packed(self, indices: Sequence[int], context: fmpq_mpoly_ctx | None = None) -> fmpq_mpoly:
        """In FLINT, with a variable for each of these indices, which are all that it holds."""
        context, slots, terms = context or _anonymous(len(indices)), {i: s for s, i in enumerate(indices)}, {}
        for monomial, c in self.table.items():
            exponents = [0] * context.nvars()
            for index, k in monomial:
                exponents[slots[index]] = k
            terms[tuple(exponents)] = c
        return context.from_dict(terms)

    def project_to_context(self, context: fmpq_mpoly_ctx) -> fmpq_mpoly:
        indices = indices_of(context)
        return self.collected(self.indices.difference(indices)).get((), self._like(0)).packed(indices, context)

    def _ordered(self) -> list[Monomial]:
        return sorted(self.table, reverse=True)

    def _of(self, table: Terms) -> SparsePolynomial:
        return SparsePolynomial(self._context, table)

    def _like(self, other: Any) -> SparsePolynomial:
        return other if isinstance(other, SparsePolynomial) else self._context.constant(other)


def indices_of(context: fmpq_mpoly_ctx) -> list[int]:
    """Of the generators of a ring that its variables are named after."""
    return [int(name[1:]) for name in context.names()]


@cache
def _anonymous(width: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("x", max(width, 1)), "lex")


def _held(*polys: SparsePolynomial) -> list[int]:
    return sorted(set[int]().union(*(poly.indices for poly in polys)), reverse=True)


def _monomial(indices: Sequence[int], exponents: Sequence[Any]) -> Monomial:
    return tuple(sorted(zip(compress(indices, exponents), map(int, filter(None, exponents))), reverse=True))


def _add(total: Terms, terms: Iterable[tuple[Monomial, fmpq]]) -> Terms:
    for monomial, c in terms:
        if (old := total.get(monomial)) is None or (c := c + old):
            total[monomial] = c
        else:
            del total[monomial]
    return total


def _times(first: Monomial, second: Monomial) -> Monomial:
    if not (first and second) or first[-1][0] > second[0][0]:
        return first + second
    if second[-1][0] > first[0][0]:
        return second + first
    powers = dict(first)
    for index, k in second:
        powers[index] = powers.get(index, 0) + k
    return tuple(sorted(powers.items(), reverse=True))


def _over(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    powers = dict(monomial)
    for index, k in divisor:
        if (left := powers.get(index, 0) - k) < 0:
            return None
        powers[index] = left
    return tuple([power for power in powers.items() if power[1]])
