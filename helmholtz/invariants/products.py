"""Polynomials in some first integrals: how many of them are independent, and which one equals a given function."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np
from flint import nmod_mat
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.modular import ModularPoint, Unlucky
from helmholtz.algebra.ring import closure
from helmholtz.algebra.sparse import pivots
from helmholtz.errors import TooLarge
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde import ansatz
from helmholtz.pde.system import Linear, LinearPDE, Unknown
from helmholtz.pde.trials import single

Word = tuple[int, ...]  # a product, by the places of its factors
MOST_PRODUCTS = 2000  # that are evaluated: a few seconds
MOST_WORDS = 200_000
MOST_DRAWS = 50_000  # of points; at each, a square root exists with probability 1/2
SPARE_POINTS = 2


def words(degrees: Sequence[int], top: int) -> Iterator[tuple[int, Word]]:
    """The products of functions of these positive degrees up to `top`, each after its degree. Fewest factors first."""
    yield (empty := (0, ()))
    found: list[tuple[int, Word]] = [empty]
    for degree, word in found:  # the list grows
        for k in range(word[-1] if word else 0, len(degrees)) if degree < top else ():
            if degree + degrees[k] <= top:
                found.append((degree + degrees[k], (*word, k)))
                yield found[-1]


def by_degree(degrees: Sequence[int], top: int, most: int = MOST_WORDS) -> list[tuple[int, Word]]:
    """All those `words`."""
    if len(found := sorted(islice(words(degrees, top), most + 1))) > most:
        raise TooLarge("there are too many products of integrals to list")
    return found


def values_of(functions: Sequence[Element], products: Sequence[Word], variables: Sequence[Symbol]) -> nmod_mat:
    """A column for each product, at enough points that share their constants. A rank is never above the true one."""
    if len(products) > MOST_PRODUCTS:
        raise TooLarge("there are too many products of integrals to compare")
    rng, generators = Random(0), closure(g for f in functions for g in f.generators)
    if (len(products) + SPARE_POINTS) << sum(g.kind == "root" and bool(g.symbols) for g in generators) > MOST_DRAWS:
        raise TooLarge("the integrals hold too many roots to be compared at many points")
    first, rows = ModularPoint.draw(rng, generators, 61), list[list[int]]()
    constants = {g: value for g, value in first.values.items() if g.symbols.isdisjoint(variables)}
    for _ in range(MOST_DRAWS):
        point = ModularPoint(rng, first.prime)
        point.values.update(constants)
        with suppress(Unlucky):
            for g in generators:  # a root that is missing shows before any long formula is evaluated
                point[g]
            rows.append([point(f) for f in functions])
        if len(rows) == len(products) + SPARE_POINTS:
            table = np.array(rows, dtype=object).reshape(len(rows), len(functions))
            columns = [table[:, list(word)].prod(axis=1) % first.prime for word in products]
            return nmod_mat(np.transpose(columns).tolist(), first.prime)
    raise TooLarge("the integrals hold too many roots to be compared at many points")


def dimensions(state: OnSheet, integrals: Sequence[tuple[Element, int | None]], top: int) -> tuple[int, ...]:
    """Up to each degree from 1, of the polynomials in those that have a degree and no time, less the constants."""
    usable = [(f, k) for f, k in integrals if k and k <= top and state.time not in f.symbols]
    functions, listed = [f for f, _ in usable], by_degree([k for _, k in usable], top)
    if state.rank(functions) < len(functions):
        listed = [listed[k] for k in pivots(*values_of(functions, [w for _, w in listed], state.variables).rref())]
    return tuple(sum(0 < k <= degree for k, _ in listed) for degree in range(1, top + 1))


def in_terms_of(
    targets: Sequence[Element], functions: Sequence[Element], products: Sequence[Word], variables: Sequence[Symbol]
) -> list[dict[Word, Element] | None]:
    """Each target as a constant combination of the earliest products that will do, if there is one."""
    if not targets:
        return []
    columns = [*products, *((len(functions) + k,) for k in range(len(targets)))]
    reduced, rank = values_of([*functions, *targets], columns, variables).rref()
    leading, found = pivots(reduced, rank), list[dict[Word, Element] | None]()
    for k, target in enumerate(targets, len(products)):
        support = [columns[j] for i, j in enumerate(leading) if reduced[i, k]]
        found.append(_weights(target, functions, support, variables) if set(support) <= set(products) else None)
    return found


def _weights(
    target: Element, functions: Sequence[Element], support: Sequence[Word], variables: Sequence[Symbol]
) -> dict[Word, Element] | None:
    field, weights = target.field, {word: Unknown(f"c{k}", ()) for k, word in enumerate(support)}
    general = Linear(field, {(c, ()): field.product(functions[k] for k in word) for word, c in weights.items()})
    pde = LinearPDE.of(field, variables, [general - target])
    solution = ansatz.particular(pde, [single({c: field.one}) for c in weights.values()])
    return {word: solution[c] for word, c in weights.items() if c in solution} if solution else None
