"""The members of a family on one variety of its unknowns, as a problem of their own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Basic, Expr, Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.varieties import Chart, ParameterSpace, Variety
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.trials import coefficients_in

MOST_UNKNOWNS = 8


def parameter_space(problem: Problem, field: Field) -> ParameterSpace:
    """The values that `assume` allows."""
    if len(problem.unknowns) > MOST_UNKNOWNS:
        raise InputError(f"{len(problem.unknowns)} unknowns are past the limit of {MOST_UNKNOWNS}; fix some with --set")
    stated = [r for r in problem.assume if r.free_symbols.isdisjoint(field.variables)]
    positive = [field(r.gts - r.lts) for r in stated if r.rel_op in "<>"]
    return ParameterSpace(field, problem.unknowns, positive, [field(r.lhs - r.rhs) for r in stated if r.rel_op == "!="])


@dataclass(frozen=True, eq=False)
class Members:
    """An unknown that solves a quadratic is put in as one root. Answers are written in the unknown again, so that
    they hold for the other root too."""

    family: Problem
    variety: Variety

    @property
    def problem(self) -> Problem:
        """Raises Undecided where the variety cannot be solved with at most one square root."""
        return _at(self.with_residual, {x: centre + root for x, centre, root in self._roots()})

    @property
    def with_residual(self) -> Problem:
        """With only the rational values put in. Its answers hold modulo `chart(field)`."""
        return _at(self.family, {x: value.expr() for x, value in self.variety.chart.values.items()})

    def chart(self, field: Field) -> Chart:
        return Chart({}, tuple(field(f.expr()) for f in self.variety.chart.residual))

    def restored(self, x: Element) -> Expr:
        expr = x.expr()
        for unknown, centre, root in self._roots():
            value = x.field(root)
            for g in [g for g in value.generators if g.kind == "root"][-1:]:
                expr = expr.subs(g.expr, (unknown - centre) / (value / g.element).expr())
        return expr

    def failures(self, needed: Iterable[Element]) -> tuple[list[Variety], list[Element]]:
        """The parts of the variety on which one of these vanishes identically; and the factors that cannot be told."""
        variety, main, untold = self.variety, self.variety.space.field, []
        unknowns, parts = set(self.family.unknowns), [v for x in variety.chart.divisors for v in variety.where([x])]
        for f in (f for x in needed for f, k in x.factors()[1] if k > 0 and f.symbols & unknowns):
            if all(g.kind == "symbol" or g.symbols.isdisjoint(unknowns) for g in f.generators):
                parts += variety.where(main(c.expr()) for c in coefficients_in(f, f.field.variables))
            else:
                untold.append(f)
        return parts, untold

    def _roots(self) -> list[tuple[Symbol, Expr, Expr]]:
        """The unknown, and the two terms of its value."""
        if not (residual := self.variety.chart.residual):
            return []
        for x in self.family.unknowns:
            if len(residual) == 1 and (a := residual[0].diff(x).diff(x) / 2) and x not in a.symbols:
                shift = residual[0].diff(x) / (2 * a)
                return [(x, (a.field(x) - shift).expr(), sp.sqrt(sp.factor((shift**2 - residual[0] / a).expr())))]
        raise Undecided("these values are not given by rational functions and one square root")


def _at(problem: Problem, values: Mapping[Symbol, Expr]) -> Problem:
    def put(x: Basic) -> Basic:
        return x.xreplace(values)

    left = tuple(x for x in problem.unknowns if x not in values)
    assume = tuple(r for r in map(put, problem.assume) if r.free_symbols)
    return replace(problem.mapped(put), unknowns=left, assume=assume)
