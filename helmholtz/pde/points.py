"""Where linear equations without derivatives lose rank, from their values at a few simple points.

A rank at any point is at most the generic one. So outside the common zeros of one minor from each point that attains
the rank, it does not drop. Zeros and ones keep those minors short, where the symbolic ones have millions of terms.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from flint import fmpq

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.ring import Generator, closure
from helmholtz.errors import Undecided
from helmholtz.pde.completion import Completion
from helmholtz.pde.special import hidden, risk
from helmholtz.pde.system import LinearPDE

MOST_POINTS, ENOUGH_MINORS = 60, 12
WORK, WORK_PER_UNKNOWN = 300_000, 3000  # at one point, whichever is more
FEWEST_MINORS = 3  # once they are costly. What a few have in common by chance is only one more part to examine.
ON_THE_CIRCLE = [(0, 1), (1, 0), (fmpq(3, 5), fmpq(4, 5)), (fmpq(-4, 5), fmpq(3, 5))]


def degenerate(locus: Locus, pde: LinearPDE, dimension: int) -> list[Locus]:
    """Outside these parts, the solutions have at most this `dimension`; and if that is generic, one is regular."""
    space, minors = locus.space, list[Element]()
    if hidden(space, pde.entries()) or doubts(pde.entries()):
        raise Undecided("the functions in the equations cannot take independent values")
    cleared = [e.cleared() for e in pde.equations.values()]
    start, work = space.field.work, max(WORK, WORK_PER_UNKNOWN * len(pde.unknowns))
    for point in _points(space, closure(g for e in cleared for c in e.terms.values() for g in c.generators)):
        equations = {str(k): e.map(partial(_at, point)) for k, e in enumerate(cleared)}
        at_point = replace(pde, variables=(), equations=equations)
        completion = Completion(at_point, locus.chart.reduce, partial(risk, space))
        with attempt("a minor at a point"), space.field.working(work):
            if completion.is_regular() and completion.freedom() == {"constants": dimension}:
                minors.append(space.field.product(Element(x.field, x.numerator) for x in completion.pivots))
        if len(minors) >= (FEWEST_MINORS if space.field.work > start + WORK else ENOUGH_MINORS):
            break
    if not minors:
        raise Undecided("no simple point attains the rank")
    return locus.where(c for minor in minors for c in space.coefficients(minor))


def _points(space: ParameterSpace, generators: Sequence[Generator]) -> Iterator[dict[Generator, fmpq]]:
    """With ever fewer zeros. What stands under a root keeps its symbol."""
    kept = closure(g for g in generators if g.kind in ("root", "sign"))
    free, rng = [g for g in generators if g not in kept and not space.holds(g.element)], Random(0)
    for number in range(MOST_POINTS):
        stage, point = number // 8, dict[Generator, fmpq]()
        values = [0] * max(0, 4 - stage) + [1, 1, -1, 2, 3][: 2 + stage]
        for g in free:
            if g.kind not in ("sin", "cos"):
                point[g] = fmpq(rng.choice(values))
            elif g not in point and g.sine not in kept and g.cosine not in kept:
                point[g.sine], point[g.cosine] = map(fmpq, rng.choice(ON_THE_CIRCLE))
        yield point


def _at(point: dict[Generator, fmpq], x: Element) -> Element:
    return Element(x.field, x.numerator.subs({x.field.ring.slot(g): value for g, value in point.items()}))
