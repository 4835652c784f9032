"""Which coordinate each equation belongs to, told from the equations alone and never from a name.

In M q'' + K q + ... = 0 the right pairing makes M and K symmetric, at least once the rows are rescaled. Of a positive
definite M, it also has the largest product on the diagonal, however the rows are scaled. This is judged in floating
point: it orders coordinates and equations, and no verdict rests on it.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.arbitrary import symbols_of
from helmholtz.algebra.numeric import Floats
from helmholtz.algebra.sampling import FREE, UFUNCS, Sample
from helmholtz.geometry.jets import dot

Order = tuple[int, ...]  # for each equation, the place of its coordinate
FEW = 5  # equations, up to which every pairing is tried
MOST_VARIED = 40  # constants, up to which each is made large and small in turn
SHARING = 100  # equations whose parts are kept together, each as an array as long as all the coordinates
HUGE = 1e40  # an acceleration beside which the forces vanish
STEP, TOLERANCE = 1e-4, 1e-5  # of a central difference, and of what counts as equal


class Pairing:
    """Of as many equations as coordinates. `orders` gives the highest derivative of each coordinate."""

    def __init__(self, equations: Sequence[Expr], coordinates: Sequence[Symbol], orders: Sequence[int]) -> None:
        self.equations, self.coordinates = equations, coordinates
        self.highest = list(map(dot, coordinates, orders))
        self.symbols = list(map(symbols_of, equations))
        self.holds = self._holding(self.highest)
        self.as_listed: Order = tuple(range(len(equations)))
        self._rates = {dot(x, k) for x, order in zip(coordinates, orders) for k in range(1, order + 1)}

    def natural(self) -> Order:
        """Each equation holds the highest derivative of its own coordinate. Where nothing tells, the order stays."""
        if evident := self._evident():
            return evident
        if len(self.as_listed) > FEW and _is_symmetric(self._mass) and _is_definite(self._mass):
            return self.as_listed  # the usual case, spared the import of the assignment solver
        return min(self._candidates(), key=lambda p: (self._has_gap(p), self._rank(p)))

    def variational(self) -> Order:
        """The same, unless only another pairing has the symmetry of Euler-Lagrange equations."""
        if evident := self._evident():
            return evident
        if _is_symmetric(self._mass) and _is_symmetric(self._stiffness):
            return self.as_listed
        natural = self.natural()
        if _can_be_symmetric(self._mass[:, natural]):
            return natural
        return min([natural, *self._candidates()], key=lambda p: not _is_symmetric(self._mass[:, p]))

    def _evident(self) -> Order | None:
        """If each equation holds one, and no two the same."""
        is_plain = (self.holds.sum(axis=0) == 1).all() and (self.holds.sum(axis=1) == 1).all()
        return tuple(map(int, self.holds.argmax(axis=1))) if is_plain else None

    def _has_gap(self, p: Order) -> bool:
        return not self.holds[:, p].diagonal().all()

    def _rank(self, p: Order) -> tuple[Any, ...]:
        """The signs of a right pairing, the surest first."""
        mass, stiffness = self._mass[:, p], self._stiffness[:, p]
        is_symmetric, is_heaviest = _is_symmetric(mass), self._is_heaviest(p)
        couplings = abs(mass[~np.eye(len(p), dtype=bool)])
        signs = (
            is_symmetric and _is_symmetric(stiffness) and stiffness.diagonal().all(),
            is_symmetric and is_heaviest,
            _can_be_symmetric(mass, stiffness),
            _can_be_symmetric(mass),
            is_heaviest,
            is_symmetric and not np.allclose(couplings, 1),  # ones come as well from dividing each equation through
            np.count_nonzero(stiffness.diagonal()),
            self._holds_rate[:, p].trace(),
            is_symmetric,
            round(self._weights(p)[0], 6),
        )
        return tuple(-float(sign) for sign in signs)

    def _candidates(self) -> Iterator[Order]:
        """Of many equations: the heaviest diagonal, and the pairing of each row with a column of the same entries."""
        if len(self.as_listed) <= FEW:
            yield from permutations(self.as_listed)
            return
        from scipy.optimize import linear_sum_assignment

        yield self.as_listed
        most = max(np.count_nonzero(self._mass, axis=axis).max() for axis in (0, 1))
        rows, columns = (np.sort(abs(m), axis=1)[:, -most:] for m in (self._mass, self._mass.T))
        differ = np.array([~_are_close(row, columns).all(axis=1) for row in rows])
        costs = -self._sizes[0] - TOLERANCE * (self._stiffness != 0)
        for cost in costs, costs + differ * (1 + len(costs) * np.ptp(costs)):
            yield tuple(map(int, linear_sum_assignment(cost)[1]))

    def _weights(self, p: Order) -> Floats:
        return self._sizes[:, self.as_listed, p].sum(axis=1)

    def _is_heaviest(self, p: Order) -> bool:
        """Whatever the constants are."""
        return bool((self._weights(p) > self._most_weight - TOLERANCE).all())

    @cached_property
    def _most_weight(self) -> Floats:
        return np.max([self._weights(p) for p in self._candidates()], axis=0)

    @cached_property
    def _holds_rate(self) -> Any:
        return self._holding([dot(x, 1) for x in self.coordinates])

    def _holding(self, symbols: Sequence[Symbol]) -> Any:
        """Whether each equation holds each of them."""
        columns, holds = {x: k for k, x in enumerate(symbols)}, np.zeros((len(self.symbols), len(symbols)), dtype=bool)
        for row, held in zip(holds, self.symbols):
            row[[columns[x] for x in held if x in columns]] = True
        return holds

    @cached_property
    def _constants(self) -> list[Symbol]:
        return sorted(frozenset().union(*self.symbols) - {*self.coordinates, *self._rates}, key=str)

    @cached_property
    def _generic(self) -> dict[Symbol, Any]:
        """A point at rest, with no relation between its values. Only equalities are judged there."""
        rng = np.random.default_rng(0)
        point = {x: rng.uniform(0.2, 0.6) for x in self.coordinates}
        return point | {c: rng.uniform(1.1, 1.9) for c in self._constants} | dict.fromkeys(self._rates, 0.0)

    @cached_property
    def _mass(self) -> Floats:
        return self._mass_at(self._generic | dict.fromkeys(self._rates, 0.1), 1)[0]

    @cached_property
    def _stiffness(self) -> Floats:
        steps = STEP * np.eye(len(self.coordinates)) * np.array([1, -1])[:, None, None]
        moved = {x: self._generic[x] + steps[:, k] for k, x in enumerate(self.coordinates)}
        ahead, behind = self._values(self._generic | moved, 2)
        return np.where(abs(ahead - behind) > 1e-12 * abs(ahead), (ahead - behind) / (2 * STEP), 0)

    @cached_property
    def _sizes(self) -> Floats:
        """log |M| with all constants alike, and with each in turn large or small: points that no name has chosen."""
        is_small = len(self.as_listed) <= FEW and len(self._constants) <= MOST_VARIED
        varied = [(None, 1.0), *((c, size) for c in self._constants for size in (100.0, 0.01) if is_small)]
        point = {c: np.array([[size if c == own else 1.0] for own, size in varied]) for c in self._constants}
        state = dict.fromkeys([*self.coordinates, *self._rates], 0.1)
        return np.log(abs(self._mass_at(state | point, len(varied))) + 1e-200)

    def _mass_at(self, point: dict[Symbol, Any], count: int) -> Floats:
        pushes = dict(zip(self.highest, HUGE * np.eye(len(self.highest))))
        return self._values(point | pushes, count) * self.holds / HUGE

    def _values(self, point: dict[Symbol, Any], count: int) -> Floats:
        """Indexed by the point, the equation and the coordinate."""

        def leaf(x: Expr) -> Any:
            return point[x] if x.is_Symbol else _some_function(point[y] for y in x.free_symbols)

        values = []
        for start in range(0, len(self.equations), SHARING):
            sample, equations = _Finite(leaf), self.equations[start : start + SHARING]
            values += [np.broadcast_to(sample(e), (count, len(self.highest))) for e in equations]
        return np.nan_to_num(np.stack(values, axis=1), posinf=0, neginf=0)


class _Finite(Sample):
    """A part that is not real at this point must not spoil the rest, nor a special function take long."""

    def _value(self, expr: Expr) -> Any:
        if expr.args and type(expr) not in UFUNCS and not isinstance(expr, FREE):
            return _some_function(map(self, expr.args))
        value = super()._value(expr)
        return value if expr.is_Add or expr.is_Mul else np.where(np.isfinite(value), value, 1.0)


def _some_function(arguments: Iterable[Any]) -> Any:
    """It stands in for an arbitrary or a special one."""
    return 1 + np.sin(sum(arguments)) / 10


def _are_close(first: Floats, second: Floats) -> Any:
    return np.isclose(first, second, rtol=TOLERANCE, atol=0)


def _is_symmetric(matrix: Floats) -> bool:
    return bool(_are_close(matrix, matrix.T).all())


def _is_definite(matrix: Floats) -> bool:
    return abs(np.sign(np.linalg.eigvalsh(matrix)).sum()) == len(matrix)


def _can_be_symmetric(*matrices: Floats) -> bool:
    """By one scaling of the rows of them all."""
    scales = np.zeros(len(matrices[0]))
    with np.errstate(all="ignore"):
        while not scales.all():
            scales[start := int(np.argmin(scales != 0))] = 1
            pending = [start]
            for a in pending:
                for m in matrices:
                    new = np.flatnonzero((m[a] != 0) & (m[:, a] != 0) & (scales == 0))
                    scales[new] = scales[a] * m[a, new] / m[new, a]
                    pending += [int(b) for b in new if scales[b]]
        return all(_is_symmetric(scales[:, None] * m) for m in matrices)
