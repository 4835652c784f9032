"""Where a candidate with unknown constants or functions may be valid: cases, with their integrability conditions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.hamiltonian.passive import Jets, Solved
from helmholtz.hamiltonian.proposal import Proposal, parts_of
from helmholtz.hamiltonian.unknowns import cases

MOST_ROUNDS = 4  # in which integrability conditions join the equations
WORK = 3_000_000  # for the conditions of one case: about a second


@dataclass(frozen=True, eq=False)
class Conditions:
    """On the unknowns, in the letters of their jets."""

    solved: Solved
    zero: tuple[Element, ...]
    nonzero: tuple[Element, ...]


@dataclass(frozen=True, eq=False)
class Unknowns:
    jets: Jets
    constants: tuple[Symbol, ...]

    @classmethod
    def of(cls, proposal: Proposal) -> "Unknowns | None":
        """The named constants, and the functions that only the candidate holds. None if there are neither."""
        problem, parts = proposal.problem, sp.Tuple(*parts_of(proposal.candidate))
        variables = tuple(dict.fromkeys((problem.time, *problem.moving, *proposal.momenta)))
        stated = sp.Tuple(*replace(problem, candidate=None, parameters=(), unknowns=(), functions=()).expressions())
        own = parts.atoms(AppliedUndef) - stated.atoms(AppliedUndef)
        functions = sorted((f for f in own if _is_plain(f, variables, parts + stated)), key=str)
        jets = Jets(proposal.field, variables, functions)
        return cls(jets, problem.unknowns) if functions or problem.unknowns else None

    def conditions(self, equations: Sequence[Element], rounds: int = MOST_ROUNDS) -> Iterator[Conditions]:
        """The cases in which the equations hold. One whose conditions could not be settled comes as it is."""
        jets = self.jets
        for case in cases(equations, jets.variables, self.constants, jets.functions):
            zero, nonzero = tuple(map(jets.read, case.zero)), tuple(map(jets.read, case.nonzero))
            with suppress(ZeroDivisionError):  # the case contradicts what it divided by
                yield from self._completed(Conditions(Solved.of(jets, case.values), zero, nonzero), rounds)

    def _completed(self, case: Conditions, rounds: int) -> list[Conditions]:
        jets, solved = self.jets, case.solved
        with attempt("integrability conditions"), jets.field.working(WORK):
            if solved.is_ranked and not (more := [c for c in solved.conditions() if c]):
                return [replace(case, solved=solved.minimal())]
            if solved.is_ranked and rounds:
                known = (jets.field(jets.letter(leader)) - value for leader, value in solved.values.items())
                narrower = self.conditions([jets.restored(x) for x in (*known, *case.zero, *more)], rounds - 1)
                return [part for part in narrower if _avoids(part, case.nonzero)]
        return [case]


def _avoids(case: Conditions, nonzero: Sequence[Element]) -> bool:
    """False for a part of another case."""
    return not case.solved.is_ranked or all(map(case.solved.normal, nonzero))


def _is_plain(f: Expr, variables: Sequence[Symbol], formulas: sp.Tuple) -> bool:
    """Whether its derivatives at one point are all that is asked of it: not so for f(x + y), or f(x) beside f(y)."""
    is_alone = formulas.atoms(f.func) == {f} and not any(i.has(f.func) for i in formulas.atoms(sp.Integral))
    return is_alone and len(set(f.args).intersection(variables)) == len(f.args)
