"""The terms of the equations, numbered, with the conditions on their coefficients."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.matrices import Row
from helmholtz.algebra.sampling import Sample
from helmholtz.algebra.span import Span
from helmholtz.algebra.tidy import brief
from helmholtz.inverse.repair.conditions import Friction, conditions, is_frictional
from helmholtz.inverse.repair.implied import Implied
from helmholtz.inverse.repair.terms import Terms, brackets_of, monomials, relations, terms_of, total
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.pairing import Pairing
from helmholtz.mechanics.problem import Problem

MOST_PERMUTED = 3  # equations, up to which every order is tried
NEAR_ORIGIN = 0.3  # where the sign of a mass is read: sines, cosines and radii are all positive there


class Slot(NamedTuple):
    """A term of the equation of coordinate `row`. One that was not typed has the coefficient 0."""

    row: int
    shape: Expr
    coefficient: Expr
    hints: frozenset[Expr] = frozenset()  # products of constants that other terms suggest for its coefficient


class Bracket(NamedTuple):
    """Several terms that were typed as one product; or the reaction to those of another equation, which was not."""

    row: int
    product: Expr
    shares: Mapping[int, Expr]  # its part of the coefficient of each slot
    factor: int = 1  # as typed: 0 for a reaction


@dataclass(frozen=True, eq=False)
class Ledger:
    """Equation a is `factors[a]` times the sum of its slots and of its `inputs`, which no repair touches."""

    space: EvolutionSpace
    numbers: tuple[int, ...]  # for each coordinate, the place of its equation as typed
    typed: tuple[Expr, ...]
    inputs: tuple[Expr, ...]
    slots: tuple[Slot, ...]
    factors: tuple[Expr, ...]
    friction: Friction
    groups: tuple[tuple[Expr, ...], ...]  # the brackets of each equation that a number was multiplied into

    @classmethod
    def of(cls, problem: Problem, space: EvolutionSpace, numbers: Sequence[int], friction: Friction) -> "Ledger":
        variables, typed = {*space.variables, *space.accelerations}, [problem.equations[k] for k in numbers]
        inputs, slots = [], list[Slot]()
        for a, (x, equation) in enumerate(zip(space.coordinates, typed)):
            known = -problem.forces.get(x, sp.S.Zero) * upright(equation, space.accelerations[a])
            terms = terms_of(equation - known, variables)
            inputs.append(known + total({shape: c for shape, c in terms.items() if _is_input(space, shape)}))
            kept = {s: c for s, c in terms.items() if not _is_input(space, s) and space.field(c)}
            slots += [Slot(a, shape, kept[shape]) for shape in sorted(kept, key=sp.default_sort_key)]
        ones, groups = (sp.S.One,) * len(typed), tuple(problem.groups.get(equation, ()) for equation in typed)
        return cls(space, tuple(numbers), tuple(typed), tuple(inputs), tuple(slots), ones, friction, groups)

    @cached_property
    def variables(self) -> set[Symbol]:
        return {*self.space.variables, *self.space.accelerations}

    @cached_property
    def accelerations(self) -> set[Symbol]:
        return set(self.space.accelerations)

    @cached_property
    def by_row(self) -> list[list[int]]:
        """The places of the slots of each equation."""
        rows: list[list[int]] = [[] for _ in self.typed]
        for k, slot in enumerate(self.slots):
            rows[slot.row].append(k)
        return rows

    @property
    def is_multiplied(self) -> bool:
        return any(factor != 1 for factor in self.factors)

    @cached_property
    def signs(self) -> tuple[int, ...]:
        """They make the mass of each coordinate positive, whichever side it was typed on."""
        return tuple(map(upright, self.typed, self.space.accelerations))

    @cached_property
    def is_solved(self) -> bool:
        """For the accelerations, so that no mass is to be seen."""
        inertial = [s for s in self.slots if self.is_inertial(s) and s.coefficient != 0]
        return all(s.shape.is_Symbol and abs(s.coefficient) == 1 for s in inertial) and len(inertial) == len(self.typed)

    @cached_property
    def conditions(self) -> list[Row]:
        return conditions(self.space, [(slot.row, self.element(slot)) for slot in self.slots], self.friction)

    @cached_property
    def brackets(self) -> list[Bracket]:
        places, found = {slot[:2]: k for k, slot in enumerate(self.slots)}, []
        for factor, products in (1, self._products), (0, self._reactions):
            for a, product in products:
                terms = terms_of(product, self.variables)
                if len(terms) > 1 and all((a, shape) in places for shape in terms):
                    found.append(Bracket(a, product, {places[a, shape]: c for shape, c in terms.items()}, factor))
        return found

    @cached_property
    def _products(self) -> list[tuple[int, Expr]]:
        return [
            (a, product)
            for a, (equation, groups) in enumerate(zip(self.typed, self.groups))
            for product in dict.fromkeys(
                [*groups, *(p for part in (equation, *groups) for p in brackets_of(part, self.variables))]
            )
            if product != equation and product != -equation
        ]

    @cached_property
    def _reactions(self) -> list[tuple[int, Expr]]:
        """A spring or a damper between two bodies pushes both. These are the forces that the second one lacks."""
        q, u, found = self.space.coordinates, self.space.velocities, []
        typed = {(slot.row, slot.shape) for slot in self.slots if slot.coefficient != 0}
        for a, product in self._products:
            if (
                product.has(*self.space.accelerations)
                or len(pair := {*self.space.jets.places(product.free_symbols)}) != 2
            ):
                continue
            b = max(pair - {a})
            is_relative = a in pair and product.xreplace({q[a]: q[b], u[a]: u[b]}) == 0
            is_felt = any((b, s) in typed for s in terms_of(product, self.variables) if s.has(q[a], u[a]))
            found += [(b, -product * self.signs[a] * self.signs[b])] if is_relative and not is_felt else []
        return found

    @cached_property
    def widened(self) -> "Ledger":
        """With a slot for each term that the typed ones imply."""
        slots, implied, field = list(self.slots), Implied(self.space), self.space.field
        places = {(slot.row, _up_to_a_number(field(slot.shape))): k for k, slot in enumerate(slots)}
        for slot in self.slots:
            shape = slot.shape * self.factors[slot.row]
            sources = [*implied.of_lagrangian(slot.row, shape)]
            if self.friction is not Friction.NONE and is_frictional(self.space, field(shape)):
                sources = [*implied.of_friction(slot.row, shape), *sources]
            for b, terms in sources:
                for other, c in self._unscaled(b, terms).items():
                    if not field(other) or _is_input(self.space, other):
                        continue
                    if (k := places.setdefault((b, _up_to_a_number(field(other))), len(slots))) == len(slots):
                        slots.append(Slot(b, other, sp.S.Zero))
                    slots[k] = slots[k]._replace(hints=slots[k].hints.union(monomials(c * slot.coefficient)))
        for b, reaction in self._reactions:
            for shape in filter(field, terms_of(reaction, self.variables)):
                if places.setdefault((b, _up_to_a_number(field(shape))), len(slots)) == len(slots):
                    slots.append(Slot(b, shape, sp.S.Zero))
        return replace(self, slots=tuple(slots))

    @property
    def rows(self) -> list[int]:
        """Of each slot, and then of each bracket."""
        return [slot.row for slot in self.slots] + [bracket.row for bracket in self.brackets]

    def as_typed(self, column: int) -> Expr | int:
        """The coefficient of a slot, or the factor of a bracket."""
        return (
            self.slots[column].coefficient
            if column < len(self.slots)
            else self.brackets[column - len(self.slots)].factor
        )

    def element(self, slot: Slot) -> Element:
        return self.space.field(slot.shape) * self.space.field(self.factors[slot.row])

    def is_inertial(self, slot: Slot) -> bool:
        return not self.accelerations.isdisjoint(slot.shape.free_symbols)

    def is_friction(self, slot: Slot) -> bool:
        """Whether it is a force along its own velocity that reverses with it."""
        return slot.shape.has(self.space.velocities[slot.row]) and is_frictional(self.space, self.element(slot))

    def is_driven(self, shape: Expr) -> bool:
        return _is_input(self.space, shape)

    def with_coefficients(self, changed: Mapping[int, Expr]) -> "Ledger":
        slots = (slot._replace(coefficient=changed.get(k, slot.coefficient)) for k, slot in enumerate(self.slots))
        other = replace(self, slots=tuple(slots))
        vars(other)["conditions"] = self.conditions
        return other

    def independent(self) -> "Ledger":
        """Shapes that others add up to, as sin^2 does 1 - cos^2, are given to those: round-off hides between them."""
        slots = []
        for a in range(len(self.typed)):
            own = sorted((self.slots[k] for k in self.by_row[a]), key=lambda s: sp.count_ops(s.shape))
            span = Span[int]()
            rows = relations(dict(enumerate(map(self.element, own))))
            span.absorb(rows, lambda pending: min(((i, min(row)) for i, row in enumerate(pending)), key=lambda p: p[1]))
            for k, rest in sorted(span.rows.items()):
                c = own[k].coefficient + sp.Add(*(x.expr() * own[j].coefficient for j, x in rest.items()))
                slots += [own[k]._replace(coefficient=c)] if c != 0 else []
        return self if len(slots) == len(self.slots) else replace(self, slots=tuple(slots))

    def multiplied(self) -> Iterator["Ledger"]:
        """With what equations are often divided by put back: a denominator, or the r of r th'' + 2 r' th'."""
        field, seen = self.space.field, {self.factors}
        cleared, squared, q, u = [], [], set(self.space.coordinates), set(self.space.velocities)
        for a, acceleration in enumerate(self.space.accelerations):
            own = [self.slots[k] for k in self.by_row[a]]
            shapes = [field(slot.shape) for slot in own]
            kinetic = (x for x in shapes if x.symbols & u or acceleration in x.symbols)
            poles = (f for f in divisors(kinetic) if f.symbols & q)
            typed = [field(p.base) for slot in own for p in slot.shape.atoms(sp.Pow) if p.exp == -1]
            spelt = (next((x for x in typed if (x / f).number), f) for f in poles)
            factor = field.product(f for f in spelt if f.symbols.isdisjoint(u))
            masses = [x.diff(acceleration) for x in shapes if acceleration in x.symbols]
            cleared.append(brief(factor))
            squared.append(brief(factor**2 * masses[0]) if len(masses) == 1 else cleared[-1])
        for factors in tuple(squared), tuple(cleared):
            if factors not in seen and not sp.Tuple(*factors).has(*self.space.velocities):
                seen.add(factors)
                yield replace(self, factors=factors)

    def balanced(self) -> Iterator["Ledger"]:
        """With the constants put back that equations were divided by. A projection finds only numbers as scales."""
        field, factors = self.space.field, dict[int, Expr]()
        links: list[list[tuple[int, Expr]]] = [[] for _ in self.typed]
        for condition in self.conditions:
            products = [
                (self.slots[k].row, monomials((h * field(self.slots[k].coefficient)).expr()))
                for k, h in condition.items()
            ]
            if len(products) == 2 and all(len(own) == 1 for _, own in products):
                (a, (first,)), (b, (second,)) = products
                links[a].append((b, first / second))
                links[b].append((a, second / first))
        for start in (a for a in range(len(self.typed)) if a not in factors):
            factors[start], pending = sp.S.One, [start]
            for a in pending:
                for b, ratio in (link for link in links[a] if link[0] not in factors):
                    factors[b] = factors[a] * ratio
                    pending.append(b)
        if any(factor != 1 for factor in factors.values()):
            yield replace(self, factors=tuple(factors[a] for a in range(len(factors))))

    def _unscaled(self, a: int, terms: Terms) -> Terms:
        constant, function = self.factors[a].as_independent(*self.variables, as_Add=False)
        return {shape / function: c / constant for shape, c in terms.items()}


def pairings(problem: Problem) -> list[tuple[int, ...]]:
    """For each coordinate, its equation. A slip may hide the symmetry that tells, so there can be several."""
    pairing = Pairing(problem.equations, problem.coordinates, [2] * len(problem.equations))
    # Numbers tell which masses are the large ones, and symbols do not.
    is_open = problem.parameters and len(problem.equations) <= MOST_PERMUTED
    others = permutations(pairing.as_listed) if is_open else [pairing.as_listed]
    possible = (order for order in others if pairing.holds[:, order].diagonal().all())
    orders = dict.fromkeys([pairing.variational(), pairing.natural(), *possible])
    return [tuple(map(order.index, range(len(order)))) for order in orders]


def upright(equation: Expr, acceleration: Symbol) -> int:
    """The sign of a mass, for positive constants."""
    pushed, left = (
        Sample(lambda x, push=push: push if x == acceleration else NEAR_ORIGIN)(equation)  # type: ignore[misc]
        for push in (1e9, 0.0)
    )
    return -1 if pushed < left else 1


def _is_input(space: EvolutionSpace, shape: Expr) -> bool:
    """A force that holds an arbitrary function of the time alone."""
    is_driven = any(f.free_symbols == {space.time} for f in shape.atoms(AppliedUndef))
    return is_driven and not shape.has(*space.velocities, *space.accelerations)


def _up_to_a_number(x: Element) -> tuple[object, ...]:
    monic = x.numerator / x.numerator.leading_coefficient()
    return x.field.ring.key(monic), *sorted((f.index, k) for f, k in x.denominator.items())
