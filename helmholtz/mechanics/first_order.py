"""Equations of first order: their rates, and the second-order system that is left when half the variables go."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, islice

import numpy as np
from sympy import Add, Expr, Symbol, sqrt

from helmholtz.algebra.apart import read_apart
from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.domain import region
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.kinks import kinks
from helmholtz.algebra.matrices import Array, array, each, is_regular, jacobian, modular_image, sparse
from helmholtz.algebra.odd_roots import linear_in_one, unwrapped
from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.flow import Flow
from helmholtz.geometry.jets import ddot, dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.constraints import solve_constraints
from helmholtz.mechanics.conventions import CURRENT, MOMENTUM, SPEED
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.restating import start_in_rates

FEW_VARIABLES = 8  # up to which second-order equations are short, however the variables are coupled
MOST_HALVES = 1000  # choices of the coordinates that are tried: all, for up to twelve variables


def flow_of(problem: Problem, *extra: Expr) -> Flow:
    """Equations of any order, each solved for its highest derivative. The lower ones are variables."""
    orders = problem.orders()
    if len(problem.equations) != len(orders) or not all(orders.values()):
        missing, names = [x for x, k in orders.items() if not k], ", ".join(map(str, orders))
        raise InputError(
            f"{len(problem.equations)} equation(s) for the {len(orders)} variable(s) {names}"
            + (f"; no equation holds {missing[0]}'" if missing else "")
        )
    lower = {dot(x, j): dot(x, j + 1) for x, k in orders.items() for j in range(k - 1)}
    implicit, highest = ([dot(x, k - less) for x, k in orders.items()] for less in (1, 0))
    variables = dict.fromkeys([problem.time, *lower, *implicit, *map(dot, problem.coordinates)])
    sought = frozenset(highest)
    problem = replace(problem, equations=tuple(unwrapped(e, sought & symbols_of(e)) for e in problem.equations))
    stated = [*problem.stated(), *extra]
    field = Field(list(variables), stated, problem.assume, hints=problem.expressions(), time=problem.time)
    equations = array(read_apart(field, e) for e in problem.equations)
    mass = jacobian(equations, highest)
    rows = sparse(mass)
    for number, row in enumerate(rows, 1):
        if any(x.depends_on(*sought & x.symbols) for x in row.values()):
            raise InputError(
                f"equation {number} is not linear in the highest derivatives. Solve it for the one that is meant; "
                "or, if it states a conserved energy, give its derivative, which is the equation of motion"
            )
    if not is_regular(mass):
        raise InputError("the equations cannot be solved for the highest derivatives: their matrix is singular")
    rates = {problem.time: field.one} | {x: field(rate) for x, rate in lower.items()}
    inertia = array(field.dot((x, field(highest[b])) for b, x in row.items()) for row in rows)
    flow = Flow(field, rates, implicit, inertia - equations, mass)
    if flow.is_diagonal:  # a long sum, as of the velocities that vortices induce, stays in its parts
        flow.solved = flow.forcing / mass.diagonal()
    return flow


def speeds_of(problem: Problem) -> tuple[Symbol, ...]:
    """The half of the variables in which the rates of the others are linear and homogeneous; or none."""
    z = problem.coordinates
    if len(z) % 2:
        return ()
    flow = flow_of(problem)
    if 2 * sum(not flow[x].symbols.isdisjoint(set(z) - {x}) for x in z) < len(z):
        return ()
    is_curved = cache(lambda x, y: y in flow[x].symbols and flow[x].diff(y).depends_on(y))  # most often settles it
    for kept in _halves(z, flow):
        chosen = set(kept)
        others = tuple(x for x in z if x not in chosen)
        if any(is_curved(x, y) for x in kept for y in others) or not all(_is_linear(flow[x], others) for x in kept):
            continue
        if is_regular(slopes := jacobian([flow[x] for x in kept], others)):
            return () if len(z) > FEW_VARIABLES and _fills_in(slopes) else others
    return ()


def _fills_in(slopes: Array) -> bool:
    """Whether it holds variables and its inverse is denser, so that eliminating would couple all of a lattice."""
    if all(x.symbols.isdisjoint(x.field.variables) for x in slopes.flat):
        return False
    return sum(map(bool, modular_image(slopes).inv().entries())) > int(np.count_nonzero(slopes))


def second_order(problem: Problem) -> Problem:
    """Without the variables `eliminated`, which are written in the others and their rates."""
    gone = problem.eliminated
    kept = tuple(x for x in problem.coordinates if x not in gone)
    solved = _eliminated(problem, flow := flow_of(problem), kept)
    # A root of an eliminated variable must be real in the rates too, at the field's one point.
    if bounds := [x.expr() for x in region(flow.field, flow.data) if not x.symbols.isdisjoint(gone)]:
        values = {y: solved[y].expr() for y in gone}
        flow = flow_of(problem, *(sqrt(x.xreplace(values)) for x in bounds))
        solved = _eliminated(problem, flow, kept)
    field, u = flow.field, [dot(x) for x in kept]
    values = {y: brief(solved[y], u) for y in gone}
    equations = _as_typed(flow, kept, solved) or tuple(ddot(x) - brief(flow(flow[x]).subs(solved), u) for x in kept)
    signs = [x.expr() > 0 for x in field.signs if x.symbols.isdisjoint(gone)]
    return replace(
        problem,
        coordinates=kept,
        equations=equations,
        eliminated=(),
        definitions=values,
        assume=(*(r.xreplace(values) for r in problem.assume), *signs),
        taken=tuple(r for r in signs if r not in problem.assume),
        initial=start_in_rates(problem, {x: flow[x].expr() for x in kept}, gone),
    )


def _eliminated(problem: Problem, flow: Flow, kept: Sequence[Symbol]) -> Mapping[Symbol, Element]:
    gone = problem.eliminated
    rates = tuple(linear_in_one(dot(x) - (brief(flow[x]) if kinks([flow[x]]) else flow[x].expr()), gone) for x in kept)
    try:
        return solve_constraints(flow.field, replace(problem, constraints=rates, dependent=()), {y: y for y in gone})
    except (InputError, Undecided):
        names = [", ".join(map(str, half)) for half in (kept, gone)]
        raise InputError(
            f"the rates of {names[0]} cannot be solved for {names[1]}; name other `coordinates`, or all the variables"
        ) from None


def _as_typed(flow: Flow, kept: Sequence[Symbol], solved: Mapping[Symbol, Element]) -> tuple[Expr, ...]:
    """The equations for the rates of the eliminated variables, with their masses. Empty unless they are just half."""
    field, u, mass = flow.field, [dot(x) for x in kept], np.asarray(flow.mass)
    rows = [a for a, row in enumerate(mass) if any(m and z not in kept for m, z in zip(row, flow.implicit))]
    if len(rows) != len(kept):
        return ()
    coasting = VectorField(field, {**flow.rates, **{x: field(dot(x)) for x in kept}})
    rates = array(coasting(field(z) if z in kept else solved[z]) for z in flow.implicit)
    slopes = jacobian([field(z) if z in kept else solved[z] for z in flow.implicit], u)
    equations = []
    for a in rows:
        lever = _lever(flow, mass[a], slopes)
        row = each(lambda m: m.subs(solved), mass[a] * lever)
        inertia = (brief(m, u) * ddot(x) for m, x in zip(row @ slopes, kept) if m)
        equations.append(Add(*inertia) - brief(flow.forcing[a].subs(solved) * lever - row @ rates, u))
    return tuple(equations)


def _lever(flow: Flow, masses: Array, slopes: Array) -> Element:
    """With v = l θ', l times the equation m v' = F is that of θ, and has the kinetic energy m v^2/2."""
    field, held = flow.field, [k for k, m in enumerate(masses) if m]
    if held[1:] or masses[held[0]] in (1, -1) or not _is_speed(flow.implicit[held[0]]):
        return field.one
    levers = list(filter(None, slopes[held[0]]))
    return levers[0] if len(levers) == 1 and levers[0].symbols.isdisjoint(field.variables) else field.one


def _is_speed(x: Symbol) -> bool:
    return bool(SPEED.fullmatch(x.name) or CURRENT.fullmatch(x.name))


def _halves(z: Sequence[Symbol], flow: Flow) -> Iterator[Sequence[Symbol]]:
    """The earliest variables first, but the v of m v' = -k x last. Then every other one, and the shortest rates."""

    def is_named_as_a_rate(x: Symbol) -> bool:
        is_named = _is_speed(x) or MOMENTUM.fullmatch(x.name)
        return bool(is_named) and not any(y in z and flow[x] == flow.field(y) for y in flow[x].symbols)

    yield from islice(combinations(sorted(z, key=is_named_as_a_rate), len(z) // 2), MOST_HALVES)
    yield from (z[::2], sorted(z, key=lambda x: flow[x].size)[: len(z) // 2])


def _is_linear(rate: Element, symbols: Sequence[Symbol]) -> bool:
    held = [y for y in symbols if y in rate.symbols]
    terms = []
    for y in held:
        slope = rate.diff(y)
        if slope.depends_on(*held):
            return False
        terms.append((slope, rate.field(y)))
    return bool(held) and rate == rate.field.dot(terms)
