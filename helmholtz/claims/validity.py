"""The regions in which elements of a field mean what they say."""

from collections.abc import Collection, Iterable, Sequence

import sympy as sp
from sympy import Basic

from helmholtz.algebra.domain import region
from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.elementary import as_generator, is_plainly_positive, local_sign
from helmholtz.algebra.ring import closure
from helmholtz.algebra.tidy import UNREADABLE, tidy
from helmholtz.algebra.univariate import is_rootless
from helmholtz.algebra.writing import is_written_negative
from helmholtz.claims.reasons import FiniteIntegrands, Generic, Local
from helmholtz.claims.region import Region
from helmholtz.mechanics.evolution import EvolutionSpace
from helmholtz.mechanics.lagrangian import discontinuities
from helmholtz.mechanics.problem import Problem


def where_defined(elements: Iterable[Element], nonzero: Iterable[Element] = ()) -> Region:
    """Where these elements are real and finite, and those of `nonzero` do not vanish."""
    elements, nonzero = list(elements), list(nonzero)
    if not (both := [*elements, *nonzero]):
        return Region()
    signs = region(both[0].field, both)
    angles = [g for g in closure(g for x in elements for g in x.generators) if g.kind == "atan"]
    factors = divisors([*elements, *nonzero, *(g.arguments[0] for g in angles)])  # an arctangent jumps at a pole
    factors += [f for x in nonzero if x for f, _ in x.factors()[1]]
    inequations, known = list[Element](), dict[frozenset[sp.Symbol], list[Element]]()
    for x in signs:
        known.setdefault(x.symbols, []).append(x)
    roots = ((f, as_generator(f)) for f in factors)  # a root vanishes with its radicand
    for f in (g.arguments[0] if g and g.kind == "root" else f for f, g in roots):
        if f not in (alike := known.setdefault(f.symbols, [])) and -f not in alike and not never_zero(f):
            alike.append(f)
            inequations.append(f)
    return Region((*(relation(sp.Gt, x) for x in signs), *(relation(sp.Ne, x) for x in inequations)))


def where_real(elements: Iterable[Element]) -> Region:
    elements = list(elements)
    return Region(tuple(relation(sp.Gt, x) for x in region(elements[0].field, elements))) if elements else Region()


def between_limits(formulas: Iterable[Basic]) -> Region:
    """What an unevaluated integral needs. Only the side of a pole that is linear in its variable is stated apart."""
    integrals = [i for formula in formulas if formula.has(sp.Integral) for i in formula.atoms(sp.Integral)]
    has_pole = any(p.exp.is_negative and p.base.has(*i.variables) for i in integrals for p in i.function.atoms(sp.Pow))
    return Region((FiniteIntegrands(),)) if has_pole else Region()


def off_jumps(space: EvolutionSpace, lagrangians: Iterable[Element]) -> Region:
    """Where a Lagrangian or a momentum jumps, the motion would get a kick that the equations do not have."""
    return Region(where=tuple(relation(sp.Ne, wall) for wall in discontinuities(space, *lagrangians)))


def cuts(functions: Iterable[Element], rates: Sequence[Element], variables: Collection[sp.Symbol]) -> list[Element]:
    """The poles of the arguments of their arctangents, at which they jump. Those of the rates are no states."""
    angles = [g for g in closure(g for f in functions for g in f.generators) if g.kind == "atan" and not g.domain]
    return _among_states(divisors(g.arguments[0] for g in angles), rates, variables)


def off_poles(functions: Sequence[Element], rates: Sequence[Element], variables: Collection[sp.Symbol]) -> Region:
    """Where these are finite, but for the poles of the rates and those in the constants alone."""
    poles = divisors([*functions, *inner_arguments(functions)])
    return where_defined([], _among_states(poles, rates, variables))


def while_time_runs(problem: Problem, multiplier: Element, variables: Collection[sp.Symbol]) -> Region:
    """At a zero of N the new time stops, though the motion goes on. A pole of what was typed is no state."""
    factors = [f for f, k in multiplier.factors()[1] if k > 0 and not never_zero(f)]
    if not (zeros := [f for f in _among_states(factors, (), variables) if _changes_sign(f, problem, variables)]):
        return Region()
    typed = (*problem.equations, *problem.constraints, *problem.kinematics.values(), problem.lagrangian or 0)
    return off_walls(_among_states(zeros, list(map(multiplier.field, typed)), variables))


def _changes_sign(f: Element, problem: Problem, variables: Collection[sp.Symbol]) -> bool:
    """On the relations, and with each constant of the sign that it has at the real point. A root does not."""
    if (inner := as_generator(f)) and inner.kind == "root":
        return False
    anchor, opposite = f.field.anchor, -local_sign(f) * f.expr()
    kept = [c * sp.sign(anchor[c]) for c in sorted(f.symbols.difference(variables), key=str)]
    sides = [side for c in problem.relations for side in (c, -c)] or [sp.S.One]
    return all(anchor.allows(opposite, side, *kept) for side in sides)


def off_walls(walls: Iterable[Element]) -> Region:
    return Region.only(*(relation(sp.Ne, wall) for wall in walls))


def _among_states(walls: list[Element], rates: Sequence[Element], variables: Collection[sp.Symbol]) -> list[Element]:
    own = divisors([*rates, *inner_arguments(rates)]) if walls else []
    moving = (f for f in walls if not f.symbols.isdisjoint(variables))
    return [f for f in moving if f not in own and not (f.size > 1 and is_plainly_positive(f))]


def on_relations(problem: Problem) -> Region:
    return Region(tuple(sp.Eq(c, 0, evaluate=False) for c in problem.relations))


def locally() -> Region:
    return Region((Local(),))


def generically(problem: Problem) -> Region:
    """What a no or a count takes for granted about constants and arbitrary functions."""
    free = (*problem.parameters, *problem.unknown_constants, *problem.functions)
    return Region((Generic(free),)) if free else Region()


def never_zero(x: Element) -> bool:
    """A sum of squares with a term that is a number or an exponential, or a polynomial without real roots."""
    bare = any(all(g.kind == "exp" or not g.symbols for g in term.generators) for term in x.terms())
    return (bare and is_plainly_positive(x)) or is_rootless(x)


def subtracted(x: Element) -> Element:
    """Its negative terms, without their sign."""
    return x.field.sum(-term for term in x.terms() if term.numerator.leading_coefficient() < 0)


def relation(kind: type, x: Element) -> Basic:
    """x compared with zero, written with its negative terms on the other side, and a bare number on the right."""
    is_short = 1 < len(x.numerator) <= 3 and not x.denominator
    right = subtracted(x) if is_short else x.field.zero
    left = (x + right).expr() if x.size > UNREADABLE else tidy(x + right)
    if not is_short and all(map(is_written_negative, sp.Add.make_args(left))):
        left, right = sp.S.Zero, -x
    written = kind(left, right.expr() if right.size > UNREADABLE else tidy(right), evaluate=False)
    return written.reversed if written.lhs.is_number else written
