"""From a multiplier to L and D, with everything in L that L can carry."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra import formal
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, gradient, jacobian
from helmholtz.algebra.tidy.laws import merged_laws
from helmholtz.algebra.tidy.typed import logarithms, tangents
from helmholtz.algebra.univariate import homogeneous_part
from helmholtz.errors import Undecided
from helmholtz.geometry.tensors import d, one_form
from helmholtz.inverse.recover import kinetic, vector_potential
from helmholtz.inverse.rest import at_rest, by_constants
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.system import System
from helmholtz.pde.quadrature import antiderivative, potential

MOST_TERMS = 200  # of a force, to be sorted term by term


def dissipative_form(system: System, g: Array, autonomous: bool = False) -> tuple[Element, Element]:
    """The L with Hessian g and the D of (57), for a g that meets (58)-(61)."""
    leading = kinetic(system.space, g)
    carried, dissipation = shared_out(system.space, system.euler_lagrange(leading), autonomous)
    return leading + carried, dissipation


def shared_out(space: EvolutionSpace, forces: Array, autonomous: bool = False) -> tuple[Element, Element]:
    """What a kinetic term leaves over, as a magnetic and a potential term of L, and a D for the rest."""
    q, u = space.coordinates, space.velocities
    slopes = jacobian(forces, u)
    magnetic = vector_potential((slopes.T - slopes) / 2, q) @ space.rates
    forces = forces + System.of(space, forces * 0).euler_lagrange(magnetic)
    carried = conservative_part(space, array(at_rest(space, f) for f in forces), autonomous)
    carried = _without_constant(carried, q)
    return magnetic + carried, dissipation_of(space, forces - gradient(carried, q))


def dissipation_of(space: EvolutionSpace, forces: Array) -> Element:
    """The D with these derivatives by the free velocities."""
    u = space.free_velocities
    apart = space.field.sum(_law_by_law(force, v, u) for force, v in zip(forces, u))
    forces = forces - gradient(apart, u)
    whole = [_without_closed_form(force, v, u) for force, v in zip(forces, u)]
    result = apart + potential(dict(zip(u, forces - array(whole))))
    result += space.field.sum(formal.integral(part, v, sp.S.Zero) for part, v in zip(whole, u) if part)
    with attempt("integrals from rest"):
        result = _from_rest(result, u)
    return _without_constant(result, space.velocities)


def _law_by_law(force: Element, v: Symbol, u: Sequence[Symbol]) -> Element:
    """The integral of laws that share an exponential. A quadrature of their sum is slow, and loses their functions."""
    field, parts = force.field, []
    for c, law in merged_laws(force):
        term = c * field(law)
        has_pole = any(v in pole.symbols and pole.size > 1 for pole in divisors([field(law)]))
        if not (has_pole and term.symbols.isdisjoint(set(u) - {v}) and _is_finite_at_rest(term, v)):
            continue
        closed = None if v in c.symbols else _closed_alone(field, law, v)
        parts.append(formal.integral(term, v, sp.S.Zero) if closed is None else c * closed)
    return field.sum(parts)


def _closed_alone(field: Field, law: Expr, v: Symbol) -> Element | None:
    """Of a law in one function, in a field of its own: there tanh(1000*v) is of degree 2."""
    if len(law.atoms(sp.Function)) == 1:
        with attempt("the integral of a law"):
            return field(antiderivative(Field([v], [law])(law), v, unevaluated=False).expr())
    return None


def _without_closed_form(force: Element, v: Symbol, u: Sequence[Symbol]) -> Element:
    """Terms like the exp(-|v|) tanh(v) of Stribeck's law. A quadrature would close a part, and lose the tanh."""
    field, parts = force.field, []
    for c, tanh in tangents(force).terms:
        fading = c - homogeneous_part(c, [v], 0)
        is_exponential = any(g.kind == "exp" and v in g.symbols for g in fading.generators)
        is_fraction = any(v in pole.symbols for pole in divisors([fading]))
        slope = tanh.as_base_exp()[0].args[0].diff(v)
        if (is_exponential or is_fraction) and slope != 0 and not slope.has(v):
            parts.append(fading * field(tanh))
    return field.sum(x for x in parts if x.symbols.isdisjoint(set(u) - {v}) and _is_finite_at_rest(x, v))


def _is_finite_at_rest(f: Element, v: Symbol) -> bool:
    with suppress(ZeroDivisionError, Undecided):
        return f.subs({v: f.field.zero}) is not None
    return False


def _without_constant(f: Element, symbols: Sequence[Symbol]) -> Element:
    """Less the terms that are free of these symbols when it is shown."""
    return f - homogeneous_part(tangents(logarithms(f).rest).rest, symbols, 0)


def _from_rest(dissipation: Element, u: Sequence[Symbol]) -> Element:
    """With each unevaluated integral over a velocity taken from 0, and in closed form where that gives one."""
    field, starts = dissipation.field, dict[Expr, Expr]()
    for g in (g for g in dissipation.generators if g.kind == "integral" and g.expr.limits[-1][-1] in u):
        integrand, v = g.arguments[0], g.expr.limits[-1][-1]
        if _is_finite_at_rest(integrand, v):
            from_rest = _closed_from_rest(integrand, v) or formal.integral(integrand, v, sp.S.Zero)
            starts[g.expr] = (from_rest + (g.element.subs({v: field.zero}) if g.expr.limits[-1][1] else 0)).expr()
    return field(dissipation.expr().xreplace(starts)) if starts else dissipation


def _closed_from_rest(f: Element, v: Symbol) -> Element | None:
    """The integral from 0, out of which a factor sign(v) may be taken."""
    field = f.field
    sign = next((g.element for g in f.generators if g.kind == "sign" and g.arguments[0] == field(v)), None)
    if sign is None:
        return _by_erf(f, v)
    if found := _by_erf(f * sign, v):
        return found * sign
    with suppress(ZeroDivisionError, Undecided):
        found = antiderivative(f * sign, v, unevaluated=False)
        return (found - found.subs({v: field.zero})) * sign
    return None


def _by_erf(f: Element, v: Symbol) -> Element | None:
    """The integral from 0 of exp(-a^2) or of erf(a), where a is a multiple of v."""
    field, written = f.field, f.expr()
    if isinstance(written, sp.erf):
        a = written.args[0]
        guess = (a * written + (sp.exp(-(a**2)) - 1) / sp.sqrt(sp.pi)) * v / a
    elif isinstance(written, sp.exp) and written.args[0].could_extract_minus_sign():
        a = sp.powdenest(sp.sqrt(-written.args[0]), force=True)  # either root will do, since erf is odd
        guess = sp.sqrt(sp.pi) * sp.erf(a) * v / (2 * a)
    else:
        return None
    return found if not (a / v).has(v) and (found := field(guess)).diff(v) == f else None


def conservative_part(space: EvolutionSpace, forces: Array, autonomous: bool = False) -> Element:
    """A function whose gradient is these forces or, if they have a curl, as many of their terms as can be."""
    q, total = space.coordinates, space.field.zero
    for part in [forces, *by_constants(space, forces)]:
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


def _size(forces: Array) -> int:
    return sum(f.size for f in forces)
