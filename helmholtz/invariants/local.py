"""The integrals of a lattice: sums of products whose factors touch. Their number grows only as the lattice does."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Symbol

from helmholtz.algebra.apart import LongSum, dotted
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import local_sign, log
from helmholtz.algebra.matrices import array, primitive
from helmholtz.errors import TooLarge, Undecided
from helmholtz.invariants.affine import has_laws
from helmholtz.invariants.balances import dividing_their_rates, relations
from helmholtz.invariants.darboux import distinct
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.products import Word
from helmholtz.mechanics.rates import rate_along
from helmholtz.pde.search import Rung

MOST_PRODUCTS = 1700  # whose rates are compared in one dense matrix, in about two seconds


class Atom(NamedTuple):
    value: Element
    degree: int
    sites: frozenset[Symbol]


def of_degree(state: OnSheet, degree: int) -> Iterator[Rung]:
    atoms = list(_of_energy(state) if state.positions else _of_variables(state))
    # With a potential, each term of an integral has its whole degree. Polynomial rates need not be homogeneous.
    words = [w for w, k in connected(atoms, degree).items() if k == degree or not state.positions]
    words.sort(key=lambda word: len(set(word)))  # so that a sum of squares comes before the square of a sum
    if not state.positions and degree > 2 and 2 * len(words) > math.comb(len(atoms) + degree, degree):
        raise Undecided("most variables are neighbours")
    if state.positions and degree == 2:  # without the square of the first speed, the energy is not found again
        words.remove((0, 0))

    yield Rung(len(words), lambda: _conserved(state, [state.field.product(atoms[k].value for k in w) for w in words]))


def with_logarithms(state: OnSheet) -> Iterator[Rung]:
    """The variables, the logarithms of those that divide their rates, and those of the denominators of the rates.

    Such are the Hamiltonians of Lotka and Volterra's equations, and of point vortices.
    """
    z = list(map(state.field, state.variables[1:]))
    own = dividing_their_rates(state)
    factors = distinct([*own, *(f for f in divisors(state.rates) if not f.symbols.isdisjoint(state.speeds))])

    def solve() -> Iterator[Element]:
        return _conserved(state, [*z, *(log(f * local_sign(f)) for f in factors)])

    yield Rung(len(z) + len(factors), solve, MOST_PRODUCTS)


def _conserved(state: OnSheet, functions: Sequence[Element]) -> Iterator[Element]:
    rates = (rate_along(state.system.flow, f) for f in functions)
    for weights in relations([LongSum(rate) if len(rate.by_key) > 1 else rate.total() for rate in rates]):
        yield dotted(state.field, zip(primitive(array(weights.values())), (functions[k] for k in weights)))


def connected(atoms: Sequence[Atom], top: int) -> dict[Word, int]:
    """The products up to this degree in which each factor shares a site with an earlier one, and their degrees."""
    at: dict[Symbol, list[int]] = {}
    for k, atom in enumerate(atoms):
        for site in atom.sites:
            at.setdefault(site, []).append(k)
    found: dict[Word, int] = {(k,): atom.degree for k, atom in enumerate(atoms) if atom.degree <= top}
    waiting = list(found)
    for word in waiting:  # the list grows
        for k in sorted({k for j in word for site in atoms[j].sites for k in at[site]}):
            longer, degree = tuple(sorted((*word, k))), found[word] + atoms[k].degree
            if degree <= top and longer not in found:
                found[longer] = degree
                waiting.append(longer)
        if len(found) > MOST_PRODUCTS:
            raise TooLarge("too many products of neighbours")
    return found


def _of_variables(state: OnSheet) -> Iterator[Atom]:
    """A variable lies at its own site, and at those of the variables in its rate."""
    z = state.variables[1:]
    return (Atom(state.field(x), 1, state.flow[x].symbols.intersection(z) | {x}) for x in z)


def _of_energy(state: OnSheet) -> Iterator[Atom]:
    """The speeds; and the terms of the potential, with those together that hold the same coordinates."""
    if state.energy is None or not has_laws(state.system) or not state.system.flow.is_diagonal:
        raise Undecided("it is no system of masses in a known potential")
    field, groups = state.field, dict[frozenset[Symbol], list[Element]]()
    yield from (Atom(field(u), 1, frozenset([x])) for x, u in zip(state.positions, state.speeds))
    for term in state.energy.terms():
        if term.symbols.isdisjoint(state.speeds) and (sites := term.symbols.intersection(state.positions)):
            groups.setdefault(sites, []).append(term)
    yield from (Atom(field.sum(terms), 2, sites) for sites, terms in groups.items())
