"""The answer of `decide`."""

from dataclasses import dataclass

from sympy import ImmutableMatrix, Symbol

from helmholtz.claims.verified import claimed
from helmholtz.reason import Reason
from helmholtz.results.judged import Judged


class ClassifyFinds(Reason):
    """The special values of these constants."""

    constants: tuple[Symbol, ...]


@dataclass(frozen=True, kw_only=True)
class Verdict(Judged):
    """A verdict with its grounds. The matrices are given only for unconstrained systems, and only where small."""

    spectral_type: str | None = claimed(None)  # of the Jacobi endomorphism Phi
    jordan_blocks: tuple[tuple[int, ...], ...] | None = claimed(None)  # their sizes, for each distinct eigenvalue
    douglas_case: str | None = claimed(None)
    jacobi: tuple[ImmutableMatrix, ...] = ()  # Phi, nabla Phi, ...
    admissible: tuple[ImmutableMatrix, ...] | None = None  # spans the g that make each g T symmetric
    kernel: ImmutableMatrix | None = None  # a vector that all of `admissible` annihilates

    def without_verdict(self, reason: str) -> "Verdict":
        return Verdict(
            system=self.system,
            verdict="unknown",
            reason=reason,
            class_=self.class_,
            freedom=None,
            certificate=None,
            _claims=self._claims,
            _region=self._region,
        )
