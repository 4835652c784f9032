"""The identities of the elementary functions, for the exact test."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from math import gcd, lcm

from sympy import (
    Abs,
    Add,
    Expr,
    Heaviside,
    Max,
    Min,
    Mul,
    Rational,
    S,
    Symbol,
    cos,
    cot,
    csc,
    exp,
    expand,
    factorrat,
    log,
    ordered,
    sec,
    sign,
    sin,
    tan,
)
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from helmholtz.views.proof.kit.exact import Fractions, Generators

MOST_FACTORED = 12  # the number of terms and the degree up to which a radicand is factored


class Elementary(Generators):
    """Also knows the addition theorems, cos**2 = 1 - sin**2, sign**2 = 1, and the laws of roots and logarithms."""

    def __init__(self, positive: Sequence[Expr]) -> None:
        super().__init__(positive)
        self.units: dict[object, Rational] = {}  # x/6, if sin(x/2) and sin(x/3) occur
        self.signs: dict[Expr, Expr] = {}
        self.logarithms: dict[Expr, Expr] = {}
        self.antilogarithms: dict[Expr, Expr] = {}

    def written(self, f: Expr) -> Expr:
        before = None
        while before != self.units:
            before = dict(self.units)
            self.of.cache_clear()
            result = self.of(f)
        return result

    def function(self, f: Expr) -> Expr:
        if isinstance(f, sin | cos | tan | cot | sec | csc):
            c, s = self.cos_and_sin(self.of(f.args[0]))
            return {sin: s, cos: c, tan: s / c, cot: c / s, sec: 1 / c, csc: 1 / s}[f.func]
        if isinstance(f, HyperbolicFunction):
            return self.of(f.rewrite(exp, deep=False))
        if isinstance(f, exp) or f is S.Exp1:
            return self.exponential(self.of(f.as_base_exp()[1]))
        if f.is_Pow:
            return self.exponential(self.of(f.exp) * self.logarithm(self.of(f.base)))
        if isinstance(f, log):
            return self.logarithm(self.of(f.args[0]))
        if isinstance(f, Max | Min):
            side = 1 if isinstance(f, Max) else -1
            return reduce(lambda a, b: (a + b + side * (a - b) * self.signum(a - b)) / 2, map(self.of, f.args))
        if isinstance(f, Abs | sign | Heaviside):
            s = self.signum(inner := self.of(f.args[0]))
            return {Abs: s * inner, sign: s, Heaviside: (1 + s) / 2}[f.func]
        return self.symbol(f)

    def multiples(self, kind: str, argument: Expr) -> list[tuple[int, Rational, Expr]]:
        """Each term as a whole number times a unit times the rest."""
        found = []
        for c, rest in (term.as_coeff_Mul() for term in Add.make_args(expand(argument)) if term != 0):
            known = self.units.get((kind, rest), S.One if rest in self.antilogarithms else c)
            unit = self.units[kind, rest] = Rational(gcd(c.p, known.p), lcm(c.q, known.q))
            found.append((int(c / unit), unit, rest))
        return found

    def cos_and_sin(self, angle: Expr) -> tuple[Expr, Expr]:
        c, s = S.One, S.Zero
        for k, unit, rest in self.multiples("angle", angle):
            step, times = (unit, abs(k)) if abs(k) <= MOST_FACTORED else (unit * abs(k), 1)
            sine, cosine = self.symbol(("sin", step, rest)), self.symbol(("cos", step, rest))
            self.relations[cosine] = 2, 1 - sine**2
            for _ in range(times):
                c, s = c * cosine - s * sine * sign(k), s * cosine + c * sine * sign(k)
        return c, s

    def exponential(self, argument: Expr) -> Expr:
        result = S.One
        for k, unit, rest in self.multiples("exponent", argument):
            result *= (x := self.symbol(("exp", unit, rest), positive=True)) ** k
            self.logarithms[x] = unit * rest
            if rest in self.antilogarithms:  # a root
                self.relations[x] = unit.q, self.antilogarithms[rest]
        return result

    def logarithm(self, f: Expr) -> Expr:
        """Of what must be positive: the sum of the logarithms of the absolute values of its factors."""
        self.signum(f, is_positive=True)
        number, factors = self.factors(f)
        factors.update({Rational(p): k for p, k in factorrat(abs(number), limit=1000).items()})
        for p in ordered(factors.keys() - self.logarithms.keys()):
            self.logarithms[p] = self.symbol(("log", p))
            self.antilogarithms[self.logarithms[p]] = p * self.signum(p)
        return Add(*(k * self.logarithms[p] for p, k in factors.items()))

    def signum(self, f: Expr, is_positive: bool = False) -> Expr:
        """The product of the signs of its factors. What is known to be positive fixes one of these."""
        conditions, self.positive = self.positive, ()
        for condition in ordered(conditions):
            self.signum(self.of(condition), is_positive=True)
        number, factors = self.factors(f)
        odd = [p for p in ordered(factors) if factors[p] % 2 and not p.is_nonnegative]
        new = [p for p in odd if p not in self.signs]
        for p in new:
            if is_positive and p == new[-1]:
                self.signs[p] = sign(number) * Mul(*(self.signs[other] for other in odd if other != p))
            else:
                self.signs[p] = self.new_sign(p)
        return sign(number) * Mul(*(self.signs[p] for p in odd))

    def new_sign(self, p: Expr) -> Symbol:
        x = self.symbol(("sign", p))
        self.relations[x], self.signs[x], self.logarithms[x] = (2, S.One), x, S.Zero
        return x

    def factors(self, f: Expr) -> tuple[Rational, Counter]:
        top, bottom = Fractions(f, self.relations).of(f)
        number, factors = S.One, Counter[Expr]()
        for p, k in [(top, 1), *((p, -k) for p, k in bottom.items())]:
            is_small = len(p) <= MOST_FACTORED and max(p.degrees()) <= MOST_FACTORED
            c, found = p.factor_list() if is_small else (p.LC, [(p.monic(), 1)])
            number *= p.ring.domain.to_sympy(c) ** k
            factors.update({factor.as_expr(): j * k for factor, j in found})
        return number, factors
