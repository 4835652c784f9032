"""The Legendre map p = dL/du and, where it inverts in closed form, the Hamiltonian."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from flint import fmpq
from sympy import Symbol, asin

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import cos_sin, pi, power
from helmholtz.algebra.isolation import half_turns, solve_locally
from helmholtz.algebra.kinks import is_absolute_value
from helmholtz.algebra.matrices import array, gradient, is_regular, jacobian, solve
from helmholtz.algebra.ring import closure
from helmholtz.algebra.univariate import is_rootless
from helmholtz.mechanics.system import System


@dataclass(frozen=True)
class Legendre:
    """The last two are None if the map is singular, or has no inverse in closed form."""

    momenta: Mapping[Symbol, Element]  # each momentum in terms of the velocities
    velocities: Mapping[Symbol, Element] | None = None  # each velocity in terms of the momenta
    hamiltonian: Element | None = None


def legendre(lagrangian: Element, names: Mapping[Symbol, Symbol]) -> Legendre:
    """The transform in the velocities that are the keys of `names`; its values are new symbols for their momenta.

    A nonlinear map is inverted on the branch through the field's real point.
    """
    field, u = lagrangian.field, list(names)
    slopes = gradient(lagrangian, u)
    momenta, g = dict(zip(names.values(), slopes)), jacobian(slopes, u)
    if not is_regular(g):
        return Legendre(momenta)
    energy = field.dot(zip(slopes, map(field, u))) - lagrangian
    if all(entry.symbols.isdisjoint(u) for entry in g.flat):
        shifts = slopes - g @ array(map(field, u))
        solution = solve(g, array(map(field, momenta)) - shifts)
        velocities = None if solution is None else dict(zip(u, solution))
    else:
        velocities = _inverse(momenta, u)
    return Legendre(momenta, velocities, None if velocities is None else substituted(energy, velocities))


def branch(x: Element, value: Element, momenta: Mapping[Symbol, Element]) -> list[Element] | None:
    """What must be positive for x to have this value once the `momenta` are put in, beyond the field's own signs.

    The real point is on that branch, so it agrees with `assume`. None if they are not seen to be equal there.
    """
    field, known = x.field, len(x.field.signs)
    with attempt("the branch of a Legendre map"), suppress(ZeroDivisionError), field.tentatively():
        x, angles = _unwound(x, momenta)
        if substituted(x, momenta) == value:
            implied = [cos_sin(angle)[0] for angle in angles]
            bounds = [pi(field) / 2 + angle * side for angle in angles for side in (1, -1)]
            taken = (s for s in field.signs[known:] if s not in implied and not is_rootless(s))
            return [*bounds, *(s for s in taken if not is_absolute_value(s))]
    return None


def free_momenta(system: System) -> dict[Symbol, Element]:
    """dLc/dy for each free velocity, by its name, where Lc is L on the constraints."""
    space = system.space
    momenta = zip(space.free_velocities, system.free_momenta)
    return {space.affgebroid.momentum(y): p for y, p in momenta if y in space.velocities}


def whole_momenta(system: System) -> dict[Symbol, Element]:
    """dL/dy for every velocity, on the constraints."""
    return dict(zip(map(system.space.affgebroid.momentum, system.space.velocities), system.momenta))


def substituted(x: Element, values: Mapping[Symbol, Element]) -> Element:
    """The field keeps sqrt(1 - u**2) as two roots, and each alone would become a nested one: they go in together."""
    field = x.field
    roots = [g for g in x.generators if g.kind == "root" and g.degree == 2 and not g.symbols.isdisjoint(values)]
    if len(roots) < 2:
        return x.subs(values)
    parts = []
    for exponents, part in x.collect(roots).items():
        below = field.product(Element(field, f.poly) ** k for f, k in part.denominator.items())
        radicand = field.monomial(roots, exponents) ** 2
        parts.append((part * below).subs(values) / below.subs(values) * power(radicand.subs(values), fmpq(1, 2)))
    return field.sum(parts)


def _inverse(momenta: Mapping[Symbol, Element], u: list[Symbol]) -> dict[Symbol, Element] | None:
    field = next(iter(momenta.values())).field
    for p, slope in momenta.items():
        field.anchor.place(p, float(slope.value()))
    equations = [slope - field(p) for p, slope in momenta.items()]
    return field.confirmed(lambda: solve_locally(equations, u), partial(_are_inverse, momenta))


def _are_inverse(momenta: Mapping[Symbol, Element], velocities: Mapping[Symbol, Element]) -> bool:
    """In this order: p(u(p)) = p holds on every branch, and so cannot tell them apart."""
    return all(branch(value, value.field(u), momenta) is not None for u, value in velocities.items())


def _unwound(x: Element, momenta: Mapping[Symbol, Element]) -> tuple[Element, list[Element]]:
    """With an angle in the place of each asin whose argument is the sine of that angle; and those angles."""
    field, angles = x.field, {}
    has_angles = any(g.kind == "atan" for g in closure(x.generators))
    for arcsine in sorted(x.expr().atoms(asin), key=str) if has_angles else ():
        sine = substituted(field(arcsine.args[0]), momenta)
        for g in (g for g in sine.generators if g.kind == "sin" and sine in (g.element, -g.element)):
            turns = half_turns(g.arguments[0])
            angles[arcsine] = (g.arguments[0] - pi(field) * turns) * (sine / g.element) * (-1) ** (turns % 2)
    if angles:
        x = field(x.expr().xreplace({arcsine: angle.expr() for arcsine, angle in angles.items()}))
    return x, list(angles.values())
