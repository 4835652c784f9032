"""Boxes for numerical work: points in them, and a default one that keeps clear of singularities."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from helmholtz.algebra.domain import region
from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.field import Field
from helmholtz.algebra.numeric import Floats, evaluator
from helmholtz.errors import InputError, Undecided
from helmholtz.pde.reasons import InRange

Ranges = Mapping[Symbol, tuple[Expr, Expr]]
PROBES = 600  # points at which a box is tested for singularities
CLEARANCE = 2  # a default range could be this many times as wide, and still hold no singularity
HALVINGS = 40


@dataclass(frozen=True)
class Box:
    """A range for each symbol. Points have one row for each symbol, in this order."""

    ranges: Ranges

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(self.ranges)

    @cached_property
    def middle(self) -> dict[Symbol, Expr]:
        return {x: (low + high) / 2 for x, (low, high) in self.ranges.items()}

    @cached_property
    def centre(self) -> Floats:
        return np.array([float(value) for value in self.middle.values()]).reshape(-1, 1)

    @cached_property
    def radius(self) -> Floats:
        return np.array([float(high - low) / 2 for low, high in self.ranges.values()]).reshape(-1, 1)

    def points(self, count: int, rng: np.random.Generator) -> Floats:
        """Random points with Chebyshev's density, which keeps a polynomial fit stable up to the boundary."""
        return self.centre + self.radius * np.cos(np.pi * rng.random((count, len(self.ranges))).T)

    def test_points(self, count: int, rng: np.random.Generator) -> Floats:
        """As `points`, but a quarter lie at the corners, where errors are largest, and a hair inside."""
        corners = rng.choice([-1 + 1e-9, 1 - 1e-9], (len(self.ranges), count // 4))
        return np.hstack([self.points(count - count // 4, rng), self.centre + self.radius * corners])


def regular_box(
    field: Field, symbols: Sequence[Symbol], elements: Iterable[Element], given: Ranges, halvings: int = 0
) -> Box:
    """The `given` ranges, and for the other symbols ranges about the field's real point.

    These are halved, `halvings` times at least, until the elements are real and finite and the assumptions hold.
    """
    conditions = [(x, positive) for x, positive in _conditions(field, list(elements)) if _is_numeric(x, symbols)]
    evaluate = evaluator([x for x, _ in conditions], symbols)
    depth = {x: halvings for x in symbols if x not in given}
    for _ in range(HALVINGS):
        box = Box({x: given.get(x) or _about(field.anchor[x], depth[x]) for x in symbols})
        stretch = np.array([[CLEARANCE if x in depth else 1] for x in symbols]).reshape(-1, 1)
        values = evaluate(box.centre + stretch * (box.test_points(PROBES, np.random.default_rng(0)) - box.centre))
        broken = [
            x
            for (x, positive), row in zip(conditions, values)
            if not ((row > 0).all() or (not positive and (row < 0).all()))
        ]
        if not broken:
            return box
        for x in depth.keys() & {x for condition in broken for x in condition.symbols}:
            depth[x] += 1
    if broken[0].symbols.isdisjoint(given):
        raise Undecided(f"no box was found that keeps clear of {broken[0]} = 0; give one with `box`")
    raise InputError(
        f"the box reaches or lies beyond {broken[0]} = 0, where an assumption fails or the problem is singular; "
        "change `box`, or choose the other side with `assume`"
    )


def edges(ranges: Ranges) -> tuple[InRange, ...]:
    return tuple(InRange(x, low, high) for x, (low, high) in ranges.items())


def assumed_positive(field: Field) -> list[Element]:
    return [field(r.gts - r.lts) for r in field.anchor.assume if not isinstance(r, (sp.Eq, sp.Ne))]


def _conditions(field: Field, elements: list[Element]) -> list[tuple[Element, bool]]:
    """What must not change sign, and whether it must be positive."""
    inner = inner_arguments(elements)
    nonzero = divisors([*elements, *inner])
    nonzero += [field(r.lhs - r.rhs) for r in field.anchor.assume if isinstance(r, sp.Ne)]
    positive = [*assumed_positive(field), *region(field, elements)]
    return [*((x, True) for x in positive), *((x, False) for x in nonzero)]


def _is_numeric(x: Element, symbols: Sequence[Symbol]) -> bool:
    return bool(x.symbols) and x.symbols <= set(symbols) and all(g.kind != "function" for g in x.generators)


def _about(value: Expr, halvings: int) -> tuple[Expr, Expr]:
    """A range with short decimal ends that holds the value near its middle."""
    decades, step = divmod(halvings, 3)
    size = math.floor(math.log10(max(abs(float(value)), 1)))
    radius = sp.Rational((20, 10, 5)[step], 100) * sp.Integer(10) ** (size - decades)
    middle = sp.floor(2 * value / radius + sp.S.Half) * radius / 2
    return middle - radius, middle + radius
