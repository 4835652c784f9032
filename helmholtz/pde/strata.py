"""How the solutions of a linear PDE change with its unknown constants.

The system is completed on the whole parameter space, then on each variety where one of its pivots vanishes, and so on.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from helmholtz.algebra.budget import attempt, log
from helmholtz.algebra.element import Element, divisors, inner_arguments
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.varieties import Chart, ParameterSpace, Variety
from helmholtz.errors import TooLarge, Undecided
from helmholtz.pde.completion import Completion
from helmholtz.pde.first_order import separated
from helmholtz.pde.special import check_posable, risk, vanishing, zeros
from helmholtz.pde.system import Linear, LinearPDE

EFFORTS = 1e6, 1e7, 1e8, 1e9  # the work allowed for one variety, round by round; the first is about a second
WORK_PER_TERM = 500  # one product of longer fractions would pass the effort many times over
OTHER_EFFORT = 10  # times that of completion, for the ways that swell less
PENDING = "the time budget ended before these values were examined"


@dataclass(frozen=True)
class Case:
    """What holds on a variety, but for the cases before it in a table. `exists` is None where that is not known."""

    variety: Variety
    exists: bool | None = None
    freedom: Mapping[str, int] | None = None
    reason: str = ""  # why nothing is known
    is_defined: bool = True
    error: float = 0.0  # a bound on the probability that it is wrong; in a table, that any case is

    def agrees_with(self, other: "Case") -> bool:
        return (self.exists, self.freedom, self.is_defined) == (other.exists, other.freedom, other.is_defined)


Examined = tuple[Case, list[Variety]]  # the case at most points of a variety, and smaller ones that hold the others


@dataclass(frozen=True)
class Family:
    """A PDE with unknown constants. It is defined where none of `needed`, and no denominator, vanishes identically."""

    space: ParameterSpace
    pde: LinearPDE
    needed: Sequence[Element] = ()
    consequences: Callable[[Chart], Iterable[Sequence[Linear]]] = lambda _: ()  # see `Completion.is_regular`
    is_counted: bool = True  # whether values with different freedom are told apart
    otherwise: Sequence[Callable[[Variety], Examined]] = ()  # to try where completion is too costly

    def tables(self, efforts: Sequence[float] = EFFORTS) -> Iterator[list[Case]]:
        """Ever better ones. For any value of the unknowns, the first case whose variety holds it is right."""
        elements = [*self.needed, *self.pde.entries()]
        inner = inner_arguments(elements)
        try:
            check_posable(self.space, elements)
            walls = [v for x in (*self.needed, *divisors([*elements, *inner])) for v in zeros(self.space.whole, x)]
        except Undecided as why:
            yield [Case(self.space.whole, reason=str(why))]
            return
        undefined = {v.key: Case(v, is_defined=False) for v in walls}
        cases, field = {"": Case(self.space.whole, reason=PENDING)} | undefined, self.space.field
        waiting = [self.space.whole]
        yield table(cases.values())
        for effort in efforts:
            pending, waiting, shown = waiting, [], field.work
            while pending:
                variety = pending.pop(max(range(len(pending)), key=lambda k: pending[k].dimension))
                try:
                    cases[variety.key], special = self._examine(variety, effort)
                    if any(v.dimension >= variety.dimension for v in special):
                        raise Undecided("these values form several components, which could not be told apart")
                except Undecided as why:
                    cases[variety.key], special = Case(variety, reason=str(why)), []
                    if isinstance(why, TooLarge):
                        waiting.append(variety)
                for new in special:
                    if new.key not in cases and not any(case.variety.contains(new) for case in undefined.values()):
                        cases[new.key] = Case(new, reason=PENDING)
                        pending.append(new)
                if pending and field.work > shown + EFFORTS[0]:
                    shown = field.work
                    yield table(cases.values())
            yield table(cases.values())
            if not waiting:
                return

    def _examine(self, variety: Variety, effort: float) -> Examined:
        field = self.space.field
        with suppress(TooLarge), field.working(effort), field.limited(int(effort) // WORK_PER_TERM):
            return self._completed(variety)
        for method in self.otherwise:
            with attempt("another way on a variety", logging.INFO), field.working(OTHER_EFFORT * effort):
                return method(variety)
        raise TooLarge("the conditions grew too long to tell where they change")

    def _completed(self, variety: Variety) -> Examined:
        chart, start = variety.chart, self.space.field.work
        pde = separated(self.pde.subs(chart.values))
        if reasons := doubts(pde.entries()):
            raise Undecided(f"no obstruction or count can be trusted, because {reasons[0]}")
        completion = Completion(pde, chart.reduce, partial(risk, self.space))
        exists = completion.is_regular(self.consequences(chart))
        special = [v for x in (*chart.divisors, *completion.pivots) for v in vanishing(variety, x)]
        log.info("where %s: %s, work %d", variety.equations(self.space.whole), exists, self.space.field.work - start)
        return Case(variety, exists, completion.freedom() if exists and self.is_counted else None), special


def table(cases: Iterable[Case]) -> list[Case]:
    """Smaller varieties first, and only those on which the larger ones would say something else.

    Nothing is lost with the others: where such a variety meets one that disagrees with it, a smaller one was examined.
    """
    cases = sorted(cases, key=_place, reverse=True)
    kept: list[Case] = []
    for case in [case for case in cases if case.is_defined]:
        wider = next((other for other in kept if other.variety.contains(case.variety)), None)
        if wider is None or not wider.agrees_with(case) or case.variety.bound is not None:
            kept.insert(0, case)
    undefined: list[Case] = []
    for case in [case for case in cases if not case.is_defined]:
        if not any(other.variety.contains(case.variety) for other in undefined):
            undefined.append(case)
    error = cases[0].variety.space.error + sum(case.error for case in cases)
    return [*undefined[::-1], *(replace(case, error=error) for case in kept)]


def _place(case: Case) -> tuple[object, ...]:
    """Within one dimension, more solutions come first: special values tend to keep them, so fewer cases are needed."""
    freedom, basis = case.freedom or {}, case.variety.basis
    amount = freedom.get("variables", 0), freedom.get("functions", 0), freedom.get("constants", 0)
    simplicity = (
        sum(f.total_degree() for f in basis),
        sum(map(len, basis)),
        [(*(-k for k in f.monomial(0)),) for f in basis],
    )
    return case.variety.dimension, not case.exists, [-k for k in amount], simplicity, case.variety.key
