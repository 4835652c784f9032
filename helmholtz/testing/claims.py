"""What it means to be a Lagrangian, an integral, a symmetry or a Poisson structure, as ranks at points."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import sympy as sp
from sympy import Expr, S, Symbol

from helmholtz.testing.calculus import add, inner, jacobian, minus, parts, symbols, times
from helmholtz.testing.motions import Motion
from helmholtz.testing.points import NotReal, Point, Rows, rank


@dataclass(frozen=True)
class Findings:
    """`contradictions` are faults. `losses` are what one answer has and the other leaves open."""

    contradictions: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    checks: int = 0  # how many claims were evaluated, or facts compared

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(
            self.contradictions + other.contradictions, self.losses + other.losses, self.checks + other.checks
        )


class Claim(NamedTuple):
    """A matrix has this rank: 0 for formulas that vanish, and full for what is regular."""

    denial: str
    rows: Rows
    rank: int = 0
    real: Sequence[Expr] = ()  # the formulas that it is about
    is_everywhere: bool = True  # or else that is its highest rank


def tested(motion: Motion, claims: Iterable[Claim]) -> Findings:
    claims = list(claims)
    ranks: list[dict[int, Point]] = [{} for _ in claims]
    for point in motion.points([f for claim in claims for f in claim.real]) if claims else ():
        for claim, own in zip(claims, ranks):
            with suppress(ArithmeticError):
                own.setdefault(point.rank(claim.rows) if _is_real(point, claim.real) else -1, point)
    faults = []
    for claim, own in zip(claims, ranks):
        if -1 in own:
            faults.append(f"{', '.join(map(str, claim.real))} is not real at {own[-1]}")
        elif wrong := [r for r in own if r != claim.rank and (claim.is_everywhere or r == max(own))]:
            faults.append(f"{claim.denial} at {own[wrong[0]]}")
    return Findings(tuple(faults), checks=sum(map(bool, ranks)))


def _is_real(point: Point, formulas: Sequence[Expr]) -> bool:
    with suppress(NotReal):
        return bool(point.numbers([formulas]))
    return False


def is_lagrangian(motion: Motion, lagrangian: Expr, dissipation: Expr | None = None) -> Iterator[Claim]:
    """Its equations are a reaction of the constraints, and fix the highest derivatives with these and without."""
    formulas = [motion.read(f) for f in (lagrangian, dissipation) if f is not None]
    forces, normals = motion.euler(*formulas), motion.normals
    yield Claim(f"{formulas} does not give the motion", [*normals, forces], len(normals), formulas)
    mass = jacobian(forces, motion.leaders[: len(forces)])
    yield Claim(f"{lagrangian} is singular", mass, len(mass))
    if normals:
        bordered = [[*row, *column] for row, column in zip(mass, zip(*normals))]
        bordered += [[*row, *[S.Zero] * len(normals)] for row in normals]
        yield Claim(f"{lagrangian} is singular on the constraints", bordered, len(bordered))


def is_conserved(motion: Motion, integral: Expr) -> Claim:
    f = motion.read(integral)
    return Claim(f"{f} is not conserved", [[motion.total(f)]], 0, [f])


def are_independent(motion: Motion, integrals: Iterable[Expr], count: int) -> Claim:
    rows = jacobian([*motion.constraints, *map(motion.read, integrals)], motion.state)
    return Claim(f"not {count} integrals are independent", rows, count + len(motion.constraints), is_everywhere=False)


def is_symmetry(motion: Motion, generator: Mapping[str, Expr]) -> Claim:
    """Its characteristic solves the linearised equations."""
    along = {x: motion.read(generator.get(x.name, S.Zero)) for x in (motion.time, *motion.coordinates)}
    moved = {x: minus(along[x], times(along[motion.time], v)) for x, v in zip(motion.coordinates, motion.velocities)}
    held = motion.jets.among(symbols(*motion.equations))
    changes = [motion.total(moved[u], *by) if by else moved[u] for u, by in held.values()]
    rows = [[inner(row, changes) for row in jacobian(motion.equations, list(held))]]
    return Claim(f"{dict(generator)} is no symmetry", rows, 0, list(along.values()))


def are_equal(motion: Motion, what: str, first: Expr, second: Expr) -> Claim:
    """The first is of the answer."""
    return Claim(f"{what}, {first}, is wrong", [[minus(f := motion.read(first), second)]], 0, [f])


def span(motion: Motion, matrices: Sequence[Sequence[Sequence[Expr]]]) -> int:
    """A lower bound on how many are independent over the constants, near one point."""
    rows = [[x for row in matrix for x in row] for matrix in matrices]
    has_integral = any(isinstance(part, sp.Integral) for part in parts(x for row in rows for x in row))
    if not rows or has_integral or (start := next(motion.points(), None)) is None:
        return 0
    samples = []
    with suppress(ArithmeticError):
        for point in start.neighbours(len(rows) + 1, motion.question.constants):
            samples.append(point.numbers(rows))
        return rank(*([[x for sample in samples for x in sample[n][k]] for k in range(len(rows))] for n in range(2)))
    return 0


class Bracket:
    def __init__(self, motion: Motion, bracket: Any) -> None:
        self.variables = [motion.read(z) for z in bracket.variables]
        self.rows = [[motion.read(entry) for entry in row] for row in bracket.matrix.tolist()]
        self.entries = [entry for row in self.rows for entry in row if entry != 0]

    def field(self, f: Expr) -> list[Expr]:
        (slopes,) = jacobian([f], self.variables)
        return [inner(row, slopes) for row in self.rows]

    def jacobiator(self) -> dict[tuple[Symbol, ...], Expr]:
        places = range(len(self.variables))
        fields = {(j, k): self.field(self.rows[j][k]) for j, k in combinations(places, 2)}
        return {
            tuple(self.variables[n] for n in (i, j, k)): minus(add([fields[j, k][i], fields[i, j][k]]), fields[i, k][j])
            for i, j, k in combinations(places, 3)
        }

    def generates(self, motion: Motion, hamiltonian: Expr, pace: Expr = S.One) -> Claim:
        h, pace = motion.read(hamiltonian), motion.read(pace)
        errors = [minus(motion.total(z), times(pace, rate)) for z, rate in zip(self.variables, self.field(h))]
        return Claim(f"H = {h} does not generate the motion", [errors], 0, [h, pace, *self.entries])


def is_structure(motion: Motion, structure: Any) -> Iterator[Claim]:
    bracket = Bracket(motion, structure.bracket)
    yield bracket.generates(motion, structure.hamiltonian, structure.multiplier)
    yield Claim("the bracket is not Poisson", [list(bracket.jacobiator().values())])
    yield Claim("the rank of the bracket is wrong", bracket.rows, structure.rank, is_everywhere=False)
    for casimir in map(motion.read, structure.casimirs):
        yield Claim(f"{casimir} is no Casimir", [bracket.field(casimir)], 0, [casimir])
