"""The rate of a function along M z' = f, without solving for z': where dF/dz = Q M, that part of it is Q f."""

from collections.abc import Sequence

import numpy as np

from helmholtz.algebra.apart import dotted, slope, summed
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, solve
from helmholtz.algebra.pieces import Pieces
from helmholtz.geometry.flow import LONGEST, Flow
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Linear, LinearPDE, Unknown

PLAIN_RATE = 40  # terms, up to which solved rates are the quicker way. A two-link arm has 20, one of three links 100.


def rate_along(flow: Flow, f: Element) -> Element:
    """Terms with different denominators stay apart."""
    field = flow.field
    if flow.relations.functions:
        return flow(f)  # type: ignore[no-any-return]
    pairs = [(rate, slope(f, x)) for x, rate in flow.rates.items() if x in f.symbols]
    if not f.symbols.isdisjoint(flow.implicit):
        slopes = [slope(f, z) for z in flow.implicit]
        if not flow.is_diagonal and flow.is_short and max(x.size for x in flow.solved) <= PLAIN_RATE:
            pairs += zip(slopes, flow.solved)
        else:
            weighted = zip(characteristic(flow, slopes), flow.forcing)
            pairs += [(q, summed(field, Pieces.of(force).terms)) for q, force in weighted if q]
    return dotted(field, pairs)


def characteristic(flow: Flow, slopes: Sequence[Element]) -> Array:
    """The Q with Q M = slopes. For an energy or a momentum it is affine, however long the inverse of M is."""
    field, mass = flow.field, flow.mass
    if mass is None:
        return array(slopes)
    if flow.is_diagonal:
        return array(x and x / m for x, m in zip(slopes, mass.diagonal()))
    for a, row in enumerate(mass):  # the momentum of one equation
        if all(bool(m) == bool(x) and m == x for m, x in zip(row, slopes)):
            return array(field(int(a == b)) for b in range(len(mass)))
    variables = (*flow.rates, *flow.implicit)
    weights = [Unknown("Q", variables) for _ in slopes]
    columns = (Linear(field, {(weights[a], ()): c[a] for a in np.flatnonzero(c)}) for c in mass.T)
    pde = LinearPDE.of(field, variables, [column - x for column, x in zip(columns, slopes)])
    for degree in (0, 1):
        space = trials.polynomials(pde, [{q: field.one} for q in weights], map(field.generator, variables), degree)
        if found := ansatz.particular(pde, space):
            return array(found.get(q, field.zero) for q in weights)
    with field.limited(LONGEST):
        return np.asarray(solve(mass.T, array(slopes)))
