"""The ansatz for equations with unknown constants: Gaussian elimination that splits wherever a pivot may vanish."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from flint import nmod_mat
from sympy import Symbol

from helmholtz.algebra.element import Element
from helmholtz.algebra.elimination import refine
from helmholtz.algebra.locus import Locus, ParameterSpace
from helmholtz.algebra.matrices import Row
from helmholtz.algebra.modular import WORD_BITS, ModularPoint, Unlucky
from helmholtz.algebra.span import Span
from helmholtz.errors import Undecided
from helmholtz.pde.ansatz import CoefficientMatrix
from helmholtz.pde.strata import Case, Examined, Family
from helmholtz.pde.system import Linear, LinearPDE, Solution, Unknown, evaluate
from helmholtz.pde.trials import Ansatz


@dataclass(frozen=True)
class _State:
    branch: Locus
    rows: list[Row]
    solved: dict[int, Row]  # a column as minus this combination of the free ones


class WithinAnsatz(Family):
    """The values at which `at_least` solutions within an ansatz exist, one of them regular. Its loci are disjoint."""

    def __init__(self, space: ParameterSpace, pde: LinearPDE, ansatz: Ansatz, at_least: int = 1) -> None:
        self.space, self.pde, self.at_least = space, pde, at_least
        self._matrix = CoefficientMatrix(pde, ansatz)
        self._first, self._hope = _State(space.whole, self._matrix.exact_rows(), {}), _Hope(pde, self._matrix)
        self._inherited: dict[Locus, _State] = {}  # the elimination so far, from the locus that one was cut from

    def examine(self, locus: Locus, effort: float) -> Examined:
        try:
            state = _eliminated(_moved(self._inherited.pop(locus, self._first), locus))
            if self._matrix.width - len(state.solved) < self.at_least or not self._hope(state.solved):
                return Case(locus, False), []
            if state.rows:
                self._inherited |= (parts := _split(state))
                return None, list(parts)
            if locus.residual:
                raise Undecided("the equations for these values could not be solved")
            case, special = self.spanned(locus, specialised(_basis(self._matrix, state.solved), locus.values))
        except ZeroDivisionError:
            return Case(locus, is_defined=False), []
        self._inherited |= dict.fromkeys(special, state)
        return case, special

    @abstractmethod
    def spanned(self, locus: Locus, basis: list[Solution]) -> Examined:
        """What follows where these span the solutions at every point."""


def on_weights(pde: LinearPDE, ansatz: Ansatz, unknowns: Sequence[Symbol]) -> LinearPDE:
    """Linear equations for those weights of the trial functions that no pivot fixes at all values of the unknowns."""
    matrix = CoefficientMatrix(pde, ansatz)
    state = _eliminated(_State(ParameterSpace(pde.field, unknowns).whole, matrix.exact_rows(), {}))
    weights = {j: Unknown(f"w{j}", ()) for j in range(matrix.width) if j not in state.solved}
    equations = (Linear(pde.field, {(weights[j], ()): x for j, x in row.items()}) for row in state.rows)
    return LinearPDE.of(pde.field, (), equations, unknowns=weights.values())


def specialised(basis: Iterable[Solution], values: Mapping[Symbol, Element]) -> list[Solution]:
    return [{f: y for f, x in solution.items() if (y := x.subs(values))} for solution in basis]


def _eliminated(state: _State) -> _State:
    """Use every pivot that cannot vanish on the branch: short rows and late columns first, as for a basis."""
    unsafe: dict[int, Element] = {}  # by identity: most entries outlive many steps

    def is_safe(x: Element) -> bool:
        if id(x) not in unsafe and state.branch.open_factors(x):
            unsafe[id(x)] = x
        return id(x) not in unsafe

    def choose(rows: list[Row]) -> tuple[int, int] | None:
        rows.sort(key=len)
        entries = ((i, j) for i, row in enumerate(rows) for j in sorted(row, key=lambda j: (row[j].size, -j)))
        return next(((i, j) for i, j in entries if is_safe(rows[i][j])), None)

    span = Span(state.solved)
    return _State(state.branch, span.absorb(state.rows, choose), span.rows)


def _split(state: _State) -> dict[Locus, _State]:
    """Where the simplest entry does not vanish, and where it does."""
    row = min(state.rows, key=lambda row: (len(row), sum(x.size for x in row.values())))
    pivot = min(row, key=lambda j: (row[j].size, j))
    entry, others = row[pivot], [other for other in state.rows if other is not row]
    generic = refine(state.branch.excluding([entry]), [])
    without = _State(state.branch, [{j: x for j, x in row.items() if j != pivot}, *others], state.solved)
    special = refine(state.branch, [entry])
    return dict.fromkeys(generic, state) | dict.fromkeys(special, without)


def _moved(state: _State, branch: Locus) -> _State:
    new = {x: value for x, value in branch.values.items() if x not in state.branch.values}

    def moved(row: Row) -> Row:
        return {j: y for j, x in row.items() if (y := x.subs(new))} if new else row

    return _State(branch, list(map(moved, state.rows)), {j: moved(row) for j, row in state.solved.items()})


def _basis(matrix: CoefficientMatrix, solved: Mapping[int, Row]) -> Iterator[Solution]:
    for free in range(matrix.width):
        if free not in solved:
            bound = {j: -row[free] for j, row in solved.items() if free in row}
            yield matrix.solution({free: matrix.pde.field.one} | bound)


class _Hope:
    """Whether the pivots so far leave a regular member, tried at a random point modulo a 61-bit prime."""

    def __init__(self, pde: LinearPDE, matrix: CoefficientMatrix) -> None:
        columns = [matrix.solution({j: pde.field.one}) for j in range(matrix.width)]
        values = [[evaluate(forms, column) for column in columns] for forms in pde.invertible]
        self._rng, self._width = Random(0), matrix.width
        entries = [*pde.coefficients(), *(x for row in values for m in row for x in m.flat)]
        self._point = point = ModularPoint.draw(self._rng, {g for x in entries for g in x.generators}, WORD_BITS)
        self._images = [
            [nmod_mat(*m.shape, [point(x) if x else 0 for x in m.flat], point.prime) for m in row] for row in values
        ]

    def __call__(self, solved: Mapping[int, Row]) -> bool:
        weights = {j: self._rng.randrange(self._point.prime) for j in range(self._width) if j not in solved}
        try:
            weights |= {j: -sum(self._point(x) * weights[k] for k, x in row.items()) for j, row in solved.items()}
        except Unlucky:
            return True
        totals = (sum((row[j] * w for j, w in weights.items() if w), row[0] * 0) for row in self._images)
        return all(total.rank() == total.nrows() for total in totals)
