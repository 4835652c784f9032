"""Integration by substitution: where f dx = c W(a) da, the integral is that of W, up to a.

The field has multiplied W(a) out. To see it again, every argument is reduced modulo the relation a = s.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy as sp
from flint import fmpq
from sympy import Dummy, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra import formal
from helmholtz.algebra.arbitrary import unused_symbol
from helmholtz.algebra.element import Element, divisors, expand_powers, inner_arguments
from helmholtz.algebra.elementary import atan, cos_sin, exp, local_sign, log, power
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import array, constant_factor
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.sampling import nodes
from helmholtz.algebra.univariate import degree, remainder
from helmholtz.errors import Undecided
from helmholtz.pde.quadrature import fallback

MOST_INNER = 12  # functions a that are tried, the shortest first
LONGEST = 400  # terms of an integrand
WORK = 10_000  # to write it with one of them
ClosedPart = Callable[[Element, Symbol], tuple[Element, Element]]  # F and r with f = F' + r
REBUILT: dict[str, Callable[[Generator, Element], Element]] = {
    "exp": lambda _, x: exp(x),
    "log": lambda _, x: log(x),
    "sin": lambda _, x: cos_sin(x)[1],
    "cos": lambda _, x: cos_sin(x)[0],
    "atan": lambda _, x: atan(x),
    "root": lambda g, x: power(x, fmpq(1, g.degree)),
}


def by_substitution(f: Element, x: Symbol, closed_part: ClosedPart, unevaluated: bool) -> Element | None:
    """An antiderivative of one W(a) da beside terms that have a closed one. If W has none, it may be `unevaluated`."""
    if f.size > LONGEST or kinks([f]):
        return None
    left_open = []
    for part in _parts(f, x):
        for a, s, outer in _composites(part, x):
            plain, rest = closed_part(f - part, x)
            if rest:
                break
            result, rest = closed_part(outer, s)
            if not rest and (found := _up_to(a, result, s)).diff(x) == part:
                return plain + found
            if rest and unevaluated and _is_gain(rest, a, part):
                left_open.append((part, a, s, result, rest, plain))
    for part, a, s, result, rest, plain in left_open:
        if (found := _up_to(a, result + fallback.unevaluated(rest, s), s)).diff(x) == part:
            return plain + found
    return None


def _composites(f: Element, x: Symbol) -> Iterator[tuple[Element, Symbol, Element]]:
    """Each a, s and W(s) with f = W(a) da/dx. Other variables may occur in W as a factor only."""
    for a in _inner_functions(f, x):
        outer, s = None, Dummy("a")
        if not _varies_with(f / a.diff(x), a, x):
            continue
        with suppress(Undecided, ZeroDivisionError):
            reduction = _Reduction(a, x, s)
            with reduction.field.working(WORK):
                outer = reduction.outer(f / a.diff(x))
        if outer and (outer / constant_factor(array([outer]), [s])).symbols.isdisjoint(f.field.variables):
            yield a, s, outer


def _varies_with(h: Element, a: Element, x: Symbol) -> bool:
    """A quick test for h = c W(a), with c free of x: then W'/W changes only where a does."""
    others = (h.symbols | a.symbols) & h.field.variables - {x}
    growth = h.diff(x) / (h * a.diff(x)) if others else h
    return all(growth.diff(y) * a.diff(x) == growth.diff(x) * a.diff(y) for y in others)


def _is_gain(outer: Element, a: Element, f: Element) -> bool:
    """With several variables, it closes the other derivatives. With one, it must join several terms into fewer."""
    return len(a.symbols & f.field.variables) > 1 or len(f.numerator) > len(outer.numerator)


def _up_to(a: Element, integral: Element, s: Symbol) -> Element:
    written = integral.expr()
    bound = {g.expr.variables[0] for g in closure(integral.generators) if g.is_integral}
    renamed = {y: unused_symbol(y.name, written, a.expr()) for y in bound & a.symbols}
    apart = written.xreplace({e: e.xreplace(renamed) for e in written.atoms(sp.Integral)})
    return a.field(apart.subs(s, a.expr()))


def _parts(f: Element, x: Symbol) -> Iterator[Element]:
    """f, and the parts of it that may be one composite beside plainer terms."""
    field = f.field
    yield f
    if f.denominator and (rest := f.numerator % expand_powers(field, f.denominator)) != f.numerator:
        yield Element.quotient(field, field.ring.reduce(rest), f.denominator)
    outer = [g for g in f.generators if x in g.symbols and g.kind != "symbol"]
    for held in dict.fromkeys([tuple(outer), *((g,) for g in outer if g.kind not in ("sin", "cos"))]):
        if held and (plain := f.collect(held).get((0,) * len(held))) and plain != f:
            yield f - plain


def _inner_functions(f: Element, x: Symbol) -> list[Element]:
    """The arguments in f and in what was typed, and what they are powers of, up to a constant."""
    field, found = f.field, list[Element]()
    typed = [e for e in nodes(field.typed) if e.args and not (e.is_Add or e.is_Mul)]
    written = {a for e in typed for a in e.args if x in a.free_symbols and a.free_symbols <= f.symbols}
    for inner in [*map(field, sorted(written, key=sp.default_sort_key)), *inner_arguments([f]), *divisors([f])]:
        moving = field.sum(term for term in inner.terms() if not term.symbols.isdisjoint(field.variables))
        if x in moving.symbols:
            factors = [(p, k) for p, k in moving.factors()[1] if not p.symbols.isdisjoint(field.variables)]
            common = sp.igcd(0, *(k for _, k in factors))
            root = field.product(p ** (k // common) for p, k in factors)
            for a in root, moving, *(p for p, _ in factors):
                is_affine = a.symbols & field.variables == {x} and x not in a.diff(x).symbols
                if a.diff(x) and not is_affine and a not in found:
                    found.append(a)
    return sorted(found, key=lambda a: (a.size, a.numerator.total_degree()))[:MOST_INNER]


class _Reduction:
    """Writes functions with s for a, in a field of its own."""

    def __init__(self, a: Element, x: Symbol, s: Symbol) -> None:
        self.field = field = a.field.fresh(a)
        field.anchor.place(s, float(a.value()))
        self.x, self.s, inner = x, s, field(a.expr())
        self.base = set(closure(inner.generators))
        below = Element(field, expand_powers(field, inner.denominator))
        self.relation = Element(field, inner.numerator) - field(s) * below
        plain = [g for g in self.relation.generators if x in g.symbols and not g.degree]
        if not plain:
            raise Undecided("the inner function is algebraic")
        self.solved = min(plain, key=lambda g: (degree(self.relation, g), -g.index))

    def outer(self, given: Element) -> Element | None:
        """The W(s) that it is. A root of a product may be one, although those of the factors are not."""
        h = self.field(given.expr())
        for k in 1, *sorted({g.degree for g in h.generators if g.kind == "root"}):
            with suppress(Undecided):
                if self.x not in (found := self._written(h**k)).symbols:
                    return found if k == 1 else power(found * local_sign(found), fmpq(1, k)) * local_sign(h)
        return None

    def _written(self, h: Element) -> Element:
        field = self.field
        changed = [g for g in h.generators if self.x in g.symbols and g not in self.base]
        images = [self._rebuilt(g) for g in changed]

        def image(p: Element) -> Element:
            return field.dot((c, field.product(map(pow, images, key))) for key, c in p.collect(changed).items())

        whole = image(Element(field, h.numerator)) / image(Element(field, expand_powers(field, h.denominator)))
        above, below = Element(field, whole.numerator), Element(field, expand_powers(field, whole.denominator))
        return remainder(above, self.relation, self.solved) / remainder(below, self.relation, self.solved)

    def _rebuilt(self, g: Generator) -> Element:
        arguments = tuple(map(self._written, g.arguments))
        if isinstance(g.expr, AppliedUndef):
            return formal.function(g.expr.func, arguments, (0,) * len(arguments))
        if g.kind not in REBUILT:
            raise Undecided("a function cannot be written with another argument")
        return REBUILT[g.kind](g, *arguments)
