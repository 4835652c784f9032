"""The values of unknown constants at which exp(rate t) P is an integral, for a polynomial P.

P is then a Darboux polynomial with a constant cofactor.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.invariants.cofactors import is_polynomial, with_cofactors
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.pde.strata import Case, by_place


class Growing(NamedTuple):
    locus: Locus
    integrals: Sequence[Element]  # on its chart


def may_grow(state: OnSheet) -> bool:
    """Such integrals are looked for in polynomial systems that do not keep their volume."""
    divergence = state.field.sum(rate.diff(x) for rate, x in zip(state.rates, state.variables[1:]))
    return is_polynomial(state) and bool(divergence)


def growing(space: ParameterSpace, state: OnSheet, degree: int) -> Iterator[Growing]:
    """Of this degree in all variables. It raises TooLarge at the end if some values were left open."""
    field = state.field
    for locus, rate, polynomials in with_cofactors(space, state, degree, [field.one]):
        yield Growing(locus, [exp(-rate * field(state.time)) * p for p in polynomials])


def refined(rows: Sequence[Case], loci: Iterable[Locus]) -> list[Case]:
    """The table, with rows for these too, and for where they meet. Each has the outcome of the row that it lies in."""
    known, waiting, added = {row.locus.key: row for row in rows}, list(loci), list[Locus]()
    while waiting:
        locus = waiting.pop()
        place = next(k for k, row in enumerate(rows) if row.locus.contains(locus))
        if locus.key not in known and rows[place].is_defined and not locus.is_empty:
            known[locus.key] = replace(rows[place], locus=locus)
            waiting += [part for other in (*(row.locus for row in rows[:place]), *added) for part in locus.meet(other)]
            added.append(locus)
    return [*(row for row in rows if not row.is_defined), *by_place(c for c in known.values() if c.is_defined)]
