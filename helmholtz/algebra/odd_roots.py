"""Real roots of odd index. SymPy's x**(1/3) is complex for x < 0, so they are written sign(x)*abs(x)**(1/3)."""

from collections.abc import Collection, Sequence

import sympy as sp
from sympy import Expr, Rational, Symbol


def odd_power(z: Expr, exponent: Rational) -> Expr:
    """sign(z)*abs(z)**exponent. Factors whose sign is plain get a plain power."""
    if (sign := _plain_sign(z)) is not None:
        return sign * (sign * z) ** exponent
    if signed := as_odd_power(z):
        return odd_power(signed[0], signed[1] * exponent)
    if z.is_Mul:
        plain, rest = sp.sift(z.args, lambda factor: _plain_sign(factor) is not None, binary=True)
        if plain:
            return odd_power(sp.Mul(*plain), exponent) * odd_power(sp.Mul(*rest), exponent)
    if exponent.is_Integer and exponent % 2:
        return z**exponent
    # Left to evaluate these, SymPy would take the symbols for complex.
    return sp.sign(z, evaluate=False) * sp.Abs(z, evaluate=False) ** exponent


def as_odd_power(product: Expr) -> tuple[Expr, Rational] | None:
    """The z and p of sign(z)*abs(z)**p, however it is written: z**3, z*abs(z), abs(z)**2*sign(z). None for p = 1."""
    bases, signs, size = set(), 0, sp.S.Zero
    for factor in sp.Mul.make_args(product):
        base, k = factor.args if factor.is_Pow else (factor, sp.S.One)
        is_size, is_sign = isinstance(base, sp.Abs), isinstance(base, sp.sign)
        if not (k.is_Integer or (is_size and k.is_Rational)):
            return None
        bases.add(base.args[0] if is_size or is_sign else base)
        signs += 0 if is_size else k
        size += 0 if is_sign else k
    return (bases.pop(), size) if len(bases) == 1 and signs % 2 and size not in (0, 1) else None


def unwrapped(equation: Expr, unknowns: Collection[Symbol]) -> Expr:
    """An equation with the same real solutions, without the odd powers and roots that stand around its unknowns."""
    left, right = equation, sp.S.Zero
    while degree_in(left, unknowns) > 1:
        rest, terms = left.as_independent(*unknowns, as_Add=True)
        factors, inner = zip(*(term.as_independent(*unknowns, as_Add=False) for term in sp.Add.make_args(terms)))
        if len(set(inner)) > 1:
            break
        value = (right - rest) / sp.Add(*factors)
        if inner[0].is_Add:
            left, right = inner[0], value
        elif (signed := as_odd_power(inner[0])) and (value != 0 or signed[1] > 0):
            left, right = signed[0], odd_power(value, 1 / signed[1])
        else:
            break
    return left - right if degree_in(left, unknowns) == 1 else equation


def linear_in_one(equation: Expr, unknowns: Sequence[Symbol]) -> Expr:
    """As it is, if it is linear in one of the unknowns; otherwise unwrapped for the first that allows it."""
    if any(degree_in(equation, [x]) == 1 for x in unknowns):
        return equation
    return next((new for x in unknowns if (new := unwrapped(equation, [x])) != equation), equation)


def degree_in(expr: Expr, symbols: Collection[Symbol]) -> int:
    """As typed; 2 stands for anything but linear."""
    symbols = frozenset(symbols)  # once: each leaf is looked up, among a thousand perhaps
    if not expr.args:
        return int(expr in symbols)
    degrees = [degree_in(part, symbols) for part in expr.args]
    if expr.is_Add or expr.is_Mul:
        return max(degrees) if expr.is_Add else sum(degrees)
    return 2 if any(degrees) else 0


def _plain_sign(z: Expr) -> int | None:
    """The sign that z has wherever it is real and not zero, if its form shows that."""
    if z.is_number:
        return 1 if z.is_extended_nonnegative else -1 if z.is_extended_negative else None
    if z.is_Add or z.is_Mul:
        signs = [_plain_sign(part) for part in z.args]
        if None in signs:
            return None
        return (-1) ** signs.count(-1) if z.is_Mul else signs[0] if len(set(signs)) == 1 else None
    if z.is_Pow:
        return _plain_sign(z.base) if z.exp.is_odd else 1 if z.exp.is_Rational or z.base.is_number else None
    return 1 if isinstance(z, sp.exp | sp.cosh | sp.Abs) else None
