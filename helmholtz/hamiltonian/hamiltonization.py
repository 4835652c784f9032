"""A Chaplygin system in the new time d(tau) = N dt, where it is an ordinary Lagrangian and Hamiltonian system."""

from dataclasses import dataclass, replace

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import Array, array, each
from helmholtz.errors import InputError
from helmholtz.geometry.tensors import VectorField, d, two_form
from helmholtz.hamiltonian.reduction import Reduction
from helmholtz.inverse.recover import vector_potential
from helmholtz.mechanics.lagrangian import euler_lagrange
from helmholtz.mechanics.system import System


@dataclass(frozen=True)
class TimeChange:
    lagrangian: Element  # in which each velocity stands for dr/d(tau)
    hamiltonian: Element
    momenta: dict[Symbol, Element]  # the canonical ones, in terms of the old


def canonical_momentum(x: Symbol) -> Symbol:
    return Symbol(f"P_{x.name}")


def canonical_momenta(reduction: Reduction, multiplier: Element) -> dict[Symbol, Element]:
    """P = N p + A, conjugate to the shape coordinates in the new time if N is a reducing multiplier."""
    phase, shift = reduction.phase, _magnetic_potential(reduction, multiplier)
    return {
        canonical_momentum(x): phase.field(p) * multiplier + a for x, p, a in zip(reduction.shape, phase.momenta, shift)
    }


def _magnetic_potential(reduction: Reduction, multiplier: Element) -> Array:
    """Terms of L that are linear in the velocities can leave a magnetic field in {p_a, p_b}. This is its potential."""
    phase, r = reduction.phase, reduction.shape
    b = each(lambda x: x.subs(dict.fromkeys(phase.momenta, phase.field.zero)) * multiplier, phase.twist)
    if d(two_form(r, b)):
        return array(phase.field.zero for _ in r)  # it has none, so this N also fails the Jacobi identity
    return vector_potential(b.T, r)


def time_change(reduction: Reduction, multiplier: Element) -> TimeChange:
    """Lc(r, N dr/dtau) + A dr/dtau and its Hamiltonian."""
    phase, field = reduction.phase, reduction.phase.field
    system, momenta = phase.system, canonical_momenta(reduction, multiplier)
    shift = [value.subs(dict.fromkeys(phase.momenta, field.zero)) for value in momenta.values()]
    lagrangian = system.constrained_lagrangian.subs({u: field(u) * multiplier for u in system.space.free_velocities})
    lagrangian += field.dot(zip(shift, map(field, system.space.free_velocities)))
    if taken := [p for p in momenta if p in {*lagrangian.symbols, *phase.affgebroid.coordinates}]:
        raise InputError(f"{taken[0]} is the name of a canonical momentum; call the other {taken[0]} otherwise")
    old = {p: (field(new) - a) / multiplier for p, new, a in zip(phase.momenta, momenta, shift)}
    return TimeChange(lagrangian, phase.hamiltonian.subs(old), momenta)


def retimed_euler_lagrange(system: System, flow: VectorField, multiplier: Element) -> Array:
    """The Euler-Lagrange expressions along a flow in t, for a Lagrangian whose velocities are rates in tau."""
    field, pace = system.field, multiplier.inverse()
    retimed = replace(
        system.space, solved={y: rate * pace for y, rate in zip(system.space.velocities, system.space.rates)}
    )
    along = VectorField(field, {x: rate * pace for x, rate in flow.components.items()})
    return euler_lagrange(retimed, along, system.lagrangian)
