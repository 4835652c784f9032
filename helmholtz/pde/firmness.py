"""Whether a linear PDE can gain solutions, or a regular one, when its numbers move by more than their rounding.

The PDE is prolonged, and evaluated at the real point in floating point. A singular value that rounding alone keeps
from zero changes several times over when the numbers move; the others hardly change, and only they are believed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import combinations_with_replacement, islice

import numpy as np
from numpy.typing import NDArray

from helmholtz.algebra.field import Field
from helmholtz.algebra.numeric import Floats
from helmholtz.pde.system import Jet, Linear, LinearPDE

FIRM = 0.1  # the largest relative change of a quantity that does not come from rounding
NOISE = 1e-9  # relative; below it, floating point cannot tell a number from zero
LEAST_BELIEVED = 3e-6  # singular value: the kernel's error is about 1e-16 over it, and must stay below NOISE
HARMLESS_SPREAD = 1e5  # of the sizes of the unknowns, beyond which they are rescaled
SWEEPS = 20  # of the balancing that estimates those sizes
MOST_PROLONGATIONS = 4
MOST_EQUATIONS = 3000
DEEPEST_COUNT, LARGEST_COUNT = 9, 1_500_000  # prolongations, and entries of a matrix: about a second for each reading
SPARE_PROLONGATIONS = 2  # after the first in which a rank is not firm: other conditions may yet make up for it
LEAST_COMPONENT = 1e-8  # of a unit vector of the kernel, that is told from zero
Key = tuple[str, ...]  # a jet by its names, which are the same in every reading
Table = dict[tuple[str, tuple[int, ...]], Linear]  # equations, by label and by the variables that they were derived by
PROLONGING_WORK = 3_000_000  # for the conditions of one reading of the decimals: a few seconds


@contextmanager
def prolonging(fields: Iterable[Field]) -> Iterator[None]:
    """Bounds the work that is done with each reading."""
    with ExitStack() as bounds:
        for field in fields:
            bounds.enter_context(field.working(PROLONGING_WORK))
        yield


def is_firm(value: Floats, moved: Iterable[Floats]) -> NDArray[np.bool_]:
    return np.all([abs(other - value) < FIRM * abs(value) for other in moved], axis=0)


def is_firmly_singular(pde: LinearPDE, moved: Sequence[LinearPDE]) -> bool:
    """`moved` are the same PDE for other roundings. Raises TooLarge if the work passes a bound of the fields."""
    prolongations = zip(*(islice(_prolonged(system), MOST_PROLONGATIONS + 1) for system in (pde, *moved)))
    forms = [form for matrix in pde.invertible for form in matrix.flat]
    for tables in prolongations:
        jets = dict.fromkeys(_key(jet) for table in tables for e in (*forms, *table.values()) for jet in e.terms)
        columns = {jet: k for k, jet in enumerate(jets)}
        matrices = _matrices(tables, columns)
        regular = [_values(list(m.flat), columns).reshape(*m.shape, -1) for m in pde.invertible]
        if _leaves_singular(matrices, regular) and _is_singular_in_good_units(matrices, regular):
            return True
    return False


def is_firmly_bounded(pde: LinearPDE, moved: Sequence[LinearPDE], freedom: Mapping[str, int]) -> bool:
    """Whether the firm part of the equations leaves no more than this freedom, by Cartan's bound at some order."""
    spare = SPARE_PROLONGATIONS
    for tables in islice(zip(*map(_prolonged, (pde, *moved))), DEEPEST_COUNT + 1):
        top = max([1, *(len(by) for table in tables for e in table.values() for _, by in e.terms)])
        columns = _jets(pde, top)
        if len(columns) * len(tables[0]) > LARGEST_COUNT:
            return False
        typed, *others = _matrices(tables, columns)
        kernel, exact = _kernel(typed, *others), _kernel(typed, typed, least=NOISE)
        # A kernel that is only near to the true one has enough dimensions, but a blurred symbol.
        is_sharp = "constants" in freedom or len(kernel) == len(exact)
        if is_sharp and any(_cartan_bound(pde, kernel, columns, k) == freedom for k in range(1, top + 1)):
            return True
        spare -= len(kernel) > len(exact)
        if spare < 0:
            return False
    return False


def has_firm_polynomials(pde: LinearPDE, moved: Sequence[LinearPDE], degree: int, count: int) -> bool:
    """Whether the firm part of the equations leaves only `count` solutions that are polynomials up to the degree."""
    columns = _jets(pde, degree)
    for tables in islice(zip(*(_prolonged(system, degree) for system in (pde, *moved))), DEEPEST_COUNT + 1):
        if len(columns) * len(tables[0]) > LARGEST_COUNT:
            return False
        if firm_nullity(_matrices(tables, columns)) == count:
            return True
    return False


def firm_nullity(matrices: Sequence[Floats]) -> int:
    """A bound on that of the first for any rounding, of which the others are samples."""
    return len(_kernel(*matrices))


def _cartan_bound(pde: LinearPDE, kernel: Floats, columns: dict[Key, int], order: int) -> dict[str, int]:
    """The last character of the symbol of this order that is not zero; or, with no symbol, the number of constants."""
    lower = [key for key in columns if len(key) <= order]
    known = kernel[:, [columns[key] for key in lower]]
    rank, rng = _rank(known), np.random.default_rng(0)
    bound = {"constants": rank}
    for variables in range(1, len(pde.variables) + 1):
        along = {x.name: rng.normal() for x in pde.variables}
        slopes = np.zeros((len(columns), len(lower)))
        for k, (name, *by) in enumerate(lower):
            for x, weight in along.items():
                if (key := (name, *sorted([*by, x]))) in columns:
                    slopes[columns[key], k] = weight
        known = np.hstack([known, kernel @ slopes])
        if not (character := _rank(known) - rank):
            break
        bound, rank = {"functions": character, "variables": variables}, rank + character
    return bound


def _rank(matrix: Floats) -> int:
    return int(np.linalg.matrix_rank(matrix, LEAST_COMPONENT)) if matrix.size else 0


def _jets(pde: LinearPDE, top: int) -> dict[Key, int]:
    """A column for each jet up to this order."""
    keys = (
        (f.name, *by)
        for order in range(top + 1)
        for f in pde.unknowns
        for by in combinations_with_replacement(sorted(x.name for x in f.variables), order)
    )
    return {key: k for k, key in enumerate(dict.fromkeys(keys))}


def _matrices(tables: Sequence[Table], columns: dict[Key, int]) -> list[Floats]:
    labels = list(dict.fromkeys(label for table in tables for label in table))
    return [_values([table.get(label) for label in labels], columns) for table in tables]


def _key(jet: Jet) -> Key:
    return jet[0].name, *(x.name for x in jet[1])


def _prolonged(pde: LinearPDE, degree: float = np.inf) -> Iterator[Table]:
    """The equations with all their derivatives up to each total order in turn, for polynomials up to the `degree`."""

    def cut(equation: Linear) -> Linear:
        return Linear(pde.field, {jet: c for jet, c in equation.terms.items() if len(jet[1]) <= degree})

    table: Table = {(label, ()): cut(equation) for label, equation in pde.equations.items()}
    orders = {label: max(len(by) for _, by in equation.terms) for label, equation in pde.equations.items()}
    order = min(orders.values(), default=0)
    while len(table) <= MOST_EQUATIONS:
        yield dict(table)
        for (label, by), equation in list(table.items()):
            if orders[label] + len(by) == order:
                for k in range(by[-1] if by else 0, len(pde.variables)):
                    table[label, (*by, k)] = cut(equation.diff(pde.variables[k]))
        order += 1


def _values(forms: Sequence[Linear | None], columns: dict[Key, int]) -> Floats:
    matrix = np.zeros((len(forms), len(columns)))
    for row, form in zip(matrix, forms):
        for jet, c in form.terms.items() if form else ():
            row[columns[_key(jet)]] = float(c.value())
    return matrix


def _kernel(matrix: Floats, *moved: Floats, least: float = LEAST_BELIEVED) -> Floats:
    """Rows that span all that the firm part of the matrix annihilates."""
    sizes = np.linalg.norm(matrix, axis=1)
    kept = np.all([np.linalg.norm(other - matrix, axis=1) < FIRM * sizes for other in moved], axis=0)
    if not kept.any():
        return np.identity(matrix.shape[1])
    is_wide = kept.sum() < matrix.shape[1]
    _, values, directions = np.linalg.svd(matrix[kept] / sizes[kept, None], full_matrices=is_wide)
    others = [np.linalg.svd(other[kept] / sizes[kept, None], compute_uv=False) for other in moved]
    believed = is_firm(values, others) & (values > least)
    return directions[int(np.cumprod(believed).sum()) :]


def _leaves_singular(matrices: Sequence[Floats], regular: Sequence[Floats]) -> bool:
    """Whether a random solution makes one of `regular[row, column, jet]` singular."""
    kernel = _kernel(*matrices)
    member = np.random.default_rng(0).normal(size=len(kernel)) @ kernel
    return any(np.linalg.svd(m @ member, compute_uv=False)[-1] <= NOISE * abs(m).max() for m in regular)


def _is_singular_in_good_units(matrices: Sequence[Floats], regular: Sequence[Floats]) -> bool:
    """In badly chosen ones a regular solution, such as diag(1, 1e-9), passes for a singular one."""
    sizes = _balance(matrices[0])[1]
    if sizes.max() < HARMLESS_SPREAD * sizes.min():
        return True
    forms = [m * sizes for m in regular]
    balanced = [m * np.outer(*_balance(np.linalg.norm(m, axis=2)))[:, :, None] for m in forms]
    return _leaves_singular([m * sizes for m in matrices], balanced)


def _balance(matrix: Floats) -> tuple[Floats, Floats]:
    """Scales of the rows and the columns that bring the non-zero entries nearest to 1, in their logarithms."""
    logs, columns = np.ma.log(abs(matrix)), np.zeros(matrix.shape[1])
    for _ in range(SWEEPS):
        rows = -(logs + columns).mean(axis=1).filled(0)
        columns = -(logs + rows[:, None]).mean(axis=0).filled(0)
    return np.exp(rows), np.exp(columns)
