"""m r^2 θ' = l beside the radial equation is the law of a conserved momentum, and no constraint."""

from collections.abc import Collection
from dataclasses import replace

from sympy import Expr, S, Symbol, Tuple

from helmholtz.algebra.arbitrary import partial
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.field import Field
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem


def with_conserved_momenta(problem: Problem, typed: Collection[Expr], declared: Collection[str]) -> Problem:
    """`typed` are the equations of first order that were not given as `constraints`. `declared` names are constants."""
    laws, orders = problem.constraints, problem.orders()
    cyclic = [x for x in problem.coordinates if orders[x] < 2]
    is_plain = problem.equations and problem.lagrangian is None and not problem.velocities and set(laws) <= set(typed)
    if not (is_plain and 0 < len(laws) == len(cyclic)) or Tuple(*problem.equations, *laws).has(*cyclic):
        return problem
    free = [c for c in problem.parameters if c.name not in declared]
    momenta = dict(filter(None, (_momentum(law, free, cyclic) for law in laws)))
    if len(momenta) < len(laws) or Tuple(*momenta.values()).has(*momenta):
        return problem
    rest = replace(
        problem, constraints=(), dependent=(), parameters=tuple(c for c in problem.parameters if c not in momenta)
    ).mapped(lambda e: e.xreplace(momenta))
    with attempt("reading a conserved momentum"):
        if rates := _rates(rest, list(momenta.values()), cyclic):
            return replace(rest, equations=(*rest.equations, *rates), definitions={**problem.definitions, **momenta})
    return problem


def _momentum(law: Expr, constants: Collection[Symbol], cyclic: Collection[Symbol]) -> tuple[Symbol, Expr] | None:
    """The one constant that the law gives as a linear form in the cyclic velocities, and that form."""
    rates, found = list(map(dot, cyclic)), []
    for c in constants:
        if (slope := partial(law, c)) != 0 and not slope.has(c, *rates):
            value = -law.xreplace({c: S.Zero}) / slope
            is_linear = not any(partial(value, u).has(*rates) for u in rates)
            found += [(c, value)] if is_linear and value.has(*rates) else []
    return found[0] if len(found) == 1 else None


def _rates(problem: Problem, momenta: Collection[Expr], cyclic: Collection[Symbol]) -> list[Expr]:
    """Of the momenta, at the scale of the other equations; none unless those hold the centrifugal force of each."""
    others = [x for x in problem.coordinates if x not in cyclic]
    own = [[x for x in others if e.has(ddot(x))] for e in problem.equations]
    if any(len(held) != 1 for held in own):
        return []
    field, rates = Field([problem.time, *problem.moving, *map(ddot, others)], [*problem.equations, *momenta]), []
    for p in momenta:
        # Helmholtz's condition on the velocities: for the θ of p, dE_r/dθ' = -dp/dr.
        slopes = [field(p).diff(x) for (x,) in own]
        for theta in cyclic:
            forces = [field(e).diff(dot(theta)) for e in problem.equations]
            scale = next((-f / slope for f, slope in zip(forces, slopes) if slope), field.zero)
            is_constant = scale and scale.symbols.isdisjoint(field.variables)
            if is_constant and all(f == -scale * slope for f, slope in zip(forces, slopes)):
                rates.append(scale.expr() * problem.jets.total(p, problem.time))
                break
    return rates if len(rates) == len(momenta) else []
