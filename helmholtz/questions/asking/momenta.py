"""The name p_x, where a system does not use it itself: it is the momentum of x, and never a constant."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Basic, Expr, Symbol

from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.hamiltonian.phase import PhaseSpace
from helmholtz.inverse.own import with_own_lagrangian
from helmholtz.mechanics.construction import forward_system, space_of
from helmholtz.mechanics.first_order import flow_of
from helmholtz.mechanics.legendre import free_momenta, whole_momenta
from helmholtz.mechanics.problem import Options, Problem, momentum
from helmholtz.mechanics.system import System
from helmholtz.questions.asking.form import Form


def without_momenta(form: Form, problem: Problem, arguments: Collection[Expr | None]) -> Problem:
    """With each momentum written in the velocities, unless the verb works in momenta. Refuses one without a meaning."""
    names = _names(problem)
    given = [x for x in arguments if x is not None]
    if held := _held(names, given):
        raise InputError(
            f"{held[0]} is a momentum, and a Lagrangian or a dissipation function is written in the velocities"
        )
    problem = replace(problem, parameters=tuple(c for c in problem.parameters if c not in names))
    momenta = _Momenta(problem, names, is_plain=all(x == problem.lagrangian for x in given))
    if problem.candidate and (problem.candidate.integral is not None or problem.is_first_order):
        alone = Problem(candidate=problem.candidate).mapped(lambda x: momenta.put(x, "candidate"))
        problem = replace(problem, candidate=alone.candidate)
    if not form.in_momenta or problem.lagrangian is None:
        problem = replace(problem, assume=tuple(momenta.put(r, "assume") for r in problem.assume))
    try:
        return replace(problem, initial=momenta.start(form))
    except InputError:
        if form.starts or problem.options.cross_check:
            raise
        return problem  # nothing starts from it


def _names(problem: Problem) -> set[Symbol]:
    """Not those that the system uses, or that were declared as constants."""
    own = sp.Tuple(*replace(problem, initial={}).stated()).free_symbols
    return {*map(momentum, (*problem.coordinates, *problem.velocities))} - own | {*map(momentum, problem.frame)}


def _held(names: Collection[Symbol], expressions: Iterable[Basic]) -> list[Symbol]:
    return sorted(sp.Tuple(*expressions).free_symbols.intersection(names), key=str)


@dataclass
class _Momenta:
    problem: Problem
    names: set[Symbol]
    is_plain: bool  # whether no further Lagrangian competes with that of the problem

    def put(self, expr: Basic, place: str) -> Basic:
        if not (held := _held(self.names, [expr])):
            return expr
        values = self._values(held, place)
        if isinstance(expr, sp.Rel):
            return expr.func(*(side.xreplace(values) for side in expr.args), evaluate=False)
        return expr.xreplace(values)

    def start(self, form: Form) -> dict[Symbol, Expr]:
        """`initial`, with velocities for its momenta. Those that start a vakonomic motion's multipliers stay."""
        problem, initial = self.problem, dict(self.problem.initial)
        held = _held(self.names, initial)
        if held and problem.lagrangian is not None and (problem.constraints or problem.controls):
            system = forward_system(problem)
            held = _held(held, free_momenta(system))
        if not held:
            return initial
        if not (form.starts and form.in_momenta) and not problem.constraints:
            values = self._values(held, "initial")
            speeds = problem.velocities or problem.eliminated or map(dot, problem.coordinates)
            misses, sought = [(values[p] - p).xreplace(initial) for p in held], [u for u in speeds if u not in initial]
            if found := _solved(misses, sought, {problem.time, *problem.coordinates, *sought}):
                return {x: value for x, value in initial.items() if x not in held} | found
        raise InputError(f"initial: {held[0]} is a momentum, which does not fix the start here; give the velocity")

    def _values(self, held: list[Symbol], place: str) -> dict[Symbol, Expr]:
        """Those of L on the constraints, as `analyze` gives them; or of the whole L, if one is not among those."""
        try:
            system = self._system
        except InputError as why:
            raise InputError(f"{place}: {held[0]} is a momentum, but {why}") from None
        frame = self.problem.frame
        own = PhaseSpace.of(system, frame).legendre if frame else free_momenta(system)
        for values in own, whole_momenta(system):
            if values.keys() >= set(held):
                return {p: brief(values[p], system.space.velocities).xreplace(self._rates) for p in held}
        known = ", ".join(map(str, own))
        stranger = next(p for p in held if p not in own)
        raise InputError(f"{place}: {stranger} has no meaning here, as the momenta are {known}")

    @cached_property
    def _rates(self) -> dict[Symbol, Expr]:
        """Equations in state-space form have other variables in the place of the velocities."""
        if not self.problem.eliminated:
            return {}
        flow = flow_of(self.problem)
        return {dot(x): brief(flow[x]) for x in self.problem.coordinates}

    @cached_property
    def _system(self) -> System:
        if not self.is_plain:
            raise InputError("it is not said of which Lagrangian; write it in the velocities")
        assume = tuple(r for r in self.problem.assume if not _held(self.names, [r]))
        problem = replace(self.problem, assume=assume, candidate=None, options=Options())
        problem = with_own_lagrangian(problem) if problem.lagrangian is None else problem
        if problem.velocities or problem.controls or problem.frame:
            return forward_system(problem)
        space = space_of(problem)
        return System.of_lagrangian(space, space.field(problem.lagrangian))


def _solved(misses: list[Expr], sought: list[Symbol], variables: set[Symbol]) -> dict[Symbol, Expr]:
    """The velocities that these linear equations fix, if they fix all that they hold."""
    sought = _held(sought, misses)
    slopes = sp.Matrix(misses).jacobian(sought) if len(sought) == len(misses) else None
    if slopes is None or slopes.has(*variables) or slopes.det().equals(0) is not False:
        return {}
    values = slopes.LUsolve(-sp.Matrix(misses).xreplace(dict.fromkeys(sought, sp.S.Zero)))
    return {} if values.has(*variables) else dict(zip(sought, values))
