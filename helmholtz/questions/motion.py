"""`motion`: the equations as a function for a numerical integrator."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Abs, Add, Basic, Gt, ImmutableMatrix, S, Symbol

from helmholtz.algebra.anchor import radicands
from helmholtz.algebra.elementary import is_plainly_positive
from helmholtz.algebra.field import Field
from helmholtz.algebra.independence import region
from helmholtz.algebra.numeric import require_values
from helmholtz.algebra.pieces import Pieces
from helmholtz.algebra.univariate import is_rootless
from helmholtz.claims.check import Definition, check
from helmholtz.claims.region import Region
from helmholtz.claims.validity import on_relations, relation
from helmholtz.errors import InputError, Undecided
from helmholtz.geometry.jets import dot
from helmholtz.inverse.extension import check_tangency
from helmholtz.mechanics.construction import system_of
from helmholtz.mechanics.problem import Problem
from helmholtz.mechanics.typed_rates import Rates, typed_rates
from helmholtz.questions.echo import system_view
from helmholtz.results.motion import Formulas, Motion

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
    try:
        require_values(elements, variables)
    except Undecided as why:
        raise InputError(str(why)) from None
    if sheet := _sheet_of_the_start(problem, field, variables):
        yield from run(replace(problem, assume=(*problem.assume, *sheet)))
        return
    matrix = ImmutableMatrix([]) if mass is None else ImmutableMatrix(*mass.shape, [x.expr() for x in mass.flat])
    bounds = [x for x in region(field, elements) if x.symbols <= set(variables)]
    sums = tuple(Add(*(x.expr() for x in terms)) for terms in right)
    solved, typed = Rates(variables, sums, matrix, tuple(x.expr() for x in bounds)), None
    if bounds or any(g.kind == "exp" for g in field.ring.generators):
        typed = typed_rates(problem, variables)
    if typed is not None:
        real = (x for x in radicands(problem.stated()) if x.free_symbols <= set(variables) and not isinstance(x, Abs))
        bounds = [x for x in map(field, real) if not (is_plainly_positive(x) or is_rootless(x))]
    inside = Region(tuple(relation(Gt, x) for x in bounds))
    start = [problem.initial.get(x) for x in variables[1:]]
    instant = problem.initial.get(problem.time, S.Zero)
    is_given = all(x is not None and x.is_number for x in (*start, instant))
    motion = Motion(
        system=system_view(problem, system),
        variables=variables[1:],
        start=tuple(float(x) for x in start if x is not None) if is_given else None,
        start_time=float(instant) if instant.is_number else 0.0,
        _claims=(check(Definition(lambda write: None, on_relations(problem) & inside)),),
        _compiled=Formulas(solved, typed),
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
    for number, c in enumerate(problem.relations, 1):
        terms = [term.xreplace(problem.initial) for term in Add.make_args(c.expand())]
        if Add(*terms).is_number and abs(Add(*terms)) > ROUNDING * Add(*map(abs, terms)):
            raise InputError(f"initial: the values do not satisfy relation {number}")
    for x, rate in zip(motion.variables, motion(motion.start_time, motion.start)):
        given = problem.initial.get(dot(x)) if x in problem.coordinates else None
        if given is not None and given.is_number and abs(float(given) - rate) > ROUNDING * (1 + abs(rate)):
            raise InputError(f"initial: the other values make {x}' = {rate:.6g}, and not {float(given):.6g}")
