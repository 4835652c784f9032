"""What the exactly completed system tells, where residues were not enough: rates, poles and quadratures."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elementary import exp
from helmholtz.algebra.matrices import Array, array, identity, nullspace, solve
from helmholtz.algebra.span import Span
from helmholtz.errors import Undecided
from helmholtz.pde.closed.turning import Turning
from helmholtz.pde.completion import Completion, Derivative, Row, free_symbol
from helmholtz.pde.quadrature import potential
from helmholtz.pde.rates import Rate, rates_of
from helmholtz.pde.system import LinearPDE, Solution

Moves = dict[int, dict[Symbol, Array]]


class Exact(Completion):
    """Of a system of finite type: a flat connection for the derivatives that stay free."""

    def __init__(self, pde: LinearPDE) -> None:
        super().__init__(pde)
        self.is_regular()

    def rates(self, x: Symbol) -> Iterator[Rate]:
        """Of a variable that no coefficient holds: each unknown solves an ODE in it, with constant coefficients."""
        field, z = self.field, self.field.generator(free_symbol(0))
        for jet in (jet for jet in self._free if not jet.order):
            rows: list[Row] = []
            while not (relations := nullspace(field, self._transposed(rows), len(rows))):
                rows.append(self._normal({jet: field.one}))
                jet = self._raised(jet, x)
            yield from rates_of(field.dot((c, z.element**k) for k, c in enumerate(relations[0])), z)

    def entries(self) -> list[Element]:
        """Solutions are singular only where one of these is."""
        return [c for x in self._variables for jet in self._free for c in self._slope(jet, x).values()]

    def by_quadrature(self, known: Sequence[Solution]) -> Solution | None:
        """One more solution, if one of the free derivatives obeys an equation of its own once the known are taken out.

        It is a multiple h of that unit vector plus a combination of the known, whose weights are integrals.
        """
        columns, moves = self._beside(known)
        for j in sorted(moves):
            if all(not move[k] for move in moves[j].values() for k in moves if k != j):
                return self._lifted(columns, moves, {j: exp(potential({x: move[j] for x, move in moves[j].items()}))})
        return None

    def by_turning(
        self, known: Sequence[Solution], solver: Callable[[LinearPDE], Iterator[Solution]]
    ) -> list[Solution]:
        """The last two, if they turn into each other."""
        columns, moves = self._beside(known)
        if len(moves) != 2:
            return []
        turning = Turning({x: array([[moves[j][x][i] for j in moves] for i in moves]) for x in self._variables})
        kept = next(solver(turning.pde()), None)
        return [self._lifted(columns, moves, dict(zip(moves, v))) for v in turning.solutions(kept)] if kept else []

    def _lifted(self, columns: list[Array], moves: Moves, parts: dict[int, Element]) -> Solution:
        """The solution with these parts along unit vectors."""
        field = self.field
        weights = parts | {
            k: potential({x: field.dot((v, moves[j][x][k]) for j, v in parts.items()) for x in self._variables})
            for k in range(len(columns))
            if k not in moves
        }
        jets = dict(zip(self._free, sum((columns[k] * w for k, w in weights.items()), columns[0] * 0)))
        rows = (self._normal({self._value_of(k): field.one}) for k in range(len(self._rules)))
        values = (field.dot((c, jets[jet]) for jet, c in row.items()) for row in rows)
        return {f: value for f, value in zip(self.pde.unknowns, values) if value}

    def mean_growth(self, known: Sequence[Solution]) -> Element:
        """The exponential that the other solutions share, if they are all of one kind: it is in their Wronskian."""
        moves = self._beside(known)[1]
        mean = {x: self.field.sum(moves[j][x][j] for j in moves) / len(moves) for x in self._variables}
        terms = potential(mean, unevaluated=False).terms()
        return exp(self.field.sum(term for term in terms if not _is_high_root(term)))

    def _beside(self, known: Sequence[Solution]) -> tuple[list[Array], Moves]:
        """A frame of known solutions and unit vectors; and the connection on each unit vector, in that frame."""
        field, free, span = self.field, self._free, Span[int]()
        columns = []
        for solution in known:
            column = array(self._derivative(solution, jet) for jet in free)
            if span.remainder(row := dict(enumerate(column))):
                span.add(row, range(len(free)))
                columns.append(column)
        units = [i for i in range(len(free)) if i not in span.rows]
        places = range(len(columns), len(free))
        columns += [identity(field, len(free))[i] for i in units]
        slopes = [
            [self._slope(jet, x).get(free[i], field.zero) for i in units for x in self._variables] for jet in free
        ]
        if (moved := solve(array(columns).T, array(slopes))) is None:
            raise Undecided("the known solutions do not fit the completed system")
        table = moved.T.reshape(len(units), len(self._variables), len(free))
        return columns, {j: dict(zip(self._variables, rows)) for j, rows in zip(places, table)}

    def _derivative(self, solution: Solution, jet: Derivative) -> Element:
        value = solution.get(self.pde.unknowns[jet.unknown], self.field.zero)
        for x, k in zip(self._variables, jet.minus):
            for _ in range(-k):
                value = value.diff(x)
        return value

    def _value_of(self, unknown: int) -> Derivative:
        return Derivative(0, (0,) * len(self._variables), unknown)

    @cached_property
    def _free(self) -> list[Derivative]:
        found: list[Derivative] = []
        level = set(map(self._value_of, range(len(self._rules))))
        while level := {jet for jet in level if not any(rule.leader.divides(jet) for rule in self._rules[jet.unknown])}:
            found += sorted(level)
            level = {self._raised(jet, x) for jet in level for x in self._variables}
        return found

    def _raised(self, jet: Derivative, x: Symbol) -> Derivative:
        return Derivative(jet.order + 1, tuple(k - (y == x) for k, y in zip(jet.minus, self._variables)), jet.unknown)

    def _slope(self, jet: Derivative, x: Symbol) -> Row:
        return self._normal({self._raised(jet, x): self.field.one})

    def _transposed(self, rows: list[Row]) -> list[dict[int, Element]]:
        return [{k: row[jet] for k, row in enumerate(rows) if jet in row} for jet in self._free]


def _is_high_root(term: Element) -> bool:
    """Whether its exponential is a root beyond the second, as a mere mean of unlike exponents is."""
    logarithms = [g.element for g in term.generators if g.kind == "log"]
    return any((exponent := (term / x).number) is not None and exponent.q > 2 for x in logarithms)
