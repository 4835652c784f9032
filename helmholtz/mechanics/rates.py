"""The rate of a function along M z' = f, without solving for z': where dF/dz = Q M, that part of it is Q f."""

from collections.abc import Sequence

import numpy as np

from helmholtz.algebra.apart import slope, slope_terms
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, solve
from helmholtz.algebra.pieces import Pieces
from helmholtz.geometry.flow import LONGEST, Flow
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Linear, LinearPDE, Unknown

PLAIN_RATE = 40  # terms, up to which solved rates are the quicker way. A two-link arm has 20, one of three links 100.


def rate_along(flow: Flow, f: Element) -> Pieces:
    field = flow.field
    if flow.relations.functions:
        return Pieces.of(flow(f))
    pairs = [(slope_terms(f, x), rate.parts) for x, rate in flow.rates.items() if x in f.symbols]
    held = [(a, z) for a, z in enumerate(flow.implicit) if z in f.symbols]
    if flow.is_diagonal:
        for a, z in held:
            terms = slope_terms(f, z) if flow.mass is None else [x / flow.mass[a, a] for x in slope_terms(f, z)]
            pairs.append((terms, Pieces.of(flow.forcing[a]).terms))
    elif held and flow.is_short and max(x.size for x in flow.solved) <= PLAIN_RATE:
        pairs += [(slope_terms(f, z), [flow.solved[a]]) for a, z in held]
    elif held:
        weights = _characteristic(flow, np.asarray(flow.mass), [slope(f, z) for z in flow.implicit])
        pairs += [(q.parts, Pieces.of(force).terms) for q, force in zip(weights, flow.forcing)]
    return Pieces(field, (x * y for left, right in pairs for x in left for y in right))


def _characteristic(flow: Flow, mass: Array, slopes: Sequence[Element]) -> Array:
    """The Q with Q M = slopes. For an energy or a momentum it is affine, however long the inverse of M is."""
    field = flow.field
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
