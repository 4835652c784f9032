"""`motion`: the equations as a function for a numerical integrator."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sympy import Abs, Add, Basic, Gt, ImmutableMatrix, S, Symbol, Tuple

from helmholtz.algebra.anchor import radicands
from helmholtz.algebra.domain import region
from helmholtz.algebra.elementary import is_plainly_positive
from helmholtz.algebra.field import Field
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.univariate import is_rootless
from helmholtz.claims.check import Definition, check
from helmholtz.claims.region import Region
from helmholtz.claims.validity import on_relations, relation
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.inverse.extension import check_tangency
from helmholtz.mechanics.arguments import Arguments, constants_in, signals_in
from helmholtz.mechanics.construction import system_of
from helmholtz.mechanics.evaluation import Formulas
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.typed_rates import Rates, typed_rates
from helmholtz.questions.echo import system_view
from helmholtz.results.motion import Motion

ROUNDING = 0.01  # by which a typed starting value may miss the constraints


def run(problem: Problem) -> Iterator[Motion]:
    check_tangency(system := system_of(problem))
    field, variables, flow = system.field, system.space.variables, system.flow
    if system.space.brackets:  # on relations only the solved rates are reduced; and a motion may change its sheet
        mass, right = None, [[flow[x]] for x in variables[1:]]
    else:
        mass, right = flow.mass, [[flow.rates[x]] for x in system.space.coordinates]
        right += [Pieces.of(f).terms for f in flow.forcing]
    elements = [*(x for terms in right for x in terms), *([] if mass is None else mass.flat)]
    if sheet := _sheet_of_the_start(problem, field, variables):
        yield from run(replace(problem, assume=(*problem.assume, *sheet)))
        return
    matrix = ImmutableMatrix([]) if mass is None else ImmutableMatrix(*mass.shape, [x.expr() for x in mass.flat])
    sums = Tuple(*(Add(*(x.expr() for x in terms)) for terms in right))
    taken = [r.gts - r.lts for r in problem.taken]  # x'' = x^2 stands for sqrt(x'') = x only where x > 0
    signals = signals_in([*sums, *matrix, *taken], problem.time)
    parameters = constants_in([sums, *matrix, *taken], variables, problem.parameters)
    arguments = (*variables, *parameters, *signals.values())
    bounds = [x for x in region(field, elements) if x.symbols <= set(arguments)]
    limits = Tuple(*(x.expr() for x in bounds), *taken).xreplace(signals)
    solved = Rates(arguments, tuple(sums.xreplace(signals)), matrix.xreplace(signals), tuple(limits))
    typed = typed_rates(problem, variables, parameters, signals, taken)
    formulas = Formulas(solved, typed, bool(bounds) or any(g.kind == "exp" for g in field.ring.generators))
    if typed is not None and bounds:
        real = (x for x in radicands(problem.stated()) if x.free_symbols <= set(arguments) and not isinstance(x, Abs))
        bounds = [x for x in map(field, real) if not (is_plainly_positive(x) or is_rootless(x))]
    inside = Region(tuple(relation(Gt, x) for x in bounds))
    motion = Motion(
        system=system_view(problem, system),
        **start_of(problem, variables[1:]),
        parameters=parameters,
        inputs=tuple(signals),
        _claims=(check(Definition(lambda write: None, on_relations(problem) & inside)),),
        _arguments=Arguments(map(str, arguments[len(variables) :]), len(parameters)),
        _formulas=formulas,
    )
    _check_start(problem, motion)
    yield motion


def start_of(problem: Problem, variables: Sequence[Symbol]) -> dict[str, Any]:
    """The fields of a record that describe its state, in the user's order, and where that starts."""
    order = problem.order_of(variables)
    variables = [variables[k] for k in order]
    start, instant = [problem.initial.get(x) for x in variables], problem.initial.get(problem.time, S.Zero)
    is_given = all(x is not None and x.is_number for x in (*start, instant))
    return {
        "variables": tuple(variables),
        "_order": order,
        "start": tuple(float(x) for x in start if x is not None) if is_given else None,
        "start_time": float(instant) if instant.is_number else 0.0,
    }


def _sheet_of_the_start(problem: Problem, field: Field, variables: Sequence[Symbol]) -> list[Basic]:
    """What puts a constraint that has two sheets on the one with the starting velocities, unless it is there."""
    sheets = (x.expr() for x in field.signs if x.symbols - set(variables) and x.symbols <= problem.initial.keys())
    return [x < 0 for x in sheets if x.xreplace(problem.initial).is_negative and (x < 0) not in problem.assume]


def _check_start(problem: Problem, motion: Motion) -> None:
    """A dependent velocity is no part of the state, so a value that the constraints deny would be lost."""
    if motion.start is None:
        return
    for number, c in enumerate(problem.relations, 1):
        terms = [term.xreplace(problem.initial) for term in Add.make_args(c.expand())]
        if Add(*terms).is_number and abs(Add(*terms)) > ROUNDING * Add(*map(abs, terms)):
            raise InputError(f"initial: the values do not satisfy relation {number}")
    unknown = [math.nan] * len(motion._arguments.names)  # a rate that depends on them is not tested
    rates = motion(motion.start_time, motion.start, *unknown)
    for x, rate in zip(motion.variables, rates):
        given = problem.initial.get(dot(x)) if x in problem.coordinates else None
        if given is not None and given.is_number and abs(float(given) - rate) > ROUNDING * (1 + abs(rate)):
            raise InputError(f"initial: the other values make {x}' = {rate:.6g}, and not {float(given):.6g}")
