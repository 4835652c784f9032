"""The solutions of a linear PDE of finite type: counted by jets, and written in a form that is read off the jets.

1. Taylor series at a random point modulo a prime give the dimension.
2. The shift of a cyclic variable is a constant matrix on the solutions. Its Jordan blocks give x^k exp(lambda x).
3. Long series along the line of each other variable give the denominator, the exponents and the monomials.
4. What has all those monomials is a small ansatz, which is solved exactly. So residues only ever choose where to look.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
from sympy import Expr, Symbol

from helmholtz.algebra.budget import attempt, log
from helmholtz.algebra.element import Element, divisors
from helmholtz.algebra.independence import doubts
from helmholtz.algebra.modular import Unlucky
from helmholtz.errors import Undecided
from helmholtz.pde import trials
from helmholtz.pde.ansatz import CoefficientMatrix
from helmholtz.pde.closed.exact import Exact
from helmholtz.pde.closed.fitting import Fitter
from helmholtz.pde.closed.functions import Functions
from helmholtz.pde.closed.germs import Germs
from helmholtz.pde.closed.lines import Lines
from helmholtz.pde.closed.shape import ONE, Shape, Support
from helmholtz.pde.first_order import first_order
from helmholtz.pde.rates import Rate
from helmholtz.pde.reasons import Untrusted
from helmholtz.pde.system import Linear, LinearPDE, Solution

EFFORT = 2.0  # billions of steps for the count: one or two seconds
SERIES_EFFORT = 3.0  # at least, for the series of one search: they are only made when there is something to find
MOST_POINTS = 6  # another is drawn where a root that the solutions need does not exist
COMPLETING_WORK, LONGEST_ENTRY = 300_000, 400  # for the exact completion: about half a second


class Solutions:
    """Of equations whose solutions hold finitely many constants; for others, `Undecided` is raised.

    `known` solutions are not sought again. The functions and denominators of `hints` may occur in the others.
    Matrices that must be invertible play no part.
    """

    def __init__(
        self,
        pde: LinearPDE,
        known: Sequence[Solution] = (),
        hints: Sequence[Element] = (),
        effort: float = EFFORT,
    ) -> None:
        if reasons := doubts(pde.coefficients()):
            raise Undecided(Untrusted(reasons[0]))
        self.field, self.pde, self.effort, self.known = pde.field, _in_own_variables(pde), effort, list(known)
        self.system, parameters = first_order(self.pde)
        if parameters or not self.system.variables:
            raise Undecided("the equations hold no derivative by some variable")
        self._hints = [*hints, *(1 / f for f in divisors(pde.coefficients()))]
        self._functions, self._points = Functions(self.system, self._hints), 0
        self._lines: Lines | None = None
        self._has_unread_rates = False
        self.dimension, self.missing = self._count()
        self.spent = self._germs.residues.spent  # of the effort

    def closed_forms(self, is_thorough: bool = True) -> Iterator[Solution]:
        """Further independent solutions, each checked exactly. They join `known`, and lower `missing`.

        If it `is_thorough`, those that short series do not give are sought by exact completion, and in long series.
        """
        # Either root of a^2 gives the same solutions, so the signs that the search takes are no conditions.
        return self.field.exploring(self._in_stages(is_thorough)) if self.missing else iter(())

    @property
    def finer(self) -> list[Expr]:
        """Sines that the `missing` ones need, as sin(t) beside sin(2 t). A field must begin with them."""
        return self._functions.finer if self.missing else []

    def _in_stages(self, is_thorough: bool) -> Iterator[Solution]:
        with attempt("the short series"):
            yield from self._search({}, is_thorough=False)
        rates, before = dict[Symbol, list[Rate]](), self._functions
        if self.missing and is_thorough:
            with attempt("the exact completion"):
                yield from self._by_completion(rates)
        if self.missing and is_thorough:
            self._functions = after = Functions(self.system, self._hints)
            after.needed |= before.needed
            after.finer += before.finer
            is_wider = len(after.poles) > len(before.poles) or after.further != before.further
            if is_wider or after.needs_long_series or (self._has_unread_rates and rates):
                yield from self._search(rates, is_thorough=True)

    def _by_completion(self, rates: dict[Symbol, list[Rate]]) -> Iterator[Solution]:
        """The solutions that come by quadratures. For the others it adds to the rates and to the hints."""
        with self._completing():
            exact = Exact(self.pde)
            self._hints += [1 / f for f in divisors(exact.entries())]
            for x in self._functions.cyclic if self._has_unread_rates else ():
                own = list(exact.rates(x))
                rates[x] = [rate for k, rate in enumerate(own) if rate not in own[:k]]
        while self.missing:
            with self._completing():
                found = [*filter(None, [exact.by_quadrature(self.known)])]
            if not found:
                with attempt("two solutions that turn"), self._completing():
                    found = exact.by_turning(self.known, lambda pde: Solutions(pde).closed_forms(is_thorough=False))
            if not found:
                with self._completing():
                    self._hints.append(exact.mean_growth(self.known))
                return
            for solution in found:
                if not self.pde.is_solved_by(solution):
                    raise Undecided("a solution by quadratures could not be confirmed")
                self.known.append(solution)
                self._hints += solution.values()
                self.missing -= 1
                yield solution

    @contextmanager
    def _completing(self) -> Iterator[None]:
        with self.field.working(COMPLETING_WORK), self.field.limited(LONGEST_ENTRY):
            yield

    def _count(self) -> tuple[int, int]:
        needed = {*self._functions.needed, *(g for s in self.known for x in s.values() for g in x.generators)}
        while self._points < MOST_POINTS:
            self._points += 1
            with suppress(Unlucky):
                self._germs = germs = Germs(self._differentiated, self.pde.unknowns, needed, self._points, self.effort)
                rank = germs.residues.rank(germs.expanded(self.known))
                return germs.settle(rank), germs.bound - rank
        raise Undecided("no point was found at which the functions of the solutions have values")

    @cached_property
    def _differentiated(self) -> LinearPDE:
        """With the derivatives of the equations that hold none, which would else lag one order behind."""
        equations = list(self.system.equations.values())
        algebraic = [e for e in equations if not any(by for _, by in e.terms)]
        slopes = [e.diff(x) for e in algebraic for x in self.system.variables]
        return LinearPDE.of(self.field, self.system.variables, [*equations, *slopes], unknowns=self.system.unknowns)

    def _search(self, rates: Mapping[Symbol, Sequence[Rate]], is_thorough: bool) -> Iterator[Solution]:
        while self.missing:
            try:
                yield from self._at_point(rates, is_thorough)
                return
            except Unlucky:
                self.dimension, self.missing = self._count()

    def _at_point(self, rates: Mapping[Symbol, Sequence[Rate]], is_thorough: bool) -> Iterator[Solution]:
        germs, functions = self._germs, self._functions
        if self._lines is None or self._lines.germs is not germs:
            self._lines = Lines(germs)
        germs.residues.effort = germs.residues.spent + max(self.effort, SERIES_EFFORT)
        self._found, self._has_unread_rates = germs.weights(self.known), False
        shapes = [Shape(np.identity(self.dimension, dtype=np.int64), [self.field.one], [ONE] * len(germs.unknowns))]
        for x in functions.cyclic:
            shapes = list(self._by_shift(shapes, x, rates.get(x)))
        fitters = [Fitter(self._lines, functions, x, is_thorough) for x in functions.moving]
        for shape in shapes:
            for fitted in self._by_lines(shape, fitters):
                yield from self._solved(fitted)
                if not self.missing:
                    return

    def _by_shift(self, shapes: Sequence[Shape], x: Symbol, rates: Sequence[Rate] | None) -> Iterator[Shape]:
        """Each shape, split by the eigenvalues of the shift of x. Parts that hold nothing new are left out."""
        germs, residues, read = self._germs, self._germs.residues, 0
        shift, unit = germs.shift(x), np.identity(self.dimension, dtype=np.int64)
        for rate in rates or self._functions.recogniser(germs).rates(residues.flint(shift).charpoly()):
            self._functions.needed |= {g for c in rate for g in c.generators}
            matrix = 0 * unit
            for c in reversed(germs.values(rate.polynomial)):
                matrix = (residues.matmul(matrix, shift) + c * unit) % germs.prime
            powers = [matrix]
            while residues.rank(higher := residues.matmul(powers[-1], matrix)) < residues.rank(powers[-1]):
                powers.append(higher)
            read += self.dimension - residues.rank(powers[-1])
            for shape in shapes:
                spaces = [germs.kernel(power, shape.space) for power in powers]
                gains = [germs.gain(space, self._found) for space in spaces]
                if gains[-1]:
                    with attempt("the waves of a cyclic variable"):
                        waves = self._functions.admitted(rate.functions(self.field(x)))
                        size = 1 + gains.index(gains[-1])
                        support = Support((self.field.generator(x),), tuple((k,) for k in range(size)))
                        waves = [a * b for a, b in product(shape.waves, waves)]
                        yield replace(shape, waves=waves).within(spaces[size - 1], [support] * len(germs.unknowns))
        self._has_unread_rates |= read < self.dimension

    def _by_lines(self, shape: Shape, fitters: Sequence[Fitter]) -> Iterator[Shape]:
        if not self._germs.gain(shape.space, self._found):
            return
        if not fitters:
            yield shape
            return
        for fitted in fitters[0].shapes(shape):
            yield from self._by_lines(fitted, fitters[1:])
            if not self._germs.gain(shape.space, self._found):
                return

    def _solved(self, shape: Shape) -> Iterator[Solution]:
        """The shortest first. Those that are known need no lifting once the new ones are in."""
        germs, space = self._germs, shape.trials(self.pde.unknowns, self._functions.poles)
        log.debug("a shape of %d solutions has %d trial functions", shape.space.shape[1], trials.size(space))
        matrix = CoefficientMatrix(self.pde, space)
        for vector in sorted(matrix.modular_nullspace(), key=len):
            if (solution := matrix.lift(vector)) and germs.gain(weights := germs.weights([solution]), self._found):
                self.known.append(solution)
                self._found, self.missing = np.hstack([self._found, weights]), self.missing - 1
                yield solution
                if not germs.gain(shape.space, self._found):
                    return


def _in_own_variables(pde: LinearPDE) -> LinearPDE:
    """Split by the variables that no unknown holds; and saying which of the others each unknown is free of."""
    field, equations = pde.field, list[Linear]()
    variables = [x for x in pde.variables if any(x in f.dependencies for f in pde.unknowns)]
    absent = set(pde.variables) - set(variables)
    for e in pde.equations.values():
        if any(not f.symbols.isdisjoint(absent) for f in divisors(e.terms.values())):
            e = e.cleared()
        equations += e.collect(trials.generators_in(e.terms.values(), absent))
    equations += [
        Linear(field, {(f, (x,)): field.one}) for f in pde.unknowns for x in variables if x not in f.variables
    ]
    return replace(LinearPDE.of(field, variables, equations), unknowns=pde.unknowns, invertible=())
