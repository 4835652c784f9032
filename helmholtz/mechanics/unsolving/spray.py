"""The part of the accelerations that is quadratic in the velocities, at points modulo a prime."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.arbitrary import partial
from helmholtz.algebra.circuit import Circuit, Input, Lanes, Point, Values
from helmholtz.algebra.residues import PRIME_BITS
from helmholtz.algebra.sampling import nodes
from helmholtz.errors import TooLarge, Undecided

MOST_DIVISORS = 300  # each is tried in a point of its own; elimination leaves one for each coordinate


class Spray:
    """It depends on the inputs `positions`, which are functions of the coordinates, and on the inputs `constants`."""

    def __init__(self, accelerations: Sequence[Expr], speeds: Mapping[Symbol, Symbol], rng: Random) -> None:
        self.accelerations, self.coordinates, self.velocities = accelerations, list(speeds), list(speeds.values())
        self.lanes, self.circuit = Lanes(rng, PRIME_BITS), Circuit(accelerations)
        if len(divisors := self.circuit.divisors) > MOST_DIVISORS:
            raise TooLarge(f"the accelerations have more than {MOST_DIVISORS} divisors")
        self.opaque = {x for x in divisors if not set(self.velocities).isdisjoint(nodes([x]))}
        self.circuit = Circuit(accelerations, self.opaque)
        inputs, pivots = self._what_matters()
        if not pivots:
            raise Undecided("no sum divides the terms that are quadratic in the velocities")
        self.opaque |= set(divisors) - set(pivots)  # they belong to the forces
        self.positions = [x for x in inputs if x.expr.has(*self.coordinates)]
        self.constants = [x for x in inputs if x not in self.positions]
        slopes = [partial(x.expr, q) for x in self.positions for q in self.coordinates]
        self.circuit = Circuit([*accelerations, *slopes], self.opaque)
        if not set(inputs) <= set(self.circuit.inputs):
            raise Undecided("an angle has another unit in a derivative")

    def __call__(self, lanes: Lanes, point: Point, changed: Mapping[Expr, Values] = {}) -> tuple[Values, Values]:
        """(a(u) + a(-u))/2 - a(0), in which friction and gravity cancel; and the slopes of the `positions`."""
        p, n, u = lanes.prime, len(self.coordinates), [Input(v) for v in self.velocities]
        forth, back, rest = (
            np.array(self.circuit(lanes, {**point, **{v: point[v] * k % p for v in u}}, changed)) for k in (1, -1, 0)
        )
        return ((forth + back)[:n] % p * ((p + 1) // 2) - rest[:n]) % p, forth[n:].reshape(-1, n, forth.shape[1])

    @property
    def inputs(self) -> list[Input]:
        return list(dict.fromkeys([*self.circuit.inputs, *map(Input, self.velocities)]))

    def _what_matters(self) -> tuple[list[Input], list[Expr]]:
        """The inputs and the divisors whose change, one at a time, changes it."""
        lanes, divisors = self.lanes, self.circuit.divisors
        others = [x for x in self.circuit.inputs if x not in map(Input, self.velocities)]
        point = lanes.point(self.inputs)
        moved = {x: np.repeat(point[x], len(others) + 1) for x in others}
        for k, x in enumerate(others):
            moved[x][k] = lanes.random(1)[0]
        values = self(lanes, point | moved)[0]
        inputs = [x for x, column in zip(others, values.T) if np.any(column != values[:, -1])]
        if not any(x.expr.has(*self.coordinates) for x in inputs):
            return inputs, []
        changed = (self(lanes, point, {x: lanes.random(1)})[0] for x in divisors)
        return inputs, [x for x, found in zip(divisors, changed) if np.any(found[:, 0] != values[:, -1])]
