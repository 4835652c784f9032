"""From a multiplier to its Lagrangian, by quadratures: twice in the velocities, then once in the positions."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.matrices import Array, array, gradient, hessian, jacobian, nonzeros
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.errors import Undecided
from helmholtz.geometry.tensors import Form, two_form
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.system import System
from helmholtz.pde.quadrature import antiderivative, potential


def lagrangian_of(system: System, g: Array, forces: Array | None = None) -> Element:
    """The Lagrangian whose Hessian is g, which meets the Helmholtz conditions but may be singular."""
    leading = kinetic(system.space, g)
    return leading + affine_lagrangian(system.space, -system.euler_lagrange(leading, forces))


def field_strength(space: EvolutionSpace, magnetic: Array, electric: Array) -> Form:
    """F = B + E_a dx^a ^ dt. The expressions B u + E come from a Lagrangian A.u - V exactly if dF = 0."""
    q = space.coordinates
    terms = [*two_form(q, magnetic).components.items(), *(((x, space.time), e) for x, e in zip(q, electric))]
    return Form.of(space.field, space.base, terms)


def kinetic(space: EvolutionSpace, g: Array) -> Element:
    """A function with Hessian g in the velocities, and with no terms that are affine in them."""
    field, u = space.field, space.velocities
    entries = nonzeros(g)
    if set(u).isdisjoint(x for entry in entries.values() for x in entry.symbols):
        return field.dot((entry, field(u[a]) * field(u[b])) for (a, b), entry in entries.items()) / 2
    if shortcut := _of_a_root(space, g):
        return shortcut
    result = _velocity_potential(space, [_velocity_potential(space, row) for row in g])
    return result - _affine_part(result, u)


def _of_a_root(space: EvolutionSpace, g: Array) -> Element | None:
    """Where g is a metric plus f(t, x) times the Hessian of a root in several velocities: hard to integrate."""
    u = space.velocities
    roots = {r for x in g.flat for r in x.generators if r.kind == "root" and len(r.symbols & set(u)) > 1}
    for root in roots if len(roots) == 1 else ():
        curved = hessian(root.element, u)
        entry, own = next(pair for pair in zip(g.flat, curved.flat) if pair[1])
        weight = entry.collect([root]).get((1,), space.field.zero) * root.element / own
        rest = g - curved * weight
        if not any(x.symbols & set(u) for x in (weight, *rest.flat)):
            return weight * root.element + kinetic(space, rest)
    return None


def affine_lagrangian(space: EvolutionSpace, expressions: Array) -> Element:
    """The A.u - V whose Euler-Lagrange expressions, dA_a/dt + (dA_a/dx^b - dA_b/dx^a) u^b + dV/dx^a, are these."""
    field, q = space.field, space.coordinates
    u = array(map(field, space.velocities))
    magnetic = jacobian(expressions, space.velocities)
    if any(entry.depends_on(*space.velocities) for entry in magnetic.flat if entry):
        raise Undecided("what the kinetic term leaves over is not affine in the velocities")
    vector = vector_potential(magnetic, q)
    electric = [e - field.dot(zip(row, u)) - a.diff(space.time) for e, row, a in zip(expressions, magnetic, vector)]
    scalar = potential(dict(zip(q, electric)))
    return by_parts(space, vector @ u - scalar + _affine_part(scalar, q, degree=0))


def vector_potential(magnetic: Array, q: Sequence[Symbol]) -> Array:
    """The A with dA_a/dx^b - dA_b/dx^a = magnetic[a, b], in the axial gauge that makes it shortest."""
    n = len(q)
    orders = [[*range(k, n), *range(k)] for k in range(min(n, 3) if np.any(magnetic) else 1)]
    for unevaluated in (False, True):
        found = [vector for order in orders if (vector := _axial(magnetic, q, order, unevaluated)) is not None]
        if found:
            return min(found, key=lambda vector: sum(map(_length, filter(None, vector))))
    raise Undecided("the magnetic term could not be integrated")


def _velocity_potential(space: EvolutionSpace, slopes: Iterable[Element]) -> Element:
    """An unevaluated integral will do only if it holds one variable: with more, its relations cannot be seen."""
    return potential(dict(zip(space.velocities, slopes)), apart=set(space.unconstrained().variables))


def by_parts(space: EvolutionSpace, affine: Element) -> Element:
    """Trade I dC/dt for -C dI/dt, where I(t, x) is an unevaluated integral: that may be a gauge with a closed form."""
    field, base = space.field, (space.time, *space.coordinates)
    rates = array([field.one, *map(field, space.velocities)])
    for generator in [g for g in affine.generators if g.is_integral and g.symbols.isdisjoint(space.velocities)]:
        parts = affine.collect([generator])
        if max(parts) != (1,) or not parts[1,].depends_on(*space.unconstrained().variables):
            continue
        slopes = gradient(parts[1,], space.velocities)
        with attempt("integration by parts"):
            factor = potential(dict(zip(base, [parts[1,] - slopes @ rates[1:], *slopes])), unevaluated=False)
            traded = affine - gradient(factor * generator.element, base) @ rates
            if sum(g.is_integral for g in traded.generators) < sum(g.is_integral for g in affine.generators):
                affine = traded
    return affine


def _length(f: Element) -> int:
    return 2 * f.size + int(f.numerator.total_degree()) + sum(f.denominator.values())


def _axial(magnetic: Array, q: Sequence[Symbol], order: list[int], unevaluated: bool) -> Array | None:
    vector = magnetic[0] * 0
    try:
        for b, a in combinations(order, 2):
            if missing := magnetic[a, b] - vector[a].diff(q[b]) + vector[b].diff(q[a]):
                vector[a] += antiderivative(missing, q[b], unevaluated=unevaluated)
    except Undecided:
        return None
    return vector


def _affine_part(f: Element, symbols: Sequence[Symbol], degree: int = 1) -> Element:
    """The terms of at most this degree in the symbols. A fraction in them is left whole."""
    if any(not x.symbols.isdisjoint(symbols) for x in divisors([f])):
        return f.field.zero
    return f.field.sum(homogeneous_part(f, symbols, k) for k in range(degree + 1))
