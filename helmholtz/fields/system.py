"""Equations on a jet space, and what it is for other expressions to be a matrix times them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import ge, sub
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr, Symbol, Tuple

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.matrices import Array, array, each, gradient, inverse, is_regular, jacobian, modular_image
from helmholtz.errors import InputError, Undecided
from helmholtz.fields.variation import Variation
from helmholtz.geometry.jets import JetSpace
from helmholtz.mechanics.problem import Problem
from helmholtz.pde.ansatz import independent_places
from helmholtz.pde.system import LinearPDE, Unknown
from helmholtz.words import counted

MOST_ROUNDS = 4  # of putting equations in; each lowers the order in the time, and no Lagrangian here has a higher one


class Relation(NamedTuple):
    """Of some expressions to the equations."""

    residuals: Array  # what is left of each where the equations hold
    is_regular: bool  # whether they give the equations back, with no differentiation
    multiplier: Array | None = None  # if they are exactly this matrix times the equations

    @property
    def is_equivalence(self) -> bool:
        return self.is_regular and not np.any(self.residuals)


@dataclass(frozen=True, eq=False)
class FieldSystem:
    problem: Problem
    field: Field

    @classmethod
    def of(cls, problem: Problem, *extra: Expr) -> "FieldSystem":
        """Over a field that also holds the `extra` expressions."""
        jets, hints = problem.jets, [*problem.expressions(), *extra]
        held = jets.among([*jets.dependent, *jets.of_order(1), *Tuple(*hints).free_symbols])
        stated = [*problem.stated(), *extra]
        return cls(problem, Field((*jets.independent, *held), stated, problem.assume, hints=hints))

    def of_lagrangian(self, lagrangian: Element) -> "FieldSystem":
        """With its Euler-Lagrange equations in the place of these."""
        return self.with_equations(-self.euler(lagrangian))

    def with_equations(self, equations: Array) -> "FieldSystem":
        system = FieldSystem(self.problem, self.field)
        vars(system)["equations"] = equations
        return system

    @cached_property
    def jets(self) -> JetSpace:
        return self.problem.jets

    @cached_property
    def time(self) -> Symbol | None:
        return self.problem.time if self.problem.time in self.jets.independent else None

    @cached_property
    def space(self) -> tuple[Symbol, ...]:
        return tuple(s for s in self.jets.independent if s != self.time)

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        """The independent ones, with the time first."""
        return (self.time, *self.space) if self.time else self.space

    @cached_property
    def variation(self) -> Variation:
        return Variation(self.jets, self.jets.dependent, self.variables)

    def by_rates(self, order: int = 1) -> Variation:
        """Of the derivatives of this order by the time, at a fixed time."""
        if self.time is None:
            raise InputError("no variable is the time; if one of them is, name it with `time` (--time NAME)")
        rates = (self.jets.derivative(u, *[self.time] * order) for u in self.jets.dependent)
        return Variation(self.jets, tuple(rates), self.space)

    @cached_property
    def equations(self) -> Array:
        """As typed, or else those of the problem's Lagrangian."""
        p, field = self.problem, self.field
        if p.equations:
            return array(map(field, p.equations))
        return -self.euler(field(p.lagrangian), None if p.dissipation is None else field(p.dissipation))

    def euler(self, lagrangian: Element, dissipation: Element | None = None) -> Array:
        """E(L) + δD/δu_t, which vanishes on the motion."""
        expressions = self.variation.euler(lagrangian)
        return expressions + self.by_rates().euler(dissipation) if dissipation else expressions

    def slopes(self, s: Symbol) -> Array:
        """The derivative of each field by s."""
        return array(self.field(self.jets.derivative(u, s)) for u in self.jets.dependent)

    def divergence(self, flux: Mapping[Symbol, Element]) -> Element:
        return self.field.sum(self.jets.total(f, s) for s, f in flux.items())

    def order(self, *expressions: Element) -> int:
        return max((self.jets.order(x) for e in expressions for x in e.symbols), default=0)

    def check_square(self) -> None:
        if len(self.equations) != len(fields := self.jets.dependent):
            raise InputError(
                f"a Lagrangian gives one equation for each field, but here are "
                f"{counted(len(self.equations), 'equation')} for {', '.join(map(str, fields))}; "
                "list the fields in `coordinates`, leave out any gauge condition, and write fields with a constraint "
                "in their potentials, as B = curl(A)"
            )

    def moving(self, symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
        """The independent variables, and those of the symbols that are fields or their derivatives."""
        return (*self.jets.independent, *self.jets.among(set(symbols)))

    def moving_in(self, entries: Iterable[Element]) -> tuple[Symbol, ...]:
        return self.moving(x for entry in entries for x in entry.symbols)

    def independent_places(self, vectors: Sequence[Iterable[Element]]) -> list[int]:
        """Of the first that are independent over the constants."""
        rows = list(map(list, vectors))
        return independent_places(self.moving_in(x for row in rows for x in row), rows)

    def pde(
        self, equations: Iterable[Any], invertible: Sequence[Array] = (), unknowns: Iterable[Unknown] | None = None
    ) -> LinearPDE:
        """Conditions that must hold all over the jet space."""
        equations = list(filter(None, equations))
        forms = [*equations, *(form for matrix in invertible for form in matrix.flat if form)]
        variables = self.moving_in(forms)
        return LinearPDE.of(self.field, variables, equations, invertible, unknowns)

    @cached_property
    def leaders(self) -> tuple[Symbol, ...]:
        """A derivative for each equation to be solved for: linear ones first, and those highest in the time."""
        chosen, ranked = list[Symbol](), self._ranked({x for e in self.equations for x in e.symbols})
        for must_be_linear in True, False:
            for x in (x for x in ranked if x not in chosen and len(chosen) < len(self.equations)):
                slopes = jacobian(self.equations, [*chosen, x])
                is_linear = not any(c.depends_on(*chosen, x) for c in slopes.flat)
                if (is_linear or not must_be_linear) and modular_image(slopes).rank() > len(chosen):
                    chosen.append(x)
        if len(chosen) < len(self.equations):
            raise Undecided("some of the equations are combinations of the others")
        return tuple(chosen)

    @cached_property
    def highest(self) -> tuple[Symbol, ...]:
        """For as many equations as can be solved together, a derivative of that equation's own order."""
        chosen: list[Symbol] = []
        for k, e in enumerate(ordered := sorted(self.equations, key=self.order)):
            own = [x for x in self._ranked(e.symbols) if self.jets.order(x) == self.order(e)]
            ranks = ((x, modular_image(jacobian(ordered[: k + 1], [*chosen, x])).rank()) for x in own)
            chosen += islice((x for x, rank in ranks if rank > len(chosen)), 1)
        return tuple(chosen)

    def _ranked(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        held = self.jets.among(symbols)
        return sorted(held, key=lambda x: (-held[x].by.count(self.variables[0]), -len(held[x].by)))

    @cached_property
    def _inverse_symbol(self) -> Array:
        if (found := inverse(jacobian(self.equations, self.leaders))) is None:
            raise Undecided("the equations could not be solved for their highest derivatives")
        return found

    @cached_property
    def solved(self) -> Mapping[Symbol, Element]:
        """The value of each leader."""
        values = array(map(self.field, self.leaders)) - self._inverse_symbol @ self.equations
        if any(c.depends_on(*self.leaders) for c in self._inverse_symbol.flat):
            raise Undecided("the equations are linear in none of their derivatives")
        return dict(zip(self.leaders, values))

    def relation(self, expressions: Array) -> Relation:
        for sign in 1, -1:
            if len(expressions) == len(self.equations) and not np.any(expressions - self.equations * sign):
                units = np.identity(len(expressions), dtype=int).tolist()
                return Relation(expressions * 0, True, each(self.field, array(units) * sign))
        multiplier = array([gradient(e, self.leaders) for e in expressions]) @ self._inverse_symbol
        residuals = expressions - multiplier @ self.equations
        if not np.any(residuals) and not any(c.depends_on(*self.leaders) for c in multiplier.flat):
            return Relation(residuals, is_regular(multiplier), multiplier)
        try:
            residuals, slopes = (each(lambda x: x.subs(self.solved), m) for m in (expressions, multiplier))
        except ZeroDivisionError:
            raise Undecided("the Lagrangian is not smooth where the equations hold") from None
        if not any(map(is_nonzero, residuals)):
            return Relation(residuals, is_regular(slopes))
        left = each(self.on_solutions, residuals)
        return Relation(left, any(map(is_nonzero, left)) and is_regular(slopes))

    def on_solutions(self, f: Element) -> Element:
        """With the derivatives of the equations put in too, as far as that comes to an end."""
        variation = self.variation
        leaders = variation.places(self.leaders)
        for _ in range(MOST_ROUNDS):
            values = {
                x: variation.total(self.solved[leader], tuple(map(sub, index, own)))
                for x, (a, index) in variation.places(f.symbols).items()
                for leader, (b, own) in leaders.items()
                if a == b and all(map(ge, index, own))
            }
            if not values:
                break
            f = f.subs(values)
        return f

    def follows_from(self, lagrangian: Element, dissipation: Element | None = None) -> bool:
        return self.relation(self.euler(lagrangian, dissipation)).is_equivalence

    @cached_property
    def is_evolutionary(self) -> bool:
        """Whether they give the rate of each field from the fields at that time."""
        if self.time is None or len(self.equations) != len(self.jets.dependent):
            return False
        held = self.jets.among({x for e in self.equations for x in e.symbols})
        rates = [x for x, jet in held.items() if self.time in jet.by]
        if set(rates) != set(self.by_rates().bases):
            return False
        slopes = jacobian(self.equations, rates)
        return not any(c.depends_on(*rates) for c in slopes.flat) and is_regular(slopes)

    @cached_property
    def cleared(self) -> Array:
        """Without denominators that hold the highest derivatives: Euler-Lagrange expressions have none."""

        def cleared(e: Element) -> Element:
            top = self.order(e)
            poles = zip(divisors([e]), e.denominator.values())
            return e * self.field.product(f**k for f, k in poles if top and self.order(f) == top)

        return each(cleared, self.equations)
