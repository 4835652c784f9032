"""The members of a family on one locus of its unknowns, as a problem of their own."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.anchor import radicands
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.chains import FunctionSpace
from helmholtz.algebra.element import Element, rational
from helmholtz.algebra.field import Field
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.matrices import determinant, jacobian
from helmholtz.algebra.real import Bounds
from helmholtz.algebra.univariate import coefficients, completed_square
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import ddot
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.sides import Side
from helmholtz.pde.strata import Family, Where
from helmholtz.pde.trials import coefficients_in

MOST_UNKNOWNS = 8


def check_few_unknowns(problem: Problem) -> None:
    """For questions that have no ansatz. The sides of a wall are fixed before any function is."""
    walls = sp.Tuple(*problem.stated()).atoms(sp.Abs, sp.sign, sp.Heaviside)
    if held := [f for f in problem.unknown_functions if any(wall.has(f.func) for wall in walls)]:
        raise InputError(f"the unknown {held[0]} stands in an abs or a sign; make all of that the unknown function")
    if len(problem.unknowns) > MOST_UNKNOWNS:
        raise InputError(f"{len(problem.unknowns)} unknowns are past the limit of {MOST_UNKNOWNS}; fix some with --set")


def parameter_space(problem: Problem, field: Field) -> ParameterSpace:
    """The values that `assume` allows, and at which the equations are real."""
    unknowns, moving = set(problem.unknowns), field.variables
    # What is not a polynomial would add its functions to the field, so it counts only if it bounds constants alone.
    stated = [r for r in problem.assume if r.free_symbols.isdisjoint(moving) or _is_polynomial(r.lhs - r.rhs, problem)]
    roots = radicands([*problem.stated(), *(r.lhs - r.rhs for r in stated)])
    signs = [x for x in field.signs if x.symbols.isdisjoint(unknowns | moving)]
    with field.tentatively():
        bounds = Bounds(
            (*signs, *(field(r.gts - r.lts) for r in stated if r.rel_op in ("<", ">"))),
            (
                *(field(r.gts - r.lts) for r in stated if r.rel_op in ("<=", ">=")),
                *(field(x) for x in roots if x.free_symbols.isdisjoint(moving) and not x.has(sp.Float)),
            ),
            tuple(field(r.lhs - r.rhs) for r in stated if r.rel_op == "!="),
        )
    if functions := [f.func.__name__ for f in problem.unknown_functions]:
        return FunctionSpace(field, problem.unknowns, functions, bounds)
    return ParameterSpace(field, problem.unknowns, bounds)


def _is_polynomial(x: Expr, problem: Problem) -> bool:
    """In the variables, the unknown functions and their derivatives."""
    functions = [f.func for f in problem.unknown_functions]
    jets = x.atoms(*functions) | {d for d in x.atoms(sp.Derivative, sp.Subs) if d.has(*functions)} if functions else ()
    return bool(x.xreplace({jet: sp.Dummy() for jet in jets}).is_polynomial())


def is_excluded(problem: Problem, values: Mapping[Expr, Expr]) -> bool:
    """Whether these values of the unknowns plainly break `assume`, given the constants that it makes positive."""
    strict = (r for r in problem.assume if isinstance(r, sp.Gt | sp.Lt))
    signs = {r.gts: sp.Dummy(positive=True) for r in strict if r.gts.is_Symbol and r.lts.is_nonnegative}
    differences = ((r.func, (r.lhs - r.rhs).xreplace(values).xreplace(signs)) for r in problem.assumed_of_unknowns())
    return any(x.is_real is False or x is sp.nan or compare(x, 0) is sp.S.false for compare, x in differences)


def side_of(problem: Problem, space: ParameterSpace, where: Where, family: Family) -> Side:
    """With the inequalities that say for which values of the unknowns there is such a side."""
    field, typed = space.field, sp.Tuple(*problem.stated())
    if not sp.Tuple(*where).has(*problem.unknowns):
        return Side(where, family)
    stated = [*(r.gts - r.lts for r in problem.assume if r.rel_op != "!="), *radicands(problem.stated())]
    region = [x for x in stated if x.free_symbols & field.variables and not x.has(sp.Float)]
    has_steps = any(step.has(*problem.unknowns) for step in typed.atoms(sp.sign, sp.Heaviside))
    return Side(where, family, [field(r.gts - r.lts) for r in where], list(map(field, region)), has_steps)


def divided_out(problem: Problem, space: EvolutionSpace) -> list[Element]:
    """What was divided by on the way from the typed problem to its accelerations, and may have left no trace."""
    field, accelerations = space.field, list(map(ddot, problem.coordinates))
    unknowns = (*problem.unknowns, *(f.func for f in problem.unknown_functions))
    typed = sp.Tuple(*problem.equations, *problem.constraints, *problem.definitions.values(), problem.lagrangian or 0)
    found = [power.base for power in typed.atoms(sp.Pow) if power.exp.is_negative]
    needed = [field(x) for x in sorted(found, key=str) if x.has(*unknowns) and not x.has(*accelerations)]
    solved = [(problem.constraints, list(space.solved)), (problem.definitions.values(), space.velocities)]
    for functions, velocities in solved:
        if len(functions) == len(velocities) and sp.Tuple(*functions).has(*unknowns):
            needed.append(determinant(jacobian(list(map(field, functions)), velocities)))
    return list(filter(None, needed))


@dataclass(frozen=True, eq=False)
class Members:
    """An irrational unknown is put in as one root, unless the equations can do without it. Answers are written in the
    unknown again, so that they hold for the other roots too."""

    family: Problem
    locus: Locus

    @property
    def problem(self) -> Problem:
        """Raises Undecided where the locus cannot be solved with at most one root."""
        if self._reduced is not None:
            return self._reduced
        roots = {x: centre + root for x, centre, root in self._roots()}
        either = tuple(r for r in self.with_residual.assume if r.free_symbols.isdisjoint(roots))
        return _at(replace(self.with_residual, assume=either), roots)

    @property
    def with_residual(self) -> Problem:
        """With only the rational values put in. Its answers hold modulo `chart(field)`."""
        return _at(self.family, {x: value.expr() for x, value in self.locus.chart.values.items()})

    @cached_property
    def _reduced(self) -> Problem | None:
        """Modulo the one equation that is left, if that rids them of one of its unknowns. The others are then free."""
        chart, problem = self.locus.chart, self.with_residual
        if len(chart.residual) != 1:
            return None
        tied, field = chart.residual[0].symbols & set(problem.unknowns), self.locus.space.field
        with field.tentatively():
            unassuming = replace(problem, assume=())
            reduced = unassuming.mapped(lambda x: chart.reduce(field(x)).expr() if x.args and x.has(*tied) else x)
        if not (gone := tied - sp.Tuple(*replace(reduced, unknowns=()).stated()).free_symbols):
            return None
        assume = tuple(r for r in problem.assume if not r.has(*gone))
        return replace(reduced, unknowns=tuple(x for x in problem.unknowns if x not in gone), assume=assume)

    def chart(self, field: Field) -> Locus:
        """What is left of its equations, in a field of `with_residual`."""
        residual = tuple(field(f.expr()) for f in self.locus.chart.residual)
        return Locus(ParameterSpace(field, self.family.unknowns), residual=residual)

    def restored(self, x: Element) -> Expr:
        expr = x.expr()
        for unknown, centre, root in self._roots():
            value = x.field(root)
            for g in [g for g in value.generators if g.kind == "root"][-1:]:
                expr = expr.subs(g.expr, (unknown - centre) / (value / g.element).expr())
        return expr

    def failures(self, needed: Iterable[Element]) -> tuple[list[Locus], list[Element]]:
        """The parts of the locus on which one of these vanishes identically; and the factors that cannot be told."""
        locus, main, untold = self.locus, self.locus.space.field, []
        unknowns, parts = set(self.family.unknowns), locus.uncharted()
        for f in (f for x in needed for f, k in x.factors()[1] if k > 0 and f.symbols & unknowns):
            if not kinks([f]) and all(g.kind == "symbol" or g.symbols.isdisjoint(unknowns) for g in f.generators):
                parts += locus.where(main(c.expr()) for c in coefficients_in(f, f.field.variables))
            else:
                untold.append(f)
        return parts, untold

    def _roots(self) -> list[tuple[Symbol, Expr, Expr]]:
        """The unknown, and the two terms of its value."""
        if not (residual := self.locus.chart.residual) or self._reduced is not None:
            return []
        for x in self.family.unknowns:
            if len(residual) == 1 and (completed := completed_square(residual[0], x)):
                _, centre, square = completed
                return [(x, centre.expr(), sp.sqrt(sp.factor(square.expr())))]
            terms = coefficients(residual[0], residual[0].field.generator(x))
            if len(residual) == 1 and terms[2:] and not any(terms[1:-1]) and (power := (-terms[0] / terms[-1]).number):
                return [(x, sp.S.Zero, sp.real_root(rational(power), len(terms) - 1))]
        raise Undecided("these values are not given by rational functions and one root")


def _at(problem: Problem, values: Mapping[Symbol, Expr]) -> Problem:
    left = tuple(x for x in problem.unknowns if x not in values)
    return replace(problem.mapped(lambda x: x.xreplace(values)), unknowns=left)


@contextmanager
def of_members(what: str) -> Iterator[None]:
    """An `attempt` on members. The family was good input, so a member that cannot be posed is only left out."""
    with attempt(what, logging.INFO):
        try:
            yield
        except InputError as why:
            raise Undecided(str(why)) from None
