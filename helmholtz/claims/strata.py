"""What is claimed of a row in a table of cases."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.chains import Chain
from helmholtz.algebra.element import Element
from helmholtz.algebra.locus import Locus, ParameterSpace, maximal
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.reasons import Unrelated
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, subtracted
from helmholtz.claims.writing import Writer, expanded
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.integrated import Integrated, integrated
from helmholtz.pde.strata import Case
from helmholtz.pde.verdict import EXACT, USELESS_ERROR, rounded_up


@dataclass(frozen=True, eq=False)
class Delimited(Claim[Fields]):
    """These polynomials cut out a locus less the earlier ones, and real values are left in it."""

    locus: Locus
    earlier: Sequence[Locus]
    family: Problem

    @cached_property
    def _solved(self) -> Integrated | None:
        return integrated(self.locus, frozenset(self.family.names())) if isinstance(self.locus, Chain) else None

    def holds(self) -> bool:
        if self._solved and any(map(self._solved.reduce, self.locus.residual)):
            return False
        return not self.locus.is_empty and not any(other.contains(self.locus) for other in self.earlier)

    def statement(self, write: Writer) -> Fields:
        locus = self.locus
        parts = maximal(part for other in self.earlier for part in locus.meet(other))
        zero = locus.equations(locus.space.whole)
        excluded = sorted((p.equations(locus) for p in parts), key=lambda fs: (len(fs), sum(f.size for f in fs)))

        equation = partial(_equation, write, space=locus.space)
        stated = {
            "zero": tuple(write.aside(f, form=expanded) for f in zero),
            "nonzero": tuple(write.aside(fs, form=_zero_with_all) for fs in excluded),
            "_equations": tuple(map(equation, zero)),
            "_excluded": tuple(tuple(map(equation, fs)) for fs in excluded),
            "_unrelated": unrelated(self.family),
        }
        return stated | self._in_closed_form(write, self._solved, excluded) if self._solved else stated

    def _in_closed_form(self, write: Writer, solved: Integrated, excluded: Sequence[Sequence[Element]]) -> Fields:
        """What is excluded becomes a condition on the constants of integration, or on the other unknowns."""
        space = solved.space
        values = {write.aside(f, form=expanded): write.aside(value, form=tidy) for f, value in solved.values}
        equations = tuple(sp.Eq(f, value, evaluate=False) for f, value in values.items())
        if not solved.is_complete:
            return {"generic_solution": {str(f): value for f, value in values.items()}, "_in_general": equations}
        conditions = ([_plain(x) for x in space.parts(map(solved.reduce, fs))] for fs in excluded)
        left = [dict.fromkeys(_equation(write, x) for x in xs) for xs in conditions if all(x.symbols for x in xs)]
        left = [own for own in left if not any(other.keys() < own.keys() for other in left)]
        return {
            "solution": {str(f): value for f, value in values.items()},
            "_equations": equations,
            "_excluded": tuple(dict.fromkeys(map(tuple, left))),
        }


@dataclass(frozen=True, eq=False)
class Settled(Claim[Mapping[str, Any]]):
    """The verdict or the count of a case, which is exact or has a bound on its error."""

    case: Case
    fields: Mapping[str, Any]  # the same, under the names that a record gives them

    def holds(self) -> bool:
        is_settled = self.case.exists is not None or not self.case.is_defined
        return is_settled and self.case.error <= USELESS_ERROR

    def statement(self, write: Writer) -> Mapping[str, Any]:
        return self.fields

    def denials(self, statement: Mapping[str, Any]) -> Collection[str]:
        """No test at a point covers a whole case, in which rounding may hide further special values."""
        stated = [name for name, value in statement.items() if value is not None]
        return [name for name in stated if name not in ("verdict", "valid") or self.case.exists is False]


@dataclass(frozen=True, eq=False)
class Covers(Claim[Mapping[str, Any]]):
    """Each value that `assume` allows lies in one of these cases, for generic values of the other constants."""

    problem: Problem
    cases: Sequence[Case]
    fields: Mapping[str, Any]  # what they are cases of, under the names that a record gives it
    granted: Region

    def holds(self) -> bool:
        """Cases are only ever cut from the whole, so it is enough that none is left out: an open one must say why."""
        is_open = (case for case in self.cases if case.exists is None and case.is_defined)
        return all(case.is_pending or case.reason or case.sides for case in is_open)

    def statement(self, write: Writer) -> Mapping[str, Any]:
        return self.fields

    def region(self) -> Region:
        problem = self.problem
        others = tuple(f for f in problem.functions if f not in problem.unknown_functions)
        assumed = Region((*problem.assumed_of_unknowns(), *unrelated(problem)))
        return assumed & self.granted & generically(replace(problem, unknowns=(), functions=others))

    def denials(self, statement: Mapping[str, Any]) -> Collection[str]:
        return ["complete"]


class Tabulates(Covers):
    """The cases are a table, whose last row has all the values that are left."""

    def holds(self) -> bool:
        last = self.cases[-1].locus
        return super().holds() and last.contains(last.space.whole)

    def statement(self, write: Writer) -> Mapping[str, Any]:
        error = max(case.error for case in self.cases)
        certificate = {"method": "jets", "error_probability": rounded_up(error)} if error else EXACT
        return {**self.fields, "certificate": certificate}

    def denials(self, statement: Mapping[str, Any]) -> Collection[str]:
        return ()


def unrelated(problem: Problem) -> tuple[Unrelated, ...]:
    """One for each unknown function that has several lists of arguments."""
    uses = (_applications(sp.Tuple(*problem.stated()), f) for f in problem.unknown_functions)
    return tuple(Unrelated(own) for own in uses if own[1:])


def _applications(stated: sp.Tuple, f: Expr) -> tuple[Expr, ...]:
    """A derivative at an expression, such as f'(2*x), is written with a dummy."""
    shifted = (x for x in stated.atoms(sp.Subs) if x.has(f.func))
    plain = stated.xreplace({x: next(iter(x.atoms(f.func))).subs(dict(zip(x.variables, x.point))) for x in shifted})
    return tuple(sorted(plain.atoms(f.func), key=str))


def maybe_empty(cases: Sequence[Case]) -> tuple[int, ...]:
    """The numbers of those that say something, and in which no real value was found."""
    return tuple(k for k, case in enumerate(cases, 1) if case.exists is not None and not case.locus.is_inhabited)


def _zero_with_all(polynomials: Sequence[Element], _: Sequence[Symbol]) -> Expr:
    return sp.Add(*(f.expr() ** 2 for f in polynomials)) if polynomials[1:] else polynomials[0].expr()


def _plain(x: Element) -> Element:
    """With the same zeros."""
    return x.field.product(f for f, k in x.factors()[1] if k > 0)


def _equation(write: Writer, f: Element, space: ParameterSpace | None = None) -> sp.Eq:
    return sp.Eq(*(write.aside(side, form=expanded) for side in _sides(f, space)), evaluate=False)


def _sides(f: Element, space: ParameterSpace | None) -> tuple[Element, Element]:
    """Of f = 0, solved for an unknown constant where that needs no division by another, or by an unknown function."""
    for x in space.unknowns if space else ():
        slope = f.diff(x)
        if space and slope and not space.occurs_in(slope) and f.numerator.total_degree() <= 1 + len(slope.symbols):
            return f.field(x), f.field(x) - f / slope
    return f + subtracted(f), subtracted(f)
