"""Elements in floating point, at one point or at many. No source text is generated, so no name is ever evaluated."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from flint import arb, fmpq_mpoly
from numpy.typing import NDArray
from sympy import Float, Function, Integral, Pow, Symbol, cos, exp, sin
from sympy.core.function import AppliedUndef

from helmholtz.algebra.element import Element
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import Undecided

Floats = NDArray[np.float64]
Values = Mapping[Generator, Floats]  # one entry for each point
Rule = Callable[[Values, Floats], Floats]  # from the earlier generators' values, and the points

UFUNCS = {"exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "atan": np.arctan, "sign": np.sign}


def evaluator(elements: Iterable[Element], symbols: Sequence[Symbol]) -> Callable[[Any], Floats]:
    """A function of `point`, an array whose first axis runs over `symbols` and whose other axes, if any, over points.

    Its value has the shape of `elements`, then those other axes. It is NaN or infinite where an element is not real
    and finite. Raises Undecided at once if a constant has no value or a function is arbitrary.
    """
    shaped = np.asarray(elements if isinstance(elements, np.ndarray) else list(elements), dtype=object)
    flat = list(shaped.flat)
    require_values(flat, symbols)
    rules = {g: _rule(g, symbols) for g in closure(g for x in flat for g in x.generators)}
    quotients = _Quotients(flat)

    def evaluate(point: Any) -> Floats:
        point = np.asarray(point, dtype=float)
        points = point.reshape(len(symbols), math.prod(point.shape[1:]))
        values: dict[Generator, Floats] = {}
        with np.errstate(all="ignore"):
            for generator, rule in rules.items():
                values[generator] = rule(values, points)
            return quotients(values, points).reshape(shaped.shape + point.shape[1:])

    return evaluate


def require_values(elements: Iterable[Element], symbols: Iterable[Symbol]) -> None:
    """Raises Undecided unless numbers for `symbols` are enough to evaluate the elements."""
    generators = {g for x in elements for g in x.generators}
    if arbitrary := sorted({f.name for g in generators for f in g.expr.atoms(AppliedUndef)}):
        raise Undecided(f"numerical work needs a formula for the arbitrary function {', '.join(arbitrary)}")
    if names := sorted(x.name for x in {x for g in generators for x in g.symbols} - set(symbols)):
        raise Undecided(f"numerical work needs `values` for {', '.join(names)}, as in `--set {names[0]}=1`")


class _Quotients:
    """All numerators and all factors of denominators, evaluated together through one table of terms."""

    def __init__(self, elements: Sequence[Element]) -> None:
        factors = list(dict.fromkeys(f for x in elements for f in x.denominator))
        self._rows = [i for i, x in enumerate(elements) if x]
        self._height = len(elements)
        polys: list[fmpq_mpoly] = [*(elements[i].numerator for i in self._rows), *(f.poly for f in factors)]
        self._starts = np.cumsum([0, *map(len, polys)])[:-1]
        self._coefficients = np.array([float(arb(c)) for poly in polys for c in poly.coeffs()])[:, None]
        terms = [powers for poly in polys for powers, _ in elements[0].field.ring.terms(poly)]
        self._generators = list(dict.fromkeys(g for powers in terms for g, _ in powers))
        self._above = _Products(terms, self._generators)
        self._below = _Products([elements[i].denominator.items() for i in self._rows], factors)

    def __call__(self, values: Values, points: Floats) -> Floats:
        result = np.zeros((self._height, count := points.shape[1]))
        if self._rows:
            terms = np.repeat(self._coefficients, count, axis=1)
            for powers in self._above(np.array([values[g] for g in self._generators])):
                terms *= powers
            sums = np.add.reduceat(terms, self._starts)
            quotients, factors = sums[: len(self._rows)], sums[len(self._rows) :]
            for powers in self._below(factors):
                quotients /= powers
            result[self._rows] = quotients
        return result


class _Products:
    """Of powers. The work is that of the bases which each one holds, however many there are in all."""

    def __init__(self, products: Sequence[Collection[tuple[Any, int]]], bases: Sequence[Any]) -> None:
        places, numbers = {base: k for k, base in enumerate(bases)}, {(0, 0): 0}  # the zeroth power fills short rows
        self._slots = np.zeros((max(map(len, products), default=0), len(products)), dtype=int)
        for column, product in enumerate(products):
            for slot, (base, k) in enumerate(product):
                self._slots[slot, column] = numbers.setdefault((places[base], int(k)), len(numbers))
        self._bases, self._exponents = np.array(list(numbers)).T

    def __call__(self, values: Floats) -> Iterator[Floats]:
        """The first factor of each product, then the second, and so on."""
        if len(self._slots):
            powers = values[self._bases] ** self._exponents[:, None]
            yield from (powers[slot] for slot in self._slots)


def _rule(g: Generator, symbols: Sequence[Symbol]) -> Rule:
    if not g.symbols:
        number = float(g.value())
        return lambda _, points: np.full(points.shape[1], number)
    if g.kind == "symbol":
        row = list(symbols).index(g.expr)
        return lambda _, points: points[row]
    if g.kind == "integral" or _is_of_a_plain_function(g):
        return _quadrature(g, symbols)
    if g.kind == "opaque":
        return lambda _, points: np.array([_sympy_value(g, dict(zip(symbols, map(Float, p)))) for p in points.T])
    argument = _Quotients(g.arguments)
    function = UFUNCS.get(g.kind, lambda x: x ** (1 / g.degree))
    return lambda values, points: function(argument(values, points)[0])


def _quadrature(g: Generator, symbols: Sequence[Symbol]) -> Rule:
    from scipy.integrate import quad_vec

    field, (s, *limits) = g.element.field, g.expr.limits[-1]
    with field.tentatively():
        x, function = (limits[1], g.arguments[0]) if g.kind == "integral" else (s, field(g.expr.function))
        integrand, ends = evaluator([function], [x, *symbols]), evaluator(map(field, limits), symbols)

    def integrate(_: Values, points: Floats) -> Floats:
        lower, upper = ends(points)

        def along(share: float) -> Floats:
            return integrand(np.vstack([lower + share * (upper - lower), points]))[0] * (upper - lower)

        value, _, info = quad_vec(along, 0, 1, epsrel=1e-11, limit=50, full_output=True)
        return value if info.success else value * np.nan

    return integrate


def _is_of_a_plain_function(g: Generator) -> bool:
    """An integral up to an expression, of a function without a branch, which the field would fix at its real point."""
    if not g.is_integral or len(g.expr.limits) > 1 or len(g.expr.limits[0]) < 3:
        return False
    function = g.expr.function
    is_smooth = all(isinstance(f, exp | sin | cos) for f in function.atoms(Function))
    return is_smooth and not function.has(Integral) and all(p.exp.is_Integer for p in function.atoms(Pow))


def _sympy_value(g: Generator, point: Mapping[Symbol, Float]) -> float:
    value = g.expr.subs({x: point[x] for x in g.symbols}).evalf()
    return float(value) if value.is_Number else math.nan
