"""Trial spaces for the entries of a metric: sets of monomials in the inputs that move with the coordinates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import sympy as sp

from helmholtz.algebra.circuit import Input, Step
from helmholtz.algebra.interpolation import Exponents
from helmholtz.algebra.laurent import Laurent, opposite
from helmholtz.mechanics.unsolving.spray import Spray

GROWTH = 1.5  # of one trial space over the last of its kind, since a solution costs the cube of its size
MOST_PRODUCTS = 500_000  # of terms, in multiplying out parts of the accelerations: about a second
HIGHEST_MULTIPLE = 2  # of one angle in the metric of rigid bodies, and the highest power of a length there


def trial_spaces(spray: Spray, most: int) -> Iterator[set[Exponents]]:
    """Those of up to `most` monomials, the smallest first."""
    typed = list(typed_monomials(spray, most))
    ladders = (
        [[monomials for is_sum, monomials in level if is_sum] for level in typed],
        [[monomials for _, monomials in level] for level in typed],
    )
    spaces = [space for ladder in ladders for space in _unions(spray.positions, ladder, most)]
    for highest in range(1, HIGHEST_MULTIPLE + 1):
        spaces += _unions(spray.positions, ([layer] for layer in _layers(spray.positions, highest)), most)
    tried: list[set[Exponents]] = []
    for space in sorted(spaces, key=len):
        if not any(space <= other for other in tried):
            tried.append(space)
            yield space


def _unions(inputs: list[Input], levels: Iterable[list[set[Exponents]]], most: int) -> list[set[Exponents]]:
    """Growing, and each with the constants."""
    spaces = [{(0,) * len(inputs)}]
    for level in levels:
        space = spaces[-1].union(*level)
        if len(space := space | {opposite(inputs, m) for m in space}) > most:
            break
        if len(spaces) > 2 and len(space) < GROWTH * len(spaces[-2]):
            spaces.pop()
        spaces.append(space)
    return spaces[1:]


def _layers(inputs: list[Input], highest: int) -> Iterator[set[Exponents]]:
    """All monomials of degree 1, 2, ... in which no exponent passes the `highest`."""
    layer = {(0,) * len(inputs)}
    while layer := {
        (*m[:k], m[k] + step, *m[k + 1 :])
        for m in layer
        for k, x in enumerate(inputs)
        for step in ((1,) if x.kind == "plain" else (1, -1))
        if abs(m[k]) < abs(m[k] + step) <= highest
    }:
        yield layer


def typed_monomials(spray: Spray, most: int) -> Iterator[list[tuple[bool, set[Exponents]]]]:
    """The monomials of the parts that stand above no division, by their degree as typed; and which are no products.

    Elimination and cofactors leave the entries of the mass matrix among those parts.
    """
    steps, expansion = spray.circuit.steps, _Expansion(spray)
    degrees: list[int] = []
    for expr, kind, operands in steps:
        inner = [degrees[k] for k in operands]
        if kind in ("input", "wave"):
            degrees.append(int(any(x in spray.positions for x in spray.circuit.waves.get(expr, [Input(expr)]))))
        else:
            degrees.append(sum(inner) if kind == "product" else max(inner, default=0))
            degrees[-1] *= abs(expr.exp.p) if kind == "power" else 1
    known: dict[int, Laurent] = {}
    for _, places in groupby(sorted(range(len(steps)), key=degrees.__getitem__), degrees.__getitem__):
        level = []
        for k in places:
            if all(j in known for j in steps[k].operands):
                terms = expansion(steps[k], [known[j] for j in steps[k].operands])
                if terms is not None and len(terms) <= most:
                    known[k] = terms
                    level.append((steps[k].kind != "product", set(terms)))
            if expansion.products > MOST_PRODUCTS:
                return
        yield level


class _Expansion:
    """Steps as sums of monomials in the positions, with random values for all else."""

    def __init__(self, spray: Spray) -> None:
        self._spray, self._lanes, self.products = spray, spray.lanes, 0
        self._values = {x: int(value[0]) for x, value in spray.lanes.point(spray.circuit.inputs).items()}

    def __call__(self, step: Step, operands: list[Laurent]) -> Laurent | None:
        """None if it is no such sum."""
        expr, p = step.expr, self._lanes.prime
        match step.kind:
            case "number":
                return self._monomial({}, self._lanes.number(expr))
            case "input":
                return self._monomial({Input(expr): 1}, 1)
            case "sum":
                return self._sum(term for x in operands for term in x.items())
            case "product":
                return self._product(operands)
            case "power" if expr.exp.p > 0:
                return self._product(operands * expr.exp.p)
            case "power" if len(operands[0]) == 1:
                return {tuple(k * expr.exp.p for k in m): pow(c, expr.exp.p, p) for m, c in operands[0].items()}
            case "wave" if type(expr) is sp.exp:
                return self._monomial(self._spray.circuit.waves[expr], 1)
            case "wave" if type(expr) is not sp.tan:
                forth, half = self._spray.circuit.waves[expr], (p + 1) // 2
                weights = (half, half) if type(expr) is sp.cos else (-self._lanes.i * half, self._lanes.i * half)
                halves = map(self._monomial, (forth, {x: -k for x, k in forth.items()}), weights)
                return self._sum(term for x in halves for term in x.items())
        return None

    def _monomial(self, powers: dict[Input, int], c: int) -> Laurent:
        for x, k in powers.items():
            c *= 1 if x in self._spray.positions else pow(self._values[x], k, self._lanes.prime)
        return self._sum([(tuple(powers.get(x, 0) for x in self._spray.positions), c)])

    def _sum(self, terms: Iterable[tuple[Exponents, int]]) -> Laurent:
        total: Laurent = defaultdict(int)
        for m, c in terms:
            total[m] += c
        return {m: c % self._lanes.prime for m, c in total.items() if c % self._lanes.prime}

    def _product(self, factors: list[Laurent]) -> Laurent | None:
        total, *others = sorted(factors, key=len)
        for factor in others:
            self.products += len(total) * len(factor)
            if self.products > MOST_PRODUCTS:
                return None
            pairs = ((m, c, k, d) for m, c in total.items() for k, d in factor.items())
            total = self._sum([(tuple(map(int.__add__, m, k)), c * d) for m, c, k, d in pairs])
        return total
