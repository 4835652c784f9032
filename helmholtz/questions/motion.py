"""`motion`: the equations as a function for a numerical integrator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from sympy import Abs, Add, Basic, Gt, ImmutableMatrix, S, Symbol

from helmholtz.algebra.anchor import radicands
from helmholtz.algebra.elementary import is_plainly_positive
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import region
from helmholtz.algebra.numeric import require_values
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.sampling import Sample
from helmholtz.algebra.univariate import is_rootless
from helmholtz.claims.validity import relation
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.dynamics import dynamics_of
from helmholtz.mechanics.problem import Problem, dot
from helmholtz.mechanics.speeds import flow_in_speeds, is_in_speeds
from helmholtz.mechanics.typed_rates import Rates, typed_rates
from helmholtz.questions.any_motion import motion_of
from helmholtz.questions.common import shown_matrix
from helmholtz.questions.echo import speeds_view, system_view
from helmholtz.questions.legacy import Result
from helmholtz.views.document import Block, Heading, Paragraph, listed

ROUNDING = 0.01  # by which a typed starting value may miss the constraints


@dataclass(frozen=True, kw_only=True)
class Motion(Result):
    """`motion(t, state)` gives the rates of the `variables`, as `scipy.integrate.solve_ivp` asks.

    They are NaN where the equations are not real, and outside the region that the `assumptions` state.
    """

    variables: tuple[Symbol, ...]
    start: tuple[float, ...] | None  # from `initial`, if that gives every variable
    start_time: float = 0.0  # from `initial` too
    _compiled: "_Formulas"

    def __call__(self, t: float, state: Sequence[float]) -> NDArray[np.float64]:
        if len(state) != len(self.variables):
            raise InputError(f"the state has {len(self.variables)} entries: {', '.join(map(str, self.variables))}")
        formulas = self._plain._compiled
        values = _evaluated(formulas.solved, (t, *state))
        if formulas.typed is None or np.isfinite(values).all():
            return values
        typed = _evaluated(formulas.typed, (t, *state))
        return typed if np.isfinite(typed).all() else values

    def confined(self, side: tuple[Basic, ...]) -> NoReturn:
        raise Undecided("the equations could not be solved on all sides of their abs and sign at once")

    def document(self) -> Iterator[Block]:
        yield Heading("Motion")
        yield Paragraph("A function of the time and the state ", *listed(self.variables), ".")


@dataclass(frozen=True)
class _Formulas:
    solved: Rates  # the field's, which have lost their removable singularities
    typed: Rates | None  # for where those fail


def _evaluated(rates: Rates, state: Sequence[float]) -> NDArray[np.float64]:
    point = dict(zip(rates.variables, state))
    at = Sample(lambda leaf: point[leaf] if leaf.is_Symbol else float(leaf.subs(point).evalf()))  # or an integral
    if any(at(x) < 0 for x in rates.region):
        return np.full(len(state) - 1, np.nan)
    values = np.array([at(rate) for rate in rates.right], dtype=float)
    if (n := rates.mass.rows) > 0:
        try:
            values[-n:] = np.linalg.solve(np.array([at(x) for x in rates.mass], dtype=float).reshape(n, n), values[-n:])
        except np.linalg.LinAlgError:  # the equations do not fix the accelerations at this point
            values[-n:] = np.nan
    return values


def run(problem: Problem) -> Iterator[Result]:
    is_plain = not (problem.velocities or problem.controls or problem.is_first_order)
    if is_plain and max(problem.orders().values()) <= 2:
        sode = dynamics_of(problem).sode
        field, variables, view, mass = sode.field, sode.space.variables, system_view(problem, sode), sode.mass
        right = [[x] for x in sode.space.rates] + [Pieces.of(f).terms for f in sode.forcing]
    elif is_in_speeds(problem):
        flow = flow_in_speeds(problem)
        field, variables, view, mass = flow.field, (*flow.rates, *flow.implicit), speeds_view(problem, flow), flow.mass
        right = [[x] for x in (*list(flow.rates.values())[1:], *flow.forcing)]
    else:
        found = motion_of(problem)
        field, variables, view, mass = found.state.field, found.state.variables, found.view, None
        right = [[x] for x in found.state.rates]
    elements = [*(x for terms in right for x in terms), *([] if mass is None else mass.flat)]
    try:
        require_values(elements, variables)
    except Undecided as why:
        raise InputError(str(why)) from None
    if sheet := _sheet_of_the_start(problem, field, variables):
        yield from run(replace(problem, assume=(*problem.assume, *sheet)))
        return
    matrix = ImmutableMatrix([]) if mass is None else shown_matrix(mass, lambda x: x.expr())
    bounds = [x for x in region(field, elements) if x.symbols <= set(variables)]
    sums = tuple(Add(*(x.expr() for x in terms)) for terms in right)
    solved, typed = Rates(variables, sums, matrix, tuple(x.expr() for x in bounds)), None
    if bounds or any(g.kind == "exp" for g in field.ring.generators):
        typed = typed_rates(problem, variables)
    if typed is not None:
        real = (x for x in radicands(problem.stated()) if x.free_symbols <= set(variables) and not isinstance(x, Abs))
        bounds = [x for x in map(field, real) if not (is_plainly_positive(x) or is_rootless(x))]
    start = [problem.initial.get(x) for x in variables[1:]]
    instant = problem.initial.get(problem.time, S.Zero)
    is_given = all(x is not None and x.is_number for x in (*start, instant))
    motion = Motion(
        system=view,
        variables=variables[1:],
        start=tuple(float(x) for x in start if x is not None) if is_given else None,
        start_time=float(instant) if instant.is_number else 0.0,
        assumptions=tuple(relation(Gt, x) for x in bounds),
        _compiled=_Formulas(solved, typed),
    )
    _check_start(problem, motion)
    yield motion


def _sheet_of_the_start(problem: Problem, field: Field, variables: Sequence[Symbol]) -> list[Basic]:
    """What puts a constraint that has two sheets on the one with the starting velocities, unless it is there."""
    sheets = (x.expr() for x in field.signs if x.symbols - set(variables) and x.symbols <= problem.initial.keys())
    return [x < 0 for x in sheets if x.xreplace(problem.initial).is_negative and (x < 0) not in problem.assume]


def _check_start(problem: Problem, motion: Motion) -> None:
    """A dependent velocity is no part of the state, so a value that the constraints deny would be lost."""
    if motion.start is None:
        return
    for x, rate in zip(motion.variables, motion(motion.start_time, motion.start)):
        given = problem.initial.get(dot(x)) if x in problem.coordinates else None
        if given is not None and given.is_number and abs(float(given) - rate) > ROUNDING * (1 + abs(rate)):
            raise InputError(f"initial: the other values make {x}' = {rate:.6g}, and not {float(given):.6g}")
