"""The spectral type of the Jacobi endomorphism at a generic point, and Douglas's cases for two equations."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from flint import nmod_mat, nmod_poly

from helmholtz.algebra.independence import doubts
from helmholtz.algebra.taylor import Point
from helmholtz.errors import Undecided
from helmholtz.inverse.obstructions.hierarchy import Motion
from helmholtz.mechanics.system import System
from helmholtz.pde.verdict import THOROUGH, at_random_point

DOUGLAS = "IV", "III", "II", "I"  # by the number of entries of g that the hierarchy leaves free


@dataclass(frozen=True)
class Spectrum:
    """Over the complex numbers: a prime field has no signs, so it cannot tell which eigenvalues are real."""

    blocks: tuple[tuple[int, ...], ...]  # the sizes of the Jordan blocks of each distinct eigenvalue
    douglas_case: str | None = None


def spectra(system: System, seed: int = 0) -> list[Spectrum]:
    """At two random points. There are none if the generators may be dependent."""
    if doubts(system.flow.data):
        return []

    def examine(point: Point) -> Spectrum:
        blocks = jordan_blocks(point.residues.flint(next(motion.jacobi_at(point))[0]))
        return Spectrum(blocks, DOUGLAS[motion.admissible(point).shape[2]] if motion.n == 2 else None)

    try:
        motion, rng = Motion(system, THOROUGH), Random(seed)
        return [at_random_point(motion.generators, examine, rng, THOROUGH)[1] for _ in range(2)]
    except Undecided:
        return []


def jordan_blocks(matrix: nmod_mat) -> tuple[tuple[int, ...], ...]:
    """An irreducible factor q of the characteristic polynomial stands for deg q eigenvalues with the same blocks."""
    found = []
    for factor, multiplicity in matrix.charpoly().factor()[1]:
        degree, sizes = factor.degree(), Counter({1: 1})
        if multiplicity > 1:
            step = _evaluated(factor, matrix)
            ranks = [(step**k).rank() for k in range(multiplicity + 2)]
            at_least = [(a - b) // degree for a, b in pairwise(ranks)]
            sizes = Counter({size: a - b for size, (a, b) in enumerate(pairwise(at_least), 1)})
        found += [tuple(sorted(sizes.elements(), reverse=True))] * degree
    return tuple(sorted(found, key=lambda sizes: (sum(sizes), sizes), reverse=True))


def _evaluated(polynomial: nmod_poly, matrix: nmod_mat) -> nmod_mat:
    one, value = matrix**0, matrix * 0
    for coefficient in reversed(polynomial.coeffs()):
        value = value * matrix + one * coefficient
    return value
