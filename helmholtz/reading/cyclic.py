"""m r^2 θ' = l beside the radial equation is the law of a conserved momentum, and no constraint."""

from collections.abc import Collection
from dataclasses import replace

from sympy import Expr, S, Symbol, Tuple

from helmholtz.algebra.arbitrary import partial, symbols_of
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.odd_roots import degree_in
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.cyclic import cyclic_coordinates, rates_of_momenta
from helmholtz.mechanics.problem import Problem


def with_conserved_momenta(problem: Problem, typed: Collection[Expr], declared: Collection[str]) -> Problem:
    """`typed` are the equations of first order that were not given as `constraints`. `declared` names are constants."""
    laws = problem.constraints
    if not (set(laws) <= set(typed) and (cyclic := cyclic_coordinates(problem))):
        return problem
    free = [c for c in problem.parameters if c.name not in declared]
    momenta: dict[Symbol, Expr] = {}
    for law in laws:
        if (found := _momentum(law, free, cyclic)) is None:
            return problem
        momenta[found[0]] = found[1]
    if len(momenta) < len(laws) or Tuple(*momenta.values()).has(*momenta):
        return problem
    rest = replace(
        problem, constraints=(), dependent=(), parameters=tuple(c for c in problem.parameters if c not in momenta)
    ).mapped(lambda e: e.xreplace(momenta))
    with attempt("reading a conserved momentum"):
        if rates := rates_of_momenta(rest, list(momenta.values()), cyclic):
            return replace(rest, equations=(*rest.equations, *rates), definitions={**problem.definitions, **momenta})
    return problem


def _momentum(law: Expr, constants: Collection[Symbol], cyclic: Collection[Symbol]) -> tuple[Symbol, Expr] | None:
    """The one constant that the law gives as a linear form in the cyclic velocities, and that form."""
    rates, found = set(map(dot, cyclic)), []
    for c in (c for c in constants if c in symbols_of(law) and degree_in(law, [c]) == 1):
        if (slope := partial(law, c)) != 0 and symbols_of(slope).isdisjoint(rates):
            value = -law.xreplace({c: S.Zero}) / slope
            held = rates & symbols_of(value)
            is_linear = all(rates.isdisjoint(symbols_of(partial(value, u))) for u in held)
            found += [(c, value)] if held and is_linear else []
    return found[0] if len(found) == 1 else None
