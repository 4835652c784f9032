"""The member of a space of solutions with the fewest terms, as far as reweighted L1 minimisation finds it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, over_common_denominator
from helmholtz.algebra.matrices import Array, array, each, nullspace, primitive, sparse
from helmholtz.algebra.numeric import Floats
from helmholtz.algebra.semidefinite import minimise
from helmholtz.errors import Undecided
from helmholtz.inverse.choose import regular_members
from helmholtz.pde.system import LinearPDE, Solution, combine, evaluate

REWEIGHTINGS = 3  # of the L1 objective, each by the reciprocals of the last solution
STARTS = 4  # regular members whose pattern of large entries is imposed in turn


def sparsest_member(pde: LinearPDE, basis: Sequence[Solution]) -> Solution | None:
    """An exact, regular combination; None if the span has none. Floating point only picks the terms to cancel."""
    members = list(islice(regular_members(pde, basis), STARTS))
    if len(basis) > 1 and members:
        with attempt("the L1 objective"):
            members += list(_thinned(pde, basis, members))
    return min(members, key=lambda member: len(_coefficients(pde, [member])), default=None)


def _thinned(pde: LinearPDE, basis: Sequence[Solution], members: Sequence[Solution]) -> Iterator[Solution]:
    table = _coefficients(pde, basis)
    values = _values(table)
    for bounds in _patterns(pde, basis, members):
        with attempt("a pattern of zeros"):
            weights = nullspace(pde.field, sparse(table[_negligible(values, bounds)]), len(basis))
            yield from islice(regular_members(pde, [combine(zip(primitive(w), basis)) for w in weights]), 1)


def _coefficients(pde: LinearPDE, solutions: Sequence[Solution]) -> Array:
    """A row for each term that occurs in an unknown, with its constant coefficient in each solution."""
    field, rows = pde.field, []
    moving = [g for g in field.ring.generators if not g.symbols.isdisjoint(pde.variables)]
    for unknown in pde.unknowns:
        numerators = over_common_denominator(field, [s.get(unknown, field.zero) for s in solutions])[0]
        tables = [Element(field, numerator).collect(moving) for numerator in numerators]
        rows += [[table.get(term, field.zero) for table in tables] for term in sorted(set().union(*tables))]
    return array(rows)


def _patterns(pde: LinearPDE, basis: Sequence[Solution], members: Sequence[Solution]) -> Iterator[Floats]:
    """Regularity is not convex. In its place, one entry in each row and column must be large at the real point.

    Each pattern is a matrix B that stands for B @ weights >= 1.
    """
    from scipy.optimize import linear_sum_assignment

    values = [np.array([_values(evaluate(forms, s)) for s in basis]) for forms in pde.invertible]
    yield np.vstack([v.diagonal(axis1=1, axis2=2).T for v in values])
    for member in members:
        rows = []
        for forms, v in zip(pde.invertible, values):
            g = _values(evaluate(forms, member))
            a, b = linear_sum_assignment(-np.log(abs(g) + 1e-300))
            rows.append((v[:, a, b] * np.sign(g[a, b])).T)
        yield np.vstack(rows)


def _negligible(table: Floats, bounds: Floats) -> Array:
    """Which rows of table @ weights vanish at the optimum. Each round makes the small ones dearer."""
    import cvxpy as cp

    weights, costs = cp.Variable(table.shape[1]), cp.Parameter(len(table), nonneg=True)
    # Unequal costs break ties, where an interior-point method would return the middle of a face.
    costs.value = np.linspace(1, 1.05, len(table))
    problem = cp.Problem(cp.Minimize(costs @ cp.abs(table @ weights)), [bounds @ weights >= 1])
    for _ in range(REWEIGHTINGS):
        minimise(problem)
        sizes = abs(table @ weights.value) / abs(table @ weights.value).max()
        costs.value = 1 / (sizes + 0.05)
    return sizes < 1e-6


def _values(matrix: Array) -> Floats:
    values = each(lambda x: float(x.value()) if x else 0.0, matrix).astype(float)
    if not np.isfinite(values).all():
        raise Undecided("a solution has no value at the real point")
    return values
