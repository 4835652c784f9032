"""The general multiplier, with its arbitrary functions, as far as the first integrals give it."""

from collections.abc import Sequence
from itertools import combinations
from random import Random

import numpy as np

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, is_regular, modular_image
from helmholtz.invariants.integrals import Integrals
from helmholtz.inverse.answer import General
from helmholtz.inverse.multiplier import Multiplier
from helmholtz.pde.system import LinearPDE, Solution

MOST_TERMS = 4  # with arbitrary functions
MOST_DIVIDED = 4  # linear integrals, whose ratios are tried as arguments too


def general_multiplier(
    pde: LinearPDE, multiplier: Multiplier, basis: Sequence[Solution], found: Integrals
) -> General | None:
    """If g and I g are multipliers, dI ^ Omega = 0, so every F(I) g is one. The others have constant factors."""
    state = found.state
    linear = [f for f, degree in found.found if degree == 1]
    candidates = [*found.values, *(a / b for a, b in combinations(linear[:MOST_DIVIDED], 2))]
    terms: list[tuple[Solution, list[Element]]] = []
    for g in basis:
        arguments: list[Element] = []
        for f in (f for f in candidates if f.symbols.isdisjoint(multiplier.absent)):
            if state.rank([*arguments, f]) > len(arguments) and pde.is_solved_by({k: x * f for k, x in g.items()}):
                arguments.append(f)
        if arguments and len(terms) < MOST_TERMS and not any(_is_multiple(g, old) for old, _ in terms):
            terms.append((g, arguments))
    if not terms:
        return None
    varying, plain = [multiplier.at(g) for g, _ in terms], list[Array]()
    for matrix in map(multiplier.at, basis):
        if pointwise_rank([*varying, *plain, matrix]) > pointwise_rank([*varying, *plain]):
            plain.append(matrix)
    if not has_regular_member([*varying, *plain]):
        return None
    return General([*((g, []) for g in plain), *zip(varying, (arguments for _, arguments in terms))])


def pointwise_rank(matrices: Sequence[Array]) -> int:
    """With functions for coefficients. It can only be too low."""
    return modular_image(array(g[np.triu_indices(len(g))] for g in matrices)).rank()


def has_regular_member(matrices: Sequence[Array]) -> bool:
    rng = Random(0)
    return is_regular(sum((g * rng.randrange(1, 10**6) for g in matrices[1:]), matrices[0]))


def _is_multiple(g: Solution, other: Solution) -> bool:
    """By any function."""
    first = next(iter(g))
    return g.keys() == other.keys() and all(g[f] * other[first] == other[f] * g[first] for f in g)
