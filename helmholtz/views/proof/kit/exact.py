"""The exact test for zero: a numerator that cancels, once it is reduced by true relations among its generators."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from itertools import repeat
from operator import or_
from typing import Any

from sympy import QQ, Dummy, Expr, Symbol, ordered
from sympy.polys.rings import PolyElement, PolyRing

from helmholtz.views.proof.kit.calculus import held

MOST_PRODUCTS = 400_000  # of two terms, in one exact test: about a second. Beyond that, values at points decide


class Fractions:
    """A fraction is a polynomial and the factors that divide it. Each relation says: generator**degree = polynomial."""

    def __init__(self, f: Expr, relations: Mapping[Symbol, tuple[int, Expr]]) -> None:
        symbols, self.relations, self.work = set(held(f)), {}, 0
        for x in reversed(list(relations)):  # the value of each holds earlier ones only
            if x in symbols:
                self.relations[x] = relations[x]
                symbols |= held(relations[x][1])
        self.ring = PolyRing(list(ordered(symbols)) or [Dummy()], QQ)
        self.of = cache(self.convert)

    def convert(self, f: Expr) -> tuple[PolyElement, Counter]:
        if not f.args:
            return self.ring(f), Counter()
        if f.is_Pow:
            (top, bottom), k = self.of(f.base) if f.exp > 0 else self.inverse(*self.of(f.base)), abs(int(f.exp))
            return self.product([(top, k)]), Counter({p: j * k for p, j in bottom.items()})
        parts = list(map(self.of, f.args))
        if f.is_Mul:
            return self.product((top, 1) for top, _ in parts), sum((bottom for _, bottom in parts), Counter())
        common = reduce(or_, (bottom for _, bottom in parts))
        top = sum(self.product([*(common - bottom).items(), (top, 1)]) for top, bottom in parts)
        return top, common if top else Counter()

    def inverse(self, top: PolyElement, bottom: Counter) -> tuple[PolyElement, Counter]:
        shared = top.tail_degrees()
        rest = top.quo_term((shared, top.LC))  # raises ZeroDivisionError for zero
        factors = Counter(dict(zip(self.ring.gens, shared))) + Counter([rest] if rest != 1 else [])
        return self.product(bottom.items()).quo_ground(top.LC), factors

    def product(self, powers: Iterable[tuple[PolyElement, int]]) -> PolyElement:
        result = self.ring.one
        for p, k in powers:
            for factor in [p**k] if len(p) == 1 else repeat(p, k):
                self.work += len(result) * len(factor) + 1
                if self.work > MOST_PRODUCTS:
                    raise OverflowError
                result *= factor
        return self.reduced(result)

    def reduced(self, p: PolyElement) -> PolyElement:
        for x, (degree, value) in self.relations.items():
            if p.degree(i := self.ring.symbols.index(x)) >= degree:
                parts: dict[int, dict[Any, Any]] = defaultdict(dict)
                for m, c in p.items():
                    parts[m[i] // degree][(*m[:i], m[i] % degree, *m[i + 1 :])] = c
                p = sum(self.product([(self.of(value)[0], k), (self.ring(part), 1)]) for k, part in parts.items())
        return p


class Generators:
    """Writes a formula as a rational function, with a new symbol for each part that is none."""

    def __init__(self, positive: Sequence[Expr]) -> None:
        self.positive = positive
        self.symbols: dict[object, Symbol] = {}
        self.relations: dict[Symbol, tuple[int, Expr]] = {}
        self.of = cache(self.convert)

    def is_zero(self, f: Expr) -> bool:
        """True is a proof, wherever the formula is defined. False is none."""
        try:
            f = self.written(f)
            return f == 0 or not Fractions(f, self.relations).of(f)[0]
        except (OverflowError, ZeroDivisionError):
            return False

    def written(self, f: Expr) -> Expr:
        return self.of(f)

    def convert(self, f: Expr) -> Expr:
        if f.is_Symbol or f.is_Rational:
            return f
        if f.is_Add or f.is_Mul or (f.is_Pow and f.exp.is_Integer):
            return f.func(*map(self.of, f.args))
        return self.function(f)

    def function(self, f: Expr) -> Expr:
        return self.symbol(f)

    def symbol(self, key: object, **assumptions: bool) -> Symbol:
        return self.symbols.setdefault(key, Dummy(real=True, **assumptions))
