"""The models of `sympy.physics.mechanics` as the keys of a problem, still in the user's own symbols.

That package is slow to import, and is touched only when it has made the object at hand.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

from sympy import Derivative, Dummy, Expr, Float, Matrix, Rational, S, Symbol
from sympy.core.function import AppliedUndef
from sympy.matrices.utilities import dotprodsimp

from helmholtz.algebra.arbitrary import differentiated
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.field import Field
from helmholtz.algebra.matrices import array, primitive
from helmholtz.algebra.sampling import leaves
from helmholtz.errors import InputError
from helmholtz.mechanics.speeds import FreeRates, free_rates
from helmholtz.reading.entries import Entries
from helmholtz.reading.notation.arithmetic import vanishes
from helmholtz.reading.notation.from_sympy import spelled

CHOOSING_WORK = 1_000_000  # for the choice of the free rates: a fraction of a second
Keys = Mapping[str, Any]


class Model(NamedTuple):
    keys: dict[str, Any]
    gone: Mapping[Expr, Expr] = {}  # the speeds that the keys do not hold, each with what stands for it
    rates: Mapping[Expr, Expr] = {}  # the free rates in those speeds
    holonomic: Sequence[Expr] = ()  # the constraints of which the keys hold only the rates


class Wanted(NamedTuple):
    speeds: bool  # whether the model may stay in its own speeds
    loads: bool  # whether its Lagrangian is wanted beside a force list


def kind_of(source: object) -> str:
    mechanics = sys.modules.get("sympy.physics.mechanics")
    return next((kind for kind in _MODELS if mechanics and isinstance(source, getattr(mechanics, kind))), "")


def model_of(source: object, given: Keys, wanted: Wanted) -> Model:
    """`given` are the keywords that come with it."""
    model = _MODELS[kind_of(source)](copy(source), given, wanted)  # forming the equations changes the object
    own = "lagrangian" if "lagrangian" in model.keys else "constraints"
    for key in ("equations", own, "velocities", "controls", "kinematics"):
        if key in given:
            raise InputError(f"`{key}` cannot be given with a {kind_of(source)}, which states the motion: change that")
    if "time" in given and str(given["time"]) != str(model.keys["time"]):
        raise InputError(f"time: the {kind_of(source)} is written in {model.keys['time']}")
    return model


def _lagrange(method: Any, given: Keys, wanted: Wanted) -> Model:
    """The Lagrangian, if it is the whole story; or it is wanted with its loads; else the equations."""
    q = list(method.q)
    time = q[0].args[0]
    # SymPy has no public names for the Lagrangian, the holonomic constraints and the generalised forces.
    constraints, holonomic = list(method.coneqs), list(method._hol_coneqs or ())
    own = {"coordinates": q, "time": time, "lagrangian": method._L[0], "constraints": constraints}
    if not method.loads:
        return Model(own, holonomic=holonomic)
    if method.inertial is None:
        raise InputError("the LagrangesMethod has a forcelist but no frame")
    equations = method.form_lagranges_equations().xreplace(dict.fromkeys(method.lam_vec, S.Zero))
    if wanted.loads and given.keys().isdisjoint(_ABOUT_LOADS) and not _has_potential(method._term4, q):
        return Model(own | {"forces": {x: f for x, f in zip(q, method._term4) if f != 0}}, holonomic=holonomic)
    rates = [x.diff(time) for x in q]

    def directions(solved: Mapping[Expr, Expr]) -> Matrix:
        return Matrix([solved.get(v, v) for v in rates]).jacobian([v for v in rates if v not in solved])

    asked = _dependent(given, q, {})
    free = _free(directions(_solved(constraints, rates)), q, asked, is_scaled=False)
    solved = _solved(constraints, _dependent_first(rates, asked, free))
    # D'Alembert's principle: the equations along each free direction, in which the constraint forces do no work.
    return Model(_on_constraints(q, directions(solved).T * equations, solved), holonomic=holonomic)


def _has_potential(forces: Matrix, q: Sequence[Expr]) -> bool:
    """Then they belong in the energy, as a weight does."""
    plain = [Dummy() for _ in q]
    if forces.has(Derivative) or (forces := forces.xreplace(dict(zip(q, plain)))).has(*q[0].args):
        return False
    slopes = forces.jacobian(plain)
    return all(map(vanishes, slopes - slopes.T))


def _kane(method: Any, given: Keys, wanted: Wanted) -> Model:
    """In the rates of the coordinates, unless that divides by something that can vanish and speeds will do."""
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
    rates = [x.diff(time) for x in q]
    # The velocity constraints and the auxiliary speeds have no public names either.
    at_rest = dict.fromkeys(method._uaux, S.Zero)
    constraints = list((method._k_nh * Matrix(u) + method._f_nh).xreplace(at_rest)) if method._k_nh else []
    kinematics = {v: kinematics[v].xreplace(at_rest) for v in rates}
    holonomic = list(method._f_h)
    speeds = u[: len(u) - len(constraints)]
    equations = Matrix((method.mass_matrix * Matrix(u).diff(time) - method.forcing)[: len(speeds)])
    bound = _solved(constraints, [*u[len(speeds) :], *speeds])
    own = {v: rate.xreplace(bound) for v, rate in kinematics.items()}
    asked = _dependent(given, q, kinematics)
    free = _free(Matrix(list(own.values())).jacobian(speeds), q, asked, is_scaled=True)
    if wanted.speeds and not (free and free.is_plain) and given.keys().isdisjoint(_ABOUT_RATES):
        keys = _on_constraints(q, equations, bound)
        return Model(keys | {"velocities": speeds, "kinematics": dict(zip(q, own.values()))}, bound, {}, holonomic)
    relations = [v - rate for v, rate in kinematics.items()]
    solved = _solved([*relations, *constraints], [*u, *_dependent_first(rates, asked, free)])
    if missing := [speed for speed in u if speed not in solved]:
        raise InputError(f"the kinematic equations do not give the speed {missing[0]} in terms of the coordinates")
    left = [v for v in rates if v not in solved]
    # Each equation is a force along one speed. Along the coordinates they make up the symmetric mass matrix.
    equations = Matrix([solved[speed] for speed in speeds]).jacobian(left).T * equations
    gone = {speed: solved[speed] for speed in u}
    return Model(_on_constraints(q, equations, solved), gone, {v: kinematics[v] for v in left}, holonomic)


def _system(system: Any, given: Keys, wanted: Wanted) -> Model:
    if system.eom_method is None:
        if not (system.u and system.bodies) or any(body.potential_energy != 0 for body in system.bodies):
            raise InputError("call form_eoms() on the System first: its motion depends on the method chosen")
        system.form_eoms()
    return _MODELS[kind_of(system.eom_method)](copy(system.eom_method), given, wanted)


_MODELS: dict[str, Callable[[Any, Keys, Wanted], Model]] = {
    "LagrangesMethod": _lagrange,
    "KanesMethod": _kane,
    "System": _system,
}
_ABOUT_RATES = "dependent", "lagrangian"  # keywords that have no meaning in speeds
_ABOUT_LOADS = "lagrangian", "forces", "dissipation"  # keywords that share out the forces in another way


def _dependent(given: Keys, q: Sequence[Expr], kinematics: Mapping[Expr, Expr]) -> list[int]:
    """The places of the rates that `dependent` names. A speed that is a rate stands for it."""
    places = {(spelled(x.name), 1): a for a, x in enumerate(q)}
    places |= {(spelled(u.name), 0): a for a, u in enumerate(kinematics.values()) if isinstance(u, AppliedUndef)}
    found = []
    for node in Entries().many(given.get("dependent", []), "dependent"):
        inner, order = (node.args[0], len(node.args) - 1) if node.kind == "derivative" else (node, 0)
        if (key := (inner.text, inner.order + order)) not in places:
            raise node.error("expected the rate of a coordinate; dependent speeds belong to the model, in u_dependent")
        found.append(places[key])
    return found


def _free(anchor: Matrix, q: Sequence[Expr], asked: Sequence[int], is_scaled: bool) -> FreeRates | None:
    """None if that is too hard to tell. Unless `is_scaled`, only the directions of the columns matter."""
    plain = {leaf: Symbol(f"z{k}") for k, leaf in enumerate(dict.fromkeys([*q, *leaves(*anchor)]))}
    exact = anchor.xreplace(plain | {x: Rational(str(x)) for x in anchor.atoms(Float)})
    coordinates = [plain[x] for x in q]
    field = Field(coordinates)
    with attempt("the choice of the free rates"), field.working(CHOOSING_WORK):
        columns = [array(map(field, column)) for column in exact.T.tolist()]
        matrix = array([list(column if is_scaled else primitive(column)) for column in columns]).T
        if (free := free_rates(matrix, coordinates, asked) if columns else None) is None and asked:
            names = ", ".join(f"{q[a].name}'" for a in asked)
            raise InputError(f"dependent: the model's constraints cannot be solved for {names}")
        return free
    return None


def _dependent_first(rates: Sequence[Expr], asked: Sequence[int], free: FreeRates | None) -> list[Expr]:
    places = sorted(range(len(rates)), key=lambda a: (a not in asked, free is not None and a in free.places))
    return [rates[a] for a in places]


def _on_constraints(q: list[Expr], equations: Sequence[Expr], solved: Mapping[Expr, Expr]) -> dict[str, Any]:
    """The equations in the free velocities and accelerations alone."""
    time = q[0].args[0]
    rules = {**solved, **{v.diff(time): differentiated(value, time) for v, value in solved.items()}}
    bound = [v for v in solved if isinstance(v, Derivative)]
    return {
        "coordinates": q,
        "time": time,
        "equations": [equation.xreplace(rules) for equation in equations],
        "constraints": [v - solved[v] for v in bound],
        "dependent": bound,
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
