"""Proofs that an element or a symmetric matrix is positive, from its factors and from what is assumed."""

from collections.abc import Sequence

import numpy as np

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import is_plainly_positive, local_sign
from helmholtz.algebra.matrices import Array
from helmholtz.algebra.real import Bounds, real_points
from helmholtz.algebra.univariate import degree

MOST_SYMBOLS = 6  # for a proof by cells, whose number grows doubly exponentially


def pivots(matrix: Array) -> list[Element] | None:
    """The non-zero pivots of a symmetric matrix, which is semidefinite where they are positive, and definite if
    there is one for each row. None if a pivot vanishes and its row does not: the matrix is then indefinite."""
    found = []
    while len(matrix):
        pivot, row, matrix = matrix[0, 0], matrix[0, 1:], matrix[1:, 1:].copy()
        used = np.flatnonzero(row)
        if pivot:
            found.append(pivot)
            matrix[np.ix_(used, used)] -= np.outer(row[used], row[used] * pivot.inverse())
        elif len(used):
            return None
    return found


def conditions_for_positive(elements: Sequence[Element], known: Sequence[Element]) -> list[Element] | None:
    """What must be positive, beyond `known`, for these elements to be positive wherever they are finite and non-zero.

    Empty if that is proved already, and None if it cannot be.
    """
    conditions: list[Element] = []
    for x in elements:
        facts = [*known, *conditions]
        rest = _undecided_part(x, facts)
        if rest.number is not None:
            if rest.number < 0:
                return None
        elif not any(_exceeds(rest, _undecided_part(fact, facts)) for fact in facts):
            conditions.append(rest)
    return conditions


def is_implied(x: Element, known: Sequence[Element]) -> bool:
    """Whether x is proved not to be negative where all that are `known` are positive."""
    if not (conditions := conditions_for_positive([x], known)):
        return conditions is not None
    (rest,) = conditions
    # A determinant is linear in each mass, and the coefficients are far smaller problems.
    weights = [g for g in rest.generators if g.element in known and degree(rest, g) == 1]
    if weights and all(is_implied(part, known) for part in rest.collect(weights).values()):
        return True
    bounds = Bounds((-rest, *known)).sharing(rest.symbols)
    symbols = sorted({s for f in bounds.positive for s in f.symbols}, key=str)
    return len(symbols) <= MOST_SYMBOLS and real_points([], bounds, symbols).found is False


def _undecided_part(x: Element, facts: Sequence[Element]) -> Element:
    """A product of factors that has the sign of x, without those whose own sign is known."""
    number, factors = x.factors()
    rest = x.field(1 if number > 0 else -1)
    for factor in (f for f, k in factors if k % 2):
        if not factor.symbols:
            rest *= local_sign(factor)
        else:
            rest *= next((s for s in (1, -1) if _is_positive(factor * s, facts)), factor)
    return rest


def _is_positive(x: Element, facts: Sequence[Element]) -> bool:
    """Whether the polynomial exceeds a fact, or is a sum of terms that are positive."""

    def is_known(y: Element) -> bool:
        return is_plainly_positive(y) or any(_exceeds(y, fact) for fact in facts)

    def sign_of_term(term: Element) -> int:
        number, factors = term.factors()
        signs = [next((s for s in (1, -1) if is_known(f * s)), 0) for f, k in factors if k % 2]
        return int(np.prod(signs)) * (1 if number > 0 else -1)

    return is_known(x) or all(sign_of_term(term) > 0 for term in x.terms())


def _exceeds(x: Element, fact: Element) -> bool:
    """Whether x is at least a positive multiple of a fact."""
    ratio = abs(x.numerator.leading_coefficient() / fact.numerator.leading_coefficient())
    return any(not (surplus := x - fact * c) or is_plainly_positive(surplus) for c in (ratio, 1))
