"""Whether what is said of the Jacobi endomorphism outlasts the moving of decimals. The first system is as typed."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from helmholtz.algebra.numeric import Floats
from helmholtz.errors import TooLarge
from helmholtz.inverse.obstructions.spectrum import DOUGLAS, Spectrum
from helmholtz.mechanics.system import System
from helmholtz.pde.firmness import FIRM, LEAST_BELIEVED, firm_nullity

WORK = 1_000_000  # for the tensors of one reading: about a second
MOST_EQUATIONS = 30  # the conditions on g have about n**4 entries


def require_small(system: System) -> None:
    """The bounds on work count terms, and not the digits that the inverse of a matrix of decimals has."""
    if not (system.flow.is_diagonal or system.flow.is_short):
        raise TooLarge("the inverse of the mass matrix is too long to test the rounding")


def has_firm_spectrum(systems: Sequence[System], spectrum: Spectrum) -> bool:
    """No eigenvalues may merge, no Jordan block may split, and Douglas's case may not change."""
    phis = [_tensors(system, 1)[0] for system in systems]
    if _distinct_eigenvalues(phis) != len(spectrum.blocks):
        return False
    if any(sizes[0] > 1 for sizes in spectrum.blocks):
        if len(phis[0]) > MOST_EQUATIONS:
            return False
        one = np.identity(len(phis[0]))
        commutant = sum(min(a, b) for sizes in spectrum.blocks for a in sizes for b in sizes)
        if firm_nullity([np.kron(phi, one) - np.kron(one, phi.T) for phi in phis]) != commutant:
            return False
    if spectrum.douglas_case is None:
        return True
    free = DOUGLAS.index(spectrum.douglas_case)
    return free == 3 or any(has_firm_admissible(systems, count, free) for count in range(3 - free, 5))


def is_firmly_conformal(systems: Sequence[System]) -> bool:
    """Whether the hierarchy fixes g up to a function. With two equations or more, that must then be a constant."""
    is_small = 1 < len(systems[0].space.free) <= MOST_EQUATIONS
    return is_small and any(has_firm_admissible(systems, count, 1) for count in (2, 3))


def has_firm_admissible(systems: Sequence[System], count: int, dimension: int) -> bool:
    """Whether no more symmetric g than these can make g T symmetric for the first `count` tensors T."""
    return firm_nullity([_symmetry_conditions(_tensors(system, count)) for system in systems]) == dimension


def _tensors(system: System, count: int) -> list[Floats]:
    """Phi, nabla Phi, ... at the real point."""
    with system.field.working(WORK):
        tensors = [system.jacobi]
        while len(tensors) < count:
            tensors.append(system.covariant_derivative(tensors[-1]))
        return [np.array([[float(x.value()) for x in row] for row in tensor]) for tensor in tensors]


def _symmetry_conditions(tensors: Sequence[Floats]) -> Floats:
    n, columns = len(tensors[0]), []
    for a, b in combinations_with_replacement(range(n), 2):
        g = np.zeros((n, n))
        g[a, b] = g[b, a] = 1
        columns.append(np.concatenate([(g @ t - t.T @ g)[np.triu_indices(n, 1)] for t in tensors]))
    return np.array(columns).T


def _distinct_eigenvalues(phis: Sequence[Floats]) -> int:
    """Each counts only if its gaps to all earlier ones are firm."""
    typed, *moved = (np.linalg.eigvals(phi) for phi in phis)
    gaps = typed[:, None] - typed
    apart = abs(gaps) > LEAST_BELIEVED * abs(phis[0]).max()
    for values in moved:
        # Each eigenvalue may have gone as far as the nearest one that is left, or that has come.
        distances = abs(typed[:, None] - values)
        shifts = distances.min(axis=1)
        np.maximum.at(shifts, distances.argmin(axis=0), distances.min(axis=0))
        apart &= shifts[:, None] + shifts < 2 * FIRM * abs(gaps)
    return int(np.triu(~apart, 1).any(axis=0).tolist().count(False))
