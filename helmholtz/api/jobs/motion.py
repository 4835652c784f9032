"""`motion`: the equations as a function for a numerical integrator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from sympy import Add, Basic, Expr, Gt, ImmutableMatrix, S, Symbol

from helmholtz.algebra.independence import region
from helmholtz.algebra.numeric import require_values
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.sampling import Sample
from helmholtz.api.jobs.any_motion import motion_of, speeds_view
from helmholtz.api.jobs.common import relation, shown_matrix, system_view
from helmholtz.api.result import Result
from helmholtz.errors import InputError, Undecided
from helmholtz.mechanics.dynamics import dynamics_of
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.speeds import flow_in_speeds, is_in_speeds
from helmholtz.views.document import Block, Heading, Paragraph, listed


@dataclass(frozen=True, kw_only=True)
class Motion(Result):
    """`motion(t, state)` gives the rates of the `variables`, as `scipy.integrate.solve_ivp` asks.

    They are NaN outside the region where the formulas hold, which the `assumptions` state.
    """

    variables: tuple[Symbol, ...]
    start: tuple[float, ...] | None  # from `initial`, if that gives every variable
    start_time: float = 0.0  # from `initial` too
    _compiled: "_Rates"

    def __call__(self, t: float, state: Sequence[float]) -> NDArray[np.float64]:
        if len(state) != len(self.variables):
            raise InputError(f"the state has {len(self.variables)} entries: {', '.join(map(str, self.variables))}")
        rates = self._plain._compiled
        point = dict(zip(rates.variables, (t, *state)))
        at = Sample(lambda leaf: point[leaf] if leaf.is_Symbol else float(leaf.subs(point).evalf()))  # or an integral
        if any(at(x) < 0 for x in rates.region):
            return np.full(len(state), np.nan)
        values = np.array([at(rate) for rate in rates.right], dtype=float)
        if (n := rates.mass.rows) > 0:
            values[-n:] = np.linalg.solve(np.array([at(x) for x in rates.mass], dtype=float).reshape(n, n), values[-n:])
        return values

    def confined(self, side: tuple[Basic, ...]) -> NoReturn:
        raise Undecided("the equations could not be solved on all sides of their abs and sign at once")

    def document(self) -> Iterator[Block]:
        yield Heading("Motion")
        yield Paragraph("A function of the time and the state ", *listed(self.variables), ".")


@dataclass(frozen=True)
class _Rates:
    variables: tuple[Symbol, ...]  # the time first
    right: tuple[Expr, ...]
    mass: ImmutableMatrix  # that the last of `right` are still to be divided by, where that would be long
    region: tuple[Expr, ...]  # positive where these formulas hold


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
    matrix = ImmutableMatrix([]) if mass is None else shown_matrix(mass, lambda x: x.expr())
    bounds = [x for x in region(field, elements) if x.symbols <= set(variables)]
    start = [problem.initial.get(x) for x in variables[1:]]
    instant = problem.initial.get(problem.time, S.Zero)
    yield Motion(
        system=view,
        variables=variables[1:],
        start=tuple(float(x) for x in start if x is not None)
        if all(x is not None and x.is_number for x in (*start, instant))
        else None,
        start_time=float(instant) if instant.is_number else 0.0,
        assumptions=tuple(relation(Gt, x) for x in bounds),
        _compiled=_Rates(
            variables,
            tuple(Add(*(x.expr() for x in terms)) for terms in right),
            matrix,
            tuple(x.expr() for x in bounds),
        ),
    )
