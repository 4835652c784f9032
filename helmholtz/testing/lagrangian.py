"""Systems that are drawn from a Lagrangian."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Any

import sympy as sp
from hypothesis import strategies as st
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.arbitrary import partial
from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.mechanics.problem import Problem
from helmholtz.reading.problems import read_expression, read_problem

_TIME = Symbol("t")
_COORDINATES = sp.symbols("x y z w")
_COEFFICIENTS = st.sampled_from([1, -1, 2, -2, 3])
_POINTS, _ATTEMPTS, _DIGITS, _TOLERANCE = 16, 2000, 50, 1e-30


@dataclass(frozen=True)
class System:
    """The motion of d/dt dL/dx' - dL/dx = dD/dx', under `constraints` by Lagrange and d'Alembert's principle.

    `constraints` gives the velocity of each dependent coordinate in terms of t, the positions and the other velocities.
    """

    coordinates: tuple[Symbol, ...]
    lagrangian: Expr
    dissipation: Expr = sp.S.Zero
    constraints: Mapping[Symbol, Expr] = field(default_factory=dict)

    @property
    def equations(self) -> list[Expr]:
        """One expression for each free coordinate, which vanishes along the motion. Linear in the accelerations."""
        on_constraints = {dot(z): psi for z, psi in self.constraints.items()}
        accelerations = {ddot(z): self._rate(psi) for z, psi in self.constraints.items()}
        lagrangian, dissipation = self.lagrangian, self.dissipation
        forces = {
            x: self._rate(partial(lagrangian, dot(x))) - partial(lagrangian, x) - partial(dissipation, dot(x))
            for x in self.coordinates
        }
        work = [
            forces[x] + sum(partial(psi, dot(x)) * forces[z] for z, psi in self.constraints.items()) for x in self._free
        ]
        return [w.xreplace(accelerations).xreplace(on_constraints) for w in work]

    @property
    def problem(self) -> dict[str, Any]:
        """The equations and constraints without the Lagrangian, as every verb of `helmholtz` takes them."""
        return {
            "coordinates": list(self.coordinates),
            "equations": [sp.Eq(e, 0, evaluate=False) for e in self.equations],
            "constraints": [sp.Eq(dot(z), psi) for z, psi in self.constraints.items()],
        }

    def has_motion_of(
        self, lagrangian: Expr | str, dissipation: Expr | str | None = None, *, assume: Iterable[Basic | str] = ()
    ) -> bool:
        """Whether a Lagrangian, and its D, determine the same accelerations, to 30 digits at fixed points.

        Symbols are matched by name. The variables take both signs, and sizes from 0.1 to 3, wherever the system is
        real and `assume` holds. So do the constants, but there a candidate may fail to be real, as sqrt(k) does.
        Pass an answer's `assumptions` for one that holds on a part of the space; sentences among them are skipped.
        """
        return self._in_plain_symbols()._has_motion_of(lagrangian, 0 if dissipation is None else dissipation, assume)

    def changed(self, change: Mapping[Symbol, Expr]) -> "System":
        """The system in new coordinates of the same names; `change` gives the old ones in terms of them."""
        if self.constraints or any(old.has(_TIME) for old in change.values()):
            raise InputError("only a system without constraints can be changed, and not by a function of the time")
        new = {**change, **{dot(x): self._rate(old) for x, old in change.items()}}
        return System(self.coordinates, self.lagrangian.xreplace(new), self.dissipation.xreplace(new))

    def _in_plain_symbols(self) -> "System":
        constraints = {_plain(z): _plain(psi) for z, psi in self.constraints.items()}
        return System(
            tuple(map(_plain, self.coordinates)), _plain(self.lagrangian), _plain(self.dissipation), constraints
        )

    def _has_motion_of(self, lagrangian: Expr | str, dissipation: Expr | str, assume: Iterable[Basic | str]) -> bool:
        other = System(self.coordinates, self._read(lagrangian), self._read(dissipation), self.constraints)
        unknowns, region = [ddot(x) for x in self._free], self._region(assume)
        own, others = (_MassAndForces.of(system.equations, unknowns) for system in (self, other))
        symbols = sorted(own.symbols | others.symbols | sp.Tuple(*region).free_symbols, key=str)
        constants = set(symbols) - self._variables
        compared = 0
        for point in _points(symbols, constants):
            if not all(_is_real(size := x.xreplace(point)) and size > 0 for x in region):
                continue
            if (first := own.accelerations(point)) is None:
                continue
            if (second := others.accelerations(point)) is None and any(point[c] < 0 for c in constants):
                continue
            if second is None or (first - second).norm() > _TOLERANCE * (1 + first.norm()):
                return False
            if (compared := compared + 1) == _POINTS:
                break
        if not compared:
            raise InputError("no point was found at which the system is real and regular, and `assume` holds")
        return True

    def _read(self, candidate: Expr | str) -> Expr:
        if isinstance(candidate, str):
            names = tuple(sorted(sp.Tuple(*self.equations).free_symbols - self._variables, key=str))
            return read_expression(candidate, Problem(coordinates=self.coordinates, parameters=names), "candidate")
        if not isinstance(candidate, Expr | int):
            raise InputError(f"expected text or a SymPy expression, not {type(candidate).__name__}")
        return _plain(candidate + sp.S.Zero)

    def _region(self, assume: Iterable[Basic | str]) -> list[Expr]:
        """What must be positive."""
        given = [assume] if isinstance(assume, Basic | str) else list(assume)
        texts = [a for a in given if isinstance(a, str) and set(a) & set("<>")]
        if texts:
            given += read_problem([f"{x}'' = 0" for x in self.coordinates], assume=texts).assume
        return [_plain(a.gts - a.lts) for a in given if isinstance(a, sp.Gt | sp.Ge | sp.Lt | sp.Le)]

    @property
    def _variables(self) -> set[Symbol]:
        return {_TIME, *(symbol for x in self.coordinates for symbol in (x, dot(x), ddot(x)))}

    @property
    def _free(self) -> list[Symbol]:
        return [x for x in self.coordinates if x not in self.constraints]

    def _rate(self, f: Expr) -> Expr:
        return partial(f, _TIME) + sum(partial(f, x) * dot(x) + partial(f, dot(x)) * ddot(x) for x in self.coordinates)


@st.composite
def lagrangians(draw: st.DrawFn, coordinates: Sequence[Symbol], *, curved: bool = True) -> Expr:
    """Polynomial kinetic, magnetic and potential terms. The Hessian is positive definite everywhere.

    It is constant unless `curved`.
    """
    u = [dot(x) for x in coordinates]
    kinetic = sum(draw(st.integers(1, 3)) * v**2 for v in u)
    if draw(st.booleans()):
        weight = draw(st.sampled_from([1, *(coordinates if curved else ())]))
        kinetic += (weight * draw(st.sampled_from(u)) + draw(_polynomials(u, 1, 1, terms=1))) ** 2
    magnetic = draw(_polynomials(coordinates, 1, 2, terms=1)) * draw(st.sampled_from(u))
    return kinetic / 2 + magnetic - draw(_polynomials(coordinates, 1, 3))


@st.composite
def dissipations(draw: st.DrawFn, coordinates: Sequence[Symbol]) -> Expr:
    """Minus a Rayleigh function: a sum of squares of linear forms in the velocities."""
    u = [dot(x) for x in coordinates]
    forms = draw(st.lists(_polynomials(u, 1, 1, terms=2).filter(lambda form: form != 0), min_size=1, max_size=2))
    return -sum(form**2 for form in forms) / 2


@st.composite
def constraints(draw: st.DrawFn, coordinates: Sequence[Symbol]) -> dict[Symbol, Expr]:
    """One constraint z' = Psi on the last coordinate, affine in the velocities. It may happen to be integrable."""
    *free, z = coordinates
    if not free:
        raise InputError("a constraint needs at least two coordinates")
    slope = draw(_COEFFICIENTS) * draw(st.sampled_from(free))
    return {z: slope * dot(draw(st.sampled_from(free))) + draw(_polynomials(free, 0, 1, terms=1))}


@st.composite
def coordinate_changes(draw: st.DrawFn, coordinates: Sequence[Symbol]) -> dict[Symbol, Expr]:
    """A triangular polynomial map, which has a polynomial inverse. For `System.changed`."""
    return {
        x: draw(_COEFFICIENTS) * x + draw(_polynomials(coordinates[:i], 0, 2, terms=1))
        for i, x in enumerate(coordinates)
    }


@st.composite
def systems(
    draw: st.DrawFn, dimension: int = 2, *, dissipative: bool = False, constrained: bool = False, curved: bool = True
) -> System:
    """A drawn Lagrangian in `dimension` coordinates, from 1 to 4, with a dissipation function or a constraint."""
    if dimension not in range(1, len(_COORDINATES) + 1):
        raise InputError(f"the dimension must be from 1 to {len(_COORDINATES)}, not {dimension!r}")
    q = _COORDINATES[:dimension]
    return System(
        q,
        draw(lagrangians(q, curved=curved)),
        draw(dissipations(q)) if dissipative else sp.S.Zero,
        draw(constraints(q)) if constrained else {},
    )


def _polynomials(symbols: Sequence[Symbol], low: int, high: int, terms: int = 3) -> st.SearchStrategy[Expr]:
    """At most this many terms, with small integer coefficients and degrees from `low` to `high`."""
    monomials = [sp.Mul(*m) for degree in range(low, high + 1) for m in combinations_with_replacement(symbols, degree)]
    chosen = st.dictionaries(st.sampled_from(monomials), _COEFFICIENTS, max_size=terms)
    return chosen.map(lambda table: sp.Add(*(c * monomial for monomial, c in table.items())))


@dataclass(frozen=True)
class _MassAndForces:
    mass: sp.Matrix
    forces: sp.Matrix

    @classmethod
    def of(cls, equations: list[Expr], unknowns: list[Symbol]) -> "_MassAndForces":
        mass = sp.Matrix([[partial(e, a) for a in unknowns] for e in equations])
        return cls(mass, -sp.Matrix(equations).xreplace(dict.fromkeys(unknowns, sp.S.Zero)))

    @property
    def symbols(self) -> set[Symbol]:
        return {*self.mass.free_symbols, *self.forces.free_symbols}

    def accelerations(self, point: Mapping[Symbol, Expr]) -> sp.Matrix | None:
        """None where the equations are not real, or do not determine them."""
        mass, forces = (_at(m, point) for m in (self.mass, self.forces))
        if not all(map(_is_real, (*mass, *forces))):
            return None
        return mass.LUsolve(forces) if abs(mass.det()) > _TOLERANCE * mass.norm() ** mass.rows else None


def _at(matrix: sp.Matrix, point: Mapping[Symbol, Expr]) -> sp.Matrix:
    return (matrix.subs(point) if matrix.has(sp.Integral) else matrix.xreplace(point)).evalf(_DIGITS)


def _points(symbols: Sequence[Symbol], constants: set[Symbol]) -> Iterator[dict[Symbol, Expr]]:
    """All variables positive, then all negative, then of any sign; every other point has positive constants."""
    rng = random.Random(0)
    for k in range(_ATTEMPTS):
        sizes = {x: rng.uniform(0.1, 3 if k % 3 == 2 else 0.9) for x in symbols}
        signs = {x: (-1) ** k if k < 2 else rng.choice((1, -1)) for x in symbols}
        signs |= dict.fromkeys(constants if k < 2 or k % 2 else (), 1)
        yield {x: sp.Float(sizes[x] * signs[x], _DIGITS) for x in symbols}


def _is_real(value: Expr) -> bool:
    return bool(value.is_Number and value.is_finite)


def _plain(expr: Expr) -> Expr:
    """In symbols without assumptions, with x(t) and its derivatives as x, x_dot and x_ddot."""
    expr = expr.xreplace({x: Symbol(x.name) for x in expr.free_symbols})
    paths = {f: Symbol(f.name) for f in expr.atoms(AppliedUndef) if f.args == (_TIME,)}
    return expr.xreplace({f.diff(_TIME): dot(x) for f, x in paths.items()} | paths)
