"""A table of cases in words and as a picture."""

from collections.abc import Iterator, Sequence

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.sampling import Sample
from helmholtz.errors import Undecided
from helmholtz.pde.reasons import Freedom
from helmholtz.results import strata
from helmholtz.results.strata import CountedIntegrals, IntegralStratum, Values
from helmholtz.views.answers import parts
from helmholtz.views.document import Block, Contour, Curve, Formula, Heading, Paragraph, Part, Plot, listed, table_of
from helmholtz.views.printing import with_primes
from helmholtz.views.wording import Words
from helmholtz.words import counted, plural, series

GRID = 301
LONGEST = 120  # operations in the conditions that a table spells out
LONGEST_BELOW = 1500  # and in those that follow it


def _counted_integrals(reason: CountedIntegrals) -> str:
    speeds = "momenta" if reason.has_momenta else "velocities" if reason.has_positions else "variables"
    narrowed = (
        "" if reason.top is None else ", with coefficients of degree {top} in the functions that the equations hold"
    )
    return f"integrals free of the time and of degree at most {{degree}} in the {speeds}" + narrowed


WORDS: Words = {
    strata.Splitting: "splitting the values of the unknowns",
    strata.Confirming: "confirming each case",
    strata.Solving: "looking for Lagrangians in case {case}",
    strata.Undefined: "the equations are undefined, or cannot be solved as they are at other values",
    strata.Pending: "the time budget ended before these values were examined",
    strata.MaybeEmpty: lambda r: f"{plural('case', len(r.cases))} {{cases}} may be empty: no real value was found",
    strata.InfinitelyMany: lambda r: f"they depend on {Freedom(r.freedom)}",
    CountedIntegrals: _counted_integrals,
}


def special_integrals(rows: Sequence[IntegralStratum], class_: str, time: Symbol) -> Iterator[Block]:
    yield Heading(f"Special values{apart(rows)}")
    cells = (
        (str(s.case), in_words(s, len(rows) == 1), _count(s) + _with_time(s, time) + _with_darboux(s)) for s in rows
    )
    yield table_of(["case", "values", "integrals"], cells)
    yield Paragraph("Counted exactly, up to linear dependence and with their products: ", class_, ".")
    if any(s.darboux or _with_time(s, time) for s in rows):
        yield Paragraph("What is marked as found is not counted: there may be more of it, here or at other values.")
    yield from remarks_on([(s, s.reason) for s in rows])
    for s in (s for s in rows if (s.integrals and s.zero) or s.darboux):
        yield parts.case(s.case, s.assumptions)
        yield from (Formula(f"I_{k}", f) for k, f in enumerate(s.integrals if s.zero else (), 1))
        for k, (p, cofactor) in enumerate(zip(s.darboux, s.cofactors), 1):
            yield from (Formula(f"P_{k}", p, "Darboux polynomial"), Formula(f"K_{k}", cofactor, "its cofactor"))


def apart(rows: Sequence[Values]) -> str:
    """For a headline: that one unknown function at several arguments was taken for several."""
    uses = [series(list(map(with_primes, a.applications))) for a in rows[0]._unrelated]
    return f", with {'; '.join(uses)} as unrelated functions" if uses else ""


def plane_of_integrals(unknowns: Sequence[Symbol], rows: Sequence[IntegralStratum]) -> Iterator[Plot]:
    return plane(unknowns, [(s, _count(s) if s.dimension is None else counted(s.dimension, "integral")) for s in rows])


def _count(stratum: IntegralStratum) -> str:
    return "no count" if stratum.dimension is None else str(stratum.dimension)


def _with_time(stratum: IntegralStratum, time: Symbol) -> str:
    count = sum(f.has(time) for f in stratum.integrals)
    return f", and {count} found with the time" if count else ""


def _with_darboux(stratum: IntegralStratum) -> str:
    return f"; {counted(len(stratum.darboux), 'Darboux polynomial')} found" if stratum.darboux else ""


def in_words(values: Values, is_alone: bool = False) -> list[Part]:
    if not values._equations:
        return ["all values" if is_alone else "all other values"]
    if _is_long(values):
        place = "the JSON" if sp.count_ops(values.zero) > LONGEST_BELOW else "the lines below"
        return [f"the zeros of {counted(len(values.zero), 'long polynomial')}, given in {place}"]
    if sp.count_ops(values.nonzero) > LONGEST:
        return [*listed(values._equations), "; outside the cases above"]
    return spelled_out(values)


def _is_long(values: Values) -> bool:
    return values.solution is None and sp.count_ops(values.zero) > LONGEST


def spelled_out(values: Values) -> list[Part]:
    single = [sp.Ne(*e[0].args, evaluate=False) for e in values._excluded if len(e) == 1]
    words = listed([*values._equations, *single])
    for *others, last in (e for e in values._excluded if len(e) > 1):
        negation = "not both " if len(others) == 1 else "not all of "
        words += [f"; {negation}" if words else negation, *listed(others), " and ", last]
    return words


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


def remarks_on(rows: Sequence[tuple[Values, str]]) -> Iterator[Block]:
    """The equations that are too long for the table; then each reason once, with the cases that it is about."""
    for values in (values for values, _ in rows if _is_long(values) and sp.count_ops(values.zero) <= LONGEST_BELOW):
        yield Paragraph(f"Case {values.case}, outside the cases before it:")
        yield from (Formula(f, 0) for f in values.zero)
    for values in (values for values, _ in rows if values._in_general):
        yield Paragraph(f"Case {values.case} is solved by ", *listed(values._in_general), "; it may hold more.")
    for reason in dict.fromkeys(reason for _, reason in rows if reason):
        cases = [str(values.case) for values, own in rows if own == reason]
        yield Paragraph(f"{plural('Case', len(cases))} {', '.join(cases)}: ", reason, ".")
