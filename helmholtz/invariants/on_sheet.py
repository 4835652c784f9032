"""A system on one sheet of its relations, and the tests that a search for first integrals makes there."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement, islice
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.apart import slope
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.elementary import local_sign
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import is_nonzero, may_be_related
from helmholtz.algebra.kinks import jumps, kinks
from helmholtz.algebra.matrices import Array, array, inverse, jacobian, rank, solve
from helmholtz.algebra.pieces import FEW, Pieces
from helmholtz.algebra.relations import Relations
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sparse import pivots
from helmholtz.claims.validity import cuts, never_zero
from helmholtz.errors import TooLarge, Undecided
from helmholtz.geometry.tensors import VectorField, d, one_form
from helmholtz.invariants.sheets import Sheets
from helmholtz.invariants.slopes import Slopes
from helmholtz.mechanics.system import System
from helmholtz.pde import trials
from helmholtz.pde.system import Linear, dot

MOST_SIDES = 6  # across one wall, on which ranks are taken
LONGEST_RATES, RATES_WORK = 10_000, 1_000_000  # terms of them all; with more, no search among trials ends in its bound
MOST_LONG_RATES = 6  # accelerations that are not short: three bodies in a plane. In space their series take ten seconds
TERM_WORK = 40  # for one term of a rate, in the equations of one pair of speeds


@dataclass(frozen=True, eq=False)
class OnSheet:
    """Each relation is solved for one coordinate, so that identities on that sheet are identities."""

    system: System
    sheets: Sheets
    flow: VectorField  # of the system, without those coordinates

    @classmethod
    def of(cls, system: System) -> "OnSheet":
        sheets = Sheets(system.space.relations)
        if not (tied := sheets.home.tied):
            return cls(system, sheets, system.flow)
        rates = system.flow.components
        with system.field.tentatively():  # what is found here is tested again without these signs
            rates = {x: rate.subs(tied) for x, rate in rates.items() if x not in tied}
        return cls(system, sheets, VectorField(system.field, rates))

    @property
    def tied(self) -> Mapping[Symbol, Element]:
        return self.sheets.home.tied

    @cached_property
    def whole(self) -> "OnSheet":
        """In all the variables as typed."""
        return OnSheet(self.system, Sheets(Relations()), self.system.flow) if self.tied else self

    def read(self, expr: Expr) -> Element:
        return self.system.read(expr).subs(self.tied)

    @cached_property
    def energy(self) -> Element | None:
        return None if self.system.given_lagrangian is None else self._here(self.system.energy)

    @cached_property
    def momenta(self) -> list[Element]:
        return [] if self.system.given_lagrangian is None else list(map(self._here, self.system.free_momenta))

    def _here(self, f: Element) -> Element:
        with self.field.tentatively():
            return f.subs(self.tied) if self.tied else f

    @property
    def speeds(self) -> tuple[Symbol, ...]:
        """The degree of an integral is that in these."""
        return self.system.speeds

    @property
    def leading(self) -> tuple[Symbol, ...]:
        """The variables by which formulas are grouped."""
        return self.speeds if self.positions else ()

    @property
    def field(self) -> Field:
        return self.flow.field

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(x for x in self.system.space.variables if x not in self.tied)

    @property
    def time(self) -> Symbol:
        return self.system.space.time

    @cached_property
    def positions(self) -> tuple[Symbol, ...]:
        return tuple(x for x in self.variables[1:] if x not in self.speeds)

    @property
    def dimension(self) -> int:
        return len(self.variables) - 1

    @cached_property
    def rates(self) -> list[Element]:
        return [self.flow[x] for x in self.variables[1:]]

    def rate_of(self, x: Symbol) -> Element:
        """That of a position needs no acceleration."""
        explicit = self.system.flow.rates
        return explicit[x] if x in explicit and not self.tied else self.flow[x]  # type: ignore[no-any-return]

    @cached_property
    def data(self) -> list[Element]:
        """What the rates are written with, if they are too long to be solved for; and else they themselves."""
        flow = self.system.flow
        return self.rates if self.tied or flow.is_short else [*flow.rates.values(), *flow.data]

    @cached_property
    def has_short_rates(self) -> bool:
        """Whether they can be solved for and put over one denominator each, as most searches need them."""
        flow = self.system.flow
        if self.has_many_poles:
            return False
        if self.tied or (flow.is_short and all(len(x.parts) == 1 for x in self.rates)):
            return True
        swell = sum(Pieces.of(x).swell for x in (*flow.rates.values(), *flow.forcing))
        if swell <= LONGEST_RATES and len(flow.implicit) <= MOST_LONG_RATES:
            with attempt("solving for the rates"), self.field.working(RATES_WORK), self.field.limited(LONGEST_RATES):
                return sum(x.size for x in self.rates) <= LONGEST_RATES
        return False

    @cached_property
    def has_many_poles(self) -> bool:
        """In the forces, as between many pairs. An integral of them is far too long over one denominator."""
        forces = (
            [x for f in self.system.flow.forcing for x in Pieces.of(f).terms] if not self.system.space.solved else []
        )
        return sum(f.size > 1 and not f.symbols.isdisjoint(self.positions) for f in divisors(forces)) > FEW

    def require_short_rates(self, is_asked: bool = False) -> None:
        """For a search that `is_asked` for, they may be long."""
        if self.has_many_poles or not (is_asked or self.has_short_rates):
            raise TooLarge("the rates are too long to be solved for")

    @cached_property
    def is_autonomous(self) -> bool:
        return not any(self.time in rate.symbols for rate in self.data)

    @cached_property
    def generators(self) -> list[Generator]:
        """The variables but the time, and the functions that the rates hold."""
        return trials.generators_in([*map(self.field, self.variables[1:]), *self.data], self.variables)

    @cached_property
    def coframe(self) -> Array | None:
        """The inverse of d(x')/d(speeds), if the positions move freely and linearly in the speeds."""
        if len(self.positions) != len(self.speeds):
            return None
        anchor = jacobian(map(self.rate_of, self.positions), self.speeds)
        return None if any(x.depends_on(*self.speeds) for x in anchor.flat if x) else inverse(anchor)

    def speeds_in(self, others: Sequence[Element]) -> dict[Symbol, Element] | None:
        """In these functions, if they are affine in the speeds and independent. Each takes over a speed's symbol."""
        slopes, u = jacobian(others, self.speeds), array(map(self.field, self.speeds))
        if any(not x.symbols.isdisjoint(self.speeds) for x in slopes.flat):
            return None
        solved = solve(slopes, u - (array(others) - slopes @ u))
        return None if solved is None else dict(zip(self.speeds, solved))

    def differential(self, rate: Any) -> dict[Symbol, Any]:
        """The dW of the function W(t, x) that changes at this rate, if there is one. It needs the `coframe`."""
        slopes = [rate.diff(u) for u in self.speeds]
        along = {
            x: dot(self.field, list(zip(slopes, column)))
            for x, column in zip(self.positions, np.asarray(self.coframe).T)
        }
        return {self.time: rate - dot(self.field, [(c, self.rate_of(x)) for x, c in along.items()])} | along

    def exactness(self, rate: Linear) -> list[Any]:
        """What must vanish for this to be the rate of a function of t and x."""
        self.field.spend(TERM_WORK * len(rate.terms) * len(self.speeds) ** 2)
        form = self.differential(rate)
        affine = [rate.diff(u).diff(v) for u, v in combinations_with_replacement(self.speeds, 2)]
        return [
            *affine,
            *d(one_form(list(form), [Linear.of(self.field, x) for x in form.values()])).components.values(),
        ]

    def is_integral(self, f: Element) -> bool:
        """Proved to be conserved, continuous, and no constant."""
        with attempt("the test of an integral"):
            if id(f) not in self._proved and not self._rate(f) and not jumps([f]) and self._varies(f):
                self._proved[id(f)] = f
        return id(f) in self._proved

    def _rate(self, f: Element) -> Element:
        return self.flow(f) if self.tied else self.system.rate(f)

    @cached_property
    def _proved(self) -> dict[int, Element]:
        return {}

    def is_crossed(self, wall: Element) -> bool | None:
        """It is not, if its rate is a finite multiple of it. None if the multiple may be infinite on it."""
        relations = self.sheets.relations
        if not relations.reduce(rate := self.whole.flow(wall)):
            return False
        if not any(f in (wall, -wall) and k > 0 for f, k in rate.factors()[1]):
            return relations.is_transverse(wall, rate) or None
        for pole in divisors([rate, *inner_arguments([rate])]):
            are_coprime = pole not in (wall, -wall) and all(g.kind == "symbol" for g in (pole * wall).generators)
            if pole.symbols & wall.symbols and not (are_coprime or never_zero(pole)):
                return None
        return False

    def _varies(self, f: Element) -> bool:
        """On some side: a slope may vanish on that of the real point, as the force of a contact does."""
        for x in self.variables[1:]:
            with suppress(Undecided):
                if is_nonzero(slope(f, x)):
                    return True
        return bool(kinks([f])) and not may_be_related([f]) and self.rank([f]) > 0

    def cuts(self, functions: Sequence[Element]) -> list[Element]:
        return cuts(functions, self.data, self.variables)

    @cached_property
    def sides(self) -> list[dict[Generator, int]]:
        """Of the abs and sign in the rates: that of the real point and, where they have a point, the opposite one and
        those across one wall."""
        home = {g: local_sign(g.element) for g in kinks(self.data)}
        flipped = [[*home], *([g] for g in islice(home, MOST_SIDES) if len(home) > 1)] if home else []
        others = (home | {g: -home[g] for g in walls} for walls in flipped)
        allows = self.field.anchor.allows
        return [home, *(side for side in others if allows(*(g.arguments[0].expr() * k for g, k in side.items())))]

    def independent(self, functions: Sequence[Element]) -> list[int]:
        """The places of those that are no functions of earlier ones, on the side of the real point.

        One that is in doubt is kept, and displaces no other. So `rank` counts them, and not their number.
        """
        places = pivots(*self._slopes[0].of(functions).transpose().rref())
        chosen = [functions[k] for k in places]
        if len(chosen) < len(functions) and may_be_related(chosen) and self.rank(chosen) < len(chosen):
            return sorted({*places, *self._confirmed(jacobian(functions, self.variables[1:]))})
        return places

    @cached_property
    def _slopes(self) -> list[Slopes]:
        return [Slopes(self.variables[1:], side) for side in self.sides]

    def rank(self, functions: Sequence[Element]) -> int:
        """How many are functionally independent, on the side where most are. It can only be too low."""
        count = int(max(slopes.of(functions).rank() for slopes in self._slopes))
        if count and may_be_related(functions):
            return min(count, self._confirmed_rank(functions))
        return count

    def _confirmed_rank(self, functions: Sequence[Element]) -> int:
        """A relation that the field has missed raises a rank modulo a prime, so only what a minor shows is counted."""
        gradients = jacobian(functions, self.variables[1:])
        with suppress(Undecided):
            return rank(gradients)
        return len(self._confirmed(gradients))

    @staticmethod
    def _confirmed(gradients: Array) -> list[int]:
        """The rows that a minor shows to be independent of earlier ones."""
        kept: list[int] = []
        for k in range(len(gradients)):
            with suppress(Undecided):
                kept += [k] if rank(gradients[[*kept, k]]) > len(kept) else []
        return kept

    def restored(self, f: Element) -> Element:
        """With each tied coordinate in the place of the root that stood for it."""
        return self._taken[id(f)][1] if id(f) in self._taken else self.sheets.lifted(f)

    def taken(self, f: Element) -> Element:
        """A function of all the variables, on the sheet. It is `restored` as it was."""
        here = self._here(f)
        self._taken[id(here)] = here, f
        return here

    @cached_property
    def _taken(self) -> dict[int, tuple[Element, Element]]:
        return {}

    @property
    def is_on_level(self) -> bool:
        """Of first-order equations. A degree in the variables of the sheet is then not one in those that were typed."""
        return bool(self.tied) and self.system.space.is_first_order
