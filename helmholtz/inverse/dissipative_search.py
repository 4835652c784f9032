"""Multipliers of dissipative systems. There are many, so those with a physicist's L and D are sought first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.matrices import Array, array, identity
from helmholtz.errors import Undecided
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.choose import is_locally_positive, natural_scale, regular_members
from helmholtz.inverse.conditions import Multiplier
from helmholtz.inverse.darboux import distinct
from helmholtz.inverse.dissipative_conditions import dissipative_conditions
from helmholtz.inverse.dissipative_parts import curl, dissipative_form, homogeneous_part
from helmholtz.inverse.ladder import MEDIUM, Ladder
from helmholtz.mechanics.dynamics import Dynamics
from helmholtz.mechanics.lagrangian import discontinuities, euler_lagrange, restricted_hessian
from helmholtz.mechanics.problem import Options
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Linear, Solution
from helmholtz.pde.trials import Ansatz

MOST_SHOWN = 3
METRIC_DEGREE = 4
# What a multiplier should achieve, from most to least: see `_preferences`.
WISHES = (("potential", "quadratic", "unmagnetic"), ("potential", "quadratic"), ("potential",), ("quadratic",), ())


class DissipativeSearch:
    """The verified pairs (L, D) found so far."""

    def __init__(self, dynamics: Dynamics, options: Options) -> None:
        self.dynamics, self.options, self.sode, self.space = dynamics, options, dynamics.sode, dynamics.sode.space
        self.multiplier = Multiplier.allowed_by(self.space, options)
        self.pde = dissipative_conditions(self.sode, self.multiplier)
        factors = [f for f in map(self.sode.field, options.factors) if f.symbols & set(self.space.variables)]
        self.ladder = Ladder(self.sode, self.multiplier, self.pde, factors, options.degree)
        self._found: list[tuple[tuple[int, ...], Witness]] = []
        self._tried: list[Solution] = []

    def best(self) -> tuple[Witness, ...]:
        """The most physical, and those alternatives whose D is no more complicated in kind."""
        ranked = sorted(self._found, key=lambda pair: pair[0])
        return tuple(witness for key, witness in ranked if key[2:-1] <= ranked[0][0][2:-1])[:MOST_SHOWN]

    def physical(self) -> Iterator[None]:
        """The mass as typed, then metrics that are polynomials. Yields whenever there are new witnesses."""
        if self._typed_mass is not None and self._add(self._typed_mass, typed=True):
            yield
            return
        for rung in self._metrics():
            if self._climb(rung):
                yield
            if any(not any(key[1:-1]) for key, _ in self._found):
                return

    def general(self) -> Iterator[None]:
        """The metric whose geodesics the forces hold, and then the whole ladder, until there is a witness."""
        geodesic = self.multiplier.pde({str(k): e for k, e in enumerate(self._preferences["quadratic"])})
        for stage in (
            replace(self.ladder, pde=geodesic).quadratic,
            self.ladder.polynomial,
            self.ladder.quadratic,
            self.ladder.general,
        ):
            if any(map(self._climb, stage())):
                yield
                return

    @cached_property
    def _typed_mass(self) -> Solution | None:
        mass = self.dynamics.mass
        excluded = set(self.space.variables) - set(self.multiplier.variables)
        if not np.any(mass - identity(self.sode.field, len(mass))) or any(m.symbols & excluded for m in mass.flat):
            return None
        solution = self.multiplier.solution(mass)
        fits = not np.any(self.multiplier.at(solution) - mass)
        return solution if fits and self.pde.is_solved_by(solution) else None

    def _metrics(self) -> Iterator[Ansatz]:
        field, u = self.sode.field, self.space.velocities
        yield from self.ladder.written(self.dynamics.mass)
        christoffel = [homogeneous_part(f, u, 2) for f in self.sode.accelerations]
        below = divisors(self.sode.accelerations) if any(christoffel) else []
        base = [x for x in self.multiplier.variables if x not in u]
        generators = [g for g in trials.generators_in([*christoffel, *below], base) if g.symbols.isdisjoint(u)]
        poles = trials.poles_of(self.sode.accelerations) if below else []
        compound = distinct(f for f in below if f.size > 1 and f.symbols & set(base) and f.symbols.isdisjoint(u))
        degrees = range(1, 1 + (METRIC_DEGREE if self.options.degree is None else self.options.degree))
        shapes = [(field.one, degree, allowed) for degree in degrees for allowed in ([], poles)[: 1 + bool(poles)]]
        shapes += [(f**-k, degree, []) for f in compound[:3] for k in (1, 2) for degree in degrees[1:2]]
        for prefactor, degree, allowed in shapes if generators else ():
            if len(self.pde.unknowns) * trials.count_monomials(generators, degree, allowed) <= MEDIUM:
                seeds = trials.unit_seeds(self.pde, prefactor)
                yield trials.polynomials(self.pde, seeds, generators, degree, allowed)

    def _climb(self, rung: Ansatz) -> bool:
        """Add the first regular member of each class that is wished for, until one is positive."""
        before = len(self._found)
        with suppress(Undecided):
            basis = ansatz.solve(self.pde, rung)
            for part in self._parts(basis) if next(regular_members(self.pde, basis), None) else ():
                member = next(regular_members(self.pde, part), None)
                if member is not None:
                    self._add(member)
                    if is_locally_positive(self.multiplier.at(member)):
                        break
        return len(self._found) > before

    def _parts(self, basis: Sequence[Solution]) -> Iterator[Sequence[Solution]]:
        metrics = [s for s in basis if all(value.symbols.isdisjoint(self.space.velocities) for value in s.values())]
        for wishes in WISHES[:-1]:
            equations = {f"{wish}{k}": e for wish in wishes for k, e in enumerate(self._preferences[wish])}
            yield ansatz.solve(self.multiplier.pde(equations), list(map(trials.single, metrics)))
        yield basis

    @cached_property
    def _preferences(self) -> dict[str, Array]:
        """Conditions on a metric: D has no term linear in the velocities; no cubic one; L has no magnetic term."""
        space, u = self.space, self.space.velocities
        metric = replace(self.multiplier, variables=tuple(x for x in self.multiplier.variables if x not in u))
        forces = euler_lagrange(self.sode, space.rates @ metric.matrix @ space.rates / 2)
        renamed = dict(zip(metric.unknowns.values(), self.multiplier.unknowns.values()))

        def part(degree: int) -> Array:
            terms = ([((f, by), homogeneous_part(c, u, degree)) for (f, by), c in e.terms.items()] for e in forces)
            return array(Linear.gather(space.field, pairs) for pairs in terms)

        magnetic = curl(part(1), u)
        twist = curl(part(0), space.coordinates) - array(b.diff(space.time) / 2 for b in magnetic)
        wishes = {"potential": twist, "quadratic": part(2), "unmagnetic": magnetic}
        return {
            wish: array(Linear(e.field, {(renamed[f], by): c for (f, by), c in e.terms.items()}) for e in equations)
            for wish, equations in wishes.items()
        }

    def _add(self, member: Solution, typed: bool = False) -> bool:
        if any(len(ansatz.independent(self.pde, [old, member])) == 1 for old in self._tried):
            return False
        self._tried.append(member)
        with suppress(Undecided):
            witness = dissipative_form(self.sode, self.multiplier.at(member), self.options.autonomous)
            if witness.dissipation is not None and not typed:
                # D has a say in the scale, since a mass may divide the friction alone.
                below = [Element(self.sode.field, f.poly) ** -k for f, k in witness.dissipation.denominator.items()]
                divisor = self.sode.field.product(f for f in below if f.symbols.isdisjoint(self.space.variables))
                scale = natural_scale(self.dynamics, witness.lagrangian + divisor)
                witness = Witness(witness.lagrangian * scale, witness.dissipation * scale)
            timed = self.options.autonomous and witness.lagrangian.depends_on(self.space.time)
            if not timed and witness.holds_for(self.dynamics):
                self._found.append((self._rank(witness), witness))
                return True
        return False

    def _rank(self, witness: Witness) -> tuple[int, ...]:
        """Smaller is more physical. Between the first and the last come the faults that are worth a further climb."""
        u, friction = self.space.velocities, witness.dissipation or self.sode.field.zero
        g = restricted_hessian(self.space, witness.lagrangian)
        cubic = homogeneous_part(friction, u, 3)  # if it varies with the position, a curved metric may absorb it
        return (
            any(entry.depends_on(self.space.time, *u) for entry in g.flat if entry),
            not is_locally_positive(g) or bool(discontinuities(self.space, witness.lagrangian)),
            cubic.depends_on(*self.space.coordinates),
            bool(homogeneous_part(friction, u, 1)),
            witness.lagrangian.size + friction.size,
        )
