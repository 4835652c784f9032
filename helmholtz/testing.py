"""Hypothesis strategies for systems whose Lagrangian is known, to test any solver of the inverse problem.

Everything here is plain SymPy and shares no mathematics with the rest of the library, so it can check that too.
The time is `t`, the coordinates are `x`, `y`, `z`, `w`, and the derivatives of `x` are `x_dot` and `x_ddot`.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from helmholtz.errors import InputError
from helmholtz.mechanics.problem import ddot, dot

try:
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError("helmholtz.testing needs Hypothesis: pip install 'helmholtz-solver[testing]'") from error

__all__ = ["System", "constraints", "coordinate_changes", "dissipations", "lagrangians", "systems"]

_TIME = Symbol("t")
_COORDINATES = sp.symbols("x y z w")
_COEFFICIENTS = st.sampled_from([1, -1, 2, -2, 3])
_POINTS, _DIGITS, _TOLERANCE = 3, 50, 1e-30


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
        forces = {
            x: self._rate(self.lagrangian.diff(dot(x))) - self.lagrangian.diff(x) - self.dissipation.diff(dot(x))
            for x in self.coordinates
        }
        work = [
            forces[x] + sum(psi.diff(dot(x)) * forces[z] for z, psi in self.constraints.items()) for x in self._free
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

    def has_motion_of(self, lagrangian: Expr, dissipation: Expr | None = None) -> bool:
        """Whether a Lagrangian, and its D, determine the same accelerations: to 30 digits, at three fixed points.

        The points lie between 0.1 and 0.9 in every variable, and in every constant.
        """
        other = System(
            self.coordinates, lagrangian, sp.S.Zero if dissipation is None else dissipation, self.constraints
        )
        unknowns = [ddot(x) for x in self._free]
        own, others = sp.Matrix(self.equations), sp.Matrix(other.equations)
        symbols, rng = sorted((own.free_symbols | others.free_symbols) - set(unknowns), key=str), random.Random(0)
        for _ in range(_POINTS):
            point = {x: sp.Float(rng.uniform(0.1, 0.9), _DIGITS) for x in symbols}
            first, second = (_accelerations(equations, unknowns, point) for equations in (own, others))
            if first is None or second is None or (first - second).norm() > _TOLERANCE * (1 + first.norm()):
                return False
        return True

    def changed(self, change: Mapping[Symbol, Expr]) -> "System":
        """The system in new coordinates of the same names; `change` gives the old ones in terms of them."""
        if self.constraints or any(old.has(_TIME) for old in change.values()):
            raise InputError("only a system without constraints can be changed, and not by a function of the time")
        new = {**change, **{dot(x): self._rate(old) for x, old in change.items()}}
        return System(self.coordinates, self.lagrangian.xreplace(new), self.dissipation.xreplace(new))

    @property
    def _free(self) -> list[Symbol]:
        return [x for x in self.coordinates if x not in self.constraints]

    def _rate(self, f: Expr) -> Expr:
        return f.diff(_TIME) + sum(f.diff(x) * dot(x) + f.diff(dot(x)) * ddot(x) for x in self.coordinates)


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


def _accelerations(equations: sp.Matrix, unknowns: list[Symbol], point: Mapping[Symbol, Expr]) -> sp.Matrix | None:
    """None where the equations do not determine them."""
    mass, rest = (
        m.subs(point).evalf(_DIGITS)
        for m in (equations.jacobian(unknowns), equations.xreplace(dict.fromkeys(unknowns, sp.S.Zero)))
    )
    if not all(x.is_number and x.is_finite for x in (*mass, *rest)):
        return None
    return mass.LUsolve(-rest) if abs(mass.det()) > _TOLERANCE * mass.norm() ** len(unknowns) else None
