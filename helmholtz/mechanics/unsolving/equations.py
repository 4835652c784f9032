"""M x'' = f from x'' = a: the metric M, then the forces that it leaves over, then the test of M a = f."""

import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from random import Random

from sympy import Expr, Symbol

from helmholtz.algebra import laurent
from helmholtz.algebra.budget import attempt
from helmholtz.algebra.circuit import Circuit, Lanes
from helmholtz.algebra.field import Field
from helmholtz.algebra.modular import Unlucky
from helmholtz.errors import InputError, TooLarge, Undecided
from helmholtz.geometry.flow import SHORT, SHORT_WORK, are_short
from helmholtz.geometry.jets import ddot
from helmholtz.mechanics.problem import Unsolving
from helmholtz.mechanics.unsolving.fitted import fitted_rows
from helmholtz.mechanics.unsolving.metric import Metric, metric_of
from helmholtz.mechanics.unsolving.rows import Row, geodesic_rows
from helmholtz.mechanics.unsolving.spray import Spray

DRAWS = 3  # of the points. A divisor that vanishes in each vanishes everywhere.
FEWER_UNKNOWNS = 1300  # of an exact metric where rounding has most likely left none: a second in all
LARGEST_ERROR = 1e-30


def unsolved(
    accelerations: Sequence[Expr], speeds: Mapping[Symbol, Symbol], seed: int, are_rounded: bool
) -> tuple[tuple[Expr, ...], Unsolving]:
    """The expressions M x'' - f. They are fitted only if the numbers `are_rounded`, and no exact ones are found."""
    rng = Random(seed)
    for _ in range(DRAWS):
        try:
            spray = Spray(accelerations, speeds, rng)
            if _are_short(accelerations, speeds):
                raise Undecided("the accelerations are short enough to multiply out")
            rows, how = _rows(spray, rng, are_rounded)
            return tuple(row.on([ddot(x) for x in speeds]) for row in rows), how
        except Unlucky:
            continue
    raise Undecided("a divisor vanishes at every point that was drawn")


def _rows(spray: Spray, rng: Random, are_rounded: bool) -> tuple[list[Row], Unsolving]:
    with attempt("an exact mass matrix") if are_rounded else nullcontext():
        rows, error = _exact_rows(spray, metric_of(spray, FEWER_UNKNOWNS) if are_rounded else metric_of(spray), rng)
        return rows, Unsolving(error)
    rows, misfit = fitted_rows(spray)
    return rows, Unsolving(misfit, is_fitted=True)


def _are_short(accelerations: Sequence[Expr], speeds: Mapping[Symbol, Symbol]) -> bool:
    field = Field([*speeds, *speeds.values()])
    try:
        with field.working(SHORT_WORK), field.limited(SHORT):
            return are_short(list(map(field, accelerations)))
    except (TooLarge, InputError):
        return False


def _exact_rows(spray: Spray, metric: Metric, rng: Random) -> tuple[list[Row], float]:
    """The Euler-Lagrange expressions of the kinetic energy, less their values on the motion."""
    rows, lanes = geodesic_rows(spray, metric), Lanes(rng, laurent.PRIME_BITS)
    circuit = Circuit([row.on(spray.accelerations) for row in rows], spray.opaque)
    forces = laurent.interpolated(lanes, circuit.inputs, lambda point: circuit(lanes, point))
    rows = [row.less(laurent.written(lanes, circuit.inputs, force), spray) for row, force in zip(rows, forces)]
    return rows, _error([row.on(spray.accelerations) for row in rows], spray.opaque, rng)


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
