"""What is claimed of a proposed Hamiltonization."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp
from sympy import Expr

from helmholtz.algebra.budget import attempt
from helmholtz.algebra.element import Element
from helmholtz.algebra.matrices import determinant
from helmholtz.algebra.relations import Relations
from helmholtz.algebra.univariate import degree
from helmholtz.claims.check import Affirmation, Claim, Definition, Fields
from helmholtz.claims.readings import Nonzero
from helmholtz.claims.region import Region
from helmholtz.claims.validity import generically, on_relations
from helmholtz.claims.writing import Writer, quick
from helmholtz.errors import InputError
from helmholtz.hamiltonian.branches import Conditions
from helmholtz.hamiltonian.candidate import Residuals
from helmholtz.hamiltonian.proposal import Proposal, parts_of
from helmholtz.hamiltonian.reasons import Faults, Passes
from helmholtz.mechanics.problem import Problem


@dataclass(frozen=True, eq=False)
class Judged(Claim[Fields]):
    """A candidate is valid, or else its Lagrangian is singular or it leaves these residuals."""

    proposal: Proposal

    @cached_property
    def residuals(self) -> Residuals:
        return self.proposal.residuals()

    @cached_property
    def is_regular(self) -> bool:
        return self.proposal.is_regular()

    def holds(self) -> bool:
        """A fault is claimed only if it is certain."""
        faults, relations = self.residuals.values(), self.proposal.relations
        hessian = None if self.is_regular else self.proposal.hessian()
        is_singular = hessian is not None and not relations.is_nonzero(determinant(hessian))
        return all(map(relations.is_nonzero, faults)) and (self.is_regular or is_singular)

    def statement(self, write: Writer) -> Fields:
        proposal, n = self.proposal, self.proposal.candidate.multiplier
        is_valid = self.is_regular and not self.residuals
        others = proposal.other_conventions() if self.residuals and self.is_regular else {}
        reciprocal, opposite = next((key for key, other in others.items() if not other.residuals()), (False, False))
        faults = Faults(is_singular=not self.is_regular, has_residuals=bool(self.residuals))
        return {
            "valid": is_valid,
            "reason": Passes(tuple(proposal.tests())) if is_valid else faults,
            "residuals": write.table(self.residuals, (*proposal.speeds, *proposal.momenta), quick),
            "reciprocal": reciprocal,
            "opposite_gauge": opposite,
            "multiplier": None if n is None else write.as_(n, proposal.field(n)),
            "canonical_momenta": write.table(proposal.canonical_momenta(), proposal.momenta, quick),
        }

    def subject(self) -> Iterable[Element]:
        return [*self.proposal.parts(), *self.proposal.motion]

    def region(self) -> Region:
        problem = self.proposal.problem
        generic = Region(problem.assumed_of_unknowns()) & generically(problem)
        return (generic if self.residuals else Region()) & on_relations(problem)

    def denials(self, statement: Fields) -> Collection[str]:
        return [] if statement["valid"] else ["valid"]

    def obstructions(self) -> Nonzero:
        return self.residuals or ({} if self.is_regular else {"singular": self.proposal.field.one})


@dataclass(frozen=True, eq=False)
class Mends(Affirmation[Fields]):
    """The conditions have a real solution that leaves the candidate non-degenerate, and with it no residual."""

    judged: Judged
    case: Conditions

    def holds(self) -> bool:
        return self.verdict is True

    @cached_property
    def verdict(self) -> bool | None:
        """False only if no solution of the conditions will do; None if that is not known."""
        with attempt("a branch of a candidate"):
            with suppress(InputError, ZeroDivisionError):  # a multiplier, a density or a denominator vanishes
                return self._decided()
            return False
        return None

    def statement(self, write: Writer) -> Fields:
        return stated(self.case).written(write) | {"_is_solvable": True}

    @cached_property
    def values(self) -> dict[Expr, Expr]:
        """Of the constants and of the functions themselves."""
        solved = self.case.solved
        return {jet.expr: solved.jets.restored(x).expr() for jet, x in solved.values.items() if not any(jet.counts)}

    def _decided(self) -> bool | None:
        proposal, solved = self.judged.proposal, self.case.solved
        if not solved.is_ranked:
            return None
        if any(map(_has_no_real_root, self.case.zero)) or not self._survives_substitution():
            return False
        if any(solved.conditions()) or (relations := self._variety()) is None:
            return None

        def normal(x: Element) -> Element:
            return relations.reduce(solved.normal(solved.jets.read(x.expr())))

        candidate, hessian = proposal.candidate, proposal.hessian()
        nonzero = [proposal.field(x) for x in (candidate.multiplier, candidate.density) if x is not None]
        nonzero += [*self.case.nonzero, *([] if hessian is None else [determinant(hessian)])]
        for x in self.judged.subject():
            normal(x)  # it must have a value
        if not all(relations.is_nonzero(normal(x)) for x in nonzero):
            return False
        return None if any(map(normal, self.judged.residuals.values())) else True

    def _survives_substitution(self) -> bool:
        """Values that settle everything are also put into the candidate as typed, which is then tested afresh."""
        proposal, values = self.judged.proposal, self.values
        changed = Problem(candidate=proposal.candidate).mapped(lambda x: x.subs(values).doit()).candidate
        if changed is None or sp.Tuple(*parts_of(changed)).has(sp.nan, sp.zoo):
            return False
        mended, system = replace(proposal, candidate=changed), sp.Tuple(*(x.expr() for x in proposal.motion))
        stated = replace(proposal.problem, parameters=(), unknowns=(), functions=()).stated()
        is_explicit = len(values) == len(self.case.solved.values) and not self.case.zero
        has_failed = bool(mended.residuals()) or not mended.is_regular()
        return not (has_failed and is_explicit and not sp.Tuple(system, *stated).has(*values))

    def _variety(self) -> Relations | None:
        """The relations, with the unsolved equation if there is one. None unless it plainly has real solutions."""
        proposal, zero = self.judged.proposal, self.case.zero
        if not zero:
            return proposal.relations
        problem, f = proposal.problem, zero[0]
        constants = [c for c in problem.unknowns if c in f.symbols]
        is_polynomial = not f.denominator and all(g.kind == "symbol" for g in f.generators)
        is_free = f.symbols <= {*problem.unknowns, *problem.parameters} - sp.Tuple(*problem.assume).free_symbols
        if len(zero) > 1 or not (constants and is_polynomial and is_free) or [k for _, k in f.factors()[1]] != [1]:
            return None
        has_odd_degree = any(degree(f, f.field.generator(c)) % 2 for c in constants)
        if not (has_odd_degree or len(f.symbols) == 1):  # it has a root, or it was refused before
            return None
        return Relations([*proposal.relations.functions, f], [*problem.coordinates, *constants])


def stated(case: Conditions) -> Definition[Fields]:
    """The conditions, with no word on whether they can be met."""
    jets = case.solved.jets

    def written(write: Writer) -> Fields:
        def shown(x: Element) -> Expr:
            return write.aside(jets.restored(x), (), quick)

        solved = {jet: shown(value) for jet, value in case.solved.values.items()}
        sides = [(jet.expr, value) for jet, value in solved.items() if any(jet.counts)]
        sides += [(shown(f), sp.S.Zero) for f in case.zero]
        return {
            "values": {jet.expr: value for jet, value in solved.items() if not any(jet.counts)},
            "equations": tuple(sp.Eq(left, right, evaluate=False) for left, right in sides),
            "nonzero": tuple(map(shown, case.nonzero)),
        }

    return Definition(written)


def _has_no_real_root(f: Element) -> bool:
    is_univariate = len(f.generators) == 1 and f.generators[0].kind == "symbol" and not f.denominator
    return is_univariate and not sp.Poly(f.expr()).count_roots()
