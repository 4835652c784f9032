"""The field's generators as atoms, and the merging of those that are powers of one base."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator

import sympy as sp
from flint import fmpq
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import as_generator
from helmholtz.algebra.ring import Generator, closure
from helmholtz.algebra.tidy.polynomials import Factors, Monomial, is_separable, monomials, rejoined
from helmholtz.algebra.tidy.terms import BRACKET, ONE, Atom, Powers, Term, Writer

EXPONENTIAL = 1.5  # more: it is usual to take one out of a whole Lagrangian
QUOTIENTS = {sp.sin: (sp.cos, sp.tan), sp.sinh: (sp.cosh, sp.tanh)}
Power = tuple[Element, Element]  # a base and an exponent


class Atoms:
    """The atoms of one element. `shortest` gives the form of an argument, a base or an exponent."""

    def __init__(self, x: Element, leading: Collection[Symbol], shortest: Callable[[Element], Term]) -> None:
        self.field, self.leading, self.writer = x.field, leading, Writer(self._merge, self._settle)
        self._shortest = shortest
        self._known: dict[Hashable, Atom] = {}
        self._generators: dict[Generator, Term] = {}
        self._powers: dict[Atom, Power] = {}
        self._exponents: dict[Atom, Element] = {}  # of the exponentials
        self._settled: dict[Powers, Term] = {}
        self._opposite: dict[Hashable, bool] = {}
        self._quotients: dict[Atom, tuple[type, Element]] = {}
        self._as_power = {g: power for g in closure(x.generators) if (power := _as_power(g))}
        self._bases = {base.key: base for base, _ in self._as_power.values() if base is not None}

    def monomial(self, monomial: Monomial, number: fmpq = ONE) -> Term:
        powers = []
        for g, k in monomial:
            sign, ((atom, _),) = self.generator(g)
            powers.append((atom, k))
            number = number if sign == 1 else number * sign**k
        return Term(number, tuple(sorted(powers)))

    def front(self, x: Element) -> tuple[Term, Element]:
        """x as a sign and powers of symbols that nothing merges with, times the rest."""
        sign, shared = 1 if x.numerator.leading_coefficient() > 0 else -1, x.numerator.term_content()
        if shared.is_constant():
            return Term(fmpq(sign)), x if sign > 0 else -x
        ((monomial, _),) = monomials(Element(self.field, shared))
        free = tuple((g, k) for g, k in monomial if g.kind == "symbol" and not self._is_base(g))
        divisor = math.prod((g.element.numerator**k for g, k in free), start=sign)
        return self.monomial(free, fmpq(sign)), Element(self.field, x.numerator / divisor, x.denominator)

    def generator(self, g: Generator) -> Term:
        if g not in self._generators:
            self._generators[g] = self._generator(g)
        return self._generators[g]

    def _generator(self, g: Generator) -> Term:
        sign, inner = g.expr.as_coeff_Mul()
        if g.kind in ("sin", "cos") or (g.kind in ("log", "atan") and inner.is_Function and g.symbols):
            argument = self.field(inner.args[0]) if g.kind == "atan" else g.arguments[0]
            term = (self.applied(inner.func, argument) ** 1).scaled(int(sign))
        else:
            cost = 0 if g.expr.is_Atom else 1 + sum(a.size for a in g.arguments)
            term = Atom(cost, *self._character(g.symbols), lambda: self._written(g)) ** 1
        if g in self._as_power:
            base, exponent = self._as_power[g]
            if base is None:
                return self._exponential(exponent)
            self._powers[term.powers[0][0]] = base, exponent
        elif self._is_base(g) and term.number == 1:
            self._powers[term.powers[0][0]] = g.element, self.field.one
        return term

    def _written(self, g: Generator) -> Expr:
        if g.kind != "integral":
            return g.expr
        s, _, x = g.expr.limits[0]
        return sp.Integral(self.writer.write(self._shortest(g.arguments[0])).xreplace({x: s}), *g.expr.limits)

    def _character(self, symbols: frozenset[Symbol]) -> tuple[int, bool]:
        """An atom's speed, and whether it is constant."""
        return int(not symbols.isdisjoint(self.leading)), symbols.isdisjoint(self.field.variables)

    def applied(self, function: type, x: Element) -> Atom:
        key = function, x.key
        if key not in self._known:
            argument = self._shortest(x)
            cost = 1 + self.writer.cost(argument) + EXPONENTIAL * (function is sp.exp)
            self._known[key] = Atom(cost, *self._character(x.symbols), lambda: function(self.writer.write(argument)))
            if function in QUOTIENTS:
                self._quotients[self._known[key]] = function, x
        return self._known[key]

    def wave(self, function: type, angle: Element) -> Term:
        """An even or odd function, of the angle or of its opposite, whichever SymPy would keep."""
        if (key := angle.key) not in self._opposite:
            self._opposite[key] = angle.expr().could_extract_minus_sign()
        if not self._opposite[key]:
            return self.applied(function, angle) ** 1
        return (self.applied(function, -angle) ** 1).scaled(-1 if function in QUOTIENTS else 1)

    def base(self, p: Element) -> Term | None:
        """p as one atom, if it or its opposite is also raised to a fractional or symbolic power."""
        for sign in (1, -1) if self._bases and len(p.numerator) > 1 else ():
            if (base := self._bases.get((p * sign).key)) is not None:
                self._powers[atom := self._whole(base)] = base, self.field.one
                return (atom**1).scaled(sign)
        return None

    def _is_base(self, g: Generator) -> bool:
        return bool(self._bases) and g.element.key in self._bases

    def _whole(self, p: Element) -> Atom:
        if (g := as_generator(p)) and (term := self.generator(g)).number == 1:
            return term.powers[0][0]
        if (key := p.key) not in self._known:
            self._known[key] = self._raised([(p, 1)], self.field.one)
        return self._known[key]

    def _raised(self, factors: Factors, exponent: Element) -> Atom:
        """The product of positive factors, to a power."""
        base = Term(ONE).times(*(self._shortest(p).raised(k) for p, k in rejoined(factors)))
        power, writer = self._shortest(exponent), self.writer
        cost = writer.cost(base) + BRACKET + (0 if exponent == 1 else 1 + writer.cost(power))
        return Atom(
            cost, base.speed, base.constant and power.constant, lambda: writer.write(base) ** writer.write(power)
        )

    def _settle(self, term: Term) -> Term:
        """With its exponentials as one atom."""
        if not self._exponents or not (found := tuple(item for item in term.powers if item[0] in self._exponents)):
            return term
        if found not in self._settled:
            exponents = [self._exponents[atom] * k for atom, k in found]
            merged = self._exponential(self.field.sum(exponents)) if _stay_apart(exponents) else Term(ONE, found)
            self._settled[found] = merged.times(Term(ONE, found).raised(-1))
        return term.times(self._settled[found])

    def _exponential(self, exponent: Element) -> Term:
        if not exponent:
            return Term(ONE)
        self._exponents[atom := self.applied(sp.exp, exponent)] = exponent
        return atom**1

    def _merge(self, powers: Powers) -> Powers:
        powers = self._settle(Term(ONE, powers)).powers
        if self._quotients:
            powers = self._with_tangents(powers)
        if not any(atom in self._powers for atom, _ in powers):
            return powers
        totals: dict[Hashable, Power] = {}
        for atom, k in powers:
            if atom in self._powers:
                base, exponent = self._powers[atom]
                key = base.key
                totals[key] = base, exponent * k + (totals[key][1] if key in totals else 0)
        return (*(item for item in powers if item[0] not in self._powers), *self._merged(list(totals.values())))

    def _merged(self, totals: list[Power]) -> Iterator[tuple[Atom, int]]:
        """Bases with equal or opposite exponents go under one root."""
        groups: dict[Hashable, tuple[Element, Factors]] = {}
        for base, exponent in totals:
            if exponent:
                sign = 1 if exponent.numerator.leading_coefficient() > 0 else -1
                key = (exponent * sign).key, is_separable(base) or base.key
                groups.setdefault(key, (exponent * sign, []))[1].append((base, sign))
        for exponent, factors in groups.values():
            if (n := exponent.number) is not None and n.q == 1:
                yield from ((self._whole(p), k * int(n.p)) for p, k in rejoined(factors))
            elif any(k > 0 for _, k in factors):
                yield self._raised(factors, exponent), 1
            elif n is None:
                yield self._raised([(p, 1) for p, _ in factors], -exponent), 1
            else:
                yield self._raised([(p, 1) for p, _ in factors], exponent), -1

    def _with_tangents(self, powers: Powers) -> Powers:
        exponents = dict(powers)
        for atom, k in powers:
            if k > 0 and atom in self._quotients:
                function, x = self._quotients[atom]
                cosine, tangent = QUOTIENTS[function]
                if exponents.get(under := self.applied(cosine, x)) == -k:
                    del exponents[atom], exponents[under]
                    exponents[self.applied(tangent, x)] = k
        return tuple(exponents.items())


def _stay_apart(exponents: list[Element]) -> bool:
    """Whether the field would find these terms again in their sum, as it does not for 1/(a + 1) + 1/(a + 2)."""
    denominators = {frozenset(e.denominator.items()) for e in exponents if e.denominator}
    return len(denominators) < 2 or all(len(factor.poly) == 1 for e in exponents for factor in e.denominator)


def _as_power(g: Generator) -> tuple[Element | None, Element] | None:
    """Its base, which is None for exp(1), and its exponent. Roots of numbers are left to SymPy."""
    field = g.element.field
    if g.kind == "root" and g.arguments[0].number is None:
        inner = as_generator(g.arguments[0])
        base, exponent = (inner and _as_power(inner)) or (g.arguments[0], field.one)
        return base, exponent / g.degree
    if g.kind != "exp":
        return None
    for h in g.arguments[0].generators:
        if h.kind == "log" and g.expr.is_Pow and set(parts := g.arguments[0].collect([h])) == {(1,)}:
            return h.arguments[0], parts[1,]
    return None, g.arguments[0]
