"""Completion without the divisions that make it swell.

An equation whose leader has a long coefficient is not solved, only differentiated. Those are eliminated at a random
point modulo a prime, which shows the derivatives that must vanish. They do so for all values of the constants at which
the equations that were combined stay independent: a kernel of the generic dimension is a limit of generic ones.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce

from flint import fmpq_mpoly, nmod_mat

from helmholtz.algebra.element import Element, over_common_denominator
from helmholtz.algebra.modular import ModularPoint
from helmholtz.algebra.taylor import Formulas
from helmholtz.pde.completion import Completion, Derivative, Row
from helmholtz.pde.echelon import Echelon, Image, images, independent
from helmholtz.pde.system import LinearPDE

SHORT_FACTOR = 2  # terms; with 1, the nonholonomic particle takes seven prolongations
SHORT_ROW = 100  # terms of an equation that may be divided by such factors; longer ones only by single terms
LONGEST_FACTORED = 30  # terms of a coefficient that may be a product of short factors
ENTRIES_PER_WORK = 4  # of a matrix modulo a prime, that take as long as one unit of work


@dataclass(frozen=True, eq=False)
class _Unsolved:
    """A derivative of an equation, up to a factor and to those that come before it. Its entries are polynomials."""

    row: Row
    point: ModularPoint
    origin: tuple[int, int]  # the level at which that equation arose, and its number
    by: tuple[int, ...]  # how often it was differentiated by each variable

    @property
    def level(self) -> int:
        return self.origin[0] + sum(self.by)

    @cached_property
    def image(self) -> Image:
        return images(self.point, self.row)

    @cached_property
    def length(self) -> int:
        return _length(self.row)


class Prolongation(Completion):
    """What it finds holds where no pivot vanishes identically, and each set of rows in `combined` stays independent."""

    def __init__(self, pde: LinearPDE, reduce: Callable[[Element], Element], point: ModularPoint) -> None:
        super().__init__(pde, reduce, lambda _: 0)
        self.combined: list[list[Row]] = []
        self.is_refuted = False  # whether every solution was shown to be singular
        self.point, self._level, self._count, self._unsolved = point, 0, 0, list[_Unsolved]()
        self._given_factors = {f for c in pde.entries() for f in c.denominator}
        self._is_cheap = cache(self._has_cheap_leader)

    @property
    def error(self) -> float:
        """The probability that the point misled it: that it is a zero of a minor, or of a determinant of minors."""
        entries = [c for rows in self.combined for row in rows for c in row.values()]
        minors = Formulas(self.field, [*entries, *self.pde.entries()], self.pde.variables).degree
        rows = max(1, sum(map(len, self.combined)))
        return minors * rows * max(map(len, self.pde.invertible), default=1) / self.point.prime

    def stages(self) -> Iterator[LinearPDE]:
        """The system with the consequences found so far, whenever a prolongation has shown nothing new."""
        self._take([*map(self._row, self.pde.equations.values()), *self._independences()])
        before = None
        while self._solve_cheaply():
            echelon = self._echelon()
            if vanishing := [jet for jet, rest in echelon.rest.items() if not rest]:
                used = set(echelon.sources([min(vanishing, key=lambda jet: len(echelon.sources([jet])))]))
                self._rest_on(echelon, vanishing := [j for j in vanishing if used.issuperset(echelon.sources([j]))])
                self._take({jet: self.field.one} for jet in _least(vanishing))
                continue
            if (deciding := self._against_regularity(echelon)) is not None:
                self._rest_on(echelon, deciding)
                break
            leaders, is_last = _least(echelon.rest), all(u.level < self._level for u in self._unsolved)
            if is_last or leaders == before:
                yield self._with([self._unsolved[k].row for k in echelon.sources(leaders)])
            if is_last:
                return
            before = leaders
            self._prolong()
        self.is_refuted = True

    def _with(self, rows: Iterable[Row]) -> LinearPDE:
        """The given equations stay, so that a solution is one of theirs whatever the point has shown."""
        equations = [*self.basis(), *map(self._form, rows), *self.pde.equations.values()]
        return replace(self.pde, equations={str(k): e for k, e in enumerate(equations)})

    def _rest_on(self, echelon: Echelon, leaders: Iterable[Derivative]) -> None:
        self.combined.append([self._unsolved[k].row for k in echelon.sources(leaders)])

    def _take(self, rows: Iterable[Row]) -> None:
        for row in sorted(filter(None, map(self._normal, rows)), key=_length):
            self._count += 1
            origin, by = (self._level, self._count), (0,) * len(self._variables)
            self._unsolved.append(_Unsolved(self._primitive(row), self.point, origin, by))

    def _solve_cheaply(self) -> bool:
        """All that have a cheap leader, with their cross derivatives. False once only singular solutions are left."""
        checked = 0
        while True:
            if (eliminated := sum(map(self._is_eliminated, self._rules))) != checked and self._is_singular():
                return False
            checked, due = eliminated, min((jet.order for jet, _, _ in self._pairs), default=None)
            cheap = filter(self._is_cheap, self._unsolved)
            best = min(cheap, key=lambda u: (len(u.row) > 1, max(u.row).order, u.length), default=None)
            if best and (due is None or len(best.row) == 1 or max(best.row).order <= due):
                self._unsolved.remove(best)
                displaced = self._solve(dict(best.row), leader := max(best.row))
                self._unsolved = [new for u in self._unsolved if (new := self._reduced_by(leader, u)).row]
                self._take(displaced)
            elif due is None:
                return True
            else:
                self._take(self._next_conditions())

    def _has_cheap_leader(self, unsolved: _Unsolved) -> bool:
        pivot = unsolved.row[max(unsolved.row)]
        if pivot.size > LONGEST_FACTORED:
            return False
        factors = self.field.ring.factor(pivot.numerator)[1] if pivot.size > 1 else ()
        longest = SHORT_FACTOR if unsolved.length <= SHORT_ROW else 1
        return all(len(f.poly) <= longest or f in self._given_factors for f in factors)

    def _reduced_by(self, leader: Derivative, unsolved: _Unsolved) -> _Unsolved:
        if not any(map(leader.divides, unsolved.row)):
            return unsolved
        return replace(unsolved, row=self._primitive(self._normal(unsolved.row)))

    def _primitive(self, row: Row) -> Row:
        """Without denominators, and without a common factor, which becomes a pivot."""
        if not row:
            return row
        polys = over_common_denominator(self.field, row.values())[0]
        common = reduce(lambda a, b: a if a.is_constant() else fmpq_mpoly.gcd(a, b), sorted(polys, key=len))
        self.field.spend(sum(map(len, polys)))
        self.pivots += [] if common.is_constant() else [Element(self.field, common)]
        return {jet: Element(self.field, poly / common) for jet, poly in zip(row, polys)}

    def _echelon(self) -> Echelon:
        """Drops the superfluous ones first. In this order, their derivatives are superfluous too."""
        ordered, prime = sorted(self._unsolved, key=lambda u: (u.level, u.origin, u.by)), self.point.prime
        self.field.spend(len(ordered) * len({jet for u in ordered for jet in u.row}) // ENTRIES_PER_WORK)
        self._unsolved = [ordered[k] for k in independent([u.image for u in ordered], prime)]
        return Echelon([u.image for u in self._unsolved], prime)

    def _against_regularity(self, echelon: Echelon) -> list[Derivative] | None:
        """The leaders whose rows make a matrix singular, if some do."""
        point = self.point
        free = cache(lambda _: point.rng.randrange(point.prime))

        def value(jet: Derivative) -> int:
            return -sum(c * free(j) for j, c in echelon.rest[jet].items()) if jet in echelon.rest else free(jet)

        for forms in self.pde.invertible:
            rows = [self._normal(self._row(form)) if form else {} for form in forms.flat]
            entries = [sum(point(c) * value(jet) for jet, c in row.items()) for row in rows]
            if nmod_mat(*forms.shape, entries, point.prime).rank() < len(forms):
                return [jet for row in rows for jet in row if jet in echelon.rest]
        return None

    def _prolong(self) -> None:
        """Each new derivative once, and only if none that it is a derivative of was solved or superfluous."""
        newest = {(u.origin, u.by): u for u in self._unsolved if u.level == self._level}
        self._level += 1
        for u in newest.values():
            for place in range(max((k for k, n in enumerate(u.by) if n), default=0), len(u.by)):
                by = _moved(u.by, place, 1)
                if all((u.origin, _moved(by, k, -1)) in newest for k, n in enumerate(by) if n):
                    slope = self._normal(self._row(self._form(u.row).diff(self._variables[place])))
                    self._unsolved += [replace(u, row=self._primitive(slope), by=by)] if slope else []


def _least(jets: Collection[Derivative]) -> list[Derivative]:
    """Those that are no derivative of another."""
    return sorted(jet for jet in jets if not any(other != jet and other.divides(jet) for other in jets))


def _moved(by: tuple[int, ...], place: int, step: int) -> tuple[int, ...]:
    return (*by[:place], by[place] + step, *by[place + 1 :])


def _length(row: Row) -> int:
    return sum(c.size for c in row.values())
