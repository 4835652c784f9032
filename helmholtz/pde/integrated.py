"""The general solution of a chain of differential equations, where that is easy.

An equation may give a function outright, or be linear with finitely many constants, or become so in a power or the
logarithm of its function.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count, groupby

from sympy import Symbol

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.chains import Chain, FunctionSpace
from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.ranking import Rank, along
from helmholtz.algebra.ring import Generator
from helmholtz.algebra.univariate import coefficients
from helmholtz.errors import Undecided
from helmholtz.pde.closed import Solutions
from helmholtz.pde.linearised import linearised
from helmholtz.pde.quadrature import antiderivative
from helmholtz.pde.special import hidden
from helmholtz.pde.system import UNIT, Linear, LinearPDE, Unknown, dot

WORK = 1_000_000  # for one chain: about a second


@lru_cache(maxsize=64)
def integrated(chain: Chain, taken: frozenset[str]) -> "Integrated | None":
    """One unknown after another, lowest first. The constants avoid the `taken` names."""
    space = chain.space

    def unknown_of(equation: Element) -> tuple[int, int]:
        return space.ranking.leading(equation)[1].unknown

    first = list(dict.fromkeys(map(unknown_of, chain.residual)))
    ordered = sorted(chain.residual, key=lambda f: first.index(unknown_of(f)))
    with attempt("solving the equations of a case"), space.field.working(WORK), space.field.tentatively():
        solved = Integrated(space, taken, is_complete=not chain.uncharted())
        with suppress(ZeroDivisionError):
            for _, own in groupby(ordered, key=unknown_of):
                solved.solve(list(own))
            if not any(map(solved.reduce, chain.residual)):
                return solved
    return None


class Integrated:
    """Some functions and constants in terms of the others, and of `constants` of integration."""

    def __init__(self, space: FunctionSpace, taken: frozenset[str], is_complete: bool) -> None:
        self.space, self.constants = space, list[Symbol]()
        self.is_complete = is_complete  # or else singular solutions, limits, or those of another sign may be left out
        self._values: dict[tuple[int, int], tuple[Element, Element]] = {}
        self._taken = taken

    @property
    def values(self) -> list[tuple[Element, Element]]:
        return [(unknown, self.reduce(value)) for unknown, value in self._values.values()]

    def reduce(self, x: Element) -> Element:
        """With the values put in."""
        ranking, known = self.space.ranking, dict[Generator, Element]()
        for g in x.generators:
            if (rank := ranking.rank(g)) and rank.unknown in self._values:
                known[g] = self.reduce(self._values[rank.unknown][1])
                for slot in (slot for slot, k in enumerate(rank.orders) for _ in range(k)):
                    known[g] = along(ranking.dual(rank, slot), known[g])
        return x.replaced(known)

    def solve(self, equations: Sequence[Element]) -> None:
        """Those that have the same unknown in their leaders."""
        space, ranking = self.space, self.space.ranking
        equations = [Element(space.field, x.numerator) for x in map(self.reduce, equations) if x]
        if not all(map(space.occurs_in, equations)):
            raise Undecided("the equations tie the constants of integration")
        if not equations:
            return
        leader, rank, _ = ranking.leading(equations[0])
        if self._is_given(equations[0], leader):
            return
        if rank.order < 0:
            raise Undecided("the constants are not given by rational functions")
        function = ranking.function(rank)
        with suppress(Undecided):
            self._values[rank.unknown] = function, self._general(equations, function)
            return
        if not any(self._is_given(equations[0], g) for g in equations[0].generators if ranking.has_function(g.element)):
            self._solve_generically(equations[0])

    def _solve_generically(self, equation: Element) -> None:
        """For any of its functions: f g'' = f' g' has no closed form for g, but gives f = k g'."""
        ranking = self.space.ranking
        highest = {rank.unknown: rank for rank in sorted(filter(None, map(ranking.rank, equation.generators)))}
        before = len(self.constants)
        for rank in sorted((rank for rank in highest.values() if rank.order > 0), reverse=True):
            with suppress(Undecided):
                self._values[rank.unknown] = ranking.function(rank), self._nonlinear(equation, rank)
                self.is_complete = False
                return
            del self.constants[before:]
        raise Undecided("the equation was solved for none of its functions")

    def _is_given(self, equation: Element, g: Generator) -> bool:
        """Whether it can be solved for this function or constant, with no quadrature. It then is."""
        space, ranking = self.space, self.space.ranking
        rank, terms = ranking.leading(g.element)[1], coefficients(equation, g)
        own = [h for h in equation.generators if (other := ranking.rank(h)) and other.unknown == rank.unknown]
        if rank.order > 0 or len(terms) != 2 or own != [g]:
            return False
        if any(along(d, terms[0] / terms[1]) for d in ranking.tangents(rank, equation)):
            return False
        self._values[rank.unknown] = g.element, -terms[0] / terms[1]
        self.is_complete &= not space.occurs_in(terms[1]) and terms[1].symbols.isdisjoint(self.constants)
        return True

    def _general(self, equations: Sequence[Element], function: Element) -> Element:
        """Of linear equations."""
        space, field = self.space, self.space.field
        f = Unknown("f", tuple(sorted(function.symbols & field.variables, key=str)))
        forms = [_linear(space, equation, function, f) for equation in equations]
        forms += [
            dot(field, [(Linear.of(field, f).diff(z), c) for z, c in direction.items()])
            for direction in space.ranking.tangents(space.ranking.leading(function)[1], function)
        ]
        if any(not c.symbols.isdisjoint(self.constants) for e in forms for (g, _), c in e.terms.items() if g is f):
            raise Undecided("the solutions may change their form at special values of the constants")
        solutions = Solutions(LinearPDE.of(field, f.variables, forms))
        basis = [(s.get(f, field.zero), s.get(UNIT, field.zero)) for s in solutions.closed_forms()]
        if solutions.missing:
            raise Undecided("not all solutions were found")
        particular = next((value / scale for value, scale in basis if scale), field.zero)
        shapes = [x for value, scale in basis if (x := value - particular * scale)]
        plain = (x / x.factors()[0] for x in sorted(shapes, key=lambda x: x.size))
        return particular + field.dot((self._constant(), x) for x in plain)

    def _nonlinear(self, equation: Element, rank: Rank) -> Element:
        """For a function of one argument."""
        ranking = self.space.ranking
        function, found = ranking.function(rank), linearised(self.space, equation, rank)
        slope = along(argument := ranking.dual(rank, 0), function) - found.equation
        held = {own.unknown for g in slope.generators if (own := ranking.rank(g)) and own.order >= 0}
        is_by_others = held and rank.unknown not in held
        new = self._quadrature(slope, argument) if is_by_others else self._general([found.equation], function)
        value = (found.back or self._exponential)(new)
        for _ in range(found.quadratures):
            value = self._quadrature(value, argument)
        if any(ranking.has_function(x) for g in hidden(self.space, [value]) for x in g.arguments):
            raise Undecided("the solution has an unknown function inside another")
        return value

    def _quadrature(self, slope: Element, argument: Mapping[Symbol, Element]) -> Element:
        if list(argument.values()) != [self.space.field.one]:
            raise Undecided("a quadrature is by an expression")
        return antiderivative(slope, *argument, unevaluated=False) + self._constant()

    def _exponential(self, x: Element) -> Element:
        """With a constant term as a factor, which may have either sign."""
        factor = next((self.space.field(k) for k in reversed(self.constants) if x.diff(k) == 1), None)
        return exp(x) if factor is None else factor * exp(x - factor)

    def _constant(self) -> Element:
        names = (Symbol(name) for k in count(1) if (name := f"k_{k}") not in self._taken)
        self.constants.append(self.space.constant(next(x for x in names if x not in self.constants)))
        return self.space.field(self.constants[-1])


def _linear(space: FunctionSpace, equation: Element, function: Element, f: Unknown) -> Linear:
    """With f for that function. No other unknown function may be left, nor an unknown constant beside f."""
    field, ranking, own = space.field, space.ranking, space.ranking.leading(function)[1]
    jets = [g for g in equation.generators if (rank := ranking.rank(g)) and rank.unknown == own.unknown]
    form = Linear(field)
    for powers, c in Element(field, equation.numerator).collect(jets).items():
        ranks = list(filter(None, map(ranking.rank, c.generators)))
        if sum(powers) > 1 or any(rank.order >= 0 or sum(powers) for rank in ranks):
            raise Undecided("the equation is not linear with known coefficients")
        term = Linear.of(field, f if sum(powers) else 1)
        for slot in ranking.steps(own, ranking.leading(jets[powers.index(1)].element)[1]) or () if sum(powers) else ():
            term = dot(field, [(term.diff(z), weight) for z, weight in ranking.dual(own, slot).items()])
        form += term * c
    return form
