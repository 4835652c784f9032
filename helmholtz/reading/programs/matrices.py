"""NumPy's, SciPy's or SymPy's matrices (M, C, K) or (M, K), as M q'' + C q' + K q = 0."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from sympy import Expr, MatrixBase

from helmholtz.errors import InputError
from helmholtz.reading import limits
from helmholtz.reading.entries import Listing
from helmholtz.reading.notation.from_sympy import Translator
from helmholtz.reading.programs import terms
from helmholtz.reading.programs.listing import Wishes, Writer, rate_of
from helmholtz.reading.programs.terms import ZERO, Term, Variable
from helmholtz.reading.programs.values import Equation

MOST_ENTRIES = 100_000  # of one matrix, that are not zero
_STATE_SPACE = "; give a state-space model as a function, such as `lambda t, x, u: A @ x + B[:, 0]*u`"


def are_matrices(source: object) -> bool:
    """Two of SymPy's are a mass matrix and a forcing."""
    if not isinstance(source, tuple | list) or len(source) not in (2, 3, 4):
        return False
    kinds = [len(getattr(x, "shape", ())) == 2 or _is_rows(x) for x in source]
    return any(kinds) and all(kinds) and not (len(source) == 2 and isinstance(source[0], MatrixBase))


def _is_rows(value: object) -> bool:
    rows = value if isinstance(value, list | tuple) else []
    return bool(rows) and all(isinstance(row, list | tuple) and all(isinstance(x, Real) for x in row) for row in rows)


def read_matrices(source: Any, wishes: Wishes) -> Listing:
    if len(source) == 4:
        raise InputError(f"matrices are read as (M, C, K) or (M, K), and here are four{_STATE_SPACE}")
    orders = dict(zip("MCK", (2, 1, 0)) if len(source) == 3 else zip("MK", (2, 0)))
    matrices = {name: _entries(matrix, name) for name, matrix in zip(orders, source)}
    (n, _), _ = matrices["M"]
    for name, (shape, _) in matrices.items():
        if shape != (n, n):
            raise InputError(f"({', '.join(orders)}): M has {n} rows, so {name} should be {n} by {n}{_STATE_SPACE}")
    if len(names := wishes.coordinates or [f"q_{k}" for k in range(n)]) != n:
        raise InputError(f"coordinates: the matrices have {n} columns, so {n} names are wanted")
    q = [Variable(name, "state") for name in names]
    jets: list[Sequence[Term]] = [q, list(map(rate_of, q)), [rate_of(rate_of(x)) for x in q]]
    rows: list[list[Term]] = [[] for _ in q]
    for name, order in orders.items():
        for (a, b), entry in matrices[name][1].items():
            rows[a].append(entry * jets[order][b])
    writer = Writer(f"({', '.join(orders)})", Variable("t", "time"), q, wishes)
    equations = [Equation(Term("sum", row) if row[1:] else sum(row, ZERO), ZERO) for row in rows]
    return writer.listing(equations, {}, coordinates=list(map(writer.tree, q)))


def _entries(matrix: Any, name: str) -> tuple[tuple[int, ...], dict[tuple[int, int], Term]]:
    """Its shape, and those that are not zero, row by row."""
    if max(getattr(matrix, "shape", [len(matrix)] if isinstance(matrix, list | tuple) else [0])) > limits.DIMENSION:
        raise InputError(f"{name} has more rows or columns than the limit of {limits.DIMENSION}")
    if not hasattr(matrix, "shape") and len(set(map(len, matrix))) > 1:
        raise InputError(f"{name}: its rows should be of one length")
    shape, values = _nonzeros(matrix)
    if not shape[0]:
        raise InputError(f"{name} has no rows")
    if len(values) > MOST_ENTRIES:
        raise InputError(f"{name} has {len(values)} entries that are not zero: the limit is {MOST_ENTRIES}")
    try:
        return shape, {place: _entry(values[place], name) for place in sorted(values)}
    except InputError as fault:
        raise InputError(f"{name}: {fault}") from None


def _nonzeros(matrix: Any) -> tuple[tuple[int, ...], dict[tuple[int, int], Any]]:
    if isinstance(matrix, MatrixBase):
        return matrix.shape, matrix.todok()
    if hasattr(matrix, "tocoo"):
        (listed := matrix.tocoo(copy=True)).sum_duplicates()
        listed.eliminate_zeros()
        return matrix.shape, dict(zip(zip(listed.row.tolist(), listed.col.tolist()), listed.data))
    dense = np.asarray(matrix) if hasattr(matrix, "shape") else np.array(matrix, dtype=object)
    rows, columns = np.nonzero(dense != 0)
    return dense.shape, dict(zip(zip(rows.tolist(), columns.tolist()), dense[rows, columns]))


def _entry(value: Any, name: str) -> Term:
    return (
        Term("tree", value=Translator().tree(value, name))
        if isinstance(value, Expr) and value != 0
        else terms.of(value)
    )
