"""M x'' = f from x'' = a: the metric M, then the forces that it leaves over, then the test of M a = f."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from random import Random

import sympy as sp
from sympy import Add, Expr, Mul, Symbol

from helmholtz.algebra import laurent
from helmholtz.algebra.arbitrary import partial
from helmholtz.algebra.circuit import Circuit, Lanes
from helmholtz.algebra.field import Field
from helmholtz.algebra.modular import Unlucky
from helmholtz.errors import InputError, TooLarge, Undecided
from helmholtz.geometry.flow import SHORT, SHORT_WORK, are_short
from helmholtz.geometry.jets import ddot
from helmholtz.mechanics.unsolving.metric import Metric, metric_of
from helmholtz.mechanics.unsolving.spray import Spray

DRAWS = 3  # of the points. A divisor that vanishes in each vanishes everywhere.
LARGEST_ERROR = 1e-30


def unsolved(
    accelerations: Sequence[Expr], speeds: Mapping[Symbol, Symbol], seed: int
) -> tuple[tuple[Expr, ...], float]:
    """The expressions M x'' - f, and a bound on the probability that they differ from M (x'' - a)."""
    rng = Random(seed)
    for _ in range(DRAWS):
        try:
            spray = Spray(accelerations, speeds, rng)
            if _are_short(accelerations, speeds):
                raise Undecided("the accelerations are short enough to multiply out")
            rows = _rows(spray, metric_of(spray), rng)
            error = _error([row.on(accelerations) for row in rows], spray.opaque, rng)
            return tuple(row.on([ddot(x) for x in speeds]) for row in rows), error
        except Unlucky:
            continue
    raise Undecided("a divisor vanishes at every point that was drawn")


def _are_short(accelerations: Sequence[Expr], speeds: Mapping[Symbol, Symbol]) -> bool:
    field = Field([*speeds, *speeds.values()])
    try:
        with field.working(SHORT_WORK), field.limited(SHORT):
            return are_short(list(map(field, accelerations)))
    except (TooLarge, InputError):
        return False


class _Row:
    """Of M x'' - f."""

    def __init__(self, masses: Sequence[Expr], rest: Expr) -> None:
        self.masses, self.rest = masses, rest

    def on(self, accelerations: Sequence[Expr]) -> Expr:
        return Add(*(m * a for m, a in zip(self.masses, accelerations)), self.rest)


def _rows(spray: Spray, metric: Metric, rng: Random) -> list[_Row]:
    """The Euler-Lagrange expressions of the kinetic energy, less their values on the motion."""
    q, u, n = spray.coordinates, spray.velocities, range(len(spray.coordinates))
    masses: dict[tuple[int, int], list[tuple[Expr, Expr]]] = defaultdict(list)
    inertia: list[list[tuple[Expr, Expr]]] = [[] for _ in n]
    for (a, b, shape), c in metric.items():
        slopes = [partial(shape, x) for x in q]
        for i, j in dict.fromkeys([(a, b), (b, a)]):
            masses[i, j].append((c, shape))
            for k in n:
                inertia[i].append((c, slopes[k] * u[j] * u[k]))
                inertia[k].append((-c / 2, slopes[k] * u[i] * u[j]))
    mass = {pair: _collected(masses[pair]) for pair in product(n, n)}
    rows = [_Row([mass[i, j] for j in n], _collected(inertia[i])) for i in n]
    circuit = Circuit([row.on(spray.accelerations) for row in rows], spray.opaque)
    lanes = Lanes(rng, laurent.PRIME_BITS)
    forces = laurent.interpolated(lanes, circuit.inputs, lambda point: circuit(lanes, point))
    written = (Add.make_args(laurent.written(lanes, circuit.inputs, f)) for f in forces)
    split = ([term.as_independent(*q, *u, as_Add=False) for term in terms] for terms in written)
    return [_Row(row.masses, row.rest - _collected(terms)) for row, terms in zip(rows, split)]


def _collected(terms: Iterable[tuple[Expr, Expr]]) -> Expr:
    """The sum of the products, with one constant factor for each function."""
    weights: dict[Expr, list[Expr]] = defaultdict(list)
    for c, function in terms:
        for number, rest in (term.as_coeff_Mul() for term in Add.make_args(function) if term != 0):
            weights[rest].append(number * c)
    return Add(*(Mul(sp.factor_terms(Add(*parts)), function) for function, parts in weights.items()))


def _error(residuals: Sequence[Expr], opaque: set[Expr], rng: Random) -> float:
    """A numerator that is not zero vanishes only at few points (Schwartz and Zippel), and modulo few primes."""
    circuit, lanes = Circuit(residuals, opaque), Lanes(rng, laurent.PRIME_BITS)
    if any(values.any() for values in circuit(lanes, lanes.point(circuit.inputs))):
        raise Undecided("the mass matrix and the forces that were interpolated do not give the accelerations")
    # Of the numbers with so many bits, one in 360 is such a prime, and weight/255 of those can divide a coefficient.
    exponent = math.ceil(math.log10(4 * circuit.weight) - (laurent.PRIME_BITS - 1) * math.log10(2))
    if exponent > math.log10(LARGEST_ERROR):
        raise TooLarge("the degree of the accelerations is too high for a test at one point")
    return float(f"1e{exponent}")
