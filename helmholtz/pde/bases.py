"""A linear PDE completed on one locus, and the parts of that locus on which its basis may be another."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.field import Field
from helmholtz.algebra.locus import Locus
from helmholtz.errors import TooLarge
from helmholtz.pde.completion import Completion
from helmholtz.pde.echelon import point_on
from helmholtz.pde.first_order import separated
from helmholtz.pde.minors import dependent
from helmholtz.pde.prolonged import Prolongation
from helmholtz.pde.special import check_independent, radicands_on, risk, special_parts
from helmholtz.pde.system import Linear, LinearPDE

WORK_PER_TERM = 500  # one product of longer fractions would pass the effort many times over
FINISHING, ON_A_CURVE = 0.5, 0.5  # the shares of an effort for one completion after a prolongation, and for one minor


@dataclass(frozen=True)
class Basis:
    """A completion on the chart of a locus, and the prolongation that it started from, if any."""

    locus: Locus
    radicands: Sequence[Element]
    completion: Completion
    is_regular: bool
    start: Prolongation | None = None
    effort: float = 0.0  # that was given to it

    @property
    def error(self) -> float:
        return self.start.error if self.start and self.start.combined else 0.0

    def special(self) -> list[Locus]:
        """Outside these parts the basis has the same leaders, and is as regular or as singular."""
        locus, start = self.locus, self.start
        pivots = [*self.radicands, *self.completion.pivots, *(start.pivots if start else ())]
        distinct = {x.field.ring.key(x.numerator): x for x in pivots if locus.space.occurs_in(x)}
        parts = (
            [part for rows in start.combined for part in dependent(locus, rows, ON_A_CURVE * self.effort)]
            if start
            else []
        )
        return [*special_parts(locus, distinct.values()), *parts]

    def without_solution(self) -> list[Locus]:
        """Outside these a regular basis is still one, and implies the equations. How it was found does not matter."""
        completion = self.completion
        entries = [c for form in completion.basis() for c in form.terms.values()]
        determinants = completion.pivots[len(completion.pivots) - len(completion.pde.invertible) :]
        return special_parts(self.locus, [*self.radicands, *divisors(entries), *determinants])


def completed(locus: Locus, pde: LinearPDE, consequences: Iterable[Sequence[Linear]] = ()) -> Basis:
    radicands, pde = _on(locus, pde)
    completion = Completion(pde, locus.chart.reduce, partial(risk, locus.space))
    return Basis(locus, radicands, completion, completion.is_regular(consequences))


def prolonged(locus: Locus, pde: LinearPDE, effort: float, seed: int = 0) -> Basis:
    """The same, for a completion that swells on its way to a short basis."""
    (radicands, pde), chart = _on(locus, pde), locus.chart
    start = Prolongation(pde, chart.reduce, point_on(chart, pde.entries(), seed))
    with pde.field.working(effort):
        for simpler in start.stages():
            completion = Completion(simpler, chart.reduce, partial(risk, locus.space))
            with suppress(TooLarge), pde.field.working(FINISHING * effort), pde.field.limited(_terms(effort)):
                return Basis(locus, radicands, completion, completion.is_regular(), start, effort)
    if not start.is_refuted:
        raise TooLarge("the conditions are long even when they are complete")
    return Basis(locus, radicands, start, False, start, effort)


def _on(locus: Locus, pde: LinearPDE) -> tuple[list[Element], LinearPDE]:
    radicands, pde = radicands_on(locus, pde.entries()), separated(pde.subs(locus.chart.values))
    check_independent(pde.entries())
    return radicands, pde


@contextmanager
def within(field: Field, effort: float) -> Iterator[None]:
    with field.working(effort), field.limited(_terms(effort)):
        yield


def _terms(effort: float) -> int:
    return int(effort) // WORK_PER_TERM
