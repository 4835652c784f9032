"""A motion with what is known about it, and numerical tests of claims about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy import Basic, Expr, Symbol

from helmholtz.errors import InputError
from helmholtz.geometry.jets import dot
from helmholtz.testing.calculus import jacobian
from helmholtz.testing.claims import Claim, is_conserved, is_lagrangian, is_structure, is_symmetry, span, tested
from helmholtz.testing.motions import Motion
from helmholtz.testing.questions import Question

Region = Iterable[Basic | str]  # an answer's `assumptions`; sentences and equations among them are passed over
_NO_POINT = "no point was found at which `assume` holds and the claim can be evaluated"


@dataclass(frozen=True)
class Known:
    """A problem that was made from its answer. Each test takes `assume`, for a claim that holds on a part only."""

    problem: Mapping[str, Any]  # as every verb of `helmholtz` takes it
    coordinates: tuple[Symbol, ...]
    rates: Mapping[Symbol, Expr]  # of each variable of the state
    lagrangians: tuple[Expr, ...] = ()  # with independent Hessians
    integrals: tuple[Expr, ...] = ()  # functionally independent
    special: Mapping[Symbol, Expr] = field(default_factory=dict)  # values of the unknowns at which those hold

    def at(self, values: Mapping[Symbol, Expr]) -> "Known":
        """The member of a family."""
        equations = [e.xreplace(values) for e in self.problem["equations"]]
        problem = {"coordinates": self.problem["coordinates"], "equations": equations}
        return Known(problem, self.coordinates, {z: rate.xreplace(values) for z, rate in self.rates.items()})

    def conserves(self, integral: Expr, *, assume: Region = ()) -> bool:
        return _hold(motion := self._motion(assume), [is_conserved(motion, integral)])

    def rank(self, functions: Sequence[Expr], *, assume: Region = ()) -> int:
        """How many of them are functionally independent."""
        rows = jacobian(functions, list(self.rates))
        if not (ranks := [point.rank(rows) for point in self._motion(assume).points(functions)]):
            raise InputError(_NO_POINT)
        return max(ranks)

    def has_lagrangian(self, lagrangian: Expr, *, assume: Region = ()) -> bool:
        """Whether it is regular, and its equations hold along the motion. First-order equations need a linear one."""
        rates = [dot(x) for x in self.coordinates if dot(x) not in self.rates]
        if any(lagrangian.diff(v).has(*rates) for v in rates):
            return False
        return _hold(motion := self._motion(assume), is_lagrangian(motion, lagrangian))

    def count_hessians(self, lagrangians: Sequence[Expr], *, assume: Region = ()) -> int:
        """How many of their Hessians are independent over the constants."""
        motion = self._motion(assume)
        return span(motion, [jacobian(motion.euler(f), motion.leaders) for f in lagrangians])

    def has_symmetry(self, generator: Mapping[str, Expr], *, assume: Region = ()) -> bool:
        """Whether a point transformation, by its components along the time and the coordinates, keeps the motion."""
        return _hold(motion := self._motion(assume), [is_symmetry(motion, generator)])

    def has_structure(self, structure: Any, *, assume: Region = ()) -> bool:
        """Whether the `structure` of `hamiltonize` is Poisson, has its Casimirs, and generates the motion."""
        motion = self._motion(assume).within((), {Symbol(name): p for name, p in structure.momenta.items()})
        return _hold(motion, is_structure(motion, structure))

    def _motion(self, assume: Region) -> Motion:
        equations = [dot(z) - rate for z, rate in self.rates.items() if dot(z) not in self.rates]
        constants = sp.Tuple(*equations).free_symbols - {Symbol("t")}
        keys = {"coordinates": self.coordinates, "equations": equations, "parameters": list(constants)}
        motion = Motion(Question("motion", keys))
        return motion.within(motion.inequalities(assume))


def _hold(motion: Motion, claims: Iterable[Claim]) -> bool:
    if not (findings := tested(motion, claims)).checks:
        raise InputError(_NO_POINT)
    return not findings.contradictions
