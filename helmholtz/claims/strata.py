"""What is claimed of a row in a table of cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.varieties import Variety, maximal
from helmholtz.claims.check import Claim
from helmholtz.claims.validity import subtracted
from helmholtz.claims.writing import Writer
from helmholtz.pde.strata import Case
from helmholtz.pde.verdict import USELESS_ERROR


@dataclass(frozen=True, eq=False)
class Delimited(Claim[dict[str, Any]]):
    """These polynomials cut out a locus less the earlier ones, and values are left in it."""

    locus: Variety
    earlier: Sequence[Variety]

    def holds(self) -> bool:
        return not any(other.contains(self.locus) for other in self.earlier)

    def statement(self, write: Writer) -> dict[str, Any]:
        locus, unknowns = self.locus, self.locus.space.unknowns
        parts = maximal(part for other in self.earlier for part in locus.meet(other))
        zero = locus.equations(locus.space.whole)
        excluded = sorted((p.equations(locus) for p in parts), key=lambda fs: (len(fs), sum(f.size for f in fs)))

        def equation(f: Element) -> sp.Eq:
            return sp.Eq(*(write.aside(side, form=expanded) for side in _sides(f, unknowns)), evaluate=False)

        return {
            "zero": tuple(write.aside(f, form=expanded) for f in zero),
            "nonzero": tuple(write.aside(fs, form=_zero_with_all) for fs in excluded),
            "_equations": tuple(map(equation, zero)),
            "_excluded": tuple(tuple(map(equation, fs)) for fs in excluded),
        }


@dataclass(frozen=True, eq=False)
class Settled(Claim[Mapping[str, Any]]):
    """The verdict or the count of a case, which is exact or has a bound on its error."""

    case: Case
    fields: Mapping[str, Any]  # the same, under the names that a record gives them

    def holds(self) -> bool:
        return not self.case.is_defined or (self.case.exists is not None and self.case.error <= USELESS_ERROR)

    def statement(self, write: Writer) -> Mapping[str, Any]:
        return self.fields


def expanded(x: Element, _: Sequence[Symbol] = ()) -> Expr:
    """The element itself, term by term."""
    return x.expr()


def _zero_with_all(polynomials: Sequence[Element], _: Sequence[Symbol]) -> Expr:
    return sp.Add(*(f.expr() ** 2 for f in polynomials)) if polynomials[1:] else polynomials[0].expr()


def _sides(f: Element, unknowns: Sequence[Symbol]) -> tuple[Element, Element]:
    """Of f = 0, solved for an unknown where that needs no division by another."""
    for x in unknowns:
        slope = f.diff(x)
        if slope and slope.symbols.isdisjoint(unknowns) and f.numerator.total_degree() <= 1 + len(slope.symbols):
            return f.field(x), f.field(x) - f / slope
    return f + subtracted(f), subtracted(f)
