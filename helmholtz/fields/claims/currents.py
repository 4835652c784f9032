"""Conservation laws, the energy-momentum tensor and the Hamiltonian."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Gt, Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import is_nonzero
from helmholtz.claims.check import Affirmation, Claim, Fields
from helmholtz.claims.readings import Nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, relation
from helmholtz.claims.verified import stated_as
from helmholtz.claims.writing import Writer, quick
from helmholtz.errors import Undecided
from helmholtz.fields import writing
from helmholtz.fields.canonical import Canonical
from helmholtz.fields.conservation import Law
from helmholtz.fields.reasons import Searched
from helmholtz.fields.system import FieldSystem
from helmholtz.mechanics.legendre import branch

SHORTENING_WORK = 200_000  # for one law: a fraction of a second


@dataclass(frozen=True, kw_only=True)
class ConservationLaw:
    """D_t density + D_x flux[x] + ... vanishes on every solution. Without a time there is no density."""

    density: Expr | None = stated_as("integrals")
    flux: Mapping[str, Expr]
    multiplier: tuple[Expr, ...]  # one for each equation
    generator: Mapping[str, Expr] | None = None  # of the symmetry behind a Noether current


@dataclass(frozen=True, eq=False)
class Conserved(Affirmation[Fields]):
    system: FieldSystem
    law: Law

    def holds(self) -> bool:
        system = self.system
        if system.divergence(self.law.flux) != self.law.multiplier @ system.equations:
            return False
        return self._flux is self.law.flux or not system.on_solutions(system.divergence(self._flux))

    def statement(self, write: Writer) -> Fields:
        law, time = self.law, self.system.time
        flux = {s: writing.written(self.system, f, write) for s, f in self._flux.items()}
        density = flux.pop(time, None)
        multiplier = tuple(write.aside(q, (), quick) for q in law.multiplier)
        generator = write.table(law.generator) if law.generator else None
        written = ConservationLaw(
            density=density, flux={s.name: f for s, f in flux.items()}, multiplier=multiplier, generator=generator
        )
        return {"law": written, "integrals": density}

    @cached_property
    def _flux(self) -> Mapping[Symbol, Element]:
        """For an evolution equation it is written without rates, as the books do; else without terms that vanish."""
        system, flux = self.system, self.law.flux
        if self.law.generator:
            return flux
        if system.is_evolutionary:
            return {s: system.on_solutions(f) for s, f in flux.items()}
        if len(system.equations) > 1:  # putting several in need not come to an end
            return flux
        with attempt("a current on the solutions"), system.field.working(SHORTENING_WORK):
            shorter = {s: g for s, f in flux.items() if (g := system.on_solutions(f)) and g.size < f.size}
            if shorter and not system.on_solutions(system.divergence(reduced := {**flux, **shorter})):
                return reduced
        return flux


@dataclass(frozen=True, eq=False)
class Listed(Affirmation[Fields]):
    """The multipliers of these laws are linearly independent."""

    system: FieldSystem
    laws: Sequence[Law]
    searched: Searched

    def holds(self) -> bool:
        return len(self.system.independent_places([law.multiplier for law in self.laws])) == len(self.laws)

    def statement(self, write: Writer) -> Fields:
        return {"independent": len(self.laws), "class_": self.searched}

    def subject(self) -> Iterable[Element]:
        return self.system.equations

    def region(self) -> Region:
        return generically(self.system.problem)


@dataclass(frozen=True, eq=False)
class Stresses(Claim[Fields]):
    """D_r T^r_s = u_s·Δ - ∂L/∂s, for the equations Δ = -E(L)."""

    canonical: Canonical
    dissipation: Element | None

    def holds(self) -> bool:
        system, lagrangian, tensor = self.canonical.system, self.canonical.lagrangian, self.canonical.tensor
        expressions = system.euler(lagrangian)
        return all(
            system.divergence({r: tensor[r, s] for r in system.variables}) + lagrangian.diff(s)
            == -(system.slopes(s) @ expressions)
            for s in system.variables
        )

    def statement(self, write: Writer) -> Fields:
        canonical, time = self.canonical, self.canonical.system.time
        tensor = {f"{r},{s}": writing.written(canonical.system, x, write) for (r, s), x in canonical.tensor.items()}
        return {
            "energy_momentum": tensor if len(tensor) > 1 else {},
            "energy": tensor[f"{time},{time}"] if time else None,
            "energy_conserved": self._is_conserved if time else None,
            "momenta": write.table(canonical.momenta) if time else {},
        }

    @property
    def _is_conserved(self) -> bool | None:
        """Open if energy is made at a rate that may be a divergence in space."""
        system, rate = self.canonical.system, self.obstructions().get("rate")
        if not isinstance(rate, Element):
            return True
        levels = range(system.order(rate) + 1)
        sources = (x for k in levels for x in system.by_rates(k).euler(rate)) if system.space else [rate]
        return False if any(map(is_nonzero, sources)) else None

    def obstructions(self) -> Nonzero:
        """The rate at which energy is made."""
        system = self.canonical.system
        if system.time is None:
            return {}
        rate = self.canonical.lagrangian.diff(system.time)
        if self.dissipation:
            rate -= system.slopes(system.time) @ system.by_rates().euler(self.dissipation)
        return {"rate": rate} if rate else {}

    def denials(self, statement: Fields) -> Collection[str]:
        return ["energy_conserved"] if statement["energy_conserved"] is False else []


@dataclass(frozen=True, eq=False)
class Transformed(Affirmation[Fields]):
    """With the momenta put in, H is the sum of each momentum times its rate, minus L."""

    canonical: Canonical
    hamiltonian: Element

    def holds(self) -> bool:
        if self._branch is None:
            raise Undecided("the Hamiltonian was not seen to be the energy")
        return True

    def statement(self, write: Writer) -> Fields:
        return {
            "hamiltonian": writing.written(self.canonical.system, self.hamiltonian, write, list(self.canonical.momenta))
        }

    def region(self) -> Region:
        return Region(tuple(relation(Gt, x) for x in self._branch or ()))

    def defined_symbols(self) -> Collection[Symbol]:
        return self.canonical.momenta.keys()

    @cached_property
    def _branch(self) -> Sequence[Element] | None:
        canonical, field = self.canonical, self.hamiltonian.field
        energy = field.dot((field(x), canonical.momenta[p]) for x, p in canonical.rates.items()) - canonical.lagrangian
        return branch(self.hamiltonian, energy, canonical.momenta)
