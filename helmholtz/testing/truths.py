"""A motion with what is known about it, and numerical tests of claims about it, at 50 digits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from random import Random
from typing import Any

import mpmath as mp
import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.printing.pycode import MpmathPrinter

from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot

TIME = Symbol("t")
_DIGITS, _TOLERANCE, _POINTS, _ATTEMPTS = 50, 1e-28, 3, 400
Region = Iterable[Basic | str]  # an answer's `assumptions`; sentences and equations among them are passed over


@dataclass(frozen=True)
class Known:
    """A problem that was made from its answer. Each test takes `assume`, for a claim that holds on a part only."""

    problem: Mapping[str, Any]  # as every verb of `helmholtz` takes it
    coordinates: tuple[Symbol, ...]
    rates: Mapping[Symbol, Expr]  # of each variable of the state
    lagrangians: tuple[Expr, ...] = ()  # with independent Hessians
    integrals: tuple[Expr, ...] = ()  # functionally independent
    special: Mapping[Symbol, Expr] = field(default_factory=dict)  # values of the unknowns at which those hold

    def at(self, values: Mapping[Symbol, Expr]) -> "Known":
        """The member of a family."""
        equations = [e.xreplace(values) for e in self.problem["equations"]]
        problem = {"coordinates": self.problem["coordinates"], "equations": equations}
        return Known(problem, self.coordinates, {z: rate.xreplace(values) for z, rate in self.rates.items()})

    def conserves(self, integral: Expr, *, assume: Region = ()) -> bool:
        return self._vanish([self._rate(integral)], assume)

    def rank(self, functions: Sequence[Expr], *, assume: Region = ()) -> int:
        """How many of them are functionally independent."""
        if not functions:
            return 0
        return max(map(_rank, self._values(sp.Matrix(functions).jacobian(list(self.rates)), assume)))

    def has_lagrangian(self, lagrangian: Expr, *, assume: Region = ()) -> bool:
        """Whether it is regular, and its equations hold along the motion. First-order equations need a linear one."""
        q = self.coordinates
        on_motion = {dot(x): self.rates[x] for x in q if dot(x) not in self.rates}
        momenta = sp.Matrix([lagrangian.diff(dot(x)) for x in q])
        forces = [self._rate(p) - lagrangian.diff(x).xreplace(on_motion) for x, p in zip(q, momenta)]
        if on_motion and momenta.has(*on_motion):
            return False
        slopes = momenta.jacobian(q if on_motion else [dot(x) for x in q])
        regular = (_rank(m) == len(q) for m in self._values(slopes - slopes.T if on_motion else slopes, assume))
        return self._vanish(forces, assume) and any(regular)

    def count_hessians(self, lagrangians: Sequence[Expr], *, assume: Region = ()) -> int:
        """How many of their Hessians are independent over the constants."""
        velocities = [dot(x) for x in self.coordinates]
        rows = sp.Matrix([list(sp.hessian(lagrangian, velocities)) for lagrangian in lagrangians])
        samples = [m.tolist() for m in self._values(rows, assume, len(lagrangians) + 1)]
        return _rank(mp.matrix([[x for sample in samples for x in sample[k]] for k in range(len(lagrangians))]))

    def has_symmetry(self, generator: Mapping[str, Expr], *, assume: Region = ()) -> bool:
        """Whether a point transformation, by its components along the time and the coordinates, keeps the motion."""
        along = {z: generator.get(z.name, sp.S.Zero) for z in (TIME, *self.coordinates)}
        for x in (x for x in self.coordinates if dot(x) in self.rates):
            along[dot(x)] = self._rate(along[x]) - dot(x) * self._rate(along[TIME])
        moved = {z: sum(c * rate.diff(y) for y, c in along.items()) for z, rate in self.rates.items()}
        return self._vanish(
            [self._rate(along[z]) - self.rates[z] * self._rate(along[TIME]) - moved[z] for z in self.rates], assume
        )

    def has_structure(self, structure: Any, *, assume: Region = ()) -> bool:
        """Whether the `structure` of `hamiltonize` is Poisson, has its Casimirs, and generates the motion."""
        z, bracket = list(structure.variables), sp.Matrix(structure.bracket.matrix)
        momenta = {Symbol(name): value for name, value in structure.momenta.items()}

        def generated(f: Expr) -> sp.Matrix:
            return bracket * sp.Matrix([f.diff(y) for y in z])

        slopes, places = [bracket.diff(y) for y in z], range(len(z))
        cycles = [
            sp.Add(*(bracket[i, m] * slopes[m][j, k] for i, j, k in ((a, b, c), (b, c, a), (c, a, b)) for m in places))
            for a, b, c in combinations(places, 3)
        ]
        flow = generated(structure.hamiltonian) * structure.multiplier
        errors = [self._rate(momenta.get(y, y)) - rate for y, rate in zip(z, flow)]
        claims = [*cycles, *errors, *(x for casimir in structure.casimirs for x in generated(casimir))]
        return self._vanish([claim.xreplace(momenta) for claim in claims], assume)

    def _rate(self, f: Expr) -> Expr:
        return f.diff(TIME) + sum(f.diff(z) * rate for z, rate in self.rates.items())

    def _vanish(self, claims: Sequence[Expr], assume: Region) -> bool:
        """Each is compared with the size of its terms."""
        terms = [sp.Add.make_args(claim) for claim in claims]
        for values in self._values(sp.Matrix([term for parts in terms for term in parts]), assume):
            rest = iter(values)
            with mp.workdps(_DIGITS):
                for parts in ([next(rest) for _ in own] for own in terms):
                    if abs(mp.fsum(parts)) > _TOLERANCE * (1 + mp.fsum(parts, absolute=True)):
                        return False
        return True

    def _values(self, matrix: sp.Matrix, assume: Region, count: int = _POINTS) -> list[mp.matrix]:
        """At points of any sign where the region's inequalities hold. It must be real there."""
        positive = [a.gts - a.lts for a in assume if isinstance(a, sp.Gt | sp.Lt | sp.Ge | sp.Le)]
        symbols = sorted(matrix.free_symbols | sp.Tuple(*positive).free_symbols, key=str)
        printer = _FlatSums({"fully_qualified_modules": False, "allow_unknown_functions": True})
        region, evaluate = (
            sp.lambdify(symbols, x, "mpmath", printer, cse=True, dummify=True) for x in (positive, matrix.tolist())
        )
        found = []
        with mp.workdps(_DIGITS):
            for point in _points(len(symbols)):
                if all(mp.im(x) == 0 and x > 0 for x in region(*point)):
                    found.append(mp.matrix(evaluate(*point)))
                if len(found) == count:
                    return found
        raise InputError("too few points were found at which `assume` holds")


class _FlatSums(MpmathPrinter):
    """Python's compiler recurses once for each `+`, and gives up after a few thousand."""

    def _print_Add(self, expr: sp.Add, order: str | None = None) -> str:
        return f"fsum([{', '.join(map(self._print, expr.args))}])"


def _points(size: int) -> Iterator[list[mp.mpf]]:
    rng = Random(0)
    for attempt in range(_ATTEMPTS * 10):
        reach = 1.5 if attempt < _ATTEMPTS else 10 ** rng.uniform(-1, 1.5)
        yield [mp.mpf(rng.uniform(0.05, 1) * reach * rng.choice((1, -1))) for _ in range(size)]


def _rank(matrix: mp.matrix) -> int:
    with mp.workdps(_DIGITS):
        rows = [
            [x / mp.norm(mp.matrix(row)) for x in row] for row in matrix.tolist() if mp.norm(mp.matrix(row)) > 1e-40
        ]
        return sum(value > _TOLERANCE for value in mp.svd(mp.matrix(rows), compute_uv=False)) if rows else 0
