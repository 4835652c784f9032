"""Whether a linear PDE still has no regular solution once its numbers move by more than their rounding.

The PDE is prolonged, and evaluated at the real point in floating point. A singular value that rounding alone keeps
from zero changes several times over when the numbers move; the others hardly change, and only they are believed.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from helmholtz.algebra.numeric import Floats
from helmholtz.pde.system import Jet, Linear, LinearPDE

FIRM = 0.1  # the largest relative change of a quantity that does not come from rounding
NOISE = 1e-9  # relative; below it, floating point cannot tell a number from zero
LEAST_BELIEVED = 3e-6  # singular value: the kernel's error is about 1e-16 over it, and must stay below NOISE
HARMLESS_SPREAD = 1e5  # of the sizes of the unknowns, beyond which they are rescaled
SWEEPS = 20  # of the balancing that estimates those sizes
MOST_PROLONGATIONS = 4
MOST_EQUATIONS = 3000
Key = tuple[str, ...]  # a jet by its names, which are the same in every reading


def is_firm(value: Floats, moved: Sequence[Floats]) -> NDArray[np.bool_]:
    return np.all([abs(other - value) < FIRM * abs(value) for other in moved], axis=0)


def is_firmly_singular(pde: LinearPDE, moved: Sequence[LinearPDE]) -> bool:
    """`moved` are the same PDE for other roundings. Raises TooLarge if the work passes a bound of the fields."""
    prolongations = zip(*(islice(_prolonged(system), MOST_PROLONGATIONS + 1) for system in (pde, *moved)))
    forms = [form for matrix in pde.invertible for form in matrix.flat]
    for tables in prolongations:
        labels = list(dict.fromkeys(label for table in tables for label in table))
        jets = dict.fromkeys(_key(jet) for table in tables for e in (*forms, *table.values()) for jet in e.terms)
        columns = {jet: k for k, jet in enumerate(jets)}
        empty = Linear(pde.field)
        matrices = [_values([table.get(label, empty) for label in labels], columns) for table in tables]
        regular = [_values(list(m.flat), columns).reshape(*m.shape, -1) for m in pde.invertible]
        if _leaves_singular(matrices, regular) and _is_singular_in_good_units(matrices, regular):
            return True
    return False


def _key(jet: Jet) -> Key:
    return jet[0].name, *map(str, jet[1])


def _prolonged(pde: LinearPDE) -> Iterator[dict[tuple[str, tuple[int, ...]], Linear]]:
    """The equations with all their derivatives up to each total order in turn."""
    table = {(label, tuple[int, ...]()): equation for label, equation in pde.equations.items()}
    orders = {label: max(len(by) for _, by in equation.terms) for label, equation in pde.equations.items()}
    order = min(orders.values(), default=0)
    while len(table) <= MOST_EQUATIONS:
        yield dict(table)
        for (label, by), equation in list(table.items()):
            if orders[label] + len(by) == order:
                for k in range(by[-1] if by else 0, len(pde.variables)):
                    table[label, (*by, k)] = equation.diff(pde.variables[k])
        order += 1


def _values(forms: Sequence[Linear], columns: dict[Key, int]) -> Floats:
    matrix = np.zeros((len(forms), len(columns)))
    for row, form in zip(matrix, forms):
        for jet, c in form.terms.items():
            row[columns[_key(jet)]] = float(c.value())
    return matrix


def _kernel(matrix: Floats, *moved: Floats) -> Floats:
    """Rows that span all that the firm part of the matrix annihilates."""
    sizes = np.linalg.norm(matrix, axis=1)
    kept = np.all([np.linalg.norm(other - matrix, axis=1) < FIRM * sizes for other in moved], axis=0)
    if not kept.any():
        return np.identity(matrix.shape[1])
    _, values, directions = np.linalg.svd(matrix[kept] / sizes[kept, None])
    others = [np.linalg.svd(other[kept] / sizes[kept, None], compute_uv=False) for other in moved]
    believed = is_firm(values, others) & (values > LEAST_BELIEVED)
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
