"""The Risch-Norman method: an antiderivative is sought as a polynomial over a known denominator, plus logarithms."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from sympy import Symbol

from helmholtz.algebra import formal
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, expand_powers
from helmholtz.algebra.ring import Factor, Generator
from helmholtz.algebra.sparse import Integers
from helmholtz.algebra.univariate import degree
from helmholtz.pde.ansatz import particular
from helmholtz.pde.quadrature.logarithms import Transcendent, candidates
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown
from helmholtz.pde.trials import Trial, later, single

MOST_TRIALS = 1500
EXPONENTS_PER_UNIT = 8  # that are read in the time of one unit of work


def closed_part(f: Element, x: Symbol) -> tuple[Element, Element]:
    """F and r with f = F' + r, where r has as few of the terms of f as were needed."""
    found, left = [], []
    graded = _graded(f, x)
    for grade, rest in _by_grade(f, graded):
        for slack in (0, 1):
            if rest:
                part = _attempt(rest, x, grade, graded, slack)
                found.append(part)
                rest -= part.diff(x)
        left.append(rest)
    return f.field.sum(found), f.field.sum(left)


def _moving(f: Element, x: Symbol) -> list[Generator]:
    return [g for g in f.generators if x in g.symbols]


def _tower(f: Element, x: Symbol) -> list[Generator]:
    """The generators that an antiderivative can be written with."""
    found: set[Generator] = set()
    pending = [f.field.generator(x), *_moving(f, x)]
    seen = set(pending)
    while pending:
        g = pending.pop()
        if g.kind == "function":
            # Only what has its derivative in f: the highest derivatives cannot occur.
            lower = list(_lower_derivatives(g, x))
            found.update(lower)
            inner = [*lower, *(h for a in g.arguments for h in _moving(a.diff(x), x))]
        else:
            found.add(g)
            # The derivatives of a special function, or of an integral by a parameter, may go on bringing new ones.
            is_endless = g.kind == "opaque" or (g.kind == "integral" and g.arguments[1] != f.field(x))
            inner = [] if is_endless and g not in f.generators else _moving(g.differentiate(x), x)
        pending += [h for h in inner if h not in seen]
        seen.update(inner)
    return sorted(found, key=lambda g: g.index)


def _lower_derivatives(g: Generator, x: Symbol) -> Iterator[Generator]:
    function, orders = formal.applied(g)
    for i, argument in enumerate(g.arguments):
        if orders[i] and argument.diff(x):
            lowered = tuple(k - (i == j) for j, k in enumerate(orders))
            yield formal.function(function, g.arguments, lowered).generators[0]


def _graded(f: Element, x: Symbol) -> list[Generator]:
    """The exponentials and roots whose powers the derivative preserves, so that each power integrates by itself."""
    tower = _tower(f, x)
    mixed = {g for factor in f.denominator if len(factor.poly) > 1 for g in factor.generators}
    for g in tower:
        rate = g.differentiate(x)
        mixed.update((rate / g.element if g.kind in ("exp", "root") else rate).generators)
        mixed.update(g.radicand.generators if g.radicand else ())
    return [g for g in tower if g.kind in ("exp", "root") and g not in mixed]


def _by_grade(f: Element, graded: Sequence[Generator]) -> Iterator[tuple[Element, Element]]:
    """Each monomial in the graded generators, with the part of f that it multiplies."""
    field = f.field
    below = Element(
        field,
        field.one.numerator,
        {p: k for p, k in f.denominator.items() if p.generators[0] in graded and len(p.poly) == 1},
    )
    for key, coefficient in f.collect(graded).items():
        monomial = field.monomial(graded, key)
        yield monomial * below, monomial * coefficient


def _attempt(f: Element, x: Symbol, grade: Element, graded: Sequence[Generator], slack: int) -> Element:
    """The closed part that one ansatz finds. The terms of f are columns too, so the linear system is solvable."""
    field, tower, unknown = f.field, _tower(f, x), Unknown("F", (x,))
    trials = _trials(f / grade, x, grade, [g for g in tower if g not in graded], slack, unknown)
    if not trials:
        return field.zero
    logarithms = candidates(f, x, tower)
    moving = _moving(f, x)
    below = Element(field, field.one.numerator, _poles(f, x))
    terms = [field.monomial(moving, key) * below for key in sorted(f.collect(moving), key=lambda key: (sum(key), key))]
    columns = [*(c.derivative for c in logarithms), *terms[:MOST_TRIALS]]
    weights = [Unknown(f"c{k}", ()) for k in range(len(columns))]
    rate = Linear(field, {(unknown, (x,)): field.one} | {(c, ()): column for c, column in zip(weights, columns)})
    with attempt("a Risch-Norman ansatz"):
        space = [*trials, *later(single({c: field.one}) for c in weights)]
        if solution := particular(LinearPDE.of(field, (x,), [rate - f]), space):
            return _assembled(solution, unknown, dict(zip(weights, logarithms)))
    return field.zero


def _assembled(solution: Solution, unknown: Unknown, logarithms: dict[Unknown, Transcendent]) -> Element:
    field = next(iter(solution.values())).field
    used = [(solution[c], candidate.primitive()) for c, candidate in logarithms.items() if c in solution]
    return solution.get(unknown, field.zero) + field.dot(used)


def _poles(f: Element, x: Symbol) -> dict[Factor, int]:
    return {p: k for p, k in f.denominator.items() if any(x in g.symbols for g in p.generators)}


def _trials(
    f: Element, x: Symbol, grade: Element, tower: Sequence[Generator], slack: int, unknown: Unknown
) -> list[Trial]:
    """Integration lowers a pole by one order, except at exponentials and at double zeros such as that of 1 + cos."""
    field, poles = f.field, _poles(f, x)
    kept = {p: k - (not slack and not (len(p.poly) == 1 and p.generators[0].kind == "exp")) for p, k in poles.items()}
    kept = {p: k for p, k in kept.items() if k}
    seed = grade * Element(field, field.one.numerator, kept)
    polys = [f.numerator, *(expand_powers(field, powers) for powers in (poles, kept))]
    field.spend(sum(map(len, polys)) * field.ring.capacity // EXPONENTS_PER_UNIT)
    tables = list(map(field.ring.exponents, polys))

    def bound(generators: Sequence[Generator]) -> int:
        top, bottom, trial = (int(rows[:, [g.index for g in generators]].sum(axis=1).max()) for rows in tables)
        return max(top - bottom, 0) + trial + 1 + slack

    free, algebraic = tuple(g for g in tower if not g.degree), [g for g in tower if g.degree]
    functions = [g for g in {*tower, *_moving(f, x)} if g.kind == "function"]
    limits = [bound(functions if g.kind == "function" else [g]) for g in free]
    count = math.prod(g.degree for g in algebraic)
    total = bound([*{*tower, *functions}]) + sum(
        degree(g.radicand, field.generator(x)) for g in algebraic if g.radicand
    )
    exponents = _box(limits, total, MOST_TRIALS // count)
    if exponents is None:
        return []
    keys = product(*(range(g.degree) for g in algebraic))
    return [Trial({unknown: seed * field.monomial(algebraic, key)}, free, exponents, sum(key)) for key in keys]


def _box(limits: Sequence[int], total: int, most: int) -> Integers | None:
    """The exponent vectors within these limits and this total degree, unless there are too many."""
    rows = np.zeros((1, 0), dtype=np.int64)
    for limit in limits:
        if limit >= most:
            return None
        rows = np.c_[np.repeat(rows, limit + 1, axis=0), np.tile(np.arange(limit + 1), len(rows))]
        rows = rows[rows.sum(axis=1) <= total]
        if len(rows) > most:
            return None
    return rows
