"""Lagrange multipliers that are left in the equations, beside their constraints: found, and eliminated."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from sympy import Add, Expr, Symbol, Tuple
from sympy.core.function import AppliedUndef

from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import Array, array, each, echelon, is_regular, jacobian, solve, sparse
from helmholtz.algebra.span import Span
from helmholtz.algebra.tidy import brief
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.geometry.tensors import VectorField
from helmholtz.mechanics.constraints import solve_constraints
from helmholtz.mechanics.problem import Problem

_MULTIPLIER = re.compile(r"(?i:lambda|lamda|lambd|lam|lmb|lmbda)(?:_?\d+|_\w*)?")
_REACTION = re.compile(r"(?:[NTRS]|mu|nu|Fn|FN|F_[nNTRc]|[Ff]_?(?:s|f|r|fric)|(?i:tension|normal))(?:_?\d+|_\w+)?")
_GRAVITY = ("g", "G")


def without_reactions(problem: Problem, listed: Sequence[str], declared: Collection[str]) -> Problem | None:
    """With an equation for each free coordinate, and the reactions among the `definitions`. None if it has none.

    Unless they are `listed`, they are sought only where there is an equation too many for each constraint, and the
    equations as they stand do not keep the constraints. Names that are `declared` are none.
    """
    if not problem.constraints or len(problem.equations) != len(problem.coordinates) or problem.velocities:
        if listed:
            raise InputError("`reactions` go with an equation of second order for each coordinate, and constraints")
        return None
    loads = [f for f in problem.functions if isinstance(f, AppliedUndef) and f.args == (problem.time,)]
    bound = Tuple(*problem.constraints, *problem.holonomic).atoms(Symbol, AppliedUndef)
    free = Tuple(*problem.equations).atoms(Symbol, AppliedUndef) - bound
    named = {x.name: x for x in (*problem.parameters, *loads) if x in free}
    if strays := [name for name in listed if name not in named]:
        raise InputError(f"reactions: {strays[0]} should stand in the equations, and in no constraint")
    unknown = {named[name]: Symbol(name) for name in listed or named if listed or name not in {*declared, *_GRAVITY}}
    if not unknown:
        return None
    try:
        balance = _Balance(replace(problem, equations=tuple(e.xreplace(unknown) for e in problem.equations)))
    except ZeroDivisionError:
        raise InputError("where the constraints hold, an equation or a constraint divides by zero") from None
    chosen = list(unknown.values()) if listed else balance.reactions(list(unknown.values()))
    if not chosen:
        return None
    gone = {x: symbol for x, symbol in unknown.items() if symbol in chosen}
    equations, values = balance.eliminated(chosen)
    restored = {symbol: x for x, symbol in unknown.items() if x not in gone}
    values = {x: value.xreplace(restored) for x, value in values.items()}
    put = {x: values[symbol] for x, symbol in gone.items()}
    rest = replace(problem, equations=(), parameters=tuple(c for c in problem.parameters if c not in gone))
    return replace(
        replace(rest, functions=tuple(f for f in problem.functions if f not in gone)).mapped(lambda e: e.xreplace(put)),
        equations=tuple(e.xreplace(restored) for e in equations),
        dependent=tuple(balance.solved),
        definitions={**problem.definitions, **values},
    )


class _Balance:
    """The equations E(q'', reactions) = 0 on the constraints, and the rates of those."""

    def __init__(self, problem: Problem) -> None:
        self.problem, q = problem, problem.coordinates
        self.velocities, self.accelerations = list(map(dot, q)), list(map(ddot, q))
        self.field = field = Field([problem.time, *q, *self.velocities], problem.stated(), problem.assume)
        self.solved = solve_constraints(field, problem, {u: u for u in self.velocities[::-1]})
        rates = {problem.time: field.one} | {x: field(dot(x)) for x in (*q, *self.velocities)}
        along = VectorField(field, rates)
        self.bound = {dot(u): along(value).subs(self.solved) for u, value in self.solved.items()}
        self.free = [a for a in self.accelerations if a not in self.bound]
        self.equations = [field(e).subs(self.solved) for e in problem.equations]
        self.normals = each(
            lambda x: x.subs(self.solved), jacobian(list(map(field, problem.constraints)), self.velocities)
        )
        self.reduced = array(e.subs(self.bound) for e in self.equations)

    def reactions(self, constants: Sequence[Symbol]) -> list[Symbol]:
        """By their names if those tell, and otherwise by their directions."""
        linear = [x for x in constants if self._is_load(x)]
        if not linear or self._keeps_constraints():
            return []
        normal = [x for x in linear if self._is_normal(x)]
        usual = [x for x in linear if _REACTION.fullmatch(x.name)]
        named = [x for x in linear if _MULTIPLIER.fullmatch(x.name)]
        both = [x for x in normal if x in usual]
        for found in (named, both, normal, usual, [x for x in usual if x.name[0] in "NT"]):
            if len(found) == len(self.solved) and self._system(found) is not None:
                return found
        if doubted := [*dict.fromkeys([*named, *normal, *usual])]:
            raise InputError(
                f"the equations do not keep the {len(self.solved)} constraint(s), unless as many of their names are "
                f"forces of constraint, such as {' or '.join(map(str, doubted[:4]))}. "
                "List those in `reactions` (--reactions)"
            )
        return []

    def eliminated(self, reactions: Sequence[Symbol]) -> tuple[list[Expr], dict[Symbol, Expr]]:
        """The reactions come from the equations of the dependent coordinates, so the others keep their masses."""
        field, u, k = self.field, self.velocities, len(self.solved)
        if len(reactions) != k or (solution := self._system(reactions)) is None:
            raise InputError(
                f"reactions: the equations and the {k} constraint(s) do not fix {', '.join(map(str, reactions))}"
            )
        rows = sorted(range(len(self.reduced)), key=lambda a: not self.equations[a].depends_on(*self.bound))
        loads = jacobian(self.reduced[rows], reactions)
        pivots = [rows[a] for a in sorted(echelon(sparse(loads.T)))]
        slopes = jacobian(self.reduced[pivots], reactions)
        forces = dict(
            zip(reactions, np.asarray(solve(slopes, slopes @ array(map(field, reactions)) - self.reduced[pivots])))
        )
        equations = []
        for e in (e.subs(forces) for a, e in enumerate(self.reduced) if a not in pivots):
            masses = [e.diff(a) for a in self.free]
            rest = e - field.dot(zip(masses, map(field, self.free)))
            equations.append(Add(*(brief(m, u) * a for m, a in zip(masses, self.free)), brief(rest, u)))
        return equations, {x: brief(value, u) for x, value in zip(reactions, solution[len(self.free) :])}

    def _system(self, reactions: Sequence[Symbol]) -> Array | None:
        """The free accelerations and the reactions, if the equations are linear in them and fix them."""
        sought = [*self.free, *reactions]
        matrix = jacobian(self.reduced, sought)
        if any(x.depends_on(*sought) for x in matrix.flat if x) or not is_regular(matrix):
            return None
        return solve(matrix, matrix @ array(map(self.field, sought)) - self.reduced)

    def _is_load(self, x: Symbol) -> bool:
        slopes = [slope for e in self.equations if (slope := e.diff(x))]
        return bool(slopes) and not any(slope.depends_on(x, *self.accelerations) for slope in slopes)

    def _keeps_constraints(self) -> bool:
        augmented = np.column_stack([jacobian(self.reduced, self.free), self.reduced])
        return len(echelon(sparse(augmented))) == len(self.free)

    def _is_normal(self, x: Symbol) -> bool:
        """Across the constraints, perhaps with each equation divided by a constant mass."""
        force = array(e.diff(x) for e in self._by_coordinate)
        is_across = not self._across.remainder(dict(enumerate(force)))
        return is_across or any(self._is_scaled(force, normal) for normal in self.normals)

    @cached_property
    def _across(self) -> Span[int]:
        return Span(echelon(sparse(self.normals)))

    @cached_property
    def _by_coordinate(self) -> list[Element]:
        """For each acceleration the equation in its place if that holds it, or else the first that does."""
        rows = self.equations
        return [next((e for e in (own, *rows) if e.depends_on(a)), own) for own, a in zip(rows, self.accelerations)]

    def _is_scaled(self, force: Array, normal: Array) -> bool:
        if [bool(x) for x in force] != [bool(x) for x in normal]:
            return False
        ratios: list[Element] = [x / n for x, n in zip(force, normal) if n]
        return not any((ratio / ratios[0]).depends_on(*self.field.variables) for ratio in ratios)
