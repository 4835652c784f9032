"""Equations term by term, as they were typed. A term is a constant `coefficient` times a `shape` in the variables."""

from collections.abc import Iterator, Mapping, Set
from typing import TypeAlias

import sympy as sp
from sympy import Add, Expr, Mul, Rational, Symbol

from helmholtz.algebra.decimals import is_long
from helmholtz.algebra.element import Element, over_common_denominator
from helmholtz.algebra.matrices import Row
from helmholtz.algebra.ring import Generator
from helmholtz.errors import TooLarge

Terms: TypeAlias = dict[Expr, Expr]  # the coefficient of each shape
MOST_TERMS = 5000  # of one equation multiplied out; Kane's for a spatial arm of three links has some hundreds


def terms_of(expr: Expr, variables: Set[Symbol]) -> Terms:
    """Products are multiplied out. A power such as (x - y)^3 stays whole, unless it holds a number to be mended."""
    if variables.isdisjoint(expr.free_symbols):
        return {sp.S.One: expr} if expr != 0 else {}
    if expr.is_Add:
        return _collected(pair for term in expr.args for pair in terms_of(term, variables).items())
    if expr.is_Mul:
        factors = expr.args
    elif expr.is_Pow and expr.exp.is_Integer and expr.exp > 1 and any(map(is_long, _numbers(expr.base))):
        factors = (expr.base,) * int(expr.exp)
    else:
        return {expr: sp.S.One}
    product: Terms = {sp.S.One: sp.S.One}
    for factor in factors:
        terms = terms_of(factor, variables)
        if len(product) * len(terms) > MOST_TERMS:
            raise TooLarge(f"an equation has more than {MOST_TERMS} terms when it is multiplied out")
        product = _collected((f * g, b * c) for f, b in product.items() for g, c in terms.items())
    return product


def brackets_of(expr: Expr, variables: Set[Symbol], outside: Expr = sp.S.One) -> Iterator[Expr]:
    """The products, such as k*(x - y), in which one slip spoils several terms."""
    for term in Add.make_args(expr):
        sums = [f for f in Mul.make_args(term) if f.is_Add and not variables.isdisjoint(f.free_symbols)]
        if sums:
            yield outside * term
        for inner in sums:
            yield from brackets_of(inner, variables, outside * Mul(*(f for f in term.args if f is not inner)))


def total(terms: Mapping[Expr, Expr]) -> Expr:
    return Add(*(c * shape for shape, c in terms.items()))


def monomials(coefficient: Expr) -> dict[Expr, Rational]:
    """The number in front of each product of constants."""
    if coefficient.is_Rational:
        return {sp.S.One: coefficient} if coefficient else {}
    return dict(_collected(term.as_coeff_Mul()[::-1] for term in Add.make_args(sp.expand_mul(coefficient))))


def relations(entries: Mapping[int, Element], over: Set[Symbol] | None = None) -> list[Row]:
    """What weights w must meet for the sum of w_k times entry k to vanish: they are free of `over`, or are numbers."""
    if not (entries := {k: x for k, x in entries.items() if x}):
        return []
    field = next(iter(entries.values())).field
    tops = [Element(field, top) for top in over_common_denominator(field, entries.values())[0]]
    held: set[Generator] = {g for top in tops for g in top.generators}
    split = sorted((g for g in held if over is None or not g.symbols.isdisjoint(over)), key=lambda g: g.index)
    rows: dict[tuple[int, ...], Row] = {}
    for k, top in zip(entries, tops):
        for key, c in top.collect(split).items():
            rows.setdefault(key, {})[k] = c
    return list(rows.values())


def _collected(pairs: Iterator[tuple[Expr, Expr]]) -> Terms:
    sums: dict[Expr, list[Expr]] = {}
    for shape, c in pairs:
        sums.setdefault(shape, []).append(c)
    return {shape: c for shape, parts in sums.items() if (c := Add(*parts)) != 0}


def _numbers(expr: Expr) -> Iterator[Rational]:
    """Those outside functions."""
    if expr.is_Rational:
        yield expr
    elif expr.is_Add or expr.is_Mul:
        yield from (number for part in expr.args for number in _numbers(part))
