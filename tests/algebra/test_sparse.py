"""The sparse null space against FLINT's dense one."""

import numpy as np
import pytest
from flint import nmod_mat

from helmholtz.algebra.sparse import modular_nullspace, pivots

PRIME = 2**49 - 81


@pytest.mark.parametrize("seed", range(30))
def test_it_is_the_echelon_basis(seed):
    rng = np.random.default_rng(seed)
    width = int(rng.integers(5, 160))
    height = int(width * rng.choice([0.5, 0.9, 5]))
    hidden = rng.integers(1, PRIME, width).tolist()  # a null vector, so that tall matrices have one too
    dense, triplets = nmod_mat(height, width, PRIME), []
    for i, label in enumerate(rng.integers(-(2**63), 2**63, height)):
        *others, last = rng.choice(width, rng.choice([[2, 2, 3], [3, 4, 5]][seed % 2]), replace=False).tolist()
        row = {j: int(rng.integers(1, PRIME)) for j in others}
        row[last] = -sum(c * hidden[j] for j, c in row.items()) * pow(hidden[last], -1, PRIME) % PRIME
        for j, c in row.items():
            dense[i, j] = c
            triplets += [(label, j, c - 1), (label, j, 1)]
    reduced, rank = dense.rref()
    leading = pivots(reduced, rank)
    expected = [
        {k: int(-reduced[i, j]) for i, k in enumerate(leading) if reduced[i, j]} | {j: 1}
        for j in range(width)
        if j not in leading
    ]
    assert modular_nullspace(*np.array(triplets).T, width, PRIME) == expected
