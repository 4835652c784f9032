"""Energy, momenta, angular momenta and centres of mass, at any size: xi.p - tau E - g with affine weights.

The equations are read as balance laws, dp/dt = F and dE/dt = W, so that the mass matrix is never inverted. The weight
of a momentum holds only the coordinates of its own law, and terms with different denominators must cancel apart.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from sympy import Symbol

from helmholtz.algebra.apart import dotted, slope_terms
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import array, constant_factor
from helmholtz.algebra.pieces import Pieces, aligned
from helmholtz.algebra.ring import Generator
from helmholtz.errors import Undecided
from helmholtz.mechanics.system import System
from helmholtz.pde import ansatz, trials
from helmholtz.pde.system import Jet, Linear, LinearPDE, Unknown


class Law(NamedTuple):
    density: Element
    rate: Pieces  # of the density, along the motion


class Weighted(NamedTuple):
    value: Element
    weights: dict[Symbol, Element]  # with a Lagrangian, the generator of its symmetry


def has_laws(system: System) -> bool:
    """Whether it is of second order, in coordinates that move freely."""
    return not (system.space.solved or system.space.quasi)


def balance_laws(system: System, lagrangian: Element | None) -> dict[Symbol, Law]:
    """That of the momentum of each coordinate; and for the time, given a Lagrangian, that of minus the energy."""
    space, field = system.space, system.field
    u = list(map(field, space.velocities))
    if lagrangian is None:
        return dict(zip(space.coordinates, _as_typed(system, u)))
    forces = [field.zero] * len(u) if system.forces is None else system.forces
    momenta = [lagrangian.diff(v) for v in space.velocities]
    power = lagrangian.diff(space.time) - dotted(field, zip(forces, u))
    laws = {space.time: Law(lagrangian - dotted(field, zip(momenta, u)), Pieces.of(power))}
    rates = (Pieces(field, [*slope_terms(lagrangian, x), f]) for x, f in zip(space.coordinates, forces))
    return laws | dict(zip(space.coordinates, map(Law, momenta, rates)))


def affine_integrals(system: System, lagrangian: Element | None) -> list[Weighted]:
    """Linearly independent ones, the simplest first. Exponentials of the time, as friction brings, count as it does."""
    space, field, laws = system.space, system.field, balance_laws(system, lagrangian)
    time, data = space.time, [x for law in laws.values() for x in (law.density, *law.rate.terms)]
    growths = [
        g for g in trials.generators_in(data, [time]) if g.kind == "exp" and g.symbols & field.variables == {time}
    ]
    clocks = [field.generator(time), *growths]
    near = {x: _near(system, x, law) for x, law in laws.items()}
    weights, gauge = {x: Unknown(f"xi_{x}", (time, *near[x])) for x in laws}, Unknown("g", space.base)
    rates = space.coasting.components
    terms: list[tuple[Jet, Element | Pieces]] = [((gauge, (y,)), -rate) for y, rate in rates.items()]
    for x, xi in weights.items():
        terms += [((xi, ()), laws[x].rate), *(((xi, (y,)), rates[y] * laws[x].density) for y in xi.variables)]
    sums = [Pieces.of(c) for _, c in terms]
    is_joined = lagrangian is not None and len(lagrangian.parts) == 1 and any(Pieces.of(lagrangian).by_key)
    vectors = [{k: x.total() for k, x in enumerate(sums) if x}] if is_joined else aligned(sums)
    equations = [Linear(field, {terms[k][0]: c for k, c in vector.items()}) for vector in vectors]
    pde = LinearPDE.of(field, space.variables, equations, unknowns=[*weights.values(), gauge])
    tried = [
        trial
        for x, xi in weights.items()
        for trial in trials.polynomials(pde, [{xi: field.one}], [*clocks, *map(field.generator, near[x])], 1)
    ]
    found = []
    for s in ansatz.solve(pde, [_gauges(system, gauge, clocks, near), *trials.later(tried)]):
        scale = constant_factor(array(s[xi] for xi in weights.values() if xi in s), space.variables)
        scale *= 1 if scale.numerator.leading_coefficient() > 0 else -1
        own = {x: s[xi] / scale for x, xi in weights.items() if xi in s}
        value = dotted(field, ((c, laws[x].density) for x, c in own.items())) - s.get(gauge, field.zero) / scale
        found.append(Weighted(-value if time in own else value, own))  # so that a shift of the time gives the energy
    return found


def _as_typed(system: System, u: Sequence[Element]) -> Iterator[Law]:
    """p = M u and F = f + (dM/dt) u."""
    space, flow, field = system.space, system.flow, system.field
    for a, force in enumerate(flow.forcing):
        row = [(field.one, u[a])] if flow.mass is None else [(m, v) for m, v in zip(flow.mass[a], u) if m]
        if any(not m.symbols.isdisjoint(space.velocities) for m, _ in row):
            raise Undecided("the masses depend on the velocities")
        momentum = field.dot(row)
        yield Law(momentum, Pieces.of(force) + space.coasting(momentum))


def _near(system: System, x: Symbol, law: Law) -> list[Symbol]:
    """The coordinates that the law of x holds, or whose velocities it does."""
    space = system.space
    places = [] if x == space.time else space.jets.places({x} | law.density.symbols | law.rate.symbols)
    return [space.coordinates[a] for a in places]


def _gauges(
    system: System, gauge: Unknown, clocks: Sequence[Generator], near: Mapping[Symbol, Sequence[Symbol]]
) -> trials.Trial:
    """Polynomials of degree two, without the constants. Two coordinates in a product are near each other."""
    generators = (*clocks, *map(system.field.generator, system.space.coordinates))
    place = {x: k for k, x in enumerate(system.space.coordinates, len(clocks))}
    timed = [(k, sign) for k, g in enumerate(clocks) for sign in ((1, -1) if g.kind == "exp" else (1,))]
    singles = [*timed, *((k, 1) for k in place.values())]
    pairs = {(min(place[x], place[y]), max(place[x], place[y])) for x in place for y in near[x]}
    words = [
        *([factor] for factor in singles),
        *([a, b] for a, b in combinations_with_replacement(timed, 2) if a == b or a[0] != b[0]),
        *([a, (k, 1)] for a in timed for k in place.values()),
        *([(j, 1), (k, 1)] for j, k in sorted(pairs)),
    ]
    exponents = np.zeros((len(words), len(generators)), dtype=np.int64)
    for row, word in zip(exponents, words):
        for k, power in word:
            row[k] += power
    return trials.Trial({gauge: system.field.one}, generators, exponents)
