"""Polynomial equations in some unknown constants, split into components. Every other constant stays generic."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce

from flint import fmpq_mat, fmpq_mpoly

from helmholtz.algebra.cells import is_feasible
from helmholtz.algebra.element import Element
from helmholtz.algebra.field import Field
from helmholtz.algebra.groebner import LIFT_ERROR, LIMITS, leader, lifted_basis, reduced_basis, remainder
from helmholtz.algebra.reasons import Obstacle, Stuck
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.spelling import spelled
from helmholtz.errors import TooLarge, Undecided

LIFT_WORK = 5_000_000
MOST_COMBINED = 80  # equations, among whose linear combinations a simpler one is sought
Polys = Sequence[fmpq_mpoly]


class Ideals:
    """Of the polynomials in the unknowns and the constants, where the unknowns rank first."""

    def __init__(self, field: Field, unknowns: Sequence[Generator], constants: Sequence[Generator]) -> None:
        self.field, self.unknowns, self.generators = field, unknowns, {*unknowns, *constants}
        self.lex, self.graded = (field.ring.subring([*unknowns, *constants], order) for order in ("lex", "degrevlex"))
        tied = [g.element.numerator**g.degree - g.radicand.numerator for g in constants if g.radicand is not None]
        self._relations = [f.project_to_context(self.lex) for f in tied]
        self.error = 0.0  # a bound on the probability that some component was missed

    def polynomial(self, x: Element) -> fmpq_mpoly:
        if strangers := [g for g in x.generators if g not in self.generators]:
            raise Undecided(Stuck(Obstacle.SPECIAL_VALUES, strangers[0].expr))
        return x.numerator.project_to_context(self.lex)

    def element(self, poly: fmpq_mpoly) -> Element:
        return Element(self.field, self.field.ring.reduce(self.field.ring.current(poly)))

    def is_open(self, poly: fmpq_mpoly) -> bool:
        """Whether it holds an unknown."""
        return max(poly.degrees()[: len(self.unknowns)]) > 0

    def reduce(self, poly: fmpq_mpoly, basis: Polys) -> fmpq_mpoly:
        return _monic(remainder(poly, [*basis, *self._relations]))

    def basis(self, polys: Polys) -> list[fmpq_mpoly]:
        return self._basis(polys, self.lex)

    def shortest(self, basis: Polys, given: Polys, is_reduced: bool) -> list[fmpq_mpoly]:
        """Few and short members of a basis, that say as much beside the given one."""
        kept = sorted((_monic(f) for f in basis if self.reduce(f, given)), key=_simplicity)
        for f in reversed(kept[1:] if is_reduced else []):
            others = [g for g in kept if g is not f]
            if (smaller := reduced_basis([*given, *others], LIMITS)) and not remainder(f, smaller):
                kept = others
        return [f.factor_squarefree()[0] ** -1 * f for f in sorted(kept, key=leader)]

    def components(self, equations: Polys) -> Iterator[tuple[Polys, bool]]:
        """The reduced lexicographic basis of each, and True; or any equations of what is too intricate, and False.

        It adds the simplest equation, one factor at a time.
        """
        seen, pending = set[str](), [(self._graded(self._relations), self._graded(equations))]
        while pending:
            basis, rest = pending.pop()
            rest = _simplest_first({spelled(g): g for f in rest if (g := _monic(remainder(f, basis)))}.values())
            if any(not self.is_open(f) and self.element(f) for f in (*basis, *rest)):
                continue
            self.field.spend(sum(map(len, rest)))
            if (whole := self._at_once(basis, rest)) is not None:
                pending.append((whole, []))
                continue
            try:
                rest = list(filter(self.is_open, rest))
                triangular = [] if rest else self._basis(basis, self.lex)
                if (cases := self._cases(rest.pop(0)) if rest else self._hidden_cases(triangular)) is None:
                    yield sorted(filter(self.is_open, triangular), key=leader), True
                    continue
                bases = [self._basis([*basis, *self._graded(case)], self.graded) for case in cases]
            except TooLarge:
                left = [f.project_to_context(self.lex) for f in (*basis, *equations) if self.is_open(f)]
                yield list({spelled(f): f for f in sorted(left, key=_simplicity)}.values()), False
                continue
            for new in reversed(bases):
                if (key := str(sorted(map(spelled, new)))) not in seen:
                    seen.add(key)
                    pending.append((new, rest))

    def _at_once(self, basis: Polys, rest: Polys) -> list[fmpq_mpoly] | None:
        """Curved equations that do not factor: the first few have many solutions, where all together have few."""
        if len(rest) > 1 and any(g.total_degree() > 2 for g, _ in rest[0].factor()[1]):
            with suppress(TooLarge), self.field.working(LIFT_WORK):
                if (found := lifted_basis([*basis, *rest], self.field.spend)) is not None:
                    self.error += LIFT_ERROR
                return found
        return None

    def _cases(self, f: fmpq_mpoly) -> list[Polys]:
        """One for each factor. Where a factor never changes sign, its real zeros are critical points."""
        factors = [g for g, _ in f.factor()[1] if self.is_open(g)]
        slopes = range(len(self.unknowns))
        return [[g] if self._changes_sign(g) else [g, *(g.derivative(k) for k in slopes)] for g in factors]

    def _hidden_cases(self, basis: Polys) -> list[Polys] | None:
        """How a lexicographic basis splits further, as its members or a projection of it show."""
        if any(not self.is_open(f) and self.element(f) for f in basis):
            return []
        for f in (*basis, *self._projection(basis)):
            if self.is_open(f) and all(any(remainder(g, basis) for g in case) for case in self._cases(f)):
                return self._cases(f)
        return None

    def _projection(self, basis: Polys) -> Polys:
        """Where several unknowns are irrational, the equation of one combination of them, which tells more."""
        curved = sorted({k for f in basis if self.is_open(f) and f.degrees()[k := leader(f)] > 1})
        if len(curved) < 2:
            return []
        gens, last = list(self.lex.gens()), curved.pop()
        shift = sum(gens[k] * (2 * k + 3) for k in curved)

        def moved(f: fmpq_mpoly, by: fmpq_mpoly) -> fmpq_mpoly:
            return f.compose(*gens[:last], gens[last] + by, *gens[last + 1 :])

        shifted = reduced_basis([moved(f, shift) for f in basis], LIMITS) or []
        return [moved(f, -shift) for f in shifted if leader(f) == last][:1]

    def _changes_sign(self, f: fmpq_mpoly) -> bool:
        """True if that is not known."""
        with suppress(TooLarge):
            return all(is_feasible([side.project_to_context(self.lex)]) for side in (f, -f))
        return True

    def _graded(self, polys: Polys) -> list[fmpq_mpoly]:
        return [f.project_to_context(self.graded) for f in polys]

    def _basis(self, polys: Polys, context: object) -> list[fmpq_mpoly]:
        polys = [f.project_to_context(context) for f in polys if f]
        if (basis := reduced_basis(polys, LIMITS) if polys else []) is None:
            raise TooLarge("the equations for the special values are too intricate")
        self.field.spend(100 * sum(map(len, basis)))
        return list(map(_monic, basis))


def _simplest_first(equations: Iterable[fmpq_mpoly]) -> list[fmpq_mpoly]:
    """Where the simplest is not linear, with any simpler ones that linear algebra or a common divisor gives."""
    polys = sorted(equations, key=_simplicity)
    if len(polys) < 2 or polys[0].total_degree() <= 1 or len(polys[0]) == 1:
        return polys
    context, some = polys[0].context(), polys[:MOST_COMBINED]
    single = [f for f in some if len(f.unused_gens()) == context.nvars() - 1]
    found = [reduce(fmpq_mpoly.gcd, (g for g in single if leader(g) == leader(f))) for f in single[:1]]
    monomials = context.from_dict({m: 1 for f in some for m in f.monoms()}).monoms()
    if len(monomials) < 3 * len(some):
        rows = ([table.get(m, 0) for m in monomials] for table in (f.to_dict() for f in some))
        echelon, rank = fmpq_mat(list(rows)).rref()
        found += [context.from_dict(dict(zip(monomials, row))) for row in echelon.tolist()[:rank]]
    better = [f for f in found if _simplicity(f)[:3] < _simplicity(polys[0])[:3]]
    return [*sorted(better, key=_simplicity), *polys]


def _monic(f: fmpq_mpoly) -> fmpq_mpoly:
    return f / f.leading_coefficient() if f else f


def _simplicity(f: fmpq_mpoly) -> tuple[bool, int, int, str]:
    return len(f) > 1, int(f.total_degree()), len(f), spelled(f)
