"""From a multiplier to L and D, with everything in L that L can carry, and what becomes of the energy."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import as_generator, local_sign, odd_powers
from helmholtz.algebra.matrices import Array, array, gradient, hessian, jacobian
from helmholtz.algebra.tidy import tidy
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.geometry.tensors import d, one_form
from helmholtz.inverse.answer import Sentence, Witness
from helmholtz.inverse.recover import kinetic, vector_potential
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import euler_lagrange
from helmholtz.mechanics.sode import Sode
from helmholtz.pde.quadrature import antiderivative, potential
from helmholtz.pde.trials import generators_in

MOST_TERMS = 200  # of a force, to be sorted term by term


def dissipative_form(sode: Sode, g: Array, autonomous: bool = False) -> tuple[Element, Element]:
    """The L with Hessian g and the D of (57), for a g that meets (58)-(61)."""
    leading = kinetic(sode.space, g)
    carried, dissipation = shared_out(sode.space, euler_lagrange(sode, leading), autonomous)
    return leading + carried, dissipation


def shared_out(space: EvolutionSpace, forces: Array, autonomous: bool = False) -> tuple[Element, Element]:
    """What a kinetic term leaves over, as a magnetic and a potential term of L, and a D for the rest."""
    q, u = space.coordinates, space.velocities
    slopes = jacobian(forces, u)
    magnetic = vector_potential((slopes.T - slopes) / 2, q) @ space.rates
    forces = forces + euler_lagrange(Sode(space, forces * 0), magnetic)
    carried = conservative_part(space, array(homogeneous_part(f, u, 0) for f in forces), autonomous)
    return magnetic + carried, dissipation_of(space, forces - gradient(carried, q))


def dissipation_of(space: EvolutionSpace, forces: Array) -> Element:
    """The D with these derivatives by the free velocities."""
    result = potential(dict(zip(space.free_velocities, forces)))
    return result - homogeneous_part(result, space.velocities, 0)


def conservative_part(space: EvolutionSpace, forces: Array, autonomous: bool = False) -> Element:
    """A function whose gradient is these forces or, if they have a curl, as many of their terms as can be."""
    q, total = space.coordinates, space.field.zero
    for part in [forces, *_by_constants(space, forces)]:
        rest = forces - gradient(total, q)
        if not any(rest):
            return total
        if not d(one_form(q, part)) and not (autonomous and any(f.depends_on(space.time) for f in part)):
            total += potential(dict(zip(q, part)))
    for a, x in enumerate(q):
        for term in (forces[a] - total.diff(x)).terms()[:MOST_TERMS]:
            with attempt("the potential of a term"):
                more = total + antiderivative(term, x, unevaluated=False)
                smaller = _size(forces - gradient(more, q)) < _size(forces - gradient(total, q))
                total = more if smaller and not (autonomous and more.depends_on(space.time)) else total
    return total


def energy_remark(space: EvolutionSpace, witness: Witness, forces: Array | None) -> Sentence:
    """Whether the energy u.dL/du - L can only fall. `forces` are all that L does not carry, reactions included."""
    field, u = space.field, space.free_velocities
    rate = -space.restrict(witness.lagrangian.diff(space.time))
    if forces is not None:
        rate += field.dot(zip(space.rates, map(space.restrict, forces)))
    if not rate:
        return ("The energy is conserved.",)
    shown = tidy(rate, u)
    if _never_negative(space, -rate):
        constants = sorted(rate.symbols - set(space.variables), key=str)
        signs = [part for c in constants for part in (" and ", c < 0 if -field(c) in field.signs else c > 0)][1:]
        return "The energy can only fall", *([" where ", *signs] if signs else []), ": its rate is ", shown, "."
    if _rises_somewhere(space, rate):
        return "The energy need not fall: its rate is ", shown, "."
    return "The energy changes at the rate ", shown, ", whose sign was not settled."


def _by_constants(space: EvolutionSpace, forces: Array) -> Iterator[Array]:
    """The forces apart by the parameters that multiply them: one physical effect is usually one part."""
    field = space.field
    present = {g for f in forces for g in f.generators if g.symbols.isdisjoint(space.variables)}
    constants = sorted(present, key=lambda g: g.index)
    tables = [f.collect(constants) for f in forces]
    for key in sorted(set().union(*tables)):
        yield array(table.get(key, field.zero) for table in tables) * field.monomial(constants, key)


def _size(forces: Array) -> int:
    return sum(f.size for f in forces)


def _never_negative(space: EvolutionSpace, f: Element) -> bool:
    """True only with proof, for positive parameters: by factors, by the parameters' coefficients, or by squares."""
    if not f or _plain_sign(space, f) > 0:
        return True
    parts = [part[0] for part in _by_constants(space, array([f]))]
    if len(parts) > 1 and all(_never_negative(space, part) for part in parts):
        return True
    u = space.free_velocities
    if f != homogeneous_part(f, u, 2):
        return False
    matrix = hessian(f, u)
    for k in range(len(u)):
        if pivot := matrix[k, k]:
            if _plain_sign(space, pivot) <= 0:
                return False
            matrix = matrix - np.outer(matrix[k] / pivot, matrix[k])
    return not np.any(matrix)


def _plain_sign(space: EvolutionSpace, f: Element) -> int:
    """The sign, if each factor shows it: a square, a sum of positive terms, or positive in the region. Else 0."""
    number, factors = f.factors()
    if walls := [g.arguments[0] * x for x, _ in factors if (g := as_generator(x)) and g.kind == "sign"]:
        return _plain_sign(space, f * f.field.product(walls))
    sign = 1 if number > 0 else -1
    for factor in (factor for factor, k in factors if k % 2):
        odd = any(g.kind != "symbol" or g.expr in space.variables for g in odd_powers(factor))
        if -factor in f.field.signs:
            sign = -sign
        elif factor not in f.field.signs and (odd or min(factor.numerator.coeffs()) < 0):
            return 0
    return sign


def _rises_somewhere(space: EvolutionSpace, rate: Element) -> bool:
    """Tried on the rays through the real point's velocities, forwards and backwards, where the rate is rational."""
    field, u = space.field, space.free_velocities
    samples: list[dict[Symbol, Element]] = [{}]
    is_bounded = field.signs or any(condition.has(*u) for condition in field.anchor.conditions)
    if all(g.kind == "symbol" for g in generators_in([rate], u)) and not is_bounded:
        samples += [{v: field(v) * (k if v is w else j) for v in u} for w in u for k in (-1, 64) for j in (0, 1)]
        samples += [{v: field(v) / k for v in u} for k in (64, -64)]
    for sample in samples:
        with attempt("the sign of the energy's rate"), suppress(ZeroDivisionError):
            if (value := rate.subs(sample)) and local_sign(value) > 0:
                return True
    return False
