"""SymPy models in, and answers back out in the user's own symbols.

`sympy.physics` is slow to import and is touched only when it has made the object at hand.
"""

import re
import sys
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sympy import Basic, Derivative, Dummy, Expr, Integral, Matrix, MatrixBase, S, Subs, Symbol
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.matrices.utilities import dotprodsimp

from helmholtz.algebra.arbitrary import differentiated
from helmholtz.errors import InputError
from helmholtz.mechanics.problem import Problem, ddot, dot
from helmholtz.reading.assembly import Draft
from helmholtz.reading.entries import Entries, is_list
from helmholtz.reading.notation.arithmetic import vanishes
from helmholtz.reading.problems import assemble, meaning_in


@dataclass
class Naming:
    """The two-way dictionary between a problem's plain symbols and the user's."""

    problem: Problem
    originals: dict[str, Symbol | UndefinedFunction]
    seeks_speeds: bool = False

    @property
    def draft(self) -> Draft:
        return Draft(self.problem, self.seeks_speeds)

    def adopt(self, value: Any) -> Any:
        """An expression or matrix of the user's, in the problem's symbols."""
        if isinstance(value, MatrixBase):
            return value.applyfunc(self.adopt)
        entries = Entries()
        adopted, self.problem = meaning_in(self.problem, value, "expression", entries)
        self.originals = entries.translator.originals | self.originals
        vars(self).pop("_symbols", None)
        return adopted

    def restore(self, value: Any) -> Any:
        """An expression or matrix in the problem's symbols, in the user's."""
        if isinstance(value, MatrixBase):
            return value.applyfunc(self.restore)
        return self._restored(value, self._symbols)

    @cached_property
    def _symbols(self) -> dict[Symbol, Expr]:
        problem = self.problem
        time = self.originals.get(problem.time.name, problem.time)
        symbols = {Symbol(name): s for name, s in self.originals.items() if isinstance(s, Basic)}
        for x in (*problem.coordinates, *problem.velocities, *problem.controls):
            if isinstance(function := self.originals.get(x.name), UndefinedFunction):
                path = function(time)
                symbols |= {x: path, dot(x): path.diff(time), ddot(x): path.diff(time, 2)}
        return symbols

    def _restored(self, value: Basic, symbols: Mapping[Symbol, Expr]) -> Basic:
        if not value.args:
            return symbols.get(value, value)
        time = self.problem.time
        if isinstance(value, Integral | Subs) and not symbols.keys().isdisjoint(value.bound_symbols):
            value = value.as_dummy()
        if isinstance(value, Integral) and any(len(limit) == 1 for limit in value.limits):
            variables = [limit[0] for limit in value.limits]
        else:
            variables = list(value.variables) if isinstance(value, Derivative) else []
        if time in variables and any(isinstance(symbols.get(s), AppliedUndef | Derivative) for s in value.free_symbols):
            held = Dummy(time.name)  # with x(t) inside, SymPy would take the operation along the motion
            return Subs(self._restored(value.xreplace({time: held}), symbols), held, symbols.get(time, time))
        head = value.func
        if isinstance(value, AppliedUndef) and isinstance(self.originals.get(value.name), UndefinedFunction):
            head = self.originals[value.name]
        arguments = tuple(self._restored(argument, symbols) for argument in value.args)
        return value if head == value.func and arguments == value.args else head(*arguments)


def is_sympy_model(source: object) -> bool:
    """Whether `source` is, or holds, a SymPy object."""
    if isinstance(source, Mapping):
        return any(map(is_sympy_model, [*source, *source.values()]))
    if isinstance(source, list | tuple):
        return any(map(is_sympy_model, source))
    return isinstance(source, Basic | MatrixBase) or bool(_kind(source))


def from_sympy(source: object, highest_order: int = 2, /, **keys: Any) -> tuple[Problem, Naming]:
    """The problem of equations, a `LagrangesMethod`, a `KanesMethod`, a `System` or a pair (mass matrix, forcing)."""
    doubts: list[str] = []
    if kind := _kind(source):
        source = _MODELS[kind](copy(source))  # forming the equations changes the object
    elif isinstance(source, tuple | list) and len(source) == 2 and isinstance(source[0], MatrixBase):
        mass, forcing = source
        equations = _mass_matrix(mass, forcing, keys.get("coordinates"), keys.pop("speeds", None))
        source, doubts = {"equations": list(equations)}, _strays(equations, keys["coordinates"], keys.get("functions"))
    assembly = assemble(source, keys)
    draft = assembly.draft(highest_order)
    doubts += assembly.outline.entries.translator.doubts()
    problem = replace(draft.problem, warnings=(*draft.problem.warnings, *doubts))
    return problem, Naming(problem, assembly.originals, draft.seeks_speeds)


def _kind(source: object) -> str:
    mechanics = sys.modules.get("sympy.physics.mechanics")
    return next((kind for kind in _MODELS if mechanics and isinstance(source, getattr(mechanics, kind))), "")


def _lagrange(method: Any) -> dict[str, Any]:
    """The Lagrangian, if it is the whole story; with a force list, the equations of motion."""
    q = list(method.q)
    time = q[0].args[0]
    constraints = list(method.coneqs)
    if not method.loads:
        # SymPy has no public name for the Lagrangian.
        return {"coordinates": q, "time": time, "lagrangian": method._L[0], "constraints": constraints}
    if method.inertial is None:
        raise InputError("the LagrangesMethod has a forcelist but no frame")
    equations = method.form_lagranges_equations().xreplace(dict.fromkeys(method.lam_vec, S.Zero))
    rates = [x.diff(time) for x in q]
    solved = _solved(constraints, rates)
    # D'Alembert's principle: the equations along each free direction, in which the constraint forces do no work.
    directions = Matrix([solved.get(v, v) for v in rates]).jacobian([v for v in rates if v not in solved])
    return _on_constraints(q, directions.T * equations, solved)


def _kane(method: Any) -> dict[str, Any]:
    """Kane's equations, with each generalised speed written in the rates of the coordinates."""
    try:
        kinematics = method.kindiffdict()
    except AttributeError:
        raise InputError("the KanesMethod needs its kinematic equations, kd_eqs") from None
    if method.bodies is None:
        raise InputError("the KanesMethod has no bodies yet; call kanes_equations(bodies, loads) first")
    if method._fr is None:
        method.kanes_equations(method.bodies, method.loads)
    q, u = list(method.q), list(method.u)
    time = q[0].args[0]
    # The velocity constraints and the auxiliary speeds have no public names either.
    constraints = list(method._k_nh * Matrix(u) + method._f_nh) if method._k_nh else []
    relations = [(rate - value).xreplace(dict.fromkeys(method._uaux, S.Zero)) for rate, value in kinematics.items()]
    solved = _solved([*relations, *constraints], [*u, *(x.diff(time) for x in q)])
    if missing := [speed for speed in u if speed not in solved]:
        raise InputError(f"the kinematic equations do not give the speed {missing[0]} in terms of the coordinates")
    equations = method.mass_matrix * Matrix(u).diff(time) - method.forcing
    return _on_constraints(q, equations[: len(u) - len(constraints)], solved)


def _system(system: Any) -> dict[str, Any]:
    if system.eom_method is None:
        if not (system.u and system.bodies) or any(body.potential_energy != 0 for body in system.bodies):
            raise InputError("call form_eoms() on the System first: its motion depends on the method chosen")
        system.form_eoms()
    return _MODELS[_kind(system.eom_method)](copy(system.eom_method))


_MODELS = {"LagrangesMethod": _lagrange, "KanesMethod": _kane, "System": _system}


def _mass_matrix(mass: Matrix, forcing: Any, coordinates: Any, speeds: Any) -> Matrix:
    """M q'' = forcing. The `speeds`, if the two are written in any, are the rates q'."""
    q = list(coordinates) if is_list(coordinates) else []
    if not q or not all(isinstance(x, Symbol) or (isinstance(x, AppliedUndef) and len(x.args) == 1) for x in q):
        raise InputError("with a mass matrix, give the SymPy coordinates of its columns: coordinates=[q1, q2]")
    if speeds is not None and not is_list(speeds):
        raise InputError("the speeds are a list, one for each coordinate: speeds=[u1, u2]")
    n = len(q)
    if mass.shape != (n, n) or not is_list(forcing) or len(forcing) != n or (speeds is not None and len(speeds) != n):
        raise InputError(f"{n} coordinates need a {n} by {n} mass matrix, and {n} entries in the forcing and speeds")
    if not all(isinstance(entry, Expr | int | float) for entry in forcing):
        raise InputError("the forcing should hold SymPy expressions")
    rates = [dot(x) if x.is_Symbol else x.diff(x.args[0]) for x in q]
    accelerations = [ddot(x) if x.is_Symbol else x.diff(x.args[0], 2) for x in q]
    return (mass * Matrix(accelerations) - Matrix(list(forcing))).xreplace(dict(zip(speeds or (), rates)))


def _strays(equations: Matrix, coordinates: Any, functions: Any) -> list[str]:
    """A warning for each function of the time that is not declared: it may be a speed that was forgotten."""
    q, declared = list(coordinates), re.findall(r"\w+", str(functions))
    found = (f for f in equations.atoms(AppliedUndef) if f.args == q[0].args and f not in q)
    strays = sorted(str(f) for f in found if functions is None or not set(re.findall(r"\w+", f.name)) <= set(declared))
    advice = "pass the rates of the coordinates as speeds=[...], and given inputs as functions=[...]"
    if strays and functions is None:
        raise InputError(f"{strays[0]} is not a coordinate: {advice}")
    return [f"{f} was read as a given input; {advice}" for f in strays]


def _on_constraints(q: list[Expr], equations: Sequence[Expr], solved: Mapping[Expr, Expr]) -> dict[str, Any]:
    """The equations in the free velocities and accelerations alone."""
    time = q[0].args[0]
    rules = {**solved, **{v.diff(time): differentiated(value, time) for v, value in solved.items()}}
    return {
        "coordinates": q,
        "time": time,
        "equations": [equation.xreplace(rules) for equation in equations],
        "constraints": [v - value for v, value in solved.items() if isinstance(v, Derivative)],
    }


def _solved(relations: Sequence[Expr], unknowns: Sequence[Expr]) -> dict[Expr, Expr]:
    """The first of the `unknowns` that these linear relations fix, in terms of the later ones."""
    if not relations:
        return {}
    plain = [Dummy() for _ in unknowns]
    column = Matrix(relations).xreplace(dict(zip(unknowns, plain)))
    slopes = column.jacobian(plain)
    if slopes.has(*plain):
        raise InputError("with a forcelist, the constraints must be linear in the velocities")
    with dotprodsimp(False):
        rows = slopes.row_join(column.xreplace(dict.fromkeys(plain, S.Zero)))
        rows, pivots = rows.rref(iszerofunc=vanishes, normalize_last=False)
    if len(pivots) < len(relations) or len(unknowns) in pivots:
        raise InputError("the model's constraints are not independent")
    terms = [*unknowns, S.One]
    rest = [j for j in range(len(terms)) if j not in pivots]
    return {unknowns[p]: -sum((rows[i, j] * terms[j] for j in rest), S.Zero) for i, p in enumerate(pivots)}
