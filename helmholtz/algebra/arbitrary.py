"""Derivatives of arbitrary functions, as SymPy expressions."""

from functools import cache, lru_cache
from itertools import count
from typing import ClassVar

import sympy as sp
from sympy import Abs, Expr, Function, S, Symbol, sign
from sympy.core.function import AppliedUndef, UndefinedFunction


@lru_cache(maxsize=1024)
def derivative_at(f: UndefinedFunction, points: tuple[Expr, ...], orders: tuple[int, ...]) -> Expr:
    slots, moved = list(points), {}
    for i, point in enumerate(points):
        if orders[i] and (not point.is_Symbol or sum(other.has(point) for other in points) > 1):
            slots[i] = unused_symbol("xi", *points, *slots)
            moved[slots[i]] = point
    by = [(slot, k) for slot, k in zip(slots, orders) if k]
    derivative = sp.diff(f(*slots), *by) if by else f(*slots)
    return sp.Subs(derivative, list(moved), list(moved.values())) if moved else derivative


def unused_symbol(stem: str, *exprs: Expr) -> Symbol:
    used = {s.name for e in exprs for s in e.atoms(Symbol)}
    return Symbol(next(name for k in count() if (name := f"{stem}{k or ''}") not in used))


def differentiated(expr: Expr, by: Expr) -> Expr:
    """`expr.diff(by)`. SymPy alone loses an argument in W(2*x, 3*y).diff(x, y), and the next derivative is 0."""
    if not _has_several_arguments(expr):
        return expr.diff(by)
    result = _with_jets(expr).diff(_with_jets(by))
    return result.replace(lambda e: isinstance(e, _Jet), lambda e: derivative_at(e.function, e.args, e.orders))


class _Jet(sp.Function):
    """A derivative of an arbitrary function by its slots, on which the chain rule needs no substitution."""

    function: ClassVar[UndefinedFunction]
    orders: ClassVar[tuple[int, ...]]
    _diff_wrt = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return _jet(self.function, tuple(k + (i == argindex) for i, k in enumerate(self.orders, 1)))(*self.args)


@cache
def _jet(f: UndefinedFunction, orders: tuple[int, ...]) -> type[_Jet]:
    return type(f"{f}{orders}", (_Jet,), {"function": f, "orders": orders})


def _has_several_arguments(expr: Expr) -> bool:
    return any(len(f.args) > 1 for f in expr.atoms(AppliedUndef))


def _with_jets(expr: Expr) -> Expr:
    leaves = expr.atoms(AppliedUndef, sp.Derivative, sp.Subs)
    return expr.xreplace({leaf: _as_jet(leaf) for leaf in leaves if _has_several_arguments(leaf)})


def _as_jet(leaf: Expr) -> Expr:
    inner, at = (leaf.expr, zip(leaf.variables, leaf.point)) if isinstance(leaf, sp.Subs) else (leaf, ())
    applied, by = (inner.expr, inner.variables) if isinstance(inner, sp.Derivative) else (inner, ())
    if not isinstance(applied, AppliedUndef):
        return leaf
    jet = _jet(applied.func, (0,) * len(applied.args))(*map(_with_jets, applied.args))
    for x in by:
        jet = jet.diff(_with_jets(x))
    return jet.subs({x: _with_jets(point) for x, point in at}, simultaneous=True)


class _RealSign(Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return S.Zero


class _RealAbs(Function):
    def fdiff(self, argindex: int = 1) -> Expr:
        return _RealSign(*self.args)


def partial(value: Expr, variable: Expr) -> Expr:
    """The derivative for real symbols, away from the kinks of Abs and sign."""
    if variable.is_Symbol and not value.is_Matrix and variable not in symbols_of(value):
        return S.Zero
    if not value.has(Abs, sign):
        return differentiated(value, variable)
    result = differentiated(value.replace(Abs, _RealAbs).replace(sign, _RealSign), variable)
    result = result.replace(_RealSign, lambda z: sign(z, evaluate=False))
    return result.replace(_RealAbs, lambda z: Abs(z, evaluate=False))


@lru_cache(maxsize=1024)
def symbols_of(expr: Expr) -> frozenset[Symbol]:
    """SymPy walks each shared part wherever it stands, and each time that it is asked."""
    found, seen, pending = set[Symbol](), set[int](), [expr]
    for part in pending:
        if isinstance(part, Symbol):
            found.add(part)
        elif not (part.is_Add or part.is_Mul or part.is_Pow or isinstance(part, Function)):
            found |= part.free_symbols  # it may bind some
        elif id(part) not in seen:
            seen.add(id(part))
            pending += part.args
    return frozenset(found)
