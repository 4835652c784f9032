"""Vakonomic mechanics and optimal control on a Lie affgebroid (vakonomic paper, sections 3.1 and 4.3).

Both make Pontryagin's function p_a y^a - L stationary in the free velocities, or in the controls.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.isolation import solve_locally
from helmholtz.algebra.matrices import Array, array, each, gradient, jacobian, nullspace, primitive, sparse
from helmholtz.algebra.span import Span
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.bivector import Bivector
from helmholtz.geometry.flow import Flow, is_regular_on
from helmholtz.geometry.jets import dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.lagrangian import euler_lagrange
from helmholtz.mechanics.legendre import legendre
from helmholtz.mechanics.problem import momentum
from helmholtz.mechanics.system import System


@dataclass(frozen=True, eq=False)
class Vakonomic:
    """The state is the coordinates, the free velocities or controls, and the `multipliers`."""

    system: System

    @property
    def field(self) -> Field:
        return self.system.field

    @cached_property
    def costates(self) -> tuple[Symbol, ...]:
        """A momentum for every velocity: the paper's y_alpha."""
        return tuple(map(self.system.space.affgebroid.momentum, self.system.space.velocities))

    @cached_property
    def pontryagin(self) -> Element:
        """(3.3), without y_0."""
        pairing = self.field.dot(zip(map(self.field, self.costates), self.system.space.rates))
        return pairing - self.system.constrained_lagrangian

    @cached_property
    def stationarity(self) -> Array:
        """The functions phi_a that vanish on W_1."""
        return gradient(self.pontryagin, self.system.space.free_velocities)

    @cached_property
    def momenta(self) -> dict[Symbol, Element]:
        """The momenta that phi = 0 gives: those of the free velocities, and one for each control that has an effect."""
        system, field, p = self.system, self.field, self.costates
        phi = dict(zip(system.space.free_velocities, self.stationarity))
        solved = {x: field(x) - phi[y] for x, y in zip(p, system.space.velocities) if y in phi}
        span = Span[int](relations=system.space.relations)
        for u in system.space.controls:
            if u in phi:
                span.add(affine_row(phi[u].subs(solved), p), range(len(p)))
        chosen = solved_symbols(field, span, p)
        solved = {x: value.subs(chosen) for x, value in solved.items()} | chosen
        return {x: solved[x] for x in p if x in solved}

    @cached_property
    def multipliers(self) -> tuple[Symbol, ...]:
        """The other momenta."""
        return tuple(p for p in self.costates if p not in self.momenta)

    @cached_property
    def conditions(self) -> list[Element]:
        """What phi = 0 asks of redundant controls. The equations preserve it, so a starting point must satisfy it."""
        return [left for phi in self.stationarity if (left := self._on_state(phi))]

    @cached_property
    def adjoint_rates(self) -> dict[Symbol, Element]:
        """The right sides of (3.6), for every momentum, before phi = 0 is used."""
        bundle = self.system.space.affgebroid
        turning = bundle.coadjoint(array(map(self.field, self.costates)), self.system.space.rates)
        return dict(zip(self.costates, -bundle.gradient(self.pontryagin) - turning))

    @cached_property
    def momentum_rates(self) -> dict[Symbol, Element]:
        return {p: self._on_state(rate) for p, rate in self.adjoint_rates.items()}

    @cached_property
    def regularity(self) -> Array:
        """The matrix R_ab of Proposition 3.3."""
        return each(self._on_state, -jacobian(self.stationarity, self.system.space.free_velocities))

    @cached_property
    def flow(self) -> Flow | None:
        """(3.6) solved for the rates of the state; None if the system is singular."""
        if not is_regular_on(self.regularity, self.system.space.relations):
            if not self.kernel:
                raise Undecided("the determinant of the regularity matrix could not be told from zero")
            return None
        system = self.system
        frozen = VectorField(self.field, {**system.space.coasting.components, **self.momentum_rates})
        forcing = array(self._on_state(frozen(phi)) for phi in self.stationarity)
        rates = {**system.space.coasting.components, **{p: self.momentum_rates[p] for p in self.multipliers}}
        return Flow(self.field, rates, system.space.free_velocities, forcing, self.regularity, system.space.relations)

    def primary_constraints(self) -> list[Element]:
        """The combinations of the phi_a along the kernel of R. For a quadratic problem they hold no velocity."""
        along_kernel = (self.field.dot(zip(primitive(vector), self.stationarity)) for vector in self.kernel)
        return list(filter(None, map(self.system.space.relations.reduce, along_kernel)))

    @cached_property
    def energy(self) -> Element:
        """Pontryagin's function on the state."""
        return self.pontryagin.subs(self.momenta)

    def hamiltonian(self) -> Element | None:
        """H on W_1 less y_0, in the coordinates and the momenta; None if phi = 0 has no solution in closed form."""
        system, field, free = self.system, self.field, self.system.space.free_velocities
        if not system.space.controls:
            names = {y: system.space.affgebroid.momentum(y) for y in free}
            routhian = field.dot((field(y), field(p)) for y, p in names.items()) - self.pontryagin
            return legendre(routhian, names).hamiltonian
        return None if self.optimal is None else self.pontryagin.subs(self.optimal)

    @cached_property
    def optimal(self) -> dict[Symbol, Element] | None:
        """The controls in terms of the momenta, on the branch of phi = 0 that is nearest to the real point."""
        for p, value in self.momenta.items():
            self.field.anchor.place(p, float(value.value()))
        return self.field.confirmed(
            lambda: solve_locally(self.stationarity, self.system.space.free_velocities),
            lambda at: not any(phi.subs(at) for phi in self.stationarity),
        )

    def bracket(self) -> Bivector:
        """The Poisson bivector (3.10) behind the bracket (3.12). Without a drift, t and its momentum are left out."""
        bundle, field = self.system.space.affgebroid, self.field
        p = dict(zip(bundle.velocities, self.costates))
        base, covector = bundle.coordinates, array(map(field, self.costates))
        if bundle.has_drift:
            base, p = (bundle.time, *base), {bundle.time: momentum(bundle.time)} | p
        entries = {(x, p[a]): bundle.anchors[a][x] for x in base for a in p}
        for a, b in combinations(p, 2):
            entries[p[a], p[b]] = -bundle.pair(covector, bundle.bracket({a: field.one}, {b: field.one}))
        return Bivector.of(field, (*base, *p.values()), entries, bundle.relations)

    def with_multipliers(self) -> tuple[dict[Symbol, Element], Array]:
        """(3.7): each lambda_A = p_A - dL/dy^A, and the Euler-Lagrange expressions of L + lambda_A (y^A - Psi^A)."""
        system, field, bundle = self.system, self.field, self.system.space.affgebroid
        names = {y: Symbol(f"lambda_{bundle.labels[y].name}") for y in system.space.dependent_velocities}
        if taken := [name for name in names.values() if name in self.pontryagin.symbols | system.lagrangian.symbols]:
            raise InputError(f"{taken[0]} is the name of a Lagrange multiplier; call the other {taken[0]} otherwise")
        penalty = field.dot((field(name), field(y) - system.space.solved[y]) for y, name in names.items())
        whole = system.space.unconstrained()
        rates = {y: field(dot(y)) for y in bundle.velocities}
        rates |= {name: field(dot(name)) for name in names.values()}
        values = {name: field(bundle.momentum(y)) - system.lagrangian.diff(y) for y, name in names.items()}
        along = VectorField(field, {**whole.coasting.components, **rates})
        return values, euler_lagrange(whole, along, system.lagrangian + penalty)

    @cached_property
    def kernel(self) -> list[Array]:
        """Of R."""
        relations, size = self.system.space.relations, len(self.regularity)
        if not relations.functions:
            return nullspace(self.field, sparse(self.regularity), size)
        span = Span[int](relations=relations)
        for row in sparse(self.regularity):
            span.add(row, range(size))
        return nullspace(self.field, [{j: self.field.one} | rest for j, rest in span.rows.items()], size)

    def _on_state(self, f: Element) -> Element:
        return self.system.space.relations.reduce(f.subs(self.momenta))


def affine_row(f: Element, symbols: tuple[Symbol, ...]) -> dict[int, Element]:
    """The coefficients of a function that is affine in the symbols, and then the rest."""
    return dict(enumerate([*gradient(f, symbols), f.subs(dict.fromkeys(symbols, f.field.zero))]))


def solved_symbols(field: Field, span: Span[int], symbols: tuple[Symbol, ...]) -> dict[Symbol, Element]:
    """What a span of affine rows says of each symbol that it fixes."""
    factors = [*map(field, symbols), field.one]
    return {symbols[j]: -field.dot((x, factors[k]) for k, x in span.rows[j].items()) for j in sorted(span.rows)}
