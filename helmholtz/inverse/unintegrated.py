"""For one equation, the Lagrangian of a multiplier that has no antiderivative in closed form."""

from contextlib import suppress
from itertools import islice

import sympy as sp
from sympy import Expr

from helmholtz.algebra.arbitrary import unused_symbol
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.elementary import sign
from helmholtz.algebra.matrices import Array, constant_factor
from helmholtz.algebra.tidy import tidy
from helmholtz.claims.check import check
from helmholtz.claims.verified import Verified
from helmholtz.inverse.answer import Witness
from helmholtz.inverse.claims.lagrangians import WrittenLagrangian
from helmholtz.inverse.claims.solution import IsQuadrature
from helmholtz.inverse.question import Question
from helmholtz.pde.quadrature import antiderivative
from helmholtz.pde.quadrature.fallback import lower_limits

MOST_STARTS = 3
WORK = 1_000_000  # for each start: about a second


def by_quadrature(question: Question, g: Array) -> Verified[WrittenLagrangian] | None:
    """The integral of (u - s) g(s) from a speed u0, plus that of g F at u0 over x.

    It is written for a reader first, and then claimed as written.
    """
    if len(g) > 1:
        return None
    field, u, force = question.space.field, question.space.velocities[0], question.system.accelerations[0]
    multiplier = (g / constant_factor(g, question.space.variables))[0, 0]
    real = [force, Element(field, multiplier.numerator), *divisors([multiplier])]
    for start in islice(lower_limits(real, u, sp.S.Zero), MOST_STARTS):
        with attempt("a Lagrangian as a quadrature"), suppress(ZeroDivisionError), field.working(WORK):
            with field.tentatively():
                formula = _written(question, multiplier, start)
            with field.tentatively():
                claim = IsQuadrature(question, Witness(field(formula)), formula=formula)
                if claim.holds():
                    # The integral ends at each pole of g, whichever side of it the field's real point is on.
                    poles = (pole for pole in divisors([multiplier]) if u in pole.symbols)
                    field.signs += [pole * sign(pole.subs({u: field(start)})) for pole in poles]
                    return check(claim)
    return None


def _written(question: Question, g: Element, start: sp.Rational) -> Expr:
    (t, x, u), force = question.space.variables, question.system.accelerations[0]
    s, at_start = unused_symbol("s", g.expr(), force.expr(), t, x), {u: g.field(start)}
    potential = antiderivative(g.subs(at_start) * force.subs(at_start), x)
    return sp.Integral((u - s) * tidy(g, [u]).xreplace({u: s}), (s, start, u)) + tidy(potential)
