"""How all the solutions of a linear PDE change with its unknown constants.

The system is completed on a locus. What that shows holds wherever none of its pivots vanishes.
"""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from helmholtz.algebra.budget import attempt, log
from helmholtz.algebra.chains import Chain
from helmholtz.algebra.element import Element
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.errors import TooLarge, Undecided
from helmholtz.pde.bases import Basis, completed, prolonged, within
from helmholtz.pde.quotient import freedom_between, with_and_without
from helmholtz.pde.special import hidden, poles, smaller
from helmholtz.pde.strata import Case, Examined, Family
from helmholtz.pde.system import Linear, LinearPDE

MOST_SUGGESTED = 6  # parts of one locus; each may take seconds, and have parts of its own
AT_ONCE = 0.05  # the share of an effort for a plain completion that is likely to swell
PROLONGING = 0.4  # and for a prolongation; a dozen families that it settles took at most 0.35
OTHER_EFFORT = 10  # times that of completion, for the ways that swell less
COUNTING_WORK = 1_000_000  # on all loci: some seconds


@dataclass(frozen=True)
class Completed(Family):
    """The PDE is defined where none of `needed`, and no denominator, vanishes identically."""

    space: ParameterSpace
    pde: LinearPDE
    needed: Sequence[Element] = ()
    consequences: Callable[[Locus], Iterable[Sequence[Linear]]] = lambda _: ()  # see `Completion.is_regular`
    is_counted: bool = True  # whether values with different freedom are told apart
    otherwise: Sequence[Callable[[Locus, float], Examined]] = ()  # to try, with the effort, where completion swells
    of_a_member: Callable[[Locus], Case] | None = None  # for single values, whose functions this field cannot relate
    swells: bool = False  # whether plain completion seldom ends, if it does not at once
    is_hard: Callable[[Locus], bool] = lambda _: False  # whether more effort is unlikely to settle a locus

    def suggested(self, locus: Locus) -> list[Locus]:
        """Where a term drops out of the PDE."""
        if not self.is_hard(locus) or hidden(self.space, self.pde.entries()):
            return []
        weights = (c for x in self.pde.entries() for c in self.space.coefficients(locus.chart(x)))
        factors = {f.field.ring.key(f.numerator): f for c in weights if c for f in locus.open_factors(c)}
        plainest = sorted(factors.values(), key=lambda f: f.size)[:MOST_SUGGESTED]
        return [part for f in plainest for part in locus.where([f]) if part.dimension < locus.dimension]

    def undefined(self) -> list[Locus]:
        return poles(self.space, self.pde.entries(), self.needed)

    def examine(self, locus: Locus, effort: float) -> Examined:
        if locus.key not in self._settled:
            self._settled[locus.key] = self._examine(locus, effort)
        return self._settled[locus.key]

    @cached_property
    def _settled(self) -> dict[str, Examined]:
        return {}

    def _examine(self, locus: Locus, effort: float) -> Examined:
        try:
            case, special = self._by_any_way(locus, effort)
        except Undecided as why:
            if isinstance(why, TooLarge) or not (self.of_a_member and locus.dimension == 0):
                raise
            if (case := self.of_a_member(locus)).exists is None:
                raise
            return case, []
        log.info("where %s: %s, with %d parts", locus.residual, case and case.exists, len(special))
        return case, smaller(locus, special)

    def _by_any_way(self, locus: Locus, effort: float) -> Examined:
        field, more = self.space.field, OTHER_EFFORT
        with suppress(TooLarge), within(field, AT_ONCE * effort if self.swells else effort):
            basis = completed(locus, self.pde, self.consequences(locus.chart))
            if isinstance(locus, Chain) and locus.residual and not self.swells:
                more = 1  # if splitting the chain swells, it does so after any completion
            return self._case(basis)
        # A plain count falls back on an ansatz, which is cheaper, but none serves an unknown in an exponent.
        last = [self._prolonged] if self.pde.invertible or hidden(self.space, self.pde.entries()) else []
        for method in [self._prolonged, *self.otherwise, self._symmetric] if self.swells else [*self.otherwise, *last]:
            with attempt("another way on a locus", logging.INFO), field.working(more * effort):
                return method(locus, effort)
        raise TooLarge("the conditions grew too long to tell where they change")

    def _prolonged(self, locus: Locus, effort: float) -> Examined:
        return self._case(prolonged(locus, self.pde, PROLONGING * effort))

    def _symmetric(self, locus: Locus, effort: float) -> Examined:
        """A yes from the solutions that are free of every variable which the coefficients lack."""
        pde, one = self.pde, self.space.field.one
        held = {x for c in pde.entries() for x in locus.chart(c).symbols}
        lacked = {f"{f.name}, {x}": (f, (x,)) for f in pde.unknowns for x in f.variables if x not in held}
        if lacked and not self.is_counted and not self.is_hard(locus):
            equations = {label: Linear(pde.field, {jet: one}) for label, jet in lacked.items()}
            if (basis := prolonged(locus, replace(pde, equations={**equations, **pde.equations}), effort)).is_regular:
                return self._case(basis)
        raise Undecided("no solution was found that has the symmetries of the conditions")

    def _case(self, basis: Basis) -> Examined:
        if basis.is_regular and not self.is_counted:
            return Case(basis.locus, True), basis.without_solution()
        freedom = basis.completion.freedom() if basis.is_regular else None
        return Case(basis.locus, basis.is_regular, freedom, error=basis.error), basis.special()


class Counted(Family):
    """The same verdicts, with the freedom of these forms on the solutions of a PDE wherever that is quickly proved."""

    def __init__(self, verdicts: Completed, pde: LinearPDE, forms: Iterable[Linear]) -> None:
        self.space, self._verdicts, self._pdes = verdicts.space, verdicts, with_and_without(pde, forms)
        self._left = COUNTING_WORK

    def undefined(self) -> list[Locus]:
        return self._verdicts.undefined()

    def examine(self, locus: Locus, effort: float) -> Examined:
        (case, special), field = self._verdicts.examine(locus, effort), self.space.field
        if case and case.exists:
            start = field.work
            with attempt("the freedom on a locus", logging.INFO), field.working(self._left):
                bases = [prolonged(locus, pde, PROLONGING * effort) for pde in self._pdes]
                special = smaller(locus, [*special, *(part for basis in bases for part in basis.special())])
                freedom = freedom_between(*(basis.completion for basis in bases))
                case = replace(case, freedom=freedom, error=case.error + sum(basis.error for basis in bases))
            self._left -= field.work - start
        return case, special
