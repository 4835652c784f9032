"""The rates of a motion in floating point: by a compiled program, and with care wherever that gives no finite value."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from helmholtz.algebra.sampling import nodes
from helmholtz.errors import Undecided
from helmholtz.mechanics.compiled import Program, function_of
from helmholtz.mechanics.typed_rates import Rates, evaluated

Floats = NDArray[np.float64]
MOST_CANCELLED = 10_000  # the terms of a divisor over their sum. The forces, of higher degree, lose more digits


class Formulas:
    """`solved` are the field's, which have lost their removable singularities. `typed` hold on every branch."""

    def __init__(self, solved: Rates, typed: Rates | None, is_typed_safer: bool) -> None:
        self.solved, self.typed = solved, typed
        is_typed_best = typed is not None and (is_typed_safer or _size(typed) <= _size(solved))
        self.best = best = _divided(typed if typed and is_typed_best else solved)
        self._count, self._coupled = len(best.right), best.mass.rows
        self._program: Program | None = None
        # What is divided by an overflow becomes a wrong 0, so the divisors are looked at too.
        divisors = [x.base for x in nodes([*best.right, *best.mass]) if x.is_Pow and x.exp.is_negative]
        margins = _margins([*divisors, *(best.mass[a, a] for a in range(best.mass.rows))]) if typed is None else []
        guard = sp.Add(*divisors, *map(sp.sqrt, best.region), *margins, evaluate=False)
        with suppress(Undecided):
            self._program = Program.of(best.variables, [*best.right, *best.mass, guard])

    def at(self, point: Sequence[float]) -> Floats:
        """The time, the state, the parameters and the inputs, as Python's floats."""
        if self._program is not None:
            count, n = self._count, self._coupled
            try:
                outputs = function_of(self._program, True)(*point)
                if math.isfinite(sum(outputs)):
                    values = np.array(outputs, dtype=float)
                    if n:
                        values[count - n : count] = np.linalg.solve(
                            values[count:-1].reshape(n, n), values[count - n : count]
                        )
                    return values[:count]
            except (ArithmeticError, ValueError, TypeError):  # an overflow, a pole, or a value that is not real
                pass
        return self._carefully(point)

    def at_many(self, point: Sequence[Any]) -> Floats:
        """The same as arrays that broadcast. The first axis of the answer runs over the rates."""
        arrays = np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in point))
        columns, count, n = np.reshape(arrays, (len(arrays), arrays[0].size)), self._count, self._coupled
        outputs = np.full((count + n * n + 1, columns.shape[1]), np.nan)
        with np.errstate(all="ignore"):
            for row, value in zip(outputs, function_of(self._program, False)(*columns) if self._program else ()):
                row[:] = value
            rates, is_found = outputs[:count], np.asarray(np.isfinite(outputs).all(axis=0))
            if n:
                masses = outputs[count:-1].T.reshape(-1, n, n)
                is_found[is_found] = np.linalg.slogdet(masses[is_found])[0] != 0
                forces = rates[count - n :, is_found].T[..., None]
                rates[count - n :, is_found] = np.linalg.solve(masses[is_found], forces)[..., 0].T
        for k in np.flatnonzero(~is_found):
            rates[:, k] = self._carefully(columns[:, k].tolist())
        return rates.reshape(count, *arrays[0].shape)

    def _carefully(self, point: Sequence[float]) -> Floats:
        found, widths = [], (False, True) if self.typed else (True, False)  # a float may hide that terms cancel
        for is_wide, rates in product(widths, filter(None, (self.solved, self.typed))):
            if (values := evaluated(rates, point, is_wide)) is not None:
                if np.isfinite(values).all():
                    return values
                found.append(values)
        return found[0]


def _margins(divisors: Sequence[sp.Expr]) -> list[sp.Expr]:
    """Real unless the terms of one cancel, as those of (x + 2 z^2)^6 may, since the field multiplies it out."""
    with sp.evaluate(False):
        sums = [x for x in dict.fromkeys(divisors) if x.is_Add]
        return [sp.sqrt(MOST_CANCELLED * sp.Abs(x) - sp.Add(*map(sp.Abs, x.args))) for x in sums]


def _size(rates: Rates) -> int:
    return sum(1 for _ in nodes([*rates.right, *rates.mass]))


def _divided(rates: Rates) -> Rates:
    """By a mass that is diagonal."""
    mass, n = rates.mass, rates.mass.rows
    if not n or any(a != b for a, b in mass.todok()):
        return rates
    right = (*rates.right[:-n], *(force / mass[a, a] for a, force in enumerate(rates.right[-n:])))
    return rates._replace(right=right, mass=sp.ImmutableMatrix([]))
