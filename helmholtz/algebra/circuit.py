"""SymPy expressions as they are shared, evaluated modulo a prime at many points at once. Nothing is multiplied out.

The inputs count as independent: symbols, exp(i x) for each term x of an angle, and all other functions as they stand.
So an identity of the circuit is one of the expressions, but not the other way round.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from sympy import Add, Expr, Rational

from helmholtz.algebra.modular import Unlucky, random_prime

Values: TypeAlias = NDArray[Any]  # one residue for each point
_WAVES = (sp.sin, sp.cos, sp.tan, sp.exp)


class Input(NamedTuple):
    expr: Expr
    kind: Literal["plain", "angle", "exponent"] = "plain"  # the input is expr, exp(i expr) or exp(expr)


Point: TypeAlias = Mapping[Input, Values]


class Lanes:
    """Arrays of residues modulo a random prime, in which -1 has the root `i`."""

    def __init__(self, rng: Random, bits: int) -> None:
        while (p := random_prime(rng, bits)) % 4 != 1:
            pass
        while pow(base := rng.randrange(2, p), (p - 1) // 2, p) == 1:
            pass
        self.rng, self.prime, self.i = rng, p, pow(base, (p - 1) // 4, p)
        self.dtype = np.int64 if bits < 32 else object

    def of(self, values: Iterable[int]) -> Values:
        return np.array(list(values), dtype=self.dtype)

    def random(self, count: int) -> Values:
        return self.of(self.rng.randrange(1, self.prime) for _ in range(count))

    def point(self, inputs: Iterable[Input], count: int = 1) -> dict[Input, Values]:
        return {x: self.random(count) for x in inputs}

    def power(self, x: Values, k: int) -> Values:
        if k < 0 and not x.all():
            raise Unlucky
        return x if k == 1 else x * x % self.prime if k == 2 else self.of(pow(v, k, self.prime) for v in x.tolist())

    def monomial(self, powers: Iterable[tuple[Values, int]]) -> Values:
        total = self.of([1])
        for x, k in powers:
            total = total * self.power(x, k) % self.prime if k else total
        return total

    def number(self, c: Rational) -> int:
        if c.q % self.prime == 0:
            raise Unlucky
        return int(c.p * pow(c.q, -1, self.prime) % self.prime)

    def cos_sin(self, turn: Values) -> tuple[Values, Values]:
        """Of x, from exp(i x)."""
        p, back = self.prime, self.power(turn, -1)
        return (turn + back) % p * ((p + 1) // 2) % p, (back - turn) % p * (self.i * (p + 1) // 2 % p) % p


class Step(NamedTuple):
    expr: Expr
    kind: Literal["number", "input", "sum", "product", "power", "wave"]
    operands: tuple[int, ...] = ()  # earlier steps


class Circuit:
    """One step for each distinct subexpression of the `roots`. Those that are `opaque` are inputs."""

    def __init__(self, roots: Iterable[Expr], opaque: Collection[Expr] = ()) -> None:
        self.steps: list[Step] = []
        self._places: dict[Expr, int] = {}
        self.roots = [self._entered(root, opaque) for root in roots]
        self.waves = _in_units([step.expr for step in self.steps if step.kind == "wave"])
        plain = [Input(step.expr) for step in self.steps if step.kind == "input"]
        self.inputs = list(dict.fromkeys([*plain, *(x for powers in self.waves.values() for x in powers)]))

    def _entered(self, root: Expr, opaque: Collection[Expr]) -> int:
        """Without recursion: definitions that use one another are nested deeply."""
        places, pending = self._places, [root]
        while pending:
            if (expr := pending[-1]) not in places:
                kind = "input" if expr in opaque else _kind(expr)
                operands = expr.args if kind in ("sum", "product") else expr.args[:1] if kind == "power" else ()
                if missing := [x for x in operands if x not in places]:
                    pending += missing
                    continue
                places[expr] = len(self.steps)
                self.steps.append(Step(expr, kind, tuple(places[x] for x in operands)))
            pending.pop()
        return places[root]

    @property
    def divisors(self) -> list[Expr]:
        """The negative powers of sums."""
        powers = (step.expr for step in self.steps if step.kind == "power")
        return [x for x in powers if x.exp.p < 0 and x.base.is_Add]

    @property
    def weight(self) -> int:
        """A bound on the degree, and on the bits of the coefficients, of a root as a quotient of polynomials."""
        weights: list[int] = []
        for expr, kind, operands in self.steps:
            inner = sum(weights[k] for k in operands) + len(operands)
            if kind == "number":
                weights.append(expr.p.bit_length() + expr.q.bit_length())
            elif kind == "wave":
                weights.append(2 + 2 * sum(map(abs, self.waves[expr].values())))
            else:
                weights.append(inner * abs(expr.exp.p) if kind == "power" else inner + 1)
        return max(weights[k] for k in self.roots)

    def __call__(self, lanes: Lanes, point: Point, changed: Mapping[Expr, Values] = {}) -> list[Values]:
        """The roots. An input with one value has it at every point. The subexpressions `changed` get these values."""
        p, values = lanes.prime, list[Values]()
        for expr, kind, operands in self.steps:
            if changed and expr in changed:
                value = changed[expr]
            elif kind == "product":
                value = values[operands[0]]
                for k in operands[1:]:
                    value = value * values[k] % p
            elif kind == "sum":
                value = sum([values[k] for k in operands[1:]], values[operands[0]]) % p
            elif kind == "power":
                value = lanes.power(values[operands[0]], expr.exp.p)
            elif kind == "wave":
                value = _wave(lanes, expr, lanes.monomial((point[x], k) for x, k in self.waves[expr].items()))
            else:
                value = lanes.of([lanes.number(expr)]) if kind == "number" else point[Input(expr)]
            values.append(value)
        width = max(map(len, point.values()), default=1)
        return [np.broadcast_to(values[k], width) for k in self.roots]


def _kind(expr: Expr) -> Literal["number", "input", "sum", "product", "power", "wave"]:
    if expr.is_Add or expr.is_Mul:
        return "sum" if expr.is_Add else "product"
    if expr.is_Pow and expr.exp.is_Integer:
        return "power"
    return "number" if expr.is_Rational else "wave" if type(expr) in _WAVES else "input"


def _in_units(waves: list[Expr]) -> dict[Expr, dict[Input, int]]:
    """Each argument as a sum of whole multiples. Beside sin(x/2), the unit of x is x/2."""
    split: dict[Expr, list[tuple[Input, Rational]]] = {}
    units: dict[Input, Rational] = {}
    for wave in waves:
        terms = (term.as_coeff_Mul(rational=True) for term in Add.make_args(wave.args[0]))
        split[wave] = [(Input(x, "exponent" if type(wave) is sp.exp else "angle"), c) for c, x in terms]
        for x, c in split[wave]:
            unit = units.get(x, c)
            units[x] = Rational(math.gcd(unit.p, c.p), math.lcm(unit.q, c.q))
    return {
        wave: {Input(x.expr * units[x], x.kind): int(c / units[x]) for x, c in terms} for wave, terms in split.items()
    }


def _wave(lanes: Lanes, wave: Expr, turn: Values) -> Values:
    if type(wave) is sp.exp:
        return turn
    cos, sin = lanes.cos_sin(turn)
    return cos if type(wave) is sp.cos else sin if type(wave) is sp.sin else sin * lanes.power(cos, -1) % lanes.prime
