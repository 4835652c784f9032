"""Equations solved for their unknowns, case by case, by factoring, substitution and square roots."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from flint import fmpq
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import is_plainly_positive, local_sign, power
from helmholtz.algebra.field import Field
from helmholtz.algebra.groebner import groebner
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.spelling import spelled
from helmholtz.algebra.univariate import completed_square
from helmholtz.errors import Undecided

MOST_STEPS = 2000
GROEBNER_LIMITS = (48, 400, 512)  # polynomials in the basis, terms in one, bits in a coefficient


def branches(
    field: Field, equations: Iterable[Element], unknowns: Sequence[Symbol], *, limit: int = MOST_STEPS
) -> Iterator[Locus]:
    """Disjoint loci that together hold every real solution."""
    return refine(ParameterSpace(field, unknowns).whole, equations, limit=limit)


def refine(
    branch: Locus, equations: Iterable[Element], *, limit: int = MOST_STEPS, smooth: bool = False
) -> Iterator[Locus]:
    """The parts of a locus on which further equations, in its free unknowns, hold.

    Early unknowns are solved for first. After `limit` steps, what is left comes back as residual equations.
    With `smooth`, no unknown is put under a root, where the values could not be differentiated.
    """
    pending = [replace(branch, residual=(*branch.residual, *equations))]
    while pending:
        branch, limit = pending.pop(), limit - 1
        factored = [branch.open_factors(e) for e in branch.residual if e]
        if not all(factored):
            continue
        factored = _without_multiples(factored)
        branch = replace(branch, residual=tuple(math.prod(factors[1:], start=factors[0]) for factors in factored))
        cases = None
        with attempt("a case"):  # a value put under an earlier root made it imaginary at the real point
            cases = _split(branch, factored, smooth) if factored and limit > 0 else None
        if cases is None:
            yield branch
        else:
            pending += reversed(cases)


def _without_multiples(factored: list[list[Element]]) -> list[list[Element]]:
    """The factored equations, simplest first, less those that are multiples of others."""
    kept: list[tuple[set[str], list[Element]]] = []
    for factors in sorted(factored, key=lambda factors: (len(factors), sum(f.size for f in factors))):
        names = {spelled(f.numerator) for f in factors}
        if not any(known <= names for known, _ in kept):
            kept.append((names, factors))
    return [factors for _, factors in kept]


def _split(branch: Locus, factored: list[list[Element]], smooth: bool) -> list[Locus] | None:
    """Simpler branches with the same solutions, by the cheapest rule that applies."""
    unknowns = branch.space.unknowns
    irreducible = [factors[0] for factors in factored if len(factors) == 1]
    linear = []
    for f in irreducible:
        for x in _of_degree(1, f, unknowns):
            if not (doubtful := branch.open_factors(slope := f.diff(x))):
                return _substituted(branch, x, f.field(x) - f / slope)
            linear.append((f, x, slope, doubtful))
    for f in irreducible:
        if len(f.numerator) > 1 and is_plainly_positive(f):  # a sum of squares
            return [replace(branch, residual=(*(e for e in branch.residual if e != f), *f.terms()))]
    if reducible := [factors for factors in factored if len(factors) > 1]:
        return _one_vanishes(branch, reducible[0])
    if linear:
        f, x, slope, doubtful = min(linear, key=lambda choice: choice[2].size)
        generic = _substituted(branch.excluding(doubtful), x, f.field(x) - f / slope)
        rest = (*(e for e in branch.residual if e != f), f - slope * f.field(x))
        return generic + _one_vanishes(replace(branch, residual=rest), doubtful)
    if _have_no_common_root(branch):
        return []
    basis = _groebner(branch.residual, unknowns)
    return _by_roots(branch, smooth) if basis is None else [replace(branch, residual=basis)]


def _have_no_common_root(branch: Locus) -> bool:
    """Equations in one unknown and roots of it, by the common divisor of their norms. Their Gröbner basis swells."""
    space = branch.space
    if len({x for e in branch.residual for x in e.symbols.intersection(space.unknowns)}) > 1:
        return False
    found = filter(None, (space.field.ring.rationalise(e.numerator) for e in branch.residual))
    norms = [norm for norm, *_ in found if space.holds(Element(space.field, norm))]
    return len(norms) > 1 and not branch.open_factors(Element(space.field, reduce(lambda f, g: f.gcd(g), norms)))


def _one_vanishes(branch: Locus, factors: list[Element]) -> list[Locus]:
    """Disjoint cases, by the first of the factors that vanishes."""
    parts = (branch.excluding(factors[:k]) for k in range(len(factors)))
    return [replace(part, residual=(f, *branch.residual)) for part, f in zip(parts, factors)]


def _substituted(branch: Locus, x: Symbol, value: Element) -> list[Locus]:
    new = {x: value}
    if not all(nonzero := [f.subs(new) for f in branch.nonzero]):
        return []
    values = {y: old.subs(new) for y, old in branch.values.items()} | new
    return [Locus(branch.space, values, tuple(e.subs(new) for e in branch.residual)).excluding(nonzero)]


def _by_roots(branch: Locus, smooth: bool) -> list[Locus] | None:
    """Solve a quadratic, unless that would put an unknown of the other equations under a root."""
    unknowns = branch.space.unknowns
    for f in branch.residual:
        for x in _of_degree(2, f, unknowns):
            if not (completed := completed_square(f, x)):
                continue
            a, centre, square = completed
            under = square.symbols.intersection(unknowns)
            if (smooth and under) or any(e.symbols & under for e in branch.residual if e is not f):
                continue
            if (roots := _square_roots(square)) is not None:
                doubtful = branch.open_factors(a)
                rest = (*(e for e in branch.residual if e is not f), f - a * f.field(x) ** 2)
                generic = branch.excluding(doubtful)
                solved = [case for root in roots for case in _substituted(generic, x, centre + root)]
                return solved + _one_vanishes(replace(branch, residual=rest), doubtful)
    return None


def _square_roots(square: Element) -> list[Element] | None:
    """The real ones. None if they are imaginary at the field's real point but may not be elsewhere."""
    field = square.field
    if not square:
        return [square]
    number, factors = square.factors()
    inside = field.product(f for f, k in factors if k % 2) * number
    try:
        if local_sign(inside) < 0:
            return None if square.symbols else []
        root = field.product(f ** (k // 2) for f, k in factors) * power(inside, fmpq(1, 2))
    except Undecided:
        return None
    return [root, -root]


def _groebner(equations: Sequence[Element], unknowns: Sequence[Symbol]) -> tuple[Element, ...] | None:
    """A lexicographic basis, if it is within the limits and has a new equation."""
    if len(equations) < 2:
        return None
    present = {g for e in equations for g in e.generators}
    order = sorted(present, key=lambda g: (unknowns.index(g.expr) if g.expr in unknowns else len(unknowns), g.index))
    if (result := groebner(equations, order, GROEBNER_LIMITS)) is None:
        return None
    monic = [[e / e.numerator.leading_coefficient() for e in side if e] for side in (result, equations)]
    return None if all(e in monic[1] for e in monic[0]) else tuple(result)


def _of_degree(degree: int, f: Element, unknowns: Sequence[Symbol]) -> list[Symbol]:
    """The unknowns in which f is a polynomial of this degree."""
    hidden = {x for g in f.generators if g.kind != "symbol" for x in g.symbols}
    degrees, slot = f.numerator.degrees(), f.field.ring.slot
    found = {g.expr for g in f.generators if degrees[slot(g)] == degree}
    return [x for x in unknowns if x in found and x not in hidden]
