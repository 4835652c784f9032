"""What is claimed of first integrals and symmetries. On relations, each is stated and tested in all their variables."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from sympy import Expr, Gt, Ne, Rational, S

from helmholtz.algebra.element import Element, rational
from helmholtz.algebra.independence import is_nonzero
from helmholtz.algebra.kinks import has_step, jumps
from helmholtz.algebra.matrices import gradient
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.tidy.lengths import long_form
from helmholtz.claims.check import Affirmation, Claim, Fields, check
from helmholtz.claims.manifold import Manifold
from helmholtz.claims.readings import Nonzero, Readings
from helmholtz.claims.region import Region
from helmholtz.claims.validity import between_limits, generically, off_walls, relation, where_real
from helmholtz.claims.verified import Verified
from helmholtz.claims.writing import Writer
from helmholtz.invariants import powers, symmetries
from helmholtz.invariants.integrals import Integrals
from helmholtz.invariants.noether import Integral, is_generated
from helmholtz.invariants.on_sheet import OnSheet
from helmholtz.invariants.poisson import has_brackets
from helmholtz.mechanics.lagrangian import energy
from helmholtz.mechanics.problem import Problem, momentum
from helmholtz.mechanics.system import System


def _granted(state: OnSheet, rates: Iterable[Element]) -> Region:
    return Region(tuple(relation(Gt, state.restored(x)) for x in state.sheets.granted(rates)))


@dataclass(frozen=True, eq=False)
class Conserved(Claim[Expr]):
    """A function that a search found is a first integral: on all sheets, or else on that of the search."""

    state: OnSheet
    value: Element
    on: Manifold | None = None
    whole: Element | None = None  # the same in all variables, if that form is known

    @cached_property
    def shown(self) -> Element:
        lifted = self.whole or self.state.restored(self.value)
        return lifted if lifted is self.value or self.state.sheets.is_zero_at_home(lifted - self.value) else self.value

    @cached_property
    def _rate(self) -> Element:
        return self.state.system.rate(self.shown)

    @cached_property
    def is_confined(self) -> bool:
        state = self.state
        if not state.tied:
            return False
        return bool(jumps([self.shown])) or not state.sheets.is_zero(self._rate)

    @cached_property
    def verified(self) -> Verified[Expr]:
        return check(self)

    def holds(self) -> bool:
        return self.state.is_integral(self.value)

    def role(self) -> str:
        return "integrals"

    def statement(self, write: Writer) -> Expr:
        return write(self.shown, self.state.leading, partial(long_form, short=powers.written))

    def region(self) -> Region:
        state = self.state
        cuts = off_walls(state.whole.cuts([self.shown]))
        if not self.is_confined:
            return _granted(state, [self._rate]) & cuts if state.tied else cuts
        sides = (relation(Gt, state.restored(x)) for x in state.sheets.sides_at_home(self._rate))
        return Region.only(*sides, *(relation(Ne, x) for x in state.sheets.home.others)) & cuts

    def manifold(self) -> Manifold | None:
        return self.on


@dataclass(frozen=True, eq=False)
class Independent(Affirmation[Fields]):
    """So many of these integrals are functionally independent. Its region is that of them all."""

    state: OnSheet
    integrals: Sequence[Conserved]
    count: int
    about: Sequence[Element] = ()
    on: Manifold | None = None

    def holds(self) -> bool:
        return self.state.rank([integral.value for integral in self.integrals]) == self.count

    def statement(self, write: Writer) -> Fields:
        return {"independent": self.count}

    def subject(self) -> Iterable[Element]:
        return [*self.about, *(integral.shown for integral in self.integrals)]

    def region(self) -> Region:
        checked = [integral.verified for integral in self.integrals]
        granted = _granted(self.state, (i._rate for i in self.integrals if not i.is_confined))
        where = Region.only(*(r for c in checked for r in c.region.where))
        return granted & where & between_limits(c.statement for c in checked)

    def manifold(self) -> Manifold | None:
        return self.on


@dataclass(frozen=True, eq=False)
class Scope(Affirmation[Fields]):
    """What was searched; or that the search ended because no further integral could be independent."""

    search: Integrals
    granted: Region

    def holds(self) -> bool:
        search = self.search
        return not search.is_full or search.rank >= search.state.dimension - 1

    def statement(self, write: Writer) -> Fields:
        return {"class_": self.search.scope()}

    def region(self) -> Region:
        return self.granted


@dataclass(frozen=True, eq=False)
class Symmetric(Claim[dict[str, Expr]]):
    """A field on the time and the positions is a point symmetry, and tangent to the relations."""

    state: OnSheet
    generator: symmetries.Symmetry
    on: Manifold | None = None
    integral: Integral | None = None  # Noether's for it. Without constraints and forces that is a proof

    @cached_property
    def _whole(self) -> symmetries.Symmetry:
        return symmetries.lifted(self.state, self.generator)

    @cached_property
    def _is_symmetry(self) -> bool:
        state, system, integral = self.state, self.state.system, self.integral
        if integral and integral.generator == self.generator and has_brackets(state):
            is_variational = is_generated(system, system.lagrangian, integral) and state.is_integral(integral.value)
            if is_variational and symmetries.keeps_walls(state, self.generator):
                return True
        return symmetries.is_symmetry(state, self._whole)

    def holds(self) -> bool:
        return self._is_symmetry

    def statement(self, write: Writer) -> dict[str, Expr]:
        return write.table(self._whole, self.state.leading, tidy)

    def region(self) -> Region:
        return where_real(self._whole.values())

    def manifold(self) -> Manifold | None:
        return self.on


@dataclass(frozen=True, eq=False)
class Generated(Claim[dict[str, Expr]]):
    """The integral is the one that Noether's theorem gives for its generator."""

    system: System
    lagrangian: Element
    integral: Integral

    def holds(self) -> bool:
        return is_generated(self.system, self.lagrangian, self.integral)

    def statement(self, write: Writer) -> dict[str, Expr]:
        return write.table(self.integral.generator or {}, (), tidy)


@dataclass(frozen=True, eq=False)
class GivesMotion(Claim[Expr]):
    """The equations of this Lagrangian hold along the motion."""

    system: System
    lagrangian: Element

    def holds(self) -> bool:
        return not any(map(is_nonzero, self.system.unbalanced(self.lagrangian)))

    def role(self) -> str:
        return "lagrangian"

    def statement(self, write: Writer) -> Expr:
        return write(self.lagrangian, self.system.space.velocities, long_form)


@dataclass(frozen=True, eq=False)
class Energy(Claim[Fields]):
    """The energy and the momenta of L on the constraints, and whether that energy is conserved."""

    problem: Problem
    system: System
    lagrangian: Element
    typed: Expr

    @cached_property
    def value(self) -> Element:
        return self.system.space.restrict(energy(self.system.space, self.lagrangian))

    @cached_property
    def _rate(self) -> Element:
        """L gives the motion, so without constraints no acceleration need be solved for."""
        system, space = self.system, self.system.space
        if space.psi:
            return system.flow(self.value)
        power = space.field.dot(zip(() if system.forces is None else system.forces, space.rates))
        return power - self.lagrangian.diff(space.time)

    def holds(self) -> bool:
        return not self._rate or is_nonzero(self._rate)

    def statement(self, write: Writer) -> Fields:
        space = self.system.space
        momenta = zip(map(momentum, space.free), gradient(space.restrict(self.lagrangian), space.free_velocities))
        return {
            "lagrangian": write.as_(self.typed, self.lagrangian),
            "energy": write(self.value, space.velocities, long_form),
            "energy_conserved": not self._rate,
            "momenta": write.table(dict(momenta), space.velocities, tidy),
        }

    def region(self) -> Region:
        return generically(self.problem)

    def denials(self, statement: Fields) -> Collection[str]:
        return ["energy_conserved"] if self._rate else []

    def obstructions(self) -> Nonzero:
        return {"rate": self._rate}

    def is_plainly_firm(self) -> bool:
        """Terms with decimals inside functions, as cos(1.2371*t), might cancel each other. The rest must show it."""
        rate = self._rate
        inexact = [g for g in rate.generators if any(not x.is_Integer for x in g.expr.atoms(Rational))]
        if rate.denominator or not inexact:
            return self._has_a_typed_term(rate)
        return self._has_a_typed_term(rate.collect(inexact).get((0,) * len(inexact), rate.field.zero))

    def is_firm(self, readings: Readings) -> bool:
        return self._has_a_typed_term(self._rate) or super().is_firm(readings)

    def _has_a_typed_term(self, rate: Element) -> bool:
        """A term such as u*x', or a friction with its coefficient as typed, is not what rounding leaves over."""
        own = {abs(rational(c)) for c in rate.numerator.coeffs()}
        return not rate.denominator and not own.isdisjoint([S.One, *self.problem.typed_decimals])


@dataclass(frozen=True, eq=False)
class Proposed(Claim[Fields]):
    """A user's function is conserved on all of the relations; or else it has this rate, or this jump."""

    problem: Problem
    state: OnSheet
    value: Element

    @cached_property
    def _steps(self) -> list[tuple[Element, bool | None]]:
        return [(wall, self.state.is_crossed(wall)) for wall in jumps([self.value]) if has_step(self.value, wall)]

    @cached_property
    def faults(self) -> dict[str, Element]:
        sheets = self.state.sheets
        if sheets.is_nonzero(rate := self.state.system.rate(self.value)):
            return {"rate": min(rate, sheets.relations.reduce(rate), key=lambda x: x.size)}
        crossed = [wall for wall, is_crossed in self._steps if is_crossed]
        return {"jump": crossed[0]} if crossed else {}

    @property
    def doubtful_walls(self) -> list[Element]:
        return [] if self.faults else [wall for wall, is_crossed in self._steps if is_crossed is None]

    @property
    def is_constant(self) -> bool:
        with self.state.field.tentatively():
            return not self.value.subs(self.state.tied).depends_on(*self.state.variables[1:])

    def holds(self) -> bool:
        return not self.doubtful_walls

    def statement(self, write: Writer) -> Fields:
        return {"valid": not self.faults, "residuals": write.table(self.faults, self.state.speeds, long_form)}

    def subject(self) -> Iterable[Element]:
        return [self.value]

    def region(self) -> Region:
        if self.faults:
            return generically(self.problem)
        walls = [*jumps([self.value]), *self.state.whole.cuts([self.value])]
        granted = _granted(self.state, [self.state.system.rate(self.value)])
        return granted & Region.only(*(relation(Ne, wall) for wall in walls))

    def manifold(self) -> Manifold:
        return Manifold(self.problem)

    def denials(self, statement: Fields) -> Collection[str]:
        return ["valid"] if self.faults else []

    def obstructions(self) -> Nonzero:
        return self.faults
