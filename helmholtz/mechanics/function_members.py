"""The members of a family whose unknown functions satisfy some differential equations."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from helmholtz.algebra.chains import Chain
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.errors import Undecided
from helmholtz.mechanics.members import Members
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.integrated import Integrated, integrated
from helmholtz.pde.trials import coefficients_in


def members_of(family: Problem, locus: Locus) -> Members:
    return FunctionMembers(family, locus) if isinstance(locus, Chain) else Members(family, locus)


@dataclass(frozen=True, eq=False)
class FunctionMembers(Members):
    """They are a problem of their own where the equations can be solved. That has the constants of integration."""

    locus: Chain

    @cached_property
    def solved(self) -> Integrated | None:
        return integrated(self.locus, frozenset(self.family.names()))

    @property
    def problem(self) -> Problem:
        if (solved := self.solved) is None:
            raise Undecided("the equations for these functions were not solved")
        family, field = self.family, self.locus.space.field

        def put(expr: Expr) -> Expr:
            leaves = expr.atoms(AppliedUndef, sp.Derivative, sp.Subs, sp.Symbol)
            unknown = (x for x in leaves if _names(x) & {c.name for c in family.unknowns})
            return expr.xreplace({x: solved.reduce(field(x)).expr() for x in sorted(unknown, key=str)})

        problem = replace(family, functions=(), unknowns=()).mapped(put)
        left = {name for x in problem.stated() for name in _names(x)}
        return replace(
            problem,
            functions=tuple(f for f in family.functions if f.func.__name__ in left),
            unknowns=(*(c for c in family.unknowns if c.name in left), *solved.constants),
        )

    @property
    def with_residual(self) -> Problem:
        return self.problem

    def chart(self, field: Field) -> Locus:
        return ParameterSpace(field, ()).whole

    def restored(self, x: Element) -> Expr:
        return x.expr()

    def failures(self, needed: Iterable[Element]) -> tuple[list[Locus], list[Element]]:
        """No part is split off: what must not vanish is stated."""
        names = {c.name for c in self.problem.unknowns}
        functions = {f.func.__name__ for f in self.problem.unknown_functions}

        def may_vanish(f: Element) -> bool:
            held = _names(f.expr())
            if held & functions or any(g.kind != "symbol" for g in f.generators):
                return bool(held & names)
            return all(_names(c.expr()) & names for c in coefficients_in(f, f.field.variables))

        return [], [f for x in needed for f, k in x.factors()[1] if k > 0 and may_vanish(f)]


def _names(expr: Expr) -> set[str]:
    return {x.name for x in expr.atoms(AppliedUndef, sp.Symbol)}
