"""A table of cases as disjoint sets of values, in words and as a picture. `classify` and `integrals` share it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.sampling import Sample
from helmholtz.algebra.varieties import Variety, maximal
from helmholtz.claims.validity import subtracted
from helmholtz.errors import Undecided
from helmholtz.views.document import Contour, Curve, Paragraph, Part, Plot, listed
from helmholtz.views.printing import with_primes
from helmholtz.words import counted, plural

UNDEFINED = "the equations are undefined, or cannot be solved as they are at other values"
GRID = 301
LONGEST = 120  # operations in the conditions that a table spells out


@dataclass(frozen=True, kw_only=True)
class Values:
    """Those at which every polynomial in `zero` vanishes, and none in `nonzero` does."""

    zero: tuple[Expr, ...]
    nonzero: tuple[Expr, ...]  # a sum of squares leaves out the common zeros of its terms
    case: int  # its row in the printed table
    _equations: tuple[sp.Eq, ...]
    _excluded: tuple[tuple[sp.Eq, ...], ...]

    def in_words(self, is_alone: bool = False) -> list[Part]:
        if not self._equations:
            return ["all values" if is_alone else "all other values"]
        if sp.count_ops(self.zero) > LONGEST:
            return [f"the zeros of {counted(len(self.zero), 'long polynomial')}, given in the JSON"]
        return (
            self.spelled_out()
            if sp.count_ops(self.nonzero) <= LONGEST
            else [*listed(self._equations), "; outside the cases above"]
        )

    def spelled_out(self) -> list[Part]:
        single = [sp.Ne(*e[0].args, evaluate=False) for e in self._excluded if len(e) == 1]
        parts = listed([*self._equations, *single])
        for *others, last in (e for e in self._excluded if len(e) > 1):
            negation = "not both " if len(others) == 1 else "not all of "
            parts += [f"; {negation}" if parts else negation, *listed(others), " and ", last]
        return parts


def values_of(variety: Variety, earlier: Sequence[Variety], case: int) -> dict[str, Any]:
    """The fields of `Values`, for a variety less the earlier ones."""
    parts = maximal(part for other in earlier for part in variety.meet(other))
    zero, unknowns = variety.equations(variety.space.whole), variety.space.unknowns
    excluded = sorted((part.equations(variety) for part in parts), key=lambda fs: (len(fs), sum(f.size for f in fs)))
    return {
        "zero": tuple(f.expr() for f in zero),
        "nonzero": tuple(sp.Add(*(f.expr() ** 2 for f in fs)) if fs[1:] else fs[0].expr() for fs in excluded),
        "case": case,
        "_equations": tuple(_equation(f, unknowns) for f in zero),
        "_excluded": tuple(tuple(_equation(f, unknowns) for f in fs) for fs in excluded),
    }


def _equation(f: Element, unknowns: Sequence[Symbol]) -> sp.Eq:
    """Solved for an unknown, where that needs no division by another."""
    for x in unknowns:
        if (
            (slope := f.diff(x))
            and slope.symbols.isdisjoint(unknowns)
            and f.numerator.total_degree() <= 1 + len(slope.symbols)
        ):
            return sp.Eq(x, (f.field(x) - f / slope).expr(), evaluate=False)
    right = subtracted(f)
    return sp.Eq((f + right).expr(), right.expr(), evaluate=False)


def plane(unknowns: Sequence[Symbol], rows: Sequence[tuple[Values, str]]) -> Iterator[Plot]:
    """For two unknowns: each curve and point, with what holds on it. The last row is the rest of the plane."""
    if len(unknowns) != 2 or not rows:
        return
    if others := sorted(
        sp.Tuple(*(f for values, _ in rows for f in values.zero)).free_symbols - set(unknowns), key=str
    ):
        raise Undecided(f"the special values depend on {others[0]}; give it a number with --set")
    special = [(values, f"{values.case}: {words}") for values, words in rows if values.zero]
    points = [(label, _points(values.zero, unknowns)) for values, label in special if len(values.zero) > 1]
    curves = [(label, values.zero[0]) for values, label in special if len(values.zero) == 1]
    crossings = [p for _, f in curves for x in unknowns for p in _points([f, x], unknowns)]
    reach = max([2.0, *(abs(c) for p in (*crossings, *(p for _, own in points for p in own)) for c in p)])
    axis = np.linspace(-1.5 * reach, 1.5 * reach, GRID) + 1e-9
    on_grid = Sample(dict(zip(unknowns, np.meshgrid(axis, axis))).__getitem__)
    yield Plot(
        "Special values",
        with_primes(unknowns[0]),
        with_primes(unknowns[1]),
        curves=[Curve(label, [p[0] for p in own], [p[1] for p in own], dots=True) for label, own in points],
        contours=[Contour(label, list(axis), list(axis), on_grid(f)) for label, f in curves],
        caption=f"Numbers are the cases of the table. Everywhere else: {rows[-1][1]}.",
    )


def _points(zero: Sequence[Expr], unknowns: Sequence[Symbol]) -> list[tuple[float, float]]:
    """The isolated real solutions, in floating point."""

    def roots(x: Symbol, y: Symbol) -> list[float]:
        rest = sum(k * f for k, f in enumerate(zero[1:], 1))
        eliminant = next((f for f in zero if not f.has(y)), None) or sp.resultant(zero[0], rest, y)
        found = np.roots([float(c) for c in sp.Poly(sp.sqf_part(eliminant, x), x).all_coeffs()])
        return [z.real for z in found if abs(z.imag) < 1e-9]

    def is_solution(point: tuple[float, float]) -> bool:
        at = Sample(dict(zip(unknowns, point)).__getitem__)
        return all(abs(at(f)) <= 1e-6 * (1 + sum(abs(at(term)) for term in sp.Add.make_args(f))) for f in zero)

    return list(filter(is_solution, ((a, b) for a in roots(*unknowns) for b in roots(*unknowns[::-1]))))


def remarks_on(rows: Sequence[tuple[Values, str]]) -> Iterator[Paragraph]:
    """Each reason once, with the cases that it is about."""
    for reason in dict.fromkeys(reason for _, reason in rows if reason):
        cases = [str(values.case) for values, own in rows if own == reason]
        yield Paragraph(f"{plural('Case', len(cases))} {', '.join(cases)}: {reason}.")
