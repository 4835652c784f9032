"""The field stores abs(f) as f*sign(f). Here it is put together again."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator


def with_absolute_values(x: Element, shortest: Callable[[Element], Expr]) -> Expr:
    """What each product of signs multiplies is shortened apart, after the walls that divide it are taken out."""
    signs, terms = [g for g in x.generators if g.kind == "sign"], []
    for key, part in x.collect(signs).items():
        factors = []
        for g in (g for g, present in zip(signs, key) if present):
            wall = g.arguments[0]
            power = next((k for f, k in part.factors()[1] if f in (wall, -wall)), 0)
            factors.append(_signed_power(g, power))
            part /= wall**power
        terms.append(sp.Mul(*factors, shortest(part)))
    joined = sp.Add(*terms).replace(lambda e: e.is_Add or e.is_Mul, _inner_joined)
    return joined.replace(lambda e: e.is_Mul, _powers_merged)


def _powers_merged(product: Expr) -> Expr:
    """SymPy leaves abs(x)*abs(x)**n as two factors."""
    sizes = [factor for factor in product.args if isinstance(factor.as_base_exp()[0], sp.Abs)]
    return product / sp.Mul(*sizes) * sp.powsimp(sp.Mul(*sizes), combine="exp") if len(sizes) > 1 else product


def _signed_power(g: Generator, power: int) -> Expr:
    """sign(f) * f**power."""
    return _joined(g.expr, g.expr.args[0], power)


def _joined(sign: Expr, f: Expr, power: int) -> Expr:
    size = sp.Abs(f, evaluate=False)
    if power % 2:
        return size**power
    return f * size ** (power - 1) if power else sign


def _inner_joined(expr: Expr) -> Expr:
    """The same inside denominators, roots and arguments, where only the expression is at hand."""
    for sign in sorted({s for term in sp.Add.make_args(expr) for s in sp.Mul.make_args(term)}, key=str):
        if isinstance(sign, sp.sign):
            rest, signed = expr.as_independent(sign, as_Add=True)
            f, cofactor = sign.args[0], sp.Add(*(term / sign for term in sp.Add.make_args(signed)))
            powers = sp.factor_terms(cofactor).as_powers_dict()
            for base, flip in (f, 1), (-f, -1):
                if (k := sp.S(powers.pop(base, 0))).is_Integer and k and not cofactor.has(sign):
                    others = sp.Mul(*(b**e for b, e in powers.items()))
                    expr = rest + flip**k * _joined(sign, f, int(k)) * others
                    break
                if k:
                    break
    return expr
