"""An integral with a logarithmic differential, in the form that the literature gives it."""

import math
from collections.abc import Sequence

from sympy import Add, Expr, Mul, Symbol, count_ops, exp

from helmholtz.algebra.element import Element, divisors, rational
from helmholtz.algebra.elementary import as_generator, local_sign, log
from helmholtz.algebra.field import Field
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import array, constant_factor, primitive
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.spelling import spelled
from helmholtz.algebra.tidy import tidy
from helmholtz.pde.powers import ProductOfPowers

MOST_EXPANDED = 2500  # terms of a product of powers, whose numerator is stored multiplied out
LONGEST_EXPONENT = 3  # terms
MOST_PRODUCTS = 4  # in a sum that is written product by product
SLACK = 3  # operations by which a product may be longer than the shortest form
HIGHEST_POWER = 200  # ratios of decimals give higher ones, which overflow a float


class Stated(Element):
    """An element that keeps the formula from which it was read.

    The field splits an exponent such as 1/(a - 1) + 1/(b - 1) in more than one way, so only that formula reads back.
    """

    __slots__ = ("formula",)

    def __init__(self, field: Field, formula: Expr) -> None:
        super().__init__(field, field(formula).numerator, field(formula).denominator)
        self.formula = formula


def as_integral(product: ProductOfPowers, time: Symbol) -> Element:
    """A power of it, with coprime exponents, if its exponential holds only the time. Or else its logarithm."""
    field, exponent = product.exponent.field, product.exponent
    if product.powers and exponent.symbols & field.variables <= {time} and _is_polynomial(exponent):
        exponents = array(a for _, a in product.powers)
        weights = min(map(primitive, (exponents, exponents / exponents[0])), key=lambda w: sum(a.size for a in w))
        scale = weights[0] / product.powers[0][1]
        options = [[(f, a * s) for (f, _), a in zip(product.powers, weights)] for s in (1, -1)]
        for sign, powers in sorted(zip((1, -1), options), key=lambda option: -_balance(option[1])):
            if max(a.size for a in weights) <= LONGEST_EXPONENT and _expanded(powers) <= MOST_EXPANDED:
                return ProductOfPowers(powers, exponent * scale * sign).element()
    total = field.dot((a, log(f * local_sign(f))) for f, a in product.powers) + exponent
    roots = field.product(g.element for g in total.generators if g.degree and g.symbols.isdisjoint(field.variables))
    scaled = (f / constant_factor(array([f]), field.variables) for f in (total, total * roots) if f)
    return min(scaled, key=lambda f: len(spelled(f.numerator)), default=total)


def has_symbolic_powers(x: Element) -> bool:
    return any(map(_as_power, x.generators))


def has_its_form(x: Element) -> bool:
    """A product with symbolic exponents does, whatever the sign of its leading term."""
    return isinstance(x, Stated) or (has_symbolic_powers(x) and len(_by_powers(x)) == 1)


def written(x: Element, leading: Sequence[Symbol] = ()) -> Expr:
    """As `tidy`. But a quotient that factors stays one, and a product with symbolic exponents has each base once."""
    if isinstance(x, Stated):
        return x.formula
    field, short = x.field, tidy(x, leading)
    is_quotient = any(f.symbols & set(leading or field.variables) for f in divisors([x]))
    if x.size > MOST_EXPANDED or kinks([x]) or not (is_quotient or has_symbolic_powers(x)):
        return short
    parts = _by_powers(x)
    if len(parts) > MOST_PRODUCTS or not (has_its_form(x) or len(parts) > 1 or _moving_factors(x) > 1):
        return short
    formula = Add(*(_product(part, leading) for part in parts))
    if not has_its_form(x) and count_ops(formula) > count_ops(short) + SLACK * (len(parts) == 1):
        return short
    return formula if field.confirmed(lambda: formula, lambda _: field(formula) == x) else short


def _by_powers(x: Element) -> list[Element]:
    """Its terms, with those together that have the same symbolic powers and quadratures."""
    special = [g for g in x.generators if _as_power(g) or g.is_integral]
    return [x.field.monomial(special, key) * c for key, c in x.collect(special).items()]


def _moving_factors(x: Element) -> int:
    return sum(k for f, k in x.factors()[1] if k > 0 and f.symbols & x.field.variables)


def _product(x: Element, leading: Sequence[Symbol]) -> Expr:
    (number, factors), powers, exponent = x.factors(), list[tuple[Element, Element]](), x.field.zero
    for f, k in sorted(factors, key=lambda power: not _as_power(as_generator(power[0]))):
        g = as_generator(f)
        if g and g.kind == "exp" and not _as_power(g):
            exponent += g.arguments[0] * k
            continue
        base, a = _as_power(g) or (f, x.field.one)
        place = next((i for i, (known, _) in enumerate(powers) if known in (base, -base)), None)
        if place is None:
            powers.append((base, a * k))
        else:
            number *= 1 if powers[place][0] == base else (-1) ** abs(k)
            powers[place] = powers[place][0], powers[place][1] + a * k
    return Mul(rational(number), exp(tidy(exponent)), *(tidy(f, leading) ** tidy(a) for f, a in powers))


def _as_power(g: Generator | None) -> tuple[Element, Element] | None:
    """The base and the constant exponent of an exponential of a logarithm."""
    for h in g.arguments[0].generators if g and g.kind == "exp" else ():
        if h.kind == "log" and g and (a := g.arguments[0] / h.element).symbols.isdisjoint(a.field.variables):
            return h.arguments[0], a
    return None


def _is_polynomial(x: Element) -> bool:
    return all(g.kind == "symbol" or g.symbols.isdisjoint(x.field.variables) for g in x.generators)


def _balance(powers: Sequence[tuple[Element, Element]]) -> int:
    """The long factors are best above the line."""
    return sum(f.size * (1 if a.numerator.leading_coefficient() > 0 else -1) for f, a in powers)


def _expanded(powers: Sequence[tuple[Element, Element]]) -> float:
    """A bound on the terms of the numerator."""
    if any(abs(c) > HIGHEST_POWER for _, a in powers for c in a.numerator.coeffs()):
        return math.inf
    wholes = ((f, (term.number for term in a.terms() if term.number is not None)) for f, a in powers)
    above = [(f, int(k.p)) for f, numbers in wholes for k in numbers if k > 0]
    width = len({g for f, _ in above for g in f.generators})
    degree = sum(int(f.numerator.total_degree()) * k for f, k in above)
    return min(math.prod(math.comb(f.size + k - 1, k) for f, k in above), math.comb(degree + width, width))
