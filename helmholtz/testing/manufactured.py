"""Problems that are made from their answers: integrals, alternative Lagrangians, brackets, special values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random

import sympy as sp
from hypothesis import strategies as st
from sympy import Expr, Symbol

from helmholtz.errors import InputError
from helmholtz.geometry.jets import ddot, dot
from helmholtz.testing.lagrangian import System
from helmholtz.testing.truths import Known

x, y, z, w = _COORDINATES = sp.symbols("x y z w")
_UNKNOWNS = sp.symbols("a b")


def known(kind: str) -> st.SearchStrategy[Known]:
    """Problems of one kind: "integrals", "alternatives", "first-order", "structure", "strata" or "implicit"."""
    if kind not in KINDS:
        raise InputError(f"the kinds are {', '.join(KINDS)}, not {kind!r}")
    return st.integers(0).map(lambda seed: KINDS[kind](Random(seed)))


def _number(rng: Random) -> int:
    return rng.choice([1, -1, 2, -2, 3])


def _function(rng: Random, q: Sequence[Expr], terms: int = 2) -> Expr:
    """Mostly a polynomial, and real everywhere."""

    def term() -> Expr:
        shapes: list[Callable[[Expr], Expr]] = [*[lambda s: s] * 8, sp.cos, sp.exp, lambda s: 1 / (1 + s**2)]
        return rng.choice(shapes)(rng.choice(q)) * sp.Mul(*rng.choices(q, k=rng.randint(0, 2)))

    return sp.Add(*(_number(rng) * term() for _ in range(terms))) or q[0] ** 2


def _mixing(rng: Random, q: Sequence[Symbol]) -> dict[Symbol, Expr]:
    """The old coordinates and velocities in new ones, by a shear, which hides the answer."""
    first, second = rng.sample(q, 2)
    slope = rng.choice([0, 1, -1, 2])
    return {first: first + slope * second, dot(first): dot(first) + slope * dot(second)}


def _from(system: System, rows: sp.Matrix | None = None) -> Known:
    """With the equations as the Lagrangian gives them, or `rows` times those."""
    q, equations = system.coordinates, sp.Matrix(system.equations)
    free = [c for c in q if c not in system.constraints]
    unknown = [ddot(c) for c in free]
    accelerations = equations.jacobian(unknown).LUsolve(-equations.xreplace(dict.fromkeys(unknown, sp.S.Zero)))
    rates = {c: system.constraints.get(c, dot(c)) for c in q} | dict(zip(map(dot, free), accelerations))
    typed = [sp.Eq(e, 0, evaluate=False) for e in (equations if rows is None else rows * equations)]
    return Known({"coordinates": list(q), "equations": typed}, q, rates, (system.lagrangian,))


def _energy(lagrangian: Expr, q: Sequence[Symbol]) -> Expr:
    return sum(dot(c) * lagrangian.diff(dot(c)) for c in q) - lagrangian


def _with_integrals(rng: Random) -> Known:
    """The last coordinate is cyclic."""
    q = _COORDINATES[: rng.choice([2, 2, 3])]
    weight = rng.choice([1, 1, 1 + x**2, sp.exp(x)])
    kinetic = sum(rng.randint(1, 3) * dot(c) ** 2 for c in q[:-1]) + weight * dot(q[-1]) ** 2
    lagrangian = kinetic / 2 + rng.choice([0, 0, 1]) * _number(rng) * x * dot(q[-1]) - _function(rng, q[:-1])
    change = _mixing(rng, q)
    integrals = _energy(lagrangian, q), lagrangian.diff(dot(q[-1]))
    return replace(
        _from(System(q, lagrangian.xreplace(change))), integrals=tuple(f.xreplace(change) for f in integrals)
    )


def _with_alternatives(rng: Random) -> Known:
    """Uncoupled parts, whose Lagrangians may be weighed at will."""
    q = _COORDINATES[: rng.choice([2, 2, 3])]
    damping = rng.choice([0, 0, 0, 1]) * _number(rng) * Symbol("t")
    parts = [sum(dot(c) ** 2 for c in own) / 2 - _function(rng, own) for own in (q[:-1], q[-1:])]
    parts[1] *= sp.exp(damping)
    change = _mixing(rng, q)
    first, second = ((parts[0] + sign * parts[1]).xreplace(change) for sign in (1, -1))
    rates = _from(System(q, first)).rates
    equations = [sp.Eq(ddot(c), sp.expand(sp.cancel(rates[dot(c)]))) for c in q]
    return Known({"coordinates": list(q), "equations": equations}, q, rates, (first, second))


def _first_order(rates: Mapping[Symbol, Expr]) -> Known:
    equations = [sp.Eq(dot(c), rate, evaluate=False) for c, rate in rates.items()]
    return Known({"coordinates": list(rates), "equations": equations}, tuple(rates), rates)


def _hamiltonian(rng: Random) -> Known:
    """Hamilton's equations, with a weight on the first pair."""
    q = _COORDINATES[: rng.choice([2, 2, 4])]
    positions, momenta = q[::2], q[1::2]
    hamiltonian = sum(p**2 for p in momenta) / 2 + _function(rng, positions) + _function(rng, q, 1)
    weights = [rng.choice([1, 1, 1 + x**2, sp.exp(x)]), 1]
    rates: dict[Symbol, Expr] = {}
    for c, p, weight in zip(positions, momenta, weights):
        rates |= {c: hamiltonian.diff(p) / weight, p: -hamiltonian.diff(c) / weight}
    lagrangian = sum(weight * p * dot(c) for c, p, weight in zip(positions, momenta, weights)) - hamiltonian
    return replace(_first_order(rates), lagrangians=(lagrangian,), integrals=(hamiltonian,))


def _with_structure(rng: Random) -> Known:
    """Nambu's flow of two integrals, or a particle under z' = f(x) y', which a change of time makes Hamiltonian."""
    q = x, y, z
    if rng.random() < 0.5:
        casimir = rng.choice([x + y + z, x**2 + y**2 + z**2, x * y + _number(rng) * z])
        integrals = casimir, _number(rng) * x**2 + _function(rng, q, 1) + y * z
        first, second = (sp.Matrix([f.diff(c) for c in q]) for f in integrals)
        rates = (first.cross(second) * rng.choice([1, 1, x])).expand()
        return replace(_first_order(dict(zip(q, rates))), integrals=integrals)
    lagrangian = sum(rng.randint(1, 3) * dot(c) ** 2 for c in q) / 2 - rng.choice([0, 1]) * _function(rng, [x, y], 1)
    slope = _number(rng) * rng.choice([x, x**2, 1 + x, sp.sin(x), sp.exp(x)])
    problem = {"coordinates": list(q), "lagrangian": lagrangian, "constraints": [sp.Eq(dot(z), slope * dot(y))]}
    return replace(_from(System(q, lagrangian, constraints={z: slope * dot(y)})), problem=problem)


def _family(rng: Random) -> Known:
    """A variational system, spoilt by terms that vanish at one value of the unknowns."""
    q = _COORDINATES[: rng.choice([2, 2, 2, 3])]
    lagrangian = sum(dot(c) ** 2 for c in q) / 2 + rng.choice([0, 1]) * x * dot(y) - _function(rng, q, 3)
    member = _from(System(q, lagrangian))
    special = {c: sp.Rational(rng.randint(-3, 3), rng.choice([1, 1, 2])) for c in _UNKNOWNS[: rng.randint(1, 2)]}
    rates = dict(member.rates)
    for c, value in special.items():
        rates[dot(rng.choice(q))] += (c - value) * sp.Mul(*rng.choices(list(rates), k=rng.randint(1, 2)))
    equations = [sp.Eq(ddot(c), rates[dot(c)], evaluate=False) for c in q]
    problem = {"coordinates": list(q), "equations": equations, "unknowns": list(special)}
    return replace(member, problem=problem, rates=rates, special=special)


def _implicit(rng: Random) -> Known:
    """A full mass matrix that depends on the position, with its rows scaled and added to one another."""
    q = _COORDINATES[: rng.choice([2, 3, 3, 4])]
    pairs = [rng.sample(q, 2) for _ in range(len(q) - 1)]
    couplings = [rng.choice([sp.cos(c - d), sp.cos(d), 1]) * dot(c) * dot(d) for c, d in pairs]
    kinetic = sum((len(q) + k) * dot(c) ** 2 for k, c in enumerate(q)) / 2 + sum(couplings)
    rows = sp.diag(*(rng.choice([1, 1, 2, 1 + x**2]) for _ in q))
    rows[0, 1] = rng.choice([0, 0, 1, y])
    return _from(System(q, kinetic - _function(rng, q) - sum(map(sp.cos, q))), rows)


KINDS: dict[str, Callable[[Random], Known]] = {
    "integrals": _with_integrals,
    "alternatives": _with_alternatives,
    "first-order": _hamiltonian,
    "structure": _with_structure,
    "strata": _family,
    "implicit": _implicit,
}
