"""The hierarchy in closed form, for systems small enough that a reader can follow it by hand."""

from dataclasses import dataclass

import numpy as np

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.matrices import Array, array, nullspace, primitive, sparse
from helmholtz.inverse.multiplier import Multiplier, times
from helmholtz.mechanics.system import System

MOST_EQUATIONS = 4  # for a reader to follow by hand
MOST_TERMS = 8  # of an entry that is shown
WORKING_TERMS = 200  # of any fraction on the way


@dataclass(frozen=True)
class Explanation:
    """g T is symmetric, for every T of `tensors`, exactly if g is a combination of `basis` with any functions."""

    tensors: tuple[Array, ...] = ()  # Phi, nabla Phi, ...
    basis: tuple[Array, ...] | None = None
    kernel: Array | None = None  # a vector that all of `basis` annihilates


def explain(system: System, count: int) -> Explanation:
    """As much of the first `count` conditions, and of their solution, as is small."""
    field, tensors = system.field, list[Array]()
    if (
        len(system.space.free) > MOST_EQUATIONS
        or not system.flow.is_short
        or max(f.size for f in system.flow.data) > WORKING_TERMS // 4
    ):
        return Explanation()
    with attempt("the hierarchy in closed form"), field.limited(WORKING_TERMS):
        while len(tensors) < max(count, 1):
            if not _is_small(tensor := system.covariant_derivative(tensors[-1]) if tensors else system.jacobi):
                return Explanation(tuple(tensors))
            tensors.append(tensor)
        if count and all(map(_is_small, basis := _solutions(system, tensors))):
            n = len(system.space.free)
            kernel = nullspace(field, sparse(np.vstack(basis)), n) if basis else []
            return Explanation(tuple(tensors), basis, next(filter(_is_small, map(primitive, kernel)), None))
    return Explanation(tuple(tensors))


def _solutions(system: System, tensors: list[Array]) -> tuple[Array, ...]:
    multiplier = Multiplier(system.space, system.space.variables)
    unknowns = list(multiplier.unknowns.values())
    products = [times(multiplier.matrix, tensor) for tensor in tensors]
    forms = array(form for product in products for form in np.triu(product - product.T).flat if form)
    rows = [{unknowns.index(f): c for (f, _), c in form.terms.items()} for form in forms]
    vectors = nullspace(system.field, rows, len(unknowns))
    return tuple(multiplier.at(dict(zip(unknowns, primitive(vector)))) for vector in vectors)


def _is_small(entries: Array) -> bool:
    return all(x.size <= MOST_TERMS for x in entries.flat)
