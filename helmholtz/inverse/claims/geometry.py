"""What is claimed of the Jacobi endomorphism, and of the constraints."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from helmholtz.claims.check import Claim, Fields
from helmholtz.claims.readings import Nonzero, Readings
from helmholtz.claims.writing import Writer
from helmholtz.inverse.claims.verdict import questions_of
from helmholtz.inverse.obstructions.explanation import Explanation
from helmholtz.inverse.obstructions.firmness import has_firm_admissible, has_firm_spectrum
from helmholtz.inverse.obstructions.spectrum import Spectrum
from helmholtz.inverse.reasons import SpectralType
from helmholtz.mechanics.nonholonomy import constraint_curvature, drift_curvature
from helmholtz.mechanics.system import System


@dataclass(frozen=True, eq=False)
class HasSpectrum(Claim[Fields]):
    """Phi has this Jordan structure at generic points."""

    at_points: Sequence[Spectrum]

    def holds(self) -> bool:
        return len(self.at_points) > 1 and len(set(self.at_points)) == 1

    def statement(self, write: Writer) -> Fields:
        blocks, case = self.at_points[0].blocks, self.at_points[0].douglas_case
        return {"spectral_type": SpectralType(blocks), "jordan_blocks": blocks, "douglas_case": case}

    def denials(self, statement: Fields) -> Collection[str]:
        return ["spectral_type"]

    def is_firm(self, readings: Readings) -> bool:
        return has_firm_spectrum([question.system for question in questions_of(readings)], self.at_points[0])


@dataclass(frozen=True, eq=False)
class Explains(Claim[Fields]):
    """Each matrix of the basis makes the tensors symmetric, and annihilates the kernel."""

    found: Explanation

    def holds(self) -> bool:
        basis, kernel = self.found.basis or (), self.found.kernel
        if any(np.any(g @ tensor - tensor.T @ g) for g in basis for tensor in self.found.tensors):
            return False
        return kernel is None or (any(kernel) and not any(np.any(g @ kernel) for g in basis))

    def statement(self, write: Writer) -> Fields:
        found = self.found
        return {
            "jacobi": tuple(map(write.matrix, found.tensors)),
            "admissible": None if found.basis is None else tuple(map(write.matrix, found.basis)),
            "kernel": None if found.kernel is None else write.matrix(found.kernel[:, None]),
        }

    def denials(self, statement: Fields) -> Collection[str]:
        return [] if self.found.basis is None else ["admissible"]

    def is_firm(self, readings: Readings) -> bool:
        systems = [question.system for question in questions_of(readings)]
        return has_firm_admissible(systems, len(self.found.tensors), len(self.found.basis or ()))


@dataclass(frozen=True, eq=False)
class Integrable(Claim[Fields]):
    """So many of the constraints are, by Frobenius's theorem."""

    system: System
    count: int

    def holds(self) -> bool:
        """Integrable constraints are affine and flat. Affine ones that are flat are integrable."""
        space = self.system.space
        is_flat = space.is_affine and not (
            np.any(drift_curvature(self.system)) or np.any(constraint_curvature(self.system))
        )
        return is_flat == (self.count == len(space.psi))

    def statement(self, write: Writer) -> Fields:
        return {"nonholonomic": self.count < len(self.system.space.psi)}

    def denials(self, statement: Fields) -> Collection[str]:
        return ["nonholonomic"] if statement["nonholonomic"] else []

    def obstructions(self) -> Nonzero:
        if not self.system.space.is_affine:
            return {"nonlinear": self.system.field.one}
        return dict(enumerate([*drift_curvature(self.system).flat, *constraint_curvature(self.system).flat]))
