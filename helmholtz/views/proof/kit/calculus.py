"""Derivatives and substitutions. Each visits a shared subexpression once, and none simplifies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from sympy import Abs, Add, Dummy, Expr, Function, Heaviside, Integral, Mul, S, Symbol, expand, log, ordered, sign
from sympy.core.function import AppliedUndef


@cache
def held(f: Expr) -> frozenset[Symbol]:
    return frozenset([f]) if f.is_Symbol else frozenset().union(*map(held, f.args))


def put(f: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    @cache
    def changed(e: Expr) -> Expr:
        if values.keys().isdisjoint(held(e)):
            return e
        return values[e] if e.is_Symbol else e.func(*map(changed, e.args))

    return changed(f)


@cache
def derivative(f: Expr, x: Symbol) -> Expr:
    """For real symbols, away from the kinks of Abs and the jumps of sign."""
    if x not in held(f) or isinstance(f, sign | Heaviside):
        return S.Zero
    if f.is_Symbol:
        return S.One
    if isinstance(f, Integral):
        inner, (s, low, high) = f.function, f.limits[0]
        ends = put(inner, {s: high}) * derivative(high, x) - put(inner, {s: low}) * derivative(low, x)
        return ends + integral(derivative(inner, x), s, low, high)
    return Add(*(outer_derivative(f, k) * derivative(a, x) for k, a in enumerate(f.args) if x in held(a)))


def outer_derivative(f: Expr, k: int) -> Expr:
    """By the argument at place k. Those of an arbitrary function V are named "V,1", "V,1,2" and so on."""
    if f.is_Add or f.is_Mul:
        return S.One if f.is_Add else Mul(*f.args[:k], *f.args[k + 1 :])
    if f.is_Pow:
        return f * log(f.base) if k else f.exp * f.base ** (f.exp - 1)
    if isinstance(f, AppliedUndef):
        name, *slots = f.name.split(",")
        return Function(",".join([name, *sorted([*slots, str(k + 1)], key=int)]), real=True)(*f.args)
    return sign(*f.args) if isinstance(f, Abs) else f.fdiff(k + 1)


def integral(f: Expr, s: Symbol, low: Expr, high: Expr) -> Expr:
    """Unevaluated. It is taken term by term and in variables of fixed names, so that equal parts cancel."""
    terms = []
    for constant, rest in (term.as_independent(s, as_Add=False) for term in Add.make_args(expand(f)) if term != 0):
        own = Symbol(f"(s{len(rest.atoms(Integral))})", real=True)
        terms.append(constant * Integral(put(rest, {s: own}), (own, low, high)))
    return Add(*terms)


class Jets:
    """A symbol for each derivative: `jets(x, t, t)` is x''."""

    def __init__(self, independent: Sequence[Symbol], dependent: Sequence[Symbol]) -> None:
        self.independent = independent
        self.places: dict[Symbol, tuple[Symbol, tuple[Symbol, ...]]] = {u: (u, ()) for u in dependent}
        self.symbols = {place: u for u, place in self.places.items()}

    def __call__(self, x: Symbol, *by: Symbol) -> Symbol:
        u, done = self.places[x]
        place = u, tuple(sorted(done + by, key=self.independent.index))
        if place not in self.symbols:
            self.symbols[place] = Dummy(f"{u}_{''.join(map(str, place[1]))}", real=True)
            self.places[self.symbols[place]] = place
        return self.symbols[place]

    def total(self, f: Expr, *by: Symbol) -> Expr:
        for s in by:
            f = derivative(f, s) + Add(*(derivative(f, x) * self(x, s) for x in held(f) if x in self.places))
        return f

    def euler(self, f: Expr, x: Symbol) -> Expr:
        """The variational derivative of f by x."""
        (u, own), terms = self.places[x], []
        for y in ordered(y for y in held(f) if y in self.places and self.places[y][0] == u):
            if Counter(own) <= Counter(self.places[y][1]):
                by = list((Counter(self.places[y][1]) - Counter(own)).elements())
                terms.append((-1) ** len(by) * self.total(derivative(f, y), *by))
        return Add(*terms)
