"""What becomes of the energy under forces that the Lagrangian does not carry."""

from contextlib import suppress
from functools import partial
from itertools import count

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.anchor import Anchor
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import as_generator, local_sign, odd_powers
from helmholtz.algebra.matrices import Array, array, hessian
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.sampling import leaves
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.claims.check import check
from helmholtz.claims.verified import Verified
from helmholtz.errors import InputError
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.remarks import IsEnergyRate
from helmholtz.inverse.reasons import EnergyRate
from helmholtz.inverse.rest import by_constants
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.system import System
from helmholtz.pde.trials import generators_in

INCREASING = (sp.tanh, sp.atan, sp.erf, sp.sinh, sp.asinh, sp.atanh, sp.exp, sp.log, sp.sign)
PROOF_WORK = 300_000  # for the sign of a rate in such functions: a fraction of a second


def energy_remarks(system: System, witness: Witness, forces: Array | None) -> tuple[Verified[EnergyRate], ...]:
    """Whether the energy u.dL/du - L can only fall. `forces` are all that L does not carry, reactions included."""
    space, field = system.space, system.field
    rate = -space.restrict(witness.lagrangian.diff(space.time))
    if forces is not None:
        rate += field.dot(zip(space.rates, map(space.restrict, forces)))
    with attempt("the rate of the energy"):
        return (check(IsEnergyRate(system, witness, rate, partial(_with_sign, space, rate))),)
    return ()


def is_passive(space: EvolutionSpace, dissipation: Element) -> bool | None:
    """Whether D can only take energy away, for positive parameters. None if that is open."""
    field, u = space.field, space.velocities
    with attempt("the sign of the power of friction"), field.working(PROOF_WORK):
        power = field.dot((dissipation.diff(v), field(v)) for v in u)
        return not power or _with_sign(space, power, power.expr()).falls
    return None


def _with_sign(space: EvolutionSpace, rate: Element, shown: Expr) -> EnergyRate:
    field = space.field
    if not rate:
        return EnergyRate(shown)
    if _never_negative(space, -rate) or _never_negative_in_bounds(space, -shown):
        constants = sorted(rate.symbols - set(space.variables), key=str)
        return EnergyRate(shown, True, tuple(c < 0 if -field(c) in field.signs else c > 0 for c in constants))
    return EnergyRate(shown, False if _rises_somewhere(space, rate, shown) else None)


def _never_negative(space: EvolutionSpace, f: Element) -> bool:
    """True only with proof, for positive parameters: by factors, part by part, or by squares."""
    if not f or _plain_sign(space, f) > 0:
        return True
    parts = [part[0] for part in by_constants(space, array([f]))]
    if len(parts) > 1 and all(_never_negative(space, part) for part in parts):
        return True
    signs = [g for g in f.generators if g.kind == "sign"]  # dry friction beside viscous
    parts = [c * space.field.monomial(signs, key) for key, c in f.collect(signs).items()]
    if len(parts) > 1 and all(_never_negative(space, part) for part in parts):
        return True
    if len(f.numerator) > 1 and all(_plain_sign(space, term) > 0 for term in f.terms()):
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


def _never_negative_in_bounds(space: EvolutionSpace, f: Expr) -> bool:
    """The same, with the functions that smooth a friction replaced by all that is needed of them.

    With new parameters w >= 0, exp(-a) is 1/(1 + w) where a >= 0. An increasing function of a is its value at rest,
    where a = b, plus w*(a - b).
    """
    field, bounds = space.field, dict[Expr, Expr]()
    names, rest = (Symbol(f"_w{k}") for k in count()), dict.fromkeys(space.velocities, sp.S.Zero)
    slopes: dict[tuple[type, Expr], Expr] = {}
    with attempt("the sign of the energy's rate"), field.tentatively(), field.working(PROOF_WORK):
        for call in sorted(f.atoms(*INCREASING), key=lambda call: (call.args[0].primitive()[0], str(call))):
            a, b = call.args[0], call.args[0].xreplace(rest)
            if isinstance(call, sp.exp) and _plain_sign(space, field(a)) < 0:
                bounds[call] = 1 / (1 + next(names))
            elif b == 0:  # the function of a larger multiple of a is further from its value at rest
                key = call.func, a.primitive()[1]
                slopes[key] = slopes.get(key, 0) + next(names)
                bounds[call] = call.func(b) + slopes[key] * key[1]
            elif not b.has(sp.nan, sp.zoo):
                bounds[call] = call.func(b) + next(names) * (a - b)
        with suppress(InputError):  # a function may divide, and vanish at rest
            return bool(bounds) and _never_negative(space, field(f.xreplace(bounds)))
    return False


def _plain_sign(space: EvolutionSpace, f: Element) -> int:
    """The sign, if each factor shows it: a square, a sum of positive terms, or positive in the region. Else 0."""
    number, factors = f.factors()
    if walls := [g.arguments[0] * x for x, _ in factors if (g := as_generator(x)) and g.kind == "sign"]:
        return _plain_sign(space, f * f.field.product(walls))
    sign = 1 if number > 0 else -1
    for factor in (factor for factor, k in factors if k % 2):
        is_plain = all(_is_positive_constant(space, g) for g in odd_powers(factor))
        if -factor in f.field.signs:
            sign = -sign
        elif factor not in f.field.signs and not (is_plain and min(factor.numerator.coeffs()) > 0):
            return 0
    return sign


def _is_positive_constant(space: EvolutionSpace, g: Generator) -> bool:
    """A parameter is taken to be, unless the region makes it negative."""
    return g.kind == "symbol" and g.expr not in space.variables and -g.element not in space.field.signs


def _rises_somewhere(space: EvolutionSpace, rate: Element, shown: Expr) -> bool:
    """Tried on the rays through the real point's velocities, forwards and backwards, if the rate is real there."""
    field, u = space.field, space.free_velocities
    samples: list[dict[Symbol, Element]] = [{}]
    is_bounded = field.signs or any(condition.has(*u) for condition in field.anchor.conditions)
    if all(g.kind in ("symbol", "exp", "atan", "sin", "cos") for g in generators_in([rate], u)) and not is_bounded:
        rays = [{v: v * (k if v is w else j) for v in u} for w in u for k in (-1, 64) for j in (0, 1)]
        rays += [{v: v / k for v in u} for k in (64, -64)]
        if any(_is_positive_at(field.anchor, shown, ray) for ray in rays):
            return True
    if space.time in rate.symbols and not (field.signs or field.anchor.conditions):  # a drive does work at rest too
        rest = dict.fromkeys(u, field.zero)
        samples += [rest, rest | {x: -field(x) for x in space.free}]
    for sample in samples:
        with attempt("the sign of the energy's rate"), suppress(ZeroDivisionError, InputError):
            if (value := rate.subs(sample)) and local_sign(value) > 0:
                return True
    return False


def _is_positive_at(anchor: Anchor, f: Expr, images: dict[Symbol, Expr]) -> bool:
    """At the image of the real point. In numbers: in the field, tanh(6400*v) is of that degree in exp(v)."""
    point = {x: anchor[x] for x in leaves(f, *images)}
    point |= {v: image.xreplace(point) for v, image in images.items()}
    with suppress(ArithmeticError):  # a pole, or a value that cannot be told from zero
        value = f.xreplace(point).evalf(strict=True)
        return bool(value.is_Float and value > 0)
    return False
