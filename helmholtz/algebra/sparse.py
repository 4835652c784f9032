"""The null space of a large, very sparse matrix modulo a prime, and rational reconstruction of its entries."""

import math
from collections.abc import Iterator

import numpy as np
from flint import fmpq, nmod_mat
from numpy.typing import NDArray

Integers = NDArray[np.int64]
SURPLUS = 12  # rows beyond the columns that a compressed block keeps


def modular_nullspace(
    rows: Integers, columns: Integers, values: Integers, width: int, prime: int
) -> list[dict[int, int]]:
    """A basis in reduced echelon form, ordered by each vector's last column, where it is 1.

    Entries are given as triplets, and repeated positions add up. `rows` may be any labels.
    """
    rows, columns, values = _merged(rows, columns, values, prime)
    alive = np.ones(width, dtype=bool)
    # A row with one entry kills its unknown, and that usually leaves more such rows.
    while len(rows) and (lonely := np.bincount(rows)[rows] == 1).any():
        alive[columns[lonely]] = False
        keep = alive[columns]
        rows, columns, values = rows[keep], columns[keep], values[keep]
    alive[columns] = False
    basis = [{j: 1} for j in np.flatnonzero(alive).tolist()]
    for block in _blocks(rows, columns, width):
        basis += _dense_nullspace(rows[block], columns[block], values[block], prime)
    return sorted(basis, key=max)


def pivots(reduced: nmod_mat, rank: int) -> list[int]:
    """The pivot columns of a matrix in echelon form."""
    found, j = [], 0
    for i in range(rank):
        while not reduced[i, j]:
            j += 1
        found.append(j)
    return found


def reconstruct(residue: int, prime: int) -> fmpq | None:
    """The fraction with this residue whose terms are well below the square root of the prime, if there is one."""
    bound = math.isqrt(prime) // 32
    r0, r1, s0, s1 = prime, residue, 0, 1
    while r1 > bound:
        q = r0 // r1
        r0, r1, s0, s1 = r1, r0 - q * r1, s1, s0 - q * s1
    return fmpq(r1, s1) if abs(s1) <= bound else None


def _merged(rows: Integers, columns: Integers, values: Integers, prime: int) -> tuple[Integers, Integers, Integers]:
    if not len(rows):
        return rows, columns, values
    # Adding a column's own scramble makes one sort bring equal positions together.
    order = np.argsort(rows + columns * 0x2545F4914F6CDD1D)
    rows, columns = rows[order], columns[order]
    starts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]) | (columns[1:] != columns[:-1])])
    values = np.add.reduceat(values[order], starts) % prime
    keep = starts[values != 0]
    return np.unique(rows[keep], return_inverse=True)[1], columns[keep], values[values != 0]


def _blocks(rows: Integers, columns: Integers, width: int) -> Iterator[Integers]:
    """The entries of each connected component, by spreading the least column number along the rows."""
    if not len(rows):
        return
    label = np.arange(width)
    while True:
        least = np.full(rows.max() + 1, width)
        np.minimum.at(least, rows, label[columns])
        if (least[rows] == label[columns]).all():
            break
        np.minimum.at(label, columns, least[rows])
        label = label[label]
    order = np.argsort(label[columns], kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(label[columns][order])) + 1)


def _dense_nullspace(rows: Integers, columns: Integers, values: Integers, prime: int) -> list[dict[int, int]]:
    names, columns = np.unique(columns, return_inverse=True)
    rows = np.unique(rows, return_inverse=True)[1]
    height, width = int(rows.max()) + 1, len(names)
    if height > 2 * (width + SURPLUS):
        rows, columns, values, height = _compressed(rows, columns, values, width + SURPLUS, prime)
    matrix = nmod_mat(height, width, prime)
    for i, j, value in zip(rows.tolist(), columns.tolist(), values.tolist()):
        matrix[i, j] = value
    reduced, rank = matrix.rref(inplace=True)
    if rank == width:
        return []
    leading, name = pivots(reduced, rank), names.tolist()
    return [
        {name[k]: prime - entry for i, k in enumerate(leading) if (entry := int(reduced[i, j]))} | {name[j]: 1}
        for j in sorted(set(range(width)) - set(leading))
    ]


def _compressed(
    rows: Integers, columns: Integers, values: Integers, height: int, prime: int
) -> tuple[Integers, Integers, Integers, int]:
    """Random sums of the rows. A lost rank can only enlarge the null space, which the exact check then rejects."""
    rng, copies = np.random.default_rng(prime), 3
    height += height // 4
    targets = np.concatenate([rng.permutation(rows.max() + 1)[rows] % height for _ in range(copies)])
    weights = rng.integers(1, 1 << 12, (copies, rows.max() + 1))[:, rows]
    return *_merged(targets, np.tile(columns, copies), (weights * values % prime).ravel(), prime), height
