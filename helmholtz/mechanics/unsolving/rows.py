"""The rows of M x'' - f, written with one constant factor for each function."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy as sp
from sympy import Add, Expr, Mul

from helmholtz.algebra.arbitrary import partial
from helmholtz.mechanics.unsolving.metric import Metric
from helmholtz.mechanics.unsolving.spray import Spray


class Row(NamedTuple):
    masses: Sequence[Expr]
    rest: Expr

    def on(self, accelerations: Sequence[Expr]) -> Expr:
        return Add(*(m * a for m, a in zip(self.masses, accelerations)), self.rest)

    def less(self, force: Expr, spray: Spray) -> "Row":
        state = (*spray.coordinates, *spray.velocities)
        terms = (term.as_independent(*state, as_Add=False) for term in Add.make_args(force))
        return Row(self.masses, self.rest - _collected(terms))


def geodesic_rows(spray: Spray, metric: Metric) -> list[Row]:
    """The Euler-Lagrange expressions of the kinetic energy."""
    q, u, n = spray.coordinates, spray.velocities, range(len(spray.coordinates))
    masses: dict[tuple[int, int], list[tuple[Expr, Expr]]] = defaultdict(list)
    inertia: list[list[tuple[Expr, Expr]]] = [[] for _ in n]
    for (a, b, shape), c in metric.items():
        slopes = [partial(shape, x) for x in q]
        for i, j in dict.fromkeys([(a, b), (b, a)]):
            masses[i, j].append((c, shape))
            for k in n:
                inertia[i].append((c, slopes[k] * u[j] * u[k]))
                inertia[k].append((-c / 2, slopes[k] * u[i] * u[j]))
    return [Row([_collected(masses[i, j]) for j in n], _collected(inertia[i])) for i in n]


def _collected(terms: Iterable[tuple[Expr, Expr]]) -> Expr:
    weights: dict[Expr, list[Expr]] = defaultdict(list)
    for c, function in terms:
        for number, rest in (term.as_coeff_Mul() for term in Add.make_args(function) if term != 0):
            weights[rest].append(number * c)
    return Add(*(Mul(sp.factor_terms(Add(*parts)), function) for function, parts in weights.items()))
