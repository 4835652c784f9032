"""A current beside equations of second order is the rate of a charge, and its equation is no constraint."""

from collections.abc import Collection
from dataclasses import replace

from sympy import Expr, Symbol, Tuple

from helmholtz.algebra.arbitrary import partial, symbols_of
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.charges import charge_of
from helmholtz.mechanics.conventions import CURRENT
from helmholtz.mechanics.problem import Problem


def with_charges(problem: Problem, typed: Collection[Expr]) -> Problem:
    """`typed` are the equations of first order that were not given as `constraints`."""
    orders, laws = problem.orders(), [c for c in problem.constraints if c in typed]
    whole, ruled = symbols_of(Tuple(*problem.equations, *problem.constraints)), symbols_of(Tuple(*laws))
    first = [x for x in problem.coordinates if not orders[x] and x in whole and dot(x) in ruled]
    currents = [x for x in first if CURRENT.fullmatch(x.name) or _is_coupled_both_ways(x, laws, problem)]
    if not (currents and problem.equations) or problem.velocities:
        return problem
    charges, names = dict[Symbol, Symbol](), problem.names()
    for i in currents:
        stated = {q: c for q in problem.coordinates for c in laws if not orders[q] and c in (dot(q) - i, i - dot(q))}
        charges[i] = next(iter(stated), charge_of(i, names))
        names.add(charges[i].name)
        problem = replace(problem, constraints=tuple(c for c in problem.constraints if c != stated.get(charges[i])))
    rates = {i: dot(q) for i, q in charges.items()} | {dot(i): ddot(q) for i, q in charges.items()}
    circuits = [c for c in problem.constraints if c.has(*map(dot, currents))]
    moved = replace(
        problem,
        coordinates=(),
        equations=(*problem.equations, *circuits),
        constraints=tuple(c for c in problem.constraints if c not in circuits),
        dependent=tuple(u for u in problem.dependent if u not in {*rates, *rates.values()}),
    )
    return replace(
        moved.mapped(lambda e: e.xreplace(rates)),
        coordinates=tuple(dict.fromkeys(charges.get(x, x) for x in problem.coordinates)),
        forces={charges.get(x, x): force.xreplace(rates) for x, force in problem.forces.items()},
        initial={rates.get(x, x): value for x, value in problem.initial.items()},
        definitions={**problem.definitions, **{i: dot(q) for i, q in charges.items()}},
        currents=tuple(currents),
    )


def _is_coupled_both_ways(z: Symbol, laws: Collection[Expr], problem: Problem) -> bool:
    """Under any name: it decays, and one named constant K gives both the force K z and the voltage K x'."""
    for law in (c for c in laws if {z, dot(z)} <= symbols_of(c)):
        forces = {sign * partial(e, z) for e in problem.equations for sign in (1, -1)}
        voltages = {partial(law, dot(x)) for x in problem.coordinates if x != z}
        if any(k.free_symbols and k.free_symbols <= set(problem.parameters) for k in forces & voltages):
            return True
    return False
