"""Currents in state-space form. Each is the rate of a charge that the equations do not mention."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
from sympy import Expr, S, Symbol

from helmholtz.geometry.flow import Flow
from helmholtz.geometry.jets import dot
from helmholtz.mechanics.conventions import CURRENT, SPEED
from helmholtz.mechanics.first_order import flow_of
from helmholtz.mechanics.problem import Problem


def charge_of(current: Symbol, taken: Collection[str]) -> Symbol:
    match = CURRENT.fullmatch(current.name)
    index = (match[1] or match[2] or "") if match else current.name
    own = (f"q_{index}" if index else "q", f"q_{current}", f"charge_{current}")
    return Symbol(next((name for name in own if name not in taken), f"{own[-1]}_"))


def with_charges(problem: Problem, is_needed: bool) -> Problem:
    """A motor in (angle, speed, current), with the charge added, so that half of its variables are rates.

    Where the question `is_needed` in second order, a current may have any name, its motor no angle, or its magnet
    no back-EMF.
    """
    z = problem.coordinates
    if len(z) == 1 and (SPEED.fullmatch(z[0].name) or (is_needed and CURRENT.fullmatch(z[0].name))):
        return _with_position(problem, *z)
    if not (named := [x for x in z if CURRENT.fullmatch(x.name)]) and not is_needed:
        return problem
    flow = flow_of(problem)
    speeds = {x: v for x in z if len(held := flow[x].symbols) == 1 for v in held if v in z and flow[x] == flow.field(v)}
    speeds = {x: v for x, v in speeds.items() if v not in speeds}
    if len(set(speeds.values())) < len(speeds) or not (speeds or is_needed):
        return problem
    lone = [x for x in z if x not in speeds and x not in speeds.values()]
    movers = [x for x in z if x not in speeds]
    partners = {i: {v for v in movers if v != i and v in flow[i].symbols and i in flow[v].symbols} for i in lone}
    suspects = lone if speeds and is_needed else [x for x in lone if x in named]
    lossless = [i for i in named if is_needed and not flow[i].depends_on(i)]  # as in an ideal converter
    is_typed = is_needed and not problem.is_divided and _unit_masses(flow) == len(speeds)
    pulling = [i for i in named if is_typed and any(i in flow[v].symbols for v in speeds.values())]  # with no back-EMF
    currents = [i for i in suspects if (partners[i] or i in pulling) and (i in lossless or _decays(flow, i, lone))]
    driven = {v for i in currents for v in partners[i]} if is_needed else set()
    if not currents or not set(lone) <= {*currents, *driven}:
        return problem
    charges, names = dict[Symbol, Symbol](), problem.names()
    for x in lone:
        charges[x] = charge_of(x, names)
        names.add(charges[x].name)
    return replace(
        problem,
        coordinates=(*speeds, *charges.values(), *speeds.values(), *lone),
        equations=(
            *_with_inductances(problem, flow, {i: partners[i] for i in currents}),
            *(dot(q) - x for x, q in charges.items()),
        ),
        eliminated=(*speeds.values(), *lone),
        initial={**problem.initial, **dict.fromkeys(charges.values() if problem.initial else (), S.Zero)},
        currents=tuple(i for i in currents if i in named),
        is_divided=problem.is_divided or _is_solved(flow),
    )


def _with_position(problem: Problem, speed: Symbol) -> Problem:
    """m v' = m g - b v is Newton's law for a coordinate that it does not mention, and L I' + R I = V Kirchhoff's."""
    q = charge_of(speed, problem.names())
    return replace(
        problem,
        coordinates=(q, speed),
        equations=(*problem.equations, dot(q) - speed),
        eliminated=(speed,),
        initial={**problem.initial, q: S.Zero} if problem.initial else {},
    )


def _with_inductances(problem: Problem, flow: Flow, partners: Mapping[Symbol, Collection[Symbol]]) -> Iterator[Expr]:
    """Solved for its rate, a circuit has lost its scale. The right one gives the motor the power that it takes."""
    is_solved = _is_solved(flow)
    for equation in problem.equations:
        scale, held = S.One, [i for i in partners if equation.has(dot(i))]
        if is_solved and held and len(partners[held[0]]) == 1:
            i, (v,) = held[0], partners[held[0]]
            ratio = -flow[v].diff(i) / flow[i].diff(v)
            scale = scale if ratio.depends_on(problem.time, *problem.coordinates) else ratio.expr()
        yield equation if scale.could_extract_minus_sign() else scale * equation


def _is_solved(flow: Flow) -> bool:
    return all(not m or m == 1 for m in np.asarray(flow.mass).flat)


def _unit_masses(flow: Flow) -> int:
    return sum(m in (1, -1) for m in np.asarray(flow.mass).flat)


def _decays(flow: Flow, current: Symbol, lone: Collection[Symbol]) -> bool:
    """Through a resistance, which no current changes."""
    return bool(slope := flow[current].diff(current)) and not slope.depends_on(*lone)
